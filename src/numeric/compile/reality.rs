//! Where a real number is needed, a complex one serves only if its imaginary part is what rounding left of zero.

use rustc_hash::FxHashMap;

use super::{Instruction, Pair, Program, Register};

/// How large that part may be: beside the terms that cancelled in it, and beside the real part.
const SHARE_OF_TERMS: f64 = 1e-11;
const SHARE_OF_VALUE: f64 = 1e-4;

impl Program {
    /// The value where it is real. Elsewhere it is not a number.
    pub fn real(&mut self, a: Pair) -> Register {
        let Some(im) = a.im else { return a.re };
        let residue = norm(self, im);
        let bounds = [(SHARE_OF_TERMS, gross_size(self, im)), (SHARE_OF_VALUE, norm(self, a.re))];
        bounds.into_iter().fold(a.re, |value, (share, size)| {
            let allowed = self.times(share, size);
            self.where_at_most(residue, allowed, value)
        })
    }
}

pub(super) fn norm(program: &mut Program, a: Register) -> Register {
    let square = program.dot(a, a);
    program.root(square)
}

/// The size that the value would have if its last sums did not cancel. A small part that was given as such, beside
/// however large a real one, is thus never taken for rounding.
pub(super) fn gross_size(program: &mut Program, value: Register) -> Register {
    use Instruction::*;
    let is_linear = |this: &Program, register| match this.instruction(register) {
        Window { of, .. } => !matches!(this.instruction(of), Input(_)),
        Add(..) | Scale(..) | ScaleAdd(..) | Transpose(_) | Trace(_) | Diagonal(_) | Pick(..) => true,
        _ => false,
    };
    let mut sizes = FxHashMap::default();
    for register in program.needed(&[value], |register| !is_linear(program, register)) {
        let size = match program.instruction(register) {
            Add(a, b) => program.add(sizes[&a], sizes[&b]),
            Scale(a, b) => program.scale(sizes[&a], sizes[&b]),
            ScaleAdd(a, b, c) => program.push(ScaleAdd(sizes[&a], sizes[&b], sizes[&c]), (1, 1)),
            Dot(a, b) | Product(a, b) => {
                let (a, b) = (norm(program, a), norm(program, b));
                program.scale(a, b)
            }
            step if is_linear(program, register) => sizes[&step.operands()[0]],
            _ => norm(program, register),
        };
        sizes.insert(register, size);
    }
    sizes[&value]
}
