//! Reading for an editor, whose files may be unsaved, and which asks what stands where.

use std::io;
use std::path::Path;

use super::{Document, files};
use crate::model::{Outline, Scope};
use crate::syntax::{Format, Loader};

pub(crate) fn read_outlined(name: &str, text: &str, format: Format, loader: &dyn Loader) -> (Document, Outline) {
    let (document, outline) = Scope::new().nested().read_outlined(name, text, format, loader);
    (Document::new(document), outline)
}

/// A pipe or a device could keep the editor waiting, or be its own line to the server.
pub(crate) fn read_regular_file(path: &Path) -> io::Result<String> {
    if path.metadata()?.is_file() { files::read_path(path) } else { Err(io::Error::other("it is no regular file")) }
}
