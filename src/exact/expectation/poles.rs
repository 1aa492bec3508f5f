//! The poles of a mean in the parameter of its ensemble, and its expansion at one.

use crate::Exact;
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::normal::Algebra;

/// Each with its order.
pub(super) fn poles(mean: &Fraction, parameter: Atom) -> Vec<(i64, u32)> {
    let at_zero = mean.numerator().content().0.exponent(parameter).min(0).unsigned_abs();
    let others = mean.factors().iter().filter_map(|(factor, order)| {
        let pole = Polynomial::atom(parameter).plus(&factor.negated()).as_constant()?;
        Some((i64::try_from(pole).ok()?, *order))
    });
    others.chain([(0, at_zero)]).filter(|pole| pole.1 > 0).collect()
}

/// The coefficient that comes `skip` places after the first in the expansion at a pole.
pub(super) fn laurent_coefficient(
    algebra: &mut Algebra,
    mean: &Fraction,
    parameter: Atom,
    (pole, order): (i64, u32),
    skip: u32,
) -> Exact<Fraction> {
    let budget = algebra.budget.clone();
    let distance = Fraction::atom(parameter).minus(&Fraction::integer(pole), &budget)?;
    let mut regular = mean.times(&distance.pow(order, &budget)?, &budget)?;
    for step in 1..=skip {
        let share = algebra.reciprocal(&Fraction::integer(step))?;
        regular = regular.derivative(parameter, &budget)?.times(&share, &budget)?;
    }
    algebra.put(&regular, parameter, Fraction::integer(pole))
}
