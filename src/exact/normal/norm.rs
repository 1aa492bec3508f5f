//! The operator norm: what is known of it comes out, and the rest is a letter.

use itertools::Itertools;

use super::{Algebra, applied, root_of};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::Shape;
use crate::form::{Form, Letter, Meaning};
use crate::model::{Function, Property};

pub(super) fn operator_norm(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    if matrix.is_zero() || matrix.shape.rows.is_one() || matrix.shape.cols.is_one() {
        return frobenius(algebra, matrix);
    }
    let Some((word, coefficient)) = matrix.only_term() else { return of_whole(algebra, matrix) };
    let (size, bare) =
        (applied(algebra, Function::Abs, &coefficient.clone().into())?, Form::of_word(matrix.shape.clone(), word));
    let alphabet = &algebra.alphabet;
    let (left, right) = word.split_at(word.len() / 2);
    let (root, exponent): (&[Letter], _) = match () {
        _ if word.len() > 1 && word.iter().all_equal() && alphabet.property(word[0]).is_self_adjoint() => {
            (&word[..1], word.len())
        }
        _ if !left.is_empty() && *alphabet.adjoint(left) == *right => (left, 2),
        _ => (word, 1),
    };
    let norm = match word.iter().any(|&letter| alphabet.rows(letter).is_one()) {
        // It has rank one.
        true => frobenius(algebra, &bare)?,
        false if exponent == 1 => of_whole(algebra, &bare)?,
        false => {
            let norm = algebra.word(root).and_then(|root| operator_norm(algebra, &root))?;
            algebra.power(&norm.into(), exponent as u32)?.scalar()
        }
    };
    algebra.product(&size.scalar(), &norm)
}

fn frobenius(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    let square = algebra.squared_norm(matrix)?;
    Ok(root_of(algebra, &square.into())?.scalar())
}

/// A matrix, its negative and its adjoint share one letter.
fn of_whole(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    let turned = [matrix.clone(), algebra.adjoint(matrix)?].map(|form| form.unsigned().0);
    for form in &turned {
        if let Some((word, square)) = algebra.gram(form)?.only_term()
            && word.is_empty()
        {
            return Ok(root_of(algebra, &square.clone().into())?.scalar());
        }
    }
    let is_definite = |word: &[Letter]| word.iter().all(|&it| algebra.alphabet.property(it) == Property::Positive);
    let is_regular = matrix.only_term().is_some_and(|(word, scalar)| is_definite(word) && scalar.is_one());
    let [own, other] = turned.map(|form| Meaning::Function(Function::OpNorm, form));
    let meaning = if algebra.alphabet.find(&other).is_some() { other } else { own };
    let property = if is_regular { Property::Positive } else { Property::Semidefinite };
    let letter = algebra.alphabet.insert(meaning, Shape::scalar(), property);
    Ok(algebra.letter(letter)?.scalar())
}
