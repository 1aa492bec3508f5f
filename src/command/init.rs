//! `wick init`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use include_dir::{Dir, include_dir};

use super::console::Console;
use super::output::{self, has_extension};
use crate::api::{Status, printable};

static IDENTITIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/identities");
const STARTER: &str = include_str!("../../identities/starter.wick");

const EXAMPLES: &str = "\
Examples:
  wick init                 writes starter.wick
  wick init --list
  wick init appendix        writes appendix.wick
  wick init --all           writes the folder identities

No file is ever overwritten.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A topic of the library, or a new FILE.wick to hold the starter
    #[arg(value_name = "TOPIC", conflicts_with_all = ["list", "all"])]
    topic: Option<PathBuf>,
    /// List the topics
    #[arg(long, conflicts_with = "all")]
    list: bool,
    /// Write the whole library
    #[arg(long)]
    all: bool,
}

type Entry = (PathBuf, &'static str);

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let library = library(&IDENTITIES);
    if arguments.list {
        return list(&library, console).map(|()| Status::Holds);
    }
    let files = match &arguments.topic {
        Some(topic) => chosen(&library, topic)?,
        None if arguments.all => {
            library.iter().map(|(path, text)| (Path::new("identities").join(path), *text)).collect()
        }
        None => vec![("starter.wick".into(), STARTER)],
    };
    for (path, text) in &files {
        let is_there = path.is_file() && std::fs::read_to_string(path).is_ok_and(|there| there == *text);
        if !is_there {
            output::create(path, text.as_bytes())?;
        }
        writeln!(console.out, "{} {}", if is_there { "kept" } else { "wrote" }, printable(&path.to_string_lossy()))?;
    }
    Ok(Status::Holds)
}

fn library(folder: &'static Dir) -> Vec<Entry> {
    let files = folder.files().filter(|file| has_extension(file.path(), "wick"));
    let files = files.filter_map(|file| Some((file.path().to_owned(), file.contents_utf8()?)));
    files.chain(folder.dirs().flat_map(library)).collect()
}

fn list(library: &[Entry], console: &mut Console) -> io::Result<()> {
    library.iter().try_for_each(|(path, text)| {
        let about = text.lines().next().and_then(|line| line.strip_prefix('#')).unwrap_or_default();
        writeln!(console.out, "{:24}{about}", path.with_extension("").display().to_string())
    })
}

fn chosen(library: &[Entry], topic: &Path) -> io::Result<Vec<Entry>> {
    match library.iter().find(|(path, _)| path == topic || path.with_extension("") == topic) {
        Some(entry) => Ok(with_settings(library, entry)),
        None if has_extension(topic, "wick") => Ok(vec![(topic.to_owned(), STARTER)]),
        None => Err(io::Error::other(format!("there is no topic `{}`: see `wick init --list`", topic.display()))),
    }
}

/// A file of the library, and those that it names in a `use`.
fn with_settings(library: &[Entry], entry: &Entry) -> Vec<Entry> {
    let named = entry.1.lines().filter_map(|line| line.strip_prefix("use \"")?.split('"').next());
    let used = named.filter_map(|name| library.iter().find(|other| other.0 == entry.0.with_file_name(name)));
    used.flat_map(|setting| with_settings(library, setting)).chain([entry.clone()]).collect()
}
