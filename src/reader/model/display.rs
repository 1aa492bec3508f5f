//! The displays of a manuscript, and what became of each.

use std::sync::Arc;

use super::Statement;
use crate::syntax::problem::Cause;
use crate::syntax::{Diagnostic, Macros, Mathematics, Moment, Sources, Span};

/// Where a display stands. The statements that took it share this very value.
#[derive(Debug)]
pub struct Place {
    /// Counted from 1 through the manuscript.
    pub number: usize,
    pub file: String,
    pub line: usize,
    /// The title of the section that it stands in.
    pub section: Option<Arc<str>>,
    pub labels: Vec<String>,
    pub source: Arc<str>,
}

#[derive(Clone, Debug)]
pub enum Fate {
    Untaken,
    /// A statement named it, or waited for it.
    Taken,
    /// A `let` took it, or under `claim all` it gave a name its meaning.
    Defines,
    /// `claim all` took the whole of it.
    Claimed,
    /// With the reason that was given.
    Skipped(Option<String>),
    /// A statement of the manuscript takes it, and so a referee's `claim all` does not.
    Reserved,
    NoRelation,
    /// `claim all` could not read it, or a part of it.
    Unreadable(Vec<Diagnostic>),
}

impl Fate {
    pub fn is_unchecked(&self) -> bool {
        !matches!(self, Self::Taken | Self::Defines | Self::Claimed)
    }
}

#[derive(Clone, Debug)]
pub struct Display {
    pub place: Arc<Place>,
    pub fate: Fate,
    /// Nothing if it is set in a way that is not understood.
    pub mathematics: Option<Mathematics>,
}

/// The displays of one manuscript, with what it takes to spell them out.
#[derive(Clone, Debug)]
pub struct Manuscript {
    pub name: String,
    pub displays: Vec<Display>,
    /// Each inline formula, after the count of displays before it.
    pub inline: Vec<(usize, Mathematics)>,
    pub sources: Sources,
    pub macros: Macros,
}

/// Where a statement comes from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The text that it took from a manuscript.
    pub source: Option<Arc<str>>,
    pub display: Option<Arc<Place>>,
    /// For a formula that TeX prints, the moment whose macros it has.
    pub typeset: Option<Moment>,
    /// Where its row starts.
    pub row: Span,
    /// It comes from a `claim all`.
    pub is_of_all: bool,
    pub implication: Option<Arc<Implication>>,
}

/// What stands before the `\Rightarrow` of a statement.
#[derive(Clone, Debug)]
pub struct Implication {
    /// If all of them are proved, the statement is judged as it stands.
    pub premises: Vec<Statement>,
    /// No other statement reports on them.
    pub owns_premises: bool,
    /// The statement with the premises as its `if`, or why they cannot be that.
    pub conditional: Result<Statement, Option<Box<Cause>>>,
}
