//! Tokens. As in TeX, each letter and digit is one: where a name ends depends on what is declared.

use super::Rate;
use super::{Function, Relation, Span};

/// What separates a token from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    /// No space, but the edge of a font or a command: a name ends here.
    Edge,
    Space,
}

/// Which end of `|a|` or `‖a‖` a bar is, where the spelling tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tok {
    Letter(u8),
    Digit(u8),
    /// A position in `notation::GREEK`.
    Greek(u8),
    /// A position in `notation::ACCENTS`. It follows its letter.
    Accent(u8),
    /// A spelling that no declared name can hide, such as `𝔼`.
    Function(Function),
    Quoted,
    /// One of `([{<`, also for the closing bracket. `<` is the angle of an inner product.
    /// Or `MATRIX`.
    Open(u8),
    Close(u8),
    Bar(Side),
    /// `‖` or `\|`.
    Norm(Side),
    /// `||`.
    Bars(Side),
    Plus,
    Minus,
    Times,
    /// `*`: a product, or the star of a name.
    Star,
    Slash,
    /// `.*`, `\odot` or `\circ`.
    Hadamard,
    Kronecker,
    /// A bold 1.
    Ones,
    /// `\imath` or `\jmath`.
    ImaginaryUnit,
    /// The `&` and the `\\` of a matrix that is written out.
    NextBlock,
    NextRow,
    Caret,
    Underscore,
    Prime,
    Top,
    Dagger,
    Fraction,
    Binomial,
    /// `!`
    Bang,
    Root,
    Comma,
    Colon,
    Stop,
    Dots,
    In,
    Follows,
    Defines,
    Relation(Relation),
    /// `->`. The scripts that follow it say what grows.
    Arrow,
    Approx,
    Rate(Rate),
    /// A `\neq` in a printed chain of equations.
    Unequal,
    Infinity,
    /// `\lim`.
    Limit,
    Partial,
    /// A command. The parser sees only those that the language lacks.
    /// It has the position of its backslash, since a macro's tokens take the span of the call.
    Command(u32),
    /// A character that has no meaning here.
    Stray(char),
    End,

    // The parser never sees the rest.
    Parameter(u8),
    /// `~`: a space, but in a `random` statement `Follows`.
    Tilde,
    Row,
    Column,
    /// Its span is the argument of `\label`.
    Label,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub(super) kind: Tok,
    pub(super) span: Span,
    pub(super) gap: Gap,
    /// A position in `vocabulary::FONTS`.
    pub(super) font: u8,
    /// The space that is printed before it, in TeX's mu.
    pub(super) space: u8,
}

/// The bracket of `pmatrix` and its kin.
pub(super) const MATRIX: u8 = b'm';

/// The bar, as an accent.
pub(super) const BAR: Tok = Tok::Accent(1);

/// As the font of an accent: it covers more than one letter with its scripts.
pub(super) const COVERS_MORE: u8 = 1;

/// `!=`, which stands only between indices.
pub(super) const UNEQUAL: Tok = Tok::Stray('≠');

/// From this width on, a space may part two equations, or set off a number. A `\quad` is 18.
pub(super) const WIDE: u8 = 10;

impl Token {
    pub(super) fn new(kind: Tok, span: Span, gap: Gap) -> Self {
        Self { kind, span, gap, font: 0, space: 0 }
    }

    pub fn span(&self) -> Span {
        self.span
    }
}

impl Tok {
    pub fn is_letter(self) -> bool {
        matches!(self, Tok::Letter(_) | Tok::Greek(_))
    }

    pub fn is_digit(self) -> bool {
        matches!(self, Tok::Digit(_))
    }

    pub fn is_in_name(self) -> bool {
        matches!(self, Tok::Letter(_) | Tok::Greek(_) | Tok::Digit(_) | Tok::Accent(_))
    }

    pub fn is_relation(self) -> bool {
        matches!(self, Tok::Relation(_) | Tok::Defines | Tok::Arrow | Tok::Approx | Tok::Rate(_) | Tok::Unequal)
    }

    pub fn is_operator(self) -> bool {
        self.is_relation() || self.joins_factors() || matches!(self, Tok::Plus | Tok::Minus)
    }

    pub fn joins_factors(self) -> bool {
        matches!(self, Tok::Times | Tok::Star | Tok::Slash | Tok::Hadamard | Tok::Kronecker)
    }

    pub fn is_layout(self) -> bool {
        matches!(self, Tok::Row | Tok::Column | Tok::Label | Tok::Tilde)
    }

    /// Whether a factor surely ends with it.
    pub fn ends_factor(self) -> bool {
        self.is_in_name()
            || matches!(self, Tok::Close(_) | Tok::Prime | Tok::Top | Tok::Dagger | Tok::Bang)
            || matches!(self, Tok::Ones | Tok::ImaginaryUnit)
    }

    /// Whether it takes two of TeX's arguments.
    pub fn has_two_parts(self) -> bool {
        matches!(self, Tok::Fraction | Tok::Binomial)
    }

    /// By how much it changes the depth of brackets.
    pub fn nesting(self) -> isize {
        match self {
            Tok::Open(_) => 1,
            Tok::Close(_) => -1,
            _ => 0,
        }
    }
}

/// How many tokens the first argument has: a group in braces, or else one token.
pub(super) fn argument_length<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.into_iter().position(|token| {
        depth += if matches!(token.kind, Tok::Open(b'{') | Tok::Close(b'{')) { token.kind.nesting() } else { 0 };
        depth <= 0
    })?;
    (depth == 0).then_some(last + 1)
}

/// The tokens without their last argument, which is a group in braces or else one letter or token.
pub(super) fn before_argument(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let start = tokens.iter().rposition(|token| {
        depth += if matches!(token.kind, Tok::Open(b'{') | Tok::Close(b'{')) { token.kind.nesting() } else { 0 };
        depth >= 0 && !matches!(token.kind, Tok::Accent(_))
    })?;
    (depth == 0).then(|| &tokens[..start])
}
