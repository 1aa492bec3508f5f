//! Square roots: what is evidently not negative comes out, and the rest is a letter with a known square.

use num_bigint::BigInt;
use num_traits::Signed;

use super::inverse::{commute, commute_root_and_inverse, inverse_of};
use super::{Algebra, exp, real_power, scalar_power};
use crate::Exact;
use crate::algebra::{Fraction, Polynomial, split_square};
use crate::facts::Sign;
use crate::form::{Form, Meaning};
use crate::model::{Function, Property};

/// The root of a semidefinite matrix, or of a scalar where that is not negative.
pub fn root_of(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    if form.is_zero() {
        return Ok(form.clone());
    } else if form.shape.is_scalar() {
        return Ok(scalar_root(algebra, &form.scalar())?.into());
    }
    let Some((word, coefficient)) = form.only_term().filter(|term| algebra.logic().sign(term.1) >= Sign::NonNegative)
    else {
        return root_letter(algebra, form.clone());
    };
    let bare = Form::term(form.shape.clone(), word.clone(), Fraction::integer(1));
    let is_semidefinite =
        |letter| algebra.logic().definiteness(&Form::of_word(form.shape.clone(), &[letter])) != Sign::Unknown;
    let root = match word[..] {
        [] => bare,
        [letter] if letter != letter.upright() => {
            let root = algebra.letter(letter.upright()).and_then(|upright| root_of(algebra, &upright))?;
            algebra.oriented(&root, letter.orientation())?
        }
        [letter] if algebra.alphabet.property(letter) == Property::Projection => bare,
        [letter, _, ..] if word.iter().all(|&other| other == letter) && is_semidefinite(letter) => {
            let base = algebra.letter(letter)?;
            let (base, exponent) =
                if word.len() % 2 == 0 { (base, word.len() / 2) } else { (root_of(algebra, &base)?, word.len()) };
            algebra.power(&base, exponent as u32)?
        }
        [letter] if matches!(algebra.alphabet.meaning(letter), Meaning::Inverse(_)) => {
            let original = inverse_of(algebra, &bare)?;
            root_of(algebra, &original).and_then(|root| inverse_of(algebra, &root))?
        }
        _ => root_letter(algebra, bare)?,
    };
    let factor = scalar_root(algebra, coefficient)?;
    algebra.scale(&root, &factor)
}

fn root_letter(algebra: &mut Algebra, square: Form) -> Exact<Form> {
    let meaning = Meaning::Root(square.clone());
    let kind = match algebra.alphabet.find(&meaning) {
        Some(known) => return algebra.letter(known),
        None if square.shape.is_scalar() => Property::Symmetric.into(),
        None => match algebra.function_of(&square, |_, square| Meaning::Root(square))? {
            Ok(known) => return algebra.letter(known),
            Err(kind) => kind.with(Property::Symmetric),
        },
    };
    let letter = algebra.alphabet.insert(meaning, square.shape.clone(), kind);
    algebra.set_gram(letter, square.clone())?;
    if square.shape.is_scalar() {
        return algebra.letter(letter);
    }
    let root = algebra.letter(letter)?;
    commute(algebra, &root, &square)?;
    commute_root_and_inverse(algebra, &square)?;
    Ok(root)
}

fn scalar_root(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    let (mut root, mut rest) = (Fraction::integer(1), Fraction::integer(1));
    let pieces = pieces(algebra, scalar)?;
    let is_open =
        |piece: &Fraction| algebra.logic().sign(piece).max(algebra.logic().sign(&piece.negated())) == Sign::Unknown;
    let may_be_negative = pieces.iter().any(|(piece, exponent)| exponent % 2 != 0 && is_open(piece));
    for (mut piece, exponent) in pieces {
        if algebra.logic().sign(&piece) == Sign::Unknown && algebra.logic().sign(&piece.negated()) != Sign::Unknown {
            (piece, rest) = (piece.negated(), if exponent % 2 == 0 { rest } else { rest.negated() });
        }
        // Where this piece is zero, the root exists whatever the sign of the rest.
        let (base, halves) = match algebra.logic().sign(&piece) {
            sign if sign == Sign::Unknown && exponent % 2 != 0 || sign != Sign::Positive && may_be_negative => {
                let power = signed_power(algebra, &piece, exponent)?;
                rest = algebra.product(&rest, &power)?;
                continue;
            }
            // The root of a square is the absolute value.
            Sign::Unknown => (algebra.product(&piece, &piece)?, exponent / 2),
            _ => (piece, exponent),
        };
        let half = root_of_factor(algebra, base)?;
        let power = signed_power(algebra, &half, halves)?;
        root = algebra.product(&root, &power)?;
    }
    if rest == Fraction::integer(-1) {
        return Ok(root_letter(algebra, scalar.clone().into())?.scalar());
    }
    let rest = if rest.is_one() { rest } else { root_letter(algebra, rest.into())?.scalar() };
    algebra.product(&root, &rest)
}

/// The root of a factor that is not negative. The root of a power becomes the power of a root.
fn root_of_factor(algebra: &mut Algebra, factor: Fraction) -> Exact<Fraction> {
    let atom = factor.atoms().pop().filter(|&atom| algebra.alphabet.has_functions() && factor == Fraction::atom(atom));
    let letter = atom.and_then(|atom| algebra.alphabet.scalar_letter(atom)).filter(|&it| algebra.alphabet.is_real(it));
    match letter.map(|letter| algebra.alphabet.meaning(letter).clone()) {
        _ if factor.is_one() => Ok(factor),
        Some(Meaning::Function(Function::Exp, exponent)) => {
            exp(algebra, &algebra.times_ratio(&exponent.scalar(), 1, 2)?)
        }
        // Real powers are exponentials. Once there is one, a fourth root is written so too, and can cancel with it.
        Some(Meaning::Root(square)) if algebra.logic().sign(&square.scalar()) == Sign::Positive && has_exp(algebra) => {
            real_power(algebra, &square.scalar(), &algebra.times_ratio(&Fraction::integer(1), 1, 4)?)
        }
        Some(Meaning::Power { base, exponent }) if algebra.logic().sign(&base.scalar()) != Sign::Unknown => {
            scalar_root(algebra, &base.scalar()).and_then(|root| scalar_power(algebra, &root, &exponent))
        }
        _ => Ok(root_letter(algebra, factor.into())?.scalar()),
    }
}

fn has_exp(algebra: &Algebra) -> bool {
    algebra
        .alphabet
        .letters()
        .any(|letter| matches!(algebra.alphabet.meaning(letter), Meaning::Function(Function::Exp, _)))
}

/// A real scalar that is not zero as a product of powers of real ones, with its constant split into a square and primes.
pub(super) fn pieces(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Vec<(Fraction, i32)>> {
    let above = scalar.numerator().fully_factored(&algebra.budget)?;
    let constant = above.constant.abs() * scalar.scale();
    let mut numbers = vec![(above.constant.signum(), 1), (scalar.scale().clone(), -2)];
    match split_square(&constant) {
        Some((root, primes)) => numbers.extend(primes.into_iter().map(|p| (BigInt::from(p), 1)).chain([(root, 2)])),
        None => numbers.push((constant, 1)),
    }
    let numbers = numbers.into_iter().map(|(number, exponent)| (Polynomial::constant(number), exponent));
    let atoms = above.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
    let sums = above.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
    let below = scalar.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
    let (real, complex): (Vec<_>, Vec<_>) =
        numbers.chain(atoms).chain(sums).chain(below).partition(|piece| algebra.logic().is_real(&piece.0));
    let real = real.into_iter().map(|(piece, exponent)| (piece.into(), exponent));
    Ok(real.chain((!complex.is_empty()).then(|| as_one_power(algebra, &complex)).transpose()?).collect())
}

/// Complex powers whose product is real, as a power of one real scalar.
fn as_one_power(algebra: &mut Algebra, powers: &[(Polynomial, i32)]) -> Exact<(Fraction, i32)> {
    let product = |algebra: &mut Algebra, divisor: i32| {
        powers.iter().try_fold(Fraction::integer(1), |product, (base, exponent)| {
            let power = signed_power(algebra, &base.clone().into(), exponent / divisor)?;
            algebra.product(&product, &power)
        })
    };
    let common = powers.iter().fold(0, |common, power| num_integer::gcd(common, power.1));
    let base = Form::from(product(algebra, common)?);
    Ok(if algebra.conjugate(&base)? == base { (base.scalar(), common) } else { (product(algebra, 1)?, 1) })
}

pub(super) fn signed_power(algebra: &mut Algebra, base: &Fraction, exponent: i32) -> Exact<Fraction> {
    let base = if exponent < 0 { algebra.reciprocal(base)? } else { base.clone() };
    Ok(algebra.power(&base.into(), exponent.unsigned_abs())?.scalar())
}
