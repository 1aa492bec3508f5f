//! The subcommands, and the flags that several of them share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::console::Console;
use super::{check, derive, explain, init, lsp, plot, repl, scan, simulate, values};
use crate::api::{Document, Options, Setting};

const EXAMPLES: &str = "\
Examples:
  wick derive 'E[tr(B Q B Q)]'
  wick check -e 'claim E[tr(Q^2)] = n N (n + N + 1)'
  wick init && wick check starter.wick
  wick scan paper.tex -o paper.wick && wick check paper.wick --report report.html

Without --in, a one-liner may use or redeclare these names:
  dim n, N; matrix A[n,n], C[n,n]; matrix B[n,n] symmetric; vector b[n], c[n]
  random x[n], X[n,N] ~ Normal; let Q = X X'

Exit status:
  0  every statement came out as it demands
  1  one came out the other way
  2  the input is wrong
  3  something is undecided
  4  Monte Carlo contradicts an exact result";

/// Proves, refutes and derives identities for expectations of Gaussian random matrices
#[derive(Parser)]
#[command(name = "wick", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge the statements of files, folders and manuscripts
    Check(check::Arguments),
    /// List the displays of a manuscript, and draft a file that checks them
    Scan(scan::Arguments),
    /// Print the closed form of an expression
    Derive(derive::Arguments),
    /// Show how a closed form comes about, or why an inequality holds
    Explain(explain::Arguments),
    /// Estimate an expression by Monte Carlo alone
    Simulate(simulate::Arguments),
    /// Draw exact curves with Monte Carlo points, or a distribution against its bounds
    Plot(plot::Arguments),
    /// Derive and judge at a prompt
    Repl(repl::Arguments),
    /// Show verdicts in an editor, as a language server
    Lsp(lsp::Arguments),
    /// Write a starter file, or identities from the library
    Init(init::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  wick completions bash > ~/.local/share/bash-completion/completions/wick")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Latex,
}

// What `explain` and `simulate` take.
#[derive(Args)]
pub struct Question {
    /// An expression, with `where` and `if` clauses if wanted
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,
    #[command(flatten)]
    pub setting: SettingFlag,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Args)]
pub struct SettingFlag {
    /// Take declarations, lets and assumptions from this file
    #[arg(long = "in", value_name = "FILE")]
    pub file: Option<PathBuf>,
}

impl SettingFlag {
    /// The setting, and what else its file gave. The file's own statements are not judged.
    pub fn read(&self) -> (Setting, Document) {
        let Some(file) = &self.file else { return (Setting::standard(), Document::default()) };
        let mut setting = Setting::new();
        let mut document = setting.stream_file(file, &mut drop);
        document.unchecked_displays = 0;
        document.manuscripts.clear();
        document.included.push(file.clone());
        (setting, document)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Sampling and limits")]
pub struct WorkFlags {
    /// Samples for each estimate, such as 50000 or 1e6 [default: by the cost of a sample]
    #[arg(long, value_name = "K", value_parser = values::samples)]
    samples: Option<u64>,
    /// The same seed gives the same output, for any --jobs
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    seed: u64,
    /// Threads [default: one for each core]
    #[arg(short, long, value_name = "J", value_parser = values::jobs)]
    jobs: Option<NonZeroUsize>,
    /// Time limit for each statement, curve or estimate [default: 60; for simulate, none]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub timeout: Option<Duration>,
    /// Memory limit for each statement
    #[arg(long, value_name = "MIB", default_value_t = Options::default().memory_mib, value_parser = values::mebibytes)]
    memory: usize,
}

impl WorkFlags {
    pub fn options(&self, console: &Console) -> Options {
        let mut options = Options::default();
        options.samples = self.samples;
        options.seed = self.seed;
        options.jobs = self.jobs;
        options.timeout = self.timeout.unwrap_or(options.timeout);
        options.memory_mib = self.memory;
        options.cancel = console.interrupt.clone();
        options
    }
}

#[derive(Args)]
pub struct JudgeFlags {
    /// Show how each formula was read, its closed form and its estimate
    #[arg(short, long)]
    pub verbose: bool,
    /// Skip the Monte Carlo cross-check (a `test` still samples)
    #[arg(long)]
    no_mc: bool,
    #[command(flatten)]
    work: WorkFlags,
}

impl JudgeFlags {
    pub fn options(&self, console: &Console) -> Options {
        let mut options = self.work.options(console);
        options.cross_check = !self.no_mc;
        options
    }
}
