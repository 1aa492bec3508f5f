//! Sums with dots, such as `x_1 x_1' + ... + x_N x_N'`.

use std::ops::Range;
use std::sync::Arc;

use super::problem::Malformed;
use super::readings::look_alike;
use super::token::{Gap, Tok, Token};
use super::{Expr, Parser, Problem, Result, Sum, Term, expression};
use crate::syntax::names::decorations;

/// How a term differs from one that has a number as its index. All ranges are of tokens.
struct Variation {
    /// Where the term with the number has it.
    places: Vec<Range<usize>>,
    /// What the other term has there.
    index: Range<usize>,
    /// The token after the other term.
    end: usize,
}

/// At the sign before the dots. The sum takes the place of the terms that lead up to them.
/// `starts` has the first token of each term.
pub(super) fn dotted_sum(parser: &mut Parser, terms: &mut Vec<Expr>, starts: &mut Vec<usize>) -> Result<()> {
    let (sign, dots) = (parser.peek(), parser.token(parser.at + 1).span);
    let dotted = |is_term_unread| Problem::new(dots, Malformed::Dots { is_term_unread });
    let unclear = || dotted(false);
    let unsigned = |start: usize| match parser.token(start).kind {
        kind @ (Tok::Plus | Tok::Minus) => (kind == sign).then_some(start + 1),
        _ => (sign == Tok::Plus).then_some(start),
    };
    let model = unsigned(starts[starts.len() - 1]).filter(|_| parser.ahead(2) == sign).ok_or_else(unclear)?..parser.at;
    let mut last = variation(parser, model.clone(), parser.at + 3).ok_or_else(unclear)?;
    let mut first = number_in(parser, last.places[0].clone()).ok_or_else(unclear)?;
    while let [.., earlier, _] = starts[..]
        && let Some(earlier) = unsigned(earlier).and_then(|start| variation(parser, model.clone(), start))
    {
        first = number_in(parser, earlier.index)
            .filter(|&n| n + 1 == first && earlier.places == last.places)
            .ok_or_else(unclear)?;
        terms.pop();
        starts.pop();
    }
    if let Some(next) = variation(parser, model.clone(), last.end + 1).filter(|_| parser.token(last.end).kind == sign)
        && let [before @ .., Token { kind: Tok::Minus, .. }, Token { kind: Tok::Digit(b'1'), .. }] =
            &parser.tokens[last.index.clone()]
        && next.places == last.places
        && are_alike(parser, before, &parser.tokens[next.index.clone()])
    {
        last = next;
    }
    // `a^2 + ... + a^{2k}` may go in steps of two.
    let is_multiple = matches!(&parser.tokens[last.index.clone()], [times, .., _] if times.kind.is_digit())
        && number_in(parser, last.index.clone()).is_none();
    if is_multiple && first > 1 {
        return Err(unclear());
    }
    let (start, index, tokens) =
        (parser.token(starts[starts.len() - 1]).span, format!("dots{}", parser.indices.len()), parser.tokens);
    let range = [Expr::new(Term::Integer(first), dots), parser.part(&tokens[last.index], parser.notation)?];
    parser.indices.push(index.clone());
    let body = parser.part(&with_index(parser, model, &last.places, &index), parser.notation);
    parser.indices.pop();
    parser.at = last.end;
    if expression::at_factor(parser) {
        return Err(unclear());
    }
    let body = body.map_err(|_| dotted(true))?;
    let sum = parser.expr(
        start,
        Term::Sum(Box::new(Sum {
            index,
            range: Some(Arc::new(range)),
            restrictions: Vec::new(),
            is_second: false,
            has_second: false,
            is_product: false,
            is_open: false,
            body,
        })),
    );
    terms.pop();
    terms.push(if sign == Tok::Minus { parser.expr(start, Term::Negate(Box::new(sum))) } else { sum });
    Ok(())
}

fn number_in(parser: &Parser, tokens: Range<usize>) -> Option<u32> {
    let digit = |token: &Token| if let Tok::Digit(digit) = token.kind { Some(digit as char) } else { None };
    parser.tokens[tokens].iter().map(digit).collect::<Option<String>>()?.parse::<u16>().ok().map(u32::from)
}

fn are_alike(parser: &Parser, a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| look_alike(parser.sources, a, b))
}

/// The script at this token. Without braces, only one letter belongs to it.
fn short_script(parser: &Parser, at: usize) -> Option<(Range<usize>, usize)> {
    if parser.token(at).kind.is_letter() { Some((at..at + 1, at + 1)) } else { decorations::script_tokens(parser, at) }
}

/// Compares the term that starts at `start` with the model, script by script.
fn variation(parser: &Parser, model: Range<usize>, start: usize) -> Option<Variation> {
    let (mut at, mut found, tokens) =
        (model.start, Variation { places: Vec::new(), index: 0..0, end: start }, parser.tokens);
    while at < model.end {
        look_alike(parser.sources, &tokens[at], tokens.get(found.end)?).then_some(())?;
        (at, found.end) = (at + 1, found.end + 1);
        if !matches!(tokens[at - 1].kind, Tok::Underscore | Tok::Caret) {
            continue;
        }
        let (Some((ours, next)), Some((theirs, end))) = (short_script(parser, at), short_script(parser, found.end))
        else {
            continue;
        };
        (at, found.end) = (next, end);
        if are_alike(parser, &tokens[ours.clone()], &tokens[theirs.clone()]) {
            continue;
        }
        let (place, index) = replaced_number(parser, ours, theirs)?;
        let is_same = |a: &Range<usize>, b: &Range<usize>| are_alike(parser, &tokens[a.clone()], &tokens[b.clone()]);
        found
            .places
            .first()
            .is_none_or(|first| is_same(first, &place) && is_same(&found.index, &index))
            .then_some(())?;
        found.places.push(place);
        found.index = index;
    }
    let next = parser.token(found.end).kind;
    let ends_term =
        matches!(next, Tok::End | Tok::Plus | Tok::Minus | Tok::Close(_) | Tok::Comma | Tok::Stop | Tok::Stray(';'))
            || matches!(
                next,
                Tok::NextBlock | Tok::NextRow | Tok::Bar(_) | Tok::Bars(_) | Tok::Norm(_) | Tok::Letter(_)
            )
            || next.is_relation();
    (ends_term && !found.places.is_empty()).then_some(found)
}

/// The number of one script that the other replaces, and what replaces it.
fn replaced_number(parser: &Parser, ours: Range<usize>, theirs: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    let (a, b) = (&parser.tokens[ours.clone()], &parser.tokens[theirs.clone()]);
    let is_digit = |at: usize| a.get(at).is_some_and(|token| token.kind.is_digit());
    (0..a.len()).filter(|&at| is_digit(at) && (at == 0 || !is_digit(at - 1))).find_map(|before| {
        let end = (before..).find(|&at| !is_digit(at))?;
        let rest = b.len().checked_sub(a.len() - end).filter(|&rest| rest > before)?;
        (are_alike(parser, &a[..before], &b[..before]) && are_alike(parser, &a[end..], &b[rest..]))
            .then(|| (ours.start + before..ours.start + end, theirs.start + before..theirs.start + rest))
    })
}

/// The tokens of the model, with the name of an index in those places.
fn with_index(parser: &Parser, model: Range<usize>, places: &[Range<usize>], index: &str) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), model.start);
    for place in places {
        let letters = index.bytes().map(|c| if c.is_ascii_digit() { Tok::Digit(c) } else { Tok::Letter(c) });
        let kinds = [Tok::Open(b'{')].into_iter().chain(letters).chain([Tok::Close(b'{')]);
        tokens.extend(&parser.tokens[at..place.start]);
        tokens.extend(kinds.map(|kind| Token::new(kind, parser.tokens[place.start].span, Gap::None)));
        at = place.end;
    }
    tokens.extend(&parser.tokens[at..model.end]);
    tokens
}
