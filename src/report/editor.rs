//! What an editor shows beside the text.

use itertools::Itertools;

use super::hypotheses::hypotheses;
use super::text::{Text, closed_forms};
use crate::api::{Outcome, Statement, Status, printable};
use crate::model::Outline;
use crate::syntax::Span;
use crate::verdict::Verdict;

/// A closed form can have megabytes.
const LONGEST_LINE: usize = 1000;
const MOST_LINES: usize = 40;

pub fn code(outcome: &Outcome) -> &'static str {
    if outcome.status() == Status::Contradicted { "contradicted" } else { super::wording::verdict(outcome.verdict()) }
}

/// As `wick check` prints it. An editor shows the first line in the margin, so a closed form stands there.
pub fn diagnostic(outcome: &Outcome, verbose: bool) -> String {
    let (text, mut bytes) = (Text { color: false, verbose }, Vec::new());
    if outcome.verdict() == Verdict::Derived {
        bytes.extend(format!("= {}\n", closed_forms(outcome).join("\n= ")).bytes());
    }
    text.notes(&mut bytes, outcome).expect("memory can be written to");
    shortened(&String::from_utf8_lossy(&bytes))
}

/// A judged statement, with its reading and its closed form.
pub fn statement(outcome: &Outcome) -> String {
    let mut bytes = Vec::new();
    Text { color: false, verbose: true }.answer(&mut bytes, outcome).expect("memory can be written to");
    shortened(&String::from_utf8_lossy(&bytes))
}

pub fn pending(statement: &Statement) -> String {
    format!("being judged\n  {}", rows([("read as", statement.reading())]))
}

/// The title of a quick fix.
pub fn fix(new: &str) -> String {
    shortened(&format!("Change to {}", new.split_whitespace().join(" ")))
}

/// The statement that declares a name, or the line of a display that does.
pub fn declaration(outline: &Outline, name: Span) -> String {
    let Some(statement) = outline.statement_at(name.start) else {
        let (before, after) = outline.sources.around(name);
        let ends =
            [before.rsplit(['\n', '\r']).next(), after.split(['\n', '\r']).next()].map(Option::unwrap_or_default);
        return shortened([ends[0], outline.sources.text(name), ends[1]].concat().trim());
    };
    shortened(outline.sources.text(statement))
}

pub fn shape(statement: &Statement) -> String {
    let statement = statement.inner();
    rows([("shape", statement.model.extent(&statement.model.node(statement.sides[0]).shape).to_string())])
}

/// A `derive` of a part of a statement.
pub fn formula(outcome: &Outcome) -> String {
    let statement = outcome.statement();
    let read = [("read as", statement.reading()), ("given", hypotheses(statement.inner()))];
    let notes = statement.inner().notes.iter().map(|note| ("note", note.clone()));
    let found = match outcome.verdict() {
        Verdict::Derived => {
            let values = closed_forms(outcome).into_iter().map(|value| ("value", value));
            let steps = outcome.recursion().into_iter().map(|equation| ("recursion", equation));
            let range = outcome.condition().filter(|_| outcome.branches().is_empty());
            values.chain(steps).chain(range.map(|range| ("for", range.to_owned()))).collect()
        }
        // The reason may speak of flags, which do not bear on a hover.
        _ => vec![("value", "no closed form was found at once".to_owned())],
    };
    format!("{}\n{}", shape(statement), rows(read.into_iter().chain(notes).chain(found)))
}

/// Each part is a block of code, whose fence is longer than any that a user's text could close it with.
pub fn markdown(parts: impl Iterator<Item = String>) -> String {
    let block = |part: String| {
        let longest = part.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        format!("{fence}text\n{part}\n{fence}")
    };
    parts.unique().map(block).join("\n---\n")
}

fn rows(rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let rows = rows.into_iter().filter(|row| !row.1.is_empty());
    shortened(&rows.map(|(name, text)| format!("{name:12} {text}")).join("\n"))
}

fn shortened(text: &str) -> String {
    let line = |(at, line): (usize, &str)| match line.floor_char_boundary(LONGEST_LINE) {
        _ if at == MOST_LINES => "...".to_owned(),
        end if end < line.len() => printable(&line[..end]) + " ...",
        _ => printable(line),
    };
    text.lines().take(MOST_LINES + 1).enumerate().map(line).join("\n")
}
