//! Puts statements to the library, and counts what happens.

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use itertools::Itertools;
use wickcheck::{Options, Outcome, Setting, Verdict};

use super::feature::Feature;

const SAMPLES: u64 = 4096;
const CHECKED: &str = "statements: judged, and checked by the evaluator";

/// A fault, with what shows it.
pub type Checked<T = ()> = Result<T, (Fault, String)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    FalseProof,
    FalseBound,
    FalseRefutation,
    Narrowed,
    DroppedDimension,
    Nonexistent,
    Unprinted,
    WrongForm,
    WitnessOutside,
    WrongWitness,
    LeftOutWitness,
    Flip,
    UnreadAssumption,
    Unsettled,
    Refusal,
    Panic,
}

impl Fault {
    pub fn description(self) -> &'static str {
        match self {
            Self::FalseProof => "fault: proved, but the sides differ",
            Self::FalseBound => "fault: a false inequality is proved",
            Self::FalseRefutation => "fault: a true inequality is refuted",
            Self::Narrowed => "fault: a printed condition narrows a stated range",
            Self::DroppedDimension => "fault: a dimension is left out at which the sides exist and differ",
            Self::Nonexistent => "fault: proved, but a side does not exist in a stated range",
            Self::Unprinted => "fault: a hypothesis is not printed",
            Self::WrongForm => "fault: a closed form is wrong in its printed range",
            Self::WitnessOutside => "fault: a witness misses a hypothesis",
            Self::WrongWitness => "fault: a witness has the wrong values",
            Self::LeftOutWitness => "fault: a witness lies among the values that are left out",
            Self::Flip => "fault: a change that means nothing flips the verdict",
            Self::UnreadAssumption => "fault: judged without an assumption that could not be read",
            Self::Unsettled => "fault: a printed form is not proved, or a nudged one not refuted",
            Self::Refusal => "fault: a sound statement is refused",
            Self::Panic => "fault: a panic",
        }
    }
}

pub enum Answer {
    Judged(Box<Outcome>),
    Refused(String),
    OutOfTime,
}

pub struct Log {
    /// The last statement that was put, with its declarations.
    pub statement: String,
    pub counts: BTreeMap<&'static str, u64>,
    /// How many of the statements that the evaluator checked had both features.
    pub pairs: BTreeMap<[Feature; 2], u64>,
    /// Those of this problem, in order.
    pub features: Vec<Feature>,
    /// Whether this problem gets all that a user gets: hints, corrections, arranged values and searches by sampling.
    pub is_in_full: bool,
    pub timeout: Duration,
    seed: u64,
    /// Those of this problem.
    faults: Vec<Fault>,
    asked: usize,
    /// The hashes of the statements that the evaluator has checked.
    checked: HashSet<u64>,
}

impl Default for Log {
    fn default() -> Self {
        let (statement, counts, pairs, features, seed, faults, asked, checked) = Default::default();
        let timeout = Duration::from_secs(2);
        Self { statement, counts, pairs, features, is_in_full: true, timeout, seed, faults, asked, checked }
    }
}

pub fn where_clause(fixed: &[(String, String)]) -> String {
    let items = fixed.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
    if items.is_empty() { items } else { format!(" where {items}") }
}

impl Log {
    /// With so many milliseconds for each statement.
    pub fn within(milliseconds: u64) -> Self {
        Self { timeout: Duration::from_millis(milliseconds), ..Self::default() }
    }

    pub fn count(&mut self, event: &'static str) {
        *self.counts.entry(event).or_default() += 1;
    }

    pub fn start(&mut self, seed: u64) {
        (self.seed, self.faults, self.features, self.asked) = (seed, Vec::new(), Vec::new(), 0);
        self.count("problems");
    }

    /// The evaluator has checked the verdict on the last statement. A text that comes up again is counted once.
    pub fn confirm(&mut self, event: &'static str) {
        self.count(event);
        if self.checked.insert(self.checked.hasher().hash_one(&self.statement)) {
            self.count(CHECKED);
            self.features
                .iter()
                .copied()
                .array_combinations()
                .for_each(|pair| *self.pairs.entry(pair).or_default() += 1);
        }
    }

    /// Counts and prints what is no fault, but worth a look.
    pub fn note(&mut self, event: &'static str, reason: Option<&str>) {
        self.count(event);
        self.print(&format!("{event}: {}", reason.unwrap_or_default()));
    }

    /// Whether the last statement was the first of its problem.
    pub fn is_first(&self) -> bool {
        self.asked == 1
    }

    /// One line that `wick check -e` takes between double quotes.
    fn print(&self, remark: &str) {
        println!("{} # seed {}, {}", self.statement, self.seed, remark.replace(['"', '`', '\n'], ""));
    }

    /// Prints and counts a fault of the last statement, once for each kind and seed.
    pub fn record(&mut self, checked: Checked) {
        let Some((fault, detail)) = checked.err().filter(|own| !self.faults.contains(&own.0)) else { return };
        self.print(&format!("{}: {detail}", fault.description()));
        self.faults.push(fault);
        self.count(fault.description());
        self.count("faults");
    }

    pub fn ask(&mut self, statement: String, cross_check: bool) -> Checked<Answer> {
        (self.statement, self.asked) = (statement, self.asked + 1);
        self.count("statements: put");
        let document = Setting::new().read("random", &self.statement);
        let mut options = Options::default();
        (options.jobs, options.timeout) = (Some(NonZeroUsize::MIN), self.timeout);
        (options.cross_check, options.samples) = (cross_check, Some(SAMPLES));
        let started = Instant::now();
        let outcome = document.statements.first().map(|statement| match self.is_in_full || cross_check {
            true => statement.judge(&options),
            false => statement.judge_briefly(&options),
        });
        if let Some(error) = document.errors.first() {
            self.count("refused");
            return match outcome.map(|outcome| outcome.verdict()) {
                Some(Verdict::Proved | Verdict::Refuted) => Err((Fault::UnreadAssumption, error.message().into())),
                _ => Ok(Answer::Refused(error.message().into())),
            };
        }
        let outcome = outcome.expect("a statement or an error");
        match outcome.reason() {
            Some(reason) if reason.contains("internal error") => Err((Fault::Panic, reason.into())),
            // A search that the clock has stopped may give another reason.
            Some(reason)
                if reason.contains("time limit")
                    || outcome.verdict() == Verdict::Undecided && started.elapsed() > self.timeout =>
            {
                self.note("out of time", None);
                Ok(Answer::OutOfTime)
            }
            _ => Ok(Answer::Judged(outcome.into())),
        }
    }
}
