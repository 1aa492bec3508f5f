//! The tree of a printed formula. It holds no brackets: each writer adds those that it needs.

use num_bigint::BigUint;

/// A declared name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    pub ascii: String,
    /// As the user spelled it, if that was LaTeX.
    pub latex: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Integer(BigUint),
    Name(Name),
    /// A family and its index: `x_1`, `x_i`.
    Member(Name, String),
    Identity,
    /// A `Negate` among the terms is written as a subtraction.
    Add(Vec<Formula>),
    Negate(Box<Formula>),
    /// A product among the factors is an inner scalar, such as `b' B b`, and keeps its brackets.
    Product(Vec<Formula>),
    Divide(Box<Formula>, Box<Formula>),
    Transpose(Box<Formula>),
    /// The exponent is `halves / 2`, and may be negative.
    Power {
        base: Box<Formula>,
        halves: i64,
    },
    Sqrt(Box<Formula>),
    Trace(Box<Formula>),
    Sum {
        index: String,
        count: Box<Formula>,
        body: Box<Formula>,
    },
}
