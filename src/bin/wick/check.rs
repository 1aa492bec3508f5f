//! `wick check`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use walkdir::WalkDir;
use wickcheck::frontend::{html, json, latex};
use wickcheck::{Document, Error, Options, Report, Setting, Statement, Status, judge_all};

use crate::cli::{Format, JudgeFlags, SettingFlag};
use crate::console::{self, Console};

const EXAMPLES: &str = "\
Examples:
  wick check appendix.wick
  wick check paper.tex --watch
  wick check identities --report report.html
  wick check -e 'claim E[tr(Q^-1)] = n/(N - n - 1) if N > n + 1'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// .wick, .tex and .md files, folders of .wick files, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "statements")]
    pub paths: Vec<PathBuf>,
    /// Judge these statements
    #[arg(short = 'e', long = "eval", value_name = "STATEMENTS")]
    statements: Vec<String>,
    #[command(flatten)]
    setting: SettingFlag,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also write the results as one self-contained page
    #[arg(long, value_name = "FILE.html", value_parser = report_path)]
    report: Option<PathBuf>,
    /// Judge again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    judge: JudgeFlags,
}

/// `wick check --report a.wick b.wick` must not overwrite `a.wick`.
fn report_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if ["wick", "tex", "md"].iter().any(|source| has_extension(&path, source)) {
        return Err("that names a source file; give the page a name such as report.html".to_owned());
    }
    Ok(path)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let documents = read(arguments);
    let report = judge(arguments, &documents, console)?;
    let status = report.status();
    // The process is about to end, and freeing a long answer term by term takes time.
    std::mem::forget(report);
    Ok(status)
}

pub fn read(arguments: &Arguments) -> Vec<Document> {
    let (mut one_liners, setting_file) = arguments.setting.read();
    let base = if arguments.setting.file.is_some() { one_liners.clone() } else { Setting::new() };
    let mut documents = vec![setting_file];
    for source in arguments.paths.iter().flat_map(|path| sources(path)) {
        documents.push(match source {
            Ok(path) if path == Path::new("-") => base.clone().read_from("<stdin>", io::stdin()),
            Ok(path) => base.clone().read_file(path),
            Err(error) => failure(error),
        });
    }
    documents.extend(arguments.statements.iter().map(|text| one_liners.read("<eval>", text)));
    if documents.iter().all(|document| document.statements.is_empty() && document.errors.is_empty()) {
        let name = arguments.paths.first().map_or("<eval>".into(), |path| path.display().to_string());
        documents.push(failure(Error::about(&name, NOTHING_TO_JUDGE)));
    }
    documents
}

const NOTHING_TO_JUDGE: &str =
    "nothing to judge: found no claim, refute, derive or test (in a manuscript they stand in `wick:` comments)";

fn failure(error: Error) -> Document {
    let mut document = Document::default();
    document.errors.push(error);
    document
}

/// The path itself, or the `.wick` files under a folder, by name. Hidden ones are editors' and tools' own.
pub fn sources(path: &Path) -> Vec<Result<PathBuf, Error>> {
    if path == Path::new("-") || !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let about = |path: &Path, message: String| Error::about(&path.display().to_string(), message);
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let found: Vec<_> = walk
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
        .filter_map(|entry| match entry {
            Ok(entry) => Some(entry.into_path()).filter(|file| has_extension(file, "wick") && !file.is_dir()).map(Ok),
            Err(cause) => Some(Err(about(cause.path().unwrap_or(path), format!("cannot read the folder: {cause}")))),
        })
        .collect();
    if found.is_empty() {
        return vec![Err(about(path, format!("nothing to judge: there is no .wick file under {}", path.display())))];
    }
    found
}

pub fn judge(arguments: &Arguments, documents: &[Document], console: &mut Console) -> io::Result<Report> {
    let options = arguments.judge.options(console);
    let statements: Vec<_> = documents.iter().flat_map(|document| document.statements.iter().cloned()).collect();
    let mut report = Report::default();
    report.errors = documents.iter().flat_map(|document| document.errors.iter().cloned()).collect();
    report.unchecked_displays = documents.iter().map(|document| document.unchecked_displays).sum();

    stream(arguments, &statements, &options, &mut report, console)?;
    console.errors(&report.errors)?;
    if console.interrupted() {
        console.note(&format!("interrupted after {} of {} statements", report.outcomes.len(), statements.len()))?;
        report.errors.push(Error::about(statements.last().map_or("", Statement::file), "interrupted"));
    }
    match arguments.format {
        Format::Json => console.json(json::report(&report, arguments.judge.verbose))?,
        _ if console.interrupted() => {}
        Format::Text => console.text(false).summary(&mut console.out, &report)?,
        Format::Latex => latex::summary(&mut console.out, &report)?,
    }
    if let Some(path) = arguments.report.as_ref().filter(|_| !console.interrupted()) {
        console.out.flush()?;
        console::save(path, html::page(&report, &options).as_bytes())?;
    }
    Ok(report)
}

/// Prints each outcome as soon as those before it are known.
fn stream(
    arguments: &Arguments,
    statements: &[Statement],
    options: &Options,
    report: &mut Report,
    console: &mut Console,
) -> io::Result<()> {
    console.catch_interrupt();
    let (text, bar) = (console.text(arguments.judge.verbose), console.progress(statements.len()));
    for outcome in judge_all(statements, options) {
        bar.suspend(|| {
            match arguments.format {
                Format::Text => text.outcome(&mut console.out, &outcome)?,
                Format::Latex => latex::outcome(&mut console.out, &outcome, text.verbose)?,
                Format::Json => {}
            }
            console.out.flush()
        })?;
        bar.inc(1);
        report.outcomes.push(outcome);
    }
    Ok(())
}
