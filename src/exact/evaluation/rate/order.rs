//! Orders of growth, and the signs that decide between them.

use std::cmp::Ordering;

use itertools::Itertools;
use num_traits::Signed;

use super::expander::Expander;
use super::{has_growing_part, has_unknown};
use crate::algebra::{Fraction, Polynomial};
use crate::facts::{Is, Predicate, Sign};
use crate::form::Form;
use crate::normal::Algebra;
use crate::{Exact, Role, Stop};

const OPEN: &str = "the leading term depends on a sign that the conditions leave open";

/// The real exponents of `t^t`, `exp(t)`, `t`, `log(t)` and `log(log(t))`. Each outgrows all powers of the next.
#[derive(Clone, PartialEq)]
pub(super) struct Order(pub [Fraction; 5]);

/// The orders of the logarithms of `t^t`, `exp(t)`, `t` and `log(t)`.
const LOGARITHMS: [[i64; 5]; 4] = [[0, 0, 1, 1, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1]];

impl Order {
    pub fn power(exponent: i64) -> Self {
        Self([0, 0, exponent, 0, 0].map(Fraction::integer))
    }

    pub fn logarithms() -> impl Iterator<Item = Self> {
        LOGARITHMS.into_iter().map(|exponents| Self(exponents.map(Fraction::integer)))
    }

    /// This one plus a multiple of another.
    pub fn plus(&self, times: &Fraction, other: &Self, algebra: &Algebra) -> Exact<Self> {
        let mut sum = self.clone();
        for (own, other) in sum.0.iter_mut().zip(&other.0).filter(|pair| !pair.1.is_zero()) {
            *own = algebra.total([own.clone(), algebra.product(times, other)?])?;
        }
        Ok(sum)
    }

    pub fn times(&self, factor: &Fraction, algebra: &Algebra) -> Exact<Self> {
        Self::power(0).plus(factor, self, algebra)
    }
}

impl Expander<'_, '_> {
    pub fn compare(&mut self, left: &Order, right: &Order) -> Exact<Ordering> {
        for (left, right) in left.0.iter().zip(&right.0).filter(|pair| pair.0 != pair.1) {
            let sign = self.compare_scalars(left, right)?;
            if sign.is_ne() {
                return Ok(sign);
            }
        }
        Ok(Ordering::Equal)
    }

    pub fn compare_scalars(&mut self, left: &Fraction, right: &Fraction) -> Exact<Ordering> {
        self.sign(&left.minus(right, &self.context.algebra.budget)?)
    }

    /// The comparison of two orders, if the facts decide it.
    pub fn evident_comparison(&mut self, left: &Order, right: &Order) -> Exact<Option<Ordering>> {
        self.without_cases(|expander| expander.compare(left, right))
    }

    /// Whether the facts show that the first is at most the second, though perhaps not which of the two cases holds.
    pub fn is_evidently_at_most(&mut self, left: &Order, right: &Order) -> Exact<bool> {
        for (left, right) in left.0.iter().zip(&right.0).filter(|pair| pair.0 != pair.1) {
            let gap = right.minus(left, &self.context.algebra.budget)?;
            match self.without_cases(|expander| expander.sign(&gap))? {
                Some(sign) if sign.is_ne() => return Ok(sign.is_gt()),
                None if self.context.algebra.logic().sign(&gap) == Sign::Unknown => return Ok(false),
                _ => {}
            }
        }
        Ok(true)
    }

    /// Of a scalar that does not move. The range is parted factor by factor, so that no part hides a pole.
    pub fn sign(&mut self, scalar: &Fraction) -> Exact<Ordering> {
        self.context.algebra.budget.spend(20)?;
        if let Some(sign) = self.evident_sign(scalar) {
            return Ok(sign);
        }
        let parts = scalar.numerator().fully_factored(&self.context.algebra.budget)?;
        let atoms = parts.monomial.powers().iter().map(|&(atom, power)| (Polynomial::atom(atom), power.unsigned_abs()));
        let mut sign = if parts.constant.is_negative() { Ordering::Less } else { Ordering::Greater };
        for (factor, power) in atoms.chain(parts.factors).chain(scalar.factors().iter().cloned()) {
            match self.sign_of_factor(factor.into())? {
                Ordering::Equal => return Ok(Ordering::Equal),
                Ordering::Less if power % 2 == 1 => sign = sign.reverse(),
                _ => {}
            }
        }
        Ok(sign)
    }

    fn evident_sign(&self, scalar: &Fraction) -> Option<Ordering> {
        let logic = self.context.algebra.logic();
        match scalar.as_rational() {
            Some(number) => Some(number.cmp(&Default::default())),
            None if logic.sign(scalar) == Sign::Positive => Some(Ordering::Greater),
            None if logic.sign(&scalar.negated()) == Sign::Positive => Some(Ordering::Less),
            None => logic.entails(&Predicate::Form(scalar.clone().into(), Is::Zero)).then_some(Ordering::Equal),
        }
    }

    fn sign_of_factor(&mut self, factor: Fraction) -> Exact<Ordering> {
        let form = Form::from(factor.clone());
        if let Some(sign) = self.evident_sign(&factor) {
            return Ok(sign);
        } else if !self.may_part {
            return Err(Stop::unsupported(OPEN));
        } else if self.context.reduced(&form)?.is_zero() {
            return Ok(Ordering::Equal);
        } else if has_unknown(self.context, &form) || !self.context.algebra.alphabet.is_real_form(&form) {
            return Err(Stop::unsupported("the sign of a leading coefficient could not be found"));
        } else if has_growing_part(self.context, &form, self.large) {
            // No case can be made of a trace whose matrix grows.
            self.context.require_form(&form, Is::Regular, Role::Valid, "a leading coefficient is zero")?;
            return self.evident_sign(&factor).ok_or_else(|| Stop::unsupported(OPEN));
        }
        let (logic, alphabet) = (self.context.algebra.logic(), &self.context.algebra.alphabet);
        // A case on a root or a logarithm would take its domain for granted.
        let has_domain = alphabet.parts_of(&form).into_iter().any(|part| alphabet.meaning(part).argument().is_some());
        let domains = self.context.requirements.iter().map(|requirement| &requirement.predicate).filter(|predicate| {
            matches!(predicate, Predicate::Form(subject, Is::NonNegative)
                if has_domain && subject.shape().is_scalar() && !self.moves(subject))
        });
        let ways = [Is::NonNegative, Is::Positive].map(|is| Predicate::of(form.clone(), is, alphabet));
        let open = ways.into_iter().find_or_last(|way| !logic.entails(way));
        let on = domains.cloned().chain(open).next().expect("there are two ways");
        Err(Stop::Split { reason: OPEN, on: Box::new(on), is_usual: true })
    }
}
