//! What is wrong with a recursion, or with a number of steps, terms or factors.

use super::{Extent, Role};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadStep {
    NoCount {
        role: Role,
        text: String,
    },
    NoNumber {
        index: String,
    },
    NegativeBase,
    Descending,
    Restricted,
    EndOfProduct,
    OtherFirst {
        family: String,
        first: i64,
    },
    /// `text` needs what lies before `end` or past it.
    Outside {
        text: String,
        end: String,
        is_before: bool,
    },
    NoStart {
        name: String,
    },
    FewStarts {
        name: String,
        missing: String,
    },
    Gap {
        missing: String,
    },
    Forwards {
        text: String,
    },
    Circle {
        name: String,
    },
    Tangled {
        text: String,
    },
    ShapeChanges {
        name: String,
        start: Extent,
        found: Extent,
    },
    Unshaped {
        name: String,
    },
    BinderOfTerms {
        name: String,
    },
    NameOrTerm {
        name: String,
    },
    GivenTerm {
        text: String,
    },
    AveragedSteps {
        text: String,
    },
}
