//! A statement that was read, and what can be done with it.

use std::sync::Arc;

use super::given::{self, Given};
use super::threads::contained;
use super::{Error, Options, Outcome, batch, judge_all};
use crate::budget::Exhausted;
use crate::model::{self, Kind, Op, SymbolId};
use crate::numeric::{self, MonteCarlo};
use crate::verdict::{self, Judgement};

/// A `claim`, `refute`, `derive` or `test` whose names and shapes are checked. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Statement(Arc<model::Statement>);

impl Statement {
    pub(crate) fn new(statement: model::Statement) -> Self {
        Self(Arc::new(statement))
    }

    pub(crate) fn inner(&self) -> &model::Statement {
        &self.0
    }

    /// What it demands.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Its label, without the quotes.
    pub fn label(&self) -> Option<&str> {
        self.0.label.as_deref()
    }

    /// The file, or the name that was given to the text.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line of its formula, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The text that it took, if it is of a manuscript.
    pub fn source(&self) -> Option<&str> {
        self.0.origin.source.as_deref()
    }

    /// How the formula was read, as ASCII `.wick` text.
    pub fn reading(&self) -> String {
        self.0.reading()
    }

    /// Proves, refutes, derives or tests it. For many statements, [`judge_all`] is faster.
    pub fn judge(&self, options: &Options) -> Outcome {
        judge_all(std::slice::from_ref(self), options).last().unwrap_or_else(|| Outcome {
            statement: self.clone(),
            judgement: Judgement::undecided(Exhausted::Cancelled.to_string()),
        })
    }

    /// The exact verdict, its condition and its witness, found on this thread. Nothing is sampled, repaired or rearranged.
    #[doc(hidden)]
    pub fn judge_briefly(&self, options: &Options) -> Outcome {
        let judged = contained(|| verdict::judge_briefly(self.inner(), &options.sampling(), &options.budget()));
        let judgement = batch::readable(judged.unwrap_or_else(Judgement::undecided), &self.0.model);
        Outcome { statement: self.clone(), judgement }
    }

    /// Estimates its left side by Monte Carlo alone. Dimensions and symbols that are not given get seeded values.
    ///
    /// ```
    /// use wickcheck::{Given, Options, Setting};
    ///
    /// let at = [("N", Given::Scalar(3.0)), ("b", Given::Vector(vec![1.0, 2.0]))];
    /// let found = Setting::standard().expression("E[b' Q b]")?.simulate(&at, &Options::default())?;
    /// assert!((found.estimate.unwrap() - 15.0).abs() < 4.0 * found.std_error.unwrap());
    /// # Ok::<(), wickcheck::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a value does not fit, or something random stands outside every expectation.
    /// Where sampling itself fails, the result has a `reason` and no `estimate`.
    pub fn simulate(&self, at: &[(&str, Given)], options: &Options) -> Result<MonteCarlo, Error> {
        self.refuse_if_random("wrap it in E[...]")?;
        let (statement, budget) = (self.inner(), options.budget());
        let given = given::fixed_values(statement, at).map_err(|cause| self.error(cause))?;
        let estimate =
            options.run(|| match numeric::seeded_point(statement, &statement.range, &given, options.seed, &budget) {
                Ok(point) => numeric::simulate(statement, &point, &options.sampling(), &budget).map(Ok),
                Err(cause) if options.is_limit(&cause) => Err(cause),
                Err(cause) => Ok(Err(self.error(cause))),
            });
        estimate.unwrap_or_else(|reason| Ok(numeric::without_estimate(None, reason)))
    }

    /// Whether it is just a dimension or a symbol, and so no abbreviation or compound.
    #[doc(hidden)]
    pub fn is_parameter(&self) -> bool {
        matches!(self.0.model.node(self.0.sides[0]).op, Op::Dim(_) | Op::Symbol(_))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::about(self.file(), message)
    }

    pub(super) fn refuse_if_random(&self, advice: &str) -> Result<(), Error> {
        self.still_random().map_or(Ok(()), |symbol| {
            let name = &self.0.model.symbol(symbol).name.ascii;
            Err(self.error(format!("the expression is still random in `{name}`: {advice}")))
        })
    }

    /// A symbol of the left side that no expectation covers.
    fn still_random(&self) -> Option<SymbolId> {
        self.0.model.free_draws(&self.0.sides[..1]).first().map(|draw| draw.symbol())
    }
}
