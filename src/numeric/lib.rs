//! The floating-point side: a formula is evaluated as written, and its expectations are sampled.
//!
//! `compile` turns the graph into a program for given sizes, `run` executes and averages it, and `points`
//! chooses values for the symbols. `check`, `search` and `simulate` use them. This side shares
//! no algebra with the exact one, which it checks.

mod array;
mod check;
mod compile;
mod complex;
mod determinant;
mod fit;
mod monte_carlo;
mod point;
mod points;
mod quadrature;
mod run;
mod search;
mod simulate;
mod special;
mod stream;
#[cfg(test)]
mod tests;

pub use check::{Established, check_rate, cross_check};
pub use monte_carlo::{Agreement, Imaginary, MonteCarlo, without_estimate};
pub use point::{Array, Parts, Point};
pub use points::{dependent_size, remote_point, seeded_point};
pub use search::{Search, search};
pub use simulate::{NOT_REAL, draws, simulate};

use wickcheck_base::{budget, domain, parallel, stack};
use wickcheck_reader::model;
#[cfg(test)]
use wickcheck_reader::syntax;

use crate::budget::Exhausted;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub seed: u64,
    /// Absent if the count should follow the noise. It then depends on the seed, never on the clock.
    pub samples: Option<u64>,
}

/// Why there is no number.
#[derive(Clone, Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
    #[error("{0}")]
    Refused(String),
}

impl From<Failure> for String {
    fn from(failure: Failure) -> String {
        failure.to_string()
    }
}

type Fallible<T> = Result<T, Failure>;

fn refuse<T>(reason: impl Into<String>) -> Fallible<T> {
    Err(Failure::Refused(reason.into()))
}

/// Separates a failure after which something smaller may be tried from the end of the time.
fn attempted<T>(result: Fallible<T>) -> Fallible<Result<T, String>> {
    match result {
        Err(Failure::Refused(reason)) => Ok(Err(reason)),
        Err(Failure::Exhausted(memory @ Exhausted::Memory(_))) => Ok(Err(memory.to_string())),
        other => other.map(Ok),
    }
}
