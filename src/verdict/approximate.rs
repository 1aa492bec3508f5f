//! A closed form at a point, in floating point: for a figure, and for the cross-check.

use super::case::Case;
use super::trial::Trial;
use crate::algebra::Matrix;
use crate::budget::Budget;
use crate::exact::{Stop, Valuation};
use crate::model::{Array, NodeId, Point, Statement};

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
