//! From expressions to the numbers of a figure.

use itertools::Itertools;
use rayon::prelude::*;

use super::given::{self, Given, Values};
use super::sweep::{self, Sweep};
use super::{Curve, Error, Estimate, Figure, Options, Sample, Statement};
use crate::model::{self, Point};
use crate::numeric::{self, Sampling};
use crate::verdict;

const SAMPLES_OF_A_POINT: u64 = 10_000;
const SAMPLES_OF_A_DISTRIBUTION: u64 = 100_000;
/// A distribution is drawn through this many of its quantiles.
const QUANTILES: usize = 400;

/// What to draw. Each statement comes with its name in the legend.
#[derive(Clone, Debug)]
pub struct Plot<'a> {
    /// Curves over the sweep. Beside a distribution, each is a bound that fails with at most the swept probability.
    pub expressions: Vec<(String, Statement)>,
    /// Random scalars, whose empirical distribution functions are drawn.
    pub distributions: Vec<(String, Statement)>,
    /// What varies.
    pub over: Option<Sweep>,
    /// What is given. The rest is seeded, alike for all curves.
    pub at: Vec<(&'a str, Given)>,
    /// How many Monte Carlo estimates a curve has.
    pub points: usize,
}

/// One statement with its values.
struct Subject<'a> {
    label: &'a str,
    statement: &'a model::Statement,
    values: Values,
    /// The swept name as this statement spells it.
    swept: Option<&'a str>,
    options: &'a Options,
}

impl Plot<'_> {
    /// Evaluates and samples every curve.
    ///
    /// # Errors
    ///
    /// If an expression is no scalar, or the sweep or a given value does not fit it.
    pub fn figure(&self, options: &Options) -> Result<Figure, Error> {
        for (_, statement) in &self.expressions {
            statement.refuse_if_random("wrap it in E[...], or draw its distribution with --cdf")?;
        }
        options.run(|| self.compute(options)).map_err(|cause| Error::about("<expression>", cause))
    }

    fn compute(&self, options: &Options) -> Result<Figure, String> {
        let all = self.distributions.iter().chain(&self.expressions);
        let mut subjects: Vec<_> =
            all.map(|(label, statement)| self.subject(label, statement, options)).try_collect()?;
        let (places, whole) = self.places(&subjects)?;
        let mut figure = settle(&mut subjects, &places)?;
        let (distributions, expressions) = subjects.split_at(self.distributions.len());
        figure.curves = distributions.iter().map(Subject::distribution).collect();
        if let [first, ..] = distributions {
            figure.curves.extend(expressions.iter().map(|subject| as_bound(subject.curve(&places, whole, 0))));
            figure.x_name = if distributions.len() == 1 { first.label } else { "value" }.to_owned();
            figure.y_name = Some("cumulative probability".to_owned());
        } else {
            figure.curves.extend(expressions.iter().map(|subject| subject.curve(&places, whole, self.points)));
            figure.x_name = self.over.iter().map(|over| &over.name).join("");
        }
        Ok(figure)
    }

    fn subject<'a>(
        &self,
        label: &'a str,
        statement: &'a Statement,
        options: &'a Options,
    ) -> Result<Subject<'a>, String> {
        let statement = statement.inner();
        if !statement.model.node(statement.sides[0]).shape.is_scalar() {
            return Err(format!("`{label}` is not a scalar: plot its trace or its norm"));
        }
        let values = given::fixed_values(statement, &self.at)?;
        let swept = self.over.as_ref().and_then(|over| given::spelling(statement, &over.name));
        if let Some((name, _)) = values.iter().find(|value| Some(value.0.as_str()) == swept) {
            return Err(format!("`{name}` is in both --over and --at"));
        }
        Ok(Subject { label, statement, values, swept, options })
    }

    /// The places of the sweep, and whether it is of a dimension.
    fn places(&self, subjects: &[Subject]) -> Result<(Vec<f64>, bool), String> {
        let Some(over) = &self.over else {
            let complaint = "a bound needs --over, for the probability with which it may fail";
            return if self.expressions.is_empty() { Ok((vec![1.0], false)) } else { Err(complaint.to_owned()) };
        };
        let name = &over.name;
        let subject = subjects.iter().find(|subject| subject.swept.is_some());
        let subject = subject.ok_or_else(|| format!("no expression depends on `{name}`"))?;
        let symbol = subject.statement.model.symbols.iter().find(|s| Some(s.name.ascii.as_str()) == subject.swept);
        if symbol.is_some_and(|symbol| symbol.law.is_some() || !symbol.shape.is_scalar()) {
            return Err(format!("`{name}` is neither a dimension nor a fixed scalar"));
        }
        let is_probability = symbol.is_some() && over.low >= 0.0 && over.high <= 1.0;
        let mut distributions = subjects.iter().take(self.distributions.len());
        if distributions.any(|subject| subject.swept.is_some() || !is_probability) {
            return Err(format!("with --cdf, `{name}` must be a scalar between 0 and 1 that only the bounds use"));
        }
        Ok((over.places(symbol.is_none())?, symbol.is_none()))
    }
}

/// Fixes the free dimensions and scalars, so that they are the same along each curve and from curve to curve.
/// The result is a figure that records them.
fn settle(subjects: &mut [Subject], places: &[f64]) -> Result<Figure, String> {
    let mut figure = Figure::default();
    for subject in subjects {
        let model = &subject.statement.model;
        let given: Values = subject.values.clone();
        let is_given = |name: &str| given.iter().any(|value| value.0 == name);
        let earlier = figure.at.iter().filter(|(name, _)| !is_given(name) && Some(name.as_str()) != subject.swept);
        subject.values.extend(earlier.map(|(name, value)| (name.clone(), given::scalar(*value))));
        let lean = subject.lean();
        let (early, late) = places.split_at(places.len() / 2);
        let point = late.iter().chain(early).map(|&place| subject.point(&lean, place)).find_or_first(Result::is_ok);
        let point = point.expect("a sweep has a place")?;
        let dims = model.dims.iter().zip(&point.dims).filter(|(dim, _)| dim.tied.is_none());
        let mut found = dims.map(|(dim, &value)| (&dim.name.ascii, value as f64)).collect_vec();
        for (symbol, value) in
            model.symbols.iter().zip(&point.symbols).filter(|(s, _)| s.law.is_none() && s.tied.is_none())
        {
            let name = &symbol.name.ascii;
            if symbol.shape.is_scalar() {
                found.push((name, value[0].entries[0]));
            } else if !is_given(name) && !figure.seeded.contains(name) {
                figure.seeded.push(name.clone());
            }
        }
        found.retain(|(name, _)| Some(name.as_str()) != subject.swept);
        let new = found.iter().filter(|(name, _)| subject.values.iter().all(|value| value.0 != **name));
        let new = new.map(|&(name, value)| (name.clone(), given::scalar(value))).collect_vec();
        subject.values.extend(new);
        figure.at.extend(found.into_iter().map(|(name, value)| (name.clone(), value)));
        figure.at = figure.at.into_iter().unique_by(|(name, _)| name.clone()).collect();
    }
    Ok(figure)
}

/// A bound `t` that fails with probability `p` says that the distribution function is at least `1 - p` at `t`.
fn as_bound(curve: Curve) -> Curve {
    let turned = |sample: &Sample| Some(Sample { x: sample.exact?, exact: Some(1.0 - sample.x), ..Sample::default() });
    Curve { samples: curve.samples.iter().rev().filter_map(turned).collect(), ..curve }
}

impl Subject<'_> {
    fn lean(&self) -> model::Statement {
        given::with_only(self.statement, |symbol| symbol.law.is_none())
    }

    fn point(&self, statement: &model::Statement, place: f64) -> Result<Point, String> {
        let swept = self.swept.map(|name| (name.to_owned(), given::scalar(place)));
        let values = self.values.iter().cloned().chain(swept).collect_vec();
        numeric::seeded_point(statement, &statement.range, &values, self.options.seed, &self.options.budget())
    }

    fn curve(&self, places: &[f64], whole: bool, points: usize) -> Curve {
        // One time limit covers the whole line, so that a hopeless closed form is not sought at every place.
        let (lean, budget) = (self.lean(), self.options.budget());
        let exact = |place: f64| match self.point(&lean, place) {
            Ok(point) => Ok(verdict::value_at(self.statement, &point, &budget)?.map(|value| value.entries[0])),
            Err(_) => budget.check().map(|()| None).map_err(|exhausted| exhausted.to_string()),
        };
        let exact = |place: f64| exact(place).map(|value| value.filter(|value| value.is_finite()));
        let values: Vec<Result<Option<f64>, String>> = places.par_iter().map(|&place| exact(place)).collect();
        let sample =
            |(&x, value): (&f64, &Result<_, _>)| Sample { x, exact: value.clone().ok().flatten(), ..Sample::default() };
        let mut samples = places.iter().zip(&values).map(sample).collect_vec();
        let mut notes =
            values.iter().find_map(|value| value.as_ref().err()).map(|why| format!("no exact curve: {why}"));
        // A moment that does not exist is not estimated either.
        let sampled = spread(places.len(), points).filter(|&at| values[at] != Ok(None)).collect_vec();
        let estimates = sampled.iter().map(|&at| self.estimate(places[at], at)).collect_vec();
        for (&at, estimate) in sampled.iter().zip(&estimates) {
            samples[at].estimate = estimate.clone().ok().flatten();
        }
        let failure =
            estimates.into_iter().find_map(Result::err).map(|why| format!("no estimate at some points: {why}"));
        if values.iter().all(Result::is_ok) {
            sweep::break_at_poles(&mut samples, whole, |place| exact(place).unwrap_or(Some(0.0)));
            notes = samples.iter().all(|s| s.exact.is_none()).then(|| "it exists nowhere in this range".to_owned());
        }
        let notes = notes.into_iter().chain(failure).collect();
        Curve { label: self.label.to_owned(), is_distribution: false, samples, notes }
    }

    /// Nothing, if there is nothing random.
    fn estimate(&self, place: f64, stream: usize) -> Result<Option<Estimate>, String> {
        if self.statement.model.symbols.iter().all(|symbol| symbol.law.is_none()) {
            return Ok(None);
        }
        // With the same draws at every place, the points would all err to one side and look like a misfit.
        let seed = self.options.seed.wrapping_add(stream as u64);
        let sampling = Sampling { seed, samples: Some(self.options.samples.unwrap_or(SAMPLES_OF_A_POINT)) };
        let point = self.point(self.statement, place)?;
        let found = numeric::simulate(self.statement, &point, &sampling, &self.options.budget())?;
        Ok(found.estimate.zip(found.std_error).map(|(mean, std_error)| Estimate { mean, std_error }))
    }

    fn distribution(&self) -> Curve {
        let count = self.options.samples.unwrap_or(SAMPLES_OF_A_DISTRIBUTION) as usize;
        let draw = |point| numeric::draws(self.statement, &point, count, self.options.seed, &self.options.budget());
        let (samples, notes) = match self.point(self.statement, 0.0).and_then(draw) {
            Ok(draws) => (quantiles(draws), Vec::new()),
            Err(why) => (Vec::new(), vec![why]),
        };
        Curve { label: self.label.to_owned(), is_distribution: true, samples, notes }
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
