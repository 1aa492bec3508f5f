//! Pulls out the factors that a person would: the content, and linear factors with small coefficients.

use itertools::Itertools;
use num_bigint::BigInt;

use super::modular::{Image, arbitrary, residue};
use super::{Atom, Monomial, Polynomial};
use crate::budget::{Budget, Exhausted};

/// The search grows with the number of atoms and the degree, and is skipped past these.
const MOST_ATOMS: usize = 6;
const HIGHEST_DEGREE: usize = 256;

/// `constant · monomial · Π factor^exponent`. Each factor has several terms, no content and a
/// positive first coefficient. One of them may be neither linear nor irreducible.
#[derive(Clone, Debug)]
pub struct Factors {
    pub constant: BigInt,
    pub monomial: Monomial,
    pub factors: Vec<(Polynomial, u32)>,
}

impl Polynomial {
    /// Factors a polynomial that is not zero.
    pub fn factored(&self, budget: &Budget) -> Result<Factors, Exhausted> {
        if let [(monomial, constant)] = self.terms() {
            return Ok(Factors { constant: constant.clone(), monomial: monomial.clone(), factors: Vec::new() });
        }
        let (monomial, constant) = self.content();
        let mut rest = self.unscaled(&monomial, &constant);
        if rest.is_linear() {
            return Ok(Factors { constant, monomial, factors: vec![(rest, 1)] });
        }
        let mut found = Vec::new();
        let atoms = rest.atoms();
        for (at, &main) in atoms.iter().enumerate().take_while(|_| atoms.len() <= MOST_ATOMS) {
            for candidate in candidates(&rest, main, &atoms[at + 1..]) {
                while let Some(quotient) = rest.divided(&candidate, budget)? {
                    found.push(candidate.clone());
                    rest = quotient;
                }
            }
        }
        found.extend(Some(rest).filter(|rest| rest.terms().len() > 1));
        let factors = found.into_iter().sorted().dedup_with_count().map(|(count, factor)| (factor, count as u32));
        Ok(Factors { constant, monomial, factors: factors.collect() })
    }

    pub fn is_linear(&self) -> bool {
        self.terms().iter().all(|term| matches!(term.0.powers(), [] | [(_, 1)]))
    }

    /// Divides by all that it shares with the factors, whose exponents are lowered. A factor may fall into two.
    pub(super) fn cancel(&mut self, factors: &mut Vec<(Polynomial, u32)>, budget: &Budget) -> Result<(), Exhausted> {
        let (mut images, mut at) = (rustc_hash::FxHashMap::default(), 0);
        while at < factors.len() && self.terms().len() > 1 {
            let (factor, exponent) = &mut factors[at];
            let (main, _) = factor.powers().next().expect("a factor has several terms");
            let (image, below) =
                (images.entry(main).or_insert_with(|| Image::new(self, main)), Image::new(factor, main));
            let possible = *exponent > 0 && image.may_be_multiple_of(&below);
            if let Some(quotient) = possible.then(|| self.divided(factor, budget)).transpose()?.flatten() {
                (*self, *exponent) = (quotient, *exponent - 1);
                images.clear();
                continue;
            }
            at += 1;
            // Where a power of the main atom has one term as its coefficient, each part of the factor has that atom.
            let is_whole = || factor.coefficients(main).iter().any(|group| group.1.terms().len() == 1);
            if *exponent == 0 || factor.is_linear() || (!image.may_meet(&below) && is_whole()) {
                continue;
            }
            let common = self.gcd(factor, budget)?;
            if common.terms().len() > 1 {
                let parts = [factor.divided(&common, budget)?.expect("a gcd divides"), common];
                let exponent = std::mem::take(exponent);
                factors.extend(parts.map(|part| (part, exponent)));
            }
        }
        Ok(())
    }
}

/// The small linear forms, led by `main`, that divide the polynomial's image.
fn candidates(polynomial: &Polynomial, main: Atom, others: &[Atom]) -> Vec<Polynomial> {
    let image = Image::new(polynomial, main);
    if polynomial.is_linear() || !(1..=HIGHEST_DEGREE).contains(&image.degree()) {
        return Vec::new();
    }
    let reach = 2 * image.degree() as i64 + 12;
    let mut found = Vec::new();
    for (slope, tilt) in (1..=3).cartesian_product(tilts(others)) {
        let base: i64 = tilt.iter().map(|&(atom, c)| c * arbitrary(atom)).sum();
        for offset in (-reach..=reach).filter(|offset| image.has_factor(slope, residue(base + offset))) {
            let terms = tilt.iter().copied().chain([(main, slope as i64)]);
            let terms = terms.map(|(atom, c)| (Monomial::power(atom, 1), c.into()));
            found.push(terms.chain([(Monomial::one(), offset.into())]).collect::<Polynomial>());
        }
    }
    found.retain(|linear| linear.content() == (Monomial::one(), 1.into()));
    found
}

/// Coefficients for the other atoms: up to three of ±1, or one of ±2.
fn tilts(others: &[Atom]) -> Vec<Vec<(Atom, i64)>> {
    let subsets = others.iter().powerset().take_while(|subset| subset.len() <= 3);
    let units = subsets.flat_map(|subset| subset.into_iter().map(|&a| [(a, 1), (a, -1)]).multi_cartesian_product());
    units.chain(others.iter().flat_map(|&atom| [vec![(atom, 2)], vec![(atom, -2)]])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linear(a: i64, b: i64, c: i64) -> Polynomial {
        let term = |atom, value: i64| (Monomial::power(Atom(atom), 1), value.into());
        [term(0, a), term(1, b), (Monomial::one(), c.into())].into_iter().collect()
    }

    #[test]
    fn finds_repeated_linear_factors_and_keeps_the_rest() {
        let budget = Budget::ample();
        let rest = linear(1, 0, 0).times(&linear(0, 1, 0), &budget).unwrap().plus(&Polynomial::constant(4));
        let parts = [linear(-2, 2, 6), linear(1, -1, -3), linear(0, 2, 1), linear(0, 1, 0), rest.clone()];
        let product = parts.iter().fold(Polynomial::constant(1), |p, q| p.times(q, &budget).unwrap());
        let found = product.factored(&budget).unwrap();
        assert_eq!((found.constant, found.monomial), ((-2).into(), Monomial::power(Atom(1), 1)));
        let expected = [(linear(1, -1, -3), 2), (linear(0, 2, 1), 1), (rest, 1)];
        assert_eq!(found.factors, expected.into_iter().sorted().collect_vec());
    }
}
