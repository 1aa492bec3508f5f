//! The words for `BadDisplay`.

use super::{Words, say};
use crate::syntax::problem::BadDisplay;

pub(super) fn words(kind: &BadDisplay) -> Words {
    match kind {
        BadDisplay::CommentInCode => say("this `wick:` comment stands in code, and is not read"),
        BadDisplay::ConditionFirst => say("a condition stands before the formula that it restricts"),
        BadDisplay::Case => say("this case is not one value with a condition that is understood")
            .hint("\"otherwise\" is read only as the second case, after one comparison of scalars or indices"),
        BadDisplay::OutsideManuscript => {
            say("this stands only in a comment of a manuscript").hint("in a referee's file, write skip \\ref{4}")
        }
        BadDisplay::NoManuscript => {
            say("there is no manuscript to take displays from").hint("write `use \"paper.tex\"` first")
        }
        BadDisplay::RepeatedLabel { first, second } => {
            say(format!("this is ambiguous: displays {first} and {second} both have this label"))
        }
        BadDisplay::UnknownLabel { file, displays } => say(format!("no display of {file} has this label or number"))
            .hint(format!("`wick scan` lists its displays, which are numbered from 1 to {displays}")),
        BadDisplay::TakenAlready => {
            say("this display has been taken already").hint("move `restrict` above the statement that takes it")
        }
        BadDisplay::UnknownLayout => say("this display is set in a way that is not understood"),
        BadDisplay::ConstrainedMinimum => say("what follows this minimum may be a constraint on its variable"),
        BadDisplay::Constraints => say("the first row has no relation, and the others may be its constraints"),
        BadDisplay::NothingToContinue => {
            say("this continues a formula, but no display that can be read stands before it")
        }
        BadDisplay::Empty => say("this formula is empty"),
        BadDisplay::ContinuesInline => {
            say("it is ambiguous whether this continues the display or the formula before it")
        }
        BadDisplay::ContinuesSeveral => say("it is ambiguous which equation of the display before it this continues"),
        BadDisplay::ContinuesConclusion => {
            say("this continues the conclusion of an arrow, and may rest on its premise")
        }
        BadDisplay::BrokenSide => say("a side of this formula is broken between two displays"),
        BadDisplay::Unrecognised => say("this looks like mathematics, set in a way that is not understood")
            .hint("define the macro or environment in a file that is read, or write the formula in the comment"),
        BadDisplay::CommentInFormula => {
            say("a `wick:` comment cannot stand inside a formula").hint("move it to the line before the formula starts")
        }
        BadDisplay::NextFormula => say("it is ambiguous which formula is printed next")
            .hint("move the `wick:` comment into the branch of this conditional"),
        BadDisplay::NoFormula => say("this statement has no formula, and no mathematics follows it"),
    }
}
