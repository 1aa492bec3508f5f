//! Enclosures, rounded outwards, of irrational numbers and of fractions that are too long.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub struct Interval(f64, f64);

impl Interval {
    pub const ALL: Self = Self(f64::NEG_INFINITY, f64::INFINITY);

    pub fn around(ends: &[f64]) -> Self {
        if !ends.iter().all(|end| end.is_finite()) {
            return Self::ALL;
        }
        let extreme = |choose: fn(f64, f64) -> f64| ends.iter().copied().fold(ends[0], choose);
        Self(extreme(f64::min).next_down(), extreme(f64::max).next_up())
    }

    pub fn near(centre: f64, radius: f64) -> Self {
        Self::around(&[centre - radius, centre + radius])
    }

    /// Under a rising or falling function that is good to a few units in the last place.
    pub fn monotone(self, function: fn(f64) -> f64) -> Self {
        Self::around(&[function(self.0), function(self.1)]).times(Self::near(1.0, 4.0 * f64::EPSILON))
    }

    pub fn centre(self) -> f64 {
        f64::midpoint(self.0, self.1)
    }

    /// Whether it is zero to eight places.
    pub fn is_tiny(self) -> bool {
        self.0.abs().max(self.1.abs()) < 1e-8
    }

    pub fn of_fraction(numerator: i128, denominator: i128) -> Self {
        Self::around(&[numerator as f64]).times(Self::around(&[denominator as f64]).reciprocal())
    }

    /// Nothing if it contains zero.
    pub fn sign(self) -> Option<Ordering> {
        (self.0 > 0.0 || self.1 < 0.0).then(|| self.0.total_cmp(&0.0))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::around(&[self.0 + other.0, self.1 + other.1])
    }

    pub fn times(self, other: Self) -> Self {
        Self::around(&[self.0 * other.0, self.0 * other.1, self.1 * other.0, self.1 * other.1])
    }

    /// Of an interval that does not contain zero.
    pub fn reciprocal(self) -> Self {
        Self::around(&[self.0.recip(), self.1.recip()])
    }

    pub fn root(self) -> Self {
        Self::around(&[self.0.sqrt(), self.1.sqrt()])
    }
}
