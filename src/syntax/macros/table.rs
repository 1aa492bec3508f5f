//! The macros in force, and TeX's groups, at whose end a macro gets its earlier meaning back.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::syntax::Span;

#[derive(Clone, Copy, Debug)]
pub(in crate::syntax) enum Macro {
    /// With a `default`, the first parameter is optional.
    Plain { parameters: usize, default: Option<Span>, body: Span },
    /// A copy by `\let` of a command that was no macro then, whatever it is now.
    Builtin(u32),
    /// From `\DeclareMathOperator`.
    Operator(Span),
    /// From `\DeclarePairedDelimiter`.
    Delimiters(Span, Span),
    /// One whose parameters have delimiters or switches, which is an error only where it is used.
    Unsupported,
    /// It was redefined inside braces that may or may not have been a group.
    Doubtful,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::syntax) enum Group {
    /// A group, or else an argument such as that of `\AtBeginDocument`. Only TeX could tell.
    Braces,
    /// By name. That of `\begingroup` is empty.
    Environment(String),
    Formula,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Macros {
    by_name: Arc<FxHashMap<String, Macro>>,
    /// Each open group, with what the names that it has defined meant before.
    groups: Vec<(Group, FxHashMap<String, Option<Macro>>)>,
}

impl Macros {
    pub(super) fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub(in crate::syntax) fn get(&self, name: &str) -> Option<Macro> {
        self.by_name.get(name).copied()
    }

    pub(in crate::syntax) fn define(&mut self, name: &str, meaning: Macro, is_global: bool) {
        let earlier = Arc::make_mut(&mut self.by_name).insert(name.into(), meaning);
        if is_global {
            self.groups.iter_mut().for_each(|group| _ = group.1.remove(name));
        } else if let Some((_, defined)) = self.groups.last_mut() {
            defined.entry(name.into()).or_insert(earlier);
        }
    }

    /// Groups deeper than formulas may be are not told apart.
    pub(in crate::syntax) fn open(&mut self, group: Group) {
        if self.groups.len() < crate::syntax::limits::NESTING {
            self.groups.push((group, FxHashMap::default()));
        }
    }

    /// Ends a group, and lets its definitions stand.
    pub(in crate::syntax) fn keep(&mut self, group: &Group) {
        self.groups.pop_if(|open| open.0 == *group);
    }

    /// An end that does not fit is passed over.
    pub(in crate::syntax) fn close(&mut self, group: &Group) {
        let Some((_, defined)) = self.groups.pop_if(|open| open.0 == *group) else { return };
        for (name, earlier) in defined {
            let by_name = Arc::make_mut(&mut self.by_name);
            match (group, earlier) {
                (Group::Braces, None) => None,
                (Group::Braces, Some(_)) => by_name.insert(name, Macro::Doubtful),
                (_, Some(earlier)) => by_name.insert(name, earlier),
                (_, None) => by_name.remove(&name),
            };
        }
    }
}
