//! A polynomial's image in one variable modulo a prime: a quick way to rule a divisor out.
//! Nothing is concluded from an image alone; a divisor that passes is then tried exactly.

use num_bigint::BigInt;
use num_traits::Signed;

use super::{Atom, Polynomial};

const PRIME: u64 = (1 << 31) - 1;

/// Coefficients by increasing power of the main atom, with the other atoms at fixed arbitrary values.
pub(super) struct Image(Vec<u64>);

pub(super) fn residue(value: i64) -> u64 {
    value.rem_euclid(PRIME as i64) as u64
}

/// The value that `atom` takes in every image but its own.
pub(super) fn arbitrary(atom: Atom) -> i64 {
    let mixed = (u64::from(atom.0) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) % (PRIME - 1) + 1) as i64
}

fn big_residue(value: &BigInt) -> u64 {
    let magnitude = value.iter_u32_digits().rev().fold(0, |high, digit| ((high << 32) + u64::from(digit)) % PRIME);
    if value.is_negative() { (PRIME - magnitude) % PRIME } else { magnitude }
}

fn power(mut base: u64, exponent: i32) -> u64 {
    let (mut left, mut result) = (i64::from(exponent).rem_euclid(PRIME as i64 - 1), 1);
    while left > 0 {
        if left & 1 == 1 {
            result = result * base % PRIME;
        }
        (base, left) = (base * base % PRIME, left >> 1);
    }
    result
}

impl Image {
    pub fn new(polynomial: &Polynomial, main: Atom) -> Self {
        let least = polynomial.terms().iter().map(|term| term.0.exponent(main)).min().unwrap_or(0);
        let mut coefficients = Vec::new();
        for (monomial, value) in polynomial.terms() {
            let others = monomial.powers().iter().filter(|power| power.0 != main);
            let value = others.fold(big_residue(value), |v, &(atom, e)| v * power(arbitrary(atom) as u64, e) % PRIME);
            let at = (monomial.exponent(main) - least) as usize;
            coefficients.resize(coefficients.len().max(at + 1), 0);
            coefficients[at] = (coefficients[at] + value) % PRIME;
        }
        Self(coefficients)
    }

    pub fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    /// Whether `slope · main + offset` divides the image.
    pub fn has_factor(&self, slope: u64, offset: u64) -> bool {
        let minus_offset = PRIME - offset;
        let (mut value, mut scale) = (0, 1);
        for coefficient in self.0.iter().rev() {
            value = (value * minus_offset + coefficient * scale) % PRIME;
            scale = scale * slope % PRIME;
        }
        value == 0
    }

    /// False only if the polynomial behind `divisor` does not divide the one behind this image.
    pub fn may_be_multiple_of(&self, divisor: &Image) -> bool {
        let Some((&lead, tail)) = divisor.0.split_last().filter(|(lead, _)| **lead != 0) else { return true };
        if let [offset] = tail {
            return self.has_factor(lead, *offset);
        }
        let (inverse, mut remainder) = (power(lead, -1), self.0.clone());
        while remainder.len() > tail.len() {
            let factor = PRIME - remainder.pop().unwrap_or(0) * inverse % PRIME;
            let start = remainder.len() - tail.len();
            remainder[start..].iter_mut().zip(tail).for_each(|(r, t)| *r = (*r + factor * t) % PRIME);
        }
        remainder.iter().all(|&value| value == 0)
    }
}
