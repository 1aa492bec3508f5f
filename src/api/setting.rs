//! Declarations, and the reading of text in them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::files::{self, Disk};
use super::{Error, Manuscript, Statement};
use crate::model::{self, Scope};
use crate::syntax::Loader;

/// Gets the statements of a text, in order.
pub(crate) type Take<'a> = &'a mut dyn FnMut(Statement);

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

    pub(super) fn collected(stream: impl FnOnce(Take) -> Self) -> Self {
        let mut statements = Vec::new();
        let rest = stream(&mut |statement| statements.push(statement));
        Self { statements, ..rest }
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
        Document::collected(|take| self.stream(name, Ok(text.into()), take))
    }

    /// Reads a `.wick` file or a manuscript.
    pub fn read_file(&mut self, path: impl AsRef<Path>) -> Document {
        Document::collected(|take| self.stream_file(path.as_ref(), take))
    }

    /// Reads a stream, such as standard input, as if it were the file `name`.
    pub fn read_from(&mut self, name: &str, source: impl Read) -> Document {
        Document::collected(|take| self.stream_from(name, source, take))
    }

    pub(crate) fn stream_file(&mut self, path: &Path, take: Take) -> Document {
        self.stream(&path.display().to_string(), files::read_path(path), take)
    }

    pub(crate) fn stream_from(&mut self, name: &str, source: impl Read, take: Take) -> Document {
        self.stream(name, files::read_text(source, 0), take)
    }

    /// The statements go to `take` while the text is read, and the document has none.
    pub(crate) fn stream(&mut self, name: &str, text: io::Result<String>, take: Take) -> Document {
        match text {
            Ok(text) => {
                let disk = Disk::default();
                let document = self.stream_through(name, text, &disk, take);
                Document { included: disk.asked.into_inner(), ..document }
            }
            Err(cause) => {
                let error = Error::about(name, format!("cannot read {name}: {cause}"));
                Document { errors: vec![error], ..Document::default() }
            }
        }
    }

    pub(super) fn stream_through(&mut self, name: &str, text: String, loader: &dyn Loader, take: Take) -> Document {
        self.scope = self.scope.nested();
        Document::new(self.scope.stream(name, text, loader, &mut |statement| take(Statement::new(statement))))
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
