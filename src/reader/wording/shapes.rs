//! The words for `BadShape`.

use std::fmt;

use itertools::Itertools;

use super::{Words, say};
use crate::syntax::problem::{Action, BadShape, Declared, Extent, Role, Shaped};

pub(super) fn words(kind: &BadShape) -> Words {
    match kind {
        BadShape::SizeCount { declared } => say(sizes(*declared)),
        BadShape::UnfitProperty => say("this property does not fit this kind of symbol")
            .hint("a scalar may be `positive` or `semidefinite`, vectors `orthonormal`, and both `complex`; the other properties are of matrices"),
        BadShape::ClashingProperties => say("these properties cannot be combined"),
        BadShape::Covariance { operands } => {
            say(format!("`Cov[u, v]` needs the product u v', but {}", operands.iter().format(", and ")))
        }
        BadShape::PartialTrace { wanted, found } => say(format!("with these sizes the matrix of `ptrace` must be {wanted}, but {found}")),
BadShape::TracedFactor => say("the factor that is traced out is 1 or 2"),
        BadShape::Derivative { body, variable } => say(format!("this derivative is no matrix: {body}, and {variable}"))
            .hint("in a vector, a scalar or a column can be differentiated; in a matrix, only a scalar"),
        BadShape::UnclearLayout { body } => {
            say(format!("with a size of 1, it is not clear whether `{body}` is a scalar or a vector"))
                .hint("declare sizes that fit without the `where`")
        }
BadShape::InfiniteMatrix => say("only a scalar can tend to infinity"),
        BadShape::Remainder { found, wanted } => say(format!("the remainder is {found}, but the sides are {wanted}")),
        BadShape::Mean { name, wanted, found } => say(format!("`{name}` is {wanted}, but its mean {found}")),
        BadShape::CovarianceOfLaw { wanted, found } => say(format!("the covariance must be {wanted}, but {found}"))
            .hint("a covariance with equal variances is written sigma^2 I"),
        BadShape::NoSize { text } => say(format!("`{text}` is not a size")).hint(
            "a size is a whole number, or made of dimensions, such as 2n + 1 or m n; dimensions are declared with `dim`",
        ),
        BadShape::EmptySize { size } => say(format!("a size must be at least 1, but this one is {size}")),
        BadShape::Value { name, declared, found } => say(format!("`{name}` is {declared}, but {found}")),
        BadShape::IndefiniteRoot { text } => {
            say(format!("`{text}` has no root: it is not positive semidefinite by its form"))
                .hint("declare it `positive`, or write it as A A'")
        }
        BadShape::UnmarkedNorm { operand } => say(format!("this norm is ambiguous, since {operand}"))
            .hint("add _F for the Frobenius norm, or _2 for the operator norm, or state `convention norm = frobenius`"),
        BadShape::WeightedNorm { vector, matrix } => {
            say(format!("a weighted norm needs a vector and a square matrix that fit, but {vector}, and {matrix}"))
        }
        BadShape::Product { left, right } => say(format!("cannot multiply: {left}, and {right}")),
        BadShape::UnsizedIdentity => {
            say("nothing gives the size of `I` here").hint("write it with its size, as in I_n")
        }
        BadShape::Unsized { text } => say(format!("nothing gives the size of `{text}` here"))
            .hint("write a size, as in ones_n, I_n or (I_n)_{:,i}, and give each sum its range"),
        BadShape::CombinedMembers => say("in a family, `orthogonal` and `unitary` combine only with `bounded`"),
        BadShape::OrthonormalMembers => say("the members of a family cannot be `orthonormal`")
            .hint("make them the columns of `matrix U[n, k] orthonormal`"),
        BadShape::Subscripts { count, found } => {
            say(format!("{found}, and cannot take {}", if *count == 1 { "one subscript" } else { "two subscripts" }))
                .hint("write x_i, A_{ij}, A_{1,2} or A_{:,j}; if this is a name of its own, declare it")
        }
        BadShape::Diagonal { found } => say(format!("`diag` needs a vector or a square matrix, but {found}")),
        BadShape::Block { found, wanted } => say(format!("its row and column make this block {wanted}, but {found}")),
        BadShape::NotScalar { role, found } => say(format!("{role} must be a scalar, but {found}")),
        BadShape::NotSquare { role, found } => say(format!("{role} needs a square matrix, but {found}")),
        BadShape::Different { action, left, right } => {
            say(format!("cannot {action} different shapes: {left}, and {right}"))
        }
    }
}

fn sizes(declared: Declared) -> &'static str {
    match declared {
        Declared::Scalar => "a dimension or a scalar has no size",
        Declared::Vector => "a vector has one size, as in `vector b[n]`",
        Declared::Matrix => "a matrix has two sizes, as in `matrix A[m, n]`",
        Declared::Random => "a random variable has at most two sizes, as in `X[n, N]`",
    }
}

impl fmt::Display for Shaped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` is {}", self.text, self.shape)
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Scalar => "a scalar",
            Self::Square => "square",
            Self::Zero => "zero",
            Self::Matrix { rows, cols } => {
                let side = |size: &str| if size.contains(' ') { format!("({size})") } else { size.into() };
                return write!(out, "{} by {}", side(rows), side(cols));
            }
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Size => "a size",
            Self::Bound => "an end of a range",
            Self::Factorial => "the argument of a factorial",
            Self::Subscript => "a subscript",
            Self::Factor => "the factor of a `prod`",
            Self::Divisor => "a divisor",
            Self::Exponent => "an exponent",
            Self::CumulantOrder => "the order of a cumulant",
            Self::SideOfEvent => "each side of an event",
            Self::SideOfRate => "each side of a rate",
            Self::Inequality => "an inequality that is not between scalars",
            Self::SeriesLength => "the length of a series",
            Self::Minimised => "what is minimised",
            Self::Trace => "a trace",
            Self::Determinant => "a determinant",
            Self::Bars => "what stands between single bars",
            Self::Dimension => "a dimension",
            Self::Inverse => "an inverse",
            Self::Power => "a power",
            Self::Parameter => "this argument of the law",
            Self::Weight => "a weight",
            Self::Argument(function) => return write!(out, "the argument of `{function}`"),
        })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Add => "add",
            Self::Compare => "compare",
            Self::Hadamard => "take the entrywise product of",
            Self::InnerProduct => "take the inner product of",
        })
    }
}
