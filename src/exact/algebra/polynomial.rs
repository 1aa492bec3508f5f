//! Laurent polynomials with integer coefficients.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Atom, Monomial, lexicographic_order};
use crate::budget::{Budget, Exhausted};

/// One operation on big numbers cannot be interrupted, so their length is bounded instead.
const MOST_BITS: u64 = 1 << 18;
const LARGEST_EXPONENT: u32 = 1 << 20;
/// What a term takes, with its share of a hash table, besides its digits.
const TERM_BYTES: usize = 160;
/// So few terms are added up by sorting, which needs no table.
const FEW_TERMS: usize = 64;

/// Terms in decreasing order of monomial, none zero. Copies share them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(Rc<[(Monomial, BigInt)]>);

/// Adds up the terms.
impl FromIterator<(Monomial, BigInt)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(terms: I) -> Self {
        Self::sum_of_terms(terms.into_iter().collect())
    }
}

impl Polynomial {
    /// It is not generic, so that the sort is compiled once.
    fn sum_of_terms(mut terms: Vec<(Monomial, BigInt)>) -> Self {
        // The stable sort is the faster one on sorted runs, which sums of polynomials are.
        terms.sort_by(|a, b| b.0.cmp(&a.0));
        terms.dedup_by(|next, kept| {
            let alike = next.0 == kept.0;
            if alike {
                kept.1 += &next.1;
            }
            alike
        });
        terms.retain(|term| !term.1.is_zero());
        Self(terms.into())
    }

    pub fn term(monomial: Monomial, coefficient: impl Into<BigInt>) -> Self {
        let coefficient = coefficient.into();
        if coefficient.is_zero() { Self::default() } else { Self([(monomial, coefficient)].into()) }
    }

    /// From so many terms with distinct monomials, none zero. They are put in order before they are made.
    pub fn from_distinct<'a>(
        count: usize,
        powers: impl Fn(usize) -> &'a [(Atom, i32)],
        value: impl Fn(usize) -> BigInt,
    ) -> Self {
        // Positive powers come first, by rising atom, and negative ones last, by falling atom. Exponents fall.
        const END: u64 = 1 << 63;
        let key = |&(Atom(atom), exponent): &(Atom, i32)| match u64::from(exponent.unsigned_abs()) {
            size if exponent > 0 => (u64::from(atom) << 31) + (1 << 31) - size,
            size => END + (u64::from(!atom) << 31) + size,
        };
        let order = lexicographic_order(count, END, |at, depth| powers(at).get(depth).map_or(END, key));
        Self(order.into_iter().map(|at| (Monomial::from_powers(powers(at)), value(at))).collect())
    }

    pub fn constant(value: impl Into<BigInt>) -> Self {
        Self::term(Monomial::one(), value)
    }

    pub fn atom(atom: Atom) -> Self {
        Self::term(Monomial::power(atom, 1), 1)
    }

    pub fn terms(&self) -> &[(Monomial, BigInt)] {
        &self.0
    }

    pub fn into_terms(self) -> Vec<(Monomial, BigInt)> {
        self.0.to_vec()
    }

    /// The memory that it takes, with its long monomials and numbers.
    pub fn bytes(&self) -> usize {
        let beside =
            |(monomial, value): &(Monomial, BigInt)| size_of_val(monomial.powers()) + value.bits() as usize / 8;
        size_of_val(self.terms()) + self.0.iter().map(beside).sum::<usize>()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        match self.terms() {
            [] => Some(BigInt::zero()),
            [(monomial, value)] if monomial.is_one() => Some(value.clone()),
            _ => None,
        }
    }

    /// Each atom once, in order.
    pub fn atoms(&self) -> Vec<Atom> {
        Atom::distinct(self.powers())
    }

    pub fn powers(&self) -> impl Iterator<Item = (Atom, i32)> + '_ {
        self.0.iter().flat_map(|term| term.0.powers().iter().copied())
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.0.iter().chain(other.terms()).cloned().collect()
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|(monomial, value)| (monomial.clone(), -value)).collect())
    }

    /// The product with one term, which must not be zero.
    pub fn scaled(&self, monomial: &Monomial, factor: &BigInt) -> Self {
        if monomial.is_one() && factor.is_one() {
            return self.clone();
        }
        Self(self.0.iter().map(|term| (term.0.times(monomial), &term.1 * factor)).collect())
    }

    /// The quotient by one term, whose coefficient must divide every coefficient.
    pub fn unscaled(&self, monomial: &Monomial, divisor: &BigInt) -> Self {
        if monomial.is_one() && divisor.is_one() {
            return self.clone();
        }
        Self(
            self.0
                .iter()
                .map(|term| (term.0.over(monomial), if divisor.is_one() { term.1.clone() } else { &term.1 / divisor }))
                .collect(),
        )
    }

    pub fn times(&self, other: &Self, budget: &Budget) -> Result<Self, Exhausted> {
        let (short, long) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let bytes = term_bytes(short, long)?;
        if let [(monomial, factor)] = short.terms() {
            return Ok(long.scaled(monomial, factor));
        }
        if short.0.len().saturating_mul(long.0.len()) <= FEW_TERMS {
            budget.spend(short.0.len() * (1 + long.0.len() * bytes / TERM_BYTES))?;
            let mut terms = Vec::with_capacity(short.0.len() * long.0.len());
            for left in short.terms() {
                terms.extend(long.0.iter().map(|right| (left.0.times(&right.0), &left.1 * &right.1)));
            }
            return Ok(terms.into_iter().collect());
        }
        let mut sums = FxHashMap::<Monomial, BigInt>::default();
        for (left, chunk) in short.0.iter().cartesian_product(long.0.chunks((1 << 18) / bytes + 1)) {
            budget.admit(sums.len() * bytes)?;
            budget.spend(chunk.len() * bytes / TERM_BYTES)?;
            for right in chunk {
                *sums.entry(left.0.times(&right.0)).or_default() += &left.1 * &right.1;
            }
        }
        Ok(sums.into_iter().collect())
    }

    /// The sum of the products of each pair. All that one monomial of the second factors multiplies is added up first,
    /// by position, so the products are never held side by side.
    pub(super) fn sum_of_products(pairs: &[(Self, Self)], budget: &Budget) -> Result<Self, Exhausted> {
        let (mut monomials, mut places, mut rests) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new(), Vec::new());
        let mut bytes = TERM_BYTES;
        for (pair, (left, right)) in pairs.iter().enumerate() {
            bytes = bytes.max(term_bytes(left, right)?);
            places.push(left.0.iter().map(|term| monomials.insert_full(&term.0).0).collect_vec());
            rests.extend(right.0.iter().map(|(monomial, value)| (monomial, pair, value)));
        }
        rests.sort_by(|a, b| b.0.cmp(a.0));
        let (mut sums, mut touched) = (vec![BigInt::ZERO; monomials.len()], Vec::new());
        let mut terms = FxHashMap::<Monomial, BigInt>::default();
        terms.reserve(monomials.len());
        for alike in rests.chunk_by(|a, b| a.0 == b.0) {
            for &(_, pair, factor) in alike {
                let (left, right) = &pairs[pair];
                if left.0.len() > 1 && right.0.len() > 1 {
                    budget.spend(left.0.len() * bytes / TERM_BYTES)?;
                }
                for (&place, term) in places[pair].iter().zip(left.terms()) {
                    touched.extend(sums[place].is_zero().then_some(place));
                    sums[place] += &term.1 * factor;
                }
            }
            let before = terms.len();
            for place in touched.drain(..) {
                let (monomial, sum) = (monomials[place].times(alike[0].0), std::mem::take(&mut sums[place]));
                match terms.entry(monomial) {
                    Entry::Occupied(mut known) => *known.get_mut() += sum,
                    Entry::Vacant(new) => _ = new.insert(sum),
                }
            }
            if terms.len() / FEW_TERMS > before / FEW_TERMS {
                budget.admit(terms.len() * bytes)?;
            }
        }
        Ok(terms.into_iter().collect())
    }

    pub fn pow(&self, exponent: u32, budget: &Budget) -> Result<Self, Exhausted> {
        // Squaring is the slower way for a sum of several terms.
        if self.0.len() > 1 || exponent < 2 {
            return (0..exponent).try_fold(Self::constant(1), |power, _| power.times(self, budget));
        }
        let half = self.pow(exponent / 2, budget)?;
        half.times(&half, budget)?.times(&self.pow(exponent % 2, budget)?, budget)
    }

    /// The greatest common divisor of `start` and the coefficients.
    pub fn gcd_with(&self, start: BigInt) -> BigInt {
        let mut common = start;
        for (_, value) in self.terms() {
            if common.is_one() {
                break;
            }
            // One division first: binary gcd is slow on numbers of unequal length.
            common = if common.is_zero() { value.abs() } else { (value % &common).gcd(&common) };
        }
        common
    }

    /// The largest term that divides each term, signed like the first.
    pub fn content(&self) -> (Monomial, BigInt) {
        let Some(first) = self.0.first() else { return (Monomial::one(), BigInt::one()) };
        let monomial = self.0[1..].iter().fold(first.0.clone(), |common, term| common.meet(&term.0));
        (monomial, self.gcd_with(BigInt::zero()) * first.1.signum())
    }

    /// The coefficient of each monomial in the chosen atoms.
    pub fn grouped(&self, mut chosen: impl FnMut(Atom) -> bool) -> Vec<(Monomial, Polynomial)> {
        self.grouped_by(&mut chosen)
    }

    /// It is not generic, so that it is compiled once.
    fn grouped_by(&self, mut chosen: &mut dyn FnMut(Atom) -> bool) -> Vec<(Monomial, Polynomial)> {
        if let [(monomial, value)] = self.terms() {
            let (key, rest) = monomial.split(chosen);
            return vec![(key, Self::term(rest, value.clone()))];
        }
        let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        groups.reserve(self.0.len());
        for (monomial, value) in self.terms() {
            let (key, rest) = monomial.split(&mut chosen);
            groups.entry(key).or_insert_with(|| Vec::with_capacity(1)).push((rest, value.clone()));
        }
        groups.into_iter().map(|(key, terms)| (key, Self(terms.into()))).collect()
    }

    /// The powers of one atom that occur, from the highest, each with its coefficient.
    pub fn coefficients(&self, atom: Atom) -> Vec<(i32, Polynomial)> {
        let groups = self.grouped(|other| other == atom).into_iter().map(|(power, rest)| (power.exponent(atom), rest));
        groups.sorted_by_key(|group| -group.0).collect()
    }

    /// The highest power of the atom, with its coefficient.
    pub fn leading(&self, atom: Atom) -> (i32, Polynomial) {
        self.coefficients(atom).into_iter().next().unwrap_or_default()
    }

    pub fn derivative(&self, atom: Atom) -> Self {
        let once = Monomial::power(atom, 1);
        self.0.iter().map(|(monomial, value)| (monomial.over(&once), value * monomial.exponent(atom))).collect()
    }

    /// The quotient, if it is exact. No atom may divide `divisor`.
    pub fn divided(&self, divisor: &Self, budget: &Budget) -> Result<Option<Self>, Exhausted> {
        let Some(((lead, lead_value), tail)) = divisor.0.split_first() else { return Ok(None) };
        let floor = self.content().0;
        let mut remainder: BTreeMap<_, _> = self.0.iter().cloned().collect();
        let mut quotient = Vec::new();
        while let Some((monomial, value)) = remainder.pop_last() {
            if value.is_zero() {
                continue;
            }
            budget.admit((remainder.len() + quotient.len()) * TERM_BYTES)?;
            let (step, (factor, left)) = (monomial.over(lead), value.div_rem(lead_value));
            if !left.is_zero() || step.over(&floor).powers().iter().any(|power| power.1 < 0) {
                return Ok(None);
            }
            for (monomial, value) in tail {
                *remainder.entry(monomial.times(&step)).or_default() -= value * &factor;
            }
            quotient.push((step, factor));
        }
        Ok(Some(Self(quotient.into())))
    }
}

/// The size of one term of a product, or the limit that the product would pass.
fn term_bytes(left: &Polynomial, right: &Polynomial) -> Result<usize, Exhausted> {
    let bits = |p: &Polynomial| p.0.iter().map(|term| term.1.bits()).max().unwrap_or(0);
    let exponent = |p: &Polynomial| p.powers().map(|power| power.1.unsigned_abs()).max().unwrap_or(0);
    if exponent(left) + exponent(right) > LARGEST_EXPONENT {
        return Err(Exhausted::Size("an exponent would exceed 1,048,576"));
    }
    match bits(left) + bits(right) {
        bits if bits > MOST_BITS => Err(Exhausted::Size("a number would have more than 262,144 bits")),
        bits => Ok(TERM_BYTES + bits as usize / 8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinct_terms_are_put_in_the_order_of_monomials() {
        let powers =
            [0, 1, u32::MAX].map(|atom| [1, -2, 0, 3, -1].map(|exponent| Monomial::power(Atom(atom), exponent)));
        let product =
            |powers: Vec<Monomial>| powers.iter().fold(Monomial::one(), |product, power| product.times(power));
        let monomials = powers.into_iter().multi_cartesian_product().map(product).collect_vec();
        let sum = Polynomial::from_distinct(monomials.len(), |at| monomials[at].powers(), |at| (at + 1).into());
        assert_eq!(sum, monomials.iter().cloned().zip((1..).map(BigInt::from)).collect());
    }
}
