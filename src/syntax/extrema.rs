//! Minima, minimisers and the solutions of equations.

use super::names::Piece;
use super::problem::{Cause, Hint, Malformed, Wanted};
use super::token::Tok;
use super::vocabulary::BLACKBOARD;
use super::{Call, Expr, Function, Parser, Problem, Reach, Relation, Result, Span, Term};

impl Function {
    pub(super) fn is_extremum(self) -> bool {
        matches!(self, Self::Minimum | Self::Maximum | Self::Argmin | Self::Argmax)
    }
}

impl Parser<'_> {
    /// The `min` or `max` that starts there, and the token after it.
    pub(super) fn extremum_at(&self, at: usize) -> Option<(Function, usize)> {
        let found = match self.token(at).kind {
            Tok::Function(function) => (function, at + 1),
            Tok::Letter(_) => {
                let run = self.run_at(at).ok().filter(|_| !self.is_readable_at(at))?;
                let word = run.text.split('_').next()?;
                let (Piece::Function(function), end) = self.word_between(word, at, at + word.len())? else {
                    return None;
                };
                (function, end)
            }
            _ => return None,
        };
        matches!(found.0, Function::Minimum | Function::Maximum).then_some(found)
    }

    /// What follows the `arg` of `arg min`.
    pub(super) fn after_arg(&mut self, start: Span) -> Result<Expr> {
        let (function, end) = self.extremum_at(self.at).ok_or_else(|| self.expected(Wanted::Text("min")))?;
        self.at = end;
        self.extremum(if function == Function::Minimum { Function::Argmin } else { Function::Argmax }, start)
    }

    /// What follows `min`, `argmin` and their opposites.
    pub(super) fn extremum(&mut self, function: Function, start: Span) -> Result<Expr> {
        let mut call = Call::new(function, Vec::new());
        let is_command = self.token(self.at - 1).kind == Tok::Function(function);
        if self.eat(Tok::Underscore) {
            let parts =
                self.ranging_variable(&mut call).and_then(|variable| Ok(vec![self.rest_of_side(start)?, variable]));
            call.arguments = parts.map_err(|problem| problem.within(Cause::UnderOperator))?;
            call.reach = Reach::Side;
        } else if matches!(self.peek(), Tok::Open(b'(' | b'[' | b'{')) {
            call.arguments = self.bracketed(|parser| parser.list(Self::expression))?;
            if let Some(part) = self.positive_part(&call, start) {
                return Ok(part);
            } else if function == Function::Maximum || (function == Function::Minimum && is_command) {
                return Err(Problem::new(self.since(start), Malformed::ExtremumOfList));
            } else if call.arguments.len() != 2 {
                let cause = Malformed::ArgumentCount { function: function.word() };
                return Err(Problem::new(self.since(start), cause).hint(Hint::Call(function)));
            }
        } else {
            let name = self.sources.excerpt(self.since(start));
            let cause = Malformed::BareFunction { name, may_become_name: !is_command };
            return Err(Problem::new(self.since(start), cause).hint(Hint::Call(function)));
        }
        if matches!(function, Function::Maximum | Function::Argmax) {
            call.arguments[0] = negated(call.arguments[0].clone());
            call.function = if function == Function::Maximum { Function::Minimum } else { Function::Argmin };
        }
        let least = self.expr(start, Term::Call(Box::new(call)));
        Ok(if function == Function::Maximum { negated(least) } else { least })
    }

    /// `max(a, 0)` is `relu(a)`, and `min(a, 0)` is `-relu(-a)`.
    fn positive_part(&self, call: &Call, start: Span) -> Option<Expr> {
        let ([other, Expr { term: Term::Integer(0), .. }] | [Expr { term: Term::Integer(0), .. }, other]) =
            &call.arguments[..]
        else {
            return None;
        };
        match call.function {
            Function::Maximum => Some(self.applied(Function::RELU, other.clone(), start)),
            Function::Minimum => Some(negated(self.applied(Function::RELU, negated(other.clone()), start))),
            _ => None,
        }
    }

    /// `w`, or `{w \in \mathbb{R}^n}`.
    fn ranging_variable(&mut self, call: &mut Call) -> Result<Expr> {
        if !matches!(self.peek(), Tok::Open(_)) {
            return self.script();
        }
        self.bracketed(|parser| {
            let (variable, rest) = (parser.factor()?, parser.here());
            call.is_unconstrained = parser.eat_real_space();
            match parser.peek() {
                Tok::Close(_) => Ok(variable),
                _ => Err(Problem::new(rest.to(parser.here()), Malformed::ConstrainedExtremum)),
            }
        })
    }

    fn eat_real_space(&mut self) -> bool {
        let set = self.token(self.at + 1);
        if (self.peek(), set.kind, set.font) != (Tok::In, Tok::Letter(b'R'), BLACKBOARD) {
            return false;
        }
        self.at += 2;
        let is_of_size =
            |kind: Tok| kind.is_in_name() || kind.nesting() != 0 || matches!(kind, Tok::Times | Tok::Underscore);
        if self.peek() == Tok::Caret
            && let Some((size, end)) = self.script_tokens(self.at + 1)
            && self.token(size.start).kind.is_in_name()
            && self.token(size.end - 1).kind != Tok::Plus
            && self.tokens[size]
                .iter()
                .all(|token| is_of_size(token.kind) || matches!(token.kind, Tok::Plus | Tok::Minus))
        {
            self.at = end;
        }
        true
    }

    /// The terms up to the end of the side, or to one that starts as this extremum does.
    fn rest_of_side(&mut self, start: Span) -> Result<Expr> {
        let tokens = self.tokens;
        let first = tokens[..self.at].iter().rposition(|token| token.span == start).unwrap_or(0);
        let first = first - tokens[..first].iter().rev().take_while(|token| token.span == start).count();
        let head = || tokens[first..self.at].iter().map(|token| token.kind);
        let head: Vec<_> = head().skip_while(|kind| matches!(kind, Tok::Command(_))).collect();
        let is_repeated = |at: usize| {
            let kinds = tokens[at..].iter().map(|token| token.kind);
            kinds.skip_while(|kind| matches!(kind, Tok::Command(_))).take(head.len()).eq(head.iter().copied())
        };
        self.first_term = self.at;
        let (place, mut terms) = (self.here(), vec![self.signed(Self::product)?]);
        while matches!(self.peek(), Tok::Plus | Tok::Minus) && !is_repeated(self.at + 1) {
            self.check_same_equation()?;
            terms.push(self.signed(Self::product)?);
        }
        Ok(if terms.len() == 1 { terms.swap_remove(0) } else { self.expr(place, Term::Add(terms)) })
    }

    /// What follows `solve`.
    pub(super) fn solution(&mut self, start: Span) -> Result<Expr> {
        let arguments = self.bracketed(|parser| {
            let expect = |parser: &mut Self, kind, text| {
                parser.expect(kind, Wanted::Text(text)).map_err(|problem| problem.hint(Hint::Call(Function::Solve)))
            };
            let left = parser.expression()?;
            expect(parser, Tok::Relation(Relation::Equal), "=")?;
            let right = parser.expression()?;
            expect(parser, Tok::Comma, ",")?;
            Ok(vec![left, right, parser.expression()?])
        })?;
        Ok(self.expr(start, Term::Call(Box::new(Call::new(Function::Solve, arguments)))))
    }
}

fn negated(operand: Expr) -> Expr {
    Expr { span: operand.span, term: Term::Negate(Box::new(operand)) }
}
