//! The numbers at which a closed form is evaluated: exact for a witness, floating for a cross-check.

use faer::c64;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::{Enclosure, Matrix, Surd};
use crate::budget::Budget;

pub trait Number: Clone + PartialEq {
    fn integer(value: &BigInt) -> Self;
    fn imaginary_unit() -> Self;
    fn conjugate(&self) -> Self;
    fn is_zero(&self) -> bool;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// Nothing for zero, or if it costs too much.
    fn reciprocal(&self) -> Option<Self>;
    fn approximate(&self) -> c64;
    /// The positive semidefinite root of a Hermitian matrix, if this type holds it.
    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>>;
    fn enclosed(&self) -> Enclosure;
    /// Nothing if this type cannot stand for it.
    fn from_enclosure(value: &Enclosure) -> Option<Self>;

    /// The largest singular value, if this type holds it.
    fn norm_of(matrix: &Matrix<Self>, budget: &Budget) -> Option<Self> {
        Self::from_enclosure(&matrix.try_map(|entry| Surd::from_enclosure(&entry.enclosed()))?.enclosed_norm(budget)?)
    }

    /// About how many steps it takes to multiply by it.
    fn cost(&self) -> usize {
        1
    }

    fn small(value: i64) -> Self {
        Self::integer(&value.into())
    }

    fn negated(&self) -> Self {
        self.times(&Self::small(-1))
    }

    /// The real and the imaginary part.
    fn parts(&self) -> Option<[Self; 2]> {
        let real = self.plus(&self.conjugate()).times(&Self::small(2).reciprocal()?);
        let imaginary = real.plus(&self.negated()).times(&Self::imaginary_unit());
        Some([real, imaginary])
    }

    fn pow(&self, exponent: i32) -> Option<Self> {
        match exponent {
            0 => Some(Self::small(1)),
            1 => Some(self.clone()),
            ..0 => self.reciprocal()?.pow(-exponent),
            _ if exponent % 2 == 0 => self.times(self).pow(exponent / 2),
            _ => Some(self.pow(exponent - 1)?.times(self)),
        }
    }
}

impl Number for c64 {
    fn integer(value: &BigInt) -> Self {
        value.to_f64().unwrap_or(f64::NAN).into()
    }

    fn imaginary_unit() -> Self {
        Self::I
    }

    fn conjugate(&self) -> Self {
        self.conj()
    }

    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    /// Real numbers stay real where they overflow.
    fn times(&self, other: &Self) -> Self {
        if self.im == 0.0 && other.im == 0.0 { (self.re * other.re).into() } else { self * other }
    }

    fn reciprocal(&self) -> Option<Self> {
        (!self.is_zero()).then(|| if self.im == 0.0 { self.re.recip().into() } else { self.finv() })
    }

    fn approximate(&self) -> c64 {
        *self
    }

    fn enclosed(&self) -> Enclosure {
        match [self.re, self.im].map(|part| BigRational::from_float(part).map(Surd::from)) {
            [Some(real), Some(imaginary)] => Enclosure::Exact(real.plus(&imaginary.times(&Surd::imaginary_unit()))),
            _ => Enclosure::Unknown,
        }
    }

    fn from_enclosure(value: &Enclosure) -> Option<Self> {
        Some(value.approximate())
    }

    fn norm_of(matrix: &Matrix<Self>, _: &Budget) -> Option<Self> {
        matrix.entries().iter().all(|entry| entry.is_finite()).then_some(())?;
        let gram = matrix.times(&matrix.adjoint(), &Budget::ample())?;
        let gram = faer::Mat::from_fn(gram.rows(), gram.rows(), |i, j| gram[(i, j)]);
        Some(gram.self_adjoint_eigen(faer::Side::Lower).ok()?.S()[gram.nrows() - 1].re.max(0.0).sqrt().into())
    }

    fn root(matrix: &Matrix<Self>, _: &Budget) -> Option<Matrix<Self>> {
        let (size, is_real) = (matrix.rows(), matrix.entries().iter().all(|entry| entry.im == 0.0));
        let eigen = faer::Mat::from_fn(size, size, |i, j| matrix[(i, j)]).self_adjoint_eigen(faer::Side::Lower).ok()?;
        let (vectors, value) = (eigen.U(), |k: usize| eigen.S()[k].re);
        // The eigenvalues come in increasing order. Rounding may push a zero one just below zero.
        if value(0) < -1e-10 * value(size - 1).abs() {
            return None;
        }
        let entry = |i, j| {
            let entry: c64 =
                (0..size).map(|k| vectors[(i, k)] * value(k).max(0.0).sqrt() * vectors[(j, k)].conj()).sum();
            if is_real { entry.re.into() } else { entry }
        };
        Some(Matrix::from_fn(size, size, entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symmetric(diagonal: f64, off: f64) -> Matrix<c64> {
        Matrix::from_fn(2, 2, |i, j| if i == j { diagonal } else { off }.into())
    }

    #[test]
    fn zero_has_a_root_in_floating_point_and_an_indefinite_matrix_has_none() {
        let root = |matrix| c64::root(&matrix, &Budget::ample());
        assert_eq!(root(symmetric(0.0, 0.0)), Some(Matrix::zero(2, 2)));
        assert_eq!(root(symmetric(1.0, 2.0)), None);
    }

    #[test]
    fn an_inverse_that_may_come_from_rounding_is_not_clear() {
        let is_clear = |matrix: Matrix<c64>| matrix.is_clearly_inverted_by(&matrix.inverse(&Budget::ample()).unwrap());
        assert!(is_clear(symmetric(2e-12, 1e-12)));
        assert!(!is_clear(symmetric(1.0, 1.0 - 1e-11)));
    }

    #[test]
    fn a_pivot_that_may_come_from_rounding_gives_no_pseudo_inverse() {
        let at_full_rank = |matrix: Matrix<c64>| matrix.pseudo_inverse(2, &Budget::ample());
        assert_eq!(at_full_rank(symmetric(2.0, 0.0)), Some(symmetric(0.5, 0.0)));
        let row = [0.1, 0.7];
        for nudge in 1..20 {
            let rank_one = Matrix::from_fn(2, 2, |i, j| c64::new(row[i] * f64::from(nudge) * row[j], 0.0));
            assert_eq!(at_full_rank(rank_one), None);
        }
    }
}
