//! The results of judging.

use super::{Error, Manuscript, Statement};
use crate::model::Kind;
use crate::notation::Formula;
use crate::numeric::{Agreement, MonteCarlo};
use crate::verdict::{Correction, Judgement, Verdict, Witness};

/// A judged statement.
///
/// ```
/// use wickcheck::{Options, Setting, Verdict};
///
/// let outcome = Setting::standard().expression("E[x' x] = n + 1")?.judge(&Options::default());
/// assert_eq!(outcome.verdict(), Verdict::Refuted);
/// assert_eq!(outcome.value().as_deref(), Some("n"));
/// assert!(outcome.witness().is_some_and(|witness| witness.lhs != witness.rhs));
/// # Ok::<(), wickcheck::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) statement: Statement,
    pub(crate) judgement: Judgement,
}

impl Outcome {
    /// What was judged.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// How it came out.
    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }

    /// Whether that is the verdict which the statement demands.
    pub fn ok(&self) -> bool {
        matches!(
            (self.statement.kind(), self.verdict()),
            (Kind::Claim, Verdict::Proved)
                | (Kind::Refute, Verdict::Refuted)
                | (Kind::Derive, Verdict::Derived)
                | (Kind::Test, Verdict::Tested)
        )
    }

    /// What this outcome makes of a run, the cross-check included.
    pub fn status(&self) -> Status {
        if self.monte_carlo().is_some_and(|check| check.status == Some(Agreement::Contradicts)) {
            Status::Contradicted
        } else if self.ok() {
            Status::Holds
        } else if self.verdict() == Verdict::Undecided {
            Status::Undecided
        } else {
            Status::Fails
        }
    }

    /// The closed form of the left side, as ASCII `.wick` text.
    pub fn value(&self) -> Option<String> {
        self.judgement.value.as_ref().map(Formula::text)
    }

    /// The same as LaTeX, on one line.
    pub fn latex(&self) -> Option<String> {
        self.judgement.value.as_ref().map(Formula::latex)
    }

    /// For the sequences that the value names and that have no closed form: the equations of their steps, and then of
    /// their starts, as `.wick` text.
    pub fn recursion(&self) -> Vec<String> {
        self.equations().iter().map(Formula::text).collect()
    }

    /// The value in declared symbols alone, before it was rearranged.
    #[cfg(feature = "python")]
    pub(crate) fn plain_value(&self) -> Option<&Formula> {
        self.judgement.plain_value.as_ref().or(self.judgement.value.as_ref())
    }

    pub(crate) fn equations(&self) -> Vec<Formula> {
        let equation = |[left, right]: [Formula; 2]| Formula::Chain(Box::new(left), vec![("=", right)]);
        self.judgement.recursion.iter().cloned().map(equation).collect()
    }

    /// If a derived value depends on which size is larger: each closed form as `.wick` text, with where it holds.
    /// The first is that of [`value`](Self::value).
    pub fn branches(&self) -> Vec<(String, &str)> {
        self.judgement.branches.iter().map(|branch| (branch.value.text(), &branch.condition[..])).collect()
    }

    /// Each closed form with where it holds, whether there is one or several.
    pub(crate) fn conditional_values(&self) -> Vec<(&Formula, Option<&str>)> {
        match &self.judgement.branches[..] {
            [] => self.judgement.value.iter().map(|value| (value, self.condition())).collect(),
            branches => branches.iter().map(|branch| (&branch.value, Some(&branch.condition[..]))).collect(),
        }
    }

    /// Where the result holds, such as `N > n + 3`.
    pub fn condition(&self) -> Option<&str> {
        self.judgement.condition.as_deref()
    }

    /// Why it is undecided, what a refutation rests on, or how far a test went.
    pub fn reason(&self) -> Option<&str> {
        self.judgement.reason.as_deref()
    }

    /// The left side minus the right side of a false equation, as `.wick` text.
    pub fn difference(&self) -> Option<String> {
        self.judgement.difference.as_ref().map(Formula::text)
    }

    /// A repair of a false equation that has itself been proved.
    pub fn hint(&self) -> Option<&str> {
        self.judgement.hint.as_deref()
    }

    /// For a false claim, the least change that was found to one of its sides. The changed claim has been proved.
    pub(crate) fn correction(&self) -> Option<Correction> {
        self.judgement.correction.clone()
    }

    /// The first false link of a chain, from 1.
    pub fn step(&self) -> Option<usize> {
        self.judgement.step
    }

    /// Where a refuted statement is false.
    pub fn witness(&self) -> Option<&Witness> {
        self.judgement.witness.as_ref()
    }

    /// The estimate from the formula as written. It never decides an exact verdict.
    pub fn monte_carlo(&self) -> Option<&MonteCarlo> {
        self.judgement.monte_carlo.as_ref()
    }
}

/// How a run came out, from best to worst. The worst of its parts is the status of the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Every statement came out as it demands.
    #[default]
    Holds,
    /// A statement is undecided.
    Undecided,
    /// A statement came out the other way.
    Fails,
    /// The input is wrong.
    WrongInput,
    /// Monte Carlo contradicts an exact result.
    Contradicted,
}

impl Status {
    /// The exit status of the `wick` command.
    pub fn code(self) -> u8 {
        match self {
            Status::Holds => 0,
            Status::Fails => 1,
            Status::WrongInput => 2,
            Status::Undecided => 3,
            Status::Contradicted => 4,
        }
    }
}

/// The outcomes and errors of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order of the input.
    pub outcomes: Vec<Outcome>,
    /// What could not be read.
    pub errors: Vec<Error>,
    /// In manuscripts, the displayed formulas that no statement takes.
    pub unchecked_displays: usize,
    /// The manuscripts that were read.
    #[doc(hidden)]
    pub manuscripts: Vec<Manuscript>,
}

impl Report {
    /// The worst status of its parts.
    pub fn status(&self) -> Status {
        let errors = self.errors.first().map(|_| Status::WrongInput);
        self.outcomes.iter().map(Outcome::status).chain(errors).max().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contradiction_outranks_wrong_input_and_leaves_the_verdict() {
        let mut report = crate::check("claim E[x' x] = n; claim unknown = 1");
        assert_eq!(report.status().code(), 2);
        report.outcomes[0].judgement.monte_carlo.as_mut().unwrap().status = Some(Agreement::Contradicts);
        assert_eq!((report.status().code(), report.outcomes[0].verdict()), (4, Verdict::Proved));
    }
}
