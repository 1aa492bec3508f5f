//! The scripts of a name that are more than a plain subscript, as in `w_{t+1}` and `W^{(1)}`.

use std::ops::Range;

use itertools::Itertools;

use super::{family_key, key};
use crate::notation::{INDEX, SYMBOLS, split_superscript};
use crate::syntax::lexer::command_at;
use crate::syntax::token::{Gap, Side, Tok};
use crate::syntax::{Mark, Parser, Relation, limits, marks};

/// One way for a name to go on after its run of letters.
pub(in crate::syntax) struct Decoration {
    /// In ASCII, without spaces and redundant braces.
    pub text: String,
    /// The token after it.
    pub end: usize,
    /// What ends its superscript, as in `x^{(i)\top}`.
    pub mark: Option<Mark>,
}

fn is_plain(script: &str) -> bool {
    script.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !script.starts_with('_') && !script.ends_with('_')
}

/// The letters and numbers in the scripts of a name, each of which may be an index.
fn script_words(spelling: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |at: usize| spelling.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    let first = spelling.find(['_', '^']).map_or(spelling.len(), |mark| mark + 1);
    let starts = (first..spelling.len()).filter(move |&at| is_word(at) && !is_word(at - 1));
    starts.map(move |start| start..start + (start..).take_while(|&at| is_word(at)).count())
}

/// A way to take a name as a member of a family.
pub struct Membership<'s> {
    /// The name with `INDEX` in place of the index. Absent where that is all of a plain subscript.
    pub pattern: Option<String>,
    pub family: String,
    pub index: &'s str,
}

pub fn memberships(spelling: &str) -> impl Iterator<Item = Membership<'_>> {
    let plain = spelling.split_once('_').filter(|(stem, index)| is_plain(index) && !stem.contains('^'));
    let decorated =
        script_words(spelling).filter(move |word| plain.is_none_or(|plain| plain.1.len() > word.len())).map(|word| {
            let pattern = format!("{}{INDEX}{}", &spelling[..word.start], &spelling[word.end..]);
            Membership { family: family_key(&key(&pattern)), pattern: Some(pattern), index: &spelling[word] }
        });
    plain
        .map(|(stem, index)| Membership { pattern: None, family: family_key(stem), index })
        .into_iter()
        .chain(decorated)
}

/// The further ways, in which the index has a sign or a script of its own: `x_{t+1}`, `x^{(t-1)}`, `x_{J_{t+1}}`.
pub fn counted_memberships(spelling: &str) -> impl Iterator<Item = Membership<'_>> {
    let whole = spelling.split_once("_{").filter(|(stem, _)| !stem.contains(['_', '^']));
    let whole = whole.and_then(|(stem, rest)| Some((stem, rest.strip_suffix('}')?)));
    let whole = whole.filter(|_| split_superscript(spelling).1.is_none());
    let words = script_words(spelling).filter(|_| spelling.contains(['+', '-']));
    let is_joined = |left: &Range<usize>, right: &Range<usize>| matches!(&spelling[left.end..right.start], "+" | "-");
    let runs = words.coalesce(move |left, right| match is_joined(&left, &right) {
        true => Ok(left.start..right.end),
        false => Err((left, right)),
    });
    let decorated = runs.filter_map(move |run| {
        let start = run.start - usize::from(spelling[..run.start].ends_with('-'));
        let (before, index, after) = (&spelling[..start], &spelling[start..run.end], &spelling[run.end..]);
        (index.contains(['+', '-']) && whole.is_none_or(|whole| whole.1 != index)).then_some(())?;
        // A subscript of one letter has no braces.
        let pattern = match (before.strip_suffix("_{"), after.strip_prefix('}')) {
            (Some(before), Some(after)) => format!("{before}_{INDEX}{after}"),
            _ => format!("{before}{INDEX}{after}"),
        };
        Some(Membership { family: family_key(&key(&pattern)), pattern: Some(pattern), index })
    });
    whole
        .map(|(stem, index)| Membership { pattern: None, family: family_key(stem), index })
        .into_iter()
        .chain(decorated)
}

impl Membership<'_> {
    /// The spelling of another member.
    pub fn with_index(&self, index: &str) -> String {
        self.pattern.as_ref().map_or_else(|| format!("{}{index}", self.family), |pattern| pattern.replace(INDEX, index))
    }
}

/// The ways in which the scripts at this token can end a name, the longest first.
pub(in crate::syntax) fn decorations(parser: &Parser, at: usize, with_superscript: bool) -> Vec<Decoration> {
    let (lower, at) = match parser.token(at).kind {
        Tok::Underscore => {
            match script_tokens(parser, at + 1).and_then(|(inner, end)| Some((ascii(parser, inner)?, end))) {
                Some((text, end)) if is_plain(&text) => (format!("_{text}"), end),
                Some((text, end)) => (format!("_{{{text}}}"), end),
                None => return Vec::new(),
            }
        }
        _ => (String::new(), at),
    };
    let raised = if with_superscript || !lower.is_empty() { superscripts(parser, at) } else { Vec::new() };
    let decorations = raised.into_iter().filter_map(|(inner, end, mark)| {
        let text = match ascii(parser, inner)? {
            star if star == "*" && !lower.is_empty() && !lower.contains('{') => format!("{lower}_star"),
            raised => format!("{lower}^{{{raised}}}"),
        };
        Some(Decoration { text, end, mark })
    });
    let alone = (!lower.is_empty()).then(|| Decoration { text: lower.clone(), end: at, mark: None });
    decorations.chain(alone).collect()
}

/// Each with its tokens, the token after it, and a mark that follows them inside its braces.
fn superscripts(parser: &Parser, at: usize) -> Vec<(Range<usize>, usize, Option<Mark>)> {
    let primes = (at..).take(limits::NAME_LENGTH).take_while(|&at| parser.token(at).kind == Tok::Prime).count();
    let Some((inner, end)) = (parser.token(at).kind == Tok::Caret).then(|| script_tokens(parser, at + 1)).flatten()
    else {
        return (1..=primes).rev().map(|count| (at..at + count, at + count, None)).collect();
    };
    let first = parser.token(inner.start).kind;
    let shorter = match end > inner.end {
        _ if inner.len() == 1 => None,
        true => marks::mark_at(parser, inner.end - 1).map(|mark| (inner.start..inner.end - 1, end, Some(mark))),
        false => first.is_letter().then_some((inner.start..inner.start + 1, inner.start + 1, None)),
    };
    [(inner, end, None)].into_iter().chain(shorter).collect()
}

/// The tokens of the script that starts here, without its braces, and the token after it.
pub(in crate::syntax) fn script_tokens(parser: &Parser, at: usize) -> Option<(Range<usize>, usize)> {
    let joined = |from: usize, is_part: fn(Tok) -> bool| {
        let goes_on = |&next: &usize| parser.token(next).gap == Gap::None && is_part(parser.token(next).kind);
        from + (from..).take(limits::NAME_LENGTH).take_while(goes_on).count()
    };
    let end = match parser.token(at).kind {
        Tok::Open(bracket) => {
            let end = parser.end_of_group_within(at, limits::NAME_LENGTH)?;
            return Some(if bracket == b'{' { (at + 1..end - 1, end) } else { (at..end, end) })
                .filter(|s| !s.0.is_empty());
        }
        Tok::Digit(_) | Tok::Minus => {
            let end = joined(at + 1, Tok::is_digit);
            if parser.token(end).kind == Tok::Stop && joined(end + 1, Tok::is_digit) > end + 1 {
                joined(end + 1, Tok::is_digit)
            } else {
                end
            }
        }
        Tok::Letter(_) | Tok::Greek(_) => joined(at + 1, |kind| matches!(kind, Tok::Letter(_) | Tok::Accent(_))),
        Tok::End | Tok::Close(_) => return None,
        _ => at + 1,
    };
    Some((at..end, end))
}

/// Nothing if a token cannot be part of a name.
pub(in crate::syntax) fn ascii(parser: &Parser, tokens: Range<usize>) -> Option<String> {
    let (mut text, mut braces) = (String::new(), Vec::new());
    for kind in parser.tokens[tokens].iter().map(|token| token.kind) {
        match kind {
            Tok::Open(b'{') => braces.push(text.len()),
            Tok::Close(b'{') => {
                let start = braces.pop()?;
                if text[..start].ends_with(['_', '^']) && !is_plain(&text[start..]) {
                    text = format!("{}{{{}}}", &text[..start], &text[start..]);
                }
            }
            Tok::Command(name) => {
                text.push_str(SYMBOLS.iter().find(|&&symbol| symbol == command_at(parser.sources, name))?)
            }
            Tok::Function(function) => text.push_str(function.word()),
            kind if kind.is_in_name() => super::spell_letter(parser, kind, &mut text),
            kind => text.push_str(sign(kind)?),
        }
    }
    Some(text).filter(|text| !text.is_empty())
}

fn sign(kind: Tok) -> Option<&'static str> {
    Some(match kind {
        Tok::Open(b'(') => "(",
        Tok::Close(b'(') => ")",
        Tok::Open(b'[') => "[",
        Tok::Close(b'[') => "]",
        Tok::Plus => "+",
        Tok::Minus => "-",
        Tok::Star | Tok::Times => "*",
        Tok::Slash => "/",
        Tok::Comma => ",",
        Tok::Colon => ":",
        Tok::Stop => ".",
        Tok::Caret => "^",
        Tok::Underscore => "_",
        Tok::Prime => "'",
        Tok::Top => "T",
        Tok::Dagger => "dagger",
        Tok::Hadamard => "circ",
        Tok::Infinity => "infty",
        Tok::Stray('⊥') => "perp",
        Tok::Bar(Side::Either) => "|",
        Tok::Norm(Side::Either) | Tok::Bars(Side::Either) => "||",
        Tok::Arrow => "->",
        Tok::Relation(Relation::Equal) => "=",
        Tok::Relation(Relation::Less) => "<",
        Tok::Relation(Relation::AtMost) => "<=",
        Tok::Relation(Relation::AtLeast) => ">=",
        Tok::Relation(Relation::Greater) => ">",
        _ => return None,
    })
}
