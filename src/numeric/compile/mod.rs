//! From the expression graph to a straight-line program, for given sizes.

mod calculus;
mod chain;
mod complex;
mod conditioning;
mod coordinates;
mod counts;
mod entries;
mod expectation;
mod facts;
mod functions;
mod infinite_sum;
mod instruction;
mod laws;
mod lower;
mod open_laws;
mod optimum;
mod program;
mod reality;
mod steps;

pub(super) use complex::Pair;
pub(super) use facts::{Facts, Rank};
pub(super) use instruction::{Function, Instruction, Register, Source, Variate};
pub(super) use laws::frame_of;
pub(super) use lower::{Compiler, NestedMeans};
pub(super) use open_laws::OpenLaw;
pub(super) use program::Program;
