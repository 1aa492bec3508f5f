//! The operator norm of an exact matrix. Floating point proposes it, and exact tests of definiteness enclose it.

use faer::c64;
use num_rational::BigRational;

use super::{Enclosure, Interval, Matrix, Number, Surd};
use crate::budget::Budget;

/// A squared norm that is a fraction is looked for over these.
const DENOMINATORS: [u64; 2] = [1, 2520 * 2520];
const RELATIVE_ERROR: f64 = 1e-12;

impl Matrix<Surd> {
    pub(super) fn enclosed_norm(&self, budget: &Budget) -> Option<Enclosure> {
        let (gram, estimate) =
            (self.times(&self.adjoint(), budget)?, c64::norm_of(&self.map(Surd::approximate), budget)?.re.powi(2));
        let is_bound = |square: &Surd, is_strict| {
            Matrix::identity(gram.rows()).scaled(square).minus(&gram).is_semidefinite(is_strict, budget)
        };
        let rounded = DENOMINATORS.iter().filter_map(|&below| {
            Some(Surd::from(
                BigRational::from_float((estimate * below as f64).round())? / num_bigint::BigInt::from(below),
            ))
        });
        let is_near = |square: &Surd| (square.approximate().re - estimate).abs() <= RELATIVE_ERROR * estimate;
        for square in (0..gram.rows()).map(|at| gram[(at, at)].clone()).chain(rounded).filter(is_near) {
            if is_bound(&square, false)? && !is_bound(&square, true)? {
                return Some(Enclosure::root(&Matrix::scalar(square.enclosed()), budget)?.trace());
            }
        }
        let (middle, error) = (BigRational::from_float(estimate)?, BigRational::from_float(RELATIVE_ERROR * estimate)?);
        (is_bound(&(&middle + &error).into(), false)? && !is_bound(&(&middle - &error).into(), true)?).then_some(())?;
        Some(Interval::from(&middle).widened(&Interval::from(&error)).sqrt()?.into())
    }
}
