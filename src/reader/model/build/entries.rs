//! Entries, rows and columns; `ones`, `e_i` and `delta_{ij}`.

use super::indices::{self, Pair, Selector};
use super::value::Value;
use super::{Builder, inference, structure};
use crate::domain::{Shape, Size};
use crate::model::{NodeId, Op};
use crate::syntax::problem::{Ambiguous, BadShape};
use crate::syntax::{Entry, Expr, Problem, Result, Span, Subscript};

pub(super) fn ones(builder: &mut Builder, size: Option<&Expr>, span: Span) -> Result<NodeId> {
    let size = match size {
        Some(size) => builder.unbound(|builder| builder.written_size(size))?,
        None => inference::open_size(builder, span)?,
    };
    Ok(builder.draft.column(Op::Ones, &size))
}

pub(super) fn unit(builder: &mut Builder, at: &Subscript, span: Span) -> Result<NodeId> {
    let selector = indices::selector(builder, at, span)?;
    let size = indices::common_size(builder, &[selector], span)?;
    Ok(indices::position(builder, selector, &size, span)?.unwrap_or_else(|| builder.draft.integer(1)))
}

pub(super) fn delta(builder: &mut Builder, [left, right]: &[Subscript; 2], span: Span) -> Result<NodeId> {
    Ok(match indices::pair(builder, [left, right], span)? {
        Pair::Positions(left, right) => builder.draft.delta(left, right),
        Pair::Numbers(left, right) => builder.draft.integer((left == right).into()),
    })
}

pub(super) fn entry(builder: &mut Builder, entry: &Entry, span: Span) -> Result<Value> {
    let operand = builder.operand(&entry.of)?;
    let of = structure::with_size(builder, operand)?;
    let (draft, count) = (&builder.draft, entry.subscripts.len());
    let Shape { rows, cols } = draft.shape(of).clone();
    if entry.has_doubtful_mark && rows == cols && !rows.is_one() {
        return Err(Problem::new(span, Ambiguous::MarkOnEntry));
    }
    // Only a declaration or a `where` makes a side that has an index so short.
    let may_be_one = (draft.has_matrix(of) && draft.is_leaf(of)) || !builder.symbols.fixed.is_empty();
    let misfit =
        |builder: &Builder| Problem::new(span, BadShape::Subscripts { count, found: operand.shaped(&builder.draft) });
    let [row, col] = match &entry.subscripts[..] {
        _ if rows.is_one() && cols.is_one() && !may_be_one => return Err(misfit(builder)),
        [row, col] => [row, col],
        [only] if cols.is_one() => [only, &None],
        [only] if rows.is_one() => [&None, only],
        _ => return Err(misfit(builder)),
    };
    let mut side = |subscript: &Option<Subscript>, size: &Size| {
        let Some(subscript) = subscript else { return Ok(None) };
        match indices::selector(builder, subscript, span)? {
            Selector::Free(_) if size.is_one() && !may_be_one => Err(misfit(builder)),
            selector => indices::position(builder, selector, size, span),
        }
    };
    let (row, col) = (side(row, &rows)?, side(col, &cols)?);
    let left = |position: Option<NodeId>, size: Size| if position.is_some() { Size::one() } else { size };
    let shape = Shape { rows: left(row, rows), cols: left(col, cols) };
    Ok(Value::Sized(if row.or(col).is_none() { of } else { builder.draft.add(Op::Entry { of, row, col }, shape) }))
}
