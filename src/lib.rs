//! Proves, refutes and derives identities for expectations of Gaussian random matrices.
//!
//! [`derive()`] and [`check`] take text in the `.wick` language, with the names of [`Setting::standard`] declared:
//!
//! ```
//! use wickcheck::Verdict;
//!
//! let moment = wickcheck::derive("E[tr(Q^-1)]")?;
//! assert_eq!(moment.value().as_deref(), Some("n/(N - n - 1)"));
//! assert_eq!(moment.condition(), Some("N > n + 1"));
//!
//! let report = wickcheck::check("claim E[x x' A x x'] = 2 A + tr(A) I");
//! assert_eq!(report.outcomes[0].verdict(), Verdict::Refuted);
//! assert!(report.outcomes[0].witness().is_some());
//! # Ok::<(), wickcheck::Error>(())
//! ```
//!
//! For more control, read text or files in a [`Setting`], and give the [`Statement`]s to [`judge_all`] with
//! [`Options`]. A refuted or undecided statement is an ordinary [`Outcome`]; only wrong input is an [`Error`].

#![warn(missing_docs)]
// The playground uses only a part of what the command does.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod api;
#[cfg(not(target_family = "wasm"))]
mod command;
#[cfg(test)]
mod fixture;
#[cfg(target_family = "wasm")]
mod playground;
#[cfg(feature = "python")]
mod python;
mod report;
mod verdict;

pub use api::{Document, Error, Given, Options, Outcome, Report, Setting, Statement, Status, check, derive, judge_all};
pub use numeric::{Agreement, Imaginary, MonteCarlo};
use wickcheck_base::{budget, domain, notation};
use wickcheck_exact::{self as exact, algebra};
use wickcheck_numeric as numeric;
use wickcheck_reader::{model, scan, syntax, wording};

/// What a statement demands: `Claim`, `Refute`, `Derive` or `Test`.
pub type Kind = model::Kind;
/// How a statement came out: `Proved`, `Refuted`, `Undecided`, `Derived` or `Tested`.
pub type Verdict = verdict::Verdict;
/// Where a statement is false: the values `at`, and its sides `lhs` and `rhs` there.
pub type Witness = verdict::Witness;
/// A value in a witness, in `.wick` text: a `Scalar`, a `Vector` or a `Matrix`.
pub type Value = verdict::Value;

// Only for the `wick` binary. It is no part of the API, and may change in any release.
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use command::main as wick;
