//! Real powers of a positive scalar, which are exponentials of its logarithm.

use super::{Algebra, exp, logarithm};
use crate::Exact;
use crate::algebra::{Atom, Fraction};
use crate::form::{Form, Meaning};
use crate::model::Function;

/// A multiple of a power of some variable. Neither part depends on that.
pub struct PowerTerm {
    pub exponent: Fraction,
    pub coefficient: Fraction,
}

pub fn real_power(algebra: &mut Algebra, base: &Fraction, exponent: &Fraction) -> Exact<Fraction> {
    let logarithm = logarithm(algebra, base)?;
    exp(algebra, &algebra.product(exponent, &logarithm)?)
}

/// A scalar as a sum of powers of a positive variable, if it is one. Its exponents differ in form, but may be equal.
pub fn as_powers(algebra: &mut Algebra, scalar: &Fraction, variable: Atom) -> Exact<Option<Vec<PowerTerm>>> {
    let depends = |atom| algebra.alphabet.has_atom(&Fraction::atom(atom).into(), variable);
    if scalar.factors().iter().any(|factor| factor.0.atoms().into_iter().any(depends)) {
        return Ok(None);
    }
    let mut terms = Vec::<PowerTerm>::new();
    for (monomial, rest) in scalar.numerator().grouped(depends) {
        let (mut exponents, mut logarithms) = (Vec::new(), Vec::new());
        for &(atom, times) in monomial.powers() {
            let Some([exponent, logarithm]) = as_power(algebra, atom, variable)? else { return Ok(None) };
            exponents.push(algebra.times_ratio(&exponent, times.into(), 1)?);
            logarithms.push(algebra.times_ratio(&logarithm, times.into(), 1)?);
        }
        let (exponent, factor) = (algebra.total(exponents)?, exp(algebra, &algebra.total(logarithms)?)?);
        let coefficient = algebra.product(&scalar.with_numerator(rest, &algebra.budget)?, &factor)?;
        match terms.iter_mut().find(|term| term.exponent == exponent) {
            Some(term) => term.coefficient = algebra.total([term.coefficient.clone(), coefficient])?,
            None => terms.push(PowerTerm { exponent, coefficient }),
        }
    }
    terms.retain(|term| !term.coefficient.is_zero());
    Ok(Some(terms))
}

/// The `[p, c]` with `atom = variable^p exp(c)`, if neither depends on the variable.
fn as_power(algebra: &Algebra, atom: Atom, variable: Atom) -> Exact<Option<[Fraction; 2]>> {
    let (alphabet, itself, zero) = (&algebra.alphabet, Form::from(Fraction::atom(variable)), Fraction::integer(0));
    let letter = alphabet.scalar_letter(atom).filter(|&letter| alphabet.is_real(letter));
    let parts = match letter.map(|letter| alphabet.meaning(letter)) {
        _ if atom == variable => [Fraction::integer(1), zero],
        Some(Meaning::Root(square)) if *square == itself => [algebra.times_ratio(&Fraction::integer(1), 1, 2)?, zero],
        Some(Meaning::Power { base, exponent }) if *base == itself => [alphabet.size(exponent), zero],
        Some(Meaning::Function(Function::Exp, argument)) => {
            let argument = argument.scalar();
            let is_logarithm = |&atom: &Atom| alphabet.function(atom) == Some((Function::Log, &itself));
            let Some(logarithm) = argument.atoms().into_iter().find(is_logarithm) else { return Ok(None) };
            let exponent = argument.derivative(logarithm, &algebra.budget)?;
            let rest = argument.minus(&algebra.product(&exponent, &Fraction::atom(logarithm))?, &algebra.budget)?;
            [exponent, rest]
        }
        _ => return Ok(None),
    };
    Ok(Some(parts).filter(|parts| parts.iter().all(|part| !alphabet.has_atom(&part.clone().into(), variable))))
}
