//! Arithmetic on single complex matrices, each packed as its real part above its imaginary part.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side, c64};

use crate::point::Array;

impl Array {
    pub(super) fn complex_entry(&self, row: usize, col: usize) -> c64 {
        c64::new(self.entry(row, col), self.entry(row + self.rows / 2, col))
    }

    pub(super) fn tabulate_complex(rows: usize, cols: usize, entry: impl Fn(usize, usize) -> c64) -> Array {
        Array::tabulate(
            2 * rows,
            cols,
            |row, col| if row < rows { entry(row, col).re } else { entry(row - rows, col).im },
        )
    }

    /// The plain transpose.
    pub(super) fn complex_flipped(&self) -> Array {
        Array::tabulate_complex(self.cols, self.rows / 2, |row, col| self.complex_entry(col, row))
    }

    /// If it is complex, the real matrix with a block `[[a, -b], [b, a]]` for each entry `a + i b`. It multiplies as the
    /// complex one does, and its transpose stands for the adjoint.
    pub(super) fn embedded(&self, is_complex: bool) -> Array {
        if !is_complex {
            return self.clone();
        }
        Array::tabulate(self.rows, 2 * self.cols, |row, col| {
            let entry = self.complex_entry(row / 2, col / 2);
            [[entry.re, -entry.im], [entry.im, entry.re]][row % 2][col % 2]
        })
    }

    /// The matrix whose embedding is nearest to this one.
    pub(super) fn unembedded(self, is_complex: bool) -> Array {
        if !is_complex {
            return self;
        }
        Array::tabulate_complex(self.rows / 2, self.cols / 2, |row, col| {
            let at = |down: usize, across: usize| self.entry(2 * row + down, 2 * col + across);
            c64::new(at(0, 0).midpoint(at(1, 1)), at(1, 0).midpoint(-at(0, 1)))
        })
    }

    /// Not a number throughout, if the matrix is singular to working precision.
    pub(super) fn complex_inverted(&self, is_hermitian: bool) -> Array {
        let matrix = Mat::from_fn(self.cols, self.cols, |row, col| self.complex_entry(row, col));
        let cholesky = is_hermitian.then(|| matrix.llt(Side::Lower).ok()).flatten();
        let inverse = cholesky.map_or_else(|| matrix.partial_piv_lu().inverse(), |factors| factors.inverse());
        self.if_regular(Array::tabulate_complex(self.cols, self.cols, |row, col| inverse[(row, col)]))
    }

    /// What Gram–Schmidt makes of the rows: QR, with the phases that make the diagonal of R positive.
    pub(super) fn complex_orthonormal_rows(&self) -> Array {
        let factors = Mat::from_fn(self.cols, self.rows / 2, |row, col| self.complex_entry(col, row)).qr();
        let (columns, triangle) = (factors.compute_thin_Q(), factors.thin_R());
        let phases: Vec<_> = (0..self.rows / 2).map(|at| triangle[(at, at)] / triangle[(at, at)].norm()).collect();
        Array::tabulate_complex(self.rows / 2, self.cols, |row, col| columns[(col, row)] * phases[row])
    }
}
