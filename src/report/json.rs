//! The JSON format, version 1. Fields may be added; none may change or go.

use serde::{Serialize, Serializer};

use crate::api::{Error, Outcome, Report};
use crate::model::Kind;
use crate::numeric::{Agreement, MonteCarlo};
use crate::verdict::{Value, Verdict};

#[derive(Serialize)]
struct ReportObject<'a> {
    version: u32,
    results: Vec<ResultObject<'a>>,
    errors: Vec<ErrorObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked_displays: Option<usize>,
}

#[derive(Serialize)]
struct ResultObject<'a> {
    file: &'a str,
    line: usize,
    label: Option<&'a str>,
    kind: Kind,
    verdict: Verdict,
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latex: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coefficients: Vec<TermObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<WitnessObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    monte_carlo: Option<MonteCarloObject<'a>>,
}

/// The fields that are always there are null where they do not apply.
#[derive(Serialize)]
struct MonteCarloObject<'a> {
    status: Option<Agreement>,
    samples: u64,
    estimate: Option<f64>,
    std_error: Option<f64>,
    exact: Option<f64>,
    z: Option<f64>,
    #[serde(serialize_with = "numbers_in_order")]
    at: &'a [(String, f64)],
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<EntriesObject<'a>>,
}

#[derive(Serialize)]
struct EntriesObject<'a> {
    estimate: &'a [Vec<f64>],
    std_error: &'a [Vec<f64>],
}

#[derive(Serialize)]
struct TermObject {
    term: String,
    lhs: String,
    rhs: String,
    differs: bool,
}

#[derive(Serialize)]
struct WitnessObject<'a> {
    #[serde(serialize_with = "in_order")]
    at: &'a [(String, Value)],
    lhs: &'a Value,
    rhs: &'a Value,
}

#[derive(Serialize)]
struct ErrorObject<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Whole(i32),
    Real(f64),
}

fn in_order<S: Serializer>(pairs: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// A whole number has no decimal point, so that a dimension reads as an integer.
fn numbers_in_order<S: Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    let number =
        |value: f64| if value as i32 as f64 == value { Number::Whole(value as i32) } else { Number::Real(value) };
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, number(*value))))
}

fn monte_carlo_object(check: &MonteCarlo) -> MonteCarloObject<'_> {
    let MonteCarlo { status, samples, estimate, std_error, exact, z, .. } = *check;
    let entries = check.entries.as_ref().map(|(estimate, std_error)| EntriesObject { estimate, std_error });
    let (at, reason) = (&check.at, check.reason.as_deref());
    MonteCarloObject { status, samples, estimate, std_error, exact, z, at, reason, entries }
}

fn result_object(outcome: &Outcome, verbose: bool) -> ResultObject<'_> {
    let statement = outcome.statement();
    let terms = outcome.judgement.coefficients.iter().map(|term| TermObject {
        term: term.monomial.text(),
        lhs: term.left.text(),
        rhs: term.right.text(),
        differs: term.differs,
    });
    ResultObject {
        file: statement.file(),
        line: statement.line(),
        label: statement.label(),
        kind: statement.kind(),
        verdict: outcome.verdict(),
        ok: outcome.ok(),
        value: outcome.value(),
        latex: outcome.latex(),
        condition: outcome.condition(),
        reason: outcome.reason(),
        reading: (verbose || outcome.verdict() == Verdict::Refuted).then(|| statement.reading()),
        difference: outcome.difference(),
        coefficients: terms.collect(),
        hint: outcome.hint(),
        step: outcome.step(),
        witness: outcome.witness().map(|witness| WitnessObject {
            at: &witness.at,
            lhs: &witness.lhs,
            rhs: &witness.rhs,
        }),
        monte_carlo: outcome.monte_carlo().map(monte_carlo_object),
    }
}

fn error_object(error: &Error) -> ErrorObject<'_> {
    let (file, message) = (error.file(), error.message());
    ErrorObject { file, line: error.line(), column: error.column(), message, hint: error.hint() }
}

/// The one object of a run. With `verbose`, every result has its `reading`, and else only a refutation.
pub fn report(report: &Report, verbose: bool) -> impl Serialize {
    ReportObject {
        version: 1,
        results: report.outcomes.iter().map(|outcome| result_object(outcome, verbose)).collect(),
        errors: report.errors.iter().map(error_object).collect(),
        unchecked_displays: Some(report.unchecked_displays).filter(|&count| count > 0),
    }
}

/// The `monte_carlo` object alone.
pub fn estimate(check: &MonteCarlo) -> impl Serialize {
    monte_carlo_object(check)
}
