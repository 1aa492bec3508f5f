//! What the last line of a run says of its outcomes, so that they need not be kept.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::wording::{self, counted};
use crate::api::{Outcome, Report, Status};
use crate::model::Fate;

#[derive(Default)]
pub struct Tally {
    /// By the words for the verdict.
    counts: BTreeMap<&'static str, usize>,
    contradicted: usize,
    worst: Status,
}

impl Tally {
    pub fn add(&mut self, outcome: &Outcome) {
        *self.counts.entry(wording::outcome(outcome)).or_default() += 1;
        self.contradicted += usize::from(outcome.status() == Status::Contradicted);
        self.worst = self.worst.max(outcome.status());
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    /// The status of a run with these outcomes and with the errors of the report.
    pub fn status(&self, report: &Report) -> Status {
        self.worst.max(report.status())
    }

    /// `5 statements: 3 proved, 1 refuted, 1 refuted as expected; 1 error`
    pub(super) fn summary(&self, report: &Report) -> String {
        let counts = self.counts.iter().map(|(words, count)| format!("{count} {words}"));
        let statements = counted(self.total(), "statement");
        let is_ill_shaped = |fate: &Fate| matches!(fate, Fate::Unreadable(causes) if causes.iter().any(|fault| fault.cause.is_misfit()));
        let ill_shaped = wording::unreadable(report).filter(|(display, _)| is_ill_shaped(&display.fate)).count();
        let parts = [
            (self.total(), format!("{statements}: {}", counts.format(", "))),
            (self.contradicted, format!("Monte Carlo contradicts {}", self.contradicted)),
            (report.errors.len(), counted(report.errors.len(), "error")),
            (report.unchecked_displays, format!("{} left unchecked", counted(report.unchecked_displays, "display"))),
            (ill_shaped, format!("{ill_shaped} with shapes that do not fit")),
        ];
        let said = parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).join("; ");
        if said.is_empty() { statements } else { said }
    }
}
