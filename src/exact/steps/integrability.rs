//! Whether the mean of a recursion exists. The last step may average away a factor that has no mean, and then no earlier
//! step sees it.

use itertools::Itertools;

use super::transition::{Reach, held, members, over_fresh};
use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::expectation::{Integrator, Target, has_heavy_tails, majorant, parents, steep_letters, unknown_existence};
use crate::form::{Alphabet, Form, Letter, Meaning, Slot};

fn is_state(alphabet: &Alphabet, letter: Letter) -> bool {
    matches!(alphabet.meaning(letter), Meaning::Iterate { .. } | Meaning::Previous { .. })
}

/// In the terms of recursions. Nothing if one of them stands inside another letter.
fn degree(alphabet: &Alphabet, form: &Form) -> Option<i64> {
    let (states, others): (Vec<_>, Vec<_>) =
        alphabet.letters_of(form).into_iter().partition(|&letter| is_state(alphabet, letter));
    let of_term = |word: &[Letter], monomial: &Monomial| {
        states.iter().map(|&state| alphabet.degree(monomial, state).abs()).sum::<i64>()
            + word.iter().filter(|&&letter| is_state(alphabet, letter)).count() as i64
    };
    let degrees = form
        .terms()
        .iter()
        .flat_map(|(word, scalar)| scalar.numerator().terms().iter().map(|term| of_term(word, &term.0)));
    (!alphabet.mentions(&others, |part| is_state(alphabet, part))).then(|| degrees.max().unwrap_or(0))
}

/// Requires the moments of single steps, where those suffice: an affine recursion has the moments that its updates
/// have, if they are independent. Where they do not, gives a scalar whose mean must be finite.
pub(super) fn required(
    integrator: &mut Integrator,
    form: &Form,
    terms: &[Reach],
    over: &[Target],
) -> Exact<Option<Fraction>> {
    let (around, stand_ins) = held(integrator.algebra, form, terms.iter().map(|reach| reach.letter))?;
    let (algebra, symbols) = (&*integrator.algebra, over.iter().map(|target| target.0).collect_vec());
    let (alphabet, forms) =
        (&algebra.alphabet, terms.iter().flat_map(|reach| &reach.schedule.forms).unique().collect_vec());
    let is_averaged = |part: Letter| alphabet.meaning(part).owner().is_some_and(|owner| symbols.contains(&owner));
    let is_random = |&part: &Letter| {
        is_averaged(part) || stand_ins.contains_key(&part) || matches!(alphabet.meaning(part), Meaning::Previous { .. })
    };
    let steep = |form: &Form| steep_letters(alphabet, form).into_iter().filter(is_random).collect_vec();
    let is_heavy = |symbol| symbols.contains(&symbol) && has_heavy_tails(integrator, symbol, over);
    let is_in_steps_only = steep(&around).is_empty() && !alphabet.symbols_of(form).into_iter().any(is_heavy);
    let steep_forms = forms.iter().copied().filter(|form| !steep(form).is_empty()).collect_vec();
    if is_in_steps_only && steep_forms.is_empty() {
        return Ok(None);
    } else if alphabet
        .divisors(&around)
        .iter()
        .any(|it| alphabet.parts_of(it).iter().any(|it| stand_ins.contains_key(it)))
    {
        return Err(unknown_existence());
    }
    let is_drawn = |part: &Letter| matches!(alphabet.meaning(*part), Meaning::Member(_, Slot::Step(_)));
    let drawn = forms.iter().flat_map(|form| members(algebra, form, &symbols)).filter(|member| is_drawn(&member.0));
    // Draws with a common parent are not independent, and a recursion inside another may take the same draw again.
    let own_position = |part: Letter| match *alphabet.meaning(part) {
        Meaning::Member(family, slot @ Slot::Step(_)) if parents(integrator, family, over).is_empty() => Some(slot),
        _ => None,
    };
    let mut positions = steep_forms.iter().flat_map(|form| steep(form)).map(own_position);
    let are_steps_enough = is_in_steps_only
        && drawn.map(|member| member.1.constant()).all_equal()
        && forms.iter().all(|form| degree(alphabet, form).is_some_and(|degree| degree <= 1))
        && positions.all_equal_value().is_ok_and(|position| position.is_some());
    let Some(order) = degree(alphabet, form).filter(|_| are_steps_enough) else {
        return majorant(integrator.algebra, form, over).map(Some);
    };
    // The first moment of one sequence, by itself, needs no more than the mean of its update.
    let is_first = order <= 1 && forms.len() <= 2 && !alphabet.parts_of(&around).into_iter().any(is_averaged);
    for form in steep_forms {
        let algebra = &mut *integrator.algebra;
        let power = match is_first {
            true => form.clone(),
            false => algebra.squared_norm(form).and_then(|it| algebra.power(&it.into(), (order as u32).div_ceil(2)))?,
        };
        let drawn = members(algebra, &power, &symbols).into_iter().map(|member| algebra.alphabet.meaning(member.0));
        let targets = drawn.filter_map(|meaning| Some((meaning.owner()?, meaning.slot()))).collect_vec();
        over_fresh(integrator, &power, &targets)?;
    }
    Ok(None)
}
