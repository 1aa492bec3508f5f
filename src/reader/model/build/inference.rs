//! Reads a statement again until it knows what only a later part tells: open sizes, and what is free or bound.

use std::collections::BTreeSet;

use num_traits::One;
use rustc_hash::FxHashMap;

use super::open_sizes::Site;
use super::symbols::Symbols;
use super::{Builder, Context, names, sizes};
use crate::domain::{DimId, Shape, Size};
use crate::model::scope::Entry;
use crate::model::{Dim, SymbolId};
use crate::notation::Name;
use crate::syntax::problem::{BadShape, Limit};
use crate::syntax::{Names, Problem, Result, Span, Term, limits};

/// A size, each term with the declarations of its dimensions, since each reading numbers those anew.
type Terms<'a> = Vec<(i64, Vec<&'a Entry>)>;

/// What earlier readings have found.
#[derive(Default)]
pub(super) struct Inferred<'a> {
    sizes: FxHashMap<Site, Terms<'a>>,
    /// The size that the indices at a text have in this reading. Nothing, if they have none or several.
    index_sizes: FxHashMap<Span, Option<Size>>,
    /// The same without the `where`.
    declared_sizes: FxHashMap<Span, Terms<'a>>,
    /// The free indices that were taken for the second index of a sum.
    pub free: BTreeSet<String>,
    /// The declared names that a mean binds, or binds a part of, and how many this reading knew from its start.
    pub rebound: BTreeSet<&'a str>,
    known_rebound: usize,
    /// How many open sizes this reading has met at each text.
    met: FxHashMap<Span, usize>,
    /// `where n = 1` would turn into scalars the vectors that give a size, so sizes are first sought without it.
    pub ignores_values: bool,
    /// Whether a reading has missed the shapes that were declared.
    wants_declared: bool,
    /// Whether the text is a scalar without the `where`. Nothing, if it is one at some of its uses only.
    declared_scalars: FxHashMap<Span, Option<bool>>,
}

/// The last reading, with its builder. `has_values` if the statement has a `where`.
pub(super) fn settled<'a, T>(
    context: Context<'a>,
    mut has_values: bool,
    mut read: impl FnMut(&mut Builder<'a>) -> Result<T>,
) -> (Builder<'a>, Result<T>) {
    let mut inferred = Inferred::default();
    loop {
        let mut builder = Builder { inferred, ..Builder::new(context) };
        let result = read(&mut builder);
        let index_sizes = std::mem::take(&mut builder.inferred.index_sizes);
        if builder.inferred.ignores_values && result.is_ok() {
            let known =
                index_sizes.into_iter().filter_map(|(span, size)| Some((span, terms(&builder.symbols, &size?))));
            builder.inferred.declared_sizes = known.collect();
        }
        let needs_declared = builder.inferred.wants_declared || builder.draft.open_sizes.get_mut().count() > 0;
        if needs_declared && std::mem::take(&mut has_values) {
            builder.inferred.ignores_values = true;
        } else if !learn(&mut builder) && !std::mem::take(&mut builder.inferred.ignores_values) {
            builder.draft.open_sizes.get_mut().take_zeros_as_scalars();
            if !learn(&mut builder) {
                return (builder, result);
            }
        }
        inferred = Inferred { met: FxHashMap::default(), ..builder.inferred };
    }
}

/// Tells whether this reading has found anything new.
fn learn(Builder { draft, symbols, indices, inferred, .. }: &mut Builder) -> bool {
    let known = inferred.free.len();
    inferred.free.extend(indices.wrongly_summed().cloned());
    if inferred.free.len() > known {
        inferred.sizes.clear();
        return true;
    }
    let known = inferred.sizes.len();
    for (site, size) in draft.open_sizes.get_mut().decided() {
        inferred.sizes.insert(site, terms(symbols, size));
    }
    let known_rebound = std::mem::replace(&mut inferred.known_rebound, inferred.rebound.len());
    inferred.sizes.len() > known || inferred.rebound.len() > known_rebound
}

fn terms<'a>(symbols: &Symbols<'a>, size: &Size) -> Terms<'a> {
    let terms = size.terms().iter().map(|&(dims, c)| (c, dims.iter().filter_map(|dim| symbols.dim(dim)).collect()));
    terms.chain([(size.constant(), Vec::new())]).collect()
}

/// Whether what stands at `span` is a scalar, and no vector to which `where` has left one entry.
pub(super) fn is_declared_scalar(builder: &mut Builder, shape: &Shape, span: Span) -> Result<bool> {
    let Builder { draft, symbols, setting, inferred, .. } = builder;
    let is_scalar = shape.is_scalar();
    if inferred.ignores_values {
        let known = inferred.declared_scalars.entry(span).or_insert(Some(is_scalar));
        *known = known.filter(|&earlier| earlier == is_scalar);
    }
    if !is_scalar || !symbols.fixed.keys().any(|key| setting.is_dim(key)) {
        return Ok(is_scalar);
    }
    let is_vector = |symbol: SymbolId| {
        let mut items = symbols.declaration(symbol).into_iter().flat_map(|declaration| &declaration.items);
        let sizes = items.find(|item| item.0.key == symbols.key(symbol)).map_or(&[][..], |item| &item.1);
        let Shape { rows, cols } = &draft.model.symbol(symbol).shape;
        sizes.iter().zip([rows, cols]).any(|(written, size)| size.is_one() && !matches!(written.term, Term::Integer(_)))
    };
    let is_one = |key: &&str| {
        let node = symbols.values.get(key).and_then(|known| known.0.node());
        setting.is_dim(key) && node.and_then(|node| draft.constant(node)).is_some_and(|value| value.is_one())
    };
    if !symbols.fixed.keys().any(is_one) && !(0..draft.model.symbols.len()).map(SymbolId).any(is_vector) {
        return Ok(true);
    }
    inferred.wants_declared = true;
    let known = inferred.declared_scalars.get(&span).copied().flatten();
    known.ok_or_else(|| Problem::new(span, BadShape::UnclearLayout { body: draft.excerpt(span) }))
}

/// The size of what stands at `span`, which only its context can give.
pub(super) fn open_size(builder: &mut Builder, span: Span) -> Result<Size> {
    size_at(builder, span, false)
}

/// That of the indices at `span`, if they have none of their `own`. A `where` can make their sum a few numbers, which
/// give no size, so it is then the one that they have without it.
pub(super) fn size_of_index(builder: &mut Builder, own: Option<Size>, span: Span) -> Result<Size> {
    let Builder { draft, inferred, .. } = builder;
    if inferred.ignores_values {
        let is_closed = |size: &Size| size.dims().all(|dim| draft.open_sizes.borrow().span(dim).is_none());
        let known = inferred.index_sizes.entry(span).or_insert_with(|| own.clone());
        known.take_if(|earlier| own.as_ref() != Some(&*earlier) || !is_closed(earlier));
    }
    match (own, inferred.declared_sizes.get(&span).filter(|_| !inferred.ignores_values).cloned()) {
        (Some(size), _) => Ok(size),
        (None, Some(terms)) => builder.unbound(|builder| known_size(builder, &terms, span)),
        (None, None) => open_size(builder, span),
    }
}

/// The height or the width of a `0` among blocks.
pub(super) fn size_of_zero(builder: &mut Builder, span: Span) -> Result<Size> {
    size_at(builder, span, true)
}

fn size_at(builder: &mut Builder, span: Span, is_of_zero: bool) -> Result<Size> {
    let met = builder.inferred.met.entry(span).or_default();
    let site = (span, std::mem::replace(met, *met + 1));
    if let Some(terms) = builder.inferred.sizes.get(&site).cloned() {
        return builder.unbound(|builder| known_size(builder, &terms, span));
    }
    let (open, dims) = (builder.draft.open_sizes.get_mut(), &mut builder.draft.model.dims);
    if open.count() >= limits::OPEN_SIZES {
        return Err(Problem::new(span, Limit::OpenSizes));
    }
    open.add(DimId(dims.len()), site, is_of_zero);
    dims.push(Dim { name: Name::spelled("?", "?"), value: None });
    builder.symbols.add_open_size();
    Ok(Size::dim(DimId(dims.len() - 1)))
}

fn known_size(builder: &mut Builder, terms: &[(i64, Vec<&Entry>)], span: Span) -> Result<Size> {
    let mut size = Size::default();
    for (times, dims) in terms {
        let term = dims.iter().try_fold(Size::literal(*times), |term, dim| {
            let node = names::value(builder, &dim.name.key, span)?.coefficient(&mut builder.draft);
            sizes::product(&term, &sizes::whole(&builder.draft, node, span)?, span)
        })?;
        size = sizes::sum(&size, &term, span)?;
    }
    Ok(size)
}
