//! A matrix that is written out in blocks, whose `0`s and `I`s are sized by their neighbours.

use itertools::Itertools;

use super::value::{Operand, Value};
use super::{Builder, inference, sizes};
use crate::domain::{Shape, Size};
use crate::model::{NodeId, Op};
use crate::syntax::problem::BadShape;
use crate::syntax::{Expr, Problem, Result, Term};

pub(super) fn blocks(builder: &mut Builder, written: &[Vec<Expr>]) -> Result<NodeId> {
    let rows: Vec<_> = written.iter().map(|row| builder.operands(row)).try_collect()?;
    let (heights, widths) = sides(builder, written, &rows)?;
    let draft = &mut builder.draft;
    let mut fitted = |block: &Operand, shape: Shape| {
        block.value.fit(draft, &shape).ok_or_else(|| {
            Problem::new(block.span, BadShape::Block { found: block.shaped(draft), wanted: draft.model.extent(&shape) })
        })
    };
    let row = |(row, height): (&Vec<Operand>, &Size)| {
        row.iter()
            .zip(&widths)
            .map(|(block, width)| fitted(block, Shape::new(height, width)))
            .collect::<Result<Vec<_>>>()
    };
    let nodes = rows.iter().zip(&heights).map(row).try_collect()?;
    let total =
        |sides: &[Size]| sides.iter().try_fold(Size::default(), |sum, side| sizes::sum(&sum, side, rows[0][0].span));
    Ok(draft.add(Op::Blocks(nodes), Shape { rows: total(&heights)?, cols: total(&widths)? }))
}

/// The height of each row, and the width of each column.
fn sides(builder: &mut Builder, written: &[Vec<Expr>], rows: &[Vec<Operand>]) -> Result<(Vec<Size>, Vec<Size>)> {
    let (mut heights, mut widths) = (vec![None; rows.len()], vec![None; rows[0].len()]);
    let blocks =
        || rows.iter().enumerate().flat_map(|(i, row)| row.iter().enumerate().map(move |(j, block)| (i, j, block)));
    for (i, j, block) in blocks() {
        if let Value::Sized(node) = block.value {
            heights[i].get_or_insert_with(|| builder.draft.shape(node).rows.clone());
            widths[j].get_or_insert_with(|| builder.draft.shape(node).cols.clone());
        }
    }
    let mut squares = blocks().filter(|block| matches!(block.2.value, Value::Identity(_))).collect_vec();
    while let Some(first) = squares.first() {
        builder.work.spend(squares.len(), first.2.span)?;
        let next = squares.iter().position(|&(i, j, _)| heights[i].is_some() || widths[j].is_some());
        let (i, j, block) = squares.remove(next.unwrap_or(0));
        let known = heights[i].clone().or_else(|| widths[j].clone());
        let size = known.map_or_else(|| inference::open_size(builder, block.span), Ok)?;
        heights[i].get_or_insert_with(|| size.clone());
        widths[j].get_or_insert(size);
    }
    let mut or_open = |size: Option<Size>, zeros: Vec<&Expr>| match zeros.iter().find(|zero| has_subscript(zero)) {
        _ if let Some(size) = size => Ok(size),
        Some(zero) => inference::open_size(builder, zero.span),
        None => inference::size_of_zero(builder, zeros[0].span),
    };
    let heights =
        heights.into_iter().zip(written).map(|(size, row)| or_open(size, row.iter().collect())).try_collect()?;
    let column = |at: usize| written.iter().map(|row| &row[at]).collect();
    Ok((heights, widths.into_iter().enumerate().map(|(at, size)| or_open(size, column(at))).try_collect()?))
}

/// No side of `0_n` is 1 by default.
fn has_subscript(zero: &Expr) -> bool {
    match &zero.term {
        Term::Marked(inner, _) => has_subscript(inner),
        term => matches!(term, Term::Zero(_)),
    }
}
