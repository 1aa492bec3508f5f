//! Collects a form by trace monomial, in the order of printing.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::mem::take;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::Printer;
use super::atoms::Ranks;
use crate::algebra::{Fraction, lexicographic_order};
use crate::exact::Exact;
use crate::exact::form::{Form, Letter};

/// What a coefficient multiplies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Basis<'f> {
    pub word: &'f [Letter],
    pub traces: Ranks,
}

#[derive(Default)]
pub(super) struct Terms<'f> {
    /// Each with the position of its coefficient.
    pub terms: Vec<(Basis<'f>, usize)>,
    /// In order of first use. A long form has far fewer of them than terms.
    pub coefficients: IndexSet<Fraction, FxBuildHasher>,
}

impl Printer<'_> {
    /// Longer words come first, and then fewer traces. A coefficient that divides by traces stays one fraction.
    pub(super) fn terms<'f>(&self, form: &'f Form) -> Exact<Terms<'f>> {
        let mut all = Terms::default();
        for (word, coefficient) in form.terms().iter().sorted_by_key(|term| Reverse(term.0.len())) {
            let whole = coefficient.divisor_atoms().any(|atom| !self.is_parameter(atom));
            let is_trace = |atom| !whole && !self.is_parameter(atom);
            // Split in the order of storage, since after sorting each look at a term would miss the cache.
            let mut rests = IndexSet::<_, FxBuildHasher>::default();
            let ranked = coefficient.numerator().terms().iter().map(|(monomial, value)| {
                let (traces, rest) = monomial.split(is_trace);
                ((traces.degree(), self.ranks(&traces)), rests.insert_full((rest, value)).0)
            });
            let mut ranked = ranked.collect_vec();
            // No trace has a negative power here.
            let key = |at: usize, depth: usize| match (&ranked[at].0, depth.checked_sub(1)) {
                ((degree, _), None) => 1 + degree.unsigned_abs(),
                ((_, ranks), Some(place)) => ranks.get(place).map_or(0, |&(rank, Reverse(exponent))| {
                    u64::from(rank) << 32 | u64::from(u32::MAX - exponent.unsigned_abs())
                }),
            };
            let order = lexicographic_order(ranked.len(), 0, key);
            all.terms.reserve(ranked.len());
            let (mut known, mut next) = (FxHashMap::<SmallVec<[usize; 2]>, usize>::default(), &order[..]);
            while let [first, later @ ..] = next {
                let (traces, mut alike) = (take(&mut ranked[*first].0.1), smallvec![ranked[*first].1]);
                let later = later.iter().map(|&at| &ranked[at]).take_while(|term| term.0.1 == traces);
                later.for_each(|term| SmallVec::push(&mut alike, term.1));
                next = &next[alike.len()..];
                let position = match known.entry(alike) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let rest = new.key().iter().map(|&at| (rests[at].0.clone(), rests[at].1.clone())).collect();
                        let scalar = coefficient.with_numerator(rest, &self.algebra.budget)?;
                        *new.insert(all.coefficients.insert_full(scalar).0)
                    }
                };
                all.terms.push((Basis { word, traces }, position));
            }
        }
        Ok(all)
    }
}
