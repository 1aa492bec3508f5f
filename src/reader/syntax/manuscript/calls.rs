//! An author's macro in the text. It may hold a display, open or close one, bring in a file, or define other macros.

use super::cursor::{braced_name, commands, name_with_at};
use super::definitions::form;
use super::mathematics::{Closing, is_display};
use super::{Input, Passage, Scan, conditionals, find_statements, mathematics, tex};
use crate::syntax::Span;
use crate::syntax::macros::{Group, Macro, Parameter};
use crate::syntax::vocabulary::lists;

/// Past this many bytes, or this depth, the macros inside a macro are not looked into.
const LONGEST: usize = 4000;
const DEEPEST: usize = 8;

/// The delimiters of displays in a text.
pub(super) struct Edges<'t> {
    /// The environment of each display that opens.
    opened: Vec<&'t str>,
    closed: usize,
    /// How many times `$$` stands in it.
    dollars: usize,
}

impl<'t> Edges<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut edges = Self { opened: Vec::new(), closed: 0, dollars: text.matches("$$").count() };
        for (command, after) in commands(text, true) {
            let environment = || braced_name(after).map(|name| name.0.trim_end_matches('*')).filter(|n| is_display(n));
            match command {
                "[" => edges.opened.push("displaymath"),
                "begin" => edges.opened.extend(environment()),
                _ => edges.closed += usize::from(command == "]" || (command == "end" && environment().is_some())),
            }
        }
        edges
    }

    pub fn closes(&self) -> bool {
        self.opened.is_empty() && self.closed + self.dollars == 1
    }
}

/// Whether a word stands outside the dollars, and outside all commands and their arguments.
fn has_words(text: &str) -> bool {
    let (mut depth, mut in_formula, mut in_command) = (0, false, false);
    text.replace("$$", "$").chars().any(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        in_formula ^= c == '$';
        in_command = c == '\\' || (in_command && c.is_alphabetic());
        c.is_alphabetic() && depth == 0 && !in_formula && !in_command
    })
}

pub(super) fn has_relation(text: &str) -> bool {
    text.contains(['=', '<', '>']) || commands(text, false).any(|(name, _)| lists("le leq ge geq", name))
}

/// The body of a macro, with the bodies of the macros in it written out. Their arguments stay where they stand.
pub(super) fn unfolded(scan: &mut Scan, name: &str) -> String {
    let mut text = String::new();
    unfold(scan, name, DEEPEST, &mut text);
    scan.state.work += text.len();
    text
}

fn unfold(scan: &mut Scan, name: &str, depth: usize, text: &mut String) {
    let definition = match scan.macros.meaning(name) {
        Some(Macro::Plain(definition)) if depth > 0 && text.len() < LONGEST => definition.clone(),
        Some(Macro::Builtin(start)) => {
            return *text += &format!("\\{} ", crate::syntax::lexer::command_at(scan.sources, *start));
        }
        _ => return *text += &format!("\\{name} "),
    };
    scan.state.work += 16;
    let sources = scan.sources;
    definition.texts(sources).for_each(|body| unfold_text(scan, body, depth - 1, text));
}

fn unfold_text(scan: &mut Scan, mut rest: &str, depth: usize, text: &mut String) {
    let mut is_defined = false;
    while let Some(at) = rest.find(['\\', '%']).filter(|_| !scan.is_overworked()) {
        *text += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with('%') {
            rest = &rest[crate::syntax::lexer::line(rest).len()..];
            continue;
        }
        let name = name_with_at(rest, true);
        rest = &rest[1 + name.len()..];
        // The name that a definition starts with is not a call.
        let depth = if std::mem::replace(&mut is_defined, form(name).is_some()) { 0 } else { depth };
        match scan.macros.meaning(name).filter(|_| depth > 0) {
            Some(_) => unfold(scan, name, depth, text),
            None => *text += &format!("\\{name}{}", if name.starts_with(char::is_alphabetic) { " " } else { "" }),
        }
    }
    *text += rest;
}

/// A name or a path, with its macros written out. Nothing if a command is left.
pub(super) fn expanded_text(scan: &mut Scan, text: &str) -> Option<String> {
    let mut expanded = String::new();
    unfold_text(scan, text, DEEPEST, &mut expanded);
    scan.state.work += expanded.len();
    (!expanded.contains(['\\', '#'])).then(|| expanded.replace(['{', '}', '"'], "").trim().into())
}

/// Takes the arguments of a macro, and gives their texts.
pub(super) fn arguments<'a>(scan: &mut Scan<'a>, name: &str) -> Vec<&'a str> {
    let spans = argument_spans(scan, name);
    spans.into_iter().map(|span| span.map_or("", |span| scan.sources.text(span))).collect()
}

fn argument_spans(scan: &mut Scan, name: &str) -> Vec<Option<Span>> {
    let Some(Macro::Plain(definition)) = scan.macros.meaning(name).cloned() else { return Vec::new() };
    let mut arguments = Vec::new();
    for parameter in &definition.parameters {
        let argument = match *parameter {
            Parameter::Mandatory => scan.argument(),
            Parameter::Optional { bracket: b'{', default } => scan.group().or(default),
            Parameter::Optional { default, .. } => scan.optional().or(default),
            Parameter::Star | Parameter::Size => {
                scan.eat("*");
                None
            }
        };
        arguments.push(argument);
    }
    arguments
}

/// Reads the call of a macro, or the beginning of an environment, whose name was just taken.
pub(super) fn call(scan: &mut Scan, name: &str, start: usize) -> Option<Passage> {
    let (text, after_name) = (unfolded(scan, name), scan.at);
    let edges = Edges::of(&text);
    let unrecognised = |scan: &Scan| Some(Passage::Unrecognised { span: scan.since(start), displayed: true });
    match (&edges.opened[..], edges.closed, edges.dollars) {
        ([], 0, 0) => call_in_text(scan, name, &text, start),
        ([], 1, 0) => None,
        ([], 0, 1 | 2) if has_words(&text) && !edges.closes() => unrecognised(scan),
        (opened @ [_], 1, 0) | (opened @ [], 0, 2) if *opened != ["empheq"] => {
            arguments(scan, name);
            Some(mathematics::made_by_macro(scan, start, after_name, opened.first().unwrap_or(&"displaymath")))
        }
        (opened @ [_], 0, 0) | (opened @ [], 0, 1) => {
            let environment = name.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
            let end = match (environment, opened.first()) {
                (Some(name), _) => Closing::Environment(name),
                (None, Some(_)) => Closing::Any,
                (None, None) => Closing::Text("$$"),
            };
            mathematics::mathematics(scan, end, start, opened.first().unwrap_or(&"displaymath"), true)
        }
        _ => unrecognised(scan),
    }
}

fn call_in_text(scan: &mut Scan, name: &str, text: &str, start: usize) -> Option<Passage> {
    let mut is_plain = text.contains('#') || name.starts_with('{');
    for (command, after) in commands(text, true) {
        let group = || Some(Group::Environment(braced_name(after)?.0.into()));
        match command {
            "begin" => group().into_iter().for_each(|group| scan.macros.open(group)),
            "end" => group().into_iter().for_each(|group| scan.macros.close(&group, scan.sources)),
            _ => is_plain &= form(command).is_none() && !lists("input include ensuremath", command),
        }
    }
    if text.contains('#') {
        withdraw_arguments(scan, name, text);
    }
    if is_plain && !text.contains('$') {
        return None;
    }
    let after_name = scan.at;
    let arguments = arguments(scan, name);
    let with_argument = |text: String, (argument, number): (&&str, usize)| match text.len() < LONGEST {
        true => text.replace(&format!("#{number}"), &argument[..argument.floor_char_boundary(200)]),
        false => text,
    };
    let printed = arguments.iter().zip(1..).fold(text.to_owned(), with_argument);
    scan.state.work += printed.len();
    doubt_definitions(scan, &printed);
    let holds_statements = find_statements(&scan.text[after_name..scan.at], "%").is_some();
    let is_formula = text.matches('$').count() == 2 || text.trim_start().starts_with("\\ensuremath");
    if is_formula && has_relation(&printed) && !has_words(text) {
        return Some(mathematics::made_by_macro(scan, start, after_name, "math"));
    }
    // Arguments that the macro drops are not printed.
    if text.contains('#') || holds_statements {
        scan.rewind(after_name);
    }
    let path = commands(&printed, true).find(|command| lists("input include", command.0))?.1;
    let path = expanded_text(scan, braced_name(path)?.0)?;
    Some(Passage::Input(Input::optional(path, scan.since(start))))
}

/// Finds the arguments that a macro with this body drops, or only strikes out.
fn withdraw_arguments(scan: &mut Scan, name: &str, body: &str) {
    let Some(Macro::Plain(definition)) = scan.macros.meaning(name).cloned() else { return };
    let struck = commands(body, true).filter(|command| lists(tex::STRIKING, command.0));
    let struck: String = struck.filter_map(|command| Some(braced_name(command.1)?.0)).collect();
    let is_withdrawn = |index: &usize| {
        let parameter = format!("#{}", index + 1);
        body.matches(&parameter).count() == struck.matches(&parameter).count()
    };
    let withdrawn: Vec<_> = (0..definition.parameters.len()).filter(is_withdrawn).collect();
    if !withdrawn.is_empty() {
        let start = scan.at;
        let arguments = argument_spans(scan, name);
        withdrawn.into_iter().for_each(|index| tex::withdraw(scan, arguments[index]));
        scan.rewind(start);
    }
}

/// A definition inside a macro is not carried out, and leaves the name in doubt.
fn doubt_definitions(scan: &mut Scan, text: &str) {
    for (_, after) in commands(text, true).filter(|(command, _)| form(command).is_some()) {
        let after = after.trim_start_matches(['*', '{', ' ']);
        let name = match after.strip_prefix("\\csname") {
            Some(inner) => inner.split("\\endcsname").next().unwrap_or_default().trim(),
            None if after.starts_with('\\') => name_with_at(after, true),
            None => after.split('}').next().unwrap_or_default(),
        };
        if scan.macros.get(name).is_some() || crate::syntax::macros::is_symbol(name) {
            scan.macros.define(name, Macro::Doubtful, false);
        }
    }
    for (command, _) in commands(text, true) {
        conditionals::set_switch(scan, command);
    }
}
