//! The values that a random symbol can take at a point, and whether its law is a real one there.

use itertools::Itertools;

use super::Evaluator;
use crate::algebra::{Matrix, Number, Surd};
use crate::budget::Budget;
use crate::form::Form;
use crate::law::Distribution;
use crate::model::{Bound, Marginal, SymbolId, Values};

/// `mean + rows G cols`, or for a Wishart matrix the Gram matrix of that.
pub struct Support {
    pub mean: Matrix<Surd>,
    /// Each is absent if it is invertible.
    pub rows: Option<Matrix<Surd>>,
    pub cols: Option<Matrix<Surd>>,
    pub degrees: Option<usize>,
    pub entries: Entries,
}

pub enum Entries {
    Real,
    Among(Vec<Surd>),
    /// Strictly.
    Between(Surd, Option<Surd>),
    Counts,
    /// The zeros of a monic polynomial, with these lower coefficients by rising power.
    Zeros(Vec<Surd>),
    /// Zero where this column is.
    Weighted(Matrix<Surd>),
}

impl Entries {
    pub fn allow(&self, row: usize, value: &Surd) -> bool {
        let is_below = |low: &Surd, high: &Surd| high.plus(&low.negated()).sign().is_some_and(|sign| sign.is_gt());
        match self {
            Self::Real => true,
            Self::Among(values) => values.contains(value),
            Self::Between(low, high) => is_below(low, value) && high.iter().all(|high| is_below(value, high)),
            Self::Counts => {
                value.as_rational().is_some_and(|value| value.is_integer()) && is_below(&Surd::small(-1), value)
            }
            Self::Zeros(lower) => {
                lower.iter().rev().fold(Surd::small(1), |sum, next| sum.times(value).plus(next)).is_zero()
            }
            Self::Weighted(weights) => value.is_zero() || !weights[(row, 0)].is_zero(),
        }
    }
}

/// What a real law with some moments allows for the next one.
pub enum NextMoment {
    Any,
    AtLeast(Surd),
    /// The law lies on the zeros of the monic polynomial with these lower coefficients.
    Only(Surd, Vec<Surd>),
}

/// For moments from order 0 that a real law has. By Hamburger's theorem, a definite Hankel matrix is all that one needs.
pub fn next_moment(moments: &[Surd], budget: &Budget) -> Option<NextMoment> {
    // The mean of a polynomial times a power.
    let mean = |polynomial: &[Surd], power: usize| {
        let terms = polynomial.iter().zip(&moments[power..]).map(|(coefficient, moment)| coefficient.times(moment));
        terms.fold(Surd::small(0), |sum, term| sum.plus(&term))
    };
    // The monic orthogonal polynomials, by their three-term recurrence.
    let mut orthogonal = vec![vec![Surd::small(1)]];
    for size in 1..=moments.len() / 2 {
        let mut next = [&[Surd::small(0)], &orthogonal[size - 1][..]].concat();
        for (degree, lower) in orthogonal.iter().enumerate().skip(size.saturating_sub(2)) {
            let factor = mean(&next, degree).times(&mean(lower, degree).reciprocal()?).negated();
            next.iter_mut().zip(lower).for_each(|(own, other)| *own = own.plus(&factor.times(other)));
        }
        budget.spend(4 * next.iter().map(Surd::cost).sum::<usize>()).ok()?;
        // What a moment is if the law lies on its zeros.
        let predicted = |order: usize| mean(&next[..size], order - size).negated();
        match moments.get(2 * size) {
            None => return Some(NextMoment::AtLeast(predicted(2 * size))),
            Some(moment) if *moment == predicted(2 * size) => {
                return Some(NextMoment::Only(predicted(moments.len()), next[..size].to_vec()));
            }
            Some(_) => orthogonal.push(next),
        }
    }
    Some(NextMoment::Any)
}

impl Evaluator<'_, Surd> {
    fn for_member<R>(
        &mut self,
        symbol: SymbolId,
        member: usize,
        work: impl FnOnce(&mut Self) -> Option<R>,
    ) -> Option<R> {
        let known = self.indices.len();
        self.indices.extend(self.laws.indices.get(&symbol).map(|&index| (index, member)));
        let result = work(self);
        self.indices.truncate(known);
        result
    }

    fn scalars<'f>(&mut self, forms: impl IntoIterator<Item = &'f Form>) -> Option<Vec<Surd>> {
        forms.into_iter().map(|form| self.scalar(&form.scalar())).collect()
    }

    /// The given moments of a `Noise` symbol from order 0, and with `is_whole` the unknown ones too.
    pub fn moments(&mut self, symbol: SymbolId, member: usize, is_whole: bool) -> Option<Vec<Surd>> {
        let Distribution::Noise { moments, unknown } = self.laws.distributions.get(&symbol)? else { return None };
        let values = self
            .for_member(symbol, member, |at| at.scalars(moments.iter().chain(unknown.iter().filter(|_| is_whole))))?;
        Some([vec![Surd::small(1), Surd::small(0)], values].concat())
    }

    /// Whether some real law has what the point says of a symbol's moments.
    pub fn is_real_law(&mut self, symbol: SymbolId) -> Option<bool> {
        match self.laws.distributions.get(&symbol) {
            // A lone variance is not negative by its form.
            Some(Distribution::Noise { moments, unknown }) if moments.len() + unknown.len() > 1 => {
                let count = self.laws.members.get(&symbol).filter(|_| self.laws.indices.contains_key(&symbol));
                for member in 0..count.map_or(Some(1), |count| self.count(count))? {
                    let moments = self.moments(symbol, member, true)?;
                    for (order, moment) in moments.iter().enumerate().skip(2) {
                        let is_allowed = match next_moment(&moments[..order], self.budget)? {
                            NextMoment::Any => true,
                            NextMoment::AtLeast(least) => moment.plus(&least.negated()).sign()?.is_ge(),
                            NextMoment::Only(only, _) => *moment == only,
                        };
                        if !is_allowed {
                            return Some(false);
                        }
                    }
                }
                Some(true)
            }
            // With room to spare, so that the normal part keeps the whole support.
            Some(Distribution::Any { covariance, jumps: Some(jumps), .. }) => {
                let jumps = self.form(jumps)?;
                let whole = covariance
                    .as_ref()
                    .map_or_else(|| Some(Matrix::identity(jumps.rows())), |covariance| self.form(covariance))?;
                whole
                    .minus(&jumps.times(&jumps.transposed(), self.budget)?.scaled(&Surd::small(2)))
                    .is_semidefinite(false, self.budget)
            }
            _ => Some(true),
        }
    }

    /// The covariance of an `Any` symbol, if it has one of its own.
    pub fn covariance(&mut self, symbol: SymbolId) -> Option<Matrix<Surd>> {
        self.form(self.laws.distributions.get(&symbol)?.covariances().first()?)
    }

    /// Of a symbol of this shape, or one member of it. One whose law has not been needed is taken to reach all values.
    pub fn support(&mut self, symbol: SymbolId, member: usize, (rows, cols): (usize, usize)) -> Option<Support> {
        let entries = self.entries(symbol, member)?;
        let (mean, left, right, degrees) = match self.laws.distributions.get(&symbol) {
            Some(Distribution::Normal { mean, rows, cols }) => (mean.as_ref(), rows.as_ref(), cols.as_ref(), None),
            Some(Distribution::Any { mean, covariance, .. }) => (mean.as_ref(), covariance.as_ref(), None, None),
            Some(Distribution::Wishart { degrees, scale }) => (None, scale.as_ref(), None, Some(self.count(degrees)?)),
            _ => Default::default(),
        };
        self.for_member(symbol, member, |at| {
            let mut singular = |covariance: Option<&Form>, size: usize| {
                let Some(value) = covariance.map(|covariance| at.form(covariance)) else { return Some(None) };
                let value = value?;
                let is_singular = value.rank(at.budget)? < value.rows();
                Some(is_singular.then(|| if value.rows() == size { value } else { Matrix::zero(size, size) }))
            };
            let (left, right) = (singular(left, rows)?, singular(right, cols)?);
            let mean = mean.map_or_else(|| Some(Matrix::zero(rows, 1)), |mean| at.form(mean))?;
            let mean = Matrix::from_fn(rows, cols, |i, j| mean[(i, j % mean.cols())].clone());
            Some(Support { mean, rows: left, cols: right, degrees, entries })
        })
    }

    fn entries(&mut self, symbol: SymbolId, member: usize) -> Option<Entries> {
        let among = |values: &[i64]| Entries::Among(values.iter().map(|&value| Surd::small(value)).collect_vec());
        Some(match self.laws.distributions.get(&symbol) {
            Some(Distribution::Independent(marginal, arguments)) => {
                let arguments = self.for_member(symbol, member, |at| at.scalars(arguments))?;
                let value = |bound| match bound {
                    Bound::Number(number) => Surd::small(number.into()),
                    Bound::Argument(at) => arguments[at].clone(),
                };
                match (marginal.values(), &arguments[..]) {
                    (_, [p]) if *marginal == Marginal::Bernoulli && (p.is_zero() || *p == Surd::small(1)) => {
                        Entries::Among(vec![p.clone()])
                    }
                    (Values::Among(values), _) => among(values),
                    (Values::Counts, _) => Entries::Counts,
                    (Values::Interval(None, None), _) => Entries::Real,
                    (Values::Interval(lower, upper), _) => Entries::Between(value(lower?), upper.map(value)),
                }
            }
            // A definite Hankel matrix stays so when a little mass is taken out for any few values.
            Some(Distribution::Noise { .. }) => match next_moment(&self.moments(symbol, member, true)?, self.budget)? {
                NextMoment::Only(_, lower) => Entries::Zeros(lower),
                _ => Entries::Real,
            },
            Some(Distribution::Index { weights: Some(weights) }) => {
                Entries::Weighted(self.for_member(symbol, member, |at| at.form(weights))?)
            }
            Some(Distribution::Permutation) => among(&[0, 1]),
            _ => Entries::Real,
        })
    }
}
