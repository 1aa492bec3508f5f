//! The judgement of one inequality. A certificate proves it, and a witness refutes it: an exact one wherever it can.

use itertools::Itertools;

use super::argument::in_words;
use super::case::Case;
use super::correction::{correct, value_of_left};
use super::equation::verdict_on;
use super::tail::Methods;
use super::trial::Trial;
use super::{Checker, Judgement, Verdict, minimiser, sampled, tail};
use crate::budget::Budget;
use crate::model::{Kind, Relation, Statement};
use crate::numeric::{self, Agreement, MonteCarlo, Search};

const UNCONFIRMED: &str = "the numerical search saw a counterexample, which exact arithmetic did not confirm";

pub(super) fn judge_inequality(statement: &Statement, checker: &Checker) -> Judgement {
    let mut trials = Vec::new();
    let mut judgement = exactly(statement, &mut trials, Methods::Usual, checker.budget);
    if checker.is_brief {
        return judgement;
    }
    let search = || {
        let signed = minimiser::with_positive_variables(statement);
        signed.map_or_else(
            |reason| Search::Undecided(reason.into()),
            |it| numeric::search(&it, checker.sampling, checker.budget),
        )
    };
    let search = std::cell::LazyCell::new(search);
    // High moments cost more than the search, so they wait until that has found nothing.
    if judgement.verdict == Verdict::Undecided
        && tail::is_tail(statement)
        && !matches!(*search, Search::Counterexample { .. })
    {
        judgement = exactly(statement, &mut trials, Methods::All, checker.budget);
    }
    let search = || (*search).clone();
    match judgement.verdict {
        Verdict::Proved => {
            judgement.reason = Some(in_words(&judgement.argument));
            let means = checker.cross_check(statement, &trials, &[]);
            judgement.monte_carlo = checker.is_wanted.then(|| with_search(means, search()));
            judgement
        }
        Verdict::Refuted => Judgement { monte_carlo: checker.cross_check(statement, &trials, &[]), ..judgement },
        _ => {
            let seen = match search() {
                Search::Counterexample { point, .. }
                    if let Some(witness) = trials.iter().find_map(|trial| trial.witness_near(&point)) =>
                {
                    return Judgement {
                        witness: Some(witness),
                        value: judgement.value,
                        ..Judgement::new(Verdict::Refuted)
                    };
                }
                Search::Counterexample { point, .. } if trials.iter().any(|trial| trial.holds_near(&point)) => {
                    "sampling saw a counterexample, which the closed forms do not bear out".into()
                }
                // In floating point, a point may seem to meet a hypothesis that it misses.
                Search::Counterexample { .. } if trials.iter().any(needs_exact_witness) => UNCONFIRMED.into(),
                found @ Search::Counterexample { .. } => return sampled::judgement(statement, found),
                Search::Survived { summary } => format!("the numerical search found {summary}"),
                Search::Undecided(reason) => format!("the numerical search gave up: {reason}"),
            };
            Judgement { reason: Some(judgement.reason.iter().chain([&seen]).join("; ")), ..judgement }
        }
    }
}

/// What the search of a `test` comes to. Rounding can hide that a hypothesis between matrices fails, so a counterexample
/// to an inequality under one is confirmed exactly where it can be.
pub(super) fn tested(statement: &Statement, found: Search, budget: &Budget) -> Judgement {
    let is_on_matrices = statement.hypotheses.iter().any(|it| !statement.model.node(it.left).shape.is_scalar());
    if let Search::Counterexample { point, .. } = &found
        && is_on_matrices
        && statement.links[0].relation != Relation::Equal
    {
        let mut trials = Vec::new();
        let is_refuted = exactly(statement, &mut trials, Methods::Usual, budget).verdict == Verdict::Refuted
            || trials.iter().any(|trial| trial.witness_near(point).is_some());
        if !is_refuted && trials.iter().any(needs_exact_witness) {
            return Judgement::undecided(UNCONFIRMED);
        }
    }
    sampled::judgement(statement, found)
}

/// Whether a numerical witness must be confirmed exactly: it must if both sides have closed forms, unless the statement
/// is a `refute` or a `test` and no rounded point could serve.
fn needs_exact_witness(trial: &Trial) -> bool {
    let (statement, model) = (trial.statement, &trial.statement.model);
    let can_round = |margin| {
        model.symbols.iter().all(|symbol| symbol.property.is_cone())
            && model.dims.iter().all(|dim| dim.value.is_none())
            && model.free_variables(&statement.sides).is_empty()
            && statement.hypotheses.iter().all(|hypothesis| hypothesis.relation != Relation::Equal)
            && !trial.evaluation.is_hard_to_evaluate(margin)
    };
    trial.margin.as_ref().is_some_and(|margin| statement.kind == Kind::Claim || can_round(margin))
}

/// The judgement without any sampling.
pub(super) fn exactly<'s>(
    statement: &'s Statement,
    trials: &mut Vec<Trial<'s>>,
    methods: Methods,
    budget: &Budget,
) -> Judgement {
    if tail::is_tail(statement) {
        return tail::judge_tail(statement, methods, budget);
    }
    let (mut judgement, refuting) = verdict_on(statement, trials, budget);
    match refuting {
        Some(trial) => {
            let shown = if trials[trial].sides[0].is_ok() { trial } else { 0 };
            correct(&mut judgement, &mut trials[shown]).ok();
            // The sides of an inequality need not agree term by term.
            judgement.coefficients.clear();
        }
        None => judgement.value = trials.first_mut().and_then(|trial| value_of_left(trial, &Case::whole(statement))),
    }
    judgement
}

/// A proved inequality is held against the search for a counterexample, beside its means.
fn with_search(means: Option<MonteCarlo>, search: Search) -> MonteCarlo {
    let (status, reason) = match search {
        Search::Counterexample { summary, .. } => {
            (Agreement::Contradicts, format!("the search found a counterexample: {summary}"))
        }
        Search::Survived { summary } => (Agreement::Agrees, format!("the search found {summary}")),
        Search::Undecided(reason) => (Agreement::Inconclusive, reason),
    };
    let searched = numeric::without_estimate(Some(status), reason);
    means.filter(|_| status != Agreement::Contradicts).unwrap_or(searched)
}
