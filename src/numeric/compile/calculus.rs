//! Derivatives, from values at a few places on the same draws.

use super::lower::Context;
use super::{Compiler, Function, Pair, Program, Register, complex, coordinates, reality};
use crate::model::{self, Law, Layout, NodeId, Op, SymbolId};
use crate::{Fallible, refuse};

/// Each direction takes four values of the body.
const MOST_DIRECTIONS: usize = 400;
/// The places, in strides from the centre.
pub(super) const OFFSETS: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];
/// The central difference of fourth order. The centre counts only if it is undefined.
pub(super) const SLOPE: [f64; 5] = [1.0 / 12.0, -8.0 / 12.0, 0.0, 8.0 / 12.0, -1.0 / 12.0];
/// The third and fourth differences, each over the share of the change across the places that it may reach.
const BENDS: [[f64; 5]; 2] = [[-1e3, 2e3, 0.0, -2e3, 1e3], [1e4, -4e4, 6e4, -4e4, 1e4]];
/// The changes from the centre to either end, and what rounding may add to them.
const CHANGES: [[f64; 5]; 3] = [[1.0, 0.0, -1.0, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0, 1.0], [0.0, 0.0, 1e-7, 0.0, 0.0]];

pub(super) fn derivative(
    compiler: &mut Compiler,
    body: NodeId,
    variable: SymbolId,
    at: NodeId,
    layout: Layout,
    context: &Context,
) -> Fallible<Pair> {
    check_moves_alone(compiler, body, variable)?;
    let kinks = rough_parts(compiler, body, variable);
    // Under a mean, too few samples would have their jump within the stride.
    if kinks.iter().any(|&kink| is_under_mean(compiler, kink, body)) {
        return refuse(
            "the derivative of a probability, or of a mean with `abs`, an activation or a norm in it, cannot be sampled",
        );
    }
    if layout == Layout::Entrywise {
        let one = compiler.program.number(1.0).into();
        return slopes(compiler, body, variable, at, &[one], &kinks, context);
    } else if compiler.model.symbol(variable).is_complex {
        return refuse("a derivative in a complex vector or matrix cannot be sampled");
    }
    let basis = coordinates::basis(compiler, variable, MOST_DIRECTIONS)?;
    let slopes = slopes(compiler, body, variable, at, &basis.directions, &kinks, context)?;
    if layout == Layout::Jacobian {
        return Ok(slopes);
    }
    let coordinates = complex::transposed(&mut compiler.program, slopes);
    Ok(coordinates::spanned(&mut compiler.program, &basis, coordinates))
}

/// The derivatives along these directions, side by side.
fn slopes(
    compiler: &mut Compiler,
    body: NodeId,
    variable: SymbolId,
    at: NodeId,
    directions: &[Pair],
    kinks: &[NodeId],
    context: &Context,
) -> Fallible<Pair> {
    let centre = compiler.real(at, context)?;
    let is_scalar = compiler.program.shape(centre) == (1, 1);
    let size = if is_scalar { centre } else { reality::norm(&mut compiler.program, centre) };
    let stride = compiler.program.apply(Function::Stride, size);
    let mut values = [centre; 5];
    for (value, offset) in values.iter_mut().zip(OFFSETS) {
        let along = |direction: &Pair| {
            let stride = compiler.program.scale(stride, direction.re);
            let place = if offset == 0.0 { centre } else { compiler.program.offset(centre, offset, stride) };
            compiler.lower(body, &context.moving(variable, place.into()))
        };
        let found = directions.iter().map(along).collect::<Fallible<Vec<_>>>()?;
        let found = complex::joined(&mut compiler.program, &found, Program::side_by_side);
        *value = compiler.program.packed(found, compiler.packs);
    }
    let (difference, truncation_guard) = (combination(compiler, &values, SLOPE)?, truncation_guard(compiler, &values)?);
    let mut reciprocal = compiler.program.inverse(stride);
    reciprocal = compiler.program.add(reciprocal, truncation_guard);
    for &kink in kinks {
        // There is no derivative where a root or a norm is zero, or the argument of `abs` or an activation.
        let kink = match compiler.model.node(kink).op {
            Op::Apply(function, argument) if function != crate::model::Function::OpNorm => argument,
            _ => kink,
        };
        if compiler.model.node(kink).shape.is_scalar() && !compiler.has_free_index(kink) {
            let size = compiler.pointwise(kink, context).map(|value| complex::modulus(&mut compiler.program, value))?;
            let pole = compiler.program.inverse(size);
            reciprocal = compiler.program.where_defined(pole, reciprocal);
        }
    }
    let difference = complex::unpacked(&mut compiler.program, difference, compiler.packs);
    Ok(complex::scaled(&mut compiler.program, reciprocal.into(), difference))
}

fn combination(compiler: &mut Compiler, values: &[Register; 5], weights: [f64; 5]) -> Fallible<Register> {
    compiler.total(values.len(), |this, at| Ok(this.program.times(weights[at], values[at]).into())).map(|sum| sum.re)
}

/// Zero, but undefined in a perturbed run if higher differences show that the stride is too long.
fn truncation_guard(compiler: &mut Compiler, values: &[Register; 5]) -> Fallible<Register> {
    let mut squares = |rows: &[[f64; 5]]| {
        compiler.total(rows.len(), |this, at| {
            combination(this, values, rows[at]).map(|sum| this.program.dot(sum, sum).into())
        })
    };
    let (bend, change) = (squares(&BENDS)?.re, squares(&CHANGES)?.re);
    let reciprocal = compiler.program.inverse(change);
    let ratio = compiler.program.scale(reciprocal, bend);
    Ok(compiler.program.apply(Function::TruncationGuard, ratio))
}

/// Only the variable is moved: no dimension that depends on it, and nothing that is drawn outside the body.
pub(super) fn check_moves_alone(compiler: &Compiler, body: NodeId, variable: SymbolId) -> Fallible<()> {
    let model = compiler.model;
    let dims = model.dims.iter().map(|dim| dim.value);
    let laws = model.free_variables(&[body]).into_iter().flat_map(|id| &model.symbol(id).law).flat_map(Law::arguments);
    match dims.flatten().chain(laws).any(|node| model.names(node, variable)) {
        true => refuse(
            "a value of `where`, or the law of a variable that is still random, depends on the symbol that varies",
        ),
        false => Ok(()),
    }
}

/// The parts that need not be smooth in the variable.
pub(super) fn rough_parts(compiler: &Compiler, body: NodeId, variable: SymbolId) -> Vec<NodeId> {
    let is_rough = |op: &Op| {
        use model::Function::{Abs, OpNorm, Relu, Sign, Step};
        matches!(op, Op::Apply(Abs | Relu | Sign | Step | OpNorm, _) | Op::Sqrt(_) | Op::Probability { .. })
    };
    let nodes = compiler.model.needed(&[body]).into_iter();
    nodes.filter(|&node| is_rough(&compiler.model.node(node).op) && compiler.model.names(node, variable)).collect()
}

fn is_under_mean(compiler: &mut Compiler, part: NodeId, body: NodeId) -> bool {
    matches!(compiler.model.node(part).op, Op::Probability { .. })
        || (compiler.has_expectation(body) && !compiler.model.free_variables(&[part]).is_empty())
}
