//! What the printer knows of each atom: its place in the order of printing, and its formula once that is made.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::Printer;
use super::coefficient::power;
use crate::Exact;
use crate::algebra::{Atom, Monomial, lexicographic_order};
use crate::form::{Alphabet, Letter, Meaning};
use crate::notation::Formula;

/// A power with its atom's rank in its place.
pub(super) type Rank = (u32, Reverse<i32>);

/// The ranked powers of a monomial, sorted.
pub(super) type Ranks = SmallVec<[Rank; 4]>;

/// The root of a sum with more terms counts as a trace, so terms are collected by it and it is printed once.
const SHORT_ROOT: usize = 2;

struct Printed {
    atom: Atom,
    /// Parameters come first in a product, and then traces from the shortest.
    order: u32,
    /// If it is one 1 by 1 letter.
    letter: Option<Letter>,
    /// Shared, since a long answer names the same traces again and again.
    formula: OnceCell<Arc<Formula>>,
}

/// In rank, longer words come first, and then the alphabet decides. Terms are printed in that order too.
pub(super) struct Atoms {
    ranks: Vec<u32>,
    by_rank: Vec<Printed>,
    /// Dimensions and scalar letters.
    are_parameters: Vec<bool>,
}

impl Atoms {
    fn new(alphabet: &Alphabet, normalised: &[(Atom, Atom)]) -> Self {
        let shown = |atom| normalised.iter().find(|pair| pair.0 == atom).map_or(atom, |pair| pair.1);
        let is_parameter = |atom| {
            alphabet.word(atom).is_empty()
                || alphabet.scalar_letter(atom).is_some_and(|letter| {
                    !matches!(alphabet.meaning(letter), Meaning::Sum { .. } | Meaning::Function(..))
                        && !alphabet.meaning(letter).is_sequence()
                        && alphabet.radicand(atom).is_none_or(|square| square.numerator().terms().len() <= SHORT_ROOT)
                })
        };
        let are_parameters = alphabet.atoms().map(shown).map(is_parameter).collect_vec();
        // The length, and then two letters at a time. Words that tie have one length, so they end together.
        const END: u64 = u64::MAX;
        let key = |at: usize, depth: usize| match alphabet.word(shown(Atom(at as u32))) {
            word if depth == 0 => END - 1 - word.len() as u64,
            word => match word.get(2 * depth - 2..).unwrap_or_default() {
                [] => END,
                [last] => last.number().into(),
                [first, second, ..] => u64::from(first.number()) << 32 | u64::from(second.number()),
            },
        };
        let (mut ranks, mut by_rank) = (vec![0; are_parameters.len()], Vec::with_capacity(are_parameters.len()));
        for at in lexicographic_order(are_parameters.len(), END, key) {
            let atom = Atom(at as u32);
            ranks[at] = by_rank.len() as u32;
            let order = alphabet.word(shown(atom)).len() as u32 + u32::from(!are_parameters[at]);
            by_rank.push(Printed { atom, order, letter: alphabet.scalar_letter(atom), formula: OnceCell::new() });
        }
        Self { ranks, by_rank, are_parameters }
    }
}

impl Printer<'_> {
    fn atoms(&self) -> &Atoms {
        self.atoms.get_or_init(|| Atoms::new(&self.algebra.alphabet, &self.normalised))
    }

    pub(super) fn is_parameter(&self, atom: Atom) -> bool {
        self.atoms().are_parameters[atom.0 as usize]
    }

    pub(super) fn ranked(&self, (atom, exponent): (Atom, i32)) -> Rank {
        (self.atoms().ranks[atom.0 as usize], Reverse(exponent))
    }

    pub(super) fn ranks(&self, monomial: &Monomial) -> Ranks {
        let mut ranks: Ranks = monomial.powers().iter().map(|&power| self.ranked(power)).collect();
        ranks.sort_unstable();
        ranks
    }

    pub(super) fn powers(&self, monomial: &Monomial) -> Exact<Vec<Formula>> {
        self.ranked_powers(&self.ranks(monomial))
    }

    pub(super) fn ranked_powers(&self, ranks: &Ranks) -> Exact<Vec<Formula>> {
        let (by_rank, mut ranks) = (&self.atoms().by_rank, Ranks::from_slice(ranks));
        ranks.sort_by_key(|power| by_rank[power.0 as usize].order);
        let (ranks, alphabet) = (&mut ranks[..], &self.algebra.alphabet);
        // With room for a short coefficient.
        let mut factors = Vec::with_capacity(ranks.len() + 1);
        for at in 0..ranks.len() {
            let (rank, Reverse(mut exponent)) = ranks[at];
            let Printed { atom, letter, formula, .. } = &by_rank[rank as usize];
            if exponent == 0 {
                continue;
            }
            let formula = match formula.get() {
                Some(known) => known,
                None => self.atom(*atom).map(|new| formula.get_or_init(|| new.into()))?,
            };
            // A factor and its conjugate make a modulus.
            let conjugate = (!alphabet.is_all_real()).then(|| alphabet.conjugate_atom(*atom)).flatten();
            if let Some((_, Reverse(other))) =
                ranks[at + 1..].iter_mut().find(|power| Some(by_rank[power.0 as usize].atom) == conjugate)
                && let common @ 1.. = exponent.min(*other)
            {
                let modulus = Formula::call("abs", Vec::new(), vec![Formula::Shared(formula.clone())]);
                factors.push(power(modulus, 4 * i64::from(common)));
                (exponent, *other) = (exponent - common, *other - common);
            }
            let raised = letter.filter(|_| exponent != 0).map(|letter| self.raised(letter, exponent.into()));
            if let Some(power) = raised.transpose()?.flatten() {
                factors.push(power);
                continue;
            }
            if exponent != 0 {
                factors.push(power(Formula::Shared(formula.clone()), 2 * i64::from(exponent)));
            }
        }
        Ok(factors)
    }
}
