//! Minimisers, least values and solutions, from values at some places on the same draws.

use itertools::Itertools;

use super::calculus::{OFFSETS, SLOPE};
use super::coordinates::Basis;
use super::lower::Context;
use super::{Compiler, Function, Instruction, Pair, Register, calculus, complex, coordinates, functions, reality};
use crate::fit::{Place, affine_places, quadratic_places};
use crate::model::{NodeId, Op, Property, SymbolId};
use crate::{Fallible, refuse};

/// A quadratic in so many coordinates takes two thousand values, and an equation in so many a costly factorisation.
const MOST_IN_QUADRATIC: usize = 64;
const MOST_IN_EQUATION: usize = 256;
/// A scan begins at the powers of 2 up to this one and down to its reciprocal.
const OCTAVES: i32 = 20;
/// How often the grid is refined. Each round looks at nine places, and leaves a quarter of the interval.
const REFINEMENTS: i32 = 4;
/// The second central difference of fourth order.
const CURVATURE: [f64; 5] = [-1.0 / 12.0, 16.0 / 12.0, -30.0 / 12.0, 16.0 / 12.0, -1.0 / 12.0];
/// The last of Newton's steps must be shorter than this share of the first interval.
const CONVERGED: f64 = 1e-5;

/// Where a scalar is least, and its value there.
pub(super) struct Optimum {
    pub place: Pair,
    pub value: Register,
}

/// A variable's coordinates, and the value from which they count.
struct Chart {
    variable: SymbolId,
    basis: Basis,
    origin: Pair,
}

impl Compiler<'_> {
    /// The second difference of the body of an `argmin` in a scalar, if it is a parabola that opens downwards.
    pub fn downward_curvature(&mut self, body: NodeId, scalar: SymbolId) -> Fallible<Register> {
        let chart = chart(self, body, scalar, 1)?;
        let values = quadratic(self, body, &chart, &Context::default())?;
        let (negated, weights) =
            (self.program.times(-1.0, values), coordinates::column_of(&mut self.program, [-2.0, 1.0, 1.0, 0.0]));
        let summit = self.program.push(Instruction::Vertex(negated), (2, 1));
        let (guard, curvature) =
            (coordinates::rows_of(&mut self.program, summit, 0, 1), self.program.dot(weights, values));
        Ok(self.program.where_defined(guard, curvature))
    }
}

pub(super) fn optimum(
    compiler: &mut Compiler,
    body: NodeId,
    variable: SymbolId,
    context: &Context,
) -> Fallible<Optimum> {
    let chart = chart(compiler, body, variable, MOST_IN_QUADRATIC)?;
    let count = chart.basis.directions.len();
    if count == 1 && chart.basis.shape == (1, 1) && is_beyond_polynomials(compiler, body, variable) {
        return scan(compiler, body, variable, context);
    }
    let values = quadratic(compiler, body, &chart, context)?;
    let vertex = compiler.program.push(Instruction::Vertex(values), (count + 1, 1));
    let (coordinates, value) = (
        coordinates::rows_of(&mut compiler.program, vertex, 0, count),
        coordinates::rows_of(&mut compiler.program, vertex, count, 1),
    );
    if chart.basis.shape == (1, 1) && compiler.model.symbol(variable).property == Property::Semidefinite {
        // A parabola whose vertex lies below zero is least at zero.
        let free = compiler.program.add(chart.origin.re, coordinates);
        let place = functions::rectified(&mut compiler.program, free).into();
        return Ok(Optimum { place, value: compiler.real(body, &context.moving(variable, place))? });
    }
    let (place, guard) = located_in(compiler, &chart, coordinates);
    Ok(Optimum { place, value: compiler.program.where_defined(guard, value) })
}

pub(super) fn solution(compiler: &mut Compiler, body: NodeId, variable: SymbolId, context: &Context) -> Fallible<Pair> {
    let chart = chart(compiler, body, variable, MOST_IN_EQUATION)?;
    let count = chart.basis.directions.len();
    let value = |place: Place| {
        let place = self::place(compiler, &chart, &place);
        compiler.pointwise(body, &context.moving(variable, place))
    };
    let values: Vec<_> = affine_places(count).into_iter().map(value).try_collect()?;
    let is_complex = values.iter().any(|value| value.im.is_some());
    let row = |value: Pair| {
        let packed = compiler.program.packed(value, is_complex);
        coordinates::listed(&mut compiler.program, &[packed.into()])
    };
    let rows = values.into_iter().map(row).collect_vec();
    let values = compiler.program.stacked(&rows);
    let step = Instruction::Solution { values, is_estimated: compiler.program.facts(values).round > 0 };
    let coordinates = compiler.program.push(step, (count, 1));
    Ok(located_in(compiler, &chart, coordinates).0)
}

/// The origin keeps every place positive where that may matter, as in the variance of a law.
fn chart(compiler: &mut Compiler, body: NodeId, variable: SymbolId, most: usize) -> Fallible<Chart> {
    calculus::check_moves_alone(compiler, body, variable)?;
    if !calculus::rough_parts(compiler, body, variable).is_empty() {
        return refuse(
            "the variable of `argmin`, `min` or `solve` stands under `abs`, an activation, a root, a norm or `Pr`",
        );
    }
    // These jump where a matrix loses its rank, which no fit through a few values would see.
    let may_jump = |node: NodeId| match &compiler.model.node(node).op {
        op if op.minimised() == Some(variable) => false,
        op => matches!(op, Op::Minimum { .. } | Op::Conditional { .. } | Op::PseudoInverse(_)),
    };
    if compiler.model.needed(&[body]).into_iter().any(|node| may_jump(node) && compiler.model.names(node, variable)) {
        return refuse("the variable of `argmin`, `min` or `solve` stands under `min`, `pinv` or a conditional mean");
    }
    let basis = coordinates::basis(compiler, variable, most)?;
    let origin = if is_bounded_below(compiler, variable) || basis.shape == (1, 1) {
        let identity = compiler.program.push(Instruction::Identity, basis.shape);
        compiler.program.times(2.0, identity)
    } else {
        compiler.program.zeros(basis.shape)
    };
    Ok(Chart { variable, basis, origin: origin.into() })
}

fn is_bounded_below(compiler: &Compiler, variable: SymbolId) -> bool {
    matches!(compiler.model.symbol(variable).property, Property::Positive | Property::Semidefinite)
}

fn place(compiler: &mut Compiler, chart: &Chart, place: &Place) -> Pair {
    place.iter().fold(chart.origin, |sum, &(at, coordinate)| {
        let move_along = complex::multiple(&mut compiler.program, coordinate, chart.basis.directions[at]);
        complex::sum(&mut compiler.program, sum, move_along)
    })
}

/// The value with these coordinates, and a scalar guard. Both are undefined if the variable cannot take that value.
fn located_in(compiler: &mut Compiler, chart: &Chart, coordinates: Register) -> (Pair, Register) {
    let offset = coordinates::spanned(&mut compiler.program, &chart.basis, coordinates.into());
    let value = complex::sum(&mut compiler.program, chart.origin, offset);
    if !is_bounded_below(compiler, chart.variable) {
        return (value, compiler.program.number(1.0));
    }
    let matrix = if value.im.is_some() { compiler.program.embedded(value) } else { value.re };
    let negated = compiler.program.times(-1.0, matrix);
    let top = compiler.program.push(Instruction::TopEigenvalue(negated), (1, 1));
    let least = compiler.program.times(-1.0, top);
    let is_strict = compiler.model.symbol(chart.variable).property == Property::Positive;
    let guard = compiler.program.apply(if is_strict { Function::Log } else { Function::SignGuard }, least);
    (value.map(|part| compiler.program.where_defined(guard, part)), guard)
}

fn quadratic(compiler: &mut Compiler, body: NodeId, chart: &Chart, context: &Context) -> Fallible<Register> {
    let places = quadratic_places(chart.basis.directions.len());
    let places = places.iter().map(|place| self::place(compiler, chart, place)).collect_vec();
    values_at(compiler, body, chart.variable, &places, context)
}

/// The values of the body with the variable at each place, in a column.
fn values_at(
    compiler: &mut Compiler,
    body: NodeId,
    variable: SymbolId,
    places: &[Pair],
    at: &Context,
) -> Fallible<Register> {
    let values: Vec<_> = places.iter().map(|&place| compiler.real(body, &at.moving(variable, place))).try_collect()?;
    Ok(compiler.program.stacked(&values))
}

/// Whether the variable stands in a divisor or under a function.
fn is_beyond_polynomials(compiler: &Compiler, body: NodeId, variable: SymbolId) -> bool {
    compiler.model.needed(&[body]).into_iter().any(|node| match compiler.model.node(node).op {
        Op::Divide(_, a) | Op::Inverse(a) | Op::PseudoInverse(a) | Op::Apply(_, a) => compiler.model.names(a, variable),
        _ => false,
    })
}

/// The least of the values on a wide grid, then on finer ones around it, and at last two steps of Newton's.
fn scan(compiler: &mut Compiler, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Optimum> {
    if !compiler.may_scan {
        return refuse("the least value of what is not a quadratic may lie in a well too narrow to be found");
    }
    let mut grid = (-OCTAVES..=OCTAVES).map(|octave| 2f64.powi(octave)).collect_vec();
    if !is_bounded_below(compiler, scalar) {
        let above = &grid[OCTAVES as usize / 2..];
        grid = above.iter().rev().map(|place| -place).chain(above.iter().copied()).collect();
    }
    let places = grid.iter().map(|&place| compiler.program.number(place).into()).collect_vec();
    let values = values_at(compiler, body, scalar, &places, context)?;
    let least = compiler.program.push(Instruction::Least(values), (1, 1));
    // Beyond an end of the grid it may fall further.
    let mut around = |measure: fn(f64, f64) -> f64| {
        let inner = grid.windows(3).map(|three| measure(three[0], three[2]));
        let table =
            coordinates::column_of(&mut compiler.program, [f64::NAN].into_iter().chain(inner).chain([f64::NAN]));
        compiler.program.row(table, least)
    };
    let (mut centre, width) = (around(f64::midpoint), around(|low, high| high - low));
    for refinement in 0..REFINEMENTS {
        let spacing = compiler.program.times(0.25f64.powi(refinement) / 8.0, width);
        let places = (-4..=4).map(|offset| compiler.program.offset(centre, f64::from(offset), spacing)).collect_vec();
        let values = values_at(compiler, body, scalar, &places.iter().map(|&p| p.into()).collect_vec(), context)?;
        let (table, least) =
            (compiler.program.stacked(&places), compiler.program.push(Instruction::Least(values), (1, 1)));
        centre = compiler.program.row(table, least);
    }
    let first = newton_step(compiler, body, scalar, centre, width, context)?;
    let centre = compiler.program.subtract(centre, first);
    let last = newton_step(compiler, body, scalar, centre, width, context)?;
    let mut place = compiler.program.subtract(centre, last);
    // Where each step averages its own draws, the last is as long as their noise.
    if compiler.program.facts(last).round == compiler.program.facts(centre).round {
        let (allowed, length) = (compiler.program.times(CONVERGED, width), reality::norm(&mut compiler.program, last));
        place = compiler.program.where_at_most(length, allowed, place);
    }
    Ok(Optimum { place: place.into(), value: compiler.real(body, &context.moving(scalar, place.into()))? })
}

/// The slope over the curvature, which must be positive.
fn newton_step(
    compiler: &mut Compiler,
    body: NodeId,
    scalar: SymbolId,
    centre: Register,
    width: Register,
    context: &Context,
) -> Fallible<Register> {
    let stride = compiler.program.apply(Function::Stride, width);
    let places = OFFSETS.map(|offset| compiler.program.offset(centre, offset, stride).into());
    let (values, program) = (values_at(compiler, body, scalar, &places, context)?, &mut compiler.program);
    let [slope, curvature] = [SLOPE, CURVATURE].map(|weights| {
        let weights = coordinates::column_of(program, weights);
        program.dot(weights, values)
    });
    let (guard, reciprocal) = (program.apply(Function::SignGuard, curvature), program.inverse(curvature));
    Ok([guard, reciprocal, stride].into_iter().fold(slope, |product, factor| program.scale(factor, product)))
}
