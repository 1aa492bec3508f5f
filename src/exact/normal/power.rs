//! Powers with a symbolic exponent, and factorials.

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::Algebra;
use super::inverse::commute;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::budget::Exhausted;
use crate::domain::{Condition, DimId, Shape, Size};
use crate::facts::{Is, Logic, Predicate, Sign};
use crate::form::{Form, Kind, Meaning};
use crate::model::Property;
use crate::{Exact, Stop};

const LARGEST_LITERAL: i64 = 1 << 14;

/// The caller must know that the exponent is not negative, or that the base is a scalar other than zero.
pub fn power_of(algebra: &mut Algebra, base: &Form, exponent: &Size) -> Exact<Form> {
    if base.shape.is_scalar() {
        return Ok(scalar_power(algebra, &base.scalar(), exponent)?.into());
    } else if let Some(literal) = exponent.as_literal() {
        return algebra.power(base, moderate(literal)?);
    }
    let identity = Form::identity(&base.shape.rows);
    match base.only_term() {
        None if base.is_zero() => algebra.scale(&identity, &scalar_power_of_zero(algebra, exponent)?),
        Some((word, scalar)) if word.is_empty() || !scalar.is_one() => {
            let bare = Form::of_word(base.shape.clone(), word);
            let power = if word.is_empty() { identity } else { power_of(algebra, &bare, exponent)? };
            scalar_power(algebra, scalar, exponent).and_then(|factor| algebra.scale(&power, &factor))
        }
        _ => matrix_power(algebra, base, exponent),
    }
}

fn moderate(literal: i64) -> Exact<u32> {
    match literal {
        ..0 => Err(Stop::unsupported("a number of factors is negative")),
        0..=LARGEST_LITERAL => Ok(literal as u32),
        _ => Err(Exhausted::Size("a power or factorial would have more than 16,384 factors").into()),
    }
}

fn scalar_power_of_zero(algebra: &Algebra, exponent: &Size) -> Exact<Fraction> {
    algebra.ensure(&Predicate::of_size(exponent, Is::Positive)).map(|()| Fraction::integer(0))
}

/// There is one letter for each base and dimension. So `x^(t - 1)` divides by `x`, and holds at 0 by continuity.
pub fn scalar_power(algebra: &mut Algebra, base: &Fraction, exponent: &Size) -> Exact<Fraction> {
    if base.is_one() || *exponent == Size::default() {
        return Ok(Fraction::integer(1));
    } else if base.is_zero() {
        return scalar_power_of_zero(algebra, exponent);
    }
    let mut powers = vec![(base.clone(), exponent.constant())];
    for &(dims, multiple) in exponent.terms() {
        let dim = dims.single().ok_or_else(|| Stop::unsupported("an exponent is not linear"))?;
        powers.push((exponential(algebra, base, &Size::dim(dim))?, multiple));
    }
    if powers.iter().any(|power| power.1 < 0) {
        algebra.ensure(&Predicate::of_scalar(base.clone(), Is::Regular, &algebra.alphabet))?;
    }
    powers.into_iter().try_fold(Fraction::integer(1), |product, (factor, multiple)| {
        let factor = if multiple < 0 { algebra.reciprocal(&factor)? } else { factor };
        let power = algebra.power(&factor.into(), moderate(multiple.abs())?)?;
        algebra.product(&product, &power.scalar())
    })
}

/// The letter for a power of a scalar, with the exponent as it is given.
pub fn exponential(algebra: &mut Algebra, base: &Fraction, exponent: &Size) -> Exact<Fraction> {
    let meaning = |_: &Algebra, base: Form| Meaning::Power { base, exponent: exponent.clone() };
    let base = Form::from(base.clone());
    let letter = match algebra.function_of(&base, meaning)? {
        Ok(known) => known,
        Err(kind) => {
            algebra.alphabet.insert(meaning(algebra, base.clone()), Shape::scalar(), signed(algebra, kind, &base))
        }
    };
    Ok(algebra.letter(letter)?.scalar())
}

/// The definiteness on which a letter's property may rest. A letter outlives the bounds of a counter, so those do not
/// count.
pub(super) fn lasting_sign(algebra: &Algebra, form: &Form) -> Sign {
    let is_lasting = |condition: &&Condition| !algebra.is_counted(&algebra.alphabet.size(condition.slack()).into());
    let facts = algebra.facts.within(algebra.facts.range.conditions().iter().filter(is_lasting).cloned().collect());
    Logic { facts: &facts, ..algebra.logic() }.definiteness(form)
}

/// `kind`, made positive or semidefinite if `form` is.
pub fn signed(algebra: &Algebra, kind: Kind, form: &Form) -> Kind {
    match lasting_sign(algebra, form) {
        Sign::Positive => kind.with(Property::Positive),
        Sign::NonNegative => kind.with(Property::Semidefinite),
        // An even power of a skew matrix is not skew.
        Sign::Unknown if kind.property == Property::Skew => kind.with(Property::General),
        Sign::Unknown => kind,
    }
}

fn matrix_power(algebra: &mut Algebra, base: &Form, exponent: &Size) -> Exact<Form> {
    let square = algebra.multiply(base, base)?;
    if let Some(ratio) = algebra.ratio(&square, base)?
        && algebra.logic().is_at_least(exponent, &Size::one())
        && algebra.logic().is_densely_regular(&ratio.clone().into())?
    {
        return scalar_power(algebra, &ratio, &(exponent + -1)).and_then(|factor| algebra.scale(base, &factor));
    }
    let meaning = |_: &Algebra, base: Form| Meaning::Power { base, exponent: exponent.clone() };
    let kind = match algebra.function_of(base, meaning)? {
        Ok(known) => return algebra.letter(known),
        Err(kind) => signed(algebra, kind, base),
    };
    let others = algebra.alphabet.letters().filter_map(|letter| match algebra.alphabet.meaning(letter) {
        Meaning::Power { base: other, .. } if other.shape == base.shape => Some((letter, other.clone())),
        _ => None,
    });
    let others = others.collect_vec();
    let letter = algebra.alphabet.insert(meaning(algebra, base.clone()), base.shape.clone(), kind);
    let power = algebra.letter(letter)?;
    commute(algebra, &power, base)?;
    // Each letter that commutes with the base does so with its powers.
    let letters = base.terms.keys().flatten().copied().unique().collect_vec();
    let candidates =
        letters.into_iter().map(|letter| (letter, Form::of_word(algebra.alphabet.shape(&[letter]), &[letter])));
    for (letter, other) in candidates.filter(|found| found.1.shape == base.shape).chain(others).collect_vec() {
        if algebra.multiply(base, &other)? == algebra.multiply(&other, base)? {
            let letter = algebra.letter(letter)?;
            commute(algebra, &power, &letter)?;
            commute(algebra, &letter, base)?;
        }
    }
    algebra.letter(letter)
}

/// The product of `argument`, `argument - stride` and so on, while they are positive. The argument must exceed
/// `-stride`.
pub fn factorial(algebra: &mut Algebra, argument: &Size, stride: i64) -> Exact<Fraction> {
    if let Some(literal) = argument.as_literal() {
        moderate(literal + stride - 1)?;
        return Ok(Fraction::integer(
            (1..=literal).rev().step_by(stride as usize).map(BigInt::from).product::<BigInt>(),
        ));
    } else if let Some(half) = argument.halved().filter(|_| stride == 2) {
        let (rest, twos) = (factorial(algebra, &half, 1)?, scalar_power(algebra, &Fraction::integer(2), &half)?);
        return algebra.product(&rest, &twos);
    }
    let meaning = Meaning::Factorial { argument: argument.clone(), stride };
    let letter = algebra.alphabet.insert(meaning, Shape::scalar(), Property::Positive);
    Ok(algebra.letter(letter)?.scalar())
}

/// `count` factors, from `top` down by `stride`.
pub fn falling(algebra: &Algebra, top: &Size, stride: i64, count: i64) -> Exact<Fraction> {
    let mut factors = (0..i64::from(moderate(count)?)).map(|at| algebra.alphabet.size(&(top + -stride * at)));
    factors.try_fold(Fraction::integer(1), |product, factor| algebra.product(&product, &factor))
}

/// The base and the dimension of an atom that is a power of a scalar.
pub fn as_exponential(algebra: &Algebra, atom: Atom) -> Option<(Form, DimId)> {
    let letter = algebra.alphabet.scalar_letter(atom)?;
    let Meaning::Power { base, exponent } = algebra.alphabet.meaning(letter) else { return None };
    Some((base.clone(), exponent.dims().next()?))
}

/// For each dimension `t`, the `b` for which the monomial's powers in `t` multiply to `b^t`.
pub fn bases(algebra: &mut Algebra, monomial: &Monomial) -> Exact<Vec<(DimId, Fraction)>> {
    let mut bases = FxHashMap::default();
    for &(atom, exponent) in monomial.powers() {
        let Some((base, dim)) = as_exponential(algebra, atom) else { continue };
        let base = algebra.oriented(&base, algebra.alphabet.word(atom)[0].orientation())?.scalar();
        let base = if exponent < 0 { algebra.reciprocal(&base)? } else { base };
        let (power, known) = (algebra.power(&base.into(), exponent.unsigned_abs())?, bases.remove(&dim));
        bases.insert(dim, algebra.product(&power.scalar(), &known.unwrap_or_else(|| Fraction::integer(1)))?);
    }
    Ok(bases.into_iter().sorted_by_key(|base| base.0).collect())
}

/// With one exponential for each dimension in each term. Those of different bases obey no linear relation.
pub fn with_merged_powers(algebra: &mut Algebra, polynomial: &Polynomial) -> Exact<Fraction> {
    let mut terms = Vec::new();
    for (monomial, rest) in polynomial.grouped(|atom| as_exponential(algebra, atom).is_some()) {
        let mut term = Fraction::from(rest);
        for (dim, base) in bases(algebra, &monomial)? {
            let power = scalar_power(algebra, &base, &Size::dim(dim))?;
            term = algebra.product(&term, &power)?;
        }
        terms.push(term);
    }
    Ok(Fraction::sum(terms, &algebra.budget)?)
}
