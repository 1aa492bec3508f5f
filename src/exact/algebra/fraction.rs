//! Rational functions whose denominators are kept as lists of factors.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;

use super::modular::fingerprint;
use super::{Atom, Monomial, Polynomial};
use crate::budget::{Budget, Exhausted};

type Spent<T> = Result<T, Exhausted>;

/// `numerator / (scale · Π factor^exponent)`, with the factors as in `Factors` and `scale` positive.
/// It is in lowest terms, so equal fractions have one numerator and one scale, however the denominator is parted.
#[derive(Clone, Debug, Eq)]
pub struct Fraction {
    numerator: Polynomial,
    scale: BigInt,
    factors: Vec<(Polynomial, u32)>,
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        let same_product =
            || matches!([self, other].map(|whole| whole.denominator(&Budget::ample())), [Ok(a), Ok(b)] if a == b);
        let may_regroup = || self.factors.iter().chain(&other.factors).any(|factor| !factor.0.is_linear());
        (&self.numerator, &self.scale) == (&other.numerator, &other.scale)
            && (self.factors == other.factors || (may_regroup() && same_product()))
    }
}

/// Many fractions share a numerator, so the denominator counts too, by a value that its parting does not change.
impl Hash for Fraction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.numerator, &self.scale, fingerprint(&self.factors)).hash(state);
    }
}

impl From<Polynomial> for Fraction {
    fn from(numerator: Polynomial) -> Self {
        Self { numerator, scale: BigInt::one(), factors: Vec::new() }
    }
}

impl From<&BigRational> for Fraction {
    fn from(value: &BigRational) -> Self {
        Self { numerator: Polynomial::constant(value.numer().clone()), scale: value.denom().clone(), factors: vec![] }
    }
}

impl From<Monomial> for Fraction {
    fn from(monomial: Monomial) -> Self {
        Polynomial::term(monomial, 1).into()
    }
}

impl Fraction {
    pub fn integer(value: impl Into<BigInt>) -> Self {
        Polynomial::constant(value).into()
    }

    /// Its value, if it has no atom.
    pub fn as_rational(&self) -> Option<BigRational> {
        self.numerator
            .as_constant()
            .filter(|_| self.factors.is_empty())
            .map(|value| BigRational::new(value, self.scale.clone()))
    }

    pub fn atom(atom: Atom) -> Self {
        Polynomial::atom(atom).into()
    }

    /// The factors must be as in `Factors`, but may repeat and come in any order.
    pub fn new(numerator: Polynomial, scale: BigInt, factors: Vec<(Polynomial, u32)>, budget: &Budget) -> Spent<Self> {
        if numerator.is_zero() || (scale.is_one() && factors.is_empty()) {
            return Ok(numerator.into());
        }
        let common = numerator.gcd_with(scale.clone());
        let mut numerator = if common.is_one() { numerator } else { numerator.unscaled(&Monomial::one(), &common) };
        let mut factors = merged(factors);
        if factors.iter().any(|factor| factor.1 > 1 << 20) {
            return Err(Exhausted::Size("an exponent would exceed 1,048,576"));
        }
        let count = factors.len();
        numerator.cancel(&mut factors, budget)?;
        let mut factors = if factors.len() > count { merged(factors) } else { factors };
        factors.retain(|factor| factor.1 > 0);
        Ok(Self { numerator, scale: scale / common, factors })
    }

    pub fn numerator(&self) -> &Polynomial {
        &self.numerator
    }

    pub fn scale(&self) -> &BigInt {
        &self.scale
    }

    pub fn factors(&self) -> &[(Polynomial, u32)] {
        &self.factors
    }

    /// Another numerator over the same denominator.
    pub fn with_numerator(&self, numerator: Polynomial, budget: &Budget) -> Spent<Self> {
        Self::new(numerator, self.scale.clone(), self.factors.clone(), budget)
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn is_one(&self) -> bool {
        self.as_term().is_some_and(|(monomial, value)| monomial.is_one() && value.is_one())
    }

    /// The fraction as an integer times a monomial.
    pub fn as_term(&self) -> Option<&(Monomial, BigInt)> {
        let whole = self.factors.is_empty() && self.scale.is_one();
        self.numerator.terms().iter().exactly_one().ok().filter(|_| whole)
    }

    /// Each atom once, in order.
    pub fn atoms(&self) -> Vec<Atom> {
        let below = self.factors.iter().flat_map(|factor| factor.0.powers());
        Atom::distinct(self.numerator.powers().chain(below))
    }

    /// The atoms that are divided by, alone or inside a factor.
    pub fn divisor_atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        let below = self.factors.iter().flat_map(|factor| factor.0.powers());
        self.numerator.powers().filter(|power| power.1 < 0).chain(below).map(|power| power.0)
    }

    /// The factors of the denominator, and the atoms that have a negative power.
    pub fn divisors(&self) -> impl Iterator<Item = Polynomial> + '_ {
        let atoms = Atom::distinct(self.numerator.powers().filter(|power| power.1 < 0));
        atoms.into_iter().map(Polynomial::atom).chain(self.factors.iter().map(|factor| factor.0.clone()))
    }

    pub fn negated(&self) -> Self {
        Self { numerator: self.numerator.negated(), scale: self.scale.clone(), factors: self.factors.clone() }
    }

    pub fn sum(terms: impl IntoIterator<Item = Fraction>, budget: &Budget) -> Spent<Self> {
        let mut terms = terms.into_iter().filter(|term| !term.is_zero()).collect_vec();
        if terms.len() < 2 {
            return Ok(terms.pop().unwrap_or_else(|| Self::integer(0)));
        }
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for term in terms {
            alike.entry((term.scale, term.factors)).or_default().extend(term.numerator.into_terms());
        }
        let parts = alike.into_iter().map(|((scale, factors), terms)| Self {
            numerator: terms.into_iter().collect(),
            scale,
            factors,
        });
        let Self { numerator, scale, factors } = Self::over_one_denominator(&parts.collect_vec(), budget)?;
        Self::new(numerator, scale, factors, budget)
    }

    /// The sum, not yet in lowest terms. By halves, since widening each term to the whole denominator takes cubic time.
    fn over_one_denominator(terms: &[Self], budget: &Budget) -> Spent<Self> {
        if let [only] = terms {
            return Ok(only.clone());
        }
        let (early, late) = terms.split_at(terms.len() / 2);
        let halves = [Self::over_one_denominator(early, budget)?, Self::over_one_denominator(late, budget)?];
        let scale = halves[0].scale.lcm(&halves[1].scale);
        // Later entries replace earlier ones, so each factor keeps its highest exponent.
        let factors: BTreeMap<_, _> = halves.iter().flat_map(|half| half.factors.iter().cloned()).sorted().collect();
        let mut numerator = Polynomial::default();
        for half in halves {
            let mut widening = Polynomial::constant(&scale / half.scale);
            for (factor, exponent) in &factors {
                let has = half.factors.binary_search_by(|other| other.0.cmp(factor)).map_or(0, |at| half.factors[at].1);
                widening = if *exponent > has {
                    widening.times(&factor.pow(exponent - has, budget)?, budget)?
                } else {
                    widening
                };
            }
            let is_wide = widening.as_constant().is_some_and(|value| value.is_one());
            numerator =
                numerator.plus(&if is_wide { half.numerator } else { half.numerator.times(&widening, budget)? });
            budget.admit(2 * size_of_val(numerator.terms()))?;
        }
        Ok(Self { numerator, scale, factors: factors.into_iter().collect() })
    }

    pub fn minus(&self, other: &Self, budget: &Budget) -> Spent<Self> {
        Self::sum([self.clone(), other.negated()], budget)
    }

    pub fn times(&self, other: &Self, budget: &Budget) -> Spent<Self> {
        if self.is_one() || other.is_one() {
            return Ok(if self.is_one() { other.clone() } else { self.clone() });
        }
        let scale = match (&self.scale, &other.scale) {
            (one, scale) | (scale, one) if one.is_one() => scale.clone(),
            (a, b) => Polynomial::constant(a.clone()).times(&Polynomial::constant(b.clone()), budget)?.content().1,
        };
        let factors = self.factors.iter().chain(&other.factors).cloned().collect();
        Self::new(self.numerator.times(&other.numerator, budget)?, scale, factors, budget)
    }

    pub fn pow(&self, exponent: u32, budget: &Budget) -> Spent<Self> {
        if exponent == 1 {
            return Ok(self.clone());
        }
        let scale = Polynomial::constant(self.scale.clone()).pow(exponent, budget)?.content().1;
        let factors = self.factors.iter().map(|(factor, power)| (factor.clone(), power.saturating_mul(exponent)));
        Self::new(self.numerator.pow(exponent, budget)?, scale, factors.collect(), budget)
    }

    /// The denominator, multiplied out.
    pub fn denominator(&self, budget: &Budget) -> Spent<Polynomial> {
        let start = Polynomial::constant(self.scale.clone());
        self.factors.iter().try_fold(start, |product, (factor, e)| product.times(&factor.pow(*e, budget)?, budget))
    }

    /// Nothing for zero.
    pub fn reciprocal(&self, budget: &Budget) -> Spent<Option<Self>> {
        if self.is_zero() {
            return Ok(None);
        }
        let parts = self.numerator.factored(budget)?;
        let numerator = self.denominator(budget)?.scaled(&parts.monomial.inverse(), &parts.constant.signum());
        Self::new(numerator, parts.constant.abs(), parts.factors, budget).map(Some)
    }

    /// Replaces atoms all at once. Nothing if that divides by zero.
    pub fn substituted(&self, values: &FxHashMap<Atom, Fraction>, budget: &Budget) -> Spent<Option<Self>> {
        let touched = |polynomial: &Polynomial| polynomial.powers().any(|power| values.contains_key(&power.0));
        let (changed, kept): (Vec<_>, Vec<_>) = self.factors.iter().cloned().partition(|factor| touched(&factor.0));
        let mut below = Self::new(Polynomial::constant(1), self.scale.clone(), kept, budget)?;
        for (factor, exponent) in changed {
            let Some(value) = substitute(&factor, values, budget)? else { return Ok(None) };
            let Some(reciprocal) = value.reciprocal(budget)? else { return Ok(None) };
            below = below.times(&reciprocal.pow(exponent, budget)?, budget)?;
        }
        substitute(&self.numerator, values, budget)?.map(|above| above.times(&below, budget)).transpose()
    }

    pub fn derivative(&self, atom: Atom, budget: &Budget) -> Spent<Self> {
        let mut terms = vec![self.with_numerator(self.numerator.derivative(atom), budget)?];
        for (factor, exponent) in &self.factors {
            let slope = factor.derivative(atom).scaled(&Monomial::one(), &-BigInt::from(*exponent));
            terms.push(self.times(&Self::new(slope, BigInt::one(), vec![(factor.clone(), 1)], budget)?, budget)?);
        }
        Self::sum(terms, budget)
    }
}

fn merged(factors: Vec<(Polynomial, u32)>) -> Vec<(Polynomial, u32)> {
    let merged = factors.into_iter().sorted().coalesce(|a, b| match a.0 == b.0 {
        true => Ok((a.0, a.1.saturating_add(b.1))),
        false => Err((a, b)),
    });
    merged.collect()
}

fn substitute(polynomial: &Polynomial, values: &FxHashMap<Atom, Fraction>, budget: &Budget) -> Spent<Option<Fraction>> {
    if !polynomial.powers().any(|power| values.contains_key(&power.0)) {
        return Ok(Some(polynomial.clone().into()));
    }
    let mut powers = FxHashMap::<Atom, [Vec<Fraction>; 2]>::default();
    let (mut terms, mut pairs, mut held) = (Vec::new(), Vec::new(), 0);
    for (monomial, rest) in polynomial.grouped(|atom| values.contains_key(&atom)) {
        let mut product = Fraction::integer(1);
        for &(atom, exponent) in monomial.powers() {
            let known = &mut powers.entry(atom).or_default()[usize::from(exponent < 0)];
            if known.is_empty() {
                let value = &values[&atom];
                let base = if exponent < 0 { value.reciprocal(budget)? } else { Some(value.clone()) };
                let Some(base) = base else { return Ok(None) };
                known.push(base);
            }
            while known.len() < exponent.unsigned_abs() as usize {
                known.push(known[known.len() - 1].times(&known[0], budget)?);
                held += known[known.len() - 1].numerator.bytes();
                budget.admit(held)?;
            }
            product = product.times(&known[exponent.unsigned_abs() as usize - 1], budget)?;
        }
        if product.scale.is_one() && product.factors.is_empty() {
            held += size_of_val(product.numerator.terms());
            pairs.push((product.numerator, rest));
        } else {
            let term = product.times(&rest.into(), budget)?;
            held += size_of_val(term.numerator.terms());
            terms.push(term);
        }
        budget.admit(2 * held)?;
    }
    terms.push(Polynomial::sum_of_products(&pairs, budget)?.into());
    Fraction::sum(terms, budget).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shifted(by: i64) -> Fraction {
        Polynomial::atom(Atom(0)).plus(&Polynomial::constant(by)).into()
    }

    #[test]
    fn partial_fractions_add_up_and_cancel() {
        let budget = Budget::ample();
        let inverse = |value: Fraction| value.reciprocal(&budget).unwrap().unwrap();
        let difference = inverse(shifted(-1)).minus(&inverse(shifted(1)), &budget).unwrap();
        let product = shifted(-1).times(&shifted(1), &budget).unwrap();
        assert_eq!(difference.times(&product, &budget).unwrap(), Fraction::integer(2));
        let at = |value| FxHashMap::from_iter([(Atom(0), Fraction::integer(value))]);
        assert_eq!(difference.substituted(&at(3), &budget).unwrap(), Some(inverse(Fraction::integer(4))));
        assert_eq!(difference.substituted(&at(1), &budget).unwrap(), None);
    }

    #[test]
    fn a_power_past_the_limit_is_refused() {
        assert!(matches!(Fraction::integer(7).pow(u32::MAX, &Budget::ample()), Err(Exhausted::Size(_))));
    }
}
