//! Derivatives and minimisers, from values at a few places on the same draws.

use super::lower::Context;
use super::{Compiler, Function, Instruction, Register, Source};
use crate::model::{NodeId, Op, SymbolId};
use crate::numeric::{Fallible, refuse};

/// The central difference of fourth order: offsets in strides, and weights.
const STENCIL: [(f64, f64); 4] = [(1.0, 8.0 / 12.0), (-1.0, -8.0 / 12.0), (2.0, -1.0 / 12.0), (-2.0, 1.0 / 12.0)];

impl Compiler<'_> {
    pub(super) fn derivative(&mut self, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Register> {
        // A jump falls between the places too rarely to be seen.
        let has =
            |chosen: fn(&Op) -> bool| self.model.needed(&[body]).iter().any(|&own| chosen(&self.model.node(own).op));
        if has(|op| matches!(op, Op::Probability { .. }))
            || (has(|op| matches!(op, Op::Abs(_))) && self.has_expectation(body))
        {
            return refuse("the derivative of a probability, or of a mean with `abs` in it, cannot be sampled");
        }
        let centre = self.symbol(Source { symbol: scalar, member: 0 }, context)?;
        let stride = self.program.apply(Function::Stride, centre);
        let difference = self.total(STENCIL.len(), |this, at| {
            let offset = this.program.times(STENCIL[at].0, stride);
            let place = this.program.add(centre, offset);
            let value = this.lower(body, &moved(context, scalar, place))?;
            Ok(this.program.times(STENCIL[at].1, value))
        })?;
        let reciprocal = self.program.inverse(stride);
        Ok(self.program.scale(reciprocal, difference))
    }

    pub(super) fn minimiser(&mut self, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Register> {
        let mut value = |place: f64| {
            let place = self.program.number(place);
            self.pointwise(body, &moved(context, scalar, place))
        };
        let values = [value(1.0)?, value(2.0)?, value(3.0)?, value(4.0)?];
        Ok(self.program.push(Instruction::Vertex(values), (1, 1)))
    }
}

fn moved(context: &Context, scalar: SymbolId, place: Register) -> Context {
    let mut context = context.clone();
    context.moved.push((scalar, place));
    context
}
