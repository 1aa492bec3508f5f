//! A statement as a shape-checked expression graph: all that the exact and numeric sides read.

mod build;
mod display;
mod graph;
mod guesses;
mod outline;
mod point;
mod reader;
mod reading;
mod real_power;
mod scope;
mod statement;
mod steps;
mod symbol;
#[cfg(test)]
mod tests;
mod writer;
mod written;

pub(crate) use crate::builtins::{Argument, Bound, Function, Marginal, Values};
pub(crate) use crate::syntax::{Landau, Rate, Relation};
pub(crate) use display::{Display, Fate, Implication, Manuscript, Origin, Place};
pub(crate) use graph::{Averaged, Index, Layout, Model, NodeId, Op, Order, Selection};
pub(crate) use guesses::GUESSED;
pub(crate) use outline::Outline;
pub(crate) use point::{Array, Parts, Point};
pub(crate) use reader::Document;
pub(crate) use scope::Scope;
pub(crate) use statement::{Comparison, Kind, Link, Remainder, Sense, Spans, Statement, Tendency};
pub(crate) use steps::{Fold, Recursion, Sequence};
pub(crate) use symbol::{Dim, Law, Property, Symbol, SymbolId};
pub(crate) use written::{Content, Parsed, Part, Passage, Rereader, Slot};
