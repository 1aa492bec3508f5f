//! Statements from text, for the tests of the exact side and of the verdicts.

use crate::model::{Scope, Statement};
use crate::syntax::{Format, Loader};

struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str, path: &str) -> Result<(String, String), String> {
        Err(format!("no file {path}"))
    }
}

/// Read in the default setting, whose names may be redeclared.
pub(crate) fn statements(text: &str) -> Vec<Statement> {
    let document = Scope::standard().nested().read("test", text, Format::Wick, &NoFiles);
    assert_eq!(document.errors, [], "{text}");
    document.statements
}

pub(crate) fn statement(text: &str) -> Statement {
    statements(text).remove(0)
}
