//! Identities among the values of functions that their normal forms do not show.

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::determinants::{diagonal_entry, is_diagonal, related};
use super::{entries, holds, is_under_sum, is_zero_now, radicals};
use crate::Exact;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::Size;
use crate::facts::Sign;
use crate::form::{Form, Letter, Meaning};
use crate::model::Function;
use crate::normal::{
    Algebra, Substitution, applied, determinant_in_traces, exp, fresh_selector, gamma, logarithm, logarithm_by_moduli,
    pi, power_of_size, real_power, rebuilt, replace, root_of, root_of_pi, stepped, substitute, sum_over,
};
use crate::steps::aligned;

/// How often the duplication formula is used.
const MOST_DUPLICATIONS: usize = 8;

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    if !algebra.alphabet.has_functions() {
        return Ok(false);
    }
    // Made again, a function sees the facts that have come since.
    let mut form = algebra.attempt(super::STEPS / 4, |algebra| rebuilt(algebra, form))?.unwrap_or_else(|| form.clone());
    for _ in 0..MOST_DUPLICATIONS {
        form = aligned(algebra, &form)?;
        let Some((letter, value)) = duplication(algebra, &form)? else { break };
        form = replace(algebra, &form, letter, value.into())?;
    }
    let form = with_each(algebra, &form, Function::Gamma, by_reflection)?;
    let form = with_real_powers(algebra, &form)?;
    let form = with_each(algebra, &form, Function::Log, of_diagonal)?;
    let by_relations =
        |algebra: &mut Algebra, form: &Form| related(algebra, form).and_then(|form| ends_in_zero(algebra, &form));
    let by_traces = |algebra: &mut Algebra, form: &Form| {
        let written = with_each(algebra, form, Function::Determinant, determinant_in_traces)?;
        Ok(written != *form && (ends_in_zero(algebra, &written)? || entries::vanishes_in_entries(algebra, &written)?))
    };
    Ok(holds(algebra, &form, by_relations)? || holds(algebra, &form, by_traces)?)
}

fn ends_in_zero(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let by_moduli = |algebra: &mut Algebra, argument: &Form| logarithm_by_moduli(algebra, &argument.scalar()).map(Some);
    let form = with_each(algebra, form, Function::Exp, by_terms)?;
    let form = with_each(algebra, &form, Function::Log, by_moduli).and_then(|form| aligned(algebra, &form))?;
    Ok(is_zero_now(algebra, &form)? || radicals::vanishes(algebra, &form)?)
}

/// An exponential as a product of powers, so that what it stands in can be factored.
fn by_terms(algebra: &mut Algebra, exponent: &Form) -> Exact<Option<Fraction>> {
    let (exponent, mut product) = (exponent.scalar(), Fraction::integer(1));
    for (monomial, multiple) in exponent.numerator().terms() {
        let Some(multiple) = multiple.to_i8() else { return Ok(None) };
        let (dims, rest) = monomial.split(|atom| algebra.alphabet.dim(atom).is_some());
        let (count, rest) = match algebra.alphabet.as_size(&Polynomial::term(dims, 1)).filter(Size::is_linear) {
            Some(count) => (count, rest),
            None => (Size::one(), monomial.clone()),
        };
        let base = exp(algebra, &exponent.with_numerator(Polynomial::term(rest, 1), &algebra.budget)?)?;
        let base = power_of_size(algebra, &base, &count)?;
        let base = if multiple < 0 { algebra.reciprocal(&base)? } else { base };
        let power = algebra.power(&base.into(), multiple.unsigned_abs().into())?;
        product = algebra.product(&product, &power.scalar())?;
    }
    Ok(Some(product))
}

/// With another form for each value of the function for which there is one.
fn with_each(
    algebra: &mut Algebra,
    form: &Form,
    function: Function,
    value: impl Fn(&mut Algebra, &Form) -> Exact<Option<Fraction>>,
) -> Exact<Form> {
    let mut by = Substitution::default();
    for (letter, argument) in algebra.alphabet.values_of(function, form) {
        if !is_under_sum(algebra, letter) {
            let argument = substitute(algebra, &argument, &mut by)?;
            by.extend(value(algebra, &argument)?.map(|value| (letter, value.into())));
        }
    }
    if by.is_empty() { Ok(form.clone()) } else { substitute(algebra, form, &mut by) }
}

/// The logarithm of the determinant of a definite diagonal matrix, as a sum over its entries.
fn of_diagonal(algebra: &mut Algebra, argument: &Form) -> Exact<Option<Fraction>> {
    let atom = argument.scalar().atoms().pop().filter(|&atom| *argument == Fraction::atom(atom).into());
    let Some((Function::Determinant, matrix)) = atom.and_then(|atom| algebra.alphabet.function(atom)) else {
        return Ok(None);
    };
    if !is_diagonal(algebra, matrix) || algebra.logic().definiteness(matrix) == Sign::Unknown {
        return Ok(None);
    }
    let (matrix, mut indices) = (matrix.clone(), Vec::new());
    let unit = fresh_selector(algebra, &matrix.shape.rows, &mut indices)?;
    let term = diagonal_entry(algebra, &matrix, &unit).and_then(|entry| logarithm(algebra, &entry.scalar()))?;
    Ok(Some(sum_over(algebra, &term.into(), &indices)?.scalar()))
}

/// A power of an exponential by a dimension, as one exponential.
fn with_real_powers(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in algebra.alphabet.letters_of(form) {
        if let Meaning::Power { base, exponent } = algebra.alphabet.meaning(letter).clone()
            && base.shape().is_scalar()
            && !algebra.alphabet.values_of(Function::Exp, &base).is_empty()
            && algebra.logic().definiteness(&base) == Sign::Positive
        {
            by.insert(letter, real_power(algebra, &base.scalar(), &algebra.alphabet.size(&exponent))?.into());
        }
    }
    if by.is_empty() { Ok(form.clone()) } else { substitute(algebra, form, &mut by) }
}

/// `Gamma(x) Gamma(1 - x) = pi/sin(pi x)`, where the square of the sine is rational.
fn by_reflection(algebra: &mut Algebra, argument: &Form) -> Exact<Option<Fraction>> {
    let fraction = |above: i64, below: i64| BigRational::new(above.into(), below.into());
    let is_at = |parts: i64| argument.scalar().as_rational() == Some(fraction(parts - 1, parts));
    let Some((parts, quarters)) = [(3, 3), (4, 2), (6, 1)].into_iter().find(|angle| is_at(angle.0)) else {
        return Ok(None);
    };
    let sine = root_of(algebra, &Fraction::from(&fraction(quarters, 4)).into())?.scalar();
    let (mirrored, pi) = (gamma(algebra, &Fraction::from(&fraction(1, parts)))?, pi(algebra).scalar());
    algebra.product(&pi, &algebra.reciprocal(&algebra.product(&sine, &mirrored)?)?).map(Some)
}

/// A value of `Gamma` or `digamma` at `x + 1/2` or whole steps above, in those at `x` and `2 x`, if the form has that at `x`.
fn duplication(algebra: &mut Algebra, form: &Form) -> Exact<Option<(Letter, Fraction)>> {
    for function in [Function::Gamma, Function::Digamma] {
        let mut values = algebra.alphabet.values_of(function, form);
        values.retain(|value| !is_under_sum(algebra, value.0));
        for ((_, lower), (letter, upper)) in values.iter().cartesian_product(&values) {
            let half = BigRational::new(1.into(), 2.into());
            let gap = algebra.subtract(upper, lower)?.scalar().as_rational().map(|gap| gap - &half);
            let Some(steps) = gap.filter(|gap| gap.is_integer() && !gap.is_negative()).and_then(|gap| gap.to_i64())
            else {
                continue;
            };
            let (value, start) =
                (half_further(algebra, function, lower)?, algebra.total([lower.scalar(), (&half).into()])?);
            return Ok(Some((*letter, stepped(algebra, function, &start, value, steps)?)));
        }
    }
    Ok(None)
}

/// Legendre's duplication formula, and its logarithmic derivative.
fn half_further(algebra: &mut Algebra, function: Function, argument: &Form) -> Exact<Fraction> {
    let twice = algebra.times_ratio(&argument.scalar(), 2, 1)?;
    let (single, double) =
        (applied(algebra, function, argument)?.scalar(), applied(algebra, function, &twice.clone().into())?.scalar());
    let log_two = logarithm(algebra, &Fraction::integer(2))?;
    if function == Function::Digamma {
        return algebra.total([
            algebra.times_ratio(&double, 2, 1)?,
            single.negated(),
            algebra.times_ratio(&log_two, -2, 1)?,
        ]);
    }
    let exponent = algebra.product(&algebra.total([Fraction::integer(1), twice.negated()])?, &log_two)?;
    let factors = [exp(algebra, &exponent)?, root_of_pi(algebra)?, algebra.reciprocal(&single)?];
    factors.iter().try_fold(double, |product, factor| algebra.product(&product, factor))
}
