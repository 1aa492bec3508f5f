//! Tells a `\neq` that is a link of a chain of equations from one that may be a condition.

use super::Reader;
use crate::syntax::Relation;
use crate::syntax::token::{Gap, Tok, Token, WIDE};
use crate::syntax::vocabulary::{Command, UPRIGHT, Wrap};

/// Tokens of a side that are looked at.
const LONGEST_SIDE: usize = 1000;

/// Whether the tokens come to an `=` outside all brackets, with nothing before it that could part two statements.
fn reaches_equality(kinds: impl Iterator<Item = Option<Tok>>) -> bool {
    let mut depth = 0;
    for kind in kinds.take(LONGEST_SIDE) {
        match kind {
            Some(Tok::Relation(Relation::Equal)) if depth == 0 => return true,
            None | Some(Tok::Comma | Tok::Stray(_) | Tok::Tilde | Tok::Row | Tok::Column) if depth == 0 => break,
            kind => depth += kind.map_or(0, Tok::nesting),
        }
    }
    false
}

impl Reader<'_> {
    pub(super) fn is_in_chain(&self) -> bool {
        let side = &self.output[..self.output.iter().rposition(|token| !token.kind.is_layout()).map_or(0, |at| at + 1)];
        let before = side.iter().enumerate().rev().map(|(at, token)| {
            let is_word = ["if", "for", "where", "and"].iter().any(|word| starts_with(&side[at..], word));
            (token.kind.is_operator() || (token.space < WIDE && !is_word)).then_some(token.kind)
        });
        let after = self.rest.iter().map(|token| match self.meaning(token.kind)? {
            Command::Token(kind) => Some(kind),
            Command::Wrap(wrap) if wrap != Wrap::Font(UPRIGHT) => Some(Tok::Times),
            Command::Size(_) => Some(Tok::Times),
            _ => None,
        });
        let is_first = || side.len() < LONGEST_SIDE && side.iter().all(|token| !token.kind.is_relation());
        self.is_typeset
            && self.groups.is_empty()
            && self.depth == 0
            && (reaches_equality(before) || (is_first() && reaches_equality(after)))
    }
}

fn starts_with(tokens: &[Token], word: &str) -> bool {
    tokens[0].gap != Gap::None
        && tokens.iter().map(|token| token.kind).take(word.len()).eq(word.bytes().map(Tok::Letter))
}
