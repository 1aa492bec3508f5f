//! `wick scan`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::output::{self, has_extension};
use crate::api::{Scan, Status, printable};
use crate::report::scan;

const EXAMPLES: &str = "\
Example:
  wick scan paper.tex -o paper.wick && wick check paper.wick

The manuscript is not changed, and no file is ever overwritten.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A .tex, .md, .qmd, .Rmd or .ipynb file
    paper: PathBuf,
    /// Read the macros of this file first, such as the preamble of a chapter
    #[arg(long, value_name = "FILE")]
    macros: Option<PathBuf>,
    /// Write the draft to this new file, and not to standard output
    #[arg(short, long, value_name = "FILE.wick")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let path = arguments.output.as_deref();
    if let Some(path) = path.filter(|path| !has_extension(path, "wick") || path.symlink_metadata().is_ok()) {
        return Err(io::Error::other(format!("cannot write {}: choose a new name that ends in .wick", path.display())));
    }
    let found = match Scan::of(&arguments.paper, arguments.macros.as_deref(), path.unwrap_or(Path::new("-"))) {
        Ok(found) => found,
        Err(error) => return console.errors(&[error]),
    };
    match path {
        Some(path) => {
            output::create(path, scan::draft(&found).as_bytes())?;
            scan::summary(&mut console.out, &found)?;
            writeln!(console.out, "wrote {}", printable(&path.to_string_lossy()))?;
        }
        None => console.out.write_all(scan::draft(&found).as_bytes())?,
    }
    console.errors(&found.errors)
}
