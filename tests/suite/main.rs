//! Tests of the `wick` command, as one binary so that they are linked once.

mod annotations;
mod answers;
mod check;
mod corrections;
mod editor;
mod explain;
mod formats;
mod layers;
mod manual;
mod manuscripts;
mod messages;
mod outputs;
mod pages;
mod plot;
mod prompt;
mod random;
mod sandbox;
mod simulate;
