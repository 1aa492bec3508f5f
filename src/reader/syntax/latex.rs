//! Gives each LaTeX command its meaning, as the tokens that ASCII has for the same thing.

mod arrows;
mod braces;
mod caveats;
mod groups;
mod matrices;
mod plain;
mod printed;
mod remarks;
mod spaces;
mod unequal;

use self::groups::Group;
pub(super) use self::remarks::{IMPLIES, REMARK, remark};
use super::lexer::command_at;
use super::problem::{BadTex, Limit};
use super::token::{Gap, Side, Tok, Token, WIDE, argument_length};
use super::vocabulary::{self, Command, INNER_ENVIRONMENTS, MATH_ENVIRONMENTS, WITH_COLUMNS, Wrap, lists};
use super::{Problem, Relation, Result, Sources, Span, limits, words};

struct Reader<'a> {
    sources: &'a Sources,
    all: &'a [Token],
    rest: &'a [Token],
    output: Vec<Token>,
    groups: Vec<Group>,
    gap: Gap,
    space: u8,
    font: u8,
    /// How many printed brackets are open.
    depth: isize,
    /// How many matrices are open.
    matrices: usize,
    is_typeset: bool,
    /// The first words that were passed over, and may restrict the formula.
    caveat: Option<Span>,
}

/// The optional arguments of these are about looks.
const WITH_OPTIONS: &str = "displaybreak smash cfrac nicefrac sfrac mathclap label";

pub(super) fn translate(sources: &Sources, tokens: Vec<Token>) -> Result<Vec<Token>> {
    read(sources, tokens, false).map(|read| read.0)
}

/// Like `translate`, for a formula that TeX prints. It also gives the place of words that may restrict it.
pub(super) fn typeset(sources: &Sources, tokens: Vec<Token>) -> Result<(Vec<Token>, Option<Span>)> {
    let mut tokens = plain::with_prefix(sources, plain::without_array(sources, tokens), "over", Tok::Fraction);
    printed::check_arguments(sources, &mut tokens)?;
    read(sources, tokens, true)
}

fn read(sources: &Sources, tokens: Vec<Token>, is_typeset: bool) -> Result<(Vec<Token>, Option<Span>)> {
    // A closed form of megabytes, pasted back as ASCII, need not be copied.
    if !tokens.iter().any(|token| {
        matches!(token.kind, Tok::Command(_) | Tok::Open(b'{') | Tok::Row | Tok::Column | Tok::Parameter(_))
    }) {
        return Ok((tokens, None));
    }
    let tokens = plain::with_prefix(sources, tokens, "choose", Tok::Binomial);
    let output = Vec::with_capacity(tokens.len());
    let mut reader = Reader {
        sources,
        all: &tokens,
        rest: &tokens,
        output,
        groups: Vec::new(),
        gap: Gap::None,
        space: 0,
        font: 0,
        depth: 0,
        matrices: 0,
        is_typeset,
        caveat: None,
    };
    while let Some(token) = reader.next() {
        reader.token(token)?;
        if reader.groups.len() > limits::NESTING {
            return Err(Problem::new(token.span, Limit::Nesting));
        }
    }
    match reader.groups.iter().find(|group| group.wrap.is_some()) {
        Some(group) => Err(lacks_argument(group.span)),
        None => Ok((reader.output, reader.caveat)),
    }
}

fn lacks_argument(span: Span) -> Box<Problem> {
    Problem::new(span, BadTex::CommandArgument)
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Token> {
        let token = *self.rest.split_off_first()?;
        self.gap = self.gap.max(token.gap);
        Some(token)
    }

    /// From there to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        self.all.len().checked_sub(self.rest.len() + 1).map_or(start, |last| start.to(self.all[last].span))
    }

    fn peek(&self) -> Tok {
        self.rest.first().map_or(Tok::End, |token| token.kind)
    }

    /// Nothing for a command that is not known.
    fn meaning(&self, kind: Tok) -> Option<Command> {
        match kind {
            Tok::Command(start) => vocabulary::command(command_at(self.sources, start)),
            kind => Some(Command::Token(kind)),
        }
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
        self.depth += kind.nesting();
        self.push(kind, span);
        self.close_unbraced()
    }

    fn token(&mut self, token: Token) -> Result<()> {
        match token.kind {
            Tok::Command(start) => self.command(start, token.span),
            Tok::Open(b'{') => {
                self.open(None, token.span, true);
                self.push(token.kind, token.span);
                Ok(())
            }
            Tok::Close(b'{') => self.close(token.span),
            Tok::Row => {
                self.eat(Tok::Star);
                self.skip_length();
                self.emit(if self.matrices > 0 { Tok::NextRow } else { Tok::Row }, token.span)
            }
            Tok::Column if self.matrices > 0 => self.emit(Tok::NextBlock, token.span),
            Tok::Parameter(_) => self.emit(Tok::Stray('#'), token.span),
            kind if token.font != 0 => {
                self.push(kind, token.span);
                self.output.last_mut().into_iter().for_each(|letter| letter.font = token.font);
                self.close_unbraced()
            }
            kind => self.emit(kind, token.span),
        }
    }

    fn command(&mut self, start: u32, span: Span) -> Result<()> {
        let name = command_at(self.sources, start);
        self.edge();
        if self.has_overlay() {
            return Err(vocabulary::unknown(name, span));
        } else if self.words(name, span)? {
            return Ok(());
        } else if name == "mathchoice" {
            return self.choice(span);
        } else if lists("ne neq", name) && self.is_in_chain() {
            return self.emit(Tok::Unequal, span);
        } else if lists(WITH_OPTIONS, name) {
            self.option();
        }
        // The parser reports other commands. These may restrict the equations beside them, so none is read.
        let is_outermost = self.groups.is_empty() && !self.follows_script(self.output.len());
        if lists(vocabulary::CONNECTIVES, name) && is_outermost && !self.parts_indices(name) {
            return Err(vocabulary::unknown(name, span));
        }
        match vocabulary::command(name).unwrap_or(Command::Token(Tok::Command(start))) {
            Command::Token(Tok::Root) if self.peek() == Tok::Open(b'[') => {
                return Err(Problem::new(span, BadTex::HigherRoot));
            }
            Command::Token(kind) => return self.emit(kind, span),
            Command::Layout(gap) => self.gap = self.gap.max(gap),
            Command::Space(width) => self.space(width),
            Command::Measured => self.measured(span)?,
            Command::Phantom => self.argument(span).map(|_| self.space(WIDE))?,
            Command::Intertext => {
                let words = self.argument(span)?;
                self.note_text(words, span);
                return self.emit(Tok::Row, span);
            }
            Command::Size(side) => return self.sized(side),
            Command::Wrap(wrap) => self.wrap(wrap, span),
            Command::Switch(font) => {
                self.font = font;
                self.switch();
            }
            Command::Style => self.switch(),
            Command::Colour => {
                self.colour(span)?;
                self.gap = Gap::Space;
                self.switch();
                if self.peek() == Tok::Open(b'{') {
                    self.wrap(Wrap::Plain, span);
                }
            }
            Command::Aside => {
                let words = self.argument(span)?;
                if name == "tag" {
                    self.note_text(words, span);
                }
                self.gap = Gap::Space;
            }
            Command::Kern => self.kern(span)?,
            Command::Coloured => {
                self.colour(span)?;
                self.wrap(Wrap::Plain, span);
            }
            Command::Stacked => self.stacked(start, span)?,
            Command::LongArrow => self.long_arrow(span)?,
            Command::Environment => self.environment(start, span)?,
            Command::Label => {
                if let [first, .., last] | [first @ last] = self.argument(span)? {
                    self.push(Tok::Label, first.span.to(last.span));
                }
            }
        }
        Ok(())
    }

    /// Whether the `<2->` of a slide comes next, which would be read as two relations.
    fn has_overlay(&self) -> bool {
        let mut kinds = self.rest.iter().take_while(|token| token.gap == Gap::None).map(|token| token.kind);
        kinds.next() == Some(Tok::Relation(Relation::Less))
            && matches!(
                kinds.find(|kind| !matches!(kind, Tok::Digit(_) | Tok::Plus | Tok::Minus | Tok::Comma)),
                Some(Tok::Relation(Relation::Greater) | Tok::Arrow)
            )
    }

    /// Whether this is the `\ne` of `i \ne j` or `i \ne 1`.
    fn parts_indices(&self, command: &str) -> bool {
        let is_index = |kind: Tok| kind.is_letter() || matches!(kind, Tok::Digit(b'1'..=b'9'));
        lists("ne neq", command)
            && self.output.last().is_some_and(|last| last.kind.is_letter())
            && matches!(self.meaning(self.peek()), Some(Command::Token(next)) if is_index(next))
    }

    /// Takes an optional argument out of the input, and gives it without its brackets.
    fn option(&mut self) -> &'a [Token] {
        let last = self.rest.iter().take(limits::NAME_LENGTH).position(|token| token.kind == Tok::Close(b'['));
        let Some(last) = last.filter(|_| self.peek() == Tok::Open(b'[')) else { return &[] };
        let (taken, rest) = self.rest.split_at(last + 1);
        self.rest = rest;
        &taken[1..last]
    }

    /// Skips `{red}`, or `[rgb]{1,0,0}`.
    fn colour(&mut self, span: Span) -> Result<()> {
        self.option();
        self.argument(span).map(drop)
    }

    /// Takes an argument out of the input, and gives it without its braces.
    fn argument(&mut self, span: Span) -> Result<&'a [Token]> {
        self.eat(Tok::Star);
        let length = argument_length(self.rest).ok_or_else(|| lacks_argument(span))?;
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(if length > 1 { &taken[1..length - 1] } else { taken })
    }

    /// `\left` and `\right` tell which end a bar is, turn `<` into an angle, and make `.` vanish.
    fn sized(&mut self, side: Side) -> Result<()> {
        let Some(Command::Token(kind)) = self.meaning(self.peek()) else { return Ok(()) };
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

    fn stacked(&mut self, command: u32, span: Span) -> Result<()> {
        let stacked = self.argument(span)?;
        if command_at(self.sources, command) == "underset"
            && let Some((operator, length)) = self.operator_ahead()
        {
            self.rest = &self.rest[length..];
            return self.emit(operator, span).and_then(|()| self.script(Tok::Underscore, stacked, span));
        }
        let is_size = stacked.iter().any(|token| self.meaning(token.kind) == Some(Command::Token(Tok::Times)));
        if is_size && self.rest.get(1).is_some_and(|first| !first.kind.is_relation()) {
            self.wrap(Wrap::Plain, span);
            return Ok(());
        }
        let remark = stacked.iter().filter(|token| token.kind.is_letter()).map(|token| token.kind);
        let in_law = matches!(remark.collect::<Vec<_>>()[..], [Tok::Letter(b'd' | b'D')]);
        let bracketed = self.sources.text(span.to(self.rest.first().map_or(span, |next| next.span))).contains('(');
        let kind = match self.argument(span)? {
            [token] => self.meaning(token.kind),
            _ => None,
        };
        match kind {
            _ if in_law && !bracketed => Err(Problem::new(span, BadTex::EqualityInLaw)),
            Some(Command::Token(Tok::Arrow)) => {
                self.emit(Tok::Arrow, span).and_then(|()| self.script(Tok::Caret, stacked, span))
            }
            Some(Command::Token(kind)) if kind.is_relation() || kind == Tok::Follows => {
                if kind.is_relation() {
                    self.note_caveat(stacked, false, self.since(span));
                }
                self.emit(kind, span)
            }
            _ => self.emit(Tok::Command(command), span),
        }
    }

    /// The next argument, if it is an operator such as `\mathbb{E}`, and its length.
    fn operator_ahead(&self) -> Option<(Tok, usize)> {
        let length = argument_length(self.rest.iter().take(limits::NAME_LENGTH))?;
        let inner = if length > 1 { &self.rest[1..length - 1] } else { &self.rest[..1] };
        match translate(self.sources, inner.to_vec()).ok()?[..] {
            [Token { kind: kind @ (Tok::Function(_) | Tok::Limit), .. }] => Some((kind, length)),
            ref tokens => {
                let spelled = |token: &Token| match token.kind {
                    Tok::Letter(letter) => char::from(letter).to_string(),
                    Tok::Function(function) => function.word().into(),
                    Tok::Command(start) => command_at(self.sources, start).into(),
                    _ => "?".into(),
                };
                let word: String = tokens.iter().map(spelled).collect();
                let function =
                    words::find(&words::FUNCTIONS, &word).or_else(|| words::find(&words::FALLBACK_FUNCTIONS, &word));
                function.filter(|function| function.is_extremum()).map(|function| (Tok::Function(function), length))
            }
        }
    }

    /// Leaves one token for a determinant that is written out, or for cases, so that the other sides can be read.
    fn pass_over_environment(&mut self, command: u32, span: Span) -> Result<()> {
        let mut depth = 1;
        let end = self.rest.iter().position(|token| {
            if let Tok::Command(at) = token.kind {
                depth += i32::from(command_at(self.sources, at) == "begin")
                    - i32::from(command_at(self.sources, at) == "end");
            }
            depth == 0
        });
        self.rest = &self.rest[end.ok_or_else(|| vocabulary::unknown_environment(self.sources, span))? + 1..];
        self.argument(span)?;
        self.emit(Tok::Command(command), span)
    }

    fn environment(&mut self, command: u32, span: Span) -> Result<()> {
        let (begins, before) = (command_at(self.sources, command) == "begin", self.rest);
        let letters = self.argument(span)?.iter().filter_map(|token| match token.kind {
            Tok::Letter(letter) => Some(letter as char),
            _ => None,
        });
        let name: String = letters.take(limits::NAME_LENGTH).collect();
        if self.matrices > 0 || (!lists(MATH_ENVIRONMENTS, &name) && !lists(INNER_ENVIRONMENTS, &name)) {
            let span = span.to(before[before.len() - self.rest.len() - 1].span);
            if self.matrix(&name, begins, span)? {
                return Ok(());
            }
            // Elsewhere, cases may hold the conditions of what stands beside them.
            let is_value = self
                .output
                .iter()
                .rfind(|last| !last.kind.is_layout())
                .is_some_and(|last| last.kind.is_operator() || last.kind.nesting() > 0);
            return match begins && (name.ends_with("matrix") || is_value) {
                true => self.pass_over_environment(command, span),
                false => Err(vocabulary::unknown_environment(self.sources, span)),
            };
        }
        if let [open, letter, close, rest @ ..] = self.rest
            && begins
            && name.ends_with("ed")
            && (open.kind, open.gap, close.kind) == (Tok::Open(b'['), Gap::None, Tok::Close(b'['))
            && matches!(letter.kind, Tok::Letter(b't' | b'b' | b'c'))
        {
            self.rest = rest;
            if name == "multlined" {
                self.skip_length();
            }
        }
        if begins && lists(WITH_COLUMNS, &name) {
            self.option();
            self.argument(span)?;
        }
        self.gap = Gap::Space;
        Ok(())
    }
}
