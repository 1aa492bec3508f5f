//! The values that a variable can take, by their coordinates in an orthonormal basis.

use std::f64::consts::FRAC_1_SQRT_2;

use itertools::{Itertools, iproduct};

use super::{Compiler, Instruction, Pair, Program, Register, complex};
use crate::model::{Property, SymbolId};
use crate::{Fallible, refuse};

pub(super) struct Basis {
    pub directions: Vec<Pair>,
    pub shape: (usize, usize),
}

/// Over the reals. It is refused if it has more than `most` directions.
pub(super) fn basis(compiler: &mut Compiler, variable: SymbolId, most: usize) -> Fallible<Basis> {
    use Property::*;
    let symbol = compiler.model.symbol(variable);
    let (name, shape) = (&symbol.name.ascii, compiler.shape(&symbol.shape)?);
    // What an entry below the diagonal is of its mirror image, in the real and the imaginary part.
    let mirrors = match symbol.property {
        _ if symbol.members.is_some() => return refuse(format!("the family `{name}` cannot be varied")),
        General => [None, None],
        Symmetric | Positive | Semidefinite => [Some(1.0), Some(-1.0)],
        Skew => [Some(-1.0); 2],
        ComplexSymmetric => [Some(1.0); 2],
        Projection | Position | Orthonormal { .. } | ComplexOrthogonal => {
            return refuse(format!("`{name}` cannot be varied entry by entry"));
        }
    };
    let is_free = |&(part, row, col): &(usize, usize, usize)| match mirrors[part] {
        _ if symbol.is_diagonal && row != col => false,
        Some(mirror) => row < col || row == col && mirror > 0.0,
        None => true,
    };
    let entries = iproduct!(0..=usize::from(symbol.is_complex), 0..shape.0, 0..shape.1);
    let entries = entries.filter(is_free).take(most + 1).collect_vec();
    if !(1..=most).contains(&entries.len()) {
        return refuse(format!("sampling can vary from 1 to {most} free entries, and `{name}` has no such number"));
    }
    let program = &mut compiler.program;
    let direction = |(part, row, col): (usize, usize, usize)| {
        let mut direction = single_entry(program, shape, row, col);
        if let Some(mirror) = mirrors[part].filter(|_| row != col) {
            let image = single_entry(program, shape, col, row);
            let image = program.times(mirror, image);
            let both = program.add(direction, image);
            direction = program.times(FRAC_1_SQRT_2, both);
        }
        if part == 0 { direction.into() } else { Pair { re: program.zeros(shape), im: Some(direction) } }
    };
    Ok(Basis { directions: entries.into_iter().map(direction).collect(), shape })
}

/// One there, and zero elsewhere.
pub(super) fn single_entry(program: &mut Program, (rows, cols): (usize, usize), row: usize, col: usize) -> Register {
    if (rows, cols) == (1, 1) {
        return program.number(1.0);
    }
    let number = program.number((row * cols + col) as f64);
    let unit = program.push(Instruction::Unit(number), (rows * cols, 1));
    program.push(Instruction::Reshape(unit), (rows, cols))
}

/// The value that has this column of coordinates.
pub(super) fn spanned(program: &mut Program, basis: &Basis, coordinates: Pair) -> Pair {
    let rows = basis.directions.iter().map(|&direction| complex::each(program, direction, flattened)).collect_vec();
    let (table, weights) =
        (complex::joined(program, &rows, Program::stacked), complex::transposed(program, coordinates));
    let entries = complex::multiplied(program, weights, table);
    complex::each(program, entries, |program, part| reshaped(program, part, basis.shape))
}

/// All the real numbers of some values, in one row.
pub(super) fn listed(program: &mut Program, values: &[Pair]) -> Register {
    let parts = values.iter().flat_map(|value| [value.re].into_iter().chain(value.im));
    let parts = parts.map(|part| flattened(program, part)).collect_vec();
    program.side_by_side(&parts)
}

fn flattened(program: &mut Program, a: Register) -> Register {
    let (rows, cols) = program.shape(a);
    reshaped(program, a, (1, rows.saturating_mul(cols)))
}

pub(super) fn reshaped(program: &mut Program, a: Register, shape: (usize, usize)) -> Register {
    if program.shape(a) == shape { a } else { program.push(Instruction::Reshape(a), shape) }
}

pub(super) fn column_of(program: &mut Program, numbers: impl IntoIterator<Item = f64>) -> Register {
    let numbers = numbers.into_iter().map(|number| program.number(number)).collect_vec();
    program.stacked(&numbers)
}

/// So many rows from `top` on.
pub(super) fn rows_of(program: &mut Program, of: Register, top: usize, rows: usize) -> Register {
    program.push(Instruction::Window { of, top, left: 0 }, (rows, program.shape(of).1))
}
