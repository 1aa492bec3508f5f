//! The closed form of one expression.

use super::argument::explain_bounds;
use super::case::Case;
use super::extent::{Extent, describe};
use super::search::{Effort, has_point};
use super::trial::Trial;
use super::{Branch, Judgement, Verdict};
use crate::budget::Budget;
use crate::domain::{DimId, Size};
use crate::exact::{Evaluation, Exact, Passage, Presenter, Standing, Stop, derivation};
use crate::model::{Relation, Statement};

/// The steps for deriving a form again, in the shapes that were declared.
pub(super) const SECOND_ATTEMPT: i64 = 50_000_000;

/// Past so many parts of the range, no more are looked at.
const MOST_PARTS: usize = 32;

/// With a branch for each part of the range that has a closed form of its own. The first gives the value.
pub(super) fn derive<'s>(statement: &'s Statement, trials: &mut Vec<Trial<'s>>, budget: &Budget) -> Exact<Judgement> {
    let mut parts = Parts::of(Case::whole(statement));
    let mut first = next_as_declared(statement, &mut parts, trials, budget);
    // Where no part is the usual one, any may be the first that has a closed form.
    while first.is_err() && parts.has_no_usual && parts.has_more() {
        budget.check()?;
        first = next_as_declared(statement, &mut parts, trials, budget).or(first);
    }
    let (first, mut others, budget) = (first?, Vec::new(), budget.with_fuel(SECOND_ATTEMPT));
    while parts.has_more() {
        others.extend(parts.next(statement, &budget).ok().map(|found| found.0));
    }
    let branch = |found: &Judgement| {
        Some(Branch {
            value: found.value.clone()?,
            condition: found.condition.clone()?,
            range: found.extents[0].range.clone(),
        })
    };
    let branches = [&first].into_iter().chain(&others).filter(|_| !others.is_empty()).filter_map(branch).collect();
    let unseen = parts.pending.into_iter().map(|case| (case, Stop::unsupported("the range falls into too many parts")));
    let gaps = parts.failed.into_iter().chain(unseen).filter_map(|(case, stop)| {
        Some(format!("no closed form for {}: {stop}", describe(&[Extent::of(&case)], &statement.model)?))
    });
    let reason = Some(gaps.collect::<Vec<_>>().join("; ")).filter(|gaps| !gaps.is_empty());
    Ok(Judgement { branches, reason, ..first })
}

/// The parts of a range that are still to be derived, the next one last.
struct Parts {
    pending: Vec<Case>,
    /// Those that have no closed form, each with the reason.
    failed: Vec<(Case, Stop)>,
    seen: usize,
    /// Whether the range has been parted where neither side is the usual one.
    has_no_usual: bool,
}

impl Parts {
    fn of(case: Case) -> Self {
        Self { pending: vec![case], failed: Vec::new(), seen: 0, has_no_usual: false }
    }

    fn has_more(&self) -> bool {
        !self.pending.is_empty() && self.seen < MOST_PARTS
    }

    /// Where the closed form depends on a linear condition, it goes on where that holds, and leaves the rest for later.
    fn next<'s>(&mut self, statement: &'s Statement, budget: &Budget) -> Exact<(Judgement, Trial<'s>)> {
        let mut case = self.pending.pop().ok_or(Stop::Contradiction)?;
        self.seen += 1;
        loop {
            match derive_in(statement, &case, budget) {
                Err(Stop::Split { on, is_usual, .. }) if let Some(conditions) = on.conditions() => {
                    let rest = on.negation().and_then(|negation| negation.conditions()).map(|rest| case.and(rest));
                    self.pending.extend(rest.filter(|rest| !rest.range().is_empty()));
                    self.has_no_usual |= !is_usual;
                    case = case.and(conditions);
                }
                Err(stop) if !matches!(stop, Stop::Contradiction) => {
                    self.failed.push((case, stop.clone()));
                    return Err(stop);
                }
                result => return result,
            }
        }
    }
}

/// The next part, in the shapes that were declared if it has the same range in those.
fn next_as_declared<'s>(
    statement: &'s Statement,
    parts: &mut Parts,
    trials: &mut Vec<Trial<'s>>,
    budget: &Budget,
) -> Exact<Judgement> {
    let (judgement, trial) = parts.next(statement, budget)?;
    let declared = is_reshaped(&trial, &Case::whole(statement))
        .then(|| Parts::of(Case::as_declared(statement)).next(statement, &budget.with_fuel(SECOND_ATTEMPT)).ok());
    let same_range = |other: &(Judgement, _)| other.0.extents[0].has_dims_of(&judgement.extents[0]);
    let (judgement, trial) = declared.flatten().filter(same_range).unwrap_or((judgement, trial));
    trials.push(trial);
    Ok(judgement)
}

/// A form that counts on `if n = 1` would be ill-shaped for the symbols as they are declared.
pub(super) fn is_reshaped(trial: &Trial, case: &Case) -> bool {
    let model = &trial.statement.model;
    if (0..model.dims.len()).all(|dim| !case.rewrites(&Size::dim(DimId(dim)))) {
        return false;
    }
    let symbols = trial.sides[0]
        .iter()
        .flat_map(|value| trial.evaluation.symbols_of(&value.form))
        .map(|symbol| model.symbol(symbol));
    let shapes = symbols.clone().map(|symbol| &symbol.shape).chain([&model.node(trial.nodes[0]).shape]);
    let mut sizes =
        shapes.flat_map(|shape| [&shape.rows, &shape.cols]).chain(symbols.flat_map(|symbol| &symbol.members));
    sizes.any(|size| case.rewrites(size))
}

/// The first side alone, where it has its usual closed form.
pub(super) fn derive_first(statement: &Statement, budget: &Budget) -> Exact<Judgement> {
    let first = Statement { sides: vec![statement.sides[0]], links: Vec::new(), ..statement.clone() };
    let mut parts = Parts::of(Case::whole(&first));
    let judgement = next_as_declared(&first, &mut parts, &mut Vec::new(), budget)?;
    if parts.has_no_usual { Err(Stop::unsupported("its closed form depends on the sizes")) } else { Ok(judgement) }
}

fn derive_in<'s>(statement: &'s Statement, case: &Case, budget: &Budget) -> Exact<(Judgement, Trial<'s>)> {
    let mut trial = Trial::new(statement, &statement.sides, case, budget)?;
    let form = trial.sides[0].clone()?.form;
    if let Some((requirement, _)) = trial.requirements().find(|found| found.1 == Standing::Uncertain) {
        return Err(Stop::Unsupported(format!(
            "it may be undefined with positive probability: it could not be ruled out that {}",
            requirement.reason
        )));
    }
    let extent = trial.inner_extent()?;
    if !extent.has_point(statement.model.dims.len())
        || !has_point(&trial, trial.evaluation.inner_range(), Effort::THOROUGH)
    {
        budget.check()?;
        return Err(Stop::unsupported(
            "no point of the range was found at which the expression has this one closed form",
        ));
    }
    let mut presenter = Presenter(&mut trial.evaluation);
    let recursion = presenter.recursion(&form)?;
    let value = presenter.shortened(form).and_then(|form| presenter.formula(&form, Some(statement.sides[0])))?;
    trial.evaluation.iterate_means(statement.sides[0])?;
    let (condition, extents) = (describe(std::slice::from_ref(&extent), &statement.model), vec![extent]);
    Ok((Judgement { value: Some(value), recursion, condition, extents, ..Judgement::new(Verdict::Derived) }, trial))
}

/// The proof of an inequality, or else how the first side's closed form comes about; and where that holds.
pub(crate) fn explain(statement: &Statement, budget: &Budget) -> Result<(Vec<Passage>, Option<String>), Stop> {
    if statement.is_inequality() {
        return explain_bounds(statement, budget);
    }
    let (first, mut trials) = (Statement { sides: vec![statement.sides[0]], ..statement.clone() }, Vec::new());
    let condition = derive(&first, &mut trials, budget)?.condition;
    let is_stepped = !statement.model.step_dims(&statement.sides).is_empty();
    let other =
        statement.sides.get(1).copied().filter(|_| is_stepped && statement.links[0].relation == Relation::Equal);
    let roots = [first.sides[0]].into_iter().chain(other).collect::<Vec<_>>();
    let mut evaluation = Evaluation::new(statement, &roots, &trials[0].case.region, true, budget)?;
    Ok((derivation(&mut evaluation, first.sides[0], other)?, condition))
}
