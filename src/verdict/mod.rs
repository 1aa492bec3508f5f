//! From a statement to its verdict.

mod judgement;

pub(crate) use judgement::{Judgement, Mismatch, Value, Verdict, Witness};
