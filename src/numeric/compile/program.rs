//! A straight-line program on matrices of known sizes. Equal steps are one step.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::facts::Facts;
use super::{Function, Instruction, Pair, Rank, Register, Source, complex, facts};

#[derive(Debug, Default)]
pub struct Program {
    steps: IndexSet<(Instruction, (usize, usize)), FxBuildHasher>,
    facts: Vec<Facts>,
    /// The ranks of complex matrices, which do not follow from those of their parts.
    ranks: FxHashMap<Pair, Rank>,
}

impl Program {
    pub fn length(&self) -> usize {
        self.facts.len()
    }

    pub fn instruction(&self, register: Register) -> Instruction {
        self.steps[register.0].0
    }

    pub fn shape(&self, register: Register) -> (usize, usize) {
        self.steps[register.0].1
    }

    pub fn facts(&self, register: Register) -> Facts {
        self.facts[register.0]
    }

    pub fn is_random(&self, register: Register) -> bool {
        self.facts(register).first_copy.is_some()
    }

    /// The steps that `roots` need, in order, without looking behind those at which to `stop`.
    pub fn needed(&self, roots: &[Register], stop: impl Fn(Register) -> bool) -> Vec<Register> {
        let (mut seen, mut pending) = (vec![false; self.length()], roots.to_vec());
        while let Some(register) = pending.pop() {
            if !std::mem::replace(&mut seen[register.0], true) && !stop(register) {
                pending.extend(self.instruction(register).operands());
            }
        }
        (0..seen.len()).filter(|&at| seen[at]).map(Register).collect()
    }

    pub(super) fn push(&mut self, instruction: Instruction, shape: (usize, usize)) -> Register {
        let (at, new) = self.steps.insert_full((instruction, shape));
        if new {
            self.facts.push(facts::infer(self, instruction, shape));
        }
        Register(at)
    }

    /// The highest degree of any step.
    pub fn degree(&self) -> u32 {
        self.facts.iter().map(|facts| facts.degree).max().unwrap_or(0)
    }

    /// Whether some pseudo-inverse has a rank that only its singular values tell.
    pub fn has_numerical_rank(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.0, Instruction::PseudoInverse { rank, .. } if !rank.reached))
    }

    pub fn rank_of(&self, a: Pair) -> Rank {
        let (rows, cols) = self.shape(a.re);
        match a.im {
            None => self.facts(a.re).rank,
            Some(_) => self.ranks.get(&a).copied().unwrap_or(Rank { most: rows.min(cols), reached: false }),
        }
    }

    pub(super) fn set_rank(&mut self, a: Pair, rank: Rank) -> Pair {
        match a.im {
            None => self.facts[a.re.0].rank = rank,
            Some(_) => drop(self.ranks.insert(a, rank)),
        }
        a
    }

    pub(super) fn with_full_rank(&mut self, a: Pair, reached: bool) -> Pair {
        let (rows, cols) = self.shape(a.re);
        self.set_rank(a, Rank { most: rows.min(cols), reached })
    }

    pub(super) fn input(
        &mut self,
        source: Source,
        (rows, cols): (usize, usize),
        is_packed: bool,
        is_inexact: bool,
    ) -> Pair {
        let input = self.push(Instruction::Input(source), (rows << u8::from(is_packed), cols));
        self.facts[input.0].is_inexact_input = is_inexact;
        complex::unpacked(self, input, is_packed)
    }

    pub(super) fn mark_hermitian(&mut self, re: Register, im: Register) {
        self.facts[re.0].symmetric = true;
        self.facts[im.0].skew = true;
    }

    pub(super) fn mark_heavy_tailed(&mut self, register: Register) {
        self.facts[register.0].heavy_tailed = true;
    }

    pub fn number(&mut self, value: f64) -> Register {
        self.push(Instruction::Constant(value.to_bits()), (1, 1))
    }

    pub(super) fn ones(&mut self, shape: (usize, usize)) -> Register {
        self.push(Instruction::Constant(1f64.to_bits()), shape)
    }

    pub(super) fn zeros(&mut self, shape: (usize, usize)) -> Register {
        self.push(Instruction::Constant(0), shape)
    }

    pub fn mean(&mut self, a: Register) -> Register {
        if self.is_random(a) { self.push(Instruction::Mean(a), self.shape(a)) } else { a }
    }

    pub(super) fn add(&mut self, a: Register, b: Register) -> Register {
        let instruction = match (self.instruction(a), self.instruction(b)) {
            // A product with a tail of its own stays a step, so that this is measured.
            _ if self.facts(a).heavy_tailed || self.facts(b).heavy_tailed => Instruction::Add(a, b),
            (_, Instruction::Scale(factor, b)) if self.is_random(b) => Instruction::ScaleAdd(factor, b, a),
            (Instruction::Scale(factor, a), _) if self.is_random(a) => Instruction::ScaleAdd(factor, a, b),
            _ => Instruction::Add(a, b),
        };
        self.push(instruction, self.shape(a))
    }

    pub fn subtract(&mut self, a: Register, b: Register) -> Register {
        let negated = self.times(-1.0, b);
        self.add(a, negated)
    }

    pub(super) fn scale(&mut self, factor: Register, a: Register) -> Register {
        let instruction = match self.instruction(a) {
            Instruction::Scale(inner, a) if self.shape(a) != (1, 1) => Instruction::Scale(self.scale(factor, inner), a),
            _ => Instruction::Scale(factor, a),
        };
        self.push(instruction, self.shape(a))
    }

    pub(super) fn times(&mut self, factor: f64, a: Register) -> Register {
        let factor = self.number(factor);
        self.scale(factor, a)
    }

    /// So many strides from a start.
    pub(super) fn offset(&mut self, start: Register, strides: f64, stride: Register) -> Register {
        let offset = self.times(strides, stride);
        self.add(start, offset)
    }

    pub fn transpose(&mut self, a: Register) -> Register {
        let (rows, cols) = self.shape(a);
        match self.instruction(a) {
            Instruction::Transpose(original) => original,
            _ if self.facts(a).symmetric || (rows, cols) == (1, 1) => a,
            _ => self.push(Instruction::Transpose(a), (cols, rows)),
        }
    }

    pub(super) fn multiply(&mut self, left: Register, right: Register) -> Register {
        if let Some(number) = self.located(right) {
            let is_inner = self.shape(left).0 == 1 && self.shape(right).1 == 1;
            return if is_inner { self.dot(left, right) } else { self.column(left, number) };
        }
        if let Instruction::Transpose(position) = self.instruction(left)
            && let Some(number) = self.located(position)
        {
            return self.row(right, number);
        }
        let right = self.transpose(right);
        match (self.shape(left).0, self.shape(right).0) {
            (1, 1) => self.dot(left, right),
            shape => self.push(Instruction::Product(left, right), shape),
        }
    }

    pub(super) fn dot(&mut self, a: Register, b: Register) -> Register {
        // A row and a column lie in memory alike, so neither needs turning.
        let unturned = |register| match self.instruction(register) {
            Instruction::Transpose(vector) if matches!(self.shape(vector), (1, _) | (_, 1)) => vector,
            _ => register,
        };
        let (a, b) = (unturned(a), unturned(b));
        let mut pairs = [(a, b), (b, a)].into_iter().filter(|pair| self.shape(pair.0).1 == 1);
        match pairs.find_map(|(position, other)| Some((self.located(position)?, other))) {
            Some((number, other)) if self.shape(other).1 == 1 => self.row(other, number),
            Some((number, other)) => self.column(other, number),
            None => self.push(Instruction::Dot(a, b), (1, 1)),
        }
    }

    pub(super) fn apply(&mut self, function: Function, a: Register) -> Register {
        self.push(Instruction::Apply(function, a), self.shape(a))
    }

    /// The value, but not a number where the guard is not finite.
    pub(super) fn where_defined(&mut self, guard: Register, value: Register) -> Register {
        let (nothing, one) = (self.times(0.0, guard), self.number(1.0));
        let factor = self.add(one, nothing);
        self.scale(factor, value)
    }

    /// The value, but not a number where a size is beyond what is allowed.
    pub(super) fn where_at_most(&mut self, size: Register, allowed: Register, value: Register) -> Register {
        let room = self.subtract(allowed, size);
        let guard = self.apply(Function::SignGuard, room);
        self.scale(guard, value)
    }

    pub(super) fn inverse(&mut self, a: Register) -> Register {
        match self.shape(a) {
            (1, 1) => self.apply(Function::Reciprocal, a),
            shape => self.push(Instruction::Inverse(a), shape),
        }
    }

    pub(super) fn root(&mut self, a: Register) -> Register {
        match (self.shape(a), self.instruction(a)) {
            // A perturbed run allows for a sign that is too rare to be drawn.
            (_, Instruction::Dot(left, right)) if left == right && self.shape(left) == (1, 1) => {
                self.apply(Function::Abs, left)
            }
            ((1, 1), _) => self.apply(Function::Sqrt, a),
            (shape, _) => self.push(Instruction::Root(a), shape),
        }
    }

    /// The Moore–Penrose inverse. Only a matrix that falls short of full rank pays for its singular values.
    pub(super) fn pseudo_inverse(&mut self, matrix: Register) -> Register {
        let ((rows, cols), rank) = (self.shape(matrix), self.facts(matrix).rank);
        match (rank.most == rows.min(cols)).then(|| self.full_rank_inverse(matrix)) {
            Some(full) if rank.reached => full,
            full => self.push(Instruction::PseudoInverse { matrix, full, rank }, (cols, rows)),
        }
    }

    /// With orthonormal rows Q that span those of A, this is Q' (A Q')⁻¹, which does not square the condition number.
    fn full_rank_inverse(&mut self, a: Register) -> Register {
        let (rows, cols) = self.shape(a);
        if rows > cols {
            let wide = self.transpose(a);
            let inverse = self.full_rank_inverse(wide);
            return self.transpose(inverse);
        }
        let basis = self.push(Instruction::Orthonormalize(a), (rows, cols));
        let basis = self.transpose(basis);
        let square = self.multiply(a, basis);
        let inverse = self.inverse(square);
        self.multiply(basis, inverse)
    }

    pub(super) fn operator_norm(&mut self, a: Register) -> Register {
        let ((rows, cols), turned) = (self.shape(a), self.transpose(a));
        let gram = if rows <= cols { self.multiply(a, turned) } else { self.multiply(turned, a) };
        let top = if rows.min(cols) == 1 { gram } else { self.push(Instruction::TopEigenvalue(gram), (1, 1)) };
        self.root(top)
    }
}
