//! Means given formulas that are affine in normal variables.
//!
//! Such formulas are `start + slopes e` for standard normal numbers `e`. Given their values, `e` is the shortest
//! solution of that equation, plus the part of a fresh draw that the slopes do not see.

use std::f64::consts::FRAC_1_SQRT_2;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::lower::Context;
use super::{Compiler, Instruction, Pair, Program, Register, Variate, coordinates, expectation, reality};
use crate::model::{Averaged, NodeId};
use crate::{Fallible, refuse};

/// The formulas are evaluated once for each normal number in them.
const MOST_NUMBERS: usize = 400;
/// By this share of their size, the given values may miss those that the formulas can take.
const UNREACHED: f64 = 1e-6;

/// The given formulas as a function of the normal numbers in them. All are columns.
struct Observation {
    draws: Vec<Register>,
    start: Register,
    inverse: Register,
    /// The mean of the numbers, given the values.
    centre: Register,
}

pub(super) fn conditional(
    compiler: &mut Compiler,
    over: &[Averaged],
    body: NodeId,
    given: &[NodeId],
    context: &Context,
) -> Fallible<Pair> {
    let Some(observation) = observation(compiler, over, given, context)? else {
        return expectation::expect(compiler, over, body, context);
    };
    // If the body is affine too, its mean is its value at the mean, which leaves no noise.
    if !compiler.has_expectation(body) {
        let (copy, inside) = fresh_copy(compiler, over, context)?;
        let value = compiler.lower(body, &inside)?;
        if let Some(draws) = normal_draws(&compiler.program, value, copy) {
            let zeros = draws.iter().map(|&draw| (draw, compiler.program.zeros(compiler.program.shape(draw))));
            let mut values = zeros.collect_vec();
            values.extend(split_among(&mut compiler.program, &observation.draws, observation.centre));
            let inside = pinning(compiler, over, &values, context)?;
            return compiler.lower(body, &inside);
        }
    }
    expectation::averaged(compiler, context, |this, context| {
        let (copy, inside) = fresh_copy(this, over, context)?;
        let (seen, program) = (given_values(this, given, &inside)?, &mut this.program);
        let change = program.subtract(seen, observation.start);
        let explained = program.multiply(observation.inverse, change);
        let shift = program.subtract(observation.centre, explained);
        let shifted = split_among(program, &observation.draws, shift).into_iter().map(|(draw, shift)| {
            let fresh = program.push(with_copy(program.instruction(draw), copy), program.shape(draw));
            (draw, program.add(fresh, shift))
        });
        let shifted = shifted.collect_vec();
        let inside = pinning(this, over, &shifted, context)?;
        this.lower(body, &inside)
    })
}

/// Absent if nothing in the formulas is drawn.
fn observation(
    compiler: &mut Compiler,
    over: &[Averaged],
    given: &[NodeId],
    context: &Context,
) -> Fallible<Option<Observation>> {
    let (copy, inside) = fresh_copy(compiler, over, context)?;
    let drawn = given_values(compiler, given, &inside)?;
    let Some(draws) = normal_draws(&compiler.program, drawn.into(), copy) else {
        return refuse("a mean can be sampled only given formulas that are affine in normal variables");
    };
    let shapes = draws.iter().map(|&draw| compiler.program.shape(draw));
    let count = shapes.fold(0usize, |count, (rows, cols)| count.saturating_add(rows.saturating_mul(cols)));
    if count == 0 {
        return Ok(None);
    } else if count > MOST_NUMBERS {
        return refuse(format!("a mean cannot be sampled given formulas in more than {MOST_NUMBERS} normal numbers"));
    }
    let origin = compiler.program.zeros((count, 1));
    let units = (0..count).map(|at| coordinates::single_entry(&mut compiler.program, (count, 1), at, 0)).collect_vec();
    let value = |numbers: Register| {
        let values = split_among(&mut compiler.program, &draws, numbers);
        pinning(compiler, over, &values, context).and_then(|inside| given_values(compiler, given, &inside))
    };
    let values: Vec<_> = [origin].into_iter().chain(units).map(value).try_collect()?;
    let (start, seen, program) = (values[0], given_values(compiler, given, context)?, &mut compiler.program);
    if program.shape(seen) != program.shape(start) {
        return refuse("a given formula is real by its law, but not by its form");
    }
    let slopes = values[1..].iter().map(|&value| program.subtract(value, start)).collect_vec();
    let slopes = program.side_by_side(&slopes);
    let (inverse, change) = (program.pseudo_inverse(slopes), program.subtract(seen, start));
    let centre = program.multiply(inverse, change);
    let reached = program.multiply(slopes, centre);
    let (missed, both) = (program.subtract(change, reached), program.stacked(&[seen, start]));
    let (missed, size) = (reality::norm(program, missed), reality::norm(program, both));
    let allowed = program.times(UNREACHED, size);
    Ok(Some(Observation { draws, start, inverse, centre: program.where_at_most(missed, allowed, centre) }))
}

/// The real numbers of the formulas, in a column. Both parts are there if any value may have two.
fn given_values(compiler: &mut Compiler, given: &[NodeId], context: &Context) -> Fallible<Register> {
    let value = |&node: &NodeId| {
        let value = compiler.pointwise(node, context)?;
        Ok(compiler.program.packed(value, compiler.model.packs_values()).into())
    };
    let values = given.iter().map(value).collect::<Fallible<Vec<_>>>()?;
    let row = coordinates::listed(&mut compiler.program, &values);
    Ok(compiler.program.transpose(row))
}

/// A copy that nothing else draws, and the context of a body on it.
fn fresh_copy(compiler: &mut Compiler, over: &[Averaged], context: &Context) -> Fallible<(usize, Context)> {
    let own = expectation::branched(compiler, context, usize::MAX / 2 + compiler.branches.len());
    Ok((own.copy, expectation::inside(compiler, over, &own)?))
}

/// The context of a body in which each draw like one of these has the value beside it. Later ones win.
fn pinning(
    compiler: &mut Compiler,
    over: &[Averaged],
    values: &[(Register, Register)],
    at: &Context,
) -> Fallible<Context> {
    let (copy, inside) = fresh_copy(compiler, over, at)?;
    compiler
        .pinned
        .extend(values.iter().map(|&(draw, value)| (with_copy(compiler.program.instruction(draw), copy), value)));
    Ok(inside)
}

fn with_copy(mut draw: Instruction, number: usize) -> Instruction {
    if let Instruction::Draw { copy, .. } = &mut draw {
        *copy = number;
    }
    draw
}

/// The draws of this copy, if they are normal and the value is affine in them by its form.
fn normal_draws(program: &Program, value: Pair, own: usize) -> Option<Vec<Register>> {
    use Instruction::*;
    let (mut draws, mut varying) = (Vec::new(), FxHashSet::default());
    for register in program.needed(&[value.re, value.im.unwrap_or(value.re)], |register| !program.is_random(register)) {
        let (step, varies) = (program.instruction(register), |operand| varying.contains(&operand));
        let is_affine = match step {
            Draw { copy, variate, .. } if copy == own => {
                draws.push(register);
                matches!(variate, Variate::Normal | Variate::Circular { .. })
            }
            _ if !step.operands().into_iter().any(varies) => continue,
            Add(..) | Transpose(_) | Trace(_) | PartialTrace { .. } | Window { .. } | Reshape(_) => true,
            Above(..) | Beside(..) | Diagonal(_) | DiagonalMatrix(_) => true,
            Scale(a, b) | ScaleAdd(a, b, _) | Product(a, b) | Dot(a, b) | Hadamard(a, b) | Kronecker(a, b) => {
                !(varies(a) && varies(b))
            }
            Pick(_, number) | Where(number, _) => !varies(number),
            _ => false,
        };
        is_affine.then(|| varying.insert(register))?;
    }
    Some(draws)
}

/// Each draw with the value that it takes from a column of standard numbers.
fn split_among(program: &mut Program, draws: &[Register], numbers: Register) -> Vec<(Register, Register)> {
    let mut top = 0;
    let share = |&draw: &Register| {
        let (rows, cols) = program.shape(draw);
        let own = coordinates::rows_of(program, numbers, top, rows * cols);
        top += rows * cols;
        let value = coordinates::reshaped(program, own, (rows, cols));
        let is_whole = matches!(program.instruction(draw), Instruction::Draw { variate: Variate::Normal, .. });
        (draw, if is_whole { value } else { program.times(FRAC_1_SQRT_2, value) })
    };
    draws.iter().map(share).collect()
}
