//! Estimates rounding error by random perturbation.
//!
//! A perturbed run changes every intermediate result by far more than rounding does. How much the outcome moves
//! then bounds what rounding can have done, whatever cancels or is badly conditioned on the way.

use rand::RngExt;

use crate::compile::{Function, Instruction, Variate};
use crate::point::Array;
use crate::special::Growth;
use crate::stream::{Seed, Stream};

/// The relative size of a perturbation: 256 times the unit roundoff.
const RELATIVE_SIZE: f64 = 128.0 * f64::EPSILON;
/// The product of two numbers above this does not underflow.
const TINY: f64 = 1e-150;

#[derive(Clone, Debug)]
pub(super) struct Perturbation {
    stream: Stream,
    seed: Seed,
    /// The probability of an event that the real sample may have missed.
    unseen: f64,
}

impl Perturbation {
    pub fn new(seed: Seed, unseen: f64) -> Self {
        Self { stream: seed.stream(), seed, unseen }
    }

    pub fn jitter(&mut self, numbers: &mut [f64]) {
        for number in numbers {
            *number *= 1.0 + RELATIVE_SIZE * self.stream.random_range(-1.0..1.0);
        }
    }

    /// Perturbs each entry but the zeros relative to the largest. In a frame, a projection or a complex matrix, a small
    /// entry may be what rounding left of larger ones.
    pub fn blur(&mut self, matrix: &mut Array) {
        let size = RELATIVE_SIZE * matrix.peak();
        for number in matrix.entries.iter_mut().filter(|number| **number != 0.0) {
            *number += size * self.stream.random_range(-1.0..1.0);
        }
    }

    /// Besides rounding, this covers the errors that a standard error cannot show.
    pub fn apply(&mut self, instruction: Instruction, numbers: &mut [f64]) {
        use Instruction::*;
        self.jitter(numbers);
        let unseen = |operand: usize| self.unseen * self.seed.child(operand as u64).stream().random::<f64>();
        let leave_out = |numbers: &mut [f64], is_lost: fn(f64) -> bool| {
            numbers.iter_mut().filter(|number| is_lost(**number)).for_each(|number| *number = f64::NAN)
        };
        match instruction {
            // The other outcome may be too rare to have been drawn.
            Indicator(a, _, b) => {
                let share = unseen(a.0 ^ (b.0 << 16));
                numbers.iter_mut().for_each(|number| *number += (1.0 - 2.0 * *number) * share);
            }
            // So may the other side of a kink. A root has one where it undoes a square, and a norm is a root.
            Apply(Function::Abs | Function::Sqrt, a) | Root(a) | Modulus(a, _) => {
                let factor = 1.0 + unseen(a.0);
                numbers.iter_mut().for_each(|number| *number *= factor);
            }
            // The truncation error of a finite difference shows when its stride changes.
            Apply(Function::Stride, _) => numbers.iter_mut().for_each(|number| *number *= 2.0),
            // An underflow is no small relative error, and a long product can bring it back to any size.
            Apply(function, _) if function.growth() == Growth::Exponential => leave_out(numbers, |it| !it.is_normal()),
            Draw { variate: Variate::ChiSquared, .. } => leave_out(numbers, |it| it < TINY),
            Scale(..) | Product(..) | Dot(..) | Determinant { .. } | Hadamard(..) => {
                leave_out(numbers, |it| it != 0.0 && it.abs() < TINY)
            }
            _ => {}
        }
    }
}
