//! A number that is exact as long as it is a surd, and else lies in a rectangle of the complex plane.

use std::cmp::Ordering;

use faer::c64;
use num_bigint::BigInt;

use super::interval::PRECISION;
use super::{Interval, Matrix, Number, Surd};
use crate::budget::Budget;

/// Beyond 2 to this power or its negative, nothing is said of a number.
const LARGEST_MAGNITUDE: i64 = 1 << 40;
/// The series of `exp` is used below 2 to minus this.
const SMALL: i64 = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Enclosure {
    Exact(Surd),
    /// The real and the imaginary part.
    Within([Interval; 2]),
    Unknown,
}

impl From<Interval> for Enclosure {
    fn from(real: Interval) -> Self {
        Self::within([real, Interval::default()])
    }
}

impl Enclosure {
    fn within(parts: [Interval; 2]) -> Self {
        match () {
            _ if parts.iter().all(Interval::is_zero) => Self::small(0),
            _ if parts.iter().any(|part| part.magnitude().abs() > LARGEST_MAGNITUDE) => Self::Unknown,
            _ => Self::Within(parts),
        }
    }

    fn bounds(&self) -> Option<[Interval; 2]> {
        match self {
            Self::Exact(value) => value.bounds(),
            Self::Within(parts) => Some(parts.clone()),
            Self::Unknown => None,
        }
    }

    fn combined(&self, other: &Self, work: impl FnOnce([Interval; 2], [Interval; 2]) -> [Interval; 2]) -> Self {
        self.bounds().zip(other.bounds()).map_or(Self::Unknown, |(left, right)| Self::within(work(left, right)))
    }

    pub fn real_part(&self) -> Option<Interval> {
        self.bounds().map(|[real, _]| real)
    }

    /// Of the real part, if it is certain.
    pub fn sign(&self) -> Option<Ordering> {
        if let Self::Exact(value) = self { value.parts()?[0].sign() } else { self.real_part()?.sign() }
    }

    /// True only if that is certain.
    pub fn is_not_zero(&self) -> bool {
        match self {
            Self::Exact(value) => !value.is_zero(),
            Self::Within(parts) => parts.iter().any(|part| part.sign().is_some_and(Ordering::is_ne)),
            Self::Unknown => false,
        }
    }

    /// The series at a small share of the argument, squared as often as that was halved.
    pub fn exp(&self) -> Option<Self> {
        if self.is_zero() {
            return Some(Self::small(1));
        }
        let parts = self.bounds()?;
        let halvings = (parts.iter().map(Interval::magnitude).max()? + SMALL + 1).max(0);
        (halvings <= 40).then_some(())?;
        let (is_real, small) = (parts[1].is_zero(), Self::within(parts.map(|part| part.doubled(-halvings))));
        let series = (1..PRECISION / SMALL).rev().fold(Self::small(1), |tail, order| {
            tail.times(&small).times(&Interval::ratio(1, order).into()).plus(&Self::small(1))
        });
        let ([real, imaginary], error) = (series.bounds()?, Interval::integer(1).doubled(-PRECISION));
        let start = Self::within([real.widened(&error), if is_real { imaginary } else { imaginary.widened(&error) }]);
        Some((0..halvings).fold(start, |value, _| value.times(&value)))
    }

    /// Of the real part.
    pub fn gamma(&self) -> Option<Self> {
        let [factor, exponent] = self.real_part()?.gamma_in_parts()?.map(Self::from);
        Some(factor.times(&exponent.exp()?))
    }

    /// As `.wick` text, in so many digits unless it is exact.
    pub fn text(&self, digits: usize) -> Option<String> {
        if let Self::Exact(value) = self {
            return Some(value.to_string());
        }
        Some(match self.bounds()?.map(|part| part.decimal(digits)) {
            [real, imaginary] if imaginary == "0" => real,
            [real, imaginary] if real == "0" => format!("{imaginary} i"),
            [real, imaginary] => format!("{real} + {imaginary} i").replace("+ -", "- "),
        })
    }
}

/// `is_zero` is true only of an exact zero, and what may be zero has no reciprocal.
impl Number for Enclosure {
    fn integer(value: &BigInt) -> Self {
        Self::Exact(Surd::integer(value))
    }

    fn imaginary_unit() -> Self {
        Self::Exact(Surd::imaginary_unit())
    }

    fn conjugate(&self) -> Self {
        match self {
            Self::Exact(value) => Self::Exact(value.conjugate()),
            Self::Within([real, imaginary]) => Self::Within([real.clone(), imaginary.negated()]),
            Self::Unknown => Self::Unknown,
        }
    }

    fn is_zero(&self) -> bool {
        matches!(self, Self::Exact(value) if value.is_zero())
    }

    fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Exact(left), Self::Exact(right)) => Self::Exact(left.plus(right)),
            _ => self.combined(other, |[a, b], [c, d]| [a.plus(&c), b.plus(&d)]),
        }
    }

    fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Exact(left), Self::Exact(right)) => Self::Exact(left.times(right)),
            _ => {
                self.combined(other, |[a, b], [c, d]| [a.times(&c).minus(&b.times(&d)), a.times(&d).plus(&b.times(&c))])
            }
        }
    }

    fn reciprocal(&self) -> Option<Self> {
        if let Self::Exact(value) = self {
            return value.reciprocal().map(Self::Exact);
        }
        let [real, imaginary] = self.bounds()?;
        Some(self.conjugate().times(&real.times(&real).plus(&imaginary.times(&imaginary)).reciprocal()?.into()))
    }

    fn cost(&self) -> usize {
        if let Self::Exact(value) = self { value.cost() } else { 10 }
    }

    fn approximate(&self) -> c64 {
        match self {
            Self::Exact(value) => value.approximate(),
            Self::Within([real, imaginary]) => c64::new(real.approximate(), imaginary.approximate()),
            Self::Unknown => f64::NAN.into(),
        }
    }

    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>> {
        let exact = || Some(Surd::root(&matrix.try_map(Surd::from_enclosure)?, budget)?.map(Surd::enclosed));
        exact().or_else(|| match matrix.entries() {
            [square] => Some(Matrix::scalar(square.real_part()?.sqrt()?.into())),
            _ => None,
        })
    }

    fn enclosed(&self) -> Self {
        self.clone()
    }

    fn from_enclosure(value: &Self) -> Option<Self> {
        (*value != Self::Unknown).then(|| value.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The digits are those of the usual tables.
    #[test]
    fn each_function_has_its_known_digits() {
        let at = |above, below| Interval::ratio(above, below);
        let values = [
            (Some(Interval::pi().into()), "3.14159265358979323846264338328"),
            (Enclosure::small(1).exp(), "2.71828182845904523536028747135"),
            (at(10, 1).log().map(Into::into), "2.30258509299404568401799145468"),
            (at(-1, 2).arccos().map(Into::into), "2.09439510239319549230842892219"),
            (Enclosure::from(at(1, 2)).gamma(), "1.77245385090551602729816748334"),
            (at(1, 1).digamma().map(Into::into), "-0.577215664901532860606512090082"),
        ];
        for (value, digits) in values {
            assert_eq!(value.unwrap().text(30).unwrap(), digits);
        }
        assert_eq!(Enclosure::imaginary_unit().exp().unwrap().text(6).unwrap(), "0.540302 + 0.841471 i");
        assert_eq!(Enclosure::small(-100).exp().unwrap().text(6).unwrap(), "3.72008e-44");
    }

    #[test]
    fn equal_numbers_are_never_told_apart_and_close_ones_are() {
        for number in (1..400).step_by(7).map(|above| Interval::ratio(above, 13)) {
            let (value, next) = (Enclosure::from(number.clone()), number.plus(&Interval::integer(1)));
            let pairs = [
                (Enclosure::from(number.log().unwrap()).exp().unwrap(), value.clone()),
                (Enclosure::from(next.clone()).gamma().unwrap(), value.gamma().unwrap().times(&value)),
                (next.digamma().unwrap().into(), number.digamma().unwrap().plus(&number.reciprocal().unwrap()).into()),
            ];
            for (left, right) in pairs {
                let nudged = right.plus(&right.times(&Interval::integer(1).doubled(-120).into()));
                assert!(!left.plus(&right.negated()).is_not_zero() && left.plus(&nudged.negated()).is_not_zero());
            }
        }
    }
}
