//! One step of a mean: the terms of recursions go back to a horizon, and the members beyond it are averaged.

use itertools::Itertools;

use super::schedule::{Schedule, irregular};
use crate::algebra::Fraction;
use crate::domain::{Condition, Size};
use crate::expectation::{Integrator, Target};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::model::SymbolId;
use crate::normal::{Algebra, Substitution, stepped_back, substitute};
use crate::{Exact, Stop};

/// The term of a recursion in a form, and the last member that it can have met.
pub(super) struct Reach {
    pub letter: Letter,
    pub last: Size,
    pub schedule: Schedule,
}

/// The reach of each chosen term.
pub(super) fn reaches(algebra: &Algebra, form: &Form, chosen: impl Fn(Letter) -> bool) -> Exact<Vec<Reach>> {
    let mut found = Vec::new();
    for letter in algebra.alphabet.parts_of(form).into_iter().filter(|&part| chosen(part)) {
        let Meaning::Iterate { recursion, steps, .. } = algebra.alphabet.meaning(letter) else { continue };
        if algebra.alphabet.has_index(&[letter], |slot| matches!(slot, Slot::Bound(_))) {
            return Err(Stop::unsupported("a recursion depends on the index of a sum around it"));
        }
        let schedule = Schedule::of(algebra, recursion)?;
        found.push(Reach { letter, last: steps + schedule.lead, schedule });
    }
    Ok(found)
}

/// With each term that reaches beyond the horizon by a number of steps written in earlier ones.
pub(super) fn lowered(
    algebra: &mut Algebra,
    form: &Form,
    horizon: &Size,
    chosen: impl Fn(&Algebra, Letter) -> bool,
) -> Exact<Form> {
    let mut form = form.clone();
    loop {
        let reaches = reaches(algebra, &form, |letter| chosen(algebra, letter))?;
        let beyond = reaches.iter().filter(|reach| (&reach.last - horizon).as_literal() > Some(0));
        let mut by: Substitution =
            beyond.map(|reach| Ok::<_, Stop>((reach.letter, stepped_back(algebra, reach.letter)?))).try_collect()?;
        if by.is_empty() {
            return Ok(form);
        }
        form = substitute(algebra, &form, &mut by)?;
    }
}

/// The members of these families that stand in the form, and where.
pub(super) fn members(algebra: &Algebra, form: &Form, families: &[SymbolId]) -> Vec<(Letter, Size)> {
    let with_position = |part| match *algebra.alphabet.meaning(part) {
        Meaning::Member(family, slot) if families.contains(&family) => Some((part, algebra.alphabet.position(slot)?)),
        _ => None,
    };
    algebra.alphabet.parts_of(form).into_iter().filter_map(with_position).collect()
}

/// The last member that any of the terms has met.
pub(super) fn latest(algebra: &Algebra, terms: &[Reach]) -> Exact<Option<Size>> {
    terms.iter().try_fold(None, |latest: Option<Size>, Reach { last, .. }| match latest {
        Some(latest) if algebra.logic().is_at_least(&latest, last) => Ok(Some(latest)),
        Some(latest) => algebra.ensure(&Condition::at_least(last, &latest).into()).map(|()| Some(last.clone())),
        None => Ok(Some(last.clone())),
    })
}

/// With a fixed letter in place of each of these, and the way back.
pub fn held(
    algebra: &mut Algebra,
    form: &Form,
    letters: impl IntoIterator<Item = Letter>,
) -> Exact<(Form, Substitution)> {
    let (mut by, mut back) = (Substitution::default(), Substitution::default());
    for letter in letters {
        let held = algebra.auxiliary(algebra.alphabet.shape(&[letter]), algebra.alphabet.kind(letter))?;
        by.insert(letter, algebra.letter(held)?);
        back.insert(held, algebra.letter(letter)?);
    }
    Ok((substitute(algebra, form, &mut by)?, back))
}

/// The mean over members that no term of a recursion in the form has met.
pub(super) fn over_fresh(integrator: &mut Integrator, form: &Form, fresh: &[Target]) -> Exact<Form> {
    if fresh.is_empty() {
        return Ok(form.clone());
    }
    let alphabet = &integrator.algebra.alphabet;
    let is_term = |&letter: &Letter| matches!(alphabet.meaning(letter), Meaning::Iterate { .. });
    let terms = alphabet.parts_of(form).into_iter().filter(is_term).collect_vec();
    let (form, mut back) = held(integrator.algebra, form, terms)?;
    let mean = integrator.unrecorded(|integrator| integrator.expect(&form, fresh)).map_err(Stop::of_one_term)?;
    substitute(integrator.algebra, &mean, &mut back)
}

/// The mean of a scalar given all up to the horizon, which must be past each member that a recursion names by number.
pub(super) fn given_past(
    integrator: &mut Integrator,
    scalar: &Fraction,
    horizon: &Size,
    stepped: &[SymbolId],
    chosen: impl Fn(&Algebra, Letter) -> bool,
) -> Exact<Fraction> {
    let form = lowered(integrator.algebra, &scalar.clone().into(), horizon, chosen)?;
    let mut fresh = Vec::new();
    for (member, position) in members(integrator.algebra, &form, stepped) {
        match (&position - horizon).as_literal() {
            Some(1..) => fresh.extend(integrator.algebra.alphabet.meaning(member).slot()),
            Some(_) => {}
            None if position.as_literal().is_none() => return Err(irregular()),
            None => integrator.algebra.ensure(&Condition::at_least(horizon, &position).into())?,
        }
    }
    // A law may bring in the member of another family.
    let targets = stepped.iter().unique().cartesian_product(fresh.into_iter().unique().collect_vec());
    Ok(over_fresh(integrator, &form, &targets.map(|(&family, slot)| (family, Some(slot))).collect_vec())?.scalar())
}
