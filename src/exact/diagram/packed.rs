//! Polynomials laid out for the one operation that the recursion spends its time on:
//! adding a small multiple of one, times a monomial, to another.
//!
//! A coefficient is a list of signed 64-bit digits. Digits are added up in 128 bits without carrying,
//! and carried once at the end into as many digits as they need, so no size of coefficient overflows.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use smallvec::SmallVec;

use super::monomials::{MonomialId, Monomials};
use crate::algebra::Polynomial;

#[derive(Clone)]
pub(super) struct PackedPolynomial {
    monomials: SmallVec<[MonomialId; 4]>,
    /// The lowest digit of each coefficient, then the next of each, and so on.
    digits: SmallVec<[i64; 2]>,
}

impl PackedPolynomial {
    /// The polynomial times a number.
    pub fn new(polynomial: &Polynomial, factor: &BigInt, monomials: &mut Monomials) -> Self {
        let terms = polynomial.terms().iter().filter(|_| !factor.is_zero());
        let (monomials, mut rests): (_, Vec<_>) = terms.map(|term| (monomials.id(&term.0), &term.1 * factor)).unzip();
        let mut digits = SmallVec::new();
        while rests.iter().any(|rest| !rest.is_zero()) {
            digits.extend(rests.iter_mut().map(|rest| {
                let low = rest.iter_u64_digits().next().unwrap_or(0);
                let digit = if rest.is_negative() { low.wrapping_neg() } else { low } as i64;
                *rest = (&*rest - digit) >> 64;
                digit
            }));
        }
        Self { monomials, digits }
    }

    pub fn unpacked(&self, monomials: &Monomials) -> Polynomial {
        let count = self.monomials.len();
        let value = |at: usize| {
            let digits = self.digits[at..].iter().step_by(count).rev().skip_while(|&&digit| digit == 0);
            digits.map(|&digit| BigInt::from(digit)).reduce(|high, low| (high << 64) + low).unwrap_or_default()
        };
        Polynomial::from_distinct(count, |at| monomials.powers(self.monomials[at]), value)
    }

    pub fn monomials(&self) -> &[MonomialId] {
        &self.monomials
    }

    pub fn is_zero(&self) -> bool {
        self.monomials.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 4 * self.monomials.len() + 8 * self.digits.len()
    }

    fn planes(&self) -> impl Iterator<Item = &[i64]> {
        self.digits.chunks(self.monomials.len().max(1))
    }

    fn without_zeros(self) -> Self {
        if !self.digits[..self.monomials.len()].contains(&0) {
            return self;
        }
        let kept: Vec<_> = (0..self.monomials.len()).filter(|&at| self.planes().any(|plane| plane[at] != 0)).collect();
        let digits = self.planes().flat_map(|plane| kept.iter().map(|&at| plane[at])).collect();
        Self { monomials: kept.iter().map(|&at| self.monomials[at]).collect(), digits }
    }
}

const ABSENT: u32 = u32::MAX;

/// A running sum.
#[derive(Default)]
pub(super) struct Adder {
    /// The monomials of the sum's terms.
    monomials: Vec<MonomialId>,
    /// By monomial, its place among them.
    places: Vec<u32>,
    /// By digit, then by place. Only the first `width` are in use, and the rest are zero.
    sums: Vec<Vec<i128>>,
    width: usize,
    /// The places of the terms that are being added.
    targets: Vec<u32>,
    carries: Vec<i128>,
    digits: Vec<i64>,
}

impl Adder {
    /// It can then take the monomials below this number.
    pub fn make_room(&mut self, monomials: usize) {
        self.places.resize(monomials, ABSENT);
    }

    /// Adds `weight` times the coefficients of `packed`, at these monomials in place of its own.
    pub fn add(&mut self, packed: &PackedPolynomial, monomials: &[MonomialId], weight: i64) {
        let (places, known) = (&mut self.places[..], &mut self.monomials);
        self.targets.clear();
        self.targets.extend(monomials.iter().map(|&monomial| {
            let place = &mut places[monomial as usize];
            if *place == ABSENT {
                *place = known.len() as u32;
                known.push(monomial);
            }
            *place
        }));
        let (mut rest, mut plane) = (&packed.digits[..], 0);
        while !rest.is_empty() {
            if plane == self.sums.len() {
                self.sums.push(Vec::new());
            }
            let (sums, digits);
            (sums, (digits, rest)) = (with_length(&mut self.sums[plane], known.len()), rest.split_at(monomials.len()));
            for (&target, &digit) in self.targets.iter().zip(digits) {
                // A product of two 64-bit numbers fits. The sum is checked, and needs weights of 2^64 in all to fail.
                let sum = &mut sums[target as usize];
                *sum = sum.strict_add(i128::from(digit).wrapping_mul(weight.into()));
            }
            plane += 1;
        }
        self.width = self.width.max(plane);
    }

    /// The sum so far, which starts again from zero.
    pub fn take(&mut self) -> PackedPolynomial {
        let count = self.monomials.len();
        let (carries, mut plane, mut has_carry) = (with_length(&mut self.carries, count), 0, false);
        self.digits.clear();
        while plane < self.width || has_carry {
            if plane == self.sums.len() {
                self.sums.push(Vec::new());
            }
            has_carry = false;
            let sums = with_length(&mut self.sums[plane], count);
            self.digits.extend(sums.iter_mut().zip(&mut *carries).map(|(sum, carry)| {
                let value = carry.strict_add(std::mem::take(sum));
                let digit = value as i64;
                *carry = value.strict_sub(digit.into()) >> 64;
                has_carry |= *carry != 0;
                digit
            }));
            plane += 1;
        }
        // Where terms have cancelled, the highest digits may be zero in all coefficients.
        while self.digits.len() > count && self.digits[self.digits.len() - count..].iter().all(|&digit| digit == 0) {
            self.digits.truncate(self.digits.len() - count);
        }
        self.monomials.iter().for_each(|&monomial| self.places[monomial as usize] = ABSENT);
        let (monomials, digits) = (SmallVec::from_slice(&self.monomials), SmallVec::from_slice(&self.digits));
        self.monomials.clear();
        self.width = 0;
        PackedPolynomial { monomials, digits }.without_zeros()
    }
}

/// The first `length` sums, with zeros added where there are fewer.
fn with_length(sums: &mut Vec<i128>, length: usize) -> &mut [i128] {
    if sums.len() < length {
        sums.resize(length, 0);
    }
    &mut sums[..length]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagram::monomials::ONE;

    #[test]
    fn coefficients_grow_past_128_bits_and_cancel_back() {
        let (mut adder, mut monomials, mut expected) = (Adder::default(), Monomials::new(), BigInt::from(1));
        let mut packed = PackedPolynomial::new(&Polynomial::constant(1), &expected, &mut monomials);
        adder.make_room(1);
        for weight in [i64::MAX, i64::MIN, -3, i64::MAX, i64::MIN, 1 << 62] {
            adder.add(&packed, &[ONE], weight);
            adder.add(&packed, &[ONE], weight);
            (packed, expected) = (adder.take(), expected * weight * 2);
            assert_eq!(packed.unpacked(&monomials), Polynomial::constant(expected.clone()));
        }
        assert!(expected.bits() > 300);
        let opposite = PackedPolynomial::new(&Polynomial::constant(-1), &expected, &mut monomials);
        adder.add(&packed, &[ONE], 5);
        adder.add(&opposite, &[ONE], 5);
        assert!(adder.take().is_zero());
    }

    #[test]
    fn a_long_coefficient_counts_as_memory() {
        let long = BigInt::from(1) << 8000;
        assert!(PackedPolynomial::new(&Polynomial::constant(1), &long, &mut Monomials::new()).bytes() > 1000);
    }
}
