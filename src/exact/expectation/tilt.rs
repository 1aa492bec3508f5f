//! The exponential of a quadratic in a normal variable gives it another normal law, and leaves a determinant.

use itertools::Itertools;

use super::functions::Term;
use super::variables::{depends, field_of, is_polynomial_in};
use super::{Event, Integrator, Variable, White};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::domain::Shape;
use crate::exact::diagram::Field;
use crate::exact::facts::{Is, Predicate};
use crate::exact::form::{Form, Meaning, Orientation};
use crate::exact::normal::{determinant, exp, inverse_of, power_of_size, replace, root_of, total_exponent};
use crate::exact::{Exact, Requirement, Role};
use crate::model::Function;

const DIVERGES: &str = "the mean of an exponential is infinite";

/// In `exp(constant + tr(linear^T G) - tr(G' (precision - I) G)/2)`, or its complex counterpart.
struct Quadratic {
    /// The variable, or its transpose.
    side: Form,
    orientation: Orientation,
    constant: Fraction,
    linear: Form,
    precision: Form,
}

impl Integrator<'_> {
    pub(super) fn tilted(&mut self, term: &Term, variables: &[Variable]) -> Exact<Option<Fraction>> {
        let (weight, others) =
            term.functions.split(|atom| matches!(self.algebra.alphabet.function(atom), Some((Function::Exp, _))));
        if weight.is_one() {
            return Ok(None);
        }
        let (exponent, rest) =
            (total_exponent(self.algebra, &weight)?, self.algebra.product(&others.into(), &term.rest)?);
        // A phase may make one variable's mean decay in the next, but it is the modulus that must have a mean.
        let real = self.algebra.real_part(&exponent.clone().into())?.scalar();
        let has_phase = real != exponent;
        if has_phase
            && self.quietly(|integrator| integrator.weighted(&real, rest.clone(), variables.to_vec()))?.is_none()
        {
            return Ok(None);
        }
        self.as_part(has_phase, |integrator| integrator.weighted(&exponent, rest, variables.to_vec()))
    }

    fn weighted(
        &mut self,
        exponent: &Fraction,
        rest: Fraction,
        mut variables: Vec<Variable>,
    ) -> Exact<Option<Fraction>> {
        let Some(at) =
            variables.iter().position(|variable| depends(self.algebra, exponent, std::slice::from_ref(variable)))
        else {
            let whole = exp(self.algebra, exponent).and_then(|weight| self.algebra.product(&weight, &rest))?;
            return self.of_scalar(whole, &variables).map(Some);
        };
        let (variable, field) = (variables[at].clone(), field_of(self.algebra, variables[at].letter));
        if let White::Wishart { degrees } = &variable.law {
            variables.remove(at);
            let shape = Shape::new(self.algebra.alphabet.rows(variable.letter), degrees);
            let gram =
                self.variable(&shape, White::Gaussian, field, &mut variables).and_then(|x| self.algebra.gram(&x))?;
            let exponent = self.change(&exponent.clone().into(), variable.letter, gram.clone())?.scalar();
            let rest = replace(self.algebra, &rest.into(), variable.letter, gram)?.scalar();
            return self.weighted(&exponent, rest, variables);
        }
        let Some(Quadratic { side, orientation, constant, linear, precision }) = self.quadratic(exponent, &variable)?
        else {
            return Ok(None);
        };
        // A shift by a complex mean holds for polynomials only.
        let is_shifted = self.algebra.conjugate(&linear)? == linear
            || field == Field::Complex
            || is_polynomial_in(self.algebra, &rest, std::slice::from_ref(&variable));
        let closed = self.algebra.close(&precision)?;
        if !is_shifted || depends(self.algebra, &closed, &variables) || self.algebra.adjoint(&precision)? != precision {
            return Ok(None);
        }
        let (precision, identity) = (self.without_identity(precision), Form::identity(&side.shape().rows));
        self.require_decay(&precision, !self.is_part && self.is_nowhere_zero(&rest, &variables))?;
        let covariance = inverse_of(self.algebra, &precision)?;
        let root = root_of(self.algebra, &precision)?;
        let spread = inverse_of(self.algebra, &root)?;
        let mean = self.algebra.multiply(&covariance, &linear)?;
        let value = [self.algebra.multiply(&spread, &side)?, mean.clone()];
        let value =
            self.algebra.add(side.shape(), value).and_then(|value| self.algebra.oriented(&value, orientation))?;
        let turned =
            if field == Field::Real { self.algebra.transpose(&linear)? } else { self.algebra.adjoint(&linear)? };
        let gain = self.algebra.multiply(&turned, &mean).and_then(|square| self.algebra.trace(&square))?;
        let exponent = self.algebra.total([constant, self.algebra.share(&gain, 1, field.alpha())?])?;
        let volume = self.algebra.multiply(&root, &identity).and_then(|root| determinant(self.algebra, &root))?;
        let volume = power_of_size(self.algebra, &volume, &(&side.shape().cols * (2 / field.alpha())))?;
        let share = self.algebra.reciprocal(&volume)?;
        self.record(|| Event::Tilt { letter: variable.letter, value: value.clone(), share: share.clone() });
        let rest = replace(self.algebra, &rest.into(), variable.letter, value)?.scalar();
        let rest = self.algebra.product(&rest, &share)?;
        self.weighted(&exponent, rest, variables)
    }

    /// The coefficients are read off as means, and then checked.
    fn quadratic(&mut self, exponent: &Fraction, variable: &Variable) -> Exact<Option<Quadratic>> {
        let (alone, letter, field) =
            (std::slice::from_ref(variable), variable.letter, field_of(self.algebra, variable.letter));
        let degree = |term: &(Monomial, _)| self.algebra.alphabet.degree(&term.0, letter);
        let mut parts = exponent.numerator().terms().iter().cloned().into_group_map_by(degree);
        let mut part = |degree| {
            exponent
                .with_numerator(Polynomial::from_iter(parts.remove(&degree).unwrap_or_default()), &self.algebra.budget)
        };
        let (constant, first, second) = (part(0)?, part(1)?, part(2)?);
        if variable.law != White::Gaussian || !parts.is_empty() || !is_polynomial_in(self.algebra, exponent, alone) {
            return Ok(None);
        }
        let is_row = self.algebra.alphabet.rows(letter).is_one();
        let orientations = [Orientation::UPRIGHT, Orientation::TRANSPOSED];
        for orientation in orientations.into_iter().skip(is_row.into()) {
            let side = self.algebra.letter(self.algebra.alphabet.oriented(letter, orientation))?;
            let (identity, columns) =
                (Form::identity(&side.shape().rows), self.algebra.alphabet.size(&side.shape().cols));
            let linear = self.algebra.scale(&side, &first).and_then(|product| self.gaussian_mean(&product, alone))?;
            let gram = self.algebra.gram(&side)?;
            let centred = self.algebra.subtract(&gram, &self.algebra.scale(&identity, &columns)?)?;
            let weight = self.algebra.product(&second, &self.algebra.reciprocal(&columns)?)?;
            let square =
                self.algebra.scale(&centred, &weight).and_then(|product| self.gaussian_mean(&product, alone))?;
            let turned = self.algebra.adjoint(&side)?;
            let mut trace =
                |factors: &[&Form]| self.algebra.chain(factors).and_then(|product| self.algebra.trace(&product));
            let (bilinear, inner) = (trace(&[&square, &gram])?, trace(&[&turned, &linear])?);
            let mirrored = match field {
                Field::Real => Fraction::integer(0),
                Field::Complex => self.algebra.conjugate(&inner.clone().into())?.scalar(),
            };
            if self.algebra.share(&bilinear, 1, field.alpha())? == second
                && self.algebra.total([inner, mirrored])? == first
            {
                let precision = self.algebra.subtract(&identity, &square)?;
                return Ok(Some(Quadratic { side, orientation, constant, linear, precision }));
            }
        }
        Ok(None)
    }

    /// A multiple of the identity as that scalar.
    fn without_identity(&self, matrix: Form) -> Form {
        match matrix.only_term() {
            Some((word, scalar)) if word.is_empty() => scalar.clone().into(),
            None if matrix.is_zero() => Fraction::integer(0).into(),
            _ => matrix,
        }
    }

    /// With `is_sharp`, nothing can cancel the weight, so that beyond this there is no mean.
    fn require_decay(&mut self, precision: &Form, is_sharp: bool) -> Exact<()> {
        let alphabet = &self.algebra.alphabet;
        let role = if is_sharp && precision.shape().is_scalar() { Role::Domain } else { Role::Valid };
        let predicate = Predicate::of(precision.clone(), Is::Positive, alphabet);
        if self.algebra.logic().refutes(&predicate) {
            return Err(role.stop(DIVERGES));
        }
        self.requirements.push(Requirement { predicate, role, reason: DIVERGES });
        Ok(())
    }

    /// Whether it is one product of the variables, with a factor that is never zero.
    fn is_nowhere_zero(&self, scalar: &Fraction, variables: &[Variable]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let is_white = |letter| {
            variables.iter().any(|variable| variable.letter == letter && variable.law == White::Gaussian)
                || matches!(alphabet.meaning(letter), Meaning::Hole(_))
        };
        let is_bare = |atom| {
            let word = alphabet.word(atom);
            !word.is_empty() && word.iter().all(|letter| is_white(letter.upright()))
        };
        scalar.numerator().grouped(is_bare).into_iter().exactly_one().is_ok_and(|(_, factor)| {
            !depends(self.algebra, &factor.clone().into(), variables) && self.algebra.logic().is_not_zero(&factor)
        })
    }
}
