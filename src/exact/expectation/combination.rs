//! A sum `L = A X + B Y + ...` of white Gaussian matrices is `C^(1/2) G`, with `C = A A' + B B' + ...`. Each of them is its
//! regression on the sum, plus an independent rest.

use itertools::Itertools;

use super::changes::Rewriting;
use super::quadratic::{Quadratic, Term};
use super::variables::field_of;
use super::{Integrator, Variable, White, changes};
use crate::Exact;
use crate::diagram::Field;
use crate::domain::Shape;
use crate::form::Form;
use crate::normal::{Algebra, inverse_of, root_of};

/// For a matrix `L K L'` that is inverted, so that `C` is invertible too. Nothing if it has another form.
pub(super) fn by_combination(
    integrator: &mut Integrator,
    matrix: &Form,
    Quadratic { sides, terms }: &Quadratic,
    variables: &mut Vec<Variable>,
) -> Exact<Option<Rewriting>> {
    let (pivot, alphabet) = (&terms[0], &integrator.algebra.alphabet);
    let (rows, cols, field) =
        (&matrix.shape().rows, alphabet.cols(sides[0]).clone(), field_of(integrator.algebra, sides[0]));
    let shapes = sides.iter().map(|&side| alphabet.shape(&[side])).collect_vec();
    let algebra = &mut *integrator.algebra;
    if terms.iter().map(|term| &term.left).all_equal()
        || shapes.iter().any(|shape| shape.cols != cols)
        || !changes::is_fixed_scale(algebra, &pivot.coefficient, variables)
    {
        return Ok(None);
    }
    // The terms that differ from the pivot only before `K` give `L`, and those that differ only in `K` give that.
    let ends_alike = |term: &&Term| (term.second, &term.right) == (pivot.second, &pivot.right);
    let (share, mut weights) = (algebra.reciprocal(&pivot.coefficient)?, Vec::new());
    for (at, shape) in shapes.iter().enumerate() {
        let own = terms.iter().filter(ends_alike).filter(|term| term.first == at && term.middle == pivot.middle);
        let own = own.map(|term| (term.left.clone(), term.coefficient.clone())).collect();
        let weight = algebra.combination(Shape::new(rows, &shape.rows), own)?;
        weights.push(algebra.scale(&weight, &share)?);
    }
    let middles = terms.iter().filter(ends_alike).filter(|term| (term.first, &term.left) == (pivot.first, &pivot.left));
    let middles = middles.map(|term| (term.middle.clone(), term.coefficient.clone())).collect();
    let middle = algebra.combination(Shape::square(&cols), middles)?;
    let given = sides.iter().map(|&side| algebra.letter(side)).collect::<Exact<Vec<_>>>()?;
    let sum = combined(algebra, &weights, &given)?;
    let can_turn = field == Field::Complex || weights.iter().all(|weight| algebra.alphabet.is_real_form(weight));
    if !can_turn || around(algebra, &sum, &middle)? != *matrix {
        return Ok(None);
    }
    integrator.require_regular(&pivot.coefficient);
    let adjoints = weights.iter().map(|weight| integrator.algebra.adjoint(weight)).collect::<Exact<Vec<_>>>()?;
    let covariance = combined(integrator.algebra, &weights, &adjoints)?;
    let (inverse, root) = (inverse_of(integrator.algebra, &covariance)?, root_of(integrator.algebra, &covariance)?);
    let white = integrator.variable(sum.shape(), White::Gaussian, field, variables)?;
    let sum = integrator.algebra.multiply(&root, &white)?;
    let copies = shapes.iter().map(|shape| integrator.variable(shape, White::Gaussian, field, variables));
    let copies = copies.collect::<Exact<Vec<_>>>()?;
    let gap =
        combined(integrator.algebra, &weights, &copies).and_then(|copy| integrator.algebra.subtract(&sum, &copy))?;
    let mut values = Vec::new();
    for ((&side, adjoint), copy) in sides.iter().zip(&adjoints).zip(copies) {
        let regression = integrator.algebra.chain(&[adjoint, &inverse, &gap])?;
        values.push((side, integrator.algebra.add(&copy.shape().clone(), [regression, copy])?));
    }
    Ok(Some(Rewriting { sides: values, subject: around(integrator.algebra, &sum, &middle)? }))
}

fn combined(algebra: &mut Algebra, weights: &[Form], parts: &[Form]) -> Exact<Form> {
    let terms = weights.iter().zip(parts).map(|(weight, part)| algebra.multiply(weight, part));
    let terms = terms.collect::<Exact<Vec<_>>>()?;
    algebra.add(&terms[0].shape().clone(), terms)
}

fn around(algebra: &mut Algebra, outer: &Form, middle: &Form) -> Exact<Form> {
    algebra.multiply(outer, middle).and_then(|half| algebra.outer(&half, outer))
}
