//! Determinants of products. That of a sum is a letter, which `zero` relates to others.

use itertools::Itertools;

use super::function::function_letter;
use super::{Algebra, root_of, scalar_power, signed};
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::{Form, Letter, Meaning};
use crate::model::{Function, Property};
use crate::{Exact, Stop};

/// Up to this literal size, a determinant is a polynomial in traces that is short enough.
const LARGEST_WRITTEN: i64 = 6;

pub fn determinant(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    let (size, logic) = (&matrix.shape.rows, algebra.logic());
    if matrix.shape.is_scalar() {
        return Ok(matrix.scalar());
    } else if matrix.is_zero() || logic.rank_conditions(matrix).into_iter().any(|room| logic.refutes(&room.into())) {
        return Ok(Fraction::integer(0));
    }
    let is_placed = matrix.terms.keys().flatten().all(|&letter| algebra.alphabet.is_coordinate(letter));
    if is_placed && let Some(value) = determinant_in_traces(algebra, matrix)? {
        return Ok(value);
    }
    let Some((word, scalar)) = matrix.only_term() else { return letter_for(algebra, matrix) };
    let blocks = word.split_inclusive(|&letter| algebra.alphabet.cols(letter) == size).collect_vec();
    let factor = power_of_size(algebra, scalar, size)?;
    blocks.into_iter().try_fold(factor, |product, block| {
        let value = of_block(algebra, block)?;
        algebra.product(&product, &value)
    })
}

/// A scalar to the power of a matrix's size.
pub fn power_of_size(algebra: &mut Algebra, scalar: &Fraction, size: &Size) -> Exact<Fraction> {
    match scalar.is_one() || !algebra.alphabet.is_dependent(size) {
        true => scalar_power(algebra, scalar, size),
        false => Err(Stop::unsupported("an exponent is no whole linear form in the dimensions")),
    }
}

/// Nothing unless the size is a small literal.
pub fn determinant_in_traces(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<Fraction>> {
    let is_even = matrix.shape.rows.constant() % 2 == 0;
    Ok(adjugate(algebra, matrix)?.map(|(_, value)| if is_even { value.negated() } else { value }))
}

/// The adjugate and determinant of a small matrix by Faddeev–LeVerrier, both with the opposite sign at an even size.
pub fn adjugate(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<(Form, Fraction)>> {
    let Some(size @ 2..=LARGEST_WRITTEN) = matrix.shape.rows.as_literal() else { return Ok(None) };
    let identity = Form::identity(&matrix.shape.rows);
    let (mut adjugate, mut product, mut coefficient) = (identity.clone(), matrix.clone(), algebra.trace(matrix)?);
    for step in 2..=size {
        adjugate = algebra.scale(&identity, &coefficient).and_then(|shift| algebra.subtract(&product, &shift))?;
        product = algebra.multiply(matrix, &adjugate)?;
        coefficient = algebra.trace(&product).and_then(|trace| algebra.times_ratio(&trace, 1, step))?;
    }
    Ok(Some((adjugate, coefficient)))
}

/// The determinant of a square word that is no product of square ones.
fn of_block(algebra: &mut Algebra, block: &[Letter]) -> Exact<Fraction> {
    let matrix = Form::of_word(algebra.alphabet.shape(block), block);
    let &[letter] = block else { return letter_for(algebra, &matrix) };
    match algebra.alphabet.meaning(letter).clone() {
        _ if letter != letter.upright() => {
            let upright = of_block(algebra, &[letter.upright()])?;
            Ok(algebra.oriented(&upright.into(), letter.orientation())?.scalar())
        }
        Meaning::Inverse(inner) => determinant(algebra, &inner).and_then(|value| algebra.reciprocal(&value)),
        Meaning::Root(square) => {
            Ok(determinant(algebra, &square).and_then(|value| root_of(algebra, &value.into()))?.scalar())
        }
        Meaning::Power { base, exponent } if algebra.logic().is_at_least(&exponent, &Size::one()) => {
            determinant(algebra, &base).and_then(|value| scalar_power(algebra, &value, &exponent))
        }
        _ => of_letter(algebra, letter, &matrix),
    }
}

fn of_letter(algebra: &mut Algebra, letter: Letter, matrix: &Form) -> Exact<Fraction> {
    let (property, size) = (algebra.alphabet.property(letter), &matrix.shape.rows);
    if property == Property::Skew && (size + 1).halved().is_some() {
        return Ok(Fraction::integer(0));
    } else if algebra.alphabet.find(&Meaning::Function(Function::Determinant, matrix.clone())).is_some() {
        return letter_for(algebra, matrix);
    }
    let value = match property {
        Property::ComplexOrthogonal => {
            let meaning = Meaning::Function(Function::Determinant, matrix.clone());
            algebra.alphabet.insert(meaning, Shape::scalar(), Property::General)
        }
        Property::Orthonormal { .. } | Property::Projection => new_letter(algebra, matrix)?,
        // A hypothesis may make it orthogonal.
        _ if algebra.gram(matrix)? == Form::identity(size) => new_letter(algebra, matrix)?,
        _ => return letter_for(algebra, matrix),
    };
    let square = if property == Property::Projection { algebra.letter(value)? } else { Fraction::integer(1).into() };
    algebra.set_gram(value, square)?;
    letter_for(algebra, matrix)
}

fn new_letter(algebra: &mut Algebra, matrix: &Form) -> Exact<Letter> {
    let property = signed(algebra, Property::General.into(), matrix).property;
    function_letter(algebra, Function::Determinant, matrix, property)
}

fn letter_for(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    let letter = new_letter(algebra, matrix)?;
    Ok(algebra.letter(letter)?.scalar())
}
