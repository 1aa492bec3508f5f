//! Collects a form by trace monomial, in the order of printing.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Printer;
use super::atoms::{Rank, Ranks};
use crate::Exact;
use crate::algebra::{Fraction, Monomial, lexicographic_order};
use crate::form::{Form, Letter};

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

/// The degree, then each power as it sorts, and then zero. No trace has a negative power here.
fn key(traces: &[Rank], depth: usize) -> u64 {
    let exponent = |power: &Rank| power.1.0.unsigned_abs();
    match depth.checked_sub(1) {
        None => traces.iter().map(|power| u64::from(exponent(power))).sum(),
        Some(at) => traces.get(at).map_or(0, |power| u64::from(power.0) << 32 | u64::from(!exponent(power))),
    }
}

impl Printer<'_> {
    /// Longer words come first, and then fewer traces. A coefficient that divides by traces stays one fraction.
    pub(super) fn terms<'f>(&self, form: &'f Form) -> Exact<Terms<'f>> {
        let mut all = Terms::default();
        for (word, coefficient) in form.terms().iter().sorted_by_key(|term| Reverse(term.0.len())) {
            let whole = coefficient.divisor_atoms().any(|atom| !self.is_parameter(atom));
            let is_trace = |atom| !whole && !self.is_parameter(atom);
            // Split in the order of storage, since after sorting each look at a term would miss the cache.
            let (mut rests, mut rest) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
            let (mut ranks, mut split) = (Vec::new(), Vec::with_capacity(coefficient.numerator().terms().len()));
            for (monomial, value) in coefficient.numerator().terms() {
                let start = ranks.len();
                rest.clear();
                for &power in monomial.powers() {
                    if is_trace(power.0) { ranks.push(self.ranked(power)) } else { rest.push(power) }
                }
                ranks[start..].sort_unstable();
                split.push((start..ranks.len(), rests.insert_full((Monomial::from_powers(&rest), value)).0));
            }
            let traces = |at: usize| &ranks[split[at].0.clone()];
            let order = lexicographic_order(split.len(), 0, |at, depth| key(traces(at), depth));
            all.terms.reserve(split.len());
            let mut known = FxHashMap::<SmallVec<[usize; 2]>, usize>::default();
            for alike in order.chunk_by(|&a, &b| traces(a) == traces(b)) {
                let position = match known.entry(alike.iter().map(|&at| split[at].1).collect()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let rest = new.key().iter().map(|&at| (rests[at].0.clone(), rests[at].1.clone())).collect();
                        let scalar = coefficient.with_numerator(rest, &self.algebra.budget)?;
                        *new.insert(all.coefficients.insert_full(scalar).0)
                    }
                };
                all.terms.push((Basis { word, traces: Ranks::from_slice(traces(alike[0])) }, position));
            }
        }
        Ok(all)
    }
}
