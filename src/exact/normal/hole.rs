//! Turns a matrix `M` into the scalar `tr(hole M)` and back, so that linear operations need only know traces.

use itertools::Itertools;

use super::Algebra;
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::Shape;
use crate::form::{Form, Meaning, Word};
use crate::model::Property;

impl Algebra {
    pub fn close(&mut self, form: &Form) -> Exact<Fraction> {
        if form.shape.is_scalar() {
            return Ok(form.scalar());
        }
        let hole = self.declare(Meaning::Hole(form.shape.clone()), form.shape.transposed(), Property::General)?;
        let closed = |word: &Word| [hole].into_iter().chain(word.iter().copied()).collect();
        let terms = form.terms.iter().map(|(word, coefficient)| (closed(word), coefficient.clone())).collect_vec();
        self.trace_of_sum(&terms, &form.shape.cols)
    }

    /// As `open`, in the shape of the hole that the scalar has. One with no hole stays a scalar.
    pub fn opened(&mut self, scalar: Fraction) -> Exact<Form> {
        let letters = self.alphabet.letters_of(&scalar.clone().into());
        let shape = letters.into_iter().find_map(|letter| match self.alphabet.meaning(letter) {
            Meaning::Hole(shape) => Some(shape.clone()),
            _ => None,
        });
        self.open(scalar, &shape.unwrap_or_else(Shape::scalar))
    }

    /// Undoes `close`, for a scalar that is still linear in the hole.
    pub fn open(&mut self, scalar: Fraction, shape: &Shape) -> Exact<Form> {
        if shape.is_scalar() {
            return Ok(scalar.into());
        }
        let mut terms = Vec::new();
        for (monomial, rest) in scalar.numerator().grouped(|atom| self.alphabet.around_hole(atom).is_some()) {
            let &[(atom, 1)] = monomial.powers() else { unreachable!("each term has the hole once") };
            let word = self.alphabet.around_hole(atom).expect("the atom was chosen for its hole");
            terms.push((word, scalar.with_numerator(rest, &self.budget)?));
        }
        self.combination(shape.clone(), terms)
    }
}
