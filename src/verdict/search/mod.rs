//! Proposes exact points, the smallest and plainest first. Nothing here is trusted: `evidence` checks each point.

mod draw;
mod line;
mod moments;
mod solve;

use itertools::Itertools;

use super::Witness;
use super::evidence::{ExactPoint, is_not_zero, visible_symbols};
use super::trial::Trial;
use crate::domain::{Condition, DimId, Range, Size};
use crate::exact::{Form, Is, Predicate, Stop};
use crate::model::{Law, SymbolId};
use draw::{ENTRY_RANGES, EntryRange};

/// No matrix with more rows than this is drawn only to show that a formula is defined.
const LARGEST_DRAWN: i64 = 24;
/// How many plainer points of each spread are tried once a generic one has worked.
const PLAINER_DRAWS: u64 = 24;
/// At the zeros of how many signs a point is looked for.
const MOST_JUMPS: usize = 6;

/// At how many of the smallest dimensions an inequality is tried at plain points.
const MOST_PLAIN_SIZES: usize = 4;
/// From how many points a dimension is moved, and how far if it is the size of a vector or of a matrix.
const MOST_STARTS: u64 = 6;
const FURTHEST: [i64; 3] = [i64::MAX, 5000, 40];

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Effort {
    /// How many of the smallest dimensions are tried, and how many larger ones.
    near: usize,
    far: i64,
    /// About how many generic points are tried in all.
    draws: usize,
    /// After so many steps, no further point is drawn.
    steps: i64,
}

impl Effort {
    pub const QUICK: Self = Self { near: 24, far: 0, draws: 48, steps: 500_000 };
    pub const THOROUGH: Self = Self { near: 150, far: 10, draws: 450, steps: 5_000_000 };

    /// The quick effort, and then this one.
    fn in_stages(self) -> impl Iterator<Item = Self> {
        [Self::QUICK, self].into_iter().dedup()
    }
}

/// A point at which both sides are defined and differ, or else at how many they were equal.
pub(super) fn counterexample(
    trial: &Trial,
    sides: &[Form],
    difference: &Form,
    effort: Effort,
) -> Result<Witness, usize> {
    let mut search = Search::new(trial, &[&sides[0], &sides[1], difference], trial.conditions(false), true);
    search.signs = if effort.far > 0 { trial.audit().signs(difference).unwrap_or_default() } else { Vec::new() };
    let mut equal = 0;
    let mut test = |point: &ExactPoint| {
        let differs = is_not_zero(&trial.at(point).enclosed(difference)?);
        equal += usize::from(!differs);
        differs.then(|| trial.where_false(point, sides))?
    };
    let found = search.plainest(effort, &mut test);
    let jumps = || {
        if effort == Effort::QUICK && trial.evaluation.has_signs(difference) {
            trial.audit().jumps(difference)
        } else {
            Vec::new()
        }
    };
    found.or_else(|| search.at_jumps(jumps(), test)).ok_or(equal)
}

/// A point at which an inequality fails. That may be in a narrow place only, so the search also aims at it.
pub(super) fn violation(trial: &Trial, sides: &[Form], margin: &Form, effort: Effort) -> Option<Witness> {
    let mut search = Search::new(trial, &[&sides[0], &sides[1], margin], trial.conditions(false), true);
    let test = |point: &ExactPoint| trial.is_violated(point, margin).then(|| trial.where_false(point, sides))?;
    let range = trial.evaluation.inner_range();
    if effort == Effort::QUICK {
        return search.plainest(effort, test);
    }
    let least = range.points(trial.statement.model.dims.len(), 2).take(MOST_PLAIN_SIZES).collect_vec();
    let found = least.iter().find_map(|dims| search.plain_points(dims).find_map(|point| test(&point)));
    let found = found.or_else(|| search.at_turning_points(margin, test));
    let aims = [Predicate::Form(margin.negated(), Is::Positive), Predicate::Form(margin.clone(), Is::Zero)];
    let mut aims = aims.into_iter().take(if trial.is_strict() { 2 } else { 1 }).filter(|_| margin.shape().is_scalar());
    let aimed = |aim| {
        search.goals.push(aim);
        let found = search.plainest(Effort { steps: effort.steps / 4, ..effort }, test);
        search.goals.pop();
        found
    };
    found
        .or_else(|| aims.find_map(aimed))
        .or_else(|| search.plainest(Effort { steps: effort.steps / 4, ..effort }, test))
}

/// Points of the range, for a search for a certificate to try its guesses on.
pub(super) fn samples(trial: &Trial, margin: &Form) -> Vec<ExactPoint> {
    let search = Search::new(trial, &[margin], trial.conditions(false), true);
    let generic = search.generic_points(trial.evaluation.inner_range(), Effort::QUICK).collect_vec();
    let sizes = generic.iter().map(|point| point.dims.clone()).dedup().take(MOST_PLAIN_SIZES).collect_vec();
    let plain =
        sizes.iter().cartesian_product(0..6).filter_map(|(dims, seed)| search.point(dims, ENTRY_RANGES[2], seed));
    generic.into_iter().chain(plain).collect()
}

/// A point of the case at which a side certainly does not exist, and that no trial of a wider case leaves out.
pub(super) fn point_of_no_value(trial: &Trial, wider: &[Trial], effort: Effort) -> Option<Witness> {
    let is_left_out = |point: &ExactPoint, other: &Trial| {
        let at = |(dim, &value): (usize, &i64)| Condition::zero(&(&Size::dim(DimId(dim)) + -value));
        let here = || other.evaluation.inner_range().and(point.dims.iter().enumerate().flat_map(at));
        other.has_isolated_pole_at(point) && has_point(other, &here(), Effort::QUICK)
    };
    let test = |point: &ExactPoint| {
        trial.where_undefined(point).filter(|_| !wider.iter().any(|other| is_left_out(point, other)))
    };
    let forms = trial.sides.iter().filter_map(|side| match side {
        Ok(value) => Some(&value.form),
        Err(Stop::Undefined { unless_zero, .. }) => unless_zero.as_deref(),
        Err(_) => None,
    });
    let search = Search::new(trial, &forms.collect_vec(), trial.conditions(false), true);
    effort.in_stages().find_map(|effort| search.plainest(effort, test))
}

/// A point that shows one requirement to fail with positive probability.
pub(super) fn point_of_failure(trial: &Trial, failing: usize) -> Option<Witness> {
    let subject = trial.evaluation.subject(trial.conditions(false).nth(failing)?);
    Search::new(trial, &[&subject], trial.conditions(false).take(failing), true)
        .plainest(Effort::QUICK, |point| trial.where_failing(point, failing))
}

/// Whether the sides are defined together somewhere in the range. Where the sizes are too large for a point,
/// or a root is irrational, the argument from ranks has to do.
pub(super) fn has_point(trial: &Trial, range: &Range, effort: Effort) -> bool {
    let least = range.first_points(trial.statement.model.dims.len()).next();
    let by_ranks = least.as_ref().is_some_and(|dims| dims.iter().any(|&dim| dim > LARGEST_DRAWN))
        || trial
            .conditions(false)
            .any(|predicate| trial.evaluation.is_hard_to_evaluate(&trial.evaluation.subject(predicate)));
    let search = Search::new(trial, &[], trial.conditions(by_ranks), false);
    let generic = effort.in_stages().flat_map(|effort| search.generic_points(range, effort));
    // Several bounds may leave room only near 0 and 1.
    let plain = least.iter().filter(|_| effort == Effort::THOROUGH).flat_map(|dims| search.plain_points(dims));
    generic.chain(plain).any(|point| range.contains(&point.dims) && trial.admits(&point, trial.conditions(by_ranks)))
}

struct Search<'a> {
    trial: &'a Trial<'a>,
    /// What a point should meet.
    goals: Vec<Predicate>,
    /// Predicates of which it should meet a random choice, and the negations of the others.
    signs: Vec<Predicate>,
    /// The symbols that get a value.
    wanted: Vec<SymbolId>,
    /// Whether matrices must have exact roots.
    has_roots: bool,
    /// Whether the size of a value matters, as it does to an inequality.
    has_scales: bool,
}

impl<'a> Search<'a> {
    /// For the symbols that the forms and goals have, and if `is_shown` for those that a witness shows.
    fn new(trial: &'a Trial, forms: &[&Form], conditions: impl Iterator<Item = &'a Predicate>, is_shown: bool) -> Self {
        let (model, evaluation) = (&trial.statement.model, &trial.evaluation);
        let goals = evaluation.hypotheses().unwrap_or_default().iter().chain(conditions).cloned().collect_vec();
        let numbers = (0..model.dims.len()).map(|dim| evaluation.number(DimId(dim)));
        let others = goals.iter().map(|goal| evaluation.subject(goal)).chain(numbers).collect_vec();
        let forms = forms.iter().copied().chain(&others).collect_vec();
        let mut wanted = forms.iter().flat_map(|form| evaluation.symbols_of(form)).collect_vec();
        // A law's arguments may name any fixed symbol.
        let has_moments = model.symbols.iter().any(|symbol| {
            matches!(&symbol.law, Some(Law::Noise { moments, unknown }) if moments.len() + unknown.len() > 1)
                || matches!(symbol.law, Some(Law::Any { .. }))
        });
        let arguments =
            wanted.iter().flat_map(|&id| model.symbol(id).law.iter().flat_map(Law::arguments)).collect_vec();
        wanted.extend(model.free_variables(&arguments));
        if is_shown || has_moments || wanted.iter().any(|&id| model.symbol(id).law.is_some()) {
            wanted.extend(
                visible_symbols(model, &trial.nodes)
                    .into_iter()
                    .filter(|&id| is_shown || model.symbol(id).law.is_none()),
            );
        }
        let has_roots = forms.iter().any(|form| evaluation.is_hard_to_evaluate(form));
        Self {
            trial,
            goals,
            signs: Vec::new(),
            wanted: wanted.into_iter().sorted().dedup().collect(),
            has_roots,
            has_scales: trial.margin.is_some(),
        }
    }

    /// The plainest point found, at the dimensions of the first generic one that works.
    fn plainest<T>(&self, effort: Effort, mut test: impl FnMut(&ExactPoint) -> Option<T>) -> Option<T> {
        let mut points = self.generic_points(self.trial.evaluation.inner_range(), effort);
        let (generic, found) = points.find_map(|point| test(&point).map(|found| (point, found)))?;
        Some(self.plain_points(&generic.dims).find_map(|point| test(&point)).unwrap_or(found))
    }

    /// The sides may differ only where a `sign` is zero, which generic points miss.
    fn at_jumps<T>(mut self, jumps: Vec<Predicate>, mut test: impl FnMut(&ExactPoint) -> Option<T>) -> Option<T> {
        jumps.first()?;
        let least = self.trial.evaluation.inner_range().first_points(self.trial.statement.model.dims.len()).next();
        let plain = least.and_then(|dims| self.plain_points(&dims).find_map(|point| test(&point)));
        plain.or_else(|| {
            jumps.into_iter().take(MOST_JUMPS).find_map(|jump| {
                self.goals.push(jump);
                let found = self.plainest(Effort::QUICK, &mut test);
                self.goals.pop();
                found
            })
        })
    }

    /// Moves one dimension at a time to where the margin changes sign.
    fn at_turning_points<T>(&self, margin: &Form, test: impl Fn(&ExactPoint) -> Option<T>) -> Option<T> {
        let (model, range) = (&self.trial.statement.model, self.trial.evaluation.inner_range());
        let (count, may_go_on) = (model.dims.len(), self.trial.budget.allowance(4 * Effort::QUICK.steps));
        let furthest = |dim: DimId| {
            let sides = |&id: &SymbolId| {
                let symbol = model.symbol(id);
                [&symbol.shape.rows, &symbol.shape.cols]
                    .into_iter()
                    .chain(&symbol.members)
                    .filter(|size| size.dims().contains(&dim))
                    .count()
            };
            FURTHEST[self.wanted.iter().map(sides).fold(0, usize::max).min(2)]
        };
        let starts = range.points(count, 3).take(MOST_PLAIN_SIZES).cartesian_product(0..MOST_STARTS);
        let mut moves = starts.cartesian_product((0..count).map(DimId)).take_while(|_| may_go_on());
        moves.find_map(|((dims, seed), dim)| {
            let spread = ENTRY_RANGES[if seed % 2 == 0 { 0 } else { ENTRY_RANGES.len() - 1 }];
            let places = self.trial.at(&self.point(&dims, spread, seed)?).turning_points(margin, dim);
            places.into_iter().filter(|place| (1..=furthest(dim)).contains(place)).find_map(|place| {
                let moved = range.point(count, |other, _| if other == dim { place } else { dims[other.0] })?;
                (0..count)
                    .all(|at| moved[at] <= furthest(DimId(at)))
                    .then(|| test(&self.point(&moved, spread, seed)?))?
            })
        })
    }

    /// The plainest first.
    fn plain_points<'b>(&'b self, dims: &'b [i64]) -> impl Iterator<Item = ExactPoint> + 'b {
        let may_go_on = self.trial.budget.allowance(Effort::QUICK.steps);
        let draws = ENTRY_RANGES[..ENTRY_RANGES.len() - 1].iter().cartesian_product(0..PLAINER_DRAWS);
        draws.take_while(move |_| may_go_on()).filter_map(|(&spread, seed)| self.point(dims, spread, seed))
    }

    /// Generic points of the range, the smallest dimensions first.
    fn generic_points<'b>(&'b self, range: &'b Range, effort: Effort) -> impl Iterator<Item = ExactPoint> + 'b {
        let model = &self.trial.statement.model;
        let (count, wanted) = (model.dims.len(), || self.wanted.iter().map(|&id| model.symbol(id)));
        // Fractions grow fast in an inverse, in a solution, and in the Cayley transform that draws a frame.
        let has_fractions =
            self.goals.iter().any(|goal| matches!(goal, Predicate::Form(form, _) if !form.shape().is_scalar()))
                || wanted().any(|symbol| !symbol.property.is_cone());
        let (reach, far) = match () {
            () if wanted().all(|symbol| symbol.shape.is_scalar()) => (if count > 1 { 12 } else { 150 }, effort.far),
            () if has_fractions => (5, effort.far / 3),
            () => (8, effort.far),
        };
        let is_bounded = self.goals.iter().any(|goal| matches!(goal, Predicate::Form(_, is) if *is != Is::Regular));
        let near = range.points(count, reach).take(if is_bounded { effort.near / 3 } else { effort.near });
        let larger =
            (1..=far).filter_map(move |step| range.point(count, |dim, least| least + step + dim.0 as i64 * step % 3));
        // A bound may leave room only at a huge dimension. That costs nothing if it is the size of no symbol.
        let sizes =
            wanted().flat_map(|symbol| [&symbol.shape.rows, &symbol.shape.cols].into_iter().chain(&symbol.members));
        let sizes = sizes.flat_map(|size| size.dims()).collect_vec();
        let huge = (1..effort.far.max(if self.has_scales { 4 } else { 0 }) as u32)
            .filter(|_| is_bounded || self.has_scales)
            .cartesian_product(0..=count)
            .filter_map(|(digits, small)| {
                let is_huge = |dim: DimId| {
                    dim.0 != small && ((digits <= 2 && is_bounded && effort.far > 0) || !sizes.contains(&dim))
                };
                range.point(count, |dim, least| least + if is_huge(dim) { 2 * 10i64.pow(digits) } else { 0 })
            });
        let all = near.chain(larger).chain(huge).unique().collect_vec();
        let draws = (effort.draws / if has_fractions || is_bounded { 6 } else { 1 } / all.len().max(1))
            .max(if count == 0 { 48 } else { 2 });
        let draws =
            if self.goals.iter().any(|goal| goal.is() == Is::Zero) || self.has_roots { draws.max(8) } else { draws }
                as u64;
        let may_go_on = self.trial.budget.allowance(effort.steps);
        let tries = all.into_iter().cartesian_product(0..draws).zip(0..).take_while(move |_| may_go_on());
        tries.filter_map(|((dims, _), seed)| self.point(&dims, ENTRY_RANGES[ENTRY_RANGES.len() - 1], seed))
    }

    /// Nothing if this draw misses a goal. A dependent dimension comes out as its value, and the others as multiples
    /// of `dims` if that makes it whole.
    fn point(&self, dims: &[i64], spread: EntryRange, seed: u64) -> Option<ExactPoint> {
        let (model, mut dims) = (&self.trial.statement.model, dims.to_vec());
        let signs = self.signs.iter().zip(0..32).map(|(sign, bit)| sign.with(seed >> bit & 1 == 1, Is::Positive));
        let goals =
            self.goals.iter().cloned().chain(signs.filter(|sign| matches!(sign, Predicate::Form(..)))).collect_vec();
        for _ in 0..3 {
            let point = moments::fit_given(self, draw::fixed_symbols(self, dims.clone(), spread, seed)?, spread, seed);
            let point =
                moments::fit_unknown(self, solve::solved(self.trial, point, &goals, spread, seed)?, spread, seed)?;
            let value =
                |dim| self.trial.at(&point).form(&self.trial.evaluation.number(DimId(dim)))?[(0, 0)].as_rational();
            let values: Vec<_> = (0..dims.len()).map(value).collect::<Option<_>>()?;
            let common = values.iter().fold(1.into(), |common, value| num_integer::lcm(common, value.denom().clone()));
            let whole = values.iter().map(|value| {
                i64::try_from((value * &common).to_integer()).ok().filter(|value| (1..1 << 31).contains(value))
            });
            let whole: Vec<_> = whole.collect::<Option<_>>()?;
            if whole == dims {
                let point = draw::random_symbols(self, point, spread, seed)?;
                let mut at = self.trial.at(&point);
                return (self.trial.evaluation.covers(&dims) && goals.iter().all(|goal| at.holds(goal) == Some(true)))
                    .then(|| point.clone());
            }
            (model.dims.iter().any(|dim| dim.value.is_some()) && self.trial.evaluation.fits(&whole)).then_some(())?;
            dims = whole;
        }
        None
    }
}
