//! Frames and projections of size 2 or 3, written in free parameters by Cayley's transform.

use itertools::Itertools;

use super::entries::{coordinates, small};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::{Form, Kind, Letter, Meaning, Slot};
use crate::model::{Function, Property};
use crate::normal::{Algebra, Substitution, adjugate, substitute};

/// Whether a scalar is zero for all frames and projections of a small size. Cayley's transform,
/// with and without a reflection, reaches a dense set of them. With each choice of the columns' signs it reaches all,
/// which is needed where the scalar jumps.
pub(super) fn vanishes_on_frames(algebra: &mut Algebra, scalar: &Form) -> Exact<bool> {
    let letters = algebra.alphabet.parts_of(scalar);
    let constrained = |&letter: &Letter| {
        let shape = algebra.alphabet.shape(&[letter]);
        !algebra.alphabet.property(letter).is_cone()
            && !matches!(algebra.alphabet.meaning(letter), Meaning::Member(_, Slot::Free(_) | Slot::Bound(_)))
            && small(&shape.rows).is_some_and(|size| size <= 3)
            && shape.cols.as_literal().is_some()
    };
    let Some(first) = letters.iter().copied().find(constrained) else { return Ok(scalar.is_zero()) };
    let is_symbol = |letter| matches!(algebra.alphabet.meaning(letter), Meaning::Symbol(_));
    let alike = |&l: &Letter| {
        constrained(&l) && is_symbol(l) && algebra.alphabet.property(l) == algebra.alphabet.property(first)
    };
    let frame = match algebra.alphabet.property(first) {
        Property::Orthonormal { .. } if is_symbol(first) => letters.into_iter().filter(alike).collect(),
        _ => vec![first],
    };
    let is_continuous = algebra.alphabet.values_of(Function::Sign, scalar).is_empty();
    for mut by in charts(algebra, &frame, is_continuous)? {
        let charted = substitute(algebra, scalar, &mut by)?;
        if !vanishes_on_frames(algebra, &Fraction::from(charted.scalar().numerator().clone()).into())? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Substitutions that reach all values of a frame or a projection, or with `is_continuous` a dense set of them.
fn charts(algebra: &mut Algebra, frame: &[Letter], is_continuous: bool) -> Exact<Vec<Substitution>> {
    let size = algebra.alphabet.rows(frame[0]).clone();
    let kind = algebra.alphabet.kind(frame[0]);
    let columns = rotation(algebra, &size, kind)?;
    if algebra.alphabet.property(frame[0]) == Property::Projection {
        let lines = columns.iter().map(|column| algebra.gram(column)).collect::<Exact<Vec<_>>>()?;
        let ranks = (0..=lines.len()).map(|rank| algebra.add(&Shape::square(&size), lines[..rank].to_vec()));
        return ranks.map_ok(|value| Substitution::from_iter([(frame[0], value)])).collect();
    }
    let mut charts = Vec::new();
    let is_connected = kind.is_complex && kind.property != Property::ComplexOrthogonal;
    let reflected = if is_continuous { usize::from(!is_connected) } else { columns.len() };
    for negated in (0..reflected).powerset() {
        let mut columns = columns.clone();
        negated.into_iter().for_each(|at| columns[at] = columns[at].negated());
        let (mut unused, mut values) = (columns.iter(), Vec::new());
        for &letter in frame {
            let (shape, mut terms) = (algebra.alphabet.shape(&[letter]), Vec::new());
            for (unit, column) in coordinates(algebra, &shape.cols)?.iter().zip(&mut unused) {
                terms.push(algebra.transpose(unit).and_then(|row| algebra.multiply(column, &row))?);
            }
            values.push((letter, algebra.add(&shape, terms)?));
        }
        charts.push(values.into_iter().collect());
    }
    Ok(charts)
}

/// The columns of `(I + K)(I - K)^-1` for a general `K` that is minus its adjoint, or minus its plain transpose.
fn rotation(algebra: &mut Algebra, size: &Size, kind: Kind) -> Exact<Vec<Form>> {
    let (units, shape, mut terms) = (coordinates(algebra, size)?, Shape::square(size), Vec::new());
    let is_plain = kind.property == Property::ComplexOrthogonal;
    for [row, col] in units.iter().array_combinations() {
        let entry = algebra.auxiliary(Shape::scalar(), kind.with(Property::General))?;
        let (entry, place) = (algebra.letter(entry)?, algebra.outer(row, col)?);
        let above = algebra.multiply(&entry, &place)?;
        terms.push(if is_plain { algebra.transpose(&above)? } else { algebra.adjoint(&above)? }.negated());
        terms.push(above);
    }
    for unit in units.iter().filter(|_| kind.is_complex && !is_plain) {
        let entry = algebra.auxiliary(Shape::scalar(), Property::General)?;
        let factors = [algebra.imaginary_unit().into(), algebra.letter(entry)?, algebra.gram(unit)?];
        terms.push(algebra.chain(&factors.each_ref())?);
    }
    let (skew, identity) = (algebra.add(&shape, terms)?, Form::identity(size));
    let (adjugate, determinant) = adjugate(algebra, &algebra.subtract(&identity, &skew)?)?.expect("the size is small");
    // That is `2 (I - K)^-1 - I`.
    let factor = algebra.product(&algebra.reciprocal(&determinant)?, &Fraction::integer(2))?;
    let rotation = algebra.subtract(&algebra.scale(&adjugate, &factor)?, &identity)?;
    units.iter().map(|unit| algebra.multiply(&rotation, unit)).collect()
}
