//! The words for `BadName`.

use super::{Words, say};
use crate::syntax::problem::BadName;

pub(super) fn words(kind: &BadName) -> Words {
    match kind {
        BadName::Reserved { word } => say(format!("`{word}` is a word of the language, and cannot be a name")),
        BadName::Undeclared { name } => say(format!("`{name}` is not declared")),
        BadName::RepeatedParameter => say("the function already has a parameter of this name"),
        BadName::Conjugate => say("by the convention this is a conjugate, and so cannot be a new name"),
        BadName::ComplexVariable { name } => say(format!("`{name}` is complex, and only a real symbol can vary"))
            .hint("write it as s + i t, with real s and t"),
        BadName::FamilyStart => say("the members of a family are counted from a number, such as 0 or 1"),
        BadName::FamilyWithoutIndex { index } => {
            say(format!("the name of this family must have its index, as in `x_{index}` or `x^{{({index})}}`"))
        }
        BadName::NoFamily { name, index } => say(format!("`{name}` is one symbol, and does not vary with `{index}`"))
            .hint(format!("only `for {index} in 1..N` declares a family; rename a single symbol")),
        BadName::VariedParameter => say("a parameter can vary only if its argument is the declared name itself")
            .hint("give that name its value with `where`"),
        BadName::VariedArgument { parameter, variable } => {
            say(format!("the argument for `{parameter}` has `{variable}` in it, which the function varies"))
                .hint(format!("declare another name for the function to vary in place of `{variable}`"))
        }
        BadName::NoVariable { text } => {
            say(format!("`{text}` is not a symbol declared with `scalar`, `vector` or `matrix`"))
        }
        BadName::ConstrainedVariable { name } => say(format!("`{name}` cannot vary freely, as it is declared")).hint(
            "a variable has no property, or is symmetric, diagonal or positive and then varies among such values",
        ),
        BadName::NoDimension { name } => say(format!("`{name}` is not a dimension")),
        BadName::OtherArguments { name } => {
            say(format!("`{name}` has been declared again, and takes other arguments now"))
        }
        BadName::Faulty { name, line } => {
            say(format!("`{name}` cannot be used: its declaration on line {line} has an error"))
        }
        BadName::Circular { name } => say(format!("`{name}` is defined in terms of itself"))
            .hint("a name is read with the declarations in force where it is used, so a new value needs a new name"),
        BadName::NoMember { number, first, last } => {
            say(format!("there is no member {number}: this family has the members {first} to {last}"))
        }
        BadName::Redeclared { name, line } => say(format!("`{name}` is already declared, on {line}")).hint(RENAME),
        BadName::ClashWithFamily { name, earlier, line } => {
            say(format!("`{name}` clashes with `{earlier}` of {line}: one is a family with the other as a member"))
                .hint(RENAME)
        }
    }
}

const RENAME: &str = "choose another name, or start a `section`";
