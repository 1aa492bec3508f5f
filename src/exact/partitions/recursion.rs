//! Hands each state's coefficient on to the states that its blocks leave, from the highest order down.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::{binomial, multinomial};
use num_traits::{One, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Weights;
use super::graph::{Graph, Label, Link, OPEN, Tables};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::budget::Exhausted;
use crate::form::{Letter, Slot, Word};
use crate::labelling::Vertex;
use crate::normal::{Algebra, selector_letter, summed};

/// Each letter has three marks in a row: a copy, and for a permutation the row and the column of a block.
const MARKS: Label = 3;
/// So that vertices and their degrees fit their types.
const MOST_COPIES: usize = 4096;

/// Sorted positions in the list of connected graphs that have a mark.
type State = SmallVec<[u32; 6]>;
type Coefficient = FxHashMap<Monomial, BigInt>;

/// Which marks of some graphs join the block, and in how many ways that comes about.
#[derive(Clone)]
struct Choice {
    /// For each graph, its position and those of the chosen links.
    chosen: Vec<(u32, SmallVec<[u16; 8]>)>,
    ways: BigInt,
}

pub(super) struct Recursion<'a> {
    tables: Tables<'a>,
    letters: &'a [(Letter, Weights)],
    marked: IndexSet<Graph, FxBuildHasher>,
    /// Those without a mark, each with an atom that stands in for it.
    fixed: IndexMap<Graph, Atom, FxBuildHasher>,
    /// By a measure that each step lowers.
    pending: BTreeMap<usize, IndexMap<State, Coefficient, FxBuildHasher>>,
    terms: usize,
}

impl<'a> Recursion<'a> {
    pub fn new(algebra: &'a mut Algebra, letters: &'a [(Letter, Weights)]) -> Self {
        let (marked, fixed, pending) = Default::default();
        Self { tables: Tables::new(algebra), letters, marked, fixed, pending, terms: 0 }
    }

    /// Adds a product of traces to the integrand.
    pub fn want(&mut self, traces: &Monomial, coefficient: Polynomial) -> Exact<()> {
        let (mut state, letters) = (State::new(), self.letters);
        let mark =
            |letter: Letter| letters.iter().position(|known| known.0 == letter.upright()).map(|at| MARKS * at as Label);
        if letters.iter().map(|known| self.tables.algebra.alphabet.degree(traces, known.0) as usize).sum::<usize>()
            > MOST_COPIES
        {
            return Err(Exhausted::Size("a term has more than 4,096 copies of random entries").into());
        }
        for &(atom, exponent) in traces.powers() {
            let word = Word::from(self.tables.algebra.alphabet.word(atom));
            let graph = self.tables.read(&word, mark);
            let graph = self.tables.parts(graph, [OPEN; 2])?.remove(0);
            let exponent = usize::try_from(exponent).expect("the integrand is a polynomial in the letters");
            state.extend(std::iter::repeat_n(self.marked.insert_full(graph).0 as u32, exponent));
        }
        self.add(state, coefficient.terms().iter().cloned());
        Ok(())
    }

    fn add(&mut self, mut state: State, terms: impl Iterator<Item = (Monomial, BigInt)>) {
        state.sort_unstable();
        let marks =
            state.iter().flat_map(|&at| self.marked[at as usize].links.iter().take_while(|link| link.is_mark()));
        let measure = marks.map(|link| if link.label.is_multiple_of(MARKS) { 3 } else { 1 }).sum();
        let coefficient = self.pending.entry(measure).or_default().entry(state).or_default();
        self.terms -= coefficient.len();
        terms.for_each(|(monomial, value)| *coefficient.entry(monomial).or_default() += value);
        self.terms += coefficient.len();
    }

    fn admit(&self, more: usize) -> Exact<()> {
        Ok(self.tables.algebra.budget.admit(more + 256 * self.terms + 512 * (self.marked.len() + self.fixed.len()))?)
    }

    pub fn mean(mut self) -> Exact<Fraction> {
        let mut mean = Polynomial::default();
        while let Some((measure, states)) = self.pending.pop_last() {
            for (state, coefficient) in states {
                self.terms -= coefficient.len();
                let coefficient = coefficient.into_iter().filter(|term| !term.1.is_zero()).collect_vec();
                if measure == 0 {
                    mean = coefficient.into_iter().collect();
                } else if !coefficient.is_empty() {
                    self.step(&state, &coefficient)?;
                }
            }
        }
        let (mut slots, mut values) = (Vec::new(), FxHashMap::default());
        let needed = mean.atoms();
        for (graph, atom) in
            std::mem::take(&mut self.fixed).into_iter().filter(|fixed| needed.binary_search(&fixed.1).is_ok())
        {
            slots.resize_with(slots.len().max(graph.sizes.len()), || Slot::Free(self.tables.algebra.alphabet.fresh()));
            values.insert(atom, self.value(&graph, &slots)?);
        }
        self.tables.algebra.put_all(&mean.into(), &values)
    }

    /// Of a graph without marks.
    fn value(&mut self, graph: &Graph, slots: &[Slot]) -> Exact<Fraction> {
        let indices = slots
            .iter()
            .copied()
            .zip(graph.sizes.iter().map(|&size| self.tables.sizes[size as usize].clone()))
            .collect_vec();
        let units: Vec<_> =
            indices.iter().map(|(slot, size)| selector_letter(self.tables.algebra, size, *slot)).try_collect()?;
        let mut product = Fraction::integer(1);
        for link in &graph.links {
            let ([row, col], word) =
                (link.ends.map(|end| units.get(end as usize).copied()), self.tables.word(link.label));
            let algebra = &mut *self.tables.algebra;
            let path: Word = row.map(|row| algebra.alphabet.flipped(row)).into_iter().chain(word).chain(col).collect();
            product = algebra.trace_of(&path).and_then(|entry| algebra.product(&product, &entry))?;
        }
        summed(self.tables.algebra, &product, &indices)
    }

    /// The pivot lies in the largest graph, so that the others stay as they are and alike.
    fn step(&mut self, state: &State, coefficient: &[(Monomial, BigInt)]) -> Exact<()> {
        let rank = |at: &usize| {
            let links = &self.marked[state[*at] as usize].links;
            (links[0].label, std::cmp::Reverse(links.len()))
        };
        let mut rest = state.clone();
        let pivot = rest.remove((0..state.len()).min_by_key(rank).expect("a state with a mark has a graph"));
        let label = self.marked[pivot as usize].links[0].label;
        let mut options = vec![self.choices(pivot, label, true)?];
        for (count, &graph) in rest.iter().dedup_with_count() {
            options.push(self.for_several(self.choices(graph, label, false)?, count)?);
        }
        for choices in options.iter().map(|choices| choices.iter()).multi_cartesian_product() {
            let chosen = choices.iter().flat_map(|choice| &choice.chosen);
            self.tables.algebra.budget.spend(10 + coefficient.len())?;
            let Some((mut factor, mut weight)) = self.weight(label, chosen.clone().map(|part| part.1.len()).sum())
            else {
                continue;
            };
            choices.iter().filter(|choice| !choice.ways.is_one()).for_each(|choice| weight *= &choice.ways);
            let mut next: State = chosen.clone().filter(|part| part.1.is_empty()).map(|part| part.0).collect();
            let (graph, ends) = self.merged(label, chosen.filter(|part| !part.1.is_empty()));
            for part in self.tables.parts(graph, ends)? {
                if part.links.first().is_some_and(Link::is_mark) {
                    next.push(self.marked.insert_full(part).0 as u32);
                } else {
                    let atom = *self.fixed.entry(part).or_insert_with(|| self.tables.algebra.alphabet.formal());
                    factor = factor.times(&Monomial::power(atom, 1));
                }
            }
            self.add(next, coefficient.iter().map(|(monomial, value)| (monomial.times(&factor), value * &weight)));
            self.admit(0)?;
        }
        Ok(())
    }

    /// The subsets of one graph's marks. Of marks with the same ends only the number counts.
    fn choices(&self, graph: u32, label: Label, has_pivot: bool) -> Exact<Vec<Choice>> {
        let links = self.marked[graph as usize]
            .links
            .iter()
            .zip(0..)
            .skip(has_pivot.into())
            .filter(|link| link.0.label == label);
        let mut choices =
            vec![Choice { chosen: vec![(graph, has_pivot.then_some(0).into_iter().collect())], ways: BigInt::one() }];
        for (count, (_, first)) in links.dedup_by_with_count(|a, b| a.0 == b.0) {
            self.admit(256 * choices.len() * (count + 1))?;
            let wider = choices.into_iter().cartesian_product(0..=count).map(|(mut choice, taken)| {
                choice.chosen[0].1.extend(first..first + taken as u16);
                choice.ways *= binomial(BigInt::from(count), taken.into());
                choice
            });
            choices = wider.collect();
        }
        Ok(choices)
    }

    /// For copies of one graph, only how many take each choice counts.
    fn for_several(&self, single: Vec<Choice>, count: usize) -> Exact<Vec<Choice>> {
        if count == 1 {
            return Ok(single);
        }
        let mut choices = Vec::new();
        for taken in (0..single.len()).combinations_with_replacement(count) {
            self.admit(choices.len() * 64 * (count + 2))?;
            let orders = multinomial(&taken.iter().dedup_with_count().map(|alike| BigInt::from(alike.0)).collect_vec());
            let ways = taken.iter().fold(orders, |ways, &at| ways * &single[at].ways);
            choices.push(Choice { chosen: taken.iter().map(|&at| single[at].chosen[0].clone()).collect(), ways });
        }
        Ok(choices)
    }

    /// That indices differ is a sum over the ways in which they coincide, with Möbius' weights.
    fn weight(&self, label: Label, size: usize) -> Option<(Monomial, BigInt)> {
        Some(match &self.letters[(label / MARKS) as usize].1 {
            Weights::Cumulants(cumulants) => (Monomial::power(cumulants[size - 1]?, 1), BigInt::one()),
            Weights::Distinct(blocks) if label.is_multiple_of(MARKS) => (Monomial::power(*blocks, 1), BigInt::one()),
            Weights::Distinct(_) => (Monomial::one(), (1..size).map(|factor| -BigInt::from(factor)).product()),
        })
    }

    /// The graphs as one, in which the chosen marks have become the row and the column that they share.
    fn merged<'c>(
        &self,
        label: Label,
        chosen: impl Iterator<Item = &'c (u32, SmallVec<[u16; 8]>)>,
    ) -> (Graph, [Vertex; 2]) {
        let (mut graph, mut block) = (Graph::default(), SmallVec::<[[Vertex; 2]; 8]>::new());
        for (part, marks) in chosen {
            let start = graph.links.len();
            graph.append(&self.marked[*part as usize]);
            block.extend(marks.iter().rev().map(|&at| graph.links.remove(start + at as usize).ends));
        }
        // A vertex may be the row of one copy and the column of another, and then makes the two one.
        let mut roots: SmallVec<[Vertex; 24]> = (0..graph.sizes.len() as Vertex).collect();
        for (a, b) in block[1..].iter().flat_map(|ends| ends.iter().zip(&block[0])).filter(|pair| *pair.0 != OPEN) {
            let (from, to) = (roots[*a as usize], roots[*b as usize]);
            roots.iter_mut().filter(|root| **root == from).for_each(|root| *root = to);
        }
        let root = |end: Vertex| roots.get(end as usize).copied().unwrap_or(OPEN);
        graph.links.iter_mut().for_each(|link| link.ends = link.ends.map(root));
        let [row, col] = block[0].map(root);
        if matches!(self.letters[(label / MARKS) as usize].1, Weights::Distinct(_)) && label.is_multiple_of(MARKS) {
            graph
                .links
                .extend([Link { label: label + 1, ends: [row, OPEN] }, Link { label: label + 2, ends: [col, OPEN] }]);
        }
        (graph, [row, if col == row { OPEN } else { col }])
    }
}
