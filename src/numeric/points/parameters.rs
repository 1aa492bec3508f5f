//! Unconstrained coordinates for some symbols: whatever they are, the values keep their properties.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Setting;
use super::complex::{embedded_property, fits};
use super::values::{projection, symmetrized};
use crate::Fallible;
use crate::compile::Source;
use crate::model::Property;
use crate::point::{Array, Point};
use crate::stream::Seed;

/// A coordinate that a step shrinks by more than this is zero, as far as finite differences can tell.
const CANCELLED: f64 = 1e-6;

#[derive(Clone)]
pub(super) struct Parameters(Vec<Coordinates>);

#[derive(Clone)]
struct Coordinates {
    source: Source,
    /// The value itself, a root of a semidefinite one, or columns that span a projection. It is packed if the
    /// symbol is complex.
    array: Array,
}

impl Setting<'_> {
    /// The point with each free symbol moved at random by about this share of its size, or of 1 if that is more.
    pub fn perturbed(&self, point: &Point, share: f64, seed: Seed) -> Fallible<Point> {
        let (mut parameters, mut stream) = (Parameters::new(self, point, self.sources(point)), seed.stream());
        for Coordinates { array, .. } in &mut parameters.0 {
            let size = share * array.peak().max(1.0);
            *array = array.mapped(|entry| entry + size * stream.sample::<f64, _>(StandardNormal));
        }
        let mut point = point.clone();
        parameters.apply(self, &mut point)?;
        Ok(point)
    }
}

impl Parameters {
    /// Of the free symbols among these.
    pub fn new(setting: &Setting, point: &Point, sources: impl Iterator<Item = Source>) -> Self {
        let is_movable =
            |&source: &Source| setting.is_free(source) && setting.symbol(source).property != Property::Position;
        let coordinates = sources.filter(is_movable).map(|source| {
            let symbol = setting.symbol(source);
            let value = source.value(point).embedded(symbol.is_complex);
            let array = match symbol.property {
                Property::Positive | Property::Semidefinite => value.root(false),
                Property::Projection => {
                    let (rank, mut stream) = (value.frobenius().powi(2).round() as usize, Seed(0).stream());
                    let columns = Array::tabulate(value.rows, rank, |_, _| stream.sample(StandardNormal));
                    if rank == 0 { columns } else { value.times(&columns) }
                }
                _ => value,
            };
            Coordinates { source, array: array.unembedded(symbol.is_complex) }
        });
        Self(coordinates.filter(|coordinates| !coordinates.array.entries.is_empty()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|coordinates| coordinates.array.entries.len()).sum()
    }

    pub fn apply(&self, setting: &Setting, point: &mut Point) -> Fallible<()> {
        for Coordinates { source, array } in &self.0 {
            let symbol = setting.symbol(*source);
            let array = &array.embedded(symbol.is_complex);
            let value = match embedded_property(symbol) {
                Property::Symmetric => symmetrized(array, 1.0),
                Property::Skew => symmetrized(array, -1.0),
                // A singular one is not a number, so that no step ends there.
                Property::Positive if array.rows == 1 && array.peak() == 0.0 => array.mapped(|_| f64::NAN),
                Property::Positive | Property::Semidefinite => array.gram(),
                Property::Projection => projection(array, array.cols),
                _ => array.clone(),
            };
            *source.value_mut(point) = value.unembedded(symbol.is_complex);
        }
        setting.impose_structure(point)
    }

    /// Whether the values still have their properties. A positive matrix does not if its root is singular.
    pub fn are_proper(&self, setting: &Setting, point: &Point) -> bool {
        self.0.iter().all(|&Coordinates { source, .. }| fits(source.value(point), setting.symbol(source)))
    }

    /// After a multiple of a step, which is in units of each symbol's norm.
    pub fn moved(&self, step: &[f64], factor: f64) -> Self {
        let mut step = step.iter();
        let moved = self.0.iter().map(|Coordinates { source, array }| {
            let unit = if array.peak() > 0.0 { array.frobenius() } else { 1.0 };
            let moved = array.mapped(|entry| entry + factor * unit * step.next().unwrap_or(&0.0));
            let cancelled = moved.peak() < CANCELLED * array.peak();
            Coordinates { source: *source, array: if cancelled { moved.mapped(|_| 0.0) } else { moved } }
        });
        Self(moved.collect())
    }

    pub fn direction_count(&self, equations: usize) -> usize {
        self.len().min(self.0.len() + 2 * equations + 8)
    }

    /// Rows that span enough steps to meet so many equations: the axes, or if those are many, the rescaling of each
    /// symbol and some random directions.
    pub fn directions(&self, equations: usize, seed: Seed) -> Array {
        let (count, length, mut stream) = (self.direction_count(equations), self.len(), seed.stream());
        if count == length {
            return Array::unit(length);
        }
        let mut directions =
            Array::tabulate(count, length, |_, _| stream.sample::<f64, _>(StandardNormal) / (length as f64).sqrt());
        let mut start = 0;
        for (row, Coordinates { array, .. }) in directions.entries.chunks_mut(length).zip(&self.0) {
            let norm = array.frobenius().max(f64::MIN_POSITIVE);
            row.fill(0.0);
            row[start..][..array.entries.len()].copy_from_slice(&array.mapped(|entry| entry / norm).entries);
            start += array.entries.len();
        }
        directions
    }
}
