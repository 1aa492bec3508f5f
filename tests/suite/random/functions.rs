//! Determinants, activations, and enclosures of the functions that are not algebraic.

use std::cmp::Ordering;
use std::f64::consts::PI;

use itertools::Itertools;

use super::gap::{Found, Gap};
use super::interval::Interval;
use super::matrix::{Matrix, Polynomial};
use super::number::Number;
use super::series::Series;

/// An expansion by minors takes the factorial of the size.
const LARGEST_DETERMINANT: usize = 6;
/// Gamma and digamma are continued from this argument on, where three terms of Stirling's series leave 1e-14.
const FAR: usize = 40;

pub fn pi() -> Number {
    Number::Interval(Interval::near(PI, f64::EPSILON))
}

impl Matrix {
    pub fn determinant(&self) -> Found<Self> {
        if self.is_scalar() {
            return Ok(self.clone());
        } else if self.rows > LARGEST_DETERMINANT {
            return Err(Gap::Beyond);
        }
        (0..self.cols).try_fold(Number::ZERO.into(), |sum: Self, col| {
            let minor =
                Self::new(self.rows - 1, self.cols - 1, |i, j| self.at(i + 1, j + usize::from(j >= col)).clone());
            let term = minor.determinant()?.times(&self.rows(0, 1).columns(col, 1))?;
            Ok(if col % 2 == 0 { sum.plus(&term) } else { sum.minus(&term) })
        })
    }

    /// Entry by entry.
    pub fn applied(&self, function: &str) -> Found<Self> {
        let entry = |entry: &Polynomial| Ok(entry.constant()?.applied(function)?.into());
        Ok(Self { entries: self.entries.iter().map(entry).try_collect()?, ..*self })
    }
}

impl Number {
    fn applied(&self, function: &str) -> Found<Self> {
        match (function, self) {
            ("abs", Self::Complex(_)) => (self.clone() * self.conjugate()).root(),
            ("abs", _) => Ok(self.applied("sign")? * self.clone()),
            ("relu", _) => Ok(self.applied("step")? * self.clone()),
            ("sign", _) => Ok(Self::whole(self.sign()? as i128)),
            ("step", _) => Ok(Self::whole(self.sign()?.is_gt().into())),
            (_, Self::Series(series)) => {
                let centre = if series.lowest >= 0 { series.coefficient(0)? } else { return Err(Gap::Beyond) };
                let slope = centre.slope(function)? * series.coefficient(1)?;
                Ok(Series::tangent(series.level, centre.applied(function)?, slope))
            }
            (_, Self::Residue(_) | Self::Complex(_)) => Err(Gap::Beyond),
            ("exp", _) if self.is_zero() => Ok(Self::ONE),
            ("log", _) if self.as_integer() == Some(1) => Ok(Self::ZERO),
            ("exp", _) => Ok(self.monotone(f64::exp)),
            ("log", _) if self.sign()?.is_le() => Err(Gap::Missing),
            ("log", _) => Ok(self.monotone(f64::ln)),
            ("arcsin" | "arccos", _) if self.cosine_squared().sign()? == Ordering::Less => Err(Gap::Missing),
            ("arcsin", _) => Ok(self.monotone(f64::asin)),
            ("arccos", _) => Ok(self.monotone(f64::acos)),
            _ => self.gamma_or_digamma(function == "Gamma"),
        }
    }

    fn cosine_squared(&self) -> Self {
        Self::ONE - self.clone() * self.clone()
    }

    fn monotone(&self, function: fn(f64) -> f64) -> Self {
        Self::Interval(self.enclosure().monotone(function))
    }

    fn slope(&self, function: &str) -> Found<Self> {
        match function {
            "exp" => self.applied("exp"),
            "log" => self.reciprocal(),
            "arcsin" => self.cosine_squared().root()?.reciprocal(),
            "arccos" => self.slope("arcsin").map(|slope| -slope),
            "Gamma" => Ok(self.applied("Gamma")? * self.applied("digamma")?),
            _ => Err(Gap::Beyond),
        }
    }

    fn gamma_or_digamma(&self, is_gamma: bool) -> Found<Self> {
        if !(self.clone() + (FAR / 2).into()).sign()?.is_gt() {
            return Err(Gap::Beyond);
        }
        let passed: Vec<_> = (0..2 * FAR).map(|step| (self.clone() + step.into()).reciprocal()).try_collect()?;
        let far = self.clone() + (2 * FAR).into();
        let (logarithm, small) = (far.applied("log")?, far.reciprocal()?);
        let series = |terms: [(i128, usize); 4]| -> Self {
            let term = |(divisor, power)| {
                std::iter::repeat_n(small.clone(), power).product::<Self>() * Self::fraction(1, divisor)
            };
            terms.map(term).into_iter().sum::<Self>() + Self::Interval(Interval::near(0.0, 1e-14))
        };
        if !is_gamma {
            return Ok(logarithm + series([(-2, 1), (-12, 2), (120, 4), (-252, 6)]) - passed.into_iter().sum());
        }
        let leading = (far.clone() - Self::fraction(1, 2)) * logarithm - far;
        let value = (leading + series([(12, 1), (-360, 3), (1260, 5), (-1680, 7)])).applied("exp")?;
        Ok(passed.into_iter().fold(value * (pi() * 2.into()).root()?, |value, factor| value * factor))
    }
}
