//! The spectral theorem: a function of one self-adjoint matrix is that function of each eigenvalue.

use super::certificate::{Checker, Proof, demand, rejection};
use crate::Exact;
use crate::algebra::{Atom, Fraction};
use crate::domain::Shape;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Letter, Meaning, Word, rotated};
use crate::model::{Function, Property};
use crate::normal::{Algebra, logarithm, root_of, scalar_power};

/// Of this matrix: one word, or a sum that stands only inside inverses, roots and powers.
#[derive(Clone, PartialEq)]
pub(crate) struct Spectrum(pub Form);

impl Spectrum {
    fn word(&self) -> Option<&[Letter]> {
        self.0.only_term().filter(|term| term.1.is_one() && !term.0.is_empty()).map(|term| &term.0[..])
    }

    /// How many letters at the start of a word are the matrix, or one letter that is a function of it.
    fn factor(&self, algebra: &Algebra, word: &[Letter]) -> Option<usize> {
        if let Some(own) = self.word().filter(|own| word.starts_with(own)) {
            return Some(own.len());
        }
        let meaning = algebra.alphabet.meaning(*word.first().filter(|letter| letter.upright() == **letter)?);
        let is_function = matches!(meaning, Meaning::Inverse(_) | Meaning::Root(_) | Meaning::Power { .. });
        (is_function && self.has(algebra, meaning.argument()?)).then_some(1)
    }

    /// The length of the longest start of a word that is a function of the matrix.
    fn prefix(&self, algebra: &Algebra, word: &[Letter]) -> usize {
        std::iter::successors(Some(0), |&at| Some(at + self.factor(algebra, &word[at..])?)).last().unwrap_or(0)
    }

    /// A multiple of a matrix that is a sum, and the rest.
    fn split(&self, algebra: &Algebra, form: &Form) -> Exact<(Fraction, Form)> {
        let (word, own) = self.0.terms().last_key_value().ok_or_else(rejection)?;
        let Some(found) = form.terms().get(word).filter(|_| self.word().is_none()) else {
            return Ok((Fraction::integer(0), form.clone()));
        };
        demand(algebra.logic().is_not_zero(own.numerator()))?;
        let multiple = algebra.product(found, &algebra.reciprocal(own)?)?;
        Ok((multiple.clone(), algebra.subtract(form, &algebra.scale(&self.0, &multiple)?)?))
    }

    /// Whether a form is a function of the matrix.
    pub(super) fn has(&self, algebra: &Algebra, form: &Form) -> bool {
        let is_function = |rest: Form| rest.terms().keys().all(|word| self.prefix(algebra, word) == word.len());
        form.shape() == self.0.shape() && self.split(algebra, form).is_ok_and(|split| is_function(split.1))
    }

    /// The `F` of an atom `log(det(F))`, if it is a definite function of the matrix.
    fn under_determinant<'a>(&self, algebra: &'a Algebra, atom: Atom) -> Option<&'a Form> {
        let (Function::Log, argument) = algebra.alphabet.function(atom)? else { return None };
        let inner = argument.scalar().atoms().pop().filter(|&inner| argument.scalar() == Fraction::atom(inner))?;
        let (Function::Determinant, matrix) = algebra.alphabet.function(inner)? else { return None };
        (self.has(algebra, matrix) && algebra.logic().definiteness(matrix) == Sign::Positive).then_some(matrix)
    }

    /// The `f(H)` and the semidefinite `P` of an atom `tr(f(H) P)`.
    fn parts(&self, algebra: &Algebra, atom: Atom) -> Option<(Word, Word)> {
        let (alphabet, word) = (&algebra.alphabet, algebra.alphabet.word(atom));
        let readings = [Word::from(word), alphabet.transposed(word)];
        let turned = readings.iter().flat_map(|word| (0..word.len()).map(|start| rotated(word, start)));
        let splits = turned.filter_map(|word| {
            let (function, weight) = word.split_at(self.prefix(algebra, &word));
            let sign = || algebra.logic().definiteness(&Form::of_word(self.0.shape().clone(), weight));
            (!function.is_empty() && sign() != Sign::Unknown).then(|| (Word::from(function), Word::from(weight)))
        });
        splits.min_by_key(|split| split.1.len())
    }

    pub(super) fn weight(&self, algebra: &Algebra, atom: Atom) -> Option<Word> {
        self.under_determinant(algebra, atom).map(|_| Word::new()).or_else(|| Some(self.parts(algebra, atom)?.1))
    }

    /// `f` at the eigenvalue of this number.
    pub(super) fn term(&self, checker: &mut Checker, atom: Atom, variable: usize) -> Exact<Fraction> {
        let eigenvalue = eigenvalue(checker, variable)?;
        if let Some(matrix) = self.under_determinant(&checker.algebra, atom).cloned() {
            let value = self.value_with(checker, &matrix, &eigenvalue, Is::Positive)?;
            return logarithm(&mut checker.algebra, &value);
        }
        self.of_word(checker, &self.parts(&checker.algebra, atom).ok_or_else(rejection)?.0, &eigenvalue)
    }

    /// Assumes of an eigenvalue what is known of the matrix: these bounds, and the normal form of its square.
    pub(super) fn bound(&self, checker: &mut Checker, bounds: &[Proof], variable: usize) -> Exact<()> {
        checker.self_adjoint(checker.defined(&self.0)?)?;
        let eigenvalue = eigenvalue(checker, variable)?;
        for bound in bounds {
            let is = if bound.sign == Sign::Positive { Is::Positive } else { Is::NonNegative };
            self.value_with(checker, &bound.claim, &eigenvalue, is)?;
        }
        let square = checker.algebra.power(&self.0, 2)?;
        if self.word().is_some() && self.has(&checker.algebra, &square) {
            let terms =
                [self.value(checker, &square, &eigenvalue)?, eigenvalue.pow(2, &checker.algebra.budget)?.negated()];
            let zero = Predicate::of_scalar(checker.algebra.total(terms)?, Is::NonNegative, &checker.algebra.alphabet);
            [zero.with(true, Is::NonNegative), zero].iter().try_for_each(|bound| checker.suppose(bound))?;
        }
        Ok(())
    }

    /// The value of a matrix that is known to be regular, semidefinite or definite, and so is assumed to be that too.
    fn value_with(&self, checker: &mut Checker, form: &Form, eigenvalue: &Fraction, is: Is) -> Exact<Fraction> {
        let value = self.value(checker, form, eigenvalue)?;
        checker.suppose(&Predicate::of_scalar(value.clone(), is, &checker.algebra.alphabet)).map(|()| value)
    }

    fn value(&self, checker: &mut Checker, form: &Form, eigenvalue: &Fraction) -> Exact<Fraction> {
        demand(form.shape() == self.0.shape())?;
        let (multiple, rest) = self.split(&checker.algebra, form)?;
        let mut terms = vec![checker.algebra.product(&multiple, eigenvalue)?];
        for (word, coefficient) in rest.terms() {
            let value = self.of_word(checker, word, eigenvalue)?;
            terms.push(checker.algebra.product(coefficient, &value)?);
        }
        checker.algebra.total(terms)
    }

    fn of_word(&self, checker: &mut Checker, mut word: &[Letter], eigenvalue: &Fraction) -> Exact<Fraction> {
        let mut product = Fraction::integer(1);
        while let Some(&first) = word.first() {
            let length = self.factor(&checker.algebra, word).ok_or_else(rejection)?;
            let value = match checker.algebra.alphabet.meaning(first).clone() {
                _ if self.word() == Some(&word[..length]) => eigenvalue.clone(),
                Meaning::Inverse(matrix) => {
                    let value = self.value_with(checker, &matrix, eigenvalue, Is::Regular)?;
                    checker.algebra.reciprocal(&value)?
                }
                Meaning::Root(square) => {
                    let value = self.value_with(checker, &square, eigenvalue, Is::NonNegative)?;
                    root_of(&mut checker.algebra, &value.into())?.scalar()
                }
                Meaning::Power { base, exponent } => {
                    let value = self.value(checker, &base, eigenvalue)?;
                    scalar_power(&mut checker.algebra, &value, &exponent)?
                }
                _ => return Err(rejection()),
            };
            (product, word) = (checker.algebra.product(&product, &value)?, &word[length..]);
        }
        Ok(product)
    }
}

fn eigenvalue(checker: &mut Checker, variable: usize) -> Exact<Fraction> {
    Ok(checker.variable(variable, Shape::scalar(), Property::Symmetric)?.scalar())
}
