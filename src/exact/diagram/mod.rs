//! Integrates one white random matrix out of products of traces, by parts.
//!
//! A state is a product of traces that contain the matrix. Removing one copy of it, and joining its
//! two ends to those of each other copy, writes the state's mean in terms of states of lower order.
//! States are kept in canonical form, so each is worked out once however many pairings lead to it.

mod cycle;
mod downward;
mod lists;
mod monomials;
mod moves;
mod packed;
mod states;
mod surgery;
mod transfer;

use super::Exact;
use super::form::{Alphabet, Letter};
use super::normal::Algebra;
use crate::algebra::{Atom, Fraction, Polynomial};
use cycle::Cycles;
use states::Recursion;

/// Whether a law is invariant under the orthogonal group, or the unitary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Real,
    Complex,
}

impl Field {
    pub fn of(alphabet: &Alphabet, letter: Letter) -> Self {
        if alphabet.kind(letter).is_complex { Self::Complex } else { Self::Real }
    }

    /// Jack's parameter: the variance of the square of a standard normal variable's modulus.
    pub fn alpha(self) -> i64 {
        if self == Self::Real { 2 } else { 1 }
    }
}

/// A law with identity covariance, over the field of its letter. Where it has a `parameter`, the mean comes back as a rational
/// function of that atom, for the caller to study before giving it its value.
#[derive(Clone, Debug)]
pub enum Ensemble {
    Gaussian,
    Goe,
    /// Removes the positive powers, and leaves those of `inverse` in the result.
    Wishart {
        degrees: Fraction,
        inverse: Option<Letter>,
    },
    /// The parameter is `degrees - size + 1 - alpha`.
    InverseWishart {
        parameter: Atom,
    },
    /// The parameter is the number of rows.
    Haar {
        parameter: Atom,
    },
    /// One column of a Haar matrix, which needs no linear system.
    Sphere {
        parameter: Atom,
    },
}

impl Ensemble {
    /// How many copies of the letter one step removes.
    fn step(&self) -> usize {
        if matches!(self, Self::Wishart { .. } | Self::InverseWishart { .. }) { 1 } else { 2 }
    }

    /// Whether the complex law stays the same when the letter is multiplied by a phase.
    fn is_circular(&self) -> bool {
        matches!(self, Self::Gaussian | Self::Haar { .. } | Self::Sphere { .. })
    }

    fn parameter(&self) -> Option<Atom> {
        match self {
            Self::InverseWishart { parameter } | Self::Haar { parameter } | Self::Sphere { parameter } => {
                Some(*parameter)
            }
            _ => None,
        }
    }

    /// The poles that this order adds to those of the lower ones. They are the contents `alpha j - i` of the
    /// cells that first fit into a partition of this order, as in the zonal and Schur polynomials' eigenvalues.
    fn new_poles(&self, field: Field, order: usize) -> Vec<i64> {
        let order = order as i64;
        let contents =
            (1..=order).filter(|rows| order % rows == 0).map(|rows| field.alpha() * (order / rows - 1) - (rows - 1));
        match self {
            Self::InverseWishart { .. } => contents.collect(),
            Self::Haar { .. } => contents.map(|content| -content).collect(),
            Self::Sphere { .. } => vec![field.alpha() * (1 - order)],
            _ => Vec::new(),
        }
    }

    /// What a state's own mean is multiplied by in its equation, less the parameter.
    fn shift(&self, field: Field, order: usize) -> i64 {
        match self {
            Self::Haar { .. } => 1 - field.alpha(),
            Self::Sphere { .. } => field.alpha() * (order as i64 - 1),
            _ => 0,
        }
    }

    fn weight(&self, field: Field, order: usize) -> Fraction {
        let shift = Polynomial::constant(self.shift(field, order));
        self.parameter()
            .map_or_else(|| Fraction::integer(1), |parameter| Polynomial::atom(parameter).plus(&shift).into())
    }
}

/// One equation of the recursion: `weight · E[state] = E[sum]`.
pub struct Step {
    pub weight: Fraction,
    pub state: Fraction,
    pub sum: Fraction,
}

/// A recursion with the scalar's numerator as its integrand.
fn prepared<'a>(
    algebra: &'a mut Algebra,
    scalar: &Fraction,
    letter: Letter,
    ensemble: &'a Ensemble,
) -> Exact<Recursion<'a>> {
    let inverse = if let Ensemble::Wishart { inverse, .. } = ensemble { *inverse } else { None };
    let active = |part: &Letter| part.upright() == letter || Some(part.upright()) == inverse;
    let terms = scalar.numerator().grouped(|atom| algebra.alphabet.word(atom).iter().any(active));
    let mut recursion = Recursion::new(Cycles::new(algebra, letter, inverse), ensemble);
    terms.into_iter().try_for_each(|(traces, coefficient)| recursion.want(&traces, coefficient))?;
    Ok(recursion)
}

/// The first equations that `integrate` solves, and how many there are.
pub fn steps(
    algebra: &mut Algebra,
    scalar: &Fraction,
    letter: Letter,
    ensemble: &Ensemble,
    most: usize,
) -> Exact<(Vec<Step>, usize)> {
    prepared(algebra, scalar, letter, ensemble)?.steps(most)
}

/// The mean over `letter` of a scalar that is a polynomial in it.
pub fn integrate(algebra: &mut Algebra, scalar: &Fraction, letter: Letter, ensemble: &Ensemble) -> Exact<Fraction> {
    let mut recursion = prepared(algebra, scalar, letter, ensemble)?;
    let (mean, stand_ins) = (recursion.mean()?, recursion.surgery.cycles.stand_ins());
    drop(recursion);
    let mean = algebra.put_all(&mean, &stand_ins).and_then(|mean| algebra.without_squares(mean))?;
    algebra.product(&mean, &scalar.with_numerator(Polynomial::constant(1), &algebra.budget)?)
}
