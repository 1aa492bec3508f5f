//! The names that are bound around the part of a formula that is being read.

use std::cell::Cell;

use super::capture::Use;
use super::indices::Selector;
use super::symbols::Values;
use super::value::Value;
use crate::model::scope::Body;
use crate::model::{NodeId, SymbolId};
use crate::syntax::problem::{Ambiguous, BadName};
use crate::syntax::{Problem, Result, Span, memberships};

pub(super) enum Binding<'a> {
    /// Of a sum, of a `let` with an index, or of the family whose law is being read.
    Index { name: String, selector: Selector },
    /// Of the subscript of a mean.
    Variable { key: String, symbol: SymbolId, node: NodeId },
    /// Of a function. Only its own formula sees them. The sums in the arguments have numbers below `sums`.
    Parameters { body: &'a Body, arguments: Vec<Value>, sums: usize, is_used: Cell<bool> },
    /// Of a recursion, which sees no index outside it.
    Recursion,
}

#[derive(Default)]
pub(super) struct Bindings<'a> {
    /// The outermost first. A `let` may name what is bound, so each has the values that `let`s have under it.
    binders: Vec<(Binding<'a>, Values<'a>)>,
    /// How many of them stand outside the `let` that is being read.
    pub outside_let: usize,
    pub free: Free,
    pub uses: Vec<Use>,
}

/// Which free indices may stand in what is being read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Free {
    #[default]
    None,
    /// Those of the sides. In a condition, another one would suggest that it is to hold for all its values.
    Known,
    Any,
}

impl<'a> Bindings<'a> {
    pub fn open(&mut self, binding: Binding<'a>) {
        self.binders.push((binding, Values::default()));
    }

    pub fn close(&mut self) -> Option<Binding<'a>> {
        self.binders.pop().map(|binder| binder.0)
    }

    pub fn depth(&self) -> usize {
        self.binders.len()
    }

    /// The values of `let`s under the innermost binder that they can see, if there is one.
    pub fn lets(&mut self) -> Option<&mut Values<'a>> {
        self.binders
            .iter_mut()
            .rfind(|binder| !matches!(binder.0, Binding::Parameters { .. }))
            .map(|binder| &mut binder.1)
    }

    /// The innermost first, but without the outermost `skipped`.
    fn inner(&self, skipped: usize) -> impl Iterator<Item = &Binding<'a>> {
        self.binders[skipped..].iter().rev().map(|binder| &binder.0)
    }

    fn selectors(&self, skipped: usize) -> impl Iterator<Item = (&String, Selector)> {
        let visible = self.inner(skipped).take_while(|binding| !matches!(binding, Binding::Recursion));
        visible.filter_map(
            |binding| if let Binding::Index { name, selector } = binding { Some((name, *selector)) } else { None },
        )
    }

    pub fn indices(&self, skipped: usize) -> impl Iterator<Item = &String> {
        self.selectors(skipped).map(|found| found.0)
    }

    /// Whether it is the index of the update that is being read, whatever has been declared since.
    pub fn is_index_of_update(&self, wanted: &str) -> bool {
        let binding = self.binders.get(self.outside_let).map(|binder| &binder.0);
        matches!(binding, Some(Binding::Parameters { body, .. }) if body.is_update && body.index.as_deref() == Some(wanted))
    }

    /// A number that no enclosing sum has, and no sum in an argument.
    pub fn free_index(&self) -> usize {
        let least = |binding: &Binding| match *binding {
            Binding::Index { selector: Selector::Summed { index, .. }, .. } => index + 1,
            Binding::Parameters { sums, .. } => sums,
            _ => 0,
        };
        self.inner(0).map(least).max().unwrap_or(0)
    }

    /// Whether a `let` is being read in which neither a sum nor the name of the `let` binds this index.
    pub fn is_foreign_to_let(&self, wanted: &str) -> bool {
        let is_in_let = |binder: &(Binding, _)| matches!(binder.0, Binding::Parameters { body, .. } if body.index.as_deref() != Some(wanted));
        self.binders.get(self.outside_let).is_some_and(is_in_let)
            && self.indices(self.outside_let).all(|index| index != wanted)
    }

    /// The innermost index of this name.
    pub fn index(&self, wanted: &str) -> Option<Selector> {
        self.selectors(0).find(|found| found.0 == wanted).map(|found| found.1)
    }

    /// The innermost first.
    pub fn variables(&self) -> impl Iterator<Item = (&String, SymbolId, NodeId)> {
        self.inner(0).filter_map(|binding| match binding {
            Binding::Variable { key, symbol, node } => Some((key, *symbol, *node)),
            _ => None,
        })
    }

    /// The argument of the function that is being read, unless a variable hides its parameter.
    pub fn argument(&self, wanted: &str) -> Option<Value> {
        self.inner(self.outside_let).find_map(|binding| match binding {
            Binding::Variable { key, .. } if key == wanted => Some(None),
            Binding::Recursion => Some(None),
            Binding::Parameters { body, arguments, is_used, .. } => Some(
                body.parameters
                    .iter()
                    .position(|key| key == wanted)
                    .inspect(|_| is_used.set(true))
                    .map(|at| arguments[at]),
            ),
            _ => None,
        })?
    }

    /// The place of the mean that binds this name, or of the function that is being read if it has that parameter.
    fn binder_of(&self, wanted: &str) -> Option<usize> {
        self.binders.iter().enumerate().rposition(|(at, binder)| match &binder.0 {
            Binding::Variable { key, .. } => key == wanted,
            Binding::Parameters { body, .. } => {
                at == self.outside_let && body.parameters.iter().any(|key| key == wanted)
            }
            _ => false,
        })
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.binder_of(name).is_some()
    }

    /// Whether a parameter or a bound variable of this name stands inside every such index.
    pub fn hides_index(&self, name: &str) -> bool {
        self.binder_of(name).is_some_and(|at| self.indices(at).all(|index| index != name))
    }

    pub fn check_is_no_index(&self, key: &str, span: Span) -> Result<()> {
        if self.indices(self.outside_let).any(|index| index == key) {
            return Err(Problem::new(span, Ambiguous::IndexOrName { name: key.into() }));
        }
        Ok(())
    }

    /// A name has one value, even where it looks as if it varied with an index that came after it.
    pub fn check_has_no_index(&self, key: &str, name: &str, span: Span) -> Result<()> {
        let mut indices = self.indices(self.binder_of(key).unwrap_or(0));
        indices.find(|&index| memberships(key).any(|member| member.index == index)).map_or(Ok(()), |index| {
            Err(Problem::new(span, BadName::NoFamily { name: name.into(), index: index.to_string() }))
        })
    }
}
