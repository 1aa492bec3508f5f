//! Whether equations that tie symbols to the dimension of a limit can be met at every size, while the rest stays fixed.

use itertools::Itertools;

use super::Evaluation;
use super::asymptotics::grows;
use super::growth::{Growth, growing_symbols};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::budget::Budget;
use crate::facts::Is;
use crate::form::{Form, Letter, Meaning};
use crate::model::SymbolId;
use crate::{Exact, Stop};

const MADE_TO_GROW: &str =
    "`limit` and `series` hold traces fixed, but a condition makes a trace of the same matrix grow";
const TIED_TO_SIZE: &str = "a limit holds the other symbols fixed, but an equation may tie them to the size";

/// The equations must all survive repeating their symbols, as `b' b = c n` does, or all survive blocks that are the
/// identity, as `tr(P) = n - k` does. A single one such as `tr(S) = c n^2` is met by scaling, and one that defines a
/// symbol which no other has is met anyway. No symbol of theirs can be in a `held` form.
pub(super) fn require_scaling(
    context: &Evaluation,
    held: &[&Form],
    equations: &[(Form, Is)],
    large: Atom,
) -> Exact<()> {
    let (model, alphabet) = (context.model(), &context.algebra.alphabet);
    let parts = held.iter().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec();
    let (growth, held) = (Growth { alphabet, large }, growing_symbols(alphabet, &parts, large));
    let (mut repeats, mut extends) = (true, true);
    let uses = equations.iter().flat_map(|it| alphabet.symbols_of(&it.0)).counts();
    for equation @ (form, _) in equations {
        let symbols = growing_symbols(alphabet, &alphabet.parts_of(form), large);
        if symbols.iter().any(|symbol| held.contains(symbol)) {
            return Err(Stop::unsupported(MADE_TO_GROW));
        } else if defined_by(growth, equation).is_some_and(|symbol| uses[&symbol] == 1) {
            continue;
        }
        // Bounded matrices have a rule of their own.
        if symbols.is_empty() || !symbols.iter().all(|&symbol| model.symbol(symbol).is_bounded) {
            let degrees = degrees(growth, form);
            let is_cone = |&symbol: &SymbolId| model.symbol(symbol).property.is_cone();
            let has_one_trace = form.shape().is_scalar() && growth.traces(form).len() == 1;
            let is_alone = equations.len() == 1 && has_one_trace && symbols.iter().all(is_cone);
            if is_alone && degrees.as_ref().is_some_and(|degrees| degrees.len() == 2) {
                return Ok(());
            }
            repeats &= degrees.as_ref().is_some_and(|degrees| degrees.iter().all_equal());
            extends &= degrees.is_some_and(|all| all.iter().all(|it| matches!(it, 0 | 1)))
                && is_balanced(growth, form, &context.algebra.budget)?;
        }
    }
    (repeats || extends).then_some(()).ok_or_else(|| Stop::unsupported(TIED_TO_SIZE))
}

/// The symbol that an equation such as `S = c I/n` makes a multiple of the identity. The factor is a
/// power of the dimension, so its sign stays, and with it the property of the symbol.
fn defined_by(growth: Growth, (form, is): &(Form, Is)) -> Option<SymbolId> {
    let alphabet = growth.alphabet;
    let moves = |part: Letter| grows(alphabet, part, growth.large) || alphabet.has_inside(part, growth.large);
    let is_power = |scalar: &Fraction| {
        scalar.factors().is_empty()
            && scalar.numerator().coefficients(growth.large).len() == 1
            && scalar.atoms().into_iter().all(|atom| !alphabet.mentions(alphabet.word(atom), moves))
    };
    let [letter] = form.terms().keys().filter(|word| !word.is_empty()).exactly_one().ok()?[..] else { return None };
    let &Meaning::Symbol(symbol) = alphabet.meaning(letter) else { return None };
    let is_free = alphabet.property(letter).is_cone() && grows(alphabet, letter, growth.large);
    (*is == Is::Zero && is_free && form.terms().values().all(is_power)).then_some(symbol)
}

/// Whether a scalar that is linear in the dimension and in traces stays as it is when each of them gains 1.
fn is_balanced(growth: Growth, form: &Form, budget: &Budget) -> Exact<bool> {
    if !form.shape().is_scalar() || !growth.traces(form).into_iter().all(|word| growth.stays_large(word)) {
        return Ok(false);
    }
    let is_moving = |atom| atom == growth.large || growth.is_growing(growth.alphabet.word(atom));
    let slopes = form.scalar().numerator().grouped(is_moving).into_iter().filter(|group| !group.0.is_one());
    Ok(Fraction::sum(slopes.map(|group| group.1.into()), budget)?.is_zero())
}

/// Each term's degree in the number of repeats, if the form has a fixed shape and is a polynomial in what is repeated.
fn degrees(growth: Growth, form: &Form) -> Option<Vec<i32>> {
    let alphabet = growth.alphabet;
    let can_repeat = |part: Letter| {
        let is_symbol = alphabet.meaning(part).owner().is_some() && !alphabet.is_point(part);
        let is_free = alphabet.property(part).is_cone() || alphabet.shape(&[part]).is_square();
        !alphabet.has_inside(part, growth.large)
            && (!growth.is_growing(&[part]) || growth.is_ones(part) || (is_symbol && is_free))
    };
    let is_polynomial = alphabet.parts_of(form).into_iter().all(can_repeat)
        && form.terms().values().all(|scalar| scalar.factors().is_empty());
    let degrees = form.terms().iter().flat_map(|(word, scalar)| {
        scalar.numerator().terms().iter().map(|term| order(growth, word) + degree(growth, &term.0))
    });
    (is_polynomial && !growth.is_large(&form.shape().rows) && !growth.is_large(&form.shape().cols))
        .then(|| degrees.collect())
}

/// Repeating each symbol `m` times multiplies a product by this power of `m`.
fn order(growth: Growth, word: &[Letter]) -> i32 {
    let enters =
        |&&it: &&Letter| !growth.is_large(growth.alphabet.rows(it)) && growth.is_large(growth.alphabet.cols(it));
    (word.iter().filter(enters).count() as i32).max(growth.is_growing(word).into())
}

fn degree(growth: Growth, monomial: &Monomial) -> i32 {
    let of_atom = |atom| if atom == growth.large { 1 } else { order(growth, growth.alphabet.word(atom)) };
    monomial.powers().iter().map(|&(atom, exponent)| of_atom(atom) * exponent).sum()
}
