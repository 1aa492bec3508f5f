//! Evaluates the sides of a relation at one point, and confirms a violation.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::measurement::Measurement;
use super::order::check_hermitian;
use super::witness::{rounded, shown};
use crate::compile::{NestedMeans, Source};
use crate::model::Function;
use crate::model::{Law, Op, Relation, Statement};
use crate::point::{Array, Point};
use crate::points::{Placement, Setting};
use crate::run::{Estimate, Estimator};
use crate::special::{Growth, growth};
use crate::stream::Seed;
use crate::{Fallible, attempted, refuse};

/// In screening, a point that would cost more than this gets fewer samples, but not too few.
const POINT_COST: f64 = 1.5e6;
const FEWEST_SAMPLES: u64 = 128;
/// The draws for an inner expectation that enters non-polynomially: in screening, and in confirmation.
const INNER: [Depth; 3] = [(16, false), (128, false), (1024, false)];
const WITH_AMBIGUOUS: Depth = (1024, true);
const STEPS_PER_INNER_DRAW: usize = 4000;
/// A screened point that is this many standard errors on the wrong side is followed up at once.
const ALARM: f64 = 4.5;
/// What all confirmations may cost, beyond which only a certain violation is followed up.
const CONFIRMATION_COST: f64 = 1e9;

/// Until a violation is seen, a side counts as Hermitian if it is so to this share of its size.
const USUAL_ROUNDING: f64 = 1e-14;

/// Under an equation, a violation must persist at so many points, at this relative distance.
const PERTURBED_POINTS: usize = 3;
const PERTURBATION: f64 = 1e-6;

/// The digits, and whether frames go on the axes, for each attempt at a rounder witness.
const ROUNDINGS: [(i32, bool); 5] = [(1, true), (1, false), (2, true), (2, false), (3, false)];

/// How many inner draws a sample has, and whether events that change with them count extra.
type Depth = (usize, bool);

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub point: Point,
    pub placement: Placement,
}

/// A program whose outputs are left minus right, left, and right.
struct Compiled {
    estimator: Estimator,
    biased: bool,
    /// Whether the rank under a `pinv` is read from its singular values.
    has_numerical_rank: bool,
}

pub(super) struct Prober<'a> {
    pub spent: f64,
    setting: &'a Setting<'a>,
    seed: Seed,
    least_support: f64,
    is_packed: bool,
    /// Whether a hypothesis is an equation, or makes a complex side real.
    has_equation: bool,
    confirming: f64,
    compiled: FxHashMap<(Vec<i64>, Depth), Rc<Compiled>>,
    visited: FxHashSet<u64>,
}

impl<'a> Prober<'a> {
    pub fn new(setting: &'a Setting<'a>, seed: Seed) -> Self {
        let (compiled, visited) = Default::default();
        let least_support = if may_have_no_variance(setting.statement) {
            Estimate::FINITE_VARIANCE_SUPPORT
        } else {
            Estimate::LEAST_SUPPORT
        };
        let Statement { model, hypotheses, .. } = setting.statement;
        let (is_packed, complex) = (model.packs_values(), model.complex_nodes());
        let has_equation =
            hypotheses.iter().any(|it| it.relation == Relation::Equal || complex[it.left.0] || complex[it.right.0]);
        Self { spent: 0.0, setting, seed, least_support, is_packed, has_equation, confirming: 0.0, compiled, visited }
    }

    fn compiled(&mut self, dims: &[i64], (inner, counts_ambiguous): Depth) -> Fallible<Rc<Compiled>> {
        let key = (dims.to_vec(), (inner, counts_ambiguous));
        if let Some(compiled) = self.compiled.get(&key) {
            return Ok(compiled.clone());
        }
        let Setting { statement, budget, .. } = *self.setting;
        let mut compiler = self.setting.compiler(dims, NestedMeans::Average(inner));
        compiler.most_steps =
            (STEPS_PER_INNER_DRAW * inner + 8 * statement.model.node_count()) << u8::from(counts_ambiguous);
        (compiler.counts_ambiguous, compiler.may_scan) = (counts_ambiguous, false);
        let sides: Fallible<Vec<_>> = statement.sides.iter().map(|&side| compiler.unbiased(side)).collect();
        self.spent += 2e3 * compiler.program.length() as f64;
        let sides = sides?;
        let outputs = [compiler.program.subtract(sides[0], sides[1]), sides[0], sides[1]];
        let (biased, has_numerical_rank) = (compiler.biased, compiler.program.has_numerical_rank());
        let estimator = Estimator::of_means(compiler.program, &outputs, budget)?;
        let compiled = Compiled { estimator, biased, has_numerical_rank };
        Ok(self.compiled.entry(key).or_insert(Rc::new(compiled)).clone())
    }

    /// How many samples a point gets: up to `most`, and none if it is too costly or repeats the values that matter.
    pub fn allot(&mut self, point: &Point, most: u64, limit: f64) -> Fallible<Option<u64>> {
        self.spent += 2e4 + 30.0 * self.setting.entries(&point.dims);
        let estimator = &self.compiled(&point.dims, INNER[0])?.estimator;
        let mut hasher = std::hash::DefaultHasher::new();
        point.dims.hash(&mut hasher);
        let values = estimator.sources().flat_map(|source| &source.value(point).entries);
        values.for_each(|entry| entry.to_bits().hash(&mut hasher));
        let samples = ((POINT_COST / estimator.sample_cost()) as u64).clamp(FEWEST_SAMPLES, most.max(FEWEST_SAMPLES));
        Ok((estimator.cost(samples) <= limit && self.visited.insert(hasher.finish())).then_some(samples))
    }

    pub fn read(&mut self, point: &Point, samples: u64) -> Fallible<Measurement> {
        Ok(self.measure(point, samples, INNER[0])?.0)
    }

    fn measure(&mut self, point: &Point, samples: u64, inner: Depth) -> Fallible<(Measurement, Estimate)> {
        let is_ordered = self.setting.statement.links[0].relation != Relation::Equal;
        self.measure_sides(point, samples, inner, self.is_packed && is_ordered)
    }

    /// Each call draws fresh samples.
    fn measure_sides(
        &mut self,
        point: &Point,
        samples: u64,
        inner: Depth,
        must_be_hermitian: bool,
    ) -> Fallible<(Measurement, Estimate)> {
        let Compiled { estimator, biased, .. } = &*self.compiled(&point.dims, inner)?;
        self.seed = self.seed.child(0);
        self.spent += estimator.cost(samples);
        let estimate = estimator.estimate(point, self.seed, samples)?;
        if !estimate.is_finite() {
            return refuse("a side is undefined or overflows");
        }
        let relation = self.setting.statement.links[0].relation;
        let measured = |rounding: &[Array]| {
            if must_be_hermitian {
                check_hermitian(&estimate, rounding)?;
            }
            Measurement::new(relation, &estimate, self.is_packed, &rounding[0], self.least_support)
        };
        let share = if must_be_hermitian { USUAL_ROUNDING } else { 0.0 };
        let usual = |value: &Array| Array::filled(value.rows, value.cols, share * value.peak());
        let mut measurement = measured(&estimate.values.iter().map(usual).collect_vec());
        // Rounding is measured only where it could matter: for a violation, or in what seems no symmetric matrix.
        if measurement.as_ref().is_ok_and(|measurement| measurement.certain || measurement.z > ALARM)
            || measurement.is_err()
        {
            self.spent += 4.0 * estimator.cost(32);
            // A violation is followed up with ample samples, so only what those could miss counts against it.
            let confirming = if *biased { samples } else { samples.max(ample_samples(estimator.sample_cost())) };
            measurement = measured(&estimator.rounding(point, self.seed, confirming)?);
        }
        Ok((Measurement { sample_cost: estimator.sample_cost(), ..measurement? }, estimate))
    }

    /// The counterexample, if fresh samples confirm a violation. Its values are rounded as far as it persists.
    pub fn confirm(&mut self, candidate: &Candidate, measurement: &Measurement) -> Fallible<Option<Search>> {
        if !measurement.certain && (measurement.z < ALARM || self.confirming > CONFIRMATION_COST) {
            return Ok(None);
        }
        let spent = self.spent;
        let found = self.roundest(candidate, measurement);
        self.confirming += self.spent - spent;
        self.spent = if self.confirming > CONFIRMATION_COST { self.spent } else { spent };
        found
    }

    fn roundest(&mut self, candidate: &Candidate, measurement: &Measurement) -> Fallible<Option<Search>> {
        let Some(found) = self.confirmed(&candidate.point, measurement)? else { return Ok(None) };
        let end = self.spent + CONFIRMATION_COST / 2.0;
        let rounder =
            ROUNDINGS.iter().filter_map(|&(digits, axes)| rounded(self.setting, candidate, digits, axes).ok());
        for point in rounder.dedup().take_while(|point| *point != candidate.point).collect_vec() {
            match self.confirmed(&point, measurement) {
                Ok(Some(rounder)) => return Ok(Some(rounder)),
                Ok(None) if self.spent < end => {}
                _ => break,
            }
        }
        Ok(Some(found))
    }

    /// An equation among the hypotheses is met only to rounding, so a violation must not hang on the last digits.
    /// Nor may it hang on a special value, at which the matrix under a `pinv` falls short of its generic rank.
    fn is_stable(&mut self, point: &Point, found: &Measurement, inner: Depth) -> Fallible<bool> {
        if !self.has_equation && !self.compiled(&point.dims, inner)?.has_numerical_rank {
            return Ok(true);
        }
        for _ in 0..PERTURBED_POINTS {
            let near = self.setting.perturbed(point, PERTURBATION, self.seed.named("stability"))?;
            // The equation may be what makes the sides real.
            let Ok((near, _)) = attempted(self.measure_sides(&near, found.samples, inner, false))? else {
                return Ok(false);
            };
            let allowed = found.gap.violation / 10.0 + ALARM * found.gap.error.hypot(near.gap.error);
            if (near.gap.violation - found.gap.violation).abs() > allowed {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn confirmed(&mut self, point: &Point, first: &Measurement) -> Fallible<Option<Search>> {
        let Compiled { biased, has_numerical_rank, .. } = *self.compiled(&point.dims, INNER[0])?;
        let model = &self.setting.statement.model;
        let declared = || self.setting.sources(point).filter(|source| model.owner_of_unknown(source.symbol).is_none());
        let embedded = |source: Source| source.value(point).embedded(model.symbol(source.symbol).is_complex);
        if has_numerical_rank && !declared().all(|source| is_well_scaled(&embedded(source))) {
            return Ok(None);
        }
        // A divisor that vanishes leaves the point out, even where it has no weight.
        if may_have_no_variance(self.setting.statement) && self.setting.has_zero_weight(point)? {
            return Ok(None);
        }
        let ample = ample_samples(first.sample_cost);
        let samples = if biased { first.samples.min(4096) } else { first.samples.saturating_mul(4).max(ample) };
        let Ok((measurement, estimate)) = attempted(self.measure(point, samples, INNER[usize::from(biased)]))? else {
            return Ok(None);
        };
        if !measurement.certain || !self.is_stable(point, &measurement, INNER[usize::from(biased)])? {
            return Ok(None);
        }
        if !biased {
            return Ok(Some(counterexample(point, &measurement, estimate)));
        }
        // The bias falls with the number of inner draws, so what is left of it is less than its last change.
        let Ok((finer, estimate)) = attempted(self.measure(point, samples, INNER[2]))? else { return Ok(None) };
        let bias = (finer.gap.violation - measurement.gap.violation).abs();
        let excess = finer.gap.excess(estimate.critical_z());
        if !finer.certain || excess <= 2.0 * bias {
            return Ok(None);
        }
        // That bound fails for an event that inner noise decides by itself, however many the draws.
        let Ok((_, counted)) = attempted(self.measure(point, samples, WITH_AMBIGUOUS))? else { return Ok(None) };
        let ambiguous = counted.values[0].zipped(&estimate.values[0], |a, b| a - b).peak();
        Ok((excess > ambiguous).then(|| counterexample(point, &finer, estimate)))
    }
}

/// The fewest samples that confirm a violation, where no inner mean biases them.
fn ample_samples(sample_cost: f64) -> u64 {
    ((3e8 / sample_cost) as u64).min(16_384)
}

/// Where the scales of the symbols differ widely, a small singular value would be taken for zero.
fn is_well_scaled(value: &Array) -> bool {
    let values = value.singular_values();
    values.iter().all(|&singular| (0.1..=10.0).contains(&singular) || singular <= 1e-14 * values[0])
}

/// Whether something random stands in an exponential, a divisor, or a power that may be high or negative.
fn may_have_no_variance(statement: &Statement) -> bool {
    let model = &statement.model;
    let mut is_random = vec![false; model.node_count()];
    model.needed(&statement.sides).into_iter().any(|node| {
        let op = &model.node(node).op;
        is_random[node.0] = match op {
            Op::Symbol(symbol) | Op::Member(symbol, _) => model.symbol(*symbol).law.is_some(),
            Op::Earlier { .. } => model.symbols.iter().any(|symbol| symbol.law.is_some()),
            _ => op.operands().iter().any(|operand| is_random[operand.0]),
        };
        match op {
            Op::Raised { base, .. } => is_random[base.0],
            Op::Apply(Function::Exp | Function::Determinant, a) => is_random[a.0],
            Op::Apply(function, a) => growth(*function) > Growth::Polynomial && is_random[a.0],
            Op::Argmin { body, .. } | Op::Minimum { body, .. } | Op::Solve { body, .. } => {
                !model.free_variables(&[*body]).is_empty()
            }
            Op::Inverse(a) | Op::PseudoInverse(a) | Op::Divide(_, a) => is_random[a.0],
            Op::Symbol(symbol) | Op::Member(symbol, _) => model
                .symbol(*symbol)
                .law
                .iter()
                .filter(|law| law.divides())
                .flat_map(Law::arguments)
                .any(|argument| is_random[argument.0]),
            _ => false,
        }
    })
}

fn counterexample(point: &Point, measurement: &Measurement, estimate: Estimate) -> Search {
    let Measurement { gap, samples, .. } = *measurement;
    let summary = match gap.error {
        0.0 => format!("it fails by {:.3e}, where rounding explains at most {:.0e}", gap.violation, gap.rounding),
        error => format!("it fails by {:.3e} ± {error:.0e}, confirmed on {samples} fresh samples", gap.violation),
    };
    let [left, right] = [1, 2].map(|side| shown(&estimate.values[side], &estimate.errors[side], gap.violation));
    Search::Counterexample { point: point.clone(), left, right, summary }
}
