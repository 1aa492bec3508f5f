//! Matrices that are written out in blocks, and those that are known by their size alone.

use std::ops::Range;

use itertools::Itertools;

use super::problem::{Ambiguous, Malformed, Wanted};
use super::token::{Gap, Tok};
use super::{Expr, Joint, Parser, Problem, Result, Span, Term, averages, expression, limits};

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
        false => expression::expression(parser).map(|block| vec![block.joined_by(Joint::Comma)]),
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
    let first = parser.at + 1;
    let size = match cross(parser) {
        None => size(parser)?,
        Some(cross) => {
            let [rows, _] = shape(parser, cross)?;
            let spelling = |tokens: Range<usize>| {
                parser.tokens[tokens].iter().map(|token| token.kind).filter(|kind| kind.nesting() == 0).collect_vec()
            };
            if spelling(first..cross) != spelling(cross + 1..parser.at) {
                return Err(Problem::new(parser.since(parser.token(first).span), Ambiguous::SizeOrShape));
            }
            Some(Box::new(rows))
        }
    };
    Ok(parser.expr(start, Term::Identity(size)))
}

/// What follows `ones`.
pub(super) fn ones(parser: &mut Parser, start: Span) -> Result<Expr> {
    let (is_shape, size) = (cross(parser).is_some(), size(parser)?);
    match size {
        Some(size) if is_shape => Err(Problem::new(size.span, Ambiguous::SizeOrShape)),
        size => Ok(parser.expr(start, Term::Ones(size))),
    }
}

/// At the subscript of a `0`, which ends before `end`. All but a shape in declared names is left to the context.
pub(super) fn zero(parser: &mut Parser, start: Span, end: usize) -> Expr {
    let shape = cross(parser).filter(|_| parser.unknown.is_none());
    let shape = shape.and_then(|cross| parser.attempt(|parser| self::shape(parser, cross)).ok());
    parser.at = end;
    parser.expr(start, Term::Zero(shape.map(Box::new)))
}

/// Where the subscript that starts here has a `\times`.
fn cross(parser: &Parser) -> Option<usize> {
    (parser.peek() == Tok::Underscore).then_some(())?;
    let end = parser.end_of_group_within(parser.at + 1, limits::RUN_LENGTH)?;
    (parser.at..end).find(|&at| parser.token(at).kind == Tok::Times && !expression::is_dot(parser, at))
}

/// The two sides of a subscript, or of the brackets in it that hold its `\times`.
fn shape(parser: &mut Parser, cross: usize) -> Result<[Expr; 2]> {
    parser.eat(Tok::Underscore);
    parser.nested(|parser| {
        parser.bracketed(|parser| {
            if parser.end_of_group(parser.at).is_some_and(|end| end > cross) {
                return shape(parser, cross);
            }
            let tokens = parser.tokens;
            parser.tokens = &tokens[..cross];
            let rows = expression::expression(parser);
            parser.tokens = tokens;
            let rows = rows?;
            parser.expect(Tok::Times, Wanted::Text("\\times"))?;
            Ok([rows, expression::expression(parser)?])
        })
    })
}

/// That of the subscript here, if there is one. `_{nn}` is more likely a shape than a square.
fn size(parser: &mut Parser) -> Result<Option<Box<Expr>>> {
    if !parser.eat(Tok::Underscore) {
        return Ok(None);
    }
    let size = parser.nested(expression::script)?;
    if let Term::Product(factors) = &size.term
        && let [Expr { term: Term::Name(rows), .. }, Expr { term: Term::Name(cols), print, .. }] = &factors[..]
        && rows == cols
        && !print.joint.is_sign()
    {
        return Err(Problem::new(size.span, Ambiguous::SizeOrShape));
    }
    Ok(Some(Box::new(size)))
}
