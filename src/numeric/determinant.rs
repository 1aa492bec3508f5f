//! The determinant of a single matrix, from the pivots of faer's LU.

use faer::{Mat, c64};

use crate::point::Array;

/// A determinant counts as positive if its angle is below this.
const ROUNDED_ANGLE: f64 = 1e-9;

impl Array {
    /// Of a square matrix, or in two parts of a packed complex one. It is not a number if it leaves the range.
    pub(super) fn determinant(&self) -> Array {
        let factors = self.determinant_factors();
        let value = match factors.iter().product::<c64>() {
            _ if factors.contains(&c64::ZERO) => c64::ZERO,
            product if product.norm().is_normal() => product,
            _ => c64::new(f64::NAN, f64::NAN),
        };
        Array::tabulate(self.rows / self.cols, 1, |part, _| [value.re, value.im][part])
    }

    /// It is not a number unless the determinant is positive.
    pub(super) fn log_determinant(&self) -> f64 {
        let factors = self.determinant_factors();
        let phase: c64 = factors.iter().map(|factor| factor / factor.norm()).product();
        let is_positive = phase.re > 0.0 && phase.im.abs() < ROUNDED_ANGLE;
        if is_positive { factors.iter().map(|factor| factor.norm().ln()).sum() } else { f64::NAN }
    }

    /// The pivots and the sign of their order. After a pivot that is zero, the others mean nothing.
    fn determinant_factors(&self) -> Vec<c64> {
        let size = self.cols;
        if !self.all_finite() {
            return vec![f64::NAN.into()];
        }
        let (mut factors, sign): (Vec<c64>, _) = if self.rows == size {
            let lu = self.view().partial_piv_lu();
            ((0..size).map(|at| lu.U()[(at, at)].into()).collect(), sign_of(lu.P().arrays().0))
        } else {
            let lu = Mat::from_fn(size, size, |row, col| self.complex_entry(row, col)).partial_piv_lu();
            ((0..size).map(|at| lu.U()[(at, at)]).collect(), sign_of(lu.P().arrays().0))
        };
        factors.push(sign.into());
        factors
    }
}

fn sign_of(permutation: &[usize]) -> f64 {
    let (mut images, mut sign) = (permutation.to_vec(), 1.0);
    for at in 0..images.len() {
        while images[at] != at {
            let image = images[at];
            images.swap(at, image);
            sign = -sign;
        }
    }
    sign
}
