//! The words and marks of complex numbers, among names that may be spelled like them.

use std::ops::Range;

use super::{Piece, Run, family_key, key, without_fonts};
use crate::syntax::problem::{Ambiguous, BadName, BadTex, Hint};
use crate::syntax::token::{BAR, COVERS_MORE, Tok, Token};
use crate::syntax::vocabulary::{FRAKTUR, UPRIGHT};
use crate::syntax::{Expr, Function, Mark, Parser, Problem, Result, Span, Term, averages, expression, words};

fn is_called(parser: &Parser, end: usize) -> bool {
    matches!(parser.token(end).kind, Tok::Open(b'(' | b'[' | b'{'))
}

/// The function that this word is, even if its letters are names. `end` is the token after it.
pub(super) fn unsplit_function(parser: &Parser, word: &str, end: usize) -> Option<Function> {
    // `RE[a]` has a mean in it.
    let function = words::find(words::COMPLEX_FUNCTIONS, word).filter(|_| word.len() > 2 || !word.ends_with('E'))?;
    let is_operator = word == function.word()
        && matches!(parser.token(end - 1).font, UPRIGHT | FRAKTUR)
        && parser.token(end).kind != Tok::Underscore;
    let is_meant = match parser.names.has_complex() {
        true => is_called(parser, end) || is_operator,
        // `p trace(A)` has one argument.
        false => {
            function == Function::PartialTrace
                && is_called(parser, end)
                && averages::outermost(parser, end, |kind| kind == Tok::Comma).len() > 1
        }
    };
    is_meant.then_some(function)
}

/// `ℜ` and `ℑ`, which elsewhere are `R` and `I` in a font.
pub(super) fn fraktur_part(parser: &Parser, run: &Run) -> Result<Option<Function>> {
    let Token { kind, font, span, .. } = parser.token(parser.at);
    let part = match kind {
        _ if font != FRAKTUR || run.end() > parser.at + 1 || !parser.names.has_complex() => return Ok(None),
        Tok::Letter(b'R') => Function::RealPart,
        Tok::Letter(b'I') => Function::ImaginaryPart,
        _ => return Ok(None),
    };
    if super::declares(parser, &run.text) {
        return Err(Problem::new(span, Ambiguous::PartOrNames));
    }
    Ok(Some(part))
}

/// What a run can be that is nothing else: a function, or the imaginary unit. That may start a run, as in `iA`,
/// but `pi` and `xi` are no products with it.
pub(super) fn complex_word(parser: &mut Parser, run: &Run) -> Option<Vec<(Piece, usize)>> {
    let (start, first) = (parser.at, parser.token(parser.at));
    let function = words::find(words::COMPLEX_FUNCTIONS, &without_fonts(&run.text));
    if let Some(function) = function.filter(|function| is_called(parser, run.end()) || function.word() == run.text) {
        return Some(vec![(Piece::Function(function), run.end())]);
    }
    let is_unit = matches!((first.kind, first.font), (Tok::Letter(b'i'), 0 | UPRIGHT) | (Tok::Letter(b'j'), UPRIGHT));
    if !is_unit
        || !parser.names.has_complex()
        || run.cuts[0].1 > start + 1
        || parser.token(start + 1).kind == Tok::Underscore
    {
        return None;
    }
    parser.at += 1;
    let is_product = parser.at == run.end() || (!parser.at_clause() && super::next_piece(parser).is_ok());
    (parser.at, parser.pieces) = (start, Vec::new());
    is_product.then(|| vec![(Piece::ImaginaryUnit { is_plain: first.font == 0 }, start + 1)])
}

/// `\imath`
pub(in crate::syntax) fn dotless_unit(parser: &mut Parser) -> Result<Expr> {
    let start = parser.here();
    if !parser.names.has_complex() {
        let cause = BadName::Undeclared { name: parser.sources.excerpt(start) };
        return Err(Problem::new(start, cause).hint(Hint::ImaginaryUnit));
    }
    parser.at += 1;
    Ok(parser.expr(start, Term::ImaginaryUnit { is_plain: false }))
}

/// The bars on the name with these tokens, if they conjugate.
pub(super) fn bars(parser: &Parser, name: Range<usize>) -> impl Iterator<Item = Token> {
    let tokens = parser.tokens[name].iter().copied();
    tokens
        .take_while(|token| parser.notation.bar_is_conjugate && token.kind.is_in_name())
        .filter(|token| token.kind == BAR)
}

/// The piece that has just been read from the token `first` on, conjugated by each bar on it.
pub(in crate::syntax) fn with_bars(parser: &mut Parser, piece: Piece, first: usize, start: Span) -> Result<Expr> {
    let tokens = first..parser.at;
    if let Piece::Name(key) | Piece::Member(key, _) = &piece {
        check_star(parser, key, first)?;
    }
    let name = expression::named(parser, piece, start)?;
    bars(parser, tokens).collect::<Vec<_>>().into_iter().try_fold(name, |name, bar| {
        let (mark, span) =
            if bar.font == COVERS_MORE { (Mark::WideBar, bar.span) } else { (Mark::Conjugate, name.span) };
        parser.deepen().map(|()| Expr::new(Term::Marked(Box::new(name), mark), span))
    })
}

/// What follows the bar over a formula.
pub(in crate::syntax) fn overline(parser: &mut Parser, start: Span) -> Result<Expr> {
    if !parser.notation.bar_is_conjugate {
        let problem = Problem::new(start, BadTex::AccentOnFormula);
        return Err(if parser.names.has_complex() { problem.hint(Hint::Bar) } else { problem });
    }
    expression::group(parser).map(|inner| parser.expr(start, Term::Marked(Box::new(inner), Mark::Conjugate)))
}

/// Whether the name is complex, or is an entry or a member of what is.
fn is_of_complex(parser: &Parser, spelling: &str) -> bool {
    let stem = spelling.split('_').next().unwrap_or_default();
    [key(spelling), stem.into(), family_key(stem)].iter().any(|key| parser.names.is_complex(key))
}

/// `A^*`, just read from the token `first` on, is no name beside a complex `A` unless a convention says so.
pub(super) fn check_star(parser: &Parser, spelling: &str, first: usize) -> Result<()> {
    if parser.notation.star.is_none()
        && spelling.strip_suffix("_star").is_some_and(|base| is_of_complex(parser, base))
        && parser.tokens[first..parser.at].iter().any(|token| token.kind == Tok::Caret)
    {
        return Err(Problem::new(parser.since(parser.token(first).span), Ambiguous::Star));
    }
    Ok(())
}

/// For a name that is not declared.
pub(super) fn hint_for_complex(parser: &Parser, spelling: &str) -> Option<Hint> {
    match spelling {
        _ if !parser.names.has_complex() => None,
        "j" if parser.indices.iter().all(|index| index != "j") => Some(Hint::ImaginaryUnit),
        _ if spelling.ends_with("_star") && parser.notation.star.is_none() => Some(Hint::Star),
        _ => (spelling.contains("bar") && is_of_complex(parser, &spelling.replacen("bar", "", 1))).then_some(Hint::Bar),
    }
}
