//! A product that is still being put together, and how long a formula looks.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed};

use super::added;
use crate::algebra::Monomial;
use crate::closed_form::coefficient::{Lead, power, product};
use crate::notation::Formula;

#[derive(Clone)]
pub(super) struct Term {
    pub number: BigRational,
    /// Its atoms of the alphabet, which the factors below hold too.
    pub monomial: Monomial,
    /// Scalars and dimensions, and what is made of them.
    pub above: Vec<Formula>,
    pub below: Vec<Formula>,
    /// The other scalar factors.
    pub traces: Vec<Formula>,
    pub matrices: Vec<Formula>,
}

/// Where in a product a factor stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sort {
    Parameter,
    Trace,
    Matrix,
}

impl Term {
    pub fn new(number: BigRational) -> Self {
        Self {
            number,
            monomial: Monomial::one(),
            above: Vec::new(),
            below: Vec::new(),
            traces: Vec::new(),
            matrices: Vec::new(),
        }
    }

    pub fn negated(&self) -> Self {
        Self { number: -&self.number, ..self.clone() }
    }

    pub fn multiply(&mut self, factor: Formula, sort: Sort, exponent: i32) {
        let halves = 2 * i64::from(exponent);
        match (sort, factor) {
            (Sort::Matrix, Formula::Product(factors)) if exponent == 1 => self.matrices.extend(factors),
            (Sort::Matrix, Formula::Power { base, halves: own }) => {
                self.matrices.push(power(*base, own * i64::from(exponent)))
            }
            (Sort::Matrix, factor) => self.matrices.push(power(factor, halves)),
            (_, factor) if exponent < 0 => self.below.push(power(factor, -halves)),
            (Sort::Parameter, factor) => self.above.push(power(factor, halves)),
            (Sort::Trace, factor) => self.traces.push(power(factor, halves)),
        }
    }

    /// Multiplies by another term, whose matrices must commute with these.
    pub fn absorb(&mut self, other: Self) {
        self.number *= other.number;
        self.monomial = self.monomial.times(&other.monomial);
        self.above.extend(other.above);
        self.below.extend(other.below);
        self.traces.extend(other.traces);
        self.matrices.extend(other.matrices);
    }

    fn formula(&self, is_matrix: bool) -> Formula {
        let side = |number: &BigInt, rest: &[Formula]| {
            let number = Some(number.magnitude()).filter(|number| !number.is_one()).cloned().map(Formula::Integer);
            number.into_iter().chain(rest.iter().cloned()).collect()
        };
        let (above, below) = (side(self.number.numer(), &self.above), side(self.number.denom(), &self.below));
        let mut factors = [&self.traces[..], &self.matrices].concat();
        if is_matrix && self.matrices.is_empty() {
            factors.push(Formula::Identity);
        } else if let [only] = &factors[..]
            && let Formula::Product(inner) = unshared(only)
        {
            // A lone inner product reads well without its brackets.
            factors = inner.clone();
        }
        Lead { negative: self.number.is_negative(), above, below }.times(factors)
    }
}

fn unshared(formula: &Formula) -> &Formula {
    if let Formula::Shared(part) = formula { unshared(part) } else { formula }
}

/// Beside a matrix, a scalar is a multiple of the identity.
pub(super) fn total(terms: &[Term]) -> Formula {
    let is_matrix = terms.iter().any(|term| !term.matrices.is_empty());
    added(terms.iter().map(|term| term.formula(is_matrix)).collect())
}

/// As factors of a product.
pub(super) fn factors(terms: &[Term]) -> Vec<Formula> {
    match total(terms) {
        Formula::Product(factors) => factors,
        one if one == product(Vec::new()) => Vec::new(),
        other => vec![other],
    }
}

/// A name counts two, however it is spelled. A minus sign in front counts most.
pub(super) fn weight(formula: &Formula) -> usize {
    let own = match formula {
        Formula::Abbreviation(..) => return 2,
        Formula::Integer(value) => 2 + value.bits() as usize / 4,
        Formula::Add(terms) => {
            let unsigned = |(at, term): (usize, &Formula)| match term {
                Formula::Negate(inner) if at > 0 => weight(inner),
                _ => weight(term),
            };
            return terms.len() + terms.iter().enumerate().map(unsigned).sum::<usize>();
        }
        Formula::Product(_) | Formula::Shared(_) => 0,
        Formula::Divide(..) | Formula::Transpose(_) | Formula::Adjoint(_) => 1,
        Formula::Negate(_) | Formula::Sqrt(_) => 4,
        _ => 2,
    };
    own + formula.parts().into_iter().map(weight).sum::<usize>()
}
