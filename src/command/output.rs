//! The files that are written. Each appears whole or not at all, and none takes the place of the user's own.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

/// So much of each end of a file shows whether `wick` wrote it.
const END_BYTES: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Html,
    Svg,
    Csv,
}

impl Kind {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Kind::Html => &["html", "htm", "xhtml"],
            Kind::Svg => &["svg"],
            Kind::Csv => &["csv"],
        }
    }

    /// Whether the file has this kind's name once links are followed, or is an earlier output under any other name.
    fn includes(self, file: &Path) -> io::Result<bool> {
        let target = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        if self.extensions().iter().any(|extension| has_extension(&target, extension)) {
            return Ok(true);
        }
        let (head, tail) = (text_from(file, 0)?, text_from(file, file.metadata()?.len().saturating_sub(END_BYTES))?);
        let spans = |first: &str, last: &str| head.starts_with(first) && tail.trim_end().ends_with(last);
        Ok(match self {
            Kind::Html => spans("<!DOCTYPE html>", "</html>") && head.contains("<title>wickcheck report"),
            Kind::Svg => spans("<svg width=", "</svg>"),
            Kind::Csv => head.lines().next().is_some_and(|header| header.ends_with(",exact,estimate,std_error")),
        })
    }
}

fn text_from(file: &Path, start: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(file)?, Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.take(END_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A file that a flag names, and that may be written again and again.
#[derive(Clone)]
pub struct Output {
    pub path: PathBuf,
    pub kind: Kind,
}

impl Output {
    /// For the parser of a flag, so that a slip such as `--report a.wick b.wick` is refused before any work.
    pub fn new(path: &str, kind: Kind) -> io::Result<Self> {
        let output = Self { path: path.into(), kind };
        if ["wick", "tex", "md", "markdown"].iter().any(|source| has_extension(&output.path, source)) {
            return Err(output.refusal("that names a source file"));
        }
        output.spare_other_kinds().map(|()| output)
    }

    /// `inputs` are the files that were read, with `-` for standard input.
    pub fn save(&self, contents: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
        self.replace(contents, inputs).map_err(|cause| cannot_write(&self.path, &cause))
    }

    fn replace(&self, contents: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
        let old = fs::metadata(&self.path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a pipe is written to, never replaced.
            return fs::write(&self.path, contents);
        }
        self.spare_inputs(inputs)?;
        self.spare_other_kinds()?;
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let new = written_beside(&path, contents)?;
        old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
        new.persist(path)?;
        Ok(())
    }

    fn spare_inputs(&self, inputs: &[PathBuf]) -> io::Result<()> {
        let Ok(old) = Handle::from_path(&self.path) else { return Ok(()) };
        // Opening a named pipe would wait for a writer.
        let open = |input: &PathBuf| match input == Path::new("-") {
            true => Handle::stdin().ok(),
            false => input.is_file().then(|| Handle::from_path(input).ok())?,
        };
        match inputs.iter().find(|input| open(input).is_some_and(|input| input == old)) {
            Some(input) => Err(self.refusal(&format!("it is the input {}", input.display()))),
            None => Ok(()),
        }
    }

    fn spare_other_kinds(&self) -> io::Result<()> {
        let holds_something = self.path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
        if holds_something && !self.kind.includes(&self.path)? {
            return Err(self.refusal("that would replace a file of another kind"));
        }
        Ok(())
    }

    fn refusal(&self, cause: &str) -> io::Error {
        io::Error::other(format!("{cause}; choose a new name that ends in .{}", self.kind.extensions()[0]))
    }
}

/// Writes a new file, with any folders above it. It overwrites nothing, and a failure leaves nothing.
pub fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| folder.symlink_metadata().is_err()).collect();
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        written_beside(path, contents)?.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(|cause| {
        for folder in missing {
            fs::remove_dir(folder).ok();
        }
        cannot_write(path, &cause)
    })
}

/// A temporary file, with the permissions of an ordinary one.
fn written_beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    // Past `ulimit -f` the write then fails, where the signal would end the process and leave the file behind.
    #[cfg(unix)]
    nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block()?;
    let create = |name: &Path| File::create_new(name);
    let mut new = tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), create)?;
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    Ok(new)
}

fn cannot_write(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(format!("cannot write {}: {cause}", path.display()))
}
