//! What is known of a statement once it is judged.

use itertools::Itertools;

use super::extent::{Extent, describe};
use crate::domain::{Range, Shape};
use crate::exact::Passage;
use crate::model::Model;
use crate::notation::Formula;
use crate::numeric::MonteCarlo;

/// How a statement came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// True by exact arithmetic, at every dimension of the range.
    Proved,
    /// False, with a witness.
    Refuted,
    /// Neither proved nor refuted, or without a closed form.
    Undecided,
    /// The closed form was found.
    Derived,
    /// A numerical search found no counterexample. This is no proof.
    Tested,
}

/// A value in a witness. Each entry is `.wick` text, such as `1/2`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A number, or `undefined` for a side that does not exist.
    Scalar(String),
    /// A column.
    Vector(Vec<String>),
    /// A list of rows.
    Matrix(Vec<Vec<String>>),
}

/// Dimensions and values at which a statement is false.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// Each name with its value, dimensions first.
    pub at: Vec<(String, Value)>,
    /// The left side there.
    pub lhs: Value,
    /// The right side there.
    pub rhs: Value,
}

/// One trace monomial of a false equation, with its coefficient on each side.
#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub monomial: Formula,
    pub left: Formula,
    pub right: Formula,
    pub differs: bool,
}

/// The closed form on one part of a range.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub value: Formula,
    pub condition: String,
    pub range: Range,
}

/// How one link of a chain came out.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct LinkVerdict {
    pub step: usize,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The closed form of the left side: of the false link, if there is one.
    pub value: Option<Formula>,
    /// The same before it was rearranged, if it was.
    pub plain_value: Option<Formula>,
    /// For the sequences in a derived value that have no closed form: the equations of their steps, and then their starts.
    pub recursion: Vec<[Formula; 2]>,
    /// Of a derived value that depends on which size is larger: each of its closed forms, that one first.
    pub branches: Vec<Branch>,
    /// Where the result holds, such as `N > n + 3, n >= 2`.
    pub condition: Option<String>,
    /// The same as a union, if it is proved or derived.
    pub extents: Vec<Extent>,
    /// Why it is undecided, what a refutation or the proof of an inequality rests on, or how far a test went.
    pub reason: Option<String>,
    /// Of a proved inequality.
    pub argument: Vec<Passage>,
    /// Left side minus right side.
    pub difference: Option<Formula>,
    pub coefficients: Vec<Mismatch>,
    /// A repair that has itself been proved.
    pub hint: Option<String>,
    pub correction: Option<super::Correction>,
    /// The first false link of a chain, from 1.
    pub step: Option<usize>,
    /// Each link, if there are several.
    pub links: Vec<LinkVerdict>,
    pub witness: Option<Witness>,
    pub monte_carlo: Option<MonteCarlo>,
}

impl Judgement {
    pub fn new(verdict: Verdict) -> Self {
        let (value, condition, reason, difference, coefficients, hint, step, witness, monte_carlo) = Default::default();
        Self {
            verdict,
            value,
            plain_value: None,
            recursion: Vec::new(),
            branches: Vec::new(),
            condition,
            extents: Vec::new(),
            reason,
            argument: Vec::new(),
            difference,
            coefficients,
            hint,
            correction: None,
            step,
            links: Vec::new(),
            witness,
            monte_carlo,
        }
    }

    pub(super) fn proved_on(mut extents: Vec<Extent>, model: &Model) -> Self {
        extents.retain(|extent| extent.has_point(model.dims.len()));
        if extents.is_empty() {
            return Self::undecided("there is no dimension at which all sides exist");
        }
        Self { condition: describe(&extents, model), extents, ..Self::new(Verdict::Proved) }
    }

    /// A proof, narrowed to where another one holds.
    pub(super) fn also_on(&self, extents: &[Extent], model: &Model) -> Self {
        Self::proved_on(self.extents.iter().cartesian_product(extents).map(|(a, b)| a.and(b)).collect(), model)
    }

    pub fn remark(&mut self, remark: &str) {
        self.reason = Some(self.reason.take().map_or_else(|| remark.into(), |reason| format!("{reason}; {remark}")));
    }

    pub fn undecided(reason: impl ToString) -> Self {
        Self { reason: Some(reason.to_string()), ..Self::new(Verdict::Undecided) }
    }
}

impl Value {
    pub(super) fn undefined() -> Self {
        Self::Scalar("undefined".into())
    }

    pub(super) fn unknown() -> Self {
        Self::Scalar("unknown".into())
    }

    /// Entries as the declared shape has them, whatever its sizes come to at the witness.
    pub(crate) fn of_shape(shape: &Shape, rows: usize, cols: usize, entry: impl Fn(usize, usize) -> String) -> Self {
        match shape {
            _ if shape.is_scalar() => Self::Scalar(entry(0, 0)),
            _ if shape.cols.is_one() => Self::Vector((0..rows).map(|i| entry(i, 0)).collect()),
            _ => Self::Matrix((0..rows).map(|i| (0..cols).map(|j| entry(i, j)).collect()).collect()),
        }
    }
}
