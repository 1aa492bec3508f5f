//! What stands in for the disk and the threads in a browser.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};

use super::{Options, Outcome, Statement, batch, implication};

thread_local! {
    static FILES: RefCell<BTreeMap<PathBuf, String>> = RefCell::default();
}

/// From now on these are all the files that there are.
pub(crate) fn mount(files: BTreeMap<PathBuf, String>) {
    FILES.set(files);
}

/// The path without `.` and `..`. No file lies above the top folder, so a path that leaves it has none.
pub(crate) fn canonical(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => plain.pop().then_some(())?,
            _ => plain.push(part),
        }
    }
    Some(plain)
}

pub(super) fn open(path: &Path) -> io::Result<Cursor<String>> {
    let text = canonical(path).and_then(|path| FILES.with_borrow(|files| files.get(&path).cloned()));
    text.map(Cursor::new).ok_or_else(|| io::Error::other("no such file is open in the playground"))
}

/// What `judge_all` gives for this statement, found on the calling thread.
pub(crate) fn judge(statement: &Statement, options: &Options) -> Vec<Outcome> {
    let mut outcomes = implication::with_both_readings(std::slice::from_ref(statement)).into_iter().map(|statement| {
        let judgement = batch::readable(batch::judge(&statement, options), &statement.inner().model);
        Outcome { statement, judgement }
    });
    implication::chosen(statement, &mut outcomes).expect("each reading has an outcome")
}
