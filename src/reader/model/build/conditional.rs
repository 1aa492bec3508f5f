//! Means that are given the value of a formula.

use itertools::Itertools;

use super::draft::Draft;
use crate::domain::Shape;
use crate::model::{Averaged, Model, NodeId, Op};

pub(super) fn mean(draft: &mut Draft, body: NodeId, given: &[NodeId]) -> NodeId {
    let named = given.iter().chain([&body]).flat_map(|&node| draft.random(node)).copied().collect_vec();
    let over = draft.with_ancestors(&named, |_| true).into_iter().map(Averaged::Symbol).collect();
    draft.like(Op::Conditional { body, given: given.to_vec(), over }, body)
}

/// `E[left right' | y] - E[left | y] E[right | y]'`, with the adjoint.
pub(super) fn covariance(draft: &mut Draft, [left, right]: [NodeId; 2], given: &[NodeId], shape: &Shape) -> NodeId {
    let outer = |draft: &mut Draft, left, right| {
        let row = draft.adjoint(right);
        draft.add(Op::Product(vec![left, row]), shape.clone())
    };
    let product = outer(draft, left, right);
    let [second, left, right] = [product, left, right].map(|body| mean(draft, body, given));
    let of_means = outer(draft, left, right);
    let subtracted = draft.like(Op::Negate(of_means), of_means);
    draft.like(Op::Add(vec![second, subtracted]), second)
}

/// The `left`, `right` and `given` of a node that `covariance` has made.
pub(in crate::model) fn as_covariance(model: &Model, node: NodeId) -> Option<([NodeId; 2], &[NodeId])> {
    let op = |node| &model.node(node).op;
    let mean = |node| if let Op::Conditional { body, given, .. } = op(node) { Some((*body, &given[..])) } else { None };
    let pair = |nodes: &[NodeId]| <[NodeId; 2]>::try_from(nodes).ok();
    let factors = |node| if let Op::Product(factors) = op(node) { pair(factors) } else { None };
    let Op::Add(terms) = op(node) else { return None };
    let [second, subtracted] = pair(terms)?;
    let (Op::Negate(of_means), (product, given)) = (op(subtracted), mean(second)?) else { return None };
    let ([left, row], [left_mean, row_mean]) = (factors(product)?, factors(*of_means)?);
    let unmarked = |node| match *op(node) {
        Op::Transpose(column) => Some(column),
        _ => model.node(node).shape.is_scalar().then_some(node),
    };
    let (right, right_mean) = (unmarked(row)?, unmarked(row_mean)?);
    (!model.packs_values() && mean(left_mean)? == (left, given) && mean(right_mean)? == (right, given))
        .then_some(([left, right], given))
}
