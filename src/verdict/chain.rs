//! A chain: each link is judged as a statement of its own, and the worst speaks for all.

use itertools::Itertools;

use super::equation::existence;
use super::{Judgement, LinkVerdict, Verdict};
use crate::budget::Budget;
use crate::model::{Model, Sense, Statement};
use crate::numeric::Agreement;

/// `judge` is told whether a link is the one to be shown in full, should it be false.
pub(super) fn judge_chain(
    statement: &Statement,
    budget: &Budget,
    judge: impl Fn(&Statement, bool) -> Judgement,
) -> Judgement {
    if let [link] = statement.links[..]
        && link.step.is_none()
    {
        return judge(statement, true);
    }
    let (mut single, mut links, mut whole) = (statement.clone(), Vec::new(), None::<Judgement>);
    let (mut restricted, mut provisos) = (Vec::new(), Vec::new());
    for ((link, sides), number) in statement.links.iter().zip(statement.sides.windows(2)).zip(1..) {
        (single.sides, single.links) = (sides.to_vec(), vec![*link]);
        let is_first = whole.as_ref().is_none_or(|whole| whole.verdict != Verdict::Refuted);
        let (step, mut judgement) = (link.step.unwrap_or(number), judge(&single, is_first));
        let own = judgement.extents.iter().flat_map(|extent| extent.provisos.clone()).collect_vec();
        if link.sense == Sense::Exact && !own.is_empty() {
            restricted.extend_from_slice(sides);
            provisos.push(own);
        }
        let difference = judgement.difference.as_ref().map(|value| format!("left minus right is {}", value.text()));
        let reason = match judgement.verdict {
            Verdict::Undecided => Some(judgement.reason.iter().chain(&difference).join("; ")),
            _ => judgement.reason.clone().or(difference),
        };
        links.push(LinkVerdict { step, verdict: judgement.verdict, reason });
        match judgement.verdict {
            Verdict::Refuted => judgement.step = Some(step),
            Verdict::Undecided | Verdict::Proved => {
                judgement.reason = judgement.reason.map(|reason| format!("link {step}: {reason}"))
            }
            _ => {}
        }
        whole = Some(match whole {
            Some(earlier) => joined(earlier, judgement, &statement.model),
            None => judgement,
        });
    }
    let mut whole = whole.expect("a chain has a link");
    // Each link has values that meet its own conditions. These may exclude each other.
    let is_covered = |widest: &Vec<String>| provisos.iter().flatten().all(|clause| widest.contains(clause));
    if whole.verdict == Verdict::Proved
        && !(provisos.is_empty() || provisos.iter().any(is_covered))
        && existence(single, restricted, budget).verdict != Verdict::Proved
    {
        let reason = "each link holds where its sides exist, but no values are known at which they all do";
        whole = Judgement { value: whole.value, monte_carlo: whole.monte_carlo, ..Judgement::undecided(reason) };
    }
    Judgement { links, ..whole }
}

fn joined(earlier: Judgement, later: Judgement, model: &Model) -> Judgement {
    let value = earlier.value.clone();
    let checks = [earlier.monte_carlo.clone(), later.monte_carlo.clone()].into_iter().flatten();
    let worst = checks.min_by_key(|check| match check.status {
        Some(Agreement::Contradicts) => 0,
        Some(Agreement::Inconclusive) => 1,
        _ => 2 + usize::from(check.samples == 0),
    });
    let mut whole = match (earlier.verdict, later.verdict) {
        (Verdict::Refuted, _) => earlier,
        (_, Verdict::Refuted) => later,
        (Verdict::Undecided, _) | (Verdict::Tested, Verdict::Tested) => earlier,
        (Verdict::Proved, Verdict::Proved) => {
            let reason =
                earlier.reason.iter().chain(&later.reason).cloned().reduce(|first, second| format!("{first} {second}"));
            Judgement { value, reason, ..earlier.also_on(&later.extents, model) }
        }
        _ => Judgement { value, ..later },
    };
    // The check that is shown beside a refutation is that of its own true value.
    let is_contradicted = worst.as_ref().is_some_and(|check| check.status == Some(Agreement::Contradicts));
    if whole.verdict != Verdict::Refuted || is_contradicted {
        whole.monte_carlo = worst;
    }
    whole
}
