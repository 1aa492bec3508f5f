//! The phrases that all formats share.

use itertools::Itertools;

use crate::api::{Manuscript, Outcome, Report, printable};
use crate::model::{Display, Fate, Kind};
use crate::numeric::{Agreement, MonteCarlo};
use crate::verdict::{LinkVerdict, Value, Verdict, Witness};
use crate::wording::distinct_messages;

const MOST_CAUSES: usize = 5;
const MOST_STEPS: usize = 12;

/// The cross-check of a false statement must not read as support for it.
pub(super) fn agreement(outcome: &Outcome, agreement: Agreement) -> &'static str {
    match agreement {
        Agreement::Agrees if outcome.verdict() == Verdict::Refuted => "agrees with the true value",
        Agreement::Agrees => "agrees",
        Agreement::Inconclusive => "inconclusive",
        Agreement::Contradicts => "contradicts",
    }
}

/// The verdict, and for a `refute` whether that is good news.
pub(crate) fn outcome(outcome: &Outcome) -> &'static str {
    match (outcome.statement().kind(), outcome.verdict()) {
        (Kind::Refute, Verdict::Refuted) => "refuted as expected",
        (Kind::Refute, Verdict::Proved) => "proved but expected to be false",
        (Kind::Refute, Verdict::Tested) => "tested but expected to be false",
        (_, found) => verdict(found),
    }
}

pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Refuted => "refuted",
        Verdict::Undecided => "undecided",
        Verdict::Derived => "derived",
        Verdict::Tested => "tested",
    }
}

/// The false link, if there are several.
pub(super) fn step(outcome: &Outcome) -> String {
    outcome.step().map(|step| format!(" at step {step}")).unwrap_or_default()
}

/// What the headline leaves unsaid of a chain that does not hold: each other link that does not, and how many do.
pub(super) fn other_links(outcome: &Outcome) -> Vec<String> {
    let holds = |link: &&LinkVerdict| matches!(link.verdict, Verdict::Proved | Verdict::Tested);
    let (held, failed): (Vec<_>, Vec<_>) = outcome.judgement.links.iter().partition(holds);
    let Some(shown) = failed.iter().find(|link| link.verdict == outcome.verdict()) else { return Vec::new() };
    let others = failed.iter().filter(|link| link.step != shown.step).map(|link| {
        let reason = link.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("step {} is {}{reason}", link.step, verdict(link.verdict))
    });
    let steps = match held[..] {
        [] => None,
        [only] => Some(format!("step {} is {}", only.step, verdict(only.verdict))),
        [first, ..] if held.len() > MOST_STEPS => Some(format!("{} steps are {}", held.len(), verdict(first.verdict))),
        [first, ..] => {
            Some(format!("steps {} are {}", held.iter().map(|link| link.step).join(", "), verdict(first.verdict)))
        }
    };
    others.chain(steps).collect()
}

pub(super) fn place(outcome: &Outcome) -> String {
    printable(&format!("{}:{}", outcome.statement().file(), outcome.statement().line()))
}

/// Why no statement, or not all of a display, was judged.
pub(super) fn unchecked(fate: &Fate) -> Option<String> {
    Some(match fate {
        Fate::Taken | Fate::Defines | Fate::Claimed => return None,
        Fate::Untaken => "no statement takes it".into(),
        Fate::Skipped(None) => "it is skipped".into(),
        Fate::Skipped(Some(reason)) => format!("it is skipped: {reason}"),
        Fate::Reserved => "a comment of the manuscript takes it".into(),
        Fate::NoRelation => "it has no relation, such as `=`".into(),
        Fate::Unreadable(causes) => distinct_messages(causes).take(MOST_CAUSES).join("; "),
    })
}

/// The displays that `claim all` could not read, each with the cause.
pub(crate) fn unreadable(report: &Report) -> impl Iterator<Item = (&Display, String)> {
    let displays = report.manuscripts.iter().flat_map(Manuscript::displays);
    let unreadable = displays.filter(|display| matches!(display.fate, Fate::Unreadable(_)));
    unreadable.filter_map(|display| Some((display, unchecked(&display.fate)?)))
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn value(value: &Value) -> String {
    let row = |entries: &Vec<String>| format!("[{}]", entries.join(", "));
    match value {
        Value::Scalar(number) => number.clone(),
        Value::Vector(entries) => row(entries),
        Value::Matrix(rows) => format!("[{}]", rows.iter().map(row).format(", ")),
    }
}

pub(super) fn witness_point(witness: &Witness) -> String {
    witness.at.iter().map(|(name, given)| format!("{name} = {}", value(given))).join(", ")
}

pub(super) fn point(at: &[(String, f64)]) -> String {
    at.iter().map(|(name, given)| format!("{name} = {}", significant(*given, 6))).join(", ")
}

/// At most that many significant digits, with an exponent only where it is shorter to read.
pub(super) fn significant(number: f64, digits: usize) -> String {
    let rounded: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}

/// `24.013 ± 0.021`: the estimate stops where the second digit of its error does.
pub(super) fn estimate(mean: f64, error: f64) -> String {
    let digits = (mean.abs().log10().floor() - error.log10().floor() + 2.0).clamp(1.0, 12.0);
    format!("{} ± {}", significant(mean, if digits.is_nan() { 1 } else { digits as usize }), significant(error, 2))
}

/// `(1.2 ± 0.1) + (-0.3 ± 0.1) i`, if there is an imaginary part. Each part is a mean with its error.
fn complex_estimate(re: (f64, f64), im: Option<(f64, f64)>) -> String {
    let re = estimate(re.0, re.1);
    im.map(|(mean, error)| format!("({re}) + ({}) i", estimate(mean, error))).unwrap_or(re)
}

fn complex_number(re: f64, im: Option<f64>) -> String {
    let im = im
        .filter(|&im| im != 0.0)
        .map(|im| format!(" {} {} i", if im < 0.0 { '-' } else { '+' }, significant(im.abs(), 8)));
    significant(re, 8) + &im.unwrap_or_default()
}

/// `agrees: E[tr(Q)] is 24.013 ± 0.021 against 24 (z = 0.6; 100000 samples at n = 4, N = 6)`
pub(super) fn monte_carlo(outcome: &Outcome, check: &MonteCarlo) -> String {
    // A bare estimate is always of the left side.
    let of = check.of.as_deref().filter(|_| check.status.is_some()).map(printable);
    let finding = match check.estimate.zip(check.std_error) {
        Some((mean, error)) => {
            let of = of.map(|of| format!("{of} is ")).unwrap_or_default();
            let im = check.imaginary.as_deref();
            let against = check.exact.map(|exact| complex_number(exact, im.and_then(|im| im.exact)));
            let against = against.map(|exact| format!(" against {exact}")).unwrap_or_default();
            let estimate = complex_estimate((mean, error), im.map(|im| (im.estimate, im.std_error)));
            let entry = if check.entries.is_some() { " in one entry" } else { "" };
            let z = check.z.map(|z| format!("z = {z:.1}; ")).unwrap_or_default();
            Some(match check.samples {
                0 => format!("{of}{}{against}{entry}{}", complex_number(mean, im.map(|im| im.estimate)), at(check)),
                _ => format!("{of}{estimate}{against}{entry} ({z}{})", sampled(check)),
            })
        }
        None => of.map(|of| of + &at(check)),
    };
    let details = finding.iter().chain(&check.reason).join("; ");
    let status = check.status.map(|status| agreement(outcome, status));
    status.into_iter().chain([details.as_str()]).filter(|part| !part.is_empty()).join(": ")
}

/// The rows of a bare estimate: one of one, for a scalar.
pub(super) fn estimates(check: &MonteCarlo) -> Vec<Vec<String>> {
    let im = check.imaginary.as_deref();
    let Some((means, errors)) = &check.entries else {
        let scalar = |re| vec![complex_estimate(re, im.map(|im| (im.estimate, im.std_error)))];
        return check.estimate.zip(check.std_error).map(scalar).into_iter().collect();
    };
    let cell = |row: usize, col: usize| {
        let im = im.and_then(|im| im.entries.as_ref()).map(|(means, errors)| (means[row][col], errors[row][col]));
        complex_estimate((means[row][col], errors[row][col]), im)
    };
    (0..means.len()).map(|row| (0..means[row].len()).map(|col| cell(row, col)).collect()).collect()
}

pub(super) fn sampled(check: &MonteCarlo) -> String {
    format!("{}{}", counted(check.samples as usize, "sample"), at(check))
}

fn at(check: &MonteCarlo) -> String {
    if check.at.is_empty() { String::new() } else { format!(" at {}", point(&check.at)) }
}

/// On one line, and only for a manuscript. Elsewhere the true value is what one would paste.
pub(super) fn correction(outcome: &Outcome) -> Option<String> {
    let correction = outcome.statement().source().and(outcome.correction())?;
    Some(printable(&correction.text.split_whitespace().join(" ")).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_has_the_digits_that_its_error_allows() {
        assert_eq!(estimate(24.013_456, 0.021_3), "24.013 ± 0.021");
        assert_eq!(estimate(1.234_567e12, 3.21e9), "1.2346e12 ± 3.2e9");
        assert_eq!(estimate(0.0, 0.0), "0 ± 0");
        assert_eq!(estimate(0.1 + 0.2, 0.0), "0.3 ± 0");
    }
}
