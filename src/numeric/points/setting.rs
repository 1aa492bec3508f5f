//! Builds a point around the values of the fixed symbols: frames, `where`, hypotheses, and random draws of the random symbols.

use std::cell::Cell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::complex::{complexified, structured};
use super::values::join_basis;
use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans, Source, frame_of};
use crate::domain::{Range, Size};
use crate::model::{Dim, Law, Model, NodeId, Op, Property, Statement, Symbol, SymbolId};
use crate::point::{Array, Point};
use crate::run::{Draws, Estimator};
use crate::simulate::{real_value_of, value_of};
use crate::stream::Seed;
use crate::{Fallible, attempted, refuse};

/// What meeting the hypotheses may cost at one point, unless the caller needs many.
const HYPOTHESES_COST: f64 = 3e10;

/// The choices that complete a point, once the free symbols have starting values.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub seed: Seed,
    /// Multiplies the standard entries behind the law of a symbol that is still random.
    pub spread: f64,
    /// How far inside an inequality a symbol that breaks it is moved, relative to the sides.
    pub depth: f64,
    /// An inequality that is approached to this depth even if it holds.
    pub tight: Option<usize>,
}

/// A real array that is to be chosen for a symbol. A complex symbol takes a second one, with no property.
#[derive(Clone, Copy)]
pub struct Part {
    pub source: Source,
    pub shape: (usize, usize),
    pub property: Property,
    pub is_second: bool,
}

pub struct Setting<'a> {
    pub statement: &'a Statement,
    pub range: Range,
    pub budget: &'a Budget,
    /// What meeting the hypotheses has cost so far, and what it may cost at one point.
    pub spent: Cell<f64>,
    /// Whether points try many laws for `Noise` and `Any`, and hold them after the symbols.
    pub(super) varies_laws: bool,
    pub(super) most_cost: f64,
    /// The factor on the typical value of a scalar.
    pub(super) scalar_scale: f64,
    pub(super) given: FxHashMap<Source, Array>,
}

impl<'a> Setting<'a> {
    pub fn new(statement: &'a Statement, range: &Range, budget: &'a Budget) -> Self {
        let range = range.and(statement.range.conditions().iter().cloned());
        Self {
            statement,
            range,
            budget,
            spent: Cell::new(0.0),
            varies_laws: false,
            most_cost: HYPOTHESES_COST,
            scalar_scale: 1.0,
            given: FxHashMap::default(),
        }
    }

    pub fn limited_to(self, most_cost: f64) -> Self {
        Self { most_cost, ..self }
    }

    pub fn scaling_scalars(self, scalar_scale: f64) -> Self {
        Self { scalar_scale, ..self }
    }

    pub fn varying_laws(self) -> Self {
        Self { varies_laws: true, ..self }
    }

    /// For programs that run at these points.
    pub fn compiler<'c>(&'c self, dims: &'c [i64], inner: NestedMeans) -> Compiler<'c> {
        let mut compiler = Compiler::new(&self.statement.model, dims, inner, self.budget);
        compiler.varies_laws = self.varies_laws;
        compiler
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &'a Symbol)> + use<'a> {
        self.statement.model.symbols.iter().enumerate().map(|(at, symbol)| (SymbolId(at), symbol))
    }

    /// Each symbol, member by member.
    pub fn sources(&self, point: &Point) -> impl Iterator<Item = Source> + use<> {
        let members = |(symbol, _): (SymbolId, _)| {
            (0..point.symbols[symbol.0].len()).map(move |member| Source { symbol, member })
        };
        self.symbols().flat_map(members).collect_vec().into_iter()
    }

    pub fn symbol(&self, source: Source) -> &'a Symbol {
        self.statement.model.symbol(source.symbol)
    }

    /// Whether a value is ours to choose. What a law leaves unknown follows from the rest.
    pub fn is_free(&self, source: Source) -> bool {
        let (model, id) = (&self.statement.model, source.symbol);
        model.symbol(id).law.is_none()
            && model.value_of(id).is_none()
            && model.owner_of_unknown(id).is_none()
            && !self.given.contains_key(&source)
    }

    /// How many numbers a point with these dimensions holds, counting the record of each array too.
    pub fn entries(&self, dims: &[i64]) -> f64 {
        let size = |size: &Size| size.at(dims) as f64;
        let entries = |symbol: &Symbol| {
            8.0 + size(&symbol.shape.rows) * size(&symbol.shape.cols) * if symbol.is_complex { 2.0 } else { 1.0 }
        };
        self.symbols().map(|(_, symbol)| entries(symbol) * symbol.members.as_ref().map_or(1.0, size)).sum()
    }

    /// A point with these dimensions. `value` chooses for each free symbol. A dimension that has a
    /// value follows the symbols if it can, and else they follow it.
    pub fn point(&self, dims: &[i64], placement: Placement, value: impl Fn(Part) -> Array) -> Fallible<Point> {
        let point = self.unsettled(dims, placement.seed, &value)?;
        let following = match dependent_dims(&self.statement.model, &point, self.budget) {
            Ok(dependent) if dependent == dims => return self.settled(point, placement),
            dependent => {
                dependent.and_then(|dims| self.settled(self.unsettled(&dims, placement.seed, &value)?, placement))
            }
        };
        match attempted(following)? {
            Ok(point) => Ok(point),
            Err(reason) => attempted(self.settled(point, placement))?.or_else(|_| refuse(reason)),
        }
    }

    /// Moves the free symbols until the hypotheses hold, and fits the rest of the point to them.
    pub fn settled(&self, mut point: Point, placement: Placement) -> Fallible<Point> {
        self.place_indices(&mut point, placement.seed)?;
        self.meet_hypotheses(&mut point, placement)?;
        self.complete_laws(&mut point, placement.seed)?;
        // No program reads these values, but they are shown.
        for (id, node) in self.symbols().filter_map(|(id, _)| Some((id, self.statement.model.value_of(id)?))) {
            let value = if self.statement.model.symbol(id).is_complex { value_of } else { real_value_of };
            point.symbols[id.0] = vec![value(&self.statement.model, node, &point, self.budget)?];
        }
        for (id, _) in self.symbols().filter(|(_, symbol)| symbol.law.is_some()) {
            if self.has_random_arguments(id) {
                self.orthonormalize(&mut point, true)?;
            }
            point.symbols[id.0] = self.drawn(id, &point, placement)?;
        }
        self.orthonormalize(&mut point, true)?;
        Ok(point)
    }

    pub fn has_random_arguments(&self, id: SymbolId) -> bool {
        let model = &self.statement.model;
        !model.free_variables(&model.symbol(id).law.iter().flat_map(Law::arguments).collect_vec()).is_empty()
    }

    /// Whether some weighted index never takes one of its values.
    pub fn has_zero_weight(&self, point: &Point) -> Fallible<bool> {
        for (id, symbol) in self.symbols() {
            let Some(Law::Index { weights: Some(weights) }) = symbol.law else { continue };
            for source in self.distinct_laws(id, point) {
                if self.argument(point, source, weights)?.is_some_and(|weights| weights.entries.contains(&0.0)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The value of an argument of a member's law, unless it is random or has none.
    pub(super) fn argument(&self, point: &Point, source: Source, node: NodeId) -> Fallible<Option<Array>> {
        let model = &self.statement.model;
        let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, self.budget);
        let Ok(output) = attempted(compiler.argument(source, node))? else { return Ok(None) };
        let estimator = Estimator::of_means(compiler.program, &[output], self.budget)?;
        if estimator.is_sampled() || estimator.sources().any(|source| model.symbol(source.symbol).law.is_some()) {
            return Ok(None);
        }
        self.spent.set(self.spent.get() + estimator.cost(0));
        Ok(Some(estimator.estimate(point, Seed(0), 0)?.values.remove(0)))
    }

    /// One member for each law that a symbol has.
    pub(super) fn distinct_laws(&self, symbol: SymbolId, point: &Point) -> impl Iterator<Item = Source> + use<> {
        let count = self.statement.model.symbol(symbol).index.map_or(1, |_| point.symbols[symbol.0].len());
        (0..count).map(move |member| Source { symbol, member })
    }

    fn unsettled(&self, dims: &[i64], seed: Seed, value: &impl Fn(Part) -> Array) -> Fallible<Point> {
        if !self.range.contains(dims) {
            return refuse("the dimensions are outside the range");
        }
        // Building a value takes a few arrays of its size.
        self.budget.admit((32.0 * self.entries(dims)) as usize)?;
        let mut point = Point { dims: dims.to_vec(), symbols: Vec::new() };
        for (id, symbol) in self.symbols() {
            self.budget.check()?;
            let size = |size: &Size| size.at(dims).max(1) as usize;
            let shape = (size(&symbol.shape.rows), size(&symbol.shape.cols));
            let member = |source| match self.given_value(source, shape.0) {
                Some(given) => given,
                None if self.is_free(source) => {
                    let part = Part { source, shape, property: symbol.property, is_second: false };
                    let second = Part { property: Property::General, is_second: true, ..part };
                    if symbol.is_complex { complexified(symbol, value(part), &value(second)) } else { value(part) }
                }
                None => Array::filled(shape.0 << u8::from(symbol.is_complex), shape.1, 0.0),
            };
            let sources = (0..symbol.members.as_ref().map_or(1, size)).map(|member| Source { symbol: id, member });
            point.symbols.push(sources.map(member).collect());
        }
        self.impose_structure(&mut point)?;
        self.choose_moments(&mut point, seed)?;
        Ok(point)
    }

    /// Makes the fixed symbols diagonal and orthonormal where they are declared so, and gives the complex ones their
    /// symmetries.
    pub fn impose_structure(&self, point: &mut Point) -> Fallible<()> {
        for (id, symbol) in self.symbols().filter(|(_, symbol)| symbol.is_diagonal || symbol.is_complex) {
            for (member, value) in point.symbols[id.0].iter_mut().enumerate() {
                if !self.given.contains_key(&Source { symbol: id, member }) {
                    *value = structured(value, symbol);
                }
            }
        }
        self.orthonormalize(point, false)
    }

    /// Makes the columns of each frame, random or fixed, orthonormal. Given ones stay as they are.
    fn orthonormalize(&self, point: &mut Point, random: bool) -> Fallible<()> {
        let framed = |symbol: &Symbol| matches!(symbol.property, Property::Orthonormal { .. });
        let symbols = self.symbols().filter(|(_, symbol)| framed(symbol) && symbol.law.is_some() == random);
        for frame in symbols.map(|(id, _)| frame_of(&self.statement.model, id)).unique() {
            let is_complex = self.statement.model.symbol(frame[0]).is_complex;
            for member in 0..point.symbols[frame[0].0].len() {
                let given = |&symbol: &SymbolId| self.given.get(&Source { symbol, member });
                let columns = |array: &Array| array.embedded(is_complex).flipped().entries;
                let mut basis = frame.iter().filter_map(given).flat_map(columns).collect();
                for id in frame.iter().filter(|id| given(id).is_none()) {
                    if let Some(value) = point.symbols[id.0].get_mut(member) {
                        let mut columns = value.embedded(is_complex).flipped();
                        for column in columns.entries.chunks_mut(columns.cols) {
                            self.budget.spend(0)?;
                            join_basis(column, &mut basis);
                        }
                        *value = columns.flipped().unembedded(is_complex);
                    }
                }
            }
        }
        Ok(())
    }

    fn drawn(&self, id: SymbolId, point: &Point, placement: Placement) -> Fallible<Vec<Array>> {
        let symbol = self.statement.model.symbol(id);
        let mut compiler = self.compiler(&point.dims, NestedMeans::Refuse);
        let outputs: Vec<_> = self.distinct_laws(id, point).map(|source| compiler.draw(source)).try_collect()?;
        let count = point.symbols[id.0].len() / outputs.len();
        let estimator = Estimator::new(compiler.program, outputs, self.budget)?;
        let spread = if symbol.law == Some(Law::Haar) { 1.0 } else { placement.spread };
        let (draws, mut members) = (Draws { count, samples: 2, spread }, Vec::new());
        estimator.draw(point, placement.seed.named(&symbol.name.ascii), draws, |outputs| members.extend(outputs))?;
        for (member, value) in members.iter_mut().enumerate() {
            if let Some(given) = self.given_value(Source { symbol: id, member }, value.rows) {
                *value = given;
            }
        }
        Ok(members)
    }
}

/// The dimensions of a point, with those that have a value computed from the rest of it.
pub fn dependent_dims(model: &Model, point: &Point, budget: &Budget) -> Fallible<Vec<i64>> {
    let value = |(dim, &free): (&Dim, &i64)| {
        let Some(node) = dim.value else { return Ok(free) };
        match real_value_of(model, node, point, budget)?.entries[0] {
            value if (0.5..1e12).contains(&value) && (value - value.round()).abs() < 1e-9 => Ok(value.round() as i64),
            value => refuse(format!("`where` makes `{}` {value}, which is no positive integer", dim.name.ascii)),
        }
    };
    model.dims.iter().zip(&point.dims).map(value).collect()
}

/// The value that `where` gives a dimension, whole or not. Nothing unless all its scalars are given.
pub fn dependent_size(model: &Model, node: NodeId, given: &[(&str, f64)], budget: &Budget) -> Option<f64> {
    let value = |name: &str| given.iter().find(|given| given.0 == name).map(|given| given.1);
    let dims = model.dims.iter().map(|dim| value(&dim.name.ascii).map_or(1, |value| value as i64)).collect();
    let scalar = |symbol: &Symbol| vec![Array::filled(1, 1, value(&symbol.name.ascii).unwrap_or(f64::NAN))];
    let is_number = |node: NodeId| model.node(node).shape.is_scalar() && !matches!(model.node(node).op, Op::Member(..));
    model.needed(&[node]).into_iter().all(is_number).then_some(())?;
    let point = Point { dims, symbols: model.symbols.iter().map(scalar).collect() };
    Some(real_value_of(model, node, &point, budget).ok()?.entries[0]).filter(|size| size.is_finite())
}
