//! The operations that are not defined everywhere. Each records what it needs.

use super::Evaluation;
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::exact::form::{Form, Sign, Slot};
use crate::exact::need::Need;
use crate::exact::{Exact, Stop};
use crate::model::{NodeId, Op};

/// A longer divisor is not written out in entries to see whether it is zero.
const LONGEST_EXPANDED: usize = 8;

impl Evaluation<'_> {
    /// A scalar is inverted factor by factor as it was written, so that no factor has to be found again.
    pub(super) fn inverse(&mut self, id: NodeId, operand: NodeId) -> Exact<Form> {
        let is_scalar = |node: &NodeId| self.model.node(*node).shape.is_scalar();
        let (mut pending, mut factors) = (vec![(operand, 1u32)], Vec::new());
        while let Some((node, exponent)) = pending.pop() {
            match &self.model.node(node).op {
                _ if pending.len() + factors.len() > 256 => factors.push((node, exponent)),
                Op::Product(inner) if inner.iter().all(is_scalar) => {
                    pending.extend(inner.iter().map(|&own| (own, exponent)))
                }
                &Op::Power(base, own @ 1..) if is_scalar(&base) => pending.push((base, exponent.saturating_mul(own))),
                _ => factors.push((node, exponent)),
            }
        }
        factors.into_iter().try_fold(Form::from(Fraction::integer(1)), |product, (node, exponent)| {
            let inverse = self.invert(id, &self.form(node)?.clone())?;
            self.algebra.power(&inverse, exponent).and_then(|power| self.algebra.multiply(&product, &power))
        })
    }

    pub(in crate::exact) fn invert(&mut self, id: NodeId, form: &Form) -> Exact<Form> {
        let conditions = self.algebra.rank_conditions(form);
        let singular = self.algebra.range.and(conditions).is_empty()
            || (form.length() <= LONGEST_EXPANDED
                && !self.algebra.is_generically_invertible(form)?
                && self.optional(|algebra| algebra.is_singular_in_entries(form))? == Some(true));
        self.needs[id.0].push(Need::Invertible(form.clone()));
        match if singular { Err(Stop::DivisionByZero) } else { self.algebra.inverse(form) } {
            Err(Stop::DivisionByZero) if form.shape().is_scalar() => Err(Stop::Undefined("it divides by zero".into())),
            Err(Stop::DivisionByZero) => Err(Stop::Undefined("it inverts a singular matrix".into())),
            result => result,
        }
    }

    pub(super) fn pseudo_inverse(&mut self, id: NodeId, matrix: &Form) -> Exact<Form> {
        if self.algebra.has_projection(matrix) {
            return Err(Stop::unsupported("`pinv` assumes full rank, which a `projection` need not have"));
        }
        let (gram, tall) = self.algebra.short_gram(matrix)?;
        // A pseudo-inverse always exists, so a lack of rank refutes nothing.
        let inverse = self.invert(id, &gram).map_err(|stop| match stop {
            Stop::Undefined(_) => Stop::unsupported("`pinv` assumes full rank, which this matrix lacks here"),
            stop => stop,
        })?;
        let transposed = self.algebra.transpose(matrix)?;
        self.algebra.chain(&if tall { [&inverse, &transposed] } else { [&transposed, &inverse] })
    }

    pub(super) fn root(&mut self, id: NodeId, operand: NodeId, square: &Form) -> Exact<Form> {
        if square.shape().is_scalar() && !matches!(self.model.node(operand).op, Op::SquaredNorm(_)) {
            if self.algebra.sign(&square.scalar().negated()) == Sign::Positive {
                return Err(Stop::Undefined("it takes the root of a negative number".into()));
            }
            self.needs[id.0].push(Need::Radicand(square.scalar()));
        }
        self.algebra.root(square)
    }

    /// What a term needs, it needs also where its index meets another one.
    pub(super) fn sum(&mut self, id: NodeId, body: NodeId, index: Slot, count: &Size) -> Exact<Form> {
        for need in self.needs_under(&[body]) {
            let form = match &need {
                Need::Invertible(form) => form.clone(),
                Need::Radicand(scalar) => scalar.clone().into(),
                Need::NonZero(scalar) | Need::Positive(scalar) => {
                    // Only to refuse one that depends on whether two indices are equal.
                    self.algebra.coincidences(&scalar.clone().into(), index)?;
                    continue;
                }
                _ => continue,
            };
            for coinciding in self.algebra.coincidences(&form, index)? {
                match need {
                    Need::Radicand(_) => self.needs[id.0].push(Need::Radicand(coinciding.scalar())),
                    _ => _ = self.invert(id, &coinciding)?,
                }
            }
        }
        self.algebra.sum(&self.form(body)?.clone(), index, count)
    }
}
