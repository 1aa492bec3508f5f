//! Commutative algebra: polynomials, fractions, exact numbers, and dense matrices of numbers.

mod eigenvalues;
mod enclosure;
mod factor;
mod fraction;
mod gcd;
mod interval;
mod matrix;
mod modular;
mod monomial;
mod norm;
mod number;
mod order;
mod perturbed;
mod polynomial;
mod roots;
mod sturm;
mod surd;
mod transcendental;

pub(crate) use eigenvalues::{characteristic, rational_roots};
pub(crate) use enclosure::Enclosure;
pub(crate) use factor::Factors;
pub(crate) use fraction::Fraction;
pub(crate) use interval::Interval;
pub(crate) use matrix::Matrix;
pub(crate) use monomial::{Atom, Monomial};
pub(crate) use number::Number;
pub(crate) use order::{distinct, distinct_numbers, lexicographic_order};
pub(crate) use perturbed::Perturbed;
pub(crate) use polynomial::Polynomial;
pub(crate) use sturm::is_positive_between;
pub(crate) use surd::{Surd, prime_powers, split_square};
