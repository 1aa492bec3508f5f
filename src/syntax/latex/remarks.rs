//! Words that stand apart from a formula, after `\quad` or `&`, and must not be read as its factors.

use super::Reader;
use crate::syntax::lexer::command_at;
use crate::syntax::token::{Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::lists;
use crate::syntax::{Problem, Result, Span};

/// Tokens of a remark that are looked at.
const LONGEST: usize = 200;

pub(in crate::syntax) fn remark(span: Span) -> Box<Problem> {
    Problem::new(span, "this is ambiguous: a remark, or a part of the formula")
        .hint("a remark in \\tag*{...} is passed over, and a condition follows \\text{if }")
}

impl Reader<'_> {
    /// A row may end in a remark such as `\text{by symmetry}`. It could hold a condition, so it is not skipped.
    pub(super) fn refuse_remark(&self) -> Result<()> {
        let last = self.output.iter().rev().take(LONGEST).find(|token| token.kind != Tok::Column);
        if last.is_none_or(|last| last.kind.is_operator() || last.kind == Tok::Row) {
            return Ok(());
        }
        self.words().map(remark).map_or(Ok(()), Err)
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
