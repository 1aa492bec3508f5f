//! Sets of dimensions cut out by linear conditions: implication, bounds and small points.

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{DimId, Dims, Size};

/// Elimination gives up past this many inequalities, or coefficients this large. It then knows
/// less, which is safe: it only ever concludes that a range is empty.
const MOST_INEQUALITIES: usize = 400;
const LARGEST_COEFFICIENT: i64 = 1 << 30;
/// The most that a dimension is in a point, so that a size there fits 64 bits. The second holds if a condition has a
/// product.
const LARGEST_VALUE: i64 = 1 << 31;
const LARGEST_FACTOR: i64 = 1 << 7;
/// Where conditions tie many dimensions together, most steps lead to the same point.
const MOST_TRIES: usize = 4000;

/// The condition `slack >= 0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    slack: Size,
}

impl Condition {
    pub fn at_least(larger: &Size, smaller: &Size) -> Self {
        Self { slack: (larger - smaller).tightened() }
    }

    pub fn greater(larger: &Size, smaller: &Size) -> Self {
        Self::at_least(larger, &(smaller + 1))
    }

    pub fn non_negative(slack: &Size) -> Self {
        Self { slack: slack.clone().tightened() }
    }

    pub fn zero(size: &Size) -> [Self; 2] {
        [size, &-size].map(Self::non_negative)
    }

    /// By how much the condition holds.
    pub fn slack(&self) -> &Size {
        &self.slack
    }

    pub fn negated(&self) -> Self {
        Self::greater(&Size::literal(0), &self.slack)
    }

    /// Whether it is a false comparison of numbers.
    pub fn is_false(&self) -> bool {
        self.slack.as_literal().is_some_and(|slack| slack < 0)
    }

    pub fn holds_at(&self, dims: &[i64]) -> bool {
        self.slack.at(dims) >= 0
    }
}

/// The positive integer dimensions at which every condition holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    conditions: Vec<Condition>,
}

impl FromIterator<Condition> for Range {
    fn from_iter<I: IntoIterator<Item = Condition>>(conditions: I) -> Self {
        Self { conditions: conditions.into_iter().unique().collect() }
    }
}

impl Range {
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    pub fn and(&self, more: impl IntoIterator<Item = Condition>) -> Range {
        self.conditions.iter().cloned().chain(more).collect()
    }

    pub fn contains(&self, dims: &[i64]) -> bool {
        dims.iter().all(|&dim| dim >= 1) && self.conditions.iter().all(|c| c.holds_at(dims))
    }

    /// True only if there is no point. A range with no integer point can go unnoticed.
    pub fn is_empty(&self) -> bool {
        self.project(None).iter().any(|slack| slack.as_literal().is_some_and(|value| value < 0))
    }

    /// True only if the condition holds at every point.
    pub fn implies(&self, condition: &Condition) -> bool {
        self.and([condition.negated()]).is_empty()
    }

    /// Bounds that every point respects: the least value, and the greatest if there is one.
    pub fn bounds(&self, dim: DimId) -> (i64, Option<i64>) {
        let (mut least, mut greatest) = (1, None::<i64>);
        for slack in self.project(Some(dim)) {
            match slack.terms() {
                [(dims, 1)] if *dims == dim.into() => least = least.max(-slack.constant()),
                [(dims, -1)] if *dims == dim.into() => {
                    greatest = Some(greatest.map_or(slack.constant(), |g| g.min(slack.constant())))
                }
                _ => {}
            }
        }
        (least, greatest)
    }

    /// The range where `dim` has that value. The result no longer speaks of `dim`.
    pub fn with(&self, dim: DimId, value: &Size) -> Range {
        let positive = Condition::at_least(value, &Size::one());
        let conditions = self.conditions.iter().map(|c| Condition::non_negative(&c.slack.with(dim, value)));
        conditions.chain([positive]).filter(|c| c.slack.as_literal().is_none_or(|slack| slack < 0)).collect()
    }

    /// The same range, without the conditions that the others imply.
    pub fn simplified(&self) -> Range {
        let mut kept = self.clone();
        for at in (0..kept.conditions.len()).rev() {
            let condition = kept.conditions.remove(at);
            if !kept.implies(&condition) {
                kept.conditions.insert(at, condition);
            }
        }
        kept
    }

    /// The point of `count` dimensions at which each in turn is the value nearest to its wish
    /// that the earlier ones allow. `wish` is given the dimension and its least value.
    pub fn point(&self, count: usize, mut wish: impl FnMut(DimId, i64) -> i64) -> Option<Vec<i64>> {
        let (mut rest, mut point) = (self.clone(), Vec::new());
        for dim in (0..count).map(DimId) {
            let (least, greatest) = rest.bounds(dim);
            let value = wish(dim, least).min(greatest.unwrap_or(i64::MAX)).max(least);
            let is_linear = self.conditions.iter().all(|condition| condition.slack.is_linear());
            if value > if is_linear { LARGEST_VALUE } else { LARGEST_FACTOR } {
                return None;
            }
            rest = rest.with(dim, &Size::literal(value));
            point.push(value);
        }
        self.contains(&point).then_some(point)
    }

    /// Distinct points, the smallest first, up to `reach` steps in all above the least values.
    pub fn points(&self, count: usize, reach: usize) -> impl Iterator<Item = Vec<i64>> + '_ {
        let is_free = |&dim: &usize| matches!(self.bounds(DimId(dim)), (least, greatest) if greatest != Some(least));
        let free = (0..count).filter(is_free).collect_vec();
        let steps = (0..=reach).flat_map(move |total| free.clone().into_iter().combinations_with_replacement(total));
        let above = |steps: &[usize], dim: DimId| steps.iter().filter(|&&step| step == dim.0).count() as i64;
        steps
            .take(MOST_TRIES)
            .filter_map(move |steps| self.point(count, |dim, least| least + above(&steps, dim)))
            .unique()
    }

    /// Enough of the smallest points that one of them misses the zeros of a few sizes.
    pub fn first_points(&self, count: usize) -> impl Iterator<Item = Vec<i64>> + '_ {
        self.points(count, 8).take(500)
    }

    /// Fourier–Motzkin elimination of every dimension but `keep`. Each result is a valid `slack >= 0`.
    /// A product of dimensions is a variable of its own, which is at least each of them.
    fn project(&self, keep: Option<DimId>) -> Vec<Size> {
        let terms = self.conditions.iter().flat_map(|c| c.slack.terms()).map(|term| term.0);
        let variables = terms
            .flat_map(|term| [term].into_iter().chain(term.iter().map(Dims::from)))
            .unique_with_hasher(FxBuildHasher)
            .collect_vec();
        let positive = variables.iter().map(|&term| &Size::dim(term) + -1);
        let products = variables.iter().filter(|term| term.single().is_none());
        let above = products.flat_map(|&term| term.iter().map(move |dim| &Size::dim(term) - &Size::dim(dim)));
        let slacks = self.conditions.iter().map(|c| c.slack.clone()).chain(positive).chain(above).collect();
        variables
            .iter()
            .filter(|&&term| Some(term) != keep.map(Dims::from))
            .fold(slacks, |slacks, &term| eliminate(slacks, term))
    }
}

fn eliminate(slacks: Vec<Size>, dim: Dims) -> Vec<Size> {
    let moderate = |slack: &&Size| {
        let numbers = slack.terms().iter().map(|term| term.1).chain([slack.constant()]);
        numbers.map(i64::abs).all(|number| number <= LARGEST_COEFFICIENT)
    };
    let side = |sign: i64| slacks.iter().filter(move |slack| slack.coefficient(dim).signum() == sign);
    let combined = side(1)
        .filter(moderate)
        .cartesian_product(side(-1).filter(moderate))
        .map(|(lower, upper)| (&(lower * -upper.coefficient(dim)) + &(upper * lower.coefficient(dim))).tightened());
    side(0).cloned().chain(combined).unique_with_hasher(FxBuildHasher).take(MOST_INEQUALITIES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dims() -> (Size, Size) {
        (Size::dim(DimId(0)), Size::dim(DimId(1)))
    }

    #[test]
    fn implication_uses_that_dimensions_are_positive_integers() {
        let (n, m) = dims();
        let range: Range = [Condition::greater(&m, &(&n + 1))].into_iter().collect();
        assert!(range.implies(&Condition::at_least(&m, &Size::literal(3))));
        assert!(!range.implies(&Condition::at_least(&m, &Size::literal(4))));
        let odd = range.and([Condition::at_least(&(&n * 2), &Size::literal(3))]);
        assert_eq!(odd.bounds(DimId(0)), (2, None));
        assert!(odd.and([Condition::at_least(&Size::literal(3), &m)]).is_empty());
    }

    #[test]
    fn points_start_at_the_least_and_stay_inside() {
        let (n, m) = dims();
        let range: Range = [Condition::greater(&n, &(&m + 99))].into_iter().collect();
        assert_eq!(range.points(2, 2).collect_vec(), [[101, 1], [102, 1], [103, 1], [102, 2]]);
    }
}
