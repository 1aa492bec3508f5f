//! What a macro can stand for.

use std::sync::Arc;

use crate::syntax::lexer::command_at;
use crate::syntax::{Sources, Span, Token};

#[derive(Clone, Debug)]
pub(in crate::syntax) enum Macro {
    Plain(Arc<Definition>),
    /// A copy by `\let` of a command that was no macro then, whatever it is now.
    Builtin(u32),
    /// A conditional from `\newif`.
    Switch(bool),
    /// One whose definition is not understood, which is an error only where it is used.
    Unsupported,
    /// Only TeX could tell which of several definitions holds.
    Doubtful,
}

#[derive(Clone, Debug, Default)]
pub(in crate::syntax) struct Definition {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Piece>,
    /// `\edef` leaves it as it is.
    pub robust: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::syntax) enum Parameter {
    Mandatory,
    /// It may be absent, and stands in this kind of bracket.
    Optional {
        bracket: u8,
        default: Option<Span>,
    },
    Star,
    /// The star and the size that a paired delimiter may have. It has no number.
    Size,
}

#[derive(Clone, Debug)]
pub(in crate::syntax) enum Piece {
    Text(Span),
    /// The text of an `\edef`, with what it gave.
    Expanded(Span, Vec<Token>),
    /// The name of an operator, which is set upright.
    Operator(Span),
    FirstArgument,
}

impl Definition {
    pub fn new(parameters: Vec<Parameter>, body: Span) -> Self {
        Self { parameters, body: vec![Piece::Text(body)], robust: false }
    }

    pub fn robust(self) -> Self {
        Self { robust: true, ..self }
    }

    pub fn texts<'a>(&'a self, sources: &'a Sources) -> impl Iterator<Item = &'a str> {
        self.body.iter().map(|piece| match piece {
            Piece::Text(span) | Piece::Operator(span) | Piece::Expanded(span, _) => sources.text(*span),
            Piece::FirstArgument => "#1",
        })
    }

    fn is_like(&self, other: &Self, sources: &Sources) -> bool {
        let is_text = |piece: &Piece| !matches!(piece, Piece::Expanded(..));
        let spelled = |definition| Self::texts(definition, sources).flat_map(str::split_whitespace);
        self.parameters == other.parameters
            && self.body.iter().chain(&other.body).all(is_text)
            && spelled(self).eq(spelled(other))
    }
}

impl From<Definition> for Macro {
    fn from(definition: Definition) -> Self {
        Self::Plain(Arc::new(definition))
    }
}

impl Macro {
    pub fn is_like(&self, other: &Self, sources: &Sources) -> bool {
        match (self, other) {
            (Self::Plain(one), Self::Plain(other)) => Arc::ptr_eq(one, other) || one.is_like(other, sources),
            (Self::Builtin(one), Self::Builtin(other)) => command_at(sources, *one) == command_at(sources, *other),
            (Self::Switch(one), Self::Switch(other)) => one == other,
            _ => false,
        }
    }
}
