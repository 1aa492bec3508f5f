//! The expansion of an author's macros, and of those of common packages.

mod meaning;
mod primitives;
mod table;

use std::sync::LazyLock;

pub(super) use self::meaning::{Definition, Macro, Parameter, Piece};
pub(super) use self::table::{Depth, Group, is_symbol};
pub use self::table::{Macros, Moment};
use super::lexer::command_at;
use super::problem::{BadTex, Limit};
use super::token::{Gap, Tok, Token, argument_length, before_argument};
use super::vocabulary::{self, Command, lists};
use super::{Format, Lexer, Problem, Result, Scanner, Sources, Span, limits};

/// What an optional argument with no default is, where it is not given.
const ABSENT: Tok = Tok::Stray('\u{fffe}');

pub(super) const LIBRARY_TEXT: &str = include_str!("macros/library.sty");

pub(super) static LIBRARY: LazyLock<Macros> = LazyLock::new(|| {
    let mut macros = Macros::default();
    Scanner::new(Sources::LIBRARY, Format::Package).next(&Sources::default(), &mut macros);
    macros
});

impl Macros {
    /// What a macro's body gives takes the span of the call, so that errors point into the formula.
    pub(super) fn expand(&self, sources: &Sources, tokens: Vec<Token>) -> Result<Vec<Token>> {
        if !tokens.iter().any(|token| matches!(token.kind, Tok::Command(_))) {
            return Ok(tokens);
        }
        Call::new(sources, tokens, limits::MACRO_TOKENS).expand(self, false)
    }

    /// The body of an `\edef`.
    pub(super) fn expand_early(&self, sources: &Sources, body: Span) -> Option<Vec<Token>> {
        Call::new(sources, Lexer::mathematics(sources, body), limits::EARLY_TOKENS).expand(self, true).ok()
    }

    /// The author's macro, or else a package's.
    pub(super) fn meaning(&self, name: &str) -> Option<&Macro> {
        self.get(name).or_else(|| LIBRARY.get(name).filter(|_| vocabulary::command(name).is_none()))
    }
}

struct Call<'a> {
    sources: &'a Sources,
    /// The tokens still to read, the next one last.
    ahead: Vec<Token>,
    span: Span,
    work: usize,
    most_work: usize,
}

impl<'a> Call<'a> {
    fn new(sources: &'a Sources, mut tokens: Vec<Token>, most_work: usize) -> Self {
        tokens.reverse();
        Self { sources, ahead: tokens, span: Span::default(), work: 0, most_work }
    }

    /// `is_early` inside an `\edef`, where only the author's plain macros are expanded.
    fn expand(mut self, macros: &Macros, is_early: bool) -> Result<Vec<Token>> {
        let mut expanded = Vec::new();
        while let Some(token) = self.ahead.pop() {
            let Tok::Command(start) = token.kind else {
                expanded.push(token);
                continue;
            };
            self.span = token.span;
            let (name, length) = self.whole_name(start, macros);
            let result = match if is_early { macros.get(&name) } else { macros.meaning(&name) } {
                Some(Macro::Plain(definition)) if !(is_early && definition.robust) => {
                    self.ahead.truncate(self.ahead.len().saturating_sub(length));
                    self.result(definition)?
                }
                Some(Macro::Builtin(start)) if !is_early => {
                    self.ahead.truncate(self.ahead.len().saturating_sub(length));
                    expanded.push(Token { kind: Tok::Command(*start), ..token });
                    continue;
                }
                Some(Macro::Doubtful) => return Err(doubtful(token.span)),
                Some(Macro::Unsupported) => return Err(unsupported(token.span)),
                None if !is_early && name.starts_with(['I', 'i', '@']) && lists(primitives::NAMES, &name) => {
                    self.ahead.truncate(self.ahead.len().saturating_sub(length));
                    self.primitive(&name)?
                }
                _ => {
                    expanded.push(token);
                    continue;
                }
            };
            self.replace(token, result, &expanded)?;
        }
        Ok(expanded)
    }

    fn name(&self, token: &Token) -> &'a str {
        if let Tok::Command(start) = token.kind { command_at(self.sources, start) } else { "" }
    }

    /// The name of a macro that starts here, and how many further tokens it has.
    /// That of an environment is `{name}` at its beginning, and `{/name}` at its end.
    fn whole_name(&self, start: u32, macros: &Macros) -> (String, usize) {
        let short = command_at(self.sources, start);
        let text = &self.sources.text(Span { start, end: u32::MAX })[1..];
        if text.starts_with('@') || text[short.len()..].starts_with('@') {
            let length = text.bytes().take(limits::NAME_LENGTH).take_while(|&c| c.is_ascii_alphabetic() || c == b'@');
            let long = &text[..length.count()];
            if long.len() > short.len() && (macros.get(long).is_some() || lists(primitives::NAMES, long)) {
                return (long.into(), long.len() - short.len());
            }
        }
        if matches!(short, "begin" | "end") && self.ahead.last().is_some_and(|next| next.kind == Tok::Open(b'{')) {
            let letters =
                self.ahead.iter().rev().skip(1).take(limits::NAME_LENGTH).map_while(|token| match token.kind {
                    Tok::Letter(c) | Tok::Digit(c) => Some(c as char),
                    Tok::Star => Some('*'),
                    Tok::Minus => Some('-'),
                    _ => None,
                });
            let environment: String = letters.collect();
            let name = format!("{{{}{environment}}}", if short == "end" { "/" } else { "" });
            if macros.get(&name).is_some() {
                return (name, environment.len() + 2);
            }
        }
        (short.into(), 0)
    }

    fn replace(&mut self, token: Token, mut result: Vec<Token>, behind: &[Token]) -> Result<()> {
        let earlier = before_argument(behind).unwrap_or(behind);
        self.spend(1 + result.len() + (behind.len() - earlier.len()) / 64)?;
        if self.ends_in_fraction(behind) || self.ends_in_fraction(earlier) {
            // A fraction takes the macro whole, before it is expanded.
            result.insert(0, Token { kind: Tok::Open(b'{'), ..token });
            result.push(Token::new(Tok::Close(b'{'), token.span, Gap::None));
        }
        if let Some(first) = result.first_mut() {
            first.gap = token.gap.max(Gap::Edge);
        }
        if let Some(next) = self.ahead.last_mut() {
            next.gap = next.gap.max(if result.is_empty() { token.gap } else { Gap::None }).max(Gap::Edge);
        }
        self.ahead.extend(result.into_iter().rev());
        Ok(())
    }

    fn ends_in_fraction(&self, tokens: &[Token]) -> bool {
        tokens.last().is_some_and(
            |last| matches!(vocabulary::command(self.name(last)), Some(Command::Token(kind)) if kind.has_two_parts()),
        )
    }

    fn result(&mut self, definition: &Definition) -> Result<Vec<Token>> {
        let (mut arguments, absent) = (Vec::new(), vec![Token::new(ABSENT, self.span, Gap::None)]);
        for parameter in &definition.parameters {
            let given = match *parameter {
                Parameter::Mandatory => Some(self.argument()?),
                Parameter::Optional { bracket, default } => match (self.optional(bracket)?, default) {
                    (None, Some(default)) => Some(self.body(&Piece::Text(default))?),
                    (given, _) => given,
                },
                Parameter::Star => self.ahead.pop_if(|token| token.kind == Tok::Star).map(|star| vec![star]),
                Parameter::Size => {
                    self.ahead.pop_if(|token| token.kind == Tok::Star);
                    self.optional(b'[')?;
                    continue;
                }
            };
            arguments.push(given.unwrap_or_else(|| absent.clone()));
        }
        let mut result = Vec::new();
        for piece in &definition.body {
            result.extend(self.substitute(piece, &arguments)?);
        }
        Ok(result)
    }

    fn substitute(&mut self, piece: &Piece, arguments: &[Vec<Token>]) -> Result<Vec<Token>> {
        let (mut result, mut least_gap) = (Vec::<Token>::new(), Gap::None);
        for token in self.body(piece)? {
            let start = result.len();
            let argument = if let Tok::Parameter(at) = token.kind { arguments.get(usize::from(at)) } else { None };
            self.spend(argument.map_or(0, Vec::len))?;
            result.extend(argument.map_or(&[token][..], Vec::as_slice));
            let edge = if argument.is_some() { Gap::Edge } else { Gap::None };
            if let Some(first) = result.get_mut(start) {
                first.gap = token.gap.max(least_gap).max(edge);
            }
            least_gap = edge;
        }
        Ok(result)
    }

    fn body(&mut self, piece: &Piece) -> Result<Vec<Token>> {
        let tokens = match piece {
            Piece::Text(body) => {
                self.spend((body.end - body.start) as usize / 8)?;
                Lexer::mathematics(self.sources, *body)
            }
            Piece::Operator(name) => {
                // The token of a command is a place at which its name is written.
                let start = LIBRARY_TEXT.find("\\operatorname}").unwrap_or_default();
                let command = Tok::Command(Sources::LIBRARY.part(start..start).start);
                let token = |kind| Token::new(kind, self.span, Gap::None);
                let ([command, open], close) = ([command, Tok::Open(b'{')].map(token), token(Tok::Close(b'{')));
                [vec![command, open], self.body(&Piece::Text(*name))?, vec![close]].concat()
            }
            Piece::Expanded(_, tokens) => tokens.clone(),
            Piece::FirstArgument => vec![Token::new(Tok::Parameter(0), self.span, Gap::None)],
        };
        Ok(tokens.into_iter().map(|token| Token { span: self.span, ..token }).collect())
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > self.most_work {
            return Err(Problem::new(self.span, Limit::Expansion { tokens: self.most_work }));
        }
        Ok(())
    }

    fn argument(&mut self) -> Result<Vec<Token>> {
        let length = argument_length(self.ahead.iter().rev());
        let length = length.filter(|_| self.ahead.last().is_some_and(|first| first.kind != Tok::Close(b'{')));
        let length = length.ok_or_else(|| Problem::new(self.span, BadTex::MacroArgument))?;
        self.spend(length)?;
        Ok(self.take(length))
    }

    /// As in TeX, a closing bracket inside braces does not end it.
    fn optional(&mut self, bracket: u8) -> Result<Option<Vec<Token>>> {
        if self.ahead.last().is_none_or(|token| token.kind != Tok::Open(bracket)) {
            return Ok(None);
        }
        let mut depth = 0;
        let last = self.ahead.iter().rev().position(|token| {
            let nests = matches!(token.kind, Tok::Open(b'{') | Tok::Close(b'{'));
            depth += if nests { token.kind.nesting() } else { 0 };
            depth == 0 && token.kind == Tok::Close(bracket)
        });
        let last = last.ok_or_else(|| Problem::new(self.span, BadTex::OptionalArgument))?;
        self.spend(last)?;
        let mut inner = self.take(last + 1);
        if bracket == b'[' && inner.len() > 1 && argument_length(&inner) == Some(inner.len()) {
            inner = inner[1..inner.len() - 1].to_vec();
        }
        Ok(Some(inner))
    }

    /// The next tokens, without the brackets around more than one.
    fn take(&mut self, length: usize) -> Vec<Token> {
        let bracket = usize::from(length > 1);
        let taken = self.ahead.drain(self.ahead.len() - length..).rev();
        taken.skip(bracket).take(length - 2 * bracket).collect()
    }
}

fn doubtful(span: Span) -> Box<Problem> {
    Problem::new(span, BadTex::DoubtfulMacro)
}

fn unsupported(span: Span) -> Box<Problem> {
    Problem::new(span, BadTex::UnsupportedMacro)
}
