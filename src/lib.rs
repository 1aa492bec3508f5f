//! Proves, refutes and derives identities for expectations of Gaussian random matrices.

mod algebra;
mod budget;
mod domain;
mod exact;
mod model;
mod notation;
mod numeric;
mod syntax;
mod verdict;
