//! What the command, the prompt and Python drive: read text in a setting, then judge its statements.

mod batch;
#[cfg(target_family = "wasm")]
pub(crate) mod browser;
mod curve;
mod derivation;
mod error;
mod figure;
mod files;
pub(crate) mod given;
mod implication;
mod manuscript;
mod options;
mod outcome;
mod outline;
mod plot;
mod printable;
#[cfg(feature = "python")]
mod recording;
mod scan;
mod setting;
mod statement;
mod sweep;
mod task;
#[cfg(test)]
mod tests;
mod threads;

pub(crate) use crate::verdict::Correction;
pub(crate) use batch::Batch;
pub use batch::judge_all;
pub use derivation::Derivation;
pub use error::Error;
pub use figure::{Curve, Estimate, Figure, Sample};
pub use given::Given;
pub use manuscript::Manuscript;
pub use options::Options;
pub use outcome::{Outcome, Report, Status};
pub(crate) use outline::{read_outlined, read_regular_file};
pub use plot::Plot;
pub(crate) use printable::is_printable;
pub use printable::printable;
#[cfg(feature = "python")]
pub(crate) use recording::Recording;
pub use scan::Scan;
pub(crate) use setting::Take;
pub use setting::{Document, Setting};
pub use statement::Statement;
pub use sweep::Sweep;
pub(crate) use task::{Task, Tasks};
pub(crate) use threads::{STACK_BYTES, contained};

/// Judges `.wick` text with the default [`Options`]. It may use, or redeclare, the names of [`Setting::standard`].
///
/// ```
/// let report = wickcheck::check("claim E[tr(Q)] = n N; refute E[tr(Q^2)] = n N^2");
/// assert_eq!(report.status(), wickcheck::Status::Holds);
/// ```
pub fn check(text: &str) -> Report {
    let document = Setting::standard().read("<text>", text);
    let mut report = Report::default();
    report.outcomes.extend(judge_all(&document.statements, &Options::default()));
    report.errors = document.errors;
    report
}

/// Finds the closed form of an expression in [`Setting::standard`], with the default [`Options`].
///
/// ```
/// let outcome = wickcheck::derive("E[x' B x]")?;
/// assert_eq!(outcome.value().as_deref(), Some("tr(B)"));
/// # Ok::<(), wickcheck::Error>(())
/// ```
///
/// # Errors
///
/// If the expression cannot be read. One without a closed form is no error: its outcome is undecided.
pub fn derive(expression: &str) -> Result<Outcome, Error> {
    Ok(Setting::standard().expression(expression)?.judge(&Options::default()))
}
