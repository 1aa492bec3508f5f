//! Compares the sides of a proved equation as written, or a derived side with its closed form, across the range.
//!
//! Many points are screened cheaply. A suspect one is then evaluated with more samples, and at fresh values.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::comparison::{Comparison, Outcome};
use super::{Established, asymptotics, existence};
use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans};
use crate::model::{NodeId, Op, Statement};
use crate::point::{Array, Point};
use crate::points::{Setting, Site, sites};
use crate::run::{Estimate, Estimator};
use crate::stream::Seed;
use crate::{Fallible, MonteCarlo, Sampling, attempted, refuse};

/// Screening may cost this much, plus a share of what the means cost. Without means it gets more for each node.
const SCREENING_COST: f64 = 6e5;
const SHARE_OF_MEANS: f64 = 0.1;
const NODE_COST: f64 = 2e5;
const STEP_COST: f64 = 1e3;
/// These points are screened even beyond the allowance.
const FEWEST_POINTS: usize = 2;
const FEWEST_SAMPLES: u64 = 128;
const MOST_SAMPLES: u64 = 2048;
/// No estimate costs more than this in screening, or in confirmation.
const POINT_COST: f64 = 3e7;
const CONFIRMATION_COST: f64 = 5e8;
/// In standard errors: a point that is further off is followed up.
const ALARM: f64 = 6.0;
/// A point must stay beyond `ALARM` at each of these numbers of samples, and then differ at one of some fresh points.
const CONFIRMATION_SAMPLES: [u64; 3] = [2048, 16_384, 131_072];
const FRESH_POINTS: u64 = 6;
/// A polynomial of higher degree can have its mean in a tail of which no sample gives a sign.
const HIGHEST_DEGREE: u32 = 20;
const MOST_STEPS: usize = 20_000;
/// The relative and the absolute error where a hypothesis, or a property that a closed form uses, is met inexactly.
const INEXACT: (f64, f64) = (1e-5, 1e-7);

pub(super) fn check(
    statement: &Statement,
    established: &Established,
    sampling: &Sampling,
    cost_of_means: f64,
    budget: &Budget,
) -> MonteCarlo {
    let model = &statement.model;
    let needed = model.needed(&statement.sides);
    let is_mean = |op: &Op| !op.averaged().is_empty() || matches!(op, Op::Conditional { .. });
    let sampled = needed.iter().any(|&node| is_mean(&model.node(node).op));
    let bound = model.outside_limits(&statement.sides).into_iter();
    let mut check = Check {
        statement,
        established,
        budget,
        limits: bound.filter(|&node| matches!(model.node(node).op, Op::Limit { .. } | Op::Series { .. })).collect(),
        is_sole_check: cost_of_means == 0.0,
        allowance: SCREENING_COST
            + if sampled { SHARE_OF_MEANS * cost_of_means } else { NODE_COST * needed.len() as f64 },
        spent: 0.0,
        compiled: FxHashMap::default(),
        evidence: Evidence::default(),
    };
    match check.run(sampled, Seed(sampling.seed).named("sides")) {
        Ok(Some(contradiction)) => contradiction,
        Ok(None) => check.conclusion(),
        Err(failure) => MonteCarlo::inconclusive(failure.into()),
    }
}

struct Check<'a> {
    statement: &'a Statement,
    established: &'a Established<'a>,
    budget: &'a Budget,
    /// The outermost limits and series, whose values are extrapolated before the sides are evaluated.
    limits: Vec<NodeId>,
    /// Whether no mean has been held against a closed form.
    is_sole_check: bool,
    allowance: f64,
    spent: f64,
    compiled: FxHashMap<Vec<i64>, Rc<Estimator>>,
    evidence: Evidence,
}

/// What screening has shown.
#[derive(Default)]
struct Evidence {
    /// How many points agree, and the report of the first.
    points: usize,
    agreement: Option<MonteCarlo>,
    /// The first point at which the comparison told nothing.
    obstacle: Option<MonteCarlo>,
    /// A difference that was neither confirmed nor explained.
    suspicion: Option<MonteCarlo>,
}

impl Check<'_> {
    fn run(&mut self, sampled: bool, seed: Seed) -> Fallible<Option<MonteCarlo>> {
        let Self { statement, established, budget, .. } = *self;
        let settings = established.ranges.iter().map(|range| {
            let range = if sampled { established.away_from_poles(range, 2) } else { range.clone() };
            Setting::new(statement, &range, budget).limited_to(POINT_COST)
        });
        let settings = settings.collect_vec();
        // The parts of the range take turns.
        let sites = settings.iter().map(|setting| sites(setting, sampled).into_iter().map(move |site| (setting, site)));
        let sites = sites.map(Iterator::enumerate).kmerge_by(|a, b| a.0 < b.0).map(|site| site.1).collect_vec();
        let mut screened = 0;
        for (number, (setting, site)) in sites.iter().enumerate() {
            if screened >= FEWEST_POINTS * settings.len() && self.spent > self.allowance {
                break;
            }
            let (seed, share) = (seed.child(number as u64), self.allowance / sites.len() as f64);
            match attempted(self.screen(setting, site, share, seed))? {
                Ok(Some(contradiction)) => return Ok(Some(contradiction)),
                Ok(None) => screened += 1,
                Err(reason) => self.evidence.hinder(&reason),
            }
        }
        Ok(None)
    }

    fn point(&self, setting: &Setting, site: &Site, seed: Seed) -> Fallible<Point> {
        let point = setting.point_at(site, seed)?;
        if !(self.established.admits)(&point) {
            return refuse("no point was found that meets the printed conditions");
        }
        Ok(point)
    }

    fn screen(&mut self, setting: &Setting, site: &Site, cost: f64, seed: Seed) -> Fallible<Option<MonteCarlo>> {
        let point = self.point(setting, site, seed)?;
        let samples = ((cost / self.compiled(&point.dims)?.sample_cost()) as u64).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        match self.compare(&point, samples, POINT_COST, seed)? {
            Err(reason) => {
                self.evidence.hinder(&reason);
                return existence::missing_side(self.statement, &point, self.budget);
            }
            Ok(comparison) if comparison.distance() > ALARM && !can_be_covered(&comparison.estimate) => {
                self.evidence.hinder(Estimate::UNCOVERED);
            }
            Ok(comparison) if comparison.distance() > ALARM => {
                match attempted(self.confirm(setting, site, &point, seed.named("confirmation")))? {
                    Ok(contradiction) => return Ok(contradiction),
                    Err(reason) => {
                        let suspicion = self.report(&comparison, Outcome::Suspect, &point);
                        self.evidence.suspicion.get_or_insert(MonteCarlo { reason: Some(reason), ..suspicion });
                    }
                }
            }
            Ok(comparison) => {
                let outcome = comparison.outcome();
                let agrees = outcome == Outcome::Agrees && comparison.is_sharp();
                if self.evidence.agreement.is_none() {
                    let outcome = if !agrees && outcome == Outcome::Agrees { Outcome::Noisy } else { outcome };
                    let (report, evidence) = (self.report(&comparison, outcome, &point), &mut self.evidence);
                    (if agrees { &mut evidence.agreement } else { &mut evidence.obstacle }).get_or_insert(report);
                }
                self.evidence.points += usize::from(agrees);
            }
        }
        Ok(None)
    }

    /// The contradiction, or nothing if the difference was chance. It is refused if it stays open.
    fn confirm(&mut self, setting: &Setting, site: &Site, point: &Point, seed: Seed) -> Fallible<Option<MonteCarlo>> {
        let closely = |this: &mut Self, point: &Point, samples: u64, seed: Seed| -> Fallible<Comparison> {
            this.compare(point, samples, CONFIRMATION_COST, seed)?.or_else(refuse)
        };
        let estimator = self.compiled(&point.dims)?;
        let mut most = 0;
        for samples in
            CONFIRMATION_SAMPLES.into_iter().take_while(|&samples| estimator.cost(samples) <= CONFIRMATION_COST)
        {
            let comparison = closely(self, point, samples, seed.named("more").child(samples))?;
            if comparison.distance() <= ALARM {
                return Ok(None);
            } else if comparison.lacking_support() > 1.0 && samples > CONFIRMATION_SAMPLES[0] {
                return refuse("a few samples carry most of the variance");
            }
            most = samples;
        }
        for seed in (0..FRESH_POINTS).map(|number| seed.child(number)).filter(|_| most > 0) {
            let Ok(point) = attempted(self.point(setting, site, seed))? else { continue };
            let Ok(comparison) = attempted(closely(self, &point, most, seed))? else { continue };
            if comparison.outcome() == Outcome::Differs {
                for &limit in &self.limits {
                    asymptotics::check_is_asymptotic(
                        self.statement,
                        limit,
                        &point,
                        self.is_sole_check,
                        seed,
                        self.budget,
                    )?;
                }
                let reason = format!("it differs from {}, at a second point too", self.reference());
                let report = self.report(&comparison, Outcome::Differs, &point);
                return Ok(Some(MonteCarlo { reason: Some(reason), ..report }));
            }
        }
        refuse("the sides differ at one point, and no second one confirms it")
    }

    /// The outputs are a derived side, or the left minus the right side, and the right side.
    fn compiled(&mut self, dims: &[i64]) -> Fallible<Rc<Estimator>> {
        if let Some(estimator) = self.compiled.get(dims) {
            return Ok(estimator.clone());
        }
        let Statement { model, sides, .. } = self.statement;
        let mut compiler = Compiler::new(model, dims, NestedMeans::Refuse, self.budget);
        (compiler.most_steps, compiler.extrapolated) = (MOST_STEPS + 8 * model.node_count(), &self.limits);
        let sides: Fallible<Vec<_>> = sides.iter().map(|&side| compiler.unbiased(side)).collect();
        let mut program = compiler.program;
        self.spent += STEP_COST * program.length() as f64;
        let outputs = match sides?[..] {
            [left, right] => vec![program.subtract(left, right), right],
            ref side => side.to_vec(),
        };
        if program.degree() > HIGHEST_DEGREE {
            return refuse("a moment of so high an order cannot be sampled");
        }
        let estimator = Rc::new(Estimator::of_means(program, &outputs, self.budget)?);
        Ok(self.compiled.entry(dims.to_vec()).or_insert(estimator).clone())
    }

    /// The inner error says why the values cannot be compared.
    fn compare(
        &mut self,
        point: &Point,
        samples: u64,
        most_cost: f64,
        seed: Seed,
    ) -> Fallible<Result<Comparison, String>> {
        let estimator = self.compiled(&point.dims)?;
        if estimator.is_sampled() && self.established.is_near_pole(&point.dims) {
            return refuse("so near a pole the variance may be infinite");
        } else if estimator.cost(samples) > most_cost.max(self.allowance) {
            return refuse("the sides cost too much to evaluate at these sizes");
        }
        self.spent += estimator.cost(samples);
        let (extended, shifted) = self.with_limits(point, seed)?;
        let estimate = estimator.estimate(&extended, seed, samples)?;
        let mut comparison = self.comparison(&estimate, point);
        if let Ok(comparison) = &mut comparison {
            for point in &shifted {
                let moved = &estimator.estimate(point, seed, samples)?.values[0];
                comparison.widen(&moved.zipped(&estimate.values[0], |a, b| a - b));
            }
            // Rounding is measured only where it could matter.
            if comparison.is_suspect() {
                self.spent += 4.0 * estimator.cost(32);
                comparison.widen(&estimator.rounding(&extended, seed, samples)?[0]);
            }
        }
        Ok(comparison)
    }

    /// The point with the values of the limits after its symbols, and the same with each in turn off by its error.
    fn with_limits(&mut self, point: &Point, seed: Seed) -> Fallible<(Point, Vec<Point>)> {
        let (mut extended, mut errors) = (point.clone(), Vec::new());
        for &limit in &self.limits {
            let expansion =
                asymptotics::extrapolate(self.statement, limit, point, self.is_sole_check, seed, self.budget)?;
            self.spent += expansion.cost;
            extended.symbols.push(vec![expansion.value]);
            errors.push(expansion.error);
        }
        let shifted = errors.iter().zip(point.symbols.len()..).map(|(error, at)| {
            let mut shifted = extended.clone();
            shifted.symbols[at][0] = extended.symbols[at][0].zipped(error, |value, error| value + error);
            shifted
        });
        let shifted = shifted.collect();
        Ok((extended, shifted))
    }

    fn comparison(&self, estimate: &Estimate, point: &Point) -> Result<Comparison, String> {
        let (first, error) = (&estimate.values[0], estimate.errors[0].clone());
        let (left, (exact, exact_rounding)) = match self.statement.sides[..] {
            [side] => {
                (first.clone(), (self.established.exact)(side, point).ok_or("the closed form has no value here")?)
            }
            _ => (first.zipped(&estimate.values[1], |a, b| a + b), (estimate.values[1].clone(), 0.0)),
        };
        if !(left.all_finite() && exact.all_finite() && error.all_finite()) {
            return Err("the values overflow or are undefined in floating point".into());
        }
        let inexact = self.statement.sides.len() == 1 || !self.statement.hypotheses.is_empty();
        let allowance = exact_rounding + f64::from(inexact) * (INEXACT.0 * exact.peak() + INEXACT.1);
        let rounding = Array::filled(left.rows, left.cols, allowance);
        let estimate = Estimate { values: vec![left], errors: vec![error], ..*estimate };
        Ok(Comparison { estimate, exact, rounding, is_packed: self.statement.model.packs_values() })
    }

    fn reference(&self) -> &'static str {
        if self.statement.sides.len() == 1 { "the closed form" } else { "the right side" }
    }

    fn report(&self, comparison: &Comparison, outcome: Outcome, point: &Point) -> MonteCarlo {
        comparison.report(outcome, &self.statement.model, self.statement.sides[0], point)
    }

    fn conclusion(mut self) -> MonteCarlo {
        let Evidence { points, agreement, obstacle, suspicion } = std::mem::take(&mut self.evidence);
        let points = if points == 1 { "1 point".into() } else { format!("{points} points") };
        let reason = Some(format!("it matches {} at {points}", self.reference()));
        let agreement = agreement.map(|agreement| MonteCarlo { reason, ..agreement });
        let result = suspicion.or(agreement).or(obstacle);
        result.unwrap_or_else(|| MonteCarlo::inconclusive("no dimensions were found in the range".into()))
    }
}

fn can_be_covered(estimate: &Estimate) -> bool {
    CONFIRMATION_SAMPLES.iter().any(|&samples| samples as f64 >= estimate.samples_to_cover())
}

impl Evidence {
    fn hinder(&mut self, reason: &str) {
        self.obstacle.get_or_insert_with(|| MonteCarlo::inconclusive(reason.into()));
    }
}
