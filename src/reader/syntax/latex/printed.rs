//! A typeset formula means what TeX prints. Where its source suggests another value, it is refused.

use super::Reader;
use super::groups::Group;
use crate::syntax::lexer::command_at;
use crate::syntax::problem::{Ambiguous, BadTex};
use crate::syntax::token::{Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::{self, Command};
use crate::syntax::{Problem, Result, Sources, Span, limits};

/// Without braces, a script, a root and each part of a fraction are one token.
pub(super) fn check_arguments(sources: &Sources, tokens: &mut [Token]) -> Result<()> {
    for at in 0..tokens.len() {
        let kind = match tokens[at].kind {
            Tok::Command(start) => match vocabulary::command(command_at(sources, start)) {
                Some(Command::Token(kind @ (Tok::Root | Tok::Fraction | Tok::Binomial))) => kind,
                _ => continue,
            },
            Tok::Caret if sources.text(tokens[at].span) == "**" => {
                return Err(Problem::new(tokens[at].span, Ambiguous::DoubleStar));
            }
            kind @ (Tok::Caret | Tok::Underscore) => kind,
            _ => continue,
        };
        let numerator = argument_length(tokens[at + 1..].iter().take(limits::RUN_LENGTH));
        let last = at + 1 + numerator.filter(|_| kind.has_two_parts()).unwrap_or(0);
        let joined =
            |at: usize| tokens.get(at).filter(|token| token.gap == Gap::None).map_or(Tok::End, |token| token.kind);
        let Some(argument) = tokens.get(last) else { continue };
        let goes_on = match argument.kind {
            Tok::Digit(_) => {
                joined(last + 1).is_digit() || (joined(last + 1) == Tok::Stop && joined(last + 2).is_digit())
            }
            Tok::Minus => kind == Tok::Caret,
            Tok::Open(b'(' | b'[') => kind != Tok::Root,
            _ => false,
        };
        if goes_on || (kind.has_two_parts() && matches!(tokens[at + 1].kind, Tok::Open(b'('))) {
            let span = tokens[at].span.to(tokens.get(last + 1).unwrap_or(argument).span);
            return Err(Problem::new(span, Ambiguous::UnbracedArgument));
        }
        if argument.kind.is_letter() && kind != Tok::Root && joined(last + 1).is_letter() {
            tokens[last + 1].gap = Gap::Edge;
        }
    }
    Ok(())
}

/// How many factors stand side by side, outside all brackets and bars.
fn factors(mut tokens: &[Token]) -> usize {
    let (mut count, mut depth, mut in_bars, mut before) = (0, 0, false, Tok::End);
    while let Some(token) = tokens.split_off_first() {
        let is_bar = matches!(token.kind, Tok::Bar(_) | Tok::Bars(_) | Tok::Norm(_));
        let starts = match token.kind {
            Tok::Digit(_) => !matches!(before, Tok::Digit(_) | Tok::Stop),
            Tok::Fraction | Tok::Binomial | Tok::Root | Tok::Ones | Tok::ImaginaryUnit | Tok::Open(_) => true,
            kind => kind.is_letter() || is_bar || (kind == Tok::Minus && before == Tok::End),
        };
        count += usize::from(starts && depth == 0 && !in_bars);
        (depth, in_bars, before) = (depth + token.kind.nesting(), in_bars ^ (is_bar && depth == 0), token.kind);
        let arguments = match token.kind {
            Tok::Fraction | Tok::Binomial => 2,
            Tok::Caret | Tok::Underscore | Tok::Root => 1,
            _ => 0,
        };
        (0..arguments).for_each(|_| tokens = &tokens[argument_length(tokens).unwrap_or(0)..]);
    }
    count
}

impl Reader<'_> {
    /// Plain braces are not printed, so they may group only what would be grouped without them.
    pub(super) fn check_unprinted(
        &self,
        group: &Group,
        span: Span,
        several_terms: bool,
        is_argument: bool,
    ) -> Result<()> {
        let (before, inner) = (&self.output[..group.start], &self.output[group.start + 1..]);
        let previous = before.iter().rfind(|token| !token.kind.is_layout()).map_or(Tok::End, |token| token.kind);
        let starts_term =
            matches!(previous, Tok::End | Tok::Plus | Tok::Open(_) | Tok::Comma | Tok::NextBlock | Tok::NextRow)
                || previous.is_relation();
        let is_raised = matches!(self.peek(), Tok::Caret | Tok::Prime | Tok::Bang);
        let joins_digits = (previous.is_digit() && inner[0].kind.is_digit())
            || (inner[inner.len() - 1].kind.is_digit() && self.peek().is_digit());
        let groups = match several_terms {
            true => !(starts_term && self.at_end_of_term()),
            false => !is_argument && (is_raised || previous == Tok::Slash) && factors(inner) > 1,
        };
        match groups || (joins_digits && !is_argument) {
            true => Err(Problem::new(span, Ambiguous::UnprintedBraces)),
            false => Ok(()),
        }
    }

    /// `\mathchoice` has a formula for each size of type. They may differ in their looks alone.
    pub(super) fn choice(&mut self, span: Span) -> Result<()> {
        let mut kinds = Vec::new();
        let start = self.rest;
        for _ in 0..4 {
            let tokens = self.argument(span)?;
            if tokens
                .iter()
                .any(|token| matches!(token.kind, Tok::Command(at) if command_at(self.sources, at) == "mathchoice"))
            {
                return Err(Problem::new(span, BadTex::NestedChoice));
            }
            let tokens = super::translate(self.sources, tokens.to_vec())?;
            let unsided = |kind| match kind {
                Tok::Bar(_) => Tok::Stray('|'),
                Tok::Norm(_) => Tok::Stray('‖'),
                kind => kind,
            };
            kinds.push(tokens.into_iter().map(|token| unsided(token.kind)).collect::<Vec<_>>());
        }
        if kinds.iter().any(|other| *other != kinds[0]) {
            return Err(Problem::new(span, Ambiguous::SizeOfType));
        }
        let after = std::mem::replace(&mut self.rest, start);
        self.rest = self.argument(span)?;
        while let Some(token) = self.next() {
            self.token(token)?;
        }
        self.rest = after;
        Ok(())
    }
}
