//! The terms of a recursion as letters, and the step from one to the one before.

use std::rc::Rc;

use itertools::Itertools;

use super::power::signed;
use super::{Algebra, Substitution, power_of, reindexed, substitute};
use crate::domain::{Condition, DimId, Shape, Size};
use crate::form::{Counters, Form, Kind, Label, Letter, Meaning, Recursion, Slot};
use crate::model::{Fold, Property};
use crate::{Exact, Stop};

/// In an update, a component of the state before the step.
pub fn previous(
    algebra: &mut Algebra,
    counter: DimId,
    component: usize,
    shape: &Shape,
    is_complex: bool,
) -> Exact<Form> {
    let meaning = Meaning::Previous { counter, component, shape: shape.clone(), is_complex };
    let letter = algebra.alphabet.insert(meaning, shape.clone(), Kind { property: Property::General, is_complex });
    algebra.letter(letter)
}

fn depth(algebra: &Algebra, recursion: &Recursion) -> usize {
    let body = if let Label::Fold { body, .. } = &recursion.label { Some(&**body) } else { None };
    let forms = recursion.starts.iter().chain(&recursion.updates).chain(body);
    let parts = forms.flat_map(|form| algebra.alphabet.parts_of(form));
    let inner = parts.filter_map(|part| match algebra.alphabet.meaning(part) {
        Meaning::Iterate { recursion, .. } => algebra.alphabet.counters().number(recursion.counter),
        _ => None,
    });
    inner.map(|number| number / 2 + 1).max().unwrap_or(0)
}

/// Renames the counter to the one for its depth of nesting, so that recursions which differ only in that name are
/// equal.
pub fn finished(algebra: &mut Algebra, recursion: Recursion) -> Exact<Rc<Recursion>> {
    let [counter, bound_steps] = algebra.alphabet.counters().bound(depth(algebra, &recursion)).ok_or_else(|| {
        Stop::Unsupported(format!("recursions, sums and products are nested more than {} deep", Counters::DEPTH))
    })?;
    let Recursion { counter: open, starts, updates, label } = recursion;
    let renaming = [(open, Size::dim(counter))];
    let updates = updates.iter().map(|update| reindexed(algebra, update, &renaming)).try_collect()?;
    let label = match label {
        Label::Fold { fold, steps, count, body } => Label::Fold {
            fold,
            steps: bound_steps,
            count: count.with(steps, &Size::dim(bound_steps)),
            body: reindexed(algebra, &body, &[renaming[0].clone(), (steps, Size::dim(bound_steps))])?.into(),
        },
        terms => terms,
    };
    Ok(Rc::new(Recursion { counter, starts, updates, label }))
}

/// A component after so many steps, which the caller knows not to be negative.
pub fn iterate(algebra: &mut Algebra, recursion: &Rc<Recursion>, component: usize, steps: &Size) -> Exact<Form> {
    match steps.as_literal() {
        Some(0) => return Ok(recursion.starts[component].clone()),
        Some(..0) => return Err(Stop::unsupported("a recursion is used before its start")),
        _ => {}
    }
    let is_complex = recursion.starts.iter().chain(&recursion.updates).any(|form| !algebra.alphabet.is_real_form(form));
    let (shape, mut kind) =
        (recursion.starts[component].shape.clone(), Kind { property: Property::General, is_complex });
    // A sum may be empty, and a product of definite matrices need not be symmetric.
    match &recursion.label {
        Label::Fold { fold: Fold::Sum, body, .. } if component == 0 => {
            let is_signed = signed(algebra, kind, body) != kind && recursion.updates.len() == 1;
            if algebra.adjoint(body)? == **body {
                kind.property = if is_signed && is_plain(algebra, recursion) {
                    Property::Semidefinite
                } else {
                    Property::Symmetric
                };
            }
        }
        Label::Fold { fold: Fold::Product, body, .. } if shape.is_scalar() => kind = signed(algebra, kind, body),
        _ => {}
    }
    for family in recursion.updates.iter().flat_map(|update| algebra.alphabet.parts_of(update)).collect_vec() {
        if let Meaning::Member(family_id, _) = *algebra.alphabet.meaning(family) {
            let (shape, kind) = (algebra.alphabet.shape(&[family]), algebra.alphabet.kind(family));
            algebra.alphabet.insert(Meaning::Member(family_id, Slot::All), shape, kind.with(Property::General));
        }
    }
    let meaning = Meaning::Iterate { recursion: recursion.clone(), component, steps: steps.clone() };
    let letter = algebra.alphabet.insert(meaning, shape, kind);
    algebra.letter(letter)
}

/// Whether a sum's terms do not depend on where it ends.
fn is_plain(algebra: &Algebra, recursion: &Recursion) -> bool {
    matches!(&recursion.label, Label::Fold { steps, body, .. } if !algebra.alphabet.varies(body, *steps))
}

/// A sum or product as the counter goes from 1 to `count`, as one letter.
pub fn folded(algebra: &mut Algebra, fold: Fold, counter: DimId, count: &Size, body: &Form) -> Exact<Form> {
    if !algebra.alphabet.varies(body, counter) {
        return match fold {
            Fold::Sum => algebra.scale(body, &algebra.alphabet.size(count)),
            Fold::Product => power_of(algebra, body, count),
        };
    }
    let so_far = previous(algebra, counter, 0, &body.shape, !algebra.alphabet.is_real_form(body))?;
    let (start, update) = match fold {
        Fold::Sum => (Form::zero(body.shape.clone()), algebra.add(&body.shape, [so_far, body.clone()])?),
        Fold::Product => (Form::identity(&body.shape.rows), algebra.multiply(&so_far, body)?),
    };
    // No form has this variable, so the body is left as it is.
    let steps = algebra.alphabet.counters().bound(Counters::DEPTH - 1).expect("that is the last depth")[1];
    let label = Label::Fold { fold, steps, count: Size::dim(steps), body: body.clone().into() };
    let recursion = finished(algebra, Recursion { counter, starts: vec![start], updates: vec![update], label })?;
    iterate(algebra, &recursion, 0, count)
}

/// One component after the step of this number, from the state before it.
fn updated(algebra: &mut Algebra, recursion: &Recursion, component: usize, step: &Size, state: &[Form]) -> Exact<Form> {
    let update = &recursion.updates[component];
    let mut by = Substitution::default();
    for part in algebra.alphabet.parts_of(update) {
        match *algebra.alphabet.meaning(part) {
            Meaning::Previous { counter, component, .. } if counter == recursion.counter => {
                by.insert(part, state[component].clone());
            }
            _ => {}
        }
    }
    super::substitute::rewritten(algebra, update, &mut by, &[(recursion.counter, step.clone())])
}

/// An upright `Meaning::Iterate` in the terms before it. It must have had a step.
pub fn stepped_back(algebra: &mut Algebra, letter: Letter) -> Exact<Form> {
    let Meaning::Iterate { recursion, component, steps } = algebra.alphabet.meaning(letter).clone() else {
        unreachable!("only the term of a recursion has a step")
    };
    algebra.ensure(&Condition::at_least(&steps, &Size::one()).into())?;
    let state: Vec<_> =
        (0..recursion.starts.len()).map(|other| iterate(algebra, &recursion, other, &(&steps + -1))).try_collect()?;
    updated(algebra, &recursion, component, &steps, &state)
}

/// With each term after a literal number of steps written out.
pub fn unrolled(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    if !algebra.alphabet.has_counters() {
        return Ok(form.clone());
    }
    let (alphabet, mut by) = (&algebra.alphabet, Substitution::default());
    let is_open = |&part: &Letter| !alphabet.has_index(&[part], |slot| matches!(slot, Slot::Bound(_)));
    for letter in alphabet.parts_of(form).into_iter().filter(is_open).collect_vec() {
        let Meaning::Iterate { recursion, component, steps } = algebra.alphabet.meaning(letter).clone() else {
            continue;
        };
        let Some(count) = steps.as_literal() else { continue };
        if count == 0 {
            by.insert(letter, recursion.starts[component].clone());
            continue;
        }
        let mut state: Vec<_> = recursion.starts.iter().map(|start| unrolled(algebra, start)).try_collect()?;
        for step in 1..=count {
            let wanted = if step == count { component..component + 1 } else { 0..state.len() };
            let next = wanted.map(|at| {
                updated(algebra, &recursion, at, &Size::literal(step), &state).and_then(|next| unrolled(algebra, &next))
            });
            state = next.try_collect()?;
        }
        by.insert(letter, state.swap_remove(0));
    }
    if by.is_empty() { Ok(form.clone()) } else { substitute(algebra, form, &mut by) }
}
