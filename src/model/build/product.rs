//! Products, and their regrouping around inner scalars.

use smallvec::SmallVec;

use super::{Builder, Value};
use crate::domain::Shape;
use crate::model::{NodeId, Op};
use crate::syntax::{Expr, Problem, Result, Span, Term, limits};

/// Successive factors that multiply from left to right, and are not yet a scalar.
struct Run {
    /// Its first position among the factors.
    start: usize,
    shape: Shape,
    span: Span,
}

#[derive(Default)]
struct Product {
    factors: Vec<NodeId>,
    /// All but the first began with a row that did not fit, and must end as scalars: the `x' x` of `A x' x`.
    runs: Vec<Run>,
    /// Why the first of those did not fit.
    misfit: Option<(Span, Shape, Span, NodeId)>,
    /// An `I` stood where no matrix gave it a size.
    has_identity: bool,
}

impl Builder<'_> {
    pub(super) fn product(&mut self, factors: &[Expr]) -> Result<Value> {
        let mut product = Product::default();
        let mut values = SmallVec::<[Value; 8]>::new();
        for factor in factors {
            let value = match &factor.term {
                Term::Divisor(divisor) => Value::Sized(self.divide(&mut product, divisor)?),
                _ => self
                    .value(factor)
                    .and_then(|value| self.multiply(&mut product, value, factor.span).map(|()| value))?,
            };
            values.push(value);
        }
        if let Some((left, shape, right, factor)) = product.misfit.take().filter(|_| product.runs.len() > 1) {
            return Err(self.misfit(left, &shape, right, factor));
        }
        self.check_reading(factors, &values)?;
        let shape = product.runs.pop().map(|run| run.shape);
        let of_identity = product.has_identity && shape.is_none();
        let node =
            (!product.factors.is_empty()).then(|| self.grouped(product.factors, shape.unwrap_or_else(Shape::scalar)));
        Ok(node.filter(|_| !of_identity).map_or(Value::Identity(node), Value::Sized))
    }

    fn grouped(&mut self, factors: Vec<NodeId>, shape: Shape) -> NodeId {
        match factors[..] {
            [] => self.integer(1),
            [only] => only,
            _ => self.add(Op::Product(factors), shape),
        }
    }

    fn multiply(&mut self, product: &mut Product, value: Value, span: Span) -> Result<()> {
        product.has_identity |= matches!(value, Value::Identity(_)) && product.runs.is_empty();
        if let Value::Identity(None) = value {
            return Ok(());
        }
        let factor = self.coefficient(value);
        let (shape, start) = (self.shape(factor), product.factors.len());
        product.factors.push(factor);
        let depth = product.runs.len();
        match product.runs.last_mut() {
            _ if shape.is_scalar() => {}
            None => product.runs.push(Run { start, shape: shape.clone(), span }),
            Some(run) if run.shape.cols == shape.rows => {
                (run.shape.cols, run.span) = (shape.cols.clone(), run.span.to(span))
            }
            Some(run) if shape.rows.is_one() && depth < limits::NESTING => {
                if depth == 1 {
                    product.misfit = Some((run.span, run.shape.clone(), span, factor));
                }
                product.runs.push(Run { start, shape: shape.clone(), span });
            }
            Some(run) => return Err(self.misfit(run.span, &run.shape, span, factor)),
        }
        if let Some(run) = product.runs.pop_if(|run| run.shape.is_scalar()) {
            let scalar = self.grouped(product.factors.split_off(run.start), run.shape);
            product.factors.push(scalar);
        }
        Ok(())
    }

    fn misfit(&self, left: Span, shape: &Shape, right: Span, factor: NodeId) -> Box<Problem> {
        let (before, after) = (self.model.shape_text(shape), self.shaped(right, Value::Sized(factor)));
        let problem = Problem::new(right, format!("cannot multiply: {} is {before}, and {after}", self.quoted(left)));
        let other = self.shape(factor);
        if shape.cols == other.cols || shape.rows == other.rows {
            problem.hint("is a transpose missing?")
        } else {
            problem
        }
    }

    /// Divides what stands so far, or of an inner scalar that is still open, its part.
    fn divide(&mut self, product: &mut Product, divisor: &Expr) -> Result<NodeId> {
        let divisor = self.divisor(divisor)?;
        let start = if let [_, .., inner] = &product.runs[..] { inner.start } else { 0 };
        let shape = product.runs.last().map_or_else(Shape::scalar, |run| run.shape.clone());
        let dividend = self.grouped(product.factors.split_off(start), shape.clone());
        product.factors.push(self.add(Op::Divide(dividend, divisor), shape));
        if let Some(run) = product.runs.last_mut() {
            run.start = start;
        }
        Ok(divisor)
    }

    fn divisor(&mut self, divisor: &Expr) -> Result<NodeId> {
        self.scalar(divisor, "a divisor").map_err(|problem| match problem.hint {
            None if problem.span == divisor.span => {
                problem.hint("only the next factor divides; write an inverse as A^-1")
            }
            _ => problem,
        })
    }

    pub(super) fn fraction(&mut self, numerator: &Expr, denominator: &Expr) -> Result<Value> {
        let (numerator, divisor) = (self.value(numerator)?, self.divisor(denominator)?);
        self.map(numerator, |builder, node| Ok(builder.like(Op::Divide(node, divisor), node)))
    }

    pub(super) fn inner_product(&mut self, pair: &[Expr; 2]) -> Result<NodeId> {
        let (nodes, of_identity) = self.alike(pair, "take the inner product of")?;
        if of_identity {
            return self.settled(Value::Identity(None), pair[0].span);
        }
        let (row, columns) = (self.transposed(nodes[0]), self.shape(nodes[0]).cols.clone());
        let gram = self.add(Op::Product(vec![row, nodes[1]]), Shape::square(&columns));
        Ok(if columns.is_one() { gram } else { self.add(Op::Trace(gram), Shape::scalar()) })
    }
}
