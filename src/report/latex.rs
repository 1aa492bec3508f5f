//! Displays to paste into a paper. Everything that is not mathematics stands in a comment.

use std::io::{self, Write};

use itertools::Itertools;

use super::range::{Clauses, clauses};
use super::tally::Tally;
use super::text::Text;
use super::wording;
use crate::api::{Outcome, Report, printable};
use crate::numeric::MonteCarlo;

/// What the text format says of a statement, as comments, and then its closed form.
pub fn outcome(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    let mut said = Vec::new();
    Text { color: false, verbose }.described(&mut said, outcome)?;
    String::from_utf8_lossy(&said).lines().try_for_each(|line| comment(out, line))?;
    closed_form(out, outcome)
}

/// The left side, its closed form and the range, broken to the width of a line. A recursion follows. It needs amsmath.
pub fn closed_form(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let (statement, judgement) = (outcome.statement().inner(), &outcome.judgement);
    for (value, condition) in outcome.conditional_values() {
        let (left, values) = statement.left_side(judgement.step).unzip();
        let Clauses { comparisons, remarks } = clauses(statement, condition);
        remarks.iter().try_for_each(|remark| comment(out, &format!("for {remark}")))?;
        let asides = [("where", &values.unwrap_or_default()[..]), ("for", &comparisons)];
        writeln!(out, "{}", value.latex_equation(left.as_ref(), &asides))?;
    }
    outcome.equations().iter().try_for_each(|equation| writeln!(out, "{}", equation.latex_display()))
}

/// The last line of a run.
pub fn summary(out: &mut dyn Write, tally: &Tally, report: &Report) -> io::Result<()> {
    comment(out, &tally.summary(report))
}

/// The result of `wick simulate`.
pub fn estimate(out: &mut dyn Write, check: &MonteCarlo) -> io::Result<()> {
    comment(out, &wording::sampled(check))?;
    let rows = wording::estimates(check);
    let body = rows.iter().map(|row| row.iter().map(|cell| plus_or_minus(cell)).join(" & ")).join(" \\\\\n");
    match rows.first().map_or(0, Vec::len) {
        1 if rows.len() == 1 => writeln!(out, "\\[ {body} \\]"),
        columns => {
            writeln!(out, "\\[ \\left(\\begin{{array}}{{{}}}\n{body}\n\\end{{array}}\\right) \\]", "c".repeat(columns))
        }
    }
}

fn plus_or_minus(estimate: &str) -> String {
    let number = |text: &str| match text.split_once('e') {
        Some((mantissa, rest)) => {
            let exponent = rest.trim_end_matches(')');
            format!("{mantissa} \\times 10^{{{exponent}}}{}", &rest[exponent.len()..])
        }
        None => text.to_owned(),
    };
    estimate.split(' ').map(number).join(" ").replace('±', "\\pm")
}

fn comment(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "% {}", printable(text))
}
