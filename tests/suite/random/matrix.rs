//! Matrices whose entries are polynomials in the entries of the symbols that are being averaged.

use std::fmt;
use std::iter::{Product, Sum};
use std::mem::replace;
use std::ops::Mul;

use itertools::Itertools;
use smallvec::SmallVec;

use super::gap::{Found, Gap};
use super::number::Number;
use super::work::spend;

/// A symbol's place in the declarations, and the number of its member.
pub type Draw = (u8, u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub draw: Draw,
    pub row: u8,
    pub col: u8,
    /// Absent if the draw is real.
    pub is_conjugated: Option<bool>,
}

pub type Monomial = SmallVec<[Entry; 8]>;

/// Sorted, and with no zero coefficient.
#[derive(Clone, Debug, Default)]
pub struct Polynomial(pub Vec<(Monomial, Number)>);

impl FromIterator<(Monomial, Number)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, Number)>>(terms: I) -> Self {
        let mut merged: Vec<(Monomial, Number)> = terms.into_iter().collect();
        merged.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        merged.dedup_by(|next, last| {
            let is_like = next.0 == last.0;
            if is_like {
                last.1 = replace(&mut last.1, Number::ZERO) + replace(&mut next.1, Number::ZERO);
            }
            is_like
        });
        merged.retain(|term| !term.1.is_zero());
        Self(merged)
    }
}

impl From<Number> for Polynomial {
    fn from(value: Number) -> Self {
        Self(if value.is_zero() { Vec::new() } else { vec![(Monomial::new(), value)] })
    }
}

impl Polynomial {
    pub fn constant(&self) -> Found<Number> {
        match &self.0[..] {
            [] => Ok(Number::ZERO),
            [(monomial, value)] if monomial.is_empty() => Ok(value.clone()),
            _ => Err(Gap::Beyond),
        }
    }

    pub fn conjugate(&self) -> Self {
        let entry = |entry: &Entry| Entry { is_conjugated: entry.is_conjugated.map(|is| !is), ..*entry };
        self.0
            .iter()
            .map(|(monomial, value)| (monomial.iter().map(entry).sorted().collect(), value.conjugate()))
            .collect()
    }

    pub fn products<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Monomial, Number)> + 'a {
        let product = |a: &(Monomial, Number), b: &(Monomial, Number)| {
            let mut monomial = Monomial::from_slice(&a.0);
            monomial.extend_from_slice(&b.0);
            monomial.sort_unstable();
            (monomial, a.1.clone() * b.1.clone())
        };
        self.0.iter().flat_map(move |a| other.0.iter().map(move |b| product(a, b)))
    }
}

impl Mul for Polynomial {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.products(&other).collect()
    }
}

impl Sum for Polynomial {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.flat_map(|term| term.0).collect()
    }
}

impl Product for Polynomial {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Number::ONE.into(), Mul::mul)
    }
}

#[derive(Clone, Debug)]
pub struct Matrix {
    pub rows: usize,
    pub cols: usize,
    pub entries: Vec<Polynomial>,
}

impl From<Number> for Matrix {
    fn from(value: Number) -> Self {
        Self { rows: 1, cols: 1, entries: vec![value.into()] }
    }
}

impl Matrix {
    pub fn new<T: Into<Polynomial>>(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        Self { rows, cols, entries: (0..rows).cartesian_product(0..cols).map(|(i, j)| entry(i, j).into()).collect() }
    }

    pub fn identity(size: usize) -> Self {
        Self::new(size, size, |i, j| Number::from(usize::from(i == j)))
    }

    pub fn diagonal(entries: &[Polynomial]) -> Self {
        Self::new(entries.len(), entries.len(), |i, j| if i == j { entries[i].clone() } else { Polynomial::default() })
    }

    pub fn at(&self, row: usize, col: usize) -> &Polynomial {
        &self.entries[row * self.cols + col]
    }

    pub fn is_scalar(&self) -> bool {
        self.entries.len() == 1
    }

    pub fn is_zero(&self) -> bool {
        self.entries.iter().all(|entry| entry.0.is_empty())
    }

    /// With inexact entries a matrix may be neither certainly zero nor certainly not.
    pub fn is_nonzero(&self) -> bool {
        self.terms().any(|term| term.1.is_nonzero())
    }

    pub fn differs(&self, other: &Self) -> bool {
        self.minus(other).is_nonzero()
    }

    pub fn terms(&self) -> impl Iterator<Item = &(Monomial, Number)> {
        self.entries.iter().flat_map(|entry| &entry.0)
    }

    pub fn number(&self) -> Found<Number> {
        if self.is_scalar() { self.at(0, 0).constant() } else { Err(Gap::Beyond) }
    }

    pub fn transposed(&self) -> Self {
        Self::new(self.cols, self.rows, |i, j| self.at(j, i).clone())
    }

    pub fn conjugate(&self) -> Self {
        Self { entries: self.entries.iter().map(Polynomial::conjugate).collect(), ..*self }
    }

    pub fn adjoint(&self) -> Self {
        Self::new(self.cols, self.rows, |i, j| self.at(j, i).conjugate())
    }

    pub fn real_part(&self) -> Self {
        self.plus(&self.conjugate()).scaled(Number::fraction(1, 2))
    }

    pub fn trace(&self) -> Self {
        Self::new(1, 1, |_, _| (0..self.rows).flat_map(|i| self.at(i, i).0.clone()).collect::<Polynomial>())
    }

    pub fn columns(&self, first: usize, count: usize) -> Self {
        Self::new(self.rows, count, |i, j| self.at(i, first + j).clone())
    }

    pub fn rows(&self, first: usize, count: usize) -> Self {
        Self::new(count, self.cols, |i, j| self.at(first + i, j).clone())
    }

    /// Changes each term of each entry.
    pub fn map(&self, mut term: impl FnMut(&Monomial, Number) -> Found<(Monomial, Number)>) -> Found<Self> {
        let entries = self.entries.iter().map(|entry| entry.0.iter().map(|own| term(&own.0, own.1.clone())).collect());
        Ok(Self { entries: entries.collect::<Result<_, _>>()?, ..*self })
    }

    pub fn scaled(&self, factor: Number) -> Self {
        self.map(|monomial, value| Ok((monomial.clone(), value * factor.clone()))).expect("scaling cannot fail")
    }

    /// Beside a larger matrix a scalar is that multiple of `I`, which is how a bare `I` or `0` gets its size.
    pub fn plus(&self, other: &Self) -> Self {
        if self.is_scalar() && !other.is_scalar() {
            return other.plus(self);
        }
        assert!(other.is_scalar() || (self.rows, self.cols) == (other.rows, other.cols), "a sum is ill-shaped");
        Self::new(self.rows, self.cols, |i, j| {
            let added = if other.is_scalar() { (i == j).then(|| other.at(0, 0)) } else { Some(other.at(i, j)) };
            self.at(i, j).0.iter().chain(added.iter().flat_map(|own| &own.0)).cloned().collect::<Polynomial>()
        })
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.scaled(-Number::ONE))
    }

    /// Each term meets about one in `share` of the other's.
    fn pay_for_product(&self, other: &Self, share: usize) -> Found<()> {
        let terms = |matrix: &Self| matrix.entries.iter().map(|entry| entry.0.len()).sum::<usize>();
        spend(terms(self) * terms(other) / share.max(1))
    }

    pub fn hadamard(&self, other: &Self) -> Found<Self> {
        self.pay_for_product(other, self.entries.len().min(other.entries.len()))?;
        // A bare `I` gets its size.
        let zero = self.plus(other).scaled(Number::ZERO);
        let (left, right) = (zero.plus(self), zero.plus(other));
        Ok(Self::new(zero.rows, zero.cols, |i, j| left.at(i, j).clone() * right.at(i, j).clone()))
    }

    pub fn kronecker(&self, other: &Self) -> Found<Self> {
        self.pay_for_product(other, 1)?;
        let Self { rows, cols, .. } = *other;
        let entry = |i, j| self.at(i / rows, j / cols).clone() * other.at(i % rows, j % cols).clone();
        Ok(Self::new(self.rows * rows, self.cols * cols, entry))
    }

    pub fn times(&self, other: &Self) -> Found<Self> {
        self.pay_for_product(other, self.cols.min(other.rows))?;
        if self.is_scalar() || other.is_scalar() {
            let (factor, matrix) = if self.is_scalar() { (self, other) } else { (other, self) };
            let entries = matrix.entries.iter().map(|entry| entry.products(factor.at(0, 0)).collect());
            return Ok(Self { entries: entries.collect(), ..*matrix });
        }
        assert_eq!(self.cols, other.rows, "a product is ill-shaped");
        Ok(Self::new(self.rows, other.cols, |i, j| {
            (0..self.cols).flat_map(|k| self.at(i, k).products(other.at(k, j))).collect::<Polynomial>()
        }))
    }

    pub fn pow(&self, exponent: usize) -> Found<Self> {
        (0..exponent).try_fold(Self::identity(self.rows), |power, _| power.times(self))
    }

    fn numbers(&self) -> Found<Vec<Vec<Number>>> {
        self.entries.chunks(self.cols).map(|row| row.iter().map(Polynomial::constant).collect()).collect()
    }

    /// The reduced row echelon form, by Gauss–Jordan elimination, and the columns of its pivots among the first `width`.
    fn echelon(&self, width: usize) -> Found<(Self, Vec<usize>)> {
        let (mut rows, mut pivots) = (self.numbers()?, Vec::new());
        for col in 0..width {
            let rank = pivots.len();
            let candidates = (rank..self.rows).filter(|&row| !rows[row][col].is_zero());
            let Some(pivot) = candidates.min_by_key(|&row| !rows[row][col].is_nonzero()) else { continue };
            rows.swap(rank, pivot);
            let factor = rows[rank][col].reciprocal()?;
            let unit = rows[rank].iter().map(|value| value.clone() * factor.clone()).collect_vec();
            for row in &mut rows {
                *row =
                    row.iter().zip(&unit).map(|(value, own)| value.clone() - row[col].clone() * own.clone()).collect();
            }
            rows[rank] = unit;
            pivots.push(col);
        }
        Ok((Self::new(self.rows, self.cols, |i, j| rows[i][j].clone()), pivots))
    }

    pub fn rank(&self) -> Found<usize> {
        Ok(self.echelon(self.cols)?.1.len())
    }

    pub fn inverse(&self) -> Found<Self> {
        if self.is_scalar() {
            return Ok(self.number()?.reciprocal()?.into());
        }
        let (size, identity) = (self.rows, Self::identity(self.rows));
        let entry = |i, j| if j < size { self.at(i, j) } else { identity.at(i, j - size) }.clone();
        let (reduced, pivots) = Self::new(size, 2 * size, entry).echelon(size)?;
        if pivots.len() == size { Ok(reduced.columns(size, size)) } else { Err(Gap::Pole) }
    }

    /// The Moore-Penrose inverse, and the rank.
    pub fn pseudoinverse(&self) -> Found<(Self, usize)> {
        let (reduced, pivots) = self.echelon(self.cols)?;
        let rank = pivots.len();
        if rank == 0 {
            return Ok((self.transposed(), 0));
        }
        // Bases of the spaces of its rows and of its columns.
        let left = reduced.adjoint().columns(0, rank);
        let right = Self::new(rank, self.rows, |i, j| self.at(j, pivots[i]).conjugate());
        Ok((left.times(&right.times(self)?.times(&left)?.inverse()?)?.times(&right)?, rank))
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.numbers().unwrap_or_default().iter().map(|row| row.iter().join(" ")).join(", ");
        if self.is_scalar() { write!(out, "{rows}") } else { write!(out, "[{rows}]") }
    }
}
