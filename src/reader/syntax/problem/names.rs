//! A name that is missing, declared twice, or used as what it is not.

use super::Line;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadName {
    Reserved { word: String },
    Undeclared { name: String },
    RepeatedParameter,
    Conjugate,
    ComplexVariable { name: String },
    FamilyStart,
    FamilyWithoutIndex { index: String },
    NoFamily { name: String, index: String },
    VariedParameter,
    VariedArgument { parameter: String, variable: String },
    NoVariable { text: String },
    ConstrainedVariable { name: String },
    NoDimension { name: String },
    OtherArguments { name: String },
    Faulty { name: String, line: usize },
    Circular { name: String },
    NoMember { number: i64, first: i64, last: String },
    Redeclared { name: String, line: Line },
    ClashWithFamily { name: String, earlier: String, line: Line },
}
