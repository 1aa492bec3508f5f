//! Powers, roots, inverses and norms.

use num_traits::ToPrimitive;

use super::draft::Draft;
use super::semidefinite::Form;
use super::value::{Operand, Value};
use crate::domain::Shape;
use crate::model::{NodeId, Op};
use crate::syntax::problem::{BadShape, Hint, Limit, Role};
use crate::syntax::{NormKind, Problem, Result, Span, limits};

/// Twice the exponent, if that is a whole number.
pub(super) fn halves(draft: &Draft, exponent: NodeId) -> Option<i64> {
    let twice = draft.constant(exponent).map(|value| &value + &value).filter(|twice| twice.is_integer())?;
    Some(twice.to_i64().unwrap_or(i64::MAX))
}

pub(super) fn check_exponent(halves: i64, span: Span) -> Result<i64> {
    if halves.unsigned_abs() <= 2 * u64::from(limits::EXPONENT) {
        Ok(halves)
    } else {
        Err(Problem::new(span, Limit::Exponent))
    }
}

pub(super) fn raised(draft: &mut Draft, node: NodeId, halves: i64, span: Span) -> Result<NodeId> {
    let role = if halves < 0 { Role::Inverse } else { Role::Power };
    Value::Sized(node).at(span).check_square(draft, role).map_err(|problem| match halves {
        -2 => problem.hint(Hint::PseudoInverse),
        4 if draft.shape(node).cols.is_one() => problem.hint(Hint::SquaredLength),
        _ => problem,
    })?;
    let (mut base, exponent) = match *draft.op(node) {
        Op::Sqrt(square) if halves % 4 == 0 && matches!(draft.op(square), Op::SquaredNorm(_)) => (square, halves / 4),
        _ if halves % 2 == 0 => (node, halves / 2),
        _ => (root(draft, node, span)?, halves),
    };
    if exponent < 0 {
        base = draft.like(Op::Inverse(base), base);
    }
    Ok(if exponent.abs() == 1 { base } else { draft.like(Op::Power(base, exponent.unsigned_abs() as u32), base) })
}

pub(super) fn root(draft: &mut Draft, node: NodeId, span: Span) -> Result<NodeId> {
    if !draft.shape(node).is_scalar() && draft.form(node) != Form::Semidefinite {
        return Err(Problem::new(span, BadShape::IndefiniteRoot { text: draft.excerpt(span) }));
    }
    Ok(draft.like(Op::Sqrt(node), node))
}

/// A norm that has no weight.
pub(super) fn norm(draft: &mut Draft, operand: Operand, kind: &NormKind, span: Span) -> Result<NodeId> {
    let node = operand.sized(draft)?;
    let shape = draft.shape(node);
    match kind {
        _ if shape.rows.is_one() || shape.cols.is_one() => {}
        NormKind::Spectral => {
            let norm = draft.scalar(Op::Apply(crate::model::Function::OpNorm, node));
            return Ok(draft.in_bounds_only(norm, span));
        }
        NormKind::Unmarked => {
            return Err(Problem::new(span, BadShape::UnmarkedNorm { operand: operand.shaped(draft) }));
        }
        _ => {}
    }
    let square = draft.scalar(Op::SquaredNorm(node));
    root(draft, square, span)
}

/// `v' S v`, and of a row `v S v'`.
pub(super) fn quadratic_form(draft: &mut Draft, vector: Operand, weight: Operand) -> Result<NodeId> {
    let given = vector.sized(draft)?;
    let column = if draft.shape(given).cols.is_one() { given } else { draft.adjoint(given) };
    let shape = draft.shape(column).clone();
    let Some(matrix) = weight.value.fit(draft, &Shape::square(&shape.rows)).filter(|_| shape.cols.is_one()) else {
        let (vector, matrix) = (vector.shaped(draft), weight.shaped(draft));
        return Err(Problem::new(weight.span, BadShape::WeightedNorm { vector, matrix }));
    };
    let row = draft.adjoint(column);
    Ok(draft.scalar(Op::Product(vec![row, matrix, column])))
}
