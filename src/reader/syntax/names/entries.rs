//! Names with a subscript that is no part of them: entries, members at any index, `e_i` and `delta_{ij}`.

use itertools::Itertools;

use super::{Piece, key, memberships, without_fonts};
use crate::notation::split_superscript;
use crate::syntax::problem::Hint;
use crate::syntax::{Parser, Subscript, counts, subscripts};

pub(super) fn entry_piece(parser: &Parser, spelling: &str) -> Option<Piece> {
    if without_fonts(spelling).eq_ignore_ascii_case("ones") {
        return Some(Piece::Ones);
    }
    let members = memberships(spelling).filter(|member| parser.names.declares(&member.family));
    let members =
        members.filter_map(|member| Some(Piece::Member(member.family, subscripts::subscript(parser, member.index)?)));
    if let Some(member) = members.at_most_one().ok()?.or_else(|| counts::counted_member(parser, spelling, |_, _| true))
    {
        return Some(member);
    }
    // In `w_i^*` and `x_j^{(i)}`, the name goes on after the subscript.
    let lower = split_superscript(spelling).0;
    let (lower, raised) = spelling.split_at(lower.strip_suffix("_star").unwrap_or(lower).len());
    let entry = |(at, _)| {
        let script = &lower[at + 1..];
        let script = script.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(script);
        subscripted(
            parser,
            &format!("{}{raised}", &lower[..at]),
            !raised.is_empty(),
            subscripts::subscripts(parser, script)?,
        )
    };
    lower.match_indices('_').filter_map(entry).exactly_one().ok()
}

fn subscripted(parser: &Parser, name: &str, is_raised: bool, subscripts: Vec<Option<Subscript>>) -> Option<Piece> {
    // In `x_{i_j}`, the `j` is no entry of a member.
    let base = if is_raised {
        super::piece(parser, name)
    } else {
        Some(key(name)).filter(|key| super::declares(parser, key)).map(Piece::Name)
    };
    match (base, &*without_fonts(name), &subscripts[..]) {
        (Some(Piece::Name(ref key) | Piece::Member(ref key, _)), ..)
            if !super::is_local(parser, key) && !parser.names.has_entries(key, subscripts.len()) =>
        {
            None
        }
        (Some(base @ (Piece::Name(_) | Piece::Member(..))), ..) => Some(Piece::Entry(Box::new(base), subscripts)),
        (None, "e", [Some(at)]) => Some(Piece::Unit(at.clone())),
        (None, "delta", [Some(left), Some(right)]) => Some(Piece::Delta([left.clone(), right.clone()])),
        _ => None,
    }
}

pub(super) fn ends_in_free_index(parser: &Parser, piece: &Piece) -> bool {
    let last = match piece {
        Piece::Member(_, last) | Piece::Unit(last) | Piece::Delta([_, last]) => Some(last),
        Piece::Entry(_, subscripts) => subscripts.last().and_then(Option::as_ref),
        _ => None,
    };
    matches!(last, Some(Subscript::Index(index)) if !parser.indices.contains(index))
}

/// Why a declared vector or matrix with a short subscript is no entry.
pub(super) fn hint_for_entry(parser: &Parser, spelling: &str) -> Option<Hint> {
    let (name, script) = spelling.split_once('_').filter(|(_, script)| (1..=2).contains(&script.len()))?;
    let count = (1..=2).find(|&count| parser.names.has_entries(name, count))?;
    let declared = script.chars().map(String::from).find(|letter| super::declares(parser, letter));
    match declared {
        Some(name) if script.len() == count => Some(Hint::DeclaredIsNoIndex { name }),
        None if count == 2 => Some(Hint::EntryOfMatrix { name: without_fonts(name).into() }),
        _ => None,
    }
}
