//! Derivatives in a symbol: along one direction, and from those along each entry the gradient and the Jacobian.

use super::sum::open_sum;
use super::{Algebra, applied, calculus, fresh_selector, inverse_of, replace, sum_over};
use crate::algebra::{Atom, Fraction};
use crate::form::{Form, Letter, Meaning, Word};
use crate::model::Function;
use crate::zero::signed_root;
use crate::{Exact, Stop};

/// A letter, and the way in which it moves.
struct Motion {
    variable: Letter,
    direction: Form,
}

/// The derivative in a scalar variable.
pub fn derivative(algebra: &mut Algebra, form: &Form, variable: Letter) -> Exact<Form> {
    along(algebra, form, &Motion { variable, direction: Fraction::integer(1).into() })
}

/// The gradient of a scalar. A symmetric or a diagonal matrix moves only among its own kind, and so its gradient is of
/// that kind.
pub fn gradient(algebra: &mut Algebra, scalar: &Form, variable: Letter) -> Exact<Form> {
    let (shape, mut indices) = (algebra.alphabet.shape(&[variable]), Vec::new());
    let row = fresh_selector(algebra, &shape.rows, &mut indices)?;
    let col = match algebra.alphabet.is_diagonal(variable) {
        true => row.clone(),
        false => fresh_selector(algebra, &shape.cols, &mut indices)?,
    };
    let entry = algebra.outer(&row, &col)?;
    let direction = match algebra.alphabet.property(variable).is_self_adjoint() {
        true => {
            let (mirrored, half) = (algebra.outer(&col, &row)?, algebra.reciprocal(&Fraction::integer(2))?);
            algebra.scale(&algebra.add(&shape, [entry.clone(), mirrored])?, &half)?
        }
        false => entry.clone(),
    };
    let slope = along(algebra, scalar, &Motion { variable, direction })?;
    let term = algebra.multiply(&slope, &entry)?;
    sum_over(algebra, &term, &indices)
}

/// Of a column in a column, with a row for each entry of the form.
pub fn jacobian(algebra: &mut Algebra, column: &Form, variable: Letter) -> Exact<Form> {
    let (size, mut indices) = (algebra.alphabet.rows(variable).clone(), Vec::new());
    let motion = Motion { variable, direction: fresh_selector(algebra, &size, &mut indices)? };
    let slope = along(algebra, column, &motion)?;
    let term = algebra.outer(&slope, &motion.direction)?;
    sum_over(algebra, &term, &indices)
}

fn along(algebra: &mut Algebra, form: &Form, motion: &Motion) -> Exact<Form> {
    let (closed, mut terms) = (algebra.close(form)?, Vec::new());
    for atom in closed.atoms() {
        if algebra.alphabet.mentions(algebra.alphabet.word(atom), |part| part == motion.variable) {
            let (outer, inner) =
                (closed.derivative(atom, &algebra.budget)?, derivative_of_trace(algebra, atom, motion)?);
            terms.push(algebra.product(&outer, &inner)?);
        }
    }
    algebra.open(Fraction::sum(terms, &algebra.budget)?, &form.shape)
}

fn derivative_of_trace(algebra: &mut Algebra, atom: Atom, motion: &Motion) -> Exact<Fraction> {
    let mut terms = Vec::new();
    for (at, letter) in Word::from(algebra.alphabet.word(atom)).into_iter().enumerate() {
        if algebra.alphabet.parts(letter).contains(&motion.variable) {
            let slope = derivative_of_letter(algebra, letter.upright(), motion)?;
            terms.push(algebra.trace_with(atom, at, &slope)?);
        }
    }
    Ok(Fraction::sum(terms, &algebra.budget)?)
}

/// Of a letter that is the variable, or has it inside.
fn derivative_of_letter(algebra: &mut Algebra, letter: Letter, motion: &Motion) -> Exact<Form> {
    let itself = algebra.letter(letter)?;
    match algebra.alphabet.meaning(letter).clone() {
        Meaning::Inverse(argument) => {
            let slope = along(algebra, &argument, motion)?;
            Ok(algebra.chain(&[&itself, &slope, &itself])?.negated())
        }
        Meaning::Root(square) if square.shape.is_scalar() => {
            let twice = algebra.scale(&itself, &Fraction::integer(2))?;
            let (slope, factor) = (along(algebra, &square, motion)?, inverse_of(algebra, &twice)?);
            algebra.multiply(&slope, &factor)
        }
        Meaning::Root(_) => Err(Stop::unsupported("the derivative of a matrix root has no closed form")),
        Meaning::PseudoInverse { .. } => {
            Err(Stop::unsupported("the derivative of a `pinv` of unknown rank has no closed form"))
        }
        Meaning::Sum { .. } => {
            let opened = open_sum(algebra, letter)?;
            let slope = along(algebra, &opened.body, motion).and_then(|slope| with_signs(algebra, slope))?;
            sum_over(algebra, &slope, &opened.indices)
        }
        Meaning::Power { base, exponent } if base.shape.is_scalar() => {
            let (slope, factor) = (along(algebra, &base, motion)?, inverse_of(algebra, &base)?);
            algebra.chain(&[&algebra.alphabet.size(&exponent).into(), &itself, &slope, &factor])
        }
        Meaning::Function(function, argument) => {
            let slope = along(algebra, &argument, motion)?;
            let Some(derivative) = calculus(function).derivative else {
                return Err(Stop::Unsupported(format!("the derivative of `{}` has no closed form", function.name())));
            };
            let factor = derivative(algebra, &argument, &itself)?;
            algebra.multiply(&factor, &slope).and_then(|product| algebra.trace(&product)).map(Form::from)
        }
        _ if letter == motion.variable => Ok(motion.direction.clone()),
        _ => Err(Stop::unsupported("the derivative of a matrix power or of a recursion has no closed form")),
    }
}

/// Writes `abs(x)/x` as `sign(x)`. In a sum nothing else would, since it is not known there that `x` is not zero.
fn with_signs(algebra: &mut Algebra, mut form: Form) -> Exact<Form> {
    for letter in algebra.alphabet.letters_of(&form) {
        let Meaning::Root(square) = algebra.alphabet.meaning(letter) else { continue };
        let Some(base) = signed_root(algebra, square)?.map(Fraction::from).map(Form::from) else { continue };
        if algebra.alphabet.divisors(&form).iter().any(|divisor| *divisor == base || *divisor == base.negated()) {
            let size = applied(algebra, Function::Sign, &base).and_then(|sign| algebra.multiply(&sign, &base))?;
            form = replace(algebra, &form, letter, size)?;
        }
    }
    Ok(form)
}
