//! Sums of rational multiples of square roots of integers of either sign, in which equality is exact.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use faer::c64;
use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{Enclosure, Interval, Matrix, Number};
use crate::budget::Budget;

const MOST_PRIMES: usize = 7;
/// Stands for -1 among the primes under a root.
const IMAGINARY: u64 = 1;

/// Trial division up to here factors every radicand below its square.
const LARGEST_TRIAL: u64 = 65_537;

/// Only primes, since each trial is a pass over a number that may be long.
fn trials() -> impl Iterator<Item = u64> {
    (2..=LARGEST_TRIAL).filter(|&trial| (2..=trial.isqrt()).all(|divisor| !trial.is_multiple_of(divisor)))
}

/// The coefficient of each root, named by the distinct primes under it. None is zero.
/// Such roots are linearly independent, so equal numbers have equal forms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surd(BTreeMap<Vec<u64>, BigRational>);

/// Writes a positive integer as a square times distinct primes, unless it is too hard to factor.
pub fn split_square(value: &BigInt) -> Option<(BigInt, Vec<u64>)> {
    let (mut rest, mut root, mut primes) = (value.clone(), BigInt::one(), Vec::new());
    for trial in trials() {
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

/// The primes of a positive integer with their exponents. The last may be a product of primes that are too hard to find.
pub fn prime_powers(value: &BigInt) -> Vec<(BigInt, i64)> {
    let (mut rest, mut powers) = (value.clone(), Vec::new());
    for trial in trials() {
        if BigInt::from(trial * trial) > rest {
            break;
        }
        let mut exponent = 0;
        while (&rest % trial).is_zero() {
            (rest, exponent) = (rest / trial, exponent + 1);
        }
        powers.extend((exponent > 0).then(|| (trial.into(), exponent)));
    }
    powers.extend((!rest.is_one()).then_some((rest, 1)));
    powers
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
            Some(known) if known.is_integer() && value.is_integer() => (known.numer() + value.numer()).into(),
            Some(known) => known + value,
            None => value,
        };
        if !sum.is_zero() {
            self.0.insert(primes, sum);
        }
    }

    pub fn as_rational(&self) -> Option<BigRational> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().next().cloned().unwrap_or_else(BigRational::zero))
    }

    pub fn is_real(&self) -> bool {
        self.0.keys().all(|primes| primes.first() != Some(&IMAGINARY))
    }

    /// Intervals around the real and the imaginary part.
    pub(super) fn bounds(&self) -> Option<[Interval; 2]> {
        self.0.iter().try_fold(<[Interval; 2]>::default(), |mut parts, (primes, value)| {
            let root = Interval::integer(primes.iter().map(|&prime| BigInt::from(prime)).product::<BigInt>()).sqrt()?;
            let part = &mut parts[usize::from(primes.contains(&IMAGINARY))];
            *part = part.plus(&root.times(&value.into()));
            Some(parts)
        })
    }

    /// With the sign of one root changed.
    fn flipped(&self, prime: u64) -> Self {
        Self(
            self.0
                .iter()
                .map(|(p, value)| (p.clone(), if p.contains(&prime) { -value } else { value.clone() }))
                .collect(),
        )
    }

    /// Of a real number. Where the terms with and without one prime have opposite signs, their squares tell which wins.
    pub fn sign(&self) -> Option<Ordering> {
        self.is_real().then_some(())?;
        if let Ok(sign) = self.0.values().map(|value| value.numer().cmp(&BigInt::zero())).dedup().at_most_one() {
            return Some(sign.unwrap_or(Ordering::Equal));
        }
        let prime = self.0.keys().flatten().next().filter(|_| self.has_few_primes())?;
        let (with, without) = self.0.clone().into_iter().partition(|term| term.0.contains(prime));
        let (with, without) = (Self(with), Self(without));
        let quotient = with.times(&Self::term(vec![*prime], BigRational::one()));
        let larger = with.times(&with).plus(&without.times(&without).negated()).sign()?;
        if larger.is_gt() { quotient.sign() } else { without.sign() }
    }

    fn has_few_primes(&self) -> bool {
        self.0.keys().flatten().unique().count() <= MOST_PRIMES
    }

    pub fn sqrt(&self) -> Option<Self> {
        if let Some([(none, whole), (_, _)]) =
            self.0.iter().collect_array().filter(|_| self.sign() == Some(Ordering::Greater))
        {
            // `sqrt(a + b)` is `sqrt((a + d)/2) ± sqrt((a - d)/2)` for `d = sqrt(a^2 - b^2)`, which may be rational.
            let (a, half) = (Self::from(none.is_empty().then(|| whole.clone())?), Self::small(2).reciprocal()?);
            let b = self.plus(&a.negated());
            let d = Self::from(a.times(&a).plus(&b.times(&b).negated()).sqrt()?.as_rational()?);
            let [larger, smaller] = [d.clone(), d.negated()].map(|d| a.plus(&d).times(&half).sqrt());
            return Some(larger?.plus(&if b.sign()?.is_lt() { smaller?.negated() } else { smaller? }));
        }
        let value = self.as_rational().filter(|value| !value.is_negative())?;
        let (root, primes) = split_square(&(value.numer() * value.denom()))?;
        Some(Self::term(primes, BigRational::new(root, value.denom().clone())))
    }
}

impl Number for Surd {
    fn integer(value: &BigInt) -> Self {
        BigRational::from(value.clone()).into()
    }

    fn imaginary_unit() -> Self {
        Self::term(vec![IMAGINARY], BigRational::one())
    }

    fn conjugate(&self) -> Self {
        self.flipped(IMAGINARY)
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
                match prime {
                    _ if count.is_odd() => primes.push(prime),
                    IMAGINARY => value = -value,
                    _ => value *= BigInt::from(prime),
                }
            }
            product.add(primes, value);
        }
        product
    }

    /// Multiplying by a conjugate clears one prime at a time. That doubles the terms, so too many primes give nothing.
    fn reciprocal(&self) -> Option<Self> {
        if self.0.len() > 1 && !self.has_few_primes() {
            return None;
        }
        let Some(prime) = self.0.keys().flatten().next() else {
            return self.0.values().next().map(|value| value.recip().into());
        };
        let conjugate = self.flipped(*prime);
        Some(conjugate.times(&self.times(&conjugate).reciprocal()?))
    }

    /// A fraction needs a gcd, which is quadratic in its length.
    fn cost(&self) -> usize {
        let cost = |value: &BigRational| match (value.numer().bits() + value.denom().bits()) as usize {
            bits if value.is_integer() => 1 + bits / 256,
            bits => 4 + bits / 4 + bits * bits / 2048,
        };
        self.0.values().map(cost).sum()
    }

    fn approximate(&self) -> c64 {
        let terms = self.0.iter().map(|(primes, value)| {
            let size = value.to_f64().unwrap_or(f64::NAN) * primes.iter().map(|&p| (p as f64).sqrt()).product::<f64>();
            if primes.contains(&IMAGINARY) { c64::new(0.0, size) } else { size.into() }
        });
        terms.sum()
    }

    fn enclosed(&self) -> Enclosure {
        Enclosure::Exact(self.clone())
    }

    fn from_enclosure(value: &Enclosure) -> Option<Self> {
        if let Enclosure::Exact(value) = value { Some(value.clone()) } else { None }
    }

    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>> {
        let size = matrix.rows();
        let diagonal = (0..size).cartesian_product(0..size).all(|(i, j)| i == j || matrix[(i, j)].is_zero());
        if diagonal {
            let roots: Vec<_> = (0..size).map(|i| matrix[(i, i)].sqrt()).collect::<Option<_>>()?;
            return Some(Matrix::from_fn(size, size, |i, j| if i == j { roots[i].clone() } else { Self::default() }));
        }
        // Guess a root, and keep it only if it is exactly the semidefinite one.
        let is_root = |guess: &Matrix<Self>| {
            guess.times(guess, budget).as_ref() == Some(matrix) && guess.is_semidefinite(false, budget) == Some(true)
        };
        let rounded = |entry: &c64| {
            let [real, imaginary] = [entry.re, entry.im].map(|part| Self::small(part.round() as i64));
            real.plus(&imaginary.times(&Self::imaginary_unit()))
        };
        let whole = || Some(c64::root(&matrix.map(Self::approximate), budget)?.map(rounded));
        matrix.root_of_rank_two(budget).filter(is_root).or_else(|| whole().filter(is_root))
    }
}

impl Matrix<Surd> {
    /// With eigenvalues `a` and `b`, the root is `(M + sqrt(a b) I)/(sqrt(a) + sqrt(b))`. That covers size 2, and rank 1.
    fn root_of_rank_two(&self, budget: &Budget) -> Option<Self> {
        let (trace, square) = (self.trace(), self.times(self, budget)?.trace());
        let mean = trace.times(&trace).plus(&square.negated()).times(&Surd::small(2).reciprocal()?).sqrt()?;
        let divisor = trace.plus(&mean).plus(&mean).sqrt()?;
        Some(self.plus(&Self::identity(self.rows()).scaled(&mean)).scaled(&divisor.reciprocal()?))
    }

    /// Whether it is Hermitian and positive semidefinite, or if `strict` positive definite.
    pub fn is_semidefinite(&self, strict: bool, budget: &Budget) -> Option<bool> {
        let (mut rest, mut so_far) = (self.clone(), *self == self.adjoint());
        while rest.rows() > 0 && so_far {
            budget.spend(rest.entries().iter().map(Surd::cost).sum()).ok()?;
            let pivot = &rest[(0, 0)];
            let is_zero_row = || (0..rest.cols()).all(|j| rest[(0, j)].is_zero());
            so_far = pivot.sign()?.is_gt() || (!strict && is_zero_row());
            let inverse = if pivot.is_zero() { Surd::default() } else { pivot.reciprocal()? };
            let entry = |i, j| rest[(i, j)].plus(&rest[(i, 0)].times(&rest[(0, j)]).times(&inverse).negated());
            rest = Matrix::from_fn(rest.rows() - 1, rest.rows() - 1, |i, j| entry(i + 1, j + 1));
        }
        Some(so_far)
    }
}

/// As `.wick` text.
impl fmt::Display for Surd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut terms = self.0.iter().sorted_by_key(|term| term.0.contains(&IMAGINARY)).map(|(primes, value)| {
            let radicand: BigInt = primes.iter().map(|&prime| BigInt::from(prime)).product();
            let root = (!radicand.is_one()).then(|| format!("sqrt({radicand})"));
            match root.into_iter().chain(primes.contains(&IMAGINARY).then(|| "i".into())).join(" ").as_str() {
                "" => value.to_string(),
                "i" if (-value).is_one() => "-i".into(),
                factors if value.is_one() => factors.into(),
                factors => format!("{value} {factors}"),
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

    #[test]
    fn gaussian_rationals_invert_exactly_and_have_no_sign() {
        let value = Surd::small(1).plus(&Surd::imaginary_unit().times(&Surd::small(3)));
        assert_eq!(value.reciprocal().unwrap().to_string(), "1/10 - 3/10 i");
        assert_eq!(value.times(&value.conjugate()), Surd::small(10));
        assert_eq!((value.sign(), value.sqrt()), (None, None));
    }

    #[test]
    fn a_sign_is_exact_however_closely_the_terms_cancel() {
        let small = Surd::small(2).sqrt().unwrap().plus(&Surd::small(-1));
        let signs = [small.pow(61), small.negated().pow(61)].map(|power| power.unwrap().sign());
        assert_eq!(signs, [Some(Ordering::Greater), Some(Ordering::Less)]);
    }
}
