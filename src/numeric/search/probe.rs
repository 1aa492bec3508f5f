//! Evaluates the links of a statement at one point, and confirms a violation.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::reading::Reading;
use super::witness::{rounded, shown};
use crate::model::{Array, Point};
use crate::numeric::compile::{Compiler, Inner};
use crate::numeric::points::{Chance, Setting};
use crate::numeric::run::{Estimate, Estimator};
use crate::numeric::stream::Seed;
use crate::numeric::{Fallible, attempted, refuse};

/// In screening, a point that would cost more than this gets fewer samples, but not too few.
const POINT_COST: f64 = 1.5e6;
const FEWEST_SAMPLES: u64 = 128;
/// The draws for an inner expectation that enters non-polynomially: in screening, and in confirmation.
const INNER: [usize; 3] = [16, 128, 1024];
const STEPS_PER_INNER_DRAW: usize = 4000;
/// A screened point that is this many standard errors on the wrong side is followed up at once.
const ALARM: f64 = 4.5;
/// What all confirmations may cost, beyond which only a certain violation is followed up.
const CONFIRMATION_COST: f64 = 1e9;

/// The digits, and whether frames go on the axes, for each attempt at a rounder witness.
const ROUNDINGS: [(i32, bool); 5] = [(1, true), (1, false), (2, true), (2, false), (3, false)];

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub point: Point,
    pub chance: Chance,
}

/// For each link: left minus right, left, right.
struct Compiled {
    estimator: Estimator,
    biased: bool,
}

pub(super) struct Prober<'a> {
    pub spent: f64,
    setting: &'a Setting<'a>,
    seed: Seed,
    confirming: f64,
    compiled: FxHashMap<(Vec<i64>, usize), Rc<Compiled>>,
    visited: FxHashSet<u64>,
}

impl<'a> Prober<'a> {
    pub fn new(setting: &'a Setting<'a>, seed: Seed) -> Self {
        let (compiled, visited) = Default::default();
        Self { spent: 0.0, setting, seed, confirming: 0.0, compiled, visited }
    }

    fn compiled(&mut self, dims: &[i64], inner: usize) -> Fallible<Rc<Compiled>> {
        let key = (dims.to_vec(), inner);
        if let Some(compiled) = self.compiled.get(&key) {
            return Ok(compiled.clone());
        }
        let Setting { statement, budget, .. } = *self.setting;
        let mut compiler = Compiler::new(&statement.model, dims, Inner::Average(inner), budget);
        compiler.most_steps = STEPS_PER_INNER_DRAW * inner + 8 * statement.model.node_count();
        let sides: Fallible<Vec<_>> = statement.sides.iter().map(|&side| compiler.unbiased(side)).collect();
        self.spent += 2e3 * compiler.program.length() as f64;
        let sides = sides?;
        let links = sides.into_iter().tuple_windows();
        let outputs =
            links.flat_map(|(left, right)| [compiler.program.subtract(left, right), left, right]).collect_vec();
        let compiled =
            Compiled { biased: compiler.biased, estimator: Estimator::of_means(compiler.program, &outputs, budget)? };
        Ok(self.compiled.entry(key).or_insert(Rc::new(compiled)).clone())
    }

    /// How many samples a point gets: up to `most`, and none if it is too costly or repeats the values that matter.
    pub fn allot(&mut self, point: &Point, most: u64, limit: f64) -> Fallible<Option<u64>> {
        self.spent += 2e4 + 30.0 * self.setting.entries(&point.dims);
        let estimator = &self.compiled(&point.dims, INNER[0])?.estimator;
        let mut hasher = std::hash::DefaultHasher::new();
        point.dims.hash(&mut hasher);
        let values = estimator.sources().flat_map(|source| &point.symbols[source.symbol.0][source.member].entries);
        values.for_each(|entry| entry.to_bits().hash(&mut hasher));
        let samples = ((POINT_COST / estimator.sample_cost()) as u64).clamp(FEWEST_SAMPLES, most.max(FEWEST_SAMPLES));
        Ok((cost(estimator, samples) <= limit && self.visited.insert(hasher.finish())).then_some(samples))
    }

    pub fn read(&mut self, point: &Point, samples: u64) -> Fallible<Reading> {
        Ok(self.measure(point, samples, INNER[0])?.0)
    }

    /// Each call draws fresh samples.
    fn measure(&mut self, point: &Point, samples: u64, inner: usize) -> Fallible<(Reading, Estimate)> {
        let estimator = &self.compiled(&point.dims, inner)?.estimator;
        self.seed = self.seed.child(0);
        self.spent += cost(estimator, samples);
        let estimate = estimator.estimate(point, self.seed, samples)?;
        if !estimate.is_finite() {
            return refuse("a side is undefined or overflows");
        }
        let relations = &self.setting.statement.relations;
        let mut rounding = estimate.values.iter().map(|value| value.mapped(|_| 0.0)).collect_vec();
        let worst = |rounding: &[Array]| Reading::new(relations, &estimate, rounding);
        let mut reading = worst(&rounding);
        // Rounding is measured only where it could matter: for a violation, or in what seems no symmetric matrix.
        if reading.as_ref().is_ok_and(|reading| reading.certain || reading.z > ALARM) || reading.is_err() {
            self.spent += 4.0 * cost(estimator, 32);
            rounding = estimator.rounding(point, self.seed, samples)?;
            reading = worst(&rounding);
        }
        Ok((Reading { sample_cost: estimator.sample_cost(), ..reading? }, estimate))
    }

    /// The counterexample, if an alarming reading holds up. Its values are rounded as far as it still does.
    pub fn confirm(&mut self, candidate: &Candidate, reading: &Reading) -> Fallible<Option<Search>> {
        if !reading.certain && (reading.z < ALARM || self.confirming > CONFIRMATION_COST) {
            return Ok(None);
        }
        let spent = self.spent;
        let found = self.roundest(candidate, reading);
        self.confirming += self.spent - spent;
        self.spent = if self.confirming > CONFIRMATION_COST { self.spent } else { spent };
        found
    }

    fn roundest(&mut self, candidate: &Candidate, reading: &Reading) -> Fallible<Option<Search>> {
        let Some(found) = self.confirmed(&candidate.point, reading)? else { return Ok(None) };
        let end = self.spent + CONFIRMATION_COST / 2.0;
        let rounder =
            ROUNDINGS.iter().filter_map(|&(digits, axes)| rounded(self.setting, candidate, digits, axes).ok());
        for point in rounder.dedup().take_while(|point| *point != candidate.point).collect_vec() {
            match self.confirmed(&point, reading) {
                Ok(Some(rounder)) => return Ok(Some(rounder)),
                Ok(None) if self.spent < end => {}
                _ => break,
            }
        }
        Ok(Some(found))
    }

    fn confirmed(&mut self, point: &Point, first: &Reading) -> Fallible<Option<Search>> {
        let biased = self.compiled(&point.dims, INNER[0])?.biased;
        let ample = ((3e8 / first.sample_cost) as u64).min(16_384);
        let samples = if biased { first.samples.min(4096) } else { first.samples.saturating_mul(4).max(ample) };
        let Ok((reading, estimate)) = attempted(self.measure(point, samples, INNER[usize::from(biased)]))? else {
            return Ok(None);
        };
        if !reading.certain {
            return Ok(None);
        }
        if !biased {
            return Ok(Some(counterexample(point, &reading, estimate)));
        }
        // The bias falls with the number of inner draws, so what is left of it is less than its last change.
        let Ok((finer, estimate)) = attempted(self.measure(point, samples, INNER[2]))? else { return Ok(None) };
        let bias = (finer.gap.violation - reading.gap.violation).abs();
        let holds = finer.certain && finer.step == reading.step && finer.gap.excess(estimate.certain()) > 2.0 * bias;
        Ok(holds.then(|| counterexample(point, &finer, estimate)))
    }
}

fn cost(estimator: &Estimator, samples: u64) -> f64 {
    estimator.fixed_cost() + samples as f64 * estimator.sample_cost()
}

fn counterexample(point: &Point, reading: &Reading, estimate: Estimate) -> Search {
    let Reading { step, gap, samples, .. } = *reading;
    let summary = match gap.error {
        0.0 => format!("it fails by {:.3e}, where rounding explains at most {:.0e}", gap.violation, gap.rounding),
        error => format!("it fails by {:.3e} ± {error:.0e}, confirmed on {samples} fresh samples", gap.violation),
    };
    let [left, right] =
        [1, 2].map(|side| shown(&estimate.values[3 * step + side], &estimate.errors[3 * step + side], gap.violation));
    Search::Counterexample { point: point.clone(), step, left, right, summary }
}
