//! What `E` and its kin have beside their arguments: a subscript, a bar, and a reach.

use super::names::{Piece, family_key, memberships};
use super::problem::{Ambiguous, BadLaw, Wanted};
use super::token::Tok;
use super::{Call, Declaration, Expr, Function, Keyword, Parser, Problem, Result, Span, Subscript, Term};
use crate::notation::ALL;

impl Parser<'_> {
    /// The subscript of `E_x`, `E_{x, z}`, `E_{z\hat{x}}` or `E_{x ~ N(0, S)}`. What it binds stays among the locals.
    pub(super) fn averaged(&mut self, call: &mut Call) -> Result<()> {
        if !matches!(self.peek(), Tok::Open(_)) {
            call.over = Some(vec![self.averaged_name(Self::longest_piece)?]);
            return Ok(());
        }
        let laws = self.outermost(self.at, |kind| kind == Tok::Follows).len();
        let mut over = Vec::new();
        self.bracketed(|parser| {
            for _ in 0..laws {
                call.bound.push(parser.bound_variables()?);
                parser.eat(Tok::Comma);
            }
            while (laws == 0 && over.is_empty()) || parser.eat(Tok::Comma) || parser.peek().is_letter() {
                over.push(parser.averaged_name(Self::next_piece)?);
            }
            Ok(())
        })?;
        for (name, _) in call.bound.iter().flat_map(|declaration| &declaration.items) {
            if over.iter().any(|other| matches!(&other.term, Term::Name(key) if **key == name.key)) {
                return Err(Problem::new(name.span, BadLaw::AveragedTwice));
            }
            over.push(Expr { term: Term::Name(name.key.as_str().into()), span: name.span });
            self.locals.push(name.key.clone());
        }
        call.over = Some(over);
        Ok(())
    }

    fn bound_variables(&mut self) -> Result<Declaration> {
        let items = self.list(|parser| parser.item(Keyword::Random))?;
        if let Some((declared, _)) = items[..items.len() - 1].iter().find(|item| self.declares(&item.0.key)) {
            return Err(Problem::new(declared.span, Ambiguous::ReachOfLaw));
        }
        self.expect(Tok::Follows, Wanted::TildeAndLaw)?;
        let law = self.law(&items[0].0)?;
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

    fn averaged_name(&mut self, read: fn(&mut Self) -> Result<Piece>) -> Result<Expr> {
        let start = self.here();
        if let Some(formula) = self.take_reading(read)? {
            return Ok(formula);
        } else if !self.peek().is_letter() {
            return Err(self.expected(Wanted::RandomVariable));
        } else if let Some(family) = self.whole_family()? {
            return Ok(family);
        }
        match read(self)? {
            piece @ (Piece::Name(_) | Piece::Member(..)) => self.named(piece, start),
            _ => Err(Problem::new(self.since(start), BadLaw::NoVariable)),
        }
    }

    /// `x`, `x_i` and `x^{(all)}` name a whole family, unless they are a plain name and a member.
    fn whole_family(&mut self) -> Result<Option<Expr>> {
        let (start, run) = (self.here(), self.run()?);
        let decorated =
            self.decorations(run.end(), true).into_iter().map(|d| (format!("{}{}", run.text, d.text), d.end));
        for (spelling, end) in decorated.chain([(run.text.clone(), run.end())]) {
            // The index of the declaration stands for all members, even if it is a dimension too.
            let is_own = || memberships(&spelling).any(|member| self.names.is_index_of(&member.family, member.index));
            let is_dim = |piece: &Piece| matches!(piece, Piece::Member(_, at @ Subscript::Count(..)) if !self.has_bound_index(at));
            if !self.pieces.is_empty() || self.piece(&spelling).is_some_and(|piece| !(is_dim(&piece) && is_own())) {
                break;
            }
            // In `x_N`, the subscript is a number.
            let is_index = |family: &str, index: &str| {
                let is_letter = index.len() == 1 && index.starts_with(char::is_alphabetic);
                self.names.is_index_of(family, index) || index == ALL || (is_letter && !self.declares(index))
            };
            if !is_own() && self.counted_member(&spelling, |_, _| true).is_some() {
                break;
            }
            let indexed = memberships(&spelling).filter(|member| is_index(&member.family, member.index));
            let mut families =
                indexed.map(|member| (member.family, member.index)).chain([(family_key(&spelling), ALL)]);
            if let Some((family, index)) = families.find(|found| self.names.declares(&found.0)) {
                self.at = end;
                self.family_indices.push((index.into(), self.since(start)));
                return Ok(Some(self.expr(start, Term::Name(family.into()))));
            }
        }
        Ok(None)
    }

    /// The places of some tokens in the bracket that opens at `start`, outside its inner brackets.
    pub(super) fn outermost(&self, start: usize, is_wanted: fn(Tok) -> bool) -> Vec<usize> {
        let mut depth = 0;
        let depths = self.tokens[start..].iter().map(|token| {
            depth += token.kind.nesting();
            (token.kind, depth)
        });
        let inside = (start..).zip(depths.take_while(|token| token.1 > 0));
        inside.filter(|&(_, (kind, depth))| depth == 1 && is_wanted(kind)).map(|(at, _)| at).collect()
    }

    /// In the bracket that opens here, bars pair up from the left. This is the one that is left over.
    fn conditioning_bar(&self) -> Option<usize> {
        let has_bars = self.has_bars.get_or_init(|| self.tokens.iter().any(|token| matches!(token.kind, Tok::Bar(_))));
        let bars = has_bars.then(|| self.outermost(self.at, |kind| matches!(kind, Tok::Bar(_))))?;
        bars.last().copied().filter(|_| bars.len() % 2 == 1)
    }

    /// Reads the brackets of a mean: its arguments, and what is given after a bar.
    pub(super) fn conditioned<T>(&mut self, given: &mut Vec<Expr>, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let Some(bar) = self.conditioning_bar() else { return self.bracketed(read) };
        self.bracketed(|parser| {
            let tokens = parser.tokens;
            parser.tokens = &tokens[..=bar];
            let arguments = read(parser);
            parser.tokens = tokens;
            let arguments = arguments?;
            if parser.at != bar {
                return Err(parser.expected(Wanted::Bar));
            }
            parser.at += 1;
            *given =
                parser.list(|parser| match parser.peek().is_letter() && parser.reading_at(parser.at).is_none() {
                    true if let Some(family) = parser.whole_family()? => Ok(family),
                    _ => parser.expression(),
                })?;
            Ok(arguments)
        })
    }

    /// Under `convention reach = product`: whether no bracket follows, or for `E` a round one with a mark or another.
    pub(super) fn reaches_product(&self, function: Function) -> bool {
        let is_marked = || {
            let after = self.end_of_group(self.at).map(|end| self.token(end).kind);
            let is_factor = function == Function::Expect && after == Some(Tok::Open(b'('));
            (is_factor || matches!(after, Some(Tok::Caret | Tok::Underscore | Tok::Prime | Tok::Top)))
                && self.conditioning_bar().is_none()
        };
        self.notation.reaches_product
            && match (function, self.peek()) {
                (Function::Expect, Tok::Open(b'(')) => is_marked(),
                // These braces are not printed.
                (
                    Function::Expect | Function::Trace | Function::NormalisedTrace | Function::Variance,
                    Tok::Open(b'{'),
                ) => self.sources.text(self.here()) == "{" && is_marked(),
                (_, Tok::Open(b'(' | b'[')) => false,
                _ => matches!(
                    function,
                    Function::Expect | Function::Trace | Function::NormalisedTrace | Function::Variance
                ),
            }
    }

    pub(super) fn covered_product(&mut self, function: Function, start: Span) -> Result<Expr> {
        let product = self.product()?;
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
}
