//! One file as it was read, with all that it includes, and its places as the protocol names them.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position};

use super::files::{Buffers, Fetcher, File, Snapshot, identity};
use super::text::Text;
use crate::api::{Document, Error, Outcome, Statement, Tasks, contained, read_outlined};
use crate::model::Outline;
use crate::syntax::{Format, Span};

/// A `% !TEX root` counts only in so many first lines.
const FIRST_LINES: usize = 20;

pub struct Reading {
    /// Without its statements.
    pub document: Document,
    pub statements: Vec<Tasks>,
    pub outline: Outline,
    pub snapshot: Snapshot,
}

impl Reading {
    pub fn new(path: &Path, buffers: &Buffers) -> Self {
        let (name, fetcher) = (path.display().to_string(), Fetcher { buffers, snapshot: RefCell::default() });
        let format = buffers.find(path).map_or(Format::of(&name), |open| open.format);
        let read = fetcher.fetch(path, &name).map_err(|cause| cause.to_string());
        let read = read.and_then(|text| contained(|| read_outlined(&name, text.as_str(), format, &fetcher)));
        let snapshot = fetcher.snapshot.into_inner();
        let has_comment = snapshot.files.values().any(|file| file.text.as_str().to_lowercase().contains("wick:"));
        let (mut document, outline) = match read {
            // A manuscript without a `wick:` comment is the business of other servers.
            Ok((_, outline)) if format != Format::Wick && outline.is_empty() && !has_comment => {
                (Document::default(), outline)
            }
            Ok(read) => read,
            Err(cause) => {
                (Document { errors: vec![Error::about(&name, cause)], ..Document::default() }, Outline::default())
            }
        };
        let statements = std::mem::take(&mut document.statements).into_iter().map(Tasks::new).collect();
        Self { document, statements, outline, snapshot }
    }

    /// Whether the file is a chapter of this manuscript.
    pub fn has_input(&self, path: &Path) -> bool {
        let file = identity(path);
        self.outline.inputs.iter().any(|input| Path::new(input) == file)
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.snapshot.files.get(name)
    }

    /// In a notebook, whose cells are read apart from their JSON, only the line is known.
    pub fn location(&self, span: Span) -> Option<Location> {
        let sources = &self.outline.sources;
        let File { uri, text, .. } = self.file(sources.file(span))?;
        let bytes = sources.bytes(span).unwrap_or_else(|| text.bytes_of_line(sources.line(span) - 1));
        Some(Location::new(uri.clone(), text.range(bytes)))
    }

    pub fn location_of_error(&self, error: &Error) -> Option<Location> {
        let File { uri, text, .. } = self.file(error.file())?;
        let line = text.bytes_of_line(error.line() - 1);
        let column = text.as_str()[line.clone()].char_indices().nth(error.column() - 1);
        let start = column.map_or(line.end, |(at, _)| line.start + at);
        Some(Location::new(uri.clone(), text.range(start..line.end.min(start + error.marked_length()))))
    }

    /// A place of the editor as a position of the outline, if this reading has the file.
    pub fn position(&self, path: &Path, position: Position) -> Option<u32> {
        let wanted = identity(path);
        let mut files = self.snapshot.files.iter().filter(|file| file.1.identity == wanted);
        files.find_map(|(name, file)| self.outline.sources.position(name, file.text.byte(position)))
    }

    /// Whether the position is in the formula of the statement, or in the comment or `\ref` that asks for it.
    pub fn is_about(&self, statement: &Statement, position: u32) -> bool {
        let spans = &statement.inner().spans;
        let asks = |written: Span| written.contains(spans.keyword.start);
        spans.formula.contains(position) || self.outline.statement_at(position).is_some_and(asks)
    }
}

/// The false link of a chain, or else the whole formula.
pub fn span_of(outcome: &Outcome) -> Span {
    let spans = &outcome.statement().inner().spans;
    spans.links.iter().find(|link| Some(link.0) == outcome.step()).map_or(spans.formula, |link| link.1)
}

/// The main file that a chapter names as TeX editors do: `% !TEX root = ../paper.tex`.
pub fn named_root(path: &Path, text: &Text) -> Option<PathBuf> {
    (0..FIRST_LINES).find_map(|line| {
        let comment = text.as_str()[text.bytes_of_line(line)].trim_start().strip_prefix('%')?;
        let (key, root) = comment.split_once('=')?;
        key.replace(' ', "").eq_ignore_ascii_case("!TEXroot").then_some(identity(&path.parent()?.join(root.trim())))
    })
}
