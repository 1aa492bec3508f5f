//! Names in all their spellings, and where one ends.

mod complex;
mod decorations;
mod entries;
mod functions;
mod split;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use self::decorations::Membership;
pub(crate) use self::decorations::{counted_memberships, memberships};
use super::conventions::Star;
use super::parser::Entries;
use super::problem::{BadName, Limit, Wanted};
use super::token::{Gap, Tok, Token};
use super::vocabulary::{BLACKBOARD, FONTS, UPRIGHT};
use super::words::NewWord;
use super::{
    Function, Landau, Lexer, Macros, Mark, NewName, Notation, Parser, Problem, Reading, Result, Sources, Subscript,
    limits, spell, words,
};
use crate::notation::{ACCENTS, GREEK, Name, Style};

/// What is declared, by key.
pub(crate) trait Names {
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
pub(crate) fn family_key(name: &str) -> String {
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

pub(crate) fn without_fonts(spelling: &str) -> Cow<'_, str> {
    if spelling.is_ascii() { spelling.into() } else { spelling.replace(|c| FONT_MARKS.contains(&c), "").into() }
}

/// What every spelling of a name has in common: `σ` and `\sigma` give `sigma`, and `W_1` gives `W1`.
pub(crate) fn canonical_name(text: &str) -> Option<String> {
    struct Nothing;
    impl Names for Nothing {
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
    let mut parser = Parser::new(&sources, &Nothing, &tokens, span);
    parser.new_name().ok().filter(|_| parser.peek() == Tok::End).map(|name| name.key)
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
    Word(NewWord),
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

impl Parser<'_> {
    /// Whether the key is declared, or is a parameter or a bound variable here.
    pub(super) fn declares(&self, key: &str) -> bool {
        self.is_local(key) || self.names.declares(key)
    }

    pub(super) fn is_local(&self, key: &str) -> bool {
        self.locals.iter().any(|local| local == key)
    }

    /// Adds a token of a run in ASCII.
    fn spell_letter(&self, kind: Tok, text: &mut String) {
        match kind {
            Tok::Letter(c) | Tok::Digit(c) => text.push(c as char),
            Tok::Greek(at) => text.push_str(GREEK[usize::from(at)].0.trim_start_matches("var")),
            Tok::Accent(at) => match ACCENTS[usize::from(at)].0 {
                // `with_bars` makes a conjugate of it.
                "bar" if self.notation.bar_is_conjugate => {}
                accent => text.push_str(accent),
            },
            Tok::Star => text.push_str("star"),
            _ => text.push('_'),
        }
    }

    /// The run that starts here, at a letter.
    pub(super) fn run(&self) -> Result<Run> {
        self.run_at(self.at)
    }

    pub(super) fn run_at(&self, start: usize) -> Result<Run> {
        let (mut run, mut at) = (Run::default(), start);
        loop {
            let token = self.token(at);
            let (after_mark, joined) = (run.text.ends_with('_'), token.gap == Gap::None || at == start);
            let subscript = self.subscript_length(at);
            let in_name = token.kind.is_in_name() && (joined || after_mark || self.is_increment(&run, at));
            if at > start && !after_mark && (token.kind.is_letter() || !in_name) {
                run.cuts.push((run.text.len(), at));
            }
            if at - start > limits::RUN_LENGTH {
                return Err(Problem::new(self.token(start).span, Limit::RunLength));
            }
            match subscript {
                Some(length) if !after_mark => {
                    let kinds = (at..at + length).map(|at| self.token(at).kind);
                    kinds.filter(|kind| kind.nesting() == 0).for_each(|kind| self.spell_letter(kind, &mut run.text));
                    at += length;
                    if length > 1 && !matches!(self.token(at).kind, Tok::Caret | Tok::Underscore) {
                        run.cuts.push((run.text.len(), at));
                        return Ok(run);
                    }
                }
                _ if in_name => {
                    if self.notation.fonts_count && token.kind.is_letter() && !after_mark {
                        run.text.extend(font_mark(token));
                    }
                    self.spell_letter(token.kind, &mut run.text);
                    at += 1;
                }
                _ => return Ok(run),
            }
        }
    }

    /// `\Delta W` is one name, unless `Delta` is one.
    fn is_increment(&self, run: &Run, at: usize) -> bool {
        let single = self.token(at + 1).gap != Gap::None || !self.token(at + 1).kind.is_letter();
        let greek = matches!(self.token(at - 1).kind, Tok::Greek(_));
        run.text == "Delta" && greek && self.token(at).kind.is_letter() && single && !self.declares("Delta")
    }

    /// The tokens of a star or a braced subscript that can be part of a name, or 1 for the mark of a plain one.
    fn subscript_length(&self, at: usize) -> Option<usize> {
        let kind = |steps: usize| self.token(at + steps).kind;
        if !matches!(kind(0), Tok::Underscore | Tok::Caret) {
            return None;
        }
        match (kind(0), kind(1)) {
            (Tok::Caret, _) if self.notation.star.is_some_and(|star| star != Star::Name) => None,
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
    pub(super) fn new_name(&mut self) -> Result<NewName> {
        if !self.peek().is_letter() {
            return Err(self.expected(Wanted::Name));
        }
        let (start, first, mut run) = (self.at, self.token(self.at), self.run()?);
        if let Some(decoration) = self.decorations(run.end(), true).first() {
            run = run.extended(&decoration.text, decoration.end);
        }
        let reserved = self.at_clause() || words::find(words::KEYWORDS, &run.text).is_some() || run.text == "I";
        self.at = run.end();
        let span = self.since(first.span);
        if reserved {
            return Err(Problem::new(span, BadName::Reserved { word: run.text }));
        }
        self.check_star(&run.text, start)?;
        if self.names.has_complex() && self.bars(start..self.at).next().is_some() {
            return Err(Problem::new(span, BadName::Conjugate));
        }
        if without_fonts(&run.text).len() > limits::NAME_LENGTH {
            return Err(Problem::new(span, Limit::NameLength));
        }
        let greek = if let Tok::Greek(at) = first.kind { Some(GREEK[usize::from(at)].0) } else { None };
        let style = Style { font: FONTS[usize::from(first.font)], greek, font_counts: self.notation.fonts_count };
        let name = Name::styled(&without_fonts(&run.text), style);
        Ok(NewName { key: key(&run.text), name, spelling: run.text, style, span })
    }

    /// `end` is the token after it.
    fn function(&self, spelling: &str, end: usize) -> Option<Piece> {
        let word = without_fonts(spelling);
        let yielding = || words::find(words::YIELDING_FUNCTIONS, &word).filter(|_| self.entries == Entries::Now);
        words::find(&words::FUNCTIONS, &word)
            .or_else(yielding)
            .or_else(|| self.unsplit_function(&word, end))
            .map(Piece::Function)
    }

    pub(super) fn piece(&self, spelling: &str) -> Option<Piece> {
        self.declared_piece(spelling).or_else(|| (self.entries == Entries::Now).then(|| self.entry_piece(spelling))?)
    }

    fn declared_piece(&self, spelling: &str) -> Option<Piece> {
        let key = key(spelling);
        if self.is_local(&key) {
            return Some(Piece::Name(key));
        }
        // A name that two families could have as a member is that of neither.
        let member = |subscript: &dyn Fn(&str) -> Option<Subscript>| {
            let members = memberships(spelling).filter(|member| self.names.declares(&member.family));
            members.filter_map(|member| Some(Piece::Member(member.family, subscript(member.index)?))).exactly_one().ok()
        };
        let bound =
            |index: &str| Some(self::key(index)).filter(|index| self.indices.contains(index)).map(Subscript::Index);
        // `x_2N` is first tried as a product.
        let counted = |is_bound: bool| {
            let is_wanted = |text: &str, at: &Subscript| {
                matches!(at, Subscript::Count(..))
                    && self.has_bound_index(at) == is_bound
                    && (text.contains(['+', '-']) || !text.starts_with(|c: char| c.is_ascii_digit()))
            };
            (self.entries != Entries::Never && spelling.contains(['_', '^']))
                .then(|| self.counted_member(spelling, is_wanted))?
        };
        if let Some(member) = (!self.indices.is_empty()).then(|| member(&bound).or_else(|| counted(true))).flatten() {
            return Some(member);
        } else if self.names.declares(&key) {
            return Some(Piece::Name(key));
        }
        let family = key.trim_end_matches(|c: char| c.is_ascii_digit());
        match key[family.len()..].parse() {
            Ok(number) if self.names.declares(&family_key(family)) => {
                Some(Piece::Member(family_key(family), Subscript::Number(number)))
            }
            _ if without_fonts(&key) == "I" => Some(Piece::Identity),
            _ => member(&|index| index.parse().ok().map(Subscript::Number)).or_else(|| counted(false)),
        }
    }

    /// The next piece of the run that starts or continues here.
    pub(super) fn next_piece(&mut self) -> Result<Piece> {
        if self.pieces.is_empty() {
            let run = self.run()?;
            // An upright `Id` is not `d` times `I`.
            if run.text.split('_').next() == Some("Id")
                && self.token(self.at + 1).font == UPRIGHT
                && self.piece(&run.text).is_none()
            {
                self.at += 2;
                return Ok(Piece::Identity);
            } else if let Some(part) = self.fraktur_part(&run)? {
                self.at += 1;
                return Ok(Piece::Function(part));
            } else if run.text == "arg" && self.extremum_at(run.end()).is_some() {
                self.at = run.end();
                return Ok(Piece::Word(NewWord::Arg));
            }
            let whole = self.piece(&run.text).or_else(|| self.function(&run.text, run.end()));
            let whole = whole.or_else(|| self.operator_name(&run));
            self.pieces = match (self.decorated(&run, whole.is_some())?, whole) {
                (Some(pieces), _) => pieces,
                // `x_{J_{1}}` may be a member, also beside a plain `x`.
                _ if self.token(run.end()).kind == Tok::Underscore
                    && let Some(pieces) = self.with_entries(&run)?.filter(|pieces| pieces[0].1 > run.end())
                    && matches!(pieces[0].0, Piece::Member(..)) =>
                {
                    pieces
                }
                (None, Some(piece)) => {
                    self.at = run.end();
                    return Ok(piece);
                }
                (None, None) => {
                    let pieces = self.split(&run)?.or_else(|| self.fallback(&run));
                    match pieces.or_else(|| self.before_reading(&run)) {
                        Some(pieces) => pieces,
                        None => {
                            let pieces = self.with_entries(&run)?.or_else(|| self.complex_word(&run));
                            let index = || Some(vec![(self.index_piece(&run.text)?, run.end())]);
                            pieces.or_else(index).or_else(|| self.last_word(&run)).ok_or_else(|| self.unknown(&run))?
                        }
                    }
                }
            };
        }
        let (piece, end) = self.pieces.pop().ok_or_else(|| self.expected(Wanted::Name))?;
        self.at = end;
        Ok(piece)
    }

    /// It is never part of a longer run, or a sum over `i` would make products of `sin` and `pi`.
    fn index_piece(&self, spelling: &str) -> Option<Piece> {
        let index = key(&without_fonts(spelling));
        (self.indices.contains(&index) && self.token(self.at).font != UPRIGHT).then_some(Piece::Index(index))
    }

    /// The same, if the run is made of declared names and of the words that they do not hide.
    pub(super) fn next_declared_piece(&mut self) -> Result<Piece> {
        let entries = std::mem::replace(&mut self.entries, Entries::Never);
        let piece = self.next_piece();
        self.entries = entries;
        piece
    }

    /// The pieces of a run that has entries in it, or a word that names could have hidden.
    fn with_entries(&mut self, run: &Run) -> Result<Option<Vec<(Piece, usize)>>> {
        let script = (self.at..=run.end()).find(|&at| self.token(at).kind == Tok::Underscore);
        let end = self.script_tokens(run.end() + 1).filter(|_| script == Some(run.end())).map_or(run.end(), |s| s.1);
        if self.entries == Entries::Never || script.is_some_and(|start| self.has_label(start..end)) {
            return Ok(None);
        }
        self.entries = Entries::Now;
        let whole = self.piece(&run.text).or_else(|| self.function(&run.text, run.end()));
        let pieces = self.decorated(run, whole.is_some()).and_then(|decorated| match (decorated, whole) {
            (None, None) => self.split(run),
            (decorated, whole) => Ok(decorated.or_else(|| Some(vec![(whole?, run.end())]))),
        });
        self.entries = Entries::AsLastResort;
        pieces
    }

    /// The pieces of a run whose last name takes the scripts that follow. A run that `is_whole` is not split.
    fn decorated(&self, run: &Run, is_whole: bool) -> Result<Option<Vec<(Piece, usize)>>> {
        let with_superscript = self.names.has_superscripts() || self.locals.iter().any(|local| local.contains('^'));
        for decoration in self.decorations(run.end(), with_superscript) {
            let run = run.extended(&decoration.text, decoration.end);
            let pieces = match self.piece(&run.text) {
                Some(piece) => Some(vec![(piece, decoration.end)]),
                None if is_whole => None,
                None => self.split(&run)?.filter(|pieces| pieces[0].1 == decoration.end),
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
    fn before_reading(&self, run: &Run) -> Option<Vec<(Piece, usize)>> {
        let last = run.cuts[..run.cuts.len() - 1].iter().position(|cut| self.reading_at(cut.1).is_some())?;
        self.split(&Run { text: run.text[..run.cuts[last].0].into(), cuts: run.cuts[..=last].into() }).ok()?
    }

    /// What a run can be that is no name and no product: a new word, or `varepsilon` for `\varepsilon`.
    fn fallback(&self, run: &Run) -> Option<Vec<(Piece, usize)>> {
        let is_called = matches!(self.token(run.end()).kind, Tok::Open(b'(' | b'[' | b'{'));
        let piece = match &*without_fonts(&run.text) {
            "V" if is_called && self.token(self.at).font == BLACKBOARD => Piece::Function(Function::Variance),
            "O" if is_called => Piece::Word(NewWord::Remainder(Landau::Big)),
            "o" if is_called => Piece::Word(NewWord::Remainder(Landau::Little)),
            word if word.eq_ignore_ascii_case("lim") => Piece::Word(NewWord::Limit),
            word if word.eq_ignore_ascii_case("infinity") => Piece::Word(NewWord::Infinity),
            _ => {
                let name = &run.text;
                let plain = name.strip_prefix("var").unwrap_or(name);
                let is_variant =
                    |letter: &(&str, char)| letter.0.strip_prefix("var").is_some_and(|l| plain.starts_with(l));
                GREEK.iter().any(is_variant).then_some(())?;
                self.piece(plain).or_else(|| self.piece(&format!("var{plain}")))?
            }
        };
        Some(vec![(piece, run.end())])
    }

    /// Whether the run that starts there is a name, or a product of names.
    pub(super) fn is_readable_at(&self, at: usize) -> bool {
        self.run_at(at).is_ok_and(|run| self.piece(&run.text).is_some() || !matches!(self.split(&run), Ok(None)))
    }

    /// Whether a name starts with this letter, and goes on after it.
    pub(super) fn starts_longer_name(&self, at: usize) -> bool {
        let is_name = |text: &str| self.piece(text).is_some();
        self.run_at(at)
            .is_ok_and(|run| run.cuts.iter().any(|&(length, end)| end > at + 1 && is_name(&run.text[..length])))
    }

    /// The name that the run here starts with, the longest if there are several.
    pub(super) fn longest_piece(&mut self) -> Result<Piece> {
        let run = self.run()?;
        let piece = |text: &str| self.piece(text).or_else(|| self.index_piece(text));
        let found = run.cuts.iter().rev().find_map(|&(length, end)| Some((piece(&run.text[..length])?, end)));
        let found = found.or_else(|| self.first_pi(&run));
        let (piece, end) = found.ok_or_else(|| self.unknown(&run))?;
        self.at = end;
        Ok(piece)
    }
}
