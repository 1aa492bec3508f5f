//! The evaluator's numbers. Each knows how much is certain of it: whether it is zero, and its sign.

use std::cmp::Ordering;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedMul};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::gap::{Found, Gap};
use super::interval::Interval;
use super::residue::Residue;
use super::series::Series;

#[derive(Clone, Debug)]
pub enum Number {
    /// A number that is certainly zero is always this.
    Rational(Ratio<i128>),
    /// It depends on a generic value, and so has no sign.
    Residue(Residue),
    Interval(Interval),
    /// Two real numbers that are no series. The second, the imaginary part, is not zero.
    Complex(Rc<[Number; 2]>),
    /// It depends on the variable of a binder.
    Series(Rc<Series>),
}

impl Number {
    pub const ZERO: Self = Self::whole(0);
    pub const ONE: Self = Self::whole(1);

    pub const fn whole(value: i128) -> Self {
        Self::Rational(Ratio::new_raw(value, 1))
    }

    pub fn fraction(numerator: i128, denominator: i128) -> Self {
        Self::Rational(Ratio::new(numerator, denominator))
    }

    pub fn complex(re: Self, im: Self) -> Self {
        if im.is_zero() { re } else { Self::Complex(Rc::new([re, im])) }
    }

    pub fn imaginary_unit() -> Self {
        Self::complex(Self::ZERO, Self::ONE)
    }

    fn parts(&self) -> [Self; 2] {
        if let Self::Complex(parts) = self { (**parts).clone() } else { [self.clone(), Self::ZERO] }
    }

    pub fn conjugate(&self) -> Self {
        match self {
            Self::Complex(parts) => Self::complex(parts[0].clone(), -parts[1].clone()),
            Self::Series(series) => series.conjugate(),
            _ => self.clone(),
        }
    }

    pub fn generic(rng: &mut impl Rng) -> Self {
        Residue::generic(rng).into()
    }

    /// A generic value that depends on the key alone.
    pub fn generic_for(key: usize) -> Self {
        Self::generic(&mut Xoshiro256PlusPlus::seed_from_u64(key as u64))
    }

    pub fn as_integer(&self) -> Option<i128> {
        match self {
            Self::Rational(value) if *value.denom() == 1 => Some(*value.numer()),
            _ => None,
        }
    }

    /// That of the innermost binder on which it depends, or 0.
    pub fn level(&self) -> usize {
        if let Self::Series(series) = self { series.level } else { 0 }
    }

    pub fn is_zero(&self) -> bool {
        self.as_integer() == Some(0)
    }

    /// A number may be neither certainly zero nor certainly not.
    pub fn is_nonzero(&self) -> bool {
        match self {
            Self::Interval(interval) => interval.sign().is_some(),
            Self::Complex(parts) => parts.iter().any(Self::is_nonzero),
            Self::Series(series) => series.is_nonzero(),
            _ => !self.is_zero(),
        }
    }

    pub fn sign(&self) -> Found<Ordering> {
        match self {
            Self::Rational(value) => Ok(value.numer().cmp(&0)),
            Self::Complex(parts) if parts[1].is_nonzero() => Err(Gap::Missing),
            Self::Residue(_) | Self::Complex(_) => Err(Gap::Beyond),
            Self::Interval(interval) => interval.sign().ok_or(Gap::Beyond),
            Self::Series(series) => series.leading()?.sign(),
        }
    }

    pub fn reciprocal(&self) -> Found<Self> {
        match self {
            _ if self.is_zero() => Err(Gap::Pole),
            _ if !self.is_nonzero() => Err(Gap::Beyond),
            Self::Rational(value) => Ok(Self::Rational(value.recip())),
            Self::Residue(residue) => Ok(residue.reciprocal().into()),
            Self::Interval(interval) => Ok(Self::Interval(interval.reciprocal())),
            // The prime of the residues is 3 modulo 4, so a sum of two squares is no multiple of it either.
            Self::Complex(parts) => {
                Ok(self.conjugate()
                    * parts.iter().map(|part| part.clone() * part.clone()).sum::<Self>().reciprocal()?)
            }
            Self::Series(series) => series.reciprocal(),
        }
    }

    pub fn root(&self) -> Found<Self> {
        let is_square = |whole: &i128| whole.isqrt().pow(2) == *whole;
        match self {
            _ if self.sign()? == Ordering::Less => Err(Gap::Missing),
            Self::Rational(value) if is_square(value.numer()) && is_square(value.denom()) => {
                Ok(Self::fraction(value.numer().isqrt(), value.denom().isqrt()))
            }
            Self::Series(series) => series.root(),
            _ => Ok(Self::Interval(self.enclosure().root())),
        }
    }

    fn residue(&self) -> Option<Residue> {
        match self {
            Self::Rational(value) => Some(Residue::from(*value.numer()) * Residue::from(*value.denom()).reciprocal()),
            Self::Residue(residue) => Some(*residue),
            _ => None,
        }
    }

    pub fn enclosure(&self) -> Interval {
        match self {
            Self::Rational(value) => Interval::of_fraction(*value.numer(), *value.denom()),
            Self::Interval(interval) => *interval,
            _ => Interval::ALL,
        }
    }

    /// In the most exact kind of number that can hold both.
    fn combine(&self, other: &Self, operation: &Operation) -> Self {
        if let Some(whole) = self.as_integer().zip(other.as_integer()).and_then(|(a, b)| (operation.whole)(a, b)) {
            return Self::whole(whole);
        }
        let exact = match (self, other) {
            (Self::Rational(a), Self::Rational(b)) => (operation.rational)(a, b).map(Self::Rational),
            (Self::Series(_), _) | (_, Self::Series(_)) => {
                let level = self.level().max(other.level());
                Some((operation.series)(&Series::of(self, level), &Series::of(other, level)))
            }
            (Self::Complex(_), _) | (_, Self::Complex(_)) => Some((operation.complex)(self.parts(), other.parts())),
            _ => self.residue().zip(other.residue()).map(|(a, b)| (operation.residue)(a, b).into()),
        };
        exact.unwrap_or_else(|| Self::Interval((operation.interval)(self.enclosure(), other.enclosure())))
    }
}

type Rational = Ratio<i128>;

/// Most fractions are short, and a division of 128 bits is slow.
fn in_64_bits(a: &Rational, b: &Rational, operation: fn(Ratio<i64>, Ratio<i64>) -> Ratio<i64>) -> Option<Rational> {
    let short = |part: &i128| (part.unsigned_abs() < 1 << 31).then_some(*part as i64);
    let narrow = |value: &Rational| Some(Ratio::new_raw(short(value.numer())?, short(value.denom())?));
    let (numerator, denominator) = operation(narrow(a)?, narrow(b)?).into_raw();
    Some(Ratio::new_raw(numerator.into(), denominator.into()))
}

/// One operation, on each kind of number.
struct Operation {
    whole: fn(i128, i128) -> Option<i128>,
    rational: fn(&Rational, &Rational) -> Option<Rational>,
    residue: fn(Residue, Residue) -> Residue,
    interval: fn(Interval, Interval) -> Interval,
    complex: fn([Number; 2], [Number; 2]) -> Number,
    series: fn(&Series, &Series) -> Number,
}

const ADDITION: Operation = Operation {
    whole: i128::checked_add,
    rational: |a, b| in_64_bits(a, b, Ratio::add).or_else(|| a.checked_add(b)),
    residue: Residue::add,
    interval: Interval::plus,
    complex: |[a, b], [c, d]| Number::complex(a + c, b + d),
    series: Series::plus,
};

const MULTIPLICATION: Operation = Operation {
    whole: i128::checked_mul,
    rational: |a, b| in_64_bits(a, b, Ratio::mul).or_else(|| a.checked_mul(b)),
    residue: Residue::mul,
    interval: Interval::times,
    complex: |[a, b], [c, d]| Number::complex(a.clone() * c.clone() - b.clone() * d.clone(), a * d + b * c),
    series: Series::times,
};

impl From<Residue> for Number {
    fn from(residue: Residue) -> Self {
        if residue == Residue::ZERO { Self::ZERO } else { Self::Residue(residue) }
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self::whole(value as i128)
    }
}

impl Add for Number {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match () {
            _ if self.is_zero() => other,
            _ if other.is_zero() => self,
            _ => self.combine(&other, &ADDITION),
        }
    }
}

impl Mul for Number {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match (self.as_integer(), other.as_integer()) {
            (Some(0), _) | (_, Some(1)) => self,
            (_, Some(0)) | (Some(1), _) => other,
            _ => self.combine(&other, &MULTIPLICATION),
        }
    }
}

impl Neg for Number {
    type Output = Self;
    fn neg(self) -> Self {
        self * Self::whole(-1)
    }
}

impl Sub for Number {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Sum for Number {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Number {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rational(value) => write!(out, "{value}"),
            Self::Interval(interval) => write!(out, "{interval:.6?}"),
            Self::Complex(parts) => write!(out, "({} + {} i)", parts[0], parts[1]),
            _ => write!(out, "generic"),
        }
    }
}
