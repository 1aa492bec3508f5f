//! Intervals of real numbers with binary ends. Each operation rounds outwards, so the true value never leaves one.

use std::cmp::Ordering;

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};

/// How many bits each end keeps.
pub(super) const PRECISION: i64 = 192;

/// From `low 2^exponent` to `high 2^exponent`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interval {
    low: BigInt,
    high: BigInt,
    exponent: i64,
}

impl From<&BigRational> for Interval {
    fn from(value: &BigRational) -> Self {
        let shift = PRECISION + value.denom().bits() as i64;
        let (above, below) = (value.numer() << shift, value.denom());
        Self::rounded(above.div_floor(below), above.div_ceil(below), -shift)
    }
}

impl Interval {
    pub fn integer(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self::rounded(value.clone(), value, 0)
    }

    pub fn ratio(above: i64, below: i64) -> Self {
        Self::from(&BigRational::new(above.into(), below.into()))
    }

    fn rounded(low: BigInt, high: BigInt, exponent: i64) -> Self {
        let exact = Self { low, high, exponent };
        match exact.bits() {
            0 => Self::default(),
            ..=PRECISION => exact,
            bits => exact.with_exponent(exponent + bits - PRECISION),
        }
    }

    fn bits(&self) -> i64 {
        self.low.bits().max(self.high.bits()) as i64
    }

    fn with_exponent(&self, exponent: i64) -> Self {
        let (low, high) = match exponent - self.exponent {
            lost @ 1.. => (&self.low >> lost, -(-&self.high >> lost)),
            gained => (&self.low << -gained, &self.high << -gained),
        };
        Self { low, high, exponent }
    }

    pub fn is_zero(&self) -> bool {
        self.bits() == 0
    }

    /// Each of its numbers is less in size than 2 to this power.
    pub fn magnitude(&self) -> i64 {
        self.exponent + self.bits()
    }

    /// Nothing if its numbers have different signs.
    pub fn sign(&self) -> Option<Ordering> {
        [&self.low, &self.high].map(|end| end.cmp(&BigInt::ZERO)).into_iter().all_equal_value().ok()
    }

    pub fn negated(&self) -> Self {
        Self { low: -&self.high, high: -&self.low, exponent: self.exponent }
    }

    /// Times a power of 2.
    pub fn doubled(&self, times: i64) -> Self {
        Self::rounded(self.low.clone(), self.high.clone(), self.exponent + times)
    }

    pub fn plus(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let exponent = self.exponent.min(other.exponent).max(self.magnitude().max(other.magnitude()) - 2 * PRECISION);
        let (left, right) = (self.with_exponent(exponent), other.with_exponent(exponent));
        Self::rounded(left.low + right.low, left.high + right.high, exponent)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    /// With an error that is at most any number of `bound` in size.
    pub fn widened(&self, bound: &Self) -> Self {
        let size = bound.low.abs().max(bound.high.abs());
        self.plus(&Self::rounded(-&size, size, bound.exponent))
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut ends =
            [&self.low * &other.low, &self.low * &other.high, &self.high * &other.low, &self.high * &other.high];
        ends.sort();
        let [low, _, _, high] = ends;
        Self::rounded(low, high, self.exponent + other.exponent)
    }

    /// Nothing if it holds zero.
    pub fn reciprocal(&self) -> Option<Self> {
        self.sign().filter(|sign| sign.is_ne())?;
        let shift = self.bits() + PRECISION;
        let one = BigInt::one() << shift;
        Some(Self::rounded(one.div_floor(&self.high), one.div_ceil(&self.low), -self.exponent - shift))
    }

    pub fn over(&self, other: &Self) -> Option<Self> {
        Some(self.times(&other.reciprocal()?))
    }

    /// Nothing if it holds a negative number.
    pub fn sqrt(&self) -> Option<Self> {
        let half = (self.exponent - 2 * PRECISION).div_euclid(2);
        let Self { low, high, .. } = self.with_exponent(2 * half);
        let above = (!low.is_negative()).then(|| high.sqrt())?;
        let above = if &above * &above == high { above } else { above + 1 };
        Some(Self::rounded(low.sqrt(), above, half))
    }

    pub fn approximate(&self) -> f64 {
        let exponent = (self.exponent - 1).clamp(-2000, 2000) as i32;
        // In two steps, since the power alone may overflow where the product does not.
        (&self.low + &self.high).to_f64().unwrap_or(f64::NAN)
            * 2f64.powi(exponent / 2)
            * 2f64.powi(exponent - exponent / 2)
    }

    /// Its middle to so many significant digits, or 0 if it holds that.
    pub fn decimal(&self, digits: usize) -> String {
        let Some(sign) = self.sign().filter(|sign| sign.is_ne()) else { return "0".into() };
        // Scaled until it has a few digits more than are wanted.
        let tens = digits as i64 + 2 - (self.magnitude() as f64 * std::f64::consts::LOG10_2) as i64;
        let base = if tens < 0 { Self::ratio(1, 10) } else { Self::integer(10) };
        let factor = (0..u64::BITS).rev().fold(Self::integer(1), |power, bit| {
            let square = power.times(&power);
            if tens.unsigned_abs() >> bit & 1 == 1 { square.times(&base) } else { square }
        });
        let scaled = self.times(&factor).with_exponent(0);
        let whole: BigInt = (scaled.low + scaled.high).abs() / 2;
        let spare = whole.to_string().len().saturating_sub(digits) as u32;
        let unit = BigInt::from(10).pow(spare);
        let text = ((whole + &unit / 2u8) / unit).to_string();
        let before = text.len() as i64 + i64::from(spare) - tens;
        let number = match before {
            -5..=0 => format!("0.{}{text}", "0".repeat(-before as usize)),
            1.. if before < text.len() as i64 => format!("{}.{}", &text[..before as usize], &text[before as usize..]),
            _ => format!("{}.{}e{}", &text[..1], &text[1..], before - 1),
        };
        if sign.is_lt() { format!("-{number}") } else { number }
    }
}
