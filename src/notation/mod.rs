//! Formulas for people to read: one tree, written as `.wick` text or as LaTeX.

mod formula;

pub(crate) use formula::{Formula, Name};
