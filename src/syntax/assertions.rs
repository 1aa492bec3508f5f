//! What a `claim`, `refute`, `derive` or `test` says: a chain, and its clauses.

use super::lexer::command_at;
use super::problem::{Hint, Malformed, Wanted};
use super::token::{Tok, WIDE};
use super::vocabulary::{OPERATIONS, lists};
use super::{
    Assertion, Chain, Expr, Parser, Problem, Rate, Relation, Restriction, Result, Sign, Subscript, Term, limits,
};

pub(super) const RELATION_WORDS: [(&str, Sign); 4] = [
    ("approx", Sign::Approximate),
    ("asymp", Sign::Rate(Rate::Comparable)),
    ("lesssim", Sign::Rate(Rate::AtMost)),
    ("gtrsim", Sign::Rate(Rate::AtLeast)),
];

impl Parser<'_> {
    pub fn assertion(&mut self) -> Result<Assertion> {
        let mut assertion = self.listing_unknown(Self::chain_and_clauses)?;
        let mut unknown =
            assertion.sides.iter_mut().filter_map(|side| side.as_mut().err()).filter(|p| p.cause.is_unknown());
        if let Some(first) = unknown.next() {
            self.list_unknown(first, 0, Self::chain_and_clauses);
            unknown.for_each(|later| later.clone_from(first));
        }
        Ok(assertion)
    }

    fn chain_and_clauses(&mut self) -> Result<Assertion> {
        let (sides, signs, growing, vanishing, fixed, conditions, restrictions, lists) = Default::default();
        let mut assertion =
            Assertion { sides, signs, first_step: 1, growing, vanishing, fixed, conditions, restrictions, lists };
        let read = self.links(&mut assertion).and_then(|()| self.clauses(&mut assertion));
        match assertion.sides.iter().find_map(|side| side.as_ref().err()) {
            Some(first) if read.is_err() || assertion.sides.len() < 3 => Err(first.clone()),
            _ => read.map(|()| assertion),
        }
    }

    fn links(&mut self, assertion: &mut Assertion) -> Result<()> {
        let mut unread = 0;
        loop {
            let start = self.at;
            let side = match assertion.signs.last() {
                Some((Sign::Arrow, _)) if let Some(infinity) = self.infinity() => Ok(infinity),
                _ => self.attempt(Self::side),
            };
            unread += usize::from(side.is_err());
            match side {
                Err(problem) if unread > limits::UNREAD_SIDES || !self.skip_side(start) => return Err(problem),
                side => assertion.sides.push(side),
            }
            let place = self.here();
            let Some(sign) = self.sign() else { return Ok(()) };
            assertion.signs.push((sign, self.since(place)));
            while sign == Sign::Arrow && (self.eat(Tok::Caret) || self.eat(Tok::Underscore)) {
                let mut growing = || self.bracketed(|parser| parser.is_growth().then(|| parser.growth()).transpose());
                let growing = growing().ok().flatten();
                assertion.growing.push(growing.ok_or_else(|| Problem::new(place, Malformed::ArrowScript))?);
            }
        }
    }

    fn side(&mut self) -> Result<Expr> {
        let side = self.expression()?;
        self.skip_punctuation();
        if self.at_end_of_side() { Ok(side) } else { Err(self.expected(Wanted::EndOfStatement)) }
    }

    fn at_end_of_side(&self) -> bool {
        self.peek() == Tok::End || self.peek().is_relation() || self.at_clause()
    }

    /// Passes over a side that cannot be read, unless a relation or a condition could hide in it.
    fn skip_side(&mut self, start: usize) -> bool {
        let (mut depth, mut after_factor) = (0, false);
        self.at = start;
        while self.peek() != Tok::End && (depth > 0 || !self.at_end_of_side()) {
            let token = self.token(self.at);
            let is_doubtful = match token.kind {
                Tok::Command(name) => after_factor && !lists(OPERATIONS, command_at(self.sources, name)),
                Tok::Comma => !self.ahead(1).is_relation() && self.ahead(1) != Tok::End,
                Tok::Stray(_) | Tok::In | Tok::Follows | Tok::Colon | Tok::Quoted => true,
                _ => token.space >= WIDE,
            };
            if (depth == 0 && is_doubtful) || depth + token.kind.nesting() < 0 {
                return false;
            }
            (depth, after_factor) = (depth + token.kind.nesting(), !token.kind.is_operator());
            self.at += self.word_length().max(1);
        }
        depth == 0 && self.at > start
    }

    fn sign(&mut self) -> Option<Sign> {
        let sign = match self.peek() {
            Tok::Relation(relation) => Sign::Exact(relation),
            Tok::Defines => Sign::Exact(Relation::Equal),
            Tok::Arrow => Sign::Arrow,
            Tok::Approx => Sign::Approximate,
            Tok::Unequal => Sign::Unequal,
            Tok::Rate(rate) => Sign::Rate(rate),
            _ => return RELATION_WORDS.into_iter().find_map(|(word, sign)| self.eat_word(word).then_some(sign)),
        };
        self.at += 1;
        Some(sign)
    }

    fn clauses(&mut self, assertion: &mut Assertion) -> Result<()> {
        self.as_clause(assertion)?;
        if self.eat_word("where") {
            assertion.fixed = self.list(Self::fixing)?;
        }
        if self.eat_word("if") || (self.at_range() && self.eat_word("for")) {
            self.list(|parser| {
                match parser.free_restriction() {
                    Some(restriction) => assertion.restrictions.push(restriction),
                    None => assertion.conditions.push(parser.condition()?),
                }
                Ok(())
            })?;
        }
        self.as_clause(assertion)?;
        if self.at_word("where") || self.at_word("if") {
            return Err(Problem::new(self.word_span(), Malformed::MisplacedClause));
        }
        if self.at_word("for") {
            return Err(self.expected(Wanted::EndOfStatement).hint(Hint::ConditionAfterIf));
        }
        self.finish()
    }

    fn as_clause(&mut self, assertion: &mut Assertion) -> Result<()> {
        if self.at_as_clause() && self.eat_word("as") {
            let has_rate = assertion.signs.iter().any(|sign| matches!(sign.0, Sign::Rate(_)));
            match has_rate.then(|| self.vanishing()).flatten() {
                Some(scalar) => assertion.vanishing.push(scalar),
                None => assertion.growing.push(self.growth()?),
            }
        }
        self.skip_punctuation();
        Ok(())
    }

    /// The `x` of `x -> 0` or `x -> 0^+`, if that stands here.
    fn vanishing(&mut self) -> Option<Expr> {
        let start = self.at;
        let scalar = self.attempt(Self::factor).ok().filter(|_| self.eat(Tok::Arrow));
        let zero = self
            .peek()
            .is_digit()
            .then(|| self.number().ok())
            .flatten()
            .filter(|number| matches!(number.term, Term::Integer(0)));
        if scalar.is_none() || zero.is_none() {
            self.at = start;
            return None;
        }
        let from_above: [&[Tok]; 3] =
            [&[Tok::Plus], &[Tok::Caret, Tok::Plus], &[Tok::Caret, Tok::Open(b'{'), Tok::Plus, Tok::Close(b'{')]];
        let mark = from_above.iter().find(|mark| mark.iter().enumerate().all(|(at, &kind)| self.ahead(at) == kind));
        self.at += mark.map_or(0, |mark| mark.len());
        scalar
    }

    /// Before anything but a name and an arrow, `as` is a name or a product.
    pub(super) fn at_as_clause(&self) -> bool {
        self.at_word("as") && self.is_growth_at(self.at + 2)
    }

    fn is_growth(&self) -> bool {
        self.is_growth_at(self.at)
    }

    fn is_growth_at(&self, at: usize) -> bool {
        self.token(at).kind.is_letter() && self.run_at(at).is_ok_and(|run| self.token(run.end()).kind == Tok::Arrow)
    }

    /// The `n` of `n -> infinity`.
    pub(super) fn growth(&mut self) -> Result<Expr> {
        let dim = self.factor()?;
        self.expect(Tok::Arrow, Wanted::Text("-> infinity"))?;
        match self.infinity() {
            Some(Expr { term: Term::Infinity, .. }) => Ok(dim),
            _ => Err(self.expected(Wanted::Text("infinity")).hint(Hint::DimensionGrows)),
        }
    }

    /// After an arrow, with its sign. The word is not split there, even if all its letters are names.
    fn infinity(&mut self) -> Option<Expr> {
        let (start, place) = (self.at, self.here());
        let is_negative = !self.eat(Tok::Plus) && self.eat(Tok::Minus);
        if !self.eat(Tok::Infinity) && (self.declares(&self.word()) || !self.eat_word("infinity")) {
            self.at = start;
            return None;
        }
        let infinity = self.expr(place, Term::Infinity);
        self.skip_punctuation();
        Some(if is_negative { self.expr(place, Term::Negate(Box::new(infinity))) } else { infinity })
    }

    fn fixing(&mut self) -> Result<(Expr, Expr)> {
        let name = self.expression()?;
        if !self.eat(Tok::Defines) && !self.eat(Tok::Relation(Relation::Equal)) {
            return Err(self.expected(Wanted::Text("=")).hint(Hint::WhereGivesValues));
        }
        Ok((name, self.expression()?))
    }

    /// Reads `i != j` or `i = j`, if that stands here.
    fn free_restriction(&mut self) -> Option<Restriction> {
        let (start, found) = (self.at, self.restriction()?);
        let is_free = matches!(found.left, Subscript::Index(_))
            && matches!(found.right, Subscript::Index(_) | Subscript::Number(_));
        if is_free && matches!(found.relation, None | Some(Relation::Equal)) {
            return Some(found);
        }
        self.at = start;
        None
    }

    /// Whether all its tokens are such a condition on two letters.
    pub fn is_equation_of_indices(&mut self) -> bool {
        self.free_restriction().is_some_and(|found| matches!(found.right, Subscript::Index(_))) && self.finish().is_ok()
    }

    fn condition(&mut self) -> Result<Chain> {
        let chain = self.chain()?;
        if chain.relations.is_empty() { Err(self.expected(Wanted::Comparison)) } else { Ok(chain) }
    }

    pub fn assumptions(&mut self) -> Result<Vec<Chain>> {
        self.listing_unknown(|parser| {
            let conditions = parser.list(Self::condition)?;
            parser.finish().map(|()| conditions)
        })
    }
}
