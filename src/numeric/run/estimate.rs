//! A whole program at a point: rounds of averaging, then what is computed from the averages.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::distribution::rarest_event;
use super::kernel::Kernel;
use super::machine::Machine;
use super::perturbation::Perturbation;
use super::sampler::Sampler;
use crate::Fallible;
use crate::budget::Budget;
use crate::compile::{Facts, Instruction, Program, Register, Source};
use crate::point::{Array, Point};
use crate::stream::Seed;

/// The standard error of a non-linear function of averages comes from this many smaller repetitions.
const REPETITIONS: u64 = 48;
const PERTURBED_RUNS: u64 = 3;
/// By how much the bound on rounding exceeds the largest effect of a perturbation.
const SAFETY: f64 = 16.0;
const MOST_TAIL_PROBES: usize = 16;
/// An outcome that is expected this often is missed once in 500 million samples.
const LEAST_OCCURRENCES: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Estimate {
    pub samples: u64,
    pub values: Vec<Array>,
    pub errors: Vec<Array>,
    /// In effect, how many samples the least certain variance comes from. With few, the errors mean little.
    pub support: f64,
    /// The probability of the rarest outcome of the discrete draws that could move an average. With none, it is 1.
    pub rarest: f64,
    /// Whether the variance may be infinite by the form, and the sample has too little support to rule that out.
    pub has_open_tail: bool,
}

impl Estimate {
    /// With less support than this, a standard error is not relied on.
    pub const LEAST_SUPPORT: f64 = 12.0;

    /// A sample of infinite variance seldom reaches `LEAST_SUPPORT` by luck, and is taken never to reach this.
    pub const FINITE_VARIANCE_SUPPORT: f64 = 100.0;

    pub const UNCOVERED: &str = "an outcome that is too rare to have been drawn may carry the mean";

    /// How many samples are sure to meet every outcome that matters. With fewer, a sample can be far off and not show it.
    pub fn samples_to_cover(&self) -> f64 {
        if self.rarest < 1.0 { LEAST_OCCURRENCES / self.rarest } else { 0.0 }
    }

    pub fn is_covered(&self) -> bool {
        self.samples as f64 >= self.samples_to_cover()
    }

    /// The distance, in standard errors, that the worst of the entries passes as seldom as one entry passes `z`.
    pub fn allowing_for_entries(&self, z: f64) -> f64 {
        (z * z + 2.0 * (self.values[0].entries.len() as f64).ln()).sqrt()
    }

    /// The distance, in standard errors, that chance does not reach. An uncertain variance widens it.
    pub fn critical_z(&self) -> f64 {
        self.allowing_for_entries(6.0) * (1.0 + 3.0 / self.support.sqrt())
    }

    pub fn is_finite(&self) -> bool {
        self.values.iter().chain(&self.errors).all(Array::all_finite)
    }

    /// Together with an independent estimate of the same thing.
    pub fn pooled(&self, other: &Estimate) -> Estimate {
        let samples = self.samples + other.samples;
        let [v, w] = [self, other].map(|part| part.samples as f64 / samples as f64);
        let both = |a: &[Array], b: &[Array], pool: &dyn Fn(f64, f64) -> f64| {
            a.iter().zip(b).map(|(a, b)| a.zipped(b, pool)).collect_vec()
        };
        let values = both(&self.values, &other.values, &|a, b| a + w * (b - a));
        let errors = both(&self.errors, &other.errors, &|a, b| (v * a).hypot(w * b));
        let whole = errors[0].peak().max(f64::MIN_POSITIVE);
        let inverse_support =
            |part: &Estimate, weight: f64| (weight * part.errors[0].peak() / whole).powi(4) / part.support;
        let support = (inverse_support(self, v) + inverse_support(other, w)).recip().min(self.support + other.support);
        let (rarest, has_open_tail) = (self.rarest.min(other.rarest), self.has_open_tail && other.has_open_tail);
        Estimate { samples, values, errors, support, rarest, has_open_tail }
    }
}

/// Steps that are the same in every sample, and those that are not.
struct Stage {
    fixed: Kernel,
    random: Arc<Kernel>,
}

impl Stage {
    fn new(program: &Program, outputs: &[Register], budget: &Budget) -> Fallible<Self> {
        let random = Kernel::new(program, outputs, |register| !program.is_random(register), budget)?;
        let constants = random.inputs.iter().map(|input| input.0).collect_vec();
        let known = |register| matches!(program.instruction(register), Instruction::Input(_) | Instruction::Mean(_));
        Ok(Self { fixed: Kernel::new(program, &constants, known, budget)?, random: Arc::new(random) })
    }

    fn constants(&self, known: &Known, perturbation: Option<Perturbation>, budget: &Budget) -> Fallible<Vec<Array>> {
        let inputs = self.fixed.inputs.iter().map(|(register, _)| known.values[register].clone()).collect_vec();
        let mut machine = Machine::new(&self.fixed, &inputs, 1, perturbation, budget);
        machine.run(&mut Seed(0).stream())?;
        Ok(machine.outputs(0))
    }
}

/// The inputs, and the averages so far.
struct Known {
    values: FxHashMap<Register, Array>,
    errors: FxHashMap<Register, Array>,
    support: f64,
    rarest: f64,
}

pub struct Estimator {
    /// Each with its `Facts::is_inexact_input`.
    inputs: Vec<(Register, Source, bool)>,
    /// Each round's averages, with the facts of what they are of.
    rounds: Vec<(Vec<(Register, Facts)>, Stage)>,
    outputs: Vec<Register>,
    last: Stage,
    /// Whether each output is a plain average or a constant.
    linear: bool,
    may_lack_variance: bool,
    budget: Budget,
}

impl Estimator {
    /// An estimator of the means of the outputs.
    pub fn of_means(mut program: Program, outputs: &[Register], budget: &Budget) -> Fallible<Self> {
        let means = outputs.iter().map(|&output| program.mean(output)).collect_vec();
        Self::new(program, means, budget)
    }

    pub fn new(mut program: Program, outputs: Vec<Register>, budget: &Budget) -> Fallible<Self> {
        let tail_probes = tail_probes(&mut program, &outputs);
        let (mut inputs, mut averages, mut may_lack_variance) = (Vec::new(), Vec::new(), false);
        for register in program.needed(&[outputs.as_slice(), &tail_probes].concat(), |_| false) {
            match program.instruction(register) {
                Instruction::Input(source) => inputs.push((register, source, program.facts(register).is_inexact_input)),
                Instruction::Mean(of) => averages.push((program.facts(of).round, (register, of))),
                step => may_lack_variance |= program.is_random(register) && step.outgrows_moments(),
            }
        }
        let mut rounds = Vec::new();
        for (_, round) in averages.into_iter().into_group_map().into_iter().sorted() {
            let stage = Stage::new(&program, &round.iter().map(|average| average.1).collect_vec(), budget)?;
            rounds.push((round.iter().map(|&(mean, of)| (mean, program.facts(of))).collect(), stage));
        }
        let plain = |&r: &Register| {
            program.facts(r).round == usize::from(matches!(program.instruction(r), Instruction::Mean(_)))
        };
        let (linear, last) = (outputs.iter().all(plain), Stage::new(&program, &outputs, budget)?);
        Ok(Self { inputs, rounds, outputs, last, linear, may_lack_variance, budget: budget.clone() })
    }

    /// The symbols whose values are taken from the point.
    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.inputs.iter().map(|input| input.1)
    }

    pub fn is_sampled(&self) -> bool {
        !self.rounds.is_empty()
    }

    /// Roughly the nanoseconds for each sample.
    pub fn sample_cost(&self) -> f64 {
        let once: f64 = self.rounds.iter().map(|(_, stage)| stage.random.cost + 2.0).sum();
        if self.linear { once } else { 2.0 * once }
    }

    /// Roughly the nanoseconds for an estimate.
    pub fn cost(&self, samples: u64) -> f64 {
        let stages = self.rounds.iter().map(|round| &round.1).chain([&self.last]);
        let once: f64 = stages.map(|stage| 3.0 * stage.fixed.cost + 100.0 * stage.fixed.steps.len() as f64 + 2e3).sum();
        samples as f64 * self.sample_cost() + if self.linear { once } else { REPETITIONS as f64 * once }
    }

    pub fn estimate(&self, point: &Point, seed: Seed, samples: u64) -> Fallible<Estimate> {
        let samples = if self.is_sampled() { samples.max(2) } else { 0 };
        let (values, known) = self.outcome(point, seed, samples, None)?;
        let errors = if self.linear {
            let error =
                |(output, value): (_, &Array)| known.errors.get(output).cloned().unwrap_or(value.mapped(|_| 0.0));
            self.outputs.iter().zip(&values).map(error).collect()
        } else {
            self.scatter(point, seed, samples, &values)?
        };
        let support = if self.linear { known.support } else { known.support.min(REPETITIONS as f64) };
        let has_open_tail = self.may_lack_variance && known.support < Estimate::FINITE_VARIANCE_SUPPORT;
        Ok(Estimate { samples, values, errors, support, rarest: known.rarest, has_open_tail })
    }

    /// The scatter of small repetitions about the whole estimate, which includes their bias, scaled to its size.
    fn scatter(&self, point: &Point, seed: Seed, samples: u64, values: &[Array]) -> Fallible<Vec<Array>> {
        let small = (samples / REPETITIONS).max(samples.min(64));
        let weight = (small as f64 / samples as f64 / REPETITIONS as f64).sqrt();
        let mut errors = values.iter().map(|value| value.mapped(|_| 0.0)).collect_vec();
        for repetition in 0..REPETITIONS {
            let (repeated, _) = self.outcome(point, seed.named("repetition").child(repetition), small, None)?;
            for ((error, value), repeated) in errors.iter_mut().zip(values).zip(&repeated) {
                *error = error.zipped(&value.zipped(repeated, |a, b| weight * (a - b)), f64::hypot);
            }
        }
        Ok(errors)
    }

    /// A bound on what an estimate from this many samples is off by, apart from its standard error.
    pub fn rounding(&self, point: &Point, seed: Seed, samples: u64) -> Fallible<Vec<Array>> {
        let few = if self.linear { 32 } else { 256 };
        let unseen = if self.is_sampled() { (3.0 / samples as f64).min(0.25) } else { 0.0 };
        let (plain, _) = self.outcome(point, seed, few, None)?;
        let mut bounds = plain.iter().map(|value| value.mapped(|entry| 1e-12 * entry.abs())).collect_vec();
        let mut peaks = vec![0.0; plain.len()];
        for run in 0..PERTURBED_RUNS {
            let (perturbed, _) = self.outcome(point, seed, few, Some((seed.named("rounding").child(run), unseen)))?;
            peaks.iter_mut().zip(&perturbed).for_each(|(peak, value)| *peak = value.peak().max(*peak));
            for ((bound, plain), perturbed) in bounds.iter_mut().zip(&plain).zip(&perturbed) {
                let moved =
                    plain.zipped(perturbed, |a, b| if (a - b).is_nan() { f64::INFINITY } else { (a - b).abs() });
                *bound = bound.zipped(&moved, |bound, moved| bound.max(SAFETY * moved));
            }
        }
        // A value that shrinks in every perturbed run has a rounding error as its divisor, so its true size is unknown.
        for ((bound, plain), peak) in bounds.iter_mut().zip(&plain).zip(peaks) {
            if peak < plain.peak() / 4.0 {
                *bound = bound.mapped(|_| f64::INFINITY);
            }
        }
        Ok(bounds)
    }

    /// Hands over `count` samples of the outputs. Averages inside them rest on `samples` each.
    pub fn draw(&self, point: &Point, seed: Seed, draws: Draws, mut take: impl FnMut(Vec<Array>)) -> Fallible<()> {
        let known = self.averages(point, seed, draws.samples, None)?;
        let constants = self.last.constants(&known, None, &self.budget)?;
        let batch = if draws.count == 1 { 1 } else { self.last.random.batch() };
        let mut machine = Machine::new(&self.last.random, &constants, batch, None, &self.budget);
        machine.spread = draws.spread;
        let mut stream = seed.named("draws").stream();
        for done in (0..draws.count).step_by(batch) {
            self.budget.check()?;
            machine.run(&mut stream)?;
            (0..batch.min(draws.count - done)).for_each(|sample| take(machine.outputs(sample)));
        }
        Ok(())
    }

    fn outcome(
        &self,
        point: &Point,
        seed: Seed,
        samples: u64,
        perturbation: Perturbing,
    ) -> Fallible<(Vec<Array>, Known)> {
        self.budget.check()?;
        let known = self.averages(point, seed, samples, perturbation)?;
        let constants = self.last.constants(&known, perturbation_of(perturbation, u64::MAX), &self.budget)?;
        let position = |output| self.last.random.inputs.partition_point(|input| input.0 < output);
        Ok((self.outputs.iter().map(|&output| constants[position(output)].clone()).collect(), known))
    }

    fn averages(&self, point: &Point, seed: Seed, samples: u64, perturbation: Perturbing) -> Fallible<Known> {
        let mut blurring = perturbation_of(perturbation, u64::MAX - 1);
        let value = |&(register, source, is_inexact): &(_, Source, bool)| {
            let mut value = source.value(point).clone();
            if let Some(blurring) = blurring.as_mut().filter(|_| is_inexact) {
                blurring.blur(&mut value);
            }
            (register, value)
        };
        let values = self.inputs.iter().map(value).collect();
        let mut known = Known { values, errors: FxHashMap::default(), support: f64::INFINITY, rarest: 1.0 };
        for (number, (averages, stage)) in (0..).zip(&self.rounds) {
            let inputs = stage.constants(&known, perturbation_of(perturbation, 2 * number), &self.budget)?;
            let (kernel, seed, budget) = (stage.random.clone(), seed.child(number), self.budget.clone());
            let sampler = Sampler {
                kernel,
                inputs,
                seed,
                samples,
                perturbation: perturbation.map(|(seed, unseen)| Perturbation::new(seed.child(2 * number + 1), unseen)),
                budget,
            };
            let (moments, rarities) = sampler.moments()?;
            for (&(register, facts), moments) in averages.iter().zip(moments) {
                known.rarest = known.rarest.min(rarest_event(&rarities, facts.discrete_degree));
                // A step that no sample has taken may still be taken.
                if facts.jumps && facts.heavy_tailed && moments.error.peak() == 0.0 {
                    known.rarest = 0.0;
                }
                known.support = if facts.unbounded { known.support.min(moments.support) } else { known.support };
                known.values.insert(register, moments.mean);
                known.errors.insert(register, moments.error);
            }
        }
        Ok(known)
    }
}

#[derive(Clone, Copy)]
pub struct Draws {
    pub count: usize,
    /// For each expectation inside.
    pub samples: u64,
    /// What every standard entry is multiplied by, where its law allows.
    pub spread: f64,
}

/// The seed of a perturbed run, and the probability of an event that the plain run may have missed.
type Perturbing = Option<(Seed, f64)>;

/// For a stage that draws nothing, and so misses no event.
fn perturbation_of(perturbing: Perturbing, stage: u64) -> Option<Perturbation> {
    perturbing.map(|(seed, _)| Perturbation::new(seed.child(stage), 0.0))
}

/// Averages of the heavy-tailed steps, taken only to measure their tails, which a larger term could hide.
fn tail_probes(program: &mut Program, outputs: &[Register]) -> Vec<Register> {
    let bounded = |register| matches!(program.instruction(register), Instruction::Indicator(..));
    let heavy_tailed = |&register: &Register| program.facts(register).heavy_tailed && program.is_random(register);
    let heavy_tailed =
        program.needed(outputs, bounded).into_iter().filter(heavy_tailed).take(MOST_TAIL_PROBES).collect_vec();
    let averaged = outputs.iter().all(|&output| !program.is_random(output));
    heavy_tailed.into_iter().filter(|_| averaged).map(|register| program.mean(register)).collect()
}
