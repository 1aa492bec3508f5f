//! Means. The entries of what is averaged are unknowns, and each product of them is replaced by its moment.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::evaluate::{Bound, Scope};
use super::formula::{Formula, read};
use super::gap::{Found, Gap};
use super::matrix::{Draw, Matrix, Monomial, Polynomial};
use super::moments::Law;
use super::number::Number;
use super::symbol::{Kind, Marginal, Symbol};
use super::work::spend;

/// No moment of a higher order is taken.
pub const HIGHEST_ORDER: usize = 10;

impl<'a> Scope<'a> {
    /// With no subscript, all that is random.
    pub fn draws(&self, over: &[Formula]) -> Found<Vec<Draw>> {
        let named = over.iter().map(|name| match name {
            Formula::Subscript(family, at) => Ok((family.name(), self.count(&at[0])?)),
            name => Ok((name.name(), 0)),
        });
        let (named, mut draws) = (named.collect::<Found<Vec<_>>>()?, Vec::new());
        for (at, symbol) in self.point.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_random()) {
            let members = symbol.members.map_or(Ok(0..=0), |count| self.size(count).map(|count| 1..=count))?;
            let is_named = |k: &usize| [0, *k].iter().any(|&k| named.contains(&(Some(&*symbol.name), k)));
            draws.extend(members.filter(|k| over.is_empty() || is_named(k)).map(|k| (at as u8, k as u8)));
        }
        Ok(draws)
    }

    pub fn average(&self, function: &str, draws: &[Draw], arguments: &'a [Formula]) -> Found<Matrix> {
        let mut inner = self.clone();
        inner.unknown.extend(draws);
        let (last, mean) = (inner.value(&arguments[arguments.len() - 1])?, |matrix: &Matrix| inner.mean(matrix, draws));
        if function == "E" {
            return mean(&last);
        }
        let centred = |matrix: &Matrix| Ok(matrix.minus(&mean(matrix)?));
        if function != "cumulant" {
            return mean(&centred(&inner.value(&arguments[0])?)?.times(&centred(&last)?.adjoint())?);
        }
        let central = |order| mean(&centred(&last)?.pow(order)?);
        match self.count(&arguments[0])? {
            order @ (2 | 3) => central(order),
            4 => Ok(central(4)?.minus(&central(2)?.pow(2)?.scaled(3.into()))),
            _ => Err(Gap::Beyond),
        }
    }

    /// The last draw first, since its moments are polynomials in the earlier ones.
    pub fn mean(&self, matrix: &Matrix, draws: &[Draw]) -> Found<Matrix> {
        let present = matrix.terms().flat_map(|term| &term.0).map(|entry| entry.draw);
        let Some(draw) = present.filter(|draw| draws.contains(draw)).max() else { return Ok(matrix.clone()) };
        let (law, mut moments) = (self.law(draw)?, BTreeMap::<Monomial, Found<Polynomial>>::new());
        let mut mean = |entry: &Polynomial| {
            let mut terms = Vec::new();
            for (monomial, coefficient) in &entry.0 {
                let (own, rest): (Monomial, Monomial) = monomial.iter().copied().partition(|entry| entry.draw == draw);
                let moment = moments.entry(own).or_insert_with_key(|own| {
                    // The number of pairings grows about so.
                    spend(1 << own.len().min(HIGHEST_ORDER))?;
                    let [real, plain, conjugated] = [None, Some(false), Some(true)].map(|mark| {
                        let marked = own.iter().filter(|entry| entry.is_conjugated == mark);
                        marked.map(|entry| (entry.row.into(), entry.col.into())).collect_vec()
                    });
                    if real.len() == own.len() { law.moment(&real) } else { law.complex_moment(&plain, &conjugated) }
                });
                let moment = moment.as_ref().map_err(|gap| *gap)?;
                spend(moment.0.len())?;
                terms.extend(moment.products(&Polynomial(vec![(rest, coefficient.clone())])));
            }
            Ok(terms.into_iter().collect())
        };
        self.mean(&Matrix { entries: matrix.entries.iter().map(&mut mean).collect::<Found<_>>()?, ..*matrix }, draws)
    }

    fn law(&self, (at, member): Draw) -> Found<Law> {
        let symbol = &self.point.symbols[usize::from(at)];
        let (rows, cols) = (self.size(symbol.rows)?, self.size(symbol.cols)?);
        let mut scope = self.clone();
        scope.indices = vec![Bound { name: "i", at: member.into(), count: 0 }];
        let argument = |text: &str| scope.value(&read(text));
        let scalars =
            |texts: &[String]| texts.iter().map(|text| Ok(argument(text)?.at(0, 0).clone())).collect::<Found<Vec<_>>>();
        let square = |text: &str, size| argument(text)?.times(&Matrix::identity(size));
        let repeated = |text: &str| {
            argument(text).map(|mean| Matrix::new(rows, cols, |i, j| mean.at(i % mean.rows, j % mean.cols).clone()))
        };
        Ok(match &symbol.kind {
            Kind::Normal([mean, left, right]) => {
                Law::Normal { mean: repeated(mean)?, rows: square(left, rows)?, cols: square(right, cols)? }
            }
            _ if symbol.kind.is_two_valued() => Law::Independent(Marginal::Rademacher, Vec::new()),
            Kind::Noise(moments) => {
                let unknown = (moments.len() + 2..=HIGHEST_ORDER).map(|order| self.unknown_moment(symbol, order));
                Law::Noise(
                    [Number::ONE.into(), Polynomial::default()]
                        .into_iter()
                        .chain(scalars(moments)?)
                        .chain(unknown)
                        .collect(),
                )
            }
            Kind::Independent(marginal, arguments) => Law::Independent(*marginal, scalars(arguments)?),
            Kind::Any([mean, covariance]) => Law::Any {
                mean: repeated(mean)?,
                covariance: square(covariance, rows)?,
                jumps: self.jumps(symbol, rows),
            },
            Kind::Index(count, family) => {
                let weight = |k| family.as_ref().map_or(Ok(Number::ONE), |family| self.member(family, k)?.number());
                let weights: Vec<_> = (1..=self.size(count)?).map(weight).try_collect()?;
                let share = weights.iter().cloned().sum::<Number>().reciprocal()?;
                Law::Index(weights.into_iter().map(|weight| weight * share.clone()).collect())
            }
            Kind::Wishart(degrees, scale) => Law::Wishart { degrees: self.size(degrees)?, scale: square(scale, rows)? },
            Kind::Goe => Law::Goe,
            Kind::Permutation => Law::Permutation { rows },
            _ => Law::Haar { rows },
        })
    }

    /// What a witness gives under a name such as `E[x_1^4]`. Else it is generic, since a closed form must hold for all.
    fn unknown_moment(&self, symbol: &Symbol, order: usize) -> Polynomial {
        let given = self.point.about(symbol).find(|given| given.0.ends_with(&format!("^{order}]")));
        given.map_or_else(|| Number::generic_for(symbol.key() + order).into(), |given| given.1.at(0, 0).clone())
    }

    fn jumps(&self, symbol: &Symbol, rows: usize) -> Matrix {
        let generic = || Matrix::new(rows, 2, |row, col| Number::generic_for(symbol.key() + 2 * row + col));
        self.point.about(symbol).next().map_or_else(generic, |given| given.1.clone())
    }
}
