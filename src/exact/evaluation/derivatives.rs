//! The rule by which `diff` leaves the context of its body.

use itertools::Itertools;

use super::import::Import;
use super::{Binder, Evaluation, symbols};
use crate::algebra::Fraction;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Function, Layout, NodeId, Property, Symbol, SymbolId};
use crate::normal::entrywise::{diagonal, diagonal_matrix};
use crate::normal::{Algebra, Substitution, coincidences, derivative, gradient, jacobian, open_sum, replace};
use crate::zero::signed_root;
use crate::{Cause, Exact, Requirement, Role, Stop};

const KINK: &str = "a root may have no derivative where it is zero";
const JUMP: &str = "`sign` and `step` jump where their argument is zero";
const SINGULAR: &str = "the derivative of `det` is known only where its matrix is regular";
const CORNER: &str = "the derivatives from the left and from the right differ";

/// Where its argument is singular, a letter may have no derivative, or another one than its rule gives.
struct Kink {
    argument: Form,
    /// The letter, if it is a root that no sum has at its index.
    root: Option<Letter>,
    role: Role,
    reason: &'static str,
}

/// The body must have its closed form on both sides of the point, so each bound on the variable is needed strictly.
pub(super) fn diff(outer: &mut Evaluation, body: NodeId, id: SymbolId, at: &Form, layout: Layout) -> Exact<Form> {
    let symbol = outer.model().symbol(id);
    require_movable(symbol)?;
    if symbol.is_complex {
        return Err(Stop::unsupported("a derivative is taken in a real variable only"));
    } else if !is_of_kind(outer, at, symbol)? {
        return Err(Stop::unsupported("the point of a derivative is not symmetric or diagonal, as its variable is"));
    }
    let is_positive = outer.algebra.logic().definiteness(at) == Sign::Positive;
    let mut inner = outer.child(Binder::Near { scalar: id, is_positive })?;
    let variable = symbols::letter(&inner, id);
    let (body, point) = (inner.form(body), || Substitution::from_iter([(variable, at.clone())]));
    let mut import = Import::of_child(outer, &inner, Role::Sufficient, point());
    for requirement in &inner.requirements {
        import.require(requirement, requirement.role)?;
        if requirement.predicate.is() == Is::NonNegative && varies(&inner.algebra, &requirement.predicate, variable) {
            let strictly =
                Requirement { predicate: requirement.predicate.with(false, Is::Regular), reason: KINK, ..*requirement };
            import.require(&strictly, if requirement.role == Role::Valid { Role::Valid } else { Role::Sufficient })?;
        }
    }
    let body = body.or_else(|stop| import.result(Err(stop)))?;
    let kinks = kinks(&mut inner.algebra, &body, variable)?;
    let mut import = Import::of_child(outer, &inner, Role::Sufficient, point());
    let branches = match corner(&mut import, &inner.algebra, &kinks)? {
        Some((root, base)) => {
            [base.negated(), base].map(|value| replace(&mut inner.algebra, &body, root, value)).into()
        }
        None => vec![Ok(body)],
    };
    let slopes = branches.into_iter().map(|branch| slope(&mut inner.algebra, &branch?, variable, layout)).collect_vec();
    let mut import = Import::of_child(outer, &inner, Role::Sufficient, point());
    let slopes: Exact<Vec<_>> = slopes.into_iter().map(|slope| import.result(slope)).collect();
    outer.keep(inner);
    let mut slopes = slopes?;
    if let [left, right] = &slopes[..] {
        let jump = outer.difference(left, right)?;
        if !jump.is_zero() {
            return Err(Stop::Undefined { reason: CORNER, cause: Cause::Other, unless_zero: Some(Box::new(jump)) });
        }
    }
    Ok(slopes.remove(0))
}

/// The letters that have the variable inside. Those in a sum come at free indices.
fn moving_letters(algebra: &mut Algebra, form: &Form, variable: Letter) -> Exact<Vec<Letter>> {
    let (mut pending, mut found) = (algebra.alphabet.letters_of(form), Vec::new());
    while let Some(letter) = pending.pop() {
        algebra.budget.check()?;
        if found.contains(&letter) || !algebra.alphabet.parts(letter)[1..].contains(&variable) {
            continue;
        }
        found.push(letter);
        let inside = match algebra.alphabet.meaning(letter) {
            Meaning::Sum { .. } => Some(open_sum(algebra, letter)?.body),
            meaning => meaning.argument().cloned(),
        };
        pending.extend(inside.iter().flat_map(|form| algebra.alphabet.letters_of(form)));
    }
    Ok(found)
}

/// The forms that must be regular for the derivative of the letters that move, also where two indices meet.
fn kinks(algebra: &mut Algebra, body: &Form, variable: Letter) -> Exact<Vec<Kink>> {
    let mut kinks = Vec::new();
    for letter in moving_letters(algebra, body, variable)? {
        let (argument, role, reason) = match algebra.alphabet.meaning(letter).clone() {
            Meaning::Root(square) => (square, Role::Sufficient, KINK),
            Meaning::Function(Function::Sign, argument) => (argument, Role::Valid, JUMP),
            Meaning::Function(Function::Determinant, argument) => (argument, Role::Sufficient, SINGULAR),
            _ => continue,
        };
        let slots = algebra.alphabet.parts(letter).iter().filter_map(|&part| algebra.alphabet.meaning(part).slot());
        let mut arguments = vec![argument];
        for index in slots.filter(|slot| matches!(slot, Slot::Free(_))).unique().collect_vec() {
            for argument in arguments.clone() {
                arguments.extend(coincidences(algebra, &argument, index)?);
            }
        }
        let root = (reason == KINK && algebra.alphabet.parts_of(body).contains(&letter)).then_some(letter);
        kinks.extend(arguments.into_iter().map(|argument| Kink { argument, root, role, reason }));
    }
    Ok(kinks)
}

/// An absolute value that is zero at the point, with its argument. No other kink may lie there.
fn corner(import: &mut Import, algebra: &Algebra, kinks: &[Kink]) -> Exact<Option<(Letter, Form)>> {
    let mut corner = None;
    for Kink { argument, root, role, reason } in kinks {
        let value = import.form(argument)?;
        let is_first = |&root: &Letter| {
            corner.is_none() && value.is_zero() && algebra.alphabet.meaning(root).argument() == Some(argument)
        };
        match root.filter(is_first) {
            Some(root) if let Some(base) = signed_root(algebra, argument)? => {
                corner = Some((root, Fraction::from(base).into()))
            }
            _ => import.target.require_form(&value, Is::Regular, *role, reason)?,
        }
    }
    Ok(corner)
}

fn slope(algebra: &mut Algebra, body: &Form, variable: Letter, layout: Layout) -> Exact<Form> {
    require_fixed_laws(algebra, body, variable)?;
    match layout {
        Layout::Entrywise => derivative(algebra, body, variable),
        Layout::Gradient => gradient(algebra, body, variable),
        Layout::Jacobian => jacobian(algebra, body, variable),
    }
}

/// A derivative, and so a minimiser, is taken only in a symbol that can move along every line of its own kind.
pub(super) fn require_movable(symbol: &Symbol) -> Exact<()> {
    use Property::*;
    match matches!(symbol.property, General | Symmetric | Positive | Semidefinite) && symbol.members.is_none() {
        true => Ok(()),
        false => Err(Stop::unsupported("only a general, symmetric, positive or diagonal symbol is varied")),
    }
}

pub(super) fn require_fixed_laws(algebra: &Algebra, body: &Form, variable: Letter) -> Exact<()> {
    match has_law_with(algebra, body, variable) {
        true => Err(Stop::unsupported(
            "the law of a variable that is still random depends on what is varied: take the expectation first",
        )),
        false => Ok(()),
    }
}

/// Whether the form is symmetric, or diagonal, if the symbol is.
pub(super) fn is_of_kind(context: &mut Evaluation, form: &Form, symbol: &Symbol) -> Exact<bool> {
    let algebra = &mut context.algebra;
    let image = match () {
        _ if form.shape().is_scalar() && !symbol.is_complex => return Ok(true),
        _ if symbol.is_diagonal => diagonal(algebra, form).and_then(|entries| diagonal_matrix(algebra, &entries))?,
        _ if symbol.property.is_self_adjoint() => algebra.adjoint(form)?,
        _ => return Ok(true),
    };
    let rest = context.difference(form, &image)?;
    Ok(context.reduced(&rest)?.is_zero())
}

pub(super) fn varies(algebra: &Algebra, predicate: &Predicate, variable: Letter) -> bool {
    matches!(predicate, Predicate::Form(form, _) if algebra.alphabet.parts_of(form).contains(&variable))
}

/// At any remove.
pub(super) fn has_law_with(algebra: &Algebra, form: &Form, variable: Letter) -> bool {
    let parents = |part: Letter| {
        let arguments = algebra.law_of(part).into_iter().flat_map(Distribution::arguments);
        arguments.flat_map(|argument| algebra.alphabet.parts_of(&argument))
    };
    let mut generation = algebra.alphabet.parts_of(form);
    while !generation.is_empty() {
        generation = generation.into_iter().flat_map(parents).unique().collect();
        if generation.contains(&variable) {
            return true;
        }
    }
    false
}
