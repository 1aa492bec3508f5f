//! Declarations, and the reading of text in them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::files::{self, Disk};
use super::{Error, Manuscript, Statement};
use crate::model::{self, Scope};
use crate::syntax::{Format, Loader};

/// The declarations, `let`s and `assume`s in force. Each reading adds to them, and may redeclare an earlier one's.
///
/// ```
/// use wickcheck::{Options, Setting, Verdict};
///
/// let mut setting = Setting::new();
/// assert!(setting.read("model", "dim d; random u[d] ~ Normal").errors.is_empty());
/// let statement = setting.expression("Var[u' u] = 2 d")?;
/// assert_eq!(statement.judge(&Options::default()).verdict(), Verdict::Proved);
/// # Ok::<(), wickcheck::Error>(())
/// ```
#[derive(Clone)]
pub struct Setting {
    scope: Scope,
}

/// What was found in one text. A wrong statement is among the errors, and does not stop the others.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The statements to judge, in order.
    pub statements: Vec<Statement>,
    /// What could not be read.
    pub errors: Vec<Error>,
    /// In a manuscript, the displayed formulas that no statement takes.
    pub unchecked_displays: usize,
    /// The manuscript that was read, or those from which a referee's file takes displays.
    #[doc(hidden)]
    pub manuscripts: Vec<Manuscript>,
    /// The files that `use` and `\input` asked for.
    pub included: Vec<PathBuf>,
}

impl Document {
    pub(super) fn new(document: model::Document) -> Self {
        Self {
            statements: document.statements.into_iter().map(Statement::new).collect(),
            errors: document.errors.into_iter().map(Error::new).collect(),
            unchecked_displays: document.unchecked_displays,
            manuscripts: document.manuscripts.into_iter().map(Manuscript::new).collect(),
            included: Vec::new(),
        }
    }
}

impl Default for Setting {
    fn default() -> Self {
        Self::new()
    }
}

impl Setting {
    /// A setting in which nothing is declared.
    pub fn new() -> Self {
        Self { scope: Scope::new() }
    }

    /// The setting of one-liners:
    ///
    /// ```text
    /// dim n, N; matrix A[n,n], C[n,n]; matrix B[n,n] symmetric; vector b[n], c[n]
    /// random x[n], X[n,N] ~ Normal; let Q = X X'
    /// ```
    pub fn standard() -> Self {
        Self { scope: Scope::standard() }
    }

    /// Reads text. The extension of `name` tells whether it is a manuscript, and paths in it are relative to `name`.
    pub fn read(&mut self, name: &str, text: &str) -> Document {
        let disk = Disk::default();
        let document = self.read_through(name, text, &disk);
        Document { included: disk.asked.into_inner(), ..document }
    }

    pub(super) fn read_through(&mut self, name: &str, text: &str, loader: &dyn Loader) -> Document {
        self.scope = self.scope.nested();
        Document::new(self.scope.read(name, text, Format::of(name), loader))
    }

    /// Reads a `.wick` file or a manuscript.
    pub fn read_file(&mut self, path: impl AsRef<Path>) -> Document {
        self.read_loaded(&path.as_ref().display().to_string(), files::read_path(path.as_ref()))
    }

    /// Reads a stream, such as standard input, as if it were the file `name`.
    pub fn read_from(&mut self, name: &str, source: impl Read) -> Document {
        self.read_loaded(name, files::read_text(source))
    }

    pub(super) fn read_loaded(&mut self, name: &str, text: io::Result<String>) -> Document {
        match text {
            Ok(text) => self.read(name, &text),
            Err(cause) => {
                let error = Error::about(name, format!("cannot read {name}: {cause}"));
                Document { errors: vec![error], ..Document::default() }
            }
        }
    }

    /// Reads a formula with no keyword, and its clauses if it has any.
    /// An expression is a `derive`, an equation a `claim`, and an inequality a `test`.
    ///
    /// # Errors
    ///
    /// If the formula cannot be read.
    pub fn expression(&self, text: &str) -> Result<Statement, Error> {
        self.scope.expression("<expression>", text).map(Statement::new).map_err(Error::new)
    }

    /// The declared names, in their ASCII spelling.
    pub fn names(&self) -> Vec<String> {
        self.scope.names()
    }
}
