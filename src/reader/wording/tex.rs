//! The words for `BadTex`.

use super::{Words, say};
use crate::syntax::problem::BadTex;

pub(super) fn words(kind: &BadTex) -> Words {
    match kind {
        BadTex::CommandArgument => say("the argument of this command is missing, or its brace is never closed"),
        BadTex::HigherRoot => say("only square roots are in the language"),
        BadTex::EqualityInLaw => {
            say("equality in distribution is not in the language").hint("compare moments of the two sides")
        }
        BadTex::AccentOnFormula => say("an accent is part of a name, and cannot cover a formula"),
        BadTex::NestedChoice => say("one \\mathchoice inside another is not understood"),
        BadTex::MissingLength => say("a length such as 2mu must follow this command"),
        BadTex::MacroArgument => say("this macro lacks an argument"),
        BadTex::OptionalArgument => say("the optional argument of this macro is never closed"),
        BadTex::DoubtfulMacro => say("it is ambiguous which definition of this macro holds here")
            .hint("it was redefined inside braces, a conditional or another macro; define it once more"),
        BadTex::UnsupportedMacro => {
            say("this macro is defined with delimiters or with parts of TeX that are not understood")
                .hint("define it with \\newcommand, or with parameters of the form #1#2")
        }
        BadTex::Conditional => say("this conditional is not understood"),
        BadTex::NamelessState => say("a state is read as a vector, and this one has no name"),
        BadTex::UnknownCommand { name } => say(format!("the command \\{name:.60} is not understood")),
        BadTex::UnknownEnvironment { opening } => say(format!("the environment of `{opening}` is not understood")),
    }
}
