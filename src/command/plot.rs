//! `wick plot`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::cli::{SettingFlag, WorkFlags};
use super::console::Console;
use super::derive;
use super::output::{Kind, Output, has_extension};
use super::values::{self, AtFlag};
use crate::api::{Error, Figure, Plot, Setting, Statement, Status, Sweep};
use crate::report::csv;
use crate::report::svg::{self, Layout};

const EXAMPLES: &str = "\
Examples:
  wick plot 'E[tr(pinv(X) pinv(X)^T)]' --over N=2..100 --at n=40 --log-y -o peak.svg
  wick plot '\"mean\": E[loss]' '\"spread\": sqrt(Var[loss])' --in model.wick --over eta=0..1 -o loss.svg -o loss.csv
  wick plot --cdf loss 'E[loss] + sqrt(Var[loss]/delta)' --in model.wick --over delta=0.01..1 -o bound.svg";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Scalar expressions, one for each curve. A "label": before one names it in the legend
    #[arg(value_name = "EXPR", required_unless_present = "cdf")]
    expressions: Vec<String>,
    /// The dimension or scalar that varies, such as N=2..100
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = sweep, required_unless_present = "cdf")]
    over: Option<Sweep>,
    #[command(flatten)]
    at: AtFlag,
    #[command(flatten)]
    setting: SettingFlag,
    /// Draw the empirical distribution of this random scalar. Each EXPR is then a bound on it
    /// that fails with probability at most the --over scalar
    #[arg(long, value_name = "EXPR")]
    cdf: Vec<String>,
    /// Write the figure (.svg) or its numbers (.csv); may be repeated [default: the numbers, on standard output]
    #[arg(short, long, value_name = "FILE", value_parser = output)]
    output: Vec<Output>,
    /// How many Monte Carlo points a curve has
    #[arg(long, value_name = "K", default_value_t = 20, value_parser = clap::value_parser!(u16).range(..=1000))]
    points: u16,
    /// Draw no Monte Carlo points
    #[arg(long)]
    no_mc: bool,
    /// A logarithmic horizontal axis
    #[arg(long, help_heading = "Appearance")]
    log_x: bool,
    /// A logarithmic vertical axis
    #[arg(long, help_heading = "Appearance")]
    log_y: bool,
    /// The part of the horizontal axis to show
    #[arg(long, value_name = "LOW..HIGH", value_parser = values::interval, allow_hyphen_values = true, help_heading = "Appearance")]
    x_range: Option<(f64, f64)>,
    /// The part of the vertical axis to show
    #[arg(long, value_name = "LOW..HIGH", value_parser = values::interval, allow_hyphen_values = true, help_heading = "Appearance")]
    y_range: Option<(f64, f64)>,
    /// A title above the figure
    #[arg(long, value_name = "TEXT", help_heading = "Appearance")]
    title: Option<String>,
    /// A name for the vertical axis
    #[arg(long, value_name = "TEXT", help_heading = "Appearance")]
    y_label: Option<String>,
    #[command(flatten)]
    work: WorkFlags,
}

fn sweep(text: &str) -> Result<Sweep, String> {
    let (name, ends) = text.split_once('=').ok_or("expected NAME=LOW..HIGH, such as N=2..100")?;
    let (low, high) = values::interval(ends)?;
    Ok(Sweep { name: name.trim().to_owned(), low, high, log: false })
}

fn output(path: &str) -> io::Result<Output> {
    let mut kinds = [("svg", Kind::Svg), ("csv", Kind::Csv)].into_iter();
    let kind = kinds.find_map(|(extension, kind)| has_extension(Path::new(path), extension).then_some(kind));
    Output::new(path, kind.ok_or_else(|| io::Error::other("the name must end in .svg or .csv"))?)
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (setting, setting_file) = arguments.setting.read();
    let status = console.errors(&setting_file.errors)?;
    let figure = match compute(arguments, &setting, console) {
        _ if console.interrupted() => return Ok(status),
        Ok(figure) => figure,
        Err(error) => return console.errors(&[error]),
    };
    for curve in &figure.curves {
        curve.notes.iter().try_for_each(|note| console.note(&format!("{}: {note}", curve.label)))?;
    }
    if figure.curves.iter().all(|curve| curve.is_empty()) {
        console.note("undecided: there is nothing to draw")?;
        return Ok(status.max(Status::Undecided));
    }
    let status = status.max(write(arguments, &figure, &setting_file.included, console)?);
    let complete = !figure.curves.iter().any(|curve| curve.is_empty() || curve.is_incomplete);
    Ok(if complete { status } else { status.max(Status::Undecided) })
}

fn compute(arguments: &Arguments, setting: &Setting, console: &Console) -> Result<Figure, Error> {
    let labelled = |text: &String| {
        let (label, formula) = split_label(text).unwrap_or((text, text));
        Ok((label.to_owned(), derive::expression(setting, formula)?))
    };
    let read = |texts: &[String]| texts.iter().map(labelled).collect::<Result<Vec<(String, Statement)>, Error>>();
    let log = arguments.log_x && arguments.cdf.is_empty();
    let over = arguments.over.clone().map(|over| Sweep { log, ..over });
    over.iter().try_for_each(|over| values::settable(setting, "--over", &over.name))?;
    let plot = Plot {
        expressions: read(&arguments.expressions)?,
        distributions: read(&arguments.cdf)?,
        over,
        at: arguments.at.values(setting)?,
        points: if arguments.no_mc { 0 } else { arguments.points.into() },
    };
    console.busy(|| plot.figure(&arguments.work.options(console)))
}

/// `"label": formula`
fn split_label(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.trim_start().strip_prefix(['"', '“'])?.split_once(['"', '”'])?;
    Some((label, rest.trim_start().strip_prefix(':')?))
}

fn write(arguments: &Arguments, figure: &Figure, inputs: &[PathBuf], console: &mut Console) -> io::Result<Status> {
    if arguments.output.is_empty() {
        return console.out.write_all(&csv::table(figure)?).map(|()| Status::Holds);
    }
    let layout = Layout {
        title: arguments.title.clone(),
        y_label: arguments.y_label.clone(),
        log_x: arguments.log_x,
        log_y: arguments.log_y,
        x_range: arguments.x_range,
        y_range: arguments.y_range,
    };
    let save = |output: &Output| {
        let contents =
            if output.kind == Kind::Csv { csv::table(figure)? } else { svg::picture(figure, &layout)?.into() };
        output.save(&contents, inputs)
    };
    let mut status = Status::Holds;
    for failure in arguments.output.iter().filter_map(|output| save(output).err()) {
        console.complain(&failure.to_string());
        status = Status::WrongInput;
    }
    Ok(status)
}
