//! Characters to tokens, one statement at a time.

use unicode_normalization::char::decompose_compatible;

use super::token::{Gap, Side, Tok, Token, UNEQUAL};
use super::unicode::{font, is_invisible, is_label, is_quote, meaning, script};
use super::{Relation, Sources, Span, limits, words};

const PAIRS: [(&str, Tok); 12] = [
    ("<=", Tok::Relation(Relation::AtMost)),
    (">=", Tok::Relation(Relation::AtLeast)),
    ("==", Tok::Relation(Relation::Equal)),
    ("!=", UNEQUAL),
    (".*", Tok::Hadamard),
    (":=", Tok::Defines),
    ("->", Tok::Arrow),
    ("**", Tok::Caret),
    ("||", Tok::Bars(Side::Either)),
    ("...", Tok::Dots),
    ("..", Tok::Dots),
    ("\\\\", Tok::Row),
];

/// Stands, as a stray character, for all of a statement that is past the limit on tokens.
pub(super) const TOO_LONG: char = '\r';

/// Reads a list of spans as successive lines.
pub struct Lexer {
    /// The spans still to read, the next one last.
    pending: Vec<Span>,
    /// A manuscript's mathematics has no quotes and no `;`, and its `#` marks a macro's parameter.
    in_tex: bool,
    tokens: Vec<Token>,
    /// For each open bracket, whether it is that of a subscript.
    open: Vec<bool>,
    gap: Gap,
    at_line_start: bool,
}

impl Lexer {
    pub fn new(lines: &[Span]) -> Self {
        let pending = lines.iter().rev().copied().collect();
        Self { pending, in_tex: false, tokens: Vec::new(), open: Vec::new(), gap: Gap::Space, at_line_start: true }
    }

    pub fn mathematics(sources: &Sources, span: Span) -> Vec<Token> {
        Self { in_tex: true, ..Self::new(&[span]) }.statement(sources).unwrap_or_default()
    }

    /// A display in a Markdown quotation, whose lines start with that many `>`.
    pub fn quotation(sources: &Sources, span: Span, depth: usize) -> Vec<Token> {
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in sources.text(span).split_inclusive(['\n', '\r']) {
            let marks = if start == 0 { 0 } else { depth };
            let rest = (0..marks).fold(line, |rest, _| rest.trim_start().strip_prefix('>').unwrap_or(rest));
            lines.push(span.part(start + line.len() - rest.len()..start + line.len()));
            start += line.len();
        }
        Self { in_tex: true, ..Self::new(&lines) }.statement(sources).unwrap_or_default()
    }

    /// The tokens up to a `;`, or up to a line that starts another statement.
    pub fn statement(&mut self, sources: &Sources) -> Option<Vec<Token>> {
        while let Some(span) = self.pending.pop() {
            let text = sources.text(span);
            let mut at = 0;
            while at < text.len() {
                if !self.tokens.is_empty() && self.ends_statement(&text[at..]) {
                    self.pending.push(span.part(at..text.len()));
                    self.open.clear();
                    return Some(std::mem::take(&mut self.tokens));
                }
                at += self.step(&text[at..], span.part(at..at));
            }
            (self.gap, self.at_line_start) = (Gap::Space, true);
        }
        Some(std::mem::take(&mut self.tokens)).filter(|tokens| !tokens.is_empty())
    }

    fn ends_statement(&self, rest: &str) -> bool {
        match rest.strip_prefix(';') {
            _ if self.in_tex => false,
            // Inside brackets it parts arguments, unless a bracket was just never closed.
            Some(after) => self.open.is_empty() || starts_statement(after.trim_start()),
            None => self.at_line_start && starts_statement(rest),
        }
    }

    /// Reads what `rest` starts with, and gives its length.
    fn step(&mut self, rest: &str, place: Span) -> usize {
        let Some(c) = rest.chars().next() else { return 0 };
        let (kind, length) = match c {
            '\n' | '\r' => {
                self.at_line_start = true;
                return self.space(1);
            }
            '$' => {
                self.gap = self.gap.max(Gap::Edge);
                return 1;
            }
            ';' if !self.in_tex && self.open.is_empty() => return self.space(1),
            '~' if !self.in_tex && self.open.last() == Some(&true) && starts_law(&rest[1..]) => (Tok::Follows, 1),
            '#' if self.in_tex => parameter(rest),
            '#' | '%' => return self.space(line(rest).len()),
            'a'..='z' | 'A'..='Z' => (Tok::Letter(c as u8), 1),
            '0'..='9' => (Tok::Digit(c as u8), 1),
            _ if c.is_whitespace() => return self.space(c.len_utf8()),
            _ if is_invisible(c) => return c.len_utf8(),
            _ if is_quote(c) && !self.in_tex => quoted(rest, c),
            _ => match PAIRS.iter().find(|pair| rest.starts_with(pair.0)) {
                Some(&(pair, kind)) => (kind, pair.len()),
                None if c == '\\' => {
                    match command_name(rest) {
                        "{" => self.open.push(false),
                        "}" => drop(self.open.pop()),
                        _ => {}
                    }
                    (Tok::Command(place.start), 1 + command_name(rest).len())
                }
                None => return self.character(rest, c, place),
            },
        };
        self.push(kind, place.part(0..length));
        length
    }

    fn character(&mut self, rest: &str, c: char, place: Span) -> usize {
        let Some(mark) = script(c) else {
            self.push_character(c, place.part(0..c.len_utf8()));
            return c.len_utf8();
        };
        let length = rest.find(|c| script(c) != Some(mark)).unwrap_or(rest.len());
        let span = place.part(0..length);
        self.push(mark, span);
        self.push(Tok::Open(b'{'), span);
        rest[..length].chars().for_each(|c| self.push_character(c, span));
        self.push(Tok::Close(b'{'), span);
        length
    }

    /// Bold and italic letters, and those with an accent built in, read as their parts.
    fn push_character(&mut self, c: char, span: Span) {
        if let Some(kind) = meaning(c) {
            return self.push(kind, span);
        }
        let mut parts = Vec::new();
        decompose_compatible(c, |part| parts.push(meaning(part)));
        let parts =
            parts.into_iter().collect::<Option<Vec<_>>>().filter(|_| !is_label(c)).unwrap_or(vec![Tok::Stray(c)]);
        let first = self.tokens.len();
        parts.into_iter().for_each(|kind| self.push(kind, span));
        self.tokens.iter_mut().skip(first).for_each(|token| token.font = font(c));
    }

    fn push(&mut self, kind: Tok, span: Span) {
        if self.tokens.len() == limits::TOKENS {
            // The head stays, to tell what kind of statement is lost.
            self.tokens = self.tokens[..limits::NAME_LENGTH].to_vec();
            self.tokens.push(Token::new(Tok::Stray(TOO_LONG), span, Gap::Space));
        }
        if self.tokens.last().is_none_or(|last| last.kind != Tok::Stray(TOO_LONG)) {
            match kind {
                Tok::Open(_) => self.open.push(self.tokens.last().is_some_and(|last| last.kind == Tok::Underscore)),
                Tok::Close(_) => drop(self.open.pop()),
                _ => {}
            }
            self.tokens.push(Token::new(kind, span, self.gap));
        }
        (self.gap, self.at_line_start) = (Gap::None, false);
    }

    fn space(&mut self, length: usize) -> usize {
        self.gap = Gap::Space;
        length
    }
}

/// A word before a label starts a statement too, so that a misspelled keyword spares the statement above it.
fn starts_statement(rest: &str) -> bool {
    let word = words::first_word(rest);
    let labelled = || rest[word.len()..].trim_start_matches([' ', '\t']).starts_with(is_quote);
    !word.is_empty() && (words::starts_with_keyword(rest) || labelled())
}

/// Before anything else, a `~` in a subscript is a space.
fn starts_law(rest: &str) -> bool {
    let (rest, word) = (rest.trim_start(), words::first_word(rest.trim_start()));
    words::find(&words::LAWS, word).is_some()
        || ["N(", "W(", "CN(", "CN}", "CW(", "\\mathcal", "𝒩", "𝒞𝒩"].iter().any(|law| rest.starts_with(law))
}

pub(super) fn line(rest: &str) -> &str {
    &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())]
}

/// What follows the backslash that `rest` starts with: letters, or any one character.
pub(super) fn command_name(rest: &str) -> &str {
    let rest = &rest[1..];
    match rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()) {
        0 if rest.starts_with(['\n', '\r']) => "",
        0 => &rest[..rest.ceil_char_boundary(1)],
        letters => &rest[..letters],
    }
}

/// The name of a `Tok::Command`.
pub(super) fn command_at(sources: &Sources, start: u32) -> &str {
    command_name(sources.text(Span { start, end: u32::MAX }))
}

fn parameter(rest: &str) -> (Tok, usize) {
    match rest.as_bytes().get(1) {
        Some(digit @ b'1'..=b'9') => (Tok::Parameter(digit - b'1'), 2),
        _ => (Tok::Stray('#'), 1),
    }
}

fn quoted(rest: &str, opening: char) -> (Tok, usize) {
    let mut escaped = true;
    let end = rest.char_indices().find(|&(_, c)| {
        let ends = matches!(c, '\n' | '\r') || (is_quote(c) && !escaped);
        escaped = c == '\\' && !escaped;
        ends
    });
    match end {
        Some((at, c)) if is_quote(c) => {
            // Curly quotes may stand inside a label in straight ones.
            let inner = line(&rest[at..rest.floor_char_boundary(at + 500)]).find('"');
            let straight = inner.filter(|_| opening == '"' && matches!(c, '“' | '„'));
            (Tok::Quoted, straight.map_or(at + c.len_utf8(), |further| at + further + 1))
        }
        _ => (Tok::Stray('"'), line(rest).len()),
    }
}

/// The text between the quotes of a `Tok::Quoted`.
pub(super) fn unquoted(text: &str) -> String {
    let mut inner = text.chars();
    inner.next();
    inner.next_back();
    inner.as_str().replace("\\\"", "\"").replace('\u{a0}', " ")
}
