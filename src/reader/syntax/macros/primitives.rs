//! Commands that choose among their arguments, or take one apart, as no plain macro can.

use super::{ABSENT, Call};
use crate::syntax::problem::{Ambiguous, BadTex};
use crate::syntax::token::{Gap, Side, Tok, Token};
use crate::syntax::vocabulary::{self, Command};
use crate::syntax::{Problem, Result};

pub(super) const NAMES: &str = "IfNoValueTF IfNoValueT IfNoValueF IfValueTF IfValueT IfValueF \
    IfBooleanTF IfBooleanT IfBooleanF ifmmode @ket @braket";

impl Call<'_> {
    pub(super) fn primitive(&mut self, name: &str) -> Result<Vec<Token>> {
        match name {
            "ifmmode" => self.first_branch(),
            "@ket" => self.argument().and_then(|label| self.ket(&label)),
            "@braket" => self.braket(),
            _ => {
                let is_absent = matches!(self.argument()?[..], [Token { kind: ABSENT, .. }]);
                let holds = is_absent == name.starts_with("IfNoValue");
                let mut branch = |is_given: bool| if is_given { self.argument() } else { Ok(Vec::new()) };
                let (yes, no) = (branch(name.contains('T'))?, branch(name.ends_with('F'))?);
                Ok(if holds { yes } else { no })
            }
        }
    }

    /// What stands before the `\else` of a conditional that holds.
    fn first_branch(&mut self) -> Result<Vec<Token>> {
        let (mut branch, mut is_first) = (Vec::new(), true);
        while let Some(token) = self.ahead.pop() {
            self.spend(1)?;
            match self.name(&token) {
                "fi" => return Ok(branch),
                "else" => is_first = false,
                name if name.starts_with("if") => break,
                _ => branch.extend(Some(token).filter(|_| is_first)),
            }
        }
        Err(Problem::new(self.span, BadTex::Conditional))
    }

    fn ket(&self, label: &[Token]) -> Result<Vec<Token>> {
        if label.iter().all(|token| token.kind.is_digit() || token.kind.is_operator()) {
            return Err(Problem::new(self.span, BadTex::NamelessState));
        }
        Ok(self.bracketed(label))
    }

    /// `a|b` is `a' b`, and `a|M|b` is `a' M b`.
    fn braket(&mut self) -> Result<Vec<Token>> {
        let inner = self.argument()?;
        let bar = Tok::Bar(Side::Either);
        let is_bar =
            |token: &Token| token.kind == bar || vocabulary::command(self.name(token)) == Some(Command::Token(bar));
        let (left, middle, right) = match inner.split(is_bar).collect::<Vec<_>>()[..] {
            [left, right] => (left, Vec::new(), right),
            [left, middle, right] => (left, self.bracketed(middle), right),
            _ => {
                return Err(Problem::new(self.span, Ambiguous::MeanOrInnerProduct));
            }
        };
        let prime = Token::new(Tok::Prime, self.span, Gap::None);
        Ok(self.bracketed(&[self.ket(left)?, vec![prime], middle, self.ket(right)?].concat()))
    }

    fn bracketed(&self, inner: &[Token]) -> Vec<Token> {
        let bracket = |kind| [Token::new(kind, self.span, Gap::Edge)];
        [&bracket(Tok::Open(b'(')), inner, &bracket(Tok::Close(b'('))].concat()
    }
}
