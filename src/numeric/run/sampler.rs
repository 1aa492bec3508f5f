//! Averages a kernel's outputs. Samples come in chunks, each with its own stream, which are added up in order,
//! so the result is the same to the last bit whichever threads took part.

use std::sync::Arc;

use super::distribution::Rarity;
use super::kernel::Kernel;
use super::machine::Machine;
use super::moments::{Accumulator, Moments, Origin, Sums};
use super::perturbation::Perturbation;
use crate::Fallible;
use crate::budget::{Budget, Exhausted};
use crate::parallel::{Share, in_parts};
use crate::point::Array;
use crate::stream::Seed;

const CHUNK_COST: f64 = 4e5;
/// What the sums of an entry take, lane by lane, in a chunk and in total.
const SUM_BYTES: usize = 128;

/// The sums of each output.
type Chunk = Result<Vec<Sums>, Exhausted>;

pub(super) struct Sampler {
    pub kernel: Arc<Kernel>,
    pub inputs: Vec<Array>,
    pub seed: Seed,
    pub samples: u64,
    pub perturbation: Option<Perturbation>,
    pub budget: Budget,
}

impl Sampler {
    /// The moments of each output, and the rare outcomes of the draws.
    pub fn moments(self) -> Fallible<(Vec<Moments>, Vec<Rarity>)> {
        let outputs = &self.kernel.outputs;
        self.budget.admit(outputs.iter().map(|slot| slot.entries().saturating_mul(SUM_BYTES)).sum())?;
        let mut pilot = self.machine();
        pilot.rarities = Some(Vec::new());
        pilot.run(&mut self.seed.named("pilot").stream())?;
        let origins: Arc<[_]> = outputs.iter().map(|&slot| Origin::new(&pilot, slot)).collect();
        let rarities = pilot.rarities.take().unwrap_or_default();
        drop(pilot);
        let batch = self.kernel.batch() as u64;
        let chunk_size = batch * (CHUNK_COST / (self.kernel.cost.max(1.0) * batch as f64)).ceil() as u64;
        let chunks = self.samples.div_ceil(chunk_size);
        let most_threads = if self.perturbation.is_some() { 1 } else { chunks / 2 };
        let mut total: Vec<_> = outputs.iter().map(|&slot| Sums::zero(slot)).collect();
        let (samples, shared) = (self.samples, origins.clone());
        let work = move |share: Share<Chunk>| self.sample(share, chunk_size, &shared);
        in_parts(chunks, most_threads, work, |chunk| {
            chunk.map(|sums| total.iter_mut().zip(&sums).for_each(|(total, sums)| total.merge(sums)))
        })?;
        Ok((total.iter().zip(&*origins).map(|(sums, origin)| sums.moments(origin, samples)).collect(), rarities))
    }

    fn machine(&self) -> Machine<'_> {
        Machine::new(&self.kernel, &self.inputs, self.kernel.batch(), self.perturbation.clone(), &self.budget)
    }

    fn sample(&self, share: Share<Chunk>, chunk_size: u64, origins: &[Origin]) {
        let mut machine = self.machine();
        let outputs = self.kernel.outputs.iter().zip(origins);
        let mut accumulators: Vec<_> =
            outputs.map(|(&slot, origin)| Accumulator::new(slot, origin, machine.batch)).collect();
        share.each(|number| {
            self.budget.check()?;
            let mut stream = self.seed.child(number).stream();
            let size = chunk_size.min(self.samples - number * chunk_size) as usize;
            for done in (0..size).step_by(machine.batch) {
                machine.run(&mut stream)?;
                accumulators.iter_mut().for_each(|accumulator| accumulator.add(&mut machine, size - done));
            }
            Ok(accumulators.iter_mut().map(Accumulator::take).collect())
        });
    }
}
