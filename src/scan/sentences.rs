//! The part that a formula plays in its sentence: a condition, an assumption, or an equation to solve.

use itertools::Itertools;

use super::formula::{self, Name, is_in, split};
use super::formulas::statements;
use super::text::{Formula, Item};

/// Words and formulas that are read on each side of a display.
const LONGEST: usize = 50;
/// A display after so few words only rewrites the one before.
const BRIEF: usize = 8;

/// A formula after one of these is a condition.
const CONDITIONAL: &str = "if when whenever provided assuming suppose case for setting taking";
const CONCLUDING: &str = "then we where since gives yields";
const ASSUMING: &str = "let assume suppose consider take set fix throughout satisfy satisfies satisfying";
const POSING: &str = "solve solves solving subject constraint constraints";
/// The words that pose an equation together.
const POSING_PAIRS: [(&str, &str); 4] = [
    ("set setting equate equating equation", "zero gradient derivative"),
    ("normal", "equation equations"),
    ("order optimality stationarity", "condition conditions"),
    ("must", "satisfy hold"),
];

/// The sentence that leads up to the display at this place. In Markdown a blank line ends it.
fn lead(items: &[Item], at: usize) -> &[Item] {
    let before = &items[at.saturating_sub(LONGEST)..at];
    let end = before.iter().rposition(|item| !item.is_stop()).map_or(0, |last| last + 1);
    if end < before.len() && before[..end].last().is_some_and(is_display) {
        return &[];
    }
    before[..end].rsplit(Item::is_stop).next().unwrap_or_default()
}

/// The rest of its sentence, if that starts with a word such as "for".
fn trail(items: &[Item], at: usize) -> &[Item] {
    let after = &items[at + 1..items.len().min(at + LONGEST)];
    let start = after.iter().position(|item| !item.is_stop() && item.word() != ",").unwrap_or(after.len());

    let is_joined = !items[at].formula().is_some_and(|display| display.ends_sentence)
        && after.get(start).is_some_and(|first| is_in(CONDITIONAL, first.word()));
    let sentence = after[start..].split(|item| item.is_stop() || is_display(item)).next().unwrap_or_default();
    let leads_on = after[start + sentence.len()..].iter().find(|item| !item.is_stop()).is_some_and(is_display);
    if is_joined && (start == 0 || !leads_on) { sentence } else { &[] }
}

fn is_display(item: &Item) -> bool {
    item.formula().is_some_and(|formula| formula.display.is_some())
}

/// The inline formulas that are conditions on the display at this place, each with the words next to it.
pub(super) fn conditions(items: &[Item], at: usize) -> Vec<(&Formula, Vec<&str>)> {
    let mut found = Vec::new();
    for sentence in [lead(items, at), trail(items, at)] {
        let mut is_open = false;
        for (at, item) in sentence.iter().enumerate() {
            match item {
                Item::Formula(formula) if is_open && formula.display.is_none() => {
                    let is_near = |word: &&str| {
                        !word.is_empty() && *word != "," && !is_in(CONDITIONAL, word) && !is_in(CONCLUDING, word)
                    };
                    let before = sentence[..at].iter().rev().map(Item::word).take_while(is_near);
                    found.push((
                        formula,
                        before.chain(sentence[at + 1..].iter().map(Item::word).take_while(is_near)).collect(),
                    ));
                }
                Item::Word(word) if is_in(CONDITIONAL, word) => is_open = true,
                Item::Word(word) if word == "," => {
                    is_open &= sentence.get(at + 1).is_some_and(|next| next.formula().is_some() || next.word() == "and")
                }
                item => is_open &= !is_in(CONCLUDING, item.word()) && !is_display(item),
            }
        }
    }
    found
}

/// Whether the inline formula at this place is assumed from there on, as after "now let".
pub(super) fn is_assumed(items: &[Item], at: usize) -> bool {
    let clause = items[..at]
        .iter()
        .rev()
        .take(BRIEF)
        .take_while(|item| !item.is_stop() && !is_in(CONCLUDING, item.word()) && !is_in("if when", item.word()));
    clause.map(Item::word).any(|word| is_in(ASSUMING, word))
}

/// Whether the display at this place is an equation to solve. `follows_one` if the display before it is.
pub(super) fn is_posed(items: &[Item], at: usize, follows_one: bool) -> bool {
    let is_equation = |display: &Formula| {
        let sides = split(&display.atoms, formula::RELATIONS).collect_vec();
        sides.len() == 2 || (sides.len() > 2 && sides.iter().any(|side| *side == ["0"]))
    };
    let Some(display) = items[at].formula().filter(|display| is_equation(display) && !display.has_mean()) else {
        return false;
    };
    let lead = lead(items, at).rsplit(is_display).next().unwrap_or_default();
    let words = lead.iter().map(Item::word).collect_vec();
    let says = |any: &str| words.iter().any(|word| is_in(any, word));
    let sets_to_zero = says("set setting")
        && lead
            .iter()
            .filter_map(Item::formula)
            .any(|formula| formula.atoms.ends_with(&["=".into(), "0".into()]) && formula.atoms.len() > 5);
    let is_to_solve = says(POSING)
        || POSING_PAIRS.iter().any(|(first, second)| says(first) && says(second))
        || sets_to_zero
        || (follows_one && items[..at].iter().rev().take(BRIEF + 1).any(is_display));
    let is_solution = split(&display.atoms, formula::RELATIONS).next().and_then(Name::whole).is_some();
    let is_denied = says("not false") && says("true hold holds general false");
    (is_to_solve && !is_solution)
        || is_denied
        || matches!(
            words[..],
            [.., "such" | "assume" | "suppose" | "require", "that"]
                | [.., "assume" | "suppose" | "require" | "if" | "iff" | "unless"]
        )
}

/// Whether the display at this place is stated "under $H_0$".
pub(super) fn is_under_null(items: &[Item], at: usize) -> bool {
    let is_null =
        |item: &Item| item.word() == "null" || item.formula().is_some_and(|formula| formula.atoms == ["H", "_", "0"]);
    lead(items, at).iter().skip_while(|item| item.word() != "under").take(3).any(is_null)
}

/// Whether the sentence of the inline formula at this place only considers a case.
pub(super) fn is_supposed(items: &[Item], at: usize) -> bool {
    let sentence = items[..at].iter().rev().take(LONGEST).take_while(|item| !item.is_stop());
    sentence.map(Item::word).any(|word| is_in("if iff when whenever unless case", word))
}

/// Whether the sentence has given a symbol a special value before this place, as in "for $a = 1$, ...".
pub(super) fn follows_a_case(items: &[Item], at: usize) -> bool {
    let sentence = items[at.saturating_sub(LONGEST)..at].rsplit(|item| item.is_stop() || is_display(item)).next();
    sentence.unwrap_or_default().iter().tuple_windows().any(|(word, item)| {
        let is_case = |formula: &Formula| match statements(&formula.atoms)[..] {
            [(_, "=", value)] if !formula.atoms.iter().any(|atom| formula::is_dots(atom)) => {
                word.word() != "for" || Name::all(value).iter().all(|name| name.stem == "I")
            }
            _ => false,
        };
        is_in("if when whenever case for", word.word()) && item.formula().is_some_and(is_case)
    })
}
