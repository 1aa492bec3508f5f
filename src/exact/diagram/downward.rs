//! Hands each state's coefficient on to the states below it, from the highest order down.
//!
//! The states are many at high orders, where the coefficients are still short. Only two orders are held at a time.
//!
//! Where the law has a parameter `ν`, the coefficients `c` that reach an order become `c (ν - M)^-1`, for the matrix `M`
//! of the edges within that order. This is a series in falling powers of `ν`, which synthetic division gives term by term.
//! The integrand is first multiplied by the mean's denominator, so what reaches order zero is a polynomial, and no term
//! is worked out that would end up below its last.

use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigInt;

use super::monomials::ONE;
use super::packed::PackedPolynomial;
use super::states::{Order, Recursion};
use super::transfer::{Adders, Edge, Origin, Row, Rows, Transfer};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::budget::Budget;
use crate::{Exact, Stop};

/// So many more terms of the series are worked out, to see that they vanish.
const CHECKED_TERMS: usize = 2;

/// What the coefficients are multiplied by, so that the series end.
struct Multiplier {
    degree: usize,
    /// From the highest power, as far as they count.
    coefficients: Vec<BigInt>,
}

impl Multiplier {
    /// The monic polynomial with these roots, without the powers below `least`.
    fn new(roots: &[i64], least: usize, budget: &Budget) -> Exact<Self> {
        let mut coefficients = vec![BigInt::ZERO; roots.len() + 1 - least];
        coefficients[0] = 1.into();
        for &root in roots {
            for at in (1..coefficients.len()).rev() {
                let step = &coefficients[at - 1] * root;
                coefficients[at] -= step;
            }
            budget.admit(coefficients.iter().map(|value| value.bits() as usize / 8).sum())?;
        }
        Ok(Self { degree: roots.len(), coefficients })
    }
}

/// The coefficients of one order, by the power of the parameter that each row comes to at order zero.
type Series = Vec<Arc<Row>>;

fn bytes(series: &Series) -> usize {
    series.iter().map(|row| row.bytes).sum()
}

impl Recursion<'_> {
    /// The mean of the integrand.
    pub fn mean(&mut self) -> Exact<Fraction> {
        let Some(lowest) = self.orders.iter().position(|level| !level.wanted.is_empty()) else {
            return Ok(Fraction::integer(0));
        };
        let (ensemble, field, budget) = (self.surgery.ensemble, self.surgery.cycles.field, self.budget().clone());
        let poles = (1..self.orders.len()).flat_map(|order| ensemble.new_poles(field, order)).collect_vec();
        let checked = if poles.is_empty() { 0 } else { CHECKED_TERMS };
        let multiplier =
            Multiplier::new(&[&poles, &[0; CHECKED_TERMS][..checked]].concat(), self.divisions(lowest), &budget)?;
        let (mut incoming, mut series, adders) = (Vec::new(), Series::new(), Adders::default());
        let last = loop {
            let order = self.orders.len() - 1;
            let mut outgoing = self.edges(order, bytes(&series) + 2 * size_of_val(&incoming[..]))?;
            incoming.extend(outgoing.extract_if(.., |edge| edge.origin == Origin::SameOrder));
            let level = self.orders.pop().expect("it was just expanded");
            series = self.gathered(&level, incoming, series, &multiplier, &adders, 2 * size_of_val(&outgoing[..]))?;
            incoming = outgoing;
            if order == 0 {
                break level;
            }
        };
        if !series.drain(..checked).all(|row| row.coefficients.iter().all(PackedPolynomial::is_zero)) {
            return Err(Stop::unsupported("the linear system of this moment has no solution of the expected form"));
        }
        let (zeros, others): (Vec<_>, Vec<_>) = poles.into_iter().partition(|&pole| pole == 0);
        let numerator = self.total(&last, series, -(zeros.len() as i32), &adders)?;
        let factor = |pole: i64| Some((Polynomial::atom(ensemble.parameter()?).plus(&Polynomial::constant(-pole)), 1));
        Ok(Fraction::new(numerator, 1.into(), others.into_iter().filter_map(factor).collect(), &budget)?)
    }

    /// How often a coefficient is divided by the parameter on its way down from this order.
    fn divisions(&self, order: usize) -> usize {
        if self.surgery.ensemble.parameter().is_some() { order } else { 0 }
    }

    /// The coefficients of the order that was just taken off: its own in the integrand, and what comes along the edges.
    fn gathered(
        &mut self,
        level: &Order,
        mut edges: Vec<Edge>,
        mut above: Series,
        multiplier: &Multiplier,
        adders: &Adders,
        held: usize,
    ) -> Exact<Series> {
        let (order, states) = (self.orders.len(), level.states.len());
        let plain = |origin, from, to, weight| Edge { origin, from, to, factor: ONE, weight };
        edges.extend(level.wanted.iter().zip(0..).map(|(term, from)| plain(Origin::Integrand, from, term.0, 1)));
        let shift = self.surgery.ensemble.shift(self.surgery.cycles.field, order);
        if order > 0 && shift != 0 {
            edges.extend((0..states as u32).map(|state| plain(Origin::SameOrder, state, state, -shift)));
        }
        let (transfer, mut series) = (Transfer::new(edges, states), Series::new());
        let length = if level.wanted.is_empty() { above.len() } else { multiplier.degree + 1 - self.divisions(order) };
        for (done, power) in (0..length).rev().enumerate() {
            let (monomials, factor) = (&mut self.surgery.monomials, &multiplier.coefficients[done]);
            let own: Row = level.wanted.iter().map(|term| PackedPolynomial::new(&term.1, factor, monomials)).collect();
            let held = held + level.states.bytes() + transfer.bytes() + bytes(&above) + bytes(&series) + own.bytes;
            let rows = [above.drain(power.min(above.len())..).next(), series.last().cloned(), Some(own.into())];
            series.push(self.applied(&transfer, rows.map(Option::unwrap_or_default), adders, held)?.into());
        }
        series.reverse();
        Ok(series)
    }

    fn applied(&mut self, transfer: &Arc<Transfer>, rows: Rows, adders: &Adders, held: usize) -> Exact<Row> {
        let held = held + self.bytes();
        transfer.apply(rows, &mut self.surgery.monomials, adders, (&self.surgery.cycles.algebra.budget, held))
    }

    /// The sum over order zero, from this power of the parameter on. A state there is empty, or holds only the inverse of
    /// a Wishart letter.
    fn total(&mut self, level: &Order, series: Series, least: i32, adders: &Adders) -> Exact<Polynomial> {
        let (mut edges, mut all) = (Vec::new(), Row { coefficients: Vec::new(), bytes: bytes(&series) });
        for (row, exponent) in series.into_iter().zip(least..) {
            let power = self.surgery.ensemble.parameter().map(|atom| Monomial::power(atom, exponent));
            let power = Fraction::from(power.unwrap_or_default());
            for (coefficient, state) in Arc::unwrap_or_clone(row).coefficients.into_iter().zip(0..) {
                let remnant = self.surgery.cycles.product(level.states.get(state), power.clone())?;
                let (monomial, weight) = self.surgery.cycles.as_term(&remnant);
                let (from, factor) = (all.coefficients.len() as u32, self.surgery.monomials.id(&monomial));
                edges.push(Edge { origin: Origin::Above, from, to: 0, factor, weight });
                all.coefficients.push(coefficient);
            }
        }
        let held = all.bytes;
        let sum = self.applied(&Transfer::new(edges, 1), [all.into(), Arc::default(), Arc::default()], adders, held)?;
        let terms = sum.coefficients[0].monomials().len() * size_of::<(Monomial, BigInt)>();
        self.budget().admit(self.bytes() + self.surgery.monomials.bytes() + 2 * (sum.bytes + terms))?;
        Ok(sum.coefficients[0].unpacked(&self.surgery.monomials))
    }
}
