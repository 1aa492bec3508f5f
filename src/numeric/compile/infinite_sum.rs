//! An infinite sum of smooth terms: the first are added, and the rest is an integral by Simpson's rule.

use itertools::Itertools;

use super::lower::{Context, Counter};
use super::{Compiler, Pair, coordinates, counts, reality};
use crate::Fallible;
use crate::model::NodeId;

/// The integral runs over one octave after another, between these powers of 2.
const OCTAVES: std::ops::Range<u32> = 5..61;
const SIMPSON: [f64; 5] = [1.0 / 12.0, 4.0 / 12.0, 2.0 / 12.0, 4.0 / 12.0, 1.0 / 12.0];
/// The share of the sum that the last octave may have. A sum that diverges has more there.
const LAST_SHARE: f64 = 2e-3;

pub(super) fn infinite_sum(
    compiler: &mut Compiler,
    number: usize,
    first: NodeId,
    body: NodeId,
    context: &Context,
) -> Fallible<Pair> {
    let (first, start) = (counts::count(compiler, first, context)?, 1i64 << OCTAVES.start);
    let octave = |power: u32| {
        let width = 1i64 << power;
        (0..).zip(SIMPSON).map(move |(at, weight)| (width + at * (width / 4), weight * width as f64))
    };
    let mut weighted = |places: Vec<(i64, f64)>| -> Fallible<_> {
        let term = |&(offset, _): &(i64, f64)| {
            compiler.real(body, &context.counting(Counter { number, value: first + offset, run: None }))
        };
        let terms: Vec<_> = places.iter().map(term).try_collect()?;
        let weights = coordinates::column_of(&mut compiler.program, places.iter().map(|place| place.1));
        let terms = compiler.program.stacked(&terms);
        Ok(compiler.program.dot(weights, terms))
    };
    let head = (0..start).map(|offset| (offset, 1.0)).chain([(start, 0.5)]);
    let sum = weighted(head.chain(OCTAVES.flat_map(octave)).collect())?;
    let last = weighted(octave(OCTAVES.end - 1).collect())?;
    let (last, size) = (reality::norm(&mut compiler.program, last), reality::norm(&mut compiler.program, sum));
    let allowed = compiler.program.times(LAST_SHARE, size);
    Ok(compiler.program.where_at_most(last, allowed, sum).into())
}
