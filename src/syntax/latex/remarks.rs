//! What stands apart from a formula, after `\quad` or `&`, and must not be read as one of its factors.

use super::Reader;
use crate::syntax::lexer::command_at;
use crate::syntax::token::{Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::{self, Command, lists};
use crate::syntax::{Problem, Result, Span};

/// Tokens of a remark that are looked at.
const LONGEST: usize = 200;

/// The span of tokens that are one pair of round brackets.
fn bracketed(tokens: &[Token]) -> Option<Span> {
    match tokens {
        [open, _, .., close] if open.kind == Tok::Open(b'(') && close.kind == Tok::Close(b'(') => {
            Some(open.span.to(close.span))
        }
        _ => None,
    }
}

impl Reader<'_> {
    /// The `(3.1)` of `(3.1) \quad a = b` is the number of an equation.
    pub(super) fn refuse_aside(&self) -> Result<()> {
        let is_figure = |token: &&Token| matches!(token.kind, Tok::Digit(_) | Tok::Stop);
        let after = self.rest.get(..self.rest.iter().skip(1).take_while(is_figure).count() + 2).and_then(bracketed);
        let figures = self.output.iter().rev().skip(1).take(16).take_while(is_figure).count();
        let start = self.output.len().saturating_sub(figures + 2);
        let is_operand = |at: usize| self.last_before(at).is_some_and(Tok::is_operator);
        let before =
            bracketed(&self.output[start..]).filter(|_| self.output[start].gap == Gap::Space && !is_operand(start));
        match before.or(after.filter(|_| !is_operand(self.output.len()))) {
            Some(span) => Err(Problem::new(span, "this is ambiguous: the number of an equation, or a factor")
                .hint("leave it out, or write it with \\tag")),
            None => self.refuse_remark(),
        }
    }

    /// A row may end in a remark such as `(a)` or `\text{by symmetry}`. It could hold a condition, so it is not skipped.
    fn refuse_remark(&self) -> Result<()> {
        if self.last_before(self.output.len()).is_none_or(|last| last.is_operator() || last == Tok::Row) {
            return Ok(());
        }
        match self.letter_in_brackets().or_else(|| self.words()) {
            Some(span) => Err(Problem::new(span, "this is ambiguous: a remark, or a part of the formula")
                .hint("a remark in \\tag*{...} is passed over, and a condition follows \\text{if }")),
            None => Ok(()),
        }
    }

    fn last_before(&self, at: usize) -> Option<Tok> {
        self.output[..at].iter().rev().take(LONGEST).map(|token| token.kind).find(|&kind| kind != Tok::Column)
    }

    fn letter_in_brackets(&self) -> Option<Span> {
        let length = self.rest.iter().skip(1).take(3).take_while(|token| matches!(token.kind, Tok::Letter(_))).count();
        let (remark, after) = self.rest.split_at_checked(length + 2)?;
        let ends_row = match after.first().map(|token| token.kind) {
            None | Some(Tok::Row | Tok::Stop | Tok::Comma) => true,
            Some(Tok::Command(start)) => matches!(
                vocabulary::command(command_at(self.sources, start)),
                Some(Command::Environment | Command::Label | Command::Layout(_) | Command::Space)
            ),
            Some(_) => false,
        };
        bracketed(remark).filter(|_| ends_row)
    }

    /// Text that starts with a bracket or has several words, and is no clause.
    fn words(&self) -> Option<Span> {
        let text = &self.rest[usize::from(self.peek() == Tok::Open(b'('))..];
        let [command @ Token { kind: Tok::Command(start), .. }, rest @ ..] = text else { return None };
        lists("text textrm textit textnormal mbox", command_at(self.sources, *start)).then_some(())?;
        let [_, inner @ .., close] = &rest[..argument_length(rest.iter().take(LONGEST))?] else { return None };
        let first = inner.chunk_by(|_, next| next.gap == Gap::None).next()?;
        let is_clause = lists("if where for and", self.sources.text(first[0].span.to(first[first.len() - 1].span)));
        let is_prose = first[0].kind == Tok::Open(b'(') || first.len() < inner.len();
        (is_prose && !is_clause).then(|| command.span.to(close.span))
    }
}
