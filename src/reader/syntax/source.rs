//! Files, and places in them.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use super::limits;
use super::macros::LIBRARY_TEXT;
use super::problem::{Cause, Extent, Hint, Limit, Line, Problem, Shaped};

/// A longer line is cut to this many bytes on each side of an error.
const CONTEXT: usize = 500;

/// How a file holds its statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Wick,
    Tex,
    Markdown,
    Notebook,
    /// A `.sty` file, of which only the macros count.
    Package,
}

impl Format {
    pub fn of(path: &str) -> Self {
        match Path::new(path).extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("tex") => Self::Tex,
            Some("md" | "markdown" | "qmd" | "rmd") => Self::Markdown,
            Some("ipynb") => Self::Notebook,
            Some("sty") => Self::Package,
            _ => Self::Wick,
        }
    }
}

/// Fetches the files that `use` and `\input` name.
pub trait Loader {
    /// The name of the file, the same for every path to it, and its text.
    fn load(&self, from_file: &str, path: &str) -> std::result::Result<(String, String), String>;
}

/// An error in the input, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The name of the file.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    pub cause: Cause,
    pub hint: Option<Hint>,
    /// The line, or of a very long one the part around the error.
    pub source_line: String,
    /// The bytes of `source_line` that are at fault.
    pub marked: Range<usize>,
    pub labels: Vec<Label>,
}

/// An operand that an error is about, at its place in the same file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub line: usize,
    pub source_line: String,
    pub marked: Range<usize>,
    pub shape: Extent,
}

/// Bytes of the files of a `Sources`, which lie end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }

    pub fn contains(self, position: u32) -> bool {
        (self.start..self.end).contains(&position)
    }

    pub fn at_end(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    /// The given bytes, counted from this span's start.
    pub fn part(self, bytes: Range<usize>) -> Span {
        Span { start: self.start + bytes.start as u32, end: self.start + bytes.end as u32 }
    }
}

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
    start: u32,
    line_starts: Vec<u32>,
    /// For a text that was taken out of its file: the bytes from which on it is on each line of that file.
    file_lines: Vec<(u32, usize)>,
}

impl Source {
    fn new(name: &str, text: String, start: u32, file_lines: Vec<(u32, usize)>) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let line_starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect();
        Self { name: name.into(), text, start, line_starts, file_lines }
    }

    fn file_line_of(&self, offset: usize) -> usize {
        let before = &self.file_lines[..self.file_lines.partition_point(|line| line.0 as usize <= offset)];
        before.last().map_or_else(|| self.line_of(offset), |line| line.1)
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset)
    }

    fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line_of(offset) - 1] as usize
    }

    /// The line on which some bytes start, and where they are in it.
    fn line_around(&self, bytes: &Range<usize>) -> (String, Range<usize>) {
        let text = &self.text;
        let first = text.ceil_char_boundary(bytes.start.saturating_sub(CONTEXT).max(self.line_start(bytes.start)));
        let ahead = &text[bytes.start..text.floor_char_boundary(bytes.start + CONTEXT)];
        let last = bytes.start + ahead.find(['\n', '\r']).unwrap_or(ahead.len());
        (text[first..last].into(), bytes.start - first..bytes.end.min(last) - first)
    }
}

/// Every file that was read: a `let` may be used, and found wrong, long after its own file.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// By their first position. Copies share their memory, since each line at the prompt starts from one.
    files: rpds::RedBlackTreeMapSync<u32, Source>,
}

impl Sources {
    /// The macros of common packages, which stand after all files.
    pub(super) const LIBRARY: Span = Span { start: 0xff00_0000, end: 0xff00_0000 + LIBRARY_TEXT.len() as u32 };

    /// The span of the whole text, or nothing if there is no room for it.
    pub fn add(&mut self, name: &str, text: impl Into<String>) -> Option<Span> {
        let mut text = text.into();
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        self.add_extract(name, text, Vec::new())
    }

    /// Adds a text that was taken out of a file, with the bytes from which on it is on each line of that file.
    pub fn add_extract(&mut self, name: &str, text: String, file_lines: Vec<(u32, usize)>) -> Option<Span> {
        let start = self.files.last().map_or(0, |(_, last)| last.start + last.text.len() as u32 + 1);
        let fits = text.len() <= limits::FILE_BYTES && start as usize + text.len() + 1 < Self::LIBRARY.start as usize;
        let span = fits.then(|| Span { start, end: start + text.len() as u32 })?;
        self.files.insert_mut(start, Source::new(name, text, start, file_lines));
        Some(span)
    }

    /// The file of a span, and the span's bytes in it.
    fn locate(&self, span: Span) -> (&Source, Range<usize>) {
        static LIBRARY: LazyLock<Source> =
            LazyLock::new(|| Source::new("", LIBRARY_TEXT.into(), Sources::LIBRARY.start, Vec::new()));
        let source: &Source = match self.files.last() {
            _ if span.start >= Self::LIBRARY.start => &LIBRARY,
            Some((start, last)) if *start <= span.start => last,
            _ => self.files.range(..=span.start).next_back().expect("a span lies in a file").1,
        };
        let offset = |position: u32| ((position - source.start) as usize).min(source.text.len());
        (source, offset(span.start)..offset(span.end))
    }

    pub fn text(&self, span: Span) -> &str {
        let (source, bytes) = self.locate(span);
        &source.text[bytes]
    }

    /// The text of a span on one short line, for a message.
    pub fn excerpt(&self, span: Span) -> String {
        let text = self.text(span);
        let shown = &text[..text.floor_char_boundary(60)];
        let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        if shown.len() < text.len() { words + " ..." } else { words }
    }

    /// The text of a span's file before it and after it.
    pub fn around(&self, span: Span) -> (&str, &str) {
        let (source, bytes) = self.locate(span);
        (&source.text[..bytes.start], &source.text[bytes.end..])
    }

    /// The text of a span's file and where it starts, unless only an extract of the file is held.
    pub fn whole_file(&self, span: Span) -> Option<(&str, u32)> {
        let source = self.locate(span).0;
        source.file_lines.is_empty().then_some((&source.text, source.start))
    }

    pub fn file(&self, span: Span) -> &str {
        &self.locate(span).0.name
    }

    pub fn line(&self, span: Span) -> usize {
        let (source, bytes) = self.locate(span);
        source.file_line_of(bytes.start)
    }

    /// Where a span is in its file, after any byte-order mark. A text that was taken out of its file has lost that.
    pub fn bytes(&self, span: Span) -> Option<Range<usize>> {
        let (source, bytes) = self.locate(span);
        source.file_lines.is_empty().then_some(bytes)
    }

    /// The other way round. Of a file that was read twice, it is the first time.
    pub fn position(&self, file: &str, byte: usize) -> Option<u32> {
        let source = self.files.values().find(|source| source.name == file && source.file_lines.is_empty())?;
        Some(source.start + byte.min(source.text.len()) as u32)
    }

    /// Whether only blanks stand before a span on its line.
    pub fn starts_line(&self, span: Span) -> bool {
        let (source, bytes) = self.locate(span);
        source.text[..bytes.start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    }

    /// The line of a span, as seen from another place.
    pub fn line_from(&self, span: Span, from: Span) -> Line {
        let file = Some(self.file(span)).filter(|&file| file != self.file(from));
        Line { number: self.line(span), file: file.map(Into::into) }
    }

    pub fn diagnostic(&self, Problem { span, cause, hint }: Problem) -> Diagnostic {
        let (source, bytes) = self.locate(span);
        let (source_line, marked) = source.line_around(&bytes);
        let label = |operand: &Shaped| {
            let (file, bytes) = self.locate(operand.span);
            let (source_line, marked) = file.line_around(&bytes);
            let (line, shape) = (file.file_line_of(bytes.start), operand.shape.clone());
            (file.start == source.start).then_some(Label { line, source_line, marked, shape })
        };
        Diagnostic {
            file: source.name.clone(),
            line: source.file_line_of(bytes.start),
            column: source.text[source.line_start(bytes.start)..bytes.start].chars().count() + 1,
            labels: cause.operands().into_iter().filter_map(label).collect(),
            cause,
            hint,
            source_line,
            marked,
        }
    }
}

impl Diagnostic {
    /// An error of a whole file.
    pub fn of_file(file: &str, cause: impl Into<Cause>) -> Self {
        Self {
            file: file.into(),
            line: 1,
            column: 1,
            cause: cause.into(),
            hint: None,
            source_line: String::new(),
            marked: 0..0,
            labels: Vec::new(),
        }
    }

    pub fn too_long(file: &str) -> Self {
        Self::of_file(file, Limit::FileBytes)
    }
}
