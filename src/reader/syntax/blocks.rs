//! Matrices that are written out in blocks, and those that are known by their size alone.

use itertools::Itertools;

use super::problem::{Ambiguous, Malformed};
use super::token::{Gap, Tok};
use super::{Expr, Parser, Problem, Result, Span, Term, averages, expression};

/// At a `[`, which without a comma is a bracket like any other.
pub(super) fn list_or_group(parser: &mut Parser) -> Result<Expr> {
    let (start, first) = (parser.here(), parser.at);
    if is_row_at(parser, first + 1) {
        let row = |parser: &mut Parser| match is_row_at(parser, parser.at) {
            true => parser.bracketed(|parser| parted(parser, Tok::Comma, expression::expression)),
            false => Err(Problem::new(parser.here(), Malformed::UnevenRows)),
        };
        let rows = parser.bracketed(|parser| parted(parser, Tok::Comma, row))?;
        return blocks(parser, rows, start);
    }
    let block = |parser: &mut Parser| match is_row_at(parser, parser.at) {
        true => Err(Problem::new(parser.here(), Malformed::UnevenRows)),
        false => expression::expression(parser).map(|block| vec![block]),
    };
    let rows = parser.bracketed(|parser| parted(parser, Tok::Comma, block))?;
    let follows_name = first > 0 && parser.token(first - 1).kind.is_in_name() && parser.token(first).gap == Gap::None;
    if follows_name && rows.len() == 2 && rows.iter().all(|row| matches!(row[0].term, Term::Integer(1..))) {
        return Err(Problem::new(parser.since(start), Ambiguous::EntryOrColumn));
    }
    blocks(parser, rows, start)
}

/// Whether a whole item of a list starts here that is a list itself.
fn is_row_at(parser: &Parser, at: usize) -> bool {
    parser.token(at).kind == Tok::Open(b'[')
        && parser.end_of_group(at).is_some_and(|end| matches!(parser.token(end).kind, Tok::Comma | Tok::Close(b'[')))
        && !averages::outermost(parser, at, |kind| kind == Tok::Comma).is_empty()
}

/// At a `pmatrix` or its kin.
pub(super) fn matrix(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    let row = |parser: &mut Parser| parted(parser, Tok::NextBlock, expression::expression);
    let rows = parser.bracketed(|parser| parted(parser, Tok::NextRow, row))?;
    blocks(parser, rows, start)
}

fn parted<'a, T>(
    parser: &mut Parser<'a>,
    mark: Tok,
    mut read: impl FnMut(&mut Parser<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = vec![read(parser)?];
    while parser.eat(mark) {
        items.push(read(parser)?);
    }
    Ok(items)
}

fn blocks(parser: &Parser, mut rows: Vec<Vec<Expr>>, start: Span) -> Result<Expr> {
    match rows.iter().map(Vec::len).all_equal_value() {
        Ok(1) if rows.len() == 1 => Ok(expression::closed(parser, start, rows.swap_remove(0).swap_remove(0))),
        Ok(_) => Ok(parser.expr(start, Term::Blocks(rows))),
        Err(_) => Err(Problem::new(parser.since(start), Malformed::UnevenRows)),
    }
}

/// What follows `I`: the subscript of `I_n`, `I_{m n}` or `I_{n \times n}`, if any.
pub(super) fn identity(parser: &mut Parser, start: Span) -> Result<Expr> {
    let Some((size, has_times)) = size_subscript(parser)? else { return Ok(parser.expr(start, Term::Identity(None))) };
    let text = |factor: &Expr| parser.sources.text(factor.span);
    let size = match size.term {
        Term::Product(mut sides) if sides.len() == 2 && text(&sides[0]) == text(&sides[1]) => sides.swap_remove(0),
        Term::Product(sides) if has_times && !sides.iter().any(|side| matches!(side.term, Term::Integer(_))) => {
            return Err(Problem::new(size.span, Ambiguous::SizeOrShape));
        }
        _ => size,
    };
    Ok(parser.expr(start, Term::Identity(Some(Box::new(size)))))
}

/// What follows `ones`.
pub(super) fn ones(parser: &mut Parser, start: Span) -> Result<Expr> {
    match size_subscript(parser)? {
        Some((size, true)) => Err(Problem::new(size.span, Ambiguous::SizeOrShape)),
        size => Ok(parser.expr(start, Term::Ones(size.map(|size| Box::new(size.0))))),
    }
}

/// The size, and whether it has a `\times`, as a shape would.
fn size_subscript(parser: &mut Parser) -> Result<Option<(Expr, bool)>> {
    if !parser.eat(Tok::Underscore) {
        return Ok(None);
    }
    let (first, size) = (parser.at, parser.nested(expression::script)?);
    Ok(Some((size, parser.tokens[first..parser.at].iter().any(|token| token.kind == Tok::Times))))
}
