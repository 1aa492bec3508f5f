//! Scalars that are numbers, or linear in the dimensions and counters: sizes, counts and conditions.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::draft::Draft;
use crate::domain::{DimId, Size};
use crate::model::{NodeId, Op};
use crate::syntax::problem::Limit;
use crate::syntax::{Problem, Result, Span, limits};

/// A number longer than this is not worked out.
const MOST_BITS: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Variable {
    Dim(DimId),
    Counter(usize),
}

/// Coefficients by variable, with the constant under `None`. None is zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear(BTreeMap<Option<Variable>, BigRational>);

impl From<i64> for Linear {
    fn from(number: i64) -> Self {
        Self::term(None, BigInt::from(number).into())
    }
}

impl From<Variable> for Linear {
    fn from(variable: Variable) -> Self {
        Self::term(Some(variable), BigRational::one())
    }
}

impl Linear {
    /// The linear part of a size, and its products of dimensions.
    pub fn of_size(size: &Size) -> (Self, Size) {
        size.terms().iter().fold(
            (size.constant().into(), Size::default()),
            |(linear, rest): (Self, _), &(dims, times)| match dims.single() {
                Some(dim) => (linear.plus(Self::from(Variable::Dim(dim)).multiple(times)), rest),
                None => (linear, &rest + &(&Size::dim(dims) * times)),
            },
        )
    }

    /// The constant comes first.
    pub fn terms(&self) -> impl Iterator<Item = (Option<Variable>, &BigRational)> {
        self.0.iter().map(|(variable, coefficient)| (*variable, coefficient))
    }

    /// Nothing if it has a variable, or is no whole number of 64 bits.
    pub fn number(&self) -> Option<i64> {
        self.constant().filter(BigRational::is_integer)?.to_i64()
    }

    pub fn has_counter(&self) -> bool {
        self.0.keys().any(|variable| matches!(variable, Some(Variable::Counter(_))))
    }

    pub fn minus(self, other: &Linear) -> Self {
        self.plus(other.clone().negated())
    }

    pub fn multiple(self, times: i64) -> Self {
        self.scaled(&BigInt::from(times).into())
    }

    pub fn halved(self) -> Self {
        self.scaled(&BigRational::new(1.into(), 2.into()))
    }

    /// Its least value as a counter goes from the first end up to the second.
    pub fn least(mut self, counter: usize, [first, last]: &[Linear; 2]) -> Self {
        let Some(slope) = self.0.remove(&Some(Variable::Counter(counter))) else { return self };
        self.plus(if slope.is_positive() { first } else { last }.clone().scaled(&slope))
    }

    fn term(dim: Option<Variable>, coefficient: BigRational) -> Self {
        Self(Some((dim, coefficient)).into_iter().filter(|term| !term.1.is_zero()).collect())
    }

    pub fn constant(&self) -> Option<BigRational> {
        self.0.keys().all(Option::is_none).then(|| self.0.values().sum())
    }

    pub fn plus(mut self, other: Linear) -> Self {
        other.0.into_iter().for_each(|(dim, coefficient)| *self.0.entry(dim).or_default() += coefficient);
        self.0.retain(|_, coefficient| !coefficient.is_zero());
        self
    }

    pub fn negated(self) -> Self {
        self.scaled(&-BigRational::one())
    }

    fn scaled(self, factor: &BigRational) -> Self {
        Self(self.0.into_iter().map(|(dim, c)| (dim, c * factor)).filter(|term| !term.1.is_zero()).collect())
    }

    fn times(self, other: Linear) -> Option<Self> {
        match self.constant() {
            Some(factor) => other.scaled(&factor),
            None => self.scaled(&other.constant()?),
        }
        .moderate()
    }

    fn moderate(self) -> Option<Self> {
        self.0.values().all(|c| c.numer().bits().max(c.denom().bits()) <= MOST_BITS).then_some(self)
    }

    /// Dimensions are at least 1.
    pub fn is_never_negative(&self) -> bool {
        !self.has_counter()
            && self.0.iter().all(|(dim, c)| dim.is_none() || c.is_positive())
            && !self.0.values().sum::<BigRational>().is_negative()
    }

    pub fn is_whole(&self) -> bool {
        self.0.values().all(BigRational::is_integer)
    }

    /// A positive multiple with whole coefficients.
    pub fn cleared(self) -> Self {
        if let Some(number) = self.constant() {
            return Self::term(None, number.signum());
        }
        let common = self.0.values().fold(BigInt::one(), |common, coefficient| common.lcm(coefficient.denom()));
        self.scaled(&common.into())
    }

    /// For whole coefficients, and no counter.
    pub fn size(&self, span: Span) -> Result<Size> {
        self.0.iter().try_fold(Size::default(), |size, (dim, coefficient)| {
            let coefficient = coefficient.to_i64().filter(|number| number.unsigned_abs() <= limits::SIZE as u64);
            let coefficient = coefficient.ok_or_else(|| Problem::new(span, Limit::Coefficient))?;
            let unit = match *dim {
                None => Size::one(),
                Some(Variable::Dim(dim)) => Size::dim(dim),
                Some(Variable::Counter(_)) => unreachable!("a size has no counter"),
            };
            Ok(&size + &(&unit * coefficient))
        })
    }
}

/// The form of a node, from those of its operands.
pub(super) fn of(draft: &Draft, node: NodeId) -> Option<Linear> {
    let (number, linear) = (|value| Linear::term(None, value), |node| draft.linear(node).cloned());
    let inverse = |node| draft.constant(node).filter(|value| !value.is_zero()).map(|value| value.recip());
    match *draft.op(node) {
        _ if !draft.shape(node).is_scalar() => None,
        Op::Number(ref value) => Some(number(value.clone())),
        Op::Dim(dim) => Some(Variable::Dim(dim).into()),
        Op::Counter(counter) => Some(Variable::Counter(counter).into()),
        Op::Add(ref terms) => terms.iter().try_fold(Linear::default(), |sum, &term| sum.plus(linear(term)?).moderate()),
        Op::Negate(operand) => Some(linear(operand)?.negated()),
        Op::Product(ref factors) => {
            factors.iter().try_fold(number(BigRational::one()), |product, &factor| product.times(linear(factor)?))
        }
        Op::Divide(dividend, divisor) => Some(linear(dividend)?.scaled(&inverse(divisor)?)),
        Op::Inverse(operand) => inverse(operand).map(number),
        Op::Power(base, exponent) => {
            let base = draft.constant(base)?;
            let bits = base.numer().bits().max(base.denom().bits()) - 1;
            (bits * u64::from(exponent) <= MOST_BITS).then(|| number(base.pow(exponent as i32)))
        }
        _ => None,
    }?
    .moderate()
}
