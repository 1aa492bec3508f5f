//! What a statement's names stand for.

use super::{Marginal, NodeId};
use crate::domain::{Shape, Size};
use crate::notation::Name;

/// A position in a model's list of symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub usize);

/// A symbolic positive integer.
#[derive(Clone, Debug)]
pub struct Dim {
    pub name: Name,
    /// What `where` makes it, if that is no linear size: `N = gamma n`. Shapes still name the dimension.
    /// The value names no other dimension that has one.
    pub value: Option<NodeId>,
}

/// A scalar, vector or matrix, fixed or random, or a family of them whose members are independent given the
/// arguments of their laws.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Name,
    pub shape: Shape,
    /// For a random symbol, what its law implies: `Symmetric` for `Wishart` and `GOE`,
    /// `Orthonormal` for `Sphere`, `Haar`, `Orthonormal` and `Permutation`, `Position` for an index, and else `General`.
    pub property: Property,
    /// With a `Normal`, `Wishart`, `Goe` or `Haar` law, that is its complex counterpart. No other law is complex, and a
    /// real one has real arguments.
    pub is_complex: bool,
    /// Of a fixed square matrix, whose property is then neither `General` nor `Skew`.
    pub is_diagonal: bool,
    /// Of a fixed square matrix: its operator norm stays bounded as its size grows.
    pub is_bounded: bool,
    /// Absent for a fixed symbol.
    pub law: Option<Law>,
    /// For a family, how many members it has.
    pub members: Option<Size>,
    /// The number that the first member is written with. Positions are counted from 1 all the same.
    pub first: i64,
    /// The `Index::Bound` by which the arguments of a family's law name the member, if they do.
    pub index: Option<usize>,
}

impl Symbol {
    pub fn fixed(name: Name, shape: Shape) -> Self {
        Self {
            name,
            shape,
            property: Property::General,
            is_complex: false,
            is_diagonal: false,
            is_bounded: false,
            law: None,
            members: None,
            first: 1,
            index: None,
        }
    }

    /// Of a family, the member at a position that is counted from 1.
    pub fn member(&self, position: usize) -> Name {
        self.name.member(&(position as i64 + self.first - 1).to_string())
    }

    /// Of a family, the number that its last member is written with.
    pub fn last(&self) -> Option<Size> {
        self.members.as_ref().map(|count| count + (self.first - 1))
    }
}

/// Of a complex symbol they are meant with the adjoint, unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    General,
    /// Hermitian, if it is complex.
    Symmetric,
    /// The plain transpose is its negative.
    Skew,
    /// The plain transpose of a complex matrix is that matrix.
    ComplexSymmetric,
    /// The plain transpose of a complex square matrix is its inverse.
    ComplexOrthogonal,
    /// Symmetric positive definite, or a positive scalar.
    Positive,
    /// Symmetric positive semidefinite, or a scalar that is not negative.
    Semidefinite,
    Projection,
    /// An index, held as the column of the identity that it picks. If it is fixed, it is a free index of the statement.
    Position,
    /// The columns of all symbols with this frame number are orthonormal together.
    /// An `orthogonal` matrix is a square symbol alone in its frame, and so is each member of a family.
    Orthonormal {
        frame: usize,
    },
}

/// The arguments are nodes in fixed symbols and in random ones that were declared earlier: it is the law given those.
/// An absent mean is zero; an absent covariance is `I`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Law {
    /// Cov(X_ij, X_kl) = rows_ik · cols_jl, and a complex one is circular. The mean has the symbol's shape, or is one column to repeat.
    Normal {
        mean: Option<NodeId>,
        rows: Option<NodeId>,
        cols: Option<NodeId>,
    },
    Wishart {
        degrees: Size,
        scale: Option<NodeId>,
    },
    /// `GOE`, or `GUE`.
    Goe,
    /// `Sphere`, `Haar` and `Orthonormal`: the symbol's frame is uniform among orthonormal ones.
    Haar,
    /// Independent entries of one law, with its scalar arguments in the order of the language.
    Independent(Marginal, Vec<NodeId>),
    /// Independent entries of mean zero.
    Noise {
        /// Scalars, from the second moment on.
        moments: Vec<NodeId>,
        /// The moments after those, as far as the statement can reach: fixed scalars, each named as it is written,
        /// `E[x_1^4]`. At a point, all these together are the moments of a real law.
        unknown: Vec<SymbolId>,
    },
    /// A vector of which only two moments are known.
    Any {
        mean: Option<NodeId>,
        covariance: Option<NodeId>,
        /// If the statement can reach a third moment: a fixed matrix `U` with `JUMPS` columns. The vector is then taken
        /// as `mean + U (p - 1) + z`, for `p` with Poisson(1) entries and `z` normal with the covariance less `U U'`,
        /// which at a point is semidefinite. With enough columns, such laws obey no identity that others do not.
        jumps: Option<SymbolId>,
    },
    /// An index from 1 to the symbol's rows: uniform, or in proportion to the entries of a column.
    Index {
        weights: Option<NodeId>,
    },
    Permutation,
}

impl Law {
    /// More than any size that is written out in entries, so that no proof depends on it.
    pub const JUMPS: i64 = 7;

    /// Whether it is a law of entries whose moments divide by an argument.
    pub fn divides(&self) -> bool {
        matches!(self, Self::Independent(marginal, _) if marginal.row().divides)
    }
}

impl Property {
    pub fn is_self_adjoint(self) -> bool {
        matches!(self, Self::Symmetric | Self::Positive | Self::Semidefinite | Self::Projection)
    }

    /// Whether a positive multiple of a value is one too.
    pub fn is_cone(self) -> bool {
        !matches!(self, Self::Projection | Self::Orthonormal { .. } | Self::ComplexOrthogonal)
    }
}
