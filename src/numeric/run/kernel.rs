//! A stretch of a program, with its results assigned to as few buffers as will do.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::budget::Budget;
use crate::compile::{Function, Instruction, Program, Register, Variate};
use crate::special::special;
use crate::{Fallible, refuse};

/// A factorisation cannot be interrupted, and at this size takes seconds.
const LARGEST_FACTORISATION: usize = 2000;
/// Above this many entries in one matrix, the samples of a vector no longer fit the cache, and faer is faster.
const LARGEST_IN_LANES: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub buffer: usize,
    pub rows: usize,
    pub cols: usize,
}

impl Slot {
    pub fn entries(self) -> usize {
        self.rows.saturating_mul(self.cols)
    }
}

#[derive(Debug)]
pub(super) struct Step {
    pub instruction: Instruction,
    pub operands: SmallVec<[Slot; 4]>,
    pub result: Slot,
    pub cost: f64,
}

#[derive(Debug, Default)]
pub(super) struct Kernel {
    /// What must be loaded before the first run. No step overwrites it.
    pub inputs: Vec<(Register, Slot)>,
    pub steps: Vec<Step>,
    pub outputs: Vec<Slot>,
    /// The entries in each buffer, for one sample.
    pub buffers: Vec<usize>,
    /// A rough count of nanoseconds for one sample. Effort is measured in it, so that no result depends on a clock.
    pub cost: f64,
}

impl Kernel {
    pub fn new(
        program: &Program,
        outputs: &[Register],
        given: impl Fn(Register) -> bool,
        budget: &Budget,
    ) -> Fallible<Self> {
        let (inputs, steps): (Vec<_>, Vec<_>) = program.needed(outputs, &given).into_iter().partition(|&r| given(r));
        let uses =
            steps.iter().flat_map(|&step| program.instruction(step).operands().into_iter().map(move |r| (r, step)));
        let mut last_use: FxHashMap<Register, Register> = uses.collect();
        for kept in inputs.iter().chain(outputs) {
            last_use.remove(kept);
        }
        let (mut kernel, mut slots) = (Kernel::default(), FxHashMap::default());
        let mut free: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for register in inputs {
            let slot = kernel.slot(program.shape(register), &mut free);
            kernel.inputs.push((register, slot));
            slots.insert(register, slot);
        }
        for register in steps {
            budget.check()?;
            let (instruction, result) =
                (program.instruction(register), kernel.slot(program.shape(register), &mut free));
            slots.insert(register, result);
            kernel.push(instruction, instruction.operands().iter().map(|operand| slots[operand]).collect(), result)?;
            for operand in instruction.operands() {
                if last_use.get(&operand) == Some(&register) {
                    last_use.remove(&operand);
                    free.entry(slots[&operand].entries()).or_default().push(slots[&operand].buffer);
                }
            }
        }
        kernel.outputs = outputs.iter().map(|output| slots[output]).collect();
        budget.admit(kernel.entries().saturating_mul(kernel.batch() * size_of::<f64>()))?;
        Ok(kernel)
    }

    fn slot(&mut self, (rows, cols): (usize, usize), free: &mut FxHashMap<usize, Vec<usize>>) -> Slot {
        let entries = rows.saturating_mul(cols);
        let buffer = free.get_mut(&entries).and_then(Vec::pop).unwrap_or_else(|| {
            self.buffers.push(entries);
            self.buffers.len() - 1
        });
        Slot { buffer, rows, cols }
    }

    fn push(&mut self, instruction: Instruction, operands: SmallVec<[Slot; 4]>, result: Slot) -> Fallible<()> {
        use Instruction::*;
        let first = operands.first().copied().unwrap_or(result);
        let factorises = matches!(instruction, Inverse(_) | PseudoInverse { .. } | Root(_) | TopEigenvalue(_))
            || matches!(instruction, ComplexInverse { .. } | ComplexOrthonormalize(_) | Determinant { .. });
        if factorises && first.rows.min(first.cols) > LARGEST_FACTORISATION {
            return refuse(format!("a matrix with more than {LARGEST_FACTORISATION} rows is too large to factorise"));
        }
        let (entries, rows) = (result.entries().max(first.entries()) as f64, first.rows as f64);
        let cost = match instruction {
            Draw { variate, parameter, .. } => {
                let is_prepared =
                    parameter.is_none_or(|p| self.inputs.binary_search_by_key(&p, |input| input.0).is_ok());
                let each = match variate {
                    Variate::Sign => 0.5,
                    Variate::Normal | Variate::SquaredUniform | Variate::Uniform | Variate::Bernoulli => 1.5,
                    Variate::Circular { .. } => 1.6,
                    Variate::Exponential | Variate::Atoms { .. } | Variate::Index | Variate::Permutation => 3.0,
                    Variate::Poisson | Variate::ChiSquared => 8.0,
                };
                each * result.entries() as f64 + if is_prepared { 0.0 } else { 100.0 + 20.0 * entries }
            }
            Quadrature { .. } => 3000.0 + 30.0 * entries * entries,
            Window { .. } => 0.3 * result.entries() as f64,
            Pick(..) | Where(..) => result.entries() as f64,
            Product(..) => result.entries() as f64 * (0.4 + 0.06 * first.cols as f64),
            Orthonormalize(_) | ComplexOrthonormalize(_) => rows * (5.0 + 0.3 * entries),
            ComplexInverse { is_hermitian: true, .. } => rows * (5.0 + 0.1 * entries),
            Inverse(_) | ComplexInverse { .. } => 1000.0 + entries * (20.0 + 0.2 * rows),
            PseudoInverse { .. } => 3000.0 + entries * (200.0 + rows.min(first.cols as f64)),
            Root(_) => 2000.0 + entries * (150.0 + rows),
            TopEigenvalue(_) => 700.0 + entries * (50.0 + 0.2 * rows),
            Determinant { .. } => 500.0 + entries * (10.0 + 0.1 * rows),
            Vertex(_) | Solution { .. } => 2000.0 + entries * (200.0 + 2.0 * result.rows as f64),
            Least(_) => 100.0 + 3.0 * entries,
            Apply(Function::Special(function), _) => special(function).map_or(0.0, |special| special.cost),
            Apply(..) | Indicator(..) | Modulus(..) => 5.0 * entries,
            _ => 0.3 * entries,
        } + 1.5;
        self.cost += cost;
        self.steps.push(Step { instruction, operands, result, cost });
        Ok(())
    }

    fn entries(&self) -> usize {
        self.buffers.iter().fold(0, |sum, &entries| sum.saturating_add(entries))
    }

    /// How many samples to work on at once. It depends on the sizes alone, so every processor draws the same samples.
    pub fn batch(&self) -> usize {
        match self.entries() {
            _ if self.buffers.iter().any(|&entries| entries > LARGEST_IN_LANES) => 1,
            0..=128 => 32,
            129..=512 => 8,
            _ => 4,
        }
    }
}
