//! Names in all their spellings, and where one ends.

pub(super) mod complex;
pub(super) mod decorations;
mod entries;
pub(super) mod functions;
pub(super) mod split;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use self::decorations::Membership;
pub use self::decorations::{counted_memberships, memberships};
use super::conventions::Star;
use super::parser::Entries;
use super::problem::{BadName, Limit, Wanted};
use super::token::{Gap, Tok, Token};
use super::vocabulary::{BLACKBOARD, FONTS, UPRIGHT};
use super::words::ContextualWord;
use super::{
    Function, Landau, Lexer, Macros, Mark, NewName, Notation, Parser, Problem, Reading, Result, Sources, Subscript,
    counts, extrema, limits, readings, spell, subscripts, words,
};
use crate::notation::{ACCENTS, GREEK, Name, Style};

/// What is declared, by key.
pub trait Names {
    fn declares(&self, key: &str) -> bool;
    /// Whether the family was declared with this index.
    fn is_index_of(&self, _family: &str, _index: &str) -> bool {
        false
    }
    /// Whether the name, or each member of the family, may take this many subscripts.
    fn has_entries(&self, _key: &str, _subscripts: usize) -> bool {
        false
    }
    /// Whether it is a random index, or a family of them.
    fn is_random_index(&self, _key: &str) -> bool {
        false
    }
    fn is_dim(&self, _key: &str) -> bool {
        false
    }
    /// Whether it is declared as a dimension, or without sizes.
    fn is_scalar(&self, _key: &str) -> bool {
        false
    }

    /// Whether the name, or the family, is declared as complex.
    fn is_complex(&self, _key: &str) -> bool {
        false
    }

    /// Whether anything is.
    fn has_complex(&self) -> bool {
        false
    }

    /// How many parameters a function has.
    fn parameters(&self, _key: &str) -> usize {
        0
    }
    /// Whether any name has a superscript.
    fn has_superscripts(&self) -> bool {
        false
    }
    fn notation(&self) -> Notation {
        Notation::default()
    }
    fn readings(&self) -> &[Arc<Reading>] {
        &[]
    }
    /// No key is longer than this.
    fn longest(&self) -> usize;
    /// Enough of the keys to suggest one from.
    fn keys(&self) -> Vec<&str>;
}

/// A family has a key of its own, since a plain `x` may stand beside `x_i`.
pub fn family_key(name: &str) -> String {
    format!("{name}_")
}

/// `W_1` and `W1` are one name.
pub(super) fn key(spelling: &str) -> String {
    let mut key = String::with_capacity(spelling.len());
    for c in spelling.chars() {
        if c.is_ascii_digit() && key.ends_with('_') {
            key.pop();
        }
        key.push(c);
    }
    key
}

/// Where fonts count, a letter's font is a private character before it.
const FONT_MARKS: std::ops::Range<char> = '\u{e000}'..'\u{e010}';

pub fn without_fonts(spelling: &str) -> Cow<'_, str> {
    if spelling.is_ascii() { spelling.into() } else { spelling.replace(|c| FONT_MARKS.contains(&c), "").into() }
}

/// What every spelling of a name has in common: `σ` and `\sigma` give `sigma`, and `W_1` gives `W1`.
pub fn canonical_name(text: &str) -> Option<String> {
    struct NoNames;
    impl Names for NoNames {
        fn declares(&self, _: &str) -> bool {
            false
        }

        fn longest(&self) -> usize {
            0
        }

        fn keys(&self) -> Vec<&str> {
            Vec::new()
        }
    }
    let mut sources = Sources::default();
    let span = sources.add("", text)?;
    let tokens = spell(&sources, &Macros::default(), Lexer::mathematics(&sources, span)).ok()?;
    let mut parser = Parser::new(&sources, &NoNames, &tokens, span);
    new_name(&mut parser).ok().filter(|_| parser.peek() == Tok::End).map(|name| name.key)
}

impl NewName {
    /// Each way to take it as a member: `x_i` as the family `x` and the index `i`.
    pub fn as_members(&self) -> impl Iterator<Item = (NewName, String)> {
        memberships(&self.spelling).filter_map(|member| {
            let index = member.index;
            Some((self.family(member, index)?, key(index)))
        })
    }

    /// A plain family cannot end in a digit, or `x1_2` would be `x_12`.
    pub(super) fn family(&self, member: Membership, index: &str) -> Option<NewName> {
        let name = match &member.pattern {
            Some(pattern) => Name::styled(&without_fonts(pattern), self.style).family(index),
            None => {
                let stem =
                    member.family.strip_suffix('_').filter(|stem| !stem.ends_with(|c: char| c.is_ascii_digit()))?;
                Name::styled(&without_fonts(stem), self.style)
            }
        };
        Some(NewName { key: member.family, name, ..self.clone() })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Name(String),
    /// A bound index, as a number.
    Index(String),
    Member(String, Subscript),
    Identity,
    Ones,
    Unit(Subscript),
    Delta([Subscript; 2]),
    Entry(Box<Piece>, Vec<Option<Subscript>>),
    Function(Function),
    Word(ContextualWord),
    /// With the mark that stands inside its superscript.
    Marked(Box<Piece>, Mark),
    ImaginaryUnit {
        is_plain: bool,
    },
}

/// Letters, digits and subscripts with no space among them.
#[derive(Clone, Default)]
pub(super) struct Run {
    /// In ASCII.
    pub text: String,
    /// Where a piece may end: the byte of `text`, and the token. The last is the end of the run.
    cuts: SmallVec<[(usize, usize); 8]>,
}

impl Run {
    pub fn end(&self) -> usize {
        self.cuts.last().map_or(0, |cut| cut.1)
    }

    /// The run with more text, which ends at that token.
    fn extended(&self, text: &str, end: usize) -> Self {
        let mut run = Self { text: format!("{}{text}", self.text), cuts: self.cuts.clone() };
        run.cuts.pop();
        run.cuts.push((run.text.len(), end));
        run
    }
}

fn font_mark(letter: Token) -> Option<char> {
    FONT_MARKS.clone().nth(letter.font.into()).filter(|_| !FONTS[usize::from(letter.font)].is_empty())
}

/// Whether the key is declared, or is a parameter or a bound variable here.
pub(super) fn declares(parser: &Parser, key: &str) -> bool {
    is_local(parser, key) || parser.names.declares(key)
}

pub(super) fn is_local(parser: &Parser, key: &str) -> bool {
    parser.locals.iter().any(|local| local == key)
}

/// Adds a token of a run in ASCII.
fn spell_letter(parser: &Parser, kind: Tok, text: &mut String) {
    match kind {
        Tok::Letter(c) | Tok::Digit(c) => text.push(c as char),
        // Only in ASCII can `varphi` be declared beside `phi`.
        Tok::Greek(at) => text.push_str(match GREEK[usize::from(at)].0 {
            variant if variant.starts_with("var") && !declares(parser, variant) => &variant["var".len()..],
            letter => letter,
        }),
        Tok::Accent(at) => match ACCENTS[usize::from(at)].0 {
            // `with_bars` makes a conjugate of it.
            "bar" if parser.notation.bar_is_conjugate => {}
            accent => text.push_str(accent),
        },
        Tok::Star => text.push_str("star"),
        _ => text.push('_'),
    }
}

/// The run that starts here, at a letter.
pub(super) fn run(parser: &Parser) -> Result<Run> {
    run_at(parser, parser.at)
}

pub(super) fn run_at(parser: &Parser, start: usize) -> Result<Run> {
    let (mut run, mut at) = (Run::default(), start);
    loop {
        let token = parser.token(at);
        let (after_mark, joined) = (run.text.ends_with('_'), token.gap == Gap::None || at == start);
        let subscript = subscript_length(parser, at);
        let in_name = token.kind.is_in_name() && (joined || after_mark || is_increment(parser, &run, at));
        if at > start && !after_mark && (token.kind.is_letter() || !in_name) {
            run.cuts.push((run.text.len(), at));
        }
        if at - start > limits::RUN_LENGTH {
            return Err(Problem::new(parser.token(start).span, Limit::RunLength));
        }
        match subscript {
            Some(length) if !after_mark => {
                let kinds = (at..at + length).map(|at| parser.token(at).kind);
                kinds.filter(|kind| kind.nesting() == 0).for_each(|kind| spell_letter(parser, kind, &mut run.text));
                at += length;
                if length > 1 && !matches!(parser.token(at).kind, Tok::Caret | Tok::Underscore) {
                    run.cuts.push((run.text.len(), at));
                    return Ok(run);
                }
            }
            _ if in_name => {
                if parser.notation.fonts_count && token.kind.is_letter() && !after_mark {
                    run.text.extend(font_mark(token));
                }
                spell_letter(parser, token.kind, &mut run.text);
                at += 1;
            }
            _ => return Ok(run),
        }
    }
}

/// `\Delta W` is one name, unless `Delta` is one.
fn is_increment(parser: &Parser, run: &Run, at: usize) -> bool {
    let single = parser.token(at + 1).gap != Gap::None || !parser.token(at + 1).kind.is_letter();
    let greek = matches!(parser.token(at - 1).kind, Tok::Greek(_));
    run.text == "Delta" && greek && parser.token(at).kind.is_letter() && single && !declares(parser, "Delta")
}

/// The tokens of a star or a braced subscript that can be part of a name, or 1 for the mark of a plain one.
fn subscript_length(parser: &Parser, at: usize) -> Option<usize> {
    let kind = |steps: usize| parser.token(at + steps).kind;
    if !matches!(kind(0), Tok::Underscore | Tok::Caret) {
        return None;
    }
    match (kind(0), kind(1)) {
        (Tok::Caret, _) if parser.notation.star.is_some_and(|star| star != Star::Name) => None,
        (_, Tok::Star) => Some(2),
        (_, Tok::Open(b'{')) if (kind(2), kind(3)) == (Tok::Star, Tok::Close(b'{')) => Some(4),
        (Tok::Underscore, Tok::Open(b'{')) => {
            let plain = |&steps: &usize| kind(steps).is_in_name() || (steps > 2 && kind(steps) == Tok::Underscore);
            let last = (2..limits::NAME_LENGTH).find(|steps| !plain(steps))?;
            (kind(last) == Tok::Close(b'{') && kind(last - 1).is_in_name()).then_some(last + 1)
        }
        (Tok::Underscore, next) if next.is_in_name() => Some(1),
        _ => None,
    }
}

/// A name that is being declared.
pub(super) fn new_name(parser: &mut Parser) -> Result<NewName> {
    if !parser.peek().is_letter() {
        return Err(parser.expected(Wanted::Name));
    }
    let (start, first, mut run) = (parser.at, parser.token(parser.at), run(parser)?);
    if let Some(decoration) = decorations::decorations(parser, run.end(), true).first() {
        run = run.extended(&decoration.text, decoration.end);
    }
    let reserved = parser.at_clause() || words::find(words::KEYWORDS, &run.text).is_some() || run.text == "I";
    parser.at = run.end();
    let span = parser.since(first.span);
    if reserved {
        return Err(Problem::new(span, BadName::Reserved { word: run.text }));
    }
    complex::check_star(parser, &run.text, start)?;
    if parser.names.has_complex() && complex::bars(parser, start..parser.at).next().is_some() {
        return Err(Problem::new(span, BadName::Conjugate));
    }
    if without_fonts(&run.text).len() > limits::NAME_LENGTH {
        return Err(Problem::new(span, Limit::NameLength));
    }
    let greek = if let Tok::Greek(at) = first.kind { Some(GREEK[usize::from(at)].0) } else { None };
    let style = Style { font: FONTS[usize::from(first.font)], greek, font_counts: parser.notation.fonts_count };
    let name = Name::styled(&without_fonts(&run.text), style);
    Ok(NewName { key: key(&run.text), name, spelling: run.text, style, span })
}

/// `end` is the token after it.
fn function(parser: &Parser, spelling: &str, end: usize) -> Option<Piece> {
    let word = without_fonts(spelling);
    let yielding = || words::find(words::CONTEXTUAL_FUNCTIONS, &word).filter(|_| parser.entries == Entries::Now);
    words::find(&words::FUNCTIONS, &word)
        .or_else(yielding)
        .or_else(|| complex::unsplit_function(parser, &word, end))
        .map(Piece::Function)
}

pub(super) fn piece(parser: &Parser, spelling: &str) -> Option<Piece> {
    declared_piece(parser, spelling)
        .or_else(|| (parser.entries == Entries::Now).then(|| entries::entry_piece(parser, spelling))?)
}

fn declared_piece(parser: &Parser, spelling: &str) -> Option<Piece> {
    let key = key(spelling);
    if is_local(parser, &key) {
        return Some(Piece::Name(key));
    }
    // A name that two families could have as a member is that of neither.
    let member = |subscript: &dyn Fn(&str) -> Option<Subscript>| {
        let members = memberships(spelling).filter(|member| parser.names.declares(&member.family));
        members.filter_map(|member| Some(Piece::Member(member.family, subscript(member.index)?))).exactly_one().ok()
    };
    let bound =
        |index: &str| Some(self::key(index)).filter(|index| parser.indices.contains(index)).map(Subscript::Index);
    // `x_2N` is first tried as a product.
    let counted = |is_bound: bool| {
        let is_wanted = |text: &str, at: &Subscript| {
            matches!(at, Subscript::Count(..))
                && counts::has_bound_index(parser, at) == is_bound
                && (text.contains(['+', '-']) || !text.starts_with(|c: char| c.is_ascii_digit()))
        };
        (parser.entries != Entries::Never && spelling.contains(['_', '^']))
            .then(|| counts::counted_member(parser, spelling, is_wanted))?
    };
    if let Some(member) = (!parser.indices.is_empty()).then(|| member(&bound).or_else(|| counted(true))).flatten() {
        return Some(member);
    } else if parser.names.declares(&key) {
        return Some(Piece::Name(key));
    }
    let family = key.trim_end_matches(|c: char| c.is_ascii_digit());
    match key[family.len()..].parse() {
        Ok(number) if parser.names.declares(&family_key(family)) => {
            Some(Piece::Member(family_key(family), Subscript::Number(number)))
        }
        _ if without_fonts(&key) == "I" => Some(Piece::Identity),
        _ => member(&|index| index.parse().ok().map(Subscript::Number)).or_else(|| counted(false)),
    }
}

/// The next piece of the run that starts or continues here.
pub(super) fn next_piece(parser: &mut Parser) -> Result<Piece> {
    if parser.pieces.is_empty() {
        let run = run(parser)?;
        // An upright `Id` is not `d` times `I`.
        if run.text.split('_').next() == Some("Id")
            && parser.token(parser.at + 1).font == UPRIGHT
            && piece(parser, &run.text).is_none()
        {
            parser.at += 2;
            return Ok(Piece::Identity);
        } else if let Some(part) = complex::fraktur_part(parser, &run)? {
            parser.at += 1;
            return Ok(Piece::Function(part));
        } else if run.text == "arg" && extrema::extremum_at(parser, run.end()).is_some() {
            parser.at = run.end();
            return Ok(Piece::Word(ContextualWord::Arg));
        }
        let whole = piece(parser, &run.text).or_else(|| function(parser, &run.text, run.end()));
        let whole = whole.or_else(|| functions::operator_name(parser, &run));
        parser.pieces = match (decorated(parser, &run, whole.is_some())?, whole) {
            (Some(pieces), _) => pieces,
            // `x_{J_{1}}` may be a member, also beside a plain `x`.
            _ if parser.token(run.end()).kind == Tok::Underscore
                && let Some(pieces) = with_entries(parser, &run)?.filter(|pieces| pieces[0].1 > run.end())
                && matches!(pieces[0].0, Piece::Member(..)) =>
            {
                pieces
            }
            (None, Some(piece)) => {
                parser.at = run.end();
                return Ok(piece);
            }
            (None, None) => {
                let pieces = split::split(parser, &run)?.or_else(|| fallback(parser, &run));
                match pieces.or_else(|| before_reading(parser, &run)) {
                    Some(pieces) => pieces,
                    None => {
                        let pieces = with_entries(parser, &run)?.or_else(|| complex::complex_word(parser, &run));
                        let index = || Some(vec![(index_piece(parser, &run.text)?, run.end())]);
                        pieces
                            .or_else(index)
                            .or_else(|| functions::last_word(parser, &run))
                            .ok_or_else(|| split::unknown(parser, &run))?
                    }
                }
            }
        };
    }
    let (piece, end) = parser.pieces.pop().ok_or_else(|| parser.expected(Wanted::Name))?;
    parser.at = end;
    Ok(piece)
}

/// It is never part of a longer run, or a sum over `i` would make products of `sin` and `pi`.
fn index_piece(parser: &Parser, spelling: &str) -> Option<Piece> {
    let index = key(&without_fonts(spelling));
    (parser.indices.contains(&index) && parser.token(parser.at).font != UPRIGHT).then_some(Piece::Index(index))
}

/// The same, if the run is made of declared names and of the words that they do not hide.
pub(super) fn next_declared_piece(parser: &mut Parser) -> Result<Piece> {
    let entries = std::mem::replace(&mut parser.entries, Entries::Never);
    let piece = next_piece(parser);
    parser.entries = entries;
    piece
}

/// The pieces of a run that has entries in it, or a word that names could have hidden.
fn with_entries(parser: &mut Parser, run: &Run) -> Result<Option<Vec<(Piece, usize)>>> {
    let script = (parser.at..=run.end()).find(|&at| parser.token(at).kind == Tok::Underscore);
    let end = decorations::script_tokens(parser, run.end() + 1)
        .filter(|_| script == Some(run.end()))
        .map_or(run.end(), |s| s.1);
    if parser.entries == Entries::Never || script.is_some_and(|start| subscripts::has_label(parser, start..end)) {
        return Ok(None);
    }
    parser.entries = Entries::Now;
    let whole = piece(parser, &run.text).or_else(|| function(parser, &run.text, run.end()));
    let pieces = decorated(parser, run, whole.is_some()).and_then(|decorated| match (decorated, whole) {
        (None, None) => split::split(parser, run),
        (decorated, whole) => Ok(decorated.or_else(|| Some(vec![(whole?, run.end())]))),
    });
    parser.entries = Entries::AsLastResort;
    pieces
}

/// The pieces of a run whose last name takes the scripts that follow. A run that `is_whole` is not split.
fn decorated(parser: &Parser, run: &Run, is_whole: bool) -> Result<Option<Vec<(Piece, usize)>>> {
    let with_superscript = parser.names.has_superscripts() || parser.locals.iter().any(|local| local.contains('^'));
    for decoration in decorations::decorations(parser, run.end(), with_superscript) {
        let run = run.extended(&decoration.text, decoration.end);
        let pieces = match piece(parser, &run.text) {
            Some(piece) => Some(vec![(piece, decoration.end)]),
            None if is_whole => None,
            None => split::split(parser, &run)?.filter(|pieces| pieces[0].1 == decoration.end),
        };
        if let Some(mut pieces) = pieces {
            if let Some(mark) = decoration.mark {
                pieces[0].0 = Piece::Marked(Box::new(pieces[0].0.clone()), mark);
            }
            return Ok(Some(pieces));
        }
    }
    Ok(None)
}

/// The pieces of a run up to where a `read` starts in it.
fn before_reading(parser: &Parser, run: &Run) -> Option<Vec<(Piece, usize)>> {
    let last = run.cuts[..run.cuts.len() - 1].iter().position(|cut| readings::reading_at(parser, cut.1).is_some())?;
    split::split(parser, &Run { text: run.text[..run.cuts[last].0].into(), cuts: run.cuts[..=last].into() }).ok()?
}

/// What a run can be that is no name and no product: a new word, or `varepsilon` for `\varepsilon`.
fn fallback(parser: &Parser, run: &Run) -> Option<Vec<(Piece, usize)>> {
    let is_called = matches!(parser.token(run.end()).kind, Tok::Open(b'(' | b'[' | b'{'));
    let piece = match &*without_fonts(&run.text) {
        "V" if is_called && parser.token(parser.at).font == BLACKBOARD => Piece::Function(Function::Variance),
        "O" if is_called => Piece::Word(ContextualWord::Remainder(Landau::Big)),
        "o" if is_called => Piece::Word(ContextualWord::Remainder(Landau::Little)),
        word if word.eq_ignore_ascii_case("lim") => Piece::Word(ContextualWord::Limit),
        word if word.eq_ignore_ascii_case("infinity") => Piece::Word(ContextualWord::Infinity),
        _ => {
            let name = &run.text;
            let plain = name.strip_prefix("var").unwrap_or(name);
            let is_variant = |letter: &(&str, char)| letter.0.strip_prefix("var").is_some_and(|l| plain.starts_with(l));
            GREEK.iter().any(is_variant).then_some(())?;
            self::piece(parser, plain).or_else(|| self::piece(parser, &format!("var{plain}")))?
        }
    };
    Some(vec![(piece, run.end())])
}

/// Whether the run that starts there is a name, or a product of names.
pub(super) fn is_readable_at(parser: &Parser, at: usize) -> bool {
    run_at(parser, at)
        .is_ok_and(|run| piece(parser, &run.text).is_some() || !matches!(split::split(parser, &run), Ok(None)))
}

/// Whether a name starts with this letter, and goes on after it.
pub(super) fn starts_longer_name(parser: &Parser, at: usize) -> bool {
    let is_name = |text: &str| piece(parser, text).is_some();
    run_at(parser, at)
        .is_ok_and(|run| run.cuts.iter().any(|&(length, end)| end > at + 1 && is_name(&run.text[..length])))
}

/// The name that the run here starts with, the longest if there are several.
pub(super) fn longest_piece(parser: &mut Parser) -> Result<Piece> {
    let run = run(parser)?;
    let piece = |text: &str| self::piece(parser, text).or_else(|| index_piece(parser, text));
    let found = run.cuts.iter().rev().find_map(|&(length, end)| Some((piece(&run.text[..length])?, end)));
    let found = found.or_else(|| functions::first_pi(parser, &run));
    let (piece, end) = found.ok_or_else(|| split::unknown(parser, &run))?;
    parser.at = end;
    Ok(piece)
}
