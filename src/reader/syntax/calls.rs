//! Functions, with their subscripts and arguments.

use super::names::Piece;
use super::problem::{Ambiguous, Cause, Hint, Malformed};
use super::token::{MATRIX, Tok, Token, argument_length};
use super::{
    Call, Expr, Function, Parser, Problem, Reach, Result, Span, Term, averages, blocks, calculus, expression, extrema,
    limits, marks, sums,
};
use crate::syntax::names::complex;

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

pub(super) fn applied(parser: &Parser, function: Function, argument: Expr, start: Span) -> Expr {
    let call = Call::new(function, vec![argument]);
    parser.expr(start, Term::Call(Box::new(call)))
}

/// What follows the name of a function.
pub(super) fn call(parser: &mut Parser, function: Function, start: Span) -> Result<Expr> {
    match function {
        Function::Sum | Function::Product => return sums::sum(parser, function == Function::Product, start),
        Function::Overline => return complex::overline(parser, start),
        Function::Gradient => {
            return calculus::gradient(parser, start).map_err(|problem| problem.within(Cause::UnderOperator));
        }
        Function::Solve => return extrema::solution(parser, start),
        _ if function.is_extremum() => return extrema::extremum(parser, function, start),
        _ => {}
    }
    let (mut call, locals) = (Call::new(function, Vec::new()), parser.locals.len());
    let outer_indices = parser.family_indices.len();
    if function.averages() && parser.eat(Tok::Underscore) {
        averages::averaged(parser, &mut call)?;
    }
    let is_raised = parser.eat(Tok::Caret);
    let power =
        is_raised.then(|| marks::check_no_index(parser).and_then(|()| expression::script(parser))).transpose()?;
    if let Some(power) = power.as_ref().filter(|power| !matches!(power.term, Term::Integer(_))) {
        return Err(Problem::new(power.span, Malformed::PowerOfFunction));
    }
    let opening = parser.peek();
    parser.averages += usize::from(function.averages());
    arguments(parser, &mut call, start)?;
    parser.averages -= usize::from(function.averages());
    parser.locals.truncate(locals);
    call.family_indices = parser.family_indices.split_off(outer_indices);
    check_inverse_of_trace(parser, &call, opening, start)?;
    let is_outermost = parser.averages == 0 || call.over.is_some();
    let is_open = function == Function::Expect && call.reach == Reach::Closed && call.given.is_empty();
    if is_open && is_outermost && may_be_factor(parser, opening) {
        call.reach = Reach::FirstFactor;
    }
    let called = parser.expr(start, Term::Call(Box::new(call)));
    Ok(match power {
        Some(power) => parser.expr(start, Term::Power(Box::new([called, power]))),
        None => called,
    })
}

/// Whether the brackets that have just closed may be those of a first factor: round ones, or like the next.
fn may_be_factor(parser: &Parser, opening: Tok) -> bool {
    let mut rest = &parser.tokens[parser.at..];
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
fn check_inverse_of_trace(parser: &Parser, call: &Call, opening: Tok, start: Span) -> Result<()> {
    let is_compound =
        matches!(call.arguments[0].term, Term::Product(_) | Term::Add(_) | Term::Fraction(_) | Term::Sum(_));
    let is_inverted = matches!(
        [0, 1, 2, 3, 4].map(|steps| parser.ahead(steps)),
        [Tok::Caret, Tok::Open(b'{'), Tok::Minus, Tok::Digit(_), Tok::Close(b'{')]
            | [Tok::Caret, Tok::Open(b'{'), Tok::Plus | Tok::Dagger, ..]
            | [Tok::Caret, Tok::Plus | Tok::Dagger, ..]
    );
    let is_trace = matches!(call.function, Function::Trace | Function::NormalisedTrace);
    if is_trace && opening == Tok::Open(b'(') && is_compound && is_inverted {
        return Err(Problem::new(start.to(parser.here()), Ambiguous::InverseOfTrace));
    }
    Ok(())
}

fn arguments(parser: &mut Parser, call: &mut Call, start: Span) -> Result<()> {
    let function = call.function;
    if averages::reaches_product(parser, function) {
        call.arguments.push(averages::covered_product(parser, function, start)?);
        call.reach = Reach::Product;
    } else if parser.peek() == Tok::Open(MATRIX) && !function.may_be_bare() {
        call.arguments.push(blocks::matrix(parser)?);
    } else if !matches!(parser.peek(), Tok::Open(b'(' | b'[' | b'{')) {
        if !function.may_be_bare() {
            let may_become_name = parser.token(parser.at - 1).kind != Tok::Function(function);
            let cause = Malformed::BareFunction { name: parser.sources.excerpt(parser.since(start)), may_become_name };
            return Err(Problem::new(parser.since(start), cause).hint(Hint::Call(function)));
        }
        call.arguments.push(expression::factor(parser).map_err(|problem| problem.within(Cause::AfterBareFunction))?);
        call.reach = Reach::OneFactor;
    } else if function == Function::Probability {
        let chain = averages::conditioned(parser, &mut call.given, expression::chain)?;
        call.relation = chain.relations.first().map(|relation| relation.0);
        call.arguments = chain.sides;
    } else if function.averages() {
        call.arguments = averages::conditioned(parser, &mut call.given, |parser| parser.list(expression::expression))?;
    } else {
        call.arguments = parser.bracketed(|parser| parser.list(expression::expression))?;
    }
    match (function, call.arguments.len()) {
        (Function::Covariance, 1) => call.function = Function::Variance,
        (Function::Trace, 1) | (Function::PartialTrace, 4) => {}
        (_, count) if count == function.arity() => {}
        _ => {
            return Err(Problem::new(parser.since(start), Malformed::ArgumentCount { function: function.word() })
                .hint(Hint::Call(function)));
        }
    }
    Ok(())
}

/// The arguments of a function of the user's.
pub(super) fn application(parser: &mut Parser, parameters: usize, function: Piece, start: Span) -> Result<Expr> {
    let term = match function {
        Piece::Member(family, subscript) => Term::Member(Box::new((family, subscript))),
        Piece::Name(key) => Term::Name(key.into()),
        _ => unreachable!("only a name has parameters"),
    };
    let function = parser.expr(start, term);
    let is_called = matches!(parser.peek(), Tok::Open(b'(' | b'[' | b'{'));
    let arguments =
        if is_called { parser.bracketed(|parser| parser.list(expression::expression))? } else { Vec::new() };
    if arguments.len() != parameters {
        let name = parser.sources.excerpt(function.span);
        return Err(Problem::new(parser.since(start), Malformed::ParameterCount { name, parameters }));
    }
    Ok(parser.expr(start, Term::Apply(Box::new((function, arguments)))))
}
