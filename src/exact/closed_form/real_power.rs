//! An exponential of logarithms, written as powers.

use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};

use super::Printer;
use crate::Exact;
use crate::algebra::{Atom, Fraction};
use crate::facts::Sign;
use crate::form::{Form, Meaning};
use crate::model::{Function, Property};
use crate::notation::Formula;

/// A factor of a base has no higher power.
const LARGEST_POWER: u32 = 4;

struct Power {
    base: Fraction,
    exponent: Fraction,
}

impl Printer<'_> {
    /// `exp(exponent)` as a product of powers. So that it reads back, each term of the exponent must have the logarithm
    /// of something that is positive by its form.
    pub(super) fn real_power(&self, exponent: &Form) -> Exact<Option<Formula>> {
        let (algebra, whole) = (self.algebra, exponent.scalar());
        let (mut rest, mut powers) = (whole.clone(), Vec::<Power>::new());
        for (atom, base) in whole.atoms().into_iter().filter_map(|atom| Some((atom, self.positive_argument(atom)?))) {
            let exponent = whole.derivative(atom, &algebra.budget)?;
            rest = rest.minus(&algebra.product(&exponent, &Fraction::atom(atom))?, &algebra.budget)?;
            let mut new = Power { base, exponent };
            for at in (0..powers.len()).rev() {
                if let Some(both) = self.joined(&powers[at], &new)?.or(self.joined(&new, &powers[at])?) {
                    powers.remove(at);
                    new = both;
                }
            }
            powers.push(new);
        }
        if !rest.is_zero() || !algebra.alphabet.is_real_form(exponent) {
            return Ok(None);
        }
        let factors: Vec<_> = powers.into_iter().map(|power| self.written(power)).try_collect()?;
        Ok(Some(match <[Formula; 1]>::try_from(factors) {
            Ok([only]) => only,
            Err(factors) => Formula::Product(factors),
        }))
    }

    /// The argument of a logarithm, if it is a sum of products of dimensions and positive scalars.
    fn positive_argument(&self, atom: Atom) -> Option<Fraction> {
        let alphabet = &self.algebra.alphabet;
        let argument = alphabet.function(atom).filter(|found| found.0 == Function::Log)?.1.scalar();
        let is_positive = |atom: Atom| {
            let is_declared = |&letter: &_| {
                matches!(alphabet.meaning(letter), Meaning::Symbol(_))
                    && alphabet.property(letter) == Property::Positive
            };
            alphabet.dim(atom).is_some_and(|dim| alphabet.dims().contains(&dim))
                || matches!(alphabet.word(atom), [letter] if is_declared(letter))
        };
        let is_sum =
            argument.factors().is_empty() && argument.numerator().terms().iter().all(|term| term.1.is_positive());
        (is_sum && argument.atoms().into_iter().all(is_positive)).then_some(argument)
    }

    /// Both powers as one with the exponent of the first, if that of the second is a small whole multiple of it.
    fn joined(&self, first: &Power, second: &Power) -> Exact<Option<Power>> {
        let algebra = self.algebra;
        let times = algebra.product(&second.exponent, &algebra.reciprocal(&first.exponent)?)?.as_rational();
        let times = times.filter(|times| times.is_integer()).and_then(|times| times.to_i32());
        let Some(times) = times.filter(|times| times.unsigned_abs() <= LARGEST_POWER) else { return Ok(None) };
        let factor = if times < 0 { algebra.reciprocal(&second.base)? } else { second.base.clone() };
        let base = algebra.product(&first.base, &factor.pow(times.unsigned_abs(), &algebra.budget)?)?;
        Ok(Some(Power { base, exponent: first.exponent.clone() }))
    }

    /// A quotient is turned so that its exponent is positive.
    fn written(&self, Power { mut base, mut exponent }: Power) -> Exact<Formula> {
        let is_quotient = base.divisors().next().is_some();
        if is_quotient && self.algebra.logic().sign(&exponent.negated()) == Sign::Positive {
            (base, exponent) = (self.algebra.reciprocal(&base)?, exponent.negated());
        }
        Ok(Formula::Raised {
            base: Box::new(self.form(&base.into())?),
            exponent: Box::new(self.form(&exponent.into())?),
        })
    }
}
