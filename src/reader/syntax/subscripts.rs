//! Subscripts that choose an entry or a member, and conditions on them.

use std::ops::Range;

use itertools::Itertools;

use super::conventions::Star;
use super::names::{counted_memberships, family_key, key, memberships, without_fonts};
use super::parser::Entries;
use super::problem::{Ambiguous, Malformed};
use super::token::{Tok, UNEQUAL};
use super::vocabulary::UPRIGHT;
use super::{Entry, Expr, Parser, Problem, Restriction, Result, Span, Subscript, Term, counts, marks, names};
use crate::notation::GREEK;
use crate::syntax::names::decorations;

/// Two subscripts with no comma between them have at most this many characters.
const LONGEST_PAIR: usize = 16;

/// Whether it is one Latin or Greek letter.
pub(super) fn is_letter(text: &str) -> bool {
    matches!(text.as_bytes(), [c] if c.is_ascii_alphabetic()) || GREEK.iter().any(|letter| letter.0 == text)
}

/// The one subscript that this text is.
pub(super) fn subscript(parser: &Parser, text: &str) -> Option<Subscript> {
    let (text, key) = (&*without_fonts(text), key(&without_fonts(text)));
    if text.bytes().all(|c| c.is_ascii_digit()) {
        return text.parse().ok().map(Subscript::Number);
    } else if parser.indices.contains(&key) {
        return Some(Subscript::Index(key));
    } else if names::is_local(parser, &key) || (parser.names.is_random_index(&key) && !key.ends_with('_')) {
        return Some(Subscript::Variable(key));
    } else if names::declares(parser, &key) {
        return None;
    }
    let mut members = memberships(text).chain(counted_memberships(text));
    if let Some(member) = members.find(|member| parser.names.is_random_index(&member.family)) {
        let at = subscript(parser, member.index).or_else(|| counts::count(parser, member.index))?;
        return Some(Subscript::Member(member.family, Box::new(at)));
    }
    let is_free = is_letter(text) && !matches!(text, "E" | "I") && !names::declares(parser, &family_key(text));
    is_free.then_some(Subscript::Index(key))
}

/// The one or two subscripts of `x_i`, `A_{ij}` and `A_{1,:}`. In `A_{12}`, the digits are one number.
pub(super) fn subscripts(parser: &Parser, text: &str) -> Option<Vec<Option<Subscript>>> {
    // `w_{t+1}` and `A_{nn}` are rather names that were not declared. Digits before a letter are a row.
    let shifted = |text: &str| {
        counts::count(parser, text).filter(|at| text.contains(['+', '-']) && counts::has_bound_index(parser, at))
    };
    let single = |text: &str| subscript(parser, text).or_else(|| shifted(text));
    let side = |text: &str| if text == ":" { Some(None) } else { single(text).map(Some) };
    let pair = |(row, col): (&str, &str)| Some(vec![side(row)?, side(col)?]);
    if let Some(only) = single(text) {
        return Some(vec![Some(only)]);
    } else if let Some(parts) = text.split_once(',') {
        return pair(parts);
    } else if is_letter(text) || text.len() > LONGEST_PAIR || text.contains(['+', '-']) {
        return None;
    }
    (1..text.len()).filter_map(|at| pair(text.split_at_checked(at)?)).exactly_one().ok()
}

/// Upright letters in a subscript are a label, and no indices.
pub(super) fn has_label(parser: &Parser, tokens: Range<usize>) -> bool {
    tokens.map(|at| parser.token(at)).any(|token| token.kind.is_letter() && token.font == UPRIGHT)
}

/// At the `_` after a factor.
pub(super) fn entry_of(parser: &mut Parser, of: Expr, start: Span) -> Result<Expr> {
    let first = parser.at + 1;
    // Without braces, the letters after the first may be the next factor.
    let letter = parser.token(first).kind.is_letter().then_some((first..first + 1, first + 1));
    let scripts = decorations::script_tokens(parser, first)
        .into_iter()
        .chain(letter)
        .filter(|_| parser.entries != Entries::Never);
    let is_enclosed = parser.token(parser.at - 1).kind == Tok::Close(b'(');
    let subscripts = |text: String| {
        let count = |text| match text {
            ":" => Some(None),
            _ => subscript(parser, text).or_else(|| counts::count(parser, text)).map(Some),
        };
        self::subscripts(parser, &text)
            .or_else(|| text.splitn(2, ',').map(count).collect::<Option<_>>().filter(|_| is_enclosed))
    };
    let found = scripts
        .filter(|(inner, _)| !has_label(parser, inner.clone()))
        .find_map(|(inner, end)| Some((subscripts(decorations::ascii(parser, inner)?)?, end)));
    let (subscripts, end) = found.ok_or_else(|| Problem::new(parser.here(), Malformed::StraySubscript))?;
    parser.at = end;
    Ok(entry(parser, of, subscripts, start))
}

pub(super) fn entry(parser: &mut Parser, of: Expr, subscripts: Vec<Option<Subscript>>, start: Span) -> Expr {
    subscripts.iter().flatten().for_each(|subscript| note_subscript(parser, subscript));
    parser.expr(start, Term::Entry(Box::new(Entry { of, subscripts, is_bare: true, has_doubtful_mark: false })))
}

/// `A^T_{ij}` and `A_{ij}^{-1}` print both scripts on `A`. This is called before a mark is read.
pub(super) fn check_mark_on_entry(parser: &Parser, base: &mut Expr) -> Result<()> {
    let Term::Entry(entry) = &mut base.term else { return Ok(()) };
    if !entry.is_bare || entry.subscripts.len() < 2 {
        return Ok(());
    }
    let was_first = parser.here().start < parser.token(parser.at - 1).span.start;
    let script = match parser.peek() {
        Tok::Caret => {
            decorations::script_tokens(parser, parser.at + 1).map_or(&[][..], |script| &parser.tokens[script.0])
        }
        Tok::Prime | Tok::Top | Tok::Dagger => &parser.tokens[parser.at..=parser.at],
        _ => return Ok(()),
    };
    // The conjugate of an entry is the entry of the conjugate.
    if matches!(script, [star] if star.kind == Tok::Star) && parser.notation.star == Some(Star::Conjugate) {
        return Ok(());
    }
    let is_entry = entry.subscripts.iter().all(Option::is_some);
    let is_transposed = script.iter().any(|&token| {
        matches!(token.kind, Tok::Prime | Tok::Top | Tok::Dagger | Tok::Star) || marks::is_transposing_t(parser, token)
    });
    if (is_entry && is_transposed) || (was_first && !is_entry) {
        return Err(Problem::new(base.span.to(parser.here()), Ambiguous::MarkOnEntry));
    }
    entry.has_doubtful_mark = is_entry && (was_first || !script.iter().all(|token| token.kind.is_in_name()));
    Ok(())
}

pub(super) fn note_subscript(parser: &mut Parser, subscript: &Subscript) {
    match subscript {
        Subscript::Index(index) => note_free(parser, index),
        Subscript::Member(_, inner) => note_subscript(parser, inner),
        Subscript::Count(terms, _) => {
            for (_, name) in terms {
                note_free(parser, name);
                counts::note_counted(parser, name);
            }
        }
        Subscript::Number(_) | Subscript::Variable(_) => {}
    }
}

pub(super) fn note_free(parser: &mut Parser, index: &str) {
    if !parser.has_free(index) && parser.indices.iter().all(|bound| bound != index) {
        parser.free.push(index.into());
    }
}

/// The index or number that stands alone at this token, and the token after it.
pub(super) fn index_at(parser: &Parser, at: usize) -> Option<(Subscript, usize)> {
    let (text, end) = match parser.token(at).kind {
        Tok::Digit(_) => decorations::script_tokens(parser, at)
            .and_then(|(digits, end)| Some((decorations::ascii(parser, digits)?, end)))?,
        kind if kind.is_letter() => names::run_at(parser, at).ok().map(|run| (run.text.clone(), run.end()))?,
        _ => return None,
    };
    Some((subscript(parser, &text)?, end))
}

/// Reads `j != i`, or the like with another relation, if that stands here.
pub(super) fn restriction(parser: &mut Parser) -> Option<Restriction> {
    let (start, (left, sign)) = (parser.here(), index_at(parser, parser.at)?);
    let relation = match parser.token(sign).kind {
        Tok::Relation(relation) => Some(relation),
        kind => (kind == UNEQUAL).then_some(None)?,
    };
    let (right, end) = index_at(parser, sign + 1)?;
    if matches!((&left, &right), (Subscript::Number(_), Subscript::Number(_))) {
        return None;
    }
    parser.at = end;
    [&left, &right].into_iter().for_each(|side| note_subscript(parser, side));
    Some(Restriction { left, relation, right, span: parser.since(start) })
}
