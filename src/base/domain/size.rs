//! Integer polynomials in the dimensions. Nearly all are linear; a Kronecker product makes the others.

use std::ops::{Add, Mul, Neg, Sub};

use itertools::{EitherOrBoth, Itertools};
use smallvec::SmallVec;

/// A symbolic dimension: a position in a model's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DimId(pub usize);

/// A product of dimensions, in order. Each is counted from 1, and zeros fill the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dims([u16; Dims::MOST]);

impl From<DimId> for Dims {
    fn from(dim: DimId) -> Self {
        let mut numbers = [0; Self::MOST];
        numbers[0] = u16::try_from(dim.0 + 1).expect("dimensions and the depth of limits are bounded");
        Self(numbers)
    }
}

impl Dims {
    pub const MOST: usize = 8;

    pub fn iter(self) -> impl Iterator<Item = DimId> + Clone {
        self.0.into_iter().map_while(|number| usize::from(number).checked_sub(1).map(DimId))
    }

    /// The dimension, if there is just one.
    pub fn single(self) -> Option<DimId> {
        self.iter().exactly_one().ok()
    }

    fn times(self, other: Self) -> Option<Self> {
        let mut numbers = [0; Self::MOST];
        for (at, dim) in self.iter().merge(other.iter()).enumerate() {
            *numbers.get_mut(at)? = Self::from(dim).0[0];
        }
        Some(Self(numbers))
    }
}

/// `constant + Σ coefficient · dimensions`. Terms are sorted, and none is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    terms: SmallVec<[(Dims, i64); 2]>,
    constant: i64,
}

impl Size {
    pub fn literal(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    pub fn one() -> Self {
        Self::literal(1)
    }

    pub fn dim(dim: impl Into<Dims>) -> Self {
        Self { terms: [(dim.into(), 1)].into_iter().collect(), constant: 0 }
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn terms(&self) -> &[(Dims, i64)] {
        &self.terms
    }

    /// A dimension comes once for each time that it is a factor of a term.
    pub fn dims(&self) -> impl Iterator<Item = DimId> + '_ {
        self.terms.iter().flat_map(|term| term.0.iter())
    }

    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|term| term.0.single().is_some())
    }

    pub(super) fn coefficient(&self, dims: Dims) -> i64 {
        self.terms.iter().find(|term| term.0 == dims).map_or(0, |term| term.1)
    }

    /// Nothing if a term would have too many dimensions, or too large a coefficient.
    pub fn times(&self, other: &Size) -> Option<Size> {
        let scaled = |size: &Size, factor: i64| {
            let fits =
                size.terms.iter().map(|term| term.1).chain([size.constant]).all(|c| c.checked_mul(factor).is_some());
            fits.then(|| size * factor)
        };
        let mut product = &scaled(other, self.constant)? + &scaled(&(self + -self.constant), other.constant)?;
        for (left, right) in self.terms.iter().cartesian_product(&other.terms) {
            product = &product + &(&Size::dim(left.0.times(right.0)?) * left.1.checked_mul(right.1)?);
        }
        Some(product)
    }

    /// If all its coefficients are even.
    pub fn halved(&self) -> Option<Size> {
        let halves = self.terms().iter().map(|&(dims, coefficient)| &Size::dim(dims) * (coefficient / 2));
        let half = halves.fold(Size::literal(self.constant() / 2), |half, term| &half + &term);
        (&half * 2 == *self).then_some(half)
    }

    pub fn as_literal(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_one(&self) -> bool {
        self.as_literal() == Some(1)
    }

    /// The value where dimension `i` is `dims[i]`. A product saturates, since nothing of such a size is ever made.
    pub fn at(&self, dims: &[i64]) -> i64 {
        let value = |&(term, c): &(Dims, i64)| term.iter().map(|dim| dims[dim.0]).fold(c, i64::saturating_mul);
        self.terms.iter().map(value).fold(self.constant, i64::saturating_add)
    }

    /// Replaces each dimension by a linear size.
    pub fn map(&self, mut value: impl FnMut(DimId) -> Size) -> Size {
        self.terms.iter().fold(Self::literal(self.constant), |sum, &(dims, c)| {
            let product = dims.iter().map(&mut value).reduce(|a, b| a.times(&b).expect("sizes are bounded"));
            &sum + &(&product.expect("a term has a dimension") * c)
        })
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
pub struct Shape {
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
