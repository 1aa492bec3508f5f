//! Inverses, roots, logarithms, exponentials and factorials of a series.

use std::cmp::Ordering;

use num_rational::BigRational;

use super::expander::{Expander, too_few_terms};
use super::has_unknown;
use super::order::Order;
use super::series::{Lead, Series};
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::evaluation::partial::invert;
use crate::evaluation::pseudo_inverse::pseudo_inverse;
use crate::facts::Sign;
use crate::form::Form;
use crate::model::Function;
use crate::normal::{exp, logarithm, pi, root_of};
use crate::{Exact, Role, Stop};

fn number(above: i64, below: i64) -> Fraction {
    Fraction::from(&BigRational::new(above.into(), below.into()))
}

impl Expander<'_, '_> {
    pub fn applied(&mut self, function: Function, argument: Series) -> Exact<Series> {
        match function {
            Function::Exp => self.exp(argument),
            Function::Log => self.logarithm(argument),
            Function::Gamma => self.log_gamma(argument).and_then(|logarithm| self.exp(logarithm)),
            Function::Sign => Ok(match self.lead(argument)? {
                Some(lead) => Series::constant(Fraction::integer(self.sign(&lead.coefficient.scalar())? as i8)),
                None => Series::default(),
            }),
            _ => Err(Stop::Unsupported(format!("a rate cannot expand this `{}`", function.name()))),
        }
    }

    /// The coefficients of a power series that starts with 1 at degree `first`, from the ratio of each to the one before.
    fn coefficients(&self, first: i64, ratio: impl Fn(i64) -> Fraction) -> Exact<Vec<Fraction>> {
        let mut all = vec![Fraction::integer(0); first as usize];
        all.push(Fraction::integer(1));
        for degree in first + 1..=self.degree.into() {
            all.push(self.context.algebra.product(&all[all.len() - 1], &ratio(degree))?);
        }
        Ok(all)
    }

    /// The inverse of the leading term, and the `u` for which the series is that term times `1 + u`.
    fn factored(&mut self, lead: &Lead) -> Exact<(Series, Series)> {
        let inverse = match lead.coefficient.shape().is_scalar() {
            true => self.context.algebra.reciprocal(&lead.coefficient.scalar())?.into(),
            false if has_unknown(self.context, &lead.coefficient) => return Err(too_few_terms()),
            false => invert(self.context, &lead.coefficient, Role::Valid, "the leading term of a matrix is singular")?,
        };
        let inverse = Series::term(lead.order.times(&number(-1, 1), &self.context.algebra)?, inverse);
        let small = self.product(&inverse, &lead.others)?;
        Ok((inverse, small))
    }

    fn positive_lead(&mut self, series: Series) -> Exact<Lead> {
        match self.lead(series)? {
            Some(lead) if self.sign(&lead.coefficient.scalar())?.is_gt() => Ok(lead),
            _ => Err(Stop::unsupported("a rate expands powers, logarithms and factorials of what is positive only")),
        }
    }

    pub fn inverse(&mut self, series: Series) -> Exact<Series> {
        let lead = self.lead(series)?.ok_or(Stop::DivisionByZero)?;
        match self.factored(&lead) {
            Ok((inverse, small)) => self.geometric(&inverse, &small, &lead),
            Err(Stop::Unsupported(_)) if self.is_resolvent(&lead) => self.resolvent(&lead),
            Err(stop) => Err(stop),
        }
    }

    /// `(I + small)^-1 inverse`
    fn geometric(&mut self, inverse: &Series, small: &Series, lead: &Lead) -> Exact<Series> {
        let signs = self.coefficients(0, |_| number(-1, 1))?;
        let series = self.taylor(small, Form::identity(&lead.coefficient.shape().rows), &signs)?;
        self.product(&series, inverse)
    }

    /// Whether it is a semidefinite matrix plus exactly a multiple of the identity.
    fn is_resolvent(&self, Lead { coefficient, others, .. }: &Lead) -> bool {
        self.context.algebra.logic().definiteness(coefficient) != Sign::Unknown
            && !has_unknown(self.context, coefficient)
            && others.rests.is_empty()
            && others.terms.iter().all(|term| term.1.only_term().is_some_and(|only| only.0.is_empty()))
    }

    /// Of a singular `H`, `(H + s I)^-1` is `(I - H H^+)/s + (I + s H^+)^-1 H^+`.
    fn resolvent(&mut self, lead: &Lead) -> Exact<Series> {
        let (pseudo, algebra) = (pseudo_inverse(self.context, &lead.coefficient)?, &mut self.context.algebra);
        let range = algebra.multiply(&lead.coefficient, &pseudo)?;
        let kernel = Series::constant(algebra.subtract(&Form::identity(&range.shape().rows), &range)?);
        let pseudo = Series::term(lead.order.times(&number(-1, 1), algebra)?, pseudo);
        let (small, shift) = (self.product(&pseudo, &lead.others)?, self.inverse(lead.others.clone())?);
        let parts = [self.product(&kernel, &shift)?, self.geometric(&pseudo, &small, lead)?];
        self.sum(parts)
    }

    pub fn root(&mut self, square: Series) -> Exact<Series> {
        if self.lead(square.clone())?.is_none() {
            return Ok(Series::default());
        }
        let lead = self.positive_lead(square)?;
        let ((_, small), binomials) = (self.factored(&lead)?, self.coefficients(0, |k| number(3 - 2 * k, 2 * k))?);
        let series = self.taylor(&small, number(1, 1).into(), &binomials)?;
        let algebra = &mut self.context.algebra;
        let root = Series::term(lead.order.times(&number(1, 2), algebra)?, root_of(algebra, &lead.coefficient)?);
        self.product(&root, &series)
    }

    pub fn power(&mut self, base: Series, exponent: &Series) -> Exact<Series> {
        let logarithm = self.logarithm(base)?;
        self.product(exponent, &logarithm).and_then(|product| self.exp(product))
    }

    fn logarithm(&mut self, series: Series) -> Exact<Series> {
        let lead = self.positive_lead(series)?;
        let ((_, small), coefficients) = (self.factored(&lead)?, self.coefficients(1, |k| number(1 - k, k))?);
        let parts = [
            self.logarithm_of_order(&lead.order)?,
            Series::constant(logarithm(&mut self.context.algebra, &lead.coefficient.scalar())?),
            self.taylor(&small, number(1, 1).into(), &coefficients)?,
        ];
        self.sum(parts)
    }

    pub fn logarithm_of_order(&mut self, Order([multiples @ .., last]): &Order) -> Exact<Series> {
        if !last.is_zero() {
            return Err(Stop::unsupported("a rate cannot expand three logarithms inside one another"));
        }
        self.sum(Order::logarithms().zip(multiples).map(|(order, multiple)| Series::term(order, multiple.clone())))
    }

    fn exp(&mut self, series: Series) -> Exact<Series> {
        let (one, mut order, mut constants) = (Order::power(0), Order::power(0), Vec::new());
        for rest in &series.rests {
            if self.compare(rest, &one)?.is_gt() {
                return Err(too_few_terms());
            }
        }
        let mut small = Series { terms: Vec::new(), rests: series.rests };
        for (own, coefficient) in series.terms {
            match self.compare(&own, &one)? {
                Ordering::Less => small.terms.push((own, coefficient)),
                Ordering::Equal => constants.push(coefficient.scalar()),
                Ordering::Greater => {
                    let is_real = self.context.algebra.alphabet.is_real_form(&coefficient);
                    let scale = Order::logarithms().position(|logarithm| is_real && logarithm == own);
                    let at =
                        scale.ok_or_else(|| Stop::unsupported("a rate cannot expand `exp` of what grows like this"))?;
                    order.0[at] = self.context.algebra.total([order.0[at].clone(), coefficient.scalar()])?;
                }
            }
        }
        let series = self.taylor(&small, number(1, 1).into(), &self.coefficients(0, |k| number(1, k))?)?;
        let algebra = &mut self.context.algebra;
        let front = Series::term(order, exp(algebra, &algebra.total(constants)?)?);
        self.product(&front, &series)
    }

    /// Stirling's `(x - 1/2) log(x) - x + log(2 pi)/2 + 1/(12 x) + o(1/x^2)`.
    fn log_gamma(&mut self, x: Series) -> Exact<Series> {
        let order = self.positive_lead(x.clone())?.order;
        if self.compare(&order, &Order::power(0))?.is_le() {
            return Err(Stop::unsupported("a rate expands `Gamma` of what grows only"));
        }
        let algebra = &mut self.context.algebra;
        let turn = pi(algebra).scalar();
        let turn =
            logarithm(algebra, &algebra.times_ratio(&turn, 2, 1)?).and_then(|it| algebra.times_ratio(&it, 1, 2))?;
        let rest = Series { terms: Vec::new(), rests: vec![order.times(&number(-2, 1), algebra)?] };
        let (log, inverse) = (self.logarithm(x.clone())?, self.inverse(x.clone())?);
        let lowered = self.sum([x.clone(), Series::constant(number(-1, 2))])?;
        let parts = [
            self.product(&lowered, &log)?,
            self.product(&x, &Series::constant(number(-1, 1)))?,
            Series::constant(turn),
            self.product(&inverse, &Series::constant(number(1, 12)))?,
            rest,
        ];
        self.sum(parts)
    }

    /// `k!` is `Gamma(k + 1)`, and `(2 k - 1)!!` is `2^k Gamma(k + 1/2)/sqrt(pi)`.
    pub fn factorial(&mut self, argument: &Size, stride: i64) -> Exact<Series> {
        let (algebra, next) = (&mut self.context.algebra, argument + 1);
        let (place, factor) = match next.halved() {
            _ if stride == 1 => (algebra.alphabet.size(&next), number(0, 1)),
            Some(half) => {
                let (half, pi) = (algebra.alphabet.size(&half), pi(algebra).scalar());
                let (log_two, log_pi) = (logarithm(algebra, &number(2, 1))?, logarithm(algebra, &pi)?);
                let factor =
                    algebra.total([algebra.product(&half, &log_two)?, algebra.times_ratio(&log_pi, -1, 2)?])?;
                (algebra.total([half, number(1, 2)])?, factor)
            }
            None => return Err(Stop::unsupported("the rate of a double factorial depends on its parity")),
        };
        let parts = [self.of_scalar(&place).and_then(|place| self.log_gamma(place))?, self.of_scalar(&factor)?];
        self.sum(parts).and_then(|logarithm| self.exp(logarithm))
    }
}
