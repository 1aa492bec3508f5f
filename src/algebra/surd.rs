//! Sums of rational multiples of square roots of integers, in which equality is exact.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{Matrix, Number};
use crate::budget::Budget;

const MOST_PRIMES: usize = 7;

/// Trial division up to here factors every radicand below its square.
const LARGEST_TRIAL: u64 = 1 << 16;

/// The coefficient of each root, named by the distinct primes under it. None is zero.
/// Such roots are linearly independent, so equal numbers have equal forms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Surd(BTreeMap<Vec<u64>, BigRational>);

/// Writes a positive integer as a square times distinct primes, unless it is too hard to factor.
pub(crate) fn split_square(value: &BigInt) -> Option<(BigInt, Vec<u64>)> {
    let (mut rest, mut root, mut primes) = (value.clone(), BigInt::one(), Vec::new());
    for trial in 2..LARGEST_TRIAL {
        if trial == 2 && rest.sqrt().pow(2) == rest {
            return Some((rest.sqrt(), primes));
        }
        if BigInt::from(trial * trial) > rest {
            primes.extend(rest.to_u64().filter(|&prime| prime > 1));
            return Some((root, primes));
        }
        while (&rest % (trial * trial)).is_zero() {
            (rest, root) = (rest / (trial * trial), root * trial);
        }
        if (&rest % trial).is_zero() {
            rest /= trial;
            primes.push(trial);
        }
    }
    (rest.sqrt().pow(2) == rest).then(|| (root * rest.sqrt(), primes))
}

impl From<BigRational> for Surd {
    fn from(value: BigRational) -> Self {
        Self::term(Vec::new(), value)
    }
}

impl Surd {
    fn term(primes: Vec<u64>, value: BigRational) -> Self {
        Self([(primes, value)].into_iter().filter(|term| !term.1.is_zero()).collect())
    }

    fn add(&mut self, primes: Vec<u64>, value: BigRational) {
        let sum = match self.0.remove(&primes) {
            // Whole numbers are the usual case, and need no gcd.
            Some(own) if own.is_integer() && value.is_integer() => (own.numer() + value.numer()).into(),
            Some(own) => own + value,
            None => value,
        };
        if !sum.is_zero() {
            self.0.insert(primes, sum);
        }
    }

    pub fn as_rational(&self) -> Option<BigRational> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().next().cloned().unwrap_or_else(BigRational::zero))
    }

    /// The sign, unless the terms cancel too closely for floating point to tell.
    pub fn sign(&self) -> Option<Ordering> {
        if let Ok(only) = self.0.values().at_most_one() {
            return Some(only.map_or(Ordering::Equal, |value| value.numer().cmp(&BigInt::zero())));
        }
        let scale: f64 = self.approximate_terms().map(f64::abs).sum();
        self.approximate().partial_cmp(&0.0).filter(|_| self.approximate().abs() > 1e-9 * scale)
    }

    fn approximate_terms(&self) -> impl Iterator<Item = f64> + '_ {
        let root = |primes: &[u64]| primes.iter().map(|&prime| (prime as f64).sqrt()).product::<f64>();
        self.0.iter().map(move |(primes, value)| value.to_f64().unwrap_or(f64::NAN) * root(primes))
    }

    fn sqrt(&self) -> Option<Self> {
        let value = self.as_rational().filter(|value| !value.is_negative())?;
        let (root, primes) = split_square(&(value.numer() * value.denom()))?;
        Some(Self::term(primes, BigRational::new(root, value.denom().clone())))
    }
}

impl Number for Surd {
    fn integer(value: &BigInt) -> Self {
        BigRational::from(value.clone()).into()
    }

    fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        other.0.iter().for_each(|(primes, value)| sum.add(primes.clone(), value.clone()));
        sum
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for ((p, a), (q, b)) in self.0.iter().cartesian_product(&other.0) {
            let mut value = if a.is_integer() && b.is_integer() { (a.numer() * b.numer()).into() } else { a * b };
            let mut primes = Vec::new();
            for (count, &prime) in p.iter().merge(q).dedup_with_count() {
                if count.is_odd() { primes.push(prime) } else { value *= BigInt::from(prime) }
            }
            product.add(primes, value);
        }
        product
    }

    /// Multiplying by a conjugate clears one prime at a time. That doubles the terms, so too many primes give nothing.
    fn reciprocal(&self) -> Option<Self> {
        if self.0.len() > 1 && self.0.keys().flatten().unique().count() > MOST_PRIMES {
            return None;
        }
        let Some(prime) = self.0.keys().flatten().next() else {
            return self.0.values().next().map(|value| value.recip().into());
        };
        let flipped =
            self.0.iter().map(|(p, value)| (p.clone(), if p.contains(prime) { -value } else { value.clone() }));
        let conjugate = Self(flipped.collect());
        Some(conjugate.times(&self.times(&conjugate).reciprocal()?))
    }

    fn approximate(&self) -> f64 {
        self.approximate_terms().sum()
    }

    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>> {
        let size = matrix.rows();
        let diagonal = (0..size).cartesian_product(0..size).all(|(i, j)| i == j || matrix[(i, j)].is_zero());
        if diagonal {
            let roots: Vec<_> = (0..size).map(|i| matrix[(i, i)].sqrt()).collect::<Option<_>>()?;
            return Some(Matrix::from_fn(size, size, |i, j| if i == j { roots[i].clone() } else { Self::default() }));
        }
        // Guess a root in whole numbers, and keep it only if it is exactly the positive one.
        let guess = f64::root(&matrix.map(Self::approximate), budget)?.map(|entry| Self::small(entry.round() as i64));
        (guess.times(&guess, budget)? == *matrix && guess.is_positive_definite(budget)).then_some(guess)
    }
}

impl Matrix<Surd> {
    /// Symmetric, with positive pivots.
    fn is_positive_definite(&self, budget: &Budget) -> bool {
        let mut rest = self.clone();
        while rest.rows() > 0 {
            let pivot = &rest[(0, 0)];
            let Some(inverse) =
                pivot.reciprocal().filter(|_| pivot.sign() == Some(Ordering::Greater) && budget.check().is_ok())
            else {
                return false;
            };
            let entry = |i, j| rest[(i, j)].plus(&rest[(i, 0)].times(&rest[(0, j)]).times(&inverse).negated());
            rest = Matrix::from_fn(rest.rows() - 1, rest.rows() - 1, |i, j| entry(i + 1, j + 1));
        }
        *self == self.transposed()
    }
}

/// As `.wick` text.
impl fmt::Display for Surd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut terms = self.0.iter().map(|(primes, value)| {
            let radicand: BigInt = primes.iter().map(|&prime| BigInt::from(prime)).product();
            match primes.is_empty() {
                true => value.to_string(),
                false if value.is_one() => format!("sqrt({radicand})"),
                false => format!("{value} sqrt({radicand})"),
            }
        });
        if self.is_zero() { out.write_str("0") } else { out.write_str(&terms.join(" + ").replace("+ -", "- ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_multiply_and_invert_exactly() {
        let root = |value| Surd::small(value).sqrt().unwrap();
        assert_eq!(root(6).times(&root(10)).to_string(), "2 sqrt(15)");
        assert_eq!(root(2).plus(&root(3)).reciprocal().unwrap().to_string(), "-1 sqrt(2) + sqrt(3)");
        assert_eq!(Surd::small(-4).sqrt(), None);
    }
}
