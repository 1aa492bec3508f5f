//! The least change to the text of a false equation that makes it true.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arrangement::pieces;
use crate::budget::Budget;
use crate::exact::{Form, Layout, Presenter};
use crate::model::{Content, Link, NodeId, Parsed, Part, Passage, Relation, Rereader, Sense, Slot, Statement};
use crate::notation::Formula;
use crate::verdict::case::Case;
use crate::verdict::equation::verdict_on;
use crate::verdict::hint::is_zero;
use crate::verdict::trial::Trial;
use crate::verdict::{Judgement, Verdict};

/// For each of the two searches, and for each proof.
const STEPS: i64 = 3_000_000;
/// Past these, the side is only replaced as a whole.
const MOST_NODES: usize = 1000;
const MOST_PARTS: usize = 300;
/// In the parts of its formula. A longer answer is not offered as an edit.
const LONGEST_VALUE: usize = 2000;
/// In monomials, for what stands in one part.
const LONGEST_SOLUTION: usize = 8;
const MOST_SOLUTIONS: usize = 5;
const MOST_EDITS: usize = 400;
/// So many texts are read at a time, the least changed first.
const BATCH: usize = 32;
const MOST_PROOFS: usize = 4;
/// Three numbers in a row that are unlikely to make a divisor zero.
const PROBES: [u8; 3] = [97, 98, 99];

/// The text that makes a false claim true, in place of one of its sides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Correction {
    pub file: String,
    /// Bytes of that file's text, counted after any byte-order mark.
    pub span: Range<usize>,
    pub text: String,
}

/// It is of the right side, unless only that one has a mean.
pub(super) fn correction(statement: &Statement, judgement: &Judgement, budget: &Budget) -> Option<Correction> {
    let value = judgement.value.as_ref().filter(|value| value.is_within(LONGEST_VALUE))?;
    let mut rereader = statement.rereader()?;
    let link = statement.links.iter().position(|link| link.step == judgement.step)?;
    let Link { relation: Relation::Equal, sense: Sense::Exact | Sense::Limit(_), .. } = statement.links[link] else {
        return None;
    };
    let (left, model) = (rereader.position(judgement.step), &statement.model);
    let has_mean = |side: NodeId| model.needed(&[side]).iter().any(|&node| !model.node(node).op.averaged().is_empty());
    let is_limit = !rereader.is_equation(left);
    let is_reversed = !is_limit && !has_mean(statement.sides[link]) && has_mean(statement.sides[link + 1]);
    let (kept, changed) = if is_reversed { (left + 1, left) } else { (left, left + 1) };
    let (passage, kept, written) = (rereader.passage(changed)?, rereader.side(kept)?, rereader.side(changed)?);
    let own = rereader.parse(&passage.text, true)?;
    let both = rereader.claim(&[kept.clone(), written.clone(), own], is_limit)?;
    let shows_shape = rereader.claim(&[written.clone(), written.clone()], false).is_some_and(|alone| {
        alone.model.node(alone.sides[0]).shape.is_scalar() == model.node(statement.sides[link]).shape.is_scalar()
    });
    let like = if shows_shape { written } else { kept.clone() };
    let mut search = Search { rereader, passage: &passage, kept, like, is_limit, budget };
    // Else the bytes are not those of the side.
    (both.sides[1] == both.sides[2]).then_some(())?;
    let whole = (!is_reversed).then(|| passage.with(&passage.parts[0], value)).filter(|text| passage.is_kept_by(text));
    let mut texts = Vec::from_iter(whole.clone());
    if model.node_count() <= MOST_NODES && passage.parts.len() <= MOST_PARTS {
        texts.extend(search.solutions(value.text().len()).into_iter().flatten().chain(slips(&passage)));
    }
    let texts = texts
        .into_iter()
        .filter(|text| passage.is_kept_by(text))
        .unique()
        .sorted_by_cached_key(|text| cost(&passage.text, text));
    let texts = texts.take_while(|text| Some(text) != whole.as_ref()).take(MOST_EDITS).collect_vec();
    let limited = budget.with_fuel(STEPS);
    let mut batches = texts.chunks(BATCH).take_while(|_| limited.check().is_ok());
    let edited = batches.find_map(|texts| search.first_true(texts, &limited));
    let text = edited.or_else(|| whole.filter(|whole| search.proves(whole)))?;
    Some(Correction { file: passage.file.clone(), span: passage.bytes.clone(), text })
}

/// What is changed counts twice, and what results once, so that no term is added only to cancel another.
fn cost(old: &str, new: &str) -> (usize, usize) {
    let in_source = distance(old, new);
    let [old, new] = [old, new].map(|text| {
        // A command counts as one letter.
        let mut in_command = false;
        let letters = text.chars().filter(|&c| {
            in_command = c == '\\' || (in_command && c.is_ascii_alphabetic());
            !c.is_whitespace() && !"{}".contains(c) && (c == '\\' || !in_command)
        });
        letters.collect::<String>()
    });
    (2 * distance(&old.replace(['(', ')'], ""), &new.replace(['(', ')'], "")) + new.len(), in_source)
}

/// Levenshtein's, or a bound on it where that would take long.
fn distance(old: &str, new: &str) -> usize {
    const MOST_PAIRS: usize = 100_000;
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let [old, new] = [old, new].map(|text| &text.as_bytes()[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let [old, new] = [old, new].map(|bytes| bytes[..bytes.len() - end].to_vec());
    if old.len() * new.len() > MOST_PAIRS { old.len().max(new.len()) } else { strsim::generic_levenshtein(&old, &new) }
}

/// The side with each of the usual slips undone.
fn slips(passage: &Passage) -> Vec<String> {
    let (mut texts, text) = (Vec::new(), |part: &Part| &passage.text[part.bytes.clone()]);
    let number = |value: i64| Formula::integer(value);
    for part in &passage.parts {
        let (start, end) = (part.bytes.start, part.bytes.end);
        match (part.slot, &part.content) {
            (Slot::Term { .. }, _) if start < end => {
                texts.extend([passage.with_sign_changed(part), passage.with(part, &number(0))])
            }
            (Slot::Term { .. }, _) if !part.is_rational => {
                texts.extend([1, -1, 2, -2].map(|by| passage.with(part, &number(by))))
            }
            (Slot::Factor, _) if start == end && !part.is_rational => texts.push(passage.with(part, &number(2))),
            (_, &Content::Integer(value)) if !part.is_rational => {
                // A first power is written by dropping the mark.
                let least = if passage.text[..start].trim_end_matches(['{', '(', ' ']).ends_with('^') { 2 } else { 1 };
                let near = [-2, -1, 1, 2].map(|by| i64::from(value) + by).into_iter().filter(|&other| other >= least);
                texts.extend(near.map(|other| passage.with(part, &number(other))));
            }
            (_, Content::Name) => {
                texts.extend(passage.names().map(|name| passage.with_text(start..end, name)));
                texts.extend([passage.transpose_mark(), "^2", "^{-1}"].map(|mark| passage.with_text(end..end, mark)));
            }
            (_, &Content::Marked(base)) => texts.push(passage.with_text(base..end, "")),
            (Slot::Factor, _) if start < end => texts.push(passage.with_text(end..end, "^2")),
            _ => {}
        }
    }
    let factors = passage.parts.iter().filter(|part| part.slot == Slot::Factor && !part.bytes.is_empty());
    for (first, second) in factors.clone().cartesian_product(factors) {
        if passage.text.get(first.bytes.end..second.bytes.start).is_some_and(|between| between.trim().is_empty()) {
            texts.push(passage.with_text(first.bytes.start..second.bytes.end, &[text(second), text(first)].join(" ")));
        }
    }
    let names = passage.parts.iter().filter(|part| part.content == Content::Name);
    let names = names.sorted_by_key(|part| part.bytes.start).dedup_by(|a, b| b.bytes.start < a.bytes.end).collect_vec();
    for [one, other] in passage.names().collect_vec().into_iter().array_combinations() {
        let mut swapped = passage.text.clone();
        for part in names.iter().rev().filter(|part| [one, other].contains(&text(part))) {
            swapped.replace_range(part.bytes.clone(), if text(part) == one { other } else { one });
        }
        texts.push(swapped);
    }
    texts.retain(|text| *text != passage.text);
    texts
}

struct Search<'a> {
    rereader: Rereader<'a>,
    passage: &'a Passage,
    kept: Parsed,
    /// A side of the right shape.
    like: Parsed,
    is_limit: bool,
    budget: &'a Budget,
}

impl<'a> Search<'a> {
    /// If it has the shape of the other side. Where the written side shows that, the other one need not be read again.
    fn fitting(&mut self, text: &str) -> Option<Parsed> {
        self.budget.check().ok()?;
        let side = self.rereader.parse(text, true)?;
        let claim = self.rereader.claim(&[self.like.clone(), side.clone()], false)?;
        (claim.links[0].sense == Sense::Exact).then_some(side)
    }

    fn proves(&mut self, text: &str) -> bool {
        let is_balanced = text.matches("\\left").count() == text.matches("\\right").count();
        let side = self.rereader.parse(text, true).filter(|_| is_balanced);
        let claim = side.and_then(|side| self.rereader.claim(&[self.kept.clone(), side], self.is_limit));
        let budget = self.budget.with_fuel(10 * STEPS);
        claim.is_some_and(|claim| verdict_on(&claim, &mut Vec::new(), &budget).0.verdict == Verdict::Proved)
    }

    /// One statement, so that what the texts share is worked out once, and the node of each that can be read.
    fn together(&mut self, texts: &[String]) -> Option<(Statement, Vec<Option<NodeId>>)> {
        let mut known = FxHashMap::default();
        let read = |text| known.entry(text).or_insert_with_key(|text: &&String| self.fitting(text)).clone();
        let parsed = texts.iter().map(read).collect_vec();
        let sides = [&self.kept].into_iter().chain(parsed.iter().flatten()).cloned().collect_vec();
        let chain = self.rereader.claim(&sides, self.is_limit)?;
        let mut nodes = chain.sides[1..].iter().copied();
        let nodes = parsed.iter().map(|side| side.as_ref().and_then(|_| nodes.next())).collect();
        Some((chain, nodes))
    }

    /// For each part, the side with what would have to stand there. What is as long as the whole value repairs nothing.
    fn solutions(&mut self, longest: usize) -> Option<Vec<String>> {
        let passage = self.passage;
        let is_outer = |part: &Part| matches!(part.slot, Slot::Term { is_outer: true, .. });
        // Brackets keep a number from running into its neighbours.
        let probe = |part: &Part, value: u8| match part.slot {
            Slot::Factor => passage.with_text(part.bytes.clone(), &format!(" ({value}) ")),
            _ => passage.with(part, &Formula::integer(if is_outer(part) { 0 } else { value.into() })),
        };
        let parts = passage.parts.iter().filter(|part| part.is_rational).collect_vec();
        let texts = parts.iter().flat_map(|part| PROBES.map(|value| probe(part, value))).collect_vec();
        let (chain, nodes) = self.together(&texts)?;
        let mut trial =
            Trial::new(&chain, &chain.sides[..1], &Case::whole(&chain), &self.budget.with_fuel(STEPS)).ok()?;
        let target = trial.forms().ok()?.remove(0);
        let mut solution = |(part, nodes): (&&'a Part, &[Option<NodeId>])| {
            let evaluation = &mut trial.evaluation;
            let forms: Vec<Form> =
                nodes.iter().map(|&node| Some(evaluation.value(node?).ok()?.form)).collect::<Option<_>>()?;
            let needed = match is_outer(part) {
                true => evaluation.difference(&target, &forms[0]).ok()?,
                false => Presenter(evaluation).interpolated(PROBES[0].into(), &forms, &target).ok()??,
            };
            let may_stand = !needed.is_zero() || matches!(part.slot, Slot::Term { .. });
            (may_stand && needed.length() <= LONGEST_SOLUTION).then_some(())?;
            Some((*part, Presenter(evaluation).formula(&needed, None).ok()?, needed))
        };
        let mut found = parts.iter().zip(nodes.chunks(PROBES.len())).filter_map(&mut solution).collect_vec();
        found.sort_by_cached_key(|(part, formula, _)| cost(&passage.text, &passage.with(part, formula)));
        let sides = [chain.sides[0]].into_iter().chain(nodes.into_iter().flatten()).collect_vec();
        let (pieces, mut texts) = (pieces(&mut trial, &sides, &target, true), Vec::new());
        for (part, plain, form) in found.into_iter().take(MOST_SOLUTIONS) {
            let formula = Presenter(&mut trial.evaluation).arranged(&form, &pieces, Layout::default()).unwrap_or(plain);
            texts
                .extend((formula.text().len() < longest || formula.is_within(3)).then(|| passage.with(part, &formula)));
        }
        Some(texts)
    }

    fn first_true(&mut self, texts: &[String], budget: &Budget) -> Option<String> {
        let (chain, nodes) = self.together(texts)?;
        let mut trial = Trial::new(&chain, &chain.sides[..1], &Case::whole(&chain), budget).ok()?;
        let target = trial.forms().ok()?.remove(0);
        let equal = texts.iter().zip(nodes).filter(|(_, node)| {
            let value = node.and_then(|node| trial.evaluation.value(node).ok());
            value.is_some_and(|value| is_zero(&mut trial, &target, &value.form))
        });
        equal.map(|found| found.0).take(MOST_PROOFS).find(|text| self.proves(text)).cloned()
    }
}
