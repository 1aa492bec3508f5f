//! `wick check --watch`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use super::check::{self, Arguments};
use super::console::Console;
use crate::api::Status;

/// Polling sees a save however the editor makes it, on network drives too.
const POLL: Duration = Duration::from_millis(200);

type Stamp = (PathBuf, Option<(SystemTime, u64)>);

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    if arguments.paths.iter().any(|path| path == Path::new("-")) {
        return Err(io::Error::other("--watch needs files: standard input can be read only once"));
    }
    let mut files = Vec::new();
    loop {
        let stamped = stamp_inputs(arguments, &mut files);
        let interrupt = console.interrupt.clone();
        let is_over = || interrupt.load(Ordering::Relaxed) || stamps(arguments, &files) != stamped;
        let status = judge_until(is_over, arguments, console)?;
        if !is_over() {
            console.note("watching for changes; Ctrl-C to stop")?;
        }
        while !is_over() {
            thread::sleep(POLL);
        }
        if console.interrupted() {
            return Ok(status);
        }
        // An editor may empty the file first and fill it a moment later.
        thread::sleep(POLL / 2);
        writeln!(console.out)?;
    }
}

/// Each file is stamped before it is read, so that no save is missed. Only a reading tells which files those are.
fn stamp_inputs(arguments: &Arguments, files: &mut Vec<PathBuf>) -> Vec<Stamp> {
    loop {
        let (stamped, input) = (stamps(arguments, files), check::read(arguments, &mut drop));
        if stamped.iter().map(|stamp| &stamp.0).eq(&watched(arguments, &input.files)) {
            return stamped;
        }
        *files = input.files;
    }
}

fn judge_until(is_over: impl Fn() -> bool + Send, arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let mut options = arguments.judge.options(console);
    options.cancel = Arc::default();
    let cancel = &options.cancel;
    thread::scope(|scope| {
        let (_judging, judged) = mpsc::channel::<()>();
        thread::Builder::new().spawn_scoped(scope, move || {
            while judged.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                cancel.fetch_or(is_over(), Ordering::Relaxed);
            }
        })?;
        check::judge(arguments, &options, console)
    })
}

/// The files that were read, and any that are new in a folder.
fn watched(arguments: &Arguments, files: &[PathBuf]) -> BTreeSet<PathBuf> {
    arguments.paths.iter().flat_map(|path| check::sources(path)).flatten().chain(files.iter().cloned()).collect()
}

fn stamps(arguments: &Arguments, files: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |file: &Path| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok();
    watched(arguments, files).into_iter().map(|file| (file.clone(), stamp(&file))).collect()
}
