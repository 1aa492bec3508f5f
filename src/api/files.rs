//! Reading files from the disk, and the paths between them.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

#[cfg(target_family = "wasm")]
use super::browser::open;
use crate::syntax::Loader;

const LARGEST_FILE_MIB: u64 = 64;

/// Follows `use` and `\input`, and remembers which files were asked for.
#[derive(Default)]
pub(super) struct Disk {
    pub asked: RefCell<Vec<PathBuf>>,
}

impl Loader for Disk {
    fn load(&self, from_file: &str, path: &str) -> Result<(String, String), String> {
        let path = Path::new(from_file).parent().unwrap_or(Path::new("")).join(path);
        self.asked.borrow_mut().push(path.clone());
        let text = read_path(&path).map_err(|error| error.to_string())?;
        Ok((resolved_name(&path), text))
    }
}

/// One name for a file however it was reached, so that a cycle of `use` shows.
fn resolved_name(path: &Path) -> String {
    #[cfg(target_family = "wasm")]
    let path = &super::browser::canonical(path).unwrap_or_default();
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let here = Path::new(".").canonicalize().unwrap_or_default();
    whole.strip_prefix(here).unwrap_or(&whole).display().to_string()
}

#[cfg(not(target_family = "wasm"))]
fn open(path: &Path) -> io::Result<std::fs::File> {
    std::fs::File::open(path)
}

pub(super) fn read_path(path: &Path) -> io::Result<String> {
    read_text(open(path)?, path.metadata().map_or(0, |file| file.len()))
}

/// Plain UTF-8 of the expected length is never copied, since it may be all that a run holds of a long file.
pub(super) fn read_text(source: impl Read, expected_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(expected_bytes.min(LARGEST_FILE_MIB << 20) as usize);
    source.take((LARGEST_FILE_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE_MIB << 20 {
        return Err(io::Error::other(format!("it is larger than the limit of {LARGEST_FILE_MIB} MiB")));
    }
    let decoded = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
    let text = match Encoding::for_bom(&bytes) {
        Some(_) => decoded(&bytes),
        None => String::from_utf8(bytes).unwrap_or_else(|faulty| decoded(faulty.as_bytes())),
    };
    if text.contains('\0') {
        return Err(io::Error::other("it holds binary data, not text (UTF-16 needs a byte-order mark)"));
    }
    Ok(text)
}

/// The path that leads to `to` from the folder of the file `from`. The name of what is no file stays as it is.
pub(super) fn path_between(from: &Path, to: &Path) -> String {
    let whole = |file: &Path| {
        let file = Path::new(".").join(file);
        // The folder of a file that is still to be written may not exist yet.
        let existing = file.parent()?.ancestors().find(|folder| folder.exists())?;
        Some(existing.canonicalize().ok()?.join(file.parent()?.strip_prefix(existing).ok()?))
    };
    let Some((from, folder)) = whole(from).zip(whole(to)).filter(|_| to.is_file()) else {
        return to.display().to_string();
    };
    let shared = from.iter().zip(&folder).take_while(|(one, other)| one == other).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    let steps: Vec<_> =
        up.chain(folder.iter().skip(shared)).chain(to.file_name()).map(|step| step.to_string_lossy()).collect();
    steps.join("/")
}
