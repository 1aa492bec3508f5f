//! What a wide space sets apart from a formula: a number, a label, or another equation. None may become a factor.

use super::latex::remark;
use super::problem::Ambiguous;
use super::token::{Gap, Tok, Token, WIDE};
use super::{Problem, Result};

/// The width of `~`.
const TIE: u8 = 6;
/// Tokens of a number or label, with its brackets.
const LONGEST_LABEL: usize = 10;

/// Refuses numbers and labels, and leaves a wide space only where a second equation may start, as in
/// `a = b \quad c = d`. The parser does not join across that. Outside a manuscript, `rows_part` equations too.
pub(super) fn settle(tokens: &mut [Token], rows_part: bool) -> Result<()> {
    if tokens.iter().all(|token| token.space == 0 && !token.kind.is_layout()) {
        return Ok(());
    }
    widths(tokens, WIDE).into_iter().zip(&mut *tokens).for_each(|(width, token)| token.space = width);
    (0..tokens.len()).try_for_each(|at| check_no_label(tokens, at))?;
    let clause = (0..tokens.len()).find(|&at| starts_clause(&tokens[at..])).unwrap_or(tokens.len());
    let (formula, clauses) = tokens.split_at_mut(clause);
    clauses.iter_mut().for_each(|token| token.space = token.space.min(WIDE - 1));
    let mut related = false;
    for row in formula.split_inclusive_mut(|token| token.kind == Tok::Row) {
        keep_between_relations(row, &mut related, rows_part);
    }
    Ok(())
}

/// The width of the space and layout before each token. `column` is that of an `&`.
pub(super) fn widths(tokens: &[Token], column: u8) -> Vec<u8> {
    let mut space = 0u8;
    let width = |token: &Token| {
        space = space.saturating_add(token.space);
        match token.kind {
            Tok::Column => space = column,
            Tok::Tilde => space = space.saturating_add(TIE),
            Tok::Row => space = 0,
            Tok::Label => {}
            _ => return std::mem::take(&mut space),
        }
        0
    };
    tokens.iter().map(width).collect()
}

pub(super) fn starts_clause(tokens: &[Token]) -> bool {
    starts_with_any(tokens, &["if", "where", "for"])
}

pub(super) fn starts_with_any(tokens: &[Token], words: &[&str]) -> bool {
    let spells = |word: &str| {
        let letters = tokens.iter().map(|token| token.kind).take(word.len());
        letters.eq(word.bytes().map(Tok::Letter))
            && tokens.get(word.len()).is_some_and(|next| next.gap != Gap::None || !next.kind.is_in_name())
    };
    tokens[0].gap != Gap::None && words.iter().copied().any(spells)
}

fn keep_between_relations(row: &mut [Token], related: &mut bool, rows_part: bool) {
    let mut depth = 0;
    let last_relation = row.iter().rposition(|token| {
        depth += token.kind.nesting();
        token.kind.is_relation() && depth >= 0
    });
    let first = row.iter().position(|token| !token.kind.is_layout());
    for at in 0..row.len() {
        let is_apart = match Some(at) == first {
            true => rows_part && !row[at].kind.is_operator(),
            // A minus with a space after it too stands between two terms.
            false => {
                row[at].space >= WIDE
                    && !(row[at].kind == Tok::Minus && row.get(at + 1).is_some_and(|next| next.space > 0))
            }
        };
        row[at].space =
            if is_apart && *related && Some(at) < last_relation { WIDE } else { row[at].space.min(WIDE - 1) };
        *related |= row[at].kind.is_relation();
    }
}

/// The `(3.1)` of `(3.1) \quad a = b`, and the `(c)` of `a = b && (c)`.
fn check_no_label(tokens: &[Token], at: usize) -> Result<()> {
    let Tok::Open(bracket @ (b'(' | b'[')) = tokens[at].kind else { return Ok(()) };
    let Some(length) = tokens[at..].iter().take(LONGEST_LABEL).position(|token| token.kind == Tok::Close(bracket))
    else {
        return Ok(());
    };
    let (inner, after) = (&tokens[at + 1..at + length], &tokens[at + length + 1..]);
    let before = tokens[..at].iter().rfind(|token| !token.kind.is_layout()).map(|token| token.kind);
    let next = after.iter().find(|token| !token.kind.is_layout() || token.kind == Tok::Row);
    let trails = tokens[at].space >= WIDE && before.is_some_and(|kind| !kind.is_operator());
    let leads = next.is_some_and(|next| next.space >= WIDE && !next.kind.is_operator());
    let span = tokens[at].span.to(tokens[at + length].span);
    if is_number(inner) && (trails || (leads && tokens[at].gap != Gap::None && !before.is_some_and(Tok::is_operator))) {
        return Err(Problem::new(span, Ambiguous::EquationNumber));
    }
    let is_word = (1..=3).contains(&inner.len()) && inner.iter().all(|token| matches!(token.kind, Tok::Letter(_)));
    let ends_row = next.is_none_or(|next| matches!(next.kind, Tok::Row | Tok::Stop | Tok::Comma));
    let starts_formula = before.is_none_or(|kind| matches!(kind, Tok::Colon | Tok::Quoted));
    // The brackets of `\E & [Q] \\ &= ...` and of `(A B) & C` are only cut by the alignment.
    let follows_equation = || tokens[..at].iter().any(|token| token.kind.is_relation());
    let is_label = leads && starts_formula && after[0].kind != Tok::Column;
    if is_word && (is_label || (trails && ends_row && follows_equation())) { Err(remark(span)) } else { Ok(()) }
}

/// Such as `3.1`, `2-3`, `2a` or `2'`.
pub(super) fn is_number(tokens: &[Token]) -> bool {
    let figures = match tokens {
        [figures @ .., Token { kind: Tok::Letter(_) | Tok::Prime, .. }] => figures,
        _ => tokens,
    };
    let is_figure = |token: &Token| matches!(token.kind, Tok::Digit(_) | Tok::Stop | Tok::Minus);
    [figures.first(), figures.last()].iter().all(|end| end.is_some_and(|end| end.kind.is_digit()))
        && figures.iter().all(is_figure)
}
