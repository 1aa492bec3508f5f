//! Each cause of an error gets its words here, and nowhere else.

mod ambiguity;
mod displays;
mod files;
mod grammar;
mod hints;
mod indices;
mod laws;
mod limits;
mod names;
mod shapes;
mod statements;
mod steps;
mod tex;

use std::fmt;

use itertools::Itertools;

use crate::syntax::Diagnostic;
use crate::syntax::problem::{Cause, Hint, Line};

/// What is said of a cause, with the advice that always goes with it.
struct Words {
    message: String,
    hint: Option<String>,
}

fn say(message: impl Into<String>) -> Words {
    Words { message: message.into(), hint: None }
}

impl Words {
    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    fn followed_by(self, more: &str) -> Self {
        Self { message: self.message + more, ..self }
    }
}

fn words(cause: &Cause) -> Words {
    match cause {
        Cause::Malformed(kind) => grammar::words(kind),
        Cause::Ambiguous(kind) => ambiguity::words(kind),
        Cause::Tex(kind) => tex::words(kind),
        Cause::File(kind) => files::words(kind),
        Cause::Display(kind) => displays::words(kind),
        Cause::Name(kind) => names::words(kind),
        Cause::Index(kind) => indices::words(kind),
        Cause::Shape(kind) => shapes::words(kind),
        Cause::Law(kind) => laws::words(kind),
        Cause::Statement(kind) => statements::words(kind),
        Cause::Step(kind) => steps::words(kind),
        Cause::Limit(kind) => limits::words(kind),
        Cause::InLet { name, line, cause } => {
            words(cause).followed_by(&format!(" (in `{name}`, as used on line {line})"))
        }
        Cause::InAssumption { line, cause } => say(format!("the `assume` on {line} fails here: {}", message(cause))),
        Cause::AfterBareFunction(cause) | Cause::UnderOperator(cause) => words(cause),
        Cause::SeveralUnknown { first, others } => {
            words(first).followed_by(&format!("; also unknown: `{}`", others.join("`, `")))
        }
    }
}

pub fn message(cause: &Cause) -> String {
    words(cause).message
}

/// The hint that was found for this place, or else the advice that goes with the cause.
pub fn hint(cause: &Cause, found: Option<&Hint>) -> Option<String> {
    found.map(hints::words).or_else(|| words(cause).hint)
}

/// One message for each cause, through whichever `let` it is met.
pub fn distinct_messages(errors: &[Diagnostic]) -> impl Iterator<Item = String> {
    let root = |cause: &&Cause| match cause {
        Cause::InLet { cause, .. } => message(cause),
        cause => message(cause),
    };
    errors.iter().map(|error| &error.cause).unique_by(root).map(message)
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}", self.number)?;
        self.file.iter().try_for_each(|file| write!(out, " of {file}"))
    }
}
