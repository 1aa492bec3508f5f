//! The functions and constants whose words give way to every other reading of their letters.

use super::{Piece, Run, decorations, family_key, split, without_fonts};
use crate::syntax::token::{Gap, Tok};
use crate::syntax::vocabulary::UPRIGHT;
use crate::syntax::words::{self, ContextualWord};
use crate::syntax::{Function, Parser, marks, unicode};

/// The pieces of a run up to such a word. Names may stand before a word that is one letter, as in `xe^s`,
/// but `prelu` is no product.
pub(super) fn last_word(parser: &Parser, run: &Run) -> Option<Vec<(Piece, usize)>> {
    let starts = [(0, parser.at)].into_iter().chain(run.cuts.iter().copied());
    starts.enumerate().find_map(|(before, (from, first))| {
        let word = run.cuts[before..].iter().rev().find_map(|&(to, end)| {
            let is_letter = end == first + 1;
            let is_whole = from == 0 && (to == run.text.len() || run.text[to..].starts_with('_'));
            (is_letter || is_whole).then(|| word_between(parser, &run.text[from..to], first, end))?
        })?;
        let names = Run { text: run.text[..from].into(), cuts: run.cuts[..before].into() };
        let names = if before == 0 { Vec::new() } else { split::split(parser, &names).ok()?? };
        let are_names = names.iter().all(|name| !matches!(name.0, Piece::Function(_)));
        are_names.then(|| [word].into_iter().chain(names).collect())
    })
}

/// `\operatorname{sgn}` is no product, even where `s`, `g` and `n` are names.
pub(super) fn operator_name(parser: &Parser, run: &Run) -> Option<Piece> {
    let is_upright = parser.tokens[parser.at..run.end()].iter().all(|token| token.font == UPRIGHT);
    let (piece, _) = (is_upright).then(|| word_between(parser, &run.text, parser.at, run.end()))??;
    matches!(piece, Piece::Function(_)).then_some(piece)
}

/// As a script or under a root.
pub(super) fn first_pi(parser: &Parser, run: &Run) -> Option<(Piece, usize)> {
    let &(_, end) = run.cuts.iter().find(|cut| &run.text[..cut.0] == "pi")?;
    (end == run.end() || end == parser.at + 1).then(|| word_between(parser, "pi", parser.at, end))?
}

/// The word that these tokens spell, if what follows fits it.
pub(in crate::syntax) fn word_between(
    parser: &Parser,
    spelling: &str,
    first: usize,
    end: usize,
) -> Option<(Piece, usize)> {
    let (word, font) = (without_fonts(spelling), parser.token(first).font);
    // A bold letter is a vector or a matrix that was not declared.
    let is_plain = matches!(font, 0 | UPRIGHT) && !parser.names.declares(&family_key(spelling));
    let piece = match &*word {
        "pi" if is_plain && Some(parser.token(first).kind) != unicode::meaning('ϖ') && ends_number(parser, end) => {
            Piece::Word(ContextualWord::Pi)
        }
        "e" if is_plain && has_exponent(parser, end) => Piece::Word(ContextualWord::Exponential),
        "gamma" => return None,
        "Gamma" if !matches!(font, 0 | UPRIGHT) => return None,
        word => {
            let function = words::find(&words::FALLBACK_FUNCTIONS, word)?;
            let may_be_bare = function.may_be_bare() && (function != Function::SIGN || font == UPRIGHT);
            let fits = match parser.token(end).kind {
                Tok::Underscore => function.is_extremum() || function == Function::Gradient,
                Tok::Caret => {
                    let after = decorations::script_tokens(parser, end + 1).map(|script| parser.token(script.1).kind);
                    may_be_bare || function == Function::Gradient || (is_power(parser, end) && after?.nesting() > 0)
                }
                next => may_be_bare || next.nesting() > 0,
            };
            fits.then_some(Piece::Function(function))?
        }
    };
    Some((piece, end))
}

/// Whether a whole number is raised here.
fn is_power(parser: &Parser, caret: usize) -> bool {
    decorations::script_tokens(parser, caret + 1)
        .is_some_and(|(script, _)| script.into_iter().all(|at| parser.token(at).kind.is_digit()))
}

/// Whether a superscript starts here that transposes or decorates.
fn is_raised_mark(parser: &Parser, caret: usize) -> bool {
    let first = caret + 1 + usize::from(parser.token(caret + 1).kind == Tok::Open(b'{'));
    let is_label = first > caret + 1
        && parser.token(first).kind == Tok::Open(b'(')
        && parser.end_of_group(first).is_some_and(|end| parser.token(end).kind == Tok::Close(b'{'));
    let is_letter_mark = parser.token(first).kind.is_letter() && marks::mark_at(parser, first).is_some();
    is_label || is_letter_mark || matches!(parser.token(first).kind, Tok::Star | Tok::Top | Tok::Prime | Tok::Dagger)
}

/// `\pi_k`, `\pi^\top` and `\pi(x)` are about something else.
fn ends_number(parser: &Parser, end: usize) -> bool {
    match parser.token(end).kind {
        Tok::Underscore | Tok::Prime | Tok::Top | Tok::Dagger => false,
        Tok::Caret => !is_raised_mark(parser, end),
        Tok::Open(b'(') if parser.token(end).gap != Gap::Space => {
            !parser.token(end + 1).kind.is_letter()
                || super::run_at(parser, end + 1).is_ok_and(|run| parser.token(run.end()).kind != Tok::Close(b'('))
        }
        _ => true,
    }
}

/// `e^2` and `e^\top` are rather of an error that was not declared.
fn has_exponent(parser: &Parser, end: usize) -> bool {
    parser.token(end).kind == Tok::Caret && !is_raised_mark(parser, end) && !is_power(parser, end)
}
