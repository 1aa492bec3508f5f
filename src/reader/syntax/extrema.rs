//! Minima, minimisers and the solutions of equations.

use super::names::Piece;
use super::problem::{Cause, Hint, Malformed, Wanted};
use super::token::Tok;
use super::vocabulary::BLACKBOARD;
use super::{Call, Expr, Function, Parser, Problem, Reach, Relation, Result, Span, Term, calls, expression, names};
use crate::syntax::names::{decorations, functions};

impl Function {
    pub(super) fn is_extremum(self) -> bool {
        matches!(self, Self::Minimum | Self::Maximum | Self::Argmin | Self::Argmax)
    }
}

/// The `min` or `max` that starts there, and the token after it.
pub(super) fn extremum_at(parser: &Parser, at: usize) -> Option<(Function, usize)> {
    let found = match parser.token(at).kind {
        Tok::Function(function) => (function, at + 1),
        Tok::Letter(_) => {
            let run = names::run_at(parser, at).ok().filter(|_| !names::is_readable_at(parser, at))?;
            let word = run.text.split('_').next()?;
            let (Piece::Function(function), end) = functions::word_between(parser, word, at, at + word.len())? else {
                return None;
            };
            (function, end)
        }
        _ => return None,
    };
    matches!(found.0, Function::Minimum | Function::Maximum).then_some(found)
}

/// What follows the `arg` of `arg min`.
pub(super) fn after_arg(parser: &mut Parser, start: Span) -> Result<Expr> {
    let (function, end) = extremum_at(parser, parser.at).ok_or_else(|| parser.expected(Wanted::Text("min")))?;
    parser.at = end;
    extremum(parser, if function == Function::Minimum { Function::Argmin } else { Function::Argmax }, start)
}

/// What follows `min`, `argmin` and their opposites.
pub(super) fn extremum(parser: &mut Parser, function: Function, start: Span) -> Result<Expr> {
    let mut call = Call::new(function, Vec::new());
    let is_command = parser.token(parser.at - 1).kind == Tok::Function(function);
    if parser.eat(Tok::Underscore) {
        let parts =
            ranging_variable(parser, &mut call).and_then(|variable| Ok(vec![rest_of_side(parser, start)?, variable]));
        call.arguments = parts.map_err(|problem| problem.within(Cause::UnderOperator))?;
        call.reach = Reach::Side;
    } else if matches!(parser.peek(), Tok::Open(b'(' | b'[' | b'{')) {
        call.arguments = parser.bracketed(|parser| parser.list(expression::expression))?;
        if let Some(part) = positive_part(parser, &call, start) {
            return Ok(part);
        } else if function == Function::Maximum || (function == Function::Minimum && is_command) {
            return Err(Problem::new(parser.since(start), Malformed::ExtremumOfList));
        } else if call.arguments.len() != 2 {
            let cause = Malformed::ArgumentCount { function: function.word() };
            return Err(Problem::new(parser.since(start), cause).hint(Hint::Call(function)));
        }
    } else {
        let name = parser.sources.excerpt(parser.since(start));
        let cause = Malformed::BareFunction { name, may_become_name: !is_command };
        return Err(Problem::new(parser.since(start), cause).hint(Hint::Call(function)));
    }
    if matches!(function, Function::Maximum | Function::Argmax) {
        call.arguments[0] = negated(call.arguments[0].clone());
        call.function = if function == Function::Maximum { Function::Minimum } else { Function::Argmin };
    }
    let least = parser.expr(start, Term::Call(Box::new(call)));
    Ok(if function == Function::Maximum { negated(least) } else { least })
}

/// `max(a, 0)` is `relu(a)`, and `min(a, 0)` is `-relu(-a)`.
fn positive_part(parser: &Parser, call: &Call, start: Span) -> Option<Expr> {
    let ([other, Expr { term: Term::Integer(0), .. }] | [Expr { term: Term::Integer(0), .. }, other]) =
        &call.arguments[..]
    else {
        return None;
    };
    match call.function {
        Function::Maximum => Some(calls::applied(parser, Function::RELU, other.clone(), start)),
        Function::Minimum => Some(negated(calls::applied(parser, Function::RELU, negated(other.clone()), start))),
        _ => None,
    }
}

/// `w`, or `{w \in \mathbb{R}^n}`.
fn ranging_variable(parser: &mut Parser, call: &mut Call) -> Result<Expr> {
    if !matches!(parser.peek(), Tok::Open(_)) {
        return expression::script(parser);
    }
    parser.bracketed(|parser| {
        let (variable, rest) = (expression::factor(parser)?, parser.here());
        call.is_unconstrained = eat_real_space(parser);
        match parser.peek() {
            Tok::Close(_) => Ok(variable),
            _ => Err(Problem::new(rest.to(parser.here()), Malformed::ConstrainedExtremum)),
        }
    })
}

fn eat_real_space(parser: &mut Parser) -> bool {
    let set = parser.token(parser.at + 1);
    if (parser.peek(), set.kind, set.font) != (Tok::In, Tok::Letter(b'R'), BLACKBOARD) {
        return false;
    }
    parser.at += 2;
    let is_of_size =
        |kind: Tok| kind.is_in_name() || kind.nesting() != 0 || matches!(kind, Tok::Times | Tok::Underscore);
    if parser.peek() == Tok::Caret
        && let Some((size, end)) = decorations::script_tokens(parser, parser.at + 1)
        && parser.token(size.start).kind.is_in_name()
        && parser.token(size.end - 1).kind != Tok::Plus
        && parser.tokens[size]
            .iter()
            .all(|token| is_of_size(token.kind) || matches!(token.kind, Tok::Plus | Tok::Minus))
    {
        parser.at = end;
    }
    true
}

/// The terms up to the end of the side, or to one that starts as this extremum does.
fn rest_of_side(parser: &mut Parser, start: Span) -> Result<Expr> {
    let tokens = parser.tokens;
    let first = tokens[..parser.at].iter().rposition(|token| token.span == start).unwrap_or(0);
    let first = first - tokens[..first].iter().rev().take_while(|token| token.span == start).count();
    let head = || tokens[first..parser.at].iter().map(|token| token.kind);
    let head: Vec<_> = head().skip_while(|kind| matches!(kind, Tok::Command(_))).collect();
    let is_repeated = |at: usize| {
        let kinds = tokens[at..].iter().map(|token| token.kind);
        kinds.skip_while(|kind| matches!(kind, Tok::Command(_))).take(head.len()).eq(head.iter().copied())
    };
    parser.first_term = parser.at;
    let (place, mut terms) = (parser.here(), vec![expression::signed(parser, expression::product)?]);
    while matches!(parser.peek(), Tok::Plus | Tok::Minus) && !is_repeated(parser.at + 1) {
        expression::check_same_equation(parser)?;
        terms.push(expression::signed(parser, expression::product)?);
    }
    Ok(if terms.len() == 1 { terms.swap_remove(0) } else { parser.expr(place, Term::Add(terms)) })
}

/// What follows `solve`.
pub(super) fn solution(parser: &mut Parser, start: Span) -> Result<Expr> {
    let arguments = parser.bracketed(|parser| {
        let expect = |parser: &mut Parser, kind, text| {
            parser.expect(kind, Wanted::Text(text)).map_err(|problem| problem.hint(Hint::Call(Function::Solve)))
        };
        let left = expression::expression(parser)?;
        expect(parser, Tok::Relation(Relation::Equal), "=")?;
        let right = expression::expression(parser)?;
        expect(parser, Tok::Comma, ",")?;
        Ok(vec![left, right, expression::expression(parser)?])
    })?;
    Ok(parser.expr(start, Term::Call(Box::new(Call::new(Function::Solve, arguments)))))
}

fn negated(operand: Expr) -> Expr {
    operand.inside(Term::Negate)
}
