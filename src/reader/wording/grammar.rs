//! The words for `Malformed`.

use std::fmt;

use super::{Words, say};
use crate::syntax::problem::{Malformed, Wanted};

pub(super) fn words(kind: &Malformed) -> Words {
    match kind {
        Malformed::ArrowScript => say("this arrow is not understood")
            .hint("only `n -> infinity` can stand on an arrow: it is the limit of a formula, not of a law"),
        Malformed::MisplacedClause => say("this clause is out of place")
            .hint("write one `where` and then one `if`, each with commas between its parts"),
        Malformed::DerivativeVariable => say("a derivative is taken in one declared scalar, vector or matrix"),
        Malformed::NoVariable => say("this gradient does not name its variable"),
        Malformed::ExtremumOfList => say("the least or greatest of several values is not in the language")
            .hint("max(a, 0) is; over a variable, write \\min_w a or \\max_w a"),
        Malformed::ConstrainedExtremum => say("a minimum is taken in one variable, over all its values")
            .hint("write \\min_w or \\min_{w \\in \\mathbb{R}^n}; a scalar may be declared `positive`"),
        Malformed::DerivativeOrders => say("the orders of this derivative differ"),
        Malformed::PowerOfFunction => say("a power on the name of a function must be a whole number"),
        Malformed::BareFunction { name, .. } => say(format!("`{name}` is a function, and needs brackets")),
        Malformed::ArgumentCount { function } => say(format!("`{function}` has the wrong number of arguments")),
        Malformed::ParameterCount { name, parameters } => say(format!(
            "`{name}` is a function, and takes {parameters} argument{} in brackets",
            if *parameters == 1 { "" } else { "s" }
        )),
        Malformed::SumWithoutIndex => {
            say("this sum has no index").hint("write sum(i in 1..N, x_i) or \\sum_{i=1}^N x_i")
        }
        Malformed::UnknownConvention => say("there is no such convention"),
        Malformed::Dots { .. } => say("it is not clear what these dots stand for")
            .hint("the terms around them must have one sign, and differ only in the index of a family"),
        Malformed::StraySubscript => say("a subscript has no meaning here")
            .hint("an entry has one or two subscripts, each a number, an index or `:`; a declared name is no index"),
        Malformed::UnevenRows => say("the rows of this matrix must be lists of one length")
            .hint("write [[A, b], [b', c]], or [u, v] for one column"),
        Malformed::UnknownNorm => say("this norm is not in the language")
            .hint("the subscripts of a norm are 2, F, op, or a matrix S for the root of v' S v"),
        Malformed::EarlyEnd { wanted } => say(format!("expected {wanted}, but the statement ends")),
        Malformed::UnclosedQuote => say("this quote is not closed on its line"),
        Malformed::NotText { character } => say(format!("the character U+{:04X} is not text", u32::from(*character))),
        Malformed::StrayCharacter { found, character } => {
            say(format!("`{found}` (U+{:04X}) has no meaning here", u32::from(*character)))
        }
        Malformed::Unexpected { wanted, found } => say(format!("expected {wanted}, but found `{found}`")),
        Malformed::RelationInBrackets => say("a relation cannot stand inside these brackets")
            .hint("a condition follows `if`, and the probability of an event is Pr[a <= b]"),
        Malformed::Unclosed { opening } => say(format!("this `{opening}` is never closed")),
        Malformed::ReadPattern => say("what is read must start like a factor, and close its brackets"),
        Malformed::SecondStatement => say("expected one formula, but a second statement starts here"),
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::EndOfStatement => "the end of the statement",
            Self::Comparison => "a comparison, such as `> 1`",
            Self::TildeAndLaw => "`~` and a law",
            Self::RandomVariable => "a random variable",
            Self::Bar => "the bar of this mean",
            Self::EndOfNumerator => "the end of the numerator",
            Self::TermsOfSum => "a comma, and the terms of the sum",
            Self::UpperEnd => "the upper end of the sum",
            Self::Restriction => "a condition on indices, such as `j != i`",
            Self::Formula => "a formula",
            Self::Script => "a name, a number or a bracket",
            Self::InnerComma => "the comma of an inner product",
            Self::Exponent => "an exponent",
            Self::Name => "a name",
            Self::Bracket => "a bracket",
            Self::QuotedFormula => "a formula in quotes",
            Self::Keyword => "a keyword",
            Self::Property => "a comma or a property",
            Self::Law => "a law",
            Self::Text(text) => return write!(out, "`{text}`"),
            Self::OneOf(words) => return write!(out, "`{}`", words.join("` or `")),
            Self::Closing { bracket, line } => {
                return write!(out, "the bracket that closes the `{bracket}` of line {line}");
            }
        })
    }
}
