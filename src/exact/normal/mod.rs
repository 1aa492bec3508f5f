//! Brings sums, products and traces into normal form, under the rules that the letters obey.
//!
//! Every step replaces an expression by one that is equal wherever the facts hold and the inverses exist. So a zero
//! difference is a proof. A difference that is not zero shows nothing by itself.

mod angle;
mod arithmetic;
mod blocks;
mod conjugate;
mod contraction;
mod coordinates;
mod derivative;
mod determinant;
pub(super) mod entrywise;
mod equation;
mod exponential;
mod flatten;
mod function;
mod gamma;
mod hole;
mod inverse;
mod iterate;
mod member;
mod network;
mod norm;
mod power;
mod real_power;
mod rewrite;
mod root;
mod signum;
mod substitute;
mod sum;
mod trace;

use angle::arccosine;
pub(super) use blocks::{Grid, assembled, blocks_of, exchanged, injection};
pub(super) use coordinates::{
    Index, at_slot, delta, fresh_selector, place_of, precedes, renamed, repeated, selector, selector_letter, tensor,
};
pub(super) use derivative::{derivative, gradient, jacobian};
pub(super) use determinant::{adjugate, determinant, determinant_in_traces, power_of_size};
pub(super) use equation::impose;
pub(super) use exponential::{exp, logarithm, logarithm_by_moduli, total_exponent, with_merged_exponentials};
pub(super) use flatten::flattened;
pub(super) use function::{Domain, Smoothness, applied, argument_of, calculus, pi};
pub(super) use gamma::{digamma, gamma, root_of_pi, shifted, stepped};
pub(super) use inverse::{commute, inverse_of, pivoted_inverse, pseudo_inverse_letter};
pub(super) use iterate::{finished, folded, iterate, previous, stepped_back, unrolled};
pub(super) use member::law_at;
use norm::operator_norm;
pub(super) use power::{
    as_exponential, bases, exponential, factorial, falling, power_of, scalar_power, signed, with_merged_powers,
};
pub(super) use real_power::{PowerTerm, as_powers, real_power};
pub(super) use rewrite::Rule;
pub(super) use root::root_of;
use signum::sign_of;
pub(super) use substitute::{Substitution, advanced, rebuilt, reindexed, replace, substitute};
pub(super) use sum::{OpenSum, coincidences, is_indexed, open_sum, pull_out_sum, sum_over, summed};

use super::facts::{Facts, Is, Logic, Predicate};
use super::form::{Alphabet, Form, Letter, Meaning};
use super::law::{Distribution, Laws};
use super::{Exact, Stop};
use crate::algebra::{Fraction, Polynomial};
use crate::budget::Budget;

/// The letters and rules of one context. Its forms mean nothing in another.
#[derive(Clone)]
pub struct Algebra {
    pub alphabet: Alphabet,
    pub laws: Laws,
    pub facts: Facts,
    pub budget: Budget,
    /// Under a mean, the inverse of a sum of random terms stays one letter: a change of variables needs it whole.
    pub keeps_random_sums: bool,
    pub(super) rules: rewrite::Rules,
    patterns: network::Patterns,
}

impl Algebra {
    pub fn new(alphabet: Alphabet, facts: Facts, budget: Budget) -> Self {
        Self {
            alphabet,
            laws: Laws::default(),
            facts,
            budget,
            keeps_random_sums: false,
            rules: Default::default(),
            patterns: Default::default(),
        }
    }

    pub fn logic(&self) -> Logic<'_> {
        Logic { alphabet: &self.alphabet, laws: &self.laws, facts: &self.facts, budget: &self.budget }
    }

    pub fn assume(&mut self, predicate: &Predicate) {
        self.facts.assume(predicate, &self.alphabet, &self.laws, &self.budget);
    }

    /// Goes on only if the predicate holds, or fails at special values that a form passes by continuity. Where the facts
    /// leave that open, the range is parted.
    pub fn ensure(&self, predicate: &Predicate) -> Exact<()> {
        const OPEN: &str = "the closed form in the number of steps depends on a condition that the range leaves open";
        let logic = self.logic();
        for part in logic.simplified(predicate)? {
            let form = part.form(&self.alphabet);
            if part.is() == Is::Regular && logic.is_densely_regular(&form)? {
                continue;
            }
            let is_random = self.alphabet.parts_of(&form).into_iter().any(|letter| self.law_of(letter).is_some());
            if logic.refutes(&part) || self.is_counted(&form) || is_random || !self.alphabet.is_real_form(&form) {
                return Err(Stop::unsupported(OPEN));
            }
            let is_negative = logic.entails(&part.with(true, Is::NonNegative));
            let on = if matches!(part, Predicate::Size(_, Is::Regular)) {
                part.with(is_negative, Is::Positive)
            } else {
                part
            };
            return Err(Stop::Split { reason: OPEN, on: Box::new(on), is_usual: true });
        }
        Ok(())
    }

    pub fn ensure_divisors(&self, scalar: &Fraction) -> Exact<()> {
        let is_regular = |divisor: Polynomial| Predicate::of_scalar(divisor, Is::Regular, &self.alphabet);
        scalar.divisors().try_for_each(|divisor| self.ensure(&is_regular(divisor)))
    }

    /// Whether the form depends on a counter.
    pub fn is_counted(&self, form: &Form) -> bool {
        self.alphabet.variables().skip(self.alphabet.dims().count()).any(|counter| self.alphabet.varies(form, counter))
    }

    pub fn law_of(&self, letter: Letter) -> Option<&Distribution> {
        self.laws.of(&self.alphabet, letter)
    }

    pub fn is_random(&self, form: &Form) -> bool {
        self.alphabet.parts_of(form).into_iter().any(|part| self.law_of(part).is_some())
    }

    /// Whether terms of rank one must stay in a sum with this form.
    pub fn is_kept_whole(&self, form: &Form) -> bool {
        let is_random =
            |part| self.law_of(part).is_some() || matches!(self.alphabet.meaning(part), Meaning::Auxiliary(_));
        self.keeps_random_sums && self.alphabet.parts_of(form).into_iter().any(is_random)
    }

    /// Work that may fail, or use up its steps, without ending the statement.
    pub fn attempt<T>(&mut self, steps: i64, work: impl FnOnce(&mut Self) -> Exact<T>) -> Exact<Option<T>> {
        let limited = self.budget.with_fuel(steps);
        let whole = std::mem::replace(&mut self.budget, limited);
        let result = work(self);
        self.budget = whole;
        self.budget.check()?;
        Ok(result.ok())
    }
}
