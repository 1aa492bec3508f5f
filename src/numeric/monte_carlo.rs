//! What sampling found.

use super::run::Estimate;
use crate::model::{Model, NodeId, Property};
use crate::point::{Array, Point};

/// How a Monte Carlo estimate stands to a closed form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Agreement {
    /// They match, and an error of 5% would have shown.
    Agrees,
    /// The sample cannot tell.
    Inconclusive,
    /// They differ, in a second and larger sample too.
    Contradicts,
}

/// A Monte Carlo estimate, and its comparison with a closed form if there is one.
///
/// For a vector or matrix, the single numbers describe one entry: the one that agrees worst with the closed
/// form, or else the largest. For a complex value they are its real part, and `imaginary` has the rest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MonteCarlo {
    /// Absent for a bare estimate.
    pub status: Option<Agreement>,
    /// What was evaluated, such as one expectation of the statement or a whole side. A long formula is cut short.
    pub of: Option<String>,
    /// How many samples the estimate rests on. It is 0 where nothing had to be averaged.
    pub samples: u64,
    /// The estimate.
    pub estimate: Option<f64>,
    /// Its standard error.
    pub std_error: Option<f64>,
    /// The value of the closed form, or of the other side of the equation.
    pub exact: Option<f64>,
    /// The estimate minus the closed form, in standard errors. Rounding counts as error. Of a complex value, it is
    /// that of the part which is further off.
    pub z: Option<f64>,
    /// The dimensions, fixed scalars and free indices at which the sample was drawn. A complex scalar `z` is listed
    /// as `Re(z)` and `Im(z)`.
    pub at: Vec<(String, f64)>,
    /// Why the check is inconclusive, or the size of error that it could see, or a warning about the estimate.
    pub reason: Option<String>,
    /// For a vector or matrix: the rows of the estimate, and of its standard error.
    #[allow(clippy::type_complexity)]
    pub entries: Option<(Vec<Vec<f64>>, Vec<Vec<f64>>)>,
    /// Absent where the imaginary part is zero but for rounding, in every sample and in the closed form.
    pub imaginary: Option<Box<Imaginary>>,
}

/// The imaginary parts of the fields of [`MonteCarlo`] that have these names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imaginary {
    /// The estimate.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The value of the closed form, or of the other side of the equation.
    pub exact: Option<f64>,
    /// For a vector or matrix: the rows of the estimate, and of its standard error.
    #[allow(clippy::type_complexity)]
    pub entries: Option<(Vec<Vec<f64>>, Vec<Vec<f64>>)>,
}

/// An imaginary part below this share of the real one is not shown.
const ROUNDING: f64 = 1e-11;

/// A check with only a reason to show. It is no method, since those of `MonteCarlo` are public.
pub fn without_estimate(status: Option<Agreement>, reason: String) -> MonteCarlo {
    MonteCarlo { status, ..MonteCarlo::inconclusive(reason) }
}

impl MonteCarlo {
    /// A check that came to no estimate.
    pub(super) fn inconclusive(reason: String) -> Self {
        Self {
            status: Some(Agreement::Inconclusive),
            of: None,
            samples: 0,
            estimate: None,
            std_error: None,
            exact: None,
            z: None,
            at: Vec::new(),
            reason: Some(reason),
            entries: None,
            imaginary: None,
        }
    }

    /// The first output of an estimate, summed up by one of its entries.
    pub(super) fn bare(
        model: &Model,
        node: NodeId,
        point: &Point,
        estimate: &Estimate,
        exact: Option<&Array>,
        entry: usize,
    ) -> Self {
        let packs = model.packs_values();
        let (value, error) = (estimate.values[0].parts(packs), estimate.errors[0].parts(packs));
        let (exact, entry) = (exact.map(|exact| exact.parts(packs)), entry % value.re.entries.len());
        let rows = |array: &Array| array.entries.chunks(array.cols).map(<[f64]>::to_vec).collect();
        let entries = |value: &Array, error: &Array| (value.entries.len() > 1).then(|| (rows(value), rows(error)));
        let exact_im = exact.as_ref().and_then(|exact| exact.im.as_ref());
        let rounding = ROUNDING * (value.re.peak() + error.re.peak() * (estimate.samples as f64).sqrt());
        let imaginary = value.im.as_ref().zip(error.im.as_ref());
        let imaginary = imaginary
            .filter(|&(value, error)| [value, error].into_iter().chain(exact_im).any(|part| part.peak() > rounding))
            .map(|(value, error)| Imaginary {
                estimate: value.entries[entry],
                std_error: error.entries[entry],
                exact: exact_im.map(|exact| exact.entries[entry]),
                entries: entries(value, error),
            });
        Self {
            status: None,
            of: Some(model.describe(node)),
            samples: estimate.samples,
            estimate: Some(value.re.entries[entry]),
            std_error: Some(error.re.entries[entry]),
            exact: exact.as_ref().map(|exact| exact.re.entries[entry]),
            z: None,
            at: numbers(model, point),
            reason: None,
            entries: entries(&value.re, &error.re),
            imaginary: imaginary.map(Box::new),
        }
    }
}

pub(super) fn numbers(model: &Model, point: &Point) -> Vec<(String, f64)> {
    let dims = model.dims.iter().zip(&point.dims).map(|(dim, &value)| (dim.name.ascii.clone(), value as f64));
    let symbols = model.symbols.iter().zip(&point.symbols);
    let fixed = symbols.filter(|(symbol, _)| symbol.law.is_none() && symbol.members.is_none());
    let scalars = fixed.flat_map(|(symbol, values)| match (&symbol.name.ascii, &values[0].entries[..]) {
        (name, _) if symbol.property == Property::Position => vec![(name.clone(), values[0].coordinate() as f64)],
        (name, &[re, im]) if symbol.shape.is_scalar() => vec![(format!("Re({name})"), re), (format!("Im({name})"), im)],
        (name, &[value]) if symbol.shape.is_scalar() => vec![(name.clone(), value)],
        _ => Vec::new(),
    });
    dims.chain(scalars).collect()
}
