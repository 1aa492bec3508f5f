//! The edges into the states of one order, as a linear map on coefficients.

use std::sync::{Arc, Mutex};

use super::monomials::{MonomialId, Monomials, ONE};
use super::packed::{Adder, PackedPolynomial};
use crate::Exact;
use crate::budget::Budget;
use crate::parallel::{Share, in_parts};

/// About how many bytes of coefficients are added up between two looks at the budget. Another thread can take such a part.
const PART_BYTES: usize = 1 << 19;

/// Where an edge starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Above,
    SameOrder,
    Integrand,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub origin: Origin,
    pub from: u32,
    pub to: u32,
    pub factor: MonomialId,
    pub weight: i64,
}

/// A coefficient for each state of one order, or for none if all are zero.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub coefficients: Vec<PackedPolynomial>,
    pub bytes: usize,
}

impl FromIterator<PackedPolynomial> for Row {
    fn from_iter<I: IntoIterator<Item = PackedPolynomial>>(coefficients: I) -> Self {
        let coefficients = Vec::from_iter(coefficients);
        Self { bytes: coefficients.iter().map(PackedPolynomial::bytes).sum(), coefficients }
    }
}

/// One for each `Origin`.
pub(super) type Rows = [Arc<Row>; 3];

/// The adders that no thread is using.
pub(super) type Adders = Arc<Mutex<Vec<Adder>>>;

#[derive(Clone, Copy)]
struct Arrival {
    origin: Origin,
    from: u32,
    /// Its place among the products, unless its factor is 1.
    product: Option<u32>,
    weight: i64,
}

pub(super) struct Transfer {
    /// By the state that they come to.
    arrivals: Vec<Arrival>,
    /// Where those of each state start, and where the last ones end.
    bounds: Vec<usize>,
    /// The coefficients that are multiplied by a monomial. Edges from one state share them.
    products: Vec<(Origin, u32, MonomialId)>,
}

impl Transfer {
    pub fn new(edges: Vec<Edge>, states: usize) -> Arc<Self> {
        let (mut bounds, mut products) = (vec![0; states + 2], Vec::new());
        edges.iter().for_each(|edge| bounds[edge.to as usize + 2] += 1);
        (2..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut arrivals = vec![Arrival { origin: Origin::Above, from: 0, product: None, weight: 0 }; edges.len()];
        for Edge { origin, from, to, factor, weight } in edges {
            let product = (factor != ONE).then(|| {
                let mut recent = (0..products.len()).rev().take(4);
                recent.find(|&at| products[at] == (origin, from, factor)).unwrap_or_else(|| {
                    products.push((origin, from, factor));
                    products.len() - 1
                }) as u32
            });
            let next = &mut bounds[to as usize + 1];
            arrivals[*next] = Arrival { origin, from, product, weight };
            *next += 1;
        }
        bounds.pop();
        Arc::new(Self { arrivals, bounds, products })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.arrivals[..]) + size_of_val(&self.bounds[..]) + 2 * size_of_val(&self.products[..])
    }

    /// What arrives at each state, added up. `held` is the memory that is in use besides.
    pub fn apply(
        self: &Arc<Self>,
        rows: Rows,
        monomials: &mut Monomials,
        adders: &Adders,
        (budget, held): (&Budget, usize),
    ) -> Exact<Row> {
        // New monomials are numbered first, so that the sums share nothing that changes.
        let (mut products, mut starts, mut unchecked) = (Vec::new(), Vec::with_capacity(self.products.len()), 0);
        for &(origin, from, factor) in &self.products {
            starts.push(products.len());
            if let Some(source) = rows[origin as usize].coefficients.get(from as usize) {
                monomials.multiply(source.monomials(), factor, &mut products);
                unchecked += source.bytes();
            }
            if unchecked > PART_BYTES {
                budget.admit(held + monomials.bytes() + 2 * size_of_val(&products[..]))?;
                unchecked = 0;
            }
        }
        let (held, count) = (held + monomials.bytes() + 2 * size_of_val(&products[..]), monomials.len());
        let (transfer, adders, cuts) = (self.clone(), adders.clone(), self.cuts(&rows));
        let parts = cuts.len() as u64 - 1;
        let add_up = move |share: Share<Row>| {
            let idle = || adders.lock().expect("nothing panics under this lock");
            let mut adder = idle().pop().unwrap_or_default();
            adder.make_room(count);
            let mut sum = |bounds: &[usize]| {
                for arrival in &transfer.arrivals[bounds[0]..bounds[1]] {
                    if let Some(source) = rows[arrival.origin as usize].coefficients.get(arrival.from as usize) {
                        let own = source.monomials();
                        let targets = arrival.product.map_or(own, |at| &products[starts[at as usize]..][..own.len()]);
                        adder.add(source, targets, arrival.weight);
                    }
                }
                adder.take()
            };
            let states = |part: u64| cuts[part as usize]..=cuts[part as usize + 1];
            share.each(|part| transfer.bounds[states(part)].windows(2).map(&mut sum).collect());
            idle().push(adder);
        };
        let mut sums = Row { coefficients: Vec::with_capacity(self.bounds.len()), bytes: 0 };
        in_parts(parts, parts, add_up, |part| {
            sums.bytes += part.bytes;
            sums.coefficients.extend(part.coefficients);
            budget.admit(held + sums.bytes)
        })?;
        Ok(sums)
    }

    /// The first state of each part, and the end of the last.
    fn cuts(&self, rows: &Rows) -> Vec<usize> {
        let mean_bytes = rows.iter().map(|row| row.bytes / row.coefficients.len().max(1)).fold(1, usize::max);
        let (states, mut cuts, mut cut) = (self.bounds.len() - 1, vec![0], 0);
        while cut < states {
            let last = self.bounds[cut] + PART_BYTES / mean_bytes;
            cut = self.bounds.partition_point(|&bound| bound <= last).min(states);
            cuts.push(cut);
        }
        cuts
    }
}
