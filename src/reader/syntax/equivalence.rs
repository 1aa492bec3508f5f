//! `~` and `\sim` give a law, and `~` is also TeX's tie. Where something tends to a limit, they are a relation.

use itertools::Itertools;

use super::Rate;
use super::assertions::RELATION_WORDS;
use super::spacing::starts_with_any;
use super::token::{Tok, Token};

/// Marks each `\sim` that an arrow follows, and a `~` in a statement that has an `as` and no other relation.
pub(super) fn mark(tokens: &mut [Token], is_typeset: bool) {
    if !tokens.iter().any(|token| matches!(token.kind, Tok::Tilde | Tok::Follows)) {
        return;
    }
    let Some(arrow) = tokens.iter().rposition(|token| token.kind == Tok::Arrow) else { return };
    let starts = |at: usize, words: &[&str]| starts_with_any(&tokens[at..], words);
    let has_as = (0..arrow).any(|at| starts(at, &["as"]));
    let mut depth = 0;
    let outside = (0..arrow).filter(|&at| {
        depth += tokens[at].kind.nesting();
        depth == 0
    });
    let outside = outside.take_while(|&at| !starts(at, &["as", "if", "where"])).collect_vec();
    let of_kind = |kind: Tok| outside.iter().copied().filter(|&at| tokens[at].kind == kind).collect_vec();
    let (mut signs, ties) = (of_kind(Tok::Follows), of_kind(Tok::Tilde));
    let is_relation = |&at: &usize| tokens[at].kind.is_relation() || starts(at, &RELATION_WORDS.map(|word| word.0));
    if has_as && !is_typeset && signs.is_empty() && !outside.iter().any(is_relation) {
        signs = ties;
    }
    // A law in a remark is followed by the arrow of another relation.
    if has_as || (is_typeset && !outside.iter().any(is_relation)) {
        signs.into_iter().for_each(|at| tokens[at].kind = Tok::Rate(Rate::Equivalent));
    }
}
