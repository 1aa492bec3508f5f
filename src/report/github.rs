//! Workflow commands of GitHub Actions, which mark lines in a pull request.
//!
//! The runner looks for commands in every line of a log, so a user's text stands only inside one, escaped.

use std::io::{self, Write};

use itertools::Itertools;

use super::tally::Tally;
use super::text::Text;
use super::wording;
use crate::api::{Outcome, Report, Status, printable};

/// Nothing, if the statement came out as it demands.
pub fn outcome(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    let level = match outcome.status() {
        Status::Holds => return Ok(()),
        Status::Undecided => "warning",
        _ => "error",
    };
    let (statement, mut message) = (outcome.statement(), Vec::new());
    Text { color: false, verbose }.outcome(&mut message, outcome)?;
    let place = Place { file: statement.file(), line: statement.line(), column: None };
    annotation(out, level, place, wording::outcome(outcome), &String::from_utf8_lossy(&message))
}

/// The errors, the displays that could not be read, and the counts.
pub fn summary(out: &mut dyn Write, tally: &Tally, report: &Report) -> io::Result<()> {
    for error in &report.errors {
        let place = Place { file: error.file(), line: error.line(), column: Some(error.column()) };
        let message = error.to_string();
        annotation(out, "error", place, "wrong input", message.strip_prefix("error: ").unwrap_or(&message))?;
    }
    for (display, cause) in wording::unreadable(report) {
        let place = Place { file: &display.place.file, line: display.place.line, column: None };
        let message = printable(&format!("{}:{}: unchecked: {cause}", place.file, place.line));
        annotation(out, "notice", place, "unchecked", &message)?;
    }
    writeln!(out, "{}", tally.summary(report))
}

struct Place<'a> {
    file: &'a str,
    line: usize,
    column: Option<usize>,
}

fn annotation(out: &mut dyn Write, level: &str, place: Place, title: &str, message: &str) -> io::Result<()> {
    let Place { file, line, column } = place;
    let mut properties = Vec::new();
    if !["<eval>", "<stdin>"].contains(&file) {
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        properties.extend([("file", file.trim_start_matches("./").to_owned()), ("line", line.to_string())]);
        properties.extend(column.map(|column| ("col", column.to_string())));
    }
    properties.push(("title", format!("wick: {title}")));
    let property =
        |(name, value): &(&str, String)| format!("{name}={}", escaped(value).replace(':', "%3A").replace(',', "%2C"));
    writeln!(out, "::{level} {}::{}", properties.iter().map(property).join(","), escaped(message.trim_end()))
}

fn escaped(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
