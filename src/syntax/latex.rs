//! Gives each LaTeX command its meaning, as the tokens that ASCII has for the same thing.

mod braces;
mod groups;
mod remarks;

use self::groups::Group;
use super::lexer::command_at;
use super::token::{Gap, Side, Tok, Token, WIDE, argument_length};
use super::vocabulary::{self, Command, INNER_ENVIRONMENTS, MATH_ENVIRONMENTS, WITH_COLUMNS, Wrap, lists};
use super::{Problem, Relation, Result, Sources, Span, limits};

const UNITS: &str = "pt mm cm em ex in bp pc mu";

struct Reader<'a> {
    sources: &'a Sources,
    rest: &'a [Token],
    output: Vec<Token>,
    groups: Vec<Group>,
    gap: Gap,
    space: u8,
    font: u8,
}

pub(super) fn translate(sources: &Sources, tokens: Vec<Token>) -> Result<Vec<Token>> {
    // A closed form of megabytes, pasted back as ASCII, need not be copied.
    if !tokens.iter().any(|token| {
        matches!(token.kind, Tok::Command(_) | Tok::Open(b'{') | Tok::Row | Tok::Column | Tok::Parameter(_))
    }) {
        return Ok(tokens);
    }
    let output = Vec::with_capacity(tokens.len());
    let mut reader = Reader { sources, rest: &tokens, output, groups: Vec::new(), gap: Gap::None, space: 0, font: 0 };
    while let Some(token) = reader.next() {
        reader.token(token)?;
        if reader.groups.len() > limits::NESTING {
            return Err(Problem::limit(token.span, "the formula is nested too deeply", limits::NESTING));
        }
    }
    match reader.groups.iter().find(|group| group.wrap.is_some()) {
        Some(group) => Err(lacks_argument(group.span)),
        None => Ok(reader.output),
    }
}

fn lacks_argument(span: Span) -> Box<Problem> {
    Problem::new(span, "the argument of this command is missing, or its brace is never closed")
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Token> {
        let token = *self.rest.split_off_first()?;
        self.gap = self.gap.max(token.gap);
        Some(token)
    }

    fn peek(&self) -> Tok {
        self.rest.first().map_or(Tok::End, |token| token.kind)
    }

    fn eat(&mut self, kind: Tok) -> bool {
        self.peek() == kind && self.rest.split_off_first().is_some()
    }

    fn edge(&mut self) {
        self.gap = self.gap.max(Gap::Edge);
    }

    fn push(&mut self, kind: Tok, span: Span) {
        let (gap, space) = (std::mem::replace(&mut self.gap, Gap::None), std::mem::take(&mut self.space));
        self.output.push(Token { kind, span, gap, font: self.font, space });
    }

    /// Pushes a token, which completes the commands that wait for a single one.
    fn emit(&mut self, kind: Tok, span: Span) -> Result<()> {
        self.push(kind, span);
        self.close_unbraced()
    }

    fn token(&mut self, token: Token) -> Result<()> {
        match token.kind {
            Tok::Command(start) => self.command(command_at(self.sources, start), token.span),
            Tok::Open(b'{') => {
                self.open(None, token.span, true);
                self.push(token.kind, token.span);
                Ok(())
            }
            Tok::Close(b'{') => self.close(token.span),
            Tok::Row => {
                self.eat(Tok::Star);
                self.skip_length();
                self.emit(Tok::Row, token.span)
            }
            Tok::Column => {
                self.refuse_aside()?;
                self.emit(token.kind, token.span)
            }
            Tok::Parameter(_) => self.emit(Tok::Stray('#'), token.span),
            kind => self.emit(kind, token.span),
        }
    }

    fn command(&mut self, name: &str, span: Span) -> Result<()> {
        self.edge();
        match vocabulary::command(name).ok_or_else(|| vocabulary::unknown(name, span))? {
            Command::Token(Tok::Root) if self.peek() == Tok::Open(b'[') => {
                return Err(Problem::new(span, "only square roots are in the language"));
            }
            Command::Token(kind) => return self.emit(kind, span),
            Command::Layout(gap) => self.gap = self.gap.max(gap),
            Command::Space => self.widen_gap(1),
            Command::Quad => self.quad()?,
            Command::Measured => self.argument(span).and_then(|_| self.quad())?,
            Command::Intertext => return self.argument(span).and_then(|_| self.emit(Tok::Row, span)),
            Command::Size(side) => return self.sized(side),
            Command::Wrap(wrap) => self.wrap(wrap, span),
            Command::Switch(font) => {
                self.font = font;
                self.switch();
            }
            Command::Style => self.switch(),
            Command::Colour => {
                self.argument(span)?;
                self.widen_gap(0);
                self.switch();
                if self.peek() == Tok::Open(b'{') {
                    self.wrap(Wrap::Plain, span);
                }
            }
            Command::Aside => {
                self.argument(span)?;
                self.gap = Gap::Space;
            }
            Command::Kern => self.kern(span)?,
            Command::Coloured => {
                self.argument(span)?;
                self.wrap(Wrap::Plain, span);
            }
            Command::Stacked => self.stacked(span)?,
            Command::Environment => self.environment(name == "begin", span)?,
            Command::Label => {
                if let [first, .., last] | [first @ last] = self.argument(span)? {
                    self.push(Tok::Label, first.span.to(last.span));
                }
            }
        }
        Ok(())
    }

    fn widen_gap(&mut self, space: u8) {
        (self.gap, self.space) = (Gap::Space, self.space.saturating_add(space));
    }

    fn quad(&mut self) -> Result<()> {
        self.widen_gap(WIDE);
        self.refuse_aside()
    }

    /// Skips the `-1.5mu` of `\mkern-1.5mu`.
    fn kern(&mut self, span: Span) -> Result<()> {
        let in_number = |token: &&Token| matches!(token.kind, Tok::Digit(_) | Tok::Stop | Tok::Minus | Tok::Plus);
        match self.rest.split_at(self.rest.iter().take_while(in_number).count()) {
            ([_, ..], [Token { kind: Tok::Letter(a), .. }, Token { kind: Tok::Letter(b), .. }, rest @ ..])
                if lists(UNITS, &String::from_utf8_lossy(&[*a, *b])) =>
            {
                self.rest = rest;
                Ok(())
            }
            _ => Err(Problem::new(span, "a length such as 2mu must follow this command")),
        }
    }

    /// Takes an argument out of the input, and gives it without its braces.
    fn argument(&mut self, span: Span) -> Result<&'a [Token]> {
        self.eat(Tok::Star);
        let length = argument_length(self.rest).ok_or_else(|| lacks_argument(span))?;
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(if length > 1 { &taken[1..length - 1] } else { taken })
    }

    /// Skips the `[8pt]` of `\\[8pt]`, but no bracket of the formula.
    fn skip_length(&mut self) {
        let last = self.rest.iter().take(16).position(|token| token.kind == Tok::Close(b'['));
        let Some(last) = last.filter(|_| self.peek() == Tok::Open(b'[')) else { return };
        let inner = &self.rest[1..last];
        let unit = match inner.iter().find(|t| !matches!(t.kind, Tok::Digit(_) | Tok::Stop | Tok::Minus | Tok::Plus)) {
            Some(first) => self.sources.text(first.span.to(inner[inner.len() - 1].span)),
            None => return,
        };
        let measured = inner.iter().any(|token| token.kind.is_digit()) && lists(UNITS, unit);
        if measured || lists("\\jot \\baselineskip \\smallskipamount \\medskipamount \\bigskipamount", unit) {
            self.rest = &self.rest[last + 1..];
        }
    }

    /// `\left` and `\right` tell which end a bar is, turn `<` into an angle, and make `.` vanish.
    fn sized(&mut self, side: Side) -> Result<()> {
        let meaning = match self.peek() {
            Tok::Command(start) => vocabulary::command(command_at(self.sources, start)),
            kind => Some(Command::Token(kind)),
        };
        let Some(Command::Token(kind)) = meaning else { return Ok(()) };
        let kind = match kind {
            Tok::Bar(Side::Either) => Tok::Bar(side),
            Tok::Norm(Side::Either) => Tok::Norm(side),
            Tok::Bars(Side::Either) => Tok::Bars(side),
            Tok::Relation(Relation::Less) => Tok::Open(b'<'),
            Tok::Relation(Relation::Greater) => Tok::Close(b'<'),
            Tok::Stop | Tok::Dots => {
                self.next();
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some(token) = self.next() else { return Ok(()) };
        match self.output.last_mut() {
            Some(last) if last.kind == kind && kind == Tok::Bar(side) && self.gap != Gap::Space => {
                last.kind = Tok::Bars(side);
                Ok(())
            }
            _ => self.emit(kind, token.span),
        }
    }

    fn stacked(&mut self, span: Span) -> Result<()> {
        let remark = self.argument(span)?.iter().filter(|token| token.kind.is_letter()).map(|token| token.kind);
        let in_law = matches!(remark.collect::<Vec<_>>()[..], [Tok::Letter(b'd' | b'D')]);
        let bracketed = self.sources.text(span.to(self.rest.first().map_or(span, |next| next.span))).contains('(');
        let kind = match self.argument(span)? {
            [Token { kind: Tok::Command(start), .. }] => vocabulary::command(command_at(self.sources, *start)),
            [token] => Some(Command::Token(token.kind)),
            _ => None,
        };
        match kind {
            _ if in_law && !bracketed => Err(Problem::new(span, "equality in distribution is not in the language")
                .hint("compare moments of the two sides")),
            Some(Command::Token(kind)) if kind.is_relation() || kind == Tok::Follows => self.emit(kind, span),
            _ => Err(Problem::new(span, "this command is understood only as a remark on a relation")
                .hint("write a minimiser as argmin(a, eta), and an average over x as E_{x}[a]")),
        }
    }

    fn environment(&mut self, begins: bool, span: Span) -> Result<()> {
        let letters = self.argument(span)?.iter().filter_map(|token| match token.kind {
            Tok::Letter(letter) => Some(letter as char),
            _ => None,
        });
        let name: String = letters.take(limits::NAME_LENGTH).collect();
        if !lists(MATH_ENVIRONMENTS, &name) && !lists(INNER_ENVIRONMENTS, &name) {
            return Err(Problem::new(span, format!("the environment `{name}` is not understood"))
                .hint("matrices are declared by name, and each case is a claim of its own with an `if`"));
        }
        if begins && lists(WITH_COLUMNS, &name) {
            self.argument(span)?;
        }
        if let [open, letter, close, rest @ ..] = self.rest
            && begins
            && name.ends_with("ed")
            && (open.kind, open.gap, close.kind) == (Tok::Open(b'['), Gap::None, Tok::Close(b'['))
            && matches!(letter.kind, Tok::Letter(b't' | b'b' | b'c'))
        {
            self.rest = rest;
        }
        self.gap = Gap::Space;
        Ok(())
    }
}
