//! Haar means, at the small sizes too.
//!
//! The engine's result is the Weingarten sum, a rational function of a parameter that stands for the
//! number of rows. At a size below the order it has a pole, but on real matrices of that size the polar
//! part is zero: it lies in the kernel of the pairings' Gram matrix. So the mean is the finite part.

use super::Integrator;
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::exact::Exact;
use crate::exact::diagram::Ensemble;
use crate::exact::form::Letter;
use crate::exact::need::Need;

/// The poles of a mean in its ensemble's parameter, each with its order.
pub(super) fn poles(mean: &Fraction, parameter: Atom) -> Vec<(i64, u32)> {
    let at_zero = mean.numerator().content().0.exponent(parameter).min(0).unsigned_abs();
    let others = mean.factors().iter().filter_map(|(factor, order)| {
        let pole = Polynomial::atom(parameter).plus(&factor.negated()).as_constant()?;
        Some((i64::try_from(pole).ok()?, *order))
    });
    others.chain([(0, at_zero)]).filter(|pole| pole.1 > 0).collect()
}

impl Integrator<'_> {
    pub(super) fn over_haar(&mut self, scalar: &Fraction, letter: Letter) -> Exact<Fraction> {
        let (parameter, shape) = (self.algebra.alphabet.formal(), self.algebra.alphabet.shape(&[letter]));
        let ensemble = if shape.cols.is_one() { Ensemble::Sphere { parameter } } else { Ensemble::Haar { parameter } };
        let mean = self.integrate(scalar, letter, ensemble)?;
        for (pole, order) in poles(&mean, parameter).into_iter().filter(|pole| pole.0 > 0) {
            if shape.rows.as_literal() == Some(pole) {
                return self.laurent_coefficient(&mean, parameter, (pole, order), order);
            }
            self.needs.push(Need::Except(&shape.rows + -pole));
        }
        let rows = self.algebra.alphabet.size(&shape.rows);
        self.algebra.put(&mean, parameter, rows)
    }

    /// The coefficient that comes `skip` places after the first in the expansion at a pole.
    pub(super) fn laurent_coefficient(
        &mut self,
        mean: &Fraction,
        parameter: Atom,
        (pole, order): (i64, u32),
        skip: u32,
    ) -> Exact<Fraction> {
        let budget = self.algebra.budget.clone();
        let distance = Fraction::atom(parameter).minus(&Fraction::integer(pole), &budget)?;
        let mut regular = mean.times(&distance.pow(order, &budget)?, &budget)?;
        for step in 1..=skip {
            let share = self.algebra.reciprocal(&Fraction::integer(step))?;
            regular = regular.derivative(parameter, &budget)?.times(&share, &budget)?;
        }
        self.algebra.put(&regular, parameter, Fraction::integer(pole))
    }
}
