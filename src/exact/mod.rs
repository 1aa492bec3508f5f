//! The exact side: from the expression graph to closed forms, and where they exist.

mod closed_form;
mod derivation;
mod diagram;
mod evaluation;
mod existence;
mod expectation;
mod form;
mod law;
mod need;
mod pairings;
mod stop;
mod value;

pub(crate) use derivation::{Diagram, Passage, Phrase};
pub(crate) use evaluation::Evaluation;
pub(crate) use existence::Existence;
pub(crate) use form::Form;
pub(crate) use stop::{Exact, Stop};
pub(crate) use value::Valuation;
