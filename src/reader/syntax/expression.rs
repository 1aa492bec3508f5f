//! Chains, sums, products and what they are made of.

use super::lexer::command_at;
use super::names::Piece;
use super::problem::{Ambiguous, Limit, Wanted};
use super::token::{Gap, MATRIX, Side, Tok, WIDE};
use super::words::ContextualWord;
use super::{
    Call, Chain, Expr, Function, Joint, Parser, Print, Problem, Reach, Relation, Result, Span, Term, blocks, calculus,
    calls, counts, dots, extrema, limits, marks, names, readings, subscripts, unknown,
};
use crate::syntax::names::complex;

impl Parser<'_> {
    /// An expression that is all the tokens, as in a `let`.
    pub fn whole_expression(&mut self) -> Result<Expr> {
        unknown::listing_unknown(self, |parser| {
            let expression = expression(parser)?;
            parser.finish().map(|()| expression)
        })
    }
}

pub(super) fn chain(parser: &mut Parser) -> Result<Chain> {
    let mut chain = Chain { sides: vec![expression(parser)?], relations: Vec::new() };
    loop {
        parser.skip_punctuation();
        let relation = match parser.peek() {
            Tok::Relation(relation) => relation,
            Tok::Defines => Relation::Equal,
            _ => return Ok(chain),
        };
        chain.relations.push((relation, parser.here()));
        parser.at += 1;
        chain.sides.push(expression(parser)?);
    }
}

pub(super) fn expression(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    let first_term = parser.at;
    parser.first_term = first_term;
    let first = signed(parser, product)?;
    if !matches!(parser.peek(), Tok::Plus | Tok::Minus) {
        return Ok(first);
    }
    let (mut terms, mut starts) = (vec![first], vec![first_term]);
    while matches!(parser.peek(), Tok::Plus | Tok::Minus) {
        check_same_equation(parser)?;
        if parser.ahead(1) == Tok::Dots {
            dots::dotted_sum(parser, &mut terms, &mut starts)?;
        } else {
            let is_apart = parser.peek() == Tok::Minus && parser.token(parser.at).space > 0;
            starts.push(parser.at);
            terms.push(signed(parser, product)?.joined_by(if is_apart { Joint::Space } else { Joint::Blank }));
        }
    }
    Ok(if terms.len() == 1 { terms.swap_remove(0) } else { parser.expr(start, Term::Add(terms)) })
}

pub(super) fn signed<'a>(parser: &mut Parser<'a>, read: fn(&mut Parser<'a>) -> Result<Expr>) -> Result<Expr> {
    let (start, mut negative) = (parser.here(), false);
    while let sign @ (Tok::Plus | Tok::Minus) = parser.peek() {
        if sign == Tok::Minus && parser.ahead(1) == Tok::Minus && parser.gap(1) == Gap::None {
            return Err(Problem::new(start.to(parser.token(parser.at + 1).span), Ambiguous::Dash));
        }
        negative ^= sign == Tok::Minus;
        parser.at += 1;
    }
    let operand = read(parser)?;
    Ok(if negative { parser.expr(start, Term::Negate(Box::new(operand))) } else { operand })
}

pub(super) fn product(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    let mut after_number = parser.at_unsigned();
    let first = factor(parser)?;
    after_number &= is_number(&first);
    if !parser.peek().joins_factors() && !at_factor(parser) {
        return Ok(first);
    }
    let mut factors = Vec::with_capacity(4);
    factors.push(first);
    loop {
        let (operator, place) = (parser.peek(), parser.here());
        let explicit = operator.joins_factors();
        if !explicit && !at_factor(parser) {
            break;
        }
        check_same_equation(parser)?;
        let sign = sign_of_product(parser)?;
        parser.at += usize::from(explicit);
        let at_number = parser.at_unsigned();
        if at_number && after_number && !explicit {
            let span = parser.token(parser.at - 1).span.to(place);
            return Err(Problem::new(span, Ambiguous::TwoNumbers));
        }
        let factor = if explicit { signed(parser, self::factor)? } else { self::factor(parser)? };
        after_number = at_number && is_number(&factor);
        factors.push(match operator {
            Tok::Slash => divisor(parser, factor, place)?,
            Tok::Hadamard => factor.inside(Term::Hadamard),
            Tok::Kronecker => factor.inside(Term::Kronecker),
            _ if explicit => factor.joined_by(sign),
            _ => factor,
        });
    }
    Ok(parser.expr(start, Term::Product(factors)))
}

/// Some print a decimal point as a raised dot. No product is written like `0·5` or `1·05`.
fn sign_of_product(parser: &Parser) -> Result<Joint> {
    let is_tight = |at: usize| parser.token(at).gap != Gap::Space;
    let is_digit = |at: usize| parser.token(at).kind.is_digit();
    let (before, at) = (parser.at - 1, parser.at);
    if !(is_digit(before) && is_digit(at + 1) && is_tight(at) && is_tight(at + 1) && is_dot(parser, at)) {
        return Ok(Joint::Times);
    }
    let is_zero = |at: usize| parser.token(at).kind == Tok::Digit(b'0');
    let goes_on = |last: Tok| last.is_digit() || matches!(last, Tok::Stop | Tok::Caret | Tok::Underscore);
    let is_below_one = is_zero(before) && !(before > 0 && goes_on(parser.token(before - 1).kind));
    if is_below_one || (is_zero(at + 1) && is_digit(at + 2)) {
        return Err(Problem::new(parser.token(before).span.to(parser.token(at + 1).span), Ambiguous::RaisedPoint));
    }
    Ok(Joint::Point)
}

/// Whether this token is a `·`, and no `×`.
pub(super) fn is_dot(parser: &Parser, at: usize) -> bool {
    let token = parser.token(at);
    token.kind == Tok::Times && matches!(parser.sources.text(token.span), "·" | "⋅" | "∙" | "\\cdot")
}

pub(super) fn check_same_equation(parser: &Parser) -> Result<()> {
    let token = parser.token(parser.at);
    if token.space >= WIDE && parser.brackets == 0 && (token.kind == Tok::Minus || !token.kind.is_operator()) {
        return Err(Problem::new(token.span, Ambiguous::StartOfEquation));
    }
    Ok(())
}

fn divisor(parser: &Parser, factor: Expr, slash: Span) -> Result<Expr> {
    if at_factor(parser) && parser.gap(0) != Gap::Space {
        return Err(Problem::new(slash.to(parser.here()), Ambiguous::EndOfDivisor));
    }
    Ok(factor.inside(Term::Divisor))
}

pub(super) fn at_factor(parser: &Parser) -> bool {
    match parser.peek() {
        Tok::Stray(_) | Tok::Partial => readings::reading_at(parser, parser.at).is_some(),
        Tok::Letter(_) => !parser.at_clause(),
        Tok::Greek(_) | Tok::Function(_) | Tok::Open(_) | Tok::Fraction | Tok::Root => true,
        Tok::Binomial | Tok::Limit | Tok::Ones | Tok::ImaginaryUnit | Tok::Command(_) => true,
        Tok::Bar(Side::Either) => parser.open_bar != Some(Tok::Bar(Side::Either)) && bar_is_closed(parser),
        bar @ (Tok::Bar(side) | Tok::Bars(side) | Tok::Norm(side)) => {
            side == Side::Left || (side == Side::Either && parser.open_bar != Some(either(bar)))
        }
        _ => parser.at_number(),
    }
}

/// Tells `2 |a|` from the bar of `E[a | x]`.
fn bar_is_closed(parser: &Parser) -> bool {
    let mut depth = 0;
    let mut inside = parser.tokens[parser.at + 1..].iter().take_while(|token| {
        depth += token.kind.nesting();
        depth >= 0
    });
    inside.any(|token| matches!(token.kind, Tok::Bar(_) | Tok::Bars(_)))
}

pub(super) fn factor(parser: &mut Parser) -> Result<Expr> {
    parser.factors += 1;
    if parser.factors > limits::FACTORS {
        return Err(Problem::new(parser.here(), Limit::Factors));
    }
    parser.nested(|parser| {
        let first = parser.token(parser.at);
        let joint = match first.gap {
            _ if first.space > 0 => Joint::Space,
            Gap::Space => Joint::Blank,
            Gap::None | Gap::Edge => Joint::Nothing,
        };
        let opening = match parser.ahead(usize::from(first.kind == Tok::Open(b'{'))) {
            Tok::Open(bracket @ (b'(' | b'[')) => Some(bracket),
            _ => None,
        };
        let base = primary(parser)?;
        let factor = marks::marks(parser, base, first.span)?;
        Ok(Expr { print: Print { joint, opening, ..factor.print }, ..factor })
    })
}

fn primary(parser: &mut Parser) -> Result<Expr> {
    let (start, first) = (parser.here(), parser.at);
    match parser.peek() {
        _ if let Some(formula) = readings::take_reading(parser, names::next_declared_piece)? => Ok(formula),
        _ if parser.at_unsigned() => parser.number(),
        Tok::Letter(_) | Tok::Greek(_) if !parser.at_clause() => match names::next_piece(parser) {
            Ok(piece) => complex::with_bars(parser, piece, first, start),
            Err(problem) => unknown::past_unknown(parser, problem),
        },
        Tok::Command(name)
            if command_at(parser.sources, name) == "arg" && extrema::extremum_at(parser, first + 1).is_some() =>
        {
            parser.at += 1;
            extrema::after_arg(parser, start)
        }
        Tok::Command(_) => unknown::past_unknown(parser, parser.expected(Wanted::Formula)),
        Tok::Limit | Tok::Infinity => {
            let word = if parser.peek() == Tok::Limit { ContextualWord::Limit } else { ContextualWord::Infinity };
            parser.at += 1;
            named(parser, Piece::Word(word), start)
        }
        Tok::Function(function) => {
            parser.at += 1;
            calls::call(parser, function, start)
        }
        Tok::Open(b'<') => inner_product(parser),
        Tok::Open(b'[') => blocks::list_or_group(parser),
        Tok::Open(MATRIX) => blocks::matrix(parser),
        Tok::Open(_) => group(parser),
        Tok::Ones => {
            parser.at += 1;
            blocks::ones(parser, start)
        }
        Tok::ImaginaryUnit => complex::dotless_unit(parser),
        Tok::Fraction => fraction(parser),
        Tok::Binomial => binomial(parser),
        Tok::Root => root(parser),
        bar @ (Tok::Bar(side) | Tok::Bars(side) | Tok::Norm(side)) if side != Side::Right => {
            barred(parser, either(bar))
        }
        _ => Err(parser.expected(Wanted::Formula)),
    }
}

pub(super) fn named(parser: &mut Parser, piece: Piece, start: Span) -> Result<Expr> {
    match &piece {
        Piece::Member(_, at) | Piece::Unit(at) => subscripts::note_subscript(parser, at),
        Piece::Delta(pair) => pair.iter().for_each(|at| subscripts::note_subscript(parser, at)),
        _ => {}
    }
    let term = match piece {
        Piece::Name(ref key) | Piece::Member(ref key, _)
            if parser.names.parameters(key) > 0 && !names::is_local(parser, key) =>
        {
            return calls::application(parser, parser.names.parameters(key), piece, start);
        }
        Piece::Marked(piece, mark)
            if mark.transposes() && matches!(&*piece, Piece::Entry(_, subscripts) if subscripts.len() > 1) =>
        {
            return Err(Problem::new(parser.since(start), Ambiguous::MarkOnEntry));
        }
        Piece::Marked(piece, mark) => Term::Marked(Box::new(named(parser, *piece, start)?), mark),
        Piece::ImaginaryUnit { is_plain } => Term::ImaginaryUnit { is_plain },
        Piece::Name(key) => {
            if parser.indices.contains(&key) && parser.names.is_dim(&key) {
                counts::note_counted(parser, &key);
            }
            Term::Name(key.into())
        }
        Piece::Index(index) => {
            counts::note_counted(parser, &index);
            Term::Index(index.into())
        }
        Piece::Member(family, subscript) => Term::Member(Box::new((family, subscript))),
        Piece::Identity => return blocks::identity(parser, start),
        Piece::Ones => return blocks::ones(parser, start),
        Piece::Unit(at) => Term::Unit(Box::new(at)),
        Piece::Delta(pair) => Term::Delta(Box::new(pair)),
        Piece::Entry(of, subscripts) => {
            return named(parser, *of, start).map(|of| subscripts::entry(parser, of, subscripts, start));
        }
        Piece::Function(function) => return calls::call(parser, function, start),
        Piece::Word(ContextualWord::Limit) => return calculus::limit(parser, start),
        Piece::Word(ContextualWord::Infinity) => Term::Infinity,
        Piece::Word(ContextualWord::Pi) => Term::Pi,
        Piece::Word(ContextualWord::Exponential) => return marks::exponential(parser, start),
        Piece::Word(ContextualWord::Arg) => return extrema::after_arg(parser, start),
        Piece::Word(ContextualWord::Remainder(landau)) => Term::Remainder(landau, Box::new(group(parser)?)),
    };
    Ok(parser.expr(start, term))
}

pub(super) fn group(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    parser.bracketed(expression).map(|inner| closed(parser, start, inner))
}

/// After the closing bracket. Brackets end the reach of a function that has none of its own.
pub(super) fn closed(parser: &Parser, start: Span, mut inner: Expr) -> Expr {
    match &mut inner.term {
        Term::Call(call) => call.reach = Reach::Closed,
        Term::Entry(entry) => entry.is_bare = false,
        _ => {}
    }
    let in_braces = parser.token(parser.at - 1).kind == Tok::Close(b'{');
    let (in_brackets, has_decimals) = (!in_braces || inner.print.in_brackets, inner.print.has_decimals);
    let print = Print { in_braces, in_brackets, has_decimals, ..Print::default() };
    Expr { print, ..parser.expr(start, inner.term) }
}

/// A group, a number, or the longest name.
pub(super) fn script(parser: &mut Parser) -> Result<Expr> {
    let (start, first) = (parser.here(), parser.at);
    match parser.peek() {
        Tok::Open(_) => group(parser),
        _ if let Some(formula) = readings::take_reading(parser, names::longest_piece)? => Ok(formula),
        Tok::Digit(_) => parser.number(),
        Tok::Infinity if parser.eat(Tok::Infinity) => Ok(parser.expr(start, Term::Infinity)),
        kind if kind.is_letter() => match names::longest_piece(parser) {
            Ok(piece) => complex::with_bars(parser, piece, first, start),
            Err(problem) => unknown::past_unknown(parser, problem),
        },
        _ => Err(parser.expected(Wanted::Script)),
    }
}

fn fraction(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    parser.at += 1;
    if let Some(derivative) = calculus::derivative(parser, start)? {
        return Ok(derivative);
    }
    let parts = [tex_argument(parser)?, tex_argument(parser)?];
    if matches!(&parts[1].term, Term::Product(factors) if factors.len() == 2) && parts.iter().all(starts_with_d) {
        return Err(Problem::new(parser.since(start), Ambiguous::DerivativeOrFraction));
    }
    Ok(parser.expr(start, Term::Fraction(Box::new(parts))))
}

fn binomial(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    parser.at += 1;
    let call = Call::new(Function::Binomial, vec![tex_argument(parser)?, tex_argument(parser)?]);
    Ok(parser.expr(start, Term::Call(Box::new(call))))
}

/// A group, or as in `\frac12` one digit or letter.
fn tex_argument(parser: &mut Parser) -> Result<Expr> {
    let (start, tokens) = (parser.here(), parser.tokens);
    match parser.peek() {
        Tok::Digit(digit) => {
            parser.at += 1;
            Ok(parser.expr(start, Term::Integer((digit - b'0').into())))
        }
        kind if kind.is_letter() => {
            parser.tokens = &tokens[..parser.at + 1 + usize::from(matches!(parser.ahead(1), Tok::Accent(_)))];
            let letter = script(parser);
            parser.tokens = tokens;
            letter
        }
        _ => script(parser),
    }
}

fn root(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    parser.at += 1;
    let grouped = matches!(parser.peek(), Tok::Open(_));
    let radicand = script(parser)?;
    if !grouped && (parser.peek().is_letter() || parser.peek() == Tok::Underscore) && parser.gap(0) == Gap::None {
        return Err(Problem::new(start.to(parser.here()), Ambiguous::EndOfRoot));
    }
    Ok(calls::applied(parser, Function::Sqrt, radicand, start))
}

fn inner_product(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    let pair = parser.bracketed(|parser| {
        let left = expression(parser)?;
        parser.expect(Tok::Comma, Wanted::InnerComma)?;
        Ok([left, expression(parser)?])
    })?;
    Ok(parser.expr(start, Term::Inner(Box::new(pair))))
}

fn barred(parser: &mut Parser, bar: Tok) -> Result<Expr> {
    let start = parser.here();
    parser.at += 1;
    let outer = parser.open_bar.replace(bar);
    let inner = expression(parser)?;
    parser.open_bar = outer;
    if either(parser.peek()) != bar {
        return Err(parser.unclosed(start));
    }
    parser.at += 1;
    if matches!(bar, Tok::Bar(_)) {
        return Ok(calls::applied(parser, Function::Bars, inner, start));
    }
    let kind = marks::norm_kind(parser, matches!(bar, Tok::Bars(_)))?;
    Ok(parser.expr(start, Term::Norm(Box::new((inner, kind)))))
}

fn starts_with_d(expression: &Expr) -> bool {
    match &expression.term {
        Term::Name(name) => &**name == "d",
        Term::Product(factors) => starts_with_d(&factors[0]),
        Term::Power(parts) => starts_with_d(&parts[0]),
        _ => false,
    }
}

fn is_number(factor: &Expr) -> bool {
    matches!(factor.term, Term::Integer(_) | Term::Number(_))
}

/// A bar, whichever end it is.
fn either(bar: Tok) -> Tok {
    match bar {
        Tok::Bar(_) => Tok::Bar(Side::Either),
        Tok::Bars(_) => Tok::Bars(Side::Either),
        Tok::Norm(_) => Tok::Norm(Side::Either),
        other => other,
    }
}
