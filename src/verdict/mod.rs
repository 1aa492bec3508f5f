//! From a statement to its verdict. A zero difference or a certificate proves, only a witness refutes, and all else is undecided.

mod answer;
mod approximate;
mod argument;
mod case;
mod chain;
mod correction;
mod decide;
mod derive;
mod equation;
mod evidence;
mod extent;
mod finding;
mod growth;
mod hint;
mod inequality;
mod judgement;
mod minimiser;
mod rate;
mod sampled;
mod search;
mod slip;
mod special;
mod tail;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use answer::{Correction, present};
pub(crate) use approximate::value_at;
pub(crate) use derive::explain;
pub(crate) use judgement::{Branch, Judgement, LinkVerdict, Mismatch, Value, Verdict, Witness};

use self::sampled::Checker;
use crate::budget::Budget;
use crate::model::{Kind, Link, Relation, Sense, Statement};
use crate::numeric::Sampling;

pub(crate) fn judge(statement: &Statement, sampling: &Sampling, cross_check: bool, budget: &Budget) -> Judgement {
    judge_with(statement, &Checker { sampling, is_wanted: cross_check, is_brief: false, budget })
}

pub(crate) fn judge_briefly(statement: &Statement, sampling: &Sampling, budget: &Budget) -> Judgement {
    judge_with(statement, &Checker { sampling, is_wanted: false, is_brief: true, budget })
}

fn judge_with(statement: &Statement, checker: &Checker) -> Judgement {
    if statement.kind != Kind::Derive {
        let judgement =
            chain::judge_chain(statement, checker.budget, |link, with_hint| judge_link(link, with_hint, checker));
        return match judgement.verdict {
            // The statement has a `\neq`, which has not been judged.
            Verdict::Proved if statement.is_partial => {
                Judgement { links: judgement.links, ..Judgement::undecided("that two sides differ is not judged") }
            }
            _ => judgement,
        };
    }
    let mut trials = Vec::new();
    let mut judgement = derive::derive(statement, &mut trials, checker.budget).unwrap_or_else(Judgement::undecided);
    judgement.monte_carlo = match judgement.verdict {
        Verdict::Undecided => checker.estimate(statement),
        _ => checker.cross_check(statement, &trials, &judgement.extents),
    };
    judgement
}

/// Why a manuscript may be right in a link that is false as it is read.
fn caveat(link: &Statement, checker: &Checker) -> Option<String> {
    let checker = Checker { is_wanted: false, is_brief: true, ..*checker };
    let may_hold = |other: &Statement| judge_link(other, false, &checker).verdict != Verdict::Refuted;
    let caveat = link.origin.source.as_ref().and_then(|_| link.caveat_of_link()).map(|caveat| caveat.to_string());
    caveat.or_else(|| link.other_readings().find(may_hold).map(|other| format!("it may mean `{}`", other.reading())))
}

/// A statement of one link.
fn judge_link(statement: &Statement, with_hint: bool, checker: &Checker) -> Judgement {
    let (link, budget) = (statement.links[0], checker.budget);
    let judgement = match link.sense {
        Sense::Unequal => Judgement::undecided("that two sides differ is not judged"),
        Sense::Approximate => growth::judge_approximate(statement, budget),
        Sense::Infinite { dim, is_negative } => growth::judge_infinite(statement, dim, is_negative, checker),
        Sense::Asymptotic { dim, left, right } => growth::judge_asymptotic(statement, dim, [left, right], checker),
        Sense::Rate(rate, tendency) => rate::judge_rate(statement, rate, tendency, checker),
        Sense::Limit(limit) => {
            let (sides, links) = (vec![limit, statement.sides[1]], vec![Link { sense: Sense::Exact, ..link }]);
            return judge_link(&Statement { sides, links, ..statement.clone() }, with_hint, checker);
        }
        Sense::Exact if statement.kind != Kind::Test && link.relation != Relation::Equal => {
            inequality::judge_inequality(statement, checker)
        }
        Sense::Exact if statement.kind == Kind::Test => {
            let signed = minimiser::with_positive_variables(statement);
            let found = signed.map(|signed| crate::numeric::search(&signed, checker.sampling, budget));
            found.map_or_else(Judgement::undecided, |found| inequality::tested(statement, found, budget))
        }
        Sense::Exact if checker.is_brief => equation::verdict_on(statement, &mut Vec::new(), budget).0,
        Sense::Exact => {
            let mut trials = Vec::new();
            let mut judgement = equation::judge_equation(statement, &mut trials, budget);
            if with_hint && judgement.verdict == Verdict::Refuted {
                judgement.hint = hint::hint(statement, &trials[0], budget);
            }
            Judgement { monte_carlo: checker.cross_check(statement, &trials, &judgement.extents), ..judgement }
        }
    };
    match (statement.kind, judgement.verdict) {
        (Kind::Test, Verdict::Proved) => {
            Judgement { verdict: Verdict::Tested, reason: Some("it is proved".into()), ..judgement }
        }
        // Outside a manuscript, the language says what a formula means.
        (Kind::Claim | Kind::Test, Verdict::Refuted) if let Some(caveat) = caveat(statement, checker) => {
            let Judgement { value, difference, monte_carlo, .. } = judgement;
            let reason = format!("it is false as it is read, but {caveat}");
            Judgement { value, difference, monte_carlo, ..Judgement::undecided(reason) }
        }
        _ => judgement,
    }
}
