//! Reads a run of letters that is no name as a product, or says why it cannot.

use itertools::Itertools;

use super::{
    Piece, Run, complex, counted_memberships, decorations, entries, family_key, key, memberships, without_fonts,
};
use crate::notation::{ACCENTS, INDEX, split_superscript};
use crate::syntax::problem::{Ambiguous, BadName, Hint};
use crate::syntax::token::Tok;
use crate::syntax::vocabulary::lacking_function;
use crate::syntax::{Parser, Problem, Result, limits, slips, statements, words};

/// The one way to read a run as a product, last piece first. A function or `I` may leave a subscript unread.
pub(super) fn split(parser: &Parser, run: &Run) -> Result<Option<Vec<(Piece, usize)>>> {
    if words::find(words::KEYWORDS, &run.text).is_some() {
        return Ok(None);
    }
    // A subscript makes a piece longer than its key, and the name of a function has up to eleven letters.
    let plain = run.text.bytes().all(|c| c.is_ascii_alphabetic());
    let longest = if plain {
        parser.locals.iter().map(String::len).fold(parser.names.longest().max(11), usize::max)
    } else {
        limits::NAME_LENGTH
    };
    // Two ways to reach each cut are enough to show an ambiguity.
    let mut ways: Vec<Vec<Segmentation>> = vec![vec![Vec::new()]];
    let (mut ending_in_function, mut complete) = (Vec::new(), Vec::new());
    for &(stop, end) in &run.cuts {
        let (mut here, at_end) = (Vec::new(), stop == run.text.len());
        let may_end = at_end || run.text[stop..].starts_with('_');
        let starts = [0].into_iter().chain(run.cuts.iter().map(|cut| cut.0)).zip(&ways);
        for (start, earlier) in starts.filter(|(start, ways)| !ways.is_empty() && stop - start <= longest) {
            let word = &run.text[start..stop];
            let Some(piece) =
                super::piece(parser, word).or_else(|| super::function(parser, word, end).filter(|_| may_end))
            else {
                continue;
            };
            // `b_in` is rather a name that was not declared than `b_i n`.
            if !at_end
                && entries::ends_in_free_index(parser, &piece)
                && run.text[stop..].find('_').is_none_or(|at| at == 0)
            {
                continue;
            }
            let list = match piece {
                Piece::Function(_) if !word.ends_with(char::is_uppercase) => &mut ending_in_function,
                // With no bracket after it, the end of `APR` is not `Pr`.
                Piece::Function(_) if word != "E" && at_end && parser.token(end).kind.nesting() <= 0 => continue,
                Piece::Function(_) => &mut complete,
                Piece::Identity | Piece::Ones if may_end => &mut complete,
                _ if at_end => &mut complete,
                _ => &mut here,
            };
            list.extend(earlier.iter().map(|way| [&way[..], &[(start, stop, end)]].concat()));
            list.truncate(2);
        }
        ways.push(here);
    }
    // The name of a function is never split.
    only_way(parser, run, if ending_in_function.is_empty() { &complete } else { &ending_in_function })
}

fn only_way(parser: &Parser, run: &Run, ways: &[Segmentation]) -> Result<Option<Vec<(Piece, usize)>>> {
    let spaced =
        |way: &Segmentation| way.iter().map(|&(start, stop, _)| without_fonts(&run.text[start..stop])).join(" ");
    match ways {
        [] => Ok(None),
        [way] => {
            let piece = |word, end| super::piece(parser, word).or_else(|| super::function(parser, word, end));
            Ok(way.iter().rev().map(|&(start, stop, end)| Some((piece(&run.text[start..stop], end)?, end))).collect())
        }
        [first, second, ..] => {
            let span = parser.here().to(parser.token(run.end() - 1).span);
            Err(Problem::new(
                span,
                Ambiguous::Run { run: without_fonts(&run.text).into(), first: spaced(first), second: spaced(second) },
            ))
        }
    }
}

pub(super) fn unknown(parser: &Parser, run: &Run) -> Box<Problem> {
    let run = &with_scripts(parser, run);
    let span = parser.here().to(parser.token(run.end() - 1).span);
    let name = if run.text.is_ascii() { with_accent(parser, &run.text) } else { parser.sources.excerpt(span) };
    let problem = Problem::new(span, BadName::Undeclared { name });
    // The search for a hint is slow, and while unknown names are listed the error is thrown away.
    if parser.unknown.is_some() { problem } else { problem.hint(hint_for_unknown(parser, run)) }
}

fn hint_for_unknown(parser: &Parser, run: &Run) -> Hint {
    let (name, keys) = (&run.text, parser.names.keys());
    let family = name.split('_').next().unwrap_or_default();
    let is_called = parser.token(run.end()).kind.nesting() > 0;
    let candidates = keys
        .iter()
        .copied()
        .filter(|key| key.is_ascii() && !key.ends_with('_'))
        .chain(words::spellings(&words::FUNCTIONS).filter(|_| is_called));
    let has_scripts =
        |key: &&&str| key.strip_prefix(name).is_some_and(|rest| rest.starts_with("_{") || rest.starts_with("^{"));
    if words::find(words::KEYWORDS, name).is_some() {
        Hint::NewStatement
    } else if let Some(hint) = complex::hint_for_complex(parser, name) {
        hint
    } else if parser.names.declares(&family_key(family)) {
        Hint::NameMember { family: without_fonts(family).into() }
    } else if let Some(index) = first_unknown(parser, run).filter(|letter| parser.indices.iter().any(|i| i == letter)) {
        Hint::IndexApart { index: index.into() }
    } else if let Some(index) = declared_step(parser, name) {
        Hint::DeclaredStep { index }
    } else if let Some(hint) = entries::hint_for_entry(parser, name) {
        hint
    } else if let Some(decorated) = keys.iter().find(has_scripts) {
        Hint::WithScripts { declared: without_fonts(decorated.trim_end_matches('_')).replace(INDEX, "i") }
    } else if let Some(lacking) = lacking_function(name, is_called) {
        Hint::Lacking(lacking)
    } else if let Some(near) = slips::nearest_name(&key(name), candidates) {
        Hint::NearWord(near.into())
    } else if let Some(hint) = statements::misspelt_keyword(parser) {
        hint
    } else if let Some(letter) = first_unknown(parser, run) {
        Hint::AsProduct { letter: without_fonts(letter).into() }
    } else {
        Hint::Declare
    }
}

/// The `t` of `w_t` or `w_{t-1}`, if that is declared, and a `w_0` or `w_1` suggests a recursion in it.
fn declared_step(parser: &Parser, spelling: &str) -> Option<String> {
    memberships(spelling).chain(counted_memberships(spelling)).find_map(|member| {
        let index = member.index.split(['+', '-']).next().filter(|index| parser.names.is_dim(index))?;
        ["0", "1"].iter().any(|start| super::declares(parser, &key(&member.with_index(start)))).then(|| index.into())
    })
}

/// An unknown run with the scripts that are surely part of its name, since they are no power or transpose.
fn with_scripts(parser: &Parser, run: &Run) -> Run {
    let is_part = |raised: &str| {
        raised.starts_with('(') || (raised.len() > 1 && raised.chars().all(char::is_alphabetic) && raised != "dagger")
    };
    let is_braced = parser.token(run.end() + 1).kind == Tok::Open(b'{');
    let mut decorations = decorations::decorations(parser, run.end(), true).into_iter();
    let found = decorations.find(|found| {
        split_superscript(&found.text).1.is_none_or(is_part) && (is_braced || found.text.starts_with('_'))
    });
    found.map_or_else(|| run.clone(), |found| run.extended(&found.text, found.end))
}

/// What has to be declared for an unknown run.
pub(in crate::syntax) fn unknown_part(parser: &Parser, run: &Run) -> String {
    let run = &with_scripts(parser, run);
    with_accent(parser, &without_fonts(first_unknown(parser, run).unwrap_or(&run.text)))
}

/// The name that starts here. An author would not know `\hat{w}` as `what`.
fn with_accent(parser: &Parser, name: &str) -> String {
    let Tok::Accent(accent) = parser.ahead(1) else { return name.into() };
    let accent = ACCENTS[usize::from(accent)].0;
    let Some((letter, rest)) = name.split_once(accent) else { return name.into() };
    format!("\\{accent}{{{}{letter}}}{rest}", if letter.len() > 1 { "\\" } else { "" })
}

/// The one letter of a run that keeps it from being a product.
fn first_unknown<'r>(parser: &Parser, run: &'r Run) -> Option<&'r str> {
    let letters = [0].into_iter().chain(run.cuts.iter().map(|cut| cut.0)).tuple_windows();
    let unknown =
        letters.map(|(start, stop)| &run.text[start..stop]).filter(|letter| super::piece(parser, letter).is_none());
    unknown.unique().exactly_one().ok().filter(|letter| *letter != run.text && !letter.starts_with('_'))
}

/// The pieces of a run: the first and last byte of each, and the token after it.
type Segmentation = Vec<(usize, usize, usize)>;
