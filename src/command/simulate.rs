//! `wick simulate`

use std::io;
use std::time::Duration;

use clap::Args;

use super::cli::{Format, Question, WorkFlags};
use super::console::Console;
use super::derive;
use super::values::AtFlag;
use crate::api::{Error, Report, Status};
use crate::report::{json, latex, text};

const EXAMPLES: &str = "\
Examples:
  wick simulate 'E[tr(B Q Q B Q Q)]' --at n=40,N=60 --samples 1e5
  wick simulate 'E[tr(inv(Q + I))]' --at n=5,N=8 --format json
  wick simulate 'E[loss]' --in model.wick --at 'n=2,N=10,eta=1/2,w=[1,0]'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    at: AtFlag,
    #[command(flatten)]
    work: WorkFlags,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (setting, setting_file) = arguments.question.setting.read();
    let status = console.errors(&setting_file.errors)?;
    let mut options = arguments.work.options(console);
    options.timeout = arguments.work.timeout.unwrap_or(Duration::MAX);
    let estimate = derive::expression(&setting, &arguments.question.expression).and_then(|statement| {
        let at = arguments.at.values(&setting)?;
        console.busy(|| statement.simulate(&at, &options))
    });
    let estimate = match estimate {
        Ok(estimate) => estimate,
        Err(error) => return refuse(error, arguments.question.format, console),
    };
    match arguments.question.format {
        Format::Json => console.json(json::estimate(&estimate))?,
        _ if estimate.estimate.is_none() => {
            console.note(&format!("undecided: {}", estimate.reason.as_deref().unwrap_or("there is no estimate")))?;
        }
        Format::Text => text::estimate(&mut console.out, &estimate)?,
        Format::Latex => latex::estimate(&mut console.out, &estimate)?,
    }
    Ok(if estimate.estimate.is_some() { status } else { status.max(Status::Undecided) })
}

pub fn refuse(error: Error, format: Format, console: &mut Console) -> io::Result<Status> {
    let mut report = Report::default();
    report.errors.push(error);
    if format == Format::Json {
        json::report(&mut console.out, &report, false)?;
    }
    console.errors(&report.errors)
}
