//! A form as a person would print it: grouped by trace monomial, with common and linear factors pulled out.

mod coefficient;
mod differences;
mod words;

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::form::{Algebra, Form, Letter, Quantity, Word};
use super::{Evaluation, Exact, Proviso};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::model::{Model, NodeId, Op};
use crate::notation::{Formula, Name};
use coefficient::Factored;

pub(crate) struct Printer<'a> {
    model: &'a Model,
    algebra: &'a Algebra,
    /// In a derivation, names for the letters that the language has none for.
    names: Option<&'a FxHashMap<Letter, Name>>,
    /// The first letter of each pair stands for itself minus the second.
    differences: Vec<[Letter; 2]>,
}

/// What a coefficient multiplies.
#[derive(Clone, PartialEq, Eq)]
struct Basis {
    word: Word,
    traces: Monomial,
}

/// Fewer traces come first, and among as many the longer.
type Place<'a> = (usize, Word, i64, Vec<(std::cmp::Reverse<usize>, &'a [Letter], i32)>);

impl Evaluation<'_> {
    pub fn printer(&self) -> Printer<'_> {
        Printer { model: self.model, algebra: &self.algebra, names: None, differences: Vec::new() }
    }

    /// The closed form of a node as it is shown. A series keeps its terms apart, the highest first.
    pub fn formula(&mut self, form: &Form, node: Option<NodeId>) -> Exact<Formula> {
        let growing = node.and_then(|node| match self.model.node(node).op {
            Op::Series { dim, .. } => Some(self.algebra.alphabet.atom(Quantity::Dim(dim))),
            _ => None,
        });
        let (forms, differences) = self.in_differences(vec![form.clone()])?;
        let printer = Printer { differences, ..self.printer() };
        match growing.filter(|_| form.shape().is_scalar() && !form.is_zero()) {
            Some(large) => printer.series(&forms[0].scalar(), large),
            None => printer.form(&forms[0]),
        }
    }

    /// The coefficients of both forms at each trace monomial, and whether they differ.
    pub fn side_by_side(&mut self, left: &Form, right: &Form) -> Exact<Vec<([Formula; 3], bool)>> {
        let (forms, differences) = self.in_differences(vec![left.clone(), right.clone()])?;
        Printer { differences, ..self.printer() }.side_by_side(&forms[0], &forms[1])
    }

    pub fn proviso_text(&mut self, proviso: &Proviso) -> Exact<String> {
        let relation = if proviso.positive { ">" } else { "!=" };
        Ok(format!("{} {relation} 0", self.formula(&proviso.scalar.clone().into(), None)?.text()))
    }
}

impl<'a> Printer<'a> {
    pub(super) fn with_names(self, names: &'a FxHashMap<Letter, Name>) -> Self {
        Self { names: Some(names), ..self }
    }

    pub fn form(&self, form: &Form) -> Exact<Formula> {
        let matrix = !form.shape().is_scalar();
        let mut terms = Vec::new();
        for (basis, coefficient) in self.terms(form)?.into_values() {
            terms.push((self.factored(&coefficient)?, self.basis(&basis, matrix)?));
        }
        self.combined(terms)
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
        let pairs = self.terms(left)?.into_iter().merge_join_by(self.terms(right)?, |a, b| a.0.cmp(&b.0));
        let rows = pairs.map(|pair| {
            let basis = pair.as_ref().map_any(|term| &term.1.0, |term| &term.1.0).into_left();
            let (left, right) = pair.as_ref().map_any(|term| &term.1.1, |term| &term.1.1).or(&zero, &zero);
            let monomial = self.combined(vec![(Factored::one(), self.basis(basis, matrix)?)])?;
            let differs = !left.minus(right, &self.algebra.budget)?.is_zero();
            Ok(([monomial, self.form(&left.clone().into())?, self.form(&right.clone().into())?], differs))
        });
        rows.collect()
    }

    /// The quotient of the two forms' first coefficients. Single terms always have one, so theirs counts only if it is simple.
    pub fn ratio(&self, left: &Form, right: &Form) -> Option<Formula> {
        let (mut left, mut right, budget) = (self.terms(left).ok()?, self.terms(right).ok()?, &self.algebra.budget);
        let several = left.len() > 1;
        let (left, right) = (left.pop_first()?.1.1, right.pop_first()?.1.1);
        let ratio = left.times(&right.reciprocal(budget).ok()??, budget).ok()?;
        let above = ratio.numerator().factored(budget).ok()?.factors;
        let sums = above.iter().chain(ratio.factors()).at_most_one();
        let simple = sums.is_ok_and(|sum| sum.is_none_or(|sum| sum.0.is_linear()));
        (several || simple).then(|| self.form(&ratio.into()).ok())?
    }

    /// A dimension, or a scalar letter.
    fn is_parameter(&self, atom: Atom) -> bool {
        self.algebra.alphabet.dim(atom).is_some() || self.algebra.alphabet.scalar_letter(atom).is_some()
    }

    /// The terms in printing order. A coefficient that divides by traces stays one fraction.
    fn terms(&self, form: &Form) -> Exact<BTreeMap<Place<'a>, (Basis, Fraction)>> {
        let mut terms = Vec::new();
        for (word, coefficient) in form.terms() {
            let whole = coefficient.divisor_atoms().any(|atom| !self.is_parameter(atom));
            for (traces, rest) in coefficient.numerator().grouped(|atom| !whole && !self.is_parameter(atom)) {
                let own = coefficient.with_numerator(rest, &self.algebra.budget)?;
                terms.push((self.place(word, &traces), (Basis { word: word.clone(), traces }, own)));
            }
        }
        Ok(terms.into_iter().collect())
    }

    fn place(&self, word: &Word, traces: &Monomial) -> Place<'a> {
        let alphabet = &self.algebra.alphabet;
        let key = |&(atom, exponent): &(Atom, i32)| {
            (std::cmp::Reverse(alphabet.word(atom).len()), alphabet.word(atom), -exponent)
        };
        (usize::MAX - word.len(), word.clone(), traces.degree(), traces.powers().iter().map(key).sorted().collect())
    }

    /// The factors that follow a coefficient.
    fn basis(&self, basis: &Basis, matrix: bool) -> Exact<Vec<Formula>> {
        let mut factors = self.powers(&basis.traces)?;
        if matrix {
            factors.extend(if basis.word.is_empty() { vec![Formula::Identity] } else { self.word(&basis.word)? });
        } else if let [Formula::Product(inner)] = &mut factors[..] {
            // A lone inner product reads well without its brackets.
            factors = std::mem::take(inner);
        }
        Ok(factors)
    }
}
