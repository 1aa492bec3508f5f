//! Sums of powers of samples, from which come a mean, its standard error and a measure of the tails.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::kernel::Slot;
use super::machine::Machine;
use crate::point::Array;

/// The most lanes that a vector has.
const LANES: usize = 8;

/// Samples are measured from a pilot's mean in units of its size, so that their powers neither cancel nor overflow.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub centre: Array,
    unit: f64,
}

impl Origin {
    pub fn new(machine: &Machine, slot: Slot) -> Self {
        let mut centre = machine.read(slot, 0);
        let mut peak = centre.peak();
        for sample in 1..machine.batch {
            let value = machine.read(slot, sample);
            peak = peak.max(value.peak());
            centre = centre.zipped(&value, |mean, entry| mean + (entry - mean) / (sample + 1) as f64);
        }
        Self { centre, unit: if peak.is_normal() { peak } else { 1.0 } }
    }
}

/// For each entry, the sums of the first four powers.
#[derive(Clone, Debug)]
pub(super) struct Sums(Vec<[f64; 4]>);

impl Sums {
    pub fn zero(slot: Slot) -> Self {
        Self(vec![[0.0; 4]; slot.entries()])
    }

    pub fn merge(&mut self, other: &Sums) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(sum, more)| *sum += more);
    }

    pub fn moments(&self, origin: &Origin, samples: u64) -> Moments {
        let count = samples as f64;
        let (mut mean, mut error) = (origin.centre.clone(), origin.centre.clone());
        let mut supports = Vec::new();
        for (at, sums) in self.0.iter().enumerate() {
            let [m1, m2, m3, m4] = sums.map(|sum| sum / count);
            let variance = (m2 - m1 * m1).abs();
            let fourth = m4 - 4.0 * m1 * m3 + 6.0 * m1 * m1 * m2 - 3.0 * m1.powi(4);
            mean.entries[at] += origin.unit * m1;
            error.entries[at] = origin.unit * (variance / (count - 1.0).max(1.0)).sqrt();
            let support = count * variance * variance / fourth;
            supports.push(if support.is_finite() { support.max(1.0) } else { 1.0 });
        }
        // An entry that varies by rounding alone has no tail to speak of.
        let negligible = 1e-11 * mean.peak().max(error.peak() * count.sqrt()) / count.sqrt();
        let varying = supports.into_iter().zip(&error.entries).filter(|&(_, &error)| error > negligible);
        let support = varying.map(|(support, _)| support).fold(f64::INFINITY, f64::min);
        Moments { mean, error, support }
    }
}

pub(super) struct Moments {
    pub mean: Array,
    pub error: Array,
    /// In effect, how many samples the variance comes from: (Σd²)²/Σd⁴, for the worst entry.
    pub support: f64,
}

/// The sums of one output, kept lane by lane while batches come in.
pub(super) struct Accumulator<'a> {
    slot: Slot,
    origin: &'a Origin,
    lanes: usize,
    sums: Vec<f64>,
}

impl<'a> Accumulator<'a> {
    pub fn new(slot: Slot, origin: &'a Origin, batch: usize) -> Self {
        Self { slot, origin, lanes: 1, sums: vec![0.0; 4 * slot.entries() * batch.min(LANES)] }
    }

    /// Adds the first `count` samples of the machine's batch.
    pub fn add(&mut self, machine: &mut Machine, count: usize) {
        (count..machine.batch).for_each(|sample| machine.write(self.slot, sample, &self.origin.centre));
        machine.arch.dispatch(Add { numbers: machine.numbers(self.slot), accumulator: self });
    }

    pub fn take(&mut self) -> Sums {
        let mut sums = Sums::zero(self.slot);
        for (sum, lanes) in sums.0.as_flattened_mut().iter_mut().zip(self.sums.chunks(self.lanes)) {
            *sum = lanes.iter().sum();
        }
        self.sums.fill(0.0);
        sums
    }
}

struct Add<'a, 't> {
    accumulator: &'a mut Accumulator<'t>,
    numbers: &'a [f64],
}

impl WithSimd for Add<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.accumulator.lanes = S::F64_LANES;
        let Origin { centre, unit } = self.accumulator.origin;
        let sums = cast_slice_mut::<f64, S::f64s>(&mut self.accumulator.sums).as_chunks_mut::<4>().0;
        let scale = simd.splat_f64s(unit.recip());
        for block in cast_slice::<f64, S::f64s>(self.numbers).chunks_exact(centre.entries.len()) {
            for ((sums, value), centre) in sums.iter_mut().zip(block).zip(&centre.entries) {
                let distance = simd.mul_f64s(scale, simd.sub_f64s(*value, simd.splat_f64s(*centre)));
                let square = simd.mul_f64s(distance, distance);
                sums[0] = simd.add_f64s(sums[0], distance);
                sums[1] = simd.add_f64s(sums[1], square);
                sums[2] = simd.mul_add_e_f64s(square, distance, sums[2]);
                sums[3] = simd.mul_add_e_f64s(square, square, sums[3]);
            }
        }
    }
}
