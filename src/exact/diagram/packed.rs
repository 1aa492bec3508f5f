//! Polynomials laid out for the one operation that the recursion spends its time on:
//! adding a small multiple of one, times a monomial, to another.
//!
//! A coefficient is a list of signed 64-bit digits. Digits are added up in 128 bits without carrying,
//! and carried once at the end into as many digits as they need, so no size of coefficient overflows.

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::algebra::{Monomial, Polynomial};

/// A position in the adder's list of monomials.
pub(super) type MonomialId = u32;

pub(super) const ONE: MonomialId = 0;

pub(super) struct PackedPolynomial {
    monomials: SmallVec<[MonomialId; 4]>,
    /// The lowest digit of each coefficient, then the next of each, and so on.
    digits: SmallVec<[i64; 2]>,
}

impl PackedPolynomial {
    pub fn one() -> Self {
        Self { monomials: smallvec![ONE], digits: smallvec![1] }
    }

    pub fn is_zero(&self) -> bool {
        self.monomials.is_empty()
    }

    pub fn is_term(&self) -> bool {
        self.monomials.len() == 1
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 4 * self.monomials.len() + 8 * self.digits.len()
    }

    fn planes(&self) -> impl DoubleEndedIterator<Item = &[i64]> {
        self.digits.chunks(self.monomials.len().max(1))
    }
}

/// The products of one factor with the monomials.
#[derive(Default)]
struct Products {
    /// By monomial, `UNKNOWN` until asked for. Empty while the factor is too rare to pay for it.
    table: Vec<MonomialId>,
    uses: usize,
}

const UNKNOWN: MonomialId = MonomialId::MAX;

/// A running sum.
pub(super) struct Adder {
    monomials: IndexSet<Monomial, FxBuildHasher>,
    products: FxHashMap<MonomialId, Products>,
    table_entries: usize,
    /// By digit, then by monomial.
    sums: Vec<Vec<i128>>,
    seen: Vec<bool>,
    touched: Vec<MonomialId>,
    targets: Vec<MonomialId>,
    width: usize,
}

impl Adder {
    pub fn new() -> Self {
        let (products, table_entries, sums, seen, touched, targets, width) = Default::default();
        let monomials = [Monomial::one()].into_iter().collect();
        Self { monomials, products, table_entries, sums, seen, touched, targets, width }
    }

    pub fn id(&mut self, monomial: &Monomial) -> MonomialId {
        self.monomials.insert_full(monomial.clone()).0 as MonomialId
    }

    pub fn monomial(&self, id: MonomialId) -> &Monomial {
        &self.monomials[id as usize]
    }

    pub fn packed(&mut self, polynomial: &Polynomial) -> PackedPolynomial {
        let (monomials, mut rests): (_, Vec<_>) =
            polynomial.terms().iter().map(|term| (self.id(&term.0), term.1.clone())).unzip();
        let mut digits = SmallVec::new();
        while rests.iter().any(|rest| !rest.is_zero()) {
            digits.extend(rests.iter_mut().map(|rest| {
                let low = rest.iter_u64_digits().next().unwrap_or(0);
                let digit = if rest.is_negative() { low.wrapping_neg() } else { low } as i64;
                *rest = (&*rest - digit) >> 64;
                digit
            }));
        }
        PackedPolynomial { monomials, digits }
    }

    pub fn bytes(&self) -> usize {
        self.monomials.len() * (128 + 16 * self.sums.len()) + 4 * self.table_entries
    }

    /// Adds `weight · factor · packed`.
    pub fn add(&mut self, packed: &PackedPolynomial, factor: MonomialId, weight: i64) {
        if weight == 0 || packed.is_zero() {
            return;
        } else if factor != ONE {
            self.multiply(&packed.monomials, factor);
        }
        let targets = if factor == ONE { packed.monomials.as_slice() } else { &self.targets };
        self.seen.resize(self.monomials.len(), false);
        for &target in targets {
            if !std::mem::replace(&mut self.seen[target as usize], true) {
                self.touched.push(target);
            }
        }
        self.width = self.width.max(packed.digits.len() / targets.len());
        self.sums.resize_with(self.sums.len().max(self.width), Vec::new);
        for (sums, digits) in self.sums.iter_mut().zip(packed.planes()) {
            sums.resize(self.monomials.len(), 0);
            for (&target, &digit) in targets.iter().zip(digits) {
                // A product of two 64-bit numbers fits. The sum is checked, and needs weights of 2^64 in all to fail.
                let sum = &mut sums[target as usize];
                *sum = sum.strict_add(i128::from(digit).wrapping_mul(weight.into()));
            }
        }
    }

    /// Sets `targets` to the products.
    fn multiply(&mut self, monomials: &[MonomialId], factor: MonomialId) {
        self.targets.clear();
        if let [source] = *monomials {
            let product = self.monomial(source).times(self.monomial(factor));
            return self.targets.push(self.monomials.insert_full(product).0 as MonomialId);
        }
        let products = self.products.entry(factor).or_default();
        products.uses += monomials.len();
        if 8 * products.uses > self.monomials.len() {
            self.table_entries += self.monomials.len() - products.table.len();
            products.table.resize(self.monomials.len(), UNKNOWN);
        }
        self.targets.extend(monomials.iter().map(|&source| match products.table.get_mut(source as usize) {
            Some(&mut known) if known != UNKNOWN => known,
            slot => {
                let product = self.monomials[source as usize].times(&self.monomials[factor as usize]);
                let id = self.monomials.insert_full(product).0 as MonomialId;
                slot.into_iter().for_each(|slot| *slot = id);
                id
            }
        }));
    }

    /// The sum so far, which starts again from zero.
    pub fn take(&mut self) -> PackedPolynomial {
        let count = self.touched.len();
        let (mut carries, mut digits) = (vec![0i128; count], SmallVec::with_capacity(count * self.width));
        let mut plane = 0;
        while plane < self.width || carries.iter().any(|&carry| carry != 0) {
            let sums = self.sums.get_mut(plane).map_or(&mut [][..], Vec::as_mut_slice);
            digits.extend(self.touched.iter().zip(&mut carries).map(|(&at, carry)| {
                let value = carry.strict_add(sums.get_mut(at as usize).map_or(0, std::mem::take));
                let digit = value as i64;
                *carry = value.strict_sub(digit.into()) >> 64;
                digit
            }));
            plane += 1;
        }
        self.touched.iter().for_each(|&at| self.seen[at as usize] = false);
        let packed = PackedPolynomial { monomials: SmallVec::from_slice(&self.touched), digits };
        self.touched.clear();
        self.width = 0;
        without_zeros(packed)
    }

    pub fn terms<'a>(&'a self, packed: &'a PackedPolynomial) -> impl Iterator<Item = (&'a Monomial, BigInt)> + 'a {
        packed.monomials.iter().enumerate().map(|(at, &monomial)| {
            let digits = packed.planes().rev().map(|plane| BigInt::from(plane[at]));
            let value = digits.reduce(|high, low| (high << 64) + low).unwrap_or_default();
            (&self.monomials[monomial as usize], value)
        })
    }
}

fn without_zeros(packed: PackedPolynomial) -> PackedPolynomial {
    if !packed.digits[..packed.monomials.len()].contains(&0) {
        return packed;
    }
    let kept: Vec<usize> =
        (0..packed.monomials.len()).filter(|&at| packed.planes().any(|plane| plane[at] != 0)).collect();
    let digits = packed.planes().flat_map(|plane| kept.iter().map(|&at| plane[at])).collect();
    PackedPolynomial { monomials: kept.iter().map(|&at| packed.monomials[at]).collect(), digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coefficients_grow_past_128_bits_and_cancel_back() {
        let (mut adder, mut packed, mut expected) = (Adder::new(), PackedPolynomial::one(), BigInt::from(1));
        for weight in [i64::MAX, i64::MIN, -3, i64::MAX, i64::MIN, 1 << 62] {
            adder.add(&packed, ONE, weight);
            adder.add(&packed, ONE, weight);
            (packed, expected) = (adder.take(), expected * weight * 2);
            assert_eq!(adder.terms(&packed).map(|term| term.1).collect::<Vec<_>>(), [expected.clone()]);
        }
        assert!(expected.bits() > 300);
        let opposite = adder.packed(&Polynomial::constant(-expected));
        adder.add(&packed, ONE, 5);
        adder.add(&opposite, ONE, 5);
        assert!(adder.take().is_zero());
    }

    #[test]
    fn a_long_coefficient_counts_as_memory() {
        assert!(Adder::new().packed(&Polynomial::constant(BigInt::from(1) << 8000)).bytes() > 1000);
    }
}
