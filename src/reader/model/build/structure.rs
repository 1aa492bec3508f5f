//! Diagonals, Hadamard and Kronecker products, `vec`, `commutation` and `ptrace`.

use super::value::{self, Operand, Value};
use super::{Builder, inference, sizes};
use crate::domain::{Shape, Size};
use crate::model::{NodeId, Op};
use crate::syntax::problem::{Action, BadShape};
use crate::syntax::{Expr, Problem, Result, Span, Term};

/// Its node, where an `I` gets its size from no neighbour, but perhaps from the wider context.
pub(super) fn with_size(builder: &mut Builder, Operand { value, span }: Operand) -> Result<NodeId> {
    let Value::Identity(_) = value else { return Ok(value.coefficient(&mut builder.draft)) };
    let shape = Shape::square(&inference::open_size(builder, span)?);
    Ok(value.fit(&mut builder.draft, &shape).expect("`I` fits any square"))
}

pub(super) fn diagonal(builder: &mut Builder, argument: &Expr) -> Result<Value> {
    let operand = builder.operand(argument)?;
    if operand.value == Value::Zero {
        return Ok(Value::Zero);
    }
    let (node, draft) = (with_size(builder, operand)?, &mut builder.draft);
    let node = if draft.shape(node).rows.is_one() { draft.transposed(node) } else { node };
    let shape = draft.shape(node).clone();
    Ok(Value::Sized(match () {
        () if shape.is_scalar() => node,
        () if shape.cols.is_one() => draft.add(Op::DiagonalMatrix(node), Shape::square(&shape.rows)),
        () if draft.is_square(&shape) => draft.column(Op::Diagonal(node), &shape.rows),
        () => return Err(Problem::new(argument.span, BadShape::Diagonal { found: operand.shaped(draft) })),
    }))
}

pub(super) fn hadamard(builder: &mut Builder, left: Operand, right: Operand) -> Result<Value> {
    let draft = &mut builder.draft;
    let nodes = value::of_one_shape(draft, &[left, right], Action::Hadamard)?;
    let first = nodes[0];
    let op = if draft.shape(first).is_scalar() { Op::Product(nodes) } else { Op::Hadamard(first, nodes[1]) };
    let node = draft.like(op, first);
    draft.check_limits(node, right.span)?;
    Ok(value::leading(draft, &[left, right]).value.with_coefficient(node))
}

pub(super) fn kronecker(builder: &mut Builder, left: Operand, right: Operand) -> Result<Value> {
    let span = left.span.to(right.span);
    let (left, right) = (with_size(builder, left)?, with_size(builder, right)?);
    let draft = &mut builder.draft;
    let (a, b) = (draft.shape(left), draft.shape(right));
    let shape = Shape { rows: sizes::product(&a.rows, &b.rows, span)?, cols: sizes::product(&a.cols, &b.cols, span)? };
    let op = if a.is_scalar() || b.is_scalar() { Op::Product(vec![left, right]) } else { Op::Kronecker(left, right) };
    let node = draft.add(op, shape);
    draft.check_limits(node, span).map(|()| Value::Sized(node))
}

pub(super) fn vectorized(builder: &mut Builder, argument: &Expr) -> Result<Value> {
    let operand = builder.operand(argument)?;
    if operand.value == Value::Zero {
        return Ok(Value::Zero);
    }
    let (node, draft) = (with_size(builder, operand)?, &mut builder.draft);
    let Shape { rows, cols } = draft.shape(node);
    Ok(Value::Sized(match () {
        () if cols.is_one() => node,
        () if rows.is_one() => draft.transposed(node),
        () => draft.add(Op::Vectorized(node), Shape::new(&sizes::product(rows, cols, argument.span)?, &Size::one())),
    }))
}

pub(super) fn commutation(builder: &mut Builder, arguments: &[Expr], span: Span) -> Result<NodeId> {
    let (rows, cols) = (builder.written_size(&arguments[0])?, builder.written_size(&arguments[1])?);
    let size = sizes::product(&rows, &cols, span)?;
    if rows.is_one() || cols.is_one() {
        return Ok(builder.draft.identity(&size));
    }
    Ok(builder.draft.add(Op::Commutation(Shape { rows, cols }), Shape::square(&size)))
}

pub(super) fn partial_trace(builder: &mut Builder, arguments: &[Expr], span: Span) -> Result<NodeId> {
    let operand = builder.operand(&arguments[0])?;
    let sizes = [builder.written_size(&arguments[1])?, builder.written_size(&arguments[2])?];
    let traced = match arguments.get(3) {
        Some(Expr { term: Term::Integer(1), .. }) => 0,
        Some(Expr { term: Term::Integer(2), .. }) | None => 1,
        Some(other) => return Err(Problem::new(other.span, BadShape::TracedFactor)),
    };
    let (whole, draft) = (Shape::square(&sizes::product(&sizes[0], &sizes[1], span)?), &mut builder.draft);
    let Some(of) = operand.value.fit(draft, &whole) else {
        let (wanted, found) = (draft.model.extent(&whole), operand.shaped(draft));
        return Err(Problem::new(operand.span, BadShape::PartialTrace { wanted, found }));
    };
    Ok(match Shape::square(&sizes[1 - traced]) {
        _ if sizes[traced].is_one() => of,
        kept if kept.is_scalar() => draft.scalar(Op::Trace(of)),
        kept => draft.add(Op::PartialTrace { of, sizes, traced }, kept),
    })
}
