//! Bounds on `pi`, `log`, `arccos`, `Gamma` and `digamma`. Each is a series with a bound on what it leaves out.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_integer::binomial;
use num_rational::BigRational;
use num_traits::One;

use super::interval::{Interval, PRECISION};

/// Stirling's series is used from this argument on, with so many terms.
const STIRLING: (f64, usize) = (64.0, 16);
/// An argument below this is refused: shifting it up to Stirling's series would take too many steps.
const LEAST_SHIFTED: f64 = -1000.0;

static PI: LazyLock<Interval> = LazyLock::new(|| {
    let angle = |below| odd_series(&Interval::ratio(1, below), -1).expect("the series converges there");
    angle(5).doubled(4).minus(&angle(239).doubled(2))
});

static LOG_TWO: LazyLock<Interval> =
    LazyLock::new(|| odd_series(&Interval::ratio(1, 3), 1).expect("the series converges there").doubled(1));

/// `B_2k/(2 k)`, from `k = 1`.
static BERNOULLI: LazyLock<Vec<Interval>> = LazyLock::new(|| {
    let mut numbers = vec![BigRational::one()];
    for order in 1..=2 * STIRLING.1 {
        let weighted = |(at, number): (usize, &BigRational)| number * binomial(BigInt::from(order + 1), at.into());
        numbers.push(-numbers.iter().enumerate().map(weighted).sum::<BigRational>() / BigInt::from(order + 1));
    }
    (1..=STIRLING.1).map(|k| Interval::from(&(&numbers[2 * k] / BigInt::from(2 * k)))).collect()
});

/// `artanh` for the sign 1, and `arctan` for -1. Below 1/2, the rest is less than twice the next power.
fn odd_series(small: &Interval, sign: i64) -> Option<Interval> {
    (small.is_zero() || small.magnitude() < 0).then_some(())?;
    let (step, mut power, mut sum) =
        (small.times(small).times(&Interval::integer(sign)), small.clone(), Interval::default());
    for odd in (1..PRECISION).step_by(2) {
        sum = sum.plus(&power.over(&Interval::integer(odd))?);
        power = power.times(&step);
        if power.magnitude() < small.magnitude() - PRECISION {
            break;
        }
    }
    Some(sum.widened(&power.doubled(1)))
}

/// Each gives nothing unless the interval is inside the function's domain, and narrow.
impl Interval {
    pub fn pi() -> Self {
        PI.clone()
    }

    pub fn log(&self) -> Option<Self> {
        self.sign().filter(|sign| sign.is_gt())?;
        let (twos, one) = (self.magnitude(), Self::integer(1));
        let rest = self.doubled(-twos);
        let half = odd_series(&rest.minus(&one).over(&rest.plus(&one))?, 1)?;
        Some(half.doubled(1).plus(&LOG_TWO.times(&Self::integer(twos))))
    }

    /// By the tangent of a quarter of its `arcsin`.
    pub fn arccos(&self) -> Option<Self> {
        let one = Self::integer(1);
        let half = self.over(&one.plus(&one.minus(&self.times(self)).sqrt()?))?;
        let quarter = half.over(&one.plus(&one.plus(&half.times(&half)).sqrt()?))?;
        Some(PI.doubled(-1).minus(&odd_series(&quarter, -1)?.doubled(2)))
    }

    /// The arguments that are passed on the way up to Stirling's series, and the one that is reached.
    fn climb(&self) -> Option<(Vec<Self>, Self)> {
        let start = Some(self.approximate()).filter(|&start| start >= LEAST_SHIFTED)?;
        let steps = (STIRLING.0 - start).max(0.0) as i64;
        Some(((0..steps).map(|step| self.plus(&Self::integer(step))).collect(), self.plus(&Self::integer(steps))))
    }

    /// The sum of `B_2k/(2 k divisor(k) x^2k)`. For a positive `x`, its error is at most the first term that is left out.
    fn stirling(&self, divisor: impl Fn(i64) -> i64) -> Option<Self> {
        let (step, mut power) = (self.times(self).reciprocal()?, Self::integer(1));
        let terms = BERNOULLI.iter().zip(1..).map(|(number, k)| {
            power = power.times(&step);
            number.times(&power).over(&Self::integer(divisor(k)))
        });
        let mut terms: Vec<_> = terms.collect::<Option<_>>()?;
        let error = terms.pop()?;
        Some(terms.iter().fold(Self::default(), |sum, term| sum.plus(term)).widened(&error))
    }

    /// The `a` and `b` with `Gamma = a exp(b)`.
    pub(super) fn gamma_in_parts(&self) -> Option<[Self; 2]> {
        let (passed, large) = self.climb()?;
        let main = large.minus(&Self::ratio(1, 2)).times(&large.log()?).minus(&large);
        let product = passed.iter().fold(Self::integer(1), |product, factor| product.times(factor));
        Some([PI.doubled(1).sqrt()?.over(&product)?, main.plus(&large.stirling(|k| 2 * k - 1)?.times(&large))])
    }

    pub fn digamma(&self) -> Option<Self> {
        let (passed, large) = self.climb()?;
        let main = large.log()?.minus(&large.reciprocal()?.doubled(-1)).minus(&large.stirling(|_| 1)?);
        passed.iter().try_fold(main, |value, place| Some(value.minus(&place.reciprocal()?)))
    }
}
