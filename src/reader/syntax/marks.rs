//! What follows a factor: transposes, powers, factorials, and the subscript of a norm.

use super::conventions::{BareNorm, Star};
use super::problem::{Ambiguous, Hint, Malformed, Wanted};
use super::token::{Gap, Tok, Token};
use super::vocabulary::{FONTS, UPRIGHT};
use super::{
    Expr, Function, Mark, NormKind, Parser, Problem, Result, Span, Term, blocks, calls, expression, names, readings,
    subscripts,
};
use crate::syntax::names::decorations;

/// The exponents that are marks. In them `T` is a transpose or an adjoint, `+` a pseudo-inverse, `-` an inverse and `=` a conjugate.
const MARKS: [&str; 11] = ["T", "+", "=", "TT", "T=", "+T", "T+", "-T", "-1T", "T-1", "T2"];

/// Those in which an `H` is taken for the `T`. In the others it is more likely a number.
const WITH_H: [&str; 5] = ["T", "+T", "T+", "-T", "-1T"];

pub(super) fn marks(parser: &mut Parser, mut base: Expr, start: Span) -> Result<Expr> {
    let mut after_power = false;
    loop {
        let place = parser.here();
        subscripts::check_mark_on_entry(parser, &mut base)?;
        if matches!(parser.peek(), Tok::Prime | Tok::Top | Tok::Dagger) {
            parser.at += 1;
            base = mark(parser, base, parser.at - 1, start);
        } else if parser.eat(Tok::Bang) {
            let stride = 1 + i64::from(parser.eat(Tok::Bang));
            if parser.peek() == Tok::Bang {
                return Err(parser.expected(Wanted::Formula));
            }
            base = parser.expr(start, Term::Factorial(Box::new(base), stride));
        } else if let (Term::Integer(0), Tok::Underscore) = (&base.term, parser.peek())
            && let Some((_, end)) = decorations::script_tokens(parser, parser.at + 1)
        {
            base = blocks::zero(parser, start, end);
        } else if let (Term::Integer(1), Tok::Underscore) = (&base.term, parser.peek()) {
            base = blocks::ones(parser, start)?;
        } else if parser.peek() == Tok::Underscore {
            base = subscripts::entry_of(parser, base, start)?;
        } else if !parser.eat(Tok::Caret) {
            return Ok(base);
        } else if let (first, Some(marks)) = (parser.at, raised_marks(parser)) {
            let first = first + usize::from(parser.token(first).kind.nesting() > 0);
            base = (first..first + marks.len()).fold(base, |base, at| mark(parser, base, at, start));
        } else if std::mem::replace(&mut after_power, true) {
            return Err(Problem::new(place, Ambiguous::PowerOfPower));
        } else {
            let exponent = exponent(parser)?;
            base = parser.expr(start, Term::Power(Box::new([base, exponent])));
        }
        parser.deepen()?;
    }
}

/// With the mark that this token is.
fn mark(parser: &Parser, base: Expr, at: usize, start: Span) -> Expr {
    match parser.token(at).kind {
        _ if let Some(mark) = mark_at(parser, at) => parser.expr(start, Term::Marked(Box::new(base), mark)),
        Tok::Dagger if parser.notation.dagger_is_adjoint.is_none() => {
            calls::applied(parser, Function::Dagger, base, start)
        }
        Tok::Dagger => calls::applied(parser, Function::PseudoInverse, base, start),
        Tok::Plus => calls::applied(parser, Function::RaisedPlus, base, start),
        Tok::Minus => calls::applied(parser, Function::Inverse, base, start),
        Tok::Digit(b'2') => parser.expr(start, Term::Power(Box::new([base, parser.expr(start, Term::Integer(2))]))),
        _ => base,
    }
}

/// What this token is in a superscript, if it transposes or conjugates.
pub(super) fn mark_at(parser: &Parser, at: usize) -> Option<Mark> {
    let token = parser.token(at);
    Some(match token.kind {
        Tok::Prime => Mark::Prime,
        Tok::Top => Mark::Transpose,
        Tok::Letter(b'T') if !parser.notation.t_is_power => Mark::RaisedT,
        Tok::Letter(b'H') => return raised_h(parser, at),
        Tok::Letter(_) if is_transposing_t(parser, token) => Mark::Transpose,
        Tok::Dagger if parser.notation.dagger_is_adjoint == Some(true) => Mark::Adjoint,
        Tok::Star if parser.notation.star == Some(Star::Adjoint) => Mark::Adjoint,
        Tok::Star if parser.notation.star == Some(Star::Conjugate) => Mark::Conjugate,
        _ => return None,
    })
}

/// Nothing where the `H` is a number, or starts a longer name. Among complex symbols, an upright one never is.
fn raised_h(parser: &Parser, at: usize) -> Option<Mark> {
    let font = parser.token(at).font;
    if parser.names.has_complex() && (font == UPRIGHT || FONTS[usize::from(font)] == "mathsf") {
        return Some(Mark::Adjoint);
    }
    let is_number = parser.names.is_scalar("H") && !names::is_local(parser, "H");
    (!is_number && readings::reading_at(parser, at).is_none() && !names::starts_longer_name(parser, at))
        .then_some(Mark::RaisedH)
}

/// An upright or sans-serif `T` is never a power.
pub(super) fn is_transposing_t(parser: &Parser, token: Token) -> bool {
    match token.kind {
        Tok::Letter(b'T') => !parser.notation.t_is_power || token.font != 0,
        kind => kind == Tok::Letter(b't') && parser.notation.small_t_transposes,
    }
}

fn raised_marks(parser: &mut Parser) -> Option<&'static str> {
    let symbol = |steps: usize| match parser.ahead(steps) {
        _ if let Some(mark) = mark_at(parser, parser.at + steps) => {
            if mark.transposes() {
                b'T'
            } else {
                b'='
            }
        }
        Tok::Plus | Tok::Dagger => b'+',
        Tok::Minus => b'-',
        Tok::Digit(digit) => digit,
        _ => 0,
    };
    let spells = |marks: &str, from: usize| {
        (from..).zip(marks.bytes()).all(|(steps, mark)| {
            symbol(steps) == mark && (parser.ahead(steps) != Tok::Letter(b'H') || WITH_H.contains(&marks))
        })
    };
    let (marks, length) = match parser.peek() {
        Tok::Open(bracket) => {
            let marks = MARKS.into_iter().find(|m| spells(m, 1) && parser.ahead(m.len() + 1) == Tok::Close(bracket))?;
            // With `T` steps of descent, `^{T-1}` is a power.
            if marks == "T-1"
                && matches!(parser.ahead(1), Tok::Letter(t) if names::declares(parser, &char::from(t).to_string()))
            {
                return None;
            }
            (marks, marks.len() + 2)
        }
        Tok::Plus if parser.ahead(1).is_digit() && parser.gap(1) == Gap::None => return None,
        _ => ["T", "+", "=", "-T"].into_iter().find(|marks| spells(marks, 0)).map(|marks| (marks, marks.len()))?,
    };
    parser.at += length;
    Some(marks)
}

fn exponent(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    let is_star = parser.ahead(usize::from(parser.peek() == Tok::Open(b'{'))) == Tok::Star;
    if is_star && parser.notation.star.is_none() && parser.names.has_complex() {
        return Err(Problem::new(start, Ambiguous::Star));
    } else if matches!(parser.peek(), Tok::Star | Tok::Plus) {
        let hint = Hint::StarInName;
        return Err(parser.expected(Wanted::Exponent).hint(hint));
    }
    check_no_index(parser)?;
    let negative = parser.eat(Tok::Minus);
    let bare = parser.peek().is_digit();
    let exponent =
        if parser.peek() == Tok::Fraction { expression::factor(parser)? } else { expression::script(parser)? };
    if has_transpose(&exponent) {
        return Err(Problem::new(exponent.span, Ambiguous::TransposedExponent));
    }
    let over_two = parser.ahead(1) == Tok::Digit(b'2') && !parser.ahead(2).is_digit();
    let over_number = parser.peek() == Tok::Slash && parser.gap(0) != Gap::Space && parser.ahead(1).is_digit();
    if bare && matches!(exponent.term, Term::Integer(1)) && over_number && (over_two || !negative) {
        let sign = if negative { "-" } else { "" };
        let span = start.to(parser.token(parser.at + 1).span);
        return Err(Problem::new(span, Ambiguous::FractionalExponent { sign }));
    }
    Ok(if negative { parser.expr(start, Term::Negate(Box::new(exponent))) } else { exponent })
}

/// After a caret, `{(2)}` and `{[2]}` rather number a layer, an iterate or a derivative.
pub(super) fn check_no_index(parser: &Parser) -> Result<()> {
    match [0, 1, 2, 3, 4].map(|steps| parser.ahead(steps)) {
        [Tok::Open(b'{'), Tok::Open(b'(' | b'['), index, Tok::Close(_), Tok::Close(b'{')] if index.is_in_name() => {
            Err(Problem::new(parser.here().to(parser.token(parser.at + 4).span), Ambiguous::IndexOrPower))
        }
        _ => Ok(()),
    }
}

/// What follows the `e` of `e^x`.
pub(super) fn exponential(parser: &mut Parser, start: Span) -> Result<Expr> {
    parser.expect(Tok::Caret, Wanted::Exponent)?;
    let exponent =
        if matches!(parser.peek(), Tok::Open(_)) { expression::group(parser)? } else { self::exponent(parser)? };
    if matches!(parser.peek(), Tok::Caret | Tok::Prime) {
        return Err(Problem::new(parser.here(), Ambiguous::PowerOfPower));
    }
    Ok(calls::applied(parser, Function::EXP, exponent, start))
}

pub(super) fn norm_kind(parser: &mut Parser, in_ascii: bool) -> Result<NormKind> {
    if !parser.eat(Tok::Underscore) {
        return Ok(match parser.notation.bare_norm {
            Some(BareNorm::Operator) => NormKind::Spectral,
            Some(BareNorm::Frobenius) => NormKind::Frobenius,
            None if in_ascii => NormKind::DoubleBars,
            None => NormKind::Unmarked,
        });
    }
    if ["F", "Fro", "fro", "HS"].into_iter().any(|word| eat_subscript(parser, word)) {
        return Ok(NormKind::Frobenius);
    }
    if ["2", "op"].into_iter().any(|word| eat_subscript(parser, word)) {
        return Ok(NormKind::Spectral);
    }
    let (place, first) = (parser.here(), parser.ahead(usize::from(parser.peek() == Tok::Open(b'{'))));
    let weight = if first == Tok::Star { None } else { Some(expression::script(parser)?) };
    match weight {
        Some(weight) if !matches!(weight.term, Term::Integer(_) | Term::Number(_)) => Ok(NormKind::Weighted(weight)),
        _ => Err(Problem::new(parser.since(place), Malformed::UnknownNorm)),
    }
}

fn eat_subscript(parser: &mut Parser, word: &str) -> bool {
    let braced = usize::from(parser.peek() == Tok::Open(b'{'));
    let spelled = |(at, c): (usize, u8)| matches!(parser.ahead(braced + at), Tok::Letter(t) | Tok::Digit(t) if t == c);
    let ends = match braced {
        1 => parser.ahead(word.len() + 1) == Tok::Close(b'{'),
        _ => parser.word_length() <= word.len() || !names::declares(parser, &parser.word()),
    };
    let found = ends && word.bytes().enumerate().all(spelled);
    parser.at += if found { word.len() + 2 * braced } else { 0 };
    found
}

fn has_transpose(exponent: &Expr) -> bool {
    match &exponent.term {
        Term::Marked(inner, mark) => (mark.transposes() && *mark != Mark::RaisedH) || has_transpose(inner),
        Term::Negate(inner) | Term::Divisor(inner) => has_transpose(inner),
        Term::Add(parts) | Term::Product(parts) => parts.iter().any(has_transpose),
        Term::Power(parts) | Term::Fraction(parts) => parts.iter().any(has_transpose),
        _ => false,
    }
}
