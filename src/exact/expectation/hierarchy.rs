//! Laws with random arguments. A variable is averaged before those that its law names, which needs the whole to be
//! integrable: that is shown before any part is averaged away.

use itertools::Itertools;

use super::variables::is_averaged;
use super::{Event, Integrator, Target, family, no_rational_form, note_open_moments, tails};
use crate::algebra::{Fraction, Monomial};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Marginal, SymbolId};
use crate::normal::{Algebra, Substitution, law_at, repeated, substitute};
use crate::{Exact, Stop};

impl Integrator<'_> {
    pub(super) fn law(&mut self, letter: Letter) -> Exact<Option<Distribution>> {
        let mut law = law_at(self.algebra, letter)?;
        let is_centred =
            self.algebra.alphabet.meaning(letter).owner().is_some_and(|owner| self.centred.contains(&owner));
        law.as_mut().and_then(Distribution::mean_mut).filter(|_| is_centred).map(Option::take);
        Ok(law)
    }
}

fn averaged_in(algebra: &Algebra, form: &Form, over: &[Target]) -> Vec<SymbolId> {
    algebra
        .alphabet
        .symbols_of(form)
        .into_iter()
        .filter(|symbol| over.iter().any(|target| target.0 == *symbol))
        .collect()
}

/// Those of a symbol's law, without a mean that has been taken out.
fn arguments(integrator: &Integrator, symbol: SymbolId) -> Vec<Form> {
    let mut law = integrator.algebra.laws.distributions[&symbol].clone();
    law.mean_mut().filter(|_| integrator.centred.contains(&symbol)).map(Option::take);
    law.arguments()
}

/// The averaged symbols in a symbol's law.
pub(crate) fn parents(integrator: &Integrator, symbol: SymbolId, over: &[Target]) -> Vec<SymbolId> {
    arguments(integrator, symbol).iter().flat_map(|argument| averaged_in(integrator.algebra, argument, over)).collect()
}

/// The averaged symbols of a form whose laws name others, and from which none in the form descends.
pub(crate) fn last_children(integrator: &Integrator, form: &Form, over: &[Target]) -> Vec<SymbolId> {
    let present = averaged_in(integrator.algebra, form, over);
    let is_last = |&symbol: &SymbolId| !present.iter().any(|&other| descends_from(integrator, other, symbol, over));
    present.iter().copied().filter(|&symbol| !parents(integrator, symbol, over).is_empty()).filter(is_last).collect()
}

fn descends_from(integrator: &Integrator, symbol: SymbolId, ancestor: SymbolId, over: &[Target]) -> bool {
    parents(integrator, symbol, over)
        .into_iter()
        .unique()
        .any(|parent| parent == ancestor || descends_from(integrator, parent, ancestor, over))
}

fn is_index(algebra: &Algebra, symbol: SymbolId) -> bool {
    matches!(algebra.laws.distributions[&symbol], Distribution::Index { .. })
}

/// Whether an index says which member of an averaged family stands in the form.
fn picks(algebra: &Algebra, index: SymbolId, form: &Form, over: &[Target]) -> bool {
    let alphabet = &algebra.alphabet;
    let mut members = alphabet.parts_of(form).into_iter().filter(|&part| is_averaged(alphabet, part, over));
    members.any(|member| {
        alphabet.mentions(alphabet.meaning(member).positions(), |part| alphabet.meaning(part).owner() == Some(index))
    })
}

/// Whether one of the letters is averaged. An index does not count, since it has finitely many values.
fn has_variable(algebra: &Algebra, letters: Vec<Letter>, over: &[Target]) -> bool {
    let averaged = letters.into_iter().filter(|&letter| is_averaged(&algebra.alphabet, letter, over));
    averaged.filter_map(|letter| algebra.alphabet.meaning(letter).owner()).any(|symbol| !is_index(algebra, symbol))
}

/// Also inside the recursions of the form. A step that is steep in the state is so in all that the state rests on.
fn is_steep(algebra: &Algebra, form: &Form, over: &[Target]) -> bool {
    let (alphabet, steep) = (&algebra.alphabet, tails::steep_letters(&algebra.alphabet, form));
    let has_steep_step = |part| match alphabet.meaning(part) {
        Meaning::Iterate { recursion, .. } if has_variable(algebra, alphabet.parts(part).to_vec(), over) => {
            recursion.starts.iter().chain(&recursion.updates).any(|step| is_steep(algebra, step, over))
        }
        _ => false,
    };
    steep.iter().any(|&letter| matches!(alphabet.meaning(letter), Meaning::Previous { .. }))
        || has_variable(algebra, steep, over)
        || alphabet.parts_of(form).into_iter().any(has_steep_step)
}

/// Whether an averaged variable or its logarithm may lack a moment, through its own law or that of an ancestor.
pub(crate) fn has_heavy_tails(integrator: &Integrator, symbol: SymbolId, over: &[Target]) -> bool {
    let (algebra, parents) = (&*integrator.algebra, parents(integrator, symbol, over));
    // As its degrees go to zero, the logarithm of a chi-square variable grows like their reciprocal.
    let divides = matches!(&algebra.laws.distributions[&symbol], Distribution::Independent(marginal, _)
        if marginal.row().divides || *marginal == Marginal::ChiSquared);
    !is_index(algebra, symbol)
        && !parents.is_empty()
        && (divides
            || arguments(integrator, symbol).iter().any(|argument| is_steep(algebra, argument, over))
            || parents.into_iter().unique().any(|parent| has_heavy_tails(integrator, parent, over)))
}

/// The mean of a form in which no sum is left to open.
pub(super) fn by_stages(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<Form> {
    let present = averaged_in(integrator.algebra, form, over);
    let first = match last_children(integrator, form, over).first() {
        Some(&child)
            if has_variable(integrator.algebra, tails::in_divisors(&integrator.algebra.alphabet, form), over) =>
        {
            return around_mean(integrator, form, child, over);
        }
        Some(&child) => require_integrable(integrator, form, child, over).map(|()| vec![child])?,
        // Given the indices, all else is independent, and a member is one letter.
        None if !present.iter().all(|&symbol| is_index(integrator.algebra, symbol)) => {
            present.iter().copied().filter(|&symbol| !is_index(integrator.algebra, symbol)).collect()
        }
        // So is an index that another one picks, given that.
        None => present.iter().copied().filter(|&symbol| !picks(integrator.algebra, symbol, form, over)).collect(),
    };
    if first.is_empty() && !present.is_empty() {
        return Err(Stop::unsupported("random indices pick each other"));
    } else if first.is_empty() || (first.len() == present.len() && parents(integrator, first[0], over).is_empty()) {
        return family::over_coincidences(integrator, form, over);
    }
    in_turn(integrator, form, &first, over)
}

fn in_turn(integrator: &mut Integrator, form: &Form, first: &[SymbolId], over: &[Target]) -> Exact<Form> {
    let (first, rest): (Vec<_>, Vec<_>) = over.iter().partition(|target| first.contains(&target.0));
    let mean = family::over_coincidences(integrator, form, &first).map_err(Stop::of_one_term)?;
    integrator.expect(&mean, &rest)
}

fn letters_of(algebra: &Algebra, form: &Form, symbol: SymbolId) -> Vec<Letter> {
    let alphabet = &algebra.alphabet;
    alphabet.parts_of(form).into_iter().filter(|&part| alphabet.meaning(part).owner() == Some(symbol)).collect()
}

/// Requires that a form which divides by no variable has a mean, before `child` is averaged.
fn require_integrable(integrator: &mut Integrator, form: &Form, child: SymbolId, over: &[Target]) -> Exact<()> {
    if integrator.is_dominating {
        return Ok(());
    }
    note_open_moments(integrator, form, over)?;
    let mut heavy = Vec::new();
    for symbol in averaged_in(integrator.algebra, form, over) {
        if has_heavy_tails(integrator, symbol, over) {
            heavy.extend(letters_of(integrator.algebra, form, symbol).into_iter().map(|letter| (symbol, letter)));
        }
    }
    let (algebra, is_heavy) = (&mut *integrator.algebra, |part| heavy.iter().any(|found| found.1 == part));
    let hides_one = |letter: Letter| algebra.alphabet.parts(letter)[1..].iter().any(|&part| is_heavy(part));
    if is_steep(algebra, form, over) || algebra.alphabet.letters_of(form).into_iter().any(hides_one) {
        let bound = tails::majorant(algebra, form, over)?;
        let ratio = bound.as_term().map(|term| algebra.scale(form, &term.0.inverse().into())).transpose()?;
        // A form that is its own bound needs no other.
        if ratio.is_none_or(|ratio| !averaged_in(algebra, &ratio, over).is_empty()) {
            integrator.dominating(|integrator| in_turn(integrator, &bound.into(), &[child], over))?;
        }
    } else if !heavy.is_empty() {
        // By Hölder's inequality, each heavy variable needs a moment of the order that they have together.
        let closed = algebra.close(form)?;
        let degree = |monomial: &Monomial| heavy.iter().map(|it| algebra.alphabet.degree(monomial, it.1)).sum::<i64>();
        let order = closed.numerator().terms().iter().map(|term| degree(&term.0)).max().unwrap_or(0) as u32;
        for &(symbol, letter) in &heavy {
            let square = integrator.algebra.letter(letter).and_then(|value| integrator.algebra.squared_norm(&value))?;
            let power: Fraction = square.pow(order.div_ceil(2), &integrator.algebra.budget)?;
            integrator.dominating(|integrator| in_turn(integrator, &power.into(), &[symbol], over))?;
        }
    }
    Ok(())
}

/// A variable is its mean plus one that is independent of the ancestors, if only the mean names them.
fn around_mean(integrator: &mut Integrator, form: &Form, child: SymbolId, over: &[Target]) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in letters_of(integrator.algebra, form, child) {
        let is_open = !matches!(integrator.algebra.alphabet.meaning(letter).slot(), Some(Slot::Bound(_)))
            && over.contains(&(child, None));
        let mean = integrator
            .law(letter)?
            .as_mut()
            .and_then(Distribution::mean_mut)
            .and_then(Option::take)
            .filter(|_| is_open);
        let shape = integrator.algebra.alphabet.shape(&[letter]);
        let parts = [
            repeated(integrator.algebra, mean.ok_or_else(no_rational_form)?, &shape)?,
            integrator.algebra.letter(letter)?,
        ];
        let value = integrator.algebra.add(&shape, parts)?;
        integrator.record(|| Event::Centred { letter, value: value.clone() });
        by.insert(letter, value);
    }
    let form = substitute(integrator.algebra, form, &mut by)?;
    integrator.centred.push(child);
    let mean = integrator.expect(&form, over);
    integrator.centred.pop();
    mean
}
