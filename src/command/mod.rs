//! The `wick` command: arguments, files and the terminal, around the library.

mod check;
mod cli;
mod console;
mod derive;
mod explain;
mod init;
mod lsp;
mod output;
mod plot;
mod repl;
mod scan;
mod simulate;
mod values;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser};

use crate::api::{Status, printable};
use cli::{Cli, Command};
use console::Console;

/// Runs the `wick` command as the whole of this process, and gives its exit status. The first argument is its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<_> = arguments.into_iter().flat_map(with_jobs_apart).collect();
    let command = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command,
        Err(error) => return refuse(&error, &arguments),
    };
    let mut console = Console::new();
    let status = run(command, &mut console).and_then(|status| console.out.flush().map(|()| status));
    match status {
        _ if console.interrupted() => console::INTERRUPTED,
        Ok(status) => status.code(),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => console::PIPE_CLOSED,
        Err(error) => {
            console.complain(&error.to_string());
            Status::WrongInput.code()
        }
    }
}

/// Clap quotes a wrong argument as it stands, between escape codes of its own.
fn refuse(error: &clap::Error, arguments: &[OsString]) -> u8 {
    let is_plain = arguments.iter().map(|argument| argument.to_string_lossy()).all(|text| printable(&text) == text);
    if is_plain || !error.use_stderr() {
        error.exit();
    }
    for line in error.render().to_string().lines() {
        writeln!(io::stderr(), "{}", printable(line)).ok();
    }
    Status::WrongInput.code()
}

/// An expression may start with a minus, so clap would take `-j2` for one.
fn with_jobs_apart(argument: OsString) -> Vec<OsString> {
    match argument.to_str().and_then(|text| text.strip_prefix("-j")).filter(|count| count.parse::<u32>().is_ok()) {
        Some(count) => vec!["-j".into(), count.into()],
        None => vec![argument],
    }
}

fn run(command: Command, console: &mut Console) -> io::Result<Status> {
    match command {
        Command::Check(check) if check.watch => watch::run(&check, console),
        Command::Check(check) => check::run(&check, console),
        Command::Scan(scan) => scan::run(&scan, console),
        Command::Derive(derive) => derive::run(&derive, console),
        Command::Explain(explain) => explain::run(&explain, console),
        Command::Simulate(simulate) => simulate::run(&simulate, console),
        Command::Plot(plot) => plot::run(&plot, console),
        Command::Repl(repl) => repl::run(&repl, console),
        Command::Lsp(lsp) => lsp::run(&lsp, console),
        Command::Init(init) => init::run(&init, console),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wick", &mut script);
            console.out.write_all(&script).map(|()| Status::Holds)
        }
    }
}
