//! Statements go in, and verdicts come out.

mod algebra;
mod binders;
mod calculus;
mod chains;
mod classical;
mod complex;
mod entries;
mod functions;
mod hypotheses;
mod inequalities;
mod laws;
mod limits;
mod means;
mod memory;
mod properties;
mod ranges;
mod rates;
mod results;
mod steps;

use super::{Judgement, Verdict, judge};
use crate::budget::Budget;
use crate::fixture::{statement, statements};
use crate::model::{Kind, Statement};
use crate::numeric::Sampling;

fn exactly(statement: &Statement) -> Judgement {
    judge(statement, &Sampling { seed: 1, samples: None }, false, &Budget::ample())
}

fn judged(text: &str) -> Judgement {
    exactly(&statement(text))
}

/// Each `claim` is true and must be proved. Each `refute` is false or has no value, and must be refuted. One that is
/// labelled "open" must be undecided: once it is decided, its keyword says whether that is right.
fn hold(text: &str) {
    let wrong = statements(text).into_iter().filter_map(|statement| {
        let demanded = match statement.kind {
            _ if statement.label.as_deref() == Some("open") => Verdict::Undecided,
            Kind::Refute => Verdict::Refuted,
            _ => Verdict::Proved,
        };
        let Judgement { verdict, reason, witness, .. } = exactly(&statement);
        let line = text.lines().nth(statement.line - 1).unwrap_or_default().trim();
        (verdict != demanded).then(|| format!("{line}\n  is {verdict:?}: {reason:?} {witness:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
