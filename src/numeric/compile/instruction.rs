//! What one step of a program can do.

use smallvec::{SmallVec, smallvec};

use super::Rank;
use crate::model::{self, Relation, SymbolId};
use crate::point::{Array, Point};
use crate::special::{Growth, growth};

/// The result of a step. Operands come before the step that uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub usize);

/// A symbol, or one member of a family, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub symbol: SymbolId,
    pub member: usize,
}

impl Source {
    pub fn value(self, point: &Point) -> &Array {
        &point.symbols[self.symbol.0][self.member]
    }

    pub fn value_mut(self, point: &mut Point) -> &mut Array {
        &mut point.symbols[self.symbol.0][self.member]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Reciprocal,
    Sqrt,
    Log,
    Exp,
    Abs,
    Cosine,
    Sine,
    Special(model::Function),
    /// One for a positive argument, and else zero.
    Step,
    /// One, but undefined for a negative argument.
    SignGuard,
    /// The step of a finite difference at this argument.
    Stride,
    /// Zero. In a perturbed run it is undefined for an argument above 1, so that the point is left out.
    TruncationGuard,
}

impl Function {
    pub(crate) fn growth(self) -> Growth {
        match self {
            Self::Exp => Growth::Exponential,
            Self::Reciprocal => Growth::Poles,
            Self::Special(function) => growth(function),
            _ => Growth::Polynomial,
        }
    }
}

/// What is drawn. But for the last two, the entries are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variate {
    Normal,
    /// One part of a circular normal number of variance 1.
    Circular {
        is_imaginary: bool,
    },
    /// Standardised. It is skewed and bounded, so nothing that needs normality holds.
    SquaredUniform,
    /// Between 0 and 1.
    Uniform,
    /// Of rate 1.
    Exponential,
    Sign,
    Bernoulli,
    Poisson,
    ChiSquared,
    /// The parameter is a row of values over a row of probabilities.
    Atoms {
        /// Whether they stand for a law that may take any value.
        is_open: bool,
    },
    /// A number from 0, in proportion to the entries of the parameter.
    Index,
    /// The numbers from 0, in any order.
    Permutation,
}

impl Variate {
    /// Whether a multiple of a draw could have been drawn too.
    pub fn is_scalable(self) -> bool {
        use Variate::*;
        matches!(self, Normal | Circular { .. } | SquaredUniform | Exponential | ChiSquared | Atoms { is_open: true })
    }

    /// Whether a polynomial in it can look constant in a whole sample, and not be so.
    pub fn has_rare_outcomes(self) -> bool {
        use Variate::*;
        !matches!(self, Normal | Circular { .. } | SquaredUniform | Uniform | Exponential)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// Every entry has these bits.
    Constant(u64),
    Identity,
    /// The value that the point gives.
    Input(Source),
    /// Each `copy` of a source is independent of the others.
    Draw {
        source: Source,
        copy: usize,
        variate: Variate,
        parameter: Option<Register>,
    },
    /// The atoms of a law with a column of moments from the second on, which goes on with these tails.
    Quadrature {
        moments: Register,
        tails: Option<Register>,
    },
    /// The average over a whole sample, which later steps see as a constant.
    Mean(Register),
    Add(Register, Register),
    /// A scalar times a matrix.
    Scale(Register, Register),
    /// A scalar times a matrix, plus a matrix.
    ScaleAdd(Register, Register, Register),
    Transpose(Register),
    /// `left right'`, the product that reads both operands along their rows.
    Product(Register, Register),
    /// The sum of the products of like entries.
    Dot(Register, Register),
    Trace(Register),
    /// Over the first or the second factor of a Kronecker product.
    PartialTrace {
        of: Register,
        is_first: bool,
    },
    Hadamard(Register, Register),
    Kronecker(Register, Register),
    /// The block that starts at this row and column.
    Window {
        of: Register,
        top: usize,
        left: usize,
    },
    Above(Register, Register),
    Beside(Register, Register),
    /// The same entries, row by row.
    Reshape(Register),
    Diagonal(Register),
    DiagonalMatrix(Register),
    /// The commutation matrix for `vec` of a matrix with this many rows.
    Commutation(usize),
    /// The columns of the identity with these numbers, from 0.
    Unit(Register),
    /// The number of one such column.
    Locate(Register),
    /// Of blocks that stand above each other, those with these numbers.
    Pick(Register, Register),
    /// The second where the first, a whole number, is positive. Elsewhere it is zero, even if the second is undefined.
    Where(Register, Register),
    /// Gram–Schmidt on the rows.
    Orthonormalize(Register),
    Inverse(Register),
    /// The operands and results of these two are packed complex matrices.
    ComplexOrthonormalize(Register),
    ComplexInverse {
        matrix: Register,
        is_hermitian: bool,
    },
    /// Of a square matrix, or of a packed complex one. Its logarithm is real or undefined.
    Determinant {
        matrix: Register,
        is_logarithm: bool,
    },
    /// Of the complex entries with these parts.
    Modulus(Register, Register),
    /// Of this rank. Where `full` is given and well conditioned, it is the result.
    PseudoInverse {
        matrix: Register,
        full: Option<Register>,
        rank: Rank,
    },
    Root(Register),
    TopEigenvalue(Register),
    /// Entry by entry.
    Apply(Function, Register),
    /// 1 if the relation holds, else 0.
    Indicator(Register, Relation, Register),
    /// From a column of the values of a quadratic at `quadratic_places`: where it is least, and then that least value.
    Vertex(Register),
    /// From the values of an affine function at `affine_places`, a row for each: where it is zero.
    Solution {
        values: Register,
        is_estimated: bool,
    },
    /// The number of the least entry, from 0.
    Least(Register),
}

impl Instruction {
    /// Whether its variance may be infinite, or beyond any sample, although its operands have all moments.
    pub fn outgrows_moments(&self) -> bool {
        use Instruction::*;
        match self {
            Apply(function, _) => function.growth() > Growth::Polynomial,
            Determinant { is_logarithm, .. } => !is_logarithm,
            Inverse(_) | ComplexInverse { .. } | PseudoInverse { .. } | Vertex(_) | Solution { .. } => true,
            _ => false,
        }
    }

    pub fn operands(&self) -> SmallVec<[Register; 4]> {
        use Instruction::*;
        match *self {
            Constant(_) | Identity | Input(_) | Commutation(_) => smallvec![],
            Draw { parameter, .. } => parameter.into_iter().collect(),
            Quadrature { moments, tails } => [moments].into_iter().chain(tails).collect(),
            Reshape(a) | Diagonal(a) | DiagonalMatrix(a) | Unit(a) | Locate(a) => smallvec![a],
            Hadamard(a, b) | Kronecker(a, b) | Above(a, b) | Beside(a, b) | Pick(a, b) | Where(a, b) => smallvec![a, b],
            Mean(a) | Transpose(a) | Trace(a) | Window { of: a, .. } | Orthonormalize(a) => smallvec![a],
            Inverse(a) | Root(a) | TopEigenvalue(a) | Apply(_, a) => smallvec![a],
            Add(a, b) | Scale(a, b) | Product(a, b) | Dot(a, b) | Indicator(a, _, b) => smallvec![a, b],
            PseudoInverse { matrix, full, .. } => [matrix].into_iter().chain(full).collect(),
            PartialTrace { of: a, .. } | ComplexOrthonormalize(a) | ComplexInverse { matrix: a, .. } => smallvec![a],
            Modulus(a, b) => smallvec![a, b],
            ScaleAdd(a, b, c) => smallvec![a, b, c],
            Determinant { matrix: a, .. } | Vertex(a) | Solution { values: a, .. } | Least(a) => smallvec![a],
        }
    }
}
