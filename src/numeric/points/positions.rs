//! Values for free indices. No small step changes one, so they are tried out until the hypotheses on them hold.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Setting;
use crate::compile::{Compiler, NestedMeans, Source};
use crate::model::{Comparison, Op, Property, SymbolId};
use crate::point::{Array, Point};
use crate::run::{Estimator, indicator};
use crate::stream::Seed;
use crate::{Fallible, refuse};

const TRIES: u64 = 96;

impl Setting<'_> {
    fn free_indices(&self) -> impl Iterator<Item = SymbolId> {
        let indices = self.symbols().filter(|(_, symbol)| symbol.property == Property::Position);
        indices.map(|(id, _)| id).filter(|&symbol| self.is_free(Source { symbol, member: 0 }))
    }

    /// By pattern, the indices are distinct, all equal, or fall in two groups, which are the same at every seed.
    pub(super) fn typical_position(&self, id: SymbolId, size: usize, pattern: usize, seed: Seed) -> Array {
        let step = match pattern {
            0 => self.free_indices().take_while(|&other| other != id).count(),
            1 => 0,
            _ => Seed(pattern as u64).child(id.0 as u64).stream().random_range(0..2),
        };
        Array::position(size, (seed.named("position").stream().random_range(0..size) + step) % size)
    }

    pub(super) fn place_indices(&self, point: &mut Point, seed: Seed) -> Fallible<()> {
        let (model, indices) = (&self.statement.model, self.free_indices().collect_vec());
        let is_of_indices = |hypothesis: &&Comparison| {
            model.needed(&[hypothesis.left, hypothesis.right]).into_iter().all(|node| match model.node(node).op {
                Op::Symbol(id) | Op::Member(id, _) => model.symbol(id).property == Property::Position,
                _ => true,
            })
        };
        let hypotheses = self.statement.hypotheses.iter().filter(|_| !indices.is_empty()).filter(is_of_indices);
        let hypotheses = hypotheses.filter(|hypothesis| model.node(hypothesis.left).shape.is_scalar()).collect_vec();
        if hypotheses.is_empty() {
            return Ok(());
        }
        let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, self.budget);
        let sides = hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
        let outputs: Vec<_> = sides.map(|side| compiler.real_value(side)).try_collect()?;
        let sides = Estimator::of_means(compiler.program, &outputs, self.budget)?;
        for attempt in 0..TRIES {
            self.spent.set(self.spent.get() + sides.cost(0));
            let values = sides.estimate(point, Seed(0), 0)?.values;
            let holds = |(hypothesis, sides): (&&Comparison, &[Array])| {
                indicator(sides[0].entries[0], hypothesis.relation, sides[1].entries[0]) == 1.0
            };
            if hypotheses.iter().zip(values.chunks(2)).all(holds) {
                return Ok(());
            }
            // Independent choices are seldom all distinct.
            let (mut stream, mut steps) =
                (seed.named("indices").child(attempt).stream(), (0..indices.len()).collect_vec());
            steps.shuffle(&mut stream);
            for (id, step) in indices.iter().zip(steps) {
                let size = point.symbols[id.0][0].rows;
                let at = match attempt % 3 {
                    0 => stream.random_range(0..size.min(indices.len())),
                    1 => stream.random_range(0..size),
                    _ => step % size,
                };
                point.symbols[id.0][0] = Array::position(size, at);
            }
        }
        refuse("no indices were found that meet the conditions of `if`")
    }
}
