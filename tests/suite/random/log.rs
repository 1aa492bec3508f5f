//! Puts statements to the library, and counts what happens.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use itertools::Itertools;
use wickcheck::{Options, Outcome, Setting, Verdict};

const SAMPLES: u64 = 4096;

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

#[derive(Default)]
pub struct Log {
    /// The last statement that was put, with its declarations.
    pub statement: String,
    pub counts: BTreeMap<&'static str, u64>,
    seed: u64,
    /// Those of this seed.
    faults: Vec<Fault>,
}

pub fn where_clause(fixed: &[(String, String)]) -> String {
    let items = fixed.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
    if items.is_empty() { items } else { format!(" where {items}") }
}

impl Log {
    pub fn count(&mut self, event: &'static str) {
        *self.counts.entry(event).or_default() += 1;
    }

    pub fn start(&mut self, seed: u64) {
        (self.seed, self.faults) = (seed, Vec::new());
        self.count("statements");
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
        self.statement = statement;
        let document = Setting::new().read("random", &self.statement);
        let mut options = Options::default();
        (options.jobs, options.timeout) = (Some(NonZeroUsize::MIN), Duration::from_secs(2));
        (options.cross_check, options.samples) = (cross_check, Some(SAMPLES));
        let outcome = document.statements.first().map(|statement| statement.judge(&options));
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
            Some(reason) if reason.contains("time limit") => {
                self.count("out of time");
                self.print("out of time");
                Ok(Answer::OutOfTime)
            }
            _ => Ok(Answer::Judged(outcome.into())),
        }
    }
}
