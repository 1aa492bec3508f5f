//! Closed bounds on the variable of `argmin` and `min`. Where the free minimiser lies beyond one, the minimum still
//! exists, so that it lies within is no mere condition.

use itertools::Itertools;

use super::Evaluation;
use super::unknown::Unknown;
use crate::algebra::Fraction;
use crate::facts::{Is, Predicate, Sign};
use crate::form::Form;
use crate::model::{Function, Property};
use crate::normal::{applied, derivative};
use crate::{Exact, Role, Stop};

const EMPTY: &str = "the bounds on the variable of `argmin` or `min` may leave it no value";

/// The point nearest to `free` that meets the closed bounds, which are then settled. A function of a scalar that falls up
/// to `free` and rises from there is least at that point.
pub(super) fn confined<'s>(outer: &mut Evaluation<'s>, unknown: &mut Unknown<'s>, free: Form) -> Exact<Form> {
    let bounds = closed_bounds(unknown)?;
    let mut are_met = true;
    for bound in &bounds {
        let margin = unknown.at(outer, bound, &free, Role::Valid)?;
        let is_met = Predicate::of(margin, Is::NonNegative, &outer.algebra.alphabet);
        are_met &= outer.algebra.logic().simplified(&is_met)?.is_empty();
    }
    if are_met {
        return Ok(free);
    }
    let lines: Vec<_> = bounds.iter().map(|bound| Line::of(outer, unknown, bound)).try_collect()?;
    for (lower, upper) in lines.iter().cartesian_product(&lines).filter(|(a, b)| a.is_lower && !b.is_lower) {
        let room = outer.algebra.subtract(&upper.end, &lower.end)?;
        outer.require_form(&room, Is::NonNegative, Role::Valid, EMPTY)?;
    }
    // At most one side moves it, so the two moves add up.
    let (algebra, mut stopped) = (&mut outer.algebra, [free.clone(), free.clone()]);
    for Line { end, is_lower } in lines {
        let point = &mut stopped[usize::from(is_lower)];
        let inward = |form: Form| if is_lower { form } else { form.negated() };
        let distance = inward(algebra.subtract(point, &end)?);
        let inside = inward(applied(algebra, Function::Relu, &distance)?);
        *point = algebra.add(end.shape(), [end.clone(), inside])?;
    }
    let point = algebra.add(free.shape(), stopped).and_then(|both| algebra.subtract(&both, &free))?;
    let is_settled = |predicate: &Predicate| matches!(predicate, Predicate::Form(form, _) if bounds.contains(form));
    unknown.conditions.retain(|condition| !is_settled(&condition.predicate));
    if unknown.property == Property::Semidefinite {
        unknown.property = Property::General;
    }
    Ok(point)
}

/// The forms that may be zero, but not negative.
fn closed_bounds(unknown: &mut Unknown) -> Exact<Vec<Form>> {
    let with = |wanted: Is| {
        unknown.conditions.iter().filter_map(move |condition| match &condition.predicate {
            Predicate::Form(form, is) if *is == wanted => Some(form.clone()),
            _ => None,
        })
    };
    let is_excluded = |form: &Form| with(Is::Regular).any(|other| other == *form || other == form.negated());
    let mut bounds = with(Is::NonNegative).collect_vec();
    if unknown.property == Property::Semidefinite {
        bounds.push(unknown.inner.algebra.letter(unknown.letter)?);
    }
    bounds.retain(|bound| !is_excluded(bound) && with(Is::Positive).all(|strict| strict != *bound));
    Ok(bounds)
}

/// A bound that is linear in a scalar.
struct Line {
    end: Form,
    is_lower: bool,
}

impl Line {
    fn of<'s>(outer: &mut Evaluation<'s>, unknown: &mut Unknown<'s>, bound: &Form) -> Exact<Self> {
        let beyond = || {
            Stop::unsupported("the minimiser may lie on a bound, and is found there only if that is linear in a scalar")
        };
        if !unknown.symbol.shape.is_scalar() || !bound.shape().is_scalar() || !unknown.is_polynomial(bound) {
            return Err(beyond());
        }
        let (slope, zero) =
            (derivative(&mut unknown.inner.algebra, bound, unknown.letter)?, Fraction::integer(0).into());
        if unknown.is_in(&slope) {
            return Err(beyond());
        }
        let slope = unknown.at(outer, &slope, &zero, Role::Valid)?.scalar();
        let offset = unknown.at(outer, bound, &zero, Role::Valid)?.scalar();
        let algebra = &mut outer.algebra;
        let is_lower = algebra.logic().sign(&slope) == Sign::Positive;
        if !is_lower && algebra.logic().sign(&slope.negated()) != Sign::Positive {
            return Err(beyond());
        }
        Ok(Self { end: algebra.product(&offset.negated(), &algebra.reciprocal(&slope)?)?.into(), is_lower })
    }
}
