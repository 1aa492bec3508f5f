//! The Moore–Penrose inverse, at the rank that its argument has for generic values.

use super::Evaluation;
use super::partial::invert;
use crate::algebra::Fraction;
use crate::domain::{Condition, Size};
use crate::facts::{Genericity, Is, Predicate, Quantifier};
use crate::form::Form;
use crate::normal::pseudo_inverse_letter;
use crate::{Exact, Role, Stop};

/// A longer matrix is not cubed.
const LONGEST_ISOMETRY: usize = 16;
const HIGHEST_LOW_RANK: i64 = 3;
const OPEN_SIDE: &str = "the side of a `pinv` depends on the sizes; say which is larger with `if`";
const UNKNOWN_RANK: &str = "the rank under a `pinv` is not known at these values";

pub(super) fn pseudo_inverse(context: &mut Evaluation, matrix: &Form) -> Exact<Form> {
    for method in [of_isometry, of_low_rank, of_product] {
        if let Some(inverse) = method(context, matrix)? {
            return Ok(inverse);
        }
    }
    pseudo_inverse_letter(&mut context.algebra, matrix)
}

/// If `M M' M = c M`, as for a projection, a frame or a matrix of rank one, it is `M'/c`.
fn of_isometry(context: &mut Evaluation, matrix: &Form) -> Exact<Option<Form>> {
    let algebra = &mut context.algebra;
    if matrix.is_zero() || matrix.length() > LONGEST_ISOMETRY {
        return Ok(None);
    }
    let cube = algebra.gram(matrix).and_then(|gram| algebra.multiply(&gram, matrix))?;
    let Some(scale) = algebra.ratio(&cube, matrix)? else { return Ok(None) };
    let Some(factor) = generic_inverse(context, &scale.into())? else { return Ok(None) };
    context.algebra.adjoint(matrix).and_then(|adjoint| context.algebra.multiply(&adjoint, &factor)).map(Some)
}

/// A sum of a few terms of rank one, by Decell's formula: at rank `r`, the characteristic polynomial of `G = M M'`
/// ends in `c_r x^(n - r)`, and `M' (G^(r-1) + c_1 G^(r-2) + ... + c_(r-1) I)/(-c_r)` is the inverse.
fn of_low_rank(context: &mut Evaluation, matrix: &Form) -> Exact<Option<Form>> {
    let (shape, bounds) = (matrix.shape(), context.algebra.logic().rank_bounds(matrix));
    let most = bounds.iter().filter_map(Size::as_literal).find(|most| (2..=HIGHEST_LOW_RANK).contains(most));
    let Some(most) = most.filter(|_| matrix.terms().len() > 1) else { return Ok(None) };
    for side in [&shape.rows, &shape.cols] {
        if side.as_literal().is_some_and(|side| side <= most)
            || !is_at_least(context, side, &Size::literal(most), false)?
        {
            return Ok(None);
        }
    }
    let (algebra, identity) = (&mut context.algebra, Form::identity(&shape.rows));
    let (gram, mut sum, mut last) = (algebra.gram(matrix)?, identity.clone(), None);
    for rank in 1..=most {
        let product = algebra.multiply(&gram, &sum)?;
        let trace = algebra.trace(&product)?;
        let coefficient = algebra.product(&trace, &algebra.reciprocal(&Fraction::integer(rank))?)?;
        if coefficient.is_zero() {
            break;
        }
        let next = algebra.subtract(&product, &algebra.scale(&identity, &coefficient)?)?;
        last = Some((std::mem::replace(&mut sum, next), coefficient));
    }
    let Some((sum, coefficient)) = last else { return Ok(None) };
    let (factor, adjoint) =
        (invert(context, &coefficient.into(), Role::Rank, UNKNOWN_RANK)?, context.algebra.adjoint(matrix)?);
    context.algebra.chain(&[&factor, &adjoint, &sum]).map(Some)
}

/// A word is parted where it is narrowest, into two factors of full rank.
fn of_product(context: &mut Evaluation, matrix: &Form) -> Exact<Option<Form>> {
    let Some((word, scalar)) = matrix.only_term() else { return of_full_rank(context, matrix) };
    let (shape, mut narrowest) = (matrix.shape(), None);
    let mut least =
        if is_at_least(context, &shape.rows, &shape.cols, false)? { &shape.cols } else { &shape.rows }.clone();
    for at in 1..word.len() {
        let size = context.algebra.alphabet.rows(word[at]).clone();
        if !is_at_least(context, &size, &least, true)? {
            (least, narrowest) = (size, Some(at));
        }
    }
    let Some(at) = narrowest else { return of_full_rank(context, matrix) };
    let (left, right) = (context.algebra.word(&word[..at])?, context.algebra.word(&word[at..])?);
    let Some(left) = of_full_rank(context, &context.algebra.scale(&left, scalar)?)? else { return Ok(None) };
    of_full_rank(context, &right)?.map(|right| context.algebra.multiply(&right, &left)).transpose()
}

fn of_full_rank(context: &mut Evaluation, matrix: &Form) -> Exact<Option<Form>> {
    if matrix.shape().is_square() {
        return generic_inverse(context, matrix);
    }
    let (is_tall, adjoint) =
        (is_at_least(context, &matrix.shape().rows, &matrix.shape().cols, false)?, context.algebra.adjoint(matrix)?);
    let gram = context.algebra.gram(if is_tall { &adjoint } else { matrix })?;
    let Some(inverse) = generic_inverse(context, &gram)? else { return Ok(None) };
    context.algebra.chain(&if is_tall { [&inverse, &adjoint] } else { [&adjoint, &inverse] }).map(Some)
}

/// Nothing unless generic values make it regular.
fn generic_inverse(context: &mut Evaluation, form: &Form) -> Exact<Option<Form>> {
    let logic = context.algebra.logic();
    for part in logic.simplified(&Predicate::of(form.clone(), Is::Regular, logic.alphabet))? {
        match &part {
            _ if logic.refutes(&part) => return Ok(None),
            Predicate::Size(_, Is::NonNegative) => {
                return Err(Stop::Split { reason: OPEN_SIDE, on: Box::new(part), is_usual: true });
            }
            _ if logic.alphabet.parts_of(&part.form(logic.alphabet)).is_empty() => {}
            _ if (Genericity { logic, wanted: &|_| Quantifier::AlmostAll })
                .is_generic(&part.form(logic.alphabet))? => {}
            _ => return Ok(None),
        }
    }
    invert(context, form, Role::Rank, UNKNOWN_RANK).map(Some)
}

/// Where the sizes are equal, either answer may come.
fn is_at_least(context: &Evaluation, larger: &Size, smaller: &Size, is_usual: bool) -> Exact<bool> {
    match context.algebra.logic() {
        logic if logic.is_at_least(larger, smaller) => Ok(true),
        logic if logic.is_at_least(smaller, larger) => Ok(false),
        _ => {
            Err(Stop::Split { reason: OPEN_SIDE, on: Box::new(Condition::at_least(larger, smaller).into()), is_usual })
        }
    }
}
