//! The words for `BadIndex`.

use super::{Words, say};
use crate::syntax::problem::BadIndex;

pub(super) fn words(kind: &BadIndex) -> Words {
    match kind {
        BadIndex::NoEntry { number, size } => say(format!("there is no entry {number}: they run from 1 to {size}")),
        BadIndex::TwoSizes { first, second } => {
            say(format!("an index runs from 1 to {first}, but here it would have to run to {second}"))
                .hint("an index has one size, and so have two that are compared")
        }
        BadIndex::NotFree { index } => say(format!("no sum has the index `{index}` here"))
            .hint("a free index stands in the sides of a statement, and may then also stand in its `if`"),
        BadIndex::NotRandom { name } => say(format!("`{name}` is no index"))
            .hint("a subscript is a number, an undeclared letter, the index of a sum, or a random index"),
        BadIndex::AsValue { name } => say(format!("`{name}` is a random index, and can only be a subscript")),
        BadIndex::OtherRange { index, size } => {
            say(format!("`{index}` is a free index from 1 to {size}, but this list gives it other values"))
        }
    }
}
