//! Errors and verdicts, as marks in the text.

use std::collections::BTreeMap;

use itertools::Itertools;
use lsp_types::{Diagnostic, DiagnosticSeverity as Severity, Location, NumberOrString, PublishDiagnosticsParams, Uri};

use super::files::path_of;
use super::judge::Judge;
use super::reading::{Reading, span_of};
use super::workspace::Workspace;
use crate::api::{Manuscript, Outcome, Status, printable};
use crate::model::Fate;
use crate::report::editor;
use crate::verdict::Verdict;
use crate::wording::distinct_messages;

type Mark = (Uri, Diagnostic);

/// What the editor shows now, by address.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// What must be sent so that it shows the present state.
    pub fn changes(&mut self, workspace: &Workspace, judge: &Judge, verbose: bool) -> Vec<PublishDiagnosticsParams> {
        let empty = |uri: &Uri| {
            let version = workspace.buffers.0.get(&path_of(uri)).map(|open| open.version);
            PublishDiagnosticsParams::new(uri.clone(), Vec::new(), version)
        };
        let open = workspace.buffers.0.values();
        let mut new: BTreeMap<_, _> = open.map(|open| (open.uri.as_str().to_owned(), empty(&open.uri))).collect();
        let marks = workspace.readings().flat_map(|reading| marks(reading, judge, verbose));
        // An error in a file that several others use is found by each.
        let marks = marks.unique_by(|(uri, mark)| (uri.as_str().to_owned(), mark.range, mark.message.clone()));
        for (uri, mark) in marks {
            new.entry(uri.as_str().to_owned()).or_insert_with(|| empty(&uri)).diagnostics.push(mark);
        }
        let gone = self.0.iter().filter(|old| !new.contains_key(old.0)).map(|old| empty(&old.1.uri));
        let changed = new.iter().filter(|(uri, marks)| self.0.get(*uri) != Some(marks)).map(|new| new.1.clone());
        let changes = gone.chain(changed).collect();
        self.0 = new;
        changes
    }
}

fn mark(location: Option<Location>, severity: Severity, code: &str, message: String) -> Option<Mark> {
    let (Location { uri, range }, code) = (location?, Some(NumberOrString::String(code.into())));
    Some((uri, Diagnostic::new(range, Some(severity), code, Some("wick".into()), message, None, None)))
}

fn marks(reading: &Reading, judge: &Judge, verbose: bool) -> Vec<Mark> {
    let mut marks = Vec::new();
    for error in &reading.document.errors {
        let hint = error.hint().map(|hint| format!("\nhint: {}", printable(hint))).unwrap_or_default();
        let message = printable(error.message()) + &hint;
        marks.extend(mark(reading.location_of_error(error), Severity::ERROR, "error", message));
    }
    for display in reading.document.manuscripts.iter().flat_map(Manuscript::displays) {
        if let Fate::Unreadable(causes) = &display.fate {
            let file = reading.file(&display.place.file);
            let line = file.map(|file| {
                Location::new(file.uri.clone(), file.text.range(file.text.bytes_of_line(display.place.line - 1)))
            });
            let message = format!("unchecked: {}", printable(&distinct_messages(causes).join("; ")));
            marks.extend(mark(line, Severity::INFORMATION, "unchecked", message));
        }
    }
    for tasks in &reading.statements {
        match judge.outcomes(tasks) {
            Some(outcomes) => marks.extend(outcomes.iter().flat_map(|outcome| verdict(reading, outcome, verbose))),
            None => {
                let location = reading.location(tasks.statement.inner().spans.formula);
                marks.extend(mark(location, Severity::HINT, "pending", "being judged".into()));
            }
        }
    }
    marks
}

/// At the formula. If something is wrong and another file asks for the verdict, there too.
pub fn verdict(reading: &Reading, outcome: &Outcome, verbose: bool) -> Vec<Mark> {
    let severity = match outcome.status() {
        Status::Holds if outcome.verdict() == Verdict::Derived => Severity::INFORMATION,
        Status::Holds => Severity::HINT,
        Status::Undecided => Severity::WARNING,
        _ => Severity::ERROR,
    };
    let (code, message) = (editor::code(outcome), editor::diagnostic(outcome, verbose));
    let (statement, sources) = (outcome.statement(), &reading.outline.sources);
    let keyword = statement.inner().spans.keyword;
    let echo = (outcome.status() != Status::Holds && sources.file(keyword) != statement.file()).then(|| {
        let file = std::path::Path::new(statement.file()).file_name().unwrap_or_default().to_string_lossy();
        let message = format!("{}:{}: {message}", printable(&file), statement.line());
        mark(reading.location(keyword), severity, code, message)
    });
    mark(reading.location(span_of(outcome)), severity, code, message).into_iter().chain(echo.flatten()).collect()
}
