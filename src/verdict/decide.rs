//! Decides one equation or inequality over a range. The closed forms speak only where their requirements hold, so each place where
//! one fails is either one that the language leaves out, or a case that is judged on its own.

use std::cell::Cell;

use itertools::Itertools;

use super::argument::{opening, words};
use super::case::{Case, Values};
use super::evidence::ExactPoint;
use super::extent::Extent;
use super::finding::{Finding, Union};
use super::search::{self, Effort};
use super::trial::Trial;
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Range, Size};
use crate::exact::{Audit, Cause, Exact, Form, Is, Passage, Predicate, Requirement, Role, Standing, Stop};
use crate::model::{NodeId, Op, Relation, Statement};

const MOST_CASES: usize = 300;
/// Once so many searches have found nothing, the later ones are quick.
const MOST_FAILED_SEARCHES: usize = 3;
const MOST_PREMISES: usize = 5;
/// How many small dimensions are evaluated one by one, where a range cannot be gone through.
const MOST_PROBES: usize = 6;
/// How many numbers of steps are judged one by one, and with how much work.
const MOST_SCANNED: usize = 64;
const SCAN_STEPS: i64 = 4_000_000;
/// The steps of the search for a certificate: before the thorough search for a witness, and after it.
const CERTIFICATE_STEPS: [i64; 2] = [400_000, 4_000_000];
/// Below this, a dimension is split off value by value if that clears a doubt.
const AMPLE_SIZE: i64 = 6;

pub(super) struct Decision<'a, 's> {
    statement: &'s Statement,
    sides: [NodeId; 2],
    /// Every evaluation is kept, for the closed forms that are shown and cross-checked.
    trials: &'a mut Vec<Trial<'s>>,
    budget: &'a Budget,
    cases: usize,
    failed_searches: Cell<usize>,
    /// Whether a point has been seen at which both sides are defined. Without one, nothing is proved.
    has_point: bool,
    /// A point at which a side diverges. It refutes if no other point is left.
    divergence: Option<Finding>,
}

pub(super) fn decide<'s>(
    statement: &'s Statement,
    sides: [NodeId; 2],
    case: &Case,
    trials: &mut Vec<Trial<'s>>,
    budget: &Budget,
) -> Exact<Finding> {
    let mut decision = Decision {
        statement,
        sides,
        trials,
        budget,
        cases: 0,
        failed_searches: Cell::new(0),
        has_point: false,
        divergence: None,
    };
    match decision.on(case)? {
        Finding::Holds(_) if !decision.has_point => Ok(Finding::Open(decision.no_point())),
        vacuous @ Finding::Vacuous(_) => Ok(decision.divergence.unwrap_or(vacuous)),
        finding => Ok(finding),
    }
}

impl Decision<'_, '_> {
    fn on(&mut self, case: &Case) -> Exact<Finding> {
        self.cases += 1;
        if case.range().is_empty() {
            return Ok(Finding::Vacuous("the range is empty".into()));
        } else if self.cases > MOST_CASES || case.clauses.len() > MOST_PREMISES {
            return Ok(Finding::Open("the range falls into too many cases".into()));
        }
        self.trials.push(Trial::new(self.statement, &self.sides, case, self.budget)?);
        let index = self.trials.len() - 1;
        let inside = match self.trials[index].forms() {
            Err(Stop::Split { on, .. }) => return self.by_sign(index, case, &on),
            Err(stop) => self.without_forms(index, stop)?,
            // The search would be long, and cannot see the zeros of a divisor.
            Ok(forms) if let Some(sign) = self.sign_with_divisor(index, &forms)? => {
                return self.by_sign(index, case, &sign);
            }
            Ok(forms) => self.compare(index, &forms)?,
        };
        if matches!(inside, Finding::False { .. }) {
            return Ok(inside);
        }
        let trial = &mut self.trials[index];
        let beyond = trial.cases_beyond()?;
        if beyond.is_empty() {
            return Ok(inside);
        }
        // Neither a requirement nor its negation holds the zeros of a divisor in it.
        let claimed =
            trial.requirements().filter(|&(requirement, standing)| trial.is_claimed_beyond(requirement, standing));
        let (audit, mut claimed) =
            (trial.audit(), claimed.map(|(requirement, _)| &requirement.predicate).collect_vec());
        claimed.retain(|&predicate| audit.first_to_part(predicate).as_ref() != Some(predicate));
        if let Some(predicate) = claimed.pop().cloned() {
            return self.by_sign(index, case, &predicate);
        }
        let mut union = Union::making_up(trial.extent(usize::MAX, true)?, self.statement.range_is_stated);
        union.add(inside, &trial.inner_extent()?);
        self.together(union, &beyond)
    }

    fn search<T>(&self, search: impl FnOnce(Effort) -> Option<T>) -> Option<T> {
        let is_hopeful = self.failed_searches.get() < MOST_FAILED_SEARCHES;
        let found = search(if is_hopeful { Effort::THOROUGH } else { Effort::QUICK });
        self.failed_searches.update(|count| count + usize::from(found.is_none()));
        found
    }

    fn has_point_in(&self, trial: &Trial, range: &Range) -> bool {
        self.search(|effort| search::has_point(trial, range, effort).then_some(())).is_some()
    }

    fn inner(&self, index: usize) -> Case {
        self.trials[index].case.within(self.trials[index].evaluation.inner_range())
    }

    /// The finding where the requirements hold, if a side has no closed form there.
    fn without_forms(&mut self, index: usize, stop: Stop) -> Exact<Finding> {
        let trial = &self.trials[index];
        let Stop::Undefined { cause, ref unless_zero, .. } = stop else {
            return match stop {
                Stop::Contradiction => Ok(Finding::Vacuous(stop.to_string())),
                _ if self.inner(index).region.dims != trial.case.region.dims => self.on(&self.inner(index)),
                _ => self.piecemeal(&self.inner(index), stop.to_string()),
            };
        };
        let (reason, is_pole) = (format!("a side does not exist: {stop}"), cause == Cause::Pole);
        let is_denied = cause == Cause::Divergence && self.bounds_a_remainder();
        let is_divergent = is_denied || (cause == Cause::Divergence && !self.statement.range_is_stated);
        // Beyond a bound that the calculation chose, the side may exist for many values.
        let is_chosen = |(requirement, standing): (&Requirement, Standing)| {
            !requirement.role.is_necessary()
                && requirement.predicate.is() != Is::Regular
                && !matches!(standing, Standing::OnDims | Standing::Claimed { .. })
        };
        Ok(match trial.case.values {
            Values::Special if is_pole => Finding::Vacuous(reason),
            Values::Zeros if is_pole => Finding::Open(format!("a side may not exist: {stop}")),
            _ if (!trial.case.is_on_stated && !is_divergent) || trial.requirements().any(is_chosen) => {
                Finding::Open(format!("a side may not exist: {stop}"))
            }
            _ if !self.statement.range_is_stated && !is_denied => match unless_zero {
                None => Finding::Vacuous(reason),
                Some(lead) if cause == Cause::Divergence => self.where_divergent(index, lead, reason)?,
                Some(_) => Finding::Open(reason),
            },
            _ => match self.search(|effort| search::point_of_no_value(trial, &self.trials[..index], effort)) {
                Some(witness) => Finding::False { witness, reason: Some(reason), trial: index },
                None => self.piecemeal(
                    &self.inner(index),
                    format!("a side may not exist: on a part of the range that was not ruled out, {stop}"),
                )?,
            },
        })
    }

    /// Whether the claim is that a ratio has a limit, so that it is false wherever that diverges.
    fn bounds_a_remainder(&self) -> bool {
        let op = |node| &self.statement.model.node(node).op;
        matches!(*op(self.sides[0]), Op::Limit { body, .. } if matches!(op(body), Op::Ratio(..)))
    }

    /// A side diverges unless `lead` is zero, so only those values are left to judge. They are too few for a proof.
    fn where_divergent(&mut self, index: usize, lead: &Form, reason: String) -> Exact<Finding> {
        if self.divergence.is_none() {
            let witness = self.search(|effort| search::point_of_no_value(&self.trials[index], &[], effort));
            self.divergence =
                witness.map(|witness| Finding::False { witness, reason: Some(reason.clone()), trial: index });
        }
        let (inner, trial) = (self.inner(index), &mut self.trials[index]);
        let zero = trial.evaluation.being_zero(lead)?;
        if trial.audit().entails(&zero.with(false, Is::Regular)) {
            return Ok(Finding::Vacuous(reason));
        }
        let rest = trial.where_true(&inner, zero, Values::Special)?;
        Ok(match self.on(&rest)? {
            Finding::Holds(_) | Finding::Open(_) => Finding::Open(reason),
            Finding::Vacuous(_) => Finding::Vacuous(reason),
            refuted => refuted,
        })
    }

    /// The finding where the requirements hold. Proof and refutation take turns, the cheaper attempts first.
    fn compare(&mut self, index: usize, forms: &[Form]) -> Exact<Finding> {
        let (inner, trial) = (self.inner(index), &mut self.trials[index]);
        if let Err(stop) = trial.evaluation.hypotheses() {
            let open = Finding::Open(format!("a condition cannot be used: {stop}"));
            return inner.parts().map_or(Ok(open), |parts| self.by_parts(&inner, &parts));
        }
        let difference = trial.evaluation.difference(&forms[0], &forms[1])?;
        if !difference.is_zero() && inner.region.dims != trial.case.region.dims {
            return self.on(&inner);
        }
        let difference = trial.evaluation.reduced(&difference)?;
        let refuted = |witness| Finding::False { witness, reason: None, trial: index };
        if trial.relation() != Relation::Equal {
            return self.in_order(index, forms, difference);
        } else if difference.is_zero() {
            return self.where_true(index);
        } else if let Ok(witness) = search::counterexample(trial, forms, &difference, Effort::QUICK) {
            return Ok(refuted(witness));
        } else if trial.evaluation.vanishes(&difference)? {
            return self.where_true(index);
        }
        let (trial, mut equal) = (&self.trials[index], 0);
        let search =
            |effort| search::counterexample(trial, forms, &difference, effort).map_err(|count| equal = count).ok();
        let found = match (self.search(search), equal) {
            (Some(witness), _) => return Ok(refuted(witness)),
            (_, 0) => "no exact point within the limits was found at which to compare the sides".into(),
            _ => format!("the sides were equal at all {equal} exact random points tried"),
        };
        self.in_parts(index, difference, format!("the difference did not reduce to zero, but {found}"))
    }

    /// The finding for an inequality, where the requirements hold.
    fn in_order(&mut self, index: usize, forms: &[Form], difference: Form) -> Exact<Finding> {
        let trial = &mut self.trials[index];
        let is_upper_bound = matches!(trial.relation(), Relation::Less | Relation::AtMost);
        let margin = if is_upper_bound { difference.negated() } else { difference };
        if !trial.evaluation.is_self_adjoint(&margin)? {
            return Ok(Finding::Open("the difference of the sides is not known to be real and symmetric".into()));
        }
        // Imaginary parts may cancel in the difference, but complex sides are ordered only where each is Hermitian.
        let complex = self.statement.model.complex_nodes();
        if self.sides.iter().any(|side| complex[side.0]) && !trial.evaluation.is_self_adjoint(&forms[0])? {
            return Ok(Finding::Open("the sides are not known to be real or Hermitian".into()));
        }
        trial.margin = Some(margin.clone());
        let refuted = |witness| Finding::False { witness, reason: None, trial: index };
        if let Some(witness) = search::violation(trial, forms, &margin, Effort::QUICK) {
            return Ok(refuted(witness));
        }
        let points = search::samples(trial, &margin);
        if certify(trial, &margin, &points, CERTIFICATE_STEPS[0])? {
            return self.where_true(index);
        } else if let Some(witness) =
            self.search(|effort| search::violation(&self.trials[index], forms, &margin, effort))
        {
            return Ok(refuted(witness));
        }
        let trial = &mut self.trials[index];
        let zero =
            (!trial.is_strict() && trial.evaluation.vanishes(&margin)?).then(|| Form::zero(margin.shape().clone()));
        match certify(trial, zero.as_ref().unwrap_or(&margin), &points, CERTIFICATE_STEPS[1])? {
            true => self.where_true(index),
            false => self.in_parts(index, margin, "no certificate and no exact witness was found".into()),
        }
    }

    /// What is left to try if the difference of the sides has given neither a proof nor a witness.
    fn in_parts(&mut self, index: usize, difference: Form, reason: String) -> Exact<Finding> {
        let inner = self.inner(index);
        match (self.open_sign(index, &[difference])?, inner.parts()) {
            (Some(sign), _) => self.by_sign(index, &inner, &sign),
            (_, Some(parts)) => self.by_parts(&inner, &parts),
            _ => match self.uncertain(index) {
                Some(finding) => Ok(finding),
                None => self.step_by_step(&inner, reason),
            },
        }
    }

    /// The closed forms are as the claim says. That is a proof if the requirements can be met wherever the claim says so.
    fn where_true(&mut self, index: usize) -> Exact<Finding> {
        let (inner, trial) = (self.inner(index), &self.trials[index]);
        if let Some(finding) = self.uncertain(index) {
            return if let Finding::Open(reason) = finding { self.piecemeal(&inner, reason) } else { Ok(finding) };
        }
        // Without a stated range, a side need not exist at every dimension. But its closed form must be its own.
        let matters = |requirement: &Requirement| match requirement.role {
            Role::Valid | Role::Rank => true,
            Role::Divisor if trial.case.values == Values::Special => false,
            _ => self.statement.range_is_stated,
        };
        let doubts = trial.requirements().filter_map(|(requirement, standing)| match standing {
            Standing::Doubtful { is_local } if matters(requirement) => Some((requirement.predicate.clone(), is_local)),
            _ => None,
        });
        let (doubts, are_local): (Vec<_>, Vec<_>) = doubts.unzip();
        // One point says nothing of the other ways in which indices coincide.
        let trial = &mut self.trials[index];
        if let Some(ways) = trial.evaluation.coincidence(&doubts)? {
            let parts: Vec<_> =
                ways.into_iter().map(|way| trial.where_true(&inner, way, Values::Open)).try_collect()?;
            return self.by_parts(&inner, &parts);
        }
        let trial = &self.trials[index];
        let is_cleared =
            || are_local.iter().all(|&is_local| is_local) && self.is_cleared_by_a_point(trial, &inner, &doubts);
        if !doubts.is_empty() && !is_cleared() {
            return self.in_doubt(index, &doubts);
        }
        self.has_point = self.has_point || self.has_point_in(trial, trial.evaluation.inner_range());
        self.budget.check()?;
        if !self.has_point && trial.case.clauses.is_empty() {
            return self.piecemeal(&inner, self.no_point());
        }
        // Equations may leave several pieces, and a point speaks only for its own.
        let has_pieces = !doubts.is_empty()
            && trial
                .evaluation
                .hypotheses()
                .unwrap_or_default()
                .iter()
                .any(|stated| matches!(stated, Predicate::Form(_, Is::Zero)));
        let mut extent = self.trials[index].inner_extent()?;
        extent.provisos.retain(|clause| !self.statement.range_is_stated || has_pieces || clause != Extent::DOUBT);
        Ok(Finding::Holds(vec![extent]))
    }

    /// A point at the least dimensions shows that the predicates can be met at all others, if it can be padded.
    fn is_cleared_by_a_point(&self, trial: &Trial, case: &Case, doubts: &[Predicate]) -> bool {
        let (audit, range) = (trial.audit(), trial.evaluation.inner_range());
        let all = doubts.iter().chain(trial.evaluation.hypotheses().unwrap_or_default());
        let dims = all.clone().flat_map(|predicate| audit.dims(predicate));
        let least = dims.map(|dim| Condition::at_least(&Size::literal(range.bounds(dim).0), &Size::dim(dim)));
        let ways = [Audit::survives_padding, Audit::survives_padding_by_ones, Audit::survives_repeating];
        (case.is_one_point() || ways.iter().any(|survives| all.clone().all(|predicate| survives(&audit, predicate))))
            && doubts.iter().all(|doubt| audit.survives_permuting(doubt))
            && self.has_point_in(trial, &range.and(least))
    }

    fn no_point(&self) -> String {
        let conditions = if self.statement.hypotheses.is_empty() { "" } else { "the conditions hold and " };
        format!("no point was found at which {conditions}both sides are defined")
    }

    /// The finding if a side may be undefined with positive probability.
    fn uncertain(&self, index: usize) -> Option<Finding> {
        let trial = &self.trials[index];
        let at = trial.standings.iter().position(|&standing| standing == Standing::Uncertain)?;
        let Requirement { predicate, role, reason } = &trial.evaluation.requirements()[at];
        // With no dimension to leave out, a side that is still random must exist as it is.
        let is_claimed =
            self.statement.range_is_stated || (self.statement.model.dims.is_empty() && trial.is_shown(predicate));
        let can_refute = is_claimed
            && role.is_necessary()
            && trial.case.values == Values::Open
            && trial.case.is_on_stated
            && trial.audit().is_random(predicate);
        Some(match can_refute.then(|| search::point_of_failure(trial, at)).flatten() {
            Some(witness) => Finding::False {
                witness,
                reason: Some(format!("a side does not exist: with positive probability, {reason}")),
                trial: index,
            },
            None => Finding::Open(format!(
                "a side may be undefined with positive probability: it could not be ruled out that {reason}"
            )),
        })
    }

    /// Parts the range so that less is in doubt: at an absolute value, or at the least value of a dimension.
    fn in_doubt(&mut self, index: usize, doubts: &[Predicate]) -> Exact<Finding> {
        let (inner, trial) = (self.inner(index), &self.trials[index]);
        if let Some(sign) =
            self.open_sign(index, &doubts.iter().map(|doubt| trial.evaluation.subject(doubt)).collect_vec())?
        {
            return self.by_sign(index, &inner, &sign);
        }
        let (audit, hypotheses) = (trial.audit(), trial.evaluation.hypotheses().unwrap_or_default());
        let dims = doubts.iter().chain(hypotheses).flat_map(|predicate| audit.dims(predicate)).unique().collect_vec();
        let at_least = |dim: DimId, least| Condition::at_least(&Size::dim(dim), &Size::literal(least));
        let ample = Audit::new(&trial.evaluation, &dims.iter().map(|&dim| at_least(dim, AMPLE_SIZE)).collect_vec());
        let is_promising = doubts.iter().chain(hypotheses).all(|predicate| audit.survives_padding(predicate))
            || !ample.standings()?.iter().any(|standing| matches!(standing, Standing::Doubtful { .. }));
        let smallest = dims.iter().map(|&dim| (inner.range().bounds(dim).0, dim)).min();
        match smallest.filter(|&(least, _)| is_promising && least < AMPLE_SIZE && inner.parts().is_none()) {
            Some((least, dim)) => self.by_parts(
                &inner,
                &[at_least(dim, least + 1).negated(), at_least(dim, least + 1)].map(|part| inner.and([part])),
            ),
            None => {
                let reason = "it holds wherever both sides have their closed forms, but it could not be shown that they do at every dimension of the range";
                self.piecemeal(&inner, reason.into())
            }
        }
    }

    /// The argument of an absolute value in the forms, if it is made of dimensions and stated symbols.
    fn open_sign(&self, index: usize, forms: &[Form]) -> Exact<Option<Predicate>> {
        let audit = self.trials[index].audit();
        let signs: Vec<_> = forms.iter().map(|form| audit.signs(form)).flatten_ok().try_collect()?;
        Ok(signs.into_iter().find(|sign| audit.is_on_stated(sign) && !audit.is_random(sign)))
    }

    /// The same, if that has a divisor which may vanish in a stated range.
    fn sign_with_divisor(&self, index: usize, forms: &[Form]) -> Exact<Option<Predicate>> {
        let sign = if self.statement.hypotheses.is_empty() { None } else { self.open_sign(index, forms)? };
        Ok(sign.filter(|sign| self.trials[index].audit().first_to_part(sign).is_some_and(|first| first != *sign)))
    }

    /// Goes through a bounded case, or else looks for a witness at the smallest dimensions.
    fn piecemeal(&mut self, case: &Case, reason: String) -> Exact<Finding> {
        if let Some(parts) = case.parts() {
            return self.by_parts(case, &parts);
        }
        let reason = match self.step_by_step(case, reason)? {
            Finding::Open(reason) => reason,
            refuted => return Ok(refuted),
        };
        for dims in case.range().points(case.region.dims.len(), 3).take(MOST_PROBES) {
            let probe = case.at(&dims);
            if probe.region.dims != case.region.dims
                && let found @ Finding::False { .. } = self.on(&probe)?
            {
                return Ok(found);
            }
        }
        Ok(Finding::Open(reason))
    }

    /// Looks for the first number of steps at which the claim is false. That it holds at all of them proves nothing.
    fn step_by_step(&mut self, case: &Case, reason: String) -> Exact<Finding> {
        let is_free = |dim: &DimId| case.region.dims[dim.0] == Size::dim(*dim);
        let dims = self.statement.model.step_dims(&self.sides).into_iter().filter(is_free).collect_vec();
        let budget = self.budget.with_fuel(10 * SCAN_STEPS);
        let (may_go_on, mut tried) = (budget.allowance(SCAN_STEPS), 0);
        let steps = (0..).flat_map(|total| dims.iter().combinations_with_replacement(total));
        for steps in steps.take(if dims.is_empty() { 0 } else { MOST_SCANNED }).take_while(|_| may_go_on()) {
            let value =
                |dim: &DimId| case.range().bounds(*dim).0 + steps.iter().filter(|step| **step == dim).count() as i64;
            let probe = case.and(dims.iter().flat_map(|dim| Condition::zero(&(&Size::dim(*dim) + -value(dim)))));
            let known = self.trials.len();
            match decide(self.statement, self.sides, &probe, self.trials, &budget) {
                Ok(found @ Finding::False { .. }) => return Ok(found),
                Ok(found) => tried += usize::from(matches!(found, Finding::Holds(_))),
                Err(_) => break,
            }
            self.trials.truncate(known);
        }
        self.budget.check()?;
        Ok(Finding::Open(if tried > 0 {
            format!("{reason}; it holds at {tried} of the smallest numbers of steps")
        } else {
            reason
        }))
    }

    /// Parts a case by the sign of what a predicate of the trial speaks of.
    fn by_sign(&mut self, index: usize, case: &Case, predicate: &Predicate) -> Exact<Finding> {
        let trial = &mut self.trials[index];
        let Some(predicate) = &trial.audit().first_to_part(predicate) else {
            return Ok(Finding::Open("it depends on the sign of a closed form whose divisor may vanish".into()));
        };
        let signs = match (predicate, trial.audit()) {
            (Predicate::Size(..), _) => {
                vec![(predicate.clone(), Values::Open), (predicate.with(true, Is::Positive), Values::Open)]
            }
            (_, audit) => {
                let has_symbols = !trial.evaluation.symbols_of(&trial.evaluation.subject(predicate)).is_empty();
                let zeros = if !has_symbols {
                    Values::Open
                } else if audit.is_thin(predicate)? {
                    Values::Special
                } else {
                    Values::Zeros
                };
                let signed = [false, true].map(|negated| (predicate.with(negated, Is::Positive), Values::Open));
                [&signed[..], &[(predicate.with(false, Is::Zero), zeros)]].concat()
            }
        };
        let parts: Vec<_> =
            signs.into_iter().map(|(sign, values)| trial.where_true(case, sign, values)).try_collect()?;
        self.by_parts(case, &parts)
    }

    fn by_parts(&mut self, case: &Case, parts: &[Case]) -> Exact<Finding> {
        self.together(Union::making_up(Extent::of(case), self.statement.range_is_stated), parts)
    }

    fn together(&mut self, mut union: Union, parts: &[Case]) -> Exact<Finding> {
        for part in parts.iter().filter(|part| !part.range().is_empty()) {
            if let Some(refuted) = union.add_case(self.on(part)?, part) {
                return Ok(refuted);
            }
        }
        Ok(union.finding())
    }
}

/// Whether the margin of an inequality is shown to have its sign. The trial keeps the argument.
fn certify(trial: &mut Trial, margin: &Form, points: &[ExactPoint], steps: i64) -> Exact<bool> {
    let has_no_tie = trial.is_strict() && trial.audit().is_almost_surely_regular(margin)?;
    let is_strict = trial.is_strict() && !has_no_tie;
    let Some(argument) = trial.evaluation.bound(&trial.nodes, margin, is_strict, points, steps)? else {
        return Ok(false);
    };
    trial.argument = [vec![opening(trial, margin, argument.is_empty())?], argument].concat();
    trial.argument.extend(has_no_tie.then(|| Passage::Sentence(vec![words("A tie has probability 0.")])));
    Ok(true)
}
