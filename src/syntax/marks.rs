//! What follows a factor: transposes, powers, factorials, and the subscript of a norm.

use super::conventions::{BareNorm, Star};
use super::problem::{Ambiguous, Hint, Malformed, Wanted};
use super::token::{Gap, Tok, Token};
use super::vocabulary::{FONTS, UPRIGHT};
use super::{Expr, Function, Mark, NormKind, Parser, Problem, Result, Span, Term};

/// The exponents that are marks. In them `T` is a transpose or an adjoint, `+` a pseudo-inverse, `-` an inverse and `=` a conjugate.
const MARKS: [&str; 11] = ["T", "+", "=", "TT", "T=", "+T", "T+", "-T", "-1T", "T-1", "T2"];

/// Those in which an `H` is taken for the `T`. In the others it is more likely a number.
const WITH_H: [&str; 5] = ["T", "+T", "T+", "-T", "-1T"];

impl Parser<'_> {
    pub(super) fn marks(&mut self, mut base: Expr, start: Span) -> Result<Expr> {
        let mut after_power = false;
        loop {
            let place = self.here();
            self.check_mark_on_entry(&mut base)?;
            if matches!(self.peek(), Tok::Prime | Tok::Top | Tok::Dagger) {
                self.at += 1;
                base = self.mark(base, self.at - 1, start);
            } else if self.eat(Tok::Bang) {
                let stride = 1 + i64::from(self.eat(Tok::Bang));
                if self.peek() == Tok::Bang {
                    return Err(self.expected(Wanted::Formula));
                }
                base = self.expr(start, Term::Factorial(Box::new(base), stride));
            } else if let (Term::Integer(0), Tok::Underscore) = (&base.term, self.peek())
                && let Some((_, end)) = self.script_tokens(self.at + 1)
            {
                // The size of a zero, which the context gives too.
                self.at = end;
            } else if let (Term::Integer(1), Tok::Underscore) = (&base.term, self.peek()) {
                base = self.ones(start)?;
            } else if self.peek() == Tok::Underscore {
                base = self.entry_of(base, start)?;
            } else if !self.eat(Tok::Caret) {
                return Ok(base);
            } else if let (first, Some(marks)) = (self.at, self.raised_marks()) {
                let first = first + usize::from(self.token(first).kind.nesting() > 0);
                base = (first..first + marks.len()).fold(base, |base, at| self.mark(base, at, start));
            } else if std::mem::replace(&mut after_power, true) {
                return Err(Problem::new(place, Ambiguous::PowerOfPower));
            } else {
                let exponent = self.exponent()?;
                base = self.expr(start, Term::Power(Box::new([base, exponent])));
            }
            self.deepen()?;
        }
    }

    /// With the mark that this token is.
    fn mark(&self, base: Expr, at: usize, start: Span) -> Expr {
        match self.token(at).kind {
            _ if let Some(mark) = self.mark_at(at) => self.expr(start, Term::Marked(Box::new(base), mark)),
            Tok::Dagger if self.notation.dagger_is_adjoint.is_none() => self.applied(Function::Dagger, base, start),
            Tok::Plus | Tok::Dagger => self.applied(Function::PseudoInverse, base, start),
            Tok::Minus => self.applied(Function::Inverse, base, start),
            Tok::Digit(b'2') => self.expr(start, Term::Power(Box::new([base, self.expr(start, Term::Integer(2))]))),
            _ => base,
        }
    }

    /// What this token is in a superscript, if it transposes or conjugates.
    pub(super) fn mark_at(&self, at: usize) -> Option<Mark> {
        let token = self.token(at);
        Some(match token.kind {
            Tok::Prime => Mark::Prime,
            Tok::Top => Mark::Transpose,
            Tok::Letter(b'T') if !self.notation.t_is_power => Mark::RaisedT,
            Tok::Letter(b'H') => return self.raised_h(at),
            Tok::Letter(_) if self.is_transposing_t(token) => Mark::Transpose,
            Tok::Dagger if self.notation.dagger_is_adjoint == Some(true) => Mark::Adjoint,
            Tok::Star if self.notation.star == Some(Star::Adjoint) => Mark::Adjoint,
            Tok::Star if self.notation.star == Some(Star::Conjugate) => Mark::Conjugate,
            _ => return None,
        })
    }

    /// Nothing where the `H` is a number, or starts a longer name. Among complex symbols, an upright one never is.
    fn raised_h(&self, at: usize) -> Option<Mark> {
        let font = self.token(at).font;
        if self.names.has_complex() && (font == UPRIGHT || FONTS[usize::from(font)] == "mathsf") {
            return Some(Mark::Adjoint);
        }
        let is_number = self.names.is_scalar("H") && !self.is_local("H");
        (!is_number && self.reading_at(at).is_none() && !self.starts_longer_name(at)).then_some(Mark::RaisedH)
    }

    /// An upright or sans-serif `T` is never a power.
    pub(super) fn is_transposing_t(&self, token: Token) -> bool {
        match token.kind {
            Tok::Letter(b'T') => !self.notation.t_is_power || token.font != 0,
            kind => kind == Tok::Letter(b't') && self.notation.small_t_transposes,
        }
    }

    fn raised_marks(&mut self) -> Option<&'static str> {
        let symbol = |steps: usize| match self.ahead(steps) {
            _ if let Some(mark) = self.mark_at(self.at + steps) => {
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
                symbol(steps) == mark && (self.ahead(steps) != Tok::Letter(b'H') || WITH_H.contains(&marks))
            })
        };
        let (marks, length) = match self.peek() {
            Tok::Open(bracket) => {
                let marks =
                    MARKS.into_iter().find(|m| spells(m, 1) && self.ahead(m.len() + 1) == Tok::Close(bracket))?;
                // With `T` steps of descent, `^{T-1}` is a power.
                if marks == "T-1"
                    && matches!(self.ahead(1), Tok::Letter(t) if self.declares(&char::from(t).to_string()))
                {
                    return None;
                }
                (marks, marks.len() + 2)
            }
            Tok::Plus if self.ahead(1).is_digit() && self.gap(1) == Gap::None => return None,
            _ => ["T", "+", "=", "-T"].into_iter().find(|marks| spells(marks, 0)).map(|marks| (marks, marks.len()))?,
        };
        self.at += length;
        Some(marks)
    }

    fn exponent(&mut self) -> Result<Expr> {
        let start = self.here();
        let is_star = self.ahead(usize::from(self.peek() == Tok::Open(b'{'))) == Tok::Star;
        if is_star && self.notation.star.is_none() && self.names.has_complex() {
            return Err(Problem::new(start, Ambiguous::Star));
        } else if matches!(self.peek(), Tok::Star | Tok::Plus) {
            let hint = Hint::StarInName;
            return Err(self.expected(Wanted::Exponent).hint(hint));
        }
        let lone = |steps: usize| self.ahead(steps).is_in_name() && self.ahead(steps + 1) == Tok::Close(b'(');
        if (self.peek(), self.ahead(1)) == (Tok::Open(b'{'), Tok::Open(b'('))
            && lone(2)
            && self.ahead(4) == Tok::Close(b'{')
        {
            return Err(Problem::new(start.to(self.token(self.at + 4).span), Ambiguous::IndexOrPower));
        }
        let negative = self.eat(Tok::Minus);
        let bare = self.peek().is_digit();
        let exponent = if self.peek() == Tok::Fraction { self.factor()? } else { self.script()? };
        if has_transpose(&exponent) {
            return Err(Problem::new(exponent.span, Ambiguous::TransposedExponent));
        }
        let over_two = self.ahead(1) == Tok::Digit(b'2') && !self.ahead(2).is_digit();
        let over_number = self.peek() == Tok::Slash && self.gap(0) != Gap::Space && self.ahead(1).is_digit();
        if bare && matches!(exponent.term, Term::Integer(1)) && over_number && (over_two || !negative) {
            let sign = if negative { "-" } else { "" };
            let span = start.to(self.token(self.at + 1).span);
            return Err(Problem::new(span, Ambiguous::FractionalExponent { sign }));
        }
        Ok(if negative { self.expr(start, Term::Negate(Box::new(exponent))) } else { exponent })
    }

    /// What follows the `e` of `e^x`.
    pub(super) fn exponential(&mut self, start: Span) -> Result<Expr> {
        self.expect(Tok::Caret, Wanted::Exponent)?;
        let exponent = if matches!(self.peek(), Tok::Open(_)) { self.group()? } else { self.exponent()? };
        if matches!(self.peek(), Tok::Caret | Tok::Prime) {
            return Err(Problem::new(self.here(), Ambiguous::PowerOfPower));
        }
        Ok(self.applied(Function::EXP, exponent, start))
    }

    pub(super) fn norm_kind(&mut self, in_ascii: bool) -> Result<NormKind> {
        if !self.eat(Tok::Underscore) {
            return Ok(match self.notation.bare_norm {
                Some(BareNorm::Operator) => NormKind::Spectral,
                None if !in_ascii => NormKind::Unmarked,
                _ => NormKind::Frobenius,
            });
        }
        if ["F", "Fro", "fro", "HS"].into_iter().any(|word| self.eat_subscript(word)) {
            return Ok(NormKind::Frobenius);
        }
        if ["2", "op"].into_iter().any(|word| self.eat_subscript(word)) {
            return Ok(NormKind::Spectral);
        }
        let (place, first) = (self.here(), self.ahead(usize::from(self.peek() == Tok::Open(b'{'))));
        let weight = if first == Tok::Star { None } else { Some(self.script()?) };
        match weight {
            Some(weight) if !matches!(weight.term, Term::Integer(_) | Term::Number(_)) => {
                Ok(NormKind::Weighted(weight))
            }
            _ => Err(Problem::new(self.since(place), Malformed::UnknownNorm)),
        }
    }

    fn eat_subscript(&mut self, word: &str) -> bool {
        let braced = usize::from(self.peek() == Tok::Open(b'{'));
        let spelled =
            |(at, c): (usize, u8)| matches!(self.ahead(braced + at), Tok::Letter(t) | Tok::Digit(t) if t == c);
        let ends = match braced {
            1 => self.ahead(word.len() + 1) == Tok::Close(b'{'),
            _ => self.word_length() <= word.len() || !self.declares(&self.word()),
        };
        let found = ends && word.bytes().enumerate().all(spelled);
        self.at += if found { word.len() + 2 * braced } else { 0 };
        found
    }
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
