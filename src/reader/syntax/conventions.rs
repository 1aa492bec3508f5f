//! What an author means by a mark that papers use in several ways.

use itertools::Itertools;

use super::problem::{Hint, Malformed, Wanted};
use super::token::Tok;
use super::{Parser, Problem, Relation, Result};

/// The conventions and `read`s in force where a formula is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notation {
    pub(super) bare_norm: Option<BareNorm>,
    /// Absent, like `star`, until a convention says.
    pub(super) dagger_is_adjoint: Option<bool>,
    pub(super) star: Option<Star>,
    pub(super) bar_is_conjugate: bool,
    pub t_is_power: bool,
    pub small_t_transposes: bool,
    pub(super) reaches_product: bool,
    pub(super) fonts_count: bool,
    /// How many of the scope's `read`s came before.
    pub readings: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum BareNorm {
    Frobenius,
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Star {
    Name,
    Adjoint,
    Conjugate,
}

type Convention = (&'static str, &'static str, fn(&mut Notation));

const CONVENTIONS: [Convention; 16] = [
    ("norm", "frobenius", |notation| notation.bare_norm = Some(BareNorm::Frobenius)),
    ("norm", "operator", |notation| notation.bare_norm = Some(BareNorm::Operator)),
    ("dagger", "pinv", |notation| notation.dagger_is_adjoint = Some(false)),
    ("dagger", "adjoint", |notation| notation.dagger_is_adjoint = Some(true)),
    ("star", "name", |notation| notation.star = Some(Star::Name)),
    ("star", "adjoint", |notation| notation.star = Some(Star::Adjoint)),
    ("star", "conjugate", |notation| notation.star = Some(Star::Conjugate)),
    ("bar", "name", |notation| notation.bar_is_conjugate = false),
    ("bar", "conjugate", |notation| notation.bar_is_conjugate = true),
    ("T", "transpose", |notation| notation.t_is_power = false),
    ("T", "power", |notation| notation.t_is_power = true),
    ("transpose", "t", |notation| notation.small_t_transposes = true),
    ("reach", "factor", |notation| notation.reaches_product = false),
    ("reach", "product", |notation| notation.reaches_product = true),
    ("fonts", "same", |notation| notation.fonts_count = false),
    ("fonts", "distinct", |notation| notation.fonts_count = true),
];

impl Parser<'_> {
    /// The notation after a `convention` statement.
    pub fn conventions(&mut self) -> Result<Notation> {
        self.list(convention)?;
        self.finish().map(|()| self.notation)
    }
}

fn convention(parser: &mut Parser) -> Result<()> {
    let choices = CONVENTIONS.iter().filter(|convention| parser.at_word(convention.0)).collect_vec();
    if !choices.first().is_some_and(|first| parser.eat_word(first.0)) {
        let known = CONVENTIONS.iter().map(|convention| convention.0).dedup().collect();
        return Err(Problem::new(parser.word_span(), Malformed::UnknownConvention).hint(Hint::Known(known)));
    }
    parser.expect(Tok::Relation(Relation::Equal), Wanted::Text("="))?;
    let chosen = choices.iter().find(|choice| parser.eat_word(choice.1));
    let expected = || Wanted::OneOf(choices.iter().map(|choice| choice.1).collect());
    chosen.ok_or_else(|| parser.expected(expected())).map(|chosen| chosen.2(&mut parser.notation))
}
