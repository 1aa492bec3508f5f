//! Relates the determinants of sums: by the determinant lemma, Sylvester's identity and Schur complements.
//!
//! A matrix is changed by steps that multiply its determinant by a known factor, until it is a product or one that has
//! been met before. Each pivot is regular on a dense set, so what is proved extends by continuity.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::form::{Form, Letter, Meaning, Word, rotated};
use crate::model::{Fold, Function};
use crate::normal::{
    Algebra, Grid, Substitution, argument_of, assembled, blocks_of, determinant, exchanged, flattened, folded,
    inverse_of, selector, substitute,
};

/// How many matrices one is changed into, and how deep the determinants of its factors are followed.
const MOST_MATRICES: usize = 40;
const DEEPEST: usize = 8;

/// With its determinants written in as few as can be found.
pub(super) fn related(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let (mut relations, mut by) = (Relations::default(), Substitution::default());
    // A sign is not continuous, so its argument stays as it is.
    for (letter, _) in algebra.alphabet.values_of(Function::Sign, form) {
        by.insert(letter, algebra.letter(letter)?);
    }
    let all = algebra.alphabet.values_of(Function::Determinant, form).into_iter();
    let is_free = |found: &(Letter, Form)| !super::is_under_sum(algebra, found.0);
    for (letter, matrix) in all.filter(is_free).sorted_by_key(|found| length(&found.1)).collect_vec() {
        let value = relations.value(algebra, &matrix, 0)?;
        relations.note_products(algebra, &matrix, &value)?;
        by.insert(letter, value.into());
    }
    substitute(algebra, form, &mut by)
}

fn length(matrix: &Form) -> usize {
    matrix.terms.keys().map(|word| 2 + word.len()).sum()
}

#[derive(Default)]
struct Relations {
    known: FxHashMap<Form, Fraction>,
    /// The matrices of the form so far, with their determinants.
    factors: Vec<(Form, Fraction)>,
}

impl Relations {
    fn note_products(&mut self, algebra: &mut Algebra, matrix: &Form, value: &Fraction) -> Exact<()> {
        self.factors.push((matrix.clone(), value.clone()));
        for (other, theirs) in self.factors.iter().filter(|other| other.0.shape == matrix.shape) {
            for pair in [[matrix, other], [other, matrix]] {
                self.known.entry(algebra.chain(&pair)?).or_insert(algebra.product(value, theirs)?);
            }
        }
        Ok(())
    }

    fn value(&mut self, algebra: &mut Algebra, matrix: &Form, depth: usize) -> Exact<Fraction> {
        if depth > DEEPEST {
            return determinant(algebra, matrix);
        }
        // The determinant of the first is that of each of these, times its factor.
        let (mut pending, mut seen) = (vec![(matrix.clone(), Fraction::integer(1))], Vec::new());
        let value = loop {
            let next = pending.iter().position_min_by_key(|state| length(&state.0));
            let Some(at) = next.filter(|_| seen.len() < MOST_MATRICES) else { break determinant(algebra, matrix)? };
            let (other, factor) = pending.remove(at);
            if let Some(value) = self.taken_apart(algebra, &other, depth + 1)? {
                break algebra.product(&factor, &value)?;
            }
            seen.push((other.clone(), factor.clone()));
            for (changed, more) in self.changes(algebra, &other, depth + 1)? {
                if seen.iter().chain(&pending).all(|state| state.0 != changed) {
                    pending.push((changed, algebra.product(&factor, &more)?));
                }
            }
        };
        for (other, factor) in seen {
            self.known.insert(other, algebra.product(&value, &algebra.reciprocal(&factor)?)?);
        }
        Ok(value)
    }

    /// The determinant in those of plainer matrices, if there is a rule for that.
    fn taken_apart(&mut self, algebra: &mut Algebra, matrix: &Form, depth: usize) -> Exact<Option<Fraction>> {
        if let Some(known) = self.known.get(matrix) {
            return Ok(Some(known.clone()));
        } else if let Some(product) = of_diagonal(algebra, matrix)? {
            return Ok(Some(product));
        } else if matrix.terms.len() < 2 {
            return self.of_product(algebra, matrix, depth).map(Some);
        }
        let parts = match by_schur(algebra, matrix)? {
            Some(parts) => Some(parts),
            None => by_lemma(algebra, matrix)?,
        };
        let Some([first, second]) = parts else { return Ok(None) };
        let (first, second) = (self.value(algebra, &first, depth)?, self.value(algebra, &second, depth)?);
        algebra.product(&first, &second).map(Some)
    }

    /// A factor may be the inverse or the root of a sum.
    fn of_product(&mut self, algebra: &mut Algebra, matrix: &Form, depth: usize) -> Exact<Fraction> {
        let (product, mut values) = (determinant(algebra, matrix)?, FxHashMap::default());
        for atom in product.atoms() {
            if let Some(inner) = argument_of(algebra, Function::Determinant, atom)?.filter(|inner| inner != matrix) {
                values.insert(atom, self.value(algebra, &inner, depth)?);
            }
        }
        algebra.put_all(&product, &values)
    }

    /// Other matrices, each with the factor by which this one's determinant exceeds its own.
    fn changes(&mut self, algebra: &mut Algebra, matrix: &Form, depth: usize) -> Exact<Vec<(Form, Fraction)>> {
        let mut changes = vec![(algebra.transpose(matrix)?, Fraction::integer(1))];
        changes.extend(by_sylvester(algebra, matrix)?.map(|turned| (turned, Fraction::integer(1))));
        for (word, coefficient) in &matrix.terms {
            let pivot = Form::term(matrix.shape.clone(), word.clone(), coefficient.clone());
            let inverted = word.first().and_then(|&first| match algebra.alphabet.meaning(first) {
                Meaning::Inverse(sum) if sum.terms.len() > 1 => Some((sum.clone(), first.orientation())),
                _ => None,
            });
            if let Some((sum, orientation)) = inverted {
                let sum = algebra.oriented(&sum, orientation)?;
                let value = self.value(algebra, &sum, depth)?;
                changes.push((algebra.multiply(&sum, matrix)?, algebra.reciprocal(&value)?));
            } else if algebra.logic().is_densely_regular(&pivot)? {
                let rest = inverse_of(algebra, &pivot).and_then(|inverse| algebra.multiply(&inverse, matrix))?;
                changes.push((rest, self.value(algebra, &pivot, depth)?));
            }
        }
        if let Ok(Some(first)) = matrix.terms.keys().map(|word| word.first().copied()).all_equal_value()
            && algebra.alphabet.shape(&[first]).is_square()
            && algebra.logic().is_densely_regular(&Form::of_word(matrix.shape.clone(), &[first]))?
        {
            let rest = matrix.terms.iter().map(|(word, coefficient)| (word[1..].into(), coefficient.clone())).collect();
            let (rest, first) = (algebra.combination(matrix.shape.clone(), rest)?, algebra.letter(first)?);
            changes.push((rest, self.value(algebra, &first, depth)?));
        }
        Ok(changes)
    }
}

/// `I + K L` for `I + L K`.
fn by_sylvester(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<Form>> {
    let first = matrix.terms.keys().filter_map(|word| word.first()).all_equal_value().ok();
    let Some(&first) = first.filter(|_| matrix.terms.get(&Word::new()).is_some_and(Fraction::is_one)) else {
        return Ok(None);
    };
    let turned = |word: &Word| if word.len() < 2 { word.clone() } else { rotated(word, 1) };
    let terms = matrix.terms.iter().map(|(word, coefficient)| (turned(word), coefficient.clone())).collect();
    algebra.combination(Shape::square(algebra.alphabet.cols(first)), terms).map(Some)
}

/// `R` and `1 + v' inv(R) u`, for `R + u v'`.
fn by_lemma(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<[Form; 2]>> {
    let is_rank_one = |word: &&Word| word.iter().any(|&letter| algebra.alphabet.rows(letter).is_one());
    let Some(word) = matrix.terms.keys().rfind(is_rank_one) else { return Ok(None) };
    let update = Form::term(matrix.shape.clone(), word.clone(), matrix.terms[word].clone());
    let rest = algebra.subtract(matrix, &update)?;
    if !algebra.logic().is_densely_regular(&rest)? {
        return Ok(None);
    }
    let product = inverse_of(algebra, &rest).and_then(|inverse| algebra.multiply(&inverse, &update))?;
    let trace = algebra.trace(&product)?;
    Ok(Some([rest, algebra.total([Fraction::integer(1), trace])?.into()]))
}

/// A block on the diagonal, and its Schur complement.
fn by_schur(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<[Form; 2]>> {
    let is_square =
        |grid: &Grid| grid.len() == grid[0].len() && (0..grid.len()).all(|at| grid[at][at].shape.is_square());
    let Some(grid) = blocks_of(algebra, matrix)?.filter(is_square) else { return Ok(None) };
    for at in 0..grid.len() {
        let others = || (0..grid.len()).filter(|&other| other != at);
        let is_triangular = others().all(|j| grid[at][j].is_zero()) || others().all(|i| grid[i][at].is_zero());
        let mut rest = match is_triangular {
            true => grid.clone(),
            false if algebra.logic().is_densely_regular(&grid[at][at])? => {
                inverse_of(algebra, &grid[at][at]).and_then(|inverse| exchanged(algebra, &grid, at, &inverse))?
            }
            false => continue,
        };
        rest.remove(at);
        rest.iter_mut().for_each(|row| drop(row.remove(at)));
        return Ok(Some([grid[at][at].clone(), assembled(algebra, &rest)?]));
    }
    Ok(None)
}

pub(super) fn is_diagonal(algebra: &Algebra, matrix: &Form) -> bool {
    let mut letters = matrix.terms.keys().flatten().peekable();
    letters.peek().is_some() && letters.all(|&letter| algebra.alphabet.is_diagonal(letter))
}

pub(super) fn diagonal_entry(algebra: &mut Algebra, matrix: &Form, unit: &Form) -> Exact<Form> {
    let entry = algebra.multiply(matrix, unit).and_then(|column| algebra.inner(unit, &column))?;
    flattened(algebra, &entry.into())
}

/// The product of its entries, if products are being spoken of.
fn of_diagonal(algebra: &mut Algebra, matrix: &Form) -> Exact<Option<Fraction>> {
    let has_folds =
        || algebra.alphabet.letters().any(|it| matches!(algebra.alphabet.meaning(it), Meaning::Iterate { .. }));
    if !is_diagonal(algebra, matrix) || !has_folds() {
        return Ok(None);
    }
    let (counter, size) = (algebra.alphabet.counters().spare(), &matrix.shape.rows);
    let slot = algebra.alphabet.slot_at(Size::dim(counter));
    let entry = selector(algebra, size, slot).and_then(|unit| diagonal_entry(algebra, matrix, &unit))?;
    Ok(Some(folded(algebra, Fold::Product, counter, size, &entry)?.scalar()))
}
