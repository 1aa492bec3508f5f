//! `wick derive`

use std::io::{self, Write};

use clap::{Args, ValueEnum};

use super::cli::{JudgeFlags, SettingFlag};
use super::console::Console;
use crate::api::{Error, Outcome, Report, Setting, Statement, Status, printable};
use crate::model::Kind;
use crate::report::text::{Text, closed_forms};
use crate::report::{json, latex, numpy};

const EXAMPLES: &str = "\
Examples:
  wick derive 'E[tr(B Q Q)^2]'
  wick derive 'E[Q^-1 B Q^-1]' --format latex
  wick derive 'Var[loss] where eta = 1' --in model.wick
  wick derive 'E[loss]' --in model.wick --collect sigma --format python

The closed form goes to standard output; its range and its Monte Carlo check go to standard error.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An expression, with `where` and `if` clauses if wanted
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    #[command(flatten)]
    setting: SettingFlag,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Group the answer by the powers of this symbol, and each group by the next one given
    #[arg(long, value_name = "SYMBOL")]
    collect: Vec<String>,
    /// Multiply the answer out, in place of looking for its shortest form
    #[arg(long)]
    expand: bool,
    #[command(flatten)]
    judge: JudgeFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Latex,
    Python,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (setting, setting_file) = arguments.setting.read();
    let (mut report, mut options) = (Report::default(), arguments.judge.options(console));
    report.errors = setting_file.errors;
    options.expand = arguments.expand;
    let statement =
        arguments.collect.iter().map(|name| symbol(&setting, name)).collect::<Result<_, _>>().and_then(|names| {
            options.collect = names;
            expression(&setting, &arguments.expression)
        });
    match statement {
        Ok(statement) => report.outcomes.push(console.busy(|| statement.judge(&options))),
        Err(error) => report.errors.push(error),
    }
    console.errors(&report.errors)?;
    let mut status = report.status();
    match (arguments.format, report.outcomes.first()) {
        (Format::Json, _) => json::report(&mut console.out, &report, arguments.judge.verbose)?,
        (_, Some(outcome)) => status = status.max(print(outcome, arguments, console)?),
        (_, None) => {}
    }
    // The process is about to end, and freeing a long answer term by term takes time.
    std::mem::forget(report);
    Ok(status)
}

fn print(outcome: &Outcome, arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let mut status = Status::Holds;
    match arguments.format {
        _ if !outcome.ok() => {}
        Format::Latex => latex::closed_form(&mut console.out, outcome)?,
        Format::Python => match numpy::function(outcome) {
            Ok(function) => write!(console.out, "{function}")?,
            Err(reason) => {
                console.note(&format!("no Python function: {reason}"))?;
                status = Status::Undecided;
            }
        },
        _ => writeln!(console.out, "{}", closed_forms(outcome).join("\n"))?,
    }
    console.aside(|text, err| Text { verbose: arguments.judge.verbose, ..text }.notes(err, outcome)).map(|()| status)
}

/// The ASCII spelling of a declared symbol or dimension.
fn symbol(setting: &Setting, name: &str) -> Result<String, Error> {
    let symbol = setting.expression(name).ok().filter(|symbol| symbol.kind() == Kind::Derive && symbol.is_parameter());
    let message = || format!("--collect takes a declared symbol or dimension, and `{}` is none", printable(name));
    symbol.map(|symbol| symbol.reading()).ok_or_else(|| Error::about("--collect", message()))
}

/// Reads a formula that has a value, and so is no equation or inequality.
pub fn expression(setting: &Setting, text: &str) -> Result<Statement, Error> {
    with_value(setting.expression(text)?)
}

pub fn with_value(statement: Statement) -> Result<Statement, Error> {
    if statement.kind() != Kind::Derive {
        let message = "expected an expression, but this compares two: judge it with `wick check -e 'claim ...'`";
        return Err(Error::about(statement.file(), message));
    }
    Ok(statement)
}
