//! Members of a family are independent unless their indices coincide, so each way to coincide is a case.

use itertools::Itertools;

use super::{Integrator, Target, no_rational_form, totals};
use crate::algebra::Fraction;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::normal::{at_slot, delta, replace};
use crate::{Exact, Stop};

pub(super) fn over_coincidences(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<Form> {
    let mut totals = Vec::new();
    let form = &totals::with_totals(integrator, form.clone(), |family| over.contains(&(family, None)), &mut totals)?;
    let alphabet = &integrator.algebra.alphabet;
    let (mut settled, mut unsettled, mut averaged) = (Vec::new(), Vec::new(), Vec::new());
    for letter in alphabet.parts_of(form) {
        let meaning = alphabet.meaning(letter);
        let targets = over.iter().filter(|target| Some(target.0) == meaning.owner()).collect_vec();
        match meaning.slot() {
            _ if targets.is_empty() => continue,
            Some(Slot::Bound(_)) => return Err(no_rational_form()),
            Some(Slot::Free(_) | Slot::At(_) | Slot::Step(_)) => unsettled.push(letter),
            _ => settled.push(letter),
        }
        averaged.extend(targets.iter().any(|target| target.1.is_none()).then_some(letter));
    }
    // A member that is averaged by name may coincide with one in the form, without being in it.
    let present = settled.iter().chain(&unsettled).copied().collect_vec();
    for (&(family, slot), like) in over.iter().cartesian_product(present) {
        let Some(slot) = slot.filter(|_| integrator.algebra.alphabet.meaning(like).owner() == Some(family)) else {
            continue;
        };
        let member = at_slot(integrator.algebra, like, slot)?;
        let list = if matches!(slot, Slot::Free(_) | Slot::Step(_)) { &mut unsettled } else { &mut settled };
        list.extend((!list.contains(&member)).then_some(member));
        averaged.push(member);
    }
    if !totals.is_empty() {
        let letters = averaged.into_iter().unique().collect_vec();
        return if unsettled.is_empty() {
            integrator.over_letters(form, &letters, &totals)
        } else {
            Err(no_rational_form())
        };
    }
    integrator.as_part(!unsettled.is_empty(), |integrator| settle(integrator, form, &settled, &unsettled, &averaged))
}

/// The `settled` letters are distinct draws. The next unsettled one equals one of them, or none.
fn settle(
    integrator: &mut Integrator,
    form: &Form,
    settled: &[Letter],
    unsettled: &[Letter],
    averaged: &[Letter],
) -> Exact<Form> {
    let Some((&next, later)) = unsettled.split_first() else {
        return integrator.over_letters(form, &averaged.iter().copied().unique().collect_vec(), &[]);
    };
    let Meaning::Member(family, slot) = *integrator.algebra.alphabet.meaning(next) else {
        unreachable!("only a member has a free index")
    };
    let count = integrator.algebra.laws.members[&family].clone();
    let (mut cases, mut apart) = (Vec::new(), Fraction::integer(1));
    for &known in settled {
        let &Meaning::Member(owner, known_slot) = integrator.algebra.alphabet.meaning(known) else { continue };
        if owner == family {
            let (meets, value) =
                (delta(integrator.algebra, &count, slot, known_slot)?, integrator.algebra.letter(known)?);
            if meets.is_zero() {
                continue;
            }
            let merged = replace(integrator.algebra, form, next, value)?;
            let averaged = averaged.iter().map(|&letter| if letter == next { known } else { letter }).collect_vec();
            let mean = settle(integrator, &merged, settled, later, &averaged).map_err(Stop::of_one_term)?;
            cases.push(integrator.algebra.scale(&mean, &meets)?);
            apart = apart.minus(&meets, &integrator.algebra.budget)?;
        }
    }
    if !apart.is_zero() {
        let mean = settle(integrator, form, &[settled, &[next]].concat(), later, averaged);
        let mean = if cases.is_empty() { mean? } else { mean.map_err(Stop::of_one_term)? };
        cases.push(integrator.algebra.scale(&mean, &apart)?);
    }
    integrator.algebra.add(form.shape(), cases)
}
