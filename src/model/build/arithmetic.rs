//! Sums and transposes, and how `I` and `0` get their sizes.

use num_traits::One;

use super::{Builder, Value};
use crate::domain::{Shape, Size};
use crate::model::{NodeId, Op};
use crate::syntax::{Expr, Problem, Result, Span};

impl Builder<'_> {
    pub(super) fn identity(&mut self, size: &Size) -> NodeId {
        if size.is_one() { self.integer(1) } else { self.add(Op::Identity, Shape::square(size)) }
    }

    /// The value as a node of that shape, if it can be one.
    pub(super) fn fit(&mut self, value: Value, shape: &Shape) -> Option<NodeId> {
        match value {
            Value::Sized(node) => (self.shape(node) == shape).then_some(node),
            _ if shape.is_scalar() => Some(self.coefficient(value)),
            Value::Zero => Some(self.add(Op::Zero, shape.clone())),
            Value::Identity(_) if !shape.is_square() => None,
            Value::Identity(None) => Some(self.identity(&shape.rows)),
            Value::Identity(Some(scalar)) => Some(match *self.op(scalar) {
                Op::Negate(opposite) => {
                    let multiple = self.multiple_of_identity(opposite, &shape.rows);
                    self.like(Op::Negate(multiple), multiple)
                }
                _ => self.multiple_of_identity(scalar, &shape.rows),
            }),
        }
    }

    fn multiple_of_identity(&mut self, scalar: NodeId, size: &Size) -> NodeId {
        let identity = self.identity(size);
        let factors = match self.op(scalar) {
            Op::Number(value) if value.is_one() => return identity,
            Op::Product(factors) if factors.iter().all(|&factor| self.shape(factor).is_scalar()) => &factors[..],
            _ => &[scalar],
        };
        self.like(Op::Product([factors, &[identity]].concat()), identity)
    }

    /// The node of a value, or for `c I` that of `c`.
    pub(super) fn coefficient(&mut self, value: Value) -> NodeId {
        match value {
            Value::Sized(node) | Value::Identity(Some(node)) => node,
            Value::Identity(None) => self.integer(1),
            Value::Zero => self.integer(0),
        }
    }

    /// Applies a function for which f(c I) = f(c) I.
    pub(super) fn map(&mut self, value: Value, f: impl FnOnce(&mut Self, NodeId) -> Result<NodeId>) -> Result<Value> {
        let operand = self.coefficient(value);
        let node = f(self, operand)?;
        Ok(if let Value::Identity(_) = value { Value::Identity(Some(node)) } else { Value::Sized(node) })
    }

    /// An expression that has a shape of its own.
    pub(super) fn node(&mut self, expr: &Expr) -> Result<NodeId> {
        let value = self.value(expr)?;
        self.settled(value, expr.span)
    }

    pub(super) fn settled(&mut self, value: Value, span: Span) -> Result<NodeId> {
        if let Value::Identity(_) = value {
            return Err(
                Problem::new(span, "nothing gives the size of `I` here").hint("write it with its size, as in I_n")
            );
        }
        Ok(self.coefficient(value))
    }

    /// `role` completes "must be a scalar".
    pub(super) fn scalar(&mut self, expr: &Expr, role: &str) -> Result<NodeId> {
        match self.value(expr)? {
            Value::Sized(node) if self.shape(node).is_scalar() => Ok(node),
            Value::Zero => Ok(self.integer(0)),
            other => {
                Err(Problem::new(expr.span, format!("{role} must be a scalar, but {}", self.shaped(expr.span, other))))
            }
        }
    }

    pub(super) fn square(&self, node: NodeId, span: Span, role: &str) -> Result<NodeId> {
        if self.shape(node).is_square() {
            return Ok(node);
        }
        Err(Problem::new(span, format!("{role} needs a square matrix, but {}", self.shaped(span, Value::Sized(node)))))
    }

    /// Brings expressions to one shape. If none has a shape, they are the scalars in front of `I`, and the flag is set.
    pub(super) fn alike(&mut self, parts: &[Expr], action: &str) -> Result<(Vec<NodeId>, bool)> {
        let values = parts.iter().map(|part| self.value(part)).collect::<Result<Vec<_>>>()?;
        let first = values.iter().position(|value| matches!(value, Value::Sized(_)));
        let shape = match first.map(|first| values[first]) {
            Some(Value::Sized(node)) => self.shape(node).clone(),
            _ => Shape::scalar(),
        };
        let mut nodes = Vec::with_capacity(values.len());
        for (at, &value) in values.iter().enumerate() {
            let Some(node) = self.fit(value, &shape) else {
                let [left, right] = [first.unwrap_or(0), at].map(|at| self.shaped(parts[at].span, values[at]));
                let problem =
                    Problem::new(parts[at].span, format!("cannot {action} different shapes: {left}, and {right}"));
                return Err(self.with_repair(problem, value, &shape));
            };
            nodes.push(node);
        }
        Ok((nodes, first.is_none() && values.iter().any(|value| matches!(value, Value::Identity(_)))))
    }

    fn with_repair(&self, problem: Box<Problem>, value: Value, wanted: &Shape) -> Box<Problem> {
        let Value::Sized(node) = value else { return problem };
        let shape = self.shape(node);
        if shape.transposed() == *wanted {
            problem.hint("is a transpose missing?")
        } else if shape.is_square() && wanted.is_square() && (shape.is_scalar() || wanted.is_scalar()) {
            problem.hint("is an `I` missing after the scalar, or a `tr` around the matrix?")
        } else {
            problem
        }
    }

    pub(super) fn addition(&mut self, terms: &[Expr]) -> Result<Value> {
        let (terms, of_identity) = self.alike(terms, "add")?;
        let first = terms[0];
        let sum = self.like(Op::Add(terms), first);
        Ok(if of_identity { Value::Identity(Some(sum)) } else { Value::Sized(sum) })
    }

    pub(super) fn negation(&mut self, operand: &Expr) -> Result<Value> {
        match self.value(operand)? {
            Value::Zero => Ok(Value::Zero),
            value => self.map(value, |builder, node| Ok(builder.like(Op::Negate(node), node))),
        }
    }

    pub(super) fn transposed(&mut self, node: NodeId) -> NodeId {
        match self.op(node) {
            _ if self.shape(node).is_scalar() => node,
            Op::Transpose(operand) => *operand,
            _ => self.add(Op::Transpose(node), self.shape(node).transposed()),
        }
    }
}
