//! Drafts a referee's file for a manuscript, by rules, from what its text says of the symbols.

mod atoms;
mod commuting;
mod declarations;
mod draft;
mod facts;
mod field;
mod formulas;
mod linear_model;
mod prose;
mod provisos;
mod ranges;
mod recursions;
mod sentences;
#[cfg(test)]
mod tests;
mod text;

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::atoms::{Name, bracketed, is_in, is_unsupported};
use self::draft::Draft;
pub use self::draft::{Guess, use_statement};
use self::facts::Facts;
use self::formulas::Standing;
use self::provisos::Provisos;
use self::text::{Formula, Item};
use crate::model::{Fate, Manuscript, Scope};
use crate::syntax::may_be_macro;

/// A referee's file, before it is put into words.
pub struct Scan {
    pub guesses: Vec<Guess>,
    /// The names that have no guess, each with the count of displays that need it. The most needed is first.
    pub missing: Vec<(String, usize)>,
    /// The commands that may be macros which no file defines, counted in the same way.
    pub macros: Vec<(String, usize)>,
    /// A `restrict` for each condition that the text puts on a display.
    pub restrictions: Vec<Guess>,
    /// Displays by number, each with the reason.
    pub skipped: Vec<(usize, String)>,
    /// As the file reads it.
    pub manuscript: Manuscript,
}

/// The scope has read the manuscript, and nothing else.
pub fn scan(scope: &Scope, manuscript: Manuscript) -> Scan {
    let (items, mut facts) = (commuting::as_equations(text::items(&manuscript)), Facts::default());
    for (at, formula) in items.iter().enumerate().filter_map(|(at, item)| Some((at, item.formula()?))) {
        let is_hypothetical = sentences::is_hypothetical(&items, at);
        let is_supposed = formula.display.is_some() || sentences::is_supposed(&items, at);
        formulas::read(&mut facts, formula, Standing { is_hypothetical, is_supposed });
        prose::read(&mut facts, &items, at, is_hypothetical);
    }
    let formulas = items.iter().filter_map(Item::formula).collect_vec();
    formulas
        .iter()
        .filter(|formula| formula.display.is_some())
        .for_each(|formula| formulas::read_usage(&mut facts, formula));
    field::read(&mut facts, &items);
    let mut draft = Draft::new(scope, &manuscript, facts, &formulas);
    draft.find_sizes(&formulas);
    draft.repair();
    let mut guesses = draft.guesses();
    let Provisos { restrictions, mut skipped, .. } = provisos::of_displays(&draft, &items, &manuscript);
    skipped.extend(draft.special_cases());
    let read = |guesses: &[Guess], skipped: &[(usize, String)]| {
        let skips = skipped.iter().map(|(number, reason)| skip_statement(*number, reason));
        let mut before = restrictions.iter().map(|guess| guess.statement.clone()).chain(skips);
        draft.read(guesses, &before.join("\n"), "", |_| true)
    };
    let mut document = read(&guesses, &skipped);
    let early = draft.early_definitions(&document, &formulas);
    if !early.is_empty() {
        guesses.extend(early);
        document = read(&guesses, &skipped);
    }
    let more = draft::skipped(&document, &formulas);
    if !more.is_empty() {
        skipped.extend(more);
        document = read(&guesses, &skipped);
    }
    skipped.sort();
    skipped.dedup_by_key(|skip| skip.0);
    let refereed = document.manuscripts.swap_remove(0);
    let (missing, macros) = (missing(&draft, &formulas, &refereed), macros(&formulas, &refereed));
    Scan { guesses, missing, macros, restrictions, skipped, manuscript: refereed }
}

fn is_unreadable(formula: &Formula, manuscript: &Manuscript) -> bool {
    let display = formula.display.and_then(|number| manuscript.displays.get(number - 1));
    display.is_some_and(|display| matches!(display.fate, Fate::Unreadable(_)))
}

fn macros(formulas: &[&Formula], manuscript: &Manuscript) -> Vec<(String, usize)> {
    let is_macro = |atom: &&String| !atom.contains('{') && atom.strip_prefix('\\').is_some_and(may_be_macro);
    let unreadable = formulas.iter().filter(|formula| is_unreadable(formula, manuscript));
    let counts = unreadable.flat_map(|formula| formula.atoms.iter().filter(is_macro).unique().cloned()).counts();
    counts.into_iter().sorted_by_key(|(name, count)| (Reverse(*count), name.clone())).collect()
}

pub fn skip_statement(number: usize, reason: &str) -> String {
    format!("skip \\ref{{{number}}} \"{reason}\"")
}

/// The names of a formula, without the parameters of a function that it defines.
fn free_names(formula: &Formula) -> Vec<Name> {
    let defining =
        formulas::statements(&formula.atoms).into_iter().filter(|statement| formulas::is_defining(statement.1));
    let heads = defining.filter(|statement| !statement.0.first().is_some_and(|first| is_in(r"\mathbb{E} E", first)));
    let parameters =
        heads.filter_map(|(left, ..)| bracketed(Name::read(left)?.1)).flat_map(|(inner, _)| Name::all(inner));
    let parameters = parameters.collect_vec();
    Name::all(&formula.atoms)
        .into_iter()
        .filter(|name| !parameters.contains(name) && !is_in("i j O o", &name.stem))
        .collect()
}

/// A display also needs the names in the definitions that it uses.
fn missing(draft: &Draft, formulas: &[&Formula], manuscript: &Manuscript) -> Vec<(String, usize)> {
    let mut needs: FxHashMap<String, Vec<Name>> = FxHashMap::default();
    let mut counts: IndexMap<String, (String, usize)> = IndexMap::new();
    for formula in formulas {
        let names = free_names(formula);
        let inherited = names.iter().filter_map(|name| needs.get(&name.key())).flatten();
        let lacking = names
            .iter()
            .filter(|name| !draft.knows(name) && !draft.knows_whole_of(name))
            .chain(inherited)
            .unique_by(|name| name.key());
        let lacking = lacking.take(20).cloned().collect_vec();
        if is_unreadable(formula, manuscript) && !formula.atoms.iter().any(|atom| is_unsupported(atom)) {
            lacking.iter().for_each(|name| counts.entry(name.key()).or_insert_with(|| (name.to_string(), 0)).1 += 1);
        }
        let defined: FxHashSet<_> = formulas::statements(&formula.atoms)
            .iter()
            .filter_map(|statement| Some(Name::read(statement.0)?.0))
            .collect();
        for symbol in defined.iter().filter_map(|name| draft.facts.get(name)) {
            let is_inline = symbol.definition.as_ref().is_some_and(|definition| definition.1 == formula.line);
            if is_inline || (symbol.display.is_some() && symbol.display == formula.display) {
                let is_needed = |name: &&Name| symbol.needs.contains(name) || !names.contains(name);
                needs.entry(symbol.name.key()).or_insert_with(|| lacking.iter().filter(is_needed).cloned().collect());
            }
        }
    }
    counts.into_values().sorted_by_key(|count| Reverse(count.1)).collect()
}
