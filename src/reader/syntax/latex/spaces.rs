//! Spaces and lengths. They mean nothing, but a wide one may set something apart.

use super::Reader;
use crate::syntax::problem::BadTex;
use crate::syntax::token::{Gap, Tok, Token, WIDE};
use crate::syntax::vocabulary::lists;
use crate::syntax::{Problem, Result, Span};

/// Each in mu, at the usual size of type.
const UNITS: [(&[u8; 2], f64); 9] = [
    (b"mu", 1.0),
    (b"pt", 1.8),
    (b"bp", 1.8),
    (b"mm", 5.1),
    (b"ex", 7.8),
    (b"em", 18.0),
    (b"pc", 21.6),
    (b"cm", 51.2),
    (b"in", 130.1),
];

fn in_number(token: &Token) -> Option<char> {
    match token.kind {
        Tok::Digit(digit) => Some(digit as char),
        Tok::Stop => Some('.'),
        Tok::Minus => Some('-'),
        Tok::Plus => Some('+'),
        _ => None,
    }
}

/// A length such as `-1.5mu`, in mu. A negative one is none.
fn width(length: &[Token]) -> Option<u8> {
    let [number @ .., Token { kind: Tok::Letter(a), .. }, Token { kind: Tok::Letter(b), .. }] = length else {
        return None;
    };
    let number: f64 = number.iter().map(in_number).collect::<Option<String>>()?.parse().ok()?;
    UNITS.iter().find(|unit| *unit.0 == [*a, *b]).map(|unit| (number * unit.1) as u8)
}

impl Reader<'_> {
    pub(super) fn space(&mut self, width: u8) {
        (self.gap, self.space) = (Gap::Space, self.space.saturating_add(width));
    }

    /// A length that cannot be read, such as `\fill`, is wide unless it is negative.
    pub(super) fn measured(&mut self, span: Span) -> Result<()> {
        let length = self.argument(span)?;
        let is_negative = length.first().is_some_and(|sign| sign.kind == Tok::Minus);
        self.space(width(length).unwrap_or(if is_negative { 0 } else { WIDE }));
        Ok(())
    }

    /// Skips the `-1.5mu` of `\mkern-1.5mu`.
    pub(super) fn kern(&mut self, span: Span) -> Result<()> {
        let end = self.rest.iter().map_while(in_number).count() + 2;
        let width = self.rest.get(..end).and_then(width);
        let width = width.ok_or_else(|| Problem::new(span, BadTex::MissingLength))?;
        self.rest = &self.rest[end..];
        if width >= WIDE {
            self.space(width);
        }
        Ok(())
    }

    /// Skips the `[8pt]` of `\\[8pt]`, but no bracket of the formula.
    pub(super) fn skip_length(&mut self) {
        let last = self.rest.iter().take(16).position(|token| token.kind == Tok::Close(b'['));
        let Some(last) = last.filter(|_| self.peek() == Tok::Open(b'[')) else { return };
        let inner = &self.rest[1..last];
        let is_skip = |unit: &Token| {
            lists(
                "\\jot \\baselineskip \\smallskipamount \\medskipamount \\bigskipamount",
                self.sources.text(unit.span),
            )
        };
        if width(inner).is_some()
            || matches!(&inner[inner.iter().map_while(in_number).count()..], [unit] if is_skip(unit))
        {
            self.rest = &self.rest[last + 1..];
        }
    }
}
