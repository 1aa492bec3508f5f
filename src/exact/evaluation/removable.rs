//! Places where a closed form or its conditions fail, and the formula as written does not. A claim that extends by
//! continuity passes them. For any other they are requirements.

use super::Evaluation;
use super::structure::role_of_pivot;
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::facts::{Facts, Is, Logic, Predicate};
use crate::form::{Form, Slot};
use crate::model::{Index, NodeId, Op, Order};
use crate::{Exact, Requirement, Role, Stop};

/// A predicate on a quotient becomes one on a polynomial, which says nothing at the zeros of the divisor. At `r = 1`,
/// the geometric sum `(1 - r^t)/(1 - r)` is not zero though its numerator is.
pub(super) fn avoid_own_divisors(context: &mut Evaluation, predicate: &Predicate) -> Exact<()> {
    let Predicate::Form(form, _) = predicate else { return Ok(()) };
    for divisor in form.only_term().into_iter().flat_map(|term| term.1.divisors()) {
        let (divisor, algebra) = (Form::from(Fraction::from(divisor)), &context.algebra);
        let regular = Predicate::of(divisor.clone(), Is::Regular, &algebra.alphabet);
        if algebra.logic().entails(&regular) || algebra.is_counted(&divisor) || algebra.logic().entails(predicate) {
            continue;
        }
        let is_stray = algebra.alphabet.parts_of(&divisor).into_iter().any(|part| algebra.facts.is_stray(part));
        match role_of_pivot(context, &divisor).or(is_stray.then_some(Role::Sufficient)) {
            Some(role) => context.require(&regular, role, "the closed form has a pole at these values")?,
            None => context.passed_divisors.push(regular),
        }
    }
    Ok(())
}

/// Whether the requirement of a term may be made also where a sum is empty, given the facts from before it.
pub(super) fn is_slight(context: &Evaluation, before: &Facts, requirement: &Requirement) -> bool {
    let logic = Logic { facts: before, ..context.algebra.logic() };
    matches!(&requirement.predicate, Predicate::Form(form, _) if requirement.role == Role::Divisor
        && role_of_pivot(context, form).is_none()
        && matches!(logic.is_densely_regular(form), Ok(true)))
}

/// A part that the whole may do without, and that need not exist then. If `is_used`, that is so only at some indices.
pub(super) fn optional(
    context: &mut Evaluation,
    is_used: bool,
    part: impl FnOnce(&mut Evaluation) -> Exact<Form>,
) -> Exact<Form> {
    let (known, before) = (context.requirements.len(), context.algebra.facts.clone());
    let form = part(context).map_err(|stop| match stop {
        Stop::Undefined { .. } => Stop::MayNotExist("a term that may be left out has no value on a part of the range"),
        stop => stop,
    });
    for at in known..context.requirements.len() {
        let (requirement, alphabet) = (&context.requirements[at], &context.algebra.alphabet);
        let parts = alphabet.parts_of(&requirement.predicate.form(alphabet));
        let is_needed = is_used && !alphabet.has_index(&parts, |slot| matches!(slot, Slot::Free(_)));
        if requirement.role.is_necessary() && !is_needed && !is_slight(context, &before, requirement) {
            context.requirements[at].role = Role::Sufficient;
        }
    }
    form
}

/// The term of a sum that leaves out some positions, which may be all.
pub(super) fn restricted_term(context: &mut Evaluation, id: NodeId, positions: &Size, term: NodeId) -> Exact<Form> {
    optional(context, leaves_a_term(context, id, positions), |context| context.form(term))
}

/// An `!=` on the index of a sum takes away one of its values. Restrictions of other kinds may contradict each other.
fn leaves_a_term(context: &Evaluation, id: NodeId, positions: &Size) -> bool {
    let (model, mut orders) = (context.model(), Vec::new());
    let is_summed = |node| matches!(model.node(node).op, Op::Unit(Index::Bound(_)));
    for node in model.needed(&[id]) {
        let Op::When { left, order, right, .. } = model.node(node).op else { continue };
        let summed = usize::from(is_summed(left)) + usize::from(is_summed(right));
        if left == right || summed <= usize::from(order == Order::Before) {
            return false;
        }
        orders.push(order);
    }
    let taken = orders.iter().filter(|&&order| order != Order::Equal).count();
    (orders.len() == 1 || orders.iter().all(|&order| order == Order::Unequal))
        && context.algebra.logic().is_at_least(positions, &Size::literal(taken as i64 + 1))
}
