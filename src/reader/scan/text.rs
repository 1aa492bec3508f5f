//! A manuscript as words and formulas.

use super::atoms::{Atom, atoms, is_in};
use crate::model::Manuscript;
use crate::syntax::{Sources, Span, link_comment_length};

/// Bytes of prose that are read on each side of a formula.
const NEAR: usize = 400;
/// Environments whose assumptions hold only in them, and in their proofs.
const STATEMENTS: &str = "theorem thm lemma lem proposition prop corollary cor example exercise remark proof";
/// These start a sentence, even after a title or a label.
const OPENING: &str = "Let Assume Suppose Fix Consider We Now Throughout";

/// A line of a manuscript.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub file: String,
    pub line: usize,
    /// How many displays there are up to it.
    pub(super) displays: usize,
}

pub(super) struct Formula {
    pub atoms: Vec<Atom>,
    /// As it is written, with its macros written out.
    pub latex: String,
    /// Its number, if it is a display.
    pub display: Option<usize>,
    pub ends_sentence: bool,
    pub line: Line,
}

impl Formula {
    pub fn has_mean(&self) -> bool {
        self.atoms.iter().any(|atom| {
            is_in(r"\mathbb{E} E \mathbb{V} \Var \Cov \mathrm{Var} \mathrm{Cov} \mathrm{var} \mathrm{cov}", atom)
        })
    }
}

/// The first of these letters that no formula has.
pub(super) fn unused_letter(formulas: &[&Formula], letters: &'static str) -> Option<&'static str> {
    letters.split(' ').find(|letter| formulas.iter().flat_map(|formula| &formula.atoms).all(|atom| atom != letter))
}

pub(super) enum Item {
    /// In lower case. A comma is a word.
    Word(String),
    Formula(Formula),
    /// An `n × p` outside the formulas.
    Size(Vec<Atom>),
    /// The end of a sentence.
    Stop,
    /// The start of a section.
    Heading,
    /// The start or the end of a theorem, an example or a proof.
    Edge(Edge),
}

#[derive(Clone, Copy)]
pub(super) enum Edge {
    Statement,
    Proof,
    End,
}

impl Item {
    pub fn word(&self) -> &str {
        if let Self::Word(word) = self { word } else { "" }
    }

    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Stop | Self::Heading | Self::Edge(_))
    }

    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }
}

pub(super) fn items(manuscript: &Manuscript) -> Vec<Item> {
    let Manuscript { sources, macros, displays, inline, .. } = manuscript;
    let shown = displays
        .iter()
        .filter_map(|display| Some((display.place.number, display.mathematics.as_ref()?, Some(display.place.number))));
    let mut formulas: Vec<_> = shown.chain(inline.iter().map(|(before, formula)| (*before, formula, None))).collect();
    formulas.sort_by_key(|formula| formula.0);
    let (mut items, mut last) = (Vec::new(), None);
    for (displays, formula, display) in formulas {
        add_prose(sources, last.replace(formula.whole), Some(formula.whole), &mut items);
        let spelled = formula.spelled(sources, macros).unwrap_or_default();
        let latex = display.is_none().then(|| formula.latex(sources, macros)).flatten().unwrap_or_default();
        let line = Line { file: sources.file(formula.body).into(), line: sources.line(formula.body), displays };
        let has_stop = display.is_some() && spelled.last().is_some_and(|last| last.0 == ".");
        let ends_sentence = has_stop || sources.around(formula.whole).1.trim_start().starts_with(char::is_uppercase);
        items.push(Item::Formula(Formula { atoms: atoms(&spelled), latex, display, ends_sentence, line }));
        if has_stop {
            items.push(Item::Stop);
        }
    }
    add_prose(sources, last, None, &mut items);
    items
}

fn add_prose(sources: &Sources, after: Option<Span>, before: Option<Span>, items: &mut Vec<Item>) {
    let head = after.map_or("", |formula| sources.around(formula).1);
    let distance = after.zip(before).and_then(|(first, second)| second.start.checked_sub(first.end));
    if let Some(between) =
        distance.and_then(|distance| head.get(..distance as usize)).filter(|text| text.len() < 2 * NEAR)
    {
        return add_words(between, items);
    }
    add_words(&head[..head.floor_char_boundary(NEAR)], items);
    items.push(Item::Stop);
    let tail = before.map_or("", |formula| sources.around(formula).0);
    add_words(&tail[tail.ceil_char_boundary(tail.len().saturating_sub(NEAR))..], items);
}

/// Those of Markdown.
fn without_comments(mut text: &str) -> String {
    let mut printed = String::new();
    while let Some(first) = text.chars().next() {
        let html = text.starts_with("<!--").then(|| text.find("-->").map_or(text.len(), |end| end + "-->".len()));
        let comment = html.or_else(|| (first == '[').then(|| link_comment_length(text))?);
        printed.extend(comment.is_none().then_some(first));
        text = &text[comment.unwrap_or(first.len_utf8())..];
    }
    printed
}

fn add_words(text: &str, items: &mut Vec<Item>) {
    let text = without_comments(text).replace("i.i.d.", "iid").replace("i.i.d", "iid").replace("p.s.d.", "psd");
    let lines: Vec<_> = text.split('\n').collect();
    for (at, line) in lines.iter().enumerate() {
        let is_blank = line.trim().is_empty() && at + 1 < lines.len();
        if at > 0 && (is_blank || line.trim_start().starts_with("- ") || line.trim_start().starts_with("* ")) {
            items.push(Item::Stop);
        }
        if line.starts_with('#') {
            items.push(Item::Heading);
        }
        let is_comment = |&(at, _): &(usize, &str)| !line[..at].ends_with(|c: char| c == '\\' || c.is_ascii_digit());
        let words = words(&line[..line.match_indices('%').find(is_comment).map_or(line.len(), |found| found.0)]);
        let mut rest = &words[..];
        while let Some(&word) = rest.split_off_first() {
            match (word, rest) {
                (rows, ["×", columns, after @ ..]) if rows.len() == 1 && columns.len() == 1 => {
                    items.push(Item::Size([rows, "\\times", columns].map(Into::into).into()));
                    rest = after;
                }
                ("." | ";" | "?" | "\\item", _) => items.push(Item::Stop),
                ("\\chapter" | "\\section" | "\\subsection" | "\\subsubsection", _) => items.push(Item::Heading),
                ("\\begin" | "\\end", ["{", name, after @ ..]) if is_in(STATEMENTS, name) => {
                    let start = if *name == "proof" { Edge::Proof } else { Edge::Statement };
                    items.push(Item::Edge(if word == "\\end" { Edge::End } else { start }));
                    rest = after;
                }
                _ if is_in(OPENING, word) => items.extend([Item::Stop, Item::Word(word.to_lowercase())]),
                ("=", _) => items.push(Item::Word("is".into())),
                _ if word == "," || word.starts_with(char::is_alphanumeric) => {
                    items.push(Item::Word(word.to_lowercase()))
                }
                _ => {}
            }
        }
    }
}

/// Words, commands and single marks.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let letters = text[first.len_utf8()..]
            .chars()
            .take_while(|c| c.is_alphanumeric() && (first == '\\' || first.is_alphanumeric()));
        let (word, after) = text.split_at(first.len_utf8() + letters.map(char::len_utf8).sum::<usize>());
        words.extend((!first.is_whitespace()).then_some(word));
        text = after;
    }
    words
}
