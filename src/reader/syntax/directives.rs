//! The statements that choose among the displays of a manuscript: `claim all`, `skip`, `end`, and those with a `\ref`.

use super::lexer::{command_at, unquoted};
use super::token::{Gap, Tok, argument_length};
use super::vocabulary::lists;
use super::{Head, Parser, Span};

pub enum Directive {
    /// With the token at which its clauses start.
    All(Head, usize),
    /// With the label or number, and the token at which its clauses start.
    Reference(Head, Span, usize),
    /// With the label or number if it has one, and the reason in quotes.
    Skip(Option<Span>, Option<String>),
    /// With the label or number, and the token at which its clauses start.
    Restrict(Span, usize),
    End,
}

/// Whether a text is `skip` or `end`.
pub(super) fn is_directive(text: &str) -> bool {
    lists("skip end", &text.trim().to_lowercase())
}

impl Parser<'_> {
    /// The tokens are as the lexer gives them.
    pub fn directive(mut self) -> Option<Directive> {
        if self.eat_word("end") {
            return (self.peek() == Tok::End).then_some(Directive::End);
        } else if self.eat_word("skip") {
            let reference = reference(&mut self);
            let reason = (self.peek() == Tok::Quoted).then(|| unquoted(self.sources.text(self.here())));
            self.at += usize::from(reason.is_some());
            return (self.peek() == Tok::End).then_some(Directive::Skip(reference, reason));
        }
        if self.eat_word("restrict") {
            return self::reference(&mut self)
                .filter(|_| at_clauses(&self))
                .map(|reference| Directive::Restrict(reference, self.at));
        }
        let head = self.head().ok().filter(|head| head.keyword.takes_formula())?;
        let reference = self::reference(&mut self);
        let is_all = reference.is_none() && head.keyword == super::Keyword::Claim && self.eat_word("all");
        let clauses = self.at;
        (self.peek() == Tok::End || at_clauses(&self)).then_some(())?;
        match reference {
            Some(reference) => Some(Directive::Reference(head, reference, clauses)),
            None => is_all.then_some(Directive::All(head, clauses)),
        }
    }

    /// How many tokens the first statement has. A directive starts one where it starts a line and is no name.
    pub fn statement_length(mut self) -> usize {
        for at in 1..self.tokens.len() {
            self.at = at;
            let starts_line = |parser: &Self| {
                let between = Span { start: parser.token(parser.at - 1).span.end, end: parser.here().start };
                between.start <= between.end && parser.sources.text(between).contains(['\n', '\r'])
            };
            if self.gap(0) != Gap::Space
                || !["skip", "end", "restrict"].iter().any(|word| self.at_word(word))
                || !starts_line(&self)
            {
                continue;
            }
            let word = self.word();
            self.at += word.len();
            let stands_alone =
                matches!(self.peek(), Tok::End | Tok::Quoted) || starts_line(&self) || reference(&mut self).is_some();
            if stands_alone && !self.names.declares(&word) {
                return at;
            }
        }
        self.tokens.len()
    }
}

fn at_clauses(parser: &Parser) -> bool {
    ["where", "if", "as"].iter().any(|word| parser.at_word(word))
}

/// Takes `\ref{name}`, and gives the name.
fn reference(parser: &mut Parser) -> Option<Span> {
    let Tok::Command(start) = parser.peek() else { return None };
    lists("ref eqref cref Cref", command_at(parser.sources, start)).then_some(())?;
    let length = argument_length(&parser.tokens[parser.at + 1..]).filter(|&length| length > 1)?;
    let span = Span { start: parser.token(parser.at + 1).span.end, end: parser.token(parser.at + length).span.start };
    parser.at += 1 + length;
    Some(span)
}

impl super::Keyword {
    pub fn takes_formula(self) -> bool {
        matches!(self, Self::Let | Self::Claim | Self::Refute | Self::Derive | Self::Test)
    }
}
