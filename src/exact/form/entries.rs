//! Writes a form out in coordinates along its small literal sizes, where traces satisfy relations
//! (Cayley–Hamilton) that the normal form does not know.

use itertools::Itertools;

use super::{Algebra, Form, Letter, Meaning, Slot, Substitution, Word};
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::exact::Exact;
use crate::model::Property;

const LARGEST_SIZE: i64 = 6;

fn small(size: &Size) -> Option<i64> {
    size.as_literal().filter(|size| (2..=LARGEST_SIZE).contains(size))
}

impl Algebra {
    /// Whether the form is zero entry by entry.
    pub fn vanishes_in_entries(&mut self, form: &Form) -> Exact<bool> {
        let letters = self.alphabet.parts_of(form);
        let sizes = letters.iter().flat_map(|&letter| [self.alphabet.rows(letter), self.alphabet.cols(letter)]);
        if !{ sizes }.any(|size| small(size).is_some()) {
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
    fn coordinates(&mut self, size: &Size) -> Exact<Vec<Form>> {
        match small(size) {
            Some(count) => (1..=count).map(|at| self.selector(size, Slot::Named(at))).collect(),
            None => Ok(vec![Form::identity(size)]),
        }
    }

    /// Whether a scalar is zero for all frames and projections of a small size. Cayley's transform,
    /// with and without a reflection, reaches a dense set of them.
    fn vanishes_on_frames(&mut self, scalar: &Form) -> Exact<bool> {
        let letters = self.alphabet.parts_of(scalar);
        let constrained = |&letter: &Letter| {
            let shape = self.alphabet.shape(&[letter]);
            matches!(self.alphabet.property(letter), Property::Projection | Property::Orthonormal { .. })
                && !matches!(self.alphabet.meaning(letter), Meaning::Member(_, Slot::Free(_) | Slot::Bound(_)))
                && small(&shape.rows).is_some_and(|size| size <= 3)
                && shape.cols.as_literal().is_some()
        };
        let Some(first) = letters.iter().copied().find(constrained) else { return Ok(scalar.is_zero()) };
        let is_symbol = |letter| matches!(self.alphabet.meaning(letter), Meaning::Symbol(_));
        let alike =
            |&l: &Letter| constrained(&l) && is_symbol(l) && self.alphabet.property(l) == self.alphabet.property(first);
        let frame = match self.alphabet.property(first) {
            Property::Orthonormal { .. } if is_symbol(first) => letters.into_iter().filter(alike).collect(),
            _ => vec![first],
        };
        for mut by in self.charts(&frame)? {
            let charted = self.substitute(scalar, &mut by)?;
            if !self.vanishes_on_frames(&Fraction::from(charted.scalar().numerator().clone()).into())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One substitution for each connected component of a frame or a projection.
    fn charts(&mut self, frame: &[Letter]) -> Exact<Vec<Substitution>> {
        let size = self.alphabet.rows(frame[0]).clone();
        let mut columns = self.rotation(&size)?;
        let chart = |letters| Substitution { letters, ..Default::default() };
        if self.alphabet.property(frame[0]) == Property::Projection {
            let lines = columns.iter().map(|column| self.gram(column)).collect::<Exact<Vec<_>>>()?;
            let ranks = (0..=lines.len()).map(|rank| self.add(&Shape::square(&size), lines[..rank].to_vec()));
            return ranks.map_ok(|value| chart([(frame[0], value)].into_iter().collect())).collect();
        }
        let mut charts = Vec::new();
        for _reflection in 0..2 {
            let (mut unused, mut values) = (columns.iter(), Vec::new());
            for &letter in frame {
                let (shape, mut terms) = (self.alphabet.shape(&[letter]), Vec::new());
                for (unit, column) in self.coordinates(&shape.cols)?.iter().zip(&mut unused) {
                    terms.push(self.transpose(unit).and_then(|row| self.multiply(column, &row))?);
                }
                values.push((letter, self.add(&shape, terms)?));
            }
            charts.push(chart(values.into_iter().collect()));
            columns[0] = columns[0].negated();
        }
        Ok(charts)
    }

    /// The columns of `(I + K)(I - K)^-1` for a general skew `K` of size 2 or 3, where that is
    /// `I + 2 (K + K^2) / (1 - tr(K^2)/2)`.
    fn rotation(&mut self, size: &Size) -> Exact<Vec<Form>> {
        let (units, shape, mut terms) = (self.coordinates(size)?, Shape::square(size), Vec::<(Word, Fraction)>::new());
        for [row, col] in units.iter().filter_map(|unit| unit.only_term()).map(|term| term.0[0]).array_combinations() {
            let entry = self.auxiliary(Shape::scalar(), Property::General)?;
            for (row, col, sign) in [(row, col, 1), (col, row, -1)] {
                terms.push(([row, entry, self.alphabet.flipped(col)][..].into(), Fraction::integer(sign)));
            }
        }
        let skew = self.combination(shape.clone(), terms)?;
        let square = self.power(&skew, 2)?;
        let divisor = Fraction::integer(2).minus(&self.trace(&square)?, &self.budget)?;
        let factor = self.reciprocal(&divisor)?.times(&Fraction::integer(4), &self.budget)?;
        let turn = self.add(&shape, [skew, square]).and_then(|sum| self.scale(&sum, &factor))?;
        let rotation = self.add(&shape, [Form::identity(size), turn])?;
        units.iter().map(|unit| self.multiply(&rotation, unit)).collect()
    }
}
