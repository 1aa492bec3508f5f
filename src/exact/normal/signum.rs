//! The sign of a real scalar, which is that of its factors.

use super::Algebra;
use super::function::opaque;
use super::root::pieces;
use crate::Exact;
use crate::algebra::Fraction;
use crate::facts::{Is, Predicate, Sign};
use crate::form::Form;
use crate::model::{Function, Property};

pub fn sign_of(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    if scalar.is_zero() {
        return Ok(scalar.clone());
    }
    // A closed form passes the zeros of its own divisors by continuity, and the signs of its factors would not.
    let mut divisors = algebra.alphabet.divisors(&scalar.clone().into()).into_iter();
    let can_part =
        divisors.all(|divisor| algebra.logic().entails(&Predicate::of(divisor, Is::Regular, &algebra.alphabet)));
    let pieces = if can_part { pieces(algebra, scalar)? } else { vec![(scalar.clone(), 1)] };
    pieces.into_iter().try_fold(Fraction::integer(1), |product, (piece, exponent)| {
        let is_even = exponent % 2 == 0;
        if is_even && can_part && algebra.logic().is_not_zero(piece.numerator()) {
            return Ok(product);
        }
        let sign = of_factor(algebra, piece)?;
        algebra.product(&product, &if is_even { algebra.product(&sign, &sign)? } else { sign })
    })
}

fn of_factor(algebra: &mut Algebra, factor: Fraction) -> Exact<Fraction> {
    for (side, sign) in [(factor.clone(), 1), (factor.negated(), -1)] {
        if algebra.logic().sign(&side) == Sign::Positive {
            return Ok(Fraction::integer(sign));
        }
    }
    if let [atom] = factor.atoms()[..]
        && factor == Fraction::atom(atom)
    {
        if let Some(square) = algebra.alphabet.radicand(atom) {
            return sign_of(algebra, &square);
        } else if matches!(algebra.alphabet.function(atom), Some((Function::Sign, _))) {
            return Ok(factor);
        }
    }
    let (unsigned, is_negated) = Form::from(factor).unsigned();
    let sign = opaque(algebra, Function::Sign, &unsigned.scalar(), Property::General)?;
    Ok(if is_negated { sign.negated() } else { sign })
}
