//! Products of powers of atoms.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};
use smallvec::SmallVec;

/// A commuting variable. What it stands for is its owner's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom(pub u32);

/// Powers sorted by atom. An exponent may be negative, but not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Monomial(SmallVec<[(Atom, i32); 4]>);

impl Monomial {
    pub fn one() -> Self {
        Self::default()
    }

    pub fn power(atom: Atom, exponent: i32) -> Self {
        Self([(atom, exponent)].into_iter().filter(|_| exponent != 0).collect())
    }

    pub fn is_one(&self) -> bool {
        self.0.is_empty()
    }

    pub fn powers(&self) -> &[(Atom, i32)] {
        &self.0
    }

    pub fn exponent(&self, atom: Atom) -> i32 {
        self.0.iter().find(|power| power.0 == atom).map_or(0, |power| power.1)
    }

    pub fn degree(&self) -> i64 {
        self.0.iter().map(|power| i64::from(power.1)).sum()
    }

    pub fn times(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a + b)
    }

    pub fn over(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a - b)
    }

    pub fn inverse(&self) -> Self {
        Self::one().over(self)
    }

    /// The least exponent of each atom.
    pub fn meet(&self, other: &Self) -> Self {
        self.combine(other, i32::min)
    }

    /// The powers of the chosen atoms, and the rest.
    pub fn split(&self, mut chosen: impl FnMut(Atom) -> bool) -> (Self, Self) {
        let (chosen, rest) = self.0.iter().copied().partition(|power| chosen(power.0));
        (Self(chosen), Self(rest))
    }

    fn combine(&self, other: &Self, operation: impl Fn(i32, i32) -> i32) -> Self {
        let powers = self.aligned(other).map(|(atom, a, b)| (atom, operation(a, b)));
        Self(powers.filter(|power| power.1 != 0).collect())
    }

    fn aligned<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Atom, i32, i32)> + 'a {
        self.0.iter().merge_join_by(other.0.iter(), |a, b| a.0.cmp(&b.0)).map(|pair| match pair {
            EitherOrBoth::Both(a, b) => (a.0, a.1, b.1),
            EitherOrBoth::Left(a) => (a.0, a.1, 0),
            EitherOrBoth::Right(b) => (b.0, 0, b.1),
        })
    }
}

/// Lexicographic in the exponents, so that multiplying by a monomial keeps the order.
impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        let shared = self.0.iter().zip(other.0.iter()).take_while(|(a, b)| a == b).count();
        match (self.0.get(shared), other.0.get(shared)) {
            (None, None) => Ordering::Equal,
            (Some(a), Some(b)) if a.0 == b.0 => a.1.cmp(&b.1),
            (Some(a), Some(b)) if a.0 < b.0 => a.1.cmp(&0),
            (Some(a), None) => a.1.cmp(&0),
            (_, Some(b)) => 0.cmp(&b.1),
        }
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
