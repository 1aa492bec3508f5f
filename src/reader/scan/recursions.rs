//! An update such as `w_{t+1} = w_t - \eta g_t` with its start, as a recursion.

use itertools::Itertools;

use super::atoms::{Atom, Name, RELATIONS, is_dots, is_letter, is_unsupported, split, text};
use super::draft::Guess;
use super::facts::{Facts, Symbol};
use super::formulas::{is_defining, statements};
use super::text::{Formula, unused_letter};

const DEFINES: &str = "it is the step or the start of a recursion that is defined above";

#[derive(Default)]
pub(super) struct Recursions {
    pub guesses: Vec<Guess>,
    /// The names in their formulas.
    pub needs: Vec<Name>,
    /// The sequences and their families, without scripts.
    pub stems: Vec<Name>,
    /// The displays that say no more than the guesses, each with the reason.
    pub skipped: Vec<(usize, String)>,
}

/// A name with the first formula that it is set equal to.
struct Equation<'a> {
    name: Name,
    value: &'a [Atom],
    formula: &'a Formula,
}

/// The `t` and the 1 of `w_{t+1}`.
fn step(name: &Name) -> Option<(&str, i64)> {
    let script = name.script.as_deref()?;
    let (index, shift) = script.split_once(' ').unwrap_or((script, "0"));
    Some((Some(index).filter(|index| is_letter(index))?, shift.replace(' ', "").parse::<i8>().ok()?.into()))
}

fn equations<'a>(formulas: &[&'a Formula]) -> Vec<Equation<'a>> {
    let of = |&formula: &&'a Formula| {
        statements(&formula.atoms).into_iter().filter_map(move |(left, relation, right)| {
            let value = split(right, RELATIONS).next().filter(|value| is_defining(relation) && !value.is_empty())?;
            let is_plain = !value.iter().any(|atom| is_unsupported(atom) || is_dots(atom));
            Some(Equation { name: Name::whole(left).filter(|_| is_plain)?, value, formula })
        })
    };
    formulas.iter().flat_map(of).collect()
}

pub(super) fn read(facts: &mut Facts, formulas: &[&Formula]) -> Recursions {
    let (equations, mut found) = (equations(formulas), Recursions::default());
    // The text's own index becomes a dimension, so the step needs another.
    let Some(counter) = unused_letter(formulas, "s r q l") else { return found };
    let is_update = |equation: &&Equation| {
        let terms = Name::all(equation.value).into_iter().filter(|term| term.stem == equation.name.stem).collect_vec();
        step(&equation.name).is_some_and(|(index, shift)| {
            let is_earlier = |term| step(term).is_some_and(|own| own.0 == index && own.1 < shift);
            !terms.is_empty() && terms.iter().all(is_earlier) && !["i", "j"].contains(&index)
        })
    };
    let updates = equations.iter().filter(is_update).into_group_map_by(|update| &update.name.stem);
    // Of two different updates, it is not plain which one a display is about.
    let plain = updates.values().filter(|all| all.iter().map(|update| update.value).all_equal()).map(|all| all[0]);
    for update in
        plain.sorted_by_key(|update| (update.formula.line.displays, update.formula.line.line, &update.name.stem))
    {
        add(facts, &mut found, update, &equations, counter);
    }
    found
}

fn add(facts: &mut Facts, found: &mut Recursions, update: &Equation, all: &[Equation], counter: &str) -> Option<()> {
    let ((index, shift), line) = (step(&update.name)?, &update.formula.line);
    let is_term = |name: &Name| name.stem == update.name.stem && step(name).is_some_and(|own| own.0 == index);
    let numbered = |number: i64| Name { script: Some(number.to_string()), ..update.name.clone() };
    let given = |number| all.iter().filter(move |start| start.name == numbered(number));
    let is_sized = |number| facts.get(&numbered(number)).is_some_and(|start| start.kind.is_some());
    let first = [0, 1].into_iter().find(|&number| given(number).next().is_some() || is_sized(number))?;
    let depth = Name::all(update.value)
        .iter()
        .filter(|name| is_term(name))
        .filter_map(|name| Some(shift - step(name)?.1))
        .max()?;
    let is_plain = |number| {
        given(number).map(|start| start.value).all_equal() && (given(number).next().is_some() || is_sized(number))
    };
    ((first..first + depth).all(is_plain) && !facts.conventions.contains_key("transpose = t")).then_some(())?;
    let starts = (first..first + depth).filter_map(|number| given(number).next()).collect_vec();

    let recounted = |atoms: &[Atom]| {
        text(&atoms.iter().map(|atom| if atom == index { counter } else { atom }.into()).collect_vec())
    };
    let defined = Name {
        script: update.name.script.as_ref().map(|script| script.replacen(index, counter, 1)),
        ..update.name.clone()
    };
    for start in &starts {
        found.guesses.push(Guess::new(format!("let {} = {}", start.name, text(start.value)), &start.formula.line));
    }
    found.guesses.push(Guess::new(format!("let {defined} = {}", recounted(update.value)), line));
    for Equation { value, formula, .. } in starts.iter().chain([&update]) {
        let is_all = statements(&formula.atoms).iter().all(|statement| split(statement.2, RELATIONS).count() == 1);
        found.skipped.extend(formula.display.filter(|_| is_all).map(|number| (number, DEFINES.into())));
        found.needs.extend(Name::all(value));
    }
    found.stems.push(update.name.bare());
    let is_defined =
        |symbol: &&mut Symbol| is_term(&symbol.name) || starts.iter().any(|start| start.name == symbol.name);
    for symbol in facts.symbols.values_mut().filter(is_defined) {
        (symbol.is_part, symbol.value, symbol.display, symbol.definition) = (true, None, None, None);
    }
    facts.add_dimensions(&[index.into()], line);
    add_families(facts, found, update, first + depth - shift)
}

/// Makes a family of each symbol that is declared at a step. `from` is the index in the first step of the update.
fn add_families(facts: &mut Facts, found: &mut Recursions, update: &Equation, from: i64) -> Option<()> {
    let (index, shift) = step(&update.name)?;
    let offset = |name: &Name| step(name).filter(|own| own.0 == index).map(|own| own.1);
    let is_member = |symbol: &&Symbol| offset(&symbol.name).is_some() && !symbol.is_part && symbol.value.is_none();
    for symbol in facts
        .symbols
        .values()
        .filter(is_member)
        .filter(|symbol| symbol.kind.is_some() || symbol.law.is_some())
        .cloned()
        .collect_vec()
    {
        let name = Name { script: Some("i".into()), ..symbol.name.clone() };
        let used = Name::all(update.value).into_iter().filter(|other| other.stem == name.stem);
        let (least, most) = used.filter_map(|other| offset(&other)).minmax().into_option().unwrap_or((0, 0));
        if facts.get(&name).is_none_or(|other| other.kind.is_none() && other.law.is_none()) {
            // Enough for a display about the term after step `index`.
            let more = (most + 1 - shift).max(0);
            let last = [index.into(), "+".into(), more.to_string()][..if more > 0 { 3 } else { 1 }].to_vec();
            facts.of(&symbol.name).is_part = true;
            *facts.of(&name) =
                Symbol { name: name.clone(), count: Some(last), first: Some((from + least).max(0)), ..symbol };
            found.stems.push(name.bare());
            found.needs.push(name);
        }
    }
    Some(())
}
