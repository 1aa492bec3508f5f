//! Where a proof is checked: inside its range, and on each edge of it.

use itertools::Itertools;

use super::Setting;
use crate::domain::{Condition, DimId, Range};
use crate::model::Relation;

/// At least so many sets of values are tried, however few the sizes.
const FEWEST_SITES: usize = 8;
/// How many edges of the range, and of the hypotheses, are visited.
const MOST_EDGES: usize = 8;

#[derive(Clone, Debug)]
pub struct Site {
    pub dims: Vec<i64>,
    /// Which signs and scales the symbols have. At 0 they are the typical ones.
    pub variation: usize,
    /// Which free indices are equal. At 0 none are, and at 1 all.
    pub pattern: usize,
    /// Which of a few usual values a scalar has that a dimension depends on.
    pub ratio: usize,
    /// The inequality among the hypotheses that only just holds.
    pub tight: Option<usize>,
}

/// The most telling first. Sizes are visited twice with different signs, unless sites are `costly`.
pub fn sites(setting: &Setting, costly: bool) -> Vec<Site> {
    let sizes = sizes(&setting.range, setting.statement.model.dims.len());
    let site = |at: usize, variation, tight| {
        Some(Site {
            dims: sizes.get(at % sizes.len().max(1))?.clone(),
            variation,
            pattern: variation,
            ratio: at,
            tight,
        })
    };
    let hypotheses = setting.statement.hypotheses.iter();
    let edges = hypotheses.positions(|hypothesis| hypothesis.relation != Relation::Equal).take(MOST_EDGES);
    let edges = edges.flat_map(|edge| [site(0, 0, Some(edge)), site(1, 1, Some(edge))]);
    let visits = match setting.statement.model.symbols.is_empty() {
        true => sizes.len(),
        false => (sizes.len() * if costly { 1 } else { 2 }).max(FEWEST_SITES),
    };
    // The second visit to a size has a variation of the other parity.
    let shift = |at: usize| if sizes.len().is_multiple_of(2) { at / sizes.len().max(1) } else { 0 };
    (0..visits).map(|at| site(at, at + shift(at), None)).interleave(edges).flatten().collect()
}

/// Typical sizes in both orders, the least ones, those on each edge, and a few just above the least.
fn sizes(range: &Range, count: usize) -> Vec<Vec<i64>> {
    let rising = |dim: DimId, least: i64| least.max(3 + dim.0 as i64);
    let falling = |dim: DimId, least: i64| least.max(1 + (count - dim.0) as i64);
    let above = |step: i64| range.point(count, |_, least| least + step);
    let mut sizes = vec![range.point(count, rising), above(0), range.point(count, falling)];
    for condition in
        range.conditions().iter().filter(|condition| condition.slack().as_literal().is_none()).take(MOST_EDGES)
    {
        sizes.push(range.and([Condition::non_negative(&-condition.slack())]).point(count, rising));
    }
    for lowest in (0..count.min(MOST_EDGES)).map(DimId) {
        sizes.push(range.point(count, |dim, least| if dim == lowest { least } else { rising(dim, least) }));
    }
    sizes.extend([1, 2, 4].map(above));
    // The steps above can miss a range with gaps, such as `2 n = 3 N`.
    let sizes = sizes.into_iter().flatten().unique().collect_vec();
    if sizes.is_empty() { range.first_points(count).take(FEWEST_SITES).collect() } else { sizes }
}
