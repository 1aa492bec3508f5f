//! The normal form: a sum of words in matrix letters, with coefficients that are rational
//! functions of the dimensions and of traces of words.

mod alphabet;
mod letter;
mod rotation;
mod sequence;

use std::collections::BTreeMap;

use num_traits::Signed;

pub use alphabet::{Alphabet, Meaning, Quantity, Readings, Slot};
pub use letter::{Kind, Letter, Orientation, Word};
pub use rotation::{least_rotation, rotated};
pub use sequence::{Counters, Label, Moment, Recursion};

use crate::algebra::Fraction;
use crate::budget::{Budget, Exhausted};
use crate::domain::{Shape, Size};

/// The coefficient of each word; none is zero. The empty word is the identity, and is the only
/// word of a scalar. A word passes through size 1 at most once: what lies between two such
/// places is a scalar, and is in the coefficient.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub(super) shape: Shape,
    pub(super) terms: BTreeMap<Word, Fraction>,
}

impl From<Fraction> for Form {
    fn from(scalar: Fraction) -> Self {
        Self::term(Shape::scalar(), Word::new(), scalar)
    }
}

impl Form {
    pub(super) fn term(shape: Shape, word: Word, coefficient: Fraction) -> Self {
        Self { shape, terms: [(word, coefficient)].into_iter().filter(|term| !term.1.is_zero()).collect() }
    }

    pub(super) fn of_word(shape: Shape, word: &[Letter]) -> Self {
        Self::term(shape, word.into(), Fraction::integer(1))
    }

    /// Adds up terms whose words are in normal form already.
    pub(super) fn collect(
        shape: Shape,
        terms: impl IntoIterator<Item = (Word, Fraction)>,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let mut alike = BTreeMap::<Word, Vec<Fraction>>::new();
        terms.into_iter().for_each(|(word, coefficient)| alike.entry(word).or_default().push(coefficient));
        let mut form = Form::zero(shape);
        for (word, coefficients) in alike {
            let sum = Fraction::sum(coefficients, budget)?;
            form.terms.extend((!sum.is_zero()).then_some((word, sum)));
        }
        Ok(form)
    }

    pub(super) fn sum(
        shape: &Shape,
        forms: impl IntoIterator<Item = Form>,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        Self::collect(shape.clone(), forms.into_iter().flat_map(|form| form.terms), budget)
    }

    pub fn zero(shape: Shape) -> Self {
        Self { shape, terms: BTreeMap::new() }
    }

    pub fn identity(size: &Size) -> Self {
        Self::term(Shape::square(size), Word::new(), Fraction::integer(1))
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn terms(&self) -> &BTreeMap<Word, Fraction> {
        &self.terms
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    /// The value of a 1 by 1 form.
    pub fn scalar(&self) -> Fraction {
        debug_assert!(self.shape.is_scalar());
        self.terms.values().next().cloned().unwrap_or_else(|| Fraction::integer(0))
    }

    /// The word and its coefficient, if there is just one.
    pub fn only_term(&self) -> Option<(&Word, &Fraction)> {
        self.terms.first_key_value().filter(|_| self.terms.len() == 1)
    }

    pub fn negated(&self) -> Self {
        let terms = self.terms.iter().map(|(word, coefficient)| (word.clone(), coefficient.negated()));
        Self { shape: self.shape.clone(), terms: terms.collect() }
    }

    /// The form or its negative, whichever starts with a positive term, and whether that is the negative.
    pub fn unsigned(self) -> (Self, bool) {
        let first = self.terms.values().next().map(|scalar| &scalar.numerator().terms()[0].1);
        if first.is_some_and(Signed::is_negative) { (self.negated(), true) } else { (self, false) }
    }

    /// How many monomials it has in all.
    pub fn length(&self) -> usize {
        self.terms.values().map(|coefficient| coefficient.numerator().terms().len()).sum()
    }
}
