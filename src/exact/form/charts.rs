//! Frames and projections of size 2 or 3, written in free parameters by Cayley's transform.

use itertools::Itertools;

use super::entries::small;
use super::{Algebra, Form, Letter, Meaning, Slot, Substitution, Word};
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::exact::Exact;
use crate::model::Property;

impl Algebra {
    /// Whether a scalar is zero for all frames and projections of a small size. Cayley's transform,
    /// with and without a reflection, reaches a dense set of them.
    pub(super) fn vanishes_on_frames(&mut self, scalar: &Form) -> Exact<bool> {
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
