//! The values that flags take.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use serde_json::from_str;

use crate::api::{Error, Given, Setting};

const MOST_JOBS: usize = 1024;
const MOST_SAMPLES: f64 = 1e15;

#[derive(Args)]
pub struct AtFlag {
    /// Values of dimensions and fixed symbols, such as n=40,eta=1/2,b=[1,0],z=1-2i; the others get seeded values
    #[arg(long, value_name = "NAME=VALUE,...", value_parser = assignments)]
    at: Vec<Assignments>,
}

#[derive(Clone)]
struct Assignments(Vec<(String, Given)>);

impl AtFlag {
    /// The values, once each name is known to be one that can take a value.
    pub fn values(&self, setting: &Setting) -> Result<Vec<(&str, Given)>, Error> {
        let all = self.at.iter().flat_map(|assignments| &assignments.0);
        all.map(|(name, value)| settable(setting, "--at", name).map(|()| (name.as_str(), value.clone()))).collect()
    }
}

pub fn settable(setting: &Setting, flag: &str, name: &str) -> Result<(), Error> {
    if setting.expression(name).is_ok_and(|statement| statement.is_parameter()) {
        return Ok(());
    }
    Err(Error::about(flag, format!("`{name}` in {flag} is not a declared dimension, scalar, vector or matrix")))
}

fn assignments(text: &str) -> Result<Assignments, String> {
    let mut depth = 0;
    let parts = text.split(|letter| {
        depth += i64::from("[{".contains(letter)) - i64::from("]}".contains(letter));
        letter == ',' && depth == 0
    });
    let assignment = |part: &str| {
        let (name, value) = part.split_once('=').ok_or_else(|| format!("expected NAME=VALUE, found `{part}`"))?;
        Ok((name.trim().to_owned(), given(value.trim())?))
    };
    parts.filter(|part| !part.trim().is_empty()).map(assignment).collect::<Result<_, _>>().map(Assignments)
}

fn given(text: &str) -> Result<Given, String> {
    real(text).or_else(|complaint| complex_rows(text).map(Given::Complex).ok_or(complaint))
}

/// Entries such as `1/2 - 3 i`, which may be quoted as they are in a witness.
fn complex_rows(text: &str) -> Option<Vec<Vec<(f64, f64)>>> {
    let text = text.replace([' ', '"'], "");
    let row = |row: &str| row.split(',').map(complex).collect();
    match (text.strip_prefix("[["), text.strip_prefix('[')) {
        (Some(rows), _) => rows.strip_suffix("]]")?.split("],[").map(row).collect(),
        (_, Some(entries)) => Some(vec![row(entries.strip_suffix(']')?)?]),
        _ => Some(vec![row(&text)?]),
    }
}

fn complex(text: &str) -> Option<(f64, f64)> {
    let Some(text) = text.strip_suffix('i') else { return Some((number(text).ok()?, 0.0)) };
    let mut signs = text.rmatch_indices(['+', '-']).map(|sign| sign.0);
    let (re, im) = text.split_at(signs.find(|&at| !text[..at].ends_with(['e', 'E', '/'])).unwrap_or(0));
    let im = if matches!(im, "" | "+" | "-") { number(&format!("{im}1")) } else { number(im) };
    Some((if re.is_empty() { 0.0 } else { number(re).ok()? }, im.ok()?))
}

fn real(text: &str) -> Result<Given, String> {
    if !text.starts_with('[') {
        return number(text).map(Given::Scalar);
    }
    let array = from_str(text).map(Given::Vector).or_else(|_| from_str(text).map(Given::Matrix));
    array.map_err(|_| format!("`{text}` is neither a vector, such as [1,0.5], nor a matrix, such as [[1,0],[0,2]]"))
}

/// A decimal or a fraction.
pub fn number(text: &str) -> Result<f64, String> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let quotient = above.trim().parse::<f64>().and_then(|above| Ok(above / below.trim().parse::<f64>()?));
    quotient.ok().filter(|value| value.is_finite()).ok_or_else(|| format!("`{text}` is not a number"))
}

/// `LOW..HIGH`
pub fn interval(text: &str) -> Result<(f64, f64), String> {
    let (low, high) = text.split_once("..").filter(|_| !text.contains("...")).ok_or("expected LOW..HIGH")?;
    let (low, high) = (number(low)?, number(high)?);
    if low < high && (high - low).is_finite() {
        Ok((low, high))
    } else {
        Err("the first end must be below the second".to_owned())
    }
}

pub fn samples(text: &str) -> Result<u64, String> {
    let count = number(&text.replace('_', ""))?;
    let allowed = count.fract() == 0.0 && (2.0..=MOST_SAMPLES).contains(&count);
    if allowed { Ok(count as u64) } else { Err(format!("expected a whole number from 2 to {MOST_SAMPLES:e}")) }
}

pub fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MOST_JOBS);
    jobs.ok_or_else(|| format!("expected a whole number from 1 to {MOST_JOBS}"))
}

pub fn mebibytes(text: &str) -> Result<usize, String> {
    text.parse().map(NonZeroUsize::get).map_err(|_| "expected a positive whole number of MiB".to_owned())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = number(text).ok().filter(|&seconds| seconds > 0.0).ok_or("expected a positive number of seconds")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
