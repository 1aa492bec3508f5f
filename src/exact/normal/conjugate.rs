//! Conjugates and adjoints, and the imaginary unit. Where all letters are real, they cost nothing.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Algebra, open_sum, sum_over};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Shape;
use crate::form::{Form, Kind, Letter, Meaning, Orientation, Quantity, Word};
use crate::model::Property;

impl Algebra {
    /// A scalar letter whose square is -1.
    pub fn imaginary_unit(&mut self) -> Fraction {
        let letter = self.alphabet.insert(Meaning::ImaginaryUnit, Shape::scalar(), Property::General);
        let atom = self.alphabet.atom(Quantity::Trace([letter][..].into()));
        self.rules.squares.insert(atom, Fraction::integer(-1));
        Fraction::atom(atom)
    }

    pub fn conjugate(&mut self, form: &Form) -> Exact<Form> {
        if self.alphabet.is_all_real() {
            return Ok(form.clone());
        }
        let (mut values, mut terms) = (FxHashMap::default(), Vec::new());
        for atom in form.terms.values().flat_map(Fraction::atoms).unique() {
            let word = Word::from(self.alphabet.word(atom));
            if self.alphabet.is_imaginary_unit(atom) {
                values.insert(atom, Fraction::atom(atom).negated());
            } else if self.alphabet.has_complex_sum(&word) {
                let product = self.conjugate_by_letters(&word)?;
                values.insert(atom, self.trace(&product)?);
            } else if !word.iter().all(|&letter| self.alphabet.is_real(letter)) {
                values.insert(atom, self.trace_of(&self.alphabet.conjugated(&word))?);
            }
        }
        for (word, coefficient) in &form.terms {
            let coefficient = self.put_all(coefficient, &values)?;
            if self.alphabet.has_complex_sum(word) {
                let product = self.conjugate_by_letters(word)?;
                terms.extend(self.scale(&product, &coefficient)?.terms);
            } else {
                terms.push((self.alphabet.conjugated(word), coefficient));
            }
        }
        self.combination(form.shape.clone(), terms)
    }

    /// A sum is made again from the conjugate of its term, so that equal networks stay one letter.
    fn conjugate_by_letters(&mut self, word: &[Letter]) -> Exact<Form> {
        word.iter().try_fold(Form::identity(self.alphabet.rows(word[0])), |product, &letter| {
            let factor = if self.alphabet.has_complex_sum(&[letter]) {
                let opened = open_sum(self, letter.upright())?;
                let body = self.oriented(&opened.body, letter.orientation().conjugated())?;
                crate::stack::maybe_grow(1 << 17, 1 << 22, || sum_over(self, &body, &opened.indices))?
            } else {
                self.word(&self.alphabet.conjugated(&[letter]))?
            };
            self.multiply(&product, &factor)
        })
    }

    pub fn adjoint(&mut self, form: &Form) -> Exact<Form> {
        self.oriented(form, Orientation::ADJOINT)
    }

    /// What a letter stands for in this orientation, if it stands for `form` upright. Doing it twice undoes it.
    pub fn oriented(&mut self, form: &Form, orientation: Orientation) -> Exact<Form> {
        match (orientation.is_transposed(), orientation.is_conjugated() && !self.alphabet.is_all_real()) {
            (false, false) => Ok(form.clone()),
            (true, false) => self.transpose(form),
            (false, true) => self.conjugate(form),
            (true, true) => self.conjugate(form).and_then(|conjugate| self.transpose(&conjugate)),
        }
    }

    pub fn real_part(&mut self, form: &Form) -> Exact<Form> {
        let terms = [self.conjugate(form)?, form.clone()];
        self.scale(&self.add(&form.shape, terms)?, &self.reciprocal(&Fraction::integer(2))?)
    }

    pub fn imaginary_part(&mut self, form: &Form) -> Exact<Form> {
        let unit = self.imaginary_unit();
        self.real_part(&self.scale(form, &unit.negated())?)
    }

    /// Looks for a function of `form` among the letters, with its argument in any orientation. Gives that letter,
    /// turned to fit, or else the kind for a new one. The function must commute with transposing and conjugating.
    pub fn function_of(
        &mut self,
        form: &Form,
        meaning: impl Fn(&Self, Form) -> Meaning,
    ) -> Exact<Result<Letter, Kind>> {
        let mut turned = Vec::new();
        for orientation in Orientation::ALL.into_iter().take(if self.alphabet.is_all_real() { 2 } else { 4 }) {
            let other = self.oriented(form, orientation)?;
            if let Some(known) = self.alphabet.find(&meaning(self, other.clone())) {
                return Ok(Ok(self.alphabet.oriented(known, orientation)));
            }
            turned.push(other);
        }
        let is_complex = turned.get(2).is_some_and(|conjugate| conjugate != form);
        let property = match () {
            _ if turned[if is_complex { 3 } else { 1 }] == *form => Property::Symmetric,
            _ if turned[1] == *form => Property::ComplexSymmetric,
            _ if turned[1] == form.negated() => Property::Skew,
            _ => Property::General,
        };
        Ok(Err(Kind { property, is_complex }))
    }

    /// The orientation in which `other` is the form.
    pub fn orientation_of(&mut self, form: &Form, other: &Form) -> Exact<Option<Orientation>> {
        for orientation in Orientation::ALL {
            if self.oriented(other, orientation)? == *form {
                return Ok(Some(orientation));
            }
        }
        Ok(None)
    }

    /// For `a + i b` with real `a` and `b`, that is `a - i b`. Their product is real, and zero only where they are.
    pub(super) fn rationalizer(&self, polynomial: &Polynomial) -> Option<Fraction> {
        let (real, imaginary) = self.logic().real_and_imaginary(polynomial)?;
        (!real.is_zero() && !imaginary.is_zero()).then(|| real.plus(&real).plus(&polynomial.negated()).into())
    }

    /// A scalar of modulus 1 cancels against its conjugate, which is also its reciprocal.
    pub(super) fn without_phases(&self, scalar: Fraction) -> Exact<Fraction> {
        let reduced = |monomial: &Monomial| {
            self.rules.phases.iter().fold(monomial.clone(), |monomial, &[phase, conjugate]: &[Atom; 2]| {
                let common = monomial.exponent(phase).min(monomial.exponent(conjugate));
                monomial.over(&Monomial::power(phase, common).times(&Monomial::power(conjugate, common)))
            })
        };
        let terms = scalar.numerator().terms().iter().map(|(monomial, value)| (reduced(monomial), value.clone()));
        Ok(scalar.with_numerator(terms.collect(), &self.budget)?)
    }
}
