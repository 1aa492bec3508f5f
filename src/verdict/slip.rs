//! The usual slips of the pen, as edits to one side of an equation.

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::evidence::visible_symbols;
use crate::domain::{DimId, Shape, Size};
use crate::model::Function;
use crate::model::{Averaged, Model, NodeId, Op, Property, SymbolId};
use crate::notation::Formula;

/// A side with one slip undone, and the words for that.
pub(super) struct Edit {
    pub side: NodeId,
    pub words: String,
}

/// Adds the edited sides to the model.
pub(super) fn edits(model: &mut Model, side: NodeId, place: &str) -> Vec<Edit> {
    let mut edits =
        Vec::from_iter(averaged(model, side).map(|side| Edit { side, words: format!("`E` around the {place} side") }));
    let sized = in_sizes(model, side);
    for [a, b] in (0..model.dims.len()).map(DimId).array_combinations() {
        let swaps = [(a, b), (b, a)]
            .map(|(from, to)| (model.add(Op::Dim(from), Shape::scalar()), model.add(Op::Dim(to), Shape::scalar())));
        let [first, second] = [a, b].map(|dim| &model.dims[dim.0].name.ascii);
        let exception = if sized.contains(&a) || sized.contains(&b) { ", except in sizes and sums" } else { "" };
        let words = format!("{first} and {second} swapped on the {place} side{exception}");
        edits.push(Edit { side: replaced(model, side, &swaps), words });
    }
    if model.node(side).shape.is_square() && !model.node(side).shape.is_scalar() {
        edits.push(Edit { side: transposed(model, side), words: format!("the {place} side transposed") });
    }
    let complex = model.complex_nodes();
    let marks = model
        .needed(&[side])
        .into_iter()
        .filter(|&node| complex[node.0] && matches!(model.node(node).op, Op::Transpose(_)))
        .count();
    // A count must stay one, and a counter has no name outside its sum.
    let counts = model.needed(&[side]).into_iter().flat_map(|node| model.node(node).op.counts()).collect_vec();
    let (counts, counters) = (model.needed(&counts), model.free_counters());
    for node in model.needed(&[side]).into_iter().filter(|node| !counts.contains(node) && counters[node.0].is_empty()) {
        if let Some(new) = complex[node.0].then(|| with_conjugate_changed(model, node, marks)).flatten() {
            let words = format!("`{}` in place of `{}`", model.describe(new), model.describe(node));
            edits.push(Edit { side: replaced(model, side, &[(node, new)]), words });
        }
        let turned = with_one_transposed(model, node).into_iter().map(|new| (new, "a transpose, "));
        for (new, kind) in turned.chain(rereadings(model, node).into_iter().map(|new| (new, ""))) {
            let words = format!("{kind}`{}` in place of `{}`", model.describe(new), model.describe(node));
            edits.push(Edit { side: replaced(model, side, &[(node, new)]), words });
        }
    }
    edits.retain(|edit| edit.side != side);
    edits
}

/// The dimensions that the text of a side may name as sizes, which no edit changes. Its own shape is not in question.
fn in_sizes(model: &Model, side: NodeId) -> Vec<DimId> {
    let sizes = model.needed(&[side]).into_iter().map(|id| model.node(id)).filter_map(|node| match &node.op {
        Op::Sum { count, .. } => Some(count),
        Op::Identity | Op::Ones | Op::Commutation(_) if node.shape != model.node(side).shape => Some(&node.shape.rows),
        _ => None,
    });
    sizes.flat_map(Size::dims).collect()
}

/// The mean of a side that is still random.
pub(super) fn averaged(model: &mut Model, side: NodeId) -> Option<NodeId> {
    let is_random = |&id: &SymbolId| model.symbol(id).law.is_some();
    visible_symbols(model, &[side]).iter().any(is_random).then_some(())?;
    let over = (0..model.symbols.len()).map(SymbolId).filter(is_random).map(Averaged::Symbol).collect();
    Some(model.add(Op::Expect { over, body: side }, model.node(side).shape.clone()))
}

fn transposed(model: &mut Model, node: NodeId) -> NodeId {
    match model.node(node).op {
        Op::Transpose(inner) => inner,
        _ => model.add(Op::Transpose(node), model.node(node).shape.transposed()),
    }
}

/// The adjoint for a plain transpose or the reverse, and whether it is the adjoint.
pub(super) fn other_mark(model: &mut Model, id: NodeId) -> Option<(NodeId, bool)> {
    let Op::Transpose(inner) = model.node(id).op else { return None };
    let (operand, is_adjoint) = match model.node(inner).op {
        Op::Conjugate(bare) => (bare, false),
        _ => (model.add(Op::Conjugate(inner), model.node(inner).shape.clone()), true),
    };
    Some((model.add(Op::Transpose(operand), model.node(id).shape.clone()), is_adjoint))
}

/// Of a complex node: the other mark if it is one of several, the conjugate of a trace, or a modulus under an even power.
fn with_conjugate_changed(model: &mut Model, id: NodeId, marks: usize) -> Option<NodeId> {
    let op = match model.node(id).op {
        Op::Transpose(_) => return other_mark(model, id).map(|other| other.0).filter(|_| marks > 1),
        Op::Trace(_) => Op::Conjugate(id),
        Op::Power(base, exponent) if exponent % 2 == 0 && model.node(base).shape.is_scalar() => {
            Op::Power(model.add(Op::Apply(Function::Abs, base), Shape::scalar()), exponent)
        }
        _ => return None,
    };
    Some(model.add(op, Shape::scalar()))
}

/// The node again for each operand whose transpose may have been meant.
fn with_one_transposed(model: &mut Model, id: NodeId) -> Vec<NodeId> {
    let node = model.node(id).clone();
    let mut ops = Vec::new();
    // The point of a derivative is not written.
    let is_written =
        |at: usize| !matches!((&node.op, at), (Op::Transpose(_) | Op::Where { .. }, _) | (Op::Diff { .. }, 1));
    for (at, operand) in node.op.operands().into_iter().enumerate().filter(|operand| is_written(operand.0)) {
        if is_unsymmetric(model, operand) {
            let (turned, mut position) = (transposed(model, operand), 0..);
            ops.push(with_operands(&node.op, |operand| if position.next() == Some(at) { turned } else { operand }));
        }
    }
    ops.into_iter().map(|op| model.add(op, node.shape.clone())).collect()
}

/// What else may have been meant in place of one node.
fn rereadings(model: &mut Model, id: NodeId) -> Vec<NodeId> {
    let (node, mut ops) = (model.node(id).clone(), Vec::new());
    match &node.op {
        Op::Product(factors) => ops.extend(longer_divisors(model, factors)),
        Op::Add(terms) if terms.len() <= 12 => {
            for (at, &term) in terms.iter().enumerate() {
                let opposite = if let Op::Negate(inner) = model.node(term).op {
                    inner
                } else {
                    model.add(Op::Negate(term), node.shape.clone())
                };
                let two = model.add(Op::Number(BigInt::from(2).into()), Shape::scalar());
                let doubled = match &model.node(term).op {
                    Op::Number(value) => Op::Number(value + value),
                    _ => Op::Product(vec![two, term]),
                };
                let scaled = [doubled, Op::Divide(term, two)];
                for new in [opposite].into_iter().chain(scaled.map(|op| model.add(op, node.shape.clone()))) {
                    ops.push(Op::Add([&terms[..at], &[new], &terms[at + 1..]].concat()));
                }
            }
        }
        Op::Power(..) | Op::Expect { .. } | Op::Trace(_) => ops.extend(with_power_moved(model, &node.op)),
        _ => {}
    }
    ops.into_iter().map(|op| model.add(op, node.shape.clone())).collect()
}

/// A square symbol with no symmetry, or its transpose.
fn is_unsymmetric(model: &Model, node: NodeId) -> bool {
    let shape = &model.node(node).shape;
    match model.node(node).op {
        _ if shape.is_scalar() || !shape.is_square() => false,
        Op::Transpose(inner) => is_unsymmetric(model, inner),
        Op::Symbol(id) => {
            matches!(model.symbol(id).property, Property::General | Property::Skew | Property::Orthonormal { .. })
        }
        _ => false,
    }
}

/// `a/b c` read as `a/(b c)`, with as many of the following scalars as may be meant.
fn longer_divisors(model: &mut Model, factors: &[NodeId]) -> Vec<Op> {
    let mut ops = Vec::new();
    for (at, &factor) in factors.iter().enumerate() {
        let Op::Divide(dividend, divisor) = model.node(factor).op else { continue };
        let scalars = factors[at + 1..].iter().take_while(|&&later| model.node(later).shape.is_scalar()).count();
        for end in (at + 2..).take(scalars.min(6)) {
            let longer = model.add(Op::Product([&[divisor], &factors[at + 1..end]].concat()), Shape::scalar());
            let quotient = model.add(Op::Divide(dividend, longer), model.node(factor).shape.clone());
            ops.push(Op::Product([&factors[..at], &[quotient], &factors[end..]].concat()));
        }
    }
    ops
}

/// `E[q]^2` for `E[q^2]` and `tr(A)^2` for `tr(A^2)`, either way.
fn with_power_moved(model: &mut Model, outer: &Op) -> Option<Op> {
    let inner = model.node(outer.operands()[0]).clone();
    let core = inner.op.operands().into_iter().exactly_one().ok().filter(|_| outer.counts().is_empty())?;
    let shape = match (outer, &inner.op) {
        (Op::Power(..), Op::Expect { .. } | Op::Trace(_)) | (Op::Expect { .. }, Op::Power(..)) => {
            model.node(core).shape.clone()
        }
        (Op::Trace(_), Op::Power(..)) => Shape::scalar(),
        _ => return None,
    };
    let moved = model.add(with_operands(outer, |_| core), shape);
    Some(with_operands(&inner.op, |_| moved))
}

/// The root again, with some nodes replaced by others of the same shape.
pub(super) fn replaced(model: &mut Model, root: NodeId, replacements: &[(NodeId, NodeId)]) -> NodeId {
    let mut images: FxHashMap<_, _> = replacements.iter().copied().collect();
    for id in model.needed(&[root]) {
        let node = model.node(id).clone();
        if !images.contains_key(&id) && node.op.operands().iter().any(|operand| images.contains_key(operand)) {
            let op = with_operands(&node.op, |operand| images.get(&operand).copied().unwrap_or(operand));
            images.insert(id, model.add(op, node.shape));
        }
    }
    images.get(&root).copied().unwrap_or(root)
}

fn with_operands(op: &Op, mut new: impl FnMut(NodeId) -> NodeId) -> Op {
    let mut op = op.clone();
    op.operands_mut().into_iter().for_each(|operand| *operand = new(*operand));
    op
}

/// The node of a printed formula in dimensions and scalars.
pub(super) fn scalar_node(model: &mut Model, formula: &Formula) -> Option<NodeId> {
    let mut all =
        |formulas: &[Formula]| formulas.iter().map(|part| scalar_node(model, part)).collect::<Option<Vec<_>>>();
    let op = match formula {
        Formula::Integer(value) => Op::Number(BigInt::from(value.clone()).into()),
        Formula::Shared(part) => return scalar_node(model, part),
        Formula::Add(terms) => Op::Add(all(terms)?),
        Formula::Product(factors) => Op::Product(all(factors)?),
        Formula::Negate(inner) => Op::Negate(scalar_node(model, inner)?),
        Formula::Divide(above, below) => Op::Divide(scalar_node(model, above)?, scalar_node(model, below)?),
        Formula::Power { base, halves } if halves % 2 == 0 => {
            Op::Power(scalar_node(model, base)?, u32::try_from(halves / 2).ok()?)
        }
        Formula::Name(name) => match model.dims.iter().position(|dim| dim.name == *name) {
            Some(dim) => Op::Dim(DimId(dim)),
            None => Op::Symbol(SymbolId(
                model
                    .symbols
                    .iter()
                    .position(|symbol| symbol.name == *name && symbol.shape.is_scalar())
                    .filter(|&at| model.owner_of_unknown(SymbolId(at)).is_none())?,
            )),
        },
        _ => return None,
    };
    Some(model.add(op, Shape::scalar()))
}
