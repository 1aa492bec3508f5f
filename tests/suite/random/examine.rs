//! Puts one random expression through `derive`, a true `claim` and a false one.

use std::num::NonZeroUsize;
use std::time::Duration;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wickcheck::{Agreement, Options, Outcome, Setting, Verdict, Witness};

use super::evaluate::value;
use super::formula::read;
use super::generate::{NUDGE, Problem};
use super::matrix::{Gap, Matrix};
use super::point::{Point, is_about_dims, reported};
use super::symbol::declarations;

/// At how many dimensions a closed form is evaluated, and how large they may be.
const POINTS: usize = 3;
const LARGEST: usize = 4;
const SAMPLES: u64 = 4096;

/// A fault, with the statement that shows it.
type Checked<T = ()> = Result<T, String>;

/// A stated range also claims that the sides exist, which is more than `derive` says.
fn is_about_existence(reason: &str) -> bool {
    reason.contains("exist") || reason.contains("both sides are defined")
}

/// Where the closed form has no value, the expression must not be said to have one.
fn has_no_value(witness: &Witness) -> bool {
    match reported(&witness.lhs) {
        Ok(_) => false,
        Err(gap) => gap == Gap::Undefined || reported(&witness.rhs) == Err(Gap::Undefined),
    }
}

pub struct Examination<'a> {
    problem: &'a Problem,
    rng: Xoshiro256PlusPlus,
    /// The last statement that was judged, with its declarations.
    pub statement: String,
    /// What happened, for the tally.
    pub events: Vec<&'static str>,
}

impl<'a> Examination<'a> {
    pub fn new(problem: &'a Problem, seed: u64) -> Self {
        Self { problem, rng: Xoshiro256PlusPlus::seed_from_u64(!seed), statement: String::new(), events: Vec::new() }
    }

    pub fn run(&mut self) -> Checked {
        let derive = format!("derive {}", self.problem.expression);
        let Some(derived) = self.judge(&derive, self.problem.range, false)? else { return Ok(()) };
        let Some(form) = derived.value() else {
            self.events.push("no closed form");
            return Ok(());
        };
        self.events.push("derived");
        let condition = derived.condition().unwrap_or_default();
        let exact = self.compare(&form, condition)?;
        let event = if exact.is_empty() { self.sample(&derive)? } else { "closed form checked exactly" };
        self.events.push(event);
        self.claim(&form, condition)?;
        // A scalar that is fixed at zero can make a law degenerate, and the expression zero almost surely.
        let degenerate = self.problem.fixed.iter().any(|(_, value)| value == "0");
        let scaled = exact.iter().any(|value| !value.is_zero()) && !degenerate && self.rng.random();
        self.refute(&if scaled { format!("(101/100) ({form})") } else { format!("{form} + {NUDGE}/7") })
    }

    /// Nothing if the clauses contradict the sizes, or the time ran out.
    fn judge(&mut self, statement: &str, range: Option<&str>, cross_check: bool) -> Checked<Option<Outcome>> {
        let fixed = self.problem.fixed.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
        let fixed = if fixed.is_empty() { fixed } else { format!(" where {fixed}") };
        let range = range.map(|range| format!(" if {range}")).unwrap_or_default();
        self.statement = format!("{}; {statement}{fixed}{range}", declarations(&self.problem.symbols));
        let document = Setting::new().read("random", &self.statement);
        if let Some(error) = document.errors.first() {
            let clash =
                ["contradict", "too many columns", "no member"].iter().any(|cause| error.message().contains(cause));
            self.events.push("refused");
            return if clash && statement.starts_with("derive") {
                Ok(None)
            } else {
                Err(format!("refused: {}", error.message()))
            };
        }
        let mut options = Options::default();
        (options.jobs, options.timeout) = (Some(NonZeroUsize::MIN), Duration::from_secs(2));
        (options.cross_check, options.samples) = (cross_check, Some(SAMPLES));
        let outcome = document.statements[0].judge(&options);
        match outcome.reason() {
            Some(reason) if reason.contains("internal error") => Err(reason.into()),
            Some(reason) if reason.contains("time limit") => {
                self.events.push("out of time");
                Ok(None)
            }
            _ => Ok(Some(outcome)),
        }
    }

    fn value(&self, text: &str, point: &Point) -> Result<Matrix, Gap> {
        value(&read(text), &self.problem.symbols, point)
    }

    /// The values at which the expression and its closed form were found equal.
    fn compare(&mut self, form: &str, condition: &str) -> Checked<Vec<Matrix>> {
        let mut dims = (1..=LARGEST).cartesian_product(1..=LARGEST + 2).collect_vec();
        dims.shuffle(&mut self.rng);
        dims.sort_by_key(|&(n, large)| n.max(large).max(3));
        let points = dims.into_iter().map(|(n, large)| Point::of_dims(self.problem, [n, large, 5]));
        let points =
            points.filter(|point| point.meets(condition) && point.meets(self.problem.range.unwrap_or_default()));
        let mut values = Vec::new();
        for point in points.take(POINTS) {
            let dims = format!("n = {}, N = {}", point.size("n"), point.size("N"));
            let Some(point) = point.with_symbols(self.problem, &mut self.rng) else { continue };
            let Ok(expected) = self.value(&self.problem.expression, &point) else { continue };
            match self.value(form, &point) {
                Ok(found) if found.minus(&expected).is_zero() => values.push(expected),
                Ok(_) => return Err(format!("wrong closed form at {dims}: {form}")),
                Err(Gap::Undefined) => return Err(format!("closed form undefined at {dims}: {form}")),
                Err(Gap::Beyond) => {}
            }
        }
        Ok(values)
    }

    fn sample(&mut self, derive: &str) -> Checked<&'static str> {
        let outcome = self.judge(derive, self.problem.range, true)?;
        match outcome.as_ref().and_then(Outcome::monte_carlo).map(|check| (check.status, check)) {
            Some((Some(Agreement::Contradicts), check)) => Err(format!("sampling contradicts: {check:?}")),
            Some((Some(Agreement::Agrees), _)) => Ok("closed form checked by sampling"),
            Some((_, check)) if check.z.is_some() => Ok("closed form sampled, too noisy to tell"),
            _ => Ok("closed form not evaluated"),
        }
    }

    /// The form is claimed on its printed range, or on the one that was asked for: then it may be false outside the first.
    fn claim(&mut self, form: &str, condition: &str) -> Checked {
        let can_be_stated = !condition.is_empty() && is_about_dims(condition) && !condition.contains("!=");
        let range = Some(condition).filter(|_| can_be_stated && self.rng.random()).or(self.problem.range);
        let Some(outcome) = self.judge(&format!("claim {} = {form}", self.problem.expression), range, false)? else {
            return Ok(());
        };
        match (outcome.verdict(), outcome.witness()) {
            (Verdict::Proved, _) => self.events.push("printed form proved"),
            (Verdict::Undecided, _) if range.is_some() && outcome.reason().is_some_and(is_about_existence) => {
                self.events.push("printed form not known to exist on all of a stated range");
            }
            (Verdict::Refuted, Some(witness))
                if self.is_outside(witness, condition) || has_no_value(witness) || self.has_lost_its_term(witness) =>
            {
                self.events.push("printed form refuted outside its range");
                self.reevaluate(witness, form)?;
            }
            _ => return Err(format!("printed form not proved: {:?} {:?}", outcome.reason(), outcome.witness())),
        }
        Ok(())
    }

    fn is_outside(&self, witness: &Witness, condition: &str) -> bool {
        let mut dims = witness.clone();
        dims.at.retain(|given| is_about_dims(&given.0));
        Point::of_witness(self.problem, &dims).is_ok_and(|point| !point.meets(condition))
    }

    /// A series is stated for values at which its terms do not vanish.
    fn has_lost_its_term(&self, witness: &Witness) -> bool {
        self.problem.expression.starts_with("series") && reported(&witness.rhs).is_ok_and(|value| value.is_zero())
    }

    fn refute(&mut self, nudged: &str) -> Checked {
        let claim = format!("claim {} = {nudged}", self.problem.expression);
        let Some(outcome) = self.judge(&claim, self.problem.range, false)? else { return Ok(()) };
        let Some(witness) = outcome.witness() else {
            return Err(format!("nudged form is {:?}: {:?}", outcome.verdict(), outcome.reason()));
        };
        self.events.push("nudged form refuted");
        self.reevaluate(witness, nudged)
    }

    fn reevaluate(&mut self, witness: &Witness, right: &str) -> Checked {
        if witness.lhs == witness.rhs && !has_no_value(witness) {
            return Err(format!("the witness has equal sides: {witness:?}"));
        }
        let Ok(point) = Point::of_witness(self.problem, witness) else { return Ok(()) };
        if !point.meets(self.statement.rsplit_once(" if ").map_or("", |parts| parts.1)) {
            return Err(format!("the witness is outside the range: {witness:?}"));
        }
        let mut whole = true;
        for (side, stated) in [(self.problem.expression.as_str(), &witness.lhs), (right, &witness.rhs)] {
            match (self.value(side, &point), reported(stated)) {
                (Err(Gap::Beyond), _) | (_, Err(Gap::Beyond)) => whole = false,
                (Err(Gap::Undefined), Err(Gap::Undefined)) => {}
                (Ok(found), Ok(stated)) if found.minus(&stated).is_zero() => {}
                _ => return Err(format!("the witness does not re-evaluate: {witness:?}")),
            }
        }
        self.events.extend(whole.then_some("witness re-evaluated"));
        Ok(())
    }
}
