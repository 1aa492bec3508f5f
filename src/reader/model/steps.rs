//! Recursions, and sums and products with any bounds.
//!
//! A *count* is a scalar node that is a whole linear form in dimensions and in the `Op::Counter`s of the binders around it.

use std::collections::BTreeSet;

use super::{Index, Model, NodeId, Op};
use crate::domain::DimId;
use crate::notation::Name;

/// The letters that printed formulas count with, the first choice first.
pub(super) const COUNTERS: [&str; 5] = ["s", "r", "p", "q", "k"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    /// From left to right as the counter rises.
    Product,
}

/// Sequences that are defined together. It holds only those that the one in use needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recursion {
    /// In an update, this counter is the index of the term that it gives.
    pub counter: usize,
    pub sequences: Vec<Sequence>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequence {
    pub name: Name,
    /// The index of the first start.
    pub first: i64,
    /// At least one, each in the shape of the sequence.
    pub starts: Vec<NodeId>,
    /// Each term after the starts. Its `Op::Earlier`s never reach before a first term, or round in a circle.
    pub update: NodeId,
}

impl Sequence {
    pub fn last_start(&self) -> i64 {
        self.first + self.starts.len() as i64 - 1
    }
}

impl Op {
    /// The counter that it binds.
    pub fn counter(&self) -> Option<usize> {
        match self {
            Op::Fold { counter, .. } | Op::Term { recursion: Recursion { counter, .. }, .. } => Some(*counter),
            Op::InfiniteSum { counter, .. } => Some(*counter),
            _ => None,
        }
    }

    /// Its operands that are counts.
    pub fn counts(&self) -> Vec<NodeId> {
        match *self {
            Op::Raised { exponent: count, .. } | Op::Factorial { of: count, .. } | Op::Term { at: count, .. } => {
                vec![count]
            }
            Op::Member(_, Index::At(count)) | Op::Unit(Index::At(count)) => vec![count],
            Op::InfiniteSum { first, .. } => vec![first],
            Op::Binomial(first, last) | Op::Fold { first, last, .. } => vec![first, last],
            _ => self.averaged().iter().filter_map(|averaged| averaged.count()).collect(),
        }
    }
}

impl Model {
    /// For each sequence, how far the last of its terms that a term of this one needs lies before that term.
    pub fn lags(&self, recursion: &Recursion, sequence: usize) -> Vec<Option<i64>> {
        let (mut lags, mut pending) = (vec![None; recursion.sequences.len()], BTreeSet::from([(0, sequence)]));
        while let Some((lag, next)) = pending.pop_first() {
            if lags[next].is_none() {
                lags[next] = Some(lag);
                let nodes = self.needed(&[recursion.sequences[next].update]);
                pending.extend(nodes.into_iter().filter_map(|node| match self.node(node).op {
                    Op::Earlier { counter, sequence, back, .. } if counter == recursion.counter => {
                        Some((lag + back, sequence))
                    }
                    _ => None,
                }));
            }
        }
        lags
    }

    /// The names that a printed counter can have, the first choice first: no other name and no other index is one.
    pub fn counter_names(&self) -> impl Iterator<Item = String> {
        let names = || self.dims.iter().map(|dim| &dim.name).chain(self.symbols.iter().map(|symbol| &symbol.name));
        let all = COUNTERS.into_iter().map(String::from).chain((1..).map(|number| format!("s{number}")));
        all.filter(move |counter| {
            !self.hidden.contains(&&**counter)
                && names().all(|name| {
                    name.ascii.replace('_', "") != *counter && !name.ascii.ends_with(&format!("_{counter}"))
                })
                && (0..4).all(|index| self.index_name(index) != *counter)
        })
    }

    pub(super) fn has_counts(&self) -> bool {
        (0..self.node_count()).any(|node| !self.node(NodeId(node)).op.counts().is_empty())
    }

    /// For each node, the counters that it has and does not bind.
    pub fn free_counters(&self) -> Vec<BTreeSet<usize>> {
        let mut free: Vec<BTreeSet<usize>> = Vec::with_capacity(self.node_count());
        for op in (0..self.node_count()).map(|node| &self.node(NodeId(node)).op) {
            free.push(match *op {
                Op::Counter(counter) | Op::Earlier { counter, .. } => [counter].into(),
                _ => {
                    let inner = op.operands().into_iter().flat_map(|operand| &free[operand.0]).copied();
                    inner.filter(|&counter| op.counter() != Some(counter)).collect()
                }
            });
        }
        free
    }

    /// The dimensions that these nodes use as a number of steps, terms or factors.
    pub fn step_dims(&self, roots: &[NodeId]) -> BTreeSet<DimId> {
        let counts: Vec<_> = self.needed(roots).into_iter().flat_map(|node| self.node(node).op.counts()).collect();
        let dim = |node| if let Op::Dim(dim) = self.node(node).op { Some(dim) } else { None };
        self.needed(&counts).into_iter().filter_map(dim).collect()
    }
}
