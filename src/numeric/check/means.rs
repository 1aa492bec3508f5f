//! Holds each closed form against an estimate of its expectation.

use itertools::Itertools;

use super::Established;
use super::comparison::{Comparison, Outcome};
use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans};
use crate::model::{NodeId, Op, Statement};
use crate::point::Point;
use crate::points::{LeastSizes, Setting, distinct_sizes};
use crate::run::{Estimate, Estimator};
use crate::stream::Seed;
use crate::{Agreement, Fallible, MonteCarlo, Sampling, attempted, refuse};

/// What all the targets of a statement may cost together, and below what cost no better point is looked for.
const STATEMENT_COST: f64 = 1.2e9;
const CHEAP: f64 = 1.5e7;
/// The least dimension at each point that is tried. Small is cheap, but large is less noisy.
const FLOORS: [LeastSizes; 4] =
    [LeastSizes::of_size(3), LeastSizes::of_size(5), LeastSizes::of_size(8), LeastSizes { size: 14, steps: 2 }];
/// Scalars shrink by this at the later points of a statement with steps, since a long step makes the iterates explode.
const SHORT_STEP: f64 = 0.25;
const PILOT: f64 = 4096.0;
const PILOT_COST: f64 = 5e6;
/// How many times larger the fresh sample is that must confirm a disagreement.
const CONFIRMATION: u64 = 8;

/// Checks every outermost expectation that has a closed form. The result is that of the first target among those that
/// came out worst, and comes with the cost of the samples.
pub(super) fn check(
    statement: &Statement,
    established: &Established,
    sampling: &Sampling,
    budget: &Budget,
) -> (Option<MonteCarlo>, f64) {
    let targets = targets(statement, budget);
    let mut check = Check { statement, established, sampling, budget, left: STATEMENT_COST, points: Vec::new() };
    let mut results = Vec::new();
    for (number, &target) in targets.iter().enumerate() {
        let allowance = if number + 1 == targets.len() { check.left } else { 0.7 * check.left };
        let result = check.target(target, allowance, Seed(sampling.seed).named("check").child(number as u64));
        let of = || Some(statement.model.describe(target));
        results.extend(
            result.unwrap_or_else(|failure| Some(MonteCarlo { of: of(), ..MonteCarlo::inconclusive(failure.into()) })),
        );
        if budget.check().is_err() && results.last().is_some_and(|last| last.status != Some(Agreement::Agrees)) {
            break;
        }
    }
    let worst_first = [Agreement::Contradicts, Agreement::Inconclusive, Agreement::Agrees];
    let rank = |result: &MonteCarlo| worst_first.iter().position(|&status| Some(status) == result.status);
    (results.into_iter().min_by_key(rank), STATEMENT_COST - check.left)
}

/// The outermost expectations from left to right, or the sum, product or term around one that names its index.
fn targets(statement: &Statement, budget: &Budget) -> Vec<NodeId> {
    let model = &statement.model;
    let mut compiler = Compiler::new(model, &[], NestedMeans::Refuse, budget);
    let (mut seen, mut targets) = (vec![false; model.node_count()], Vec::new());
    let mut pending = statement.sides.iter().rev().copied().collect_vec();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut seen[node.0], true) {
            continue;
        }
        match &model.node(node).op {
            Op::Expect { .. } | Op::Covariance { .. } | Op::Cumulant { .. } | Op::Conditional { .. } => {
                targets.push(node)
            }
            Op::Sum { .. } | Op::Fold { .. } | Op::Term { .. } if compiler.has_indexed_expectation(node) => {
                targets.push(node)
            }
            op => pending.extend(op.operands().into_iter().rev()),
        }
    }
    targets
}

struct Check<'a> {
    statement: &'a Statement,
    established: &'a Established<'a>,
    sampling: &'a Sampling,
    budget: &'a Budget,
    /// The cost that the statement may still spend.
    left: f64,
    /// One point for each of `FLOORS`, made when it is first needed.
    points: Vec<Result<Point, String>>,
}

/// A target at one point.
struct Trial {
    point: Point,
    estimator: Estimator,
    comparison: Comparison,
    seed: Seed,
}

impl Trial {
    /// What it would cost to see an error of 5%. The less support a pilot has, the more it understates that.
    fn price(&self) -> f64 {
        let caution = 1.0 + self.comparison.lacking_support();
        self.comparison.samples_needed() * self.estimator.sample_cost() * caution * caution
    }

    /// Independent of any other sample, since none has both this purpose and this many before it.
    fn sample(&self, purpose: &str, samples: u64) -> Fallible<Estimate> {
        self.estimator.estimate(&self.point, self.seed.named(purpose).child(self.comparison.estimate.samples), samples)
    }

    fn extend(&mut self, samples: f64) -> Fallible<()> {
        self.comparison.estimate = self.comparison.estimate.pooled(&self.sample("more", samples.ceil() as u64)?);
        Ok(())
    }

    fn spent(&self) -> f64 {
        self.comparison.estimate.samples as f64 * self.estimator.sample_cost()
    }

    /// Adds samples until an error of 5% would show. If that is out of reach, a few still show a gross one.
    fn refine(&mut self, allowance: f64) -> Fallible<()> {
        while self.estimator.is_sampled() && self.comparison.outcome() != Outcome::Differs {
            let (had, needed) = (self.comparison.estimate.samples as f64, self.comparison.samples_needed());
            let limit = if self.price() > 1.25 * allowance { allowance / 16.0 } else { allowance };
            let most = limit / self.estimator.sample_cost();
            if had >= needed.min(most) {
                break;
            }
            self.extend(((1.05 * needed).min(8.0 * had).min(most) - had).max(had / 8.0))?;
        }
        Ok(())
    }
}

impl Check<'_> {
    fn target(&mut self, target: NodeId, allowance: f64, seed: Seed) -> Fallible<Option<MonteCarlo>> {
        let Some(mut trial) = self.cheapest_trial(target, seed)? else { return Ok(None) };
        match self.sampling.samples {
            Some(samples) => trial.comparison.estimate = trial.sample("asked", samples)?,
            None => trial.refine(allowance.max(CHEAP))?,
        }
        self.left -= trial.spent();
        let mut outcome = trial.comparison.outcome();
        if matches!(outcome, Outcome::Suspect | Outcome::Differs) {
            let samples = trial.comparison.estimate.samples.saturating_mul(CONFIRMATION).max(PILOT as u64);
            let covering = trial.comparison.estimate.samples_to_cover().ceil();
            let is_affordable = covering * trial.estimator.sample_cost() <= STATEMENT_COST;
            let samples = if is_affordable { samples.max(covering as u64) } else { samples };
            trial.comparison.estimate = trial.sample("fresh", samples)?;
            outcome = trial.comparison.outcome();
        }
        if self.established.is_near_pole(&trial.point.dims) {
            outcome = Outcome::NearPole;
        }
        Ok(Some(trial.comparison.report(outcome, &self.statement.model, target, &trial.point)))
    }

    /// Absent if the target has no closed form.
    fn cheapest_trial(&mut self, target: NodeId, seed: Seed) -> Fallible<Option<Trial>> {
        let (mut best, mut failure) = (None::<Trial>, None);
        for number in 0..FLOORS.len() {
            let trial = self.point(number).and_then(|point| self.trial(target, point, seed.child(number as u64)));
            match attempted(trial)? {
                Ok(trial) => best = best.into_iter().chain(trial).min_by(|a, b| a.price().total_cmp(&b.price())),
                Err(reason) => failure = failure.or(Some(reason)),
            }
            if best.as_ref().is_some_and(|best| best.price() < CHEAP) {
                break;
            }
        }
        failure.filter(|_| best.is_none()).map_or(Ok(best), refuse)
    }

    fn point(&mut self, number: usize) -> Fallible<Point> {
        if self.points.len() <= number {
            self.points.push(attempted(self.far_from_poles(number))?);
        }
        self.points[number].clone().or_else(refuse)
    }

    fn far_from_poles(&self, number: usize) -> Fallible<Point> {
        let (seed, established) = (Seed(self.sampling.seed).child(number as u64), self.established);
        let fractions = [1, 2, 4].into_iter().filter(|_| !established.poles.is_empty());
        let clear = fractions.cartesian_product(established.ranges);
        let clear = clear.map(|(fraction, range)| established.away_from_poles(range, fraction));
        let has_steps = !self.statement.model.step_dims(&self.statement.sides).is_empty();
        let scale = if has_steps && number > 0 { SHORT_STEP } else { 1.0 };
        let mut failure = refuse("no dimensions were found in the range");
        for range in clear.chain(established.ranges.iter().cloned()) {
            let setting = Setting::new(self.statement, &range, self.budget)
                .limited_to(STATEMENT_COST / 16.0)
                .scaling_scalars(scale);
            let sizes = distinct_sizes(self.statement, &setting.range, FLOORS[number]);
            // A mean at distinct indices is often small beside its noise, so later points have equal ones.
            match attempted(setting.typical_point(&sizes, number, seed))? {
                Ok(point) => return Ok(point),
                Err(reason) => failure = refuse(reason),
            }
        }
        failure
    }

    fn trial(&self, target: NodeId, point: Point, seed: Seed) -> Fallible<Option<Trial>> {
        let Some((exact, exact_rounding)) = (self.established.exact)(target, &point) else { return Ok(None) };
        let mut compiler = Compiler::new(&self.statement.model, &point.dims, NestedMeans::Refuse, self.budget);
        let output = compiler.unbiased(target)?;
        let estimator = Estimator::of_means(compiler.program, &[output], self.budget)?;
        if estimator.sample_cost() * 256.0 > STATEMENT_COST && self.sampling.samples.is_none() {
            return refuse("a sample costs too much at these sizes (ask for some with --samples)");
        }
        let affordable = (PILOT_COST / estimator.sample_cost()).max(32.0);
        let samples = affordable.min(PILOT) as u64;
        let estimate = estimator.estimate(&point, seed, samples)?;
        let rounding = estimator.rounding(&point, seed, u64::MAX)?[0].mapped(|own| own + exact_rounding);
        if !(estimate.is_finite() && exact.all_finite() && rounding.all_finite()) {
            return refuse("the values overflow or are undefined in floating point");
        }
        let comparison = Comparison { estimate, exact, rounding, is_packed: self.statement.model.packs_values() };
        let mut trial = Trial { point, estimator, comparison, seed };
        if trial.price() > CHEAP && affordable > 2.0 * PILOT {
            trial.extend(affordable - PILOT)?;
        }
        Ok(Some(trial))
    }
}
