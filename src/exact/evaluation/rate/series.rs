//! Sums of terms whose exponents are symbolic, so that they are put in order only when that is needed.

use std::cmp::Ordering;

use itertools::Itertools;

use super::expander::{Expander, too_few_terms};
use super::order::Order;
use crate::Exact;
use crate::algebra::Fraction;
use crate::budget::Exhausted;
use crate::form::Form;
use crate::normal::with_merged_exponentials;

const MOST_TERMS: usize = 2000;

/// The sum of its terms, and of an `o(rest)` for each rest. No coefficient moves.
#[derive(Clone, Default)]
pub(super) struct Series {
    pub terms: Vec<(Order, Form)>,
    pub rests: Vec<Order>,
}

pub(super) struct Lead {
    pub order: Order,
    /// A scalar one is not zero.
    pub coefficient: Form,
    /// What is left, which is `o(order)`.
    pub others: Series,
}

impl Series {
    pub fn term(order: Order, coefficient: impl Into<Form>) -> Self {
        let term = Some((order, coefficient.into())).filter(|term| !term.1.is_zero());
        Self { terms: term.into_iter().collect(), rests: Vec::new() }
    }

    pub fn constant(coefficient: impl Into<Form>) -> Self {
        Self::term(Order::power(0), coefficient)
    }

    fn orders(&self) -> impl Iterator<Item = &Order> + Clone {
        self.terms.iter().map(|term| &term.0).chain(&self.rests)
    }
}

impl Expander<'_, '_> {
    /// Terms of one order are joined, and those that a rest covers are dropped.
    pub fn sum(&mut self, parts: impl IntoIterator<Item = Series>) -> Exact<Series> {
        let (mut terms, mut sum) = (Vec::<(Order, Form)>::new(), Series::default());
        for part in parts {
            for (order, coefficient) in part.terms {
                self.context.algebra.budget.spend(terms.len() + 1)?;
                match terms.iter_mut().find(|term| term.0 == order) {
                    Some((_, own)) => *own = self.context.algebra.add(own.shape(), [own.clone(), coefficient])?,
                    None => terms.push((order, coefficient)),
                }
                if terms.len() > MOST_TERMS {
                    return Err(Exhausted::Size("the expansion of a rate would have more than 2,000 terms").into());
                }
            }
            for rest in part.rests {
                self.add_rest(&mut sum.rests, rest)?;
            }
        }
        for term in terms.into_iter().filter(|term| !term.1.is_zero()) {
            let mut comparisons = sum.rests.iter().map(|rest| self.evident_comparison(&term.0, rest));
            if !comparisons.fold_ok(false, |covered, found| covered || found == Some(Ordering::Less))? {
                sum.terms.push(term);
            }
        }
        Ok(sum)
    }

    fn add_rest(&mut self, rests: &mut Vec<Order>, new: Order) -> Exact<()> {
        for at in (0..rests.len()).rev() {
            match self.evident_comparison(&new, &rests[at])? {
                Some(Ordering::Greater) => drop(rests.remove(at)),
                Some(_) => return Ok(()),
                None => {}
            }
        }
        rests.push(new);
        Ok(())
    }

    pub fn product(&mut self, left: &Series, right: &Series) -> Exact<Series> {
        let (algebra, one, mut product) = (&mut self.context.algebra, Fraction::integer(1), Series::default());
        for ((first, a), (second, b)) in left.terms.iter().cartesian_product(&right.terms) {
            product.terms.push((first.plus(&one, second, algebra)?, algebra.multiply(a, b)?));
        }
        for (rests, other) in [(&left.rests, right), (&right.rests, left)] {
            for (rest, order) in rests.iter().cartesian_product(other.orders()) {
                product.rests.push(rest.plus(&one, order, algebra)?);
            }
        }
        self.sum([product])
    }

    /// A power series with these coefficients, at least two, in what tends to 0. `unit` is its power 0.
    pub fn taylor(&mut self, small: &Series, unit: Form, coefficients: &[Fraction]) -> Exact<Series> {
        let (mut power, mut parts) = (Series::constant(unit), Vec::new());
        for (degree, coefficient) in coefficients.iter().enumerate() {
            if degree > 0 {
                power = self.product(&power, small)?;
            }
            parts.push(self.product(&Series::constant(coefficient.clone()), &power)?);
        }
        let degree = Fraction::integer(coefficients.len() - 1);
        let rests = small.orders().map(|order| order.times(&degree, &self.context.algebra)).try_collect()?;
        self.sum(parts.into_iter().chain([Series { terms: Vec::new(), rests }]))
    }

    pub fn is_evidently_within(&mut self, series: &Series, bound: &Order) -> Exact<bool> {
        series.orders().map(|order| self.is_evidently_at_most(order, bound)).fold_ok(true, |all, one| all && one)
    }

    /// Nothing if the series is exactly zero.
    pub fn lead(&mut self, mut series: Series) -> Exact<Option<Lead>> {
        while let Some(order) = self.highest(&series.terms.iter().map(|term| term.0.clone()).collect_vec())? {
            let (mut joined, mut lower) = (Vec::new(), Vec::new());
            for term in std::mem::take(&mut series.terms) {
                if self.compare(&term.0, &order)?.is_eq() { joined.push(term.1) } else { lower.push(term) }
            }
            series.terms = lower;
            for rest in &series.rests {
                if self.compare(rest, &order)?.is_gt() {
                    return Err(too_few_terms());
                }
            }
            let mut coefficient = self.context.algebra.add(&joined[0].shape().clone(), joined)?;
            let is_zero = if coefficient.shape().is_scalar() {
                coefficient = with_merged_exponentials(&mut self.context.algebra, &coefficient.scalar())?.into();
                self.sign(&coefficient.scalar())?.is_eq()
            } else {
                self.context.reduced(&coefficient)?.is_zero()
            };
            if !is_zero {
                return Ok(Some(Lead { order, coefficient, others: series }));
            }
        }
        if series.rests.is_empty() { Ok(None) } else { Err(too_few_terms()) }
    }

    /// Those that are evidently below another are left out first, so that the range is parted no more than it must be.
    pub fn highest(&mut self, orders: &[Order]) -> Exact<Option<Order>> {
        let (mut candidates, mut highest) = (Vec::new(), None);
        orders.iter().try_for_each(|order| self.add_rest(&mut candidates, order.clone()))?;
        for order in candidates {
            if highest.as_ref().map_or(Ok(true), |highest| self.compare(&order, highest).map(Ordering::is_gt))? {
                highest = Some(order);
            }
        }
        Ok(highest)
    }
}
