//! A polynomial's image in one variable modulo a prime: a quick way to rule a divisor out.
//! Nothing is concluded from an image alone; a divisor that passes is then tried exactly.

use num_bigint::BigInt;
use num_traits::Signed;

use super::{Atom, Monomial, Polynomial};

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

/// A product of powers, at the arbitrary values.
pub(super) fn fingerprint(factors: &[(Polynomial, u32)]) -> u64 {
    let value = |factor: &Polynomial| factor.terms().iter().map(|term| term_value(term, None)).sum::<u64>() % PRIME;
    factors.iter().fold(1, |product, (factor, exponent)| product * power(value(factor), *exponent as i32) % PRIME)
}

fn term_value((monomial, value): &(Monomial, BigInt), without: Option<Atom>) -> u64 {
    let powers = monomial.powers().iter().filter(|power| Some(power.0) != without);
    powers.fold(big_residue(value), |value, &(atom, exponent)| value * power(arbitrary(atom) as u64, exponent) % PRIME)
}

impl Image {
    pub fn new(polynomial: &Polynomial, main: Atom) -> Self {
        let least = polynomial.terms().iter().map(|term| term.0.exponent(main)).min().unwrap_or(0);
        let mut coefficients = Vec::new();
        for term in polynomial.terms() {
            let (at, value) = ((term.0.exponent(main) - least) as usize, term_value(term, Some(main)));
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
        match divisor.0[..] {
            [] | [.., 0] => true,
            [offset, lead] => self.has_factor(lead, offset),
            _ => self.remainder(divisor).0.is_empty(),
        }
    }

    /// False only if the polynomials behind the images have no common factor with the main atom in it.
    pub fn may_meet(&self, other: &Image) -> bool {
        if matches!(other.0[..], [] | [.., 0]) {
            return true;
        }
        let (mut left, mut right) = (Self(other.0.clone()), self.remainder(other));
        while !right.0.is_empty() {
            let rest = left.remainder(&right);
            (left, right) = (right, rest);
        }
        left.degree() > 0
    }

    /// With no zeros at its end. The divisor has none either.
    fn remainder(&self, divisor: &Image) -> Self {
        let (&lead, tail) = divisor.0.split_last().expect("the divisor is not zero");
        let (inverse, mut remainder) = (power(lead, -1), self.0.clone());
        while remainder.len() > tail.len() {
            let factor = PRIME - remainder.pop().unwrap_or(0) * inverse % PRIME;
            let start = remainder.len() - tail.len();
            remainder[start..].iter_mut().zip(tail).for_each(|(r, t)| *r = (*r + factor * t) % PRIME);
        }
        remainder.truncate(remainder.iter().rposition(|&value| value != 0).map_or(0, |last| last + 1));
        Self(remainder)
    }
}
