//! A law, with its arguments.

use super::problem::{BadLaw, Hint, Wanted};
use super::token::{Gap, Tok};
use super::vocabulary::BLACKBOARD;
use super::{Expr, LawCall, LawName, NewName, Parser, Problem, Result, Term, words};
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

impl Parser<'_> {
    /// `variable` is the first name that has the law.
    pub(super) fn law(&mut self, variable: &NewName) -> Result<LawCall> {
        let start = self.here();
        let mut law = LawCall {
            name: LawName::Independent(Marginal::ChiSquared),
            is_complex: false,
            arguments: Vec::new(),
            weight: None,
            span: start,
        };
        if matches!(self.peek(), Tok::Greek(at) if GREEK[usize::from(at)].0 == "chi") {
            law.arguments = self.chi_squared()?;
        } else {
            (law.name, law.is_complex) = match self.short_name() {
                Some(found) => found,
                None => self.listed(&words::LAWS, Wanted::Law)?,
            };
            if law.name == LawName::Independent(Marginal::Uniform)
                && !self.outermost(self.at, |kind| kind == Tok::Dots).is_empty()
            {
                law.name = LawName::UniformIndex;
            }
            if matches!(self.peek(), Tok::Open(_)) {
                self.bracketed(|parser| parser.law_arguments(&mut law, variable))?;
            }
        }
        law.span = self.since(start);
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
    fn short_name(&mut self) -> Option<(LawName, bool)> {
        use Tok::{Caret, Close, Letter, Open, Underscore};
        // In `N_C`, a declared `C` would be the size.
        let is_field = |steps: usize, letter: u8| {
            self.token(self.at + steps).font == BLACKBOARD || !self.declares(&char::from(letter).to_string())
        };
        let (letter, length) = match [0, 1, 2, 3, 4].map(|steps| self.ahead(steps)) {
            [Letter(b'C' | b'c'), Letter(letter), next, ..] if !next.is_in_name() || self.gap(2) == Gap::Space => {
                (letter, 2)
            }
            [Letter(letter), Underscore | Caret, Letter(c @ (b'C' | b'c')), ..] if is_field(2, c) => (letter, 3),
            [Letter(letter), Underscore | Caret, Open(b'{'), Letter(c @ (b'C' | b'c')), Close(b'{')]
                if is_field(3, c) =>
            {
                (letter, 5)
            }
            _ => return SHORT_NAMES.into_iter().find(|short| self.eat_word(short.0)).map(|short| (short.1, false)),
        };
        let name = match letter.to_ascii_uppercase() {
            b'N' => LawName::Normal,
            b'W' => LawName::Wishart,
            _ => return None,
        };
        self.at += length;
        Some((name, true))
    }

    fn law_arguments(&mut self, law: &mut LawCall, variable: &NewName) -> Result<()> {
        if !law.name.is_of_index() {
            law.arguments = if self.peek().nesting() < 0 { Vec::new() } else { self.list(Self::expression)? };
            return Ok(());
        }
        let usage =
            |problem: Box<Problem>| if problem.hint.is_some() { problem } else { problem.hint(Hint::Law(law.name)) };
        let [first, last] = self.ends().map_err(usage)?;
        if !matches!(first.term, Term::Integer(1)) {
            return Err(Problem::new(first.span, BadLaw::IndexStart));
        }
        if law.name == LawName::Weighted {
            self.expect(Tok::Comma, Wanted::Text(",")).map_err(usage)?;
            let index = variable.key.clone();
            law.weight = Some((index.clone(), self.under(&[index], Self::expression)?));
        }
        law.arguments = vec![last];
        Ok(())
    }

    /// The degrees of freedom of `\chi^2_k` or `\chi^2(k)`.
    fn chi_squared(&mut self) -> Result<Vec<Expr>> {
        self.at += 1;
        let lowered = if self.eat(Tok::Underscore) { Some(self.script()?) } else { None };
        self.expect(Tok::Caret, Wanted::Text("^2"))?;
        match self.script()? {
            Expr { term: Term::Integer(2), .. } => Ok(vec![lowered.map_or_else(|| self.group(), Ok)?]),
            other => Err(Problem::new(other.span, BadLaw::ArgumentCount)
                .hint(Hint::Law(LawName::Independent(Marginal::ChiSquared)))),
        }
    }
}
