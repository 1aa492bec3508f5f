//! Greatest common divisors of polynomials in several atoms, and the factors that they reveal.

use itertools::Itertools;
use num_bigint::BigInt;

use super::factor::Factors;
use super::modular::Image;
use super::{Atom, Monomial, Polynomial};
use crate::budget::{Budget, Exhausted};

type Spent<T> = Result<T, Exhausted>;

/// A longer factor is not searched for repeated parts.
const MOST_TERMS: usize = 200;

impl Polynomial {
    /// Without the largest term that divides it, and so with a positive first coefficient.
    pub fn primitive(&self) -> Self {
        let (monomial, value) = self.content();
        self.unscaled(&monomial, &value)
    }

    /// The primitive gcd of two polynomials that are not zero, by remainders in one atom at a time.
    pub fn gcd(&self, other: &Self, budget: &Budget) -> Spent<Self> {
        let (mut left, mut right) = (self.primitive(), other.primitive());
        let (atoms, others) = (left.atoms(), right.atoms());
        let is_shared = |atom: &Atom| atoms.contains(atom) && others.contains(atom);
        let may_occur =
            |&&atom: &&Atom| is_shared(&atom) && Image::new(&left, atom).may_meet(&Image::new(&right, atom));
        let Some(&main) = atoms.iter().find(may_occur) else { return Ok(Self::constant(1)) };
        if atoms != others {
            let parts = [&left, &right].into_iter().flat_map(|whole| whole.grouped(|atom| !is_shared(&atom)));
            return common_factor(parts.map(|part| part.1).collect(), budget);
        }
        let mut contents = Vec::new();
        for polynomial in [&mut left, &mut right] {
            contents.push(polynomial.remove_content(main, budget)?);
        }
        while right.powers().any(|power| power.0 == main) {
            (left, right) = (right.clone(), left.remainder(&right, main, budget)?.primitive());
            if right.is_zero() {
                return common_factor(contents, budget)?.times(&left, budget);
            }
            right.remove_content(main, budget)?;
        }
        common_factor(contents, budget)
    }

    /// Divides by the factor that is free of `main`, and returns it.
    fn remove_content(&mut self, main: Atom, budget: &Budget) -> Spent<Self> {
        let content = common_factor(self.coefficients(main).into_iter().map(|group| group.1).collect(), budget)?;
        *self = self.divided(&content, budget)?.expect("the content divides each coefficient");
        Ok(content)
    }

    /// The remainder in `main`, after multiplying by a power of the divisor's leading coefficient.
    pub fn remainder(&self, divisor: &Self, main: Atom, budget: &Budget) -> Spent<Self> {
        let ((degree, lead), mut rest) = (divisor.leading(main), self.clone());
        while let Some((power, top)) = Some(rest.leading(main)).filter(|top| top.0 >= degree && !rest.is_zero()) {
            let step = top.scaled(&Monomial::power(main, power - degree), &BigInt::from(-1));
            rest = rest.times(&lead, budget)?.plus(&step.times(divisor, budget)?);
        }
        Ok(rest)
    }

    /// As `factored`, but no two factors share a part, none has a repeated one, and all rational roots are out.
    pub fn fully_factored(&self, budget: &Budget) -> Spent<Factors> {
        let mut parts = self.factored(budget)?;
        let mut pending = std::mem::take(&mut parts.factors);
        while let Some((factor, exponent)) = pending.pop() {
            match factor.proper_divisor(&parts.factors, budget)? {
                Some(divisor) => {
                    let quotient = factor.divided(&divisor, budget)?.expect("it was found as a divisor");
                    pending.extend([(divisor, exponent), (quotient, exponent)]);
                }
                None => match parts.factors.iter_mut().find(|known| known.0 == factor) {
                    Some(known) => known.1 += exponent,
                    None => {
                        // A known factor that has this one as a part must be looked at again.
                        let has_it = |known: &mut (Self, u32)| matches!(known.0.divided(&factor, budget), Ok(Some(_)));
                        pending.extend(parts.factors.extract_if(.., has_it));
                        parts.factors.push((factor, exponent));
                    }
                },
            }
        }
        parts.factors.sort();
        Ok(parts)
    }

    fn proper_divisor(&self, known: &[(Self, u32)], budget: &Budget) -> Spent<Option<Self>> {
        if self.is_linear() || self.terms().len() > MOST_TERMS {
            return Ok(None);
        }
        let slopes = self.atoms().into_iter().map(|atom| self.derivative(atom));
        for other in slopes.chain(known.iter().map(|known| known.0.clone())) {
            let common = self.gcd(&other, budget)?;
            if common.terms().len() > 1 && common != *self {
                return Ok(Some(common));
            }
        }
        let Some((atom, roots)) = self.atoms().into_iter().exactly_one().ok().zip(self.rational_roots()) else {
            return Ok(None);
        };
        Ok(roots.first().map(|root| {
            Self::term(Monomial::power(atom, 1), root.denom().clone()).plus(&Self::constant(-root.numer()))
        }))
    }
}

fn common_factor(polynomials: Vec<Polynomial>, budget: &Budget) -> Spent<Polynomial> {
    let mut shortest_first = polynomials.into_iter().sorted_by_key(|polynomial| polynomial.terms().len());
    let first = shortest_first.next().expect("a polynomial that is not zero has a coefficient").primitive();
    shortest_first
        .try_fold(first, |common, next| if common.terms().len() < 2 { Ok(common) } else { common.gcd(&next, budget) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::algebra::Fraction;

    fn polynomial() -> impl Strategy<Value = Polynomial> {
        let term = ([0..3, 0..3, 0..2], -40..40i64).prop_map(|(exponents, value)| {
            let powers = (0..).zip(exponents).map(|(atom, exponent)| Monomial::power(Atom(atom), exponent));
            (powers.fold(Monomial::one(), |product, power| product.times(&power)), value.into())
        });
        prop::collection::vec(term, 2..5).prop_map(Polynomial::from_iter).prop_filter("zero", |sum| !sum.is_zero())
    }

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_fraction_is_the_same_whatever_it_was_widened_by([a, b, c] in [polynomial(), polynomial(), polynomial()]) {
            let budget = Budget::ample();
            let over = |above: &Polynomial, below: &Polynomial| {
                Fraction::from(below.clone()).reciprocal(&budget).unwrap().unwrap().times(&above.clone().into(), &budget)
            };
            let [wide_a, wide_b] = [&a, &b].map(|part| part.times(&c, &budget).unwrap());
            prop_assert_eq!(over(&wide_a, &wide_b), over(&a, &b));
        }

        #[test]
        fn a_square_is_found([a, b] in [polynomial(), polynomial()]) {
            let budget = Budget::ample();
            let whole = a.pow(2, &budget).unwrap().times(&b, &budget).unwrap();
            let Factors { constant, monomial, factors } = whole.fully_factored(&budget).unwrap();
            let product = |exponent: fn(u32) -> u32| {
                let powers = factors.iter().map(|factor| factor.0.pow(exponent(factor.1), &budget).unwrap());
                powers.fold(Polynomial::constant(1), |product, power| product.times(&power, &budget).unwrap())
            };
            prop_assert_eq!(product(|exponent| exponent).scaled(&monomial, &constant), whole);
            prop_assert!(product(|exponent| exponent / 2).divided(&a.primitive(), &budget).unwrap().is_some());
        }
    }
}
