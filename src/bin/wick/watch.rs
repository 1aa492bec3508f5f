//! `wick check --watch`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wickcheck::Status;

use crate::check::{self, Arguments};
use crate::console::Console;

/// Polling sees a save however the editor makes it, on network drives too.
const POLL: Duration = Duration::from_millis(200);

type Stamp = (PathBuf, Option<(SystemTime, u64)>);

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    if arguments.paths.iter().any(|path| path == Path::new("-")) {
        return Err(io::Error::other("--watch needs files: standard input can be read only once"));
    }
    let sources = || stamps(arguments.paths.iter().flat_map(|path| check::sources(path)).flatten());
    loop {
        // Stamps are taken before the work, so that a save during it is not missed.
        let sources_then = sources();
        let documents = check::read(arguments);
        let included = || stamps(documents.iter().flat_map(|document| document.included.iter().cloned()));
        let included_then = included();
        let status = check::judge(arguments, &documents, console)?.status();
        console.note("watching for changes; Ctrl-C to stop")?;
        while !console.interrupted() && sources() == sources_then && included() == included_then {
            std::thread::sleep(POLL);
        }
        if console.interrupted() {
            return Ok(status);
        }
        // An editor may empty the file first and fill it a moment later.
        std::thread::sleep(POLL / 2);
        writeln!(console.out)?;
    }
}

fn stamps(files: impl Iterator<Item = PathBuf>) -> Vec<Stamp> {
    let stamp = |file: &Path| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok();
    files.map(|file| (file.clone(), stamp(&file))).collect()
}
