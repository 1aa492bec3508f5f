//! From expressions to the numbers of a figure.

use itertools::Itertools;

use super::curve::Subject;
use super::given::{self, Given};
use super::{Curve, Error, Figure, Options, Sample, Statement, Sweep};
use crate::numeric::NOT_REAL;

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

impl Plot<'_> {
    /// Evaluates and samples every curve.
    ///
    /// # Errors
    ///
    /// If an expression is no real scalar, or the sweep or a given value does not fit it.
    pub fn figure(&self, options: &Options) -> Result<Figure, Error> {
        for (_, statement) in &self.expressions {
            statement.refuse_if_random("wrap it in E[...], or draw its distribution with --cdf")?;
        }
        options.run(|| self.compute(options)).or_else(|cause| {
            if !options.is_limit(&cause) {
                return Err(Error::about("<expression>", cause));
            }
            let labels = self.distributions.iter().chain(&self.expressions).map(|(label, _)| label.clone());
            let curve = |label| Curve { label, is_incomplete: true, notes: vec![cause.clone()], ..Curve::default() };
            Ok(Figure { curves: labels.map(curve).collect(), ..Figure::default() })
        })
    }

    fn compute(&self, options: &Options) -> Result<Figure, String> {
        let all = self.distributions.iter().chain(&self.expressions);
        let mut subjects: Vec<_> =
            all.map(|(label, statement)| self.subject(label, statement, options)).try_collect()?;
        let (places, whole) = self.places(&subjects)?;
        let (places, sizes) =
            subjects.iter().find_map(|subject| subject.whole_places(&places)).unwrap_or((places, Vec::new()));
        let mut figure = settle(&mut subjects, &places, sizes)?;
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
        match figure.curves.iter().find(|curve| curve.notes.iter().any(|note| note.ends_with(NOT_REAL))) {
            Some(curve) => Err(format!("`{}` is not real: plot its Re, its Im or its abs", curve.label)),
            None => Ok(figure),
        }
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
fn settle(subjects: &mut [Subject], places: &[f64], chosen: Vec<(String, f64)>) -> Result<Figure, String> {
    let mut figure = Figure { at: chosen, ..Figure::default() };
    for subject in subjects {
        let arrays = subject.seeded_arrays();
        subject.fix(&figure.at);
        let numbers = subject.seeded_numbers(places)?;
        subject.fix(&numbers);
        figure.at = figure.at.into_iter().chain(numbers).unique_by(|(name, _)| name.clone()).collect();
        figure.seeded = figure.seeded.into_iter().chain(arrays).unique().collect();
    }
    Ok(figure)
}

/// A bound `t` that fails with probability `p` says that the distribution function is at least `1 - p` at `t`.
fn as_bound(curve: Curve) -> Curve {
    let turned = |sample: &Sample| Some(Sample { x: sample.exact?, exact: Some(1.0 - sample.x), ..Sample::default() });
    Curve { samples: curve.samples.iter().rev().filter_map(turned).collect(), ..curve }
}
