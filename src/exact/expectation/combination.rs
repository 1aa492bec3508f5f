//! A sum `L = A X + B Y + ...` of white Gaussian matrices is `C^(1/2) G`, with `C = A A' + B B' + ...`. Each of them is its
//! regression on the sum, plus an independent rest.

use itertools::Itertools;

use super::changes::Rewriting;
use super::quadratic::{Quadratic, Term};
use super::variables::field_of;
use super::{Integrator, Variable, White};
use crate::domain::Shape;
use crate::exact::Exact;
use crate::exact::diagram::Field;
use crate::exact::form::Form;
use crate::exact::normal::{inverse_of, root_of};

impl Integrator<'_> {
    /// For a matrix `L K L'` that is inverted, so that `C` is invertible too. Nothing if it has another form.
    pub(super) fn by_combination(
        &mut self,
        matrix: &Form,
        Quadratic { sides, terms }: &Quadratic,
        variables: &mut Vec<Variable>,
    ) -> Exact<Option<Rewriting>> {
        let (pivot, alphabet) = (&terms[0], &self.algebra.alphabet);
        let (rows, cols, field) =
            (&matrix.shape().rows, alphabet.cols(sides[0]).clone(), field_of(self.algebra, sides[0]));
        let shapes = sides.iter().map(|&side| alphabet.shape(&[side])).collect_vec();
        if terms.iter().map(|term| &term.left).all_equal()
            || shapes.iter().any(|shape| shape.cols != cols)
            || !self.is_fixed_scale(&pivot.coefficient, variables)
        {
            return Ok(None);
        }
        // The terms that differ from the pivot only before `K` give `L`, and those that differ only in `K` give that.
        let ends_alike = |term: &&Term| (term.second, &term.right) == (pivot.second, &pivot.right);
        let (share, mut weights) = (self.algebra.reciprocal(&pivot.coefficient)?, Vec::new());
        for (at, shape) in shapes.iter().enumerate() {
            let own = terms.iter().filter(ends_alike).filter(|term| term.first == at && term.middle == pivot.middle);
            let own = own.map(|term| (term.left.clone(), term.coefficient.clone())).collect();
            let weight = self.algebra.combination(Shape::new(rows, &shape.rows), own)?;
            weights.push(self.algebra.scale(&weight, &share)?);
        }
        let middles =
            terms.iter().filter(ends_alike).filter(|term| (term.first, &term.left) == (pivot.first, &pivot.left));
        let middles = middles.map(|term| (term.middle.clone(), term.coefficient.clone())).collect();
        let middle = self.algebra.combination(Shape::square(&cols), middles)?;
        let given = sides.iter().map(|&side| self.algebra.letter(side)).collect::<Exact<Vec<_>>>()?;
        let sum = self.combined(&weights, &given)?;
        let can_turn =
            field == Field::Complex || weights.iter().all(|weight| self.algebra.alphabet.is_real_form(weight));
        if !can_turn || self.around(&sum, &middle)? != *matrix {
            return Ok(None);
        }
        self.require_regular(&pivot.coefficient);
        let adjoints = weights.iter().map(|weight| self.algebra.adjoint(weight)).collect::<Exact<Vec<_>>>()?;
        let covariance = self.combined(&weights, &adjoints)?;
        let (inverse, root) = (inverse_of(self.algebra, &covariance)?, root_of(self.algebra, &covariance)?);
        let white = self.variable(sum.shape(), White::Gaussian, field, variables)?;
        let sum = self.algebra.multiply(&root, &white)?;
        let copies = shapes.iter().map(|shape| self.variable(shape, White::Gaussian, field, variables));
        let copies = copies.collect::<Exact<Vec<_>>>()?;
        let gap = self.combined(&weights, &copies).and_then(|copy| self.algebra.subtract(&sum, &copy))?;
        let mut values = Vec::new();
        for ((&side, adjoint), copy) in sides.iter().zip(&adjoints).zip(copies) {
            let regression = self.algebra.chain(&[adjoint, &inverse, &gap])?;
            values.push((side, self.algebra.add(&copy.shape().clone(), [regression, copy])?));
        }
        Ok(Some(Rewriting { sides: values, subject: self.around(&sum, &middle)? }))
    }

    fn combined(&mut self, weights: &[Form], parts: &[Form]) -> Exact<Form> {
        let terms = weights.iter().zip(parts).map(|(weight, part)| self.algebra.multiply(weight, part));
        let terms = terms.collect::<Exact<Vec<_>>>()?;
        self.algebra.add(&terms[0].shape().clone(), terms)
    }

    fn around(&mut self, outer: &Form, middle: &Form) -> Exact<Form> {
        self.algebra.multiply(outer, middle).and_then(|half| self.algebra.outer(&half, outer))
    }
}
