//! The operations that are not defined everywhere. Each requires its domain.

use super::{Evaluation, structure};
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::facts::{Is, Predicate};
use crate::form::{Form, Slot};
use crate::model::{NodeId, Op};
use crate::normal::{Algebra, coincidences, pivoted_inverse, root_of, sum_over};
use crate::{Exact, Requirement, Role, Stop, zero};

/// A longer divisor is not written out in entries to see whether it is zero.
const LONGEST_EXPANDED: usize = 8;
const MOST_FACTORS: usize = 256;

/// A scalar is inverted factor by factor as it was written, so that no factor has to be found again.
pub(super) fn inverse(context: &mut Evaluation, operand: NodeId) -> Exact<Form> {
    if let Some(inverse) = structure::inverse_of_product(context, operand)? {
        return Ok(inverse);
    }
    let model = context.model();
    let is_scalar = |node: &NodeId| model.node(*node).shape.is_scalar();
    let (mut pending, mut factors) = (vec![(operand, 1u32)], Vec::new());
    while let Some((node, exponent)) = pending.pop() {
        match &model.node(node).op {
            _ if pending.len() + factors.len() > MOST_FACTORS => factors.push((node, exponent)),
            Op::Product(inner) if inner.iter().all(is_scalar) => {
                pending.extend(inner.iter().map(|&factor| (factor, exponent)))
            }
            &Op::Power(base, power @ 1..) if is_scalar(&base) => pending.push((base, exponent.saturating_mul(power))),
            _ => factors.push((node, exponent)),
        }
    }
    factors.into_iter().try_fold(Form::from(Fraction::integer(1)), |product, (node, exponent)| {
        let factor = context.form(node)?;
        let reason = if factor.shape().is_scalar() { "it divides by zero" } else { "it inverts a singular matrix" };
        let inverse = invert(context, &factor, Role::Divisor, reason)?;
        context.algebra.power(&inverse, exponent).and_then(|power| context.algebra.multiply(&product, &power))
    })
}

pub(super) fn invert(context: &mut Evaluation, form: &Form, role: Role, reason: &'static str) -> Exact<Form> {
    if let Some(inverse) = structure::inverse_of_blocks(context, form, role, reason)? {
        return Ok(inverse);
    }
    for condition in if form.shape().is_scalar() { Vec::new() } else { context.algebra.logic().rank_conditions(form) } {
        context.require(&condition.into(), role, reason)?;
    }
    let (regular, logic) =
        (Predicate::of(form.clone(), Is::Regular, &context.algebra.alphabet), context.algebra.logic());
    let is_in_doubt = form.length() <= LONGEST_EXPANDED
        && matches!(regular, Predicate::Form(..))
        && !logic.is_densely_regular(form)?;
    if is_in_doubt && (logic.refutes(&regular) || zero::is_singular(&context.algebra, form)?) {
        return Err(role.stop(reason));
    }
    // The inverse makes a projection the identity for good, so it must not be formed on trial.
    for part in if role == Role::Valid && !form.shape().is_scalar() { logic.simplified(&regular)? } else { Vec::new() }
    {
        if context.picks_a_piece(&part)? {
            return Err(role.stop(reason));
        }
    }
    let mut pivots = Vec::new();
    let inverse = match pivoted_inverse(&mut context.algebra, form, &mut pivots) {
        Err(Stop::DivisionByZero) => return Err(role.stop(reason)),
        inverse => inverse?,
    };
    if form.shape().is_scalar() || !shows_regularity(&mut context.algebra, form, &inverse)? {
        context.require(&regular, role, reason)?;
    }
    // The closed form has no value where a pivot is singular, and may no longer show that.
    for pivot in &pivots {
        if let Some(role) = structure::role_of_pivot(context, pivot) {
            context.require_form(pivot, Is::Regular, role, reason)?;
        }
    }
    Ok(inverse)
}

/// Whether an inverse has no new divisors, and is one at all values. On a piece of the range where the matrix is singular
/// it may have none and be wrong: for a projection, `1/det(P)` is 1.
fn shows_regularity(algebra: &mut Algebra, form: &Form, inverse: &Form) -> Exact<bool> {
    let logic = algebra.logic();
    let is_known = |divisor| logic.entails(&Predicate::Form(divisor, Is::Regular));
    Ok(logic.alphabet.divisors(inverse).into_iter().all(is_known)
        && (logic.is_densely_regular(form)? || algebra.multiply(form, inverse)? == Form::identity(&form.shape().rows)))
}

pub(super) fn ratio(context: &mut Evaluation, remainder: &Form, order: &Form) -> Exact<Form> {
    let remainder = &context.reduced(remainder)?;
    if remainder.is_zero() {
        return Ok(remainder.clone());
    } else if order.is_zero() {
        return Err(Stop::divergent("the order of the remainder is zero", remainder.clone()));
    }
    let inverse = invert(context, order, Role::Valid, "the order of the remainder may be zero")?;
    context.algebra.multiply(remainder, &inverse)
}

/// A radicand is not negative if it equals a squared norm that has been evaluated, such as itself.
pub(super) fn root(context: &mut Evaluation, square: &Form) -> Exact<Form> {
    let is_norm = |(&node, form): (&NodeId, &Exact<Form>)| {
        matches!(context.model().node(node).op, Op::SquaredNorm(_)) && form.as_ref().is_ok_and(|form| form == square)
    };
    if square.shape().is_scalar() && !context.forms.iter().any(is_norm) {
        context.require_real(square, "a root is taken of a real number only")?;
        context.require_form(square, Is::NonNegative, Role::Domain, "it takes the root of a negative number")?;
    }
    root_of(&mut context.algebra, square)
}

/// What a term requires, it requires also where its index meets another one.
pub(super) fn sum(context: &mut Evaluation, body: &Form, index: Slot, count: &Size) -> Exact<Form> {
    let model = context.model();
    let may_be_left_out = (0..model.node_count()).any(|node| matches!(model.node(NodeId(node)).op, Op::When { .. }));
    for Requirement { predicate, role, reason } in context.requirements.clone() {
        let Predicate::Form(form, is) = predicate else { continue };
        for coinciding in coincidences(&mut context.algebra, &form, index)? {
            match may_be_left_out && role.is_necessary() {
                true => context.require_form(
                    &coinciding,
                    is,
                    Role::Sufficient,
                    "a term of a sum has no value where two indices are equal",
                )?,
                false => context.require_form(&coinciding, is, role, reason)?,
            }
        }
    }
    sum_over(&mut context.algebra, body, &[(index, count.clone())])
}
