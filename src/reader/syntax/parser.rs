//! The parser's state, its small verbs, and numbers.

use super::assertions::RELATION_WORDS;
use std::cell::OnceCell;

use num_bigint::BigInt;
use num_rational::BigRational;

use super::lexer::{TOO_LONG, command_at};
use super::names::{Piece, family_key};
use super::problem::{Ambiguous, Hint, Lacking, Limit, Malformed, Wanted};
use super::rows::NEW_ROW;
use super::token::{Gap, Tok, Token};
use super::{
    Expr, Names, Notation, Problem, Result, Sources, Span, Term, assertions, counts, expression, limits, names,
    statements, subscripts, vocabulary, words,
};

/// A run of letters is first read as declared names, which hide all else that it could mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entries {
    Never,
    AsLastResort,
    /// The run at hand is no name and no product of names.
    Now,
}

pub struct Parser<'a> {
    pub(super) sources: &'a Sources,
    pub(super) names: &'a dyn Names,
    pub(super) notation: Notation,
    pub(super) tokens: &'a [Token],
    /// Without one, no mean is searched for a condition.
    pub(super) has_bars: OnceCell<bool>,
    pub(super) at: usize,
    /// The indices of the enclosing sums.
    pub(super) indices: Vec<String>,
    /// The keys of the parameters and bound variables in force.
    pub(super) locals: Vec<String>,
    /// What is left of a run of letters that was split, the next piece last, each with the token after it.
    pub(super) pieces: Vec<(Piece, usize)>,
    /// The innermost bracket, if it is a bar: the next one like it closes it.
    pub(super) open_bar: Option<Tok>,
    /// How many brackets are open.
    pub(super) brackets: usize,
    /// How many of them belong to an `E` or its kin.
    pub(super) averages: usize,
    /// How many factors it has read.
    pub(super) factors: usize,
    /// How many tokens the `read`s have put in.
    pub(super) read_tokens: usize,
    /// Where the innermost sum of terms starts.
    pub(super) first_term: usize,
    /// Present while the unknown names and commands are listed.
    pub(super) unknown: Option<Vec<String>>,
    /// Whether subscripts may choose entries, and the words for those and for Kronecker products count.
    pub(super) entries: Entries,
    /// The letters in subscripts that no sum binds, or that one binds only if they occur nowhere else.
    pub(super) free: Vec<String>,
    /// The bound indices that stand as numbers, or with an offset.
    pub(super) counted: Vec<String>,
    /// See `Call::family_indices`.
    pub(super) family_indices: Vec<(String, Span)>,
    depth: usize,
    end: Span,
}

impl<'a> Parser<'a> {
    /// `place` is blamed if there are no tokens.
    pub fn new(sources: &'a Sources, names: &'a dyn Names, tokens: &'a [Token], place: Span) -> Self {
        let end = tokens.last().map_or(place, |last| last.span).at_end();
        let (at, indices, locals, pieces, open_bar, brackets, averages) = Default::default();
        let (factors, read_tokens, first_term, unknown, depth) = Default::default();
        let (notation, has_bars) = (names.notation(), OnceCell::new());
        Self {
            sources,
            names,
            notation,
            tokens,
            has_bars,
            at,
            indices,
            locals,
            pieces,
            open_bar,
            brackets,
            averages,
            factors,
            read_tokens,
            first_term,
            unknown,
            entries: Entries::AsLastResort,
            free: Vec::new(),
            counted: Vec::new(),
            family_indices: Vec::new(),
            depth,
            end,
        }
    }

    /// For a formula that was written elsewhere, and is used under these indices and other bound names.
    pub fn within(self, notation: Notation, indices: Vec<String>, locals: Vec<String>) -> Self {
        Self { notation, indices, locals, ..self }
    }

    /// Takes every subscript as part of a name, or as the index of a sum over a family.
    pub fn without_entries(self) -> Self {
        Self { entries: Entries::Never, ..self }
    }

    /// Whether what it has read has this letter as a free index.
    pub fn has_free(&self, index: &str) -> bool {
        self.free.iter().any(|free| free == index)
    }

    /// Reads other tokens as one expression that stands here.
    pub(super) fn part(&mut self, tokens: &[Token], notation: Notation) -> Result<Expr> {
        let Self { averages, factors, read_tokens, depth, entries, .. } = *self;
        let inner = Parser::new(self.sources, self.names, tokens, self.here());
        let mut inner =
            Parser { averages, factors, read_tokens, depth, entries, unknown: self.unknown.take(), ..inner }.within(
                notation,
                self.indices.clone(),
                self.locals.clone(),
            );
        let part = expression::expression(&mut inner).and_then(|part| inner.finish().map(|()| part));
        (self.factors, self.read_tokens, self.unknown) = (inner.factors, inner.read_tokens, inner.unknown);
        inner.free.iter().for_each(|index| subscripts::note_free(self, index));
        inner.counted.iter().for_each(|index| counts::note_counted(self, index));
        part
    }

    pub(super) fn token(&self, at: usize) -> Token {
        self.tokens.get(at).copied().unwrap_or(Token::new(Tok::End, self.end, Gap::Space))
    }

    pub(super) fn ahead(&self, steps: usize) -> Tok {
        self.tokens.get(self.at + steps).map_or(Tok::End, |token| token.kind)
    }

    pub(super) fn peek(&self) -> Tok {
        self.ahead(0)
    }

    pub(super) fn gap(&self, steps: usize) -> Gap {
        self.token(self.at + steps).gap
    }

    pub(super) fn here(&self) -> Span {
        self.token(self.at).span
    }

    /// From `start` to the last token that was read.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.token(self.at.saturating_sub(1)).span)
    }

    pub(super) fn expr(&self, start: Span, term: Term) -> Expr {
        Expr::new(term, self.since(start))
    }

    pub(super) fn eat(&mut self, kind: Tok) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, kind: Tok, wanted: Wanted) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    /// How many plain letters and digits stand together here.
    pub(super) fn word_length(&self) -> usize {
        let continues = |steps: usize| {
            let kind = self.ahead(steps);
            matches!(kind, Tok::Letter(_)) || (steps > 0 && (kind.is_in_name() || kind == Tok::Underscore))
        };
        (0..limits::NAME_LENGTH)
            .take_while(|&steps| continues(steps) && (steps == 0 || self.gap(steps) == Gap::None))
            .count()
    }

    pub(super) fn word(&self) -> String {
        let letter = |steps| if let Tok::Letter(c) | Tok::Digit(c) = self.ahead(steps) { c as char } else { '_' };
        (0..self.word_length()).map(letter).collect()
    }

    pub(super) fn at_word(&self, word: &str) -> bool {
        let matches =
            |(steps, c): (usize, u8)| matches!(self.ahead(steps), Tok::Letter(l) if l.eq_ignore_ascii_case(&c));
        word.bytes().enumerate().all(matches) && self.word_length() == word.len()
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    pub(super) fn at_clause(&self) -> bool {
        // `iN` and `If` may be products, and `And` a name: only `where` and `if` end a formula whatever their case.
        let is_clause = |word| self.at_word(word) && (matches!(word, "where" | "if") || self.word() == word);
        self.pieces.is_empty()
            && (words::spellings(words::CLAUSES).any(is_clause)
                || assertions::at_as_clause(self)
                || (RELATION_WORDS.iter().any(|(word, _)| self.at_word(word)) && !names::is_readable_at(self, self.at)))
    }

    /// At a `for` that starts a range, as in `for N > n`, and no family.
    pub(super) fn at_range(&self) -> bool {
        self.at_word("for") && self.tokens[self.at..].iter().take(limits::NAME_LENGTH).any(|t| t.kind.is_relation())
    }

    pub(super) fn word_span(&self) -> Span {
        self.here().to(self.token(self.at + self.word_length().max(1) - 1).span)
    }

    pub(super) fn expected(&self, wanted: Wanted) -> Box<Problem> {
        if let Some(&Token { kind: Tok::Stray(TOO_LONG), span, .. }) = self.tokens.last() {
            return Problem::new(span, Limit::Tokens);
        }
        let span = self.word_span();
        let found = self.sources.excerpt(span);
        let wants_end = matches!(wanted, Wanted::EndOfStatement | Wanted::EndOfNumerator);
        let problem = match self.peek() {
            Tok::End => Problem::new(span, Malformed::EarlyEnd { wanted }),
            Tok::Command(name) if command_at(self.sources, name) == "begin" => {
                return vocabulary::unknown_environment(self.sources, span);
            }
            Tok::Command(name) => return vocabulary::unknown(command_at(self.sources, name), span),
            Tok::Stray('"') => return Problem::new(span, Malformed::UnclosedQuote),
            Tok::Stray('-') => {
                return Problem::new(span, Ambiguous::RepeatedMinus);
            }
            Tok::Stray(NEW_ROW) => {
                return Problem::new(span, Ambiguous::ContinuedRow).hint(Hint::ContinueRow);
            }
            Tok::Stray(c) if c.is_control() || c == char::REPLACEMENT_CHARACTER => {
                return Problem::new(span, Malformed::NotText { character: c }).hint(Hint::Utf8);
            }
            Tok::Stray(c) => Problem::new(span, Malformed::StrayCharacter { found, character: c }),
            _ => Problem::new(span, Malformed::Unexpected { wanted, found }),
        };
        match self.peek() {
            Tok::Stray('≠') => problem.hint(Hint::Lacking(Lacking::Unequal)),
            Tok::Stray('∝') => problem.hint(Hint::Lacking(Lacking::Relation)),
            Tok::Stray(';') => problem.hint(Hint::OneFormula),
            Tok::Stray('@') => problem.hint(Hint::Product),
            Tok::Stray(c) if c.is_alphabetic() => problem.hint(Hint::Alphabet),
            Tok::Dots => problem.hint(Hint::Dots),
            Tok::Bar(_) => problem.hint(Hint::LoneBar),
            Tok::Close(_) if wants_end => problem.hint(Hint::NeverOpened),
            Tok::Comma if self.ahead(1).is_digit() && self.gap(1) == Gap::None => problem.hint(Hint::DecimalPoint),
            Tok::Comma if wants_end => problem.hint(Hint::OneFormula),
            Tok::Stop if self.ahead(1) == Tok::Letter(b'T') => problem.hint(Hint::Transpose),
            Tok::Letter(_) if wants_end => Box::new(Problem { hint: statements::misspelt_keyword(self), ..*problem }),
            _ => problem,
        }
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.skip_punctuation();
        self.expect(Tok::End, Wanted::EndOfStatement)
    }

    /// Skips the full stop or comma that closes a formula or a row.
    pub(super) fn skip_punctuation(&mut self) {
        let start = self.at;
        while self.eat(Tok::Stop) || self.eat(Tok::Comma) || self.eat(Tok::Stray(';')) {}
        if self.peek() != Tok::End
            && !self.peek().is_relation()
            && !["where", "if"].iter().any(|word| self.at_word(word))
            && !self.at_range()
            && !assertions::at_as_clause(self)
        {
            self.at = start;
        }
    }

    pub(super) fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Problem::new(self.here(), Limit::Nesting));
        }
        Ok(())
    }

    /// Reads something one level down. What it adds by `deepen` ends with it.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = crate::stack::maybe_grow(64 << 10, 1 << 20, || read(self));
        self.depth = depth;
        result
    }

    /// Reads something that may fail, and then leaves no bracket or binder open.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let locals = self.locals.len();
        let (indices, open) = (self.indices.len(), (self.tokens, self.open_bar, self.brackets, self.averages));
        read(self).inspect_err(|_| {
            (self.tokens, self.open_bar, self.brackets, self.averages) = open;
            self.indices.truncate(indices);
            self.locals.truncate(locals);
            self.pieces.clear();
        })
    }

    /// The token after the bracket that closes the one at `start`, if one opens there.
    pub(super) fn end_of_group(&self, start: usize) -> Option<usize> {
        self.end_of_group_within(start, usize::MAX)
    }

    pub(super) fn end_of_group_within(&self, start: usize, most: usize) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens.get(start..)?.iter().take(most).position(|token| {
            depth += token.kind.nesting();
            depth <= 0
        })?;
        (length > 0).then_some(start + length + 1)
    }

    /// Reads from the opening bracket that stands here to its closing one.
    pub(super) fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (Tok::Open(bracket), opening) = (self.peek(), self.here()) else {
            return Err(self.expected(Wanted::Bracket));
        };
        self.at += 1;
        let outer = self.open_bar.take();
        self.brackets += 1;
        let inner = read(self)?;
        self.brackets -= 1;
        self.open_bar = outer;
        self.skip_punctuation();
        if self.eat(Tok::Close(bracket)) { Ok(inner) } else { Err(self.unclosed(opening)) }
    }

    pub(super) fn unclosed(&self, opening: Span) -> Box<Problem> {
        let bracket = self.sources.excerpt(opening);
        let closes_later =
            self.tokens[self.at.min(self.tokens.len())..].iter().map(|t| t.kind.nesting()).sum::<isize>() < 0;
        if self.peek().is_relation() && closes_later {
            return Problem::new(self.here(), Malformed::RelationInBrackets);
        } else if self.peek() == Tok::End || self.peek().is_relation() || self.at_clause() {
            return Problem::new(opening, Malformed::Unclosed { opening: bracket });
        }
        self.expected(Wanted::Closing { bracket, line: self.sources.line(opening) })
    }

    pub(super) fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![read(self)?];
        loop {
            self.skip_punctuation();
            let comma = self.eat(Tok::Comma) || (self.brackets > 0 && self.eat(Tok::Stray(';')));
            if !self.eat_word("and") && !comma {
                return Ok(items);
            }
            items.push(read(self)?);
        }
    }

    pub(super) fn at_number(&self) -> bool {
        self.peek().is_digit() || (self.at_decimals() && self.gap(0) == Gap::Space)
    }

    fn at_decimals(&self) -> bool {
        self.peek() == Tok::Stop && self.ahead(1).is_digit() && self.gap(1) == Gap::None
    }

    pub(super) fn digits(&mut self) -> Vec<u8> {
        let mut digits = Vec::new();
        while let Tok::Digit(digit) = self.peek()
            && (digits.is_empty() || self.gap(0) == Gap::None)
        {
            digits.push(digit - b'0');
            self.at += 1;
        }
        digits
    }

    /// Where a factor is due, `.5` needs no space before it to be a number.
    pub(super) fn at_unsigned(&self) -> bool {
        self.peek().is_digit() || self.at_decimals()
    }

    pub(super) fn number(&mut self) -> Result<Expr> {
        let start = self.here();
        let mut digits = self.digits();
        let whole = digits.len();
        if self.at_decimals() && (whole == 0 || self.gap(0) == Gap::None) {
            self.at += 1;
            digits.extend(self.digits());
        }
        if digits.len() > limits::DIGITS {
            return Err(Problem::new(start, Limit::Digits));
        }
        let shift = self.power_of_ten(start)? - (digits.len() - whole) as i32;
        if let Some(small) = small(&digits).filter(|_| shift == 0) {
            return Ok(self.expr(start, Term::Integer(small)));
        }
        let value = BigInt::from_radix_be(num_bigint::Sign::Plus, &digits, 10).unwrap_or_default();
        let scale = BigInt::from(10).pow(shift.unsigned_abs());
        let value = if shift < 0 { BigRational::new(value, scale) } else { BigRational::from(value * scale) };
        let mut number = self.expr(start, Term::Number(Box::new(value)));
        number.print.has_decimals = digits.len() > whole + 1 || (digits.len() > whole && shift != -1);
        Ok(number)
    }

    /// The `e-3` of `1e-3`.
    fn power_of_ten(&mut self, start: Span) -> Result<i32> {
        let Tok::Letter(letter @ (b'e' | b'E')) = self.peek() else { return Ok(0) };
        let (sign, letter) = (self.ahead(1), (letter as char).to_string());
        let length = 1 + usize::from(matches!(sign, Tok::Plus | Tok::Minus));
        if !self.ahead(length).is_digit() || (0..=length).any(|steps| self.gap(steps) != Gap::None) {
            return Ok(0);
        }
        let declared = [self.word(), family_key(&letter), letter.clone()].iter().any(|key| names::declares(self, key));
        self.at += length;
        let exponent = small(&self.digits()).filter(|&exponent| exponent <= limits::EXPONENT);
        let span = self.since(start);
        if declared {
            return Err(Problem::new(
                span,
                Ambiguous::NumberOrProduct { text: self.sources.excerpt(span), letter: letter.to_string() },
            ));
        }
        let exponent = exponent.ok_or_else(|| Problem::new(span, Limit::Exponent))?;
        Ok(if sign == Tok::Minus { -(exponent as i32) } else { exponent as i32 })
    }
}

fn small(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0u32, |value, &digit| value.checked_mul(10)?.checked_add(digit.into()))
}
