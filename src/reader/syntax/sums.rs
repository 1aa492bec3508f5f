//! Sums and products, with their ranges and the conditions on their indices.

use std::sync::Arc;

use super::parser::Entries;
use super::problem::{Hint, Malformed, Wanted};
use super::subscripts::is_letter;
use super::token::{Tok, UNEQUAL};
use super::{
    Expr, Parser, Problem, Relation, Restriction, Result, Span, Subscript, Sum, Term, expression, names, subscripts,
};
use crate::syntax::names::decorations;

/// What a sum runs over.
#[derive(Clone, Default)]
struct Scripts {
    indices: Vec<String>,
    /// The indices from this one on follow a relation.
    first_related: Option<usize>,
    range: Option<[Expr; 2]>,
    restrictions: Vec<Restriction>,
}

/// What follows `sum` or `\sum`, or the same for a product.
pub(super) fn sum(parser: &mut Parser, is_product: bool, start: Span) -> Result<Expr> {
    let has_scripts = parser.eat(Tok::Underscore);
    let (scripts, body) = if has_scripts {
        let mut scripts = sum_scripts(parser)?;
        part_letters(parser, &mut scripts);
        let body = under(parser, &scripts.indices, expression::product)?;
        (scripts, body)
    } else if matches!(parser.peek(), Tok::Open(_)) {
        parser.bracketed(|parser| {
            let mut scripts = Scripts { indices: vec![names::new_name(parser)?.key], ..Scripts::default() };
            scripts.range = Some(range(parser)?);
            if parser.eat_word("if") {
                scripts.restrictions = under(parser, &scripts.indices, restrictions)?;
            }
            parser.expect(Tok::Comma, Wanted::TermsOfSum)?;
            let body = under(parser, &scripts.indices, expression::expression)?;
            Ok((scripts, body))
        })?
    } else {
        return Err(Problem::new(start, Malformed::SumWithoutIndex));
    };
    let Scripts { indices, first_related, range, mut restrictions } = scripts;
    let range = range.map(Arc::new);
    let is_open = has_scripts && matches!(&body.term, Term::Product(all) if all[0].span.start == body.span.start);
    let summed = |body, (at, index)| {
        let (restrictions, is_second) = (std::mem::take(&mut restrictions), first_related.is_some_and(|n| at >= n));
        let has_second = first_related.is_some() && !is_second;
        parser.expr(
            start,
            Term::Sum(Box::new(Sum {
                index,
                range: range.clone(),
                restrictions,
                is_second,
                has_second,
                is_product,
                is_open,
                body,
            })),
        )
    };
    Ok(indices.into_iter().enumerate().rev().fold(body, summed))
}

pub(super) fn under<'a, T>(
    parser: &mut Parser<'a>,
    indices: &[String],
    read: fn(&mut Parser<'a>) -> Result<T>,
) -> Result<T> {
    indices.iter().try_for_each(|_| parser.deepen())?;
    parser.indices.extend_from_slice(indices);
    let body = read(parser)?;
    parser.indices.truncate(parser.indices.len() - indices.len());
    Ok(body)
}

/// `\sum_{ij}` has two indices, unless its terms can be read with the one index `ij`.
fn part_letters(parser: &mut Parser, scripts: &mut Scripts) {
    let ([name], Entries::AsLastResort) = (&scripts.indices[..], parser.entries) else { return };
    if !(2..=4).contains(&name.len()) || is_letter(name) || !name.bytes().all(|c| c.is_ascii_lowercase()) {
        return;
    }
    let (at, entries) = (parser.at, std::mem::replace(&mut parser.entries, Entries::Never));
    let unknown = parser.unknown.take();
    let is_one =
        parser.attempt(|parser| parser.nested(|parser| under(parser, &scripts.indices, expression::product))).is_ok();
    (parser.at, parser.entries, parser.unknown) = (at, entries, unknown);
    if !is_one {
        scripts.indices = name.chars().map(String::from).collect();
    }
}

/// Those of `\sum_i`, `\sum_{i,j=1}^N`, `\sum_{j=1, j \ne i}^N` and `\sum_{1 \le i < j \le N}`.
fn sum_scripts(parser: &mut Parser) -> Result<Scripts> {
    let (mut scripts, first) = if parser.peek().is_letter() {
        parser.at += 1;
        (
            Scripts {
                indices: decorations::ascii(parser, parser.at - 1..parser.at).into_iter().collect(),
                ..Scripts::default()
            },
            None,
        )
    } else {
        parser.bracketed(lower_script)?
    };
    if scripts.range.is_none() && (first.is_some() || parser.peek() == Tok::Caret) {
        let first = first.unwrap_or(Expr::new(Term::Integer(1), parser.here()));
        parser.expect(Tok::Caret, Wanted::UpperEnd)?;
        scripts.range = Some([first, expression::script(parser)?]);
    }
    Ok(scripts)
}

/// With the first value of the indices, if that still lacks the last.
fn lower_script(parser: &mut Parser) -> Result<(Scripts, Option<Expr>)> {
    const AT_MOST: Tok = Tok::Relation(Relation::AtMost);
    let (mut scripts, mut first, place) = (Scripts::default(), None, parser.here());
    if parser.peek().is_digit() {
        first = Some(parser.number()?);
        parser.expect(AT_MOST, Wanted::Text("<="))?;
    }
    let start = parser.at;
    scripts.indices = parser.list(|parser| Ok(names::new_name(parser)?.key))?;
    if scripts.indices.len() == 1 {
        related_indices(parser, &mut scripts, start)?;
    }
    let one = Expr::new(Term::Integer(1), place);
    if first.is_none() && parser.eat(Tok::Relation(Relation::Equal)) {
        let start = expression::expression(parser)?;
        while let Some((index, number, end)) = further_start(parser) {
            if !matches!(start.term, Term::Integer(own) if i64::from(own) == number) {
                return Err(parser.expected(Wanted::Text("}")).hint(Hint::SumRange));
            }
            scripts.indices.push(index);
            parser.at = end;
        }
        first = Some(start);
    } else if parser.eat(AT_MOST) {
        scripts.range = Some([first.take().unwrap_or(one), expression::expression(parser)?]);
    } else if first.is_none() && parser.ahead(1) == Tok::Open(b'[') && parser.eat(Tok::In) {
        scripts.range = Some([one, expression::group(parser)?]);
    }
    if parser.eat(Tok::Comma) || parser.eat(Tok::Colon) {
        let more = under(parser, &scripts.indices, restrictions)?;
        scripts.restrictions.extend(more);
    }
    match parser.peek() {
        Tok::Close(_) => Ok((scripts, first)),
        _ => Err(parser.expected(Wanted::Text("=")).hint(Hint::SumRange)),
    }
}

/// The `, j=1` of `\sum_{i=1, j=1}^n`, with the token after it. On an index that nothing binds, it is no condition.
fn further_start(parser: &Parser) -> Option<(String, i64, usize)> {
    (parser.peek() == Tok::Comma).then_some(())?;
    let (Subscript::Index(index), sign) = subscripts::index_at(parser, parser.at + 1)? else { return None };
    let (Subscript::Number(number), end) = subscripts::index_at(parser, sign + 1)? else { return None };
    let is_start = parser.token(sign).kind == Tok::Relation(Relation::Equal) && !parser.indices.contains(&index);
    is_start.then_some((index, number, end))
}

/// Reads on in `i \ne j` or `i < j < k`, whose first index starts at that token.
fn related_indices(parser: &mut Parser, scripts: &mut Scripts, mut start: usize) -> Result<()> {
    // Of `i \ne j \ne k` it is not clear whether `i` may be `k`.
    while match parser.peek() {
        Tok::Relation(relation) => relation != Relation::Equal,
        kind => kind == UNEQUAL && scripts.restrictions.is_empty(),
    } {
        let sign = std::mem::replace(&mut parser.at, start);
        let found =
            parser.nested(|parser| under(parser, &scripts.indices, |parser| Ok(subscripts::restriction(parser))))?;
        let is_end = |found: &Restriction| {
            matches!((found.relation, &found.right), (Some(Relation::AtMost), Subscript::Number(_)))
        };
        let Some(restriction) = found.filter(|found| !is_end(found)) else {
            parser.at = sign;
            break;
        };
        if let Subscript::Index(second) = &restriction.right
            && !scripts.indices.contains(second)
        {
            scripts.first_related = Some(1);
            scripts.indices.push(second.clone());
        }
        scripts.restrictions.push(restriction);
        start = sign + 1;
    }
    Ok(())
}

/// One or more, with commas or `and` between them.
fn restrictions(parser: &mut Parser) -> Result<Vec<Restriction>> {
    let mut restrictions = vec![subscripts::restriction(parser).ok_or_else(|| parser.expected(Wanted::Restriction))?];
    loop {
        let end = parser.at;
        let Some(next) =
            (parser.eat_word("and") || parser.eat(Tok::Comma)).then(|| subscripts::restriction(parser)).flatten()
        else {
            parser.at = end;
            return Ok(restrictions);
        };
        restrictions.push(next);
    }
}

/// `in 1..N`, or `= 1, \dots, N`.
pub(super) fn range(parser: &mut Parser) -> Result<[Expr; 2]> {
    if !(parser.eat_word("in") || parser.eat(Tok::In) || parser.eat(Tok::Relation(Relation::Equal))) {
        return Err(parser.expected(Wanted::Text("in")).hint(Hint::Range));
    }
    ends(parser)
}

/// `1..N`, or `1, \dots, N`.
pub(super) fn ends(parser: &mut Parser) -> Result<[Expr; 2]> {
    let first = expression::expression(parser)?;
    parser.eat(Tok::Comma);
    parser.expect(Tok::Dots, Wanted::Text(".."))?;
    parser.eat(Tok::Comma);
    Ok([first, expression::expression(parser)?])
}
