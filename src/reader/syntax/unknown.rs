//! Finds all the unknown names and commands of a formula, so that one error lists them.

use super::lexer::command_at;
use super::problem::Cause;
use super::token::{Gap, Tok};
use super::{Expr, Parser, Problem, Result, Term, expression, limits, names};
use crate::syntax::names::split;

pub(super) fn listing_unknown<'a, T>(parser: &mut Parser<'a>, read: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let start = parser.at;
    parser.attempt(read).map_err(|mut problem| {
        if problem.cause.is_unknown() {
            list_unknown(parser, &mut problem, start, read);
        }
        problem
    })
}

/// Reads again from `start`, past all that is unknown. The tree of that reading is thrown away.
pub(super) fn list_unknown<'a, T>(
    parser: &mut Parser<'a>,
    first: &mut Problem,
    start: usize,
    read: fn(&mut Parser<'a>) -> Result<T>,
) {
    (parser.at, parser.unknown) = (start, Some(Vec::new()));
    parser.attempt(read).ok();
    let all = parser.unknown.take().unwrap_or_default();
    if let [_, others @ ..] = &all[..]
        && !others.is_empty()
    {
        first.cause = Cause::SeveralUnknown { first: Box::new(first.cause.clone()), others: others.to_vec() };
    }
}

/// While they are listed, passes over an unknown name or command with its scripts and arguments.
pub(super) fn past_unknown(parser: &mut Parser, problem: Box<Problem>) -> Result<Expr> {
    let start = parser.here();
    let (name, end) = match parser.peek() {
        _ if parser.unknown.is_none() || !problem.cause.is_unknown() => return Err(problem),
        Tok::Command(name) => (format!("\\{:.60}", command_at(parser.sources, name)), parser.at + 1),
        _ => names::run(parser).map(|run| (split::unknown_part(parser, &run), run.end()))?,
    };
    let listed = parser.unknown.get_or_insert_default();
    if listed.len() == limits::UNKNOWN_NAMES {
        return Err(problem);
    } else if !listed.contains(&name) {
        listed.push(name);
    }
    parser.at = end;
    while parser.eat(Tok::Underscore) || parser.eat(Tok::Caret) {
        parser.at = parser.end_of_group(parser.at).unwrap_or(parser.at + 1).min(parser.tokens.len());
    }
    if let Some(end) = parser.end_of_group(parser.at).filter(|_| parser.gap(0) != Gap::Space) {
        parser.attempt(|parser| parser.bracketed(|parser| parser.list(expression::expression))).ok();
        parser.at = end;
    }
    Ok(parser.expr(start, Term::Integer(1)))
}
