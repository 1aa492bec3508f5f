//! Derivatives in a scalar symbol.

use super::{Algebra, Form, Letter, Meaning, Word};
use crate::algebra::{Atom, Fraction};
use crate::exact::{Exact, Stop};

impl Algebra {
    pub fn derivative(&mut self, form: &Form, scalar: Letter) -> Exact<Form> {
        let (closed, mut terms) = (self.close(form)?, Vec::new());
        for atom in closed.atoms() {
            if self.alphabet.mentions(self.alphabet.word(atom), |part| part == scalar) {
                let (outer, inner) = (closed.derivative(atom, &self.budget)?, self.derivative_of_trace(atom, scalar)?);
                terms.push(self.product(&outer, &inner)?);
            }
        }
        self.open(Fraction::sum(terms, &self.budget)?, &form.shape)
    }

    fn derivative_of_trace(&mut self, atom: Atom, scalar: Letter) -> Exact<Fraction> {
        let mut terms = Vec::new();
        for (at, letter) in Word::from(self.alphabet.word(atom)).into_iter().enumerate() {
            if self.alphabet.parts(letter).contains(&scalar) {
                let slope = self.derivative_of_letter(letter.upright(), scalar)?;
                terms.push(self.trace_with(atom, at, &slope)?);
            }
        }
        Ok(Fraction::sum(terms, &self.budget)?)
    }

    /// Of a letter that is the scalar, or has it inside.
    fn derivative_of_letter(&mut self, letter: Letter, scalar: Letter) -> Exact<Form> {
        let itself = self.letter(letter)?;
        match self.alphabet.meaning(letter).clone() {
            Meaning::Inverse(argument) => {
                let slope = self.derivative(&argument, scalar)?;
                Ok(self.chain(&[&itself, &slope, &itself])?.negated())
            }
            Meaning::Root(square) if square.shape.is_scalar() => {
                let twice = self.scale(&itself, &Fraction::integer(2))?;
                let (slope, factor) = (self.derivative(&square, scalar)?, self.inverse(&twice)?);
                self.multiply(&slope, &factor)
            }
            Meaning::Root(_) => Err(Stop::unsupported("the derivative of a matrix root has no closed form")),
            Meaning::Sum { .. } => {
                let opened = self.open_sum(letter)?;
                let slope = self.derivative(&opened.body, scalar)?;
                self.sum(&slope, opened.index, &opened.count)
            }
            _ => Ok(Fraction::integer(1).into()),
        }
    }
}
