//! `exp` and `log`, which turn sums into products and back.

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::function::opaque;
use super::root::{pieces, signed_power};
use super::{Algebra, argument_of, root_of, scalar_power};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial, prime_powers};
use crate::domain::Size;
use crate::facts::Sign;
use crate::form::Meaning;
use crate::model::{Function, Property};
use crate::{Exact, Stop};

/// Each base with its exponent.
type Powers = Vec<(Fraction, i32)>;

/// One letter has the whole exponent, but for the terms that are whole or half powers, and quarter turns.
/// Exponents that differ by such terms share their letter.
pub fn exp(algebra: &mut Algebra, exponent: &Fraction) -> Exact<Fraction> {
    let (value, rest) = without_halves(algebra, exponent)?;
    if rest.is_zero() {
        return Ok(value);
    }
    let rest = match shifted_letter(algebra, &rest)? {
        Some(known) => known,
        None => opaque(algebra, Function::Exp, &rest, Property::Positive)?,
    };
    algebra.product(&value, &rest)
}

/// The exponential of the terms that `exp_of_halves` knows, and the rest of the exponent.
fn without_halves(algebra: &mut Algebra, exponent: &Fraction) -> Exact<(Fraction, Fraction)> {
    let (mut value, mut rest) = (Fraction::integer(1), exponent.clone());
    for (monomial, multiple) in exponent.numerator().terms().iter().filter(|_| exponent.factors().is_empty()) {
        let halves = (multiple * BigInt::from(2)).div_floor(exponent.scale());
        let Some(halves) = halves.to_i16().filter(|&halves| halves != 0) else { continue };
        let Some(power) = exp_of_halves(algebra, monomial, halves.into())? else { continue };
        value = algebra.product(&value, &power)?;
        rest = rest.minus(&algebra.times_ratio(&monomial.clone().into(), halves.into(), 2)?, &algebra.budget)?;
    }
    Ok((value, rest))
}

/// A quotient has no whole part of its own: `x^(b/(1 + b))` is `x x^(-1/(1 + b))`, and the one that came first is kept.
fn shifted_letter(algebra: &mut Algebra, exponent: &Fraction) -> Exact<Option<Fraction>> {
    if exponent.factors().is_empty() {
        return Ok(None);
    }
    let alphabet = &algebra.alphabet;
    let candidates = alphabet.letters().filter_map(|letter| match alphabet.meaning(letter) {
        Meaning::Function(Function::Exp, other) => Some((letter, other.scalar())),
        _ => None,
    });
    let candidates = candidates.filter(|(_, other)| other.factors() == exponent.factors()).collect_vec();
    for (letter, other) in candidates {
        let gap = exponent.minus(&other, &algebra.budget)?;
        // A logarithm that only the other has need not exist here.
        if !other.atoms().iter().all(|atom| exponent.atoms().contains(atom)) {
            continue;
        }
        let (value, rest) = without_halves(algebra, &gap)?;
        if rest.is_zero() {
            let known = algebra.letter(letter)?.scalar();
            return algebra.product(&value, &known).map(Some);
        }
    }
    Ok(None)
}

/// `exp(halves/2 monomial)`, if the monomial is `i pi`, a logarithm, or a dimension times one of those.
fn exp_of_halves(algebra: &mut Algebra, monomial: &Monomial, halves: i32) -> Exact<Option<Fraction>> {
    let alphabet = &algebra.alphabet;
    let (dims, rest) = monomial.split(|atom| alphabet.dim(atom).is_some());
    let count = alphabet.as_size(&Polynomial::term(dims, 1)).filter(|count| !alphabet.is_dependent(count));
    let Some(count) = count else { return Ok(None) };
    let is_turn = |unit, angle| alphabet.is_imaginary_unit(unit) && alphabet.is_pi(angle);
    let (base, exponent) = match *rest.powers() {
        [(a, 1), (b, 1)] if is_turn(a, b) || is_turn(b, a) => (algebra.imaginary_unit(), halves),
        [(atom, 1)] if let Some(base) = argument_of(algebra, Function::Log, atom)? => match halves % 2 {
            0 => (base.scalar(), halves / 2),
            _ => (root_of(algebra, &base)?.scalar(), halves),
        },
        _ => return Ok(None),
    };
    let power = scalar_power(algebra, &base, &count)?;
    signed_power(algebra, &power, exponent).map(Some)
}

/// The sum of the exponents in a product of exponentials.
pub fn total_exponent(algebra: &mut Algebra, exponentials: &Monomial) -> Exact<Fraction> {
    let mut exponents = Vec::new();
    for &(atom, times) in exponentials.powers() {
        let exponent = argument_of(algebra, Function::Exp, atom)?.expect("it is an exponential");
        exponents.push(algebra.times_ratio(&exponent.scalar(), times.into(), 1)?);
    }
    algebra.total(exponents)
}

/// With one exponential in each term of the numerator. Those of different exponents obey no linear relation.
pub fn with_merged_exponentials(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    let is_exponential = |atom| matches!(algebra.alphabet.function(atom), Some((Function::Exp, _)));
    let groups = scalar.numerator().grouped(is_exponential);
    if groups.iter().all(|group| matches!(group.0.powers(), [] | [(_, 1)])) {
        return Ok(scalar.clone());
    }
    let mut terms = Vec::new();
    for (monomial, rest) in groups {
        let merged = total_exponent(algebra, &monomial).and_then(|exponent| exp(algebra, &exponent))?;
        terms.push(algebra.product(&scalar.with_numerator(rest, &algebra.budget)?, &merged)?);
    }
    algebra.total(terms)
}

/// The logarithm of a positive scalar. Only factors of known sign come out, and squares.
pub fn logarithm(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    let (mut terms, open) = known_terms(algebra, scalar)?;
    let mut rest = Fraction::integer(1);
    for (piece, exponent) in open {
        if exponent % 2 == 0 {
            terms.push(of_modulus(algebra, &piece, exponent)?);
        } else {
            let power = signed_power(algebra, &piece, exponent)?;
            rest = algebra.product(&rest, &power)?;
        }
    }
    if !rest.is_one() {
        terms.push(opaque(algebra, Function::Log, &rest, Property::General)?);
    }
    algebra.total(terms)
}

/// The same as a sum over all factors, since a positive product is that of their moduli.
pub fn logarithm_by_moduli(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    let (mut terms, open) = known_terms(algebra, scalar)?;
    for (piece, exponent) in open.into_iter().filter(|piece| piece.0.as_rational().is_none()) {
        terms.push(of_modulus(algebra, &piece, exponent)?);
    }
    algebra.total(terms)
}

fn of_modulus(algebra: &mut Algebra, base: &Fraction, exponent: i32) -> Exact<Fraction> {
    let square = algebra.product(base, base)?;
    let whole = if square.is_one() {
        Fraction::integer(0)
    } else {
        opaque(algebra, Function::Log, &square, Property::General)?
    };
    algebra.times_ratio(&whole, exponent.into(), 2)
}

/// The logarithms of the factors of known sign, and the powers whose product is the rest.
fn known_terms(algebra: &mut Algebra, scalar: &Fraction) -> Exact<(Vec<Fraction>, Powers)> {
    if scalar.is_zero() {
        return Err(Stop::DivisionByZero);
    }
    let (mut terms, mut open) = (Vec::new(), Vec::new());
    for (piece, exponent) in pieces(algebra, scalar)? {
        let sides = [piece.clone(), piece.negated()];
        let Some(size) = sides.into_iter().find(|side| algebra.logic().sign(side) != Sign::Unknown) else {
            open.push((piece, exponent));
            continue;
        };
        open.extend((size != piece && exponent % 2 != 0).then(|| (Fraction::integer(-1), 1)));
        let term = of_factor(algebra, &size)?;
        terms.push(algebra.times_ratio(&term, exponent.into(), 1)?);
    }
    Ok((terms, open))
}

/// The logarithm of a positive factor.
fn of_factor(algebra: &mut Algebra, factor: &Fraction) -> Exact<Fraction> {
    if let Some(number) = factor.numerator().as_constant().filter(|_| factor.as_term().is_some()) {
        let mut terms = Vec::new();
        for (prime, exponent) in prime_powers(&number.abs()) {
            let term = opaque(algebra, Function::Log, &Fraction::integer(prime), Property::Positive)?;
            terms.push(algebra.times_ratio(&term, exponent, 1)?);
        }
        return algebra.total(terms);
    }
    let atom = factor.atoms().into_iter().exactly_one().ok().filter(|&atom| *factor == Fraction::atom(atom));
    match atom.map(|atom| of_power(algebra, atom)).transpose()?.flatten() {
        Some(value) => Ok(value),
        None => opaque(algebra, Function::Log, factor, Property::General),
    }
}

/// The logarithm of a positive atom that is a root, an exponential or a power.
fn of_power(algebra: &mut Algebra, atom: Atom) -> Exact<Option<Fraction>> {
    let Some(letter) = algebra.alphabet.scalar_letter(atom) else { return Ok(None) };
    let is_signed = |base: &Fraction| algebra.logic().sign(base) != Sign::Unknown;
    let (base, times, below) = match algebra.alphabet.meaning(letter) {
        Meaning::Function(Function::Exp, exponent) if algebra.alphabet.is_real(letter) => {
            return Ok(Some(exponent.scalar()));
        }
        Meaning::Root(square) => (square.scalar(), Size::one(), 2),
        Meaning::Power { base, exponent } if is_signed(&base.scalar()) => (base.scalar(), exponent.clone(), 1),
        _ => return Ok(None),
    };
    let inner = logarithm(algebra, &base)?;
    algebra.times_ratio(&algebra.product(&inner, &algebra.alphabet.size(&times))?, 1, below).map(Some)
}
