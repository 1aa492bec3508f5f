//! Printing sums of factored coefficients.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::Printer;
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::facts::Sign;
use crate::notation::Formula;

/// Reading the clock costs a good part of what a term does.
const TERMS_PER_CHECK: usize = 32;

/// `constant · monomial · Π sum^exponent`, with exponents of either sign.
#[derive(Clone, PartialEq)]
pub(super) struct Factored {
    constant: BigRational,
    monomial: Monomial,
    sums: BTreeMap<Polynomial, i32>,
}

/// The exponent nearer to zero, if both are on the same side of it.
fn shared(a: i32, b: i32) -> i32 {
    if a.signum() == b.signum() { a.signum() * a.abs().min(b.abs()) } else { 0 }
}

impl Factored {
    fn is_one(&self) -> bool {
        self.constant.is_one() && self.monomial.is_one() && self.sums.is_empty()
    }

    /// What both have, above the line and below it.
    fn common(self, other: &Self) -> Self {
        if self.is_one() {
            return self;
        }
        let gcd = |part: fn(&BigRational) -> &BigInt| match part(&self.constant) {
            value if value.is_one() => BigInt::one(),
            value => value.gcd(part(&other.constant)),
        };
        let sign = if self.constant.is_negative() && other.constant.is_negative() { -1 } else { 1 };
        let constant = BigRational::new_raw(gcd(BigRational::numer) * sign, gcd(BigRational::denom));
        let powers = self
            .monomial
            .powers()
            .iter()
            .map(|&(atom, e)| Monomial::power(atom, shared(e, other.monomial.exponent(atom))));
        let sums =
            self.sums.iter().map(|(sum, &e)| (sum.clone(), shared(e, other.sums.get(sum).copied().unwrap_or(0))));
        let monomial = powers.fold(Monomial::one(), |product, power| product.times(&power));
        Self { constant, monomial, sums: sums.filter(|sum| sum.1 != 0).collect() }
    }

    fn over(mut self, common: &Self) -> Self {
        if !common.constant.is_one() {
            self.constant /= &common.constant;
        }
        if !common.is_one() {
            self.monomial = self.monomial.over(&common.monomial);
            common.sums.iter().for_each(|(sum, exponent)| *self.sums.entry(sum.clone()).or_default() -= exponent);
            self.sums.retain(|_, exponent| *exponent != 0);
        }
        self
    }
}

pub(super) fn power(base: Formula, halves: i64) -> Formula {
    if halves == 2 { base } else { Formula::Power { base: Box::new(base), halves } }
}

pub(super) fn product(mut factors: Vec<Formula>) -> Formula {
    match factors.len() {
        0 => Formula::Integer(1u8.into()),
        1 => factors.remove(0),
        _ => Formula::Product(factors),
    }
}

pub(super) fn signed(negative: bool, formula: Formula) -> Formula {
    if negative { Formula::Negate(Box::new(formula)) } else { formula }
}

fn number(value: &BigInt) -> Option<Formula> {
    Some(value.magnitude()).filter(|magnitude| !magnitude.is_one()).map(|magnitude| Formula::Integer(magnitude.clone()))
}

/// A sum that starts with a positive term if it has one.
pub(super) fn sum(mut terms: Vec<Formula>) -> Formula {
    if let Some(at) = terms.iter().position(|term| !matches!(term, Formula::Negate(_))) {
        terms[..=at].rotate_right(1);
    }
    Formula::Add(terms)
}

/// A printed coefficient: its factors above the line and below it.
pub(super) struct Lead {
    pub negative: bool,
    pub above: Vec<Formula>,
    pub below: Vec<Formula>,
}

impl Lead {
    pub fn times(&self, factors: Vec<Formula>) -> Formula {
        let after_above = |mut factors: Vec<_>| {
            match &self.above[..] {
                [] => {}
                [only] => factors.insert(0, only.clone()),
                several => factors = several.iter().cloned().chain(factors).collect(),
            }
            product(factors)
        };
        let over = |above| Formula::Divide(Box::new(above), Box::new(product(self.below.clone())));
        let formula = if self.below.is_empty() {
            after_above(factors)
        } else if self.above.is_empty() || matches!(factors[..], [] | [Formula::Add(_)]) {
            over(after_above(factors))
        } else {
            product([over(after_above(Vec::new()))].into_iter().chain(factors).collect())
        };
        signed(self.negative, formula)
    }
}

impl Printer<'_> {
    pub(super) fn factored(&self, scalar: &Fraction) -> Exact<Factored> {
        let parts = scalar.numerator().factored(&self.algebra.budget)?;
        let above = parts.factors.into_iter().map(|(sum, exponent)| (sum, exponent as i32));
        let (mut constant, mut sums) = (BigRational::new_raw(parts.constant, scalar.scale().clone()), BTreeMap::new());
        for (mut sum, exponent) in above.chain(scalar.factors().iter().map(|(sum, e)| (sum.clone(), -(*e as i32)))) {
            if self.reads_better_negated(&sum) {
                (sum, constant) = (sum.negated(), if exponent % 2 == 0 { constant } else { -constant });
            }
            *sums.entry(sum).or_default() += exponent;
        }
        Ok(Factored { constant, monomial: parts.monomial, sums })
    }

    /// A factor is written so that it is positive on the range, or else so that its first term is.
    fn reads_better_negated(&self, sum: &Polynomial) -> bool {
        let linear = sum.is_linear() && !sum.terms().iter().map(|term| term.1.sign()).all_equal();
        let evident = |sum: Polynomial| linear && self.algebra.logic().sign(&sum.into()) != Sign::Unknown;
        let first = sum.terms().iter().min_by_key(|term| self.rank(&term.0));
        evident(sum.negated()) || (first.is_some_and(|term| term.1.is_negative()) && !evident(sum.clone()))
    }

    /// Scalars by rising degree, then dimensions by falling degree, the later declared first.
    pub(super) fn rank(&self, monomial: &Monomial) -> impl Ord + use<> {
        let (dims, others) = monomial.split(|atom| self.algebra.alphabet.word(atom).is_empty());
        let late_first = Reverse(dims.powers().iter().rev().copied().collect_vec());
        (others.degree(), Reverse(others), Reverse(dims.degree()), late_first)
    }

    /// The sum of terms, each given by the position of its coefficient and by the factors after that.
    pub(super) fn combined(
        &self,
        coefficients: Vec<Factored>,
        mut terms: impl ExactSizeIterator<Item = Exact<(usize, Vec<Formula>)>>,
    ) -> Exact<Formula> {
        if terms.len() < 2 {
            let only = terms.next().transpose()?;
            return only.map_or(Ok(Formula::Integer(Zero::zero())), |only| self.term(&coefficients[only.0], only.1));
        }
        let common = coefficients.iter().fold(coefficients[0].clone(), Factored::common);
        let coefficients = coefficients.into_iter().map(|whole| whole.over(&common)).collect_vec();
        let leads: Vec<_> = coefficients.iter().map(|reduced| self.lead(reduced)).try_collect()?;
        let (mut written, mut terms) = (Vec::with_capacity(terms.len()), terms.peekable());
        while let Some((at, mut factors)) = terms.next().transpose()? {
            if written.len() % TERMS_PER_CHECK == 0 {
                self.algebra.budget.check()?;
            }
            // Neighbours share a coefficient that is long enough to be worth it.
            if !coefficients[at].sums.is_empty() {
                let is_alike = |next: usize| coefficients[next] == coefficients[at];
                let alike = terms.peeking_take_while(|next| next.as_ref().is_ok_and(|next| is_alike(next.0)));
                let alike = alike.flatten().map(|next| product(next.1)).collect_vec();
                if !alike.is_empty() {
                    factors = vec![Formula::Add([product(factors)].into_iter().chain(alike).collect())];
                }
            }
            written.push(leads[at].times(factors));
        }
        let sum = sum(written);
        if common.is_one() { Ok(sum) } else { self.term(&common, vec![sum]) }
    }

    pub(super) fn term(&self, coefficient: &Factored, factors: Vec<Formula>) -> Exact<Formula> {
        Ok(self.lead(coefficient)?.times(factors))
    }

    fn lead(&self, coefficient: &Factored) -> Exact<Lead> {
        self.algebra.budget.check()?;
        let turned = self.without_minus(coefficient);
        let coefficient = turned.as_ref().unwrap_or(coefficient);
        Ok(Lead {
            negative: coefficient.constant.is_negative(),
            above: self.side(coefficient, coefficient.constant.numer(), 1)?,
            below: self.side(coefficient, coefficient.constant.denom(), -1)?,
        })
    }

    /// Puts a minus sign into a difference whose sign is not known anyway.
    fn without_minus(&self, coefficient: &Factored) -> Option<Factored> {
        let is_open = |sum: &Polynomial| {
            !sum.terms().iter().map(|term| term.1.sign()).all_equal()
                && (!sum.is_linear() || self.algebra.logic().sign(&sum.clone().into()) == Sign::Unknown)
        };
        let mut odd = coefficient.sums.iter().filter(|sum| coefficient.constant.is_negative() && sum.1 % 2 != 0);
        let (sum, &exponent) = odd.find(|sum| is_open(sum.0))?;
        let mut turned = Factored { constant: -&coefficient.constant, ..coefficient.clone() };
        turned.sums.remove(sum);
        *turned.sums.entry(sum.negated()).or_default() += exponent;
        Some(turned)
    }

    /// The factors above the line or below it: the number, the atoms, then the sums from the simplest.
    fn side(&self, coefficient: &Factored, constant: &BigInt, sign: i32) -> Exact<Vec<Formula>> {
        let half = coefficient.monomial.part(|atom| coefficient.monomial.exponent(atom).signum() == sign);
        let mut factors = Vec::from_iter(number(constant));
        factors.extend(self.powers(&if sign < 0 { half.inverse() } else { half })?);
        let sums = coefficient.sums.iter().filter(|sum| sum.1.signum() == sign);
        let simplest = |sum: &Polynomial| {
            (
                !sum.is_linear(),
                sum.atoms(),
                sum.terms().last().filter(|t| t.0.is_one()).map_or(BigInt::ZERO, |t| t.1.abs()),
            )
        };
        for (sum, exponent) in sums.sorted_by_cached_key(|sum| simplest(sum.0)) {
            factors.push(power(self.polynomial(sum)?, 2 * i64::from(exponent.abs())));
        }
        Ok(factors)
    }

    /// Collected by its traces if it has any, else by its scalars, else written out.
    fn polynomial(&self, polynomial: &Polynomial) -> Exact<Formula> {
        let is_dim = |atom: Atom| self.algebra.alphabet.word(atom).is_empty();
        let has_traces = polynomial.powers().any(|power| !self.is_parameter(power.0));
        let groups = polynomial.grouped(|atom| if has_traces { !self.is_parameter(atom) } else { !is_dim(atom) });
        let mut terms = Vec::new();
        if groups.len() == 1 || polynomial.is_linear() && !has_traces {
            for (monomial, value) in polynomial.terms().iter().sorted_by_cached_key(|term| self.rank(&term.0)) {
                let factors = number(value).into_iter().chain(self.powers(monomial)?).collect();
                terms.push(signed(value.is_negative(), product(factors)));
            }
            return Ok(sum(terms));
        }
        for (monomial, rest) in groups.into_iter().sorted_by_cached_key(|group| self.rank(&group.0)) {
            match self.term(&self.factored(&rest.into())?, self.powers(&monomial)?)? {
                Formula::Add(inner) => terms.extend(inner),
                term => terms.push(term),
            }
        }
        Ok(sum(terms))
    }
}
