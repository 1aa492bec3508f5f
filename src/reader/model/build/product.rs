//! Products, and their regrouping around inner scalars.

use super::draft::Draft;
use super::value::{self, Operand, Value};
use crate::domain::Shape;
use crate::model::{NodeId, Op};
use crate::syntax::problem::{Action, BadShape, Hint, Shaped};
use crate::syntax::{Problem, Result, Span, limits};

/// Successive factors that multiply from left to right, and are not yet a scalar.
#[derive(Clone)]
struct Run {
    /// Its first position among the factors.
    start: usize,
    shape: Shape,
    span: Span,
}

/// A product that is read from left to right.
#[derive(Default)]
pub(super) struct Product {
    factors: Vec<NodeId>,
    /// All but the first began with a row that did not fit, and must end as scalars: the `x' x` of `A x' x`.
    runs: Vec<Run>,
    /// The row that began the second run, which is at fault if that never ends.
    inner_row: Option<(NodeId, Span)>,
    /// An `I` stood where no matrix gave it a size.
    has_identity: bool,
}

impl Product {
    pub fn multiply(&mut self, draft: &mut Draft, Operand { value, span }: Operand) -> Result<()> {
        self.has_identity |= matches!(value, Value::Identity(_)) && self.runs.is_empty();
        if value == Value::Identity(None) {
            return Ok(());
        }
        let factor = value.coefficient(draft);
        let (shape, start, depth) = (draft.shape(factor), self.factors.len(), self.runs.len());
        self.factors.push(factor);
        match self.runs.last_mut() {
            _ if shape.is_scalar() => {}
            None => self.runs.push(Run { start, shape: shape.clone(), span }),
            Some(run) if draft.same_size(&run.shape.cols, &shape.rows) => {
                (run.shape.cols, run.span) = (shape.cols.clone(), run.span.to(span))
            }
            Some(_) if shape.rows.is_one() && depth < limits::NESTING => {
                if depth == 1 {
                    self.inner_row = Some((factor, span));
                }
                self.runs.push(Run { start, shape: shape.clone(), span });
            }
            Some(run) => return Err(run.mismatch(draft, factor, span)),
        }
        if let Some(run) = self.runs.pop_if(|run| run.shape.is_scalar()) {
            let scalar = grouped(draft, self.factors.split_off(run.start), run.shape);
            self.factors.push(scalar);
        }
        Ok(())
    }

    /// Divides all that stands so far, or only the inner scalar that is still open.
    pub fn divide(&mut self, draft: &mut Draft, divisor: NodeId) {
        let start = if let [_, .., inner] = &self.runs[..] { inner.start } else { 0 };
        let shape = self.runs.last().map_or_else(Shape::scalar, |run| run.shape.clone());
        let dividend = grouped(draft, self.factors.split_off(start), shape.clone());
        self.factors.push(draft.add(Op::Divide(dividend, divisor), shape));
        if let Some(run) = self.runs.last_mut() {
            run.start = start;
        }
    }

    pub fn finish(mut self, draft: &mut Draft) -> Result<Value> {
        if let ([outer, _, ..], Some((row, span))) = (&self.runs[..], self.inner_row) {
            return Err(outer.mismatch(draft, row, span));
        }
        let shape = self.runs.pop().map(|run| run.shape);
        let of_identity = self.has_identity && shape.is_none();
        let node =
            (!self.factors.is_empty()).then(|| grouped(draft, self.factors, shape.unwrap_or_else(Shape::scalar)));
        Ok(node.filter(|_| !of_identity).map_or(Value::Identity(node), Value::Sized))
    }
}

impl Run {
    fn mismatch(&self, draft: &Draft, factor: NodeId, span: Span) -> Box<Problem> {
        let left = Shaped { span: self.span, text: draft.excerpt(self.span), shape: draft.model.extent(&self.shape) };
        let right = Value::Sized(factor).at(span).shaped(draft);
        let problem = Problem::new(span, BadShape::Product { left, right });
        let other = draft.shape(factor);
        if self.shape.cols == other.cols || self.shape.rows == other.rows {
            problem.hint(Hint::MissingTranspose)
        } else {
            problem
        }
    }
}

pub(super) fn grouped(draft: &mut Draft, factors: Vec<NodeId>, shape: Shape) -> NodeId {
    match factors[..] {
        [] => draft.integer(1),
        [only] => only,
        _ => draft.add(Op::Product(factors), shape),
    }
}

/// `⟨u, v⟩`, which of matrices is `tr(u' v)`.
pub(super) fn inner(draft: &mut Draft, pair: &[Operand]) -> Result<NodeId> {
    value::leading(draft, pair).sized(draft)?;
    let nodes = value::of_one_shape(draft, pair, Action::InnerProduct)?;
    let (row, columns) = (draft.adjoint(nodes[0]), draft.shape(nodes[0]).cols.clone());
    let gram = draft.add(Op::Product(vec![row, nodes[1]]), Shape::square(&columns));
    Ok(if columns.is_one() { gram } else { draft.scalar(Op::Trace(gram)) })
}
