//! Writes a form out in coordinates along its small literal sizes, where traces satisfy relations
//! (Cayley–Hamilton) that the normal form does not know.

use itertools::Itertools;

use super::charts::vanishes_on_frames;
use super::{coincidences, is_zero_now};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::model::Property;
use crate::normal::{
    Algebra, Substitution, adjugate, open_sum, rebuilt, renamed, replace, selector, substitute, sum_over,
};

const LARGEST_SIZE: i64 = 6;

pub(super) fn small(size: &Size) -> Option<i64> {
    size.as_literal().filter(|size| (2..=LARGEST_SIZE).contains(size))
}

/// Whether the form is zero entry by entry.
pub fn vanishes_in_entries(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let is_small_position = |&letter: &Letter| {
        matches!(algebra.alphabet.meaning(letter), Meaning::Symbol(_))
            && algebra.alphabet.is_point(letter)
            && small(algebra.alphabet.rows(letter)).is_some()
    };
    if let Some(position) = algebra.alphabet.parts_of(form).into_iter().find(is_small_position) {
        return at_each_position(algebra, form, position);
    }
    let is_small =
        |&letter: &Letter| small(algebra.alphabet.rows(letter)).or(small(algebra.alphabet.cols(letter))).is_some();
    if !algebra.alphabet.parts_of(form).iter().any(is_small) {
        return Ok(false);
    }
    algebra.rules.cuts_tensors = true;
    let form = rebuilt(algebra, form).and_then(|form| unrolled(algebra, &form))?;
    if !algebra.rules.partitions.is_empty() && is_zero_now(algebra, &form)? {
        return Ok(true);
    }
    let form = without_small_inverses(algebra, &form)?;
    // The hole is written out like any other letter, which takes care of the open word.
    let closed = Form::from(Fraction::from(algebra.close(&form)?.numerator().clone()));
    let mut by = Substitution::default();
    for letter in algebra.alphabet.parts_of(&closed) {
        by.extend(in_coordinates(algebra, letter)?.map(|value| (letter, value)));
    }
    let expanded = substitute(algebra, &closed, &mut by)?;
    vanishes_on_frames(algebra, &expanded)
}

/// Whether the form is zero at each value of a free index, but for values that the index is known not to take.
fn at_each_position(algebra: &mut Algebra, form: &Form, position: Letter) -> Exact<bool> {
    let (value, size) = (algebra.letter(position)?, algebra.alphabet.rows(position).clone());
    for unit in coordinates(algebra, &size)? {
        let mut case = algebra.clone();
        if !case.inner(&value, &unit)?.is_zero() {
            coincidences::identify(&mut case, &value, &unit)?;
            let form = replace(&mut case, form, position, unit)?;
            if !is_zero_now(&mut case, &form)? && !vanishes_in_entries(&mut case, &form)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// With each small sum written out.
fn unrolled(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let alphabet = &algebra.alphabet;
    let is_closed = |letter: Letter, first: u32, counts: usize| {
        !alphabet.has_index(&[letter], |slot| matches!(slot, Slot::Bound(index) if index >= first + counts as u32))
    };
    let found = alphabet.parts_of(form).into_iter().rev().find_map(|letter| match alphabet.meaning(letter) {
        Meaning::Sum { first, counts, .. } if is_closed(letter, *first, counts.len()) => {
            Some((letter, counts.iter().position(|count| small(count).is_some())?))
        }
        _ => None,
    });
    let Some((letter, at)) = found else { return Ok(form.clone()) };
    let (mut opened, mut terms) = (open_sum(algebra, letter)?, Vec::new());
    let (index, count) = opened.indices.remove(at);
    for number in 1..=count.constant() {
        let term = renamed(algebra, &opened.body, &[(index, Slot::Named(number))])?;
        terms.push(sum_over(algebra, &term, &opened.indices)?);
    }
    let form = algebra.add(opened.body.shape(), terms).and_then(|sum| replace(algebra, form, letter, sum))?;
    crate::stack::maybe_grow(1 << 17, 1 << 22, || unrolled(algebra, &form))
}

/// An inverse is a polynomial in its matrix over the determinant.
fn without_small_inverses(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in algebra.alphabet.parts_of(form) {
        let Meaning::Inverse(matrix) = algebra.alphabet.meaning(letter).clone() else { continue };
        let matrix = substitute(algebra, &matrix, &mut by)?;
        if let Some((adjugate, determinant)) = adjugate(algebra, &matrix)? {
            let inverse = algebra.reciprocal(&determinant).and_then(|factor| algebra.scale(&adjugate, &factor))?;
            by.insert(letter, inverse);
        }
    }
    substitute(algebra, form, &mut by)
}

/// True only if the determinant, or the scalar, is zero for all values.
pub fn is_singular_in_entries(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let determinant =
        if form.shape.is_scalar() { Some(form.scalar()) } else { adjugate(algebra, form)?.map(|found| found.1) };
    determinant.map_or(Ok(false), |scalar| Ok(scalar.is_zero() || vanishes_in_entries(algebra, &scalar.into())?))
}

/// An unconstrained letter as a sum of new letters for its rows, columns or entries.
fn in_coordinates(algebra: &mut Algebra, letter: Letter) -> Exact<Option<Form>> {
    let (shape, property) = (algebra.alphabet.shape(&[letter]), algebra.alphabet.property(letter));
    let (rows, cols) = (small(&shape.rows), small(&shape.cols));
    match algebra.alphabet.meaning(letter) {
        Meaning::Selector(_, Slot::All) if rows.is_some() => {
            let units = coordinates(algebra, &shape.rows)?;
            return algebra.add(&shape, units).map(Some);
        }
        Meaning::Injection { offset, .. }
            if let Some((before, cols)) =
                offset.as_literal().zip(shape.cols.as_literal()).filter(|_| rows.is_some()) =>
        {
            let (all, own) = (coordinates(algebra, &shape.rows)?, coordinates(algebra, &Size::literal(cols))?);
            let terms: Vec<_> =
                all.iter().skip(before as usize).zip(&own).map(|(row, col)| algebra.outer(row, col)).try_collect()?;
            return algebra.add(&shape, terms).map(Some);
        }
        Meaning::Symbol(_) | Meaning::Family(_) | Meaning::Member(_, Slot::Named(_)) | Meaning::Hole(_) => {}
        _ => return Ok(None),
    }
    if rows.or(cols).is_none() || !property.is_cone() || property == Property::Position {
        return Ok(None);
    }
    let (left, right) = (coordinates(algebra, &shape.rows)?, coordinates(algebra, &shape.cols)?);
    let mut terms = Vec::new();
    let is_diagonal = algebra.alphabet.is_diagonal(letter);
    for (row, col) in left.iter().cartesian_product(&right).filter(|(row, col)| !is_diagonal || row == col) {
        let block = algebra.auxiliary(
            Shape::new(&row.shape.cols, &col.shape.cols),
            algebra.alphabet.kind(letter).with(Property::General),
        )?;
        let (block, col) = (algebra.letter(block)?, algebra.transpose(col)?);
        terms.push(algebra.chain(&[row, &block, &col])?);
    }
    let general = algebra.add(&shape, terms)?;
    let mirror = match property {
        Property::General => return Ok(Some(general)),
        Property::Skew => algebra.transpose(&general)?.negated(),
        Property::ComplexSymmetric => algebra.transpose(&general)?,
        _ => algebra.adjoint(&general)?,
    };
    algebra.add(&shape, [general, mirror]).map(Some)
}

/// The coordinate vectors of a small size, or else the identity alone.
pub(super) fn coordinates(algebra: &mut Algebra, size: &Size) -> Exact<Vec<Form>> {
    match small(size) {
        Some(count) => (1..=count).map(|at| selector(algebra, size, Slot::Named(at))).collect(),
        None => Ok(vec![Form::identity(size)]),
    }
}
