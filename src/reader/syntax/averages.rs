//! What `E` and its kin have beside their arguments: a subscript, a bar, and a reach.

use super::names::{Piece, family_key, memberships};
use super::problem::{Ambiguous, BadLaw, Wanted};
use super::token::Tok;
use super::{
    Call, Declaration, Expr, Function, Keyword, Parser, Problem, Result, Span, Subscript, Term, counts, expression,
    laws, names, readings, statements,
};
use crate::notation::ALL;
use crate::syntax::names::decorations;

/// The subscript of `E_x`, `E_{x, z}`, `E_{z\hat{x}}` or `E_{x ~ N(0, S)}`. What it binds stays among the locals.
pub(super) fn averaged(parser: &mut Parser, call: &mut Call) -> Result<()> {
    if !matches!(parser.peek(), Tok::Open(_)) {
        call.over = Some(vec![averaged_name(parser, names::longest_piece)?]);
        return Ok(());
    }
    let laws = outermost(parser, parser.at, |kind| kind == Tok::Follows).len();
    let mut over = Vec::new();
    parser.bracketed(|parser| {
        for _ in 0..laws {
            let declaration = bound_variables(parser)?;
            parser.locals.extend(declaration.items.iter().map(|item| item.0.key.clone()));
            call.bound.push(declaration);
            parser.eat(Tok::Comma);
        }
        while (laws == 0 && over.is_empty()) || parser.eat(Tok::Comma) || parser.peek().is_letter() {
            over.push(averaged_name(parser, names::next_piece)?);
        }
        Ok(())
    })?;
    for (name, _) in call.bound.iter().flat_map(|declaration| &declaration.items) {
        if over.iter().any(|other| matches!(&other.term, Term::Name(key) if **key == name.key)) {
            return Err(Problem::new(name.span, BadLaw::AveragedTwice));
        }
        over.push(Expr::new(Term::Name(name.key.as_str().into()), name.span));
    }
    call.over = Some(over);
    Ok(())
}

fn bound_variables(parser: &mut Parser) -> Result<Declaration> {
    let items = parser.list(|parser| statements::item(parser, Keyword::Random))?;
    if let Some((declared, _)) = items[..items.len() - 1].iter().find(|item| names::declares(parser, &item.0.key)) {
        return Err(Problem::new(declared.span, Ambiguous::ReachOfLaw));
    }
    parser.expect(Tok::Follows, Wanted::TildeAndLaw)?;
    let law = laws::law(parser, &items[0].0)?;
    Ok(Declaration {
        items,
        property: None,
        isometry: None,
        is_diagonal: false,
        is_bounded: false,
        is_complex: law.is_complex,
        law: Some(law),
        members: None,
    })
}

fn averaged_name<'a>(parser: &mut Parser<'a>, read: fn(&mut Parser<'a>) -> Result<Piece>) -> Result<Expr> {
    let start = parser.here();
    if let Some(formula) = readings::take_reading(parser, read)? {
        return Ok(formula);
    } else if !parser.peek().is_letter() {
        return Err(parser.expected(Wanted::RandomVariable));
    } else if let Some(family) = whole_family(parser)? {
        return Ok(family);
    }
    match read(parser)? {
        piece @ (Piece::Name(_) | Piece::Member(..)) => expression::named(parser, piece, start),
        _ => Err(Problem::new(parser.since(start), BadLaw::NoVariable)),
    }
}

/// `x`, `x_i` and `x^{(all)}` name a whole family, unless they are a plain name and a member.
fn whole_family(parser: &mut Parser) -> Result<Option<Expr>> {
    let (start, run) = (parser.here(), names::run(parser)?);
    let decorated = decorations::decorations(parser, run.end(), true)
        .into_iter()
        .map(|d| (format!("{}{}", run.text, d.text), d.end));
    for (spelling, end) in decorated.chain([(run.text.clone(), run.end())]) {
        // The index of the declaration stands for all members, even if it is a dimension too.
        let is_own = || {
            memberships(&spelling)
                .any(|it| parser.names.is_index_of(&it.family, it.index) && !names::is_local(parser, it.index))
        };
        let is_dim = |piece: &Piece| matches!(piece, Piece::Member(_, at @ Subscript::Count(..)) if !counts::has_bound_index(parser, at));
        if !parser.pieces.is_empty()
            || names::piece(parser, &spelling).is_some_and(|piece| !(is_dim(&piece) && is_own()))
        {
            break;
        }
        // In `x_N`, the subscript is a number.
        let is_index = |family: &str, index: &str| {
            let is_letter = index.len() == 1 && index.starts_with(char::is_alphabetic);
            parser.names.is_index_of(family, index) || index == ALL || (is_letter && !names::declares(parser, index))
        };
        if !is_own() && counts::counted_member(parser, &spelling, |_, _| true).is_some() {
            break;
        }
        let indexed = memberships(&spelling).filter(|member| is_index(&member.family, member.index));
        let mut families = indexed.map(|member| (member.family, member.index)).chain([(family_key(&spelling), ALL)]);
        if let Some((family, index)) = families.find(|found| parser.names.declares(&found.0)) {
            parser.at = end;
            parser.family_indices.push((index.into(), parser.since(start)));
            return Ok(Some(parser.expr(start, Term::Name(family.into()))));
        }
    }
    Ok(None)
}

/// The places of some tokens in the bracket that opens at `start`, outside its inner brackets.
pub(super) fn outermost(parser: &Parser, start: usize, is_wanted: fn(Tok) -> bool) -> Vec<usize> {
    let mut depth = 0;
    let depths = parser.tokens[start..].iter().map(|token| {
        depth += token.kind.nesting();
        (token.kind, depth)
    });
    let inside = (start..).zip(depths.take_while(|token| token.1 > 0));
    inside.filter(|&(_, (kind, depth))| depth == 1 && is_wanted(kind)).map(|(at, _)| at).collect()
}

/// In the bracket that opens here, bars pair up from the left. This is the one that is left over.
fn conditioning_bar(parser: &Parser) -> Option<usize> {
    let has_bars = parser.has_bars.get_or_init(|| parser.tokens.iter().any(|token| matches!(token.kind, Tok::Bar(_))));
    let bars = has_bars.then(|| outermost(parser, parser.at, |kind| matches!(kind, Tok::Bar(_))))?;
    bars.last().copied().filter(|_| bars.len() % 2 == 1)
}

/// Reads the brackets of a mean: its arguments, and what is given after a bar.
pub(super) fn conditioned<'a, T>(
    parser: &mut Parser<'a>,
    given: &mut Vec<Expr>,
    read: fn(&mut Parser<'a>) -> Result<T>,
) -> Result<T> {
    let Some(bar) = conditioning_bar(parser) else { return parser.bracketed(read) };
    parser.bracketed(|parser| {
        let tokens = parser.tokens;
        parser.tokens = &tokens[..=bar];
        let arguments = read(parser);
        parser.tokens = tokens;
        let arguments = arguments?;
        if parser.at != bar {
            return Err(parser.expected(Wanted::Bar));
        }
        parser.at += 1;
        *given = parser.list(|parser| {
            let (start, indices) = (parser.at, parser.family_indices.len());
            if parser.peek().is_letter()
                && readings::reading_at(parser, start).is_none()
                && let Some(family) = whole_family(parser)?
                && matches!(parser.peek(), Tok::Comma | Tok::Close(_))
            {
                return Ok(family);
            }
            // In a formula, `x_i` is one member.
            parser.at = start;
            parser.family_indices.truncate(indices);
            expression::expression(parser)
        })?;
        Ok(arguments)
    })
}

/// Under `convention reach = product`: whether no bracket follows, or for `E` a round one with a mark or another.
pub(super) fn reaches_product(parser: &Parser, function: Function) -> bool {
    let is_marked = || {
        let after = parser.end_of_group(parser.at).map(|end| parser.token(end).kind);
        let is_factor = function == Function::Expect && after == Some(Tok::Open(b'('));
        (is_factor || matches!(after, Some(Tok::Caret | Tok::Underscore | Tok::Prime | Tok::Top)))
            && conditioning_bar(parser).is_none()
    };
    parser.notation.reaches_product
        && match (function, parser.peek()) {
            (Function::Expect, Tok::Open(b'(')) => is_marked(),
            // These braces are not printed.
            (Function::Expect | Function::Trace | Function::NormalisedTrace | Function::Variance, Tok::Open(b'{')) => {
                parser.sources.text(parser.here()) == "{" && is_marked()
            }
            (_, Tok::Open(b'(' | b'[')) => false,
            _ => {
                matches!(function, Function::Expect | Function::Trace | Function::NormalisedTrace | Function::Variance)
            }
        }
}

pub(super) fn covered_product(parser: &mut Parser, function: Function, start: Span) -> Result<Expr> {
    let product = expression::product(parser)?;
    let is_apart = |factor: &&Expr| match &factor.term {
        Term::Call(call) => call.function.averages(),
        term => matches!(term, Term::Divisor(_)),
    };
    match (function, &product.term) {
        (Function::Variance, Term::Product(factors)) if let Some(apart) = factors[1..].iter().find(is_apart) => {
            Err(Problem::new(start.to(apart.span), Ambiguous::EndOfVariance))
        }
        _ => Ok(product),
    }
}
