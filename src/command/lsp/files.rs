//! The files as the editor has them: an open buffer hides the disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use lsp_types::{TextDocumentItem, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::text::Text;
use crate::api::read_regular_file;
use crate::syntax::{Format, Loader};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<Text>,
    pub format: Format,
}

impl Buffer {
    /// The editor's language counts where the name does not tell of a manuscript.
    pub fn new(TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) -> Self {
        let format = match (Format::of(&path_of(&uri).to_string_lossy()), language_id.as_str()) {
            (Format::Wick, "tex" | "latex" | "plaintex") => Format::Tex,
            (Format::Wick, "markdown") => Format::Markdown,
            (format, _) => format,
        };
        Self { uri, version, text: Arc::new(Text::new(text)), format }
    }
}

/// By the paths of their addresses.
#[derive(Default)]
pub struct Buffers(pub BTreeMap<PathBuf, Buffer>);

/// Tells one state of a file from another.
enum Stamp {
    Open(Arc<Text>),
    Saved(SystemTime, u64, PathBuf),
    Missing,
}

impl PartialEq for Stamp {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Open(text), Self::Open(other)) => Arc::ptr_eq(text, other),
            (Self::Saved(time, length, path), Self::Saved(a, b, c)) => (time, length, path) == (a, b, c),
            (Self::Missing, Self::Missing) => true,
            _ => false,
        }
    }
}

impl Buffers {
    /// The buffer of a file, by whatever path.
    pub fn find(&self, path: &Path) -> Option<&Buffer> {
        self.0.get(path).or_else(|| {
            let file = identity(path);
            self.0.iter().find(|open| identity(open.0) == file).map(|open| open.1)
        })
    }

    fn stamp(&self, path: &Path) -> Stamp {
        let saved = || path.metadata().and_then(|data| Ok(Stamp::Saved(data.modified()?, data.len(), identity(path))));
        self.find(path).map_or_else(|| saved().unwrap_or(Stamp::Missing), |open| Stamp::Open(open.text.clone()))
    }
}

/// A file as one reading saw it.
pub struct File {
    pub identity: PathBuf,
    pub uri: Uri,
    pub text: Arc<Text>,
}

/// The files of one reading by the reader's names for them, and the state of each path that it asked for.
#[derive(Default)]
pub struct Snapshot {
    pub files: BTreeMap<String, File>,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Snapshot {
    pub fn is_current(&self, buffers: &Buffers) -> bool {
        self.stamps.iter().all(|(path, stamp)| buffers.stamp(path) == *stamp)
    }
}

/// Takes a snapshot of whatever the reader asks for.
pub struct Fetcher<'a> {
    pub buffers: &'a Buffers,
    pub snapshot: RefCell<Snapshot>,
}

impl Fetcher<'_> {
    /// A file is stamped before it is read, so that no save is missed.
    pub fn fetch(&self, path: &Path, name: &str) -> io::Result<Arc<Text>> {
        let snapshot = &mut *self.snapshot.borrow_mut();
        snapshot.stamps.entry(path.to_owned()).or_insert_with(|| self.buffers.stamp(path));
        let identity = identity(path);
        let (uri, text) = match self.buffers.find(path) {
            Some(open) => (open.uri.clone(), open.text.clone()),
            None => (uri_of(&identity)?, Arc::new(Text::new(read_regular_file(path)?))),
        };
        Ok(snapshot.files.entry(name.to_owned()).or_insert(File { identity, uri, text }).text.clone())
    }
}

impl Loader for Fetcher<'_> {
    fn load(&self, from_file: &str, path: &str) -> Result<(String, String), String> {
        let path = Path::new(from_file).parent().unwrap_or(Path::new("")).join(path);
        let name = identity(&path).display().to_string();
        let text = self.fetch(&path, &name).map_err(|cause| cause.to_string())?;
        Ok((name, text.as_str().to_owned()))
    }
}

/// One path for a file however it was reached, even before it is first saved.
pub fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

/// A buffer that is no file has its address as its path.
pub fn path_of(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return uri.as_str().into();
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    // On Windows the path of `file:///c:/paper` starts with its drive.
    path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into()
}

fn uri_of(path: &Path) -> io::Result<Uri> {
    let path = path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    let uri = format!("file:///{}", percent_encode(path.trim_start_matches('/').as_bytes(), ESCAPED));
    uri.parse().map_err(|_| io::Error::other("its path makes no address"))
}
