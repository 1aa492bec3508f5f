//! The values of powers, factorials and the terms of a recursion.

use super::Evaluator;
use crate::algebra::{Matrix, Number, Surd};
use crate::domain::{DimId, Size};
use crate::facts::Predicate;
use crate::form::{Form, Meaning, Recursion};

/// The most factors or steps that are evaluated.
const MOST: i64 = 100_000;

impl<T: Number> Evaluator<'_, T> {
    fn number(&self, size: &Size) -> Option<i64> {
        Some(size.at(&self.dims)).filter(|&number| number <= MOST)
    }

    pub(super) fn power(&mut self, base: &Form, exponent: &Size) -> Option<Matrix<T>> {
        let (base, exponent) = (self.form(base)?, u32::try_from(self.number(exponent)?).ok()?);
        (0..u32::BITS - exponent.leading_zeros()).rev().try_fold(Matrix::identity(base.rows()), |power, bit| {
            let square = power.times(&power, self.budget)?;
            if exponent >> bit & 1 == 1 { square.times(&base, self.budget) } else { Some(square) }
        })
    }

    pub(super) fn factorial(&self, argument: &Size, stride: i64) -> Option<T> {
        let argument = self.number(argument).filter(|&argument| argument > -stride)?;
        (1..=argument).rev().step_by(stride as usize).try_fold(T::small(1), |product, factor| {
            self.budget.spend(product.cost()).ok().map(|()| product.times(&T::small(factor)))
        })
    }

    pub(super) fn iterate(&mut self, recursion: &Recursion, component: usize, steps: &Size) -> Option<Matrix<T>> {
        let steps = self.number(steps).filter(|&steps| steps >= 0)?;
        let mut state: Vec<_> = recursion.starts.iter().map(|start| self.form(start)).collect();
        let parts = recursion.updates.iter().flat_map(|update| self.alphabet.parts_of(update));
        let previous = parts.filter_map(|part| match *self.alphabet.meaning(part) {
            Meaning::Previous { counter, component, .. } if counter == recursion.counter => Some((part, component)),
            _ => None,
        });
        let previous: Vec<_> = previous.collect();
        for step in 1..=steps {
            self.budget.spend(20).ok()?;
            let (words, atoms, (mut dims, mut letters)) =
                (Default::default(), Default::default(), (self.dims.clone(), self.letters.clone()));
            dims[recursion.counter.0] = step;
            letters.retain(|&letter, _| !self.alphabet.dims_in(letter).contains(&recursion.counter));
            letters.extend(previous.iter().filter_map(|&(letter, at)| Some((letter, state[at].clone()?))));
            let mut next = Evaluator { dims, indices: self.indices.clone(), words, letters, atoms, ..*self };
            // A component that is not wanted may have no value.
            state = recursion.updates.iter().map(|update| next.form(update)).collect();
            state.iter().any(Option::is_some).then_some(())?;
        }
        state.swap_remove(component)
    }
}

impl Evaluator<'_, Surd> {
    /// Whether it is certain that the predicate holds as each counter goes from 1 to its last value.
    pub fn holds_at_each_step(&mut self, predicate: &Predicate, counters: &[(DimId, Size)]) -> bool {
        let Some(((counter, last), inner)) = counters.split_first() else { return self.holds(predicate) == Some(true) };
        let Some(last) = self.number(last) else { return false };
        (1..=last).all(|step| {
            let ((indices, words, letters, atoms), mut dims) = (Default::default(), self.dims.clone());
            dims[counter.0] = step;
            self.budget.spend(20).is_ok()
                && Evaluator { dims, indices, words, letters, atoms, ..*self }.holds_at_each_step(predicate, inner)
        })
    }
}
