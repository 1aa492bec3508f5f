//! Floating point that rounds far worse than the machine does. How far a result moves under it bounds the rounding
//! error of the plain one, wherever in the calculation terms cancel, and whatever magnifies that later.

use faer::c64;
use num_bigint::BigInt;

use super::{Enclosure, Matrix, Number};
use crate::budget::Budget;

/// The relative size of a perturbation: 256 times the unit roundoff.
const RELATIVE_SIZE: f64 = 128.0 * f64::EPSILON;
/// A result that ends in so many zero bits was not rounded.
const SPARE_BITS: u32 = 26;

/// What the machine gets exactly stays exact, so a rank or the edge of a domain is not lost. Each `RUN` rounds
/// in its own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perturbed<const RUN: u64>(pub c64);

impl<const RUN: u64> Perturbed<RUN> {
    /// The factor depends on the size alone, as rounding does. So a Hermitian matrix stays one.
    fn rounded(value: c64, is_exact: bool) -> Self {
        let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let share = mix(mix(value.l1_norm().to_bits()) ^ RUN) as i64 as f64 / i64::MAX as f64;
        Self(if is_exact { value } else { value * (1.0 + RELATIVE_SIZE * share) })
    }

    fn of_result(value: c64) -> Self {
        Self::rounded(value, [value.re, value.im].iter().all(|part| part.to_bits().trailing_zeros() >= SPARE_BITS))
    }
}

impl<const RUN: u64> Number for Perturbed<RUN> {
    fn integer(value: &BigInt) -> Self {
        Self::rounded(c64::integer(value), value.bits() <= f64::MANTISSA_DIGITS.into())
    }

    fn imaginary_unit() -> Self {
        Self(c64::I)
    }

    fn conjugate(&self) -> Self {
        Self(self.0.conj())
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    fn plus(&self, other: &Self) -> Self {
        let sum = self.0 + other.0;
        Self::rounded(sum, sum - self.0 == other.0 && sum - other.0 == self.0)
    }

    fn times(&self, Self(other): &Self) -> Self {
        let (product, is_real) = (self.0.times(other), self.0.im == 0.0 && other.im == 0.0);
        Self::rounded(product, is_real && self.0.re.mul_add(other.re, -product.re) == 0.0)
    }

    fn reciprocal(&self) -> Option<Self> {
        self.0.reciprocal().map(Self::of_result)
    }

    fn approximate(&self) -> c64 {
        self.0
    }

    fn enclosed(&self) -> Enclosure {
        self.0.enclosed()
    }

    fn from_enclosure(value: &Enclosure) -> Option<Self> {
        let is_exact = matches!(value, Enclosure::Exact(_));
        c64::from_enclosure(value).map(|it| if is_exact { Self::of_result(it) } else { Self::rounded(it, false) })
    }

    fn norm_of(matrix: &Matrix<Self>, budget: &Budget) -> Option<Self> {
        c64::norm_of(&matrix.map(Self::approximate), budget).map(Self::of_result)
    }

    /// The eigensolver's error is that of a change in the matrix, which a root magnifies near an eigenvalue 0.
    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>> {
        let root = c64::root(&matrix.map(|entry| Self::of_result(entry.0).0), budget)?;
        Some(root.map(|&entry| Self::of_result(entry)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `(x + y) - x - y`, which is 0.
    fn residue<T: Number>(x: T, y: T) -> f64 {
        x.plus(&y).plus(&x.negated()).plus(&y.negated()).approximate().re.abs()
    }

    #[test]
    fn what_is_rounded_moves_further_and_what_is_exact_stays() {
        let perturbed = |x: f64, y: f64| residue(Perturbed::<0>(x.into()), Perturbed(y.into()));
        let pairs = (1..=1000).map(|at| (f64::from(at).sqrt(), 0.1 / f64::from(at)));
        let missed = pairs.filter(|&(x, y)| perturbed(x, y) < residue(c64::from(x), c64::from(y)));
        assert!(missed.count() <= 10);
        assert!(perturbed(1.0, 1e-30) > 1e-30);
        assert_eq!(perturbed(3.0, 0.625), 0.0);
    }
}
