//! TeX's conditionals. Where the value is not known, every branch is read, and a macro on which they differ is in doubt.

use super::{Passage, Scan, definitions, find_statements};
use crate::syntax::lexer::line;
use crate::syntax::macros::{Macro, is_symbol};
use crate::syntax::vocabulary::lists;

const PRIMITIVES: &str = "if ifx ifnum ifdim ifodd ifcase ifcat iftrue iffalse ifdefined ifcsname ifmmode";
/// These take their branches as arguments, and have no `\fi`.
const WITH_ARGUMENTS: &str = "iff ifthenelse ifdef ifundef ifdefempty ifdefmacro ifdefstring ifdefequal ifdefvoid";

pub(super) fn is_conditional(scan: &Scan, name: &str) -> bool {
    name.starts_with("if")
        && match scan.macros.get(name) {
            Some(meaning) => matches!(meaning, Macro::Switch(_) | Macro::Doubtful),
            None => lists(PRIMITIVES, name) || !(lists(WITH_ARGUMENTS, name) || scan.rest().starts_with('{')),
        }
}

/// Carries out `\drafttrue` or `\draftfalse`.
pub(super) fn set_switch(scan: &mut Scan, command: &str) -> bool {
    let Some(stem) = command.strip_suffix("true").or_else(|| command.strip_suffix("false")) else { return false };
    let name = format!("if{stem}");
    let exists = matches!(scan.macros.get(&name), Some(Macro::Switch(_) | Macro::Doubtful));
    if exists {
        scan.macros.define(&name, Macro::Switch(command.ends_with("true")), false);
    }
    exists
}

pub(super) fn conditional(scan: &mut Scan, name: &str, start: usize) -> Option<Passage> {
    let opening = scan.since(start);
    if name == "iffalse" {
        match skip_branch(scan) {
            None => return Some(Passage::Unclosed { opening, harmless: false }),
            Some(has_else) if has_else => scan.macros.decide(),
            Some(_) => {}
        }
        return None;
    }
    let is_negated = scan.text[..start].trim_end().ends_with("\\unless");
    let value = value(scan, name).map(|value| value != is_negated);
    if value.and_then(|value| enter_branch(scan, value)).is_none() {
        scan.macros.branch(Some(opening));
    }
    None
}

/// Goes to the branch that is taken, unless the other has statements, which are never passed over in silence.
fn enter_branch(scan: &mut Scan, value: bool) -> Option<()> {
    let first = scan.at;
    let has_else = skip_branch(scan);
    let second = scan.at;
    let is_closed = has_else.is_some_and(|has_else| !has_else || skip_branch(scan) == Some(false));
    let other = &scan.text[if value { second..scan.at } else { first..second }];
    scan.rewind(first);
    (is_closed && find_statements(other, "%").is_none()).then_some(())?;
    if value || has_else == Some(true) {
        scan.macros.decide();
    }
    scan.at = if value { first } else { second };
    Some(())
}

/// Takes the operands, too.
fn value(scan: &mut Scan, name: &str) -> Option<bool> {
    match name {
        "iftrue" => Some(true),
        "ifmmode" => Some(false),
        // It compares two characters, and in `\if0 ...` the second is the space.
        "if" => match *scan.rest().trim_start().as_bytes() {
            [first, second, ..] if first.is_ascii_alphanumeric() && !b"\\%#".contains(&second) => Some(first == second),
            _ => None,
        },
        "ifnum" => {
            let (left, rest) = scan.ahead(40).split_once('=')?;
            let right = rest.split_whitespace().next()?;
            Some(left.trim().parse::<i32>().ok()? == right.parse::<i32>().ok()?)
        }
        "ifdefined" => definitions::name(scan).and_then(|name| is_defined(scan, &name)),
        "ifcsname" => definitions::name_until_end(scan).and_then(|name| is_defined(scan, &name)),
        "ifx" => {
            let (first, second) = (definitions::name(scan)?, definitions::name(scan)?);
            let is_nothing = |name: &str| lists("undefined @undefined relax", name);
            let name = if is_nothing(&second) { first } else { is_nothing(&first).then_some(second)? };
            is_defined(scan, &name).map(|is_defined| !is_defined)
        }
        _ => match scan.macros.get(name)? {
            Macro::Switch(value) => Some(*value),
            _ => None,
        },
    }
}

/// An unread package may define any name, so a name is new only if the text goes on to define it.
fn is_defined(scan: &Scan, name: &str) -> Option<bool> {
    match scan.macros.get(name) {
        Some(Macro::Plain(_)) => Some(true),
        Some(_) => None,
        None if is_symbol(name) => Some(true),
        None => {
            let ways = ["def\\", "let\\", "command\\", "command{\\", "Operator{\\", "def\\csname "];
            let defines = |way: &&str| {
                let mut after = scan.ahead(2000).split(&format!("{way}{name}")).skip(1).collect::<Vec<_>>();
                after.pop().is_some_and(|after| !after.starts_with(char::is_alphabetic))
            };
            ways.iter().any(defines).then_some(false)
        }
    }
}

pub(super) fn end_branch(scan: &mut Scan, command: &str) {
    if command != "fi" && scan.macros.next_branch(command == "else") {
        return;
    }
    if command != "fi" {
        skip_branch(scan);
    }
    scan.macros.end_conditional(scan.sources);
}

/// Skips to after the `\else` or the `\fi` of this conditional, and tells whether it was an `\else`.
fn skip_branch(scan: &mut Scan) -> Option<bool> {
    let mut depth = 1;
    loop {
        match scan.rest().as_bytes().first()? {
            b'%' => scan.at += line(scan.rest()).len(),
            b'\\' => match scan.take_command() {
                "fi" if depth == 1 => return Some(false),
                "else" if depth == 1 => return Some(true),
                "fi" => depth -= 1,
                "newif" => drop(scan.token()),
                name => depth += i32::from(is_conditional(scan, name)),
            },
            _ => scan.skip_to(&['%', '\\']),
        }
    }
}
