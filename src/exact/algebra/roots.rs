//! The real roots of a polynomial in one atom, located between whole numbers.

use itertools::Itertools;
use num_bigint::{BigInt, Sign};
use num_rational::BigRational;
use num_traits::{Signed, Zero};

use super::Polynomial;

/// The work grows with the cube of the degree, and with the square of a coefficient's length.
const HIGHEST_DEGREE: usize = 40;
const MOST_BITS: u64 = 4096;

/// Coefficients by rising power.
pub struct Univariate(Vec<BigInt>);

impl Polynomial {
    /// The polynomial divided by its lowest power. Nothing if it is zero, has several atoms, or is too large to search.
    pub fn univariate(&self) -> Option<Univariate> {
        self.atoms().into_iter().at_most_one().ok()?;
        let (highest, lowest) = (self.terms().first()?.0.degree(), self.terms().last()?.0.degree());
        let degree = usize::try_from(highest - lowest).ok().filter(|&degree| degree <= HIGHEST_DEGREE)?;
        let mut coefficients = vec![BigInt::ZERO; degree + 1];
        self.terms().iter().for_each(|term| coefficients[(term.0.degree() - lowest) as usize] = term.1.clone());
        Univariate(coefficients).moderate()
    }

    /// The rational roots other than zero, of a polynomial in one atom.
    pub fn rational_roots(&self) -> Option<Vec<BigRational>> {
        // A rational root times the leading coefficient is whole.
        let polynomial = self.univariate()?;
        let lead = polynomial.0.last()?.abs();
        let stretched = polynomial.stretched(&lead)?;
        let roots = stretched.near_roots().into_iter().filter(|place| stretched.sign_at(place) == Sign::NoSign);
        Some(roots.map(|place| BigRational::new(place, lead.clone())).collect())
    }
}

impl Univariate {
    fn moderate(self) -> Option<Self> {
        self.0.iter().all(|coefficient| coefficient.bits() <= MOST_BITS).then_some(self)
    }

    /// The polynomial whose roots are `factor` times these.
    pub fn stretched(&self, factor: &BigInt) -> Option<Self> {
        Self(self.0.iter().zip((0..self.0.len() as u32).rev()).map(|(value, lack)| value * factor.pow(lack)).collect())
            .moderate()
    }

    pub fn sign_at(&self, place: &BigInt) -> Sign {
        self.0.iter().rev().fold(BigInt::zero(), |value, coefficient| value * place + coefficient).sign()
    }

    /// Whole numbers in rising order. Each real root is one of them, or lies between two that are adjacent.
    pub fn near_roots(&self) -> Vec<BigInt> {
        if self.0.len() < 2 {
            return Vec::new();
        }
        // Between the roots of its derivative, a polynomial is monotone.
        let mut places =
            Self(self.0.iter().zip(0u32..).skip(1).map(|(value, power)| value * power).collect()).near_roots();
        // Fujiwara's bound, for a leading coefficient of at least 1. It holds the roots of the derivative too.
        let bits = self.0.iter().rev().zip(0..).skip(1).map(|(value, lack)| value.bits().div_ceil(lack)).max();
        let bound: BigInt = (BigInt::from(2) << bits.unwrap_or(0)) + 2;
        let ends = [-&bound].into_iter().chain(places.clone()).chain([bound]);
        for (mut low, mut high) in ends.tuple_windows() {
            let sign = self.sign_at(&low);
            if sign == self.sign_at(&high) || sign == Sign::NoSign {
                continue;
            }
            while &high - &low > 1.into() {
                let middle: BigInt = (&low + &high) >> 1;
                if self.sign_at(&middle) == sign { low = middle } else { high = middle }
            }
            places.extend([low, high]);
        }
        places.into_iter().sorted().dedup().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::{Atom, Monomial};
    use crate::budget::Budget;

    #[test]
    fn roots_are_found_however_far_or_close() {
        let linear = |slope: i64, offset: i64| {
            Polynomial::term(Monomial::power(Atom(0), 1), slope).plus(&Polynomial::constant(offset))
        };
        let irrational = Polynomial::term(Monomial::power(Atom(0), 2), 1).plus(&Polynomial::constant(-200));
        let factors = [linear(1, -1_000_000), linear(1, -1_000_000), linear(100, -1), linear(50, -1), linear(1, 3)];
        let product =
            factors.iter().fold(irrational, |product, factor| product.times(factor, &Budget::ample()).unwrap());
        let roots = product.rational_roots().unwrap().iter().map(ToString::to_string).join(" ");
        assert_eq!(roots, "-3 1/100 1/50 1000000");
        let places = product.univariate().unwrap().near_roots();
        assert!([-15, -14, 14, 15].iter().all(|&place| places.contains(&place.into())));
        // Its root lies past each coefficient's own root.
        let far = Univariate([-63, -15, -3, 1].map(BigInt::from).into());
        assert!([6, 7].iter().all(|&place| far.near_roots().contains(&place.into())));
    }
}
