//! Formulas for people to read: one tree, written as `.wick` text or as LaTeX.

mod display;
mod formula;
mod latex;
mod name;
mod text;

pub use formula::Formula;
pub use name::{ACCENTS, ALL, GREEK, INDEX, Name, SYMBOLS, Style, split_superscript};
