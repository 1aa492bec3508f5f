//! Means given variables, or given affine formulas in normal ones. Then each entry is its regression on them, plus an independent rest.

use itertools::Itertools;

use super::evaluate::Scope;
use super::formula::{Formula, mentions};
use super::gap::{Found, Gap};
use super::matrix::{Entry, Matrix, Monomial, Polynomial};
use super::number::Number;
use super::symbol::{Kind, Symbol};

/// The given values have unknowns of their own while the mean is taken, since a mean further out may average them.
const OBSERVED: (u8, u8) = (u8::MAX, 0);

fn single(entry: Entry) -> Matrix {
    Matrix::new(1, 1, |_, _| Polynomial::from_iter([(Monomial::from_iter([entry]), Number::ONE)]))
}

fn substituted(matrix: &Matrix, value: impl Fn(Entry) -> Found<Matrix>) -> Found<Matrix> {
    let entry = |polynomial: &Polynomial| {
        let terms = polynomial.0.iter().map(|(monomial, coefficient)| {
            let term =
                monomial.iter().try_fold(coefficient.clone().into(), |term: Matrix, &own| term.times(&value(own)?));
            Ok(term?.at(0, 0).clone())
        });
        terms.sum::<Found<Polynomial>>()
    };
    Ok(Matrix { entries: matrix.entries.iter().map(entry).try_collect()?, ..*matrix })
}

impl<'a> Scope<'a> {
    /// Of `E` or `Var`.
    pub fn conditional(&self, function: &str, body: &'a Formula, given: &'a [Formula]) -> Found<Matrix> {
        let (draws, mut inner) = (self.draws(&[])?, self.clone());
        if given.iter().all(|own| self.variable(own).is_some_and(|symbol| self.parents(symbol).next().is_none())) {
            let held = self.draws(given)?;
            let others = draws.into_iter().filter(|draw| !held.contains(draw)).collect_vec();
            return self.average(function, &others, std::slice::from_ref(body));
        }
        inner.unknown.extend(&draws);
        let (formulas, values, body) = (inner.column(given)?, self.column(given)?, inner.value(body)?);
        let symbol = |entry: &Entry| &self.point.symbols[usize::from(entry.draw.0)];
        let is_normal = |entry: &Entry| self.is_jointly_normal(symbol(entry));
        let is_apart = |entry: &Entry| is_normal(entry) || self.parents(symbol(entry)).next().is_none();
        if !formulas.terms().all(|term| term.0.len() <= 1 && term.0.iter().all(is_normal))
            || !body.terms().flat_map(|term| &term.0).all(is_apart)
        {
            return Err(Gap::Beyond);
        }
        let mean = |matrix: &Matrix| inner.mean(matrix, &draws);
        let centred = formulas.minus(&mean(&formulas)?).transposed();
        let precision = mean(&centred.transposed().times(&centred)?)?.pseudoinverse()?.0;
        let observed = |row: usize| single(Entry { draw: OBSERVED, row: row as u8, col: 0, is_conjugated: None });
        let surprise = Matrix::new(formulas.rows, 1, |row, _| observed(row).at(0, 0).clone()).minus(&formulas);
        let weights = precision.times(&surprise)?;
        let moved = |entry| Ok(single(entry).plus(&mean(&single(entry).times(&centred)?)?.times(&weights)?));
        let given = |matrix: &Matrix| {
            substituted(&mean(&substituted(matrix, moved)?)?, |entry| Ok(values.rows(entry.row.into(), 1)))
        };
        let first = given(&body)?;
        if function == "E" {
            Ok(first)
        } else {
            Ok(given(&body.times(&body.adjoint())?)?.minus(&first.times(&first.adjoint())?))
        }
    }

    /// The random symbol, if the formula is just that or one of its members.
    fn variable(&self, formula: &Formula) -> Option<&Symbol> {
        match formula {
            Formula::Subscript(family, _) => self.variable(family).filter(|symbol| symbol.members.is_some()),
            _ => self.symbol(formula.name()?).filter(|symbol| symbol.is_random()),
        }
    }

    /// The random symbols in the arguments of its law.
    fn parents(&self, symbol: &Symbol) -> impl Iterator<Item = &'a Symbol> {
        let law = symbol.law().unwrap_or_default();
        self.point.symbols.iter().filter(move |other| mentions(&law, &other.name) && other.is_random())
    }

    /// The generator writes no mean that is not affine.
    fn is_jointly_normal(&self, symbol: &Symbol) -> bool {
        let Kind::Normal([_, covariance, _]) = &symbol.kind else { return false };
        self.parents(symbol).all(|parent| !mentions(covariance, &parent.name) && self.is_jointly_normal(parent))
    }

    /// The real parts of all entries, and the imaginary ones if a symbol is complex.
    fn column(&self, formulas: &'a [Formula]) -> Found<Matrix> {
        let mut entries = Vec::new();
        for formula in formulas {
            let value = self.value(formula)?;
            entries.extend(value.real_part().entries);
            if self.point.symbols.iter().any(|symbol| symbol.is_complex) {
                entries.extend(value.scaled(-Number::imaginary_unit()).real_part().entries);
            }
        }
        Ok(Matrix { rows: entries.len(), cols: 1, entries })
    }
}
