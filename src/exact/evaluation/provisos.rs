//! The conditions on values that a result is stated under, in their shortest form.

use itertools::Itertools;
use num_traits::Signed;

use super::Evaluation;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::Size;
use crate::exact::existence::Proviso;
use crate::exact::form::{Form, Sign};
use crate::exact::{Exact, Stop};

/// What is positive need not also be said to be non-zero.
fn without_repeats(provisos: Vec<Proviso>) -> Vec<Proviso> {
    let up_to_sign = |proviso: &Proviso| proviso.scalar.clone().max(proviso.scalar.negated());
    let (positive, others): (Vec<_>, Vec<_>) = provisos.into_iter().unique().partition(|proviso| proviso.positive);
    let others = others
        .into_iter()
        .filter(|own| positive.iter().all(|strong| up_to_sign(strong) != up_to_sign(own)))
        .collect_vec();
    [positive, others].concat()
}

impl Evaluation<'_> {
    /// Whether a proviso holds wherever `margin` is positive, or if not `strict`, is not negative.
    pub fn follows_from(&self, proviso: &Proviso, margin: &Form, strict: bool) -> bool {
        let needed = if strict { Sign::NonNegative } else { Sign::Positive };
        let exceeds = |own: &Fraction| {
            own.minus(&margin.scalar(), &self.algebra.budget).is_ok_and(|rest| self.algebra.sign(&rest) >= needed)
        };
        exceeds(&proviso.scalar) || (!proviso.positive && exceeds(&proviso.scalar.negated()))
    }

    /// What it takes for a size to be positive once the ties are put in. Nothing if it evidently is.
    pub fn positivity(&mut self, size: &Size) -> Exact<Option<Proviso>> {
        let form = self.algebra.alphabet.size(&self.size(size)).into();
        let scalar = self.all_untied(&form)?.scalar();
        self.proviso(scalar, true)
    }

    pub(super) fn shortest(&mut self, provisos: Vec<Proviso>) -> Exact<Vec<Proviso>> {
        let left = provisos.into_iter().map(|own| self.proviso(own.scalar, own.positive));
        left.flatten_ok().try_collect().map(without_repeats)
    }

    /// What is left of a proviso once the factors of evident sign are gone.
    fn proviso(&mut self, scalar: Fraction, positive: bool) -> Exact<Option<Proviso>> {
        let scalar = self.fixed(scalar.into())?.scalar();
        if scalar.is_zero() {
            return Err(Stop::unsupported("a leading coefficient is zero"));
        }
        let (algebra, budget) = (&self.algebra, &self.algebra.budget);
        let parts = scalar.numerator().factored(budget)?;
        let atoms =
            parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent.unsigned_abs()));
        let mut rest = Polynomial::constant(if positive { parts.constant.signum() } else { 1.into() });
        for (factor, exponent) in atoms.chain(parts.factors).chain(scalar.factors().iter().cloned()) {
            if algebra.sign(&factor.negated().into()) == Sign::Positive {
                rest = if positive && exponent % 2 == 1 { rest.negated() } else { rest };
            } else if algebra.sign(&factor.clone().into()) != Sign::Positive {
                rest = rest.times(&factor.pow(if positive { 2 - exponent % 2 } else { 1 }, budget)?, budget)?;
            }
        }
        Ok(Some(Proviso { scalar: rest.into(), positive }).filter(|proviso| !proviso.scalar.is_one()))
    }
}
