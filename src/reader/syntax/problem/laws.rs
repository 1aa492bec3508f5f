//! What is wrong with a law, or with what a mean averages over.

use super::Extent;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadLaw {
    AveragedTwice,
    NoVariable,
    ArgumentCount,
    EventIsNoInequality,
    NotRandom { text: String },
    GivenFormula { text: String },
    GivenDependent { text: String },
    PartOfFrame { name: String, other: String },
    InSubscript,
    UnclearSize,
    FrameLengths { name: String, first: String },
    Misshapen { word: String, need: Need, name: String, shape: Extent },
    TooManyColumns { name: String, shape: Extent },
    OrthonormalFamily,
    IndefiniteCovariance { text: String },
    LetIsNoVariable { name: String },
    Random { text: String },
    IndexStart,
    ComplexArgument { text: String },
    OutOfRange { need: &'static str },
    RandomOutOfRange { need: &'static str },
    NoSuchMoments,
    HeldDescendant { averaged: String, held: String },
    ReboundAncestor { name: String, descendant: String },
    VariesWithSum,
    ChosenMember { text: String },
    VaryingMoments { name: String },
}

/// The shape that a law or a property asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    Square,
    Vector,
    Scalar,
}
