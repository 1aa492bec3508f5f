//! The declared names that a statement has used so far, and the values that `where` gives them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::value::Value;
use crate::domain::DimId;
use crate::model::scope::{Entry, Meaning, Setting};
use crate::model::{Comparison, Dim, Model, Property, Symbol, SymbolId};
use crate::syntax::problem::Limit;
use crate::syntax::{Declaration, Expr, Problem, Result, Span, limits};

/// Of the names that a value rests on, those that some function has as a parameter, or that a mean binds (for a
/// part, the whole).
pub(super) type Mentions<'a> = BTreeSet<&'a str>;
pub(super) type Values<'a> = FxHashMap<&'a str, (Value, Mentions<'a>)>;

#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// In the order of the model's lists. An open size has no entry.
    dims: Vec<Option<&'a Entry>>,
    /// Nor has a bound variable, or a free index.
    symbols: Vec<Option<&'a Entry>>,
    /// By declaration, and by item where each has a frame of its own.
    frames: Vec<(Span, usize)>,
    /// Of dimensions and symbols, and of `let`s outside every binder.
    pub values: Values<'a>,
    pub families: FxHashMap<&'a str, (SymbolId, Mentions<'a>)>,
    /// Those of the value that is being built.
    pub mentions: Mentions<'a>,
    /// The names whose values are being built.
    pub open: FxHashSet<&'a str>,
    /// The `let`s that were read at least once.
    pub read: FxHashSet<&'a str>,
    /// What the law of each symbol asks of its fixed arguments, or a second property of the symbol itself.
    pub ranges: FxHashMap<SymbolId, Vec<(Comparison, Span)>>,
    /// The `where` clause.
    pub fixed: FxHashMap<&'a str, &'a Expr>,
    /// The symbols of that clause that something varies, so that their values must wait.
    pub deferred: FxHashSet<&'a str>,
}

impl<'a> Symbols<'a> {
    pub fn used(&self, setting: &'a Setting) -> impl Iterator<Item = &'a Entry> {
        let lets = self.read.iter().filter_map(|key| setting.get(key));
        self.dims.iter().chain(&self.symbols).flatten().copied().chain(lets)
    }

    pub fn add_dim(&mut self, model: &mut Model, entry: &'a Entry, dim: Dim) -> Result<DimId> {
        if self.dims.iter().flatten().count() >= limits::DIMS {
            return Err(Problem::new(entry.name.span, Limit::Dimensions));
        }
        self.dims.push(Some(entry));
        model.dims.push(dim);
        Ok(DimId(self.dims.len() - 1))
    }

    pub fn add_open_size(&mut self) {
        self.dims.push(None);
    }

    pub fn dim(&self, dim: DimId) -> Option<&'a Entry> {
        self.dims[dim.0]
    }

    pub fn add(&mut self, model: &mut Model, entry: Option<&'a Entry>, symbol: Symbol, span: Span) -> Result<SymbolId> {
        if self.symbols.len() >= limits::SYMBOLS {
            return Err(Problem::new(span, Limit::Symbols));
        }
        self.symbols.push(entry);
        model.symbols.push(symbol);
        Ok(SymbolId(self.symbols.len() - 1))
    }

    pub fn frame(&mut self, declaration: Span, item: usize) -> Property {
        let frame = self.frames.iter().position(|&frame| frame == (declaration, item)).unwrap_or(self.frames.len());
        if frame == self.frames.len() {
            self.frames.push((declaration, item));
        }
        Property::Orthonormal { frame }
    }

    /// A law in a subscript makes new frames each time that it is read.
    pub fn forget_frames(&mut self, law: Span) {
        self.frames.iter_mut().filter(|frame| frame.0 == law).for_each(|frame| frame.0 = Span::default());
    }

    /// The position in its declaration of the first symbol of a frame.
    pub fn first_of_frame(&self, frame: usize) -> usize {
        self.frames[frame].1
    }

    pub fn key(&self, symbol: SymbolId) -> &'a str {
        self.symbols[symbol.0].map_or("", |entry| &entry.name.key)
    }

    pub fn declaration(&self, symbol: SymbolId) -> Option<&'a Declaration> {
        if let Meaning::Symbol(declaration, _) = &self.symbols[symbol.0]?.meaning { Some(declaration) } else { None }
    }

    /// The place in the order of declaration of each dimension, and of each symbol.
    pub fn ranks(&self, draft: &Draft) -> [Vec<usize>; 2] {
        let rank = |entry: &Option<&Entry>| entry.map_or(usize::MAX, |entry| entry.rank);
        let mut symbols: Vec<_> = self.symbols.iter().map(rank).collect();
        // A name that is declared again keeps its place, but must still follow those in its law.
        for at in 0..symbols.len() {
            symbols[at] = draft.parents(SymbolId(at)).map(|parent| symbols[parent.0]).fold(symbols[at], usize::max);
        }
        [self.dims.iter().map(rank).collect(), symbols]
    }
}
