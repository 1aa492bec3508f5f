//! Diagonals, and the products that matrix multiplication does not give. Each is a sum over its entries.

use super::coordinates::tensor;
use super::{Algebra, Index, fresh_selector, sum_over};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::Form;

/// An entry at new indices: the coordinate vectors of its row and its column.
struct Cell {
    row: Form,
    col: Form,
}

impl Cell {
    fn new(algebra: &mut Algebra, shape: &Shape, indices: &mut Vec<Index>) -> Exact<Self> {
        Ok(Self {
            row: fresh_selector(algebra, &shape.rows, indices)?,
            col: fresh_selector(algebra, &shape.cols, indices)?,
        })
    }

    fn of(&self, algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
        let column = algebra.multiply(matrix, &self.col)?;
        algebra.inner(&self.row, &column)
    }

    /// The matrix that has the product of these scalars in this place.
    fn filled(&self, algebra: &mut Algebra, factors: &[Fraction], indices: &[Index]) -> Exact<Form> {
        let unit = algebra.outer(&self.row, &self.col)?;
        let term = factors.iter().try_fold(unit, |term, factor| algebra.scale(&term, factor))?;
        sum_over(algebra, &term, indices)
    }
}

pub fn diagonal_matrix(algebra: &mut Algebra, column: &Form) -> Exact<Form> {
    let mut indices = Vec::new();
    let cell = Cell::new(algebra, &column.shape, &mut indices)?;
    let entry = cell.of(algebra, column)?;
    Cell { col: cell.row.clone(), ..cell }.filled(algebra, &[entry], &indices)
}

pub fn diagonal(algebra: &mut Algebra, matrix: &Form) -> Exact<Form> {
    let mut indices = Vec::new();
    let row = fresh_selector(algebra, &matrix.shape.rows, &mut indices)?;
    let entry = Cell { row: row.clone(), col: row.clone() }.of(algebra, matrix)?;
    Cell { row, col: Fraction::integer(1).into() }.filled(algebra, &[entry], &indices)
}

pub fn hadamard(algebra: &mut Algebra, left: &Form, right: &Form) -> Exact<Form> {
    let mut indices = Vec::new();
    let cell = Cell::new(algebra, &left.shape, &mut indices)?;
    let entries = [cell.of(algebra, left)?, cell.of(algebra, right)?];
    cell.filled(algebra, &entries, &indices)
}

/// With a scalar function applied to each entry.
pub fn mapped(
    algebra: &mut Algebra,
    matrix: &Form,
    function: impl FnOnce(&mut Algebra, Fraction) -> Exact<Form>,
) -> Exact<Form> {
    let mut indices = Vec::new();
    let cell = Cell::new(algebra, &matrix.shape, &mut indices)?;
    let entry = cell.of(algebra, matrix).and_then(|entry| function(algebra, entry))?;
    cell.filled(algebra, &[entry.scalar()], &indices)
}

pub fn kronecker(algebra: &mut Algebra, left: &Form, right: &Form) -> Exact<Form> {
    let mut indices = Vec::new();
    let (outer, inner) =
        (Cell::new(algebra, &left.shape, &mut indices)?, Cell::new(algebra, &right.shape, &mut indices)?);
    let entries = [outer.of(algebra, left)?, inner.of(algebra, right)?];
    Cell { row: tensor(algebra, &[outer.row, inner.row])?, col: tensor(algebra, &[outer.col, inner.col])? }
        .filled(algebra, &entries, &indices)
}

pub fn vectorized(algebra: &mut Algebra, matrix: &Form) -> Exact<Form> {
    let mut indices = Vec::new();
    let cell = Cell::new(algebra, &matrix.shape, &mut indices)?;
    let entry = cell.of(algebra, matrix)?;
    Cell { row: tensor(algebra, &[cell.col, cell.row])?, col: Fraction::integer(1).into() }.filled(
        algebra,
        &[entry],
        &indices,
    )
}

pub fn commutation(algebra: &mut Algebra, shape: &Shape) -> Exact<Form> {
    let mut indices = Vec::new();
    let Cell { row, col } = Cell::new(algebra, shape, &mut indices)?;
    Cell { row: tensor(algebra, &[row.clone(), col.clone()])?, col: tensor(algebra, &[col, row])? }.filled(
        algebra,
        &[],
        &indices,
    )
}

pub fn partial_trace(algebra: &mut Algebra, matrix: &Form, sizes: &[Size; 2], traced: usize) -> Exact<Form> {
    let mut indices = Vec::new();
    let kept = Cell::new(algebra, &Shape::square(&sizes[1 - traced]), &mut indices)?;
    let summed = fresh_selector(algebra, &sizes[traced], &mut indices)?;
    let mut paired = |kept: &Form| {
        let mut factors = [summed.clone(), kept.clone()];
        factors.rotate_left(traced);
        tensor(algebra, &factors)
    };
    let entry = Cell { row: paired(&kept.row)?, col: paired(&kept.col)? }.of(algebra, matrix)?;
    kept.filled(algebra, &[entry], &indices)
}
