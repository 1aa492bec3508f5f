//! A law, with its arguments.

use super::problem::{BadLaw, Hint, Wanted};
use super::token::{Gap, Tok};
use super::vocabulary::BLACKBOARD;
use super::{
    Expr, LawCall, LawName, NewName, Parser, Problem, Result, Term, averages, expression, names, statements, sums,
    words,
};
use crate::builtins::Marginal;
use crate::notation::GREEK;

/// As papers abbreviate them.
const SHORT_NAMES: [(&str, LawName); 5] = [
    ("N", LawName::Normal),
    ("W", LawName::Wishart),
    ("U", LawName::Independent(Marginal::Uniform)),
    ("Unif", LawName::Independent(Marginal::Uniform)),
    ("Bern", LawName::Independent(Marginal::Bernoulli)),
];

/// `variable` is the first name that has the law.
pub(super) fn law(parser: &mut Parser, variable: &NewName) -> Result<LawCall> {
    let start = parser.here();
    let mut law = LawCall {
        name: LawName::Independent(Marginal::ChiSquared),
        is_complex: false,
        arguments: Vec::new(),
        weight: None,
        span: start,
    };
    if matches!(parser.peek(), Tok::Greek(at) if GREEK[usize::from(at)].0 == "chi") {
        law.arguments = chi_squared(parser)?;
    } else {
        (law.name, law.is_complex) = match short_name(parser) {
            Some(found) => found,
            None => statements::listed(parser, &words::LAWS, Wanted::Law)?,
        };
        if law.name == LawName::Independent(Marginal::Uniform)
            && !averages::outermost(parser, parser.at, |kind| kind == Tok::Dots).is_empty()
        {
            law.name = LawName::UniformIndex;
        }
        if matches!(parser.peek(), Tok::Open(_)) {
            parser.bracketed(|parser| law_arguments(parser, &mut law, variable))?;
        }
    }
    law.span = parser.since(start);
    let fits = match (law.name, law.arguments.len()) {
        (LawName::Normal, count) => matches!(count, 0 | 2 | 3),
        (LawName::Wishart, count) => matches!(count, 1 | 2),
        (LawName::Noise, count) => count > 0,
        (LawName::Any, count) => count == 2,
        (LawName::Independent(marginal), count) => count == marginal.row().parameters.len(),
        (name, count) => count == usize::from(name.is_of_index()),
    };
    let usage = if law.is_complex { Hint::ComplexLaw } else { Hint::Law };
    if fits { Ok(law) } else { Err(Problem::new(law.span, BadLaw::ArgumentCount).hint(usage(law.name))) }
}

/// With whether it is complex, as `CN` and `N_{\mathbb{C}}` are.
fn short_name(parser: &mut Parser) -> Option<(LawName, bool)> {
    use Tok::{Caret, Close, Letter, Open, Underscore};
    // In `N_C`, a declared `C` would be the size.
    let is_field = |steps: usize, letter: u8| {
        parser.token(parser.at + steps).font == BLACKBOARD || !names::declares(parser, &char::from(letter).to_string())
    };
    let (letter, length) = match [0, 1, 2, 3, 4].map(|steps| parser.ahead(steps)) {
        [Letter(b'C' | b'c'), Letter(letter), next, ..] if !next.is_in_name() || parser.gap(2) == Gap::Space => {
            (letter, 2)
        }
        [Letter(letter), Underscore | Caret, Letter(c @ (b'C' | b'c')), ..] if is_field(2, c) => (letter, 3),
        [Letter(letter), Underscore | Caret, Open(b'{'), Letter(c @ (b'C' | b'c')), Close(b'{')] if is_field(3, c) => {
            (letter, 5)
        }
        _ => return SHORT_NAMES.into_iter().find(|short| parser.eat_word(short.0)).map(|short| (short.1, false)),
    };
    let name = match letter.to_ascii_uppercase() {
        b'N' => LawName::Normal,
        b'W' => LawName::Wishart,
        _ => return None,
    };
    parser.at += length;
    Some((name, true))
}

fn law_arguments(parser: &mut Parser, law: &mut LawCall, variable: &NewName) -> Result<()> {
    if !law.name.is_of_index() {
        law.arguments = if parser.peek().nesting() < 0 { Vec::new() } else { parser.list(expression::expression)? };
        return Ok(());
    }
    let usage =
        |problem: Box<Problem>| if problem.hint.is_some() { problem } else { problem.hint(Hint::Law(law.name)) };
    let [first, last] = sums::ends(parser).map_err(usage)?;
    if !matches!(first.term, Term::Integer(1)) {
        return Err(Problem::new(first.span, BadLaw::IndexStart));
    }
    if law.name == LawName::Weighted {
        parser.expect(Tok::Comma, Wanted::Text(",")).map_err(usage)?;
        let index = variable.key.clone();
        law.weight = Some((index.clone(), sums::under(parser, &[index], expression::expression)?));
    }
    law.arguments = vec![last];
    Ok(())
}

/// The degrees of freedom of `\chi^2_k` or `\chi^2(k)`.
fn chi_squared(parser: &mut Parser) -> Result<Vec<Expr>> {
    parser.at += 1;
    let lowered = if parser.eat(Tok::Underscore) { Some(expression::script(parser)?) } else { None };
    parser.expect(Tok::Caret, Wanted::Text("^2"))?;
    match expression::script(parser)? {
        Expr { term: Term::Integer(2), .. } => Ok(vec![lowered.map_or_else(|| expression::group(parser), Ok)?]),
        other => {
            Err(Problem::new(other.span, BadLaw::ArgumentCount)
                .hint(Hint::Law(LawName::Independent(Marginal::ChiSquared))))
        }
    }
}
