//! For a terminal: a line for each statement, and under it whatever needs a closer look.

use std::io::{self, Write};

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::hypotheses::hypotheses;
use super::tally::Tally;
use super::wording;
use crate::api::{Error, Outcome, Report, Status, printable};
use crate::model::{Display, Kind};
use crate::numeric::{Agreement, MonteCarlo};
use crate::verdict::{Mismatch, Verdict};

/// With more terms than this, those on which both sides agree are only counted.
const MOST_AGREEING_TERMS: usize = 12;
/// Coefficients too long for a table of this width stand one above the other.
const WIDEST_TABLE: usize = 72;

/// How text is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Text {
    /// With terminal colours.
    pub color: bool,
    /// With the reading, the closed form and the estimate of every statement.
    pub verbose: bool,
}

impl Text {
    /// A statement of a file: its line, and its details.
    pub fn outcome(self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        write!(out, "{}: ", wording::place(outcome))?;
        self.answer(out, outcome)
    }

    /// The same without the closed form, for a format that sets it apart.
    pub(crate) fn described(self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        writeln!(out, "{}: {}", wording::place(outcome), self.headline(outcome))?;
        self.details(out, outcome, false)
    }

    /// A statement that was just typed, and so needs no place.
    pub fn answer(self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        writeln!(out, "{}", self.headline(outcome))?;
        self.details(out, outcome, true)
    }

    /// All that is known of a derivation but the closed form itself.
    pub fn notes(self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        if outcome.verdict() != Verdict::Derived {
            return self.answer(out, outcome);
        }
        if let Some(condition) = common_condition(outcome) {
            self.row(out, "for", condition)?;
        }
        self.details(out, outcome, false)
    }

    /// The displays that could not be read, and the last line of a run.
    pub fn summary(self, out: &mut dyn Write, tally: &Tally, report: &Report) -> io::Result<()> {
        for (Display { place, .. }, cause) in wording::unreadable(report) {
            let label = place.labels.first().map(|label| format!(" \"{label}\"")).unwrap_or_default();
            let line = format!("{}:{}: unchecked{label} (display {}): {cause}", place.file, place.line, place.number);
            writeln!(out, "{}", printable(&line))?;
        }
        let word = match tally.status(report) {
            Status::Holds => "ok",
            Status::Undecided => "incomplete",
            _ => "FAILED",
        };
        writeln!(out, "{}. {}", self.paint(style_of(tally.status(report)), word), tally.summary(report))
    }

    /// The line, with the place marked.
    pub fn error(self, out: &mut dyn Write, error: &Error) -> io::Result<()> {
        writeln!(out, "{}", error.render(&if self.color { Renderer::styled() } else { Renderer::plain() }))
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn headline(self, outcome: &Outcome) -> String {
        let verdict = self.paint(style_of(outcome.status()), wording::outcome(outcome));
        let label = outcome.statement().label().map(|label| format!(" \"{}\"", printable(label)));
        let holds = outcome.verdict() != Verdict::Refuted;
        let range = common_condition(outcome).filter(|_| holds).map(|condition| format!(" for {condition}"));
        let agreement = outcome.monte_carlo().filter(|_| !self.shows_estimate(outcome)).and_then(|check| check.status);
        let check =
            agreement.filter(|_| holds).map(|status| format!(" (Monte Carlo {})", wording::agreement(outcome, status)));
        [Some(verdict), label, Some(wording::step(outcome)), range, check].into_iter().flatten().collect()
    }

    fn shows_estimate(self, outcome: &Outcome) -> bool {
        self.verbose
            || outcome.statement().kind() == Kind::Derive
            || matches!(outcome.status(), Status::Contradicted | Status::Undecided)
    }

    fn details(self, out: &mut dyn Write, outcome: &Outcome, with_value: bool) -> io::Result<()> {
        let refuted = outcome.verdict() == Verdict::Refuted;
        if self.verbose || refuted {
            self.row(out, "read as", &outcome.statement().reading())?;
        }
        self.rows(out, "note", outcome.statement().inner().notes.iter().cloned())?;
        if self.verbose {
            self.rows(out, "given", Some(hypotheses(outcome.statement().inner())).filter(|text| !text.is_empty()))?;
        }
        if with_value && (self.verbose || outcome.verdict() != Verdict::Proved) {
            self.rows(out, if refuted { "true value" } else { "value" }, closed_forms(outcome))?;
        }
        self.rows(out, "recursion", outcome.recursion())?;
        if let Some(condition) = outcome.condition().filter(|_| refuted) {
            self.row(out, "for", condition)?;
        }
        if let Some(difference) = outcome.difference() {
            self.row(out, "difference", &difference)?;
        }
        self.coefficients(out, &outcome.judgement.coefficients)?;
        if let Some(witness) = outcome.witness() {
            let sides = format!("left {}, right {}", wording::value(&witness.lhs), wording::value(&witness.rhs));
            let lines = [wording::witness_point(witness), sides].into_iter().filter(|line| !line.is_empty());
            self.rows(out, "witness", lines)?;
        }
        self.rows(out, "reason", outcome.reason().map(str::to_owned))?;
        self.rows(out, "hint", outcome.hint().map(str::to_owned))?;
        self.rows(out, "correction", wording::correction(outcome))?;
        self.rows(out, "other links", wording::other_links(outcome))?;
        let check = outcome.monte_carlo().and_then(|check| match check.status {
            _ if self.shows_estimate(outcome) => Some(wording::monte_carlo(outcome, check)),
            Some(Agreement::Agrees) if refuted => Some(wording::agreement(outcome, Agreement::Agrees).to_owned()),
            _ => None,
        });
        self.rows(out, "Monte Carlo", check)
    }

    /// Lines up the coefficients of the two sides, and marks those that differ.
    fn coefficients(self, out: &mut dyn Write, terms: &[Mismatch]) -> io::Result<()> {
        if terms.is_empty() {
            return Ok(());
        }
        let shown = terms.iter().filter(|term| term.differs || terms.len() <= MOST_AGREEING_TERMS);
        let cells = shown.map(|term| ([term.monomial.text(), term.left.text(), term.right.text()], term.differs));
        let table = [(["term", "true", "claimed"].map(String::from), false)].into_iter().chain(cells).collect_vec();
        let widths = [0, 1, 2].map(|at| table.iter().map(|row| row.0[at].len()).max().unwrap_or(0));
        let lines = if widths.iter().sum::<usize>() <= WIDEST_TABLE {
            table.iter().map(|(cells, differs)| self.side_by_side(cells, widths, *differs)).collect_vec()
        } else {
            table[1..].iter().flat_map(|(cells, differs)| self.stacked(cells, *differs)).collect_vec()
        };
        let hidden = terms.len() + 1 - table.len();
        let rest = (hidden > 0).then(|| format!("and {} with equal coefficients", wording::counted(hidden, "term")));
        self.rows(out, "by term", lines.into_iter().chain(rest))
    }

    fn side_by_side(
        self,
        [term, left, right]: &[String; 3],
        [first, second, third]: [usize; 3],
        differs: bool,
    ) -> String {
        self.marked(format!("{term:first$}   {left:second$}   {right:third$}"), differs)
    }

    fn stacked(self, [term, left, right]: &[String; 3], differs: bool) -> Vec<String> {
        let sides = match differs {
            true => vec![format!("  true     {left}"), format!("  claimed  {right}")],
            false => vec![format!("  both     {left}")],
        };
        [self.marked(term.clone(), differs)].into_iter().chain(sides).collect()
    }

    fn marked(self, line: String, differs: bool) -> String {
        if differs {
            self.paint(style_of(Status::Fails), &(line + "   <- differs"))
        } else {
            line.trim_end().to_owned()
        }
    }

    fn rows(self, out: &mut dyn Write, name: &str, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
        lines.into_iter().enumerate().try_for_each(|(at, line)| self.row(out, if at == 0 { name } else { "" }, &line))
    }

    fn row(self, out: &mut dyn Write, name: &str, text: &str) -> io::Result<()> {
        writeln!(out, "  {} {text}", self.paint(Style::new().dimmed(), &format!("{name:12}")))
    }
}

/// The closed form, or a line `FORMULA if RANGE` for each of its branches.
pub fn closed_forms(outcome: &Outcome) -> Vec<String> {
    match &outcome.branches()[..] {
        [] => Vec::from_iter(outcome.value()),
        branches => branches.iter().map(|(value, condition)| format!("{value} if {condition}")).collect(),
    }
}

/// The condition, unless the value has branches: each of those is printed with its own.
fn common_condition(outcome: &Outcome) -> Option<&str> {
    outcome.condition().filter(|_| outcome.judgement.branches.is_empty())
}

fn style_of(status: Status) -> Style {
    match status {
        Status::Holds => AnsiColor::Green.on_default(),
        Status::Undecided => AnsiColor::Yellow.on_default().bold(),
        _ => AnsiColor::Red.on_default().bold(),
    }
}

/// The result of `wick simulate`: a number with its standard error, or rows of them.
pub fn estimate(out: &mut dyn Write, check: &MonteCarlo) -> io::Result<()> {
    for row in wording::estimates(check) {
        writeln!(out, "{}", row.join("   "))?;
    }
    writeln!(out, "  {}", [wording::sampled(check)].iter().chain(&check.reason).format("; "))
}
