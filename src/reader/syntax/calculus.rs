//! Limits and derivatives as a paper writes them.

use super::problem::{Ambiguous, Hint, Lacking, Malformed, Wanted};
use super::token::Tok;
use super::vocabulary::UPRIGHT;
use super::{Call, Expr, Function, Mark, Parser, Problem, Reach, Result, Span, Term, assertions, expression, names};

/// What follows `\lim`. If that starts a sum, it covers the terms up to the next `\lim`.
pub(super) fn limit(parser: &mut Parser, start: Span) -> Result<Expr> {
    let is_first = parser.token(parser.first_term).span.start == start.start;
    parser.expect(Tok::Underscore, Wanted::Text("_{n -> infinity}"))?;
    let dim =
        if parser.peek().is_letter() { expression::script(parser)? } else { parser.bracketed(assertions::growth)? };
    let (place, mut terms) = (parser.here(), vec![expression::signed(parser, expression::product)?]);
    while matches!(parser.peek(), Tok::Plus | Tok::Minus) && !is_limit_at(parser, parser.at + 1) {
        if !is_first {
            return Err(Problem::new(start.to(parser.here()), Ambiguous::EndOfLimit));
        }
        expression::check_same_equation(parser)?;
        terms.push(expression::signed(parser, expression::product)?);
    }
    let body = if terms.len() == 1 { terms.swap_remove(0) } else { parser.expr(place, Term::Add(terms)) };
    Ok(parser.expr(start, Term::Call(Box::new(Call::new(Function::Limit, vec![body, dim])))))
}

/// After `\frac`: `{d}{d s}` with the product that follows, or `{\mathrm{d} a}{\mathrm{d} s}`, of any order.
pub(super) fn derivative(parser: &mut Parser, start: Span) -> Result<Option<Expr>> {
    let first = parser.at;
    let Some((above, below)) = differentials(parser) else { return Ok(None) };
    let is_certain = is_differential(parser, above) && is_differential(parser, below);
    parser.at = below + 1;
    let (variable, order) = match denominator(parser, is_certain) {
        Some(found) => found,
        _ if is_certain => {
            return Err(Problem::new(start.to(parser.here()), Malformed::DerivativeVariable));
        }
        _ => {
            (parser.at, parser.pieces) = (first, Vec::new());
            return Ok(None);
        }
    };
    let end = std::mem::replace(&mut parser.at, above + 1);
    let order_above = if parser.eat(Tok::Caret) { expression::script(parser)?.term } else { Term::Integer(1) };
    let is_bare = above == first || parser.peek() == Tok::Close(b'{');
    if !is_bare && !is_certain {
        parser.at = first;
        return Ok(None);
    } else if !matches!(order_above, Term::Integer(same) if same == order) {
        return Err(Problem::new(start.to(parser.token(end - 1).span), Malformed::DerivativeOrders));
    }
    let body = if is_bare { differentiated(parser, end, start)? } else { numerator(parser, end)? };
    repeated_derivative(parser, body, &variable, order, start).map(Some)
}

/// What follows `\nabla`: `_w`, perhaps an order, and one factor.
pub(super) fn gradient(parser: &mut Parser, start: Span) -> Result<Expr> {
    let mut order = if parser.eat(Tok::Caret) { Some(expression::script(parser)?) } else { None };
    if !parser.eat(Tok::Underscore) {
        return Err(Problem::new(parser.since(start), Malformed::NoVariable).hint(Hint::Lacking(Lacking::Gradient)));
    }
    let variable = expression::script(parser)?;
    if order.is_none() && parser.eat(Tok::Caret) {
        order = Some(expression::script(parser)?);
    }
    let order = match order {
        None => 1,
        Some(Expr { term: Term::Integer(order @ 1..), .. }) => order,
        Some(other) => return Err(Problem::new(other.span, Malformed::PowerOfFunction)),
    };
    let body = expression::factor(parser)?;
    let mut gradient = repeated_derivative(parser, body, &variable, order, start)?;
    if let Term::Call(call) = &mut gradient.term {
        call.reach = Reach::OneFactor;
    }
    Ok(gradient)
}

fn repeated_derivative(parser: &mut Parser, body: Expr, variable: &Expr, order: u32, start: Span) -> Result<Expr> {
    (0..order).try_fold(body, |body, step| {
        let function = if step == 0 { Function::Derivative } else { Function::Diff };
        parser.deepen()?;
        Ok(parser.expr(start, Term::Call(Box::new(Call::new(function, vec![body, variable.clone()])))))
    })
}

/// The variable and the order, from after the first `d` to the closing brace. A Hessian has `w \partial w^\top`.
fn denominator(parser: &mut Parser, is_certain: bool) -> Option<(Expr, u32)> {
    let first = parser.attempt(expression::factor).ok()?;
    let found = if is_certain && parser.eat(Tok::Partial) {
        let second = parser.attempt(expression::factor).ok()?;
        let [name, other] = [&first, &second].map(untransposed);
        let [is_row, is_other_row] = [&first, &second].map(|variable| matches!(variable.term, Term::Marked(..)));
        let is_same = matches!((&name.term, &other.term), (Term::Name(a), Term::Name(b)) if a == b);
        (is_same && is_row != is_other_row).then(|| (name.clone(), 2))
    } else {
        name_and_order(&first)
    };
    found.filter(|_| parser.eat(Tok::Close(b'{')))
}

/// Where the two parts of a fraction have their `d`, if both start with one and a name follows the second.
fn differentials(parser: &Parser) -> Option<(usize, usize)> {
    let is_d = |at: usize| matches!(parser.token(at).kind, Tok::Letter(b'd') | Tok::Partial);
    let above = Some(parser.at + usize::from(parser.peek() == Tok::Open(b'{'))).filter(|&at| is_d(at))?;
    let below = parser.end_of_group(parser.at).unwrap_or(parser.at + 1) + 1;
    let is_one_name = || {
        names::run_at(parser, below).is_ok_and(|run| run.end() > below + 1 && names::piece(parser, &run.text).is_some())
    };
    let has_variable = is_d(below) && parser.token(below + 1).kind.is_letter() && !is_one_name();
    (parser.token(below - 1).kind == Tok::Open(b'{') && has_variable).then_some((above, below))
}

/// Whether this `d` cannot be a factor.
fn is_differential(parser: &Parser, at: usize) -> bool {
    let token = parser.token(at);
    token.kind == Tok::Partial
        || token.font == UPRIGHT
        || (!names::declares(parser, "d") && !names::is_readable_at(parser, at))
}

fn numerator(parser: &mut Parser, end: usize) -> Result<Expr> {
    let (outer, body) = (parser.open_bar.take(), expression::product(parser)?);
    parser.expect(Tok::Close(b'{'), Wanted::EndOfNumerator)?;
    (parser.at, parser.open_bar) = (end, outer);
    Ok(body)
}

/// The product that follows a bare `d/ds`.
fn differentiated(parser: &mut Parser, at: usize, start: Span) -> Result<Expr> {
    if let Some(end) = parser.end_of_group(at) {
        parser.at = end;
        if expression::at_factor(parser) || parser.peek().joins_factors() {
            return Err(Problem::new(start.to(parser.here()), Ambiguous::EndOfDerivative));
        }
    }
    parser.at = at;
    expression::product(parser)
}

fn is_limit_at(parser: &Parser, at: usize) -> bool {
    parser.token(at).kind == Tok::Limit || names::run_at(parser, at).is_ok_and(|run| run.text == "lim")
}

fn untransposed(variable: &Expr) -> &Expr {
    match &variable.term {
        Term::Marked(name, Mark::Transpose | Mark::RaisedT | Mark::Prime) => name,
        _ => variable,
    }
}

/// The `s` and the 2 of `s^2`.
fn name_and_order(variable: &Expr) -> Option<(Expr, u32)> {
    match &variable.term {
        Term::Name(_) => Some((variable.clone(), 1)),
        Term::Power(parts) if let (Term::Name(_), &Term::Integer(order @ 1..)) = (&parts[0].term, &parts[1].term) => {
            Some((parts[0].clone(), order))
        }
        _ => None,
    }
}
