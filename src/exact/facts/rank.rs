//! Upper bounds on rank: a word has at most that of the narrowest size that it passes through.

use itertools::Itertools;

use super::Logic;
use crate::domain::{Condition, Size};
use crate::form::{Form, Letter, Meaning};
use crate::law::Distribution;

impl Logic<'_> {
    /// Conditions without which the matrix is singular.
    pub fn rank_conditions(&self, form: &Form) -> Vec<Condition> {
        let size = &form.shape().rows;
        let common = self.sizes_of_common_factors(form).into_iter().filter(|inner| inner != size);
        self.rank_bounds(form)
            .into_iter()
            .chain(common)
            .unique()
            .map(|bound| Condition::at_least(&bound, size))
            .collect()
    }

    pub fn rank_bounds(&self, form: &Form) -> Vec<Size> {
        if let Some((word, _)) = form.only_term() {
            return self.inner_sizes(word);
        }
        let shape = form.shape();
        let narrow = |word: &[Letter]| {
            self.inner_sizes(word).into_iter().filter(|inner| *inner != shape.rows && *inner != shape.cols).min()
        };
        Vec::from_iter(form.terms().keys().try_fold(Size::default(), |rank, word| Some(&rank + &narrow(word)?)))
    }

    /// The sizes that all terms pass through while they still start alike, or already end alike.
    fn sizes_of_common_factors(&self, form: &Form) -> Vec<Size> {
        let common = |letter_at: fn(&[Letter], usize) -> Option<&Letter>| {
            (0..).map_while(move |at| form.terms().keys().map(|word| letter_at(word, at)).all_equal_value().ok()?)
        };
        let first = common(|word, at| word.get(at)).map(|&letter| self.alphabet.cols(letter));
        let last = common(|word, at| word.iter().nth_back(at)).map(|&letter| self.alphabet.rows(letter));
        first.chain(last).cloned().collect()
    }

    /// The sizes that a word passes through, inside a Wishart letter or a root too.
    pub(super) fn inner_sizes(&self, word: &[Letter]) -> Vec<Size> {
        word.iter().map(|&letter| self.alphabet.cols(letter).clone()).chain(self.hidden_sizes(word)).unique().collect()
    }

    pub(super) fn hidden_sizes(&self, word: &[Letter]) -> impl Iterator<Item = Size> {
        word.iter().flat_map(|&letter| match (self.alphabet.meaning(letter), self.laws.of(self.alphabet, letter)) {
            (Meaning::Root(square), _) => self.rank_bounds(square),
            (_, Some(Distribution::Wishart { degrees, .. })) => vec![degrees.clone()],
            _ => Vec::new(),
        })
    }
}
