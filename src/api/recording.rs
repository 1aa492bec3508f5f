//! A reading that can be repeated in another process, where its files may be gone.

use std::cell::RefCell;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{self, Disk};
use super::{Document, Setting};
use crate::syntax::Loader;

/// A text, with the files that it brought in.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    name: String,
    text: String,
    files: Vec<Loaded>,
}

#[derive(Serialize, Deserialize)]
struct Loaded {
    from_file: String,
    path: String,
    name_and_text: (String, String),
}

impl Recording {
    /// Reads as [`Setting::read`] does.
    pub fn of_text(setting: &mut Setting, name: &str, text: String) -> (Document, Self) {
        let recorder = Recorder::default();
        let document = Document::collected(|take| setting.stream_through(name, text.clone(), &recorder, take));
        (document, Self { name: name.to_owned(), text, files: recorder.files.into_inner() })
    }

    /// Reads as [`Setting::read_file`] does. Of a file that cannot be read there is nothing to repeat.
    pub fn of_file(setting: &mut Setting, path: &Path) -> (Document, Option<Self>) {
        let name = path.display().to_string();
        match files::read_path(path).map(|text| Self::of_text(setting, &name, text)) {
            Ok((document, recording)) => (document, Some(recording)),
            Err(cause) => (setting.stream(&name, Err(cause), &mut drop), None),
        }
    }

    pub fn repeat(&self, setting: &mut Setting) -> Document {
        Document::collected(|take| setting.stream_through(&self.name, self.text.clone(), self, take))
    }
}

impl Loader for Recording {
    fn load(&self, from_file: &str, path: &str) -> Result<(String, String), String> {
        let file = self.files.iter().find(|file| file.from_file == from_file && file.path == path);
        file.map(|file| file.name_and_text.clone()).ok_or_else(|| "it was not recorded".to_owned())
    }
}

#[derive(Default)]
struct Recorder {
    disk: Disk,
    files: RefCell<Vec<Loaded>>,
}

impl Loader for Recorder {
    fn load(&self, from_file: &str, path: &str) -> Result<(String, String), String> {
        self.disk.load(from_file, path).inspect(|loaded| {
            let file = Loaded { from_file: from_file.into(), path: path.into(), name_and_text: loaded.clone() };
            self.files.borrow_mut().push(file);
        })
    }
}
