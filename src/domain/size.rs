//! Integer linear forms in the dimensions.

use std::ops::{Add, Mul, Neg, Sub};

use itertools::{EitherOrBoth, Itertools};
use smallvec::SmallVec;

/// A symbolic dimension: a position in a model's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DimId(pub usize);

/// `constant + Σ coefficient · dimension`. Terms are sorted by dimension, and none is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Size {
    terms: SmallVec<[(DimId, i64); 2]>,
    constant: i64,
}

impl Size {
    pub fn literal(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    pub fn one() -> Self {
        Self::literal(1)
    }

    pub fn dim(dim: DimId) -> Self {
        Self { terms: [(dim, 1)].into_iter().collect(), constant: 0 }
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn terms(&self) -> &[(DimId, i64)] {
        &self.terms
    }

    pub fn dims(&self) -> impl Iterator<Item = DimId> + '_ {
        self.terms.iter().map(|&(dim, _)| dim)
    }

    pub fn coefficient(&self, dim: DimId) -> i64 {
        self.terms.iter().find(|term| term.0 == dim).map_or(0, |term| term.1)
    }

    pub fn as_literal(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_one(&self) -> bool {
        self.as_literal() == Some(1)
    }

    /// The value where dimension `i` is `dims[i]`.
    pub fn at(&self, dims: &[i64]) -> i64 {
        self.constant + self.terms.iter().map(|&(dim, c)| c * dims[dim.0]).sum::<i64>()
    }

    /// Replaces each dimension by a size.
    pub fn map(&self, mut value: impl FnMut(DimId) -> Size) -> Size {
        let start = Self::literal(self.constant);
        self.terms.iter().fold(start, |sum, &(dim, c)| &sum + &(&value(dim) * c))
    }

    pub fn with(&self, dim: DimId, value: &Size) -> Size {
        self.map(|other| if other == dim { value.clone() } else { Size::dim(other) })
    }

    /// Divides by the common factor of the coefficients, rounding the constant down.
    /// Over the integers that keeps the meaning of `self >= 0`.
    pub(super) fn tightened(mut self) -> Size {
        let common = self.terms.iter().fold(0, |common, term| num_integer::gcd(common, term.1));
        if common > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= common);
            self.constant = self.constant.div_euclid(common);
        }
        self
    }
}

impl Add for &Size {
    type Output = Size;

    fn add(self, other: &Size) -> Size {
        let merged = self.terms.iter().merge_join_by(&other.terms, |a, b| a.0.cmp(&b.0));
        let terms = merged.map(|pair| match pair {
            EitherOrBoth::Both(a, b) => (a.0, a.1 + b.1),
            EitherOrBoth::Left(term) | EitherOrBoth::Right(term) => *term,
        });
        Size { terms: terms.filter(|term| term.1 != 0).collect(), constant: self.constant + other.constant }
    }
}

impl Add<i64> for &Size {
    type Output = Size;

    fn add(self, shift: i64) -> Size {
        Size { terms: self.terms.clone(), constant: self.constant + shift }
    }
}

impl Mul<i64> for &Size {
    type Output = Size;

    fn mul(self, factor: i64) -> Size {
        let terms = self.terms.iter().map(|&(dim, c)| (dim, c * factor));
        Size { terms: terms.filter(|term| term.1 != 0).collect(), constant: self.constant * factor }
    }
}

impl Neg for &Size {
    type Output = Size;

    fn neg(self) -> Size {
        self * -1
    }
}

impl Sub for &Size {
    type Output = Size;

    fn sub(self, other: &Size) -> Size {
        self + &-other
    }
}

/// Rows and columns. A scalar is 1 by 1, and a vector is one column.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape {
    pub rows: Size,
    pub cols: Size,
}

impl Shape {
    pub fn new(rows: &Size, cols: &Size) -> Self {
        Self { rows: rows.clone(), cols: cols.clone() }
    }

    pub fn square(size: &Size) -> Self {
        Self::new(size, size)
    }

    pub fn scalar() -> Self {
        Self::square(&Size::one())
    }

    pub fn is_scalar(&self) -> bool {
        self.rows.is_one() && self.cols.is_one()
    }

    pub fn is_square(&self) -> bool {
        self.rows == self.cols
    }

    pub fn transposed(&self) -> Self {
        Self::new(&self.cols, &self.rows)
    }
}
