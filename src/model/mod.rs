//! A statement as a shape-checked expression graph: all that the exact and numeric sides read.

mod graph;
mod point;
mod statement;
mod symbol;

pub(crate) use graph::{Averaged, Index, Model, Node, NodeId, Op};
pub(crate) use point::{Array, Point};
pub(crate) use statement::{Comparison, Kind, Relation, Statement};
pub(crate) use symbol::{Dim, Law, Property, Symbol, SymbolId};
