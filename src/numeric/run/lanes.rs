//! Matrix arithmetic with one sample in each lane of a vector. Matrices lie row by row, and an entry is a vector.
//!
//! All of it is inlined into the caller, which is compiled for the instructions that the processor has.

use pulp::Simd;

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[S::f64s], b: &[S::f64s]) -> S::f64s {
    let mut sums = [simd.splat_f64s(0.0); 4];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in a.iter().zip(b) {
        for at in 0..4 {
            sums[at] = simd.mul_add_e_f64s(a[at], b[at], sums[at]);
        }
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.mul_add_e_f64s(*a, *b, sums[0]);
    }
    simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]))
}

#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, out: &mut [S::f64s], a: &[S::f64s], b: &[S::f64s]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = simd.add_f64s(*a, *b);
    }
}

#[inline(always)]
pub(super) fn scale<S: Simd>(simd: S, out: &mut [S::f64s], factor: S::f64s, a: &[S::f64s]) {
    for (out, a) in out.iter_mut().zip(a) {
        *out = simd.mul_f64s(factor, *a);
    }
}

#[inline(always)]
pub(super) fn scale_add<S: Simd>(simd: S, out: &mut [S::f64s], factor: S::f64s, a: &[S::f64s], b: &[S::f64s]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = simd.mul_add_e_f64s(factor, *a, *b);
    }
}

#[inline(always)]
pub(super) fn trace<S: Simd>(simd: S, a: &[S::f64s], size: usize) -> S::f64s {
    let mut sum = a[0];
    for at in 1..size {
        sum = simd.add_f64s(sum, a[at * (size + 1)]);
    }
    sum
}

/// From a matrix with `whole` rows to one with `size`.
#[inline(always)]
pub(super) fn partial_trace<S: Simd>(
    simd: S,
    (out, size): (&mut [S::f64s], usize),
    (a, whole): (&[S::f64s], usize),
    is_first: bool,
) {
    let count = whole / size;
    let (kept, traced) = if is_first { (1, size) } else { (count, 1) };
    for (row, out) in out.chunks_exact_mut(size).enumerate() {
        for (col, out) in out.iter_mut().enumerate() {
            let start = (row * whole + col) * kept;
            *out = a[start];
            for at in 1..count {
                *out = simd.add_f64s(*out, a[start + at * traced * (whole + 1)]);
            }
        }
    }
}

#[inline(always)]
pub(super) fn transpose<V: Copy>(out: &mut [V], a: &[V], rows: usize, cols: usize) {
    for col in 0..cols {
        for (row, out) in out[col * rows..][..rows].iter_mut().enumerate() {
            *out = a[row * cols + col];
        }
    }
}

#[inline(always)]
pub(super) fn hadamard<S: Simd>(simd: S, out: &mut [S::f64s], a: &[S::f64s], b: &[S::f64s]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = simd.mul_f64s(*a, *b);
    }
}

/// Each operand comes with the length of its rows.
#[inline(always)]
pub(super) fn kronecker<S: Simd>(simd: S, out: &mut [S::f64s], a: (&[S::f64s], usize), b: (&[S::f64s], usize)) {
    let mut pieces = out.chunks_exact_mut(b.1);
    for left in a.0.chunks_exact(a.1) {
        for right in b.0.chunks_exact(b.1) {
            for (factor, out) in left.iter().zip(&mut pieces) {
                scale(simd, out, *factor, right);
            }
        }
    }
}

/// Copies so many entries from the start of each row of one matrix to that of another.
#[inline(always)]
pub(super) fn copy_rows<V: Copy>(out: (&mut [V], usize), a: (&[V], usize), width: usize) {
    for (out, a) in out.0.chunks_mut(out.1).zip(a.0.chunks(a.1)) {
        if width == 1 { out[0] = a[0] } else { out[..width].copy_from_slice(&a[..width]) }
    }
}

/// Makes a row orthonormal to the earlier ones. The second sweep removes what rounding left of them.
#[inline(always)]
pub fn orthonormalize<S: Simd>(simd: S, row: &mut [S::f64s], earlier: &[S::f64s]) {
    for _ in 0..2 {
        for other in earlier.chunks_exact(row.len()) {
            let overlap = simd.neg_f64s(dot(simd, row, other));
            for (entry, other) in row.iter_mut().zip(other) {
                *entry = simd.mul_add_e_f64s(overlap, *other, *entry);
            }
        }
    }
    let factor = simd.div_f64s(simd.splat_f64s(1.0), simd.sqrt_f64s(dot(simd, row, row)));
    for entry in row {
        *entry = simd.mul_f64s(factor, *entry);
    }
}

/// The sizes in `left right'`.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub rows: usize,
    pub cols: usize,
    pub inner: usize,
    /// Whether the operands are one matrix, so that half of the entries give the rest.
    pub symmetric: bool,
}

impl Product {
    #[inline(always)]
    pub fn compute<S: Simd>(self, simd: S, out: &mut [S::f64s], left: &[S::f64s], right: &[S::f64s]) {
        match self {
            Product { inner: 1, rows, cols, .. } => {
                for row in 0..rows {
                    scale(simd, &mut out[row * cols..][..cols], left[row], right);
                }
            }
            Product { cols: 1, .. } => self.tiled::<S, 4, 1>(simd, out, left, right),
            Product { rows: 1, .. } => self.tiled::<S, 1, 4>(simd, out, left, right),
            Product { rows: 3, .. } => self.tiled::<S, 3, 3>(simd, out, left, right),
            Product { cols: 2 | 4, .. } => self.tiled::<S, 4, 2>(simd, out, left, right),
            _ => self.tiled::<S, 4, 3>(simd, out, left, right),
        }
    }

    /// A tile's sums stay in registers. One that reaches over the edge repeats the last row or column.
    #[inline(always)]
    fn tiled<S: Simd, const R: usize, const C: usize>(
        self,
        simd: S,
        out: &mut [S::f64s],
        a: &[S::f64s],
        b: &[S::f64s],
    ) {
        for top in (0..self.rows).step_by(R) {
            let (rows, left) = strip::<_, R>(a, top, self.rows, self.inner);
            let end = if self.symmetric { self.cols.min(top + R) } else { self.cols };
            for first in (0..end).step_by(C) {
                let (cols, right) = strip::<_, C>(b, first, self.cols, self.inner);
                let sums = tile(simd, left, right, self.inner);
                for r in 0..R {
                    for c in 0..C {
                        out[rows[r].wrapping_mul(self.cols).wrapping_add(cols[c])] = sums[r][c];
                        if self.symmetric {
                            out[cols[c].wrapping_mul(self.cols).wrapping_add(rows[r])] = sums[r][c];
                        }
                    }
                }
            }
        }
    }
}

/// The numbers and the entries of `K` rows from `first` on.
#[inline(always)]
fn strip<V, const K: usize>(matrix: &[V], first: usize, count: usize, length: usize) -> ([usize; K], [&[V]; K]) {
    let (mut numbers, mut rows) = ([0; K], [&matrix[..length]; K]);
    for at in 0..K {
        numbers[at] = (first + at).min(count - 1);
        rows[at] = &matrix[numbers[at] * length..][..length];
    }
    (numbers, rows)
}

#[inline(always)]
fn tile<S: Simd, const R: usize, const C: usize>(
    simd: S,
    left: [&[S::f64s]; R],
    right: [&[S::f64s]; C],
    inner: usize,
) -> [[S::f64s; C]; R] {
    let mut sums = [[simd.splat_f64s(0.0); C]; R];
    for at in 0..inner {
        for (sums, left) in sums.iter_mut().zip(&left) {
            for (sum, right) in sums.iter_mut().zip(&right) {
                *sum = simd.mul_add_e_f64s(left[at], right[at], *sum);
            }
        }
    }
    sums
}
