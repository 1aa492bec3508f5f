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

/// The term of a sum that leaves out some positions. It need not exist at those, and they may be all.
pub(super) fn restricted_term(context: &mut Evaluation, id: NodeId, positions: &Size, term: NodeId) -> Exact<Form> {
    let (known, before) = (context.requirements.len(), context.algebra.facts.clone());
    let (has_term, form) = (leaves_a_term(context, id, positions), context.form(term).map_err(Stop::of_one_term));
    for at in known..context.requirements.len() {
        let (requirement, alphabet) = (&context.requirements[at], &context.algebra.alphabet);
        let parts = alphabet.parts_of(&requirement.predicate.form(alphabet));
        let is_needed = has_term && !alphabet.has_index(&parts, |slot| matches!(slot, Slot::Free(_)));
        if requirement.role.is_necessary() && !is_needed && !is_slight(context, &before, requirement) {
            context.requirements[at].role = Role::Sufficient;
        }
    }
    form
}

/// Each restriction in the node takes away one position at most, unless it sets an order against a given one.
fn leaves_a_term(context: &Evaluation, id: NodeId, positions: &Size) -> bool {
    let (model, mut restrictions) = (context.model(), 0);
    let is_summed = |node| matches!(model.node(node).op, Op::Unit(Index::Bound(_)));
    for node in model.needed(&[id]) {
        match model.node(node).op {
            Op::When { left, order: Order::Before, right, .. } if !is_summed(left) || !is_summed(right) => {
                return false;
            }
            Op::When { .. } => restrictions += 1,
            _ => {}
        }
    }
    context.algebra.logic().is_at_least(positions, &Size::literal(restrictions + 1))
}
