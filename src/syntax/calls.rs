//! Functions, with their subscripts and arguments.

use super::names::Piece;
use super::problem::{Ambiguous, Cause, Hint, Malformed};
use super::token::{MATRIX, Tok, Token, argument_length};
use super::{Call, Expr, Function, Parser, Problem, Reach, Result, Span, Term, limits};

impl Function {
    pub fn averages(self) -> bool {
        use Function::*;
        matches!(self, Expect | Variance | Covariance | Cumulant | Probability)
    }

    pub(super) fn may_be_bare(self) -> bool {
        use Function::*;
        matches!(self, Expect | Trace | NormalisedTrace | RealPart | ImaginaryPart | Self::DETERMINANT)
            || self.is_elementary()
    }

    /// Whether a paper sets it without brackets before a scalar.
    pub(super) fn is_elementary(self) -> bool {
        self == Self::LogDeterminant || matches!(self, Self::Builtin(function) if function.row().is_elementary)
    }

    fn arity(self) -> usize {
        match self {
            Function::Covariance
            | Function::Cumulant
            | Function::Diff
            | Function::Limit
            | Function::Kronecker
            | Function::Commutation
            | Function::Binomial
            | Function::Probability => 2,
            Function::Series | Function::PartialTrace => 3,
            _ => 1,
        }
    }
}

impl Parser<'_> {
    pub(super) fn applied(&self, function: Function, argument: Expr, start: Span) -> Expr {
        let call = Call::new(function, vec![argument]);
        self.expr(start, Term::Call(Box::new(call)))
    }

    /// What follows the name of a function.
    pub(super) fn call(&mut self, function: Function, start: Span) -> Result<Expr> {
        match function {
            Function::Sum | Function::Product => return self.sum(function == Function::Product, start),
            Function::Overline => return self.overline(start),
            Function::Gradient => return self.gradient(start).map_err(|problem| problem.within(Cause::UnderOperator)),
            Function::Solve => return self.solution(start),
            _ if function.is_extremum() => return self.extremum(function, start),
            _ => {}
        }
        let (mut call, locals) = (Call::new(function, Vec::new()), self.locals.len());
        let outer_indices = self.family_indices.len();
        if function.averages() && self.eat(Tok::Underscore) {
            self.averaged(&mut call)?;
        }
        let power = if self.eat(Tok::Caret) { Some(self.script()?) } else { None };
        if let Some(power) = power.as_ref().filter(|power| !matches!(power.term, Term::Integer(_))) {
            return Err(Problem::new(power.span, Malformed::PowerOfFunction));
        }
        let opening = self.peek();
        self.averages += usize::from(function.averages());
        self.arguments(&mut call, start)?;
        self.averages -= usize::from(function.averages());
        self.locals.truncate(locals);
        call.family_indices = self.family_indices.split_off(outer_indices);
        self.check_inverse_of_trace(&call, opening, start)?;
        let is_outermost = self.averages == 0 || call.over.is_some();
        let is_open = function == Function::Expect && call.reach == Reach::Closed && call.given.is_empty();
        if is_open && is_outermost && self.may_be_factor(opening) {
            call.reach = Reach::FirstFactor;
        }
        let called = self.expr(start, Term::Call(Box::new(call)));
        Ok(match power {
            Some(power) => self.expr(start, Term::Power(Box::new([called, power]))),
            None => called,
        })
    }

    /// Whether the brackets that have just closed may be those of a first factor: round ones, or like the next.
    fn may_be_factor(&self, opening: Tok) -> bool {
        let mut rest = &self.tokens[self.at..];
        if let [Token { kind: Tok::Prime | Tok::Top, .. }, after @ ..] = rest {
            rest = after;
        } else if let [Token { kind: Tok::Caret, .. }, script @ ..] = rest {
            rest = &script[argument_length(script.iter().take(limits::NAME_LENGTH)).unwrap_or(0)..];
        }
        let next = rest.first().map(|token| token.kind);
        let joined = matches!(rest, [sign, second, ..] if matches!(sign.kind, Tok::Times | Tok::Slash | Tok::Hadamard | Tok::Kronecker) && second.kind == opening);
        joined || next == Some(opening) || (opening == Tok::Open(b'(') && !next.is_some_and(Tok::is_operator))
    }

    /// In a paper, `\tr(X X^T)^{-1}` is mostly the trace of an inverse.
    fn check_inverse_of_trace(&self, call: &Call, opening: Tok, start: Span) -> Result<()> {
        let is_compound =
            matches!(call.arguments[0].term, Term::Product(_) | Term::Add(_) | Term::Fraction(_) | Term::Sum(_));
        let is_inverted = matches!(
            [0, 1, 2, 3, 4].map(|steps| self.ahead(steps)),
            [Tok::Caret, Tok::Open(b'{'), Tok::Minus, Tok::Digit(_), Tok::Close(b'{')]
                | [Tok::Caret, Tok::Open(b'{'), Tok::Plus | Tok::Dagger, ..]
                | [Tok::Caret, Tok::Plus | Tok::Dagger, ..]
        );
        let is_trace = matches!(call.function, Function::Trace | Function::NormalisedTrace);
        if is_trace && opening == Tok::Open(b'(') && is_compound && is_inverted {
            return Err(Problem::new(start.to(self.here()), Ambiguous::InverseOfTrace));
        }
        Ok(())
    }

    fn arguments(&mut self, call: &mut Call, start: Span) -> Result<()> {
        let function = call.function;
        if self.reaches_product(function) {
            call.arguments.push(self.covered_product(function, start)?);
            call.reach = Reach::Product;
        } else if self.peek() == Tok::Open(MATRIX) && !function.may_be_bare() {
            call.arguments.push(self.matrix()?);
        } else if !matches!(self.peek(), Tok::Open(b'(' | b'[' | b'{')) {
            if !function.may_be_bare() {
                let may_become_name = self.token(self.at - 1).kind != Tok::Function(function);
                let cause = Malformed::BareFunction { name: self.sources.excerpt(self.since(start)), may_become_name };
                return Err(Problem::new(self.since(start), cause).hint(Hint::Call(function)));
            }
            call.arguments.push(self.factor().map_err(|problem| problem.within(Cause::AfterBareFunction))?);
            call.reach = Reach::OneFactor;
        } else if function == Function::Probability {
            let chain = self.conditioned(&mut call.given, Self::chain)?;
            call.relation = chain.relations.first().map(|relation| relation.0);
            call.arguments = chain.sides;
        } else if function.averages() {
            call.arguments = self.conditioned(&mut call.given, |parser| parser.list(Self::expression))?;
        } else {
            call.arguments = self.bracketed(|parser| parser.list(Self::expression))?;
        }
        match (function, call.arguments.len()) {
            (Function::Covariance, 1) => call.function = Function::Variance,
            (Function::Trace, 1) | (Function::PartialTrace, 4) => {}
            (_, count) if count == function.arity() => {}
            _ => {
                return Err(Problem::new(self.since(start), Malformed::ArgumentCount { function: function.word() })
                    .hint(Hint::Call(function)));
            }
        }
        Ok(())
    }

    /// The arguments of a function of the user's.
    pub(super) fn application(&mut self, parameters: usize, function: Piece, start: Span) -> Result<Expr> {
        let term = match function {
            Piece::Member(family, subscript) => Term::Member(Box::new((family, subscript))),
            Piece::Name(key) => Term::Name(key.into()),
            _ => unreachable!("only a name has parameters"),
        };
        let function = self.expr(start, term);
        let is_called = matches!(self.peek(), Tok::Open(b'(' | b'[' | b'{'));
        let arguments = if is_called { self.bracketed(|parser| parser.list(Self::expression))? } else { Vec::new() };
        if arguments.len() != parameters {
            let name = self.sources.excerpt(function.span);
            return Err(Problem::new(self.since(start), Malformed::ParameterCount { name, parameters }));
        }
        Ok(self.expr(start, Term::Apply(Box::new((function, arguments)))))
    }
}
