//! Entries, restricted sums, and the inverses of Kronecker products and of blocks.

use super::{Evaluation, partial};
use crate::algebra::Fraction;
use crate::form::Form;
use crate::model::{Comparison, Function, Model, NodeId, Op, Order, Relation, Statement};
use crate::normal::{Algebra, Grid, Smoothness, assembled, blocks_of, calculus, entrywise, exchanged, precedes};
use crate::{Exact, Role};

/// The operands are the matrix and the positions that there are.
pub(super) fn entry(algebra: &mut Algebra, operands: &[Form], has_row: bool, has_col: bool) -> Exact<Form> {
    let mut value = operands[0].clone();
    if has_row {
        value = algebra.transpose(&operands[1]).and_then(|row| algebra.multiply(&row, &value))?;
    }
    if has_col { algebra.multiply(&value, &operands[operands.len() - 1]) } else { Ok(value) }
}

pub(super) fn when(algebra: &mut Algebra, left: &Form, order: Order, right: &Form, body: &Form) -> Exact<Form> {
    let indicator = match order {
        Order::Equal => algebra.inner(left, right)?,
        Order::Unequal => Fraction::integer(1).minus(&algebra.inner(left, right)?, &algebra.budget)?,
        Order::Before => precedes(algebra, left, right)?,
    };
    algebra.scale(body, &indicator)
}

/// Nothing unless the node is a Kronecker product of square matrices, or a commutation matrix.
pub(super) fn inverse_of_product(context: &mut Evaluation, node: NodeId) -> Exact<Option<Form>> {
    let model = context.model();
    match model.node(node).op {
        Op::Kronecker(left, right) if model.node(left).shape.is_square() && model.node(right).shape.is_square() => {
            let (left, right) = (partial::inverse(context, left)?, partial::inverse(context, right)?);
            entrywise::kronecker(&mut context.algebra, &left, &right).map(Some)
        }
        Op::Commutation(_) => context.form(node).and_then(|form| context.algebra.transpose(&form)).map(Some),
        _ => Ok(None),
    }
}

/// Whether it holds at all values if it does on a dense set. A strict inequality need not, nor one with a jump or a limit.
fn extends_by_continuity(Statement { model, links, hypotheses, .. }: &Statement) -> bool {
    let is_drawn =
        |node| matches!(model.node(node).op, Op::Symbol(id) | Op::Member(id, _) if model.symbol(id).law.is_some());
    let is_random = |node| model.needed(&[node]).into_iter().any(is_drawn);
    let is_continuous = |node| match &model.node(NodeId(node)).op {
        // A stated range claims that a logarithm exists, and the mean of an exponential may diverge.
        Op::Apply(Function::Log, _) => hypotheses.is_empty(),
        Op::Apply(Function::Exp, _) => !is_random(NodeId(node)),
        Op::Apply(function, _) => {
            matches!(calculus(*function).smoothness, Smoothness::Analytic | Smoothness::Continuous)
        }
        Op::PseudoInverse(_) | Op::Probability { .. } | Op::Limit { .. } | Op::Rate { .. } => false,
        Op::Conditional { .. } | Op::Diff { .. } | Op::InfiniteSum { .. } => false,
        Op::Series { .. } | Op::Leading { .. } => false,
        op => op.unknown().is_none(),
    };
    !links.iter().any(|link| matches!(link.relation, Relation::Less | Relation::Greater))
        && (0..model.node_count()).all(is_continuous)
        && !hypotheses.iter().any(|hypothesis| may_have_thin_pieces(model, hypothesis))
}

/// A weak bound that is not affine may hold on a piece that no dense set comes near, as `q s^2 + r^2 <= 0` does at `s = r = 0`.
fn may_have_thin_pieces(model: &Model, &Comparison { left, relation, right }: &Comparison) -> bool {
    let is_symbol = |node| matches!(model.node(node).op, Op::Symbol(_) | Op::Member(..));
    let varies = |node: &NodeId| model.needed(&[*node]).into_iter().any(is_symbol);
    let is_affine = |node: NodeId| match &model.node(node).op {
        Op::Symbol(_) | Op::Member(..) | Op::Add(_) | Op::Negate(_) | Op::Transpose(_) | Op::Trace(_) => true,
        Op::Product(factors) => factors.iter().filter(|factor| varies(factor)).count() < 2,
        Op::Divide(_, divisor) => !varies(divisor),
        _ => !varies(&node),
    };
    matches!(relation, Relation::AtMost | Relation::AtLeast) && !model.needed(&[left, right]).into_iter().all(is_affine)
}

/// What it means that a pivot is singular. Nothing if continuity passes that. Special values of the fixed symbols may
/// make a random one singular almost surely, so they count.
pub(super) fn role_of_pivot(context: &Evaluation, pivot: &Form) -> Option<Role> {
    let is_passed = *context.extends_by_continuity.get_or_init(|| extends_by_continuity(context.statement));
    (!is_passed).then(|| if context.algebra.is_random(pivot) { Role::Valid } else { Role::Sufficient })
}

/// By Schur complements. Each pivot but the last is invertible on a dense set at every dimension, so what is proved
/// may extend by continuity. The last is invertible exactly where the whole is.
pub(super) fn inverse_of_blocks(
    context: &mut Evaluation,
    form: &Form,
    role: Role,
    reason: &'static str,
) -> Exact<Option<Form>> {
    let is_square = |grid: &Grid| {
        grid.len() == grid[0].len() && grid.iter().enumerate().all(|(at, row)| row[at].shape().is_square())
    };
    let Some(mut grid) = blocks_of(&mut context.algebra, form)?.filter(is_square) else { return Ok(None) };
    let mut left: Vec<usize> = (0..grid.len()).collect();
    while left.len() > 1 {
        let logic = context.algebra.logic();
        let Some(at) = left.iter().position(|&at| matches!(logic.is_densely_regular(&grid[at][at]), Ok(true))) else {
            return Ok(None);
        };
        let pivot = left.remove(at);
        // The closed form has no value where it is singular, and may no longer show that.
        let of_pivot = role_of_pivot(context, &grid[pivot][pivot]).filter(|_| role == Role::Divisor).unwrap_or(role);
        let inverse = partial::invert(context, &grid[pivot][pivot], of_pivot, reason)?;
        grid = exchanged(&mut context.algebra, &grid, pivot, &inverse)?;
    }
    let inverse = partial::invert(context, &grid[left[0]][left[0]], role, reason)?;
    exchanged(&mut context.algebra, &grid, left[0], &inverse)
        .and_then(|grid| assembled(&mut context.algebra, &grid))
        .map(Some)
}
