//! Looks for a small repair of a false equation. A repair is offered only once it has been proved.

use itertools::Itertools;

use super::Verdict;
use super::case::Case;
use super::equation::verdict_on;
use super::slip::{averaged, edits, scalar_node};
use super::special::special_cases;
use super::trial::Trial;
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Size};
use crate::exact::{Form, Presenter, Role, Standing};
use crate::model::{Kind, Op, Statement};

/// Each repair costs about as much as the statement did, so larger ones are left alone.
const LONGEST_FORM: usize = 2000;
const MOST_NODES: usize = 1000;
const MOST_EDITS: usize = 400;
const LARGEST_SMALL_SIZE: i64 = 4;
const STEPS: i64 = 3_000_000;

/// `trial` is the most general evaluation of the false equation.
pub(super) fn hint(statement: &Statement, trial: &Trial, budget: &Budget) -> Option<String> {
    if trial.sides.iter().flatten().map(|side| side.form.length()).sum::<usize>() > LONGEST_FORM {
        return None;
    }
    let claim = Statement { kind: Kind::Claim, ..statement.clone() };
    let repairs = Repairs { claim, budget: budget.with_fuel(STEPS) };
    let forms = trial.forms().ok();
    if let Some(narrower) = repairs.narrower_range(trial) {
        return Some(narrower);
    }
    // The edit is tried first, so that the special cases cannot use up its steps.
    let edit = repairs.with_edit();
    let mut causes = repairs.in_special_cases().into_iter().chain(edit).collect_vec();
    if causes.is_empty() {
        causes.extend(forms.and_then(|forms| repairs.with_factor(trial, &forms)));
    }
    let found = causes.into_iter().chain(repairs.at_small_sizes()).join("; also ");
    (!found.is_empty()).then(|| format!("true {found}"))
}

struct Repairs {
    claim: Statement,
    budget: Budget,
}

impl Repairs {
    /// If the claim is proved, the condition that it is proved under.
    fn proves(&self, claim: &Statement) -> Option<Option<String>> {
        let mut trial = Trial::new(claim, &claim.sides, &Case::whole(claim), &self.budget).ok()?;
        let forms = trial.forms().ok()?;
        // The full procedure spends most of its time looking for a witness, which is of no use here.
        is_zero(&mut trial, &forms[0], &forms[1]).then_some(())?;
        let judgement = verdict_on(claim, &mut Vec::new(), &self.budget).0;
        (judgement.verdict == Verdict::Proved).then_some(judgement.condition)
    }

    fn narrower_range(&self, trial: &Trial) -> Option<String> {
        let exceptions = trial.requirements().filter(|found| found.0.role == Role::Valid);
        let beyond = exceptions.filter_map(|(requirement, _)| requirement.predicate.beyond());
        let range = self.claim.range.and(beyond);
        // Where existence is in doubt, the range that would be named is not known to be narrow enough.
        let is_doubtful = trial.standings.iter().any(|standing| matches!(standing, Standing::Doubtful { .. }));
        ((self.claim.range_is_stated || range != self.claim.range) && !is_doubtful).then_some(())?;
        let condition = self.proves(&Statement { range, range_is_stated: false, ..self.claim.clone() })??;
        Some(format!("true on the narrower range {condition}"))
    }

    fn in_special_cases(&self) -> Vec<String> {
        let first_true =
            |cases: Vec<(Statement, String)>| cases.into_iter().find(|case| self.proves(&case.0).is_some());
        special_cases(&self.claim).into_iter().filter_map(first_true).map(|case| case.1).collect()
    }

    /// All edited sides are evaluated together, so that what they share is worked out once.
    fn with_edit(&self) -> Option<String> {
        let (mut claim, [left, right]) = (self.claim.clone(), [self.claim.sides[0], self.claim.sides[1]]);
        (claim.model.node_count() <= MOST_NODES).then_some(())?;
        let mut pairs = edits(&mut claim.model, right, "right")
            .into_iter()
            .map(|edit| ([left, edit.side], edit.words))
            .collect_vec();
        // An edit under an expectation has to integrate again, so fewer of those are tried.
        pairs.extend(
            edits(&mut claim.model, left, "left").into_iter().take(24).map(|edit| ([edit.side, right], edit.words)),
        );
        let both = averaged(&mut claim.model, left).zip(averaged(&mut claim.model, right));
        pairs.extend(both.map(|(left, right)| ([left, right], "`E` around both sides".to_owned())));
        pairs.truncate(MOST_EDITS);
        let nodes = pairs.iter().flat_map(|pair| pair.0).unique().collect_vec();
        let mut trial = Trial::new(&claim, &nodes, &Case::whole(&claim), &self.budget).ok()?;
        pairs.into_iter().find_map(|(sides, words)| {
            let [left, right] = sides.map(|side| trial.evaluation.known_form(side).cloned());
            is_zero(&mut trial, &left?, &right?).then_some(())?;
            self.proves(&Statement { sides: sides.to_vec(), ..claim.clone() }).map(|_| format!("with {words}"))
        })
    }

    fn with_factor(&self, trial: &Trial, forms: &[Form]) -> Option<String> {
        let ratio = Presenter::ratio(&trial.evaluation, &forms[0], &forms[1])?;
        let (mut claim, right) = (self.claim.clone(), self.claim.sides[1]);
        let factor = scalar_node(&mut claim.model, &ratio)?;
        claim.sides[1] = claim.model.add(Op::Product(vec![factor, right]), claim.model.node(right).shape.clone());
        self.proves(&claim)?;
        Some(match ratio.text().as_str() {
            "-1" => "with the sign of the right side changed".to_owned(),
            factor => format!("with the right side multiplied by {factor}"),
        })
    }

    /// The first dimension at whose least values the claim holds, or else two that make it hold when equal.
    fn at_small_sizes(&self) -> Option<String> {
        let dims = &self.claim.model.dims;
        let holds_where_zero = |size: Size| {
            let range = self.claim.range.and(Condition::zero(&size));
            !range.is_empty() && self.proves(&Statement { range, ..self.claim.clone() }).is_some()
        };
        let ids = (0..dims.len().min(6)).map(DimId);
        let small = ids.clone().filter_map(|dim| {
            let least = self.claim.range.bounds(dim).0;
            let values =
                (least..=LARGEST_SMALL_SIZE).take_while(|&value| holds_where_zero(&Size::dim(dim) + -value)).join(", ");
            (!values.is_empty()).then(|| format!("for {} = {values}", dims[dim.0].name.ascii))
        });
        let equal = ids.array_combinations().filter(|&[a, b]| holds_where_zero(&Size::dim(a) - &Size::dim(b)));
        small.chain(equal.map(|[a, b]| format!("for {} = {}", dims[b.0].name.ascii, dims[a.0].name.ascii))).next()
    }
}

pub(super) fn is_zero(trial: &mut Trial, left: &Form, right: &Form) -> bool {
    let evaluation = &mut trial.evaluation;
    let Ok(difference) = evaluation.difference(left, right) else { return false };
    let has_small_size = trial.case.region.dims.iter().any(|size| size.as_literal().is_some());
    evaluation.reduced(&difference).is_ok_and(|rest| rest.is_zero())
        || (has_small_size && difference.length() <= 50 && evaluation.vanishes(&difference).unwrap_or(false))
}
