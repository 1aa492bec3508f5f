//! Chains, sums, products and what they are made of.

use super::lexer::command_at;
use super::names::Piece;
use super::problem::{Ambiguous, Limit, Wanted};
use super::token::{Gap, MATRIX, Side, Tok, WIDE};
use super::words::NewWord;
use super::{Call, Chain, Expr, Function, Parser, Problem, Reach, Relation, Result, Span, Term, limits};

impl Parser<'_> {
    /// An expression that is all the tokens, as in a `let`.
    pub fn whole_expression(&mut self) -> Result<Expr> {
        self.listing_unknown(|parser| {
            let expression = parser.expression()?;
            parser.finish().map(|()| expression)
        })
    }

    pub(super) fn chain(&mut self) -> Result<Chain> {
        let mut chain = Chain { sides: vec![self.expression()?], relations: Vec::new() };
        loop {
            self.skip_punctuation();
            let relation = match self.peek() {
                Tok::Relation(relation) => relation,
                Tok::Defines => Relation::Equal,
                _ => return Ok(chain),
            };
            chain.relations.push((relation, self.here()));
            self.at += 1;
            chain.sides.push(self.expression()?);
        }
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let start = self.here();
        let first_term = self.at;
        self.first_term = first_term;
        let first = self.signed(Self::product)?;
        if !matches!(self.peek(), Tok::Plus | Tok::Minus) {
            return Ok(first);
        }
        let (mut terms, mut starts) = (vec![first], vec![first_term]);
        while matches!(self.peek(), Tok::Plus | Tok::Minus) {
            self.check_same_equation()?;
            if self.ahead(1) == Tok::Dots {
                self.dotted_sum(&mut terms, &mut starts)?;
            } else {
                starts.push(self.at);
                terms.push(self.signed(Self::product)?);
            }
        }
        Ok(if terms.len() == 1 { terms.swap_remove(0) } else { self.expr(start, Term::Add(terms)) })
    }

    pub(super) fn signed(&mut self, read: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (start, mut negative) = (self.here(), false);
        while let sign @ (Tok::Plus | Tok::Minus) = self.peek() {
            if sign == Tok::Minus && self.ahead(1) == Tok::Minus && self.gap(1) == Gap::None {
                return Err(Problem::new(start.to(self.token(self.at + 1).span), Ambiguous::Dash));
            }
            negative ^= sign == Tok::Minus;
            self.at += 1;
        }
        let operand = read(self)?;
        Ok(if negative { self.expr(start, Term::Negate(Box::new(operand))) } else { operand })
    }

    pub(super) fn product(&mut self) -> Result<Expr> {
        let start = self.here();
        let mut after_number = self.at_unsigned();
        let first = self.factor()?;
        after_number &= is_number(&first);
        if !self.peek().joins_factors() && !self.at_factor() {
            return Ok(first);
        }
        let mut factors = Vec::with_capacity(4);
        factors.push(first);
        loop {
            let (operator, place) = (self.peek(), self.here());
            let explicit = operator.joins_factors();
            if !explicit && !self.at_factor() {
                break;
            }
            self.check_same_equation()?;
            self.at += usize::from(explicit);
            let at_number = self.at_unsigned();
            if at_number && after_number && !explicit {
                let span = self.token(self.at - 1).span.to(place);
                return Err(Problem::new(span, Ambiguous::TwoNumbers));
            }
            let factor = if explicit { self.signed(Self::factor)? } else { self.factor()? };
            after_number = at_number && is_number(&factor);
            factors.push(match operator {
                Tok::Slash => self.divisor(factor, place)?,
                Tok::Hadamard => Expr { span: factor.span, term: Term::Hadamard(Box::new(factor)) },
                Tok::Kronecker => Expr { span: factor.span, term: Term::Kronecker(Box::new(factor)) },
                _ => factor,
            });
        }
        Ok(self.expr(start, Term::Product(factors)))
    }

    pub(super) fn check_same_equation(&self) -> Result<()> {
        let token = self.token(self.at);
        if token.space >= WIDE && self.brackets == 0 && (token.kind == Tok::Minus || !token.kind.is_operator()) {
            return Err(Problem::new(token.span, Ambiguous::StartOfEquation));
        }
        Ok(())
    }

    fn divisor(&self, factor: Expr, slash: Span) -> Result<Expr> {
        if self.at_factor() && self.gap(0) != Gap::Space {
            return Err(Problem::new(slash.to(self.here()), Ambiguous::EndOfDivisor));
        }
        Ok(Expr { span: factor.span, term: Term::Divisor(Box::new(factor)) })
    }

    pub(super) fn at_factor(&self) -> bool {
        match self.peek() {
            Tok::Stray(_) | Tok::Partial => self.reading_at(self.at).is_some(),
            Tok::Letter(_) => !self.at_clause(),
            Tok::Greek(_) | Tok::Function(_) | Tok::Open(_) | Tok::Fraction | Tok::Root => true,
            Tok::Binomial | Tok::Limit | Tok::Ones | Tok::ImaginaryUnit | Tok::Command(_) => true,
            Tok::Bar(Side::Either) => self.open_bar != Some(Tok::Bar(Side::Either)) && self.bar_is_closed(),
            bar @ (Tok::Bar(side) | Tok::Bars(side) | Tok::Norm(side)) => {
                side == Side::Left || (side == Side::Either && self.open_bar != Some(either(bar)))
            }
            _ => self.at_number(),
        }
    }

    /// Tells `2 |a|` from the bar of `E[a | x]`.
    fn bar_is_closed(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.tokens[self.at + 1..].iter().take_while(|token| {
            depth += token.kind.nesting();
            depth >= 0
        });
        inside.any(|token| matches!(token.kind, Tok::Bar(_) | Tok::Bars(_)))
    }

    pub(super) fn factor(&mut self) -> Result<Expr> {
        self.factors += 1;
        if self.factors > limits::FACTORS {
            return Err(Problem::new(self.here(), Limit::Factors));
        }
        self.nested(|parser| {
            let start = parser.here();
            let base = parser.primary()?;
            parser.marks(base, start)
        })
    }

    fn primary(&mut self) -> Result<Expr> {
        let (start, first) = (self.here(), self.at);
        match self.peek() {
            _ if let Some(formula) = self.take_reading(Self::next_declared_piece)? => Ok(formula),
            _ if self.at_unsigned() => self.number(),
            Tok::Letter(_) | Tok::Greek(_) if !self.at_clause() => match self.next_piece() {
                Ok(piece) => self.with_bars(piece, first, start),
                Err(problem) => self.past_unknown(problem),
            },
            Tok::Command(name) if command_at(self.sources, name) == "arg" && self.extremum_at(first + 1).is_some() => {
                self.at += 1;
                self.after_arg(start)
            }
            Tok::Command(_) => self.past_unknown(self.expected(Wanted::Formula)),
            Tok::Limit | Tok::Infinity => {
                let word = if self.peek() == Tok::Limit { NewWord::Limit } else { NewWord::Infinity };
                self.at += 1;
                self.named(Piece::Word(word), start)
            }
            Tok::Function(function) => {
                self.at += 1;
                self.call(function, start)
            }
            Tok::Open(b'<') => self.inner_product(),
            Tok::Open(b'[') => self.list_or_group(),
            Tok::Open(MATRIX) => self.matrix(),
            Tok::Open(_) => self.group(),
            Tok::Ones => {
                self.at += 1;
                self.ones(start)
            }
            Tok::ImaginaryUnit => self.dotless_unit(),
            Tok::Fraction => self.fraction(),
            Tok::Binomial => self.binomial(),
            Tok::Root => self.root(),
            bar @ (Tok::Bar(side) | Tok::Bars(side) | Tok::Norm(side)) if side != Side::Right => {
                self.barred(either(bar))
            }
            _ => Err(self.expected(Wanted::Formula)),
        }
    }

    pub(super) fn named(&mut self, piece: Piece, start: Span) -> Result<Expr> {
        match &piece {
            Piece::Member(_, at) | Piece::Unit(at) => self.note_subscript(at),
            Piece::Delta(pair) => pair.iter().for_each(|at| self.note_subscript(at)),
            _ => {}
        }
        let term = match piece {
            Piece::Name(ref key) | Piece::Member(ref key, _)
                if self.names.parameters(key) > 0 && !self.is_local(key) =>
            {
                return self.application(self.names.parameters(key), piece, start);
            }
            Piece::Marked(piece, mark)
                if mark.transposes() && matches!(&*piece, Piece::Entry(_, subscripts) if subscripts.len() > 1) =>
            {
                return Err(Problem::new(self.since(start), Ambiguous::MarkOnEntry));
            }
            Piece::Marked(piece, mark) => Term::Marked(Box::new(self.named(*piece, start)?), mark),
            Piece::ImaginaryUnit { is_plain } => Term::ImaginaryUnit { is_plain },
            Piece::Name(key) => {
                if self.indices.contains(&key) && self.names.is_dim(&key) {
                    self.note_counted(&key);
                }
                Term::Name(key.into())
            }
            Piece::Index(index) => {
                self.note_counted(&index);
                Term::Index(index.into())
            }
            Piece::Member(family, subscript) => Term::Member(Box::new((family, subscript))),
            Piece::Identity => return self.identity(start),
            Piece::Ones => return self.ones(start),
            Piece::Unit(at) => Term::Unit(Box::new(at)),
            Piece::Delta(pair) => Term::Delta(Box::new(pair)),
            Piece::Entry(of, subscripts) => return self.named(*of, start).map(|of| self.entry(of, subscripts, start)),
            Piece::Function(function) => return self.call(function, start),
            Piece::Word(NewWord::Limit) => return self.limit(start),
            Piece::Word(NewWord::Infinity) => Term::Infinity,
            Piece::Word(NewWord::Pi) => Term::Pi,
            Piece::Word(NewWord::Exponential) => return self.exponential(start),
            Piece::Word(NewWord::Arg) => return self.after_arg(start),
            Piece::Word(NewWord::Remainder(landau)) => Term::Remainder(landau, Box::new(self.group()?)),
        };
        Ok(self.expr(start, term))
    }

    pub(super) fn group(&mut self) -> Result<Expr> {
        let start = self.here();
        self.bracketed(Self::expression).map(|inner| self.closed(start, inner))
    }

    /// Brackets end the reach of a function that has none of its own.
    pub(super) fn closed(&self, start: Span, mut inner: Expr) -> Expr {
        match &mut inner.term {
            Term::Call(call) => call.reach = Reach::Closed,
            Term::Entry(entry) => entry.is_bare = false,
            _ => {}
        }
        self.expr(start, inner.term)
    }

    /// A group, a number, or the longest name.
    pub(super) fn script(&mut self) -> Result<Expr> {
        let (start, first) = (self.here(), self.at);
        match self.peek() {
            Tok::Open(_) => self.group(),
            _ if let Some(formula) = self.take_reading(Self::longest_piece)? => Ok(formula),
            Tok::Digit(_) => self.number(),
            Tok::Infinity if self.eat(Tok::Infinity) => Ok(self.expr(start, Term::Infinity)),
            kind if kind.is_letter() => match self.longest_piece() {
                Ok(piece) => self.with_bars(piece, first, start),
                Err(problem) => self.past_unknown(problem),
            },
            _ => Err(self.expected(Wanted::Script)),
        }
    }

    fn fraction(&mut self) -> Result<Expr> {
        let start = self.here();
        self.at += 1;
        if let Some(derivative) = self.derivative(start)? {
            return Ok(derivative);
        }
        let parts = [self.tex_argument()?, self.tex_argument()?];
        if matches!(&parts[1].term, Term::Product(factors) if factors.len() == 2) && parts.iter().all(starts_with_d) {
            return Err(Problem::new(self.since(start), Ambiguous::DerivativeOrFraction));
        }
        Ok(self.expr(start, Term::Fraction(Box::new(parts))))
    }

    fn binomial(&mut self) -> Result<Expr> {
        let start = self.here();
        self.at += 1;
        let call = Call::new(Function::Binomial, vec![self.tex_argument()?, self.tex_argument()?]);
        Ok(self.expr(start, Term::Call(Box::new(call))))
    }

    /// A group, or as in `\frac12` one digit or letter.
    fn tex_argument(&mut self) -> Result<Expr> {
        let (start, tokens) = (self.here(), self.tokens);
        match self.peek() {
            Tok::Digit(digit) => {
                self.at += 1;
                Ok(self.expr(start, Term::Integer((digit - b'0').into())))
            }
            kind if kind.is_letter() => {
                self.tokens = &tokens[..self.at + 1 + usize::from(matches!(self.ahead(1), Tok::Accent(_)))];
                let letter = self.script();
                self.tokens = tokens;
                letter
            }
            _ => self.script(),
        }
    }

    fn root(&mut self) -> Result<Expr> {
        let start = self.here();
        self.at += 1;
        let grouped = matches!(self.peek(), Tok::Open(_));
        let radicand = self.script()?;
        if !grouped && (self.peek().is_letter() || self.peek() == Tok::Underscore) && self.gap(0) == Gap::None {
            return Err(Problem::new(start.to(self.here()), Ambiguous::EndOfRoot));
        }
        Ok(self.applied(Function::Sqrt, radicand, start))
    }

    fn inner_product(&mut self) -> Result<Expr> {
        let start = self.here();
        let pair = self.bracketed(|parser| {
            let left = parser.expression()?;
            parser.expect(Tok::Comma, Wanted::InnerComma)?;
            Ok([left, parser.expression()?])
        })?;
        Ok(self.expr(start, Term::Inner(Box::new(pair))))
    }

    fn barred(&mut self, bar: Tok) -> Result<Expr> {
        let start = self.here();
        self.at += 1;
        let outer = self.open_bar.replace(bar);
        let inner = self.expression()?;
        self.open_bar = outer;
        if either(self.peek()) != bar {
            return Err(self.unclosed(start));
        }
        self.at += 1;
        if matches!(bar, Tok::Bar(_)) {
            return Ok(self.applied(Function::Bars, inner, start));
        }
        let kind = self.norm_kind(matches!(bar, Tok::Bars(_)))?;
        Ok(self.expr(start, Term::Norm(Box::new((inner, kind)))))
    }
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
