//! The expansion of an author's macros.

mod table;

pub(crate) use self::table::Macros;
pub(super) use self::table::{Group, Macro};
use super::lexer::command_at;
use super::token::{Gap, Tok, Token, argument_length, before_argument};
use super::vocabulary::{self, Command};
use super::{Lexer, Problem, Result, Sources, Span, limits};

impl Macros {
    /// What a macro's body gives takes the span of the call, so that errors point into the formula.
    pub(super) fn expand(&self, sources: &Sources, mut tokens: Vec<Token>) -> Result<Vec<Token>> {
        if self.is_empty() {
            return Ok(tokens);
        }
        tokens.reverse();
        let mut call = Call { sources, ahead: tokens, span: Span::default(), work: 0 };
        let mut expanded = Vec::new();
        while let Some(token) = call.ahead.pop() {
            let Tok::Command(start) = token.kind else {
                expanded.push(token);
                continue;
            };
            match self.get(command_at(sources, start)) {
                Some(Macro::Builtin(start)) => expanded.push(Token { kind: Tok::Command(start), ..token }),
                Some(meaning) => call.replace(token, meaning, &expanded)?,
                None => expanded.push(token),
            }
        }
        Ok(expanded)
    }
}

struct Call<'a> {
    sources: &'a Sources,
    /// The tokens still to read, the next one last.
    ahead: Vec<Token>,
    span: Span,
    work: usize,
}

impl Call<'_> {
    fn replace(&mut self, token: Token, meaning: Macro, behind: &[Token]) -> Result<()> {
        self.span = token.span;
        let (mut result, earlier) = (self.result(meaning)?, before_argument(behind).unwrap_or(behind));
        self.spend(1 + result.len() + (behind.len() - earlier.len()) / 64)?;
        if self.ends_in_fraction(behind) || self.ends_in_fraction(earlier) {
            // A fraction takes the macro whole, before it is expanded.
            result.insert(0, Token { kind: Tok::Open(b'{'), ..token });
            result.push(Token::new(Tok::Close(b'{'), token.span, Gap::None));
        }
        if let Some(first) = result.first_mut() {
            first.gap = token.gap.max(Gap::Edge);
        }
        if let Some(next) = self.ahead.last_mut() {
            next.gap = next.gap.max(Gap::Edge);
        }
        self.ahead.extend(result.into_iter().rev());
        Ok(())
    }

    fn ends_in_fraction(&self, tokens: &[Token]) -> bool {
        let Some(Token { kind: Tok::Command(start), .. }) = tokens.last() else { return false };
        vocabulary::command(command_at(self.sources, *start)) == Some(Command::Token(Tok::Fraction))
    }

    fn result(&mut self, meaning: Macro) -> Result<Vec<Token>> {
        match meaning {
            Macro::Plain { parameters, default, body } => {
                let mut arguments = Vec::new();
                if let Some(default) = default {
                    arguments.push(self.optional().map_or_else(|| self.body(default), Ok)?);
                }
                while arguments.len() < parameters {
                    arguments.push(self.argument()?);
                }
                self.substitute(body, &arguments)
            }
            Macro::Operator(body) => self.body(body),
            Macro::Delimiters(left, right) => {
                self.ahead.pop_if(|token| token.kind == Tok::Star);
                self.optional();
                Ok([self.body(left)?, self.argument()?, self.body(right)?].concat())
            }
            Macro::Doubtful => {
                Err(Problem::new(self.span, "it is ambiguous which definition of this macro holds here")
                    .hint("it was redefined inside braces, which may be a group or an argument; define it once more"))
            }
            Macro::Unsupported | Macro::Builtin(_) => Err(Problem::new(
                self.span,
                "this macro is defined with delimiters or switches, which are not understood",
            )
            .hint("define it with \\newcommand, or with parameters of the form #1#2")),
        }
    }

    fn substitute(&mut self, body: Span, arguments: &[Vec<Token>]) -> Result<Vec<Token>> {
        let (mut result, mut least_gap) = (Vec::<Token>::new(), Gap::None);
        for token in self.body(body)? {
            let start = result.len();
            let argument = if let Tok::Parameter(at) = token.kind { arguments.get(usize::from(at)) } else { None };
            self.spend(argument.map_or(0, Vec::len))?;
            result.extend(argument.map_or(&[token][..], Vec::as_slice));
            let edge = if argument.is_some() { Gap::Edge } else { Gap::None };
            if let Some(first) = result.get_mut(start) {
                first.gap = token.gap.max(least_gap).max(edge);
            }
            least_gap = edge;
        }
        Ok(result)
    }

    fn body(&mut self, body: Span) -> Result<Vec<Token>> {
        self.spend((body.end - body.start) as usize / 8)?;
        let tokens = Lexer::mathematics(self.sources, body);
        Ok(tokens.into_iter().map(|token| Token { span: self.span, ..token }).collect())
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > limits::MACRO_TOKENS {
            let limit = format!("{} tokens in one formula", limits::MACRO_TOKENS);
            return Err(Problem::limit(self.span, "this macro expands without end, or too far", limit));
        }
        Ok(())
    }

    fn argument(&mut self) -> Result<Vec<Token>> {
        let length = argument_length(self.ahead.iter().rev());
        let length = length.ok_or_else(|| Problem::new(self.span, "this macro lacks an argument"))?;
        self.spend(length)?;
        Ok(self.take(length))
    }

    fn optional(&mut self) -> Option<Vec<Token>> {
        self.ahead.last().filter(|token| token.kind == Tok::Open(b'['))?;
        let last = self.ahead.iter().rev().take(limits::RUN_LENGTH).position(|token| token.kind == Tok::Close(b'['))?;
        Some(self.take(last + 1))
    }

    /// The next tokens, without the brackets around more than one.
    fn take(&mut self, length: usize) -> Vec<Token> {
        let bracket = usize::from(length > 1);
        let taken = self.ahead.drain(self.ahead.len() - length..).rev();
        taken.skip(bracket).take(length - 2 * bracket).collect()
    }
}
