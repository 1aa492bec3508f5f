//! The steps that depend on a position, which differs from lane to lane.

use pulp::Simd;

use super::kernel::Step;
use super::machine::Machine;
use crate::compile::Instruction;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn by_position<S: Simd>(&self, step: &Step, out: &mut [f64]) {
        let lanes = S::F64_LANES;
        for (block, out) in out.chunks_exact_mut(lanes * step.result.entries()).enumerate() {
            let operand = |number: usize| {
                let length = lanes * step.operands[number].entries();
                &self.numbers(step.operands[number])[block * length..][..length]
            };
            match step.instruction {
                Instruction::Unit(_) => units(out, operand(0), lanes),
                Instruction::Pick(..) => pick(out, operand(0), operand(1), lanes),
                Instruction::Where(..) => mask(out, operand(0), operand(1)),
                _ => locate(out, operand(0)),
            }
        }
    }
}

/// A perturbed run moves whole numbers too.
#[inline(always)]
fn nearest(number: f64) -> Option<usize> {
    (!number.is_nan()).then_some((number + 0.5) as u32 as usize)
}

#[inline(always)]
fn units(out: &mut [f64], numbers: &[f64], lanes: usize) {
    out.fill(0.0);
    for (place, &number) in numbers.iter().enumerate() {
        match nearest(number) {
            Some(row) => out[row * numbers.len() + place] = 1.0,
            None => out[place % lanes..].iter_mut().step_by(lanes).for_each(|entry| *entry = f64::NAN),
        }
    }
}

#[inline(always)]
fn pick(out: &mut [f64], table: &[f64], numbers: &[f64], lanes: usize) {
    let length = out.len() / numbers.len() * lanes;
    for (out, numbers) in out.chunks_exact_mut(length).zip(numbers.chunks_exact(lanes)) {
        for (lane, &number) in numbers.iter().enumerate() {
            let places = out.chunks_exact_mut(lanes);
            match nearest(number) {
                Some(at) => {
                    let picked = table[at * length..][..length].chunks_exact(lanes);
                    places.zip(picked).for_each(|(place, entry)| place[lane] = entry[lane]);
                }
                None => places.for_each(|place| place[lane] = f64::NAN),
            }
        }
    }
}

#[inline(always)]
fn mask(out: &mut [f64], conditions: &[f64], values: &[f64]) {
    for ((out, value), condition) in out.iter_mut().zip(values).zip(conditions.iter().cycle()) {
        *out = if *condition > 0.5 { *value } else { 0.0 * condition.abs() };
    }
}

fn locate(out: &mut [f64], position: &[f64]) {
    let lanes = out.len();
    for (lane, out) in out.iter_mut().enumerate() {
        let at = position[lane..].iter().step_by(lanes).position(|&entry| entry > 0.5);
        *out = at.map_or(f64::NAN, |at| at as f64);
    }
}
