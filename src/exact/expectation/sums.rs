//! The mean of a sum over an index is the sum of the means of its general term.

use itertools::Itertools;

use crate::Exact;
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::normal::{Algebra, OpenSum, pull_out_sum, sum_over};

/// A form as one opened sum, and the terms that do not have it as a factor.
pub(super) struct Parted {
    pub sum: OpenSum,
    pub rest: Form,
}

/// At the first sum that has a random letter and is a factor of some term.
pub(super) fn parted(
    algebra: &mut Algebra,
    form: &Form,
    is_random: impl Fn(&Alphabet, Letter) -> bool,
) -> Exact<Option<Parted>> {
    let alphabet = &algebra.alphabet;
    let is_random_sum = |&letter: &Letter| {
        matches!(alphabet.meaning(letter), Meaning::Sum { .. })
            && alphabet.mentions(&[letter], |part| is_random(alphabet, part))
    };
    for letter in alphabet.letters_of(form).into_iter().filter(is_random_sum).collect_vec() {
        let (sum, rest) = pull_out_sum(algebra, form, letter)?;
        if !sum.body.is_zero() {
            return Ok(Some(Parted { sum, rest }));
        }
    }
    Ok(None)
}

impl Parted {
    /// The mean of the whole, from those of the general term and of the rest.
    pub fn joined(&self, algebra: &mut Algebra, term: &Form, rest: Form) -> Exact<Form> {
        let sum = sum_over(algebra, term, &self.sum.indices)?;
        algebra.add(self.rest.shape(), [sum, rest])
    }
}
