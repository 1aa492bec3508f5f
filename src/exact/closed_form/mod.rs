//! A form as a person would print it: grouped by trace monomial, with common and linear factors pulled out.

mod coefficient;
mod differences;
mod words;

use std::cell::RefCell;
use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    /// What has been printed, to be shared: a long answer names the same traces and letters again and again.
    atoms: RefCell<FxHashMap<Atom, Formula>>,
    letters: RefCell<FxHashMap<Letter, (Formula, i64)>>,
}

/// What a coefficient multiplies.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Basis {
    word: Word,
    traces: Monomial,
}

impl Evaluation<'_> {
    pub fn printer(&self) -> Printer<'_> {
        let (names, differences, atoms, letters) = Default::default();
        Printer { model: self.model, algebra: &self.algebra, names, differences, atoms, letters }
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
        let terms =
            self.terms(form)?.into_iter().map(|(basis, own)| Ok((self.factored(&own)?, self.basis(&basis, matrix)?)));
        self.combined(terms.collect::<Exact<_>>()?)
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
            for (basis, coefficient) in self.terms(form)? {
                pairs.entry(basis).or_insert_with(|| [zero.clone(), zero.clone()])[side] = coefficient;
            }
        }
        let rows = pairs.iter().map(|(basis, [left, right])| {
            let monomial = self.combined(vec![(Factored::one(), self.basis(basis, matrix)?)])?;
            let differs = !left.minus(right, &self.algebra.budget)?.is_zero();
            Ok(([monomial, self.form(&left.clone().into())?, self.form(&right.clone().into())?], differs))
        });
        rows.collect()
    }

    /// The quotient of the two forms' first coefficients. Single terms always have one, so theirs counts only if it is simple.
    pub fn ratio(&self, left: &Form, right: &Form) -> Option<Formula> {
        let (left, right, budget) = (self.terms(left).ok()?, self.terms(right).ok()?, &self.algebra.budget);
        let several = left.len() > 1;
        let (left, right) = (&left.first()?.1, &right.first()?.1);
        let ratio = left.times(&right.reciprocal(budget).ok()??, budget).ok()?;
        let above = ratio.numerator().factored(budget).ok()?.factors;
        let sums = above.iter().chain(ratio.factors()).at_most_one();
        let simple = sums.is_ok_and(|sum| sum.is_none_or(|sum| sum.0.is_linear()));
        (several || simple).then(|| self.form(&ratio.into()).ok())?
    }

    /// A dimension, or a scalar letter.
    fn is_parameter(&self, atom: Atom) -> bool {
        self.algebra.alphabet.word(atom).is_empty() || self.algebra.alphabet.scalar_letter(atom).is_some()
    }

    /// The terms in printing order. A coefficient that divides by traces stays one fraction.
    fn terms(&self, form: &Form) -> Exact<Vec<(Basis, Fraction)>> {
        let mut terms = Vec::new();
        for (word, coefficient) in form.terms().iter().sorted_by_key(|term| Reverse(term.0.len())) {
            let whole = coefficient.divisor_atoms().any(|atom| !self.is_parameter(atom));
            let atoms = coefficient.atoms().into_iter().filter(|&atom| !whole && !self.is_parameter(atom));
            let ranks = self.trace_ranks(atoms.collect());
            let mut groups = coefficient.numerator().grouped(|atom| ranks.contains_key(&atom));
            // Fewer traces come first.
            groups.sort_by_cached_key(|(traces, _)| {
                let mut powers: SmallVec<[_; 3]> = traces.powers().iter().map(|(atom, e)| (ranks[atom], -e)).collect();
                powers.sort_unstable();
                (traces.degree(), powers)
            });
            terms.reserve(groups.len());
            for (traces, rest) in groups {
                terms.push((
                    Basis { word: word.clone(), traces },
                    coefficient.with_numerator(rest, &self.algebra.budget)?,
                ));
            }
        }
        Ok(terms)
    }

    /// Each trace's position in printing order: the longer first.
    fn trace_ranks(&self, atoms: Vec<Atom>) -> FxHashMap<Atom, u32> {
        let word = |atom| self.algebra.alphabet.word(atom);
        let words = atoms.into_iter().map(|atom| (Reverse(word(atom).len()), word(atom), atom));
        words.sorted_unstable().map(|entry| entry.2).zip(0..).collect()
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
