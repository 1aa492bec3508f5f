//! Whether a polynomial in one variable stays positive on an interval, by Sturm's theorem.

use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

use crate::budget::{Budget, Exhausted};

/// By rising powers, the last of which is not zero.
type Coefficients = Vec<BigRational>;

/// On a closed interval. An absent end is infinite.
pub fn is_positive_between(
    coefficients: &[BigInt],
    low: Option<BigRational>,
    high: Option<BigRational>,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let polynomial = trimmed(coefficients.iter().cloned().map(BigRational::from).collect());
    let slope = polynomial.iter().zip(0u32..).skip(1).map(|(value, power)| value * BigInt::from(power)).collect();
    let (mut chain, mut next): (_, Coefficients) = (vec![polynomial], slope);
    while !next.is_empty() {
        let bits = next.iter().map(|value| value.numer().bits() + value.denom().bits()).sum::<u64>();
        budget.spend(next.len() * (1 + bits as usize / 64))?;
        let after = remainder(chain[chain.len() - 1].clone(), &next).into_iter().map(|value| -value).collect();
        chain.push(std::mem::replace(&mut next, after));
    }
    let signs = |end: &Option<BigRational>, is_low: bool| {
        let value = |polynomial: &Coefficients| match (end, polynomial.last()) {
            (None, Some(lead)) if is_low && polynomial.len().is_multiple_of(2) => -lead,
            (None, Some(lead)) => lead.clone(),
            (_, None) => BigRational::zero(),
            (Some(end), _) => polynomial.iter().rev().fold(BigRational::zero(), |sum, next| sum * end + next),
        };
        chain.iter().map(|polynomial| value(polynomial).signum()).collect_vec()
    };
    let ends = [signs(&low, true), signs(&high, false)];
    let runs = ends.iter().map(|signs| signs.iter().filter(|sign| !sign.is_zero()).dedup().count());
    Ok(ends.iter().all(|signs| signs[0].is_positive()) && runs.into_iter().all_equal())
}

fn trimmed(mut polynomial: Coefficients) -> Coefficients {
    while polynomial.pop_if(|lead| lead.is_zero()).is_some() {}
    polynomial
}

fn remainder(mut dividend: Coefficients, divisor: &Coefficients) -> Coefficients {
    while let Some(shift) = dividend.len().checked_sub(divisor.len()) {
        let factor = &dividend[dividend.len() - 1] / &divisor[divisor.len() - 1];
        dividend[shift..].iter_mut().zip(divisor).for_each(|(value, other)| *value -= &factor * other);
        dividend = trimmed(dividend);
    }
    dividend
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_positive(coefficients: &[i64], low: Option<i64>, high: Option<i64>) -> bool {
        let [low, high] = [low, high].map(|end| end.map(|end| BigRational::from_integer(end.into())));
        let coefficients = coefficients.iter().map(|&value| value.into()).collect_vec();
        is_positive_between(&coefficients, low, high, &Budget::ample()).unwrap()
    }

    #[test]
    fn a_narrow_dip_and_a_double_root_are_seen() {
        // (1000 x - 1500)^2, plus or minus 1.
        assert!(is_positive(&[2_250_001, -3_000_000, 1_000_000], None, None));
        assert!(!is_positive(&[2_249_999, -3_000_000, 1_000_000], Some(1), Some(2)));
        assert!(!is_positive(&[2_250_000, -3_000_000, 1_000_000], Some(1), None));
        assert!(is_positive(&[2_249_999, -3_000_000, 1_000_000], Some(2), None));
        assert!(!is_positive(&[1, 0, 0, 1], None, Some(0)) && is_positive(&[1, 0, 0, 1], Some(0), None));
        assert!(!is_positive(&[0], None, None) && !is_positive(&[-1], Some(0), Some(1)));
    }
}
