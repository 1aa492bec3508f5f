//! Writes a form out in coordinates along its small literal sizes, where traces satisfy relations
//! (Cayley–Hamilton) that the normal form does not know.

use itertools::Itertools;

use super::{Algebra, Form, Letter, Meaning, Slot, Substitution};
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::exact::Exact;
use crate::model::Property;

const LARGEST_SIZE: i64 = 6;

pub(super) fn small(size: &Size) -> Option<i64> {
    size.as_literal().filter(|size| (2..=LARGEST_SIZE).contains(size))
}

impl Algebra {
    /// Whether the form is zero entry by entry.
    pub fn vanishes_in_entries(&mut self, form: &Form) -> Exact<bool> {
        let is_small =
            |&letter: &Letter| small(self.alphabet.rows(letter)).or(small(self.alphabet.cols(letter))).is_some();
        if !self.alphabet.parts_of(form).iter().any(is_small) {
            return Ok(false);
        }
        let form = self.without_small_inverses(form)?;
        // The hole is written out like any other letter, which takes care of the open word.
        let closed = Form::from(Fraction::from(self.close(&form)?.numerator().clone()));
        let mut by = Substitution::default();
        for letter in self.alphabet.parts_of(&closed) {
            by.letters.extend(self.in_coordinates(letter)?.map(|value| (letter, value)));
        }
        let expanded = self.substitute(&closed, &mut by)?;
        self.vanishes_on_frames(&expanded)
    }

    /// An inverse is a polynomial in its matrix over the determinant.
    fn without_small_inverses(&mut self, form: &Form) -> Exact<Form> {
        let mut by = Substitution::default();
        for letter in self.alphabet.parts_of(form) {
            let Meaning::Inverse(matrix) = self.alphabet.meaning(letter).clone() else { continue };
            let matrix = self.substitute(&matrix, &mut by)?;
            if let Some((adjugate, determinant)) = self.adjugate(&matrix)? {
                let inverse = self.reciprocal(&determinant).and_then(|factor| self.scale(&adjugate, &factor))?;
                by.letters.insert(letter, inverse);
            }
        }
        self.substitute(form, &mut by)
    }

    /// The adjugate and determinant of a small matrix, up to a common sign, by Faddeev–LeVerrier.
    fn adjugate(&mut self, matrix: &Form) -> Exact<Option<(Form, Fraction)>> {
        let Some(size) = small(&matrix.shape.rows) else { return Ok(None) };
        let identity = Form::identity(&matrix.shape.rows);
        let (mut adjugate, mut product, mut coefficient) = (identity.clone(), matrix.clone(), self.trace(matrix)?);
        for step in 2..=size {
            adjugate = self.scale(&identity, &coefficient).and_then(|shift| self.subtract(&product, &shift))?;
            product = self.multiply(matrix, &adjugate)?;
            let (trace, share) = (self.trace(&product)?, self.reciprocal(&Fraction::integer(step))?);
            coefficient = self.product(&trace, &share)?;
        }
        Ok(Some((adjugate, coefficient)))
    }

    /// True only if the determinant, or the scalar, is zero for all values.
    pub fn is_singular_in_entries(&mut self, form: &Form) -> Exact<bool> {
        let determinant =
            if form.shape.is_scalar() { Some(form.scalar()) } else { self.adjugate(form)?.map(|own| own.1) };
        determinant.map_or(Ok(false), |own| Ok(own.is_zero() || self.vanishes_in_entries(&own.into())?))
    }

    /// An unconstrained letter as a sum of new letters for its rows, columns or entries.
    fn in_coordinates(&mut self, letter: Letter) -> Exact<Option<Form>> {
        let (shape, property) = (self.alphabet.shape(&[letter]), self.alphabet.property(letter));
        let (rows, cols) = (small(&shape.rows), small(&shape.cols));
        match self.alphabet.meaning(letter) {
            Meaning::Selector(_, Slot::All) if rows.is_some() => {
                let units = self.coordinates(&shape.rows)?;
                return self.add(&shape, units).map(Some);
            }
            Meaning::Symbol(_) | Meaning::Family(_) | Meaning::Member(_, Slot::Named(_)) | Meaning::Hole(_) => {}
            _ => return Ok(None),
        }
        if rows.or(cols).is_none() || matches!(property, Property::Projection | Property::Orthonormal { .. }) {
            return Ok(None);
        }
        let (left, right) = (self.coordinates(&shape.rows)?, self.coordinates(&shape.cols)?);
        let mut terms = Vec::new();
        for (row, col) in left.iter().cartesian_product(&right) {
            let block = self.auxiliary(Shape::new(&row.shape.cols, &col.shape.cols), Property::General)?;
            let (block, col) = (self.letter(block)?, self.transpose(col)?);
            terms.push(self.chain(&[row, &block, &col])?);
        }
        let general = self.add(&shape, terms)?;
        let mirror = match property {
            Property::General => return Ok(Some(general)),
            Property::Skew => self.transpose(&general)?.negated(),
            _ => self.transpose(&general)?,
        };
        self.add(&shape, [general, mirror]).map(Some)
    }

    /// The coordinate vectors of a small size, or else the identity alone.
    pub(super) fn coordinates(&mut self, size: &Size) -> Exact<Vec<Form>> {
        match small(size) {
            Some(count) => (1..=count).map(|at| self.selector(size, Slot::Named(at))).collect(),
            None => Ok(vec![Form::identity(size)]),
        }
    }
}
