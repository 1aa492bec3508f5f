//! The argument for an inequality, as a reason and for `explain`. No verdict depends on it.

use itertools::Itertools;

use super::Verdict;
use super::case::Case;
use super::derive::derive_first;
use super::extent::{Extent, describe};
use super::inequality::exactly;
use super::tail::Methods;
use super::trial::Trial;
use crate::budget::Budget;
use crate::exact::{Exact, Form, Passage, Phrase, Presenter, Stop};
use crate::model::{Comparison, Kind, NodeId, Statement};
use crate::notation::Formula;

/// A longer formula is left out of a reason. `explain` has it.
const LONGEST_FORMULA: usize = 400;

pub(super) fn words(text: &str) -> Phrase {
    Phrase::Words(text.into())
}

/// Says in which case an argument holds, and what it shows the sign of.
pub(super) fn opening(trial: &mut Trial, margin: &Form, is_plain: bool) -> Exact<Passage> {
    let is_part = trial.case.range() != Case::whole(trial.statement).range() || !trial.case.clauses.is_empty();
    let case = describe(&[Extent::of(&trial.case)], &trial.statement.model).filter(|_| is_part);
    let mut phrases =
        Vec::from_iter(case.into_iter().flat_map(|case| [words("Let "), Phrase::Verbatim(case), words(". ")]));
    if margin.is_zero() {
        phrases.push(words("The two sides are equal."));
    } else {
        let margin = Phrase::Math(Presenter(&mut trial.evaluation).formula(margin, None)?);
        let end = if is_plain { ", whose sign is plain term by term." } else { "." };
        phrases.extend([words("The larger side exceeds the other by "), margin, words(end)]);
    }
    Ok(Passage::Sentence(phrases))
}

pub(super) fn closed_form(statement: &Statement, node: NodeId, budget: &Budget) -> Option<Formula> {
    derive_first(&Statement { sides: vec![node], links: Vec::new(), ..statement.clone() }, budget).ok()?.value
}

pub(super) fn in_words(argument: &[Passage]) -> String {
    let phrase = |phrase: &Phrase| match phrase {
        Phrase::Words(words) | Phrase::Verbatim(words) => words.clone(),
        Phrase::Math(formula) => {
            Some(formula.text()).filter(|text| text.len() <= LONGEST_FORMULA).unwrap_or("...".into())
        }
    };
    let sentence = |passage: &Passage| match passage {
        Passage::Sentence(phrases) => Some(phrases.iter().map(phrase).collect::<String>()),
        _ => None,
    };
    argument.iter().filter_map(sentence).join(" ")
}

/// The argument for each inequality of a chain, after the closed forms of its sides. All must be proved.
pub(super) fn explain_bounds(statement: &Statement, budget: &Budget) -> Exact<(Vec<Passage>, Option<String>)> {
    let (mut passages, mut conditions) = (Vec::new(), Vec::new());
    for (link, sides) in statement.links.iter().zip(statement.sides.windows(2)) {
        let single = Statement { kind: Kind::Claim, sides: sides.to_vec(), links: vec![*link], ..statement.clone() };
        let judgement = exactly(&single, &mut Vec::new(), Methods::All, budget);
        if judgement.verdict != Verdict::Proved {
            let why = if judgement.verdict == Verdict::Refuted { "it is false" } else { "no certificate was found" };
            return Err(Stop::Unsupported(format!("there is no proof to explain: {why}. `wick check` says more")));
        }
        let model = &statement.model;
        for &side in sides
            .iter()
            .filter(|&&side| model.needed(&[side]).into_iter().any(|it| !model.node(it).op.averaged().is_empty()))
        {
            let value = closed_form(statement, side, budget);
            passages.extend(value.map(|value| Passage::Equation(model.written(side), value)));
        }
        let claim = Comparison { left: sides[0], relation: link.relation, right: sides[1] };
        passages.extend(judgement.argument);
        passages.push(Passage::Sentence(vec![
            words("Hence "),
            Phrase::Math(model.written_comparison(&claim)),
            words("."),
        ]));
        conditions.extend(judgement.condition);
    }
    Ok((passages, conditions.into_iter().unique().reduce(|first, second| format!("{first}, {second}"))))
}
