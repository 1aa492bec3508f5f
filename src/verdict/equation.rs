//! The judgement of one equation.

use super::case::Case;
use super::correction::{correct, value_of_left};
use super::decide::decide;
use super::finding::Finding;
use super::trial::Trial;
use super::{Judgement, Verdict};
use crate::budget::Budget;
use crate::exact::Presenter;
use crate::model::{Link, NodeId, Op, Relation, Statement};

/// With the closed form of the left side, and for a false one the difference.
pub(super) fn judge_equation<'s>(statement: &'s Statement, trials: &mut Vec<Trial<'s>>, budget: &Budget) -> Judgement {
    let (mut judgement, refuting) = verdict_on(statement, trials, budget);
    match refuting {
        Some(trial) => {
            // At a pole the left side has no value to show, so the general one is shown with its range.
            let shown = if trials[trial].sides[0].is_ok() { trial } else { 0 };
            // The witness stands even if there is no time left to print the rest.
            correct(&mut judgement, &mut trials[shown]).ok();
        }
        None => judgement.value = trials.first_mut().and_then(|trial| value_of_left(trial, &Case::whole(statement))),
    }
    judgement
}

/// Proved on the part of the range where these nodes, of one shape, all exist: there their sum equals itself.
pub(super) fn existence(mut statement: Statement, nodes: Vec<NodeId>, budget: &Budget) -> Judgement {
    let shape = statement.model.node(nodes[0]).shape.clone();
    let sum = statement.model.add(Op::Add(nodes), shape);
    (statement.sides, statement.links) = (vec![sum, sum], vec![Link::exact(Relation::Equal)]);
    verdict_on(&statement, &mut Vec::new(), budget).0
}

/// The bare verdict, and the trial that has the witness if there is one.
pub(super) fn verdict_on<'s>(
    statement: &'s Statement,
    trials: &mut Vec<Trial<'s>>,
    budget: &Budget,
) -> (Judgement, Option<usize>) {
    let finding = decide(statement, [statement.sides[0], statement.sides[1]], &Case::whole(statement), trials, budget);
    match finding.unwrap_or_else(|stop| Finding::Open(stop.to_string())) {
        Finding::Holds(extents) => {
            let argument = trials.iter().flat_map(|trial| trial.argument.clone()).collect();
            (Judgement { argument, ..Judgement::proved_on(extents, &statement.model) }, None)
        }
        Finding::Open(reason) | Finding::Vacuous(reason) => (Judgement::undecided(reason), None),
        Finding::False { witness, reason, trial } => {
            let remarks = Presenter(&mut trials[trial].evaluation).remarks().unwrap_or_default();
            let condition = (!remarks.is_empty()).then(|| remarks.join(", "));
            (Judgement { reason, condition, witness: Some(witness), ..Judgement::new(Verdict::Refuted) }, Some(trial))
        }
    }
}
