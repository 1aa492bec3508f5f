//! `wick check`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use walkdir::WalkDir;

use super::cli::{JudgeFlags, SettingFlag};
use super::console::Console;
use super::output::{Kind, Output, has_extension};
use crate::api::{Batch, Document, Error, Options, Outcome, Report, Setting, Status, Take};
use crate::report::tally::Tally;
use crate::report::text::Text;
use crate::report::{github, html, json, latex};

const EXAMPLES: &str = "\
Examples:
  wick check appendix.wick
  wick check paper.tex --watch
  wick check identities --report report.html
  wick check -e 'claim E[tr(Q^-1)] = n/(N - n - 1) if N > n + 1'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// .wick files, manuscripts (.tex, .md, .qmd, .Rmd, .ipynb), folders of .wick files, or - for standard input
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
    #[arg(long, value_name = "FILE.html", value_parser = |path: &str| Output::new(path, Kind::Html))]
    report: Option<Output>,
    /// Judge again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub judge: JudgeFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Latex,
    Github,
}

/// What is left of all that a run reads, once its statements have been handed on.
#[derive(Default)]
pub struct Input {
    statements: usize,
    /// The file of the last statement.
    last_file: String,
    /// With no outcomes yet.
    report: Report,
    /// Those that were named or found in a folder, and those that they asked for.
    pub files: Vec<PathBuf>,
}

impl Input {
    fn add(&mut self, take: Take, stream: impl FnOnce(Take) -> Document) {
        let document = stream(&mut |statement| {
            self.statements += 1;
            statement.file().clone_into(&mut self.last_file);
            take(statement);
        });
        self.report.errors.extend(document.errors);
        self.report.unchecked_displays += document.unchecked_displays;
        self.report.manuscripts.extend(document.manuscripts);
        self.files.extend(document.included);
    }
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    judge(arguments, &arguments.judge.options(console), console)
}

pub fn read(arguments: &Arguments, take: Take) -> Input {
    let (mut one_liners, setting_file) = arguments.setting.read();
    let base = if arguments.setting.file.is_some() { one_liners.clone() } else { Setting::new() };
    let mut input = Input::default();
    input.add(take, |_| setting_file);
    for source in arguments.paths.iter().flat_map(|path| sources(path)) {
        input.files.extend(source.iter().cloned());
        match source {
            Ok(path) if path == Path::new("-") => {
                input.add(take, |take| base.clone().stream_from("<stdin>", io::stdin(), take));
            }
            Ok(path) => input.add(take, |take| base.clone().stream_file(&path, take)),
            Err(error) => input.report.errors.push(error),
        }
    }
    for text in &arguments.statements {
        input.add(take, |take| one_liners.stream("<eval>", Ok(text.clone()), take));
    }
    if input.statements == 0 && input.report.errors.is_empty() {
        let name = arguments.paths.first().map_or("<eval>".into(), |path| path.display().to_string());
        let is_referee = name.ends_with(".wick") && input.report.unchecked_displays > 0;
        input.report.errors.push(Error::about(&name, if is_referee { NO_DISPLAY_TO_JUDGE } else { NOTHING_TO_JUDGE }));
    }
    input
}

const NOTHING_TO_JUDGE: &str = "nothing to judge: found no claim, refute, derive or test that could be read \
    (in a manuscript they stand in `wick:` comments; for one without, start with `wick scan`)";
const NO_DISPLAY_TO_JUDGE: &str =
    "nothing to judge: no display could be read as a claim (declare the names that they lack)";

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

/// Reads, judges and prints at once, so that only a batch of statements is held. The errors come last.
pub fn judge(arguments: &Arguments, options: &Options, console: &mut Console) -> io::Result<Status> {
    let (mut batch, mut printer) = (Batch::new(options), Printer::new(arguments, console));
    let mut printed = Ok(());
    let Input { statements, last_file, mut report, files } = read(arguments, &mut |statement| {
        printer.expected += 1;
        batch.push(statement);
        if batch.is_full() {
            printed = printer.next(&mut batch).map(drop).inspect_err(|_| batch.stop());
        }
    });
    printed?;
    batch.close();
    while printer.next(&mut batch)? {}
    let Printer { object, tally, kept, bar, .. } = printer;
    drop((batch, bar));
    report.outcomes = kept;
    let (wrong, stopped) = (report.errors.len(), options.cancel.load(Ordering::Relaxed));
    if stopped {
        report.errors.push(Error::about(&last_file, "interrupted"));
    }
    if arguments.format == Format::Json {
        object.end(&mut console.out, &report)?;
    }
    // Annotations hold the errors, and a runner would look for its commands in the lines that they quote.
    if arguments.format != Format::Github {
        console.errors(&report.errors[..wrong])?;
    }
    if stopped {
        console.note(&format!("interrupted after {} of {statements} statements", tally.total()))?;
        return Ok(tally.status(&report));
    }
    match arguments.format {
        Format::Text => console.text(false).summary(&mut console.out, &tally, &report)?,
        Format::Latex => latex::summary(&mut console.out, &tally, &report)?,
        Format::Github => github::summary(&mut console.out, &tally, &report)?,
        Format::Json => {}
    }
    if let Some(output) = &arguments.report {
        console.out.flush()?;
        output.save(html::page(&tally, &report, options).as_bytes(), &files)?;
    }
    Ok(tally.status(&report))
}

/// Prints outcomes, and keeps no more of them than will be needed.
struct Printer<'a> {
    arguments: &'a Arguments,
    console: &'a mut Console,
    text: Text,
    object: json::Stream,
    /// How many statements have been read so far.
    expected: usize,
    bar: Option<ProgressBar>,
    tally: Tally,
    /// The outcomes, if the HTML report needs them: it sorts them by verdict.
    kept: Vec<Outcome>,
}

impl<'a> Printer<'a> {
    fn new(arguments: &'a Arguments, console: &'a mut Console) -> Self {
        let (text, object) = (console.text(arguments.judge.verbose), json::Stream::new(arguments.judge.verbose));
        Self { arguments, console, text, object, expected: 0, bar: None, tally: Tally::default(), kept: Vec::new() }
    }

    /// Waits for the first statement of the batch, and prints it. Tells whether there was one.
    fn next(&mut self, batch: &mut Batch) -> io::Result<bool> {
        let Self { arguments, console, text, object, .. } = self;
        // Not before now, since a run that only waits for its standard input should end at the first Ctrl-C.
        console.catch_interrupt();
        // A bar would rub out the unfinished line of the JSON.
        let is_mid_line = || arguments.format == Format::Json && io::stdout().is_terminal();
        let new_bar = || if is_mid_line() { ProgressBar::hidden() } else { console.progress(self.expected) };
        let bar = self.bar.get_or_insert_with(new_bar);
        bar.set_length(self.expected as u64);
        let Some(outcomes) = batch.pop() else { return Ok(false) };
        let out = &mut console.out;
        for outcome in outcomes {
            bar.suspend(|| match arguments.format {
                Format::Text => text.outcome(out, &outcome).and_then(|()| out.flush()),
                Format::Latex => latex::outcome(out, &outcome, text.verbose).and_then(|()| out.flush()),
                Format::Github => github::outcome(out, &outcome, text.verbose).and_then(|()| out.flush()),
                Format::Json => object.outcome(out, &outcome),
            })?;
            self.tally.add(&outcome);
            self.kept.extend(arguments.report.is_some().then_some(outcome));
        }
        bar.inc(1);
        Ok(true)
    }
}
