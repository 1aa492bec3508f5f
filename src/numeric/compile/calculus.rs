//! Derivatives and minimisers, from values at a few places on the same draws.

use super::lower::Context;
use super::{Compiler, Function, Instruction, Register, Source};
use crate::model::{Law, NodeId, Op, Property, SymbolId};
use crate::numeric::{Fallible, refuse};

/// The central difference of fourth order: offsets in strides, and weights. The centre counts only if it is undefined.
const STENCIL: [(f64, f64); 5] =
    [(1.0, 8.0 / 12.0), (-1.0, -8.0 / 12.0), (2.0, -1.0 / 12.0), (-2.0, 1.0 / 12.0), (0.0, 0.0)];

impl Compiler<'_> {
    pub(super) fn derivative(&mut self, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Register> {
        self.check_moves_alone(body, scalar)?;
        let kinks = self.rough_parts(body, scalar);
        // A jump falls between the places too rarely to be seen.
        if kinks.iter().any(|&kink| self.is_under_mean(kink, body)) {
            return refuse(
                "the derivative of a probability, or of a mean with `abs` or a norm in it, cannot be sampled",
            );
        }
        let centre = self.symbol(Source { symbol: scalar, member: 0 }, context)?;
        let stride = self.program.apply(Function::Stride, centre);
        let difference = self.total(STENCIL.len(), |this, at| {
            let offset = this.program.times(STENCIL[at].0, stride);
            let place = this.program.add(centre, offset);
            let value = this.lower(body, &moved(context, scalar, place))?;
            Ok(this.program.times(STENCIL[at].1, value))
        })?;
        let mut reciprocal = self.program.inverse(stride);
        for kink in kinks {
            // There is no derivative where it is zero.
            if self.model.node(kink).shape.is_scalar() && !self.has_free_index(kink) {
                let pole = self.pointwise(kink, context).map(|value| self.program.inverse(value))?;
                let nothing = self.program.times(0.0, pole);
                reciprocal = self.program.add(reciprocal, nothing);
            }
        }
        Ok(self.program.scale(reciprocal, difference))
    }

    pub(super) fn minimiser(&mut self, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Register> {
        self.check_moves_alone(body, scalar)?;
        if !self.rough_parts(body, scalar).is_empty() {
            return refuse("`argmin` needs a quadratic, and its variable stands under `abs`, a root, a norm or `Pr`");
        }
        let mut value = |place: f64| {
            let place = self.program.number(place);
            self.pointwise(body, &moved(context, scalar, place))
        };
        let values = [value(1.0)?, value(2.0)?, value(3.0)?, value(4.0)?];
        let vertex = self.program.push(Instruction::Vertex(values), (1, 1));
        if self.model.symbol(scalar).property != Property::Positive {
            return Ok(vertex);
        }
        // Undefined unless it is positive.
        let logarithm = self.program.apply(Function::Log, vertex);
        let nothing = self.program.times(0.0, logarithm);
        Ok(self.program.add(vertex, nothing))
    }

    /// Only the scalar is moved: no value that `where` ties to it, and no variable that is drawn outside the body.
    fn check_moves_alone(&self, body: NodeId, scalar: SymbolId) -> Fallible<()> {
        let model = self.model;
        let ties = model.dims.iter().map(|dim| dim.tied).chain(model.symbols.iter().map(|symbol| symbol.tied));
        let laws =
            model.free_variables(&[body]).into_iter().flat_map(|id| &model.symbol(id).law).flat_map(Law::arguments);
        match ties.flatten().chain(laws).any(|node| model.names(node, scalar)) {
            true => refuse(
                "a value of `where`, or the law of a variable that is still random, depends on the scalar that varies",
            ),
            false => Ok(()),
        }
    }

    /// The parts that need not be smooth in the scalar.
    fn rough_parts(&self, body: NodeId, scalar: SymbolId) -> Vec<NodeId> {
        let is_rough = |op: &Op| matches!(op, Op::Abs(_) | Op::Sqrt(_) | Op::OpNorm(_) | Op::Probability { .. });
        let nodes = self.model.needed(&[body]).into_iter();
        nodes.filter(|&node| is_rough(&self.model.node(node).op) && self.model.names(node, scalar)).collect()
    }

    fn is_under_mean(&mut self, part: NodeId, body: NodeId) -> bool {
        matches!(self.model.node(part).op, Op::Probability { .. })
            || (self.has_expectation(body) && !self.model.free_variables(&[part]).is_empty())
    }
}

fn moved(context: &Context, scalar: SymbolId, place: Register) -> Context {
    let mut context = context.clone();
    context.moved.push((scalar, place));
    context
}
