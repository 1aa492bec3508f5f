//! The states of each order, and the edges from each to those that its mean is written in.

use std::cmp::Reverse;

use itertools::Itertools;

use super::cycle::{CycleId, Cycles, Outcome, is_copy};
use super::lists::Lists;
use super::moves::{Move, Surgery};
use super::transfer::{Edge, Origin};
use super::{Ensemble, Field, Step};
use crate::Exact;
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::budget::Budget;
use crate::form::{Orientation, Word};

/// Reading the clock costs more than making an edge. It is read after so many cycles have been put into states.
const CYCLES_PER_CHECK: usize = 256;

#[derive(Default)]
pub(super) struct Order {
    /// Each is a sorted list of cycles.
    pub states: Lists<CycleId>,
    /// States of the integrand, each with its coefficient.
    pub wanted: Vec<(u32, Polynomial)>,
}

pub(super) struct Recursion<'a> {
    pub surgery: Surgery<'a>,
    pub orders: Vec<Order>,
}

impl<'a> Recursion<'a> {
    pub fn new(cycles: Cycles<'a>, ensemble: &'a Ensemble) -> Self {
        Self { surgery: Surgery::new(cycles, ensemble), orders: Vec::new() }
    }

    /// Adds a product of traces to the integrand, unless its mean is zero by symmetry.
    pub fn want(&mut self, traces: &Monomial, coefficient: Polynomial) -> Exact<()> {
        let mut state = Vec::new();
        for &(atom, exponent) in traces.powers() {
            let (word, mut outcome) = (Word::from(self.surgery.cycles.algebra.alphabet.word(atom)), Outcome::new(1));
            self.surgery.cycles.read(&word, &mut outcome)?;
            let exponent = usize::try_from(exponent).expect("the integrand is a polynomial in the letter");
            state.extend(std::iter::repeat_n(outcome.cycles[0], exponent));
        }
        state.sort_unstable();
        let (copies, step) = (self.surgery.copies(&state), self.surgery.ensemble.step());
        let pieces = state.iter().flat_map(|&cycle| self.surgery.cycles.pieces(cycle)).filter(|piece| is_copy(piece));
        let conjugates = pieces.filter(|&&piece| Orientation(piece).is_conjugated()).count();
        let has_phase = self.surgery.cycles.field == Field::Complex && self.surgery.ensemble.is_circular();
        if copies.is_multiple_of(step) && (!has_phase || 2 * conjugates == copies) {
            self.orders.resize_with(self.orders.len().max(copies / step + 1), Order::default);
            let order = &mut self.orders[copies / step];
            order.wanted.push((order.states.number(&state), coefficient));
        }
        Ok(())
    }

    pub fn budget(&self) -> &Budget {
        &self.surgery.cycles.algebra.budget
    }

    /// Without the monomials. Below the two highest orders there are only the states of the integrand.
    pub fn bytes(&self) -> usize {
        self.surgery.bytes() + self.orders.iter().rev().take(2).map(|order| order.states.bytes()).sum::<usize>()
    }

    /// The edges from each state of the highest order, which may gain states. `held` is the other memory in use.
    pub fn edges(&mut self, order: usize, held: usize) -> Exact<Vec<Edge>> {
        let (mut edges, mut rest, mut child) = (Vec::new(), Vec::new(), Vec::new());
        let (mut from, mut unchecked) = (0, 0);
        while order > 0 && (from as usize) < self.orders[order].states.len() {
            rest.clear();
            rest.extend_from_slice(self.orders[order].states.get(from));
            let rank = |at: &usize| {
                let pivot = self.surgery.pivot(rest[*at]);
                (pivot.copies == 0, Reverse(pivot.run), pivot.copies)
            };
            let at = (0..rest.len()).min_by_key(rank).expect("a state of positive order has a cycle");
            let (pivot, mut at) = (rest.remove(at), 0);
            // The pivot's cycle meets each other kind of cycle, and last itself.
            while at <= rest.len() {
                let other = rest.get(at).copied();
                let count = rest[at..].iter().take_while(|&&cycle| Some(cycle) == other).count().max(1);
                for Move { cycles, same_order, factor, weight } in self.surgery.moves(pivot, other, rest.is_empty())? {
                    child.clear();
                    child.extend_from_slice(&rest);
                    if other.is_some() {
                        child.remove(at);
                    }
                    for &cycle in cycles {
                        child.insert(child.partition_point(|&kept| kept <= cycle), cycle);
                    }
                    let to = self.orders[order - usize::from(!same_order)].states.number(&child);
                    let origin = if *same_order { Origin::SameOrder } else { Origin::Above };
                    edges.push(Edge { origin, from, to, factor: *factor, weight: weight * count as i64 });
                    unchecked += 1 + child.len();
                }
                at += count;
            }
            from += 1;
            unchecked += 1;
            if unchecked > CYCLES_PER_CHECK {
                self.budget()
                    .admit(held + self.bytes() + self.surgery.monomials.bytes() + 2 * size_of_val(&edges[..]))?;
                unchecked = 0;
            }
        }
        Ok(edges)
    }

    /// The first equations from the highest order down, and how many there are.
    pub fn steps(mut self, most: usize) -> Exact<(Vec<Step>, usize)> {
        let (mut steps, mut count) = (Vec::new(), 0);
        for order in (1..self.orders.len()).rev() {
            let (edges, states) = (self.edges(order, 0)?, self.orders[order].states.len());
            for state in (0..states as u32).take(most - steps.len()) {
                steps.push(self.step(order, state, &edges.iter().filter(|edge| edge.from == state).collect_vec())?);
            }
            count += states;
            self.orders.pop();
        }
        Ok((steps, count))
    }

    fn step(&mut self, order: usize, state: u32, edges: &[&Edge]) -> Exact<Step> {
        let (Surgery { cycles, ensemble, monomials, .. }, mut terms) = (&mut self.surgery, Vec::new());
        for edge in edges {
            let factor = Polynomial::term(Monomial::from_powers(monomials.powers(edge.factor)), edge.weight).into();
            let level = &self.orders[order - usize::from(edge.origin == Origin::Above)];
            terms.push(cycles.product(level.states.get(edge.to), factor)?);
        }
        let state = cycles.product(self.orders[order].states.get(state), Fraction::integer(1))?;
        let sum = cycles.algebra.put_all(&Fraction::sum(terms, &cycles.algebra.budget)?, &cycles.stand_ins())?;
        Ok(Step { weight: ensemble.weight(cycles.field, order), state, sum })
    }
}
