//! Whether the sides of an inequality are of a kind that is ordered.

use crate::point::Array;
use crate::run::Estimate;
use crate::{Fallible, refuse};

/// `noise` bounds what chance and rounding do to the difference.
pub(super) fn check_symmetric(difference: &Array, noise: f64) -> Fallible<()> {
    if difference.rows != difference.cols || difference.zipped(&difference.flipped(), |a, b| a - b).peak() > 2.0 * noise
    {
        return refuse("only symmetric matrices are ordered, and the difference of the sides is not symmetric");
    }
    Ok(())
}

/// Checks that each packed output is Hermitian. Each part of each entry has its own bound, so a small imaginary part
/// beside a large real one is seen.
pub(super) fn check_hermitian(estimate: &Estimate, rounding: &[Array]) -> Fallible<()> {
    let is_hermitian = |((value, error), rounding): ((&Array, &Array), &Array)| {
        let noise = error.zipped(rounding, |error, rounding| estimate.critical_z() * error + rounding);
        let is_mirrored = |row, col| {
            let defect = value.complex_entry(row, col) - value.complex_entry(col, row).conj();
            let allowed = noise.complex_entry(row, col) + noise.complex_entry(col, row);
            defect.re.abs() <= allowed.re && defect.im.abs() <= allowed.im
        };
        value.rows == 2 * value.cols && (0..value.cols).all(|row| (0..=row).all(|col| is_mirrored(row, col)))
    };
    match estimate.values.iter().zip(&estimate.errors).zip(rounding).all(is_hermitian) {
        true => Ok(()),
        false => refuse("only real numbers and Hermitian matrices are ordered, and a side is neither"),
    }
}
