//! Positions, entries and blocks. A position is always a `Unit` step, so that a product with it only has to look up.

use itertools::Itertools;

use super::lower::Context;
use super::{Compiler, Instruction, Pair, Program, Register, complex, counts};
use crate::model::{Index, NodeId, Order, Selection};
use crate::{Fallible, refuse};

pub(super) fn unit(compiler: &mut Compiler, index: Index, size: usize, context: &Context) -> Fallible<Register> {
    let Some(at) = counts::position(compiler, index, context).filter(|&at| at < size) else {
        return refuse("there is no such entry at these dimensions");
    };
    let number = compiler.program.number(at as f64);
    Ok(compiler.program.push(Instruction::Unit(number), (size, 1)))
}

pub(super) fn entry(
    compiler: &mut Compiler,
    of: NodeId,
    row: Option<NodeId>,
    col: Option<NodeId>,
    context: &Context,
) -> Fallible<Pair> {
    let mut entry = compiler.lower(of, context)?;
    let mut number = |position: Option<NodeId>| position.map(|at| coordinate(compiler, at, context)).transpose();
    let (row, col) = (number(row)?, number(col)?);
    if let Some(row) = row {
        entry = entry.map(|part| compiler.program.row(part, row));
    }
    Ok(col.map_or(entry, |col| entry.map(|part| compiler.program.column(part, col))))
}

pub(super) fn when(
    compiler: &mut Compiler,
    (left, order, right): (NodeId, Order, NodeId),
    body: NodeId,
    context: &Context,
) -> Fallible<Pair> {
    let (left, right) = (coordinate(compiler, left, context)?, coordinate(compiler, right, context)?);
    let shape = compiler.shape(&compiler.model.node(body).shape)?;
    let holds = |(left, right)| match order {
        Order::Equal => left == right,
        Order::Unequal => left != right,
        Order::Before => left < right,
    };
    match compiler.program.literal(left).zip(compiler.program.literal(right)).map(holds) {
        Some(true) => compiler.lower(body, context),
        Some(false) => Ok(compiler.program.zeros(shape).into()),
        None => {
            let (body, gap) = (compiler.lower(body, context)?, compiler.program.subtract(right, left));
            let gap = if order == Order::Before { gap } else { compiler.program.scale(gap, gap) };
            let one = (order == Order::Equal).then(|| compiler.program.number(1.0));
            let gap = one.map_or(gap, |one| compiler.program.subtract(one, gap));
            Ok(body.map(|part| compiler.program.push(Instruction::Where(gap, part), shape)))
        }
    }
}

/// The number of a position, from 0.
fn coordinate(compiler: &mut Compiler, position: NodeId, context: &Context) -> Fallible<Register> {
    let position = compiler.real(position, context)?;
    Ok(compiler
        .program
        .located(position)
        .unwrap_or_else(|| compiler.program.push(Instruction::Locate(position), (1, 1))))
}

pub(super) fn blocks(compiler: &mut Compiler, rows: &[Vec<NodeId>], context: &Context) -> Fallible<Pair> {
    let row = |row: &Vec<NodeId>| {
        let blocks: Vec<_> = row.iter().map(|&block| compiler.lower(block, context)).try_collect()?;
        Ok(complex::joined(&mut compiler.program, &blocks, Program::side_by_side))
    };
    let rows = rows.iter().map(row).collect::<Fallible<Vec<_>>>()?;
    Ok(complex::joined(&mut compiler.program, &rows, Program::stacked))
}

/// A member at a position is looked up in the table of all, so the others need not even exist.
pub(super) fn selected(
    compiler: &mut Compiler,
    selection: &Selection,
    count: usize,
    context: &Context,
) -> Fallible<Pair> {
    compiler.reserve(count)?;
    let number = coordinate(compiler, selection.position, context)?;
    let member = |at| compiler.lower(selection.term, &context.at(selection.index, at));
    let members: Vec<_> = (0..count).map(member).try_collect()?;
    let table = complex::joined(&mut compiler.program, &members, Program::stacked);
    Ok(table.map(|part| compiler.program.push(Instruction::Pick(part, number), compiler.program.shape(members[0].re))))
}

impl Program {
    /// The number of a position, or those of the columns of a permutation.
    pub(super) fn located(&self, position: Register) -> Option<Register> {
        if let Instruction::Unit(number) = self.instruction(position) { Some(number) } else { None }
    }

    pub(super) fn literal(&self, register: Register) -> Option<f64> {
        if let Instruction::Constant(bits) = self.instruction(register) { Some(f64::from_bits(bits)) } else { None }
    }

    /// The rows with these numbers, from 0.
    pub(super) fn row(&mut self, of: Register, number: Register) -> Register {
        let shape = (self.shape(number).0, self.shape(of).1);
        match (self.literal(number), self.located(of).and_then(|other| self.literal(other))) {
            (Some(at), Some(other)) => self.number(f64::from(at == other)),
            (Some(at), None) => self.push(Instruction::Window { of, top: at as usize, left: 0 }, shape),
            (None, Some(_)) if shape == (1, 1) => {
                let (position, other) = (self.push(Instruction::Unit(number), self.shape(of)), self.located(of));
                self.row(position, other.unwrap_or(number))
            }
            (None, _) => self.push(Instruction::Pick(of, number), shape),
        }
    }

    pub(super) fn column(&mut self, of: Register, number: Register) -> Register {
        if let Some(at) = self.literal(number) {
            return self.push(Instruction::Window { of, top: 0, left: at as usize }, (self.shape(of).0, 1));
        }
        let turned = self.transpose(of);
        let row = self.row(turned, number);
        self.transpose(row)
    }

    /// In a balanced tree, so that no entry is copied often.
    pub(super) fn stacked(&mut self, blocks: &[Register]) -> Register {
        let above = |a, b| self.push(Instruction::Above(a, b), (self.shape(a).0 + self.shape(b).0, self.shape(a).1));
        blocks.iter().copied().tree_reduce(above).expect("there is a block")
    }

    pub(super) fn side_by_side(&mut self, blocks: &[Register]) -> Register {
        let beside = |a, b| self.push(Instruction::Beside(a, b), (self.shape(a).0, self.shape(a).1 + self.shape(b).1));
        blocks.iter().copied().tree_reduce(beside).expect("there is a block")
    }

    pub(super) fn vectorized(&mut self, a: Register) -> Register {
        let ((rows, cols), turned) = (self.shape(a), self.transpose(a));
        self.push(Instruction::Reshape(turned), (rows.saturating_mul(cols), 1))
    }
}
