//! Points at which every symbol has a typical value.

use itertools::Itertools;
use rand::RngExt;

use super::values::{projection, typical, typical_scalar};
use super::{LeastSizes, Part, Placement, Setting, Site, distinct_sizes};
use crate::budget::Budget;
use crate::compile::Source;
use crate::domain::Range;
use crate::model::{Law, NodeId, Op, Property, Statement, Symbol};
use crate::point::{Array, Parts, Point};
use crate::stream::Seed;
use crate::{Fallible, attempted, refuse};

/// Values for a scalar that a dimension depends on, as in `N = gamma n`.
const RATIOS: [f64; 6] = [2.0, 3.0, 0.5, 8.0, 0.25, 1.0];
/// How many sets of values are tried against the hypotheses at each size.
const TRIES: usize = 4;
/// After so many sizes, no more are tried if the failures have cost this much.
const FEWEST_SIZES: usize = 4;
const FAILURES_COST: f64 = 3e8;
/// How far inside an inequality a typical point lies, and one on its edge.
const DEPTH: f64 = 0.25;
const EDGE_DEPTH: f64 = 1e-3;
/// The factor on a scalar in some variations, which takes it past 1.
const LARGE: f64 = 4.0;

/// Values for everything: those given, and seeded ones for the rest, each of which depends on the seed and its name.
pub fn seeded_point(
    statement: &Statement,
    range: &Range,
    given: &[(String, Parts<Array>)],
    seed: u64,
    budget: &Budget,
) -> Result<Point, String> {
    let mut setting = Setting::new(statement, range, budget);
    setting.give(given)?;
    Ok(setting.typical_point(&distinct_sizes(statement, &setting.range, LeastSizes::of_size(3)), 0, Seed(seed))?)
}

impl Setting<'_> {
    /// At the first of the sizes at which `where` and the hypotheses can be met.
    pub fn typical_point(&self, sizes: &[Vec<i64>], pattern: usize, seed: Seed) -> Fallible<Point> {
        let ratios = if self.statement.model.dims.iter().any(|dim| dim.value.is_some()) { RATIOS.len() } else { 1 };
        let has_moments =
            |symbol: &Symbol| matches!(&symbol.law, Some(Law::Noise { moments, .. }) if moments.len() > 1);
        let is_free = self.statement.hypotheses.is_empty() && !self.statement.model.symbols.iter().any(has_moments);
        let variations = if is_free { 1 } else { TRIES };
        let mut first_reason = None;
        for (number, dims) in sizes.iter().enumerate() {
            if number >= FEWEST_SIZES && self.spent.get() > FAILURES_COST {
                break;
            }
            for (attempt, (variation, ratio)) in (0..).zip((0..variations).cartesian_product(0..ratios)) {
                let site = Site { dims: dims.clone(), variation, pattern, ratio, tight: None };
                match attempted(self.point_at(&site, seed.child(attempt)))? {
                    Ok(point) => return Ok(point),
                    Err(reason) => first_reason = first_reason.or(Some(reason)),
                }
            }
        }
        refuse(first_reason.unwrap_or_else(|| "no dimensions were found in the range".into()))
    }

    /// Variation 0 has the typical values, 1 their negatives, and later ones mix signs, scales and ranks.
    pub fn point_at(&self, site: &Site, seed: Seed) -> Fallible<Point> {
        let (model, variation) = (&self.statement.model, site.variation);
        let in_dims = model.needed(&model.dims.iter().filter_map(|dim| dim.value).collect_vec());
        let is_ratio = |id| in_dims.iter().any(|&node| model.node(node).op == Op::Symbol(id));
        // A pseudo-inverse is taken at the rank of generic values.
        let has_pinv = || (0..model.node_count()).any(|at| matches!(model.node(NodeId(at)).op, Op::PseudoInverse(_)));
        let value = |Part { source: Source { symbol: id, member }, shape, property, is_second }| {
            let (symbol, name) = (model.symbol(id), &model.symbol(id).name.ascii);
            let own = if symbol.members.is_some() { seed.named(name).child(member as u64) } else { seed.named(name) };
            let own = if is_second { own.named("imaginary") } else { own };
            // This does not depend on the seed, so that a fresh point at this site has the same scales.
            let is_large = variation / 2 == 1 || variation > 3 && Seed(variation as u64).named(name).stream().random();
            // Any two of eight symbols have opposite signs in one of the first eight variations.
            let negative = (variation % 2 == 1) != (variation > 1 && (id.0 >> ((variation / 2 - 1) % 8)) % 2 == 1);
            let negative = negative != (variation > 1 && member % 2 == 1);
            let negative = negative != (is_second && variation / 2 % 2 == 1);
            let is_signed = !matches!(symbol.property, Property::Positive | Property::Semidefinite);
            let sign = if negative && is_signed { -1.0 } else { 1.0 };
            let scale = if is_large { LARGE } else { 1.0 };
            let typical = |property| typical(property, shape, symbol.shape.is_square(), own);
            match property {
                // Smaller than the real part, so that no low power of a trace is real.
                _ if is_second && !symbol.shape.is_scalar() => typical(property).mapped(|entry| 0.5 * entry),
                Property::Position => self.typical_position(id, shape.0, site.pattern, seed),
                Property::Semidefinite if variation % 2 == 1 && shape.0 > 1 && !has_pinv() => {
                    let (root, kept) = (typical(Property::General), 1 + variation / 2 % (shape.0 - 1));
                    Array::tabulate(shape.0, kept, |row, col| {
                        root.entry(row, col) * f64::from(!symbol.is_diagonal || row < kept)
                    })
                    .gram()
                }
                Property::Projection if variation > 0 => {
                    projection(&typical(Property::General), shape.0 - (variation - 1) % shape.0)
                }
                property @ (Property::Projection | Property::Skew) => typical(property),
                Property::Orthonormal { .. } => typical(property).mapped(|entry| sign * entry),
                _ if symbol.shape.is_scalar() && is_ratio(id) => Array::filled(1, 1, RATIOS[site.ratio % RATIOS.len()]),
                _ if symbol.shape.is_scalar() => {
                    Array::filled(1, 1, sign * scale * self.scalar_scale * typical_scalar(own))
                }
                // Not of unit length, which would hide a missing factor `b'b`.
                property if variation > 0 => typical(property).mapped(|entry| sign * entry * (0.8 + scale / 8.0)),
                property => typical(property),
            }
        };
        let depth = if site.tight.is_some() { EDGE_DEPTH } else { DEPTH };
        self.point(&site.dims, Placement { seed, spread: 1.0, depth, tight: site.tight }, value)
    }
}
