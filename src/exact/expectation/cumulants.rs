//! The cumulants of one entry.

use itertools::Itertools;
use num_bigint::BigInt;

use crate::algebra::Fraction;
use crate::form::Form;
use crate::model::Marginal;
use crate::normal::Algebra;
use crate::{Exact, Stop};

/// The cumulants of a named law, from the first to this order.
pub(super) fn of_marginal(
    algebra: &Algebra,
    marginal: Marginal,
    arguments: &[Form],
    order: usize,
) -> Exact<Vec<Fraction>> {
    let (arguments, budget) = (arguments.iter().map(Form::scalar).collect_vec(), &algebra.budget);
    let factorial = |k: u32| (1..=k).map(BigInt::from).product::<BigInt>();
    let each = |term: &dyn Fn(u32) -> Exact<Fraction>| {
        (1..=order as u32).map(|k| budget.spend(k as usize).map(|()| term(k))?).collect::<Exact<Vec<_>>>()
    };
    let with_moments = |moment: &dyn Fn(u32) -> Exact<Fraction>| from_moments(algebra, &each(moment)?);
    match marginal {
        Marginal::Poisson => each(&|_| Ok(arguments[0].clone())),
        Marginal::Exponential => each(&|k| {
            algebra.product(&algebra.reciprocal(&arguments[0])?.pow(k, budget)?, &Fraction::integer(factorial(k - 1)))
        }),
        Marginal::ChiSquared => {
            each(&|k| algebra.product(&arguments[0], &Fraction::integer(factorial(k - 1) << (k - 1))))
        }
        Marginal::Bernoulli => with_moments(&|_| Ok(arguments[0].clone())),
        Marginal::Rademacher => with_moments(&|k| Ok(Fraction::integer(1 - k % 2))),
        Marginal::Uniform => with_moments(&|k| {
            let terms: Vec<_> = (0..=k)
                .map(|j| algebra.product(&arguments[0].pow(j, budget)?, &arguments[1].pow(k - j, budget)?))
                .try_collect()?;
            algebra.product(&Fraction::sum(terms, budget)?, &algebra.reciprocal(&Fraction::integer(k + 1))?)
        }),
    }
}

/// The cumulants of a `Noise`, and whether they take moments which the given ones leave open.
pub(super) fn of_noise(
    algebra: &Algebra,
    given: &[Form],
    unknown: &[Form],
    order: usize,
) -> Exact<(Vec<Fraction>, bool)> {
    let mut moments = from_order_zero(given);
    let relation = if moments.len() > order { None } else { vanishing_polynomial(algebra, &moments)? };
    let is_open = moments.len() <= order && relation.is_none();
    let mut unknown = unknown.iter();
    while moments.len() <= order {
        moments.push(match &relation {
            Some(monic) => {
                mean_of(algebra, &monic[..monic.len() - 1], &moments[moments.len() + 1 - monic.len()..])?.negated()
            }
            None => unknown
                .next()
                .ok_or_else(|| {
                    Stop::unsupported("the mean depends on moments of a `Noise` variable that are not given")
                })?
                .scalar(),
        });
    }
    Ok((from_moments(algebra, &moments[1..=order])?, is_open))
}

/// The mean of a polynomial whose coefficients come by rising powers.
fn mean_of(algebra: &Algebra, polynomial: &[Fraction], moments: &[Fraction]) -> Exact<Fraction> {
    let terms: Vec<_> = polynomial.iter().zip(moments).map(|(a, b)| algebra.product(a, b)).try_collect()?;
    Ok(Fraction::sum(terms, &algebra.budget)?)
}

/// A monic polynomial whose square has mean zero, by Gram–Schmidt. The variable lies on its zeros, so it gives each
/// later moment from those before.
fn vanishing_polynomial(algebra: &Algebra, moments: &[Fraction]) -> Exact<Option<Vec<Fraction>>> {
    let mut basis: Vec<(Vec<Fraction>, Fraction)> = Vec::new();
    for degree in 0..moments.len().div_ceil(2) {
        let mut monic = (0..=degree).map(|power| Fraction::integer(u8::from(power == degree))).collect_vec();
        for (lower, square) in &basis {
            let share = algebra.product(&mean_of(algebra, lower, &moments[degree..])?, &algebra.reciprocal(square)?)?;
            for (coefficient, part) in monic.iter_mut().zip(lower) {
                *coefficient = coefficient.minus(&algebra.product(&share, part)?, &algebra.budget)?;
            }
        }
        let square = mean_of(algebra, &monic, &moments[degree..])?;
        if square.is_zero() {
            let is_defined =
                monic.iter().flat_map(Fraction::divisors).all(|divisor| algebra.logic().is_not_zero(&divisor));
            return Ok(is_defined.then_some(monic));
        }
        basis.push((monic, square));
    }
    Ok(None)
}

/// m_k = Σ_j C(k-1, j-1) κ_j m_(k-j), solved for κ_k. Both start at the first order.
pub(crate) fn from_moments(algebra: &Algebra, moments: &[Fraction]) -> Exact<Vec<Fraction>> {
    let mut cumulants: Vec<Fraction> = Vec::new();
    for (k, moment) in moments.iter().enumerate() {
        let (mut terms, mut binomial) = (vec![moment.clone()], BigInt::from(1));
        for (j, cumulant) in cumulants.iter().enumerate() {
            algebra.budget.check()?;
            let weight = Fraction::integer(-&binomial);
            binomial = binomial * (k - j) / (j + 1);
            terms.push(algebra.product(&algebra.product(&weight, cumulant)?, &moments[k - 1 - j])?);
        }
        cumulants.push(algebra.without_squares(Fraction::sum(terms, &algebra.budget)?)?);
    }
    Ok(cumulants)
}

/// Whether the given moments of a `Noise` leave that of this order open.
pub(super) fn is_open(algebra: &Algebra, given: &[Form], order: usize) -> Exact<bool> {
    let moments = from_order_zero(given);
    Ok(moments.len() <= order && vanishing_polynomial(algebra, &moments)?.is_none())
}

fn from_order_zero(given: &[Form]) -> Vec<Fraction> {
    [1, 0].map(Fraction::integer).into_iter().chain(given.iter().map(Form::scalar)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::{Budget, Exhausted};
    use crate::facts::Facts;
    use crate::form::Alphabet;

    #[test]
    fn cumulants_of_a_high_order_spend_the_budget() {
        let budget = Budget::ample().with_fuel(1000);
        let algebra = Algebra::new(Alphabet::new(0, 0), Facts::new(Default::default()), budget);
        let one = Fraction::integer(1);
        let from_moments = from_moments(&algebra, &vec![one.clone(); 100]);
        for cumulants in [from_moments, of_marginal(&algebra, Marginal::ChiSquared, &[one.into()], 100)] {
            assert!(matches!(cumulants, Err(Stop::Exhausted(Exhausted::Fuel))));
        }
    }
}
