//! Files that bring in other files.

use std::path::Path;

use super::{Mode, Reader};
use crate::syntax::{Format, Loader, Problem, Result, Span, limits};

pub(super) struct Files<'a> {
    loader: &'a dyn Loader,
    /// The files that are being read, the outermost first.
    open: Vec<Span>,
    count: usize,
    bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        Self { loader, open: Vec::new(), count: 0, bytes: 0 }
    }
}

fn format_of(path: &str) -> Format {
    match Path::new(path).extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "tex" => Format::Tex,
        Some(extension) if extension == "md" => Format::Markdown,
        _ => Format::Wick,
    }
}

impl Reader<'_> {
    /// Gives nothing if the text is too long.
    pub(super) fn file(&mut self, name: &str, text: &str, mode: Mode) -> Option<()> {
        self.files.bytes += text.len();
        let span = (self.files.bytes <= limits::FILE_BYTES).then(|| self.scope.sources.add(name, text))??;
        self.files.open.push(span);
        let _ = if mode.format == Format::Wick { self.statements(&[span], mode) } else { self.manuscript(span, mode) };
        self.files.open.pop().map(drop)
    }

    pub(super) fn use_file(&mut self, path: &str, place: Span) -> Result<()> {
        let (name, text) = self.load(&[(place, path)], place)?;
        if self.scope.setting.used.contains(&name) {
            return Ok(());
        }
        self.scope.setting.used.push(name.clone());
        self.include(&name, &text, Mode { format: format_of(path), declarations_only: true }, place)
    }

    /// TeX adds `.tex`, and looks beside the main file. Beside the file that asks is the next best place.
    pub(super) fn input(&mut self, path: &str, place: Span, mode: Mode) -> Result<()> {
        let full = if format_of(path) == Format::Tex { path.into() } else { format!("{path}.tex") };
        let main = self.files.open.first().copied().unwrap_or(place);
        let (name, text) = self.load(&[(main, &full), (main, path), (place, &full), (place, path)], place)?;
        self.include(&name, &text, mode, place)
    }

    fn include(&mut self, name: &str, text: &str, mode: Mode, place: Span) -> Result<()> {
        let limit = || format!("{} MiB in all", limits::FILE_BYTES >> 20);
        self.file(name, text, mode).ok_or_else(|| Problem::limit(place, "the files are too long", limit()))
    }

    /// The first of the paths that can be read, each from the file of its span.
    fn load(&mut self, paths: &[(Span, &str)], place: Span) -> Result<(String, String)> {
        let (sources, files) = (&self.scope.sources, &mut self.files);
        files.count += 1;
        if files.count > limits::FILES || files.bytes > limits::FILE_BYTES {
            let limit = format!("{} files, of {} MiB in all", limits::FILES, limits::FILE_BYTES >> 20);
            return Err(Problem::limit(place, "too much is brought in", limit));
        }
        if files.open.len() > limits::FILE_DEPTH {
            return Err(Problem::limit(place, "files are nested too deeply", limits::FILE_DEPTH));
        }
        let load = |&(from, path): &(Span, &str)| files.loader.load(sources.file(from), path);
        let loaded = load(&paths[0]).or_else(|cause| paths[1..].iter().find_map(|path| load(path).ok()).ok_or(cause));
        let (name, text) =
            loaded.map_err(|cause| Problem::new(place, format!("cannot read `{}`: {cause}", paths[0].1)))?;
        // The outermost file has its name from the user, not from the loader.
        let is_outermost = |open: &Span| {
            Path::new(sources.file(*open)).file_name() == Path::new(&name).file_name()
                && sources.text(*open) == text.trim_start_matches('\u{feff}')
        };
        if files.open.iter().any(|open| sources.file(*open) == name) || files.open.first().is_some_and(is_outermost) {
            let message = format!("`{}` is already being read: the files bring each other in", paths[0].1);
            return Err(Problem::new(place, message).hint("move what they share into a file of its own"));
        }
        Ok((name, text))
    }
}
