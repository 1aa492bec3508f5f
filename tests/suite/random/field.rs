//! Rational numbers modulo a prime of 61 bits. Arithmetic is exact, and no number grows.

use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

use rand::{Rng, RngExt};

const PRIME: u64 = (1 << 61) - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Residue(u64);

impl Residue {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn generic(rng: &mut impl Rng) -> Self {
        Self(rng.random_range(0..PRIME))
    }

    pub fn pow(self, exponent: u64) -> Self {
        match exponent {
            0 => Self::ONE,
            _ if exponent % 2 == 1 => self * self.pow(exponent - 1),
            _ => (self * self).pow(exponent / 2),
        }
    }

    pub fn reciprocal(self) -> Option<Self> {
        (self != Self::ZERO).then(|| self.pow(PRIME - 2))
    }

    /// The integer that it is, if that is small.
    pub fn as_integer(self) -> Option<i64> {
        [self.0 as i64, -((-self).0 as i64)].into_iter().find(|value| value.abs() < 1 << 20)
    }
}

impl From<usize> for Residue {
    fn from(value: usize) -> Self {
        Self(value as u64 % PRIME)
    }
}

impl Add for Residue {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % PRIME)
    }
}

impl Neg for Residue {
    type Output = Self;
    fn neg(self) -> Self {
        Self((PRIME - self.0) % PRIME)
    }
}

impl Sub for Residue {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self((self.0 + PRIME - other.0) % PRIME)
    }
}

impl Mul for Residue {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self((u128::from(self.0) * u128::from(other.0) % u128::from(PRIME)) as u64)
    }
}

impl Sum for Residue {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Residue {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
