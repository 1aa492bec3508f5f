//! Subscripts that count steps, such as the `t + 1` of `w_{t+1}`.

use itertools::Itertools;

use super::names::{Piece, counted_memberships, key, memberships, without_fonts};
use super::subscripts::is_letter;
use super::token::Gap;
use super::{NewName, Parser, Subscript, limits, names, subscripts};
use crate::syntax::names::decorations;

/// A name such as `w_{s+1}`, taken as a term of a sequence.
pub struct Step {
    pub family: NewName,
    pub index: String,
    pub shift: i64,
    /// The key of `w_s`.
    pub unshifted: String,
}

impl NewName {
    pub fn as_step(&self) -> Option<Step> {
        counted_memberships(&self.spelling).find_map(|member| {
            let (index, shift) = member.index.split_at(member.index.find(['+', '-'])?);
            let shift = shift.parse::<i16>().ok().filter(|_| is_letter(index))?.into();
            let unshifted = key(&member.with_index(index));
            Some(Step { family: self.family(member, index)?, index: index.into(), shift, unshifted })
        })
    }
}

impl Parser<'_> {
    /// Whether what it has read has this bound index as a number, or with an offset.
    pub fn has_counted(&self, index: &str) -> bool {
        self.counted.iter().any(|counted| counted == index)
    }

    /// Whether this letter stands somewhere among the tokens, apart from other letters.
    pub fn has_letter(&self, letter: &str) -> bool {
        let joins = |at: usize| {
            at > 0 && self.token(at).gap == Gap::None && [at - 1, at].iter().all(|&at| self.token(at).kind.is_letter())
        };
        let is_alone = |&at: &usize| self.token(at).kind.is_letter() && !joins(at) && !joins(at + 1);
        is_letter(letter)
            && (0..self.tokens.len())
                .filter(is_alone)
                .any(|at| decorations::ascii(self, at..at + 1).as_deref() == Some(letter))
    }
}

/// The linear form that this text is, if its names are dimensions, parameters or bound indices.
pub(super) fn count(parser: &Parser, text: &str) -> Option<Subscript> {
    let (text, mut terms, mut constant) = (without_fonts(text).replace('-', "+-"), Vec::new(), 0);
    for term in text.strip_prefix('+').filter(|rest| rest.starts_with('-')).unwrap_or(&text).split('+') {
        let (sign, term) = term.strip_prefix('-').map_or((1, term), |term| (-1, term));
        let (digits, name) = term.split_at(term.find(|c: char| !c.is_ascii_digit()).unwrap_or(term.len()));
        if name.is_empty() {
            constant += sign * digits.parse::<i64>().ok().filter(|&number| number <= limits::SIZE)?;
            continue;
        }
        let times = if digits.is_empty() { 1 } else { digits.parse().ok().filter(|&times| times <= limits::SIZE)? };
        let name = key(name.strip_prefix('*').filter(|_| !digits.is_empty()).unwrap_or(name));
        (parser.indices.contains(&name) || names::is_local(parser, &name) || parser.names.is_dim(&name))
            .then_some(())?;
        terms.push((sign * times, name));
    }
    Some(if terms.is_empty() { Subscript::Number(constant) } else { Subscript::Count(terms, constant) })
}

pub(super) fn has_bound_index(parser: &Parser, subscript: &Subscript) -> bool {
    match subscript {
        Subscript::Count(terms, _) => terms.iter().any(|term| parser.indices.contains(&term.1)),
        Subscript::Member(_, inner) => has_bound_index(parser, inner),
        _ => false,
    }
}

/// The member that a name is, if its index is a count for which `is_wanted` holds.
pub(super) fn counted_member(
    parser: &Parser,
    spelling: &str,
    is_wanted: impl Fn(&str, &Subscript) -> bool,
) -> Option<Piece> {
    let members = memberships(spelling).chain(counted_memberships(spelling));
    let members = members.filter(|member| parser.names.declares(&member.family)).filter_map(|member| {
        let of_indices =
            || subscripts::subscript(parser, member.index).filter(|at| matches!(at, Subscript::Member(..)));
        let at = count(parser, member.index).or_else(of_indices).filter(|at| is_wanted(member.index, at))?;
        Some(Piece::Member(member.family, at))
    });
    members.exactly_one().ok()
}

pub(super) fn note_counted(parser: &mut Parser, index: &str) {
    if parser.indices.iter().any(|bound| bound == index) && !parser.has_counted(index) {
        parser.counted.push(index.into());
    }
}
