//! The cross-check: what the exact side established is held against the formula as written.
//!
//! `means` estimates each expectation precisely, at one point. `sides` compares whole sides at many points.

mod asymptotics;
mod comparison;
mod existence;
mod means;
mod rate;
mod sides;

pub use rate::check_rate;

use super::{Agreement, MonteCarlo, Sampling};
use crate::budget::Budget;
use crate::domain::{Condition, Range};
use crate::model::{NodeId, Statement};
use crate::point::{Array, Point};

/// Closer to a pole than this, the variance may well be infinite.
const LEAST_CLEARANCE: i64 = 4;

/// What the exact side says of a statement.
#[derive(Clone, Copy)]
pub struct Established<'a> {
    /// The printed range is the union of these. Without a proof, they are where the closed forms hold.
    pub ranges: &'a [Range],
    /// Whether the equation is proved, or the one side has its closed form.
    pub proved: bool,
    /// The conditions at whose edge a moment diverges.
    pub poles: &'a [Condition],
    /// Whether the printed conditions that no range can hold, such as `n != 3` or `tr(B) > 0`, are met.
    pub admits: &'a dyn Fn(&Point) -> bool,
    /// The closed form of a node, if it has one there.
    pub exact: &'a dyn Fn(NodeId, &Point) -> Option<Rounded>,
}

/// A value, packed if the model packs its values, and a bound on the rounding error of its entries.
type Rounded = (Array, f64);

/// A contradiction if there is one. Else the result for the means, which is the more precise, or that for the sides.
pub fn cross_check(
    statement: &Statement,
    established: &Established,
    sampling: &Sampling,
    budget: &Budget,
) -> Option<MonteCarlo> {
    let contradicts = |check: &MonteCarlo| check.status == Some(Agreement::Contradicts);
    let (means, cost) = means::check(statement, established, sampling, budget);
    if !established.proved || means.as_ref().is_some_and(contradicts) {
        return means;
    }
    let sides = sides::check(statement, established, sampling, cost, budget);
    Some(means.filter(|_| !contradicts(&sides)).unwrap_or(sides))
}

impl Established<'_> {
    /// A pole that the dimensions are beyond belongs to another part of the range.
    fn is_near_pole(&self, dims: &[i64]) -> bool {
        self.poles.iter().any(|pole| (0..LEAST_CLEARANCE).contains(&pole.slack().at(dims)))
    }

    /// The part of a range that keeps a fraction of the safe distance from its poles. A pole's constant grows with
    /// the order of the moment, and so does the distance that tames its tail.
    fn away_from_poles(&self, range: &Range, fraction: i64) -> Range {
        let distance = |pole: &Condition| (12 + 6 * pole.slack().constant().abs().min(40)) / fraction;
        let poles = self.poles.iter().filter(|pole| pole.slack().as_literal().is_none());
        let poles = poles.filter(|&pole| !range.implies(&pole.negated()));
        range.and(poles.map(|pole| Condition::non_negative(&(pole.slack() + -distance(pole)))))
    }
}
