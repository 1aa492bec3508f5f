//! The text of one side, with the places in it at which something else could stand.

use std::ops::Range;

use super::Rereader;
use super::spelling::Spelling;
use crate::notation::Formula;
use crate::syntax::{Expr, Function, Span, Term};

/// The starts of commands that belong to what follows them, and that leave no token of their own there.
const DECORATIONS: &str =
    "math text big Big left wide overline operatorname bm bold bf rm pmb hat bar tilde vec check breve dot ddot";

pub struct Passage {
    pub file: String,
    /// In the text of that file.
    pub bytes: Range<usize>,
    pub text: String,
    pub parts: Vec<Part>,
    pub(super) spelling: Spelling,
}

/// It is empty where something could be added.
#[derive(Clone)]
pub struct Part {
    pub bytes: Range<usize>,
    pub slot: Slot,
    pub content: Content,
    /// Whether only sums, products, quotients and linear maps lie between it and the whole side.
    pub is_rational: bool,
}

/// What a formula needs in order to stand there.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    /// Nothing: it is the whole side, or all that a bracket holds.
    Free,
    /// The part starts with its sign. An outer one is a term of the whole side.
    Term {
        is_first: bool,
        is_outer: bool,
    },
    Factor,
    /// A divisor, or what a mark stands on.
    Operand,
    /// An exponent or an argument of TeX that has no braces.
    Script,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Integer(u32),
    Name,
    /// A transpose or a power, with the end of what it stands on.
    Marked(usize),
    Other,
}

impl Rereader<'_> {
    /// Nothing if the side has no place of its own in a file, as in a notebook.
    pub fn passage(&self, position: usize) -> Option<Passage> {
        let side = self.side(position)?.0;
        let (text, start) = self.sources.whole_file(side.span)?;
        let mut walk = Walk {
            rereader: self,
            text,
            start,
            within: 0..text.len(),
            parts: Vec::new(),
            spelling: Spelling::default(),
        };
        let bytes = walk.bytes(side.span)?;
        walk.within = bytes.clone();
        walk.sum(&side, bytes.clone(), true, true);
        let Walk { mut parts, mut spelling, .. } = walk;
        for part in &mut parts {
            part.bytes = part.bytes.start - bytes.start..part.bytes.end - bytes.start;
            if let Content::Marked(end) = &mut part.content {
                *end -= bytes.start;
            }
        }
        // The other sides show how the author spells what this one lacks.
        for other in self.written.assertion.sides.iter().flatten() {
            let Some((text, start)) = self.sources.whole_file(other.span) else { continue };
            let mut walk = Walk { rereader: self, text, start, within: 0..text.len(), parts: Vec::new(), spelling };
            walk.operand(other, Slot::Factor, false);
            spelling = walk.spelling;
            spelling.is_latex |= self.sources.text(other.span).contains('\\');
        }
        let text = text[bytes.clone()].to_owned();
        spelling.is_latex |= self.statement.origin.typeset.is_some();
        spelling.is_tight = text.contains(['+', '-']) && !text.contains("+ ") && !text.contains("- ");
        Some(Passage { file: self.sources.file(side.span).into(), bytes, text, parts, spelling })
    }
}

impl Passage {
    /// The whole text, with other text in place of some bytes.
    pub fn with_text(&self, bytes: Range<usize>, text: &str) -> String {
        let (before, after) = (&self.text[..bytes.start], &self.text[bytes.end..]);
        if text.is_empty() {
            let before = if after.is_empty() || after.starts_with([' ', ')', '}']) {
                before.trim_end_matches(' ')
            } else {
                before
            };
            let after =
                if before.is_empty() || before.ends_with(['(', '{']) { after.trim_start_matches(' ') } else { after };
            return [before, gap(before, after), after].concat();
        }
        [before, gap(before, text), text, gap(text, after), after].concat()
    }

    /// The whole text, with a formula in the author's spelling in place of a part.
    pub fn with(&self, part: &Part, formula: &Formula) -> String {
        let text = self.spelling.written(formula);
        let space = if self.spelling.is_tight { "" } else { " " };
        let text = match part.slot {
            Slot::Term { .. } if text == "0" && part.bytes.len() < self.text.len() => String::new(),
            Slot::Free | Slot::Term { is_first: true, .. } => text,
            Slot::Term { .. } => {
                let (sign, rest) = text.strip_prefix('-').map_or(("+", &text[..]), |rest| ("-", rest));
                [if part.bytes.is_empty() { space } else { "" }, sign, space, rest].concat()
            }
            Slot::Factor if text == "1" => String::new(),
            Slot::Factor if formula.is_term() => text,
            Slot::Operand if formula.is_atom() => text,
            Slot::Script if text.len() == 1 || (formula.is_atom() && !self.spelling.is_latex) => text,
            Slot::Script if self.spelling.is_latex => format!("{{{text}}}"),
            _ => format!("({text})"),
        };
        self.with_text(part.bytes.clone(), &text)
    }

    /// The whole text, with the other sign on a term.
    pub fn with_sign_changed(&self, term: &Part) -> String {
        let (start, text) = (term.bytes.start, &self.text[term.bytes.clone()]);
        let length = text.chars().next().filter(|first| SIGNS.contains(first)).map_or(0, char::len_utf8);
        let sign = match term.slot {
            _ if length == 0 || text.starts_with('+') => "-",
            Slot::Term { is_first: true, .. } => "",
            _ => "+",
        };
        self.with_text(start..start + length, sign)
    }

    /// Whether this text in its place still has all that is no mathematics, and that other text may refer to.
    pub fn is_kept_by(&self, text: &str) -> bool {
        const MARKS: [&str; 7] = ["\\label", "\\tag", "\\intertext", "\\shortintertext", "\\footnote", "%", "#"];
        MARKS.iter().all(|mark| text.matches(mark).count() >= self.text.matches(mark).count())
    }

    /// As the author spells them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.spelling.names.values().map(String::as_str)
    }

    pub fn transpose_mark(&self) -> &str {
        self.spelling.transpose.as_deref().unwrap_or(if self.spelling.is_latex { "^\\top" } else { "'" })
    }
}

const SIGNS: [char; 3] = ['+', '-', '−'];

/// A space, where two texts would run into one word or number.
fn gap(before: &str, after: &str) -> &'static str {
    let is_script = before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("frac");
    if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) && !is_script {
        " "
    } else {
        ""
    }
}

/// The text before a command that it ends in, if that is one of the `DECORATIONS`.
fn before_decoration(text: &str) -> Option<&str> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_decoration = DECORATIONS.split(' ').any(|start| text[rest.len()..].starts_with(start));
    rest.strip_suffix('\\').filter(|_| is_decoration && !text.ends_with("dots") && !text.ends_with("style"))
}

fn ends_in_command(text: &str) -> bool {
    text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with('\\')
}

/// How many brackets the text closes that it has not opened, and how many it leaves open.
fn unmatched(text: &str) -> (usize, usize) {
    text.chars().fold((0, 0), |(closed, open), c| match c {
        '(' | '[' | '{' => (closed, open + 1),
        ')' | ']' | '}' if open > 0 => (closed, open - 1),
        ')' | ']' | '}' => (closed + 1, open),
        _ => (closed, open),
    })
}

struct Walk<'a> {
    rereader: &'a Rereader<'a>,
    /// Of the whole file, and where that starts among the sources.
    text: &'a str,
    start: u32,
    within: Range<usize>,
    parts: Vec<Part>,
    spelling: Spelling,
}

impl Walk<'_> {
    /// A span has only the tokens that mean something. These bytes also have their fonts, sizes and braces.
    fn bytes(&self, span: Span) -> Option<Range<usize>> {
        const REACH: usize = 32;
        let (mut start, mut end) =
            (span.start.checked_sub(self.start)? as usize, span.end.checked_sub(self.start)? as usize);
        let mut is_call = false;
        for _ in 0..REACH {
            let before = self.text.get(..start)?.trim_end();
            match (unmatched(self.text.get(start..end)?), before_decoration(before.strip_suffix('{').unwrap_or(before)))
            {
                (_, Some(rest)) if rest.len() >= self.within.start => start = rest.len(),
                ((1.., _), _) => start = before.rfind(['(', '[', '{'])?,
                ((_, 1..), _) => end += self.text[end..].find([')', ']', '}'])? + 1,
                // The tokens of a macro have the span of its name alone.
                _ if self.text[end..].starts_with('{') && (is_call || ends_in_command(&self.text[start..end])) => {
                    (end, is_call) = (end + 1, true);
                }
                _ => return (self.within.start <= start && end <= self.within.end).then_some(start..end),
            }
        }
        None
    }

    /// What a pair of brackets holds, if these bytes are that.
    fn inside(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let text = &self.text[bytes.clone()];
        let open = text.find(['(', '[', '{'])?;
        (open == 0 || before_decoration(&text[..open]) == Some("") && !text[open..].starts_with('{')).then_some(())?;
        let inner = text[open + 1..].strip_suffix([')', ']', '}']).filter(|inner| unmatched(inner) == (0, 0))?;
        let inner = if open == 0 { inner } else { &inner[..inner.rfind('\\')?] };
        let start = bytes.start + open + 1;
        Some(start + inner.len() - inner.trim_start().len()..start + inner.trim_end().len())
            .filter(|inner| !inner.is_empty())
    }

    fn add(&mut self, bytes: Range<usize>, slot: Slot, content: Content, is_rational: bool) {
        self.parts.push(Part { bytes, slot, content, is_rational });
    }

    /// The whole side, or what a bracket holds.
    fn sum(&mut self, expr: &Expr, bytes: Range<usize>, is_rational: bool, is_outer: bool) {
        self.add(bytes.clone(), Slot::Free, Content::Other, is_rational);
        self.add(bytes.end..bytes.end, Slot::Term { is_first: false, is_outer }, Content::Other, is_rational);
        let Term::Add(terms) = &expr.term else { return self.term(expr, bytes, true, is_rational, is_outer) };
        for (at, term) in terms.iter().enumerate() {
            let Some(mut own) = self.bytes(term.span).filter(|own| own.start >= bytes.start) else { continue };
            if at > 0 && !self.text[own.clone()].starts_with(SIGNS) {
                let Some(sign) = self.text[bytes.start..own.start].rfind(SIGNS) else { continue };
                own.start = bytes.start + sign;
            }
            self.term(term, own, at == 0, is_rational, is_outer);
        }
    }

    fn term(&mut self, expr: &Expr, bytes: Range<usize>, is_first: bool, is_rational: bool, is_outer: bool) {
        self.add(bytes.clone(), Slot::Term { is_first, is_outer }, Content::Other, is_rational);
        let (unsigned, bytes) = match &expr.term {
            Term::Negate(inner) => (&**inner, self.bytes(inner.span)),
            // The span of a bracket's only term is that of the bracket.
            _ => (expr, self.bytes(expr.span).map(|own| own.start.max(bytes.start)..own.end.min(bytes.end))),
        };
        let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) else { return };
        self.add(bytes.start..bytes.start, Slot::Factor, Content::Other, is_rational);
        self.placed(unsigned, bytes, Slot::Factor, is_rational);
    }

    fn operand(&mut self, expr: &Expr, slot: Slot, is_rational: bool) {
        if let Some(bytes) = self.bytes(expr.span) {
            self.placed(expr, bytes, slot, is_rational);
        }
    }

    fn placed(&mut self, expr: &Expr, bytes: Range<usize>, slot: Slot, is_rational: bool) {
        if let Some(inside) = self.inside(&bytes) {
            if slot != Slot::Script {
                self.add(bytes, slot, Content::Other, is_rational);
            }
            return self.sum(expr, inside, is_rational, false);
        }
        let end_of =
            |walk: &Self, base: &Expr| walk.bytes(base.span).map(|base| base.end).filter(|end| bytes.contains(end));
        let mut content = Content::Other;
        match &expr.term {
            Term::Integer(value) => content = Content::Integer(*value),
            Term::Name(key) => {
                content = Content::Name;
                if let Some(entry) = self.rereader.written.setting.get(key) {
                    self.spelling
                        .names
                        .entry(entry.name.name.ascii.clone())
                        .or_insert_with(|| self.text[bytes.clone()].into());
                }
            }
            Term::Identity(None) => _ = self.spelling.identity.get_or_insert_with(|| self.text[bytes.clone()].into()),
            Term::Add(_) => return self.sum(expr, bytes, is_rational, false),
            Term::Negate(inner) => self.operand(inner, Slot::Factor, is_rational),
            Term::Product(factors) => factors.iter().for_each(|factor| match &factor.term {
                Term::Divisor(inner) | Term::Hadamard(inner) | Term::Kronecker(inner) => {
                    self.operand(inner, Slot::Operand, is_rational)
                }
                _ => self.operand(factor, Slot::Factor, is_rational),
            }),
            Term::Fraction(parts) => parts.iter().for_each(|part| self.operand(part, Slot::Script, is_rational)),
            Term::Marked(base, mark) => {
                if let Some(end) = end_of(self, base) {
                    content = Content::Marked(end);
                    if mark.transposes() {
                        self.spelling.transpose.get_or_insert_with(|| self.text[end..bytes.end].into());
                    }
                }
                self.operand(base, Slot::Operand, is_rational);
            }
            Term::Power(parts) => {
                content = end_of(self, &parts[0]).map_or(content, Content::Marked);
                self.operand(&parts[0], Slot::Operand, false);
                self.operand(&parts[1], Slot::Script, false);
            }
            Term::Call(call) => {
                if call.function == Function::Trace
                    && let Some(argument) = call.arguments.first().and_then(|argument| self.bytes(argument.span))
                    && let Some(word) = self.text.get(bytes.start..argument.start)
                {
                    let word = word.trim_end().trim_end_matches(['(', '[']);
                    let word = before_decoration(word).unwrap_or(word).trim_end_matches("\\!").trim_end();
                    if !word.is_empty() && !word.contains('^') && unmatched(word) == (0, 0) {
                        self.spelling.trace.get_or_insert_with(|| word.into());
                    }
                }
                let is_linear = matches!(call.function, Function::Trace | Function::Expect);
                call.arguments
                    .iter()
                    .for_each(|argument| self.operand(argument, Slot::Factor, is_rational && is_linear));
            }
            Term::Norm(norm) => self.operand(&norm.0, Slot::Factor, false),
            Term::Inner(pair) => pair.iter().for_each(|part| self.operand(part, Slot::Factor, is_rational)),
            Term::Sum(sum) => self.operand(&sum.body, Slot::Factor, false),
            _ => {}
        }
        self.add(bytes, slot, content, is_rational);
    }
}
