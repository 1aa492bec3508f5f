//! The squared length of a white variable, which is a chi-square variable independent of its direction, and the means of
//! its powers and its logarithm.

use super::variables::field_of;
use super::{Variable, White};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::{Condition, Size};
use crate::model::Fold;
use crate::normal::{Algebra, digamma, exp, factorial, folded, gamma, logarithm, root_of, scalar_power};

/// A chi-square variable divided by `reals`.
pub(super) struct ChiSquare {
    pub degrees: Fraction,
    /// How many real entries make one: a complex entry is two, each with half its variance.
    pub reals: i64,
}

/// `tr(X X')` for a Gaussian `X`, or the trace of a Wishart matrix.
pub(super) struct SquaredLength {
    pub value: Fraction,
    law: ChiSquare,
    /// A lower bound on the degrees that is linear in the dimensions, as a condition must be.
    fewest: Size,
    /// The degree of the variable in Gaussian entries.
    pub weight: i64,
}

impl SquaredLength {
    /// Nothing for the other laws.
    pub fn of(algebra: &mut Algebra, variable: &Variable) -> Exact<Option<Self>> {
        let matrix = algebra.letter(variable.letter)?;
        let (value, cols, weight) = match &variable.law {
            White::Gaussian => (algebra.squared_norm(&matrix)?, &matrix.shape().cols, 1),
            White::Wishart { degrees } => (algebra.trace(&matrix)?, degrees, 2),
            _ => return Ok(None),
        };
        let (rows, reals) = (&matrix.shape().rows, 2 / field_of(algebra, variable.letter).alpha());
        let degrees = algebra.product(&algebra.alphabet.size(&(rows * reals)), &algebra.alphabet.size(cols))?;
        let entries = match (rows.as_literal(), cols.as_literal()) {
            (Some(rows), _) => cols * rows,
            (_, Some(cols)) => rows * cols,
            _ => &(rows + cols) + -1,
        };
        Ok(Some(Self { value, law: ChiSquare { degrees, reals }, fewest: &entries * reals, weight }))
    }

    /// For `g` homogeneous of this degree in the entries, `E[g f(length)]` is `E[g]` times the mean of `f` under this law.
    pub fn beside(&self, algebra: &Algebra, degree: i64) -> Exact<ChiSquare> {
        self.law.with_more(algebra, Fraction::integer(degree))
    }

    /// Under this condition, a term of this negative degree in the entries has a mean.
    pub fn integrable(&self, degree: i64) -> Condition {
        Condition::greater(&self.fewest, &Size::literal(-degree))
    }
}

impl ChiSquare {
    pub fn with_more(&self, algebra: &Algebra, degrees: Fraction) -> Exact<Self> {
        Ok(Self { degrees: algebra.total([self.degrees.clone(), degrees])?, reals: self.reals })
    }

    /// The mean of the power `halves/2`.
    pub fn moment(&self, algebra: &mut Algebra, halves: i64) -> Exact<Fraction> {
        let with = |more: i64, below| {
            algebra.times_ratio(&algebra.total([self.degrees.clone(), Fraction::integer(more)])?, 1, below)
        };
        // A negative half power is reached from -1/2 and not from 1/2, so that no pole is passed.
        let start = halves % 2;
        let mut whole = Fraction::integer(1);
        for more in (halves.min(start)..halves.max(start)).step_by(2) {
            let factor = with(more, self.reals)?;
            whole = algebra.product(&whole, &if halves < 0 { algebra.reciprocal(&factor)? } else { factor })?;
        }
        if start == 0 {
            return Ok(whole);
        }
        let (above, below) = (with(start, 2)?, with(0, 2)?);
        let (above, below) = (gamma(algebra, &above)?, gamma(algebra, &below)?);
        let root = root_of(algebra, &Fraction::integer(2 / self.reals).into())?.scalar();
        let root = if halves < 0 { algebra.reciprocal(&root)? } else { root };
        [above, algebra.reciprocal(&below)?, root]
            .iter()
            .try_fold(whole, |product, factor| algebra.product(&product, factor))
    }

    /// The mean of a whole power that is not negative.
    pub fn symbolic_moment(&self, algebra: &mut Algebra, order: &Size) -> Exact<Fraction> {
        let product = rising(algebra, &self.degrees, order)?;
        let share = scalar_power(algebra, &algebra.reciprocal(&Fraction::integer(self.reals))?, order)?;
        algebra.product(&product, &share)
    }

    /// The mean of a real power, for which half the degrees plus the power must be positive.
    pub fn real_moment(&self, algebra: &mut Algebra, power: &Fraction) -> Exact<Fraction> {
        let half = algebra.times_ratio(&self.degrees, 1, 2)?;
        let moved = algebra.total([half.clone(), power.clone()])?;
        let scale = logarithm(algebra, &Fraction::integer(2 / self.reals))?;
        let (above, below) = (gamma(algebra, &moved)?, gamma(algebra, &half)?);
        let factor = exp(algebra, &algebra.product(power, &scale)?)?;
        algebra.product(&algebra.product(&factor, &above)?, &algebra.reciprocal(&below)?)
    }

    pub fn mean_logarithm(&self, algebra: &mut Algebra) -> Exact<Fraction> {
        let half = algebra.times_ratio(&self.degrees, 1, 2)?;
        let parts = [digamma(algebra, &half)?, logarithm(algebra, &Fraction::integer(2 / self.reals))?];
        algebra.total(parts)
    }
}

/// `first (first + 2) ...`, with so many factors.
fn rising(algebra: &mut Algebra, first: &Fraction, count: &Size) -> Exact<Fraction> {
    algebra.ensure(&Condition::non_negative(count).into())?;
    let size = algebra.alphabet.as_size(first.numerator()).filter(|size| *first == algebra.alphabet.size(size));
    if let Some(first @ 1..) = size.and_then(|size| size.as_literal()) {
        let [all, before] =
            [&(count * 2) + (first - 2), Size::literal(first - 2)].map(|last| factorial(algebra, &last, 2));
        return algebra.product(&all?, &algebra.reciprocal(&before?)?);
    }
    let counter = algebra.alphabet.counters().spare();
    let factor = algebra.total([first.clone(), algebra.alphabet.size(&(&(&Size::dim(counter) * 2) + -2))])?;
    Ok(folded(algebra, Fold::Product, counter, count, &factor.into())?.scalar())
}
