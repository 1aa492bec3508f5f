//! Quadratic and affine functions of some coordinates, from their values at a few places.
//!
//! The last place is not needed for the fit. It shows whether the function is of that kind.

use itertools::Itertools;

use super::compile::Rank;
use crate::point::Array;

/// The share of its changes by which a function may miss the fit.
const MISFIT: f64 = 1e-7;
/// A quadratic whose curvatures differ by more is taken to be flat in some direction.
const FLATTEST: f64 = 1e-11;

/// The coordinates that are not zero, each with its number. No place is as far as 2 from the origin.
pub(super) type Place = Vec<(usize, f64)>;

fn generic(count: usize) -> Vec<f64> {
    (0..count).map(|at| 1.9 * (1.1 + 1.7 * at as f64).sin() / (count as f64).sqrt()).collect()
}

fn places(count: usize, further: impl Iterator<Item = Place>) -> Vec<Place> {
    let (units, last) = ((0..count).map(|at| vec![(at, 1.0)]), generic(count).into_iter().enumerate().collect());
    [Vec::new()].into_iter().chain(units).chain(further).chain([last]).collect()
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|row| (0..row).map(move |col| (row, col)))
}

pub(super) fn affine_places(count: usize) -> Vec<Place> {
    places(count, std::iter::empty())
}

pub(super) fn quadratic_places(count: usize) -> Vec<Place> {
    let opposite = (0..count).map(|at| vec![(at, -1.0)]);
    places(count, opposite.chain(pairs(count).map(|(row, col)| vec![(row, 1.0), (col, 1.0)])))
}

/// A column of the coordinates at which a quadratic is least, and then its value there. Nothing unless there is just
/// one such place.
pub(super) fn vertex(values: &[f64], count: usize) -> Option<Array> {
    let changes = values[1..].iter().map(|value| value - values[0]).collect_vec();
    let (ahead, behind, mixed) = (&changes[..count], &changes[count..2 * count], &changes[2 * count..]);
    let slope = Array::tabulate(count, 1, |at, _| (ahead[at] - behind[at]) / 2.0);
    let curvature = Array::tabulate(count, count, |row, col| match (row.max(col), row.min(col)) {
        _ if row == col => ahead[row] + behind[row],
        (row, col) => mixed[row * (row - 1) / 2 + col] - ahead[row] - ahead[col],
    });
    let change_at = |place: &Array| {
        let mean_slope = slope.zipped(&curvature.times(place), |slope, bend| slope + bend / 2.0);
        place.flipped().times(&mean_slope).entries[0]
    };
    let misfit = changes.last()? - change_at(&Array { rows: count, cols: 1, entries: generic(count) });
    let (least, most) = curvature.spectrum_ends();
    (least > FLATTEST * most && misfit.abs() < MISFIT * most).then(|| {
        let place = curvature.solved(&slope).mapped(|coordinate| -coordinate);
        let value = values[0] + change_at(&place);
        Array { rows: count + 1, cols: 1, entries: [place.entries, vec![value]].concat() }
    })
}

/// The one place at which an affine function is zero. Each row has its values at one place.
/// Estimated equations may outnumber the unknowns and disagree by their noise, so they get their least squares.
pub(super) fn zero(values: &Array, is_estimated: bool) -> Option<Array> {
    let (count, equations) = (values.rows - 2, values.cols);
    let change = |place: usize, equation: usize| values.entry(place, equation) - values.entry(0, equation);
    let slopes = Array::tabulate(equations, count, |equation, at| change(at + 1, equation));
    let start = Array::tabulate(equations, 1, |equation, _| -values.entry(0, equation));
    let misfit = |place: &Array, change: &Array| slopes.times(place).zipped(change, |a, b| a - b).frobenius();
    let last = Array::tabulate(equations, 1, |equation, _| change(count + 1, equation));
    let is_affine = misfit(&Array { rows: count, cols: 1, entries: generic(count) }, &last) < MISFIT * slopes.peak();
    let place = (is_affine && count <= equations)
        .then(|| slopes.pseudo_inverse(Rank { most: count, reached: true }, false).times(&start))?;
    (is_estimated || misfit(&place, &start) <= MISFIT * (start.peak() + slopes.peak() * place.peak())).then_some(place)
}
