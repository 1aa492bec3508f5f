//! Groups, and the commands that act on an argument: fonts, operator names and accents.

use super::{Reader, lacks_argument};
use crate::syntax::problem::BadTex;
use crate::syntax::token::{BAR, COVERS_MORE, Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::{BLACKBOARD, Command, UPRIGHT, Wrap};
use crate::syntax::{Function, Problem, Result, Span, limits, words};

/// The argument of a command, or a group in braces, that is still open.
pub(super) struct Group {
    /// Absent where the braces are brackets.
    pub wrap: Option<Wrap>,
    pub span: Span,
    braced: bool,
    /// Where its tokens start in the output.
    pub start: usize,
    pub outer_font: u8,
    /// A font, a size or a colour is switched on inside it.
    pub switches: bool,
}

impl Reader<'_> {
    pub(super) fn open(&mut self, wrap: Option<Wrap>, span: Span, braced: bool) {
        let (start, outer_font) = (self.output.len(), self.font);
        self.groups.push(Group { wrap, span, braced, start, outer_font, switches: false });
    }

    pub(super) fn switch(&mut self) {
        if let Some(group) = self.groups.last_mut() {
            group.switches = true;
        }
    }

    pub(super) fn wrap(&mut self, wrap: Wrap, span: Span) {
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
        self.font = match wrap {
            Wrap::Font(UPRIGHT) | Wrap::Operator if self.font == 0 => UPRIGHT,
            Wrap::Font(font) if font != UPRIGHT => font,
            Wrap::Blackboard => BLACKBOARD,
            _ => self.font,
        };
    }

    pub(super) fn follows_script(&self, position: usize) -> bool {
        matches!(self.output[..position].last(), Some(Token { kind: Tok::Caret | Tok::Underscore, .. }))
    }

    pub(super) fn close(&mut self, span: Span) -> Result<()> {
        match self.groups.pop() {
            Some(group) if !group.braced => return Err(lacks_argument(group.span)),
            Some(group) => self.finish(group, span)?,
            None => self.push(Tok::Close(b'{'), span),
        }
        self.close_unbraced()
    }

    pub(super) fn close_unbraced(&mut self) -> Result<()> {
        while let Some(group) = self.groups.pop_if(|group| !group.braced) {
            let end = self.output.last().map_or(group.span, |last| last.span);
            self.finish(group, end)?;
        }
        Ok(())
    }

    fn finish(&mut self, group: Group, end: Span) -> Result<()> {
        self.font = group.outer_font;
        let span = group.span.to(end);
        let inner = self.output.get_mut(group.start + usize::from(group.wrap.is_none())..).unwrap_or_default();
        let sets_font = group.switches || matches!(group.wrap, Some(Wrap::Font(_) | Wrap::Blackboard));
        if let ([one @ Token { kind: Tok::Digit(b'1'), font: 1 | 2 | BLACKBOARD, .. }], true) = (inner, sets_font) {
            one.kind = Tok::Ones;
        }
        match group.wrap {
            None => self.finish_braces(&group, end)?,
            Some(Wrap::Accent(accent)) => self.accent(accent, group.start, span)?,
            Some(Wrap::Brace) if self.eat(Tok::Underscore) || self.eat(Tok::Caret) => self.remark(group.start, span)?,
            Some(wrap) => {
                let function = match (wrap, self.word(group.start).as_str()) {
                    (Wrap::Blackboard, "P") => Some(Function::Probability),
                    (Wrap::Blackboard | Wrap::Operator, word) => words::find(&words::FUNCTIONS, word),
                    _ => None,
                };
                if let Some(function) = function {
                    self.output.truncate(group.start + 1);
                    self.output[group.start].kind = Tok::Function(function);
                }
                self.widen(group.start, span);
            }
        }
        if group.switches || matches!(group.wrap, Some(Wrap::Font(_) | Wrap::Plain)) {
            self.note_if_all_of_braces(group.start);
        }
        self.edge();
        Ok(())
    }

    /// Skips the script of a brace: a group, or a command with its group.
    fn remark(&mut self, start: usize, span: Span) -> Result<()> {
        if let Some(Command::Wrap(_)) = self.meaning(self.peek()) {
            self.argument(span)?;
        }
        let script = self.argument(span)?;
        self.note_script(script, start, self.since(span));
        Ok(())
    }

    /// Makes the spans of a command's tokens reach over the command itself.
    pub(super) fn widen(&mut self, start: usize, span: Span) {
        if let Some(first) = self.output.get_mut(start) {
            first.span.start = first.span.start.min(span.start);
        }
        if let Some(last) = self.output[start..].last_mut() {
            last.span = last.span.to(span);
        }
    }

    /// The output from `start` on, if it is a few letters.
    pub(super) fn word(&self, start: usize) -> String {
        let letter = |token: &Token| if let Tok::Letter(letter) = token.kind { Some(letter as char) } else { None };
        self.output[start..].iter().take(16).map(letter).collect::<Option<_>>().unwrap_or_default()
    }

    /// Puts the accent after the letters of its name, and before a subscript.
    fn accent(&mut self, accent: u8, start: usize, span: Span) -> Result<()> {
        if let [token @ Token { kind: Tok::Function(function), .. }] = self.output[start..] {
            let letters = function.word().bytes().map(|c| Token { kind: Tok::Letter(c), gap: Gap::None, ..token });
            self.output.splice(start.., letters);
            self.output[start].gap = token.gap;
        }
        let inner = &self.output[start..];
        // The parser names a command that is not known.
        if matches!(inner.first(), Some(Token { kind: Tok::Command(_), .. })) {
            self.widen(start, span);
            return Ok(());
        }
        let letters = inner.iter().take_while(|token| token.kind.is_in_name()).count();
        let after = inner.get(letters).map(|token| token.kind);
        let spaced = inner[..letters].iter().skip(1).any(|token| token.gap != Gap::None);
        if letters == 0 || inner.len() > limits::NAME_LENGTH || spaced || after.is_some_and(|k| k != Tok::Underscore) {
            return self.over_formula(Tok::Accent(accent), start, span);
        }
        let is_one =
            inner[..letters].iter().skip(1).all(|token| !token.kind.is_letter()) && are_scripts(&inner[letters..]);
        let font = if is_one && inner[0].kind.is_letter() { 0 } else { COVERS_MORE };
        self.output.insert(start + letters, Token { font, ..Token::new(Tok::Accent(accent), span, Gap::None) });
        self.widen(start, span);
        Ok(())
    }

    /// A bar becomes a function with brackets, since only the parser knows whether it conjugates.
    fn over_formula(&mut self, accent: Tok, start: usize, span: Span) -> Result<()> {
        let inner = &self.output[start..];
        let is_formula = accent == BAR
            && inner.iter().map(|token| token.kind.nesting()).sum::<isize>() == 0
            && inner.iter().all(|token| !token.kind.is_layout() && !token.kind.is_relation());
        let first = *inner.first().filter(|_| is_formula).ok_or_else(|| Problem::new(span, BadTex::AccentOnFormula))?;
        let [open, close] = [Tok::Open(b'('), Tok::Close(b'(')].map(|kind| Token::new(kind, span, Gap::None));
        self.output[start].space = 0;
        self.output.splice(start..start, [Token { kind: Tok::Function(Function::Overline), span, ..first }, open]);
        self.output.push(close);
        Ok(())
    }
}

fn are_scripts(mut tokens: &[Token]) -> bool {
    while let [Token { kind: Tok::Underscore | Tok::Caret, .. }, rest @ ..] = tokens
        && let Some(length) = argument_length(rest)
    {
        tokens = &rest[length..];
    }
    tokens.is_empty()
}
