//! The normal form: a sum of words in matrix letters, with coefficients that are rational
//! functions of the dimensions and of traces of words.
//!
//! Every step here replaces an expression by one that is equal wherever the statement's inverses
//! exist. So a zero difference is a proof. A difference that is not zero shows nothing by itself.

mod alphabet;
mod arithmetic;
mod charts;
mod completion;
mod derivative;
mod entries;
mod hole;
mod inverse;
mod rank;
mod rewrite;
mod root;
mod sign;
mod substitute;
mod sum;
mod trace;

use std::collections::BTreeMap;

pub(crate) use alphabet::{Alphabet, Letter, Meaning, Quantity, Slot, Word};
pub(crate) use sign::Sign;
pub(crate) use substitute::Substitution;
pub(crate) use trace::least_rotation;

use super::law::{Distribution, Laws};
use crate::algebra::Fraction;
use crate::budget::Budget;
use crate::domain::{Range, Shape, Size};

/// The coefficient of each word; none is zero. The empty word is the identity, and is the only
/// word of a scalar. A word passes through size 1 at most once: what lies between two such
/// places is a scalar, and is in the coefficient.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    shape: Shape,
    terms: BTreeMap<Word, Fraction>,
}

impl From<Fraction> for Form {
    fn from(scalar: Fraction) -> Self {
        Self::term(Shape::scalar(), Word::new(), scalar)
    }
}

impl Form {
    fn term(shape: Shape, word: Word, coefficient: Fraction) -> Self {
        Self { shape, terms: [(word, coefficient)].into_iter().filter(|term| !term.1.is_zero()).collect() }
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

    /// How many monomials it has in all.
    pub fn length(&self) -> usize {
        self.terms.values().map(|coefficient| coefficient.numerator().terms().len()).sum()
    }
}

/// The letters and relations of one statement over one range. Forms mean nothing without it.
pub(crate) struct Algebra {
    pub alphabet: Alphabet,
    pub range: Range,
    pub budget: Budget,
    pub laws: Laws,
    /// The scalars that are yet to get a value, which may be zero.
    pub tied: Vec<Letter>,
    rules: rewrite::Rules,
}

impl Algebra {
    pub fn new(range: Range, budget: Budget) -> Self {
        Self {
            alphabet: Alphabet::default(),
            range,
            budget,
            laws: Laws::default(),
            tied: Vec::new(),
            rules: Default::default(),
        }
    }

    pub fn law_of(&self, letter: Letter) -> Option<&Distribution> {
        self.laws.distributions.get(&self.alphabet.meaning(letter).owner()?)
    }
}
