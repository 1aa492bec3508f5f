//! The JSON format, version 1. Fields may be added; none may change or go.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::wording;
use crate::api::{Correction, Error, Manuscript, Outcome, Report, is_printable};
use crate::model::{Display, Kind};
use crate::numeric::{Agreement, MonteCarlo};
use crate::verdict::{LinkVerdict, Value, Verdict};

#[derive(Serialize)]
struct ResultObject<'a> {
    file: &'a str,
    line: usize,
    label: Option<&'a str>,
    kind: Kind,
    verdict: Verdict,
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latex: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    recursion: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    branches: Vec<BranchObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reading: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coefficients: Vec<TermObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    correction: Option<CorrectionObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    links: &'a [LinkVerdict],
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<WitnessObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    monte_carlo: Option<MonteCarloObject<'a>>,
}

/// The fields that are always there are null where they do not apply.
#[derive(Serialize)]
struct MonteCarloObject<'a> {
    status: Option<Agreement>,
    of: Option<&'a str>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    imaginary: Option<ImaginaryObject<'a>>,
}

#[derive(Serialize)]
struct ImaginaryObject<'a> {
    estimate: f64,
    std_error: f64,
    exact: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<EntriesObject<'a>>,
}

#[derive(Serialize)]
struct EntriesObject<'a> {
    estimate: &'a [Vec<f64>],
    std_error: &'a [Vec<f64>],
}

#[derive(Serialize)]
struct BranchObject<'a> {
    value: String,
    condition: &'a str,
}

#[derive(Serialize)]
struct CorrectionObject {
    file: String,
    start: usize,
    end: usize,
    text: String,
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
struct UncheckedObject<'a> {
    file: &'a str,
    line: usize,
    label: Option<&'a String>,
    display: usize,
    source: &'a str,
    reason: String,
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
    let (of, at, reason) = (check.of.as_deref(), &check.at, check.reason.as_deref());
    let imaginary = check.imaginary.as_ref().map(|part| ImaginaryObject {
        estimate: part.estimate,
        std_error: part.std_error,
        exact: part.exact,
        entries: part.entries.as_ref().map(|(estimate, std_error)| EntriesObject { estimate, std_error }),
    });
    MonteCarloObject { status, of, samples, estimate, std_error, exact, z, at, reason, entries, imaginary }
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
        source: statement.source(),
        value: outcome.value(),
        latex: outcome.latex(),
        recursion: outcome.recursion(),
        branches: outcome.branches().into_iter().map(|(value, condition)| BranchObject { value, condition }).collect(),
        condition: outcome.condition(),
        reason: outcome.reason(),
        reading: (verbose || outcome.verdict() == Verdict::Refuted).then(|| statement.reading()),
        notes: &statement.inner().notes,
        difference: outcome.difference(),
        coefficients: terms.collect(),
        hint: outcome.hint(),
        correction: outcome.correction().map(|Correction { file, span, text }| CorrectionObject {
            file,
            start: span.start,
            end: span.end,
            text,
        }),
        step: outcome.step(),
        links: &outcome.judgement.links,
        witness: outcome.witness().map(|witness| WitnessObject {
            at: &witness.at,
            lhs: &witness.lhs,
            rhs: &witness.rhs,
        }),
        monte_carlo: outcome.monte_carlo().map(monte_carlo_object),
    }
}

fn unchecked_object(Display { place, fate, .. }: &Display) -> Option<UncheckedObject<'_>> {
    let (label, reason) = (place.labels.first(), wording::unchecked(fate)?);
    Some(UncheckedObject {
        file: &place.file,
        line: place.line,
        label,
        display: place.number,
        source: &place.source,
        reason,
    })
}

fn error_object(error: &Error) -> ErrorObject<'_> {
    let (file, message) = (error.file(), error.message());
    ErrorObject { file, line: error.line(), column: error.column(), message, hint: error.hint() }
}

/// The one object of a run, written result by result.
pub struct Stream {
    verbose: bool,
    is_open: bool,
}

impl Stream {
    const OPENING: &str = r#"{"version":1,"results":["#;

    /// With `verbose`, every result has its `reading`, and else only a refutation.
    pub fn new(verbose: bool) -> Self {
        Self { verbose, is_open: false }
    }

    /// The next result.
    pub fn outcome(&mut self, out: &mut impl Write, outcome: &Outcome) -> io::Result<()> {
        write!(out, "{}", if std::mem::replace(&mut self.is_open, true) { "," } else { Self::OPENING })?;
        write(out, &result_object(outcome, self.verbose))
    }

    /// All that the report holds besides its outcomes, and the end of the line.
    pub fn end(self, out: &mut impl Write, report: &Report) -> io::Result<()> {
        write!(out, r#"{}],"errors":"#, if self.is_open { "" } else { Self::OPENING })?;
        write(out, &report.errors.iter().map(error_object).collect::<Vec<_>>())?;
        if report.unchecked_displays > 0 {
            write!(out, r#","unchecked_displays":{}"#, report.unchecked_displays)?;
            write!(out, r#","unchecked":"#)?;
            let displays = report.manuscripts.iter().flat_map(Manuscript::displays);
            write(out, &displays.filter_map(unchecked_object).collect::<Vec<_>>())?;
        }
        writeln!(out, "}}")
    }
}

/// The object of a run that is over.
pub fn report(out: &mut impl Write, report: &Report, verbose: bool) -> io::Result<()> {
    let mut stream = Stream::new(verbose);
    report.outcomes.iter().try_for_each(|outcome| stream.outcome(out, outcome))?;
    stream.end(out, report)
}

/// Any value, with an escape for each character that a terminal would act on.
pub fn write(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Escaping))?)
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, letter)) = text.char_indices().find(|&(_, letter)| !is_printable(letter)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(letter))?;
            text = &text[at + letter.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// The `monte_carlo` object alone.
pub fn estimate(check: &MonteCarlo) -> impl Serialize {
    monte_carlo_object(check)
}
