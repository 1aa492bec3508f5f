//! The words for `BadStep`.

use super::{Words, say};
use crate::syntax::problem::{BadStep, Role};

pub(super) fn words(kind: &BadStep) -> Words {
    match kind {
        BadStep::NoCount { role, text } => {
            let half = if *role == Role::Exponent { ", or half of one" } else { "" };
            say(format!("{role} must be a whole linear form in dimensions and indices{half}, which `{text}` is not"))
                .hint("such as 3, t or 2 k - 1; declare a whole number with `dim`, or give a value with `where`")
        }
        BadStep::NoNumber { index } => say(format!("`{index}` can only choose a member or an entry here")).hint(
            "an index is a number, and takes an offset or a term, in a recursion and in a sum or product with both ends",
        ),
        BadStep::NegativeBase => say("half an exponent needs a base that is not negative"),
        BadStep::Descending => say("this range runs downwards")
            .hint("an index rises; for the other order, write t + 1 - j in its place"),
        BadStep::Restricted => say("only a sum over a whole family or size, whose index is no number, takes a condition")
            .hint("write the condition into the ends of the range"),
        BadStep::EndOfProduct => say("this is ambiguous: the last factor may stand inside the product, or after it")
            .hint("put brackets around the product, or around its factors"),
        BadStep::OtherFirst { family, first } => {
            say(format!("the members of `{family}` are counted from {first}, and this index is not"))
                .hint("name a member by a number, a dimension, or the index of a sum with both ends")
        }
        BadStep::Outside { text, end, is_before: true } => say(format!("`{text}` reaches before the first, {end}")),
        BadStep::Outside { text, end, .. } => say(format!("`{text}` reaches past the last, {end}")),
        BadStep::NoStart { name } => say(format!("the recursion for `{name}` has no start"))
            .hint("give its first term in the same section, as in `let w_0 = b`"),
        BadStep::FewStarts { name, missing } => {
            say(format!("there are too few starts: the first step of `{name}` needs `{missing}`"))
        }
        BadStep::Gap { missing } => say(format!("the starts of a recursion leave a gap: `{missing}` is missing")),
        BadStep::Forwards { text } => {
            say(format!("this recursion reaches forwards: `{text}` comes after the term that it defines"))
        }
        BadStep::Circle { name } => {
            say(format!("this recursion goes in a circle: a term of `{name}` needs itself, at the same step"))
        }
        BadStep::Tangled { text } => {
            say(format!("`{text}` is a term of the recursion that is being defined, but not a fixed number of steps back"))
                .hint("for a sum of all earlier terms, define a second sequence")
        }
        BadStep::ShapeChanges { name, start, found } => {
            say(format!("the shape of `{name}` changes: it starts as {start}, and becomes {found}"))
        }
        BadStep::Unshaped { name } => say(format!("neither its start nor its step gives `{name}` a shape"))
            .hint("write the start with its size, as in `0 ones_n` or `I_n`"),
        BadStep::BinderOfTerms { name } => {
            say(format!("a step of `{name}` takes a mean, a derivative or a limit of the recursion's own terms"))
        }
        BadStep::NameOrTerm { name } => {
            say(format!("this is ambiguous: the name `{name}` from outside the section, or a term of its recursion"))
                .hint("rename one of them")
        }
        BadStep::GivenTerm { text } => say(format!("it is not certain what is left to average, given `{text}`"))
            .hint("list the members to average over, as in E_{x_{t+1}}[a]"),
        BadStep::AveragedSteps { text } => say(format!("`{text}` has members that cannot be listed one by one"))
            .hint("name a whole family, or single members"),
    }
}
