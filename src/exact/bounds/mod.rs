//! Proves that a closed form is not negative. `search` finds a certificate, and only the other files here are trusted.

mod average;
mod certificate;
mod given;
mod search;
mod spectrum;
#[cfg(test)]
mod tests;
mod theorems;

pub(super) use average::Measure;
pub(super) use certificate::{Certificate, Checker, Proof, Reduction, Rule};
pub(super) use theorems::{Series, Theorem};

use super::derivation::argument;
use super::facts::{Is, Predicate, Sign};
use super::form::Form;
use super::{Evaluation, Exact, Passage, Valuation};
use crate::algebra::Surd;
use crate::domain::Condition;
use crate::model::{Function, NodeId};

impl Evaluation<'_> {
    pub fn is_self_adjoint(&mut self, form: &Form) -> Exact<bool> {
        let skew = self.algebra.adjoint(form).and_then(|adjoint| self.difference(form, &adjoint))?;
        Ok(self.reduced(&skew)?.is_zero())
    }

    /// The conditions on dimensions without which a matrix is singular.
    pub fn rank_conditions(&self, form: &Form) -> Vec<Condition> {
        if form.shape().is_scalar() { Vec::new() } else { self.algebra.logic().rank_conditions(form) }
    }

    /// The argument that `margin` is semidefinite, or if `is_strict` definite, wherever the hypotheses and requirements
    /// hold. The points only guide the search, which takes at most so many steps.
    pub fn bound(
        &mut self,
        sides: &[NodeId],
        margin: &Form,
        is_strict: bool,
        points: &[Valuation<Surd>],
        steps: i64,
    ) -> Exact<Option<Vec<Passage>>> {
        let mut checker = Checker { given: given::by_form(self, sides)?, algebra: self.algebra.clone() };
        // A closed form passes the zeros of its own divisors by continuity, which keeps a weak inequality only.
        let may_extend = !is_strict && self.algebra.alphabet.values_of(Function::Sign, margin).is_empty();
        for divisor in self.algebra.alphabet.divisors(margin) {
            let regular = Predicate::of(divisor.clone(), Is::Regular, &self.algebra.alphabet);
            if !self.algebra.logic().entails(&regular) {
                if !may_extend || !self.algebra.logic().is_densely_regular(&divisor)? {
                    return Ok(None);
                }
                checker.suppose(&regular)?;
            }
        }
        let (wanted, facts) =
            (if is_strict { Sign::Positive } else { Sign::NonNegative }, checker.algebra.facts.clone());
        checker.algebra.budget = self.algebra.budget.with_fuel(steps);
        let found = search::certificate(&mut checker, margin, wanted, points);
        (checker.algebra.budget, checker.algebra.facts) = (self.algebra.budget.clone(), facts);
        let accepted = found.filter(|proof| checker.accepts(proof, margin).is_ok_and(|sign| sign >= wanted));
        self.algebra.budget.check()?;
        accepted.map(|proof| argument(self, checker, &proof)).transpose()
    }
}
