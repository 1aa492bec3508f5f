//! The value of a closed form at a point.

use std::cmp::Ordering;

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::form::{Alphabet, Form, Letter, Meaning, Quantity, Slot};
use super::{Evaluation, Existence};
use crate::algebra::{Atom, Fraction, Matrix, Monomial, Number, Polynomial, Surd};
use crate::budget::Budget;
use crate::domain::Size;
use crate::model::SymbolId;

/// Values for a model's dimensions and symbols. A family has one for each member.
#[derive(Clone, Debug)]
pub(crate) struct Valuation<T> {
    pub dims: Vec<i64>,
    pub symbols: Vec<Vec<Matrix<T>>>,
}

/// Each method gives nothing where the value does not exist, cannot be held by `T`, or costs too much.
pub(crate) struct Evaluator<'a, T> {
    alphabet: &'a Alphabet,
    budget: &'a Budget,
    point: &'a Valuation<T>,
    /// The position of each enclosing sum's index, by depth.
    indices: Vec<(u32, usize)>,
    /// The same for indices that are free in the form.
    free: Vec<(Slot, usize)>,
    letters: FxHashMap<Letter, Matrix<T>>,
    atoms: FxHashMap<Atom, T>,
}

impl Evaluation<'_> {
    pub fn at<'a, T>(&'a self, point: &'a Valuation<T>) -> Evaluator<'a, T> {
        let (indices, free, letters, atoms) = Default::default();
        Evaluator {
            alphabet: &self.algebra.alphabet,
            budget: &self.algebra.budget,
            point,
            indices,
            free,
            letters,
            atoms,
        }
    }

    /// The symbols that these forms have, at any depth.
    pub fn symbols_of(&self, forms: &[&Form]) -> Vec<SymbolId> {
        let alphabet = &self.algebra.alphabet;
        let letters = forms.iter().flat_map(|form| alphabet.parts_of(form));
        letters.filter_map(|letter| alphabet.meaning(letter).owner()).unique().collect()
    }

    /// Whether some letter is the root of a matrix.
    pub fn has_matrix_root(&self, forms: &[&Form]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let mut letters = forms.iter().flat_map(|form| alphabet.parts_of(form));
        letters.any(|letter| matches!(alphabet.meaning(letter), Meaning::Root(square) if !square.shape().is_scalar()))
    }
}

impl<T: Number> Evaluator<'_, T> {
    fn count(&self, size: &Size) -> Option<usize> {
        usize::try_from(size.at(&self.point.dims)).ok().filter(|&count| count > 0)
    }

    fn admit(&self, rows: usize, cols: usize) -> Option<()> {
        self.budget.admit(rows.saturating_mul(cols).saturating_mul(64 * size_of::<T>())).ok()
    }

    pub fn form(&mut self, form: &Form) -> Option<Matrix<T>> {
        let (rows, cols) = (self.count(&form.shape().rows)?, self.count(&form.shape().cols)?);
        self.admit(rows, cols)?;
        form.terms().iter().try_fold(Matrix::zero(rows, cols), |sum, (word, coefficient)| {
            let matrix = if word.is_empty() { Matrix::identity(rows) } else { self.word(word)? };
            Some(sum.plus(&matrix.scaled(&self.scalar(coefficient)?)))
        })
    }

    pub fn scalar(&mut self, scalar: &Fraction) -> Option<T> {
        self.polynomial(scalar.numerator()).and_then(|above| self.over_denominator(above, scalar))
    }

    fn over_denominator(&mut self, above: T, scalar: &Fraction) -> Option<T> {
        let above = above.times(&T::integer(scalar.scale()).reciprocal()?);
        scalar.factors().iter().try_fold(above, |value, (factor, exponent)| {
            Some(value.times(&self.polynomial(factor)?.pow(-(*exponent as i32))?))
        })
    }

    fn polynomial(&mut self, polynomial: &Polynomial) -> Option<T> {
        polynomial.terms().iter().try_fold(T::small(0), |sum, term| Some(sum.plus(&self.term(term)?)))
    }

    fn term(&mut self, (monomial, coefficient): &(Monomial, BigInt)) -> Option<T> {
        self.budget.check().ok()?;
        let mut powers = monomial.powers().iter();
        powers.try_fold(T::integer(coefficient), |term, &(atom, e)| Some(term.times(&self.atom(atom)?.pow(e)?)))
    }

    fn atom(&mut self, atom: Atom) -> Option<T> {
        if !self.atoms.contains_key(&atom) {
            let value = match self.alphabet.quantity(atom) {
                Quantity::Dim(dim) => T::small(self.point.dims[dim.0]),
                Quantity::Trace(word) => self.word(word)?.trace(),
                Quantity::Formal(_) => return None,
            };
            self.atoms.insert(atom, value);
        }
        self.atoms.get(&atom).cloned()
    }

    fn word(&mut self, word: &[Letter]) -> Option<Matrix<T>> {
        let first = self.letter(word[0])?.clone();
        word[1..].iter().try_fold(first, |product, &letter| {
            self.admit(product.rows(), self.count(self.alphabet.cols(letter))?)?;
            let budget = self.budget;
            product.times(self.letter(letter)?, budget)
        })
    }

    fn letter(&mut self, letter: Letter) -> Option<&Matrix<T>> {
        if !self.letters.contains_key(&letter) {
            let value = if letter.is_transposed() {
                self.letter(letter.upright())?.transposed()
            } else {
                self.upright(letter)?
            };
            self.letters.insert(letter, value);
        }
        self.letters.get(&letter)
    }

    fn upright(&mut self, letter: Letter) -> Option<Matrix<T>> {
        let symbols = &self.point.symbols;
        match self.alphabet.meaning(letter) {
            Meaning::Symbol(symbol) => symbols.get(symbol.0)?.first().cloned(),
            Meaning::Member(family, slot) => symbols.get(family.0)?.get(self.position(*slot)?).cloned(),
            Meaning::Family(family) => {
                let members = symbols.get(family.0)?;
                Some(Matrix::from_fn(members.first()?.rows(), members.len(), |i, j| members[j][(i, 0)].clone()))
            }
            Meaning::Selector(size, slot) => {
                let chosen = if *slot == Slot::All { None } else { Some(self.position(*slot)?) };
                Some(Matrix::from_fn(self.count(size)?, 1, |i, _| T::small(chosen.is_none_or(|own| own == i).into())))
            }
            Meaning::Inverse(matrix) => self.form(matrix)?.inverse(self.budget),
            Meaning::Root(square) => T::root(&self.form(square)?, self.budget),
            Meaning::Sum { depth, count, body } => {
                let terms = (0..self.count(count)?).map(|position| self.within((*depth, position)).form(body));
                terms.reduce(|sum, term| Some(sum?.plus(&term?)))?
            }
            Meaning::Hole(_) | Meaning::Auxiliary(_) => None,
        }
    }

    fn within(&self, index: (u32, usize)) -> Self {
        let (indices, letters, atoms) =
            ([&[index], &self.indices[..]].concat(), Default::default(), Default::default());
        Self { indices, free: self.free.clone(), letters, atoms, ..*self }
    }

    /// Whether a test holds at every position of the indices that are free in the form.
    fn for_all_members(&mut self, form: &Form, test: impl Fn(&mut Self) -> bool) -> bool {
        let ranges = self.alphabet.parts_of(form).into_iter().filter_map(|part| match self.alphabet.meaning(part) {
            Meaning::Member(family, slot @ Slot::Free(_)) => Some((*slot, self.point.symbols.get(family.0)?.len())),
            Meaning::Selector(size, slot @ Slot::Free(_)) => Some((*slot, self.count(size)?)),
            _ => None,
        });
        let ranges = ranges.unique_by(|range| range.0).collect_vec();
        if ranges.is_empty() {
            return test(self);
        }
        let positions = ranges.into_iter().map(|(slot, count)| (0..count.max(1)).map(move |at| (slot, at)));
        positions.multi_cartesian_product().all(|free| {
            let (indices, letters, atoms) = Default::default();
            test(&mut Self { indices, free, letters, atoms, ..*self })
        })
    }

    /// A free index that has no position stands for any member, and so for the first.
    fn position(&self, slot: Slot) -> Option<usize> {
        match slot {
            Slot::Named(number) => usize::try_from(number - 1).ok(),
            Slot::Bound(depth) => self.indices.iter().find(|index| index.0 == depth).map(|index| index.1),
            Slot::Free(_) => Some(self.free.iter().find(|index| index.0 == slot).map_or(0, |index| index.1)),
            Slot::All => None,
        }
    }
}

impl Evaluator<'_, f64> {
    /// The size that the form would have if no terms cancelled. Its rounding error is in proportion to that.
    pub fn gross_size(&mut self, form: &Form) -> Option<f64> {
        let sizes = form.terms().iter().map(|(word, coefficient)| {
            let terms = coefficient.numerator().terms().iter().map(|term| self.term(term).map(f64::abs));
            let above = terms.sum::<Option<f64>>()?;
            let word = if word.is_empty() { 1.0 } else { self.word(word)?.peak() };
            Some(self.over_denominator(above, coefficient)?.abs() * word)
        });
        sizes.sum()
    }
}

impl Evaluator<'_, Surd> {
    /// Whether every size, inverse, root and proviso of the formula as written is in order here.
    pub fn is_defined(&mut self, existence: &Existence) -> bool {
        let provisos = existence.provisos.iter().map(|proviso| (&proviso.scalar, proviso.positive, true));
        let scalars = existence.radicands.iter().map(|radicand| (radicand, true, false)).chain(provisos).collect_vec();
        let is_regular = |at: &mut Self, form| at.form(form).and_then(|matrix| matrix.inverse(at.budget)).is_some();
        existence.holds_at(&self.point.dims)
            && existence.inverted.iter().all(|form| self.for_all_members(form, |at| is_regular(at, form)))
            && scalars.into_iter().all(|(scalar, no_less, not_zero)| {
                self.for_all_members(&scalar.clone().into(), |at| {
                    match at.scalar(scalar).as_ref().and_then(Surd::sign) {
                        Some(Ordering::Greater) => true,
                        Some(Ordering::Equal) => !not_zero,
                        Some(Ordering::Less) => !no_less,
                        None => false,
                    }
                })
            })
    }
}
