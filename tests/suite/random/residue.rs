//! Rational numbers modulo a prime of 61 bits. Arithmetic is exact, and no number grows.

use std::ops::{Add, Mul};

use rand::{Rng, RngExt};

const PRIME: u64 = (1 << 61) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residue(u64);

impl Residue {
    pub const ZERO: Self = Self(0);

    pub fn generic(rng: &mut impl Rng) -> Self {
        Self(rng.random_range(0..PRIME))
    }

    /// Of a residue that is not zero, by Euclid's algorithm, which is short for the small denominators that are usual.
    pub fn reciprocal(self) -> Self {
        let (mut last, mut next) = ([PRIME as i64, 0], [self.0 as i64, 1]);
        while next[0] > 1 {
            let quotient = last[0] / next[0];
            (last, next) = (next, [0, 1].map(|at| last[at] - quotient * next[at]));
        }
        i128::from(next[1]).into()
    }
}

impl From<i128> for Residue {
    fn from(value: i128) -> Self {
        Self(match i64::try_from(value) {
            Ok(short) => short.rem_euclid(PRIME as i64) as u64,
            Err(_) => value.rem_euclid(PRIME.into()) as u64,
        })
    }
}

impl Add for Residue {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % PRIME)
    }
}

impl Mul for Residue {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        // 2^61 is 1.
        let product = u128::from(self.0) * u128::from(other.0);
        Self(product as u64 & PRIME) + Self((product >> 61) as u64)
    }
}
