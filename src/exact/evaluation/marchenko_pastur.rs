//! The Marchenko-Pastur law: what the trace of a rational function of a large white Wishart matrix is close to.

use super::spectral::PartialFractions;
use crate::Exact;
use crate::algebra::Fraction;
use crate::normal::{Algebra, root_of};

/// The law of the eigenvalues of `Wishart(degrees)` of this size, with the size as its mass.
pub(super) struct MarchenkoPastur {
    pub size: Fraction,
    pub degrees: Fraction,
}

impl MarchenkoPastur {
    /// Each pole must be negative, or else zero with more degrees than the size.
    pub fn integral(&self, algebra: &mut Algebra, function: &PartialFractions) -> Exact<Fraction> {
        let moments = self.moments(algebra, function.polynomial.len())?;
        let mut terms = vec![paired(algebra, &function.polynomial, &moments)?];
        for (shift, weights) in &function.poles {
            let powers = self.resolvent_powers(algebra, shift, weights.len())?;
            terms.push(paired(algebra, weights, &powers)?);
        }
        algebra.total(terms)
    }

    fn excess(&self, algebra: &Algebra) -> Exact<Fraction> {
        algebra.total([self.degrees.clone(), self.size.negated()])
    }

    /// Narayana's polynomials, from that of order 0.
    fn moments(&self, algebra: &Algebra, count: usize) -> Exact<Vec<Fraction>> {
        let (excess, mut moments) = (self.excess(algebra)?, vec![self.size.clone()]);
        for order in 1..count {
            let terms = [algebra.product(&excess, &moments[order - 1])?, convolution(algebra, &moments)?];
            moments.push(algebra.total(terms)?);
        }
        Ok(moments)
    }

    /// The integrals of `1/(x + c)`, `1/(x + c)^2`, and so on. The first is the positive root `g` of
    /// `c g^2 + (excess + c) g = size`, and the others follow by differentiating that in `c`.
    fn resolvent_powers(&self, algebra: &mut Algebra, shift: &Fraction, count: usize) -> Exact<Vec<Fraction>> {
        let middle = algebra.total([self.excess(algebra)?, shift.clone()])?;
        let (root, first) = if shift.is_zero() {
            (middle.clone(), algebra.product(&self.size, &algebra.reciprocal(&middle)?)?)
        } else {
            let outer = algebra.times_ratio(&algebra.product(shift, &self.size)?, 4, 1)?;
            let discriminant = algebra.total([algebra.product(&middle, &middle)?, outer])?;
            let root = root_of(algebra, &discriminant.into())?.scalar();
            let half = algebra.times_ratio(&algebra.total([root.clone(), middle.negated()])?, 1, 2)?;
            (root, algebra.product(&half, &algebra.reciprocal(shift)?)?)
        };
        let mut powers = vec![first];
        for order in 1..count {
            let inner = algebra.product(shift, &convolution(algebra, &powers[1..])?)?;
            let sum = algebra.total([convolution(algebra, &powers)?, powers[order - 1].clone(), inner.negated()])?;
            powers.push(algebra.product(&sum, &algebra.reciprocal(&root)?)?);
        }
        Ok(powers)
    }
}

fn paired<'a>(algebra: &Algebra, left: &[Fraction], right: impl IntoIterator<Item = &'a Fraction>) -> Exact<Fraction> {
    let products = left.iter().zip(right).map(|(left, right)| algebra.product(left, right));
    algebra.total(products.collect::<Exact<Vec<_>>>()?)
}

/// The first times the last, plus the second times the one before the last, and so on.
fn convolution(algebra: &Algebra, terms: &[Fraction]) -> Exact<Fraction> {
    paired(algebra, terms, terms.iter().rev())
}
