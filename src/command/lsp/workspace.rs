//! The open files, and the readings that cover them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lsp_types::TextDocumentPositionParams;

use super::files::{Buffers, identity, path_of};
use super::reading::{Reading, named_root};

#[derive(Default)]
pub struct Workspace {
    pub buffers: Buffers,
    /// Of each open file, and of each main file that one of them names.
    readings: BTreeMap<PathBuf, Reading>,
    /// The readings that are shown. A chapter is read as a part of its manuscript, if that is known.
    roots: BTreeSet<PathBuf>,
}

impl Workspace {
    /// Reads again whatever has changed, in a buffer or on the disk, and tells whether anything has.
    pub fn refresh(&mut self) -> bool {
        let open = &self.buffers.0;
        let named = open.iter().filter_map(|(path, buffer)| Some((named_root(path, &buffer.text)?, path)));
        let named = named.filter(|(root, _)| self.buffers.find(root).is_none()).into_group_map();
        let wanted: BTreeSet<_> = open.keys().chain(named.keys()).collect();
        let before = self.readings.len();
        self.readings.retain(|path, reading| wanted.contains(path) && reading.snapshot.is_current(&self.buffers));
        if self.readings.len() == before && before == wanted.len() {
            return false;
        }
        for &path in &wanted {
            self.readings.entry(path.clone()).or_insert_with(|| Reading::new(path, &self.buffers));
        }
        let is_needed = |path: &&PathBuf| {
            named.get(*path).is_none_or(|chapters| chapters.iter().any(|own| self.readings[*path].has_input(own)))
        };
        self.roots = wanted.iter().copied().filter(is_needed).cloned().collect();
        // One at a time, so that of two files that include each other one stays.
        for path in wanted {
            if self.roots.iter().any(|root| root != path && self.readings[root].has_input(path)) {
                self.roots.remove(path);
            }
        }
        true
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.roots.iter().map(|root| &self.readings[root])
    }

    /// The readings that have this place, each with its position there. The file's own comes first.
    pub fn at(&self, place: &TextDocumentPositionParams) -> impl Iterator<Item = (&Reading, u32)> {
        let (path, position) = (path_of(&place.text_document.uri), place.position);
        let is_own = |root: &Path| identity(root) == identity(&path) || self.readings[root].has_input(&path);
        let readings = self.roots.iter().sorted_by_key(|root| !is_own(root)).map(|root| &self.readings[root]);
        readings.filter_map(move |reading| Some((reading, reading.position(&path, position)?)))
    }
}
