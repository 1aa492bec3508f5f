//! TeX's groups, at whose end a macro gets its earlier meaning back.

use crate::syntax::Macros;
use crate::syntax::macros::Macro;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opener {
    Brace,
    /// The braces of `\AtBeginDocument{...}` are no group.
    Argument,
    Environment,
}

impl Opener {
    pub fn of_brace(before: &str) -> Self {
        let touches = before.ends_with(|c: char| c.is_ascii_alphabetic() || "}]*".contains(c));
        if touches { Self::Argument } else { Self::Brace }
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// Each with the length of `earlier` at its start.
    open: Vec<(Opener, usize)>,
    earlier: Vec<(String, Option<Macro>)>,
    /// The next definition outlasts its group.
    pub is_global: bool,
}

impl Groups {
    pub fn open(&mut self, opener: Opener) {
        self.open.push((opener, self.earlier.len()));
    }

    /// A closing mark that does not fit is passed over.
    pub fn close(&mut self, opener: Opener, macros: &mut Macros) {
        let fits = |own: &mut (Opener, usize)| (own.0 == Opener::Environment) == (opener == Opener::Environment);
        if let Some((Opener::Brace | Opener::Environment, start)) = self.open.pop_if(fits) {
            self.earlier.drain(start..).rev().for_each(|(name, meaning)| macros.restore(&name, meaning));
        }
    }

    pub fn define(&mut self, name: &str, meaning: Macro, macros: &mut Macros) {
        if !self.is_global && !self.open.is_empty() {
            self.earlier.push((name.into(), macros.get(name)));
        }
        macros.define(name, meaning);
    }
}
