//! Outcomes and figures, written out as text, JSON, LaTeX, HTML, SVG and CSV.

#[cfg(not(target_family = "wasm"))]
mod axis;
pub mod csv;
pub mod derivation;
#[cfg(not(target_family = "wasm"))]
pub mod diagrams;
pub mod editor;
pub mod github;
pub mod html;
mod hypotheses;
pub mod json;
pub mod latex;
pub(crate) mod mathml;
pub mod numpy;
mod range;
pub mod scan;
#[cfg(not(target_family = "wasm"))]
pub mod svg;
pub mod tally;
pub mod text;
pub(crate) mod wording;
