//! Derivatives, from values at a few places on the same draws.

use super::lower::Context;
use super::{Compiler, Function, Pair, Program, Register};
use crate::model::{self, Law, Layout, NodeId, Op, SymbolId};
use crate::numeric::{Fallible, refuse};

/// Each takes four values of the body.
const MOST_DIRECTIONS: usize = 400;
/// The places, in strides from the centre.
pub(super) const OFFSETS: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];
/// The central difference of fourth order. The centre counts only if it is undefined.
pub(super) const SLOPE: [f64; 5] = [1.0 / 12.0, -8.0 / 12.0, 0.0, 8.0 / 12.0, -1.0 / 12.0];
/// The third and fourth differences, each over the share of the change across the places that it may reach.
const BENDS: [[f64; 5]; 2] = [[-1e3, 2e3, 0.0, -2e3, 1e3], [1e4, -4e4, 6e4, -4e4, 1e4]];
/// The changes from the centre to either end, and what rounding may add to them.
const CHANGES: [[f64; 5]; 3] = [[1.0, 0.0, -1.0, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0, 1.0], [0.0, 0.0, 1e-7, 0.0, 0.0]];

impl Compiler<'_> {
    pub(super) fn derivative(
        &mut self,
        body: NodeId,
        variable: SymbolId,
        at: NodeId,
        layout: Layout,
        context: &Context,
    ) -> Fallible<Pair> {
        self.check_moves_alone(body, variable)?;
        let kinks = self.rough_parts(body, variable);
        // Too few samples have their jump within the stride.
        if kinks.iter().any(|&kink| self.is_under_mean(kink, body)) {
            return refuse(
                "the derivative of a probability, or of a mean with `abs`, an activation or a norm in it, cannot be sampled",
            );
        }
        if layout == Layout::Entrywise {
            let one = self.program.number(1.0).into();
            return self.slopes(body, variable, at, &[one], &kinks, context);
        } else if self.model.symbol(variable).is_complex {
            return refuse("a derivative in a complex vector or matrix cannot be sampled");
        }
        let basis = self.basis(variable, MOST_DIRECTIONS)?;
        let slopes = self.slopes(body, variable, at, &basis.directions, &kinks, context)?;
        if layout == Layout::Jacobian {
            return Ok(slopes);
        }
        let coordinates = self.program.transposed(slopes);
        Ok(self.program.spanned(&basis, coordinates))
    }

    /// The derivatives along these directions, side by side.
    fn slopes(
        &mut self,
        body: NodeId,
        variable: SymbolId,
        at: NodeId,
        directions: &[Pair],
        kinks: &[NodeId],
        context: &Context,
    ) -> Fallible<Pair> {
        let centre = self.real(at, context)?;
        let is_scalar = self.program.shape(centre) == (1, 1);
        let size = if is_scalar { centre } else { self.program.norm(centre) };
        let stride = self.program.apply(Function::Stride, size);
        let mut values = [centre; 5];
        for (value, offset) in values.iter_mut().zip(OFFSETS) {
            let along = |direction: &Pair| {
                let stride = self.program.scale(stride, direction.re);
                let place = if offset == 0.0 { centre } else { self.program.offset(centre, offset, stride) };
                self.lower(body, &context.moving(variable, place.into()))
            };
            let found = directions.iter().map(along).collect::<Fallible<Vec<_>>>()?;
            let found = self.program.joined(&found, Program::side_by_side);
            *value = self.program.packed(found, self.packs);
        }
        let (difference, truncation_guard) = (self.combination(&values, SLOPE)?, self.truncation_guard(&values)?);
        let mut reciprocal = self.program.inverse(stride);
        reciprocal = self.program.add(reciprocal, truncation_guard);
        for &kink in kinks {
            // There is no derivative where it, or the argument of an activation, is zero.
            let kink = match self.model.node(kink).op {
                Op::Apply(function, argument) if function != crate::model::Function::OpNorm => argument,
                _ => kink,
            };
            if self.model.node(kink).shape.is_scalar() && !self.has_free_index(kink) {
                let size = self.pointwise(kink, context).map(|value| self.program.modulus(value))?;
                let pole = self.program.inverse(size);
                reciprocal = self.program.where_defined(pole, reciprocal);
            }
        }
        let difference = self.program.unpacked(difference, self.packs);
        Ok(self.program.scaled(reciprocal.into(), difference))
    }

    fn combination(&mut self, values: &[Register; 5], weights: [f64; 5]) -> Fallible<Register> {
        self.total(values.len(), |this, at| Ok(this.program.times(weights[at], values[at]).into())).map(|sum| sum.re)
    }

    /// Zero, but undefined in a perturbed run if higher differences show that the stride is too long.
    fn truncation_guard(&mut self, values: &[Register; 5]) -> Fallible<Register> {
        let mut squares = |rows: &[[f64; 5]]| {
            self.total(rows.len(), |this, at| {
                this.combination(values, rows[at]).map(|sum| this.program.dot(sum, sum).into())
            })
        };
        let (bend, change) = (squares(&BENDS)?.re, squares(&CHANGES)?.re);
        let reciprocal = self.program.inverse(change);
        let ratio = self.program.scale(reciprocal, bend);
        Ok(self.program.apply(Function::TruncationGuard, ratio))
    }

    /// Only the variable is moved: no dimension that depends on it, and nothing that is drawn outside the body.
    pub(super) fn check_moves_alone(&self, body: NodeId, variable: SymbolId) -> Fallible<()> {
        let model = self.model;
        let dims = model.dims.iter().map(|dim| dim.value);
        let laws =
            model.free_variables(&[body]).into_iter().flat_map(|id| &model.symbol(id).law).flat_map(Law::arguments);
        match dims.flatten().chain(laws).any(|node| model.names(node, variable)) {
            true => refuse(
                "a value of `where`, or the law of a variable that is still random, depends on the symbol that varies",
            ),
            false => Ok(()),
        }
    }

    /// The parts that need not be smooth in the variable.
    pub(super) fn rough_parts(&self, body: NodeId, variable: SymbolId) -> Vec<NodeId> {
        let is_rough = |op: &Op| {
            use model::Function::{Abs, OpNorm, Relu, Sign, Step};
            matches!(op, Op::Apply(Abs | Relu | Sign | Step | OpNorm, _) | Op::Sqrt(_) | Op::Probability { .. })
        };
        let nodes = self.model.needed(&[body]).into_iter();
        nodes.filter(|&node| is_rough(&self.model.node(node).op) && self.model.names(node, variable)).collect()
    }

    fn is_under_mean(&mut self, part: NodeId, body: NodeId) -> bool {
        matches!(self.model.node(part).op, Op::Probability { .. })
            || (self.has_expectation(body) && !self.model.free_variables(&[part]).is_empty())
    }
}
