//! The smooth functions of a real number that are one step of a program. What is undefined is not a number.

use std::f64::consts::PI;

use crate::model::Function;

/// Rounding may take a cosine this far beyond 1.
const OVERSHOOT: f64 = 1e-12;

pub(super) struct Special {
    pub value: fn(f64) -> f64,
    /// Where an addition costs about 0.3.
    pub cost: f64,
    growth: Growth,
}

/// What a function does to the tails of its argument.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Growth {
    /// No faster than a polynomial.
    Polynomial,
    Poles,
    Exponential,
}

/// Nothing for those that the compiler writes in other steps.
pub(super) fn special(function: Function) -> Option<Special> {
    use Function::*;
    Some(match function {
        Gamma => Special { value: |x| libm::tgamma(off_poles(x)), cost: 60.0, growth: Growth::Exponential },
        Digamma => Special { value: |x| digamma(off_poles(x)), cost: 60.0, growth: Growth::Poles },
        Arcsin => Special { value: |x| cosine(x).asin(), cost: 5.0, growth: Growth::Polynomial },
        Arccos => Special { value: |x| cosine(x).acos(), cost: 5.0, growth: Growth::Polynomial },
        Exp | Log | Abs | Relu | Sign | Step | Determinant | OpNorm => return None,
    })
}

/// A function that `special` does not have counts as polynomial.
pub(super) fn growth(function: Function) -> Growth {
    special(function).map_or(Growth::Polynomial, |special| special.growth)
}

fn cosine(x: f64) -> f64 {
    if x.abs() > 1.0 + OVERSHOOT { f64::NAN } else { x.clamp(-1.0, 1.0) }
}

fn off_poles(x: f64) -> f64 {
    if x <= 0.0 && x.fract() == 0.0 { f64::NAN } else { x }
}

/// Reflected to a positive argument, and raised to where Stirling's series holds every digit.
fn digamma(x: f64) -> f64 {
    /// The Bernoulli numbers of even order, each over its order.
    const SERIES: [f64; 7] =
        [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0, 1.0 / 12.0];
    if x < 0.0 {
        return digamma(1.0 - x) - PI / (PI * (x - x.round())).tan();
    }
    let steps = (12.0 - x).ceil().max(0.0);
    let (far, passed) = (x + steps, (0..steps as u32).map(|step| (x + f64::from(step)).recip()).sum::<f64>());
    let tail = SERIES.iter().rfold(0.0, |sum, coefficient| (sum + coefficient) / (far * far));
    far.ln() - 0.5 / far - tail - passed
}
