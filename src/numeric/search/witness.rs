//! Rounder values near a counterexample, which a reader can check by hand.

use rustc_hash::FxHashMap;

use super::probe::Candidate;
use super::proposals::is_rigid;
use crate::Fallible;
use crate::model::{Law, Property};
use crate::point::{Array, Point};
use crate::points::{Setting, fits};

/// The point with its values rounded where they keep their properties, and with `axes`, its frames and
/// projections laid along the coordinate axes.
pub(super) fn rounded(setting: &Setting, candidate: &Candidate, digits: i32, axes: bool) -> Fallible<Point> {
    let (mut point, mut axes_taken) = (candidate.point.clone(), FxHashMap::default());
    for source in setting.sources(&point).filter(|&source| setting.is_free(source)) {
        let value = source.value_mut(&mut point);
        let round = match setting.symbol(source).property {
            Property::Orthonormal { frame } if axes => {
                let taken = axes_taken.entry((frame, source.member)).or_insert(0);
                *taken += value.cols;
                Array::tabulate(value.rows, value.cols, |row, col| f64::from(row + value.cols == col + *taken))
            }
            Property::Projection if axes => {
                let rank = value.frobenius().powi(2).round() as usize;
                Array::tabulate(value.rows, value.cols, |row, col| f64::from(row == col && row < rank))
            }
            property if is_rigid(property) => continue,
            _ => to_digits(value, digits),
        };
        if fits(&round, setting.symbol(source)) {
            *value = round;
        }
    }
    let mut point = setting.settled(point, candidate.placement)?;
    // These laws can take any value, so a rounded draw is as good as the draw, unless another was drawn given it.
    let white = |law: &Law| matches!(law, Law::Normal { rows: None, cols: None, .. } | Law::Goe);
    let are_independent = !setting.symbols().any(|(id, _)| setting.has_random_arguments(id));
    for (id, _) in setting.symbols().filter(|(_, symbol)| are_independent && symbol.law.as_ref().is_some_and(white)) {
        point.symbols[id.0].iter_mut().for_each(|member| *member = to_digits(member, digits));
    }
    Ok(point)
}

/// A side without the digits that are noise, but with enough of them to show the violation.
pub(super) fn shown(side: &Array, error: &Array, violation: f64) -> Array {
    let precision = if error.peak() > 0.0 { error.peak().min(violation / 10.0) } else { violation / 1e4 };
    to_digits(side, ((side.peak() / precision).log10().ceil() as i32).clamp(2, 14) + 1)
}

/// Counted from the first digit of the largest entry. Adding zero clears the sign of a zero.
fn to_digits(value: &Array, digits: i32) -> Array {
    let places = digits - 1 - value.peak().max(1e-250).log10().floor() as i32;
    let unit = 10f64.powi(places.abs());
    value.mapped(|x| 0.0 + if places > 0 { (x * unit).round() / unit } else { (x / unit).round() * unit })
}
