//! The exact side: from the expression graph to closed forms, each with the conditions that it rests on.

pub mod algebra;
mod bounds;
mod closed_form;
mod derivation;
mod diagram;
mod evaluation;
mod expectation;
mod facts;
#[cfg(test)]
#[path = "../fixture.rs"]
mod fixture;
mod form;
mod labelling;
mod law;
mod normal;
mod pairings;
mod partitions;
mod point;
mod requirement;
mod steps;
mod stop;
mod zero;

pub use closed_form::{Layout, Piece, Presenter};
pub use derivation::{Diagram, Passage, Phrase, derivation};
pub use evaluation::{Audit, Evaluation, Premise, Region, Standing, Value};
pub use facts::{Is, Predicate};
pub use form::Form;
pub use point::{Entries, Evaluator, NextMoment, Support, Valuation, next_moment};
pub use requirement::{Requirement, Role};
pub use stop::{Cause, Exact, Stop};
use wickcheck_base::{budget, domain, notation, parallel, stack};
use wickcheck_reader::model;
#[cfg(test)]
use wickcheck_reader::syntax;
