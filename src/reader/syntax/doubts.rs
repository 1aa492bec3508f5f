//! What has one reading in the language, though its author may well have meant another.

use itertools::Itertools;

use super::rows::second_equation;
use super::token::{Tok, Token};
use super::{Parser, names, spacing};
use crate::notation::GREEK;

impl Parser<'_> {
    /// The second of two lines that each look like a whole equation.
    pub fn line_of_second_equation(&self) -> Option<usize> {
        let starts_clause = |rest: &[Token]| spacing::starts_clause(rest) || spacing::starts_with_any(rest, &["as"]);
        let end = (0..self.tokens.len()).find(|&at| starts_clause(&self.tokens[at..])).unwrap_or(self.tokens.len());
        second_equation(self.sources, &self.tokens[..end]).map(|start| self.sources.line(start))
    }

    /// The first Greek letter that stands here in both its shapes, and so for one name.
    pub fn letter_in_two_shapes(&self) -> Option<&'static str> {
        let name = |token: &Token| if let Tok::Greek(at) = token.kind { Some(GREEK[usize::from(at)].0) } else { None };
        let letters = self.tokens.iter().filter_map(name).unique().collect_vec();
        let mut variants = letters.iter().filter(|letter| !names::declares(self, letter));
        variants.find_map(|variant| variant.strip_prefix("var").filter(|plain| letters.contains(plain)))
    }
}
