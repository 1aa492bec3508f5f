//! `read "tokens" as formula`: a run of tokens that stands for a formula.

use super::lexer::command_at;
use super::problem::{Ambiguous, Hint, Limit, Malformed, Wanted};
use super::token::{Gap, Tok, Token};
use super::vocabulary::{FONTS, lists};
use super::{Expr, Lexer, Macros, Notation, Parser, Problem, Result, Sources, expression, limits, names, spell};

#[derive(Debug)]
pub struct Reading {
    pattern: Vec<Token>,
    formula: Vec<Token>,
    notation: Notation,
}

/// Whether two tokens are printed alike.
pub(super) fn look_alike(sources: &Sources, a: &Token, b: &Token) -> bool {
    match (a.kind, b.kind) {
        (Tok::Command(a), Tok::Command(b)) => command_at(sources, a) == command_at(sources, b),
        (kind, other) => kind == other && (!kind.is_letter() || a.font == b.font),
    }
}

/// The next token or accented letter without the braces that may stand around it, and the tokens after that.
fn next_symbol(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    let length =
        |from: usize| 1 + usize::from(matches!(tokens.get(from + 1), Some(Token { kind: Tok::Accent(_), .. })));
    if tokens.first()?.kind == Tok::Open(b'{')
        && tokens.get(1 + length(1)).is_some_and(|end| end.kind == Tok::Close(b'{'))
    {
        return Some((&tokens[1..=length(1)], &tokens[length(1) + 2..]));
    }
    Some(tokens.split_at(length(0)))
}

impl Reading {
    fn is_sum(&self) -> bool {
        let mut depth = 0;
        self.pattern.windows(2).any(|pair| {
            depth += pair[0].kind.nesting();
            depth == 0
                && matches!(pair[1].kind, Tok::Plus | Tok::Minus)
                && !matches!(pair[0].kind, Tok::Caret | Tok::Underscore)
        })
    }

    /// How many of the tokens it takes, if they start with its pattern.
    fn length_in(&self, sources: &Sources, tokens: &[Token]) -> Option<usize> {
        let (mut pattern, mut rest) = (&self.pattern[..], tokens);
        while let Some((wanted, later)) = next_symbol(pattern) {
            let (found, after) = next_symbol(rest)?;
            (wanted.len() == found.len() && wanted.iter().zip(found).all(|(a, b)| look_alike(sources, a, b)))
                .then_some(())?;
            (pattern, rest) = (later, after);
        }
        let length = tokens.len() - rest.len();
        let cuts_number = tokens[length - 1].kind.is_digit()
            && matches!(rest, [next, ..] | [Token { kind: Tok::Stop, .. }, next, ..] if next.kind.is_digit() && next.gap == Gap::None);
        (!cuts_number).then_some(length)
    }
}

impl<'a> Parser<'a> {
    /// What follows the word `read`.
    pub fn reading(&mut self, macros: &Macros) -> Result<Reading> {
        let (usage, quoted) = (Hint::Read, self.here());
        self.expect(Tok::Quoted, Wanted::QuotedFormula).map_err(|problem| problem.hint(usage.clone()))?;
        if !self.eat_word("as") {
            return Err(self.expected(Wanted::Text("as")).hint(usage));
        }
        let text = self.sources.text(quoted);
        let [first, last] =
            [text.chars().next(), text.chars().next_back()].map(|quote| quote.map_or(0, char::len_utf8));
        let inner = Lexer::mathematics(self.sources, quoted.part(first..text.len() - last));
        let pattern = spell(self.sources, macros, inner)?;
        if pattern.len() > limits::RUN_LENGTH || self.notation.readings >= limits::READINGS {
            return Err(Problem::new(quoted, Limit::Readings));
        }
        let is_balanced =
            pattern.iter().try_fold(0, |depth, token| Some(depth + token.kind.nesting()).filter(|&d| d >= 0));
        let cannot_start =
            |kind: Tok| kind.is_operator() || matches!(kind, Tok::Caret | Tok::Underscore | Tok::Prime | Tok::Comma);
        if is_balanced != Some(0) || pattern.first().is_none_or(|first| cannot_start(first.kind)) {
            return Err(Problem::new(quoted, Malformed::ReadPattern));
        }
        let formula = self.tokens[self.at..].to_vec();
        match self.whole_expression() {
            Err(problem) if !problem.cause.depends_on_scope() => Err(problem),
            _ => Ok(Reading { pattern, formula, notation: self.notation }),
        }
    }
}

/// Whether a pattern has several factors. A word, such as `\mathrm{df}`, and a call are one.
fn is_product(parser: &Parser, pattern: &[Token]) -> bool {
    use super::Function::*;
    let is_symbol = |token: Token| match token.kind {
        Tok::Letter(letter) => {
            let is_of_word = token.font != 0 && !lists("mathbf boldsymbol vec", FONTS[usize::from(token.font)]);
            !is_of_word && names::declares(parser, &char::from(letter).to_string())
        }
        _ => true,
    };
    let (mut depth, mut before, mut last) = (0, Tok::End, None::<Token>);
    pattern.iter().any(|&token| {
        let is_outer = depth == 0 && !matches!(before, Tok::Caret | Tok::Underscore);
        (depth, before) = (depth + token.kind.nesting(), token.kind);
        let starts = match token.kind {
            // `\nabla L` and `\det A` are each one thing.
            Tok::Function(Gradient | LogDeterminant) => false,
            Tok::Function(Builtin(function)) => function.row().is_reserved,
            Tok::Function(function) => !function.is_extremum(),
            kind => matches!(kind, Tok::Open(_) | Tok::Digit(_)) || kind.is_letter(),
        };
        if !is_outer || !starts {
            return is_outer && matches!(token.kind, Tok::Times | Tok::Slash);
        }
        last.replace(token).is_some_and(|last| match (last.kind, token.kind) {
            (Tok::Letter(_), Tok::Letter(_)) if last.font == token.font => {
                (is_symbol(last) && is_symbol(token)) || (token.gap == Gap::Space && token.font == 0)
            }
            (Tok::Letter(_), Tok::Open(_)) => is_symbol(last),
            (_, kind) => kind.is_letter() || (last.kind == Tok::Open(b'(') && kind == last.kind),
        })
    })
}

/// The longest reading that starts at this token, and the token after it. Of two alike, the later one.
pub(super) fn reading_at<'a>(parser: &Parser<'a>, at: usize) -> Option<(&'a Reading, usize)> {
    let (readings, tokens) = (&parser.names.readings()[..parser.notation.readings], parser.tokens.get(at..)?);
    let ends =
        readings.iter().filter_map(|reading| Some((&**reading, at + reading.length_in(parser.sources, tokens)?)));
    ends.max_by_key(|found| found.1)
}

/// Takes the reading that starts here, unless the name that `piece` finds is longer.
pub(super) fn take_reading<'a, T>(
    parser: &mut Parser<'a>,
    piece: fn(&mut Parser<'a>) -> Result<T>,
) -> Result<Option<Expr>> {
    let Some((reading, end)) = reading_at(parser, parser.at) else { return Ok(None) };
    let (first, start, pieces) = (parser.at, parser.here(), parser.pieces.clone());
    let name_is_longer = parser.peek().is_letter() && piece(parser).is_ok() && parser.at > end;
    if name_is_longer {
        (parser.at, parser.pieces) = (first, pieces);
        return Ok(None);
    }
    parser.read_tokens += reading.formula.len();
    if parser.read_tokens > limits::MACRO_TOKENS {
        return Err(Problem::new(start, Limit::ReadTokens));
    }
    (parser.at, parser.pieces) = (end, Vec::new());
    // The `s + t` of `2 s + t` or of `s + t^2` is no sum.
    let binds = |kind: Tok| matches!(kind, Tok::Times | Tok::Star | Tok::Slash | Tok::Caret | Tok::Underscore);
    let is_factor =
        binds(parser.peek()) || matches!(parser.peek(), Tok::Prime | Tok::Top) || expression::at_factor(parser);
    let starts_term = first == parser.first_term || (first > 0 && parser.token(first - 1).kind == Tok::Plus);
    if reading.is_sum() && (is_factor || !starts_term) {
        return Err(Problem::new(parser.since(start), Ambiguous::PartOfSum));
    }
    // The mark of `A C^T`, and the `/` of `1/s t`, take one factor.
    let is_marked = matches!(parser.peek(), Tok::Caret | Tok::Underscore | Tok::Prime | Tok::Top | Tok::Dagger);
    let is_taken = first > 0 && matches!(parser.token(first - 1).kind, Tok::Slash | Tok::Caret | Tok::Root);
    if (is_marked || is_taken) && is_product(parser, &reading.pattern) {
        return Err(Problem::new(parser.since(start), Ambiguous::PartOfProduct));
    }
    let formula = parser.nested(|parser| parser.part(&reading.formula, reading.notation))?;
    Ok(Some(expression::closed(parser, start, formula)))
}
