//! The exact side: from the expression graph to closed forms, each with the conditions that it rests on.

mod bounds;
mod closed_form;
mod derivation;
mod diagram;
mod evaluation;
mod expectation;
mod facts;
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

pub(crate) use closed_form::{Layout, Piece, Presenter};
pub(crate) use derivation::{Diagram, Passage, Phrase, derivation};
pub(crate) use evaluation::{Audit, Evaluation, Premise, Region, Standing, Value};
pub(crate) use facts::{Is, Predicate};
pub(crate) use form::Form;
pub(crate) use point::{Entries, Evaluator, NextMoment, Support, Valuation, next_moment};
pub(crate) use requirement::{Requirement, Role};
pub(crate) use stop::{Cause, Exact, Stop};
