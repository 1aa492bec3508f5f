//! Powers, roots, inverses and norms.

use num_traits::ToPrimitive;

use super::{Builder, Value};
use crate::domain::Shape;
use crate::model::{NodeId, Op};
use crate::syntax::{Expr, NormKind, Problem, Result, Span, Term, limits};

impl Builder<'_> {
    pub(super) fn power(&mut self, base: &Expr, exponent: &Expr) -> Result<Value> {
        let halves = self.halves(exponent)?;
        let squared = match &base.term {
            Term::Norm(norm) if halves % 4 == 0 => match &norm.1 {
                NormKind::Weighted(weight) => Some(self.quadratic_form(&norm.0, weight)?),
                _ => None,
            },
            _ => None,
        };
        let (value, halves) = match squared {
            Some(form) => (Value::Sized(form), halves / 2),
            None => (self.value(base)?, halves),
        };
        self.map(value, |builder, node| builder.raised(node, halves, base.span))
    }

    /// Twice the exponent.
    fn halves(&mut self, exponent: &Expr) -> Result<i64> {
        let halves = match exponent.term {
            Term::Integer(whole) => Some(2 * i64::from(whole)),
            Term::Number(ref large) if large.is_integer() => {
                Some(large.to_i64().map_or(i64::MAX, |n| n.saturating_mul(2)))
            }
            _ => {
                let node = self.scalar(exponent, "an exponent")?;
                let twice = self.constant(node).map(|value| &value + &value).filter(|twice| twice.is_integer());
                twice.map(|twice| twice.to_i64().unwrap_or(i64::MAX))
            }
        };
        match halves {
            Some(halves) if halves.unsigned_abs() <= 2 * u64::from(limits::EXPONENT) => Ok(halves),
            Some(_) => Err(Problem::limit(exponent.span, "this exponent is too large", limits::EXPONENT)),
            None => Err(Problem::new(exponent.span, "an exponent must be a whole number, or half of one")
                .hint("a symbol in an exponent needs a value, as in `where k = 2`")),
        }
    }

    pub(super) fn raised(&mut self, node: NodeId, halves: i64, span: Span) -> Result<NodeId> {
        let role = if halves < 0 { "an inverse" } else { "a power" };
        let node = self.square(node, span, role).map_err(|problem| {
            problem.hint(if halves < 0 {
                "the pseudo-inverse is pinv(X)"
            } else {
                "the squared length of v is norm(v)^2"
            })
        })?;
        let (mut base, exponent) = match *self.op(node) {
            Op::Sqrt(square) if halves % 4 == 0 && matches!(self.op(square), Op::SquaredNorm(_)) => {
                (square, halves / 4)
            }
            _ if halves % 2 == 0 => (node, halves / 2),
            _ => (self.root(node, span)?, halves),
        };
        if exponent < 0 {
            base = self.like(Op::Inverse(base), base);
        }
        Ok(if exponent.abs() == 1 { base } else { self.like(Op::Power(base, exponent.unsigned_abs() as u32), base) })
    }

    fn root(&mut self, node: NodeId, span: Span) -> Result<NodeId> {
        if !self.shape(node).is_scalar() && !self.is_semidefinite(node) {
            let message = format!("{} has no root: it is not positive semidefinite by its form", self.quoted(span));
            return Err(Problem::new(span, message).hint("declare it `positive`, or write it as A A'"));
        }
        Ok(self.like(Op::Sqrt(node), node))
    }

    pub(super) fn norm(&mut self, operand: &Expr, kind: &NormKind, span: Span) -> Result<NodeId> {
        if let NormKind::Weighted(weight) = kind {
            let form = self.quadratic_form(operand, weight)?;
            return self.root(form, span);
        }
        let node = self.node(operand)?;
        let shape = self.shape(node);
        match kind {
            _ if shape.rows.is_one() || shape.cols.is_one() => {}
            NormKind::Spectral => return Ok(self.numerical(Op::OpNorm(node), span)),
            NormKind::Unmarked => {
                let message =
                    format!("this norm is ambiguous, since {}", self.shaped(operand.span, Value::Sized(node)));
                return Err(
                    Problem::new(span, message).hint("add _F for the Frobenius norm, or _2 for the operator norm")
                );
            }
            _ => {}
        }
        let square = self.add(Op::SquaredNorm(node), Shape::scalar());
        self.root(square, span)
    }

    /// `v' S v`.
    fn quadratic_form(&mut self, vector: &Expr, weight: &Expr) -> Result<NodeId> {
        let (given, matrix) = (self.node(vector)?, self.value(weight)?);
        let column = if self.shape(given).cols.is_one() { given } else { self.transposed(given) };
        let shape = self.shape(column).clone();
        let Some(matrix) = self.fit(matrix, &Shape::square(&shape.rows)).filter(|_| shape.cols.is_one()) else {
            let (vector, matrix) = (self.shaped(vector.span, Value::Sized(given)), self.shaped(weight.span, matrix));
            let message =
                format!("a weighted norm needs a vector and a square matrix that fit, but {vector}, and {matrix}");
            return Err(Problem::new(weight.span, message));
        };
        let row = self.transposed(column);
        Ok(self.add(Op::Product(vec![row, matrix, column]), Shape::scalar()))
    }
}
