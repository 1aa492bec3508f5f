//! The words for `BadFile`.

use super::{Words, say};
use crate::syntax::problem::BadFile;

pub(super) fn words(kind: &BadFile) -> Words {
    match kind {
        BadFile::CommandInPath => say("this path has a command in it that is not understood"),
        BadFile::NoPath => say("`use` needs a path in quotes"),
        BadFile::Unreadable { path, cause } => say(format!("cannot read `{path}`: {cause}")),
        BadFile::Circular { path } => say(format!("`{path}` is already being read: the files bring each other in"))
            .hint("move what they share into a file of its own"),
        BadFile::NoNotebook { cause } => say(format!("this is no notebook: {cause}")),
    }
}
