//! Decides one equation over a range, splitting off the dimensions at which the generic calculation says nothing.

use itertools::Itertools;

use super::Witness;
use super::case::Case;
use super::extent::Extent;
use super::trial::Trial;
use super::witness::{Effort, QUICK, THOROUGH};
use crate::budget::Budget;
use crate::exact::{Exact, Form, Stop};
use crate::model::{NodeId, Statement};

const MOST_CASES: usize = 300;
/// How many small dimensions are evaluated one by one, where a range cannot be gone through.
const MOST_PROBES: usize = 6;
/// Proof and refutation take turns: so many more relations from the inverses, then a search for a witness.
const ROUNDS: [(usize, Effort); 2] = [(60, QUICK), (300, THOROUGH)];

pub(super) enum Finding {
    /// It is proved on the union of these.
    Holds(Vec<Extent>),
    /// The case is empty, or without a stated range a side exists nowhere in it.
    Vacuous(String),
    False {
        witness: Witness,
        reason: Option<String>,
        trial: usize,
    },
    Open(String),
}

pub(super) struct Decision<'a, 's> {
    pub statement: &'s Statement,
    pub sides: [NodeId; 2],
    /// Every evaluation is kept, for the closed forms that are shown and cross-checked.
    pub trials: &'a mut Vec<Trial<'s>>,
    pub budget: &'a Budget,
    pub cases: usize,
}

impl Decision<'_, '_> {
    pub fn decide(&mut self, case: &Case) -> Exact<Finding> {
        self.cases += 1;
        if case.range.is_empty() {
            return Ok(Finding::Vacuous("the range is empty".into()));
        } else if self.cases > MOST_CASES {
            return Ok(Finding::Open(format!("the range falls into more than {MOST_CASES} cases")));
        }
        match Trial::new(self.statement, &self.sides, case, self.budget) {
            Err(Stop::Split(condition)) => {
                return self.by_parts(case, &[case.and([condition.clone()]), case.and([condition.negated()])]);
            }
            trial => self.trials.push(trial?),
        }
        let (trial, stated) = (self.trials.len() - 1, self.statement.range_is_stated);
        match self.trials[trial].forms() {
            Ok(_) if self.trials[trial].inner_range().is_empty() => {
                self.piecemeal(case, "there is no dimension at which both sides are known to exist".into())
            }
            Ok(forms) => self.compare(case, trial, &forms),
            Err(stop @ (Stop::Undefined(_) | Stop::Diverges(_))) => {
                let reason = format!("a side does not exist: {stop}");
                match stated.then(|| self.trials[trial].point_of_no_value()).flatten() {
                    Some(witness) => Ok(Finding::False { witness, reason: Some(reason), trial }),
                    None if !stated && matches!(stop, Stop::Undefined(_)) => Ok(Finding::Vacuous(reason)),
                    None if stated => self.piecemeal(case, reason),
                    None => Ok(Finding::Open(reason)),
                }
            }
            Err(stop @ Stop::Exhausted(_)) => Err(stop),
            // Only large values matter to a limit, and this part of the range has none.
            Err(stop @ Stop::Bounded) => Ok(Finding::Vacuous(stop.to_string())),
            Err(stop) => self.piecemeal(case, stop.to_string()),
        }
    }

    /// With a stated range, what lies outside the part where the sides are known to exist is claimed too.
    fn compare(&mut self, case: &Case, trial: usize, forms: &[Form]) -> Exact<Finding> {
        let (existence, stated) = (self.trials[trial].existence.clone(), self.statement.range_is_stated);
        let generic = self.generic(case, trial, forms)?;
        let inner = case.and(existence.conditions());
        let mut others = existence.exceptions.iter().map(|size| inner.where_zero(size)).collect_vec();
        if stated {
            others.extend(existence.conditions().iter().map(|condition| case.and([condition.negated()])));
            others.extend(existence.excluded.iter().map(|size| case.where_zero(size)));
        }
        let whole = match &generic {
            Finding::Holds(_) if !stated => Some(Extent { avoided: existence.excluded, ..Extent::of(&inner.range) }),
            Finding::Holds(_) => Some(Extent::of(&case.range)),
            _ => None,
        };
        others.retain(|other| !other.range.is_empty());
        self.together(Some(generic), &others, whole.filter(|_| !others.is_empty()))
    }

    /// The finding where the closed forms are the sides' own.
    fn generic(&mut self, case: &Case, index: usize, forms: &[Form]) -> Exact<Finding> {
        let trial = &mut self.trials[index];
        let inner = case.and(trial.existence.conditions());
        trial.evaluation.narrow(inner.range.clone());
        let mut difference = trial.evaluation.difference(&forms[0], &forms[1])?;
        if !difference.is_zero() && inner.dims != case.dims {
            return self.decide(&inner);
        }
        let mut equal = None;
        for (round, (rules, effort)) in ROUNDS.into_iter().enumerate() {
            difference = trial.evaluation.simplified(&difference, rules)?;
            if difference.is_zero()
                || (round == 0 && trial.evaluation.vanishes_termwise(&difference)?)
                || (round == 1 && trial.evaluation.vanishes_in_entries(&difference)?)
            {
                equal = None;
                break;
            }
            match trial.counterexample(forms, &difference, effort) {
                Ok(witness) => return Ok(Finding::False { witness, reason: None, trial: index }),
                Err(count) => equal = Some(count),
            }
        }
        if let Some(equal) = equal {
            let search = match equal {
                0 => "no exact point within the limits was found at which to compare the sides".into(),
                _ => format!("the sides were equal at all {equal} exact random points tried"),
            };
            return self.in_parts_or(&inner, format!("the difference did not reduce to zero, but {search}"));
        }
        if !trial.is_defined_somewhere() {
            self.budget.check()?;
            return self.piecemeal(&inner, "no point was found at which both sides are defined".into());
        }
        if trial.existence.doubtful && self.statement.range_is_stated && !case.is_one_point() {
            let reason = "the sides are equal wherever both are defined, but it could not be shown that they exist at \
                          every dimension of the stated range";
            return self.piecemeal(&inner, reason.into());
        }
        let extent = trial.extent()?;
        if !self.statement.bounds.is_empty() && !trial.existence.provisos.is_empty() {
            let provisos = extent.provisos.join(", ");
            return Ok(Finding::Open(format!(
                "it holds if {provisos}, which could not be shown from the stated bounds"
            )));
        }
        Ok(Finding::Holds(vec![extent]))
    }

    fn in_parts_or(&mut self, case: &Case, reason: String) -> Exact<Finding> {
        match case.parts() {
            Some(parts) => self.by_parts(case, &parts),
            None => Ok(Finding::Open(reason)),
        }
    }

    /// Goes through a bounded case, or else looks for a witness at the smallest dimensions.
    fn piecemeal(&mut self, case: &Case, reason: String) -> Exact<Finding> {
        if let Some(parts) = case.parts() {
            return self.by_parts(case, &parts);
        }
        for dims in case.range.points(case.dims.len(), 3).take(MOST_PROBES) {
            let probe = case.at(&dims);
            if probe.dims != case.dims
                && let found @ Finding::False { .. } = self.decide(&probe)?
            {
                return Ok(found);
            }
        }
        Ok(Finding::Open(reason))
    }

    fn by_parts(&mut self, case: &Case, parts: &[Case]) -> Exact<Finding> {
        self.together(None, parts, Some(Extent::of(&case.range)))
    }

    /// Joins a finding with those of further parts. If each of them holds throughout, the union is `whole`.
    fn together(&mut self, first: Option<Finding>, parts: &[Case], mut whole: Option<Extent>) -> Exact<Finding> {
        let (mut union, mut open, mut vacuous) = (Vec::new(), None, String::new());
        let (mut first, mut parts) = (first, parts.iter().filter(|part| !part.range.is_empty()));
        loop {
            let (finding, part) = match (first.take(), &mut parts) {
                (Some(finding), _) => (finding, None),
                (None, parts) => match parts.next() {
                    Some(part) => (self.decide(part)?, Some(part)),
                    None => break,
                },
            };
            match finding {
                Finding::False { .. } => return Ok(finding),
                Finding::Open(reason) => open = open.or(Some(reason)),
                Finding::Vacuous(reason) => (whole, vacuous) = (None, reason),
                Finding::Holds(extents) => {
                    let throughout = part.is_none_or(|part| extents.iter().any(|extent| extent.covers(&part.range)));
                    whole = whole.filter(|_| throughout);
                    union.extend(extents);
                }
            }
        }
        let provisos = union.iter().flat_map(|extent| extent.provisos.clone()).unique().collect();
        Ok(match (open, whole) {
            (Some(reason), _) => Finding::Open(reason),
            _ if union.is_empty() => Finding::Vacuous(vacuous),
            (None, Some(whole)) => Finding::Holds(vec![Extent { provisos, ..whole }]),
            (None, None) => Finding::Holds(union),
        })
    }
}
