//! Proves, refutes and derives identities for expectations of Gaussian random matrices.

mod budget;
mod domain;
mod model;
mod notation;
mod numeric;
mod syntax;
mod verdict;
