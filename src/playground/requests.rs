//! What the page may ask. `playground/src/protocol.ts` has the same shapes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Document, Error, Options, Outcome, Report, Scan, Setting, Statement, browser};
use crate::report::html::{self, Card};
use crate::report::{scan, wording};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Request {
    Read { name: PathBuf, files: BTreeMap<PathBuf, String> },
    Judge { index: usize },
    Scan { name: PathBuf, files: BTreeMap<PathBuf, String> },
}

/// The statements of the file that was read last.
#[derive(Default)]
pub(super) struct Session {
    statements: Vec<Statement>,
}

impl Session {
    pub fn answer(&mut self, request: Request) -> Value {
        match request {
            Request::Read { name, files } => {
                browser::mount(files);
                let document = Setting::new().read_file(name);
                self.statements.clone_from(&document.statements);
                reading(document)
            }
            Request::Judge { index } => {
                browser::judge(&self.statements[index], &Options::default()).iter().map(outcome).collect()
            }
            Request::Scan { name, files } => {
                browser::mount(files);
                match Scan::of(&name, None, "draft.wick".as_ref()) {
                    Ok(found) => json!({ "draft": scan::draft(&found) }),
                    Err(cause) => json!({ "refusal": cause.message() }),
                }
            }
        }
    }
}

fn reading(document: Document) -> Value {
    let Document { statements, errors, unchecked_displays, manuscripts, included } = document;
    let statement = |one: &Statement| json!({ "file": one.file(), "line": one.line(), "label": one.label() });
    let report = Report { manuscripts, ..Report::default() };
    let unreadable = wording::unreadable(&report).map(|(display, cause)| {
        let place = &display.place;
        json!({ "file": place.file, "line": place.line, "number": place.number, "cause": cause })
    });
    json!({
        "statements": statements.iter().map(statement).collect_vec(),
        "errors": errors.iter().map(error).collect_vec(),
        "unchecked": unchecked_displays,
        "unreadable": unreadable.collect_vec(),
        "included": included.iter().filter_map(|path| browser::canonical(path)).collect_vec(),
    })
}

fn error(error: &Error) -> Value {
    json!({
        "file": error.file(),
        "line": error.line(),
        "column": error.column(),
        "message": error.message(),
        "hint": error.hint(),
        "rendered": error.to_string(),
    })
}

fn outcome(outcome: &Outcome) -> Value {
    json!({
        "words": wording::outcome(outcome),
        "tone": html::tone(outcome.status()),
        "html": Card { outcome, file: outcome.statement().file().into() }.to_string(),
    })
}
