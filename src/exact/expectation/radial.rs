//! Division by `t = tr(X X')`. It is a chi-square variable independent of the direction of `X`,
//! so for `f` of degree `k` in `X X'`, `E[f t^-j] = E[f] E[t^(k-j)] / E[t^k]`.

use super::chi_square::SquaredLength;
use super::variables::has_variable;
use super::{Integrator, Variable, White, wishart};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Condition;
use crate::form::{Letter, Orientation};
use crate::normal::Algebra;

/// Whether the atom is a matrix variable's `t`.
pub(super) fn is_radius(algebra: &Algebra, atom: Atom, variable: &Variable) -> bool {
    let (alphabet, letter) = (&algebra.alphabet, variable.letter);
    let word = alphabet.word(atom);
    let is_square = match variable.law {
        White::Gaussian => word == [letter, alphabet.oriented(letter, Orientation::ADJOINT)],
        White::Wishart { .. } => word == [letter],
        White::Goe | White::Haar | White::Entrywise => false,
    };
    is_square && !alphabet.rows(word[0]).is_one()
}

/// The variable's `t` and its law, if the scalar divides by it.
fn divisor(algebra: &mut Algebra, scalar: &Fraction, variable: &Variable) -> Exact<Option<(Atom, SquaredLength)>> {
    let Some(radius) = scalar.divisor_atoms().find(|&atom| is_radius(algebra, atom, variable)) else {
        return Ok(None);
    };
    Ok(SquaredLength::of(algebra, variable)?.map(|length| (radius, length)))
}

/// A condition under which the scalar has a mean along the variable's length, if it needs one.
pub(super) fn integrability(algebra: &mut Algebra, scalar: &Fraction, variable: &Variable) -> Exact<Option<Condition>> {
    let Some((radius, length)) = divisor(algebra, scalar, variable)? else { return Ok(None) };
    let quotients = scalar.numerator().terms().iter().filter(|term| term.0.exponent(radius) < 0);
    let least = quotients.map(|term| degree_in_entries(algebra, &term.0, variable.letter, length.weight)).min();
    Ok(least.filter(|&degree| degree < 0).map(|degree| length.integrable(degree)))
}

/// A scalar with the same mean that does not divide by the variable's `t`. Nothing if this one does not.
pub(super) fn without_radius(
    integrator: &mut Integrator,
    scalar: &Fraction,
    variable: &Variable,
) -> Exact<Option<Fraction>> {
    let Some((radius, length)) = divisor(integrator.algebra, scalar, variable)? else { return Ok(None) };
    let mut terms = Vec::new();
    for (monomial, rest) in
        scalar.numerator().grouped(|atom| has_variable(integrator.algebra, atom, std::slice::from_ref(variable)))
    {
        let (power, degree) = (
            monomial.exponent(radius).min(0),
            degree_in_entries(integrator.algebra, &monomial, variable.letter, length.weight),
        );
        let (kept, halves) = (monomial.over(&Monomial::power(radius, power)), 2 * i64::from(power));
        let term = scalar.with_numerator(rest.scaled(&kept, &1.into()), &integrator.algebra.budget)?;
        let moment = length.beside(integrator.algebra, degree - halves)?.moment(integrator.algebra, halves)?;
        terms.push(term.times(&moment, &integrator.algebra.budget)?);
    }
    Ok(Some(Fraction::sum(terms, &integrator.algebra.budget)?))
}

fn degree_in_entries(algebra: &Algebra, monomial: &Monomial, variable: Letter, weight: i64) -> i64 {
    let of_letter = |&letter: &Letter| {
        wishart::is_power_of(algebra, letter, variable).unwrap_or(weight * i64::from(letter.upright() == variable))
    };
    let of_trace = |atom| algebra.alphabet.word(atom).iter().map(of_letter).sum::<i64>();
    monomial.powers().iter().map(|&(atom, exponent)| of_trace(atom) * i64::from(exponent)).sum()
}
