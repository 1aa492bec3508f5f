//! Bernstein's and Hoeffding's inequalities, for a sum of `n` independent copies of a bounded `X` with mean 0.
//!
//! With `R` a bound on `opnorm(X)` and `v = n max(opnorm(E[X X']), opnorm(E[X' X]))`, the norm of the sum reaches `t`
//! with probability at most `(rows + cols) exp(-t^2/2/(v + R t/3))`: Tropp, "An Introduction to Matrix Concentration
//! Inequalities" (2015), Theorem 6.1.1. For `R` the least bound, that is at most `b` just if
//! `log((rows + cols)/b) (v + opnorm(X) t/3) <= t^2/2` almost surely. So no `R` has to be found.

use itertools::Itertools;

use super::{IS_WITHIN, Method, Tail, premise};
use crate::domain::{Shape, Size};
use crate::model::{Averaged, Function, Index, Law, NodeId, Op, Relation, SymbolId};

pub(super) fn methods(tail: &mut Tail) -> Vec<Method> {
    // The least bound need not be a strict one.
    if tail.relation == Relation::AtMost { with_premises(tail).unwrap_or_default() } else { Vec::new() }
}

fn with_premises(tail: &mut Tail) -> Option<Vec<Method>> {
    let is_vector =
        |node: NodeId| tail.model.node(node).shape.cols.is_one() || tail.model.node(node).shape.rows.is_one();
    let (whole, is_norm) = match tail.model.node(tail.value).op {
        Op::Apply(Function::Abs | Function::OpNorm, inner) => (inner, true),
        Op::Sqrt(square)
            if let Op::SquaredNorm(inner) = tail.model.node(square).op
                && is_vector(inner) =>
        {
            (inner, true)
        }
        _ => (tail.value, false),
    };
    let complex = tail.model.complex_nodes();
    let (count, copy) = one_copy(tail, whole)?;
    let (shape, zero, one) = (tail.model.node(whole).shape.clone(), tail.number(0), tail.number(1));
    let (mean, count) = (tail.mean(copy), size(tail, &count)?);
    // One tail of a scalar is measured from its mean. A norm needs a mean of zero.
    let nothing = tail.model.add(Op::Zero, shape.clone());
    let (centred, distance) =
        if is_norm { (copy, tail.threshold) } else { (tail.minus(copy, mean), tail.minus(tail.threshold, mean)) };
    let term = tail.model.add(Op::Divide(centred, count), shape.clone());
    let tails = if is_norm { size(tail, &(&shape.rows + &shape.cols))? } else { one };
    let odds = tail.add(Op::Divide(tails, tail.bound));
    let logarithm = tail.add(Op::Apply(Function::Log, odds));
    let mut shared = vec![
        premise(distance, Relation::Greater, zero, "The threshold lies beyond the mean"),
        premise(tail.bound, Relation::Greater, zero, "The claimed bound is positive"),
    ];
    shared.extend(is_norm.then(|| premise(mean, Relation::Equal, nothing, "The terms have mean 0")));

    let conjugate = if complex[whole.0] { tail.model.add(Op::Conjugate(term), shape.clone()) } else { term };
    let adjoint =
        if shape.is_scalar() { conjugate } else { tail.model.add(Op::Transpose(conjugate), shape.transposed()) };
    let (norm, square, [two, three]) = (norm_of(tail, term), tail.power(distance, 2), [2, 3].map(|it| tail.number(it)));
    let (half, reach) = (tail.add(Op::Divide(square, two)), tail.times(&[norm, distance]));
    let reach = tail.add(Op::Divide(reach, three));
    let grams = [([term, adjoint], &shape.rows), ([adjoint, term], &shape.cols)].map(|(factors, side)| {
        let gram = tail.model.add(Op::Product(factors.into()), Shape::square(side));
        let mean = tail.mean(gram);
        let spread = norm_of(tail, mean);
        let spread = tail.times(&[count, spread]);
        let scale = tail.add(Op::Add(vec![spread, reach]));
        (premise(tail.times(&[logarithm, scale]), Relation::AtMost, half, IS_WITHIN), mean)
    });
    let name = format!("{} inequality applies", if shape.is_scalar() { "Bernstein's" } else { "The matrix Bernstein" });
    let terms = [(" to a sum of ", count), (" independent copies of ", term)];
    let sides = if shape.is_scalar() { 1 } else { 2 };
    let premises = shared.iter().copied().chain(grams.iter().take(sides).map(|gram| gram.0)).collect();
    let quantities = [&terms[..], &[(", each with the second moment ", grams[0].1)]].concat();
    let mut methods = vec![Method { name, quantities, premises }];
    if shape.is_scalar() && !complex[whole.0] {
        let width = tail.power(term, 2);
        shared.push(premise(tail.times(&[logarithm, count, width]), Relation::AtMost, half, IS_WITHIN));
        methods.push(Method {
            name: "Hoeffding's inequality applies".into(),
            quantities: terms.into(),
            premises: shared,
        });
    }
    Some(methods)
}

fn norm_of(tail: &mut Tail, node: NodeId) -> NodeId {
    let function = if tail.model.node(node).shape.is_scalar() { Function::Abs } else { Function::OpNorm };
    tail.add(Op::Apply(function, node))
}

fn size(tail: &mut Tail, size: &Size) -> Option<NodeId> {
    let mut terms = Vec::from_iter((size.constant() != 0).then(|| tail.number(size.constant())));
    for &(dims, multiple) in size.terms() {
        let factors = [tail.add(Op::Dim(dims.single()?)), tail.number(multiple)];
        terms.push(if multiple == 1 { factors[0] } else { tail.times(&[factors[1], factors[0]]) });
    }
    Some(if let [only] = terms[..] { only } else { tail.add(Op::Add(terms)) })
}

/// Of a node that is the mean of so many independent copies of one term: that count, and the first copy.
fn one_copy(tail: &mut Tail, node: NodeId) -> Option<(Size, NodeId)> {
    let (mut op, shape) = (tail.model.node(node).op.clone(), tail.model.node(node).shape.clone());
    let varying = op.operands().into_iter().positions(|operand| tail.varies(operand)).collect_vec();
    let (count, first) = match (&op, &varying[..]) {
        (&Op::Sum { index, ref count, body }, _) => (count.clone(), first_member(tail, body, index)?),
        (Op::Product(factors), &[left, right]) if right == left + 1 => {
            let (count, pair) = first_column(tail, [factors[left], factors[right]])?;
            let factors = [&factors[..left], &pair, &factors[right + 1..]].concat();
            (count, tail.model.add(Op::Product(factors), shape.clone()))
        }
        // These are affine in the one operand that varies.
        (Op::Add(_) | Op::Product(_), &[at])
        | (Op::Negate(_) | Op::Divide(..) | Op::Transpose(_) | Op::Trace(_), &[at @ 0]) => {
            let (count, copy) = one_copy(tail, op.operands()[at])?;
            *op.operands_mut()[at] = copy;
            return Some((count, tail.model.add(op, shape)));
        }
        _ => return None,
    };
    let times = size(tail, &count)?;
    Some((count, tail.model.add(Op::Product(vec![times, first]), shape)))
}

/// Whether the probability is over all of the symbol, and its law is fixed meanwhile and the same for all members.
fn is_plain(tail: &Tail, id: SymbolId) -> bool {
    let symbol = tail.model.symbol(id);
    let is_fixed = |law: &Law| law.arguments().into_iter().all(|argument| !tail.varies(argument));
    tail.over.contains(&Averaged::Symbol(id)) && symbol.index.is_none() && symbol.law.as_ref().is_some_and(is_fixed)
}

/// The body at the first index, if the index only picks members of such families, and nothing else varies.
fn first_member(tail: &mut Tail, body: NodeId, index: usize) -> Option<NodeId> {
    let mut images = rustc_hash::FxHashMap::default();
    for node in tail.model.needed(&[body]) {
        let (mut op, shape) = (tail.model.node(node).op.clone(), tail.model.node(node).shape.clone());
        match op {
            Op::Member(family, Index::Bound(at)) if at == index => {
                op = is_plain(tail, family).then_some(Op::Member(family, Index::Named(1)))?;
            }
            Op::Member(..) | Op::Symbol(_) if tail.varies(node) => return None,
            Op::Unit(Index::Bound(at)) | Op::Sum { index: at, .. } if at == index => return None,
            _ if op.averaged().iter().any(|it| matches!(it, Averaged::Member(..))) => return None,
            Op::Conditional { .. } => return None,
            _ => op.operands_mut().into_iter().for_each(|operand| *operand = images[operand]),
        }
        images.insert(node, tail.model.add(op, shape));
    }
    Some(images[&body])
}

/// `X X'` is a sum over the columns of a matrix with independent entries, and `X' X` over its rows.
fn first_column(tail: &mut Tail, [left, right]: [NodeId; 2]) -> Option<(Size, Vec<NodeId>)> {
    let is_entrywise = |node: NodeId| match tail.model.node(node).op {
        Op::Symbol(id) => is_plain(tail, id) && matches!(tail.model.symbol(id).law, Some(Law::Independent(..))),
        _ => false,
    };
    let is_gram = |a: NodeId, b: NodeId| is_entrywise(a) && tail.model.node(b).op == Op::Transpose(a);
    let count = Some(tail.model.node(left).shape.cols.clone())
        .filter(|it| !it.is_one() && (is_gram(left, right) || is_gram(right, left)))?;
    let column = Shape::new(&count, &Size::one());
    let unit = tail.model.add(Op::Unit(Index::Named(1)), column.clone());
    Some((count, vec![left, unit, tail.model.add(Op::Transpose(unit), column.transposed()), right]))
}
