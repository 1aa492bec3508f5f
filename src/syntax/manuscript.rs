//! Finds the `wick:` comments, the mathematics, the macros and the `\input`s of a manuscript.

mod definitions;
mod markdown;

use super::lexer::{command_name, line};
use super::macros::{Group, Macro};
use super::vocabulary::{MATH_ENVIRONMENTS, WITH_COLUMNS, lists};
use super::{Format, Macros, Sources, Span};

const VERBATIM: &str = "verbatim Verbatim lstlisting minted comment alltt filecontents";

/// A part of a manuscript that matters to the checker.
pub(crate) enum Passage {
    /// What stands after `wick:`, in one comment or in several on successive lines.
    Statements(Vec<Span>),
    Mathematics(Mathematics),
    Input {
        path: String,
        span: Span,
    },
    /// Something is never closed. If it is inline mathematics with no `wick:` comment in it, no statement was lost.
    Unclosed {
        opening: Span,
        harmless: bool,
    },
}

pub(crate) struct Mathematics {
    pub body: Span,
    pub displayed: bool,
    /// How many Markdown quotations it stands in.
    pub quoted: usize,
    /// Its rows are one formula.
    pub multline: bool,
    /// Each row has a number, and so a label, of its own.
    pub numbers_rows: bool,
    /// The `wick:` comments that stand inside it.
    pub comments: Vec<Span>,
}

pub(crate) struct Scanner {
    file: Span,
    format: Format,
    at: usize,
}

/// A scanner at work. It is made anew for each passage, since reading one can add files and macros.
struct Scan<'a> {
    sources: &'a Sources,
    macros: &'a mut Macros,
    file: Span,
    format: Format,
    text: &'a str,
    at: usize,
}

impl Scanner {
    pub fn new(file: Span, format: Format) -> Self {
        Self { file, format, at: 0 }
    }

    pub fn next(&mut self, sources: &Sources, macros: &mut Macros) -> Option<Passage> {
        let Self { file, format, at } = *self;
        macros.close(&Group::Formula);
        let mut scan = Scan { sources, macros, file, format, text: sources.text(file), at };
        let mut passage = None;
        while passage.is_none() && scan.at < scan.text.len() {
            passage = if self.format == Format::Markdown { scan.markdown_step() } else { scan.tex_step() };
        }
        self.at = scan.at;
        passage
    }
}

/// How far into a comment its statements start, if it has any.
fn statements_start(comment: &str) -> Option<usize> {
    let rest = comment.trim_start_matches('%').trim_start();
    let after = rest.get(4..).filter(|_| rest[..4].eq_ignore_ascii_case("wick"))?;
    // A forgotten colon must not leave a claim unchecked.
    let unmarked = after.starts_with(' ') && super::starts_with_keyword(after);
    let after = if unmarked { after } else { after.trim_start().strip_prefix(':')? };
    Some(comment.len() - after.len())
}

/// The name in `\begin{name}` or `\end{name}`, and the text after it.
fn environment_after<'t>(command: &str, text: &'t str) -> Option<(&'t str, &'t str)> {
    let rest = text.strip_prefix(command)?.trim_start().strip_prefix('{')?;
    let end = rest[..rest.floor_char_boundary(40)].find('}')?;
    Some((&rest[..end], &rest[end + 1..]))
}

/// Whether the line after the line break that `rest` starts with is blank.
fn ends_paragraph(rest: &str) -> bool {
    let next = rest.strip_prefix("\r\n").unwrap_or(&rest[1..]);
    next.trim_start_matches([' ', '\t']).starts_with(['\n', '\r'])
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn skip_spaces(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    /// Skips one character, and then all up to the next that may matter.
    fn skip_to(&mut self, marks: &[char]) {
        self.at += self.rest().ceil_char_boundary(1);
        self.at += self.rest().find(marks).unwrap_or(self.rest().len());
    }

    fn skip_past(&mut self, end: &str, start: usize) -> Option<Passage> {
        let opening = self.file.part(start..self.at);
        let found = self.rest().find(end);
        self.at = found.map_or(self.text.len(), |found| self.at + found + end.len());
        found.is_none().then_some(Passage::Unclosed { opening, harmless: false })
    }

    fn take_command(&mut self) -> &'a str {
        let name = command_name(self.rest());
        self.at += 1 + name.len();
        name
    }

    fn tex_step(&mut self) -> Option<Passage> {
        match self.rest().as_bytes()[0] {
            b'%' => return self.comments(),
            b'\\' => return self.command(),
            b'$' => {
                let start = self.at;
                let delimiter = if self.rest().starts_with("$$") { "$$" } else { "$" };
                self.at += delimiter.len();
                return self.mathematics(delimiter, start, if delimiter == "$" { "math" } else { "displaymath" });
            }
            b'{' => self.macros.open(Group::Braces),
            b'}' => self.macros.close(&Group::Braces),
            _ => {}
        }
        self.skip_to(&['%', '\\', '$', '{', '}']);
        None
    }

    /// Takes a comment, and gives its statements.
    fn comment(&mut self) -> Option<Span> {
        let (start, comment) = (self.at, line(self.rest()));
        self.at += comment.len();
        Some(self.file.part(start + statements_start(comment)?..self.at))
    }

    fn comments(&mut self) -> Option<Passage> {
        let mut lines = vec![self.comment()?];
        self.skip_spaces();
        while self.rest().starts_with('%') {
            lines.extend(self.comment());
            self.skip_spaces();
        }
        Some(Passage::Statements(lines))
    }

    fn command(&mut self) -> Option<Passage> {
        let start = self.at;
        let name = self.take_command();
        match name {
            "(" | "[" | "begin" => return self.opening(&self.text[start..], start),
            "input" | "include" | "subfile" => return self.input(start),
            "iffalse" => return self.skip_conditional(start),
            "endinput" => self.at = self.text.len(),
            "end" if self.eat("{document}") => self.at = self.text.len(),
            "end" => self.ending(&self.text[start..]),
            "begingroup" | "bgroup" => self.macros.open(Group::Environment(String::new())),
            "endgroup" | "egroup" => self.macros.close(&Group::Environment(String::new())),
            "url" | "href" => self.at += self.on_this_line(|rest| Some(rest.find('}')? + 1)),
            "verb" | "lstinline" => self.skip_verb(),
            _ if self.definition(name) => {}
            _ => match self.alias(name)? {
                text if text.starts_with("\\begin") || text == "\\[" => return self.opening(text, start),
                text => self.ending(text),
            },
        }
        None
    }

    /// Closes the environment whose `\end` this text starts with, if it does.
    fn ending(&mut self, text: &str) {
        if let Some((name, _)) = environment_after("\\end", text) {
            self.macros.close(&Group::Environment(name.into()));
        }
    }

    fn skip_verb(&mut self) {
        self.eat("*");
        self.at += self.on_this_line(|rest| {
            let mut characters = rest.char_indices();
            let closing = characters.next().map(|(_, c)| if c == '{' { '}' } else { c })?;
            characters.find(|&(_, c)| c == closing).map(|(at, c)| at + c.len_utf8())
        });
    }

    fn on_this_line(&self, find: impl FnOnce(&str) -> Option<usize>) -> usize {
        let rest = self.rest();
        find(line(&rest[..rest.floor_char_boundary(1000)])).unwrap_or(0)
    }

    /// The text that a macro without parameters stands for, as `\be` often does for `\begin{equation}`.
    fn alias(&self, name: &str) -> Option<&'a str> {
        let Macro::Plain { parameters: 0, body, .. } = self.macros.get(name)? else { return None };
        Some(self.sources.text(body).trim()).filter(|text| text.len() < 40)
    }

    /// Reads what `\(`, `\[` or `\begin` opens. `opener` starts with that command, here or in a macro.
    fn opening(&mut self, opener: &str, start: usize) -> Option<Passage> {
        match command_name(opener) {
            "(" => return self.mathematics("\\)", start, "math"),
            "[" => return self.mathematics("\\]", start, "displaymath"),
            _ => {}
        }
        let (name, after) = environment_after("\\begin", opener)?;
        if self.text[start..].starts_with("\\begin") {
            self.at = self.at.max(self.text.ceil_char_boundary(start + opener.len() - after.len()));
        }
        let (plain, end) = (name.trim_end_matches('*'), format!("\\end{{{name}}}"));
        if lists(VERBATIM, plain) {
            return self.skip_past(&end, start);
        }
        let wrapped =
            self.alias(&format!("{{{name}}}")).map(|text| if text == "\\[" { "\\begin{displaymath}" } else { text });
        let wrapped = wrapped.and_then(|text| text.strip_prefix("\\begin{")?.split(['}', '*']).next());
        let plain = wrapped.unwrap_or(plain);
        if lists(WITH_COLUMNS, plain) && wrapped.is_none() {
            self.group();
        }
        if lists(MATH_ENVIRONMENTS, plain) {
            return self.mathematics(&end, start, plain);
        } else if self.format != Format::Markdown && name != "document" {
            self.macros.open(Group::Environment(name.into()));
        }
        None
    }

    /// Reads up to the closing delimiter. Inline mathematics does not outlast its paragraph.
    fn mathematics(&mut self, end: &str, start: usize, environment: &str) -> Option<Passage> {
        let opening = self.file.part(start..self.at);
        if self.format != Format::Markdown && environment != "math" {
            self.macros.open(Group::Formula);
        }
        let defines = self.leading_definitions();
        let (first, mut depth, mut comments) = (self.at, 0, Vec::new());
        let last = loop {
            let (last, rest) = (self.at, self.rest());
            if (depth <= 0 || end != "$") && self.eat(end) {
                break last;
            }
            let unclosed = Passage::Unclosed { opening, harmless: environment == "math" && comments.is_empty() };
            match rest.as_bytes().first() {
                None => return Some(unclosed),
                Some(b'\n' | b'\r') if environment == "math" && ends_paragraph(rest) => return Some(unclosed),
                Some(b'<') if self.eat("<!--") => {
                    comments.extend(statements_start(self.rest()).map(|length| self.file.part(last..self.at + length)));
                }
                Some(b'%') => comments.extend(self.comment()),
                Some(b'\\') => {
                    let name = self.take_command();
                    if self.alias(name) == Some(end) {
                        break last;
                    }
                }
                Some(byte) => {
                    depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
                    self.at += rest.ceil_char_boundary(1);
                }
            }
        };
        let blank = defines && self.text[first..last].trim().is_empty();
        if blank {
            // For MathJax and Pandoc, this is where macros are defined.
            self.macros.keep(&Group::Formula);
        }
        (!blank).then(|| self.formula(first..last, environment, comments))
    }

    fn formula(&self, body: std::ops::Range<usize>, environment: &str, comments: Vec<Span>) -> Passage {
        Passage::Mathematics(Mathematics {
            quoted: if self.format == Format::Markdown { self.quotation_depth(body.start) } else { 0 },
            body: self.file.part(body),
            displayed: environment != "math",
            multline: environment == "multline",
            numbers_rows: lists("align gather eqnarray flalign alignat IEEEeqnarray", environment),
            comments,
        })
    }

    fn input(&mut self, start: usize) -> Option<Passage> {
        let path = match self.group() {
            Some(path) => self.sources.text(path).trim(),
            None => {
                let rest = self.rest();
                self.at += rest.find(|c: char| c.is_whitespace() || "%\\}".contains(c)).unwrap_or(rest.len());
                &rest[..rest.len() - self.rest().len()]
            }
        };
        (!path.is_empty()).then(|| Passage::Input { path: path.into(), span: self.file.part(start..self.at) })
    }

    /// Skips from `\iffalse` to its `\else` or `\fi`.
    fn skip_conditional(&mut self, start: usize) -> Option<Passage> {
        let (opening, mut depth) = (self.file.part(start..self.at), 1);
        while depth > 0 && !self.rest().is_empty() {
            match self.rest().as_bytes()[0] {
                b'%' => self.at += line(self.rest()).len(),
                b'\\' => match self.take_command() {
                    "fi" => depth -= 1,
                    "else" if depth == 1 => depth = 0,
                    name => depth += i32::from(name.starts_with("if") && !lists("iff ifthenelse", name)),
                },
                _ => self.skip_to(&['%', '\\']),
            }
        }
        (depth > 0).then_some(Passage::Unclosed { opening, harmless: false })
    }
}
