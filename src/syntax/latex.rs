//! Gives each LaTeX command its meaning, as the tokens that ASCII has for the same thing.

use super::lexer::command_at;
use super::token::{Gap, Side, Tok, Token, argument_length};
use super::vocabulary::{self, Command, INNER_ENVIRONMENTS, MATH_ENVIRONMENTS, WITH_COLUMNS, Wrap, lists};
use super::{Function, Problem, Relation, Result, Sources, Span, limits, words};

/// The argument of a command, or a group in braces, that is still open.
struct Group {
    /// Absent where the braces are brackets.
    wrap: Option<Wrap>,
    span: Span,
    braced: bool,
    /// Where its tokens start in the output.
    start: usize,
    outer_font: u8,
}

struct Reader<'a> {
    sources: &'a Sources,
    rest: &'a [Token],
    output: Vec<Token>,
    groups: Vec<Group>,
    gap: Gap,
    font: u8,
}

pub(super) fn translate(sources: &Sources, tokens: Vec<Token>) -> Result<Vec<Token>> {
    // A closed form of megabytes, pasted back as ASCII, need not be copied.
    if !tokens
        .iter()
        .any(|token| matches!(token.kind, Tok::Command(_) | Tok::Open(b'{') | Tok::Row | Tok::Parameter(_)))
    {
        return Ok(tokens);
    }
    let output = Vec::with_capacity(tokens.len());
    let mut reader = Reader { sources, rest: &tokens, output, groups: Vec::new(), gap: Gap::None, font: 0 };
    while let Some(token) = reader.next() {
        reader.token(token)?;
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
        self.output.push(Token { kind, span, gap: std::mem::replace(&mut self.gap, Gap::None), font: self.font });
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
            Command::Quad => self.quad()?,
            Command::Size(side) => return self.sized(side),
            Command::Wrap(wrap) => self.wrap(wrap, span),
            Command::Switch(font) => self.font = font,
            Command::Aside => {
                self.argument(span)?;
                self.gap = Gap::Space;
            }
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

    /// The `(3.1)` of `(3.1) \quad a = b` must not be read as a factor.
    fn quad(&mut self) -> Result<()> {
        self.gap = Gap::Space;
        let is_figure = |token: &&Token| matches!(token.kind, Tok::Digit(_) | Tok::Stop);
        let number = |tokens: &[Token]| match tokens {
            [open, _, .., close] if open.kind == Tok::Open(b'(') && close.kind == Tok::Close(b'(') => {
                Some(open.span.to(close.span))
            }
            _ => None,
        };
        let after = self.rest.get(..self.rest.iter().skip(1).take_while(is_figure).count() + 2).and_then(number);
        let start = self
            .output
            .len()
            .saturating_sub(self.output.iter().rev().skip(1).take(16).take_while(is_figure).count() + 2);
        let is_operand = |at: usize| self.output[..at].last().is_some_and(|last| last.kind.is_operator());
        let before =
            number(&self.output[start..]).filter(|_| self.output[start].gap == Gap::Space && !is_operand(start));
        match before.or(after.filter(|_| !is_operand(self.output.len()))) {
            Some(span) => Err(Problem::new(span, "this is ambiguous: the number of an equation, or a factor")
                .hint("leave it out, or write it with \\tag")),
            None => Ok(()),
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
        let measured = inner.iter().any(|token| token.kind.is_digit()) && lists("pt mm cm em ex in bp pc mu", unit);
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

    fn open(&mut self, wrap: Option<Wrap>, span: Span, braced: bool) {
        self.groups.push(Group { wrap, span, braced, start: self.output.len(), outer_font: self.font });
    }

    fn wrap(&mut self, wrap: Wrap, span: Span) {
        if wrap == Wrap::Operator {
            self.eat(Tok::Star);
        }
        if self.peek() == Tok::Open(b'{') && self.follows_script(self.output.len()) {
            // The argument of `x_\mathrm{ols}` is the whole subscript.
            self.open(None, span, false);
            self.push(Tok::Open(b'{'), span);
        }
        let braced = self.eat(Tok::Open(b'{'));
        self.open(Some(wrap), span, braced);
        if let Wrap::Font(font) = wrap {
            self.font = font;
        }
    }

    fn follows_script(&self, position: usize) -> bool {
        matches!(self.output[..position].last(), Some(Token { kind: Tok::Caret | Tok::Underscore, .. }))
    }

    fn close(&mut self, span: Span) -> Result<()> {
        match self.groups.pop() {
            Some(group) if !group.braced => return Err(lacks_argument(group.span)),
            Some(group) => self.finish(group, span)?,
            None => self.push(Tok::Close(b'{'), span),
        }
        self.close_unbraced()
    }

    fn close_unbraced(&mut self) -> Result<()> {
        while let Some(group) = self.groups.pop_if(|group| !group.braced) {
            let end = self.output.last().map_or(group.span, |last| last.span);
            self.finish(group, end)?;
        }
        Ok(())
    }

    fn finish(&mut self, group: Group, end: Span) -> Result<()> {
        self.font = group.outer_font;
        let span = group.span.to(end);
        match group.wrap {
            None => self.finish_braces(&group, end),
            Some(Wrap::Accent(accent)) => self.accent(accent, group.start, span)?,
            Some(Wrap::Brace) if self.eat(Tok::Underscore) || self.eat(Tok::Caret) => self.remark(span)?,
            Some(wrap) => {
                let function = match (wrap, self.word(group.start).as_str()) {
                    (Wrap::Blackboard, "P") => Some(Function::Probability),
                    (Wrap::Blackboard | Wrap::Operator, word) => words::find(words::FUNCTIONS, word),
                    _ => None,
                };
                if let Some(function) = function {
                    self.output.truncate(group.start + 1);
                    self.output[group.start].kind = Tok::Function(function);
                }
                self.widen(group.start, span);
            }
        }
        self.edge();
        Ok(())
    }

    /// Skips the script of a brace: a group, or a command with its group.
    fn remark(&mut self, span: Span) -> Result<()> {
        if let Tok::Command(start) = self.peek()
            && let Some(Command::Wrap(_)) = vocabulary::command(command_at(self.sources, start))
        {
            self.argument(span)?;
        }
        self.argument(span).map(drop)
    }

    /// Makes the spans of a command's tokens reach over the command itself.
    fn widen(&mut self, start: usize, span: Span) {
        if let Some(first) = self.output.get_mut(start) {
            first.span.start = first.span.start.min(span.start);
        }
        if let Some(last) = self.output[start..].last_mut() {
            last.span = last.span.to(span);
        }
    }

    /// The output from `start` on, if it is a few letters.
    fn word(&self, start: usize) -> String {
        let letter = |token: &Token| if let Tok::Letter(letter) = token.kind { Some(letter as char) } else { None };
        self.output[start..].iter().take(16).map(letter).collect::<Option<_>>().unwrap_or_default()
    }

    /// Braces are brackets, but for `{}`, `{+}`, `{\rm tr}` and `{\bf x}_1`.
    fn finish_braces(&mut self, group: &Group, end: Span) {
        let start = group.start;
        let is_function = words::find(words::FUNCTIONS, &self.word(start + 1)).is_some();
        let in_script = self.follows_script(start);
        let vanish = match &self.output[start + 1..] {
            [] => true,
            [Token { kind: Tok::Star, .. }, _, ..] if in_script && self.output[start - 1].kind == Tok::Caret => {
                // `^{*T}` is `^* ^{T}`.
                self.output.swap(start, start + 1);
                self.output.insert(start + 1, self.output[start - 1]);
                false
            }
            _ if in_script => false,
            [only] if only.kind.is_operator() || matches!(only.kind, Tok::Function(_)) => true,
            [letter] | [letter, Token { kind: Tok::Accent(_), .. }] if !is_function => {
                let from_macro = self.sources.text(group.span) != "{";
                let after_name = self.output[..start]
                    .last()
                    .is_some_and(|last| !last.kind.is_operator() && last.kind.nesting() <= 0);
                let in_command = self.groups.last().is_some_and(|outer| outer.wrap.is_some() && outer.start == start);
                letter.kind.is_letter() && (from_macro || in_command || !after_name || self.peek() == Tok::Underscore)
            }
            _ => is_function && !self.follows_fraction(start),
        };
        if !vanish {
            return self.push(Tok::Close(b'{'), end);
        }
        if in_script {
            // An empty script is none, and must not take what follows.
            return self.output.truncate(start - 1);
        }
        let opening = self.output.remove(start);
        let gap = self.output.get_mut(start).map_or(&mut self.gap, |first| &mut first.gap);
        *gap = opening.gap.max(Gap::Edge);
    }

    fn follows_fraction(&self, position: usize) -> bool {
        matches!(self.output[..position].last(), Some(Token { kind: Tok::Fraction, .. }))
    }

    /// Puts the accent after the letters of its name, and before a subscript.
    fn accent(&mut self, accent: u8, start: usize, span: Span) -> Result<()> {
        let inner = &self.output[start..];
        let letters = inner.iter().take_while(|token| token.kind.is_in_name()).count();
        let after = inner.get(letters).map(|token| token.kind);
        let spaced = inner[..letters].iter().skip(1).any(|token| token.gap != Gap::None);
        if letters == 0 || inner.len() > limits::NAME_LENGTH || spaced || after.is_some_and(|k| k != Tok::Underscore) {
            return Err(Problem::new(span, "an accent is part of a name, and cannot cover a formula"));
        }
        self.output.insert(start + letters, Token::new(Tok::Accent(accent), span, Gap::None));
        self.widen(start, span);
        Ok(())
    }
}
