//! Matrices whose entries are polynomials in the entries of the symbols that are being averaged.

use itertools::Itertools;
use smallvec::SmallVec;

use super::field::Residue;

/// A product of two polynomials with more terms than this is left to sampling.
const MOST_TERMS: usize = 20_000;

/// Why an expression has no value here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// It divides by zero.
    Undefined,
    /// It is no polynomial in what is averaged, or too large.
    Beyond,
}

/// A symbol's place in the declarations, and the number of its member.
pub type Draw = (u8, u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub draw: Draw,
    pub row: u8,
    pub col: u8,
}

pub type Monomial = SmallVec<[Entry; 8]>;

/// Sorted, and with no zero coefficient.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(pub Vec<(Monomial, Residue)>);

impl FromIterator<(Monomial, Residue)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, Residue)>>(terms: I) -> Self {
        let sorted = terms.into_iter().sorted_unstable_by(|a, b| a.0.cmp(&b.0));
        let merged = sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        Self(merged.filter(|term| term.1 != Residue::ZERO).collect())
    }
}

impl From<Residue> for Polynomial {
    fn from(value: Residue) -> Self {
        Self::from_iter([(Monomial::new(), value)])
    }
}

impl Polynomial {
    pub fn constant(&self) -> Result<Residue, Gap> {
        match &self.0[..] {
            [] => Ok(Residue::ZERO),
            [(monomial, value)] if monomial.is_empty() => Ok(*value),
            _ => Err(Gap::Beyond),
        }
    }

    fn products<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Monomial, Residue)> + 'a {
        self.0.iter().cartesian_product(&other.0).map(|(a, b)| (a.0.iter().merge(&b.0).copied().collect(), a.1 * b.1))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub cols: usize,
    pub entries: Vec<Polynomial>,
}

impl From<Residue> for Matrix {
    fn from(value: Residue) -> Self {
        Self::new(1, 1, |_, _| value)
    }
}

impl Matrix {
    pub fn new<T: Into<Polynomial>>(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        Self { rows, cols, entries: (0..rows).cartesian_product(0..cols).map(|(i, j)| entry(i, j).into()).collect() }
    }

    pub fn identity(size: usize) -> Self {
        Self::new(size, size, |i, j| Residue::from(usize::from(i == j)))
    }

    pub fn at(&self, row: usize, col: usize) -> &Polynomial {
        &self.entries[row * self.cols + col]
    }

    fn is_scalar(&self) -> bool {
        self.entries.len() == 1
    }

    pub fn is_zero(&self) -> bool {
        self.entries.iter().all(|entry| entry.0.is_empty())
    }

    pub fn transposed(&self) -> Self {
        Self::new(self.cols, self.rows, |i, j| self.at(j, i).clone())
    }

    pub fn trace(&self) -> Self {
        Self::new(1, 1, |_, _| (0..self.rows).flat_map(|i| self.at(i, i).0.clone()).collect::<Polynomial>())
    }

    pub fn columns(&self, first: usize, count: usize) -> Self {
        Self::new(self.rows, count, |i, j| self.at(i, first + j).clone())
    }

    /// Changes each term of each entry.
    pub fn map(
        &self,
        mut term: impl FnMut(&Monomial, Residue) -> Result<(Monomial, Residue), Gap>,
    ) -> Result<Self, Gap> {
        let entries = self.entries.iter().map(|entry| entry.0.iter().map(|own| term(&own.0, own.1)).collect());
        Ok(Self { entries: entries.collect::<Result<_, _>>()?, ..*self })
    }

    pub fn scaled(&self, factor: Residue) -> Self {
        self.map(|monomial, value| Ok((monomial.clone(), value * factor))).expect("scaling cannot fail")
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
        self.plus(&other.scaled(-Residue::ONE))
    }

    pub fn times(&self, other: &Self) -> Result<Self, Gap> {
        let longest = |matrix: &Self| matrix.entries.iter().map(|entry| entry.0.len()).max().unwrap_or(0);
        if longest(self) * longest(other) > MOST_TERMS {
            return Err(Gap::Beyond);
        } else if self.is_scalar() || other.is_scalar() {
            let (factor, matrix) = if self.is_scalar() { (self, other) } else { (other, self) };
            let entries = matrix.entries.iter().map(|entry| entry.products(factor.at(0, 0)).collect());
            return Ok(Self { entries: entries.collect(), ..*matrix });
        }
        assert_eq!(self.cols, other.rows, "a product is ill-shaped");
        Ok(Self::new(self.rows, other.cols, |i, j| {
            (0..self.cols).flat_map(|k| self.at(i, k).products(other.at(k, j))).collect::<Polynomial>()
        }))
    }

    pub fn pow(&self, exponent: usize) -> Result<Self, Gap> {
        (0..exponent).try_fold(Self::identity(self.rows), |power, _| power.times(self))
    }

    pub fn numbers(&self) -> Result<Vec<Vec<Residue>>, Gap> {
        self.entries.chunks(self.cols).map(|row| row.iter().map(Polynomial::constant).collect()).collect()
    }

    /// By Gauss–Jordan elimination.
    pub fn inverse(&self) -> Result<Self, Gap> {
        let size = self.rows;
        let rows = self.numbers()?.into_iter().zip(Self::identity(size).numbers()?);
        let mut rows = rows.map(|(left, right)| [left, right].concat()).collect_vec();
        for col in 0..size {
            let pivot = (col..size).find_map(|row| Some((row, rows[row][col].reciprocal()?))).ok_or(Gap::Undefined)?;
            rows.swap(col, pivot.0);
            let unit = rows[col].iter().map(|&value| value * pivot.1).collect_vec();
            for row in &mut rows {
                *row = row.iter().zip(&unit).map(|(&value, &own)| value - row[col] * own).collect();
            }
            rows[col] = unit;
        }
        Ok(Self::new(size, size, |i, j| rows[i][size + j]))
    }
}
