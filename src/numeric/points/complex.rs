//! Complex values with each property. What is meant with the adjoint is the real property of the embedding.

use faer::c64;

use super::values::{diagonalized, has_property, is_near, orthonormal_columns, symmetrized};
use crate::model::{Property, Symbol};
use crate::point::{Array, Parts};

const MOST_STEPS: usize = 50;
/// A complex orthogonal matrix has no bound, and one with larger entries is orthogonal to too few digits.
const LARGEST_ORTHOGONAL: f64 = 30.0;

/// The property of the embedding of a value. Those with the plain transpose are left to `structured`.
pub fn embedded_property(symbol: &Symbol) -> Property {
    match symbol.property {
        Property::Skew | Property::ComplexSymmetric | Property::ComplexOrthogonal if symbol.is_complex => {
            Property::General
        }
        property => property,
    }
}

/// Whether a value has the property of the symbol.
pub fn fits(value: &Array, symbol: &Symbol) -> bool {
    match symbol.property {
        property if !symbol.is_complex => has_property(value, property),
        _ if !value.all_finite() => false,
        Property::Skew => is_near(value, &value.complex_flipped().mapped(|entry| -entry)),
        Property::ComplexSymmetric => is_near(value, &value.complex_flipped()),
        Property::ComplexOrthogonal => {
            is_near(&value.complex_flipped().embedded(true).times(&value.embedded(true)), &Array::unit(value.rows))
        }
        property => has_property(&value.embedded(true), property),
    }
}

/// From a real value with the property, and any real matrix of its shape. Its own structure is still
/// to be imposed.
pub(super) fn complexified(symbol: &Symbol, re: Array, other: &Array) -> Array {
    let packed = |re: Array, im: Option<Array>| Parts { re, im }.packed();
    match symbol.property {
        // A unitary change of basis keeps the rank, and would only add rounding to a multiple of the identity.
        Property::Positive | Property::Semidefinite | Property::Projection => {
            let unit = Array::unit(re.rows);
            if symbol.is_diagonal || re == unit.mapped(|entry| entry * re.entries[0]) {
                return packed(re, None);
            }
            let basis = packed(unit, Some(symmetrized(other, 1.0))).embedded(true);
            let root = packed(re.root(false), None).embedded(true);
            orthonormal_columns(&basis).times(&root).gram().unembedded(true)
        }
        Property::ComplexOrthogonal => {
            let norm = other.frobenius().max(1.0);
            packed(orthonormal_columns(&re), Some(other.mapped(|entry| 0.8 * entry / norm)))
        }
        _ => packed(re, Some(other.clone())),
    }
}

/// A value near this one that has its symmetry exactly, and is diagonal if the symbol is.
pub(super) fn structured(value: &Array, symbol: &Symbol) -> Array {
    let Parts { mut re, im: Some(mut im) } = value.parts(symbol.is_complex) else {
        return if symbol.is_diagonal { diagonalized(value, symbol.property) } else { value.clone() };
    };
    if symbol.is_diagonal {
        (re, im) = (diagonalized(&re, symbol.property), diagonalized(&im, Property::General));
    }
    let signs = match symbol.property {
        Property::Skew => [-1.0, -1.0],
        Property::ComplexSymmetric => [1.0, 1.0],
        property if property.is_self_adjoint() => [1.0, -1.0],
        Property::ComplexOrthogonal => return orthogonalized(Parts { re, im: Some(im) }.packed()),
        _ => return Parts { re, im: Some(im) }.packed(),
    };
    Parts { re: symmetrized(&re, signs[0]), im: Some(symmetrized(&im, signs[1])) }.packed()
}

/// By Newton's iteration for the polar factor, with the plain transpose. It is not a number if that fails.
fn orthogonalized(mut value: Array) -> Array {
    for _ in 0..MOST_STEPS {
        let next = value.zipped(&value.complex_inverted(false).complex_flipped(), f64::midpoint);
        let is_settled = next.zipped(&value, |a, b| a - b).peak() < 1e-10;
        value = next;
        if is_settled && value.all_finite() && value.peak() < LARGEST_ORTHOGONAL {
            // A diagonal one has only the entries 1 and -1, and nothing imaginary may be left of them.
            let clean = |entry: c64| if entry.im.abs() < 1e-18 { entry.re.into() } else { entry };
            return Array::tabulate_complex(value.cols, value.cols, |row, col| clean(value.complex_entry(row, col)));
        }
    }
    value.mapped(|_| f64::NAN)
}
