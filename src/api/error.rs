//! Wrong input, with its place and cause.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::printable;
use crate::syntax::{Diagnostic, Label};
use crate::wording;

/// Something is wrong with the input. It displays as the line, with the place marked, the cause and a hint.
///
/// ```
/// let error = wickcheck::derive("E[tr(Q) + Q]").unwrap_err();
/// assert_eq!(error.line(), 1);
/// assert!(error.to_string().contains("E[tr(Q) + Q]"));
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Worded>);

/// A `Diagnostic` whose cause and hint are put into words.
#[derive(Clone, Debug, Default)]
struct Worded {
    file: String,
    line: usize,
    column: usize,
    message: String,
    hint: Option<String>,
    source_line: String,
    marked: Range<usize>,
    labels: Vec<Label>,
}

impl Error {
    pub(crate) fn new(diagnostic: Diagnostic) -> Self {
        let Diagnostic { file, line, column, cause, hint, source_line, marked, labels } = diagnostic;
        let (message, hint) = (wording::message(&cause), wording::hint(&cause, hint.as_ref()));
        Self(Box::new(Worded { file, line, column, message, hint, source_line, marked, labels }))
    }

    /// An error of a whole file, or of an argument. It stands at line 1, column 1.
    #[doc(hidden)]
    pub fn about(file: &str, message: impl Into<String>) -> Self {
        let (file, message) = (file.to_owned(), message.into());
        Self(Box::new(Worded { file, line: 1, column: 1, message, ..Worded::default() }))
    }

    /// The file, or the name that was given to the text.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column, from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What may have been meant.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// How many bytes are at fault, from its column on.
    pub(crate) fn marked_length(&self) -> usize {
        self.0.marked.len()
    }

    /// The same with another name for its file.
    pub(crate) fn in_file(&self, file: String) -> Self {
        Self(Box::new(Worded { file, ..*self.0.clone() }))
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let Worded { file, line, column, message, hint, source_line, marked, labels } = &*self.0;
        let [file, message, shown] = [file, message, source_line].map(|text| printable(text));
        let mut group = Group::with_title(Level::ERROR.primary_title(&message));
        let marked = shown_bytes(source_line, marked);
        // A snippet counts columns itself, which goes wrong where it is only an excerpt of a long line.
        let is_whole = marked.as_ref().is_some_and(|marked| shown[..marked.start].chars().count() + 1 == *column);
        if !is_whole {
            group = group.element(Origin::path(&file).line(*line).char_column(*column));
        }
        if let Some(marked) = marked {
            let shape = |label: &Label| printable(&label.shape.to_string());
            let operand = |label: &Label| {
                Some(AnnotationKind::Context.span(shown_bytes(&label.source_line, &label.marked)?).label(shape(label)))
            };
            let (beside, apart): (Vec<_>, Vec<_>) =
                labels.iter().partition(|label| label.line == *line && label.source_line == *source_line);
            let (at_fault, others): (Vec<_>, Vec<_>) =
                beside.into_iter().partition(|label| label.marked == self.0.marked);
            let primary = AnnotationKind::Primary.span(marked).label(at_fault.last().copied().map(shape));
            let snippet = Snippet::source(&shown).line_start(*line).path(is_whole.then_some(file.as_str()));
            group = group.element(snippet.annotation(primary).annotations(others.into_iter().filter_map(operand)));
            group = group.elements(apart.into_iter().map(|label| {
                let snippet = Snippet::source(printable(&label.source_line)).line_start(label.line);
                snippet.path(file.as_str()).annotations(operand(label))
            }));
        }
        let hint = hint.iter().map(|hint| Level::HELP.with_name("hint").message(printable(hint)));
        renderer.render(&[group.elements(hint)])
    }
}

/// Where some bytes of a line are, once that is made printable.
fn shown_bytes(line: &str, bytes: &Range<usize>) -> Option<Range<usize>> {
    let length = |end: usize| Some(printable(line.get(..end).filter(|_| !line.is_empty())?).len());
    Some(length(bytes.start)?..length(bytes.end)?)
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}
