//! Finds the `wick:` comments, the mathematics, the macros and the other files of a manuscript.

mod calls;
mod conditionals;
mod cursor;
mod definitions;
mod inputs;
mod markdown;
mod mathematics;
mod notebook;
mod outline;
mod spelling;
mod tex;

use std::collections::BTreeSet;

pub use self::inputs::Input;
pub use self::markdown::link_comment_length;
pub use self::mathematics::Mathematics;
pub use self::notebook::Notebook;
use self::outline::Mark;
use super::macros::{Depth, Group};
use super::problem::Limit;
use super::{Format, Macros, Problem, Sources, Span, limits};

/// A part of a manuscript that matters to the checker.
pub enum Passage {
    /// What stands after `wick:`, in one comment or in several on successive lines.
    Statements(Vec<Span>),
    Mathematics(Mathematics),
    /// What is mathematics, or looks like it, in a form that cannot be read.
    Unrecognised {
        span: Span,
        displayed: bool,
    },
    Heading(String),
    Input(Input),
    /// Something is never closed. It is harmless if no `wick:` comment can have been lost.
    Unclosed {
        opening: Span,
        harmless: bool,
    },
    Fault(Box<Problem>),
}

pub struct Scanner {
    file: Span,
    format: Format,
    at: usize,
    state: Option<State>,
}

/// What a scanner remembers from one passage to the next.
struct State {
    /// The groups and conditionals that were open where the file starts.
    depth: Depth,
    at_was_letter: bool,
    /// The code and headings of Markdown that are still to come, the next one last.
    marks: Vec<Mark>,
    /// Where the arguments start that are still to come, and are dropped or struck out.
    withdrawn: BTreeSet<usize>,
    /// A command or environment of an unread package has come since the last statement or formula.
    after_foreign: bool,
    /// An `\endinput` may have been carried out.
    may_have_ended: bool,
    is_jekyll: bool,
    /// Bytes that were read more than once.
    work: usize,
}

/// A scanner at work. It is made anew for each passage, since reading one can add files and macros.
struct Scan<'a> {
    sources: &'a Sources,
    macros: &'a mut Macros,
    state: &'a mut State,
    file: Span,
    format: Format,
    text: &'a str,
    at: usize,
}

impl Scanner {
    pub fn new(file: Span, format: Format) -> Self {
        Self { file, format, at: 0, state: None }
    }

    pub fn next(&mut self, sources: &Sources, macros: &mut Macros) -> Option<Passage> {
        let Self { file, format, at, .. } = *self;
        let text = sources.text(file);
        let state = self.state.get_or_insert_with(|| State::new(text, format, macros));
        macros.close(&Group::Formula, sources);
        let mut scan = Scan { sources, macros, state, file, format, text, at };
        let passage = scan.passage();
        self.at = scan.at;
        if passage.is_none() {
            macros.end_conditionals(state.depth, sources);
            if format == Format::Package {
                macros.keep_groups(state.depth);
                macros.at_is_letter = state.at_was_letter;
            }
        }
        passage
    }
}

impl Macros {
    /// Takes those that the `myst.yml` of a project defines.
    pub fn read_project(&mut self, sources: &Sources, file: Span) {
        let (text, format) = (sources.text(file), Format::Markdown);
        let state = &mut State::new("", format, self);
        definitions::yaml_macros(&mut Scan { sources, macros: self, state, file, format, text, at: 0 }, 0..text.len());
    }
}

impl State {
    fn new(text: &str, format: Format, macros: &mut Macros) -> Self {
        let marks = if format == Format::Markdown { outline::marks(text) } else { Vec::new() };
        let at_was_letter = macros.at_is_letter;
        macros.at_is_letter |= format == Format::Package;
        Self {
            depth: macros.depth(),
            at_was_letter,
            marks,
            withdrawn: BTreeSet::new(),
            after_foreign: false,
            may_have_ended: false,
            is_jekyll: false,
            work: 0,
        }
    }
}

impl Scan<'_> {
    fn is_overworked(&self) -> bool {
        self.state.work / limits::REREADINGS > self.text.len().max(limits::SHORT_FILE_BYTES)
    }

    fn passage(&mut self) -> Option<Passage> {
        while self.at < self.text.len() {
            let start = self.at;
            let passage =
                if self.format == Format::Markdown { markdown::markdown_step(self) } else { tex::tex_step(self) };
            if self.is_overworked() {
                let place = self.since(start);
                self.at = self.text.len();
                return Some(Passage::Fault(Problem::new(place, Limit::Rereadings)));
            }
            if matches!(passage, Some(Passage::Statements(_) | Passage::Mathematics(_))) {
                self.state.after_foreign = false;
            }
            if passage.is_some() && (self.format != Format::Package || matches!(passage, Some(Passage::Input(_)))) {
                return passage;
            }
        }
        None
    }
}

/// How far into a comment its statements start, if it has any.
fn statements_start(comment: &str) -> Option<usize> {
    let rest = comment.trim_start_matches('%').trim_start();
    let after = rest.get(4..).filter(|_| rest[..4].eq_ignore_ascii_case("wick"))?;
    // A forgotten colon must not leave a claim unchecked.
    let unmarked =
        after.starts_with(' ') && (super::starts_with_keyword(after) || super::directives::is_directive(after));
    let after = if unmarked { after } else { after.trim_start().strip_prefix(':')? };
    Some(comment.len() - after.len())
}

/// Where the first `wick:` comment that starts with this mark stands in a text.
fn find_statements(text: &str, mark: &str) -> Option<usize> {
    let is_followed = |after: &str| statements_start(&after[..after.floor_char_boundary(100)]).is_some();
    text.match_indices(mark).map(|found| found.0).find(|at| is_followed(&text[at + mark.len()..]))
}
