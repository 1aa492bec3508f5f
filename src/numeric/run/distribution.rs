//! The laws that have a parameter, made ready to draw from.

use rand::RngExt;
use rand_distr::{ChiSquared, Poisson};

use super::variates;
use crate::compile::Variate;
use crate::point::Array;
use crate::stream::Stream;

/// Up to this rate, a Poisson law that is drawn from often is worth a table.
const LARGEST_TABULATED_RATE: f64 = 400.0;
/// How far rounding may take a parameter out of its range.
const OVERSHOOT: f64 = 1e-12;

/// So many independent variables, each of which has an outcome of this probability that may matter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rarity {
    pub probability: f64,
    pub variables: f64,
}

pub(super) struct Distribution {
    method: Method,
    /// The probability of the rarest outcome.
    pub rarest: f64,
}

enum Method {
    Constant(f64),
    Bernoulli(f64),
    Poisson(Poisson<f64>),
    /// With its degrees.
    ChiSquared(ChiSquared<f64>, f64),
    /// The numbers from 0 that are below this one.
    Uniform(f64),
    /// Values, and between each two the probability of all before. Searching them takes no branch, and for a few
    /// dozen is faster than the alias method.
    Table(Vec<f64>, Vec<f64>),
}

impl Distribution {
    /// Outside the range of the parameter, every draw is not a number.
    pub fn new(variate: Variate, parameter: &Array, is_reused: bool) -> Self {
        let (first, entries) = (coarse(parameter.entries[0]), parameter.entries.iter().copied());
        let distribution = match variate {
            _ if !parameter.all_finite() => None,
            Variate::Bernoulli => Self::bernoulli(first),
            Variate::Poisson => Self::poisson(first, is_reused),
            // With few degrees nearly every draw is nearly zero.
            Variate::ChiSquared => ChiSquared::new(first)
                .ok()
                .map(|law| Self { method: Method::ChiSquared(law, first), rarest: first.min(1.0) }),
            Variate::Index if first > 0.0 && entries.clone().all(|weight| coarse(weight) == first) => {
                let count = parameter.entries.len() as f64;
                Some(Self { method: Method::Uniform(count), rarest: count.recip() })
            }
            Variate::Index => Self::table((0..).map(f64::from).zip(entries)),
            _ => Self::table(entries.clone().zip(entries.skip(parameter.cols))),
        };
        distribution.unwrap_or(Self::constant(f64::NAN))
    }

    fn constant(value: f64) -> Self {
        Self { method: Method::Constant(value), rarest: 1.0 }
    }

    fn bernoulli(probability: f64) -> Option<Self> {
        match probability.min(1.0 - probability) {
            ..0.0 if probability.abs() > OVERSHOOT => None,
            ..=0.0 => Some(Self::constant(probability.round().abs())),
            rarest => Some(Self { method: Method::Bernoulli(probability), rarest }),
        }
    }

    fn poisson(rate: f64, is_reused: bool) -> Option<Self> {
        let method = if (-OVERSHOOT..=0.0).contains(&rate) {
            return Some(Self::constant(0.0));
        } else if is_reused && (0.0..LARGEST_TABULATED_RATE).contains(&rate) {
            let next = |&(count, weight): &(f64, f64)| Some((count + 1.0, weight * rate / (count + 1.0)));
            let atoms = std::iter::successors(Some((0.0, (-rate).exp())), next);
            Self::table(atoms.take_while(|&(count, weight)| count <= rate || weight > 1e-12))?.method
        } else {
            Method::Poisson(Poisson::new(rate).ok()?)
        };
        // To the power d, `rarest` is about the probability of a count of d, which a polynomial of that degree may
        // need.
        Some(Self { method, rarest: rate / (rate + 3.0) })
    }

    /// From values with their weights, of which none may be negative.
    fn table(atoms: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let (values, weights): (Vec<_>, Vec<_>) = atoms.filter(|atom| atom.1 != 0.0).unzip();
        let (least, total) = (weights.iter().copied().reduce(f64::min)?, weights.iter().sum::<f64>());
        let steps = weights[..weights.len() - 1].iter().scan(0.0, |sum, weight| {
            *sum += weight / total;
            Some(*sum)
        });
        (least > 0.0).then(|| Self { method: Method::Table(values, steps.collect()), rarest: least / total })
    }

    #[inline(always)]
    pub fn fill(&self, numbers: &mut [f64], stream: &mut Stream) {
        let mut local = stream.clone();
        match &self.method {
            Method::Constant(value) => numbers.fill(*value),
            Method::Bernoulli(probability) => {
                variates::fill_uniform(numbers, &mut local);
                numbers.iter_mut().for_each(|number| *number = f64::from(*number < *probability));
            }
            Method::Poisson(law) => numbers.fill_with(|| local.sample(law)),
            Method::ChiSquared(law, degrees) => fill_chi_squared(numbers, law, *degrees, &mut local),
            Method::Uniform(count) => {
                variates::fill_uniform(numbers, &mut local);
                numbers.iter_mut().for_each(|number| *number = (*number * count).floor());
            }
            Method::Table(values, steps) => {
                variates::fill_uniform(numbers, &mut local);
                numbers.iter_mut().for_each(|number| *number = values[steps.partition_point(|step| step < number)]);
            }
        }
        *stream = local;
    }
}

/// The method of Marsaglia and Tsang, on normal variates in bulk. The few that it rejects are drawn from `law`.
#[inline(always)]
fn fill_chi_squared(numbers: &mut [f64], law: &ChiSquared<f64>, degrees: f64, stream: &mut Stream) {
    if degrees < 2.0 {
        return numbers.fill_with(|| stream.sample(law));
    }
    let shape = degrees / 2.0 - 1.0 / 3.0;
    let slope = (9.0 * shape).sqrt().recip();
    variates::fill_normal(numbers, stream);
    for number in numbers {
        let (square, cube, uniform) = (number.powi(2), (1.0 + slope * *number).powi(3), stream.random::<f64>());
        let is_accepted =
            uniform < 1.0 - 0.0331 * square * square || uniform.ln() < square / 2.0 + shape * (1.0 - cube + cube.ln());
        *number = if is_accepted && cube > 0.0 { 2.0 * shape * cube } else { stream.sample(law) };
    }
}

/// To 12 digits. The method of drawing can change at a round parameter, and a perturbed run must draw the same.
fn coarse(parameter: f64) -> f64 {
    const DROPPED: u64 = (1 << 14) - 1;
    f64::from_bits(parameter.to_bits().wrapping_add(DROPPED / 2) & !DROPPED)
}

/// A polynomial of this degree that is not constant varies with at least about this probability.
pub(super) fn rarest_event(rarities: &[Rarity], degree: u32) -> f64 {
    let mut rarities = rarities.to_vec();
    rarities.sort_by(|a, b| a.probability.total_cmp(&b.probability));
    let mut left = f64::from(degree);
    let factor = |rarity: &Rarity| {
        let taken = rarity.variables.min(left);
        left -= taken;
        rarity.probability.powf(taken)
    };
    rarities.iter().map(factor).product()
}
