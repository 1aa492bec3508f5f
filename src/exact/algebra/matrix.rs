//! Small dense matrices over any `Number`. What takes a budget gives nothing once that is spent.

use std::ops::Index;

use itertools::Itertools;

use super::Number;
use crate::budget::Budget;

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    rows: usize,
    cols: usize,
    entries: Vec<T>,
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (row, col): (usize, usize)) -> &T {
        &self.entries[row * self.cols + col]
    }
}

impl<T: Number> Matrix<T> {
    pub fn from_fn(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        Self { rows, cols, entries: (0..rows).cartesian_product(0..cols).map(|(i, j)| entry(i, j)).collect() }
    }

    pub fn scalar(value: T) -> Self {
        Self { rows: 1, cols: 1, entries: vec![value] }
    }

    pub fn zero(rows: usize, cols: usize) -> Self {
        Self { rows, cols, entries: vec![T::small(0); rows * cols] }
    }

    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |i, j| T::small((i == j).into()))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Row by row.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    pub fn is_zero(&self) -> bool {
        self.entries.iter().all(T::is_zero)
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Matrix<U> {
        Matrix { rows: self.rows, cols: self.cols, entries: self.entries.iter().map(convert).collect() }
    }

    pub fn try_map<U>(&self, convert: impl FnMut(&T) -> Option<U>) -> Option<Matrix<U>> {
        let entries = self.entries.iter().map(convert).collect::<Option<_>>()?;
        Some(Matrix { rows: self.rows, cols: self.cols, entries })
    }

    pub fn columns(&self, first: usize, count: usize) -> Self {
        Self::from_fn(self.rows, count, |i, j| self[(i, first + j)].clone())
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)].clone())
    }

    pub fn adjoint(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)].conjugate())
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| self[(i, j)].plus(&other[(i, j)]))
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.map(T::negated))
    }

    pub fn scaled(&self, factor: &T) -> Self {
        self.map(|entry| entry.times(factor))
    }

    pub fn times(&self, other: &Self, budget: &Budget) -> Option<Self> {
        let mut product = Self::zero(self.rows, other.cols);
        for (i, k) in (0..self.rows).cartesian_product(0..self.cols).filter(|&at| !self[at].is_zero()) {
            let row = &mut product.entries[i * other.cols..][..other.cols];
            add_multiple(row, &self[(i, k)], &other.entries[k * other.cols..][..other.cols], budget)?;
        }
        Some(product)
    }

    /// The largest size of an entry.
    pub fn peak(&self) -> f64 {
        self.entries.iter().map(|entry| entry.approximate().norm()).fold(0.0, f64::max)
    }

    pub fn trace(&self) -> T {
        (0..self.rows).fold(T::small(0), |sum, i| sum.plus(&self[(i, i)]))
    }

    pub fn beside(&self, other: &Self) -> Self {
        let entry = |i, j: usize| j.checked_sub(self.cols).map_or_else(|| &self[(i, j)], |j| &other[(i, j)]).clone();
        Self::from_fn(self.rows, self.cols + other.cols, entry)
    }

    /// Gauss–Jordan elimination in the first `width` columns: the reduced matrix, and the columns of its pivots.
    pub fn reduced(&self, width: usize, budget: &Budget) -> Option<(Self, Vec<usize>)> {
        let (mut rows, mut pivots) = (self.entries.chunks(self.cols).map(<[T]>::to_vec).collect_vec(), Vec::new());
        for col in 0..width {
            let magnitude = |&row: &usize| rows[row][col].approximate().norm();
            let usable = (pivots.len()..self.rows).filter(|&row| !rows[row][col].is_zero());
            let Some(best) = usable.max_by(|a, b| magnitude(a).total_cmp(&magnitude(b))) else { continue };
            rows.swap(pivots.len(), best);
            let inverse = rows[pivots.len()][col].reciprocal()?;
            let pivot = rows[pivots.len()].iter().map(|entry| entry.times(&inverse)).collect_vec();
            for row in rows.iter_mut().filter(|row| !row[col].is_zero()) {
                let factor = row[col].negated();
                add_multiple(row, &factor, &pivot, budget)?;
            }
            rows[pivots.len()] = pivot;
            pivots.push(col);
        }
        Some((Self { entries: rows.concat(), ..*self }, pivots))
    }

    pub fn rank(&self, budget: &Budget) -> Option<usize> {
        Some(self.reduced(self.cols, budget)?.1.len())
    }

    /// By elimination, in which the last pivot is not divided by.
    pub fn determinant(&self, budget: &Budget) -> Option<T> {
        let (mut rows, mut product) = (self.entries.chunks(self.cols).map(<[T]>::to_vec).collect_vec(), T::small(1));
        for col in 0..self.cols {
            let magnitude = |&row: &usize| rows[row][col].approximate().norm();
            let usable = (0..rows.len()).filter(|&row| !rows[row][col].is_zero());
            let Some(best) = usable.max_by(|a, b| magnitude(a).total_cmp(&magnitude(b))) else {
                return Some(T::small(0));
            };
            let pivot = rows.remove(best);
            product = product.times(&if best % 2 == 0 { pivot[col].clone() } else { pivot[col].negated() });
            for row in rows.iter_mut().filter(|row| !row[col].is_zero()) {
                let factor = row[col].times(&pivot[col].reciprocal()?).negated();
                add_multiple(&mut row[col..], &factor, &pivot[col..], budget)?;
            }
        }
        Some(product)
    }

    /// Nothing for a singular matrix.
    pub fn inverse(&self, budget: &Budget) -> Option<Self> {
        let (reduced, pivots) = self.beside(&Self::identity(self.rows)).reduced(self.cols, budget)?;
        (pivots.len() == self.rows).then(|| reduced.columns(self.cols, self.rows))
    }

    /// False where the inverse is so large that it may come from rounding in a matrix of lower rank.
    pub fn is_clearly_inverted_by(&self, inverse: &Self) -> bool {
        self.peak() * inverse.peak() < 1e10
    }

    /// The Moore–Penrose inverse, from `M = C R` with `C` the pivot columns. Nothing unless the rank is clearly `rank`.
    pub fn pseudo_inverse(&self, rank: usize, budget: &Budget) -> Option<Self> {
        let (reduced, pivots) = self.reduced(self.cols, budget).filter(|found| found.1.len() == rank)?;
        let left = Self::from_fn(rank, self.rows, |k, i| self[(i, pivots[k])].conjugate());
        let right = reduced.adjoint().columns(0, rank);
        // A pivot that is only rounding shows here. It is lost in the result, which may be of any size.
        let core = left.times(self, budget)?.times(&right, budget)?;
        let inverse = core.inverse(budget).filter(|inverse| core.is_clearly_inverted_by(inverse))?;
        right.times(&inverse, budget)?.times(&left, budget)
    }
}

fn add_multiple<T: Number>(row: &mut [T], factor: &T, other: &[T], budget: &Budget) -> Option<()> {
    for (entry, other) in row.iter_mut().zip(other).filter(|pair| !pair.1.is_zero()) {
        *entry = entry.plus(&factor.times(other));
    }
    budget.spend(row.iter().map(T::cost).sum()).ok()
}
