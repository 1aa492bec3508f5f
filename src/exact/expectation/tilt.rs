//! The exponential of a quadratic in a normal variable gives it another normal law, and leaves a determinant.

use itertools::Itertools;

use super::functions::Term;
use super::variables::{depends, field_of, is_polynomial_in};
use super::{Event, Integrator, Variable, White, functions};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::diagram::Field;
use crate::domain::Shape;
use crate::facts::{Is, Predicate};
use crate::form::{Form, Meaning, Orientation};
use crate::model::Function;
use crate::normal::{Algebra, determinant, exp, inverse_of, power_of_size, replace, root_of, total_exponent};
use crate::{Exact, Requirement, Role};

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

pub(super) fn tilted(integrator: &mut Integrator, term: &Term, variables: &[Variable]) -> Exact<Option<Fraction>> {
    let (weight, others) =
        term.functions.split(|atom| matches!(integrator.algebra.alphabet.function(atom), Some((Function::Exp, _))));
    if weight.is_one() {
        return Ok(None);
    }
    let (exponent, rest) =
        (total_exponent(integrator.algebra, &weight)?, integrator.algebra.product(&others.into(), &term.rest)?);
    // A phase may make one variable's mean decay in the next, but it is the modulus that must have a mean.
    let real = integrator.algebra.real_part(&exponent.clone().into())?.scalar();
    let has_phase = real != exponent;
    if has_phase
        && integrator.unrecorded(|integrator| weighted(integrator, &real, rest.clone(), variables.to_vec()))?.is_none()
    {
        return Ok(None);
    }
    integrator.as_part(has_phase, |integrator| weighted(integrator, &exponent, rest, variables.to_vec()))
}

fn weighted(
    integrator: &mut Integrator,
    exponent: &Fraction,
    rest: Fraction,
    mut variables: Vec<Variable>,
) -> Exact<Option<Fraction>> {
    let Some(at) =
        variables.iter().position(|variable| depends(integrator.algebra, exponent, std::slice::from_ref(variable)))
    else {
        let whole = exp(integrator.algebra, exponent).and_then(|weight| integrator.algebra.product(&weight, &rest))?;
        return integrator.of_scalar(whole, &variables).map(Some);
    };
    let (variable, field) = (variables[at].clone(), field_of(integrator.algebra, variables[at].letter));
    if let White::Wishart { degrees } = &variable.law {
        variables.remove(at);
        let shape = Shape::new(integrator.algebra.alphabet.rows(variable.letter), degrees);
        let gram = integrator
            .variable(&shape, White::Gaussian, field, &mut variables)
            .and_then(|x| integrator.algebra.gram(&x))?;
        let exponent = integrator.change(&exponent.clone().into(), variable.letter, gram.clone())?.scalar();
        let rest = replace(integrator.algebra, &rest.into(), variable.letter, gram)?.scalar();
        return weighted(integrator, &exponent, rest, variables);
    }
    let algebra = &mut *integrator.algebra;
    let Some(Quadratic { side, orientation, constant, linear, precision }) = quadratic(algebra, exponent, &variable)?
    else {
        return Ok(None);
    };
    // A shift by a complex mean holds for polynomials only.
    let is_shifted = algebra.conjugate(&linear)? == linear
        || field == Field::Complex
        || is_polynomial_in(algebra, &rest, std::slice::from_ref(&variable));
    let closed = algebra.close(&precision)?;
    if !is_shifted || depends(algebra, &closed, &variables) || algebra.adjoint(&precision)? != precision {
        return Ok(None);
    }
    let (precision, identity) = (without_identity(precision), Form::identity(&side.shape().rows));
    require_decay(
        integrator,
        &precision,
        !integrator.is_part && is_nowhere_zero(integrator.algebra, &rest, &variables),
    )?;
    let algebra = &mut *integrator.algebra;
    let covariance = inverse_of(algebra, &precision)?;
    let root = root_of(algebra, &precision)?;
    let spread = inverse_of(algebra, &root)?;
    let mean = algebra.multiply(&covariance, &linear)?;
    let value = [algebra.multiply(&spread, &side)?, mean.clone()];
    let value = algebra.add(side.shape(), value).and_then(|value| algebra.oriented(&value, orientation))?;
    let turned = if field == Field::Real { algebra.transpose(&linear)? } else { algebra.adjoint(&linear)? };
    let gain = algebra.multiply(&turned, &mean).and_then(|square| algebra.trace(&square))?;
    let exponent = algebra.total([constant, algebra.times_ratio(&gain, 1, field.alpha())?])?;
    let volume = algebra.multiply(&root, &identity).and_then(|root| determinant(algebra, &root))?;
    let volume = power_of_size(algebra, &volume, &(&side.shape().cols * (2 / field.alpha())))?;
    let share = algebra.reciprocal(&volume)?;
    integrator.record(|| Event::Tilt { letter: variable.letter, value: value.clone(), share: share.clone() });
    let rest = replace(integrator.algebra, &rest.into(), variable.letter, value)?.scalar();
    let rest = integrator.algebra.product(&rest, &share)?;
    weighted(integrator, &exponent, rest, variables)
}

/// The coefficients are read off as means, and then checked.
fn quadratic(algebra: &mut Algebra, exponent: &Fraction, variable: &Variable) -> Exact<Option<Quadratic>> {
    let (alone, letter, field) = (std::slice::from_ref(variable), variable.letter, field_of(algebra, variable.letter));
    let degree = |term: &(Monomial, _)| algebra.alphabet.degree(&term.0, letter);
    let mut parts = exponent.numerator().terms().iter().cloned().into_group_map_by(degree);
    let mut part = |degree| {
        exponent.with_numerator(Polynomial::from_iter(parts.remove(&degree).unwrap_or_default()), &algebra.budget)
    };
    let (constant, first, second) = (part(0)?, part(1)?, part(2)?);
    if variable.law != White::Gaussian || !parts.is_empty() || !is_polynomial_in(algebra, exponent, alone) {
        return Ok(None);
    }
    let is_row = algebra.alphabet.rows(letter).is_one();
    let orientations = [Orientation::UPRIGHT, Orientation::TRANSPOSED];
    for orientation in orientations.into_iter().skip(is_row.into()) {
        let side = algebra.letter(algebra.alphabet.oriented(letter, orientation))?;
        let (identity, columns) = (Form::identity(&side.shape().rows), algebra.alphabet.size(&side.shape().cols));
        let linear =
            algebra.scale(&side, &first).and_then(|product| functions::gaussian_mean(algebra, &product, alone))?;
        let gram = algebra.gram(&side)?;
        let centred = algebra.subtract(&gram, &algebra.scale(&identity, &columns)?)?;
        let weight = algebra.product(&second, &algebra.reciprocal(&columns)?)?;
        let square =
            algebra.scale(&centred, &weight).and_then(|product| functions::gaussian_mean(algebra, &product, alone))?;
        let turned = algebra.adjoint(&side)?;
        let mut trace = |factors: &[&Form]| algebra.chain(factors).and_then(|product| algebra.trace(&product));
        let (bilinear, inner) = (trace(&[&square, &gram])?, trace(&[&turned, &linear])?);
        let mirrored = match field {
            Field::Real => Fraction::integer(0),
            Field::Complex => algebra.conjugate(&inner.clone().into())?.scalar(),
        };
        if algebra.times_ratio(&bilinear, 1, field.alpha())? == second && algebra.total([inner, mirrored])? == first {
            let precision = algebra.subtract(&identity, &square)?;
            return Ok(Some(Quadratic { side, orientation, constant, linear, precision }));
        }
    }
    Ok(None)
}

/// A multiple of the identity as that scalar.
fn without_identity(matrix: Form) -> Form {
    match matrix.only_term() {
        Some((word, scalar)) if word.is_empty() => scalar.clone().into(),
        None if matrix.is_zero() => Fraction::integer(0).into(),
        _ => matrix,
    }
}

/// With `is_sharp`, nothing can cancel the weight, so that beyond this there is no mean.
fn require_decay(integrator: &mut Integrator, precision: &Form, is_sharp: bool) -> Exact<()> {
    let alphabet = &integrator.algebra.alphabet;
    let role = if is_sharp && precision.shape().is_scalar() { Role::Domain } else { Role::Valid };
    let predicate = Predicate::of(precision.clone(), Is::Positive, alphabet);
    if integrator.algebra.logic().refutes(&predicate) {
        return Err(role.stop(DIVERGES));
    }
    integrator.requirements.push(Requirement { predicate, role, reason: DIVERGES });
    Ok(())
}

/// Whether it is one product of the variables, with a factor that is never zero.
fn is_nowhere_zero(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> bool {
    let alphabet = &algebra.alphabet;
    let is_white = |letter| {
        variables.iter().any(|variable| variable.letter == letter && variable.law == White::Gaussian)
            || matches!(alphabet.meaning(letter), Meaning::Hole(_))
    };
    let is_bare = |atom| {
        let word = alphabet.word(atom);
        !word.is_empty() && word.iter().all(|letter| is_white(letter.upright()))
    };
    // A divisor may decay where the weight only just fails to.
    is_polynomial_in(algebra, scalar, variables)
        && scalar.numerator().grouped(is_bare).into_iter().exactly_one().is_ok_and(|(_, factor)| {
            !depends(algebra, &factor.clone().into(), variables) && algebra.logic().is_not_zero(&factor)
        })
}
