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

pub use eigenvalues::{characteristic, rational_roots};
pub use enclosure::Enclosure;
pub use factor::Factors;
pub use fraction::Fraction;
pub use interval::Interval;
pub use matrix::Matrix;
pub use monomial::{Atom, Monomial};
pub use number::Number;
pub use order::{distinct, distinct_numbers, lexicographic_order};
pub use perturbed::Perturbed;
pub use polynomial::Polynomial;
pub use sturm::is_positive_between;
pub use surd::{Surd, prime_powers, split_square};
