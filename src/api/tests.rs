//! Text goes in, and its reading or its error comes out.

mod calculus;
mod chains;
mod complex;
mod displays;
mod entries;
mod errors;
mod files;
mod fuzz;
mod graph;
mod laws;
mod limits;
mod manuscripts;
mod notation;
mod print;
mod round_trip;
mod spellings;
mod steps;

use super::Error;
use crate::model::{Document, Scope, Statement};
use crate::syntax::{Diagnostic, Format, Loader};

const SETTING: &str = "
dim n, N, m
scalar eta, sigma, s
scalar lambda positive
vector b[n], c[n], theta_star[n], u[m]
matrix A[n, n], B[n, n], W_1[m, n]
matrix S[n, n], Sigma[n, n] positive
random x[n], X[n, N], z, xhat[n] ~ Normal
random x_i[n] ~ Normal for i in 1..N
random q1[n], q2[n] ~ Orthonormal
let Q = X X'";

/// Files by name. A path is its own name.
struct FilesInMemory<'a>(&'a [(&'a str, &'a str)]);

impl Loader for FilesInMemory<'_> {
    fn load(&self, _: &str, path: &str) -> Result<(String, String), String> {
        let file = self.0.iter().find(|file| file.0 == path).ok_or("no such file")?;
        Ok((file.0.into(), file.1.into()))
    }
}

fn setting() -> Scope {
    let mut scope = Scope::new();
    assert_eq!(scope.read("setting", SETTING, Format::Wick, &FilesInMemory(&[])).errors, []);
    scope.nested()
}

fn read_as(text: &str, format: Format) -> Document {
    setting().read("test", text, format, &FilesInMemory(&[]))
}

fn read(text: &str) -> Document {
    read_as(text, Format::Wick)
}

/// The last statement of a text that has no error.
#[track_caller]
fn statement(text: &str) -> Statement {
    let mut document = read(text);
    assert_eq!(document.errors, [], "in {text}");
    document.statements.pop().expect("a statement")
}

#[track_caller]
fn reading(formula: &str) -> String {
    setting().expression("test", formula).unwrap_or_else(|error| panic!("{formula}: {error:?}")).reading()
}

fn readings(document: &Document) -> Vec<String> {
    document.statements.iter().map(Statement::reading).collect()
}

trait Worded {
    fn message(&self) -> String;
    fn hint(&self) -> Option<String>;
}

impl Worded for Diagnostic {
    fn message(&self) -> String {
        Error::new(self.clone()).message().into()
    }

    fn hint(&self) -> Option<String> {
        Error::new(self.clone()).hint().map(Into::into)
    }
}

fn marked(error: &Diagnostic) -> &str {
    &error.source_line[error.marked.clone()]
}

/// The rows of a table whose columns are parted by ` ==> `.
fn table<const COLUMNS: usize>(text: &str) -> impl Iterator<Item = [&str; COLUMNS]> {
    let rows = text.lines().map(str::trim).filter(|row| !row.is_empty());
    rows.map(|row| row.split(" ==> ").collect::<Vec<_>>().try_into().unwrap_or_else(|_| panic!("columns of {row}")))
}
