//! Haar means, at the small sizes too.
//!
//! The engine's result is the Weingarten sum, a rational function of a parameter that stands for the
//! number of rows. At a size below the order it has a pole, but on actual matrices of that size the polar
//! part is zero: it lies in the kernel of the pairings' Gram matrix. So the mean is the finite part.

use super::poles::poles;
use super::{Integrator, poles};
use crate::Exact;
use crate::algebra::Fraction;
use crate::diagram::Ensemble;
use crate::facts::{Is, Predicate};
use crate::form::Letter;

pub(super) fn over_haar(integrator: &mut Integrator, scalar: &Fraction, letter: Letter) -> Exact<Fraction> {
    let (parameter, shape) = (integrator.algebra.alphabet.formal(), integrator.algebra.alphabet.shape(&[letter]));
    let ensemble = if shape.cols.is_one() { Ensemble::Sphere { parameter } } else { Ensemble::Haar { parameter } };
    let mean = integrator.integrate(scalar, letter, ensemble)?;
    for (pole, order) in poles(&mean, parameter).into_iter().filter(|pole| pole.0 > 0) {
        if shape.rows.as_literal() == Some(pole) {
            return poles::laurent_coefficient(integrator.algebra, &mean, parameter, (pole, order), order);
        }
        integrator.require(Predicate::of_size(&(&shape.rows + -pole), Is::Regular));
    }
    let rows = integrator.algebra.alphabet.size(&shape.rows);
    integrator.algebra.put(&mean, parameter, rows)
}
