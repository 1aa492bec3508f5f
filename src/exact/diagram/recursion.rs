//! Finds the states from the highest order down, then their means from the lowest order up.

use std::cmp::Reverse;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::cycle::{CycleId, Cycles, Outcome};
use super::surgery::Surgery;
use super::tally::{Adder, MonomialId, ONE, Tally};
use super::{Ensemble, Step};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::exact::form::Word;
use crate::exact::{Exact, Stop};

/// Sorted cycles.
type State = SmallVec<[CycleId; 8]>;

/// A state's order, and its position among the states of that order.
pub(super) type StateId = (usize, usize);

/// The numerator of a mean, by powers of the ensemble's parameter.
type Numerator = Vec<Tally>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    same_order: bool,
    state: u32,
    factor: MonomialId,
    weight: i64,
}

#[derive(Default)]
struct Order {
    states: IndexSet<State, FxBuildHasher>,
    edges: Vec<Vec<Edge>>,
    wanted: Vec<usize>,
}

pub(super) struct Recursion<'a> {
    surgery: Surgery<'a>,
    orders: Vec<Order>,
    adder: Adder,
    bytes: usize,
}

impl<'a> Recursion<'a> {
    pub fn new(cycles: Cycles<'a>, ensemble: &'a Ensemble) -> Self {
        Self { surgery: Surgery::new(cycles, ensemble), orders: Vec::new(), adder: Adder::new(), bytes: 0 }
    }

    /// Asks for the mean of a product of traces. Nothing if it is zero by symmetry.
    pub fn want(&mut self, traces: &Monomial) -> Exact<Option<StateId>> {
        let mut state = State::new();
        for &(atom, exponent) in traces.powers() {
            let (word, mut outcome) =
                (Word::from(self.surgery.cycles.algebra.alphabet.word(atom)), Outcome::of_weight(1));
            self.surgery.cycles.read(&word, &mut outcome)?;
            let exponent = usize::try_from(exponent).expect("the integrand is a polynomial in the letter");
            state.extend(std::iter::repeat_n(outcome.cycles[0], exponent));
        }
        state.sort_unstable();
        let (copies, step) = (self.copies(&state), self.surgery.ensemble.step());
        self.orders.resize_with(self.orders.len().max(copies / step + 1), Order::default);
        Ok(copies.is_multiple_of(step).then(|| {
            let order = &mut self.orders[copies / step];
            let position = order.states.insert_full(state).0;
            order.wanted.push(position);
            (copies / step, position)
        }))
    }

    fn copies(&mut self, cycles: &[CycleId]) -> usize {
        cycles.iter().map(|&cycle| self.surgery.pivoted(cycle).copies).sum()
    }

    fn admit(&self, more: usize) -> Exact<()> {
        let held = self.bytes + self.surgery.bytes + self.adder.bytes();
        Ok(self.surgery.cycles.algebra.budget.admit(held + more)?)
    }

    fn discover(&mut self) -> Exact<()> {
        for order in (1..self.orders.len()).rev() {
            while let Some(state) = self.orders[order].states.get_index(self.orders[order].edges.len()).cloned() {
                let edges = self.edges(&state, order)?;
                self.bytes += 128 + size_of_val(state.as_slice()) + size_of_val(edges.as_slice());
                self.admit(0)?;
                self.orders[order].edges.push(edges);
            }
        }
        Ok(())
    }

    /// The first equations from the highest order down, and how many there are.
    pub fn steps(mut self, most: usize) -> Exact<(Vec<Step>, usize)> {
        self.discover()?;
        let all = (1..self.orders.len())
            .rev()
            .flat_map(|order| (0..self.orders[order].states.len()).map(move |at| (order, at)));
        let (all, mut steps) = (all.collect_vec(), Vec::new());
        for &(order, at) in all.iter().take(most) {
            let mut terms = Vec::new();
            for edge in self.orders[order].edges[at].clone() {
                let factor = Polynomial::term(self.adder.monomial(edge.factor).clone(), edge.weight).into();
                terms.push(self.product((order - usize::from(!edge.same_order), edge.state as usize), factor)?);
            }
            let (state, stand_ins) =
                (self.product((order, at), Fraction::integer(1))?, self.surgery.cycles.stand_ins());
            let algebra = &mut *self.surgery.cycles.algebra;
            let sum = algebra.put_all(&Fraction::sum(terms, &algebra.budget)?, &stand_ins)?;
            steps.push(Step { weight: self.surgery.ensemble.weight(order), state, sum });
        }
        Ok((steps, all.len()))
    }

    fn product(&mut self, (order, at): StateId, factor: Fraction) -> Exact<Fraction> {
        let cycles = &mut self.surgery.cycles;
        self.orders[order].states[at].iter().try_fold(factor, |product, &cycle| {
            cycles.trace(cycle).and_then(|trace| cycles.algebra.product(&product, &trace))
        })
    }

    /// The numerators of the wanted means, and the values of the atoms that stand in for fixed factors.
    pub fn solve(mut self) -> Exact<(FxHashMap<StateId, Polynomial>, FxHashMap<Atom, Fraction>)> {
        self.discover()?;
        let (mut wanted, mut means) = (FxHashMap::default(), Vec::new());
        for (order, own) in std::mem::take(&mut self.orders).into_iter().enumerate() {
            means = match self.surgery.ensemble {
                _ if order == 0 => own.states.iter().map(|state| self.remnant(state)).try_collect()?,
                Ensemble::Haar { .. } | Ensemble::InverseWishart { .. } => {
                    self.solve_system(&own.edges, &means, order)?
                }
                _ => self.step(&own.edges, &means)?,
            };
            wanted.extend(own.wanted.iter().map(|&state| ((order, state), self.polynomial(&means[state]))));
        }
        Ok((wanted, self.surgery.cycles.stand_ins()))
    }

    fn edges(&mut self, state: &State, order: usize) -> Exact<Vec<Edge>> {
        let rank = |at: &usize| {
            let pivoted = self.surgery.pivoted(state[*at]);
            (pivoted.copies == 0, Reverse(pivoted.run), pivoted.copies)
        };
        let mut rest = state.clone();
        let pivot = rest.remove((0..state.len()).min_by_key(rank).expect("a state of positive order has a cycle"));
        let others = rest.iter().dedup_with_count().map(|(count, &other)| (Some(other), count as i64));
        let mut edges = Vec::new();
        for (other, count) in others.chain([(None, 1)]) {
            let mut kept = rest.clone();
            if let Some(at) = rest.iter().position(|&cycle| Some(cycle) == other) {
                kept.remove(at);
            }
            let cut = self.copies(&[pivot]) + self.copies(other.as_slice());
            for outcome in self.surgery.outcomes(pivot, other)?.iter() {
                let same_order = self.copies(&outcome.cycles) == cut;
                let child: State = kept.iter().merge(&outcome.cycles).copied().collect();
                let state = self.orders[order - usize::from(!same_order)].states.insert_full(child).0 as u32;
                let factor = self.adder.id(&outcome.factor);
                edges.push(Edge { same_order, state, factor, weight: outcome.weight * count });
            }
        }
        edges.sort_unstable();
        let merged = edges.into_iter().coalesce(|a, b| match (Edge { weight: b.weight, ..a }) == b {
            true => Ok(Edge { weight: a.weight + b.weight, ..a }),
            false => Err((a, b)),
        });
        Ok(merged.collect())
    }

    /// A state of order zero is its own mean.
    fn remnant(&mut self, state: &State) -> Exact<Numerator> {
        let mut product = Tally::one();
        for &cycle in state {
            let trace = self.surgery.cycles.trace(cycle)?;
            let (monomial, weight) = self.surgery.cycles.as_term(trace);
            let factor = self.adder.id(&monomial);
            self.adder.add(&product, factor, weight);
            product = self.adder.take();
        }
        Ok(vec![product])
    }

    /// Each state's sum over the states of the order below.
    fn step(&mut self, edges: &[Vec<Edge>], lower: &[Numerator]) -> Exact<Vec<Numerator>> {
        let mut held: usize = lower.iter().flatten().map(Tally::bytes).sum();
        let mut sums = Vec::with_capacity(edges.len());
        for edges in edges {
            let mut sum = Numerator::new();
            for power in 0..lower.first().map_or(1, Vec::len) {
                for edge in edges.iter().filter(|edge| !edge.same_order) {
                    self.adder.add(&lower[edge.state as usize][power], edge.factor, edge.weight);
                }
                sum.push(self.adder.take());
                held += sum[power].bytes();
                self.admit(held)?;
            }
            sums.push(sum);
        }
        Ok(sums)
    }

    /// Solves `(ν - M) Y = R` for a polynomial `Y` in the parameter `ν`, by synthetic division.
    /// `M` holds the edges within the order, and `R` is the step's sum over the new common denominator.
    /// The remainder must vanish, so a result is exact whatever is assumed of that denominator.
    fn solve_system(&mut self, edges: &[Vec<Edge>], lower: &[Numerator], order: usize) -> Exact<Vec<Numerator>> {
        let mut rows = self.step(edges, lower)?;
        let mut held = 0;
        for row in &mut rows {
            for pole in self.surgery.ensemble.new_poles(order) {
                *row = self.times_linear(row, pole);
            }
            held += 2 * row.iter().map(Tally::bytes).sum::<usize>();
            self.admit(held)?;
        }
        let diagonal = i64::from(matches!(self.surgery.ensemble, Ensemble::Haar { .. }));
        // In place: entry `power` becomes the quotient's coefficient one power lower, and entry 0 the remainder.
        for power in (0..rows.first().map_or(1, Vec::len) - 1).rev() {
            for (state, edges) in edges.iter().enumerate() {
                self.adder.add(&rows[state][power], ONE, 1);
                self.adder.add(&rows[state][power + 1], ONE, diagonal);
                for edge in edges.iter().filter(|edge| edge.same_order) {
                    self.adder.add(&rows[edge.state as usize][power + 1], edge.factor, edge.weight);
                }
                rows[state][power] = self.adder.take();
                held += rows[state][power].bytes();
                self.admit(held)?;
            }
        }
        if !rows.iter_mut().all(|row| row.remove(0).is_zero()) {
            return Err(Stop::unsupported("the linear system of this moment has no solution of the expected form"));
        }
        Ok(rows)
    }

    /// The product with `ν - pole`.
    fn times_linear(&mut self, numerator: &Numerator, pole: i64) -> Numerator {
        let coefficient = |power: usize| {
            numerator.get(power).into_iter().for_each(|own| self.adder.add(own, ONE, -pole));
            power.checked_sub(1).into_iter().for_each(|below| self.adder.add(&numerator[below], ONE, 1));
            self.adder.take()
        };
        (0..=numerator.len()).map(coefficient).collect()
    }

    fn polynomial(&self, numerator: &Numerator) -> Polynomial {
        let powers = numerator.iter().enumerate().flat_map(|(power, tally)| {
            let shift =
                self.surgery.ensemble.parameter().map(|atom| Monomial::power(atom, power as i32)).unwrap_or_default();
            self.adder.terms(tally).map(move |(monomial, value)| (monomial.times(&shift), value))
        });
        powers.collect()
    }
}
