//! What is set over or under an arrow or an operator becomes its script: `\xrightarrow{a}` is `\to^{a}`.

use super::{Reader, translate};
use crate::syntax::problem::Limit;
use crate::syntax::token::{Tok, Token};
use crate::syntax::{Problem, Result, Span, limits};

impl Reader<'_> {
    pub(super) fn long_arrow(&mut self, span: Span) -> Result<()> {
        let (below, above) = (self.option(), self.argument(span)?);
        self.emit(Tok::Arrow, span)?;
        self.script(Tok::Caret, below, span)?;
        self.script(Tok::Caret, above, span)
    }

    pub(super) fn script(&mut self, mark: Tok, script: &[Token], span: Span) -> Result<()> {
        if script.len() > limits::NAME_LENGTH {
            return Err(Problem::new(span, Limit::Stacked));
        }
        let script = translate(self.sources, script.to_vec())?;
        if !script.is_empty() {
            self.push(mark, span);
            self.push(Tok::Open(b'{'), span);
            self.output.extend(script);
            self.push(Tok::Close(b'{'), span);
        }
        Ok(())
    }
}
