//! Statements that `wick scan` has guessed. A comment marks them, and a result that rests on one says so.

use itertools::Itertools;

use super::scope::{Entry, Meaning};
use crate::syntax::{Sources, Span};

/// What the comment starts with.
pub const GUESSED: &str = "# guessed from";

/// Bytes on each side of a name that are searched for the ends of its line.
const LONGEST_LINE: usize = 1000;

/// The line that a span starts in, with what it cites, if it is a guess.
fn guess(sources: &Sources, span: Span) -> Option<String> {
    let (before, after) = sources.around(Span { end: span.start, ..span });
    let (rest, cited) =
        after[..after.floor_char_boundary(LONGEST_LINE)].split(['\n', '\r']).next()?.split_once(GUESSED)?;
    let start =
        before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_LINE))..].rsplit(['\n', '\r']).next()?;
    Some(format!("{} ({})", format!("{start}{rest}").trim(), cited.trim()))
}

/// The note for a statement that rests on this line.
pub(super) fn of_line(sources: &Sources, span: Span) -> Option<String> {
    guess(sources, span).map(|guess| format!("guessed: {guess}"))
}

/// The note for a statement that uses these names. Dimensions show in the sizes of the others, if there are any.
pub(super) fn note<'a>(sources: &Sources, used: impl Iterator<Item = &'a Entry>) -> Option<String> {
    let guess = |entry: &'a Entry| Some((entry, guess(sources, entry.name.span)?));
    let mut guesses = used.filter_map(guess).sorted_by_key(|guess| guess.0.rank).collect_vec();
    if guesses.iter().any(|guess| !matches!(guess.0.meaning, Meaning::Dim)) {
        guesses.retain(|guess| !matches!(guess.0.meaning, Meaning::Dim));
    }
    (!guesses.is_empty()).then(|| format!("guessed: {}", guesses.iter().map(|guess| &guess.1).dedup().join("; ")))
}
