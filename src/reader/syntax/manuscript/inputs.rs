//! The commands that bring in another file.

use super::{Passage, Scan, calls};
use crate::syntax::macros::LIBRARY;
use crate::syntax::problem::BadFile;
use crate::syntax::vocabulary::lists;
use crate::syntax::{Format, Problem, Span};

/// Files that come with TeX, and hold nothing of the manuscript.
const OF_TEX: &str = "glyphtounicode glyphtounicode-cmr epsf psfig xy xypic amssym amssym.def pstricks tikz ulem.sty";
/// The names that `physics` gives a meaning which they do not have without it.
const OF_PHYSICS: &str = "braket ip op mel ev comm acomm order flatfrac vdot va vu tr Tr var div";

pub struct Input {
    /// Several for `\usepackage{a, b}`.
    pub paths: Vec<String>,
    pub span: Span,
    pub is_package: bool,
    /// It is looked for beside the file that names it first.
    pub is_relative: bool,
    /// It is no error if the file is missing.
    pub is_optional: bool,
    /// The text that is read before the file if that exists, and the text that is read if not.
    pub branches: [Option<Span>; 2],
}

impl Input {
    pub(super) fn optional(path: String, span: Span) -> Self {
        Self { paths: vec![path], span, is_package: false, is_relative: false, is_optional: true, branches: [None; 2] }
    }
}

impl Scan<'_> {
    pub(super) fn brings_file(command: &str) -> bool {
        lists("input include subfile InputIfFileExists usepackage RequirePackage", command) || Self::imports(command)
    }

    /// These take a folder and a file.
    fn imports(command: &str) -> bool {
        lists("import inputfrom includefrom", command.strip_prefix("sub").unwrap_or(command))
    }
}

pub(super) fn input(scan: &mut Scan, command: &str, start: usize) -> Option<Passage> {
    let is_package = lists("usepackage RequirePackage", command);
    scan.eat("*");
    if is_package {
        scan.optional();
    }
    let folder = if Scan::imports(command) { scan.group().map(|folder| scan.sources.text(folder)) } else { None };
    let written = scan.group().map(|path| scan.sources.text(path)).unwrap_or_else(|| {
        scan.skip_spaces();
        let rest = scan.rest();
        scan.at += rest.find(|c: char| c.is_whitespace() || "%\\}".contains(c)).unwrap_or(rest.len());
        &rest[..rest.len() - scan.rest().len()]
    });
    let written = match folder.map(|folder| folder.trim().trim_end_matches('/')) {
        Some(folder) if !folder.is_empty() => format!("{folder}/{}", written.trim()),
        _ => written.into(),
    };
    let span = scan.since(start);
    let is_optional = is_package || command == "InputIfFileExists" || scan.format == Format::Package;
    let Some(path) = calls::expanded_text(scan, &written) else {
        let problem = Problem::new(span, BadFile::CommandInPath);
        return (!is_optional).then_some(Passage::Fault(problem));
    };
    let mut input = Input::optional(path.clone(), span);
    if is_package {
        let names = path.split(',').map(str::trim).filter(|name| !name.is_empty());
        names.clone().filter(|name| *name == "physics").for_each(|_| load_physics(scan));
        input.paths = names.map(|name| format!("{name}.sty")).collect();
    } else if command == "InputIfFileExists" {
        input.branches = [scan.group(), scan.group()];
    }
    let is_optional = is_optional || lists(OF_TEX, path.trim_end_matches(".tex"));
    (!path.is_empty()).then_some(Passage::Input(Input {
        is_package,
        is_optional,
        is_relative: command.starts_with("sub") && Scan::imports(command),
        ..input
    }))
}

fn load_physics(scan: &mut Scan) {
    for name in OF_PHYSICS.split(' ') {
        if let Some(meaning) = LIBRARY.get(&format!("physics@{name}")) {
            scan.macros.define(name, meaning.clone(), true);
        }
    }
}
