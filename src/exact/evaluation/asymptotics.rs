//! `limit` and `series`, on closed forms.

use itertools::Itertools;

use super::Evaluation;
use super::growth::{has_atom, has_atom_inside, leading};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{DimId, Shape, Size};
use crate::exact::form::{Form, Meaning, Quantity};
use crate::exact::need::Need;
use crate::exact::{Exact, Stop};
use crate::model::{NodeId, Op};

impl Evaluation<'_> {
    /// The limit, or that many leading terms.
    pub(super) fn asymptotics(&mut self, id: NodeId, body: NodeId, dim: DimId, terms: Option<u32>) -> Exact<Form> {
        let large = self.algebra.alphabet.atom(Quantity::Dim(dim));
        let form = self.form(body)?.clone();
        // A value can make a term vanish, so it goes in first, unless a derivative may still need its symbol.
        let mut later = (id.0..self.model.node_count()).map(|node| &self.model.node(NodeId(node)).op);
        let is_last = !later.any(|op| matches!(op, Op::Diff { .. } | Op::Argmin { .. }));
        let form = self.untied_for(id, &form, |algebra, value| is_last || has_atom(algebra, value, large))?;
        self.check_traces_can_stay_fixed(&form, large)?;
        self.needs[id.0] = self.needs_when_large(body, large)?;
        let closed = self.algebra.close(&form)?;
        let growing = closed.factors().iter().filter(|factor| factor.0.atoms().contains(&large));
        let leads = growing.map(|factor| self.as_linear(Need::NonZero(leading(&factor.0, large).1))).collect_vec();
        self.needs[id.0].extend(leads);
        self.expansion(id, &closed, form.shape(), large, terms)
    }

    /// Long division: each step takes off one term that is not zero.
    fn expansion(
        &mut self,
        id: NodeId,
        closed: &Fraction,
        shape: &Shape,
        large: Atom,
        terms: Option<u32>,
    ) -> Exact<Form> {
        let budget = self.algebra.budget.clone();
        let below = closed.denominator(&budget)?;
        let (degree, lead) = leading(&below, large);
        let (share, below) = (self.algebra.reciprocal(&lead)?, Fraction::from(below));
        let (mut rest, mut found) = (Fraction::from(closed.numerator().clone()), Vec::new());
        while !rest.is_zero() && found.len() < terms.unwrap_or(1) as usize {
            let (power, top) = leading(rest.numerator(), large);
            if terms.is_none() && power > degree {
                return Err(Stop::unsupported(
                    "there is no finite limit: the expression grows with the dimension (try `series`)",
                ));
            } else if terms.is_none() && power < degree {
                break;
            }
            if terms.is_some() {
                self.needs_term(id, top.clone(), shape)?;
            }
            let top = rest
                .with_numerator(top.numerator().scaled(&Monomial::power(large, power - degree), &1.into()), &budget)?;
            let term = self.algebra.product(&top, &share)?;
            rest = rest.minus(&self.algebra.product(&term, &below)?, &budget)?;
            found.push(term);
        }
        self.algebra.open(Fraction::sum(found, &budget)?, shape)
    }

    /// Where a coefficient vanishes, a series has another term in its place.
    fn needs_term(&mut self, id: NodeId, closed: Fraction, shape: &Shape) -> Exact<()> {
        let mut coefficient = self.algebra.open(closed, shape)?;
        if !shape.is_scalar() {
            coefficient = self.algebra.gram(&coefficient).and_then(|gram| self.algebra.trace(&gram))?.into();
        }
        self.needs[id.0].push(Need::Invertible(coefficient));
        Ok(())
    }

    fn check_traces_can_stay_fixed(&mut self, form: &Form, large: Atom) -> Exact<()> {
        if has_atom_inside(&self.algebra, form, large) {
            return Err(Stop::unsupported("`limit` and `series` need a rational function of the dimension"));
        }
        let is_random = |letter| {
            self.algebra.alphabet.meaning(letter).owner().is_some_and(|own| self.model.symbol(own).law.is_some())
        };
        if self.algebra.alphabet.parts_of(form).into_iter().any(is_random) {
            return Err(Stop::unsupported(
                "`limit` and `series` hold traces fixed, so they need an expectation around all that is random",
            ));
        }
        for size in self.sizes_of_traced_compounds(form) {
            if self.lead_of(&size, large)?.is_some() {
                return Err(Stop::unsupported(
                    "`limit` and `series` hold traces fixed, and that is ambiguous for an inverse or a root of a sum or product that grows: \
                     tr(S inv(S + I)) and tr(inv(S + I)) add up to the size",
                ));
            }
        }
        Ok(())
    }

    fn sizes_of_traced_compounds(&self, form: &Form) -> Vec<Size> {
        let alphabet = &self.algebra.alphabet;
        let words = form.terms().values().flat_map(Fraction::atoms).map(|atom| alphabet.word(atom));
        let traced = words.filter(|word| word.first().is_some_and(|&first| !alphabet.rows(first).is_one())).flatten();
        let sums = traced.flat_map(|&letter| alphabet.parts(letter)).filter_map(|&part| match alphabet.meaning(part) {
            Meaning::Inverse(inner) | Meaning::Root(inner) if inner.only_term().is_none_or(|term| term.0.len() > 1) => {
                Some(inner.shape().rows.clone())
            }
            _ => None,
        });
        sums.unique().collect()
    }
}
