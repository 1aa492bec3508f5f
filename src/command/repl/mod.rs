//! `wick repl`

mod editor;
mod entry;

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::atomic::Ordering;

use clap::Args;
use itertools::Itertools;

use crate::api::{Error, Options, Setting, Statement, Status, judge_all};
use crate::command::cli::{JudgeFlags, SettingFlag};
use crate::command::console::Console;
use crate::report::text::{Text, closed_forms};
use crate::syntax::starts_with_keyword;
use crate::verdict::Verdict;
use entry::Entries;

const HELP: &str = "\
At the prompt:
  E[tr(Q^2)]                 an expression is derived
  E[x x'] = I                an equation is judged, and an inequality tested
  random u[n] ~ Sphere       any statement of the language works; names may be declared again
  :names  :help  :quit       list the declared names, show this, leave (or Ctrl-D)

An unfinished line goes on in the next, and a blank line ends it. Tab completes names. Ctrl-C stops a calculation.";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    setting: SettingFlag,
    #[command(flatten)]
    judge: JudgeFlags,
}

struct Prompt<'a> {
    setting: Setting,
    options: Options,
    text: Text,
    console: &'a mut Console,
    status: Status,
    finished: bool,
}

pub fn run(arguments: &Arguments, console: &mut Console) -> io::Result<Status> {
    let (setting, setting_file) = arguments.setting.read();
    let status = console.errors(&setting_file.errors)?;
    let (options, text) = (arguments.judge.options(console), console.text(arguments.judge.verbose));
    let mut prompt = Prompt { setting, options, text, console, status, finished: false };
    if io::stdin().is_terminal() {
        prompt.converse().map(|()| Status::Holds)
    } else {
        prompt.follow(io::stdin().lock()).map(|()| prompt.status)
    }
}

impl Prompt<'_> {
    fn converse(&mut self) -> io::Result<()> {
        let mut editor = editor::Editor::new()?;
        self.console.note(&format!("wick {}. Try E[tr(Q^2)], or :help.", env!("CARGO_PKG_VERSION")))?;
        self.console.catch_interrupt();
        while !self.finished
            && let Some(typed) = editor.read(self.setting.names())?
        {
            self.follow(typed.as_bytes())?;
            if self.console.interrupt.swap(false, Ordering::Relaxed) {
                self.console.note("interrupted")?;
            }
        }
        Ok(())
    }

    fn follow(&mut self, input: impl BufRead) -> io::Result<()> {
        let mut entries = Entries::new(input);
        while !self.finished
            && !self.console.interrupted()
            && let Some(entry) = entries.next()?
        {
            self.enter(&entry)?;
            self.console.out.flush()?;
        }
        Ok(())
    }

    fn enter(&mut self, entry: &str) -> io::Result<()> {
        let declared = |name: &str| self.setting.names().iter().any(|other| other == name);
        match entry.trim() {
            word @ ("quit" | "exit" | "help") if declared(word) => return self.judge(entry),
            ":quit" | ":q" | "quit" | "exit" => self.finished = true,
            ":help" | "help" | "?" => writeln!(self.console.out, "{HELP}")?,
            ":names" => writeln!(self.console.out, "{}", self.setting.names().iter().format(" "))?,
            _ => return self.judge(entry),
        }
        Ok(())
    }

    fn judge(&mut self, entry: &str) -> io::Result<()> {
        let statements = match self.read(entry) {
            Ok(statements) => statements,
            Err(errors) => return self.console.errors(&errors).map(|status| self.status = self.status.max(status)),
        };
        let bar = self.console.progress(statements.len());
        for outcome in judge_all(&statements, &self.options) {
            self.status = self.status.max(outcome.status());
            let out = &mut self.console.out;
            bar.suspend(|| {
                if outcome.verdict() == Verdict::Derived {
                    writeln!(out, "{}", closed_forms(&outcome).join("\n"))?;
                }
                self.text.notes(out, &outcome).and_then(|()| out.flush())
            })?;
            bar.inc(1);
        }
        Ok(())
    }

    /// An entry with an error changes nothing.
    fn read(&mut self, entry: &str) -> Result<Vec<Statement>, Vec<Error>> {
        let (mut setting, mut statements) = (self.setting.clone(), Vec::new());
        for part in entry::statements(entry) {
            if starts_with_keyword(part) {
                let document = setting.read("<prompt>", part);
                if !document.errors.is_empty() {
                    return Err(document.errors);
                }
                statements.extend(document.statements);
            } else {
                statements.push(setting.expression(part).map_err(|error| vec![error])?);
            }
        }
        self.setting = setting;
        Ok(statements)
    }
}
