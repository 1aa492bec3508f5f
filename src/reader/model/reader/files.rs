//! Files that bring in other files.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::displays::Displays;
use super::manuscript::Progress;
use super::{Mode, Reader};
use crate::syntax::problem::{BadFile, Limit};
use crate::syntax::{Diagnostic, Format, Input, Loader, Notebook, Problem, Result, Span, limits};

pub(super) struct Files<'a> {
    loader: &'a dyn Loader,
    /// The files that are being read, the outermost first.
    open: Vec<Span>,
    /// Which of them is the main file of the manuscript.
    main: usize,
    packages: FxHashSet<String>,
    count: usize,
    bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        Self { loader, open: Vec::new(), main: 0, packages: FxHashSet::default(), count: 0, bytes: 0 }
    }
}

impl Reader<'_> {
    /// Reads a file that is no part of another manuscript. Gives nothing if the text is too long.
    pub(super) fn main_file(&mut self, name: &str, text: String, mode: Mode) -> Option<()> {
        let outer_main = std::mem::replace(&mut self.files.main, self.files.open.len());
        let mut progress = Progress::default();
        progress.manuscript = self.manuscripts.len();
        if mode.format != Format::Wick {
            self.used_manuscript = Some(self.manuscripts.len());
            self.manuscripts.push(Displays {
                name: name.into(),
                displays: Vec::new(),
                inline: Vec::new(),
                is_listed: !mode.declarations_only,
            });
        }
        let outer = std::mem::replace(&mut self.progress, progress);
        let read = self.file(name, text, mode);
        self.give_up_waiting();
        (self.progress, self.files.main) = (outer, outer_main);
        read
    }

    fn file(&mut self, name: &str, text: String, mut mode: Mode) -> Option<()> {
        self.files.bytes += text.len();
        (self.files.bytes <= limits::FILE_BYTES).then_some(())?;
        let (span, parts) = if mode.format == Format::Notebook {
            mode.format = Format::Markdown;
            let Notebook { text, cells, lines } = self.notebook(name, &text);
            let span = self.scope.sources.add_extract(name, text, lines)?;
            (span, cells.into_iter().map(|cell| span.part(cell)).collect())
        } else {
            self.scope.sources.add(name, text).map(|span| (span, vec![span]))?
        };
        if mode.format == Format::Markdown && self.files.open.len() == self.files.main {
            self.read_project(span);
        }
        self.files.open.push(span);
        match mode.format {
            Format::Wick => _ = self.statements(&parts, mode),
            _ => self.manuscript(&parts, mode),
        }
        self.files.open.pop().map(drop)
    }

    /// A book in MyST keeps its macros in one file, beside its pages or above them.
    fn read_project(&mut self, page: Span) -> Option<()> {
        let (name, text) = self.load(&[(page, "myst.yml"), (page, "../myst.yml")], page).ok()?.ok()?;
        self.files.bytes += text.len();
        let file = self.scope.sources.add(&name, text)?;
        self.scope.macros.read_project(&self.scope.sources, file);
        Some(())
    }

    fn notebook(&mut self, name: &str, json: &str) -> Notebook {
        Notebook::read(json).unwrap_or_else(|error| {
            let cause = error.to_string();
            let cause = BadFile::NoNotebook { cause: cause.split(" at line ").next().unwrap_or_default().into() };
            let (line, column) = (error.line().max(1), error.column().max(1));
            self.document.errors.push(Diagnostic { line, column, ..Diagnostic::of_file(name, cause) });
            Notebook::default()
        })
    }

    pub(super) fn use_file(&mut self, path: &str, place: Span) -> Result<()> {
        self.check_room(place)?;
        let (name, text) = self.load(&[(place, path)], place)??;
        let mode = Mode { format: Format::of(path), declarations_only: true };
        if self.scope.setting.used.contains(&name) {
            self.used_manuscript = self.manuscripts.iter().rposition(|used| used.name == name).or(self.used_manuscript);
            return Ok(());
        }
        self.scope.setting.used.push(name.clone());
        self.main_file(&name, text, mode).ok_or_else(|| too_long(place))
    }

    pub(super) fn input(&mut self, input: &Input, mode: Mode) -> Result<()> {
        input.paths.iter().try_for_each(|path| self.input_file(path, input, mode))
    }

    /// TeX adds `.tex`, and looks beside the main file. Beside the file that asks is the next best place.
    fn input_file(&mut self, path: &str, input: &Input, mode: Mode) -> Result<()> {
        let (place, [then, otherwise]) = (input.span, input.branches);
        let format = match Format::of(path) {
            _ if mode.format == Format::Package => mode.format,
            Format::Wick => mode.format,
            format => format,
        };
        let full = if Format::of(path) == Format::Wick && mode.format != Format::Markdown {
            format!("{path}.tex")
        } else {
            path.into()
        };
        let main = self.files.open.get(self.files.main).copied().unwrap_or(place);
        let (first, second) = if input.is_relative { (place, main) } else { (main, place) };
        self.check_room(place)?;
        match self.load(&[(first, &full), (first, path), (second, &full), (second, path)], place) {
            // LaTeX reads a package once.
            Ok(Err(_)) if input.is_package => {}
            Ok(Ok((name, _))) if input.is_package && !self.files.packages.insert(name.clone()) => {}
            Ok(loaded) => {
                let (name, text) = loaded?;
                self.outline(|outline, _| outline.inputs.extend((!mode.declarations_only).then(|| name.clone())));
                self.branch(then, mode);
                self.file(&name, text, Mode { format, ..mode }).ok_or_else(|| too_long(place))?;
            }
            Err(_) if input.is_optional => self.branch(otherwise, mode),
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    /// Reads an argument of `\InputIfFileExists`, which counts as a file towards the limit on their depth.
    fn branch(&mut self, text: Option<Span>, mode: Mode) {
        if let Some(text) = text {
            self.files.open.push(text);
            self.manuscript(&[text], mode);
            self.files.open.pop();
        }
    }

    fn check_room(&mut self, place: Span) -> Result<()> {
        let files = &mut self.files;
        files.count += 1;
        if files.count > limits::FILES || files.bytes > limits::FILE_BYTES {
            return Err(Problem::new(place, Limit::Files));
        }
        if files.open.len() > limits::FILE_DEPTH {
            return Err(Problem::new(place, Limit::FileDepth));
        }
        Ok(())
    }

    /// The first of the paths that can be read, each from the file of its span. It may still be one that is open.
    fn load(&self, paths: &[(Span, &str)], place: Span) -> Result<Result<(String, String)>> {
        let (sources, files) = (&self.scope.sources, &self.files);
        let load = |&(from, path): &(Span, &str)| files.loader.load(sources.file(from), path);
        let loaded = load(&paths[0]).or_else(|cause| paths[1..].iter().find_map(|path| load(path).ok()).ok_or(cause));
        let (name, text) =
            loaded.map_err(|cause| Problem::new(place, BadFile::Unreadable { path: paths[0].1.into(), cause }))?;
        // The outermost file has its name from the user, not from the loader.
        let is_outermost = |open: &Span| {
            Path::new(sources.file(*open)).file_name() == Path::new(&name).file_name()
                && sources.text(*open) == text.trim_start_matches('\u{feff}')
        };
        if files.open.iter().any(|open| sources.file(*open) == name) || files.open.first().is_some_and(is_outermost) {
            return Ok(Err(Problem::new(place, BadFile::Circular { path: paths[0].1.into() })));
        }
        Ok(Ok((name, text)))
    }
}

fn too_long(place: Span) -> Box<Problem> {
    Problem::new(place, Limit::BytesOfFiles)
}
