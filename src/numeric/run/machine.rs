//! Runs a kernel on one batch of samples at a time.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::distribution::Rarity;
use super::draws::{Prepared, prepared};
use super::functions::{apply, indicator, is_within_rounding, least, modulus};
use super::kernel::{Kernel, Slot, Step};
use super::perturbation::Perturbation;
use super::{complex_lanes, lanes};
use crate::array::multiply;
use crate::budget::{Budget, Exhausted};
use crate::compile::{Function, Instruction};
use crate::fit;
use crate::point::Array;
use crate::quadrature::{Recurrence, Tails};
use crate::stream::Stream;

const USUAL_LANES: usize = 4;
/// The cost after which the budget is polled.
const POLL_COST: f64 = 2e5;

/// One register for a batch: block after block of matrices whose entries are vectors of samples.
#[derive(Default)]
pub(super) struct Buffer {
    storage: Vec<f64>,
    aligned: std::ops::Range<usize>,
}

impl Buffer {
    fn new(length: usize) -> Self {
        let storage = vec![0.0; length + 7];
        let start = storage.as_ptr().align_offset(64).min(7);
        Self { storage, aligned: start..start + length }
    }

    #[inline(always)]
    fn numbers(&self) -> &[f64] {
        &self.storage[self.aligned.clone()]
    }

    #[inline(always)]
    pub fn numbers_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.aligned.clone()]
    }
}

pub(super) struct Machine<'a> {
    pub batch: usize,
    pub arch: Arch,
    /// Multiplies every draw, to reach values that are possible but rare.
    pub spread: f64,
    /// If present, each draw that has rare outcomes is noted here.
    pub rarities: Option<Vec<Rarity>>,
    pub lanes: usize,
    pub buffers: Vec<Buffer>,
    pub prepared: Prepared,
    kernel: &'a Kernel,
    perturbation: Option<Perturbation>,
    budget: &'a Budget,
    unpolled: f64,
}

impl<'a> Machine<'a> {
    /// `inputs` are in the kernel's order. A batch is 1 or a multiple of 4.
    pub fn new(
        kernel: &'a Kernel,
        inputs: &[Array],
        batch: usize,
        perturbation: Option<Perturbation>,
        budget: &'a Budget,
    ) -> Self {
        let arch =
            Some(Arch::new()).filter(|arch| batch.is_multiple_of(arch.dispatch(LaneCount))).unwrap_or(Arch::Scalar);
        let buffers = kernel.buffers.iter().map(|entries| Buffer::new(entries * batch)).collect();
        let lanes = arch.dispatch(LaneCount);
        let mut machine = Self {
            batch,
            arch,
            spread: 1.0,
            rarities: None,
            prepared: prepared(kernel, inputs),
            kernel,
            lanes,
            buffers,
            perturbation,
            budget,
            unpolled: 0.0,
        };
        for (&(_, slot), input) in kernel.inputs.iter().zip(inputs) {
            (0..batch).for_each(|sample| machine.write(slot, sample, input));
            if let Some(perturbation) = &mut machine.perturbation {
                perturbation.jitter(machine.buffers[slot.buffer].numbers_mut());
            }
        }
        machine
    }

    pub fn run(&mut self, stream: &mut Stream) -> Result<(), Exhausted> {
        self.arch.dispatch(Run { machine: self, stream })
    }

    #[inline(always)]
    pub fn numbers(&self, slot: Slot) -> &[f64] {
        self.buffers[slot.buffer].numbers()
    }

    pub fn outputs(&self, sample: usize) -> Vec<Array> {
        self.kernel.outputs.iter().map(|&slot| self.read(slot, sample)).collect()
    }

    pub fn read(&self, slot: Slot, sample: usize) -> Array {
        let entries = self.numbers(slot)[self.start(slot, sample)..].iter().step_by(self.lanes).take(slot.entries());
        Array { rows: slot.rows, cols: slot.cols, entries: entries.copied().collect() }
    }

    pub fn write(&mut self, slot: Slot, sample: usize, value: &Array) {
        let start = self.start(slot, sample);
        let places = self.buffers[slot.buffer].numbers_mut()[start..].iter_mut().step_by(self.lanes);
        places.zip(&value.entries).for_each(|(place, entry)| *place = *entry);
    }

    pub fn start(&self, slot: Slot, sample: usize) -> usize {
        sample / self.lanes * self.lanes * slot.entries() + sample % self.lanes
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, step: &Step, stream: &mut Stream) -> Result<(), Exhausted> {
        use Instruction::*;
        match step.instruction {
            Constant(bits) => self.buffers[step.result.buffer].numbers_mut().fill(f64::from_bits(bits)),
            Draw { variate, .. } => self.draw(step, variate, stream),
            Commutation(_) | Quadrature { .. } => self.sample_by_sample(step)?,
            Determinant { .. } | Vertex(_) | Solution { .. } | Least(_) => self.sample_by_sample(step)?,
            Identity | Inverse(_) | PseudoInverse { .. } | Root(_) | TopEigenvalue(_) => self.sample_by_sample(step)?,
            ComplexInverse { .. } | ComplexOrthonormalize(_) if self.batch == 1 => self.sample_by_sample(step)?,
            ComplexInverse { is_hermitian: false, .. } => self.sample_by_sample(step)?,
            _ => {
                let mut result = std::mem::take(&mut self.buffers[step.result.buffer]);
                match step.instruction {
                    Apply(..) | Indicator(..) | Modulus(..) => self.entry_by_entry(step, result.numbers_mut()),
                    Unit(_) | Locate(_) | Pick(..) | Where(..) => self.by_position::<S>(step, result.numbers_mut()),
                    _ => self.in_lanes(simd, step, cast_slice_mut(result.numbers_mut()))?,
                }
                self.buffers[step.result.buffer] = result;
                if let ComplexInverse { .. } = step.instruction {
                    self.invert_the_rest(step);
                }
            }
        }
        if let Some(perturbation) = &mut self.perturbation {
            perturbation.apply(step.instruction, self.buffers[step.result.buffer].numbers_mut());
        }
        self.unpolled += step.cost * self.batch as f64;
        if self.unpolled > POLL_COST {
            self.unpolled = 0.0;
            self.budget.check()?;
        }
        Ok(())
    }

    /// Rearranges draws that were made in bulk, so that each sample gets the same numbers whatever the processor's
    /// lanes.
    #[inline(always)]
    pub fn regroup(&mut self, slot: Slot) {
        if self.batch > 1 && self.lanes != USUAL_LANES {
            self.deal(slot);
        }
    }

    fn deal(&mut self, slot: Slot) {
        let lanes = std::mem::replace(&mut self.lanes, USUAL_LANES);
        let samples: Vec<_> = (0..self.batch).map(|sample| self.read(slot, sample)).collect();
        self.lanes = lanes;
        samples.iter().enumerate().for_each(|(sample, value)| self.write(slot, sample, value));
    }

    #[inline(always)]
    fn operand<S: Simd>(&self, step: &Step, number: usize, block: usize) -> &[S::f64s] {
        let slot = step.operands[number];
        let entries = slot.rows * slot.cols;
        &cast_slice(self.numbers(slot))[block * entries..][..entries]
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(&self, simd: S, step: &Step, result: &mut [S::f64s]) -> Result<(), Exhausted> {
        use Instruction::*;
        let (first, Slot { rows, cols, .. }) = (step.operands[0], step.result);
        for block in 0..self.batch / S::F64_LANES {
            let (out, a) = (&mut result[block * rows * cols..][..rows * cols], self.operand::<S>(step, 0, block));
            match step.instruction {
                Add(..) => lanes::add(simd, out, a, self.operand::<S>(step, 1, block)),
                Scale(..) => lanes::scale(simd, out, a[0], self.operand::<S>(step, 1, block)),
                ScaleAdd(..) => lanes::scale_add(
                    simd,
                    out,
                    a[0],
                    self.operand::<S>(step, 1, block),
                    self.operand::<S>(step, 2, block),
                ),
                Dot(..) => out[0] = lanes::dot(simd, a, self.operand::<S>(step, 1, block)),
                Trace(_) => out[0] = lanes::trace(simd, a, first.rows),
                PartialTrace { is_first, .. } => lanes::partial_trace(simd, (out, rows), (a, first.rows), is_first),
                ComplexOrthonormalize(_) => complex_lanes::orthonormalize(simd, out, a, cols),
                ComplexInverse { .. } => complex_lanes::invert_definite(simd, out, a, cols),
                Transpose(_) => lanes::transpose(out, a, first.rows, first.cols),
                Hadamard(..) => lanes::hadamard(simd, out, a, self.operand::<S>(step, 1, block)),
                Kronecker(..) => {
                    lanes::kronecker(simd, out, (a, first.cols), (self.operand::<S>(step, 1, block), cols / first.cols))
                }
                Window { top, left, .. } => {
                    lanes::copy_rows((out, cols), (&a[top * first.cols + left..], first.cols), cols)
                }
                Above(..) => {
                    out[..a.len()].copy_from_slice(a);
                    out[a.len()..].copy_from_slice(self.operand::<S>(step, 1, block));
                }
                Beside(..) => {
                    let (b, width) = (self.operand::<S>(step, 1, block), cols - first.cols);
                    lanes::copy_rows((out, cols), (a, first.cols), first.cols);
                    lanes::copy_rows((&mut out[first.cols..], cols), (b, width), width);
                }
                Reshape(_) => out.copy_from_slice(a),
                Diagonal(_) => lanes::copy_rows((out, 1), (a, rows + 1), 1),
                DiagonalMatrix(_) => {
                    out.fill(simd.splat_f64s(0.0));
                    lanes::copy_rows((out, rows + 1), (a, 1), 1);
                }
                Product(..) if S::F64_LANES == 1 => self.large_product(step, block, cast_slice_mut(out))?,
                Product(left, right) => lanes::Product { rows, cols, inner: first.cols, symmetric: left == right }
                    .compute(simd, out, a, self.operand::<S>(step, 1, block)),
                Orthonormalize(_) => {
                    out.copy_from_slice(a);
                    for row in 0..rows {
                        let (earlier, rest) = out.split_at_mut(row * cols);
                        lanes::orthonormalize(simd, &mut rest[..cols], earlier);
                        if step.cost > POLL_COST {
                            self.budget.check()?;
                        }
                    }
                }
                _ => unreachable!("{:?} is an input or is done sample by sample", step.instruction),
            }
        }
        Ok(())
    }

    /// In bands of rows, between which the budget is polled.
    fn large_product(&self, step: &Step, sample: usize, out: &mut [f64]) -> Result<(), Exhausted> {
        const BAND: usize = 256;
        let [left, right] = [0, 1].map(|number| self.operand::<pulp::Scalar>(step, number, sample));
        let inner = step.operands[0].cols;
        for (out, left) in out.chunks_mut(BAND * step.result.cols).zip(left.chunks(BAND * inner)) {
            multiply(out, left, right, inner);
            if step.cost > POLL_COST {
                self.budget.check()?;
            }
        }
        Ok(())
    }

    /// Inverts with pivoting in the samples whose matrix was not clearly positive definite.
    fn invert_the_rest(&mut self, step: &Step) {
        for sample in 0..self.batch {
            if !self.numbers(step.result)[self.start(step.result, sample)].is_finite() {
                let inverse = self.read(step.operands[0], sample).complex_inverted(false);
                self.write(step.result, sample, &inverse);
            }
        }
    }

    fn sample_by_sample(&mut self, step: &Step) -> Result<(), Exhausted> {
        for sample in 0..self.batch {
            let operand = || self.read(step.operands[0], sample);
            let undefined = || Array::filled(step.result.rows, step.result.cols, f64::NAN);
            let value = match step.instruction {
                Instruction::Determinant { is_logarithm: false, .. } => operand().determinant(),
                Instruction::Determinant { .. } => Array::filled(1, 1, operand().log_determinant()),
                Instruction::Vertex(_) => {
                    fit::vertex(&operand().entries, step.result.rows - 1).unwrap_or_else(undefined)
                }
                Instruction::Solution { is_estimated, .. } => {
                    fit::zero(&operand(), is_estimated).unwrap_or_else(undefined)
                }
                Instruction::Least(_) => Array::filled(1, 1, least(&operand().entries)),
                Instruction::Inverse(_) => operand().inverted(),
                Instruction::ComplexInverse { is_hermitian, .. } => operand().complex_inverted(is_hermitian),
                Instruction::ComplexOrthonormalize(_) => operand().complex_orthonormal_rows(),
                Instruction::PseudoInverse { rank, .. } => {
                    let (matrix, full) = (operand(), step.operands.get(1).map(|&slot| self.read(slot, sample)));
                    let full = full.filter(|full| matrix.is_well_inverted_by(full));
                    full.unwrap_or_else(|| matrix.pseudo_inverse(rank, self.perturbation.is_some()))
                }
                Instruction::Root(_) => operand().root(self.perturbation.is_some()),
                Instruction::TopEigenvalue(_) => Array::filled(1, 1, operand().spectrum_ends().1),
                Instruction::Commutation(rows) => {
                    let (size, cols) = (step.result.rows, step.result.rows / rows);
                    Array::tabulate(size, size, |to, from| f64::from(to == from % rows * cols + from / rows))
                }
                Instruction::Quadrature { .. } => {
                    let tails = step.operands.get(1).map(|&slot| Tails::from_array(&self.read(slot, sample)));
                    let atoms = Recurrence::new(&operand().entries).and_then(|law| law.atoms(step.result.cols, tails));
                    atoms.unwrap_or_else(undefined)
                }
                _ => Array::unit(step.result.rows),
            };
            self.write(step.result, sample, &value);
        }
        Ok(())
    }

    fn entry_by_entry(&self, step: &Step, out: &mut [f64]) {
        for (at, out) in out.iter_mut().enumerate() {
            let operand = |number: usize| self.numbers(step.operands[number])[at];
            *out = match step.instruction {
                Instruction::Apply(Function::TruncationGuard, _) if self.perturbation.is_some() && operand(0) > 1.0 => {
                    f64::NAN
                }
                // Rounding may have decided between 0 and 1, so the perturbed run gives a value far from both.
                Instruction::Apply(Function::Step, _)
                    if self.perturbation.is_some() && is_within_rounding(operand(0), 0.0) =>
                {
                    2.0
                }
                Instruction::Apply(function, _) => apply(function, operand(0)),
                // An event that rounding may have decided counts once more, which shows their share.
                Instruction::Indicator(_, relation, _)
                    if self.perturbation.is_some() && is_within_rounding(operand(0), operand(1)) =>
                {
                    indicator(operand(0), relation, operand(1)) + 1.0
                }
                Instruction::Indicator(_, relation, _) => indicator(operand(0), relation, operand(1)),
                _ => modulus(operand(0), operand(1)),
            };
        }
    }
}

struct LaneCount;

impl WithSimd for LaneCount {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F64_LANES
    }
}

struct Run<'a, 'k> {
    machine: &'a mut Machine<'k>,
    stream: &'a mut Stream,
}

impl WithSimd for Run<'_, '_> {
    type Output = Result<(), Exhausted>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        for step in &self.machine.kernel.steps {
            self.machine.step(simd, step, self.stream)?;
        }
        Ok(())
    }
}
