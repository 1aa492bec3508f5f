//! The functions of one argument.

use super::lower::Context;
use super::{Compiler, Function, Instruction, Pair, Program, Register, complex, reality};
use crate::Fallible;
use crate::model::{self, NodeId, Op};

/// Terms of this size may cancel to what a `Step` still tells from rounding.
const LARGEST_UNSCALED: f64 = 1e3;

pub(super) fn applied(
    compiler: &mut Compiler,
    function: model::Function,
    of: NodeId,
    context: &Context,
) -> Fallible<Pair> {
    use model::Function::*;
    // A determinant overflows long before its logarithm does.
    if let (Log, &Op::Apply(Determinant, matrix)) = (function, &compiler.model.node(of).op) {
        return compiler.pointwise(matrix, context).map(|matrix| determinant(&mut compiler.program, matrix, true));
    }
    let (argument, program) = (compiler.pointwise(of, context)?, &mut compiler.program);
    let mut of_real = |step: &dyn Fn(&mut Program, Register) -> Register| {
        let real = program.real(argument);
        Pair::from(step(program, real))
    };
    Ok(match function {
        Log => of_real(&|program, a| program.apply(Function::Log, a)),
        Relu => of_real(&rectified),
        Sign => of_real(&sign),
        Step => of_real(&self::step),
        Exp => complex::exponential(program, argument),
        Abs => complex::modulus(program, argument).into(),
        Determinant => determinant(program, argument, false),
        OpNorm => complex::largest_singular_value(program, argument).into(),
        _ => of_real(&|program, a| program.apply(Function::Special(function), a)),
    })
}

fn determinant(program: &mut Program, a: Pair, is_logarithm: bool) -> Pair {
    if program.shape(a.re) == (1, 1) && !is_logarithm {
        return a;
    }
    let is_complex = a.im.is_some();
    let (matrix, has_parts) = (program.packed(a, is_complex), is_complex && !is_logarithm);
    let step = Instruction::Determinant { matrix, is_logarithm };
    let value = program.push(step, (1 + usize::from(has_parts), 1));
    complex::unpacked(program, value, has_parts)
}

fn step(program: &mut Program, a: Register) -> Register {
    let argument = if program.facts(a).whole {
        // Integers are often zero, which would count as decided by rounding.
        let ones = program.ones(program.shape(a));
        let half = program.times(0.5, ones);
        program.subtract(a, half)
    } else {
        let (size, one) = (reality::gross_size(program, a), program.number(1.0));
        let excess = program.times(LARGEST_UNSCALED.recip(), size);
        let unit = program.add(one, excess);
        let factor = program.inverse(unit);
        program.scale(factor, a)
    };
    program.apply(Function::Step, argument)
}

fn sign(program: &mut Program, a: Register) -> Register {
    let negated = program.times(-1.0, a);
    let (above, below) = (step(program, a), step(program, negated));
    program.subtract(above, below)
}

/// It is continuous, so a step that rounding decides does no harm.
pub(super) fn rectified(program: &mut Program, a: Register) -> Register {
    let step = program.apply(Function::Step, a);
    program.push(Instruction::Hadamard(step, a), program.shape(a))
}
