//! Links that hold as a dimension grows. Each is a claim about the limit of a remainder over its order.

use num_rational::BigRational;

use super::derive::{SECOND_ATTEMPT, derive_first};
use super::equation::verdict_on;
use super::trial::Trial;
use super::{Checker, Judgement, Value, Verdict};
use crate::budget::Budget;
use crate::domain::{DimId, Shape};
use crate::exact::Presenter;
use crate::model::Function;
use crate::model::{Landau, Link, Model, NodeId, Op, Relation, Remainder, Statement, Symbol};
use crate::notation::Formula;

/// A scalar tends to infinity just if `1 + |a| - a` is `o(a)`.
pub(super) fn judge_infinite(statement: &Statement, dim: DimId, is_negative: bool, checker: &Checker) -> Judgement {
    let (mut claim, side) = (statement.clone(), statement.sides[0]);
    let mut scalar = |op| claim.model.add(op, Shape::scalar());
    let opposite = if is_negative { side } else { scalar(Op::Negate(side)) };
    // Unlike a modulus, the root of a square is known only where the side is real.
    let square = statement.model.complex_nodes()[side.0].then(|| scalar(Op::Power(side, 2)));
    let size = scalar(square.map_or(Op::Apply(Function::Abs, side), Op::Sqrt));
    let terms = vec![scalar(Op::Number(BigRational::from_integer(1.into()))), size, opposite];
    let excess = scalar(Op::Add(terms));
    let bound = Bound { excess, within: Remainder { landau: Landau::Little, order: side }, dim };
    let claimed = if is_negative { "-infinity" } else { "infinity" };
    let (mut judgement, lead) = bound.judge(&mut claim, side, checker);
    if let Some(witness) = &mut judgement.witness {
        let found = lead.as_ref().map(|lead| format!(": its leading term is {}", lead.text())).unwrap_or_default();
        judgement.reason = Some(format!("the left side does not tend to {claimed}{found}"));
        witness.rhs = Value::Scalar(claimed.into());
    }
    with_left_side(judgement, statement, checker.budget)
}

/// A remainder on the left is what an earlier link has left open. It must fit into the one on the right.
pub(super) fn judge_asymptotic(
    statement: &Statement,
    dim: DimId,
    [left, right]: [Option<Remainder>; 2],
    checker: &Checker,
) -> Judgement {
    let (mut claim, link) = (statement.clone(), statement.links[0]);
    if link.relation != Relation::Equal {
        return Judgement::undecided("an inequality with a remainder is not judged");
    }
    let excess = difference(&mut claim.model, statement.sides[0], statement.sides[1]);
    let mut fits = |inner: Remainder, outer: Remainder| {
        let landau = if inner.landau == Landau::Little { Landau::Big } else { outer.landau };
        let bound = Bound { excess: inner.order, within: Remainder { landau, ..outer }, dim };
        let judgement = bound.judge(&mut claim, inner.order, &checker.silent()).0;
        (judgement.verdict == Verdict::Proved).then_some(judgement.extents)
    };
    let (within, fitted) = match (left, right) {
        (None, Some(right)) => (right, Ok(None)),
        (Some(left), None) if link.step.is_none_or(|step| step == 1) => (left, Ok(None)),
        (Some(left), None) => (left, Err("the right side drops a remainder")),
        (Some(left), Some(right)) if let Some(extents) = fits(left, right) => (right, Ok(Some(extents))),
        (Some(left), Some(right)) if fits(right, left).is_some() => {
            (left, Err("the right side has a smaller remainder than the left"))
        }
        _ => return Judgement::undecided("the remainders of the two sides cannot be compared"),
    };
    let (mut judgement, lead) = Bound { excess, within, dim }.judge(&mut claim, excess, checker);
    if let Some(witness) = &mut judgement.witness {
        let letter = if within.landau == Landau::Big { "O" } else { "o" };
        let claimed = format!("{letter}({})", claim.model.written(within.order).text());
        let found = lead.as_ref().map(|lead| format!(": its leading term is {}", lead.text())).unwrap_or_default();
        judgement.reason = Some(format!("the difference is not {claimed}{found}"));
        (witness.rhs, judgement.difference) = (Value::Scalar(claimed), lead);
    } else if judgement.verdict == Verdict::Proved {
        let monte_carlo = judgement.monte_carlo.take();
        judgement = match fitted {
            Ok(None) => judgement,
            Ok(Some(extents)) => judgement.also_on(&extents, &claim.model),
            Err(reason) => Judgement::undecided(reason),
        };
        judgement.monte_carlo = monte_carlo;
    }
    with_left_side(judgement, statement, checker.budget)
}

/// An approximation is neither true nor false, but the exact difference says how good it is.
pub(super) fn judge_approximate(statement: &Statement, budget: &Budget) -> Judgement {
    let mut apart = statement.clone();
    apart.sides = vec![difference(&mut apart.model, statement.sides[0], statement.sides[1])];
    let difference = derive_first(&apart, budget).ok().and_then(|derived| derived.value);
    let judgement = Judgement { difference, ..Judgement::undecided("an approximation is neither proved nor refuted") };
    with_left_side(judgement, statement, budget)
}

fn difference(model: &mut Model, left: NodeId, right: NodeId) -> NodeId {
    let shape = model.node(left).shape.clone();
    let negated = model.add(Op::Negate(right), shape.clone());
    model.add(Op::Add(vec![left, negated]), shape)
}

pub(super) fn with_left_side(judgement: Judgement, statement: &Statement, budget: &Budget) -> Judgement {
    let value = derive_first(statement, &budget.with_fuel(SECOND_ATTEMPT)).ok().and_then(|derived| derived.value);
    Judgement { value, ..judgement }
}

/// That `excess` is within a remainder as `dim` grows.
struct Bound {
    excess: NodeId,
    within: Remainder,
    dim: DimId,
}

impl Bound {
    /// Rewrites the claim into this one. If it is false, the leading term of `shown` comes with it, and stands as the
    /// left side of the witness.
    fn judge(&self, claim: &mut Statement, shown: NodeId, checker: &Checker) -> (Judgement, Option<Formula>) {
        let (model, dim) = (&mut claim.model, self.dim);
        let Some(limit) = self.limit_of_ratio(model) else {
            return (Judgement::undecided("the order of the remainder is a matrix whose size grows"), None);
        };
        let series = model.add(Op::Series { body: shown, dim, terms: 1 }, model.node(shown).shape.clone());
        let value = match self.within.landau {
            Landau::Big => limit,
            Landau::Little => model.add(Op::Zero, model.node(limit).shape.clone()),
        };
        (claim.sides, claim.links) = (vec![limit, value], vec![Link::exact(Relation::Equal)]);
        let (claim, mut trials) = (&*claim, Vec::new());
        let (mut judgement, refuting) = verdict_on(claim, &mut trials, checker.budget);
        // A limit that is only said to exist is held against its closed form.
        let alone = (value == limit).then(|| Statement { sides: vec![limit], links: Vec::new(), ..claim.clone() });
        judgement.monte_carlo = checker.cross_check(alone.as_ref().unwrap_or(claim), &trials, &judgement.extents);
        let lead = refuting.and_then(|trial| {
            let mut trial = Trial::new(claim, &[series], &trials[trial].case, checker.budget).ok()?;
            let form = trial.forms().ok()?.remove(0);
            Presenter(&mut trial.evaluation).formula(&form, Some(series)).ok()
        });
        if let Some(witness) = &mut judgement.witness {
            witness.lhs = lead.as_ref().map_or_else(Value::unknown, |lead| Value::Scalar(lead.text()));
            let is_size = |symbol: &Symbol| symbol.law.is_none() && self.grows(&claim.model, &symbol.shape);
            if !claim.model.symbols.iter().any(is_size) {
                witness.at.retain(|(name, _)| *name != claim.model.dims[dim.0].name.ascii);
            }
        }
        (judgement, lead)
    }

    /// A matrix as an order counts by its norm, and all norms agree on that only while its size is fixed.
    fn limit_of_ratio(&self, model: &mut Model) -> Option<NodeId> {
        let (mut above, mut below) = (self.excess, self.within.order);
        if !model.node(below).shape.is_scalar() {
            (!self.grows(model, &model.node(below).shape)).then_some(())?;
            [above, below] = [above, below].map(|node| model.add(Op::SquaredNorm(node), Shape::scalar()));
        }
        let shape = model.node(above).shape.clone();
        let body = model.add(Op::Ratio(above, below), shape.clone());
        Some(model.add(Op::Limit { body, dim: self.dim }, shape))
    }

    fn grows(&self, model: &Model, shape: &Shape) -> bool {
        shape.rows.dims().chain(shape.cols.dims()).any(|dim| dim == self.dim || model.dims[dim.0].value.is_some())
    }
}
