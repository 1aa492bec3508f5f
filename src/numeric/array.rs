//! Arithmetic on single matrices. The factorisations are faer's.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{MatRef, Side};

use super::compile::Rank;
use crate::point::Array;

/// Past this condition number a matrix counts as singular. faer's LU does not report singularity.
const WORST_CONDITION: f64 = 1e14;
/// Where the form of a matrix leaves its rank open, a singular value below this share of the largest counts as zero.
const NEGLIGIBLE: f64 = 1e-10;

impl Array {
    pub(super) fn tabulate(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Array {
        Array { rows, cols, entries: (0..rows * cols).map(|at| entry(at / cols, at % cols)).collect() }
    }

    pub(super) fn filled(rows: usize, cols: usize, value: f64) -> Array {
        Array { rows, cols, entries: vec![value; rows * cols] }
    }

    pub(super) fn unit(size: usize) -> Array {
        Array::tabulate(size, size, |row, col| f64::from(row == col))
    }

    /// A column of the identity, counted from 0.
    pub(super) fn position(size: usize, at: usize) -> Array {
        Array::tabulate(size, 1, |row, _| f64::from(row == at))
    }

    /// Which column of the identity this is, counted from 1.
    pub fn coordinate(&self) -> usize {
        self.entries.iter().take_while(|&&entry| entry < 0.5).count() + 1
    }

    pub(super) fn entry(&self, row: usize, col: usize) -> f64 {
        self.entries[row * self.cols + col]
    }

    pub(super) fn mapped(&self, function: impl FnMut(f64) -> f64) -> Array {
        Array { entries: self.entries.iter().copied().map(function).collect(), ..*self }
    }

    pub(super) fn zipped(&self, other: &Array, function: impl Fn(f64, f64) -> f64) -> Array {
        debug_assert_eq!(self.entries.len(), other.entries.len());
        Array { entries: self.entries.iter().zip(&other.entries).map(|(&a, &b)| function(a, b)).collect(), ..*self }
    }

    pub(super) fn flipped(&self) -> Array {
        Array::tabulate(self.cols, self.rows, |row, col| self.entry(col, row))
    }

    /// `self self'`.
    pub(super) fn gram(&self) -> Array {
        let mut gram = Array::filled(self.rows, self.rows, 0.0);
        multiply(&mut gram.entries, &self.entries, &self.entries, self.cols);
        gram
    }

    pub(super) fn times(&self, other: &Array) -> Array {
        let mut product = Array::filled(self.rows, other.cols, 0.0);
        multiply(&mut product.entries, &self.entries, &other.flipped().entries, self.cols);
        product
    }

    pub(super) fn all_finite(&self) -> bool {
        self.entries.iter().all(|entry| entry.is_finite())
    }

    /// The largest absolute entry.
    pub(super) fn peak(&self) -> f64 {
        self.entries.iter().fold(0.0, |peak, entry| entry.abs().max(peak))
    }

    pub(super) fn frobenius(&self) -> f64 {
        let peak = self.peak().max(f64::MIN_POSITIVE);
        peak * self.entries.iter().map(|entry| (entry / peak).powi(2)).sum::<f64>().sqrt()
    }

    /// Not a number throughout, if the matrix is singular to working precision.
    pub(super) fn inverted(&self) -> Array {
        let inverse = self.view().partial_piv_lu().inverse();
        self.if_regular(Array::tabulate(self.rows, self.cols, |row, col| inverse[(row, col)]))
    }

    pub(super) fn if_regular(&self, inverse: Array) -> Array {
        let regular = inverse.all_finite() && self.frobenius() * inverse.frobenius() < WORST_CONDITION;
        if regular { inverse } else { self.mapped(|_| f64::NAN) }
    }

    /// The solution of `self x = right`.
    pub(super) fn solved(&self, right: &Array) -> Array {
        let solution = self.view().partial_piv_lu().solve(right.view());
        Array::tabulate(right.rows, right.cols, |row, col| solution[(row, col)])
    }

    /// Whether an inverse that was computed for full rank shows that no singular value is near negligible.
    pub(super) fn is_well_inverted_by(&self, inverse: &Array) -> bool {
        let squares = |a: &Array| a.entries.iter().map(|entry| entry * entry).sum::<f64>();
        (0.5..(10.0 * NEGLIGIBLE).powi(-2)).contains(&(squares(self) * squares(inverse)))
    }

    /// The Moore–Penrose inverse. It is not a number if the matrix falls short of a rank that generic values reach,
    /// or in a `perturbed` run if a singular value is near the threshold.
    pub(super) fn pseudo_inverse(&self, rank: Rank, perturbed: bool) -> Array {
        let inverse = self.near_one().and_then(|(scaled, peak)| {
            let svd = scaled.view().thin_svd().ok()?;
            let values: Vec<f64> = svd.S().column_vector().iter().copied().take(rank.most).collect();
            let above = |share: f64| values.iter().filter(|&&value| value > share * values[0]).count();
            let kept = above(if rank.reached { WORST_CONDITION.recip() } else { NEGLIGIBLE });
            let is_clear = match rank.reached {
                true => kept == rank.most,
                false => !perturbed || above(NEGLIGIBLE / 10.0) == above(NEGLIGIBLE * 10.0),
            };
            let entry =
                |row, col| (0..kept).map(|at| svd.V()[(row, at)] * svd.U()[(col, at)] / values[at]).sum::<f64>();
            is_clear.then(|| Array::tabulate(self.cols, self.rows, |row, col| entry(row, col) / peak))
        });
        inverse.unwrap_or_else(|| Array::filled(self.cols, self.rows, f64::NAN))
    }

    /// The largest first. There are none if an entry is not finite.
    pub(super) fn singular_values(&self) -> Vec<f64> {
        self.all_finite().then(|| self.view().singular_values().ok()).flatten().unwrap_or_default()
    }

    /// The positive semidefinite root. Eigenvalues within rounding of zero count as zero, since their roots would not.
    /// A `perturbed` run lifts them unequally to about that limit, to show in all entries what was cut off.
    pub(super) fn root(&self, perturbed: bool) -> Array {
        let Some((values, vectors)) = self.eigen() else { return self.mapped(|_| f64::NAN) };
        let noise = 16.0 * f64::EPSILON * self.frobenius();
        let cut = |at: usize| if perturbed { noise * [1.0, 4.0][at % 2] } else { 0.0 };
        let kept = values.iter().enumerate().map(|(at, &value)| if value > noise { value } else { cut(at) });
        let weights: Vec<f64> = kept.map(|value| value.sqrt().sqrt()).collect();
        Array::tabulate(self.rows, self.cols, |row, col| vectors.entry(row, col) * weights[col]).gram()
    }

    /// The least and the greatest eigenvalue of a symmetric matrix.
    pub(super) fn spectrum_ends(&self) -> (f64, f64) {
        if self.rows == 1 {
            return (self.entries[0], self.entries[0]);
        }
        let ends = self.near_one().and_then(|(scaled, peak)| {
            let values = scaled.view().self_adjoint_eigenvalues(Side::Lower).ok()?;
            Some((peak * values.first()?, peak * values.last()?))
        });
        ends.unwrap_or((f64::NAN, f64::NAN))
    }

    /// Eigenvalues in rising order, and eigenvectors in columns.
    pub(super) fn eigen(&self) -> Option<(Vec<f64>, Array)> {
        if self.rows == 1 {
            return self.all_finite().then(|| (self.entries.clone(), Array::unit(1)));
        }
        let (scaled, peak) = self.near_one()?;
        let eigen = scaled.view().self_adjoint_eigen(Side::Lower).ok()?;
        let values = eigen.S().column_vector().iter().map(|value| value * peak).collect();
        Some((values, Array::tabulate(self.rows, self.cols, |row, col| eigen.U()[(row, col)])))
    }

    /// The matrix over its largest entry, and that entry, so that squares of entries stay in range.
    fn near_one(&self) -> Option<(Array, f64)> {
        let peak = self.all_finite().then(|| self.peak().max(f64::MIN_POSITIVE))?;
        Some((self.mapped(|entry| entry / peak), peak))
    }

    pub(super) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.entries, self.rows, self.cols)
    }
}

/// `out = left right'`, where both have rows of length `inner`.
pub(super) fn multiply(out: &mut [f64], left: &[f64], right: &[f64], inner: usize) {
    let (rows, cols) = (left.len() / inner, right.len() / inner);
    faer::linalg::matmul::matmul(
        faer::MatMut::from_column_major_slice_mut(out, cols, rows),
        faer::Accum::Replace,
        MatRef::from_row_major_slice(right, cols, inner),
        MatRef::from_column_major_slice(left, inner, rows),
        1.0,
        faer::Par::Seq,
    );
}
