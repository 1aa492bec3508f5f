//! Sizes, shapes and properties that do not fit.

use crate::syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadShape {
    SizeCount { declared: Declared },
    UnfitProperty,
    ClashingProperties,
    Covariance { operands: Vec<Shaped> },
    InfiniteMatrix,
    Remainder { found: Extent, wanted: Extent },
    Mean { name: String, wanted: Extent, found: Shaped },
    CovarianceOfLaw { wanted: Extent, found: Shaped },
    NoSize { text: String },
    EmptySize { size: String },
    Value { name: String, declared: Extent, found: Shaped },
    IndefiniteRoot { text: String },
    UnmarkedNorm { operand: Shaped },
    WeightedNorm { vector: Shaped, matrix: Shaped },
    Product { left: Shaped, right: Shaped },
    UnsizedIdentity,
    PartialTrace { wanted: Extent, found: Shaped },
    TracedFactor,
    Derivative { body: Shaped, variable: Shaped },
    UnclearLayout { body: String },
    Unsized { text: String },
    OrthonormalMembers,
    CombinedMembers,
    Subscripts { count: usize, found: Shaped },
    Diagonal { found: Shaped },
    Block { found: Shaped, wanted: Extent },
    NotScalar { role: Role, found: Shaped },
    NotSquare { role: Role, found: Shaped },
    Different { action: Action, left: Shaped, right: Shaped },
}

impl BadShape {
    pub(super) fn operands(&self) -> Vec<&Shaped> {
        match self {
            Self::Product { left, right } | Self::Different { left, right, .. } => vec![left, right],
            Self::WeightedNorm { vector, matrix } => vec![vector, matrix],
            Self::Derivative { body, variable } => vec![body, variable],
            Self::Covariance { operands } => operands.iter().collect(),
            Self::Mean { found, .. }
            | Self::CovarianceOfLaw { found, .. }
            | Self::Value { found, .. }
            | Self::Subscripts { found, .. }
            | Self::Diagonal { found }
            | Self::PartialTrace { found, .. }
            | Self::Block { found, .. }
            | Self::NotScalar { found, .. }
            | Self::NotSquare { found, .. } => vec![found],
            _ => Vec::new(),
        }
    }
}

/// An operand as it is written, with its shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shaped {
    pub span: Span,
    pub text: String,
    pub shape: Extent,
}

/// A shape, with its sizes in the author's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Scalar,
    Matrix {
        rows: String,
        cols: String,
    },
    /// A multiple of `I`, whose size is still open.
    Square,
    /// A zero, which fits any shape.
    Zero,
}

/// What an operand serves as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Of the function of this name.
    Argument(&'static str),
    Size,
    Divisor,
    Exponent,
    CumulantOrder,
    SideOfEvent,
    SideOfRate,
    Inequality,
    SeriesLength,
    Minimised,
    Trace,
    Determinant,
    Bars,
    Dimension,
    Inverse,
    Power,
    Parameter,
    Weight,
    Bound,
    Factorial,
    Subscript,
    Factor,
}

/// What needs operands of one shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Add,
    Compare,
    InnerProduct,
    Hadamard,
}

/// What a declaration makes. A dimension counts as a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declared {
    Scalar,
    Vector,
    Matrix,
    Random,
}
