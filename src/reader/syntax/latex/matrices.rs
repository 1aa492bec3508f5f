//! The environments that set a matrix.

use super::Reader;
use crate::syntax::token::{MATRIX, Tok};
use crate::syntax::vocabulary::lists;
use crate::syntax::{Result, Span};

const WITH_BRACKETS: &str = "pmatrix bmatrix psmallmatrix bsmallmatrix";
/// Outside round or square brackets, these may set cases or an alignment.
const WITHOUT_BRACKETS: &str = "matrix smallmatrix array";

impl Reader<'_> {
    /// Reads the `\begin` or `\end` of this environment if it is that of a matrix, and tells whether it was.
    pub(super) fn matrix(&mut self, name: &str, begins: bool, span: Span) -> Result<bool> {
        let is_enclosed = !begins || matches!(self.output.last().map(|last| last.kind), Some(Tok::Open(b'(' | b'[')));
        let is_matrix = lists(WITH_BRACKETS, name) || (is_enclosed && lists(WITHOUT_BRACKETS, name));
        if !is_matrix {
            return Ok(false);
        } else if begins {
            if name == "array" {
                self.argument(span)?;
            }
            self.matrices += 1;
            return self.emit(Tok::Open(MATRIX), span).map(|()| true);
        } else if self.matrices == 0 {
            return Ok(false);
        }
        self.matrices -= 1;
        match self.output.last_mut() {
            // The last row may end like the others.
            Some(last) if last.kind == Tok::NextRow => {
                (last.kind, last.span) = (Tok::Close(MATRIX), span);
                self.depth -= 1;
            }
            _ => self.emit(Tok::Close(MATRIX), span)?,
        }
        Ok(true)
    }
}
