//! The functions of one argument.

use super::lower::Context;
use super::{Compiler, Function, Instruction, Pair, Program, Register};
use crate::model::{self, NodeId, Op};
use crate::numeric::Fallible;

/// Terms of this size may cancel to what a `Step` still tells from rounding.
const LARGEST_UNSCALED: f64 = 1e3;

impl Compiler<'_> {
    pub(super) fn applied(&mut self, function: model::Function, of: NodeId, context: &Context) -> Fallible<Pair> {
        use model::Function::*;
        // A determinant overflows long before its logarithm does.
        if let (Log, &Op::Apply(Determinant, matrix)) = (function, &self.model.node(of).op) {
            return self.pointwise(matrix, context).map(|matrix| self.program.determinant(matrix, true));
        }
        let (argument, program) = (self.pointwise(of, context)?, &mut self.program);
        let mut of_real = |step: &dyn Fn(&mut Program, Register) -> Register| {
            let real = program.real(argument);
            Pair::from(step(program, real))
        };
        Ok(match function {
            Log => of_real(&|program, a| program.apply(Function::Log, a)),
            Relu => of_real(&Program::rectified),
            Sign => of_real(&Program::sign),
            Step => of_real(&Program::step),
            Exp => program.exponential(argument),
            Abs => program.modulus(argument).into(),
            Determinant => program.determinant(argument, false),
            OpNorm => program.largest_singular_value(argument).into(),
            _ => of_real(&|program, a| program.apply(Function::Special(function), a)),
        })
    }
}

impl Program {
    fn determinant(&mut self, a: Pair, is_logarithm: bool) -> Pair {
        if self.shape(a.re) == (1, 1) && !is_logarithm {
            return a;
        }
        let is_complex = a.im.is_some();
        let (matrix, has_parts) = (self.packed(a, is_complex), is_complex && !is_logarithm);
        let step = Instruction::Determinant { matrix, is_logarithm };
        let value = self.push(step, (1 + usize::from(has_parts), 1));
        self.unpacked(value, has_parts)
    }

    fn step(&mut self, a: Register) -> Register {
        let argument = if self.facts(a).whole {
            // Integers are often zero, which would count as decided by rounding.
            let ones = self.ones(self.shape(a));
            let half = self.times(0.5, ones);
            self.subtract(a, half)
        } else {
            let (size, one) = (self.gross_size(a), self.number(1.0));
            let excess = self.times(LARGEST_UNSCALED.recip(), size);
            let unit = self.add(one, excess);
            let factor = self.inverse(unit);
            self.scale(factor, a)
        };
        self.apply(Function::Step, argument)
    }

    fn sign(&mut self, a: Register) -> Register {
        let negated = self.times(-1.0, a);
        let (above, below) = (self.step(a), self.step(negated));
        self.subtract(above, below)
    }

    /// It is continuous, so a step that rounding decides does no harm.
    pub(super) fn rectified(&mut self, a: Register) -> Register {
        let step = self.apply(Function::Step, a);
        self.push(Instruction::Hadamard(step, a), self.shape(a))
    }
}
