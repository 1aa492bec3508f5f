//! Line editing on a terminal: history, completion and entries of several lines.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Helper};

use super::entry;
use crate::syntax::WORDS;

pub struct Editor {
    editor: rustyline::Editor<Language, FileHistory>,
    history: Option<PathBuf>,
}

impl Editor {
    pub fn new() -> io::Result<Self> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        let config = config.max_history_size(1000).map_err(io::Error::other)?.build();
        let mut editor = rustyline::Editor::with_config(config).map_err(io::Error::other)?;
        let history = std::env::home_dir().map(|home| home.join(".wick_history"));
        // The prompt works without a history file, so trouble with it is not reported.
        history.as_ref().and_then(|file| editor.load_history(file).ok());
        Ok(Self { editor, history })
    }

    /// The next entry; an empty one after Ctrl-C, and none after Ctrl-D.
    pub fn read(&mut self, names: Vec<String>) -> io::Result<Option<String>> {
        self.editor.set_helper(Some(Language { names }));
        match self.editor.readline("wick> ") {
            Ok(entry) => {
                self.history.as_ref().and_then(|file| self.editor.append_history(file).ok());
                Ok(Some(entry))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

struct Language {
    names: Vec<String>,
}

impl Completer for Language {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
        let known = self.names.iter().map(String::as_str).chain(WORDS.iter().copied());
        Ok((start, known.filter(|word| word.starts_with(&line[start..cursor])).unique().map(String::from).collect()))
    }
}

impl Validator for Language {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let typed = context.input();
        let ends_blank = typed.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
        Ok(if !ends_blank && entry::is_unfinished(typed) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Hinter for Language {
    type Hint = String;
}

impl Highlighter for Language {}

impl Helper for Language {}
