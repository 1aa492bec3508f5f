//! Complex arithmetic on pairs of real registers. A pair without an imaginary part takes just the real steps.

use super::{Function, Instruction, Program, Rank, Register};
use crate::point::Parts;

pub type Pair = Parts<Register>;

/// From this size on, three real products and their sums are cheaper than four.
const LEAST_FOR_THREE_PRODUCTS: usize = 12;

impl Program {
    /// As one array: if it is to be complex, with the imaginary part below the real one.
    pub fn packed(&mut self, a: Pair, is_complex: bool) -> Register {
        if !is_complex {
            return self.real(a);
        }
        let im = imaginary_part(self, a);
        self.stacked(&[a.re, im])
    }

    /// The real matrix that multiplies as the complex one does. Its transpose stands for the adjoint.
    pub fn embedded(&mut self, a: Pair) -> Register {
        let im = imaginary_part(self, a);
        let negated = negated(self, im);
        let rows = [self.side_by_side(&[a.re, negated]), self.side_by_side(&[im, a.re])];
        self.stacked(&rows)
    }
}

pub(super) fn is_random_pair(program: &Program, a: Pair) -> bool {
    program.is_random(a.re) || a.im.is_some_and(|im| program.is_random(im))
}

/// For a step that is linear over the reals.
pub(super) fn each(program: &mut Program, a: Pair, mut step: impl FnMut(&mut Program, Register) -> Register) -> Pair {
    a.map(|part| step(program, part))
}

/// The same with many operands.
pub(super) fn joined(program: &mut Program, pairs: &[Pair], step: fn(&mut Program, &[Register]) -> Register) -> Pair {
    let re = step(program, &pairs.iter().map(|pair| pair.re).collect::<Vec<_>>());
    let im = pairs.iter().any(|pair| pair.im.is_some()).then(|| {
        let parts: Vec<_> = pairs.iter().map(|&pair| imaginary_part(program, pair)).collect();
        step(program, &parts)
    });
    Pair { re, im }
}

pub(super) fn imaginary_part(program: &mut Program, a: Pair) -> Register {
    a.im.unwrap_or_else(|| program.zeros(program.shape(a.re)))
}

pub(super) fn unpacked(program: &mut Program, of: Register, is_complex: bool) -> Pair {
    if is_complex { first_blocks(program, of, program.shape(of).1) } else { of.into() }
}

fn first_blocks(program: &mut Program, of: Register, cols: usize) -> Pair {
    let rows = program.shape(of).0 / 2;
    let [re, im] = [0, rows].map(|top| program.push(Instruction::Window { of, top, left: 0 }, (rows, cols)));
    Pair { re, im: Some(im) }
}

/// A function of matrices that commutes with the embedding.
fn through_embedding(program: &mut Program, a: Pair, function: fn(&mut Program, Register) -> Register) -> Pair {
    let (embedded, rank) = (program.embedded(a), program.rank_of(a));
    program.set_rank(embedded.into(), Rank { most: 2 * rank.most, ..rank });
    let result = function(program, embedded);
    let result = first_blocks(program, result, program.shape(result).1 / 2);
    program.set_rank(result, rank)
}

/// Whether the register is a negation, and its operand. The sign is kept outside, where a sum takes it up at no cost.
fn unsigned(program: &Program, a: Register) -> (bool, Register) {
    match program.instruction(a) {
        Instruction::Scale(factor, inner) if program.literal(factor) == Some(-1.0) => (true, inner),
        _ => (false, a),
    }
}

fn negated(program: &mut Program, a: Register) -> Register {
    match (unsigned(program, a), program.number(-1.0)) {
        ((true, inner), _) => inner,
        (_, minus) => program.push(Instruction::Scale(minus, a), program.shape(a)),
    }
}

pub(super) fn conjugate(program: &mut Program, a: Pair) -> Pair {
    let conjugate = Pair { im: a.im.map(|im| negated(program, im)), ..a };
    keeping_rank(program, conjugate, a)
}

pub(super) fn transposed(program: &mut Program, a: Pair) -> Pair {
    let re = program.transpose(a.re);
    let im = a.im.map(|im| match unsigned(program, im) {
        _ if program.facts(im).skew => negated(program, im),
        (true, inner) => {
            let turned = program.transpose(inner);
            negated(program, turned)
        }
        _ => program.transpose(im),
    });
    keeping_rank(program, Pair { re, im }, a)
}

pub(super) fn adjoint(program: &mut Program, a: Pair) -> Pair {
    let conjugate = conjugate(program, a);
    transposed(program, conjugate)
}

fn keeping_rank(program: &mut Program, result: Pair, operand: Pair) -> Pair {
    if result.im.is_some() { program.set_rank(result, program.rank_of(operand)) } else { result }
}

fn is_hermitian(program: &Program, a: Pair) -> bool {
    program.facts(a.re).symmetric && a.im.is_none_or(|im| program.facts(im).skew)
}

/// Notes that the value is Hermitian, which spares its transposes and half of its square.
pub(super) fn hermitian(program: &mut Program, a: Pair) -> Pair {
    match a.im {
        Some(im) if program.shape(im) != (1, 1) => {
            program.mark_hermitian(a.re, im);
            a
        }
        _ => a.re.into(),
    }
}

pub(super) fn sum(program: &mut Program, a: Pair, b: Pair) -> Pair {
    let re = program.add(a.re, b.re);
    let Some(im) = a.im.into_iter().chain(b.im).reduce(|a, b| program.add(a, b)) else { return re.into() };
    let (rows, cols) = program.shape(re);
    program.set_rank(Pair { re, im: Some(im) }, program.rank_of(a).plus(program.rank_of(b), rows.min(cols)))
}

pub(super) fn difference(program: &mut Program, a: Pair, b: Pair) -> Pair {
    let negated = multiple(program, -1.0, b);
    sum(program, a, negated)
}

pub(super) fn multiple(program: &mut Program, factor: f64, a: Pair) -> Pair {
    let factor = program.number(factor);
    scaled(program, factor.into(), a)
}

/// For a step that is linear in each of two operands.
pub(super) fn bilinear(
    program: &mut Program,
    a: Pair,
    b: Pair,
    step: impl Fn(&mut Program, Register, Register) -> Register,
) -> Pair {
    if a.im.or(b.im).is_none() {
        return step(program, a.re, b.re).into();
    }
    let mut term = |a: Option<Register>, b: Option<Register>, is_negative: bool| {
        let (a, b) = (unsigned(program, a?), unsigned(program, b?));
        let term = step(program, a.1, b.1);
        Some(if is_negative ^ a.0 ^ b.0 { negated(program, term) } else { term })
    };
    let re = [term(Some(a.re), Some(b.re), false), term(a.im, b.im, true)];
    let im = [term(Some(a.re), b.im, false), term(a.im, Some(b.re), false)];
    let [re, im] = [re, im].map(|terms| terms.into_iter().flatten().reduce(|a, b| program.add(a, b)));
    Pair { re: re.expect("both have a real part"), im }
}

pub(super) fn scaled(program: &mut Program, factor: Pair, a: Pair) -> Pair {
    let scaled = bilinear(program, factor, a, Program::scale);
    if scaled.im.is_none() {
        return scaled;
    }
    let rank = program.rank_of(a);
    program.set_rank(scaled, Rank { reached: rank.reached && program.rank_of(factor).reached, ..rank })
}

pub(super) fn multiplied(program: &mut Program, left: Pair, right: Pair) -> Pair {
    if left.im.or(right.im).is_none() {
        return program.multiply(left.re, right.re).into();
    }
    let (turned, (rows, inner)) = (transposed(program, right), program.shape(left.re));
    let is_gram = conjugate(program, left) == turned;
    let is_large = rows.min(inner).min(program.shape(turned.re).0) >= LEAST_FOR_THREE_PRODUCTS;
    let product = match left.im.zip(turned.im) {
        Some((im, _)) if is_gram => gram(program, left.re, im, is_large),
        Some((b, d)) if is_large => by_three_products(program, [left.re, b], [turned.re, d]),
        _ => bilinear(program, left, turned, by_rows),
    };
    match product.im {
        Some(_) => program.set_rank(product, program.rank_of(left).times(program.rank_of(right))),
        None => product,
    }
}

/// `left right'`.
fn by_rows(program: &mut Program, left: Register, right: Register) -> Register {
    let right = program.transpose(right);
    program.multiply(left, right)
}

/// `a + i b` times its adjoint.
fn gram(program: &mut Program, a: Register, b: Register, is_large: bool) -> Pair {
    let (is_negative, unsigned) = unsigned(program, b);
    let mixed = by_rows(program, unsigned, a);
    let turned = program.transpose(mixed);
    let re = if is_large {
        let (sum, both) = (program.add(a, unsigned), program.add(mixed, turned));
        let square = by_rows(program, sum, sum);
        program.subtract(square, both)
    } else {
        let (first, second) = (by_rows(program, a, a), by_rows(program, unsigned, unsigned));
        program.add(first, second)
    };
    let im = if is_negative { program.subtract(turned, mixed) } else { program.subtract(mixed, turned) };
    hermitian(program, Pair { re, im: Some(im) })
}

/// Gauss's way to `(a + i b) (c + i d)'`, with the plain transpose.
fn by_three_products(program: &mut Program, [a, b]: [Register; 2], [c, d]: [Register; 2]) -> Pair {
    let (left, rising, falling) = (program.add(a, b), program.add(c, d), program.subtract(d, c));
    let (shared, first, second) =
        (by_rows(program, left, c), by_rows(program, b, rising), by_rows(program, a, falling));
    Pair { re: program.subtract(shared, first), im: Some(program.add(shared, second)) }
}

pub(super) fn trace(program: &mut Program, a: Pair) -> Pair {
    let a = Pair { im: a.im.filter(|&im| !program.facts(im).skew), ..a };
    each(program, a, |this, part| this.push(Instruction::Trace(part), (1, 1)))
}

pub(super) fn trace_of_product(program: &mut Program, left: Pair, right: Pair) -> Pair {
    let turned = transposed(program, right);
    let is_real = conjugate(program, left) == turned || is_hermitian(program, left) && is_hermitian(program, right);
    let trace = bilinear(program, left, turned, Program::dot);
    if is_real { trace.re.into() } else { trace }
}

pub(super) fn power(program: &mut Program, base: Pair, exponent: u32) -> Pair {
    match exponent {
        0 => program.push(Instruction::Identity, program.shape(base.re)).into(),
        1 => base,
        _ => {
            let half = power(program, base, exponent / 2);
            let square = multiplied(program, half, half);
            let power = if exponent.is_multiple_of(2) { square } else { multiplied(program, square, base) };
            if is_hermitian(program, base) { hermitian(program, power) } else { power }
        }
    }
}

pub(super) fn inverted(program: &mut Program, a: Pair) -> Pair {
    let size = program.shape(a.re).0;
    let inverse = if a.im.is_none() {
        return program.inverse(a.re).into();
    } else if size == 1 {
        // The squared modulus could overflow.
        let (modulus, conjugate) = (modulus(program, a), conjugate(program, a));
        let reciprocal = program.inverse(modulus).into();
        let phase = scaled(program, reciprocal, conjugate);
        scaled(program, reciprocal, phase)
    } else {
        let (matrix, is_hermitian) = (program.packed(a, true), is_hermitian(program, a));
        let inverse = program.push(Instruction::ComplexInverse { matrix, is_hermitian }, (2 * size, size));
        let inverse = unpacked(program, inverse, true);
        if is_hermitian { hermitian(program, inverse) } else { inverse }
    };
    program.set_rank(inverse, Rank { most: size, reached: true })
}

pub(super) fn pseudo_inverted(program: &mut Program, a: Pair) -> Pair {
    if a.im.is_some() {
        through_embedding(program, a, Program::pseudo_inverse)
    } else {
        program.pseudo_inverse(a.re).into()
    }
}

/// Of a real number, or of a matrix that is positive semidefinite by its form.
pub(super) fn square_root(program: &mut Program, a: Pair) -> Pair {
    if a.im.is_none() || program.shape(a.re) == (1, 1) {
        let real = program.real(a);
        return program.root(real).into();
    }
    let root = through_embedding(program, a, Program::root);
    hermitian(program, root)
}

pub(super) fn largest_singular_value(program: &mut Program, a: Pair) -> Register {
    let matrix = if a.im.is_some() { program.embedded(a) } else { a.re };
    program.operator_norm(matrix)
}

pub(super) fn modulus(program: &mut Program, a: Pair) -> Register {
    match a.im {
        Some(im) => program.push(Instruction::Modulus(a.re, im), program.shape(im)),
        None => program.apply(Function::Abs, a.re),
    }
}

pub(super) fn exponential(program: &mut Program, a: Pair) -> Pair {
    let modulus = program.apply(Function::Exp, a.re).into();
    let Some(angle) = a.im else { return modulus };
    let phase = Pair { re: program.apply(Function::Cosine, angle), im: Some(program.apply(Function::Sine, angle)) };
    scaled(program, modulus, phase)
}

/// The parts are averaged as one array, so that one which is all rounding is not taken to have tails.
pub(super) fn mean_of_pair(program: &mut Program, a: Pair) -> Pair {
    if !is_random_pair(program, a) {
        return a;
    }
    let packed = program.packed(a, a.im.is_some());
    let mean = program.mean(packed);
    unpacked(program, mean, a.im.is_some())
}
