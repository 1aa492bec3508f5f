//! The closed form of one expression, and its value at a point.

use itertools::Itertools;

use super::case::Case;
use super::extent::describe;
use super::trial::Trial;
use super::{Judgement, Verdict};
use crate::algebra::Matrix;
use crate::budget::Budget;
use crate::exact::{Evaluation, Exact, Form, Passage, Stop, Valuation};
use crate::model::{Array, NodeId, Point, Statement};

/// How many relations are derived from the inverses, in the hope of a shorter form.
const RULES: usize = 30;

pub(super) fn derive<'s>(statement: &'s Statement, trials: &mut Vec<Trial<'s>>, budget: &Budget) -> Exact<Judgement> {
    let case = Case::whole(statement);
    let (judgement, trial) = derive_in(statement, &case, budget)?;
    // A form that counts on `if n = 1` would be ill-shaped for the symbols as they are declared.
    let symbols = trial.evaluation.symbols_of(&trial.sides.iter().flatten().collect_vec());
    let symbols = symbols.into_iter().map(|symbol| statement.model.symbol(symbol));
    let shapes = symbols.clone().map(|symbol| &symbol.shape).chain([&statement.model.node(statement.sides[0]).shape]);
    let mut sizes = shapes.flat_map(|shape| [&shape.rows, &shape.cols]).chain(symbols.flat_map(|own| &own.members));
    let is_reshaped = sizes.any(|size| case.rewrites(size));
    let declared = is_reshaped.then(|| derive_in(statement, &Case::as_declared(statement), &budget.share(2)).ok());
    let same_range = |other: &(Judgement, _)| other.0.condition == judgement.condition;
    let (judgement, trial) = declared.flatten().filter(same_range).unwrap_or((judgement, trial));
    trials.push(trial);
    Ok(judgement)
}

fn derive_in<'s>(statement: &'s Statement, case: &Case, budget: &Budget) -> Exact<(Judgement, Trial<'s>)> {
    let mut trial = Trial::new(statement, &statement.sides, case, budget)?;
    let mut form = trial.sides[0].clone()?;
    let extent = trial.extent()?;
    if !extent.has_point(statement.model.dims.len()) || !trial.is_defined_somewhere() {
        budget.check()?;
        return Err(Stop::unsupported(
            "no point of the range was found at which the expression has this one closed form",
        ));
    }
    trial.evaluation.narrow(extent.range.clone());
    if trial.existence.inverted.iter().any(|inverted| !inverted.shape().is_scalar()) && form.length() < 1000 {
        form = std::cmp::min_by_key(trial.evaluation.simplified(&form, RULES)?, form, Form::length);
    }
    let (value, condition) =
        (trial.evaluation.formula(&form, Some(statement.sides[0]))?, describe(&[extent], &statement.model));
    Ok((Judgement { value: Some(value), condition, ..Judgement::new(Verdict::Derived) }, trial))
}

/// How the first side's closed form comes about, and where it holds.
pub(crate) fn explain(statement: &Statement, budget: &Budget) -> Result<(Vec<Passage>, Option<String>), Stop> {
    let (case, side) = (Case::whole(statement), statement.sides[0]);
    let condition = derive(&Statement { sides: vec![side], ..statement.clone() }, &mut Vec::new(), budget)?.condition;
    let mut evaluation = Evaluation::recorded(&statement.model, &[side], &case.dims, &case.range, budget)?;
    Ok((evaluation.derivation(side)?, condition))
}

/// The first side at a point, on the branch of those dimensions. Nothing where it does not exist.
pub(crate) fn value_at(statement: &Statement, point: &Point, budget: &Budget) -> Result<Option<Array>, String> {
    let (side, case) = (statement.sides[0], Case::whole(statement).at(&point.dims));
    if !case.range.contains(&point.dims) {
        return Ok(None);
    }
    let trial = Trial::new(statement, &[side], &case, budget).map_err(|stop| stop.to_string())?;
    match &trial.sides[0] {
        Ok(_) => Ok(trial.approximate(side, point)),
        Err(Stop::Undefined(_) | Stop::Diverges(_) | Stop::MayDiverge | Stop::DivisionByZero) => Ok(None),
        Err(stop) => Err(stop.to_string()),
    }
}

impl Trial<'_> {
    /// The closed form of a node in floating point, if this trial has it for these dimensions.
    pub fn approximate(&self, node: NodeId, point: &Point) -> Option<Array> {
        let form = self.evaluation.form(node).ok()?;
        let matrix = |array: &Array| Matrix::from_fn(array.rows, array.cols, |i, j| array.entries[i * array.cols + j]);
        let symbols = point.symbols.iter().map(|members| members.iter().map(matrix).collect()).collect();
        let valuation = Valuation { dims: point.dims.clone(), symbols };
        let valid = self.evaluation.covers(&point.dims) && self.existence.holds_at(&point.dims);
        let value = valid.then(|| self.evaluation.at(&valuation).form(form))??;
        Some(Array { rows: value.rows(), cols: value.cols(), entries: value.entries().to_vec() })
    }
}
