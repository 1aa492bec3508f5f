//! A file that cannot be brought in.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadFile {
    CommandInPath,
    NoPath,
    Unreadable { path: String, cause: String },
    Circular { path: String },
    NoNotebook { cause: String },
}
