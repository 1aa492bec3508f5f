//! The judgement of a chain of equations, link by link.

use itertools::Itertools;

use super::case::Case;
use super::decide::{Decision, Finding};
use super::extent::{Extent, describe};
use super::trial::Trial;
use super::{Judgement, Mismatch, Verdict};
use crate::budget::Budget;
use crate::exact::{Exact, Stop};
use crate::model::Statement;

/// A longer table of coefficients helps nobody.
const MOST_COEFFICIENTS: usize = 40;

pub(super) fn judge_chain<'s>(
    statement: &'s Statement,
    trials: &mut Vec<Trial<'s>>,
    budget: &Budget,
) -> Exact<Judgement> {
    let (case, model) = (Case::whole(statement), &statement.model);
    let (mut union, mut open) = (vec![Extent::of(&case.range)], None);
    let is_chain = statement.relations.len() > 1;
    for (link, (&left, &right)) in statement.sides.iter().tuple_windows().enumerate() {
        let first = trials.len();
        let finding = Decision { statement, sides: [left, right], trials, budget, cases: 0 }.decide(&case);
        match finding.unwrap_or_else(|stop| Finding::Open(stop.to_string())) {
            Finding::Holds(own) => union = union.iter().cartesian_product(&own).map(|(a, b)| a.and(b)).collect(),
            Finding::Open(reason) | Finding::Vacuous(reason) => {
                open.get_or_insert(if is_chain { format!("link {}: {reason}", link + 1) } else { reason });
            }
            Finding::False { witness, reason, trial } => {
                let mut judgement = Judgement {
                    reason,
                    witness: Some(witness),
                    step: Some(link + 1),
                    ..Judgement::new(Verdict::Refuted)
                };
                // At a pole the left side has no value to show, so the general one is shown with its range.
                let shown = if trials[trial].sides[0].is_ok() { trial } else { first };
                // The witness stands even if there is no time left to print the rest.
                correct(&mut judgement, &mut trials[shown]).ok();
                return Ok(judgement);
            }
        }
        union.retain(|extent| extent.has_point(model.dims.len()));
    }
    let mut judgement = match open {
        Some(reason) => Judgement::undecided(reason),
        None if union.is_empty() => Judgement::undecided("there is no dimension at which all sides exist"),
        None => Judgement { condition: describe(&union, model), ..Judgement::new(Verdict::Proved) },
    };
    // The first evaluation speaks for the whole range, unless a `pinv` had to split it.
    if let Some(trial) = trials.first_mut().filter(|trial| trial.nodes[0] == statement.sides[0] && trial.case_is(&case))
    {
        judgement.value =
            trial.sides[0].as_ref().ok().and_then(|form| trial.evaluation.formula(form, Some(statement.sides[0])).ok());
    }
    Ok(judgement)
}

/// Adds the true closed form of the left side, where it holds, and how the right side differs from it.
fn correct(judgement: &mut Judgement, trial: &mut Trial) -> Result<(), Stop> {
    let left = trial.sides[0].clone()?;
    judgement.value = Some(trial.evaluation.formula(&left, Some(trial.nodes[0]))?);
    judgement.condition = describe(&[trial.extent()?], &trial.statement.model);
    let right = trial.sides[1].clone()?;
    let difference = trial.evaluation.difference(&left, &right)?;
    judgement.difference = Some(trial.evaluation.formula(&difference, None)?);
    if !difference.is_zero() && left.length() + right.length() < 200 * MOST_COEFFICIENTS {
        let rows = trial.evaluation.side_by_side(&left, &right)?.into_iter();
        let rows =
            rows.map(|([monomial, left, right], differs)| Mismatch { monomial, left, right, differs }).collect_vec();
        let crowded = rows.len() > MOST_COEFFICIENTS;
        judgement.coefficients =
            rows.into_iter().filter(|row| row.differs || !crowded).take(MOST_COEFFICIENTS).collect();
    }
    Ok(())
}
