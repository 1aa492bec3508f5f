//! A form as a person would print it: grouped by trace monomial, with common and linear factors pulled out.

mod arrangement;
mod atoms;
mod coefficient;
mod differences;
mod entries;
mod networks;
mod presenter;
mod real_power;
mod steps;
mod terms;
mod words;

use std::cell::{OnceCell, RefCell};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use arrangement::{Layout, Piece};
pub use presenter::Presenter;

use super::form::{Form, Letter};
use super::normal::Algebra;
use super::{Evaluation, Exact};
use crate::algebra::{Atom, Fraction};
use crate::domain::{DimId, Size};
use crate::model::Model;
use crate::notation::{Formula, Name};
use terms::{Basis, Terms};

/// In a derivation, names for what the language has none for.
#[derive(Default)]
pub(super) struct Names {
    pub letters: FxHashMap<Letter, Name>,
    /// That of the ensemble being integrated.
    pub parameter: Option<Name>,
}

pub struct Printer<'a> {
    model: &'a Model,
    algebra: &'a Algebra,
    names: Option<&'a Names>,
    /// The first letter of each pair stands for itself minus the second.
    differences: Vec<[Letter; 2]>,
    /// The first atom of each pair stands for the second, a trace, over its size.
    normalised: Vec<(Atom, Atom)>,
    /// The sizes that counters stand for.
    counters: Vec<(DimId, Size)>,
    atoms: OnceCell<atoms::Atoms>,
    /// The names that no index may have.
    taken: OnceCell<Vec<String>>,
    letters: RefCell<FxHashMap<Letter, (Formula, i64)>>,
}

impl<'a> Printer<'a> {
    pub fn new(context: &'a Evaluation) -> Self {
        let (names, differences, normalised, counters, atoms, taken, letters) = Default::default();
        Self {
            model: context.model(),
            algebra: &context.algebra,
            names,
            differences,
            normalised,
            counters,
            atoms,
            taken,
            letters,
        }
    }

    pub(super) fn with_names(self, names: &'a Names) -> Self {
        Self { names: Some(names), ..self }
    }

    pub fn form(&self, form: &Form) -> Exact<Formula> {
        let matrix = !form.shape().is_scalar();
        let Terms { terms, coefficients } = self.terms(form)?;
        let coefficients = coefficients.iter().map(|scalar| self.factored(scalar)).try_collect()?;
        let formula =
            self.combined(coefficients, terms.iter().map(|(basis, at)| Ok((*at, self.basis(basis, matrix)?))))?;
        Ok(self.model.readable(formula))
    }

    fn series(&self, scalar: &Fraction, large: Atom) -> Exact<Formula> {
        let mut terms = Vec::new();
        for (power, rest) in
            scalar.numerator().grouped(|atom| atom == large).into_iter().sorted_by(|a, b| b.0.cmp(&a.0))
        {
            match self.form(&scalar.with_numerator(rest.scaled(&power, &1.into()), &self.algebra.budget)?.into())? {
                Formula::Add(inner) => terms.extend(inner),
                term => terms.push(term),
            }
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { Formula::Add(terms) })
    }

    fn side_by_side(&self, left: &Form, right: &Form) -> Exact<Vec<([Formula; 3], bool)>> {
        let (matrix, zero) = (!left.shape().is_scalar(), Fraction::integer(0));
        let mut pairs = IndexMap::<Basis, [Fraction; 2]>::new();
        for (side, form) in [left, right].into_iter().enumerate() {
            let Terms { terms, coefficients } = self.terms(form)?;
            for (basis, at) in terms {
                pairs.entry(basis).or_insert_with(|| [zero.clone(), zero.clone()])[side] = coefficients[at].clone();
            }
        }
        let rows = pairs.iter().map(|(basis, [left, right])| {
            let monomial = self.model.readable(coefficient::product(self.basis(basis, matrix)?));
            let differs = !left.minus(right, &self.algebra.budget)?.is_zero();
            Ok(([monomial, self.form(&left.clone().into())?, self.form(&right.clone().into())?], differs))
        });
        rows.collect()
    }

    /// The quotient of the two forms' first coefficients. Single terms always have one, so theirs counts only if it is simple.
    pub fn ratio(&self, left: &Form, right: &Form) -> Option<Formula> {
        let (left, right, budget) = (self.terms(left).ok()?, self.terms(right).ok()?, &self.algebra.budget);
        let several = left.terms.len() > 1;
        let (left, right) = (left.coefficients.first()?, right.coefficients.first()?);
        let ratio = left.times(&right.reciprocal(budget).ok()??, budget).ok()?;
        let above = ratio.numerator().factored(budget).ok()?;
        let sums = above.factors.iter().chain(ratio.factors()).at_most_one();
        let simple = sums.is_ok_and(|sum| sum.is_none_or(|sum| sum.0.is_linear() && above.monomial.is_one()));
        (several || simple).then(|| self.form(&ratio.into()).ok())?
    }

    /// The factors that follow a coefficient.
    fn basis(&self, basis: &Basis, matrix: bool) -> Exact<Vec<Formula>> {
        let mut factors = self.ranked_powers(&basis.traces)?;
        // The term of a sum may be a scalar and still have a word: a member that the index picks.
        if matrix || !basis.word.is_empty() {
            factors.extend(if basis.word.is_empty() { vec![Formula::Identity] } else { self.word(basis.word)? });
        } else if let [Formula::Shared(only)] = &factors[..]
            && let Formula::Product(inner) = &**only
        {
            // A lone inner product reads well without its brackets.
            factors = inner.clone();
        }
        Ok(factors)
    }
}
