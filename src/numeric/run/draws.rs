//! The steps of a kernel that draw.

use rand::RngExt;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::distribution::{Distribution, Rarity};
use super::kernel::{Kernel, Slot, Step};
use super::machine::Machine;
use super::variates;
use crate::compile::{Instruction, Variate};
use crate::point::Array;
use crate::stream::Stream;

/// The distributions whose parameter is the same in every sample, by its buffer.
pub(super) type Prepared = FxHashMap<(Variate, usize), Distribution>;

pub(super) fn prepared(kernel: &Kernel, inputs: &[Array]) -> Prepared {
    let mut prepared = Prepared::default();
    for step in &kernel.steps {
        if let Instruction::Draw { variate, parameter: Some(parameter), .. } = step.instruction
            && let Ok(at) = kernel.inputs.binary_search_by_key(&parameter, |input| input.0)
        {
            let key = (variate, step.operands[0].buffer);
            prepared.entry(key).or_insert_with(|| Distribution::new(variate, &inputs[at], true));
        }
    }
    prepared
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn draw(&mut self, step: &Step, variate: Variate, stream: &mut Stream) {
        let (slot, parameter) = (step.result, step.operands.first());
        let prepared = parameter.and_then(|parameter| self.prepared.get(&(variate, parameter.buffer)));
        let (numbers, mut rarest) = (self.buffers[slot.buffer].numbers_mut(), 0.5);
        let is_in_bulk = variate != Variate::Permutation && parameter.is_some() == prepared.is_some();
        match (variate, prepared) {
            (Variate::Normal, _) => variates::fill_normal(numbers, stream),
            (Variate::Circular { .. }, _) => {
                variates::fill_normal(numbers, stream);
                numbers.iter_mut().for_each(|number| *number *= std::f64::consts::FRAC_1_SQRT_2);
            }
            (Variate::SquaredUniform, _) => variates::fill_squared_uniform(numbers, stream),
            (Variate::Uniform, _) => variates::fill_uniform(numbers, stream),
            (Variate::Exponential, _) => variates::fill_exponential(numbers, stream),
            (Variate::Sign, _) => variates::fill_signs(numbers, stream),
            (Variate::Permutation, _) => rarest = self.permute(slot, stream),
            (_, Some(distribution)) => {
                distribution.fill(numbers, stream);
                rarest = distribution.rarest;
            }
            (_, None) => rarest = self.draw_each(step, variate, stream),
        }
        if self.spread != 1.0 && variate.is_scalable() {
            self.buffers[slot.buffer].numbers_mut().iter_mut().for_each(|number| *number *= self.spread);
        }
        if is_in_bulk {
            self.regroup(slot);
        }
        if let Some(rarities) = self.rarities.as_mut().filter(|_| variate.has_rare_outcomes()) {
            let variables = match variate {
                Variate::Poisson => f64::INFINITY,
                Variate::Permutation => (slot.rows - 1) as f64,
                _ => slot.entries() as f64,
            };
            rarities.push(Rarity { probability: rarest, variables });
        }
    }

    /// With a parameter that is random itself. Returns the mean probability of the rarest outcome.
    fn draw_each(&mut self, step: &Step, variate: Variate, stream: &mut Stream) -> f64 {
        let (mut value, mut rarest) = (Array::filled(step.result.rows, step.result.cols, 0.0), 0.0);
        for sample in 0..self.batch {
            let distribution = Distribution::new(variate, &self.read(step.operands[0], sample), false);
            distribution.fill(&mut value.entries, stream);
            self.write(step.result, sample, &value);
            // One that is constant in this sample may have a rare outcome in another.
            rarest += distribution.rarest.min(0.5);
        }
        rarest / self.batch as f64
    }

    /// Returns the probability of an image.
    #[inline(always)]
    fn permute(&mut self, slot: Slot, stream: &mut Stream) -> f64 {
        let (mut images, mut local): (SmallVec<[u32; 64]>, _) = ((0..slot.rows as u32).collect(), stream.clone());
        for sample in 0..self.batch {
            // Each draw costs a product, where those of `shuffle` cost a division.
            (1..images.len()).for_each(|last| images.swap(last, local.random_range(0..=last as u32) as usize));
            let start = self.start(slot, sample);
            let places = self.buffers[slot.buffer].numbers_mut()[start..].chunks_mut(self.lanes);
            places.zip(&images).for_each(|(place, &image)| place[0] = image.into());
        }
        *stream = local;
        (slot.rows as f64).recip()
    }
}
