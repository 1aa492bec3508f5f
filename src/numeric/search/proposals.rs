//! Points to try: small and round at first, then of all sizes and scales, and near a promising one.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::probe::Candidate;
use crate::model::{NodeId, Op, Property, Symbol};
use crate::point::Array;
use crate::points::{
    Part, Placement, Setting, embedded_property, has_property, orthonormal_columns, projection, symmetrized,
};
use crate::stream::{Seed, Stream};
use crate::{Fallible, refuse};

/// This many of the first points have the smallest sizes, in rising order.
pub(super) const SMALL_POINTS: usize = 160;
const SMALL_SIZES: usize = 16;
const SCALES: [f64; 15] = [1.0, 2.0, 0.5, 4.0, 0.25, 10.0, 0.1, 3.0, 0.3, 30.0, 0.03, 100.0, 0.01, 1000.0, 0.001];
/// How many numbers a point may hold, unless the smallest holds more.
const MOST_ENTRIES: f64 = 12_000.0;
/// Sums are unrolled, so nested ones grow fast.
const MOST_MEMBERS: i64 = 24;

pub(super) struct Proposals<'a> {
    setting: &'a Setting<'a>,
    small: Vec<Vec<i64>>,
    seed: Seed,
    stream: Stream,
}

impl<'a> Proposals<'a> {
    pub fn new(setting: &'a Setting<'a>, seed: Seed) -> Self {
        let count = setting.statement.model.dims.len();
        let small = setting.range.points(count, if count > 8 { 1 } else { 4 }).take(SMALL_SIZES).collect();
        Self { setting, small, seed, stream: seed.stream() }
    }

    pub fn fresh(&mut self, number: usize) -> Fallible<Candidate> {
        let seed = self.seed.child(number as u64);
        let early = number < SMALL_POINTS;
        let dims = if early { self.small.get(number * self.small.len() / SMALL_POINTS).cloned() } else { self.sizes() };
        let Some(dims) = dims.or_else(|| self.small.first().cloned()) else {
            return refuse("no dimensions were found in the range");
        };
        let scales =
            &SCALES[..if early { 1 + 2 * (number % 5) } else { *[1, 5, 9, 15].choose(&mut self.stream).unwrap_or(&1) }];
        let spread = *scales.choose(&mut self.stream).unwrap_or(&1.0);
        // Claims tend to fail near the edge of a hypothesis.
        let depth = 0.5f64.powi(seed.named("depth").stream().random_range(1..14));
        let placement = Placement { seed, spread, depth, tight: None };
        let value = |Part { source, shape, property, is_second }| {
            let own = seed.child(source.symbol.0 as u64 | (source.member as u64) << 32);
            // Some points are real, since a side may be defined only there.
            if is_second && number.is_multiple_of(7) {
                return Array::filled(shape.0, shape.1, 0.0);
            }
            let own = if is_second { own.named("imaginary") } else { own };
            random_value(property, shape, scales, early, &mut own.stream())
        };
        Ok(Candidate { point: self.setting.point(&dims, placement, value)?, placement })
    }

    /// Each dimension is above its least value by a number of any order of magnitude.
    fn sizes(&mut self) -> Option<Vec<i64>> {
        let (setting, least) = (self.setting, self.small.first()?);
        let model = &setting.statement.model;
        let sums = (0..model.node_count()).filter_map(|at| match &model.node(NodeId(at)).op {
            Op::Sum { count, .. } => Some(count),
            _ => None,
        });
        let counts = sums.chain(model.symbols.iter().flat_map(|symbol| &symbol.members)).collect_vec();
        let members = |dims: &[i64]| counts.iter().map(|count| count.at(dims)).max();
        let fits = |dims: &Vec<i64>| {
            setting.entries(dims) <= MOST_ENTRIES.max(2.0 * setting.entries(least))
                && members(dims) <= members(least).map(|least| least + MOST_MEMBERS)
        };
        let octaves = *[2.0, 2.0, 3.0, 3.0, 4.0, 5.0, 7.0, 12.0].choose(&mut self.stream)?;
        let mut wish = |_, least: i64| least - 1 + self.stream.random_range(0.0..octaves + 0.1f64).exp2() as i64;
        (0..8).filter_map(|_| setting.range.point(least.len(), &mut wish)).find(fits)
    }

    /// The same point with one symbol changed a little, or the open laws and the random symbols drawn anew.
    pub fn near(&mut self, from: &Candidate) -> Fallible<Candidate> {
        let (mut point, mut placement) = (from.point.clone(), from.placement);
        let free = self.setting.sources(&point).filter(|&source| self.setting.is_free(source)).collect_vec();
        let step = 0.5f64.powi(self.stream.random_range(0..7));
        match free.get(self.stream.random_range(0..=free.len())) {
            Some(&source) => {
                let value = source.value_mut(&mut point);
                *value = nudged(value, self.setting.symbol(source), step, &mut self.stream);
                self.setting.impose_structure(&mut point)?;
            }
            None if self.stream.random() => placement.spread *= (step * normal(&mut self.stream)).exp(),
            None => placement.seed = Seed(self.stream.random()),
        }
        Ok(Candidate { point: self.setting.settled(point, placement)?, placement })
    }
}

pub(super) fn is_rigid(property: Property) -> bool {
    matches!(
        property,
        Property::Projection | Property::Orthonormal { .. } | Property::ComplexOrthogonal | Property::Position
    )
}

fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// A value with the property: of small integers, normal, diagonal, near rank one or zero, times one of the scales.
fn random_value(
    property: Property,
    (rows, cols): (usize, usize),
    scales: &[f64],
    round: bool,
    stream: &mut Stream,
) -> Array {
    let scale = |stream: &mut Stream| *scales.choose(stream).unwrap_or(&1.0);
    let form = if is_rigid(property) { 9 } else { stream.random_range(0..if round { 6 } else { 12 }) };
    let (left, right) =
        (Array::tabulate(rows, 1, |_, _| normal(stream)), Array::tabulate(cols, 1, |_, _| normal(stream)));
    let base = Array::tabulate(rows, cols, |row, col| match form {
        0 | 1 => f64::from(row == col),
        2 => f64::from(row == col) * scale(stream) * if stream.random_ratio(1, 3) { -1.0 } else { 1.0 },
        3..=5 => f64::from(stream.random_range(-2..=2)),
        6 => left.entries[row] * right.entries[col] + 0.01 * normal(stream),
        7 => normal(stream) / (rows.max(cols) as f64).sqrt(),
        _ => normal(stream),
    });
    let shaped = match property {
        Property::General => base,
        Property::Symmetric | Property::ComplexSymmetric => symmetrized(&base, 1.0),
        Property::Skew => symmetrized(&base, -1.0),
        Property::Positive | Property::Semidefinite if form <= 2 => base.mapped(f64::abs),
        Property::Positive => {
            let floor = if round { 1.0 } else { scale(stream).min(1.0) };
            base.gram().zipped(&Array::unit(rows), |entry, unit| entry + floor * unit)
        }
        Property::Projection => return projection(&base, stream.random_range(0..=rows)),
        Property::Orthonormal { .. } | Property::ComplexOrthogonal => return base,
        Property::Semidefinite => {
            let rank = stream.random_range(1..=cols);
            Array::tabulate(rows, rank, |row, col| base.entry(row, col)).gram()
        }
        // In a large range, indices would hardly ever be equal.
        Property::Position => {
            let reach = if stream.random() { rows } else { rows.min(2) };
            return Array::position(rows, stream.random_range(0..reach));
        }
    };
    let scale = scale(stream);
    shaped.mapped(|entry| scale * entry + 0.0)
}

fn nudged(value: &Array, symbol: &Symbol, step: f64, stream: &mut Stream) -> Array {
    if !is_rigid(symbol.property) && stream.random() {
        let factor = (2.0 * step * normal(stream)).exp();
        return value.mapped(|entry| factor * entry);
    }
    let size = step * if value.peak() > 0.0 { value.peak() } else { 1.0 };
    let moved = value.mapped(|entry| entry + size * normal(stream)).embedded(symbol.is_complex);
    // In an embedding each rank counts twice.
    let (property, doubling) = (embedded_property(symbol), u8::from(symbol.is_complex));
    let moved = match property {
        Property::Symmetric | Property::Positive | Property::Semidefinite => symmetrized(&moved, 1.0),
        Property::Skew => symmetrized(&moved, -1.0),
        Property::Projection => projection(&moved, stream.random_range(0..=value.cols) << doubling),
        Property::Orthonormal { .. } => orthonormal_columns(&moved),
        Property::Position => Array::position(value.rows, stream.random_range(0..value.rows)),
        _ => moved,
    };
    if has_property(&moved, property) { moved.unembedded(symbol.is_complex) } else { value.clone() }
}
