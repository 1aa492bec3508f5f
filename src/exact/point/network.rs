//! The value of a sum over several indices. They are summed one at a time, the one with the fewest neighbours first.

use itertools::Itertools;

use super::Evaluator;
use crate::algebra::{Matrix, Number, Polynomial};
use crate::form::{Form, Letter, Slot};

/// An index, and how many values it has.
type Range = (Slot, usize);

/// A value for each position of some indices, the last running fastest.
struct Table<T> {
    ranges: Vec<Range>,
    values: Vec<T>,
}

impl<T: Number> Evaluator<'_, T> {
    pub(super) fn network(&mut self, ranges: &[Range], body: &Form) -> Option<Matrix<T>> {
        let (rows, cols) = (self.count(&body.shape().rows)?, self.count(&body.shape().cols)?);
        let mut entries = vec![T::small(0); rows * cols];
        for ((word, scalar), (monomial, value)) in
            body.terms().iter().flat_map(|term| term.1.numerator().terms().iter().map(move |part| (term, part)))
        {
            let above = monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
            let below = scalar.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
            let mut tables = vec![Table {
                ranges: Vec::new(),
                values: vec![T::integer(value).times(&T::integer(scalar.scale()).reciprocal()?)],
            }];
            for (factor, exponent) in above.chain(below) {
                let letters = factor.powers().flat_map(|power| self.alphabet.word(power.0)).copied().collect_vec();
                tables.push(self.table(self.ranges_in(&letters, ranges), |at| at.polynomial(&factor)?.pow(exponent))?);
            }
            let open = self.ranges_in(word, ranges);
            self.eliminate(&mut tables, ranges.iter().filter(|range| !open.contains(range)).copied().collect())?;
            // An outer product is never formed: few of its entries are not zero.
            let pieces = word.split_inclusive(|&letter| self.alphabet.cols(letter).is_one()).collect_vec();
            self.for_each_position(&open, &mut |at| {
                let mut placed = vec![(0, at.product(&tables))];
                for piece in &pieces {
                    let piece = at.word(piece)?;
                    at.budget.spend(piece.entries().len()).ok()?;
                    let filled = piece.entries().iter().enumerate().filter(|entry| !entry.1.is_zero());
                    placed = placed
                        .iter()
                        .cartesian_product(filled)
                        .map(|(a, b)| (a.0 * piece.entries().len() + b.0, a.1.times(b.1)))
                        .collect();
                }
                placed.into_iter().for_each(|(place, value)| entries[place] = entries[place].plus(&value));
                Some(())
            })?;
        }
        Some(Matrix::from_fn(rows, cols, |i, j| entries[i * cols + j].clone()))
    }

    fn ranges_in(&self, letters: &[Letter], ranges: &[Range]) -> Vec<Range> {
        ranges.iter().filter(|range| self.alphabet.has_index(letters, |slot| slot == range.0)).copied().collect()
    }

    fn table(&mut self, ranges: Vec<Range>, mut value: impl FnMut(&mut Self) -> Option<T>) -> Option<Table<T>> {
        self.admit(ranges.iter().map(|range| range.1).fold(1, usize::saturating_mul), 1)?;
        let mut values = Vec::new();
        self.for_each_position(&ranges, &mut |at| value(at).map(|value| values.push(value)))?;
        Some(Table { ranges, values })
    }

    /// Of the tables' values at the present positions.
    fn product(&self, tables: &[Table<T>]) -> T {
        let position = |slot| self.indices.iter().rfind(|index| index.0 == slot).expect("each index has a position").1;
        let values = tables
            .iter()
            .map(|table| &table.values[table.ranges.iter().fold(0, |at, range| at * range.1 + position(range.0))]);
        values.fold(T::small(1), |product, value| product.times(value))
    }

    fn eliminate(&mut self, tables: &mut Vec<Table<T>>, mut summed: Vec<Range>) -> Option<()> {
        let neighbours = |tables: &[Table<T>], range: &Range| {
            let linked = tables.iter().filter(|table| table.ranges.contains(range)).flat_map(|table| &table.ranges);
            linked.filter(|other| *other != range).copied().unique().collect_vec()
        };
        while let Some(at) = summed.iter().position_min_by_key(|range| neighbours(tables, range).len()) {
            let range = summed.remove(at);
            let others = neighbours(tables, &range);
            let linked = tables.extract_if(.., |table| table.ranges.contains(&range)).collect_vec();
            tables.push(self.table(others, |at| {
                let mut sum = T::small(0);
                at.for_each_position(&[range], &mut |at| {
                    sum = sum.plus(&at.product(&linked));
                    at.budget.spend(linked.len() * sum.cost()).ok()
                })?;
                Some(sum)
            })?);
        }
        Some(())
    }
}
