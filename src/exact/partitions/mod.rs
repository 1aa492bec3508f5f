//! Integrates matrices with independent entries, and permutations, out of products of traces.
//!
//! A mean is a sum over the set partitions of the copies: those of one block share their row and their column, and
//! give one weight, such as a cumulant. One step chooses the block of one copy. States are kept in canonical form, so
//! each is worked out once however many partitions lead to it.

mod graph;
mod recursion;

use super::Exact;
use super::form::Letter;
use super::normal::Algebra;
use crate::algebra::{Atom, Fraction, Polynomial};
use recursion::Recursion;

/// What the blocks of one random letter give. The weights are formal, for the caller to put their values in.
#[derive(Clone, Debug)]
pub enum Weights {
    /// By the size of a block, from 1. Nothing stands for zero.
    Cumulants(Vec<Option<Atom>>),
    /// Different blocks have different rows and different columns, and this counts them.
    Distinct(Atom),
}

/// The sum over all partitions, for a scalar that is a polynomial in the letters.
pub fn over_partitions(algebra: &mut Algebra, scalar: &Fraction, letters: &[(Letter, Weights)]) -> Exact<Fraction> {
    let is_random = |part: &Letter| letters.iter().any(|known| known.0 == part.upright());
    let terms = scalar.numerator().grouped(|atom| algebra.alphabet.word(atom).iter().any(is_random));
    let mut recursion = Recursion::new(algebra, letters);
    terms.into_iter().try_for_each(|(traces, coefficient)| recursion.want(&traces, coefficient))?;
    let mean = recursion.mean()?;
    let below = scalar.with_numerator(Polynomial::constant(1), &algebra.budget)?;
    algebra.product(&mean, &below)
}
