//! What sampling adds: the cross-check of closed forms, estimates where there is none, and tests.

use itertools::Itertools;

use super::case::Case;
use super::evidence::named_values;
use super::extent::Extent;
use super::trial::Trial;
use super::{Judgement, Value, Verdict, Witness, minimiser};
use crate::budget::Budget;
use crate::domain::{Range, Shape};
use crate::model::{Model, NodeId, Op, Property, Statement, SymbolId};
use crate::numeric::{self, Agreement, Array, Established, MonteCarlo, Parts, Point, Sampling, Search};

/// The flags and the budget that a statement is judged with.
#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub sampling: &'a Sampling,
    /// Whether exact results are cross-checked.
    pub is_wanted: bool,
    /// Whether only the exact verdict is wanted: no search by sampling, and no closed form, difference or hint.
    pub is_brief: bool,
    pub budget: &'a Budget,
}

impl Checker<'_> {
    pub fn silent(&self) -> Self {
        Self { is_wanted: false, ..*self }
    }

    pub fn cross_check(&self, statement: &Statement, trials: &[Trial], extents: &[Extent]) -> Option<MonteCarlo> {
        self.is_wanted.then(|| cross_check(statement, trials, extents, self))?
    }

    /// What `derive` offers when there is no closed form.
    pub fn estimate(&self, statement: &Statement) -> Option<MonteCarlo> {
        let point = self.is_wanted.then(|| numeric::remote_point(statement, self.sampling.seed, self.budget))?.ok()?;
        numeric::simulate(statement, &point, self.sampling, self.budget).ok()
    }
}

fn cross_check(statement: &Statement, trials: &[Trial], extents: &[Extent], checker: &Checker) -> Option<MonteCarlo> {
    let Checker { sampling, budget, .. } = *checker;
    trials.iter().flat_map(|trial| &trial.sides).any(Result::is_ok).then_some(())?;
    let bodies = bodies_of_binders(statement, budget);
    let all = || trials.iter().chain(&bodies);
    let proved = !extents.is_empty();
    let ranges = match proved {
        true => {
            extents.iter().map(|extent| extent.range.clone()).unique_by(|range| range.conditions().to_vec()).collect()
        }
        false => vec![range_of_closed_forms(statement, all())],
    };
    let poles = all().flat_map(|trial| &trial.evaluation.poles).unique().cloned().collect_vec();
    // What is printed, and not what the trials cover: a place that they have missed is what the check is for.
    let admits = |point: &Point| {
        let has = |extent: &Extent| {
            extent.range.contains(&point.dims)
                && extent.avoided.iter().all(|size| size.at(&point.dims) != 0)
                && (extent.within.is_empty() || trials[0].speaks_of(point))
        };
        extents.iter().any(has) && trials.iter().all(|trial| trial.meets_provisos(point))
    };
    let packs = statement.model.packs_values();
    let exact = |node: NodeId, point: &Point| {
        let may_rest_on_provisos = may_rest_on_provisos(&statement.model, node);
        let mut holding = all().filter(|trial| !may_rest_on_provisos || trial.meets_provisos(point));
        let (value, error) = holding.find_map(|trial| trial.approximate(node, point))?;
        Some((value.into_array(packs)?, error))
    };
    let established = Established { ranges: &ranges, proved, poles: &poles, admits: &admits, exact: &exact };
    match minimiser::for_cross_check(statement) {
        Ok(signed) => numeric::cross_check(&signed, &established, sampling, budget),
        Err(reason) => Some(numeric::without_estimate(Some(Agreement::Inconclusive), reason.into())),
    }
}

/// Whether a closed form may have a value, and a wrong one, where a printed condition on the symbols fails.
fn may_rest_on_provisos(model: &Model, node: NodeId) -> bool {
    model.needed(&[node]).into_iter().any(|part| matches!(model.node(part).op, Op::Conditional { .. } | Op::Apply(..)))
}

/// The closed forms of the means under a binder stay in its context, so they are found again outside it.
fn bodies_of_binders<'s>(statement: &'s Statement, budget: &Budget) -> Vec<Trial<'s>> {
    let model = &statement.model;
    let bodies = model.needed(&statement.sides).into_iter().filter_map(|node| match model.node(node).op {
        Op::Diff { body, .. } | Op::Limit { body, .. } | Op::Series { body, .. } => Some(body),
        Op::Argmin { body, .. } | Op::Minimum { body, .. } | Op::Solve { body, .. } => Some(body),
        _ => None,
    });
    let has_mean =
        |&body: &NodeId| model.needed(&[body]).into_iter().any(|node| !model.node(node).op.averaged().is_empty());
    bodies
        .unique()
        .filter(has_mean)
        .filter_map(|body| Trial::new(statement, &[body], &Case::whole(statement), budget).ok())
        .collect()
}

fn range_of_closed_forms<'a>(statement: &Statement, trials: impl Iterator<Item = &'a Trial<'a>>) -> Range {
    // The first trial of the same nodes is their most general one.
    let requirements = trials.unique_by(|trial| &trial.nodes).flat_map(|trial| trial.evaluation.requirements());
    requirements
        .filter_map(|requirement| requirement.predicate.beyond())
        .fold(statement.range.clone(), |range, condition| {
            Some(range.and([condition])).filter(|narrower| !narrower.is_empty()).unwrap_or(range)
        })
}

/// What a numerical search comes to.
pub(super) fn judgement(statement: &Statement, found: Search) -> Judgement {
    let model = &statement.model;
    let text = |shape: &Shape, array: &Array, is_packed: bool| {
        let Parts { re, im } = array.parts(is_packed);
        let entry = |at: usize| number(re.entries[at], im.as_ref().map_or(0.0, |im| im.entries[at]));
        Value::of_shape(shape, re.rows, re.cols, |i, j| entry(i * re.cols + j))
    };
    match found {
        Search::Undecided(reason) => Judgement::undecided(reason),
        // An erratum that survives is not shown to be true.
        Search::Survived { summary } if statement.kind == crate::model::Kind::Refute => {
            Judgement::undecided(format!("no counterexample was found: {summary}"))
        }
        Search::Survived { summary } => Judgement { reason: Some(summary), ..Judgement::new(Verdict::Tested) },
        Search::Counterexample { point, left, right, summary } => {
            let values = |id: SymbolId| {
                let symbol = model.symbol(id);
                let value = |array: &Array| match symbol.property {
                    Property::Position => Value::Scalar(array.coordinate().to_string()),
                    _ => text(&symbol.shape, array, symbol.is_complex),
                };
                // The search has its own laws for what is left open, and the summary states them.
                point.symbols[id.0].iter().filter(|_| model.owner_of_unknown(id).is_none()).map(value).collect()
            };
            let shape = &model.node(statement.sides[0]).shape;
            let at = named_values(model, &statement.sides, &point.dims, values);
            let [lhs, rhs] = [left, right].map(|side| text(shape, &side, model.packs_values()));
            let witness = Some(Witness { at, lhs, rhs });
            Judgement { reason: Some(summary), witness, ..Judgement::new(Verdict::Refuted) }
        }
    }
}

/// As in an exact witness: `0.5 - 3 i`.
fn number(re: f64, im: f64) -> String {
    let imaginary = if im.abs() == 1.0 { "i".into() } else { format!("{} i", im.abs()) };
    match (re, im) {
        (_, 0.0) => re.to_string(),
        (0.0, _) => format!("{}{imaginary}", if im < 0.0 { "-" } else { "" }),
        _ => format!("{re} {} {imaginary}", if im < 0.0 { '-' } else { '+' }),
    }
}
