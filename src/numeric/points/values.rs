//! Typical values with each property, and the test of a property.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::model::Property;
use crate::point::Array;
use crate::stream::Seed;

/// How far a given value may be from having its property, so that seven digits will do.
const TOLERANCE: f64 = 1e-6;

/// A value of norm near 1. Square matrices lean towards the identity, so that traces and inverses are not near zero.
/// The columns of a frame are still to be made orthonormal.
pub(super) fn typical(property: Property, (rows, cols): (usize, usize), square: bool, seed: Seed) -> Array {
    let plus_identity = |a: Array, weight: f64| a.zipped(&Array::unit(rows), |entry, unit| 0.7 * entry + weight * unit);
    let normal = normal(rows, cols, seed);
    let norm = normal.frobenius() / (rows.min(cols) as f64).sqrt();
    let general = normal.mapped(|entry| entry / norm);
    match property {
        Property::General if square => plus_identity(general, 0.9),
        Property::General | Property::Orthonormal { .. } | Property::ComplexOrthogonal => general,
        Property::Symmetric | Property::ComplexSymmetric => plus_identity(symmetrized(&general, 1.0), 0.9),
        Property::Skew => symmetrized(&general, -1.0),
        Property::Positive | Property::Semidefinite => plus_identity(general.gram(), 0.5),
        Property::Projection => projection(&general, rows.div_ceil(2)),
        Property::Position => Array::position(rows, 0),
    }
}

/// A diagonal matrix near a square one, with the same property and for a projection the same rank.
pub(super) fn diagonalized(a: &Array, property: Property) -> Array {
    let rank = a.frobenius().powi(2).round() as usize;
    let is_larger = |other: usize, at: usize| (a.entry(other, other), at) > (a.entry(at, at), other);
    Array::tabulate(a.rows, a.cols, |row, col| match property {
        _ if row != col => 0.0,
        Property::Projection => f64::from((0..a.rows).filter(|&other| is_larger(other, row)).count() < rank),
        _ => a.entry(row, col),
    })
}

/// Between 0.3 and 0.9, where a step size or a probability makes sense too.
pub(super) fn typical_scalar(seed: Seed) -> f64 {
    f64::from(seed.stream().random_range(30..=90)) / 100.0
}

/// A larger matrix from the same seed extends a smaller one, so that values change little along a dimension.
fn normal(rows: usize, cols: usize, seed: Seed) -> Array {
    let row = |row: usize| seed.child(row as u64).stream().sample_iter::<f64, _>(StandardNormal).take(cols);
    Array { rows, cols, entries: (0..rows).flat_map(row).collect() }
}

/// The upper triangle, mirrored with this sign.
pub fn symmetrized(a: &Array, sign: f64) -> Array {
    Array::tabulate(a.rows, a.cols, |row, col| match row.cmp(&col) {
        std::cmp::Ordering::Less => a.entry(row, col),
        std::cmp::Ordering::Equal => a.entry(row, col) * sign.max(0.0),
        std::cmp::Ordering::Greater => a.entry(col, row) * sign,
    })
}

/// The projection on the span of the first `rank` columns.
pub fn projection(a: &Array, rank: usize) -> Array {
    match rank {
        0 => a.mapped(|_| 0.0),
        _ if rank == a.rows => Array::unit(rank),
        _ => orthonormal_columns(&Array::tabulate(a.rows, rank, |row, col| a.entry(row, col))).gram(),
    }
}

pub fn orthonormal_columns(a: &Array) -> Array {
    let mut basis = Vec::new();
    a.flipped().entries.chunks_mut(a.rows).for_each(|column| join_basis(column, &mut basis));
    Array { rows: a.cols, cols: a.rows, entries: basis }.flipped()
}

/// Makes a column orthonormal to a basis, which it then joins.
pub(super) fn join_basis(column: &mut [f64], basis: &mut Vec<f64>) {
    crate::run::orthonormalize(pulp::Scalar, column, basis);
    basis.extend_from_slice(column);
}

pub(super) fn is_near(a: &Array, b: &Array) -> bool {
    a.zipped(b, |a, b| a - b).peak() <= TOLERANCE * b.peak()
}

/// Of a real matrix.
pub fn has_property(a: &Array, property: Property) -> bool {
    a.all_finite()
        && match property {
            Property::General => true,
            Property::Symmetric | Property::ComplexSymmetric => is_near(a, &a.flipped()),
            Property::Skew => is_near(a, &a.flipped().mapped(|entry| -entry)),
            Property::Positive => is_near(a, &a.flipped()) && a.spectrum_ends().0 > 1e-14 * a.peak(),
            Property::Projection => is_near(&a.gram(), a),
            Property::Orthonormal { .. } | Property::ComplexOrthogonal => {
                is_near(&a.flipped().gram(), &Array::unit(a.cols))
            }
            Property::Semidefinite => is_near(a, &a.flipped()) && a.spectrum_ends().0 >= -1e-14 * a.peak(),
            Property::Position => *a == Array::position(a.rows, a.coordinate() - 1) && a.peak() == 1.0,
        }
}
