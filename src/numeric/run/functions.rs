//! Functions of scalars. What is undefined is not a number.

use itertools::Itertools;

use crate::compile::Function;
use crate::model::Relation;
use crate::special::special;

/// Within an event, numbers this close are equal: `u'u <= 1` holds on the sphere.
const EQUAL_WITHIN: f64 = 1e-12;

pub(super) fn apply(function: Function, x: f64) -> f64 {
    match function {
        // An infinity could turn finite again further on, and so hide a division by zero.
        Function::Reciprocal | Function::Log if x == 0.0 || x.is_infinite() => f64::NAN,
        Function::Reciprocal => x.recip(),
        Function::Sqrt => x.sqrt(),
        Function::Log => x.ln(),
        Function::Exp => x.exp(),
        Function::Abs => x.abs(),
        Function::Cosine => x.cos(),
        Function::Sine => x.sin(),
        Function::Special(function) => special(function).map_or(f64::NAN, |special| (special.value)(x)),
        Function::Step if !x.is_finite() => f64::NAN,
        Function::Step => f64::from(x > 0.0),
        Function::SignGuard if x >= 0.0 => 1.0,
        Function::SignGuard => f64::NAN,
        Function::TruncationGuard => 0.0,
        Function::Stride => (if x == 0.0 { 1.0 } else { x.abs() }) / 1024.0,
    }
}

/// The library's `hypot` is slow, and needed only where the squares leave the range.
pub(super) fn modulus(re: f64, im: f64) -> f64 {
    let square = re * re + im * im;
    if square.is_normal() || square.is_nan() { square.sqrt() } else { re.hypot(im) }
}

/// A gap below this may be all rounding, even against zero: the root of a singular covariance keeps half the digits.
const RESIDUE: f64 = 2e-6;

/// Whether rounding may have decided the event.
pub(super) fn is_within_rounding(left: f64, right: f64) -> bool {
    let size = left.abs().max(right.abs());
    size > 0.0 && (left - right).abs() <= RESIDUE.max(2.0 * EQUAL_WITHIN * size)
}

pub fn indicator(left: f64, relation: Relation, right: f64) -> f64 {
    if !(left - right).is_finite() {
        return f64::NAN;
    }
    let equal = (left - right).abs() <= EQUAL_WITHIN * left.abs().max(right.abs());
    f64::from(match relation {
        Relation::Equal => equal,
        Relation::Less => left < right && !equal,
        Relation::AtMost => left < right || equal,
        Relation::AtLeast => left > right || equal,
        Relation::Greater => left > right && !equal,
    })
}

/// The number of the first least value.
pub(super) fn least(values: &[f64]) -> f64 {
    let at = values.iter().position_min_by(|a, b| a.total_cmp(b));
    at.filter(|_| !values.iter().any(|value| value.is_nan())).map_or(f64::NAN, |at| at as f64)
}
