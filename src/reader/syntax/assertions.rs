//! What a `claim`, `refute`, `derive` or `test` says: a chain, and its clauses.

use super::lexer::command_at;
use super::problem::{Hint, Malformed, Wanted};
use super::token::{Tok, WIDE};
use super::vocabulary::{OPERATIONS, lists};
use super::{
    Assertion, Chain, Expr, Parser, Problem, Rate, Relation, Restriction, Result, Sign, Subscript, Term, expression,
    limits, names, subscripts, unknown,
};

pub(super) const RELATION_WORDS: [(&str, Sign); 4] = [
    ("approx", Sign::Approximate),
    ("asymp", Sign::Rate(Rate::Comparable)),
    ("lesssim", Sign::Rate(Rate::AtMost)),
    ("gtrsim", Sign::Rate(Rate::AtLeast)),
];

impl Parser<'_> {
    pub fn assertion(&mut self) -> Result<Assertion> {
        let mut assertion = unknown::listing_unknown(self, chain_and_clauses)?;
        let mut unknown =
            assertion.sides.iter_mut().filter_map(|side| side.as_mut().err()).filter(|p| p.cause.is_unknown());
        if let Some(first) = unknown.next() {
            unknown::list_unknown(self, first, 0, chain_and_clauses);
            unknown.for_each(|later| later.clone_from(first));
        }
        Ok(assertion)
    }

    /// Whether all its tokens are such a condition on two letters.
    pub fn is_equation_of_indices(&mut self) -> bool {
        free_restriction(self).is_some_and(|found| matches!(found.right, Subscript::Index(_))) && self.finish().is_ok()
    }

    pub fn assumptions(&mut self) -> Result<Vec<Chain>> {
        unknown::listing_unknown(self, |parser| {
            let conditions = parser.list(condition)?;
            parser.finish().map(|()| conditions)
        })
    }
}

fn chain_and_clauses(parser: &mut Parser) -> Result<Assertion> {
    let (sides, signs, growing, vanishing, fixed, conditions, restrictions, lists) = Default::default();
    let mut assertion =
        Assertion { sides, signs, first_step: 1, growing, vanishing, fixed, conditions, restrictions, lists };
    let read = links(parser, &mut assertion).and_then(|()| clauses(parser, &mut assertion));
    match assertion.sides.iter().find_map(|side| side.as_ref().err()) {
        Some(first) if read.is_err() || assertion.sides.len() < 3 => Err(first.clone()),
        _ => read.map(|()| assertion),
    }
}

fn links(parser: &mut Parser, assertion: &mut Assertion) -> Result<()> {
    let mut unread = 0;
    loop {
        let start = parser.at;
        let side = match assertion.signs.last() {
            Some((Sign::Arrow, _)) if let Some(infinity) = infinity(parser) => Ok(infinity),
            _ => parser.attempt(self::side),
        };
        unread += usize::from(side.is_err());
        match side {
            Err(problem) if unread > limits::UNREAD_SIDES || !skip_side(parser, start) => return Err(problem),
            side => assertion.sides.push(side),
        }
        let place = parser.here();
        let Some(sign) = sign(parser) else { return Ok(()) };
        assertion.signs.push((sign, parser.since(place)));
        while sign == Sign::Arrow && (parser.eat(Tok::Caret) || parser.eat(Tok::Underscore)) {
            let mut growing = || parser.bracketed(|parser| is_growth(parser).then(|| growth(parser)).transpose());
            let growing = growing().ok().flatten();
            assertion.growing.push(growing.ok_or_else(|| Problem::new(place, Malformed::ArrowScript))?);
        }
    }
}

fn side(parser: &mut Parser) -> Result<Expr> {
    let side = expression::expression(parser)?;
    parser.skip_punctuation();
    if at_end_of_side(parser) { Ok(side) } else { Err(parser.expected(Wanted::EndOfStatement)) }
}

fn at_end_of_side(parser: &Parser) -> bool {
    parser.peek() == Tok::End || parser.peek().is_relation() || parser.at_clause()
}

/// Passes over a side that cannot be read, unless a relation or a condition could hide in it.
fn skip_side(parser: &mut Parser, start: usize) -> bool {
    let (mut depth, mut after_factor, mut in_bars) = (0, false, false);
    parser.at = start;
    while parser.peek() != Tok::End && (depth > 0 || !at_end_of_side(parser)) {
        let token = parser.token(parser.at);
        let is_doubtful = match token.kind {
            Tok::Command(name) => after_factor && !lists(OPERATIONS, command_at(parser.sources, name)),
            Tok::Comma => !parser.ahead(1).is_relation() && parser.ahead(1) != Tok::End,
            Tok::Stray(_) | Tok::In | Tok::Follows | Tok::Colon | Tok::Quoted => true,
            Tok::Stop => !parser.ahead(1).is_digit() && parser.ahead(1) != Tok::End && !parser.ahead(1).is_relation(),
            Tok::Dots => after_factor && !parser.ahead(1).is_operator(),
            _ => token.space >= WIDE,
        };
        if (depth == 0 && is_doubtful) || depth + token.kind.nesting() < 0 {
            return false;
        }
        (depth, after_factor) = (depth + token.kind.nesting(), !token.kind.is_operator());
        in_bars ^= depth == 0 && matches!(token.kind, Tok::Bar(_));
        parser.at += parser.word_length().max(1);
    }
    depth == 0 && !in_bars && parser.at > start
}

fn sign(parser: &mut Parser) -> Option<Sign> {
    let sign = match parser.peek() {
        Tok::Relation(relation) => Sign::Exact(relation),
        Tok::Defines => Sign::Exact(Relation::Equal),
        Tok::Arrow => Sign::Arrow,
        Tok::Approx => Sign::Approximate,
        Tok::Unequal => Sign::Unequal,
        Tok::Rate(rate) => Sign::Rate(rate),
        _ => return RELATION_WORDS.into_iter().find_map(|(word, sign)| parser.eat_word(word).then_some(sign)),
    };
    parser.at += 1;
    Some(sign)
}

fn clauses(parser: &mut Parser, assertion: &mut Assertion) -> Result<()> {
    as_clause(parser, assertion)?;
    if parser.eat_word("where") {
        assertion.fixed = parser.list(fixing)?;
    }
    if parser.eat_word("if") || (parser.at_range() && parser.eat_word("for")) {
        parser.list(|parser| {
            match free_restriction(parser) {
                Some(restriction) => assertion.restrictions.push(restriction),
                None => assertion.conditions.push(condition(parser)?),
            }
            Ok(())
        })?;
    }
    as_clause(parser, assertion)?;
    if parser.at_word("where") || parser.at_word("if") {
        return Err(Problem::new(parser.word_span(), Malformed::MisplacedClause));
    }
    if parser.at_word("for") {
        return Err(parser.expected(Wanted::EndOfStatement).hint(Hint::ConditionAfterIf));
    }
    parser.finish()
}

fn as_clause(parser: &mut Parser, assertion: &mut Assertion) -> Result<()> {
    if at_as_clause(parser) && parser.eat_word("as") {
        let has_rate = assertion.signs.iter().any(|sign| matches!(sign.0, Sign::Rate(_)));
        match has_rate.then(|| vanishing(parser)).flatten() {
            Some(scalar) => assertion.vanishing.push(scalar),
            None => assertion.growing.push(growth(parser)?),
        }
    }
    parser.skip_punctuation();
    Ok(())
}

/// The `x` of `x -> 0` or `x -> 0^+`, if that stands here.
fn vanishing(parser: &mut Parser) -> Option<Expr> {
    let start = parser.at;
    let scalar = parser.attempt(expression::factor).ok().filter(|_| parser.eat(Tok::Arrow));
    let zero = parser
        .peek()
        .is_digit()
        .then(|| parser.number().ok())
        .flatten()
        .filter(|number| matches!(number.term, Term::Integer(0)));
    if scalar.is_none() || zero.is_none() {
        parser.at = start;
        return None;
    }
    let from_above: [&[Tok]; 3] =
        [&[Tok::Plus], &[Tok::Caret, Tok::Plus], &[Tok::Caret, Tok::Open(b'{'), Tok::Plus, Tok::Close(b'{')]];
    let mark = from_above.iter().find(|mark| mark.iter().enumerate().all(|(at, &kind)| parser.ahead(at) == kind));
    parser.at += mark.map_or(0, |mark| mark.len());
    scalar
}

/// Before anything but a name and an arrow, `as` is a name or a product.
pub(super) fn at_as_clause(parser: &Parser) -> bool {
    parser.at_word("as") && is_growth_at(parser, parser.at + 2)
}

fn is_growth(parser: &Parser) -> bool {
    is_growth_at(parser, parser.at)
}

fn is_growth_at(parser: &Parser, at: usize) -> bool {
    parser.token(at).kind.is_letter()
        && names::run_at(parser, at).is_ok_and(|run| parser.token(run.end()).kind == Tok::Arrow)
}

/// The `n` of `n -> infinity`.
pub(super) fn growth(parser: &mut Parser) -> Result<Expr> {
    let dim = expression::factor(parser)?;
    parser.expect(Tok::Arrow, Wanted::Text("-> infinity"))?;
    match self::infinity(parser) {
        Some(Expr { term: Term::Infinity, .. }) => Ok(dim),
        _ => Err(parser.expected(Wanted::Text("infinity")).hint(Hint::DimensionGrows)),
    }
}

/// After an arrow, with its sign. The word is not split there, even if all its letters are names.
fn infinity(parser: &mut Parser) -> Option<Expr> {
    let (start, place) = (parser.at, parser.here());
    let is_negative = !parser.eat(Tok::Plus) && parser.eat(Tok::Minus);
    if !parser.eat(Tok::Infinity) && (names::declares(parser, &parser.word()) || !parser.eat_word("infinity")) {
        parser.at = start;
        return None;
    }
    let infinity = parser.expr(place, Term::Infinity);
    parser.skip_punctuation();
    Some(if is_negative { parser.expr(place, Term::Negate(Box::new(infinity))) } else { infinity })
}

fn fixing(parser: &mut Parser) -> Result<(Expr, Expr)> {
    let name = expression::expression(parser)?;
    if !parser.eat(Tok::Defines) && !parser.eat(Tok::Relation(Relation::Equal)) {
        return Err(parser.expected(Wanted::Text("=")).hint(Hint::WhereGivesValues));
    }
    Ok((name, expression::expression(parser)?))
}

/// Reads `i != j` or `i = j`, if that stands here.
fn free_restriction(parser: &mut Parser) -> Option<Restriction> {
    let (start, found) = (parser.at, subscripts::restriction(parser)?);
    let is_free =
        matches!(found.left, Subscript::Index(_)) && matches!(found.right, Subscript::Index(_) | Subscript::Number(_));
    if is_free && matches!(found.relation, None | Some(Relation::Equal)) {
        return Some(found);
    }
    parser.at = start;
    None
}

fn condition(parser: &mut Parser) -> Result<Chain> {
    let chain = expression::chain(parser)?;
    if chain.relations.is_empty() { Err(parser.expected(Wanted::Comparison)) } else { Ok(chain) }
}
