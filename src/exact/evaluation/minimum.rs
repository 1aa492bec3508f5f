//! `argmin` and `min`. A convex quadratic is least where its gradient is zero.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::confinement::confined;
use super::linear::Linear;
use super::pseudo_inverse::pseudo_inverse;
use super::unknown::{Unknown, require_positive};
use super::{Evaluation, valley};
use crate::algebra::Fraction;
use crate::facts::{Is, Predicate, Sign};
use crate::form::Form;
use crate::model::{NodeId, Op, Property, SymbolId};
use crate::normal::gradient;
use crate::{Exact, Role, Stop};

const NO_MINIMUM: &str = "the leading coefficient under `argmin` is not positive, so there is no minimum";
const NO_MINIMISER: &str = "the Hessian under `argmin` is not positive definite, so no single point is least";
const NOT_DEFINITE: &str = "the Hessian under `min` is not positive definite";

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Point,
    /// It may exist where the point is not unique.
    Value,
}

pub(super) fn argmin(outer: &mut Evaluation, body: NodeId, variable: SymbolId) -> Exact<Form> {
    least(outer, body, variable, Wanted::Point)
}

pub(super) fn minimum(outer: &mut Evaluation, body: NodeId, variable: SymbolId) -> Exact<Form> {
    least(outer, body, variable, Wanted::Value)
}

fn least(outer: &mut Evaluation, body: NodeId, variable: SymbolId, wanted: Wanted) -> Exact<Form> {
    let (model, word) = (outer.model(), if wanted == Wanted::Point { "argmin" } else { "min" });
    let (symbol, refuse) = (model.symbol(variable), |cause: &str| Stop::Unsupported(format!("`{word}` {cause}")));
    if symbol.is_complex {
        return Err(refuse("is taken in a real variable only"));
    }
    let mut unknown = Unknown::new(outer, body, variable, word)?;
    unknown.inner.require_real(&unknown.body, &format!("`{word}` needs a real function"))?;
    let Some(normal) = normal_equation(outer, &mut unknown)? else {
        let point = valley::bottom(outer, &mut unknown)?
            .ok_or_else(|| refuse("needs a quadratic in its variable, or in a scalar one critical point"))?;
        let point = confined(outer, &mut unknown, point)?;
        let result = if wanted == Wanted::Point {
            point.clone()
        } else {
            unknown.at(outer, &unknown.body, &point, Role::Valid)?
        };
        return unknown.admit(outer, &point, Role::Valid).map(|()| result);
    };
    // Where bounds confine the variable, a minimum may lie on one of them.
    let is_open = !unknown.is_bounded() && symbol.property != Property::Semidefinite;
    let (role, reason) = match wanted {
        Wanted::Value => (Role::Valid, NOT_DEFINITE),
        Wanted::Point => (
            if is_open { Role::Domain } else { Role::Valid },
            if symbol.shape.is_scalar() { NO_MINIMUM } else { NO_MINIMISER },
        ),
    };
    let is_convex = is_evidently_convex(outer, &normal)
        || (!symbol.shape.is_scalar() && unknown.is_free() && is_above_a_plane(&mut unknown, body)?);
    let flat = if wanted == Wanted::Value && is_convex { on_flat_floor(outer, &normal)? } else { None };
    let entries = match flat {
        Some(entries) => entries,
        None if is_convex => normal.solution(outer, role, reason)?,
        None => {
            require_convex(outer, &normal, role, reason)?;
            normal.solution(outer, Role::Valid, reason)?
        }
    };
    let vertex = unknown.value(outer, &entries)?;
    let point = confined(outer, &mut unknown, vertex.clone())?;
    let result = match wanted {
        Wanted::Point => point.clone(),
        Wanted::Value if point != vertex => unknown.at(outer, &unknown.body, &point, Role::Sufficient)?,
        // From the origin to its vertex, a quadratic changes by half of what its tangent does.
        Wanted::Value => {
            let origin = unknown.at(outer, &unknown.body, &Form::zero(point.shape().clone()), Role::Sufficient)?;
            let algebra = &mut outer.algebra;
            let change = algebra.outer(&normal.constant, &entries).and_then(|product| algebra.trace(&product))?;
            algebra.add(origin.shape(), [origin.clone(), change.into()])?
        }
    };
    unknown.admit(outer, &point, role).map(|()| result)
}

/// The equation that half the gradient is zero, if the body is a quadratic.
fn normal_equation<'s>(outer: &mut Evaluation<'s>, unknown: &mut Unknown<'s>) -> Exact<Option<Linear>> {
    if !unknown.is_polynomial(&unknown.body) {
        return Ok(None);
    }
    let algebra = &mut unknown.inner.algebra;
    let half = algebra.scale(&unknown.body, &algebra.reciprocal(&Fraction::integer(2))?)?;
    let slope = gradient(algebra, &half, unknown.letter)?;
    let letter = unknown.coordinates(outer)?;
    let generic = outer.algebra.letter(letter).and_then(|entries| unknown.value(outer, &entries))?;
    let equation =
        unknown.at(outer, &slope, &generic, Role::Sufficient).and_then(|slope| unknown.entries(outer, &slope))?;
    Linear::of(outer, &equation, letter)
}

/// A scalar coefficient is required to be positive all the same, so that the condition is printed as a bound.
fn is_evidently_convex(outer: &Evaluation, normal: &Linear) -> bool {
    let is_semidefinite = |factor: &&Form| outer.algebra.logic().definiteness(factor) != Sign::Unknown;
    !normal.constant.shape().is_scalar()
        && (normal.is_positive(&outer.algebra) || normal.factors().is_some_and(|both| both.iter().all(is_semidefinite)))
}

/// The Hessian of `P M R = C` is the Kronecker product of `R` and `P`.
fn require_convex(outer: &mut Evaluation, normal: &Linear, role: Role, reason: &'static str) -> Exact<()> {
    let Some([left, right]) = normal.factors() else {
        return Err(Stop::unsupported("the quadratic in a matrix is not known to be convex"));
    };
    let sign = |form: &Form| outer.algebra.logic().definiteness(form);
    let is_turned = sign(&right.negated()) > sign(right);
    let [left, right] = [left, right].map(|factor| if is_turned { factor.negated() } else { factor.clone() });
    // Both may be negative instead.
    let role = if sign(&left).max(sign(&right)) == Sign::Unknown { Role::Valid } else { role };
    let (known, other) = if sign(&right) == Sign::Unknown { (left, right) } else { (right, left) };
    [known, other].iter().try_for_each(|factor| require_positive(outer, factor, role, reason))
}

/// One of many minimisers, where the sizes make the Hessian of a convex quadratic singular.
fn on_flat_floor(outer: &mut Evaluation, normal: &Linear) -> Exact<Option<Form>> {
    let Some([left, right]) = normal.factors().filter(|_| !normal.constant.shape().is_scalar()) else {
        return Ok(None);
    };
    let logic = outer.algebra.logic();
    let ranks = [left, right].into_iter().flat_map(|factor| logic.rank_conditions(factor)).map(Predicate::from);
    let open = ranks.filter(|rank| rank.is() == Is::NonNegative && !logic.entails(rank)).collect_vec();
    if !open.iter().any(|rank| logic.refutes(rank)) {
        const OPEN: &str = "the least value depends on the sizes; say which is larger with `if`";
        let split = |rank| Err(Stop::Split { reason: OPEN, on: Box::new(rank), is_usual: true });
        return open.into_iter().next().map_or(Ok(None), split);
    }
    let known = outer.requirements.len();
    let (left, right) = (pseudo_inverse(outer, left)?, pseudo_inverse(outer, right)?);
    // The statement has no `pinv`, so special values count: at a lower rank the least value is another.
    outer.requirements[known..].iter_mut().for_each(|requirement| requirement.role = Role::Valid);
    let proposal = outer.algebra.chain(&[&left, &normal.constant.negated(), &right])?;
    let image = normal.applied(&mut outer.algebra, &proposal)?;
    let slope = outer.difference(&image, &normal.constant.negated())?;
    Ok(outer.reduced(&slope)?.is_zero().then_some(proposal))
}

/// Whether each term of the body is affine, or not negative by its form. A quadratic that lies above a plane is convex.
fn is_above_a_plane(unknown: &mut Unknown, body: NodeId) -> Exact<bool> {
    let (model, mut semidefinite) = (unknown.inner.model(), FxHashSet::default());
    for node in model.needed(&[body]) {
        if is_semidefinite(unknown, node, &semidefinite)? {
            semidefinite.insert(node);
        }
    }
    let terms = if let Op::Add(terms) = &model.node(body).op { &terms[..] } else { &[body] };
    for &term in terms.iter().filter(|term| !semidefinite.contains(term)) {
        let Some(form) = unknown.inner.known_form(term).filter(|form| unknown.is_polynomial(form)).cloned() else {
            return Ok(false);
        };
        let slope = gradient(&mut unknown.inner.algebra, &form, unknown.letter)?;
        if unknown.is_in(&slope) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a node is semidefinite by its form, given the operands that are `known` to be.
fn is_semidefinite(unknown: &mut Unknown, node: NodeId, known: &FxHashSet<NodeId>) -> Exact<bool> {
    let model = unknown.inner.model();
    let Some(form) = unknown.inner.known_form(node).filter(|form| form.shape().is_square()) else { return Ok(false) };
    if !unknown.is_in(form) && unknown.inner.algebra.logic().definiteness(form) != Sign::Unknown {
        return Ok(true);
    }
    let inner = &mut unknown.inner;
    let mut are_adjoint = |left: NodeId, right: NodeId| match [left, right].map(|node| inner.known_form(node).cloned())
    {
        [Some(left), Some(right)] => inner.algebra.adjoint(&left).map(|adjoint| adjoint == right),
        _ => Ok(false),
    };
    Ok(match &model.node(node).op {
        Op::SquaredNorm(_) => true,
        &Op::Power(base, exponent) => exponent % 2 == 0 && are_adjoint(base, base)?,
        Op::Covariance { left, right, .. } => left == right,
        Op::Expect { body, .. } | Op::Sum { body, .. } | Op::Trace(body) => known.contains(body),
        Op::Add(terms) => terms.iter().all(|term| known.contains(term)),
        Op::Divide(above, below) => known.contains(above) && known.contains(below),
        Op::Product(factors) => {
            let (scalars, matrices): (Vec<_>, Vec<_>) =
                factors.iter().partition(|&&factor| model.node(factor).shape.is_scalar());
            let (half, middle) = (matrices.len() / 2, matrices.len().div_ceil(2));
            let mut pairs =
                matrices[..half].iter().zip(matrices.iter().rev()).map(|(&left, &right)| are_adjoint(left, right));
            scalars.iter().chain(&matrices[half..middle]).all(|factor: &NodeId| known.contains(factor))
                && pairs.fold_ok(true, |all, one| all && one)?
        }
        _ => false,
    })
}
