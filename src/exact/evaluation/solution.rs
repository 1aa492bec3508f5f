//! `solve`: the one value of a variable that satisfies an equation which is linear in it.

use super::Evaluation;
use super::linear::Linear;
use super::unknown::Unknown;
use crate::facts::{Is, Logic, Predicate};
use crate::form::Form;
use crate::model::{NodeId, Property, SymbolId};
use crate::{Exact, Requirement, Role, Stop};

const NOT_UNIQUE: &str = "the equation under `solve` has no solution, or more than one";

pub(super) fn solve(outer: &mut Evaluation, body: NodeId, variable: SymbolId) -> Exact<Form> {
    let not_linear = || Stop::unsupported("`solve` needs an equation that is linear in its unknown, and of its shape");
    let unknown = Unknown::new(outer, body, variable, "solve")?;
    let (shape, own) = (unknown.body.shape(), outer.shape(&unknown.symbol.shape));
    if !unknown.is_polynomial(&unknown.body) || (*shape != own && shape.transposed() != own) {
        return Err(not_linear());
    }
    let letter = unknown.coordinates(outer)?;
    let generic = outer.algebra.letter(letter).and_then(|entries| unknown.value(outer, &entries))?;
    let whole = unknown.at(outer, &unknown.body, &generic, Role::Sufficient)?;
    let whole = if *whole.shape() == own { whole } else { outer.algebra.transpose(&whole)? };
    let equation = unknown.entries(outer, &whole)?;
    let left_out = unknown.value(outer, &equation).and_then(|kept| outer.difference(&whole, &kept))?;
    if !outer.reduced(&left_out)?.is_zero() {
        return Err(not_linear());
    }
    // Of many solutions, a single one may lie on a bound, or be real.
    let is_narrowed = unknown.is_bounded()
        || unknown.symbol.property == Property::Semidefinite
        || !(outer.algebra.alphabet.is_real_form(&whole) || unknown.symbol.is_complex);
    let role = if is_narrowed { Role::Sufficient } else { Role::Divisor };
    let linear = Linear::of(outer, &equation, letter)?.ok_or_else(not_linear)?;
    let (known, mut shown) = (outer.requirements.len(), outer.algebra.facts.clone());
    let value = match linear.solution(outer, role, NOT_UNIQUE) {
        Err(Stop::Undefined { .. }) => Err(Role::Domain.stop(NOT_UNIQUE)),
        entries => unknown.value(outer, &entries?),
    }?;
    // A singular equation is left out as a pole only where the solution shows one. With several terms, a singular step
    // need not make the equation so, and its condition is printed.
    let logic = outer.algebra.logic();
    for divisor in logic.alphabet.divisors(&value) {
        let parts =
            Logic { facts: &shown, ..logic }.simplified(&Predicate::of(divisor, Is::Regular, logic.alphabet))?;
        for part in parts {
            shown.assume(&part, logic.alphabet, logic.laws, logic.budget);
        }
    }
    let logic = Logic { facts: &shown, ..logic };
    for Requirement { predicate, role, .. } in &mut outer.requirements[known..] {
        if *role == Role::Divisor && matches!(predicate, Predicate::Form(..)) && !logic.entails(predicate) {
            *role = if linear.factors().is_some() { Role::Domain } else { Role::Rank };
        }
    }
    unknown.admit(outer, &value, Role::Valid)?;
    Ok(value)
}
