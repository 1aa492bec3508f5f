//! The ranges in which the arguments of laws must lie.

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::Builder;
use super::conditions::Conditions;
use super::draft::Draft;
use super::semidefinite::{Form, has_no_negative_entry};
use crate::domain::{Shape, Size};
use crate::model::{Bound, Comparison, Function, Index, Law, Marginal, NodeId, Op, Property, Relation, SymbolId};
use crate::syntax::problem::BadLaw;
use crate::syntax::{Declaration, Problem, Result};

/// Past this depth, nothing is taken as plainly positive.
const DEEPEST: usize = 6;

/// The column of the values of a scalar, as its index runs over that size.
pub(super) fn stacked(draft: &mut Draft, entry: NodeId, index: usize, count: &Size) -> NodeId {
    let unit = draft.column(Op::Unit(Index::Bound(index)), count);
    let body = draft.like(Op::Product(vec![entry, unit]), unit);
    draft.like(Op::Sum { index, count: count.clone(), body }, body)
}

/// Keeps for the statement what the law of a new symbol asks of its arguments, unless that is plain.
pub(super) fn note_ranges(builder: &mut Builder, symbol: SymbolId, declaration: &Declaration) -> Result<()> {
    let (Some(call), draft) = (&declaration.law, &mut builder.draft) else { return Ok(()) };
    let (members, law) = (draft.model.symbol(symbol).members.clone(), draft.model.symbol(symbol).law.clone());
    let (need, bounds) = match law {
        Some(Law::Independent(marginal, arguments)) => {
            (marginal.row().range_in_words, bounds(draft, marginal, &arguments))
        }
        Some(Law::Index { weights: Some(right) }) => {
            let left = draft.zero(&draft.shape(right).clone());
            ("weights that are not negative", vec![Comparison { left, relation: Relation::AtMost, right }])
        }
        Some(Law::Noise { moments, .. }) if are_impossible(draft, &moments) => {
            return Err(Problem::new(call.span, BadLaw::NoSuchMoments));
        }
        _ => return Ok(()),
    };
    let mut hypotheses = Vec::new();
    for bound @ Comparison { left, right, .. } in bounds {
        let varies = draft.has_open_index(left) || draft.has_open_index(right);
        if is_plain(draft, bound) {
            continue;
        } else if draft.constant(left).and(draft.constant(right)).is_some() {
            return Err(Problem::new(call.span, BadLaw::OutOfRange { need }));
        } else if !draft.random(left).is_empty()
            || !draft.random(right).is_empty()
            || (varies && !draft.shape(left).is_scalar())
        {
            return Err(Problem::new(call.span, BadLaw::RandomOutOfRange { need }));
        }
        let [left, right] = [left, right].map(|side| {
            let column = members.as_ref().filter(|_| varies).map_or(side, |count| stacked(draft, side, 0, count));
            diagonal(draft, column)
        });
        hypotheses.push((Comparison { left, right, ..bound }, call.span));
    }
    if !hypotheses.is_empty() {
        builder.symbols.ranges.insert(symbol, hypotheses);
    }
    Ok(())
}

/// Between diagonal matrices, the Loewner order is that of the entries.
fn diagonal(draft: &mut Draft, column: NodeId) -> NodeId {
    match (Shape::square(&draft.shape(column).rows), draft.op(column)) {
        (shape, _) if shape.is_scalar() => column,
        (shape, Op::Zero) => draft.zero(&shape),
        (shape, _) => draft.add(Op::DiagonalMatrix(column), shape),
    }
}

/// Adds those of the symbols that the sides and the conditions rest on.
pub(super) fn add_ranges(builder: &Builder, sides: &[NodeId], conditions: &mut Conditions) -> Result<()> {
    let (draft, ranges) = (&builder.draft, &builder.symbols.ranges);
    if ranges.is_empty() {
        return Ok(());
    }
    let compared = conditions.hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
    let symbols =
        draft.model.needed(&compared.chain(sides.iter().copied()).collect_vec()).into_iter().filter_map(|node| {
            match draft.op(node) {
                Op::Symbol(symbol) | Op::Member(symbol, _) => ranges.get(symbol),
                _ => None,
            }
        });
    symbols.flatten().unique_by(|range| range.0).try_for_each(|&(range, span)| conditions.add(draft, range, span))
}

/// Each with the smaller side on the left.
fn bounds(draft: &mut Draft, marginal: Marginal, arguments: &[NodeId]) -> Vec<Comparison> {
    let mut node = |bound| match bound {
        Bound::Number(number) => draft.integer(number.into()),
        Bound::Argument(at) => arguments[at],
    };
    let comparisons = marginal.row().range.iter().map(|bound| {
        let relation = if bound.is_strict { Relation::Less } else { Relation::AtMost };
        Comparison { left: node(bound.smaller), relation, right: node(bound.larger) }
    });
    comparisons.collect()
}

fn is_plain(draft: &Draft, Comparison { left, relation, right }: Comparison) -> bool {
    let is_strict = relation == Relation::Less;
    match (draft.constant(left), draft.constant(right)) {
        (Some(left), Some(right)) => left < right || (left == right && !is_strict),
        (Some(left), _) if left.is_negative() || (left.is_zero() && !is_strict) => has_no_negative_entry(draft, right),
        (Some(left), _) if left.is_zero() => is_positive(draft, right, DEEPEST),
        (_, Some(right)) if right.is_one() && !is_strict => match marginal_of(draft, left) {
            Some((Marginal::Bernoulli, _)) => true,
            Some((Marginal::Uniform, &[_, end])) => draft.constant(end).is_some_and(|end| end <= right),
            _ => false,
        },
        _ if *draft.op(left) == Op::Zero => has_no_negative_entry(draft, right),
        _ => match (draft.op(left), draft.op(right)) {
            (&Op::Negate(opposite), _) if opposite == right => is_positive(draft, right, DEEPEST),
            (_, Op::Add(terms)) => {
                matches!(terms[..], [first, more] if first == left && is_positive(draft, more, DEEPEST))
            }
            _ => false,
        },
    }
}

fn marginal_of<'d>(draft: &'d Draft, node: NodeId) -> Option<(Marginal, &'d [NodeId])> {
    match *draft.op(node) {
        Op::Symbol(symbol) | Op::Member(symbol, _) => match &draft.model.symbol(symbol).law {
            Some(Law::Independent(marginal, arguments)) => Some((*marginal, arguments)),
            _ => None,
        },
        _ => None,
    }
}

/// Of a scalar, almost surely.
fn is_positive(draft: &Draft, node: NodeId, depth: usize) -> bool {
    let of = |&node: &NodeId| depth > 0 && draft.shape(node).is_scalar() && is_positive(draft, node, depth - 1);
    match draft.op(node) {
        Op::Number(value) => value.is_positive(),
        Op::Dim(_) | Op::Pi | Op::Apply(Function::Exp, _) => true,
        Op::Apply(Function::Gamma, argument) => of(argument),
        Op::Symbol(symbol) | Op::Member(symbol, _) => match marginal_of(draft, node) {
            Some((marginal, _)) if !marginal.values().are_discrete() => draft.form(node) == Form::Semidefinite,
            _ => draft.model.symbol(*symbol).property == Property::Positive,
        },
        Op::Add(terms) => terms.iter().all(|&term| draft.form(term) == Form::Semidefinite) && terms.iter().any(of),
        Op::Product(factors) => factors.iter().all(of),
        Op::Divide(above, below) => of(above) && of(below),
        Op::Power(base, _) | Op::Inverse(base) | Op::Sqrt(base) => of(base),
        _ => false,
    }
}

/// Whether the first three are numbers that no law of mean zero has.
fn are_impossible(draft: &Draft, moments: &[NodeId]) -> bool {
    let numbers: Vec<BigRational> = moments.iter().take(3).map_while(|&moment| draft.constant(moment)).collect();
    match &numbers[..] {
        [variance, rest @ ..] if variance.is_zero() => !rest.iter().all(Zero::is_zero),
        [variance, third, fourth] => variance * fourth < variance.pow(3) + third.pow(2),
        _ => false,
    }
}
