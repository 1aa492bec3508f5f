//! `wick explain`

use std::io;

use clap::Args;

use super::cli::{Format, Question, WorkFlags};
use super::console::Console;
use super::output::{Kind, Output};
use super::{derive, simulate};
use crate::api::{Derivation, Error, Status};
use crate::report::{derivation, diagrams};

const EXAMPLES: &str = "\
Examples:
  wick explain 'E[tr(B Q B Q)]' --svg pairings.svg
  wick explain 'E[tr(Q^-2)]' --format latex
  wick explain 'E[tr(Q^2)] >= n N^2'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// Draw the pairings of a Gaussian product to this file
    #[arg(long, value_name = "FILE", value_parser = |path: &str| Output::new(path, Kind::Svg))]
    svg: Option<Output>,
    #[command(flatten)]
    work: WorkFlags,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (setting, setting_file) = arguments.question.setting.read();
    let status = console.errors(&setting_file.errors)?;
    let read = setting.expression(&arguments.question.expression);
    let statement = match read.and_then(|it| if it.inner().is_inequality() { Ok(it) } else { derive::with_value(it) }) {
        Ok(statement) => statement,
        Err(error) => return simulate::refuse(error, arguments.question.format, console),
    };
    let found = match console.busy(|| Derivation::of(&statement, &arguments.work.options(console))) {
        Ok(found) => found,
        Err(reason) => return console.note(&format!("undecided: {reason}")).map(|()| status.max(Status::Undecided)),
    };
    match arguments.question.format {
        Format::Text => derivation::text(&mut console.out, &found)?,
        Format::Latex => derivation::latex(&mut console.out, &found)?,
        Format::Json => console.json(derivation::json(&found))?,
    }
    let Some(output) = &arguments.svg else { return Ok(status) };
    match diagrams::picture(&found)? {
        Some(picture) => output.save(picture.as_bytes(), &setting_file.included).map(|()| status),
        None => {
            let cause =
                "there are no pairings to draw: they are listed for a Gaussian with at most 10 copies in a product";
            console.errors(&[Error::about(&output.path.to_string_lossy(), cause)])
        }
    }
}
