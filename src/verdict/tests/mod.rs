//! Statements go in, and verdicts come out.

mod algebra;
mod laws;
mod ranges;
mod results;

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

/// Each `claim` must be proved and each `refute` refuted, but one labelled "open" must be undecided.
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
