//! The value of a closed form at a point, and whether a predicate holds there.

mod functions;
mod network;
mod steps;
mod support;

use std::borrow::Cow;

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

pub(super) use functions::sign_of_constant;
pub use support::{Entries, NextMoment, Support, next_moment};

use crate::Evaluation;
use crate::algebra::{Atom, Fraction, Interval, Matrix, Monomial, Number, Polynomial, Surd};
use crate::budget::Budget;
use crate::domain::{DimId, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Alphabet, Form, Letter, Meaning, Orientation, Quantity, Slot, Word};
use crate::law::Laws;
use crate::model::{Function, SymbolId};
use crate::normal::Algebra;

/// Values for a model's dimensions and symbols. A family has one for each member.
#[derive(Clone, Debug)]
pub struct Valuation<T> {
    pub dims: Vec<i64>,
    pub symbols: Vec<Vec<Matrix<T>>>,
}

impl<T: Number> Valuation<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Valuation<U> {
        let symbols = self.symbols.iter().map(|members| members.iter().map(|it| it.map(&convert)).collect());
        Valuation { dims: self.dims.clone(), symbols: symbols.collect() }
    }
}

/// Each method gives nothing where the value does not exist, cannot be held by `T`, or costs too much.
pub struct Evaluator<'a, T> {
    alphabet: &'a Alphabet,
    laws: &'a Laws,
    budget: &'a Budget,
    point: &'a Valuation<T>,
    /// The point's dimensions, and then the counters.
    dims: Vec<i64>,
    /// The position of each index that has been given one, the latest last.
    indices: Vec<(Slot, usize)>,
    /// The values found so far that depend on none of those indices.
    words: FxHashMap<Word, Matrix<T>>,
    letters: FxHashMap<Letter, Matrix<T>>,
    atoms: FxHashMap<Atom, T>,
}

impl Evaluation<'_> {
    pub fn subject(&self, predicate: &Predicate) -> Form {
        predicate.form(&self.algebra.alphabet)
    }

    /// A dimension as a number, which for a dependent one is made of other symbols.
    pub fn number(&self, dim: DimId) -> Form {
        self.algebra.alphabet.size(&Size::dim(dim)).into()
    }

    /// The symbols that a form has, at any depth.
    pub fn symbols_of(&self, form: &Form) -> Vec<SymbolId> {
        self.algebra.alphabet.symbols_of(form)
    }

    pub fn has_signs(&self, form: &Form) -> bool {
        !self.algebra.alphabet.values_of(Function::Sign, form).is_empty()
    }

    /// Whether the form has a matrix root or a `pinv` of unknown rank, whose value is at hand only at some points.
    pub fn is_hard_to_evaluate(&self, form: &Form) -> bool {
        let alphabet = &self.algebra.alphabet;
        alphabet.parts_of(form).into_iter().any(|part| match alphabet.meaning(part) {
            Meaning::Root(square) => !square.shape().is_scalar(),
            meaning => matches!(meaning, Meaning::PseudoInverse { .. }),
        })
    }
}

impl<'a, T: Number> Evaluator<'a, T> {
    pub fn new(context: &'a Evaluation, point: &'a Valuation<T>) -> Self {
        Self::of(&context.algebra, point, FxHashMap::default())
    }

    /// With values for letters that are no symbols.
    pub(crate) fn of(algebra: &'a Algebra, point: &'a Valuation<T>, letters: FxHashMap<Letter, Matrix<T>>) -> Self {
        let (Algebra { alphabet, laws, budget, .. }, (indices, words, atoms)) = (algebra, Default::default());
        let dims = alphabet.variables().map(|dim| point.dims.get(dim.0).copied().unwrap_or(1)).collect();
        Self { alphabet, laws, budget, point, dims, indices, words, letters, atoms }
    }

    /// The value of what a predicate speaks of.
    pub fn subject(&mut self, predicate: &Predicate) -> Option<Matrix<T>> {
        match predicate {
            Predicate::Size(size, _) => Some(Matrix::scalar(T::small(size.at(&self.dims)))),
            Predicate::Form(form, _) => self.form(form),
        }
    }

    fn count(&self, size: &Size) -> Option<usize> {
        usize::try_from(size.at(&self.dims)).ok().filter(|&count| count > 0)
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
        let above = self.polynomial(scalar.numerator())?.times(&T::integer(scalar.scale()).reciprocal()?);
        scalar.factors().iter().try_fold(above, |value, (factor, exponent)| {
            Some(value.times(&self.polynomial(factor)?.pow(-(*exponent as i32))?))
        })
    }

    fn polynomial(&mut self, polynomial: &Polynomial) -> Option<T> {
        polynomial.terms().iter().try_fold(T::small(0), |sum, term| Some(sum.plus(&self.term(term)?)))
    }

    fn term(&mut self, (monomial, coefficient): &(Monomial, BigInt)) -> Option<T> {
        let mut powers = monomial.powers().iter();
        let term =
            powers.try_fold(T::integer(coefficient), |term, &(atom, e)| Some(term.times(&self.atom(atom)?.pow(e)?)))?;
        self.budget.spend(1 + (1 + monomial.powers().len()) * term.cost()).ok().map(|()| term)
    }

    fn is_moving(&self, word: &[Letter]) -> bool {
        !self.indices.is_empty()
            && self.alphabet.has_index(word, |slot| self.indices.iter().any(|index| index.0 == slot))
    }

    fn atom(&mut self, atom: Atom) -> Option<T> {
        let word = self.alphabet.word(atom);
        if self.is_moving(word) {
            return self.entry(word).or_else(|| Some(self.word(word)?.trace()));
        } else if !self.atoms.contains_key(&atom) {
            let value = match self.alphabet.quantity(atom) {
                Quantity::Dim(dim) => T::small(self.dims[dim.0]),
                Quantity::Trace(word) => self.word(word)?.trace(),
                Quantity::Formal(_) => return None,
            };
            self.atoms.insert(atom, value);
        }
        self.atoms.get(&atom).cloned()
    }

    /// Of a word that has its indices only in selectors at its ends, so that one product serves for all.
    fn entry(&mut self, mut word: &[Letter]) -> Option<T> {
        let mut place = |letter: &Letter| match *self.alphabet.meaning(*letter) {
            Meaning::Selector(_, slot) => self.position(slot),
            _ => None,
        };
        let (row, col) = (word.first().and_then(&mut place), word.last().and_then(&mut place));
        word = word.get(usize::from(row.is_some())..word.len() - usize::from(col.is_some()))?;
        if word.is_empty() || self.is_moving(word) {
            return None;
        } else if !self.words.contains_key(word) {
            let product = self.word(word)?;
            self.words.insert(word.into(), product);
        }
        let (matrix, at) = (&self.words[word], (row.unwrap_or(0), col.unwrap_or(0)));
        (at.0 < matrix.rows() && at.1 < matrix.cols()).then(|| matrix[at].clone())
    }

    fn word(&mut self, word: &[Letter]) -> Option<Matrix<T>> {
        let first = self.letter(word[0])?.into_owned();
        word[1..].iter().try_fold(first, |product, &letter| {
            self.admit(product.rows(), self.count(self.alphabet.cols(letter))?)?;
            let budget = self.budget;
            product.times(self.letter(letter)?.as_ref(), budget)
        })
    }

    fn letter(&mut self, letter: Letter) -> Option<Cow<'_, Matrix<T>>> {
        let is_moving = self.is_moving(&[letter]);
        if is_moving || !self.letters.contains_key(&letter) {
            let value = match letter.orientation() {
                Orientation::UPRIGHT => self.upright(letter)?,
                Orientation::TRANSPOSED => self.letter(letter.upright())?.transposed(),
                Orientation::CONJUGATED => self.letter(letter.upright())?.map(T::conjugate),
                _ => self.letter(letter.upright())?.adjoint(),
            };
            if is_moving {
                return Some(Cow::Owned(value));
            }
            self.letters.insert(letter, value);
        }
        self.letters.get(&letter).map(Cow::Borrowed)
    }

    fn upright(&mut self, letter: Letter) -> Option<Matrix<T>> {
        let (symbols, shape) = (&self.point.symbols, self.alphabet.shape(&[letter]));
        let (rows, cols) = (self.count(&shape.rows)?, self.count(&shape.cols)?);
        self.admit(rows, cols)?;
        let filled =
            |entry: &dyn Fn(usize, usize) -> i64| Some(Matrix::from_fn(rows, cols, |i, j| T::small(entry(i, j))));
        match self.alphabet.meaning(letter) {
            Meaning::Symbol(symbol) => symbols.get(symbol.0)?.first().cloned(),
            Meaning::Member(family, slot) => symbols.get(family.0)?.get(self.position(*slot)?).cloned(),
            Meaning::Family(family) => {
                let members = symbols.get(family.0)?;
                Some(Matrix::from_fn(members.first()?.rows(), members.len(), |i, j| members[j][(i, 0)].clone()))
            }
            Meaning::Selector(_, Slot::All) => filled(&|_, _| 1),
            Meaning::Selector(_, slot) => self.position(*slot).and_then(|row| filled(&|i, _| (i == row).into())),
            Meaning::Tensor(factors) => factors.iter().try_fold(Matrix::<T>::identity(1), |outer, &factor| {
                let inner = self.letter(factor)?;
                Some(Matrix::from_fn(outer.rows() * inner.rows(), 1, |i, _| {
                    outer[(i / inner.rows(), 0)].times(&inner[(i % inner.rows(), 0)])
                }))
            }),
            Meaning::Injection { offset, .. } => filled(&|i, j| (i as i64 == offset.at(&self.dims) + j as i64).into()),
            Meaning::ImaginaryUnit => Some(Matrix::scalar(T::imaginary_unit())),
            Meaning::Precedence(_) => filled(&|i, j| j.cmp(&i) as i64),
            Meaning::Pi => T::from_enclosure(&Interval::pi().into()).map(Matrix::scalar),
            Meaning::Function(function, argument) => self.applied(*function, argument).map(Matrix::scalar),
            Meaning::Inverse(matrix) => self.form(matrix)?.inverse(self.budget),
            Meaning::Root(square) => T::root(&self.form(square)?, self.budget),
            // A matrix that reaches a bound on its rank has its generic rank.
            Meaning::PseudoInverse { matrix, ranks } => {
                let rank = ranks.iter().map(|rank| self.count(rank)).min()??;
                self.form(matrix)?.pseudo_inverse(rank, self.budget)
            }
            Meaning::Sum { first, counts, body } => {
                let counts: Vec<_> = counts.iter().map(|count| self.count(count)).collect::<Option<_>>()?;
                self.network(&(*first..).map(Slot::Bound).zip(counts).collect_vec(), body)
            }
            Meaning::Power { base, exponent } => self.power(base, exponent),
            Meaning::Factorial { argument, stride } => self.factorial(argument, *stride).map(Matrix::scalar),
            Meaning::Iterate { recursion, component, steps } => self.iterate(recursion, *component, steps),
            Meaning::Hole(_) | Meaning::Auxiliary(_) | Meaning::Previous { .. } | Meaning::Mean { .. } => None,
        }
    }

    /// Visits each way to give the indices their positions, the last running fastest.
    fn for_each_position(
        &mut self,
        ranges: &[(Slot, usize)],
        visit: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let Some((&(slot, count), rest)) = ranges.split_first() else { return visit(self) };
        (0..count).try_for_each(|at| {
            self.budget.spend(1).ok()?;
            self.indices.push((slot, at));
            let visited = self.for_each_position(rest, visit);
            self.indices.pop();
            visited
        })
    }

    /// Whether a test holds at every position of the indices that are free in the form.
    fn for_all_members(&mut self, form: &Form, test: impl Fn(&mut Self) -> Option<bool>) -> Option<bool> {
        let ranges = self.alphabet.parts_of(form).into_iter().filter_map(|part| match self.alphabet.meaning(part) {
            Meaning::Member(family, slot @ Slot::Free(_)) => {
                Some((*slot, self.point.symbols.get(family.0)?.len().max(1)))
            }
            Meaning::Selector(size, slot @ Slot::Free(_)) => Some((*slot, self.count(size)?)),
            _ => None,
        });
        let (ranges, mut holds) = (ranges.unique_by(|range| range.0).collect_vec(), true);
        self.for_each_position(&ranges, &mut |at| {
            holds = holds && test(at)?;
            Some(())
        })?;
        Some(holds)
    }

    /// A free index that has no position stands for any member, and so for the first.
    fn position(&mut self, slot: Slot) -> Option<usize> {
        let given = self.indices.iter().rfind(|index| index.0 == slot).map(|index| index.1);
        match slot {
            Slot::Named(_) | Slot::Step(_) => usize::try_from(self.alphabet.position(slot)?.at(&self.dims) - 1).ok(),
            Slot::Bound(_) => given,
            Slot::Free(_) => given.or(Some(0)),
            Slot::At(position) => self.letter(position)?.entries().iter().position(|entry| !entry.is_zero()),
            Slot::All => None,
        }
    }
}

impl Evaluator<'_, Surd> {
    /// Whole numbers next to which the form's coefficients change sign as one dimension moves, and all else stays.
    pub fn turning_points(&mut self, form: &Form, dim: DimId) -> Vec<i64> {
        let (moving, budget) = (Alphabet::dim_atom(dim), self.budget);
        let along = |scalar: &Fraction| {
            let others = scalar.atoms().into_iter().filter(|&atom| atom != moving);
            let values = others
                .map(|atom| Some((atom, Fraction::from(&self.atom(atom)?.as_rational()?))))
                .collect::<Option<_>>()?;
            Some(scalar.substituted(&values, budget).ok()??.numerator().univariate()?.near_roots())
        };
        let near = form.terms().values().filter_map(along).flatten().filter_map(|place| i32::try_from(place).ok());
        near.flat_map(|place| [0, 1].map(|step| i64::from(place) + step)).collect()
    }

    pub fn holds(&mut self, predicate: &Predicate) -> Option<bool> {
        self.for_all_members(&predicate.form(self.alphabet), |at| {
            let Some(value) = at.subject(predicate) else {
                return at
                    .alphabet
                    .has_functions()
                    .then(|| at.certainly(&predicate.form(at.alphabet), predicate.is()))?;
            };
            match predicate.is() {
                Is::Zero => Some(value.is_zero()),
                Is::Regular => Some(value.rank(at.budget)? == value.rows()),
                is => value.is_semidefinite(is == Is::Positive, at.budget),
            }
        })
    }
}
