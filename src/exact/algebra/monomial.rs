//! Products of powers of atoms.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::distinct_numbers;

/// A commuting variable. What it stands for is its owner's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub u32);

impl Atom {
    /// The atoms of the powers, each once, in order.
    pub(super) fn distinct(powers: impl Iterator<Item = (Atom, i32)>) -> Vec<Atom> {
        distinct_numbers(powers.map(|power| power.0.0)).into_iter().map(Atom).collect()
    }
}

/// Powers sorted by atom. An exponent may be negative, but not zero.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(SmallVec<[(Atom, i32); 4]>);

/// A derived `Clone` would copy power by power.
impl Clone for Monomial {
    fn clone(&self) -> Self {
        Self::from_powers(&self.0)
    }
}

impl Monomial {
    pub fn one() -> Self {
        Self::default()
    }

    pub fn power(atom: Atom, exponent: i32) -> Self {
        if exponent == 0 { Self::one() } else { Self::from_powers(&[(atom, exponent)]) }
    }

    /// The powers must be sorted by atom, with no exponent zero.
    #[inline]
    pub fn from_powers(powers: &[(Atom, i32)]) -> Self {
        const UNUSED: (Atom, i32) = (Atom(0), 0);
        // Copying a fixed number of them needs no call.
        let inline = || std::array::from_fn(|at| powers.get(at).copied().unwrap_or(UNUSED));
        Self(if powers.len() <= 4 {
            SmallVec::from_buf_and_len(inline(), powers.len())
        } else {
            SmallVec::from_slice(powers)
        })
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
        if other.is_one() { self.clone() } else { self.combine(other, |a, b| a + b) }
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

    /// The powers of the chosen atoms.
    pub fn part(&self, mut chosen: impl FnMut(Atom) -> bool) -> Self {
        let mut part = Self::one();
        self.0.iter().filter(|power| chosen(power.0)).for_each(|&power| part.0.push(power));
        part
    }

    /// The powers of the chosen atoms, and the rest.
    pub fn split(&self, mut chosen: impl FnMut(Atom) -> bool) -> (Self, Self) {
        let (mut taken, mut rest) = (Self::one(), Self::one());
        for &power in &self.0 {
            if chosen(power.0) { taken.0.push(power) } else { rest.0.push(power) }
        }
        (taken, rest)
    }

    fn combine(&self, other: &Self, operation: impl Fn(i32, i32) -> i32) -> Self {
        let mut powers = SmallVec::new();
        Self::merge(self.powers(), other.powers(), operation, |power| powers.push(power));
        Self(powers)
    }

    /// Gives the powers that result from an operation on the two exponents of each atom.
    #[inline]
    pub fn merge(
        mut left: &[(Atom, i32)],
        mut right: &[(Atom, i32)],
        operation: impl Fn(i32, i32) -> i32,
        mut give: impl FnMut((Atom, i32)),
    ) {
        loop {
            let power;
            (power, left, right) = match (left, right) {
                ([a, early @ ..], [b, late @ ..]) if a.0 == b.0 => ((a.0, operation(a.1, b.1)), early, late),
                ([a, early @ ..], _) if right.first().is_none_or(|b| a.0 < b.0) => {
                    ((a.0, operation(a.1, 0)), early, right)
                }
                (_, [b, late @ ..]) => ((b.0, operation(0, b.1)), left, late),
                _ => return,
            };
            if power.1 != 0 {
                give(power);
            }
        }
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
