//! One expression of a figure: its closed form along the axis, its estimates, or its distribution.

use std::cell::OnceCell;

use itertools::Itertools;
use rayon::prelude::*;

use super::given::{self, Values};
use super::threads::contained;
use super::{Curve, Estimate, Options, Sample, sweep};
use crate::budget::Budget;
use crate::model::{Model, NodeId, Op, Property, Statement, Symbol, SymbolId};
use crate::numeric::{self, NOT_REAL, Point, Sampling};
use crate::verdict;

const SAMPLES_OF_A_POINT: u64 = 10_000;
/// The body of a limit costs more, and varies less.
const SAMPLES_UNDER_A_LIMIT: u64 = 1000;
/// A dimension of which a swept ratio makes another has this value, unless it is given.
const SIZE_OF_A_RATIO: f64 = 20.0;
const SAMPLES_OF_A_DISTRIBUTION: u64 = 100_000;
/// A distribution is drawn through this many of its quantiles.
const QUANTILES: usize = 400;
const OVERFLOW: &str = "the value overflows floating point, which ends near 1.8e308";

/// An estimate is not real if its imaginary part is further from zero, in standard errors.
const SURELY_COMPLEX: f64 = 6.0;

type Numbers = Vec<(String, f64)>;
type ExactValue = Result<Option<f64>, String>;

/// One statement with its values.
pub(super) struct Subject<'a> {
    pub label: &'a str,
    pub statement: &'a Statement,
    pub values: Values,
    /// The swept name as this statement spells it.
    pub swept: Option<&'a str>,
    pub options: &'a Options,
}

/// The fixed symbols that `where` leaves open.
fn free_symbols(model: &Model) -> impl Iterator<Item = (SymbolId, &Symbol)> {
    let symbols = (0..model.symbols.len()).map(SymbolId).map(|id| (id, model.symbol(id)));
    let declared = symbols.filter(|&(id, _)| model.owner_of_unknown(id).is_none());
    declared.filter(|&(id, symbol)| symbol.law.is_none() && model.value_of(id).is_none())
}

/// A complex scalar is left to its seed, as an array is.
fn is_number(symbol: &Symbol) -> bool {
    symbol.shape.is_scalar() && !symbol.is_complex && symbol.members.is_none() && symbol.property != Property::Position
}

impl Subject<'_> {
    fn is_open(&self, name: &str) -> bool {
        self.swept != Some(name) && self.values.iter().all(|value| value.0 != name)
    }

    /// Gives values to those of the names that have none, from `--at` or from `where`.
    pub fn fix(&mut self, numbers: &[(String, f64)]) {
        let model = &self.statement.model;
        let dims = model.dims.iter().filter(|dim| dim.value.is_none()).map(|dim| &dim.name);
        let scalars = free_symbols(model).filter(|(_, symbol)| is_number(symbol)).map(|(_, symbol)| &symbol.name);
        for name in dims.chain(scalars) {
            if let Some((name, number)) = numbers.iter().find(|(other, _)| *other == name.ascii && self.is_open(other))
            {
                self.values.push((name.clone(), given::scalar(*number)));
            }
        }
    }

    /// The value of a dimension that the swept scalar is in, as in `N = gamma n`.
    fn swept_size(&self) -> Option<NodeId> {
        let model = &self.statement.model;
        let (swept, _) = free_symbols(model).find(|(_, symbol)| self.swept == Some(&symbol.name.ascii))?;
        model.dims.iter().filter_map(|dim| dim.value).find(|&value| model.names(value, swept))
    }

    /// If a ratio is swept, the places at which it gives a whole size, and the dimensions that were chosen for that.
    pub fn whole_places(&self, places: &[f64]) -> Option<(Vec<f64>, Numbers)> {
        let (model, node, swept) = (&self.statement.model, self.swept_size()?, self.swept?);
        let chosen = model.needed(&[node]).into_iter().filter_map(|part| match model.node(part).op {
            Op::Dim(dim) => Some((model.dims[dim.0].name.ascii.clone(), SIZE_OF_A_RATIO)),
            _ => None,
        });
        let chosen = chosen.filter(|(name, _)| self.is_open(name)).unique_by(|dim| dim.0.clone()).collect_vec();
        let given = self.values.iter().filter_map(|(name, value)| Some((name.as_str(), *value.re.entries.first()?)));
        let given = given.chain(chosen.iter().map(|(name, size)| (name.as_str(), *size))).collect_vec();
        let budget = self.options.budget();
        let size = |place| numeric::dependent_size(model, node, &[&given[..], &[(swept, place)]].concat(), &budget);
        Some((sweep::where_whole(places, size)?, chosen))
    }

    /// The body of the expression, if that is a limit. Its estimates are those of the body, at the sizes of the point.
    fn at_finite_size(&self) -> Option<Statement> {
        let Op::Limit { body, .. } = self.statement.model.node(self.statement.sides[0]).op else { return None };
        Some(Statement { sides: vec![body], ..self.statement.clone() })
    }

    pub fn seeded_arrays(&self) -> Vec<String> {
        let arrays = free_symbols(&self.statement.model).filter(|(_, symbol)| !is_number(symbol));
        arrays.map(|(_, symbol)| symbol.name.ascii.clone()).filter(|name| self.is_open(name)).collect()
    }

    /// The dimensions and scalars that do not vary, at a place that is in the range: the middle one, if it can be.
    pub fn seeded_numbers(&self, places: &[f64]) -> Result<Vec<(String, f64)>, String> {
        let (model, lean) = (&self.statement.model, self.lean());
        let (early, late) = places.split_at(places.len() / 2);
        let point = late.iter().chain(early).map(|&place| self.point(&lean, place)).find_or_first(Result::is_ok);
        let point = point.expect("a sweep has a place")?;
        let dims = model.dims.iter().zip(&point.dims).filter(|(dim, _)| dim.value.is_none());
        let scalars = free_symbols(model).filter(|(_, symbol)| is_number(symbol));
        let dims = dims.map(|(dim, &value)| (dim.name.ascii.clone(), value as f64));
        let scalars = scalars.map(|(id, symbol)| (symbol.name.ascii.clone(), point.symbols[id.0][0].entries[0]));
        Ok(dims.chain(scalars).filter(|(name, _)| self.swept != Some(name)).collect())
    }

    fn lean(&self) -> Statement {
        given::with_only(self.statement, |symbol| symbol.law.is_none())
    }

    fn point(&self, statement: &Statement, place: f64) -> Result<Point, String> {
        let swept = self.swept.map(|name| (name.to_owned(), given::scalar(place)));
        let values = self.values.iter().cloned().chain(swept).collect_vec();
        numeric::seeded_point(statement, &statement.range, &values, self.options.seed, &self.options.budget())
    }

    /// Nothing where it does not exist, and an error where that is not known or the value cannot be given.
    fn exact(&self, lean: &Statement, place: f64, budget: &Budget) -> ExactValue {
        let in_time = || budget.check().map_err(|exhausted| exhausted.to_string());
        in_time()?;
        let value = match self.point(lean, place) {
            Ok(point) => verdict::value_at(self.statement, &point, budget)?,
            Err(why) if self.options.is_limit(&why) => return Err(why),
            Err(_) => None,
        };
        let value = value.map(|value| value.into_array(false).ok_or(NOT_REAL)).transpose()?;
        match value.map(|value| value.entries[0]) {
            Some(value) if !value.is_finite() => Err(OVERFLOW.to_owned()),
            Some(value) => Ok(Some(value)),
            None => in_time().map(|()| None),
        }
    }

    pub fn curve(&self, places: &[f64], whole: bool, points: usize) -> Curve {
        // One time limit covers the whole line, so that a hopeless closed form is not sought at every place.
        let (lean, budget) = (self.lean(), self.options.budget());
        let values: Vec<_> = places.par_iter().map(|&place| self.exact(&lean, place, &budget)).collect();
        let mut curve = self.line(&lean, places, &values);
        // A moment that does not exist is not estimated either.
        for at in spread(places.len(), points).filter(|&at| values[at] != Ok(None)) {
            match contained(|| self.estimate(places[at], at)).flatten() {
                Ok(None) => {}
                Ok(estimate) => (curve.samples[at].estimate, curve.samples[at].is_unknown) = (estimate, false),
                Err(why) => {
                    curve.is_incomplete |= self.options.is_limit(&why);
                    curve.samples[at].is_unknown |= self.options.is_limit(&why) && values[at].is_err();
                    curve.notes.push(format!("an estimate is missing: {why}"));
                }
            }
        }
        if self.at_finite_size().is_some() && curve.samples.iter().any(|sample| sample.estimate.is_some()) {
            curve.notes.push("the line is the limit, and the points are estimates at finite sizes".to_owned());
        }
        // Between its places a ratio gives no size, which would look like a pole.
        if values.iter().all(Result::is_ok) && self.swept_size().is_none() {
            self.break_at_poles(&lean, &mut curve, whole);
        }
        Curve { notes: curve.notes.into_iter().unique().collect(), ..curve }
    }

    /// The exact values as a curve, with a note for each gap that is not at a pole.
    fn line(&self, lean: &Statement, places: &[f64], values: &[ExactValue]) -> Curve {
        let failures = places.iter().zip(values).filter_map(|(place, value)| Some((value.as_ref().err()?, place)));
        let failures = failures.unique_by(|failure| failure.0).collect_vec();
        // An expression with no closed form at all is complete as its estimates alone.
        let has_line = values.iter().any(|value| matches!(value, Ok(Some(_))));
        let is_incomplete = failures.iter().any(|&(why, _)| has_line || why == OVERFLOW || self.options.is_limit(why));
        let sample = |(&x, value): (&f64, &ExactValue)| match value {
            Ok(exact) => Sample { x, exact: *exact, ..Sample::default() },
            Err(_) => Sample { x, is_unknown: is_incomplete, ..Sample::default() },
        };
        let note = |(why, place): &(&String, &f64)| match self.swept.filter(|_| is_incomplete) {
            Some(name) => format!("the exact curve is incomplete, first at {name} = {place}: {why}"),
            None => format!("no exact curve: {why}"),
        };
        let notes = match failures.first() {
            Some(first) if !is_incomplete => vec![note(first)],
            Some(_) => failures.iter().map(note).collect(),
            None => Vec::from_iter(self.why_left_out(lean, places, values)),
        };
        let samples = places.iter().zip(values).map(sample).collect();
        Curve { label: self.label.to_owned(), is_distribution: false, is_incomplete, samples, notes }
    }

    fn why_left_out(&self, lean: &Statement, places: &[f64], values: &[ExactValue]) -> Option<String> {
        let gaps = places.iter().zip(values).filter(|(_, value)| **value == Ok(None)).collect_vec();
        let refusal = gaps.iter().find_map(|&(&place, _)| self.point(lean, place).err());
        let nowhere = (gaps.len() == places.len()).then(|| "it exists nowhere in this range".to_owned());
        refusal.map(|why| format!("a part is left out: {why}")).or(nowhere)
    }

    fn break_at_poles(&self, lean: &Statement, curve: &mut Curve, whole: bool) {
        let (budget, limit) = (self.options.budget(), OnceCell::new());
        sweep::break_at_poles(&mut curve.samples, whole, |place| {
            self.exact(lean, place, &budget).unwrap_or_else(|why| {
                if self.options.is_limit(&why) {
                    limit.get_or_init(|| why);
                }
                Some(0.0)
            })
        });
        if let Some(why) = limit.get() {
            curve.is_incomplete = true;
            curve.notes.push(format!("the line may run through a pole: {why}"));
        }
    }

    /// Nothing, if there is nothing random.
    fn estimate(&self, place: f64, stream: usize) -> Result<Option<Estimate>, String> {
        if self.statement.model.symbols.iter().all(|symbol| symbol.law.is_none()) {
            return Ok(None);
        }
        // With the same draws at every place, the points would all err to one side and look like a misfit.
        let seed = self.options.seed.wrapping_add(stream as u64);
        let body = self.at_finite_size();
        let samples = if body.is_some() { SAMPLES_UNDER_A_LIMIT } else { SAMPLES_OF_A_POINT };
        let sampling = Sampling { seed, samples: Some(self.options.samples.unwrap_or(samples)) };
        let point = self.point(self.statement, place)?;
        let found =
            numeric::simulate(body.as_ref().unwrap_or(self.statement), &point, &sampling, &self.options.budget())?;
        if found.imaginary.is_some_and(|part| part.estimate.abs() > SURELY_COMPLEX * part.std_error) {
            return Err(NOT_REAL.into());
        }
        Ok(found.estimate.zip(found.std_error).map(|(mean, std_error)| Estimate { mean, std_error }))
    }

    pub fn distribution(&self) -> Curve {
        let count = self.options.samples.unwrap_or(SAMPLES_OF_A_DISTRIBUTION) as usize;
        let draw = |point| numeric::draws(self.statement, &point, count, self.options.seed, &self.options.budget());
        let (samples, notes) = match contained(|| self.point(self.statement, 0.0).and_then(draw)).flatten() {
            Ok(draws) => (quantiles(draws), Vec::new()),
            Err(why) => (Vec::new(), vec![why]),
        };
        Curve { label: self.label.to_owned(), is_distribution: true, is_incomplete: samples.is_empty(), samples, notes }
    }
}

/// Up to `count` positions, evenly spread from the first to the last.
fn spread(length: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |at| at * (length - 1) / (count - 1).max(1)).dedup()
}

fn quantiles(mut draws: Vec<f64>) -> Vec<Sample> {
    draws.par_sort_unstable_by(f64::total_cmp);
    let count = draws.len() as f64;
    let sample = |rank: usize| {
        let mean = (rank + 1) as f64 / count;
        let estimate = Estimate { mean, std_error: (mean * (1.0 - mean) / count).sqrt() };
        Sample { x: draws[rank], estimate: Some(estimate), ..Sample::default() }
    };
    // The extremes are left out, since a heavy tail would stretch the axis.
    (1..QUANTILES).map(|at| at * draws.len() / QUANTILES).dedup().map(sample).collect()
}
