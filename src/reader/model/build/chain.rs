//! The sides of a statement and the links between them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::draft::Draft;
use super::value::{Operand, Value};
use super::{Builder, rates};
use crate::domain::DimId;
use crate::model::{Link, NodeId, Op, Relation, Remainder, Sense, Tendency};
use crate::syntax::problem::{Action, BadShape, BadStatement, Role};
use crate::syntax::{Assertion, Expr, Problem, Result, Sign, Span, Term, limits};

/// The sides that cannot be read, by position.
pub(super) type Faults = BTreeMap<usize, Box<Problem>>;

#[derive(Clone, Copy)]
struct Side {
    position: usize,
    operand: Operand,
    /// With the node in the brackets of its `O`.
    remainder: Option<(Remainder, NodeId)>,
    /// For `infinity`, whether it has a minus.
    infinite: Option<bool>,
}

pub(super) struct Chain {
    pub sides: Vec<NodeId>,
    pub links: Vec<Link>,
    /// The other nodes that the links need.
    pub roots: Vec<NodeId>,
}

/// Leaves out the sides among `faults`. If more are faulty, it adds them and fails, since the draft has their traces.
pub(super) fn chain(builder: &mut Builder, assertion: &Assertion, faults: &mut Faults) -> Result<Chain> {
    let (known, mut sides) = (faults.len(), Vec::new());
    for (position, expr) in assertion.sides.iter().enumerate() {
        let deferred = builder.symbols.deferred.len();
        let Some(expr) = expr.as_ref().ok().filter(|_| !faults.contains_key(&position)) else { continue };
        match side(builder, expr, position) {
            Ok(side) => sides.push(side),
            Err(problem) if builder.symbols.deferred.len() > deferred => return Err(problem),
            Err(problem) => add_fault(assertion, faults, position, problem)?,
        }
    }
    if let ([only], []) = (&sides[..], &assertion.signs[..]) {
        check_plain(only)?;
        return Ok(Chain { sides: vec![only.operand.sized(&mut builder.draft)?], links: vec![], roots: vec![] });
    }
    let nodes = of_usual_shape(&mut builder.draft, assertion, &sides, faults)?;
    match faults.values().next() {
        Some(first) if faults.len() > known || sides.len() < 2 => Err(first.clone()),
        _ => linked(builder, assertion, &sides, nodes),
    }
}

fn add_fault(assertion: &Assertion, faults: &mut Faults, position: usize, problem: Box<Problem>) -> Result<()> {
    if assertion.sides.len() < 3 || faults.len() >= limits::UNREAD_SIDES {
        return Err(problem);
    }
    faults.insert(position, problem);
    Ok(())
}

fn side(builder: &mut Builder, expr: &Expr, position: usize) -> Result<Side> {
    let mut side = Side { position, operand: Value::Zero.at(expr.span), remainder: None, infinite: None };
    match (&expr.term, expr.expansion()?) {
        (Term::Infinity, _) => side.infinite = Some(false),
        (Term::Negate(inner), _) if matches!(inner.term, Term::Infinity) => side.infinite = Some(true),
        (_, None) => side.operand = builder.operand(expr)?,
        (_, Some(expansion)) => {
            if let Some(main) = &expansion.main {
                side.operand = builder.operand(main)?;
            }
            // A logarithm may stand in an order.
            let numerical = builder.draft.numerical;
            let [order, inner] = [&expansion.order, &expansion.inner].map(|part| builder.operand(part));
            let draft = &mut builder.draft;
            let [order, inner] = [order?, inner?].map(|part| part.value.coefficient(draft));
            draft.numerical = numerical;
            side.remainder = Some((Remainder { landau: expansion.landau, order }, inner));
        }
    }
    Ok(side)
}

fn check_plain(side: &Side) -> Result<()> {
    match side.remainder.is_some() || side.infinite.is_some() {
        true => Err(Problem::new(side.operand.span, BadStatement::UnfitSide)),
        false => Ok(()),
    }
}

/// The shape that most sides have is taken as the right one.
fn of_usual_shape(
    draft: &mut Draft,
    assertion: &Assertion,
    sides: &[Side],
    faults: &mut Faults,
) -> Result<Vec<NodeId>> {
    let shape = |side: &Side| if let Value::Sized(node) = side.operand.value { Some(draft.shape(node)) } else { None };
    let counts = sides.iter().filter_map(shape).counts();
    let usual = sides.iter().rev().max_by_key(|side| shape(side).map(|shape| counts[shape]));
    let (Some(usual), mut nodes) = (usual.map(|side| side.operand), Vec::new()) else { return Ok(Vec::new()) };
    for side in sides {
        match side.operand.shaped_like(draft, usual, Action::Compare) {
            Ok(node) => nodes.push(node),
            Err(problem) => add_fault(assertion, faults, side.position, problem)?,
        }
    }
    Ok(nodes)
}

fn linked(builder: &mut Builder, assertion: &Assertion, sides: &[Side], nodes: Vec<NodeId>) -> Result<Chain> {
    let (named, mut chain) = (rates::named(builder, assertion)?, Chain { sides: nodes, links: vec![], roots: vec![] });
    let growing = growing(builder, assertion, sides, named.map(|named| named.0))?;
    let draft = &mut builder.draft;
    chain.roots.extend(named.map(|named| named.1).or_else(|| growing.map(|dim| draft.scalar(Op::Dim(dim)))));
    for (at, (left, right)) in sides.iter().tuple_windows().enumerate() {
        let signs = &assertion.signs[left.position..right.position];
        let (sign, span) = signs[1..].iter().try_fold(signs[0], joined)?;
        let relation = if let Sign::Exact(relation) = sign { relation } else { Relation::Equal };
        let step =
            Some(assertion.first_step + left.position).filter(|_| assertion.first_step + assertion.signs.len() > 2);
        if relation != Relation::Equal {
            let operand = Value::Sized(chain.sides[at]).at(left.operand.span);
            operand.check_square(draft, Role::Inequality)?;
        }
        let sense = match (sign, named) {
            (Sign::Rate(rate), Some((tendency, _))) => {
                for (side, &node) in [left, right].into_iter().zip(&chain.sides[at..]) {
                    check_plain(side)?;
                    Value::Sized(node).at(side.operand.span).scalar(draft, Role::SideOfRate)?;
                }
                Sense::Rate(rate, tendency)
            }
            (Sign::Rate(_), None) => return Err(Problem::new(span, BadStatement::UnnamedGrowth)),
            (_, Some((Tendency::Scalar { .. }, _)))
                if sign == Sign::Arrow || left.remainder.or(right.remainder).is_some() =>
            {
                return Err(Problem::new(span, BadStatement::OnlyForRates));
            }
            _ => chain.sense(draft, at, (sign, span), [left, right], growing)?,
        };
        chain.links.push(Link { relation, sense, step });
    }
    Ok(chain)
}

/// What two links say of their outer sides.
fn joined(first: (Sign, Span), &(second, span): &(Sign, Span)) -> Result<(Sign, Span)> {
    use Relation::*;
    let sign = match (first.0, second) {
        (Sign::Exact(Equal), sign) | (sign, Sign::Exact(Equal)) => sign,
        (Sign::Exact(a), Sign::Exact(b)) if a == b => second,
        (Sign::Exact(Less | AtMost), Sign::Exact(Less | AtMost)) => Sign::Exact(Less),
        (Sign::Exact(Greater | AtLeast), Sign::Exact(Greater | AtLeast)) => Sign::Exact(Greater),
        (Sign::Approximate, _) | (_, Sign::Approximate) => Sign::Approximate,
        _ => return Err(Problem::new(span, BadStatement::IncomparableNeighbours)),
    };
    Ok((sign, first.1))
}

/// The dimension that the statement names as growing, or else the only one inside its remainders.
fn growing(builder: &Builder, assertion: &Assertion, sides: &[Side], named: Option<Tendency>) -> Result<Option<DimId>> {
    let is_used = sides.iter().any(|side| side.remainder.is_some())
        || assertion.signs.iter().any(|sign| !matches!(sign.0, Sign::Exact(_)));
    if let Some(unused) = assertion.growing.first().filter(|_| !is_used && sides.len() == assertion.sides.len()) {
        return Err(Problem::new(unused.span, BadStatement::UnusedGrowth));
    }
    let model = &builder.draft.model;
    let dims = |roots: &[NodeId]| {
        let dim = |node| if let Op::Dim(dim) = model.node(node).op { Some(dim) } else { None };
        model.needed(roots).into_iter().filter_map(dim).collect_vec()
    };
    let mut inside = sides.iter().filter_map(|side| Some(side.remainder?.1)).collect_vec();
    inside.extend(dims(&inside).into_iter().filter_map(|dim| model.dims[dim.0].value));
    let only = dims(&inside).into_iter().filter(|dim| model.dims[dim.0].value.is_none()).exactly_one().ok();
    Ok(if let Some(Tendency::Dim(dim)) = named { Some(dim) } else { only })
}

impl Chain {
    fn sense(
        &mut self,
        draft: &mut Draft,
        at: usize,
        (sign, span): (Sign, Span),
        [left, right]: [&Side; 2],
        growing: Option<DimId>,
    ) -> Result<Sense> {
        let unnamed = || Problem::new(span, BadStatement::UnnamedGrowth);
        let (body, has_remainder) = (self.sides[at], left.remainder.or(right.remainder).is_some());
        if left.infinite.is_some() || sign == Sign::Arrow || right.infinite.is_some() {
            check_plain(left)?;
        }
        Ok(match (sign, right.infinite, draft.op(body).clone()) {
            (_, Some(_), _) if !draft.shape(body).is_scalar() => {
                return Err(Problem::new(span, BadShape::InfiniteMatrix));
            }
            (Sign::Arrow, Some(is_negative), _) => Sense::Infinite { dim: growing.ok_or_else(unnamed)?, is_negative },
            (Sign::Exact(Relation::Equal), Some(is_negative), Op::Limit { body, dim }) if at == 0 => {
                self.sides[0] = body;
                self.roots.push(draft.scalar(Op::Dim(dim)));
                Sense::Infinite { dim, is_negative }
            }
            (_, Some(_), _) => return Err(misplaced_infinity(right.operand.span)),
            (Sign::Arrow, ..) => {
                check_plain(right)?;
                let limit = draft.like(Op::Limit { body, dim: growing.ok_or_else(unnamed)? }, body);
                self.roots.push(limit);
                if at > 0 {
                    return Ok(Sense::Limit(limit));
                }
                self.sides[0] = limit;
                Sense::Exact
            }
            (Sign::Approximate, ..) => Sense::Approximate,
            (Sign::Unequal, ..) => Sense::Unequal,
            _ if !has_remainder => Sense::Exact,
            _ => {
                let [left, right] = [left, right].map(|side| self.remainder(draft, side, body));
                Sense::Asymptotic { dim: growing.ok_or_else(unnamed)?, left: left?, right: right? }
            }
        })
    }

    fn remainder(&mut self, draft: &Draft, side: &Side, like: NodeId) -> Result<Option<Remainder>> {
        let Some((remainder, _)) = side.remainder else { return Ok(None) };
        let shape = draft.shape(remainder.order);
        if !shape.is_scalar() && shape != draft.shape(like) {
            let [found, wanted] = [shape, draft.shape(like)].map(|shape| draft.model.extent(shape));
            return Err(Problem::new(side.operand.span, BadShape::Remainder { found, wanted }));
        }
        self.roots.push(remainder.order);
        Ok(Some(remainder))
    }
}

pub(super) fn misplaced_infinity(span: Span) -> Box<Problem> {
    Problem::new(span, BadStatement::MisplacedInfinity)
}
