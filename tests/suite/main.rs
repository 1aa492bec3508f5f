//! Tests of the `wick` command, as one binary so that they are linked once.

mod check;
mod formats;
mod manual;
mod manuscripts;
mod plot;
mod prompt;
mod sandbox;
mod simulate;
