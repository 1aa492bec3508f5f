//! The macros in force, with TeX's groups and conditionals, at whose ends a macro may lose its meaning.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::meaning::Macro;
use crate::syntax::token::Tok;
use crate::syntax::vocabulary::{self, Command};
use crate::syntax::{Sources, Span, limits};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::syntax) enum Group {
    /// A group, or else an argument such as that of `\AtBeginDocument`. Only TeX could tell.
    Braces,
    /// By name. That of `\begingroup` is empty.
    Environment(String),
    Formula,
}

/// What the names that were defined in a group or a branch meant before it.
type Earlier = FxHashMap<String, Option<Macro>>;

/// A conditional whose value is not known, so that each branch is read.
#[derive(Clone, Debug, Default)]
struct Conditional {
    opening: Option<Span>,
    earlier: Earlier,
    /// What each name meant at the end of each finished branch that defined it.
    outcomes: FxHashMap<String, Vec<Option<Macro>>>,
    branches: usize,
    has_else: bool,
}

/// A point in the reading, counted in definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(usize);

/// How many groups and conditionals are open.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Depth {
    groups: usize,
    conditionals: usize,
}

/// The meanings that a name has had, each with the moment from which it held.
type History = Vec<(Moment, Option<Macro>)>;

#[derive(Clone, Debug, Default)]
pub struct Macros {
    /// Old meanings are kept, since a display may be asked for long after it was passed.
    by_name: Arc<FxHashMap<String, History>>,
    now: Moment,
    groups: Vec<(Group, Earlier)>,
    /// Nothing for one whose value is known.
    conditionals: Vec<Option<Conditional>>,
    /// Whether `@` is a letter, as after `\makeatletter`.
    pub(in crate::syntax) at_is_letter: bool,
}

/// Whether the name is a symbol of TeX itself. `\E` and `\tr` are known here, but not to TeX.
pub(in crate::syntax) fn is_symbol(name: &str) -> bool {
    matches!(vocabulary::command(name), Some(Command::Token(Tok::Greek(_) | Tok::Plus | Tok::Times | Tok::Top)))
}

impl Macros {
    pub(in crate::syntax) fn get(&self, name: &str) -> Option<&Macro> {
        let history = self.by_name.get(name)?;
        history[..history.partition_point(|change| change.0 <= self.now)].last()?.1.as_ref()
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// The macros as they were, to expand with.
    pub fn at(&self, now: Moment) -> Self {
        Self { by_name: self.by_name.clone(), now, ..Self::default() }
    }

    /// Gives each macro that there was at that moment the meaning that it had.
    pub fn restore(&mut self, moment: Moment) {
        let earlier = self.at(moment);
        let changed = earlier.by_name.iter().filter(|(_, history)| history.last().is_some_and(|last| last.0 > moment));
        for (name, meaning) in changed.filter_map(|(name, _)| Some((name, earlier.get(name)?))) {
            self.set(name, Some(meaning.clone()));
        }
    }

    fn set(&mut self, name: &str, meaning: Option<Macro>) {
        if let Some(conditional) = self.conditionals.iter().rposition(Option::is_some) {
            let earlier = self.get(name).cloned();
            self.conditionals[conditional].get_or_insert_default().earlier.entry(name.into()).or_insert(earlier);
        }
        self.now.0 += 1;
        Arc::make_mut(&mut self.by_name).entry(name.into()).or_default().push((self.now, meaning));
    }

    pub(in crate::syntax) fn define(&mut self, name: &str, meaning: Macro, is_global: bool) {
        let earlier = self.get(name).cloned();
        self.set(name, Some(meaning));
        if is_global {
            self.groups.iter_mut().for_each(|group| _ = group.1.remove(name));
        } else if let Some((_, defined)) = self.groups.last_mut() {
            defined.entry(name.into()).or_insert(earlier);
        }
    }

    /// Groups deeper than formulas may be are not told apart.
    pub(in crate::syntax) fn open(&mut self, group: Group) {
        if self.groups.len() < limits::NESTING {
            self.groups.push((group, Earlier::default()));
        }
    }

    /// Ends a group, and lets its definitions stand.
    pub(in crate::syntax) fn keep(&mut self, group: &Group) {
        self.groups.pop_if(|open| open.0 == *group);
    }

    /// An end that does not fit is passed over.
    pub(in crate::syntax) fn close(&mut self, group: &Group, sources: &Sources) {
        let Some((_, defined)) = self.groups.pop_if(|open| open.0 == *group) else { return };
        for (name, earlier) in defined {
            let meaning = match group {
                Group::Braces => one_of(&name, vec![earlier, self.get(&name).cloned()], sources),
                _ => earlier,
            };
            self.set(&name, meaning);
        }
    }

    pub(in crate::syntax) fn depth(&self) -> Depth {
        Depth { groups: self.groups.len(), conditionals: self.conditionals.len() }
    }

    /// Whether what stands here is carried out for certain, given that what stood at that depth was.
    pub(in crate::syntax) fn is_certain(&self, since: Depth) -> bool {
        self.conditionals.iter().skip(since.conditionals).all(Option::is_none)
            && self.groups.iter().skip(since.groups).all(|group| group.0 != Group::Braces)
    }

    /// Where the innermost conditional of unknown value starts.
    pub(in crate::syntax) fn doubt(&self) -> Option<Span> {
        self.conditionals.iter().flatten().rev().find_map(|conditional| conditional.opening)
    }

    /// Starts a conditional whose value is known.
    pub(in crate::syntax) fn decide(&mut self) {
        if self.conditionals.len() < limits::NESTING {
            self.conditionals.push(None);
        }
    }

    /// Starts a conditional whose value is not known.
    pub(in crate::syntax) fn branch(&mut self, opening: Option<Span>) {
        if self.conditionals.len() < limits::NESTING {
            self.conditionals.push(Some(Conditional { opening, ..Conditional::default() }));
        }
    }

    /// Starts the next branch with the macros from before the first. There is none if the value is known.
    pub(in crate::syntax) fn next_branch(&mut self, is_last: bool) -> bool {
        let Some(innermost) = self.conditionals.last_mut() else { return true };
        let Some(mut conditional) = innermost.take() else { return false };
        for (name, earlier) in std::mem::take(&mut conditional.earlier) {
            conditional.outcomes.entry(name.clone()).or_default().push(self.get(&name).cloned());
            self.now.0 += 1;
            Arc::make_mut(&mut self.by_name).entry(name).or_default().push((self.now, earlier));
        }
        conditional.branches += 1;
        conditional.has_else |= is_last;
        self.conditionals.pop();
        self.conditionals.push(Some(conditional));
        true
    }

    pub(in crate::syntax) fn end_conditional(&mut self, sources: &Sources) {
        self.next_branch(false);
        let Some(Some(conditional)) = self.conditionals.pop() else { return };
        for (name, mut meanings) in conditional.outcomes {
            if meanings.len() < conditional.branches || !conditional.has_else {
                meanings.push(self.get(&name).cloned());
            }
            self.set(&name, one_of(&name, meanings, sources));
        }
    }

    /// Ends the conditionals that a file has left open.
    pub(in crate::syntax) fn end_conditionals(&mut self, depth: Depth, sources: &Sources) {
        while self.conditionals.len() > depth.conditionals {
            self.end_conditional(sources);
        }
    }

    /// Forgets the groups that a package seems to have left open.
    pub(in crate::syntax) fn keep_groups(&mut self, depth: Depth) {
        self.groups.truncate(depth.groups);
    }
}

/// The meaning of a name that has one of these. A name with none cannot have been used, so that case is left out.
fn one_of(name: &str, meanings: Vec<Option<Macro>>, sources: &Sources) -> Option<Macro> {
    let may_be_symbol = meanings.iter().any(Option::is_none) && is_symbol(name);
    let mut meanings = meanings.into_iter().flatten();
    let first = meanings.next()?;
    let is_certain = !may_be_symbol && meanings.all(|other| other.is_like(&first, sources));
    Some(if is_certain { first } else { Macro::Doubtful })
}
