//! Minimisers, least values and solutions, from values at some places on the same draws.

use itertools::Itertools;

use super::calculus::{OFFSETS, SLOPE};
use super::coordinates::Basis;
use super::lower::Context;
use super::{Compiler, Function, Instruction, Pair, Register};
use crate::model::{NodeId, Op, Property, SymbolId};
use crate::numeric::fit::{Place, affine_places, quadratic_places};
use crate::numeric::{Fallible, refuse};

/// A quadratic in so many coordinates takes two thousand values, and an equation in so many a costly factorisation.
const MOST_IN_QUADRATIC: usize = 64;
const MOST_IN_EQUATION: usize = 256;
/// A scan begins at the powers of 2 up to this one and down to its reciprocal.
const OCTAVES: i32 = 20;
/// Each looks at nine places, and leaves a quarter of the interval.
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
    pub(super) fn optimum(&mut self, body: NodeId, variable: SymbolId, context: &Context) -> Fallible<Optimum> {
        let chart = self.chart(body, variable, MOST_IN_QUADRATIC)?;
        let count = chart.basis.directions.len();
        if count == 1 && chart.basis.shape == (1, 1) && self.is_beyond_polynomials(body, variable) {
            return self.scan(body, variable, context);
        }
        let values = self.quadratic(body, &chart, context)?;
        let vertex = self.program.push(Instruction::Vertex(values), (count + 1, 1));
        let (coordinates, value) = (self.program.rows_of(vertex, 0, count), self.program.rows_of(vertex, count, 1));
        if chart.basis.shape == (1, 1) && self.model.symbol(variable).property == Property::Semidefinite {
            // A parabola whose vertex lies below zero is least at zero.
            let free = self.program.add(chart.origin.re, coordinates);
            let place = self.program.rectified(free).into();
            return Ok(Optimum { place, value: self.real(body, &context.moving(variable, place))? });
        }
        let (place, guard) = self.located_in(&chart, coordinates);
        Ok(Optimum { place, value: self.program.where_defined(guard, value) })
    }

    /// The second difference of the body of an `argmin` in a scalar, if it is a parabola that opens downwards.
    pub fn downward_curvature(&mut self, body: NodeId, scalar: SymbolId) -> Fallible<Register> {
        let chart = self.chart(body, scalar, 1)?;
        let values = self.quadratic(body, &chart, &Context::default())?;
        let (negated, weights) = (self.program.times(-1.0, values), self.program.column_of([-2.0, 1.0, 1.0, 0.0]));
        let summit = self.program.push(Instruction::Vertex(negated), (2, 1));
        let (guard, curvature) = (self.program.rows_of(summit, 0, 1), self.program.dot(weights, values));
        Ok(self.program.where_defined(guard, curvature))
    }

    pub(super) fn solution(&mut self, body: NodeId, variable: SymbolId, context: &Context) -> Fallible<Pair> {
        let chart = self.chart(body, variable, MOST_IN_EQUATION)?;
        let count = chart.basis.directions.len();
        let value = |place: Place| {
            let place = self.place(&chart, &place);
            self.pointwise(body, &context.moving(variable, place))
        };
        let values: Vec<_> = affine_places(count).into_iter().map(value).try_collect()?;
        let is_complex = values.iter().any(|value| value.im.is_some());
        let row = |value: Pair| {
            let packed = self.program.packed(value, is_complex);
            self.program.listed(&[packed.into()])
        };
        let rows = values.into_iter().map(row).collect_vec();
        let values = self.program.stacked(&rows);
        let step = Instruction::Solution { values, is_estimated: self.program.facts(values).round > 0 };
        let coordinates = self.program.push(step, (count, 1));
        Ok(self.located_in(&chart, coordinates).0)
    }

    /// The origin keeps every place positive where that may matter, as in the variance of a law.
    fn chart(&mut self, body: NodeId, variable: SymbolId, most: usize) -> Fallible<Chart> {
        self.check_moves_alone(body, variable)?;
        if !self.rough_parts(body, variable).is_empty() {
            return refuse(
                "the variable of `argmin`, `min` or `solve` stands under `abs`, an activation, a root, a norm or `Pr`",
            );
        }
        let basis = self.basis(variable, most)?;
        let origin = if self.is_bounded_below(variable) || basis.shape == (1, 1) {
            let identity = self.program.push(Instruction::Identity, basis.shape);
            self.program.times(2.0, identity)
        } else {
            self.program.zeros(basis.shape)
        };
        Ok(Chart { variable, basis, origin: origin.into() })
    }

    fn is_bounded_below(&self, variable: SymbolId) -> bool {
        matches!(self.model.symbol(variable).property, Property::Positive | Property::Semidefinite)
    }

    fn place(&mut self, chart: &Chart, place: &Place) -> Pair {
        place.iter().fold(chart.origin, |sum, &(at, coordinate)| {
            let move_along = self.program.multiple(coordinate, chart.basis.directions[at]);
            self.program.sum(sum, move_along)
        })
    }

    /// The value with these coordinates, and a scalar. Both are undefined if the variable cannot take it.
    fn located_in(&mut self, chart: &Chart, coordinates: Register) -> (Pair, Register) {
        let offset = self.program.spanned(&chart.basis, coordinates.into());
        let value = self.program.sum(chart.origin, offset);
        if !self.is_bounded_below(chart.variable) {
            return (value, self.program.number(1.0));
        }
        let matrix = if value.im.is_some() { self.program.embedded(value) } else { value.re };
        let negated = self.program.times(-1.0, matrix);
        let top = self.program.push(Instruction::TopEigenvalue(negated), (1, 1));
        let least = self.program.times(-1.0, top);
        let is_strict = self.model.symbol(chart.variable).property == Property::Positive;
        let guard = self.program.apply(if is_strict { Function::Log } else { Function::SignGuard }, least);
        (value.map(|part| self.program.where_defined(guard, part)), guard)
    }

    fn quadratic(&mut self, body: NodeId, chart: &Chart, context: &Context) -> Fallible<Register> {
        let places = quadratic_places(chart.basis.directions.len());
        let places = places.iter().map(|place| self.place(chart, place)).collect_vec();
        self.values_at(body, chart.variable, &places, context)
    }

    /// In a column.
    fn values_at(&mut self, body: NodeId, variable: SymbolId, places: &[Pair], at: &Context) -> Fallible<Register> {
        let values: Vec<_> = places.iter().map(|&place| self.real(body, &at.moving(variable, place))).try_collect()?;
        Ok(self.program.stacked(&values))
    }

    /// Whether the variable stands in a divisor or under a function.
    fn is_beyond_polynomials(&self, body: NodeId, variable: SymbolId) -> bool {
        self.model.needed(&[body]).into_iter().any(|node| match self.model.node(node).op {
            Op::Divide(_, a) | Op::Inverse(a) | Op::PseudoInverse(a) | Op::Apply(_, a) => self.model.names(a, variable),
            _ => false,
        })
    }

    /// The least of the values on a wide grid, then on finer ones around it, and at last two steps of Newton's.
    fn scan(&mut self, body: NodeId, scalar: SymbolId, context: &Context) -> Fallible<Optimum> {
        if !self.may_scan {
            return refuse("the least value of what is not a quadratic may lie in a well too narrow to be found");
        }
        let mut grid = (-OCTAVES..=OCTAVES).map(|octave| 2f64.powi(octave)).collect_vec();
        if !self.is_bounded_below(scalar) {
            let above = &grid[OCTAVES as usize / 2..];
            grid = above.iter().rev().map(|place| -place).chain(above.iter().copied()).collect();
        }
        let places = grid.iter().map(|&place| self.program.number(place).into()).collect_vec();
        let values = self.values_at(body, scalar, &places, context)?;
        let least = self.program.push(Instruction::Least(values), (1, 1));
        // Beyond an end of the grid it may fall further.
        let mut around = |measure: fn(f64, f64) -> f64| {
            let inner = grid.windows(3).map(|three| measure(three[0], three[2]));
            let table = self.program.column_of([f64::NAN].into_iter().chain(inner).chain([f64::NAN]));
            self.program.row(table, least)
        };
        let (mut centre, width) = (around(f64::midpoint), around(|low, high| high - low));
        for refinement in 0..REFINEMENTS {
            let spacing = self.program.times(0.25f64.powi(refinement) / 8.0, width);
            let places = (-4..=4).map(|offset| self.program.offset(centre, f64::from(offset), spacing)).collect_vec();
            let values = self.values_at(body, scalar, &places.iter().map(|&p| p.into()).collect_vec(), context)?;
            let (table, least) = (self.program.stacked(&places), self.program.push(Instruction::Least(values), (1, 1)));
            centre = self.program.row(table, least);
        }
        let first = self.newton_step(body, scalar, centre, width, context)?;
        let centre = self.program.subtract(centre, first);
        let last = self.newton_step(body, scalar, centre, width, context)?;
        let mut place = self.program.subtract(centre, last);
        // Where each step averages its own draws, the last is as long as their noise.
        if self.program.facts(last).round == self.program.facts(centre).round {
            let (allowed, length) = (self.program.times(CONVERGED, width), self.program.norm(last));
            place = self.program.where_at_most(length, allowed, place);
        }
        Ok(Optimum { place: place.into(), value: self.real(body, &context.moving(scalar, place.into()))? })
    }

    /// The slope over the curvature, which must be positive.
    fn newton_step(
        &mut self,
        body: NodeId,
        scalar: SymbolId,
        centre: Register,
        width: Register,
        context: &Context,
    ) -> Fallible<Register> {
        let stride = self.program.apply(Function::Stride, width);
        let places = OFFSETS.map(|offset| self.program.offset(centre, offset, stride).into());
        let (values, program) = (self.values_at(body, scalar, &places, context)?, &mut self.program);
        let [slope, curvature] = [SLOPE, CURVATURE].map(|weights| {
            let weights = program.column_of(weights);
            program.dot(weights, values)
        });
        let (guard, reciprocal) = (program.apply(Function::SignGuard, curvature), program.inverse(curvature));
        Ok([guard, reciprocal, stride].into_iter().fold(slope, |product, factor| program.scale(factor, product)))
    }
}
