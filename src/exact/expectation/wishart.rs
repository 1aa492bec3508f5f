//! Means of positive and negative powers of a white Wishart matrix, and where they exist.
//!
//! The density gives the least singular value `s` the weight `s^(degrees - size)` near zero. So a term
//! that grows no faster than `s^-p` has a mean if `degrees - size + 1`, doubled for a complex matrix, exceeds `p`. A mean
//! that exists at some degrees is analytic from there upwards, so a pole at or above them shows that it does not exist.

use super::chi_square::ChiSquare;
use super::poles::poles;
use super::variables::field_of;
use super::{Integrator, Variable, White, poles, scales};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::diagram::Ensemble;
use crate::domain::{Condition, Shape, Size};
use crate::form::{Form, Letter, Meaning, rotated};
use crate::model::Property;
use crate::normal::{Algebra, replace};
use crate::stop::MAY_DIVERGE;
use crate::{Exact, Stop};

/// The exact growth takes an expansion with two to this power of terms.
const MOST_EXPANDED: i64 = 8;

/// The power of `base` that a compound letter is, in halves.
pub(super) fn is_power_of(algebra: &Algebra, letter: Letter, base: Letter) -> Option<i64> {
    let (argument, halves) = match algebra.alphabet.meaning(letter) {
        Meaning::Inverse(argument) => (argument, -2),
        Meaning::Root(argument) => (argument, 1),
        _ => return None,
    };
    let (word, coefficient) = argument.only_term()?;
    let is_base = match coefficient.as_term()?.0.powers() {
        [] => word[..] == [base] && coefficient.is_one(),
        &[(atom, 1)] => {
            algebra.alphabet.word(atom) == [base] && word.is_empty() && *coefficient == Fraction::atom(atom)
        }
        _ => false,
    };
    is_base.then_some(halves)
}

fn power_in(algebra: &Algebra, scalar: &Fraction, base: Letter, halves: i64) -> Option<Letter> {
    let letters = algebra.alphabet.letters_of(&scalar.clone().into());
    letters.into_iter().find(|&letter| is_power_of(algebra, letter, base) == Some(halves))
}

/// A condition under which the scalar has a mean over this variable, if it needs one.
pub(super) fn integrability(
    integrator: &mut Integrator,
    scalar: &Fraction,
    variable: &Variable,
) -> Exact<Option<Condition>> {
    let White::Wishart { degrees } = &variable.law else { return Ok(None) };
    let spare = degrees - integrator.algebra.alphabet.rows(variable.letter);
    let alpha = field_of(integrator.algebra, variable.letter).alpha();
    let room = |growth: i64| Condition::at_least(&spare, &Size::literal(growth * alpha / 2));
    let mut growth = scalar
        .numerator()
        .terms()
        .iter()
        .map(|term| self::growth(integrator.algebra, &term.0, variable.letter))
        .max()
        .unwrap_or(0);
    if growth > 0 && !integrator.algebra.logic().entails(&room(growth).into()) && growth <= 2 * MOST_EXPANDED {
        growth = growth.min(exact_growth(integrator, scalar, variable.letter)?.unwrap_or(growth));
    }
    Ok((growth > 0).then(|| room(growth)))
}

/// The `p` of one term. Only adjacent powers of a matrix in one orientation offset each other; those of a scalar all do.
fn growth(algebra: &Algebra, monomial: &Monomial, base: Letter) -> i64 {
    let halves = |&letter: &Letter| if letter.upright() == base { Some(2) } else { is_power_of(algebra, letter, base) };
    let alphabet = &algebra.alphabet;
    let of_trace = |word: &[Letter]| -> i64 {
        let start = word.iter().position(|letter| halves(letter).is_none()).unwrap_or(0);
        let word = rotated(word, start);
        let runs = word.chunk_by(|a, b| a.orientation() == b.orientation() && halves(a).and(halves(b)).is_some());
        let powers = runs.map(|run| -run.iter().filter_map(halves).sum::<i64>());
        if alphabet.rows(base).is_one() { powers.sum() } else { powers.map(|power| power.max(0)).sum() }
    };
    monomial.powers().iter().map(|&(atom, exponent)| of_trace(alphabet.word(atom)) * i64::from(exponent)).sum()
}

/// The `p` of the whole sum, whose terms may cancel: twice its degree in one eigenvalue of the inverse.
fn exact_growth(integrator: &mut Integrator, scalar: &Fraction, base: Letter) -> Exact<Option<i64>> {
    let algebra = &mut *integrator.algebra;
    let (Some(inverse), None) = (power_in(algebra, scalar, base, -2), power_in(algebra, scalar, base, 1)) else {
        return Ok(None);
    };
    let size = algebra.alphabet.rows(base).clone();
    let kind = algebra.alphabet.kind(base);
    let direction = algebra.auxiliary(Shape::new(&size, &Size::one()), kind.with(Property::General))?;
    let spike = algebra.letter(direction).and_then(|direction| algebra.gram(&direction))?;
    let integrand = Form::from(Fraction::from(scalar.numerator().clone()));
    let degree_with = |integrator: &mut Integrator, value: Form| -> Exact<i64> {
        let spiked = replace(integrator.algebra, &integrand, inverse, value)?.scalar();
        Ok(spiked
            .numerator()
            .terms()
            .iter()
            .map(|term| integrator.algebra.alphabet.degree(&term.0, direction))
            .max()
            .unwrap_or(0))
    };
    let highest =
        scalar.numerator().terms().iter().map(|term| 2 * integrator.algebra.alphabet.degree(&term.0, inverse)).max();
    if Some(degree_with(integrator, spike.clone())?) == highest {
        return Ok(highest);
    }
    let rest = integrator.algebra.auxiliary(Shape::square(&size), kind.with(Property::Symmetric))?;
    let whole = [integrator.algebra.letter(rest)?, spike];
    degree_with(integrator, integrator.algebra.add(&Shape::square(&size), whole)?).map(Some)
}

pub(super) fn over_wishart(
    integrator: &mut Integrator,
    scalar: &Fraction,
    letter: Letter,
    degrees: &Size,
) -> Exact<Fraction> {
    let size = integrator.algebra.alphabet.rows(letter).clone();
    let has_root = size.is_one() && power_in(integrator.algebra, scalar, letter, 1).is_some();
    let variable = Variable { letter, law: White::Wishart { degrees: degrees.clone() } };
    let without = has_root.then(|| scales::without_root(integrator, scalar, &variable)).transpose()?;
    let scalar = without.as_ref().unwrap_or(scalar);
    if !size.is_one() && power_in(integrator.algebra, scalar, letter, -2).is_none() {
        let degrees = integrator.algebra.alphabet.size(degrees);
        return without_positive_powers(integrator, scalar, letter, degrees);
    }
    let (parameter, excess) = (integrator.algebra.alphabet.formal(), excess(integrator.algebra, letter, degrees));
    let mean = in_parameter(integrator, scalar, letter, parameter)?;
    // Beyond the growth bound only a pole whose residue vanishes on real matrices can be left.
    if let Some(&(last, _)) = poles(&mean, parameter).iter().max() {
        let beyond = Condition::greater(&excess, &Size::literal(last));
        if beyond.is_false() {
            return Err(Stop::MayNotExist(MAY_DIVERGE));
        }
        integrator.require_for_moments(beyond);
    }
    let excess = integrator.algebra.alphabet.size(&excess);
    integrator.algebra.put(&mean, parameter, excess)
}

/// Why there is no mean, where `degrees - size` is a number too small for the growth.
pub(super) fn divergence(
    integrator: &mut Integrator,
    scalar: &Fraction,
    letter: Letter,
    degrees: &Size,
    shape: &Shape,
) -> Exact<Stop> {
    let (parameter, excess) =
        (integrator.algebra.alphabet.formal(), excess(integrator.algebra, letter, degrees).constant());
    let mean = in_parameter(integrator, scalar, letter, parameter)?;
    let Some(pole) = poles(&mean, parameter).into_iter().max().filter(|pole| pole.0 >= excess) else {
        return Ok(Stop::MayNotExist(MAY_DIVERGE));
    };
    let residue = poles::laurent_coefficient(integrator.algebra, &mean, parameter, pole, 0)?;
    Ok(Stop::infinite("an inverse moment is infinite at these dimensions", integrator.algebra.open(residue, shape)?))
}

/// What the mean of the inverse divides by.
fn excess(algebra: &Algebra, letter: Letter, degrees: &Size) -> Size {
    &(degrees - algebra.alphabet.rows(letter)) + (1 - field_of(algebra, letter).alpha())
}

/// The mean as a function of the excess.
fn in_parameter(integrator: &mut Integrator, scalar: &Fraction, letter: Letter, parameter: Atom) -> Exact<Fraction> {
    let size = integrator.algebra.alphabet.rows(letter).clone();
    if size.is_one() {
        return chi_square(integrator.algebra, scalar, letter, parameter);
    }
    let degrees = Fraction::sum(
        [
            Fraction::atom(parameter),
            integrator.algebra.alphabet.size(&(&size + (field_of(integrator.algebra, letter).alpha() - 1))),
        ],
        &integrator.algebra.budget,
    )?;
    let negative = without_positive_powers(integrator, scalar, letter, degrees)?;
    match power_in(integrator.algebra, &negative, letter, -2) {
        Some(inverse) => integrator.integrate(&negative, inverse, Ensemble::InverseWishart { parameter }),
        None => Ok(negative),
    }
}

fn without_positive_powers(
    integrator: &mut Integrator,
    scalar: &Fraction,
    letter: Letter,
    degrees: Fraction,
) -> Exact<Fraction> {
    refuse_root(integrator.algebra, scalar, letter)?;
    let inverse = power_in(integrator.algebra, scalar, letter, -2);
    integrator.integrate(scalar, letter, Ensemble::Wishart { degrees, inverse })
}

fn refuse_root(algebra: &Algebra, scalar: &Fraction, letter: Letter) -> Exact<()> {
    match power_in(algebra, scalar, letter, 1) {
        Some(_) => Err(Stop::unsupported("the mean of a random square root is not a rational function")),
        None => Ok(()),
    }
}

/// `in_parameter` for a scalar, whose degrees are the excess plus 2, or plus 1 if it is complex.
fn chi_square(algebra: &mut Algebra, scalar: &Fraction, letter: Letter, parameter: Atom) -> Exact<Fraction> {
    refuse_root(algebra, scalar, letter)?;
    let (reals, mut terms) = (2 / field_of(algebra, letter).alpha(), Vec::new());
    let degrees = algebra.total([algebra.times_ratio(&Fraction::atom(parameter), reals, 1)?, Fraction::integer(2)])?;
    let law = ChiSquare { degrees, reals };
    for (monomial, rest) in scalar.numerator().grouped(|atom| algebra.alphabet.word(atom) == [letter]) {
        let moment = law.moment(algebra, 2 * monomial.degree())?;
        terms.push(scalar.with_numerator(rest, &algebra.budget)?.times(&moment, &algebra.budget)?);
    }
    Ok(Fraction::sum(terms, &algebra.budget)?)
}
