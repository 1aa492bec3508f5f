//! Where a formula starts and ends.

use std::ops::Range;

use super::calls::{Edges, has_relation};
use super::cursor::{braced_name, commands, ends_paragraph};
use super::{Passage, Scan, find_statements, statements_start};
use crate::syntax::lexer::{command_at, line};
use crate::syntax::macros::{Group, Moment};
use crate::syntax::token::{Gap, Tok, Token};
use crate::syntax::vocabulary::{MATH_ENVIRONMENTS, WITH_COLUMNS, lists};
use crate::syntax::{Format, Lexer, Macros, Result, Sources, Span};

const VERBATIM: &str = "verbatim Verbatim lstlisting minted comment alltt filecontents";
/// Displays whose layout is not understood.
const OTHER_DISPLAYS: &str = "numcases subnumcases dgroup dseries darray mathpar subeqnarray xalignat xxalignat";
/// Environments in which a bare `=` is no formula.
const NO_DISPLAYS: &str = "document figure table center tabular tabularx minipage tikzpicture tikzcd scope axis picture \
    pspicture algorithm algorithmic frame thebibliography";
/// Bytes of an unknown environment that are searched for a relation.
const LONGEST_LEFT_SIDE: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Mathematics {
    pub body: Span,
    /// With its delimiters.
    pub whole: Span,
    pub displayed: bool,
    /// Its rows are one formula.
    pub multline: bool,
    /// Each row has a number, and so a label, of its own.
    pub numbers_rows: bool,
    /// The label that Markdown gives it from outside.
    pub label: Option<Span>,
    /// The `wick:` comments that stand inside it.
    pub comments: Vec<Span>,
    /// The start of a conditional that may keep it from being printed.
    pub conditional: Option<Span>,
    /// An inline formula stands right before it.
    pub follows_inline: bool,
    /// How many Markdown quotations it stands in.
    pub(super) quoted: usize,
    /// Its delimiters come from macros, which are part of its body.
    pub(super) from_macro: bool,
    /// A blank line ends a row, as in MyST.
    pub(super) has_paragraphs: bool,
    pub moment: Moment,
}

/// What ends a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closing<'t> {
    Text(&'t str),
    Environment(&'t str),
    /// The end of any display.
    Any,
}

pub(super) fn is_display(environment: &str) -> bool {
    environment == "empheq" || (environment != "math" && lists(MATH_ENVIRONMENTS, environment))
}

impl Mathematics {
    pub fn labels(&self, sources: &Sources) -> Vec<String> {
        let lines = sources.text(self.body).split(['\n', '\r']).map(|line| line.split('%').next().unwrap_or_default());
        let written = lines.flat_map(|line| commands(line, false)).filter_map(|(command, after)| match command {
            "label" => Some(braced_name(after)?.0),
            "#" => Some(after.split_once(')')?.0),
            _ => None,
        });
        written.chain(self.label.map(|label| sources.text(label))).map(Into::into).collect()
    }

    /// Its tokens, after the expansion of the macros that were in force where it stands.
    pub(in crate::syntax) fn tokens(&self, sources: &Sources, macros: &Macros) -> Result<Vec<Token>> {
        let (text, mut tokens, mut start) = (sources.text(self.body), Vec::new(), 0);
        let breaks =
            text.match_indices(['\n', '\r']).filter(|(at, _)| self.has_paragraphs && ends_paragraph(&text[*at..]));
        for end in breaks.map(|found| found.0).chain([text.len()]) {
            tokens.extend((start > 0).then(|| Token::new(Tok::Row, self.body.part(start..start), Gap::Space)));
            tokens.extend(Lexer::quotation(sources, self.body.part(start..end), self.quoted));
            start = end;
        }
        let mut tokens = macros.at(self.moment).expand(sources, tokens)?;
        if self.from_macro {
            // What a macro sets before and after its display is text.
            let is_edge =
                |token: &Token, names| matches!(token.kind, Tok::Command(at) if lists(names, command_at(sources, at)));
            let is_display = |at: usize| {
                let letters = tokens[at..].iter().skip(2).map_while(|token| match token.kind {
                    Tok::Letter(letter) => Some(letter as char),
                    _ => None,
                });
                is_display(&letters.collect::<String>())
            };
            let edge =
                |at: usize, short, long| is_edge(&tokens[at], short) || (is_edge(&tokens[at], long) && is_display(at));
            let first = (0..tokens.len()).find(|&at| edge(at, "[", "begin")).unwrap_or(0);
            let end = (first..tokens.len()).rfind(|&at| edge(at, "]", "end")).unwrap_or(tokens.len());
            tokens.truncate(end);
            tokens.drain(..first);
        }
        Ok(tokens)
    }
}

impl Scan<'_> {
    pub(super) fn dollars(&mut self) -> Option<Passage> {
        let start = self.at;
        let delimiter = if self.rest().starts_with("$$") { "$$" } else { "$" };
        self.at += delimiter.len();
        self.mathematics(Closing::Text(delimiter), start, if delimiter == "$" { "math" } else { "displaymath" }, false)
    }

    /// Reads what the `\(`, `\[` or `\begin` that was just taken opens.
    pub(super) fn opening(&mut self, command: &str, start: usize) -> Option<Passage> {
        match command {
            "(" => return self.mathematics(Closing::Text("\\)"), start, "math", false),
            "[" => return self.mathematics(Closing::Text("\\]"), start, "displaymath", false),
            _ => {}
        }
        let (name, after) = braced_name(self.rest())?;
        self.at = self.text.len() - after.len();
        let (mut plain, macro_name) = (name.trim_end_matches('*'), format!("{{{name}}}"));
        let mut is_understood = !lists(OTHER_DISPLAYS, plain);
        if lists(VERBATIM, plain) {
            return self.skip_past(&format!("\\end{{{name}}}"), start);
        } else if plain == "empheq" {
            // These options print a part of the formula.
            let prints = |option: &str| {
                matches!(option.split_once('='), Some((key, value))
                if lists("left right", key.trim()) && !value.trim().trim_start_matches('{').starts_with("\\empheq"))
            };
            is_understood = !self.optional().is_some_and(|options| self.sources.text(options).split(',').any(prints));
            plain = self.group().map_or("", |inner| self.sources.text(inner)).split(['*', '=']).next()?.trim();
            is_understood &= is_display(plain);
        } else if lists("dmath IEEEeqnarray", plain) {
            self.optional();
        }
        if lists(WITH_COLUMNS, plain) && name != "empheq" {
            self.argument();
        }
        if !is_understood {
            let span = self.since(start);
            self.mathematics(Closing::Environment(name), start, "displaymath", false);
            return Some(Passage::Unrecognised { span, displayed: true });
        } else if lists(MATH_ENVIRONMENTS, plain) {
            return self.mathematics(Closing::Environment(name), start, plain, false);
        }
        let passage = self.macros.get(&macro_name).is_some().then(|| self.call(&macro_name, start)).flatten();
        let is_unknown = self.macros.get(&macro_name).is_none() && !lists(NO_DISPLAYS, plain);
        let unknown = (is_unknown && starts_with_formula(self.ahead(LONGEST_LEFT_SIDE)))
            .then(|| Passage::Unrecognised { span: self.since(start), displayed: true });
        if passage.is_none() && self.format != Format::Markdown && name != "document" {
            self.macros.open(Group::Environment(name.into()));
            self.note_foreign(plain);
        }
        passage.or(unknown)
    }

    /// `\ensuremath` is mostly a symbol in a sentence, and counts only where it states something.
    pub(super) fn ensured(&mut self, start: usize) -> Option<Passage> {
        let body = self.group().filter(|body| has_relation(self.sources.text(*body)))?;
        let first = (body.start - self.file.start) as usize;
        Some(Passage::Mathematics(self.formula(start, first..self.at - 1, "math")))
    }

    /// The formula that a call of a macro is, whose arguments have just been taken.
    pub(super) fn made_by_macro(&mut self, start: usize, arguments: usize, environment: &str) -> Passage {
        let comment = find_statements(&self.text[arguments..self.at], "%");
        let comments = comment.map(|at| self.file.part(arguments + at..arguments + at + 1)).into_iter().collect();
        Passage::Mathematics(Mathematics {
            from_macro: true,
            comments,
            ..self.formula(start, start..self.at, environment)
        })
    }

    /// Reads up to the closing delimiter. Inline mathematics does not outlast its paragraph.
    pub(super) fn mathematics(
        &mut self,
        end: Closing,
        start: usize,
        environment: &str,
        from_macro: bool,
    ) -> Option<Passage> {
        let opening = self.since(start);
        if self.format != Format::Markdown && environment != "math" {
            self.macros.open(Group::Formula);
        }
        let defines = !from_macro && self.leading_definitions();
        let (first, mut depth, mut comments) = (if from_macro { start } else { self.at }, 0, Vec::new());
        let (last, from_macro) = loop {
            let (last, rest) = (self.at, self.rest());
            if matches!(end, Closing::Text(text) if (depth <= 0 || text != "$") && self.eat(text)) {
                break (last, from_macro);
            }
            let unclosed = Passage::Unclosed { opening, harmless: environment == "math" && comments.is_empty() };
            match rest.as_bytes().first() {
                None => return Some(unclosed),
                Some(b'\n' | b'\r') if environment == "math" && ends_paragraph(rest) => return Some(unclosed),
                Some(b'<') if self.eat("<!--") => {
                    comments.extend(statements_start(self.rest()).map(|length| self.file.part(last..self.at + length)));
                }
                Some(b'%') => {
                    comments.extend(self.comment());
                    // Markdown finds the end of a formula before TeX sees the comment.
                    if let (Closing::Text(text), Format::Markdown) = (end, self.format) {
                        self.at = self.text[last..self.at].find(text).map_or(self.at, |at| last + at);
                    }
                }
                Some(b'\\') => match self.closes(end, environment != "math") {
                    Some(true) => break (self.at, true),
                    Some(false) => break (last, from_macro),
                    None => {}
                },
                Some(byte) => {
                    depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
                    self.at += rest.ceil_char_boundary(1);
                }
            }
        };
        if defines && self.text[first..last].lines().all(|line| line.trim().is_empty() || line.trim().starts_with('%'))
        {
            // For MathJax and Pandoc, this is where macros are defined.
            self.macros.keep(&Group::Formula);
            return None;
        }
        let formula = self.formula(start, first..last, environment);
        let label = (self.format == Format::Markdown && formula.displayed).then(|| self.label_after()).flatten();
        Some(Passage::Mathematics(Mathematics { comments, from_macro, label, ..formula }))
    }

    /// Takes a command. If it ends the formula, tells whether it is a macro, which may print something first.
    fn closes(&mut self, end: Closing, displayed: bool) -> Option<bool> {
        let name = self.take_command();
        if name == "end" {
            let (name, after) = braced_name(self.rest())?;
            let is_any = end == Closing::Any && is_display(name.trim_end_matches('*'));
            (is_any || end == Closing::Environment(name)).then_some(())?;
            self.at = self.text.len() - after.len();
            return Some(self.macros.get(&format!("{{/{name}}}")).is_some());
        } else if name == "]" {
            return (end == Closing::Any).then_some(false);
        } else if self.definition(name) || !displayed || self.macros.meaning(name).is_none() {
            return None;
        }
        Edges::of(&self.unfolded(name)).closes().then(|| self.arguments(name)).map(|_| true)
    }

    pub(super) fn formula(&self, start: usize, body: Range<usize>, environment: &str) -> Mathematics {
        Mathematics {
            quoted: if self.format == Format::Markdown { self.quotation_depth(body.start) } else { 0 },
            body: self.file.part(body),
            whole: self.since(start),
            displayed: environment != "math",
            multline: environment == "multline",
            numbers_rows: lists("align gather eqnarray flalign alignat IEEEeqnarray", environment),
            label: None,
            comments: Vec::new(),
            conditional: self.macros.doubt(),
            follows_inline: false,
            from_macro: false,
            has_paragraphs: false,
            moment: self.macros.now(),
        }
    }
}

/// Whether the body of an environment comes to a bare relation before any prose or delimited mathematics.
fn starts_with_formula(mut text: &str) -> bool {
    let mut depth = 0;
    while let Some(first) = text.chars().next() {
        let rest = &text[first.len_utf8()..];
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        text = match first {
            '%' => &rest[line(rest).len()..],
            '\\' => {
                let (name, after) = rest.split_at(rest.ceil_char_boundary(letters.max(1).min(rest.len())));
                let is_inner =
                    braced_name(after).is_some_and(|(inner, _)| inner.ends_with("matrix") || inner == "cases");
                if lists("( [ item verb", name) || (lists("begin end", name) && !is_inner) {
                    return false;
                } else if depth <= 0 && lists("le leq ge geq approx equiv coloneqq triangleq", name) {
                    return true;
                }
                after
            }
            '=' if depth <= 0 => return true,
            '$' if depth <= 0 => return false,
            'a'..='z' if depth <= 0 && letters > 2 && rest.bytes().take(3).all(|c| c.is_ascii_lowercase()) => {
                return false;
            }
            _ => {
                depth += i32::from("{[".contains(first)) - i32::from("}]".contains(first));
                rest
            }
        };
    }
    false
}
