//! A statement as a shape-checked expression graph: all that the exact and numeric sides read.

mod build;
mod display;
mod graph;
mod guesses;
mod outline;
mod reader;
mod reading;
mod real_power;
mod scope;
mod statement;
mod steps;
mod symbol;
mod writer;
mod written;

pub use crate::builtins::{Argument, Bound, Function, Marginal, Values};
pub use crate::syntax::{Landau, Rate, Relation};
pub use display::{Display, Fate, Implication, Manuscript, Origin, Place};
pub use graph::{Averaged, Index, Layout, Model, NodeId, Op, Order, Selection};
pub use guesses::GUESSED;
pub use outline::Outline;
pub use reader::Document;
pub use scope::Scope;
pub use statement::{Comparison, Kind, Link, Remainder, Sense, Spans, Statement, Tendency};
pub use steps::{Fold, Recursion, Sequence};
pub use symbol::{Dim, Law, Property, Symbol, SymbolId};
pub use written::{Content, Parsed, Part, Passage, Rereader, Slot};
