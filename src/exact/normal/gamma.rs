//! `Gamma` and `digamma`: their values at whole and half-whole numbers, and the step from one argument to the next.

use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};

use super::function::opaque;
use super::{Algebra, applied, factorial, logarithm, pi, root_of, scalar_power};
use crate::algebra::Fraction;
use crate::budget::Exhausted;
use crate::domain::Size;
use crate::model::{Function, Property};
use crate::{Exact, Stop};

const LONGEST_SHIFT: u64 = 4096;

pub fn gamma(algebra: &mut Algebra, argument: &Fraction) -> Exact<Fraction> {
    if let Some(number) = argument.as_rational() {
        return of_number(algebra, Function::Gamma, &number);
    }
    let twice = algebra.times_ratio(argument, 2, 1)?;
    let size = algebra.alphabet.as_size(twice.numerator()).filter(|size| algebra.alphabet.size(size) == twice);
    match size.map(|twice| (twice.halved(), (&twice + -1).halved())) {
        Some((Some(whole), _)) if algebra.logic().is_at_least(&whole, &Size::one()) => {
            factorial(algebra, &(&whole + -1), 1)
        }
        // At `k + 1/2` it is `(2 k - 1)!! sqrt(pi)/2^k`.
        Some((_, Some(below))) if algebra.logic().is_at_least(&below, &Size::default()) => {
            let odd = factorial(algebra, &(&(&below * 2) + -1), 2)?;
            let (twos, root) = (scalar_power(algebra, &Fraction::integer(2), &-&below)?, root_of_pi(algebra)?);
            algebra.product(&algebra.product(&odd, &twos)?, &root)
        }
        _ => opaque(algebra, Function::Gamma, argument, Property::Positive),
    }
}

/// Euler's constant is `-digamma(1)`.
pub fn digamma(algebra: &mut Algebra, argument: &Fraction) -> Exact<Fraction> {
    match argument.as_rational() {
        Some(number) => of_number(algebra, Function::Digamma, &number),
        None => opaque(algebra, Function::Digamma, argument, Property::General),
    }
}

pub fn root_of_pi(algebra: &mut Algebra) -> Exact<Fraction> {
    let pi = pi(algebra);
    Ok(root_of(algebra, &pi)?.scalar())
}

/// The value at a number, by steps from an argument in `(0, 1]`. The number may be negative.
fn of_number(algebra: &mut Algebra, function: Function, number: &BigRational) -> Exact<Fraction> {
    if number.is_integer() && !number.is_positive() {
        return Err(Stop::DivisionByZero);
    }
    let steps = number.ceil() - BigRational::one();
    let start = number - &steps;
    let (is_half, base) = (*start.denom() == 2.into(), Fraction::from(&start));
    let value = match function {
        Function::Gamma if start.is_one() => Fraction::integer(1),
        Function::Gamma if is_half => root_of_pi(algebra)?,
        Function::Gamma => opaque(algebra, function, &base, Property::Positive)?,
        _ if is_half => {
            let (at_one, four) = (digamma(algebra, &Fraction::integer(1))?, logarithm(algebra, &Fraction::integer(4))?);
            at_one.minus(&four, &algebra.budget)?
        }
        _ => opaque(algebra, function, &base, Property::General)?,
    };
    stepped(algebra, function, &base, value, steps.to_integer().to_i64().unwrap_or(i64::MAX))
}

/// The function at `start + steps`, in terms of its value at `start`. Neither is a pole.
pub fn shifted(algebra: &mut Algebra, function: Function, start: &Fraction, steps: i64) -> Exact<Fraction> {
    let value = applied(algebra, function, &start.clone().into())?.scalar();
    stepped(algebra, function, start, value, steps)
}

/// The same, given that value.
pub fn stepped(
    algebra: &Algebra,
    function: Function,
    start: &Fraction,
    value: Fraction,
    steps: i64,
) -> Exact<Fraction> {
    if steps.unsigned_abs() > LONGEST_SHIFT {
        return Err(Exhausted::Size("`Gamma` or `digamma` would be shifted by more than 4,096").into());
    }
    (steps.min(0)..steps.max(0)).try_fold(value, |value, step| {
        let place = algebra.total([start.clone(), Fraction::integer(step)])?;
        match (function, steps > 0) {
            (Function::Gamma, true) => algebra.product(&value, &place),
            (Function::Gamma, false) => algebra.product(&value, &algebra.reciprocal(&place)?),
            _ => algebra.total([value, algebra.times_ratio(&algebra.reciprocal(&place)?, steps.signum(), 1)?]),
        }
    })
}
