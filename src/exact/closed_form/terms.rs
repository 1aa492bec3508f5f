//! Collects a form by trace monomial, in the order of printing.

use std::cmp::Reverse;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Printer;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::exact::Exact;
use crate::exact::form::{Form, Letter};

/// What a coefficient multiplies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Basis<'f> {
    pub word: &'f [Letter],
    pub traces: Monomial,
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
            let ranked = coefficient.numerator().terms().iter().map(|term| (self.place(&term.0, is_trace), term));
            let mut ranked = ranked.collect_vec();
            ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            all.terms.reserve(ranked.len());
            for alike in ranked.chunk_by(|a, b| a.0 == b.0) {
                let rest =
                    alike.iter().map(|(_, term)| (term.0.part(|atom| !is_trace(atom)), term.1.clone())).collect();
                let own = all.coefficients.insert_full(coefficient.with_numerator(rest, &self.algebra.budget)?).0;
                all.terms.push((Basis { word, traces: alike[0].1.0.part(is_trace) }, own));
            }
        }
        Ok(all)
    }

    /// Equal for monomials with the same traces.
    fn place(&self, monomial: &Monomial, is_trace: impl Fn(Atom) -> bool) -> (i64, SmallVec<[(u32, i32); 4]>) {
        let (mut degree, mut powers) = (0, SmallVec::new());
        for &(atom, exponent) in monomial.powers().iter().filter(|power| is_trace(power.0)) {
            degree += i64::from(exponent);
            powers.push((self.printed(atom).rank, -exponent));
        }
        powers.sort_unstable();
        (degree, powers)
    }
}
