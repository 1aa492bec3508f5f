//! What a subscript selects, and the size that each index runs over.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::bindings::{Binding, Free};
use super::draft::Draft;
use super::linear::Linear;
use super::value::{Operand, Value};
use super::{Builder, counts, folds, inference, members, names};
use crate::domain::{Shape, Size};
use crate::model::{Index, NodeId, Op, Property, Symbol, SymbolId};
use crate::notation::Name;
use crate::syntax::problem::{Ambiguous, BadIndex, BadStep, Limit};
use crate::syntax::{Expr, Names, Problem, Result, Span, Subscript, Term, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selector {
    Number(i64),
    /// `Index::Bound(index)`, and its place among the open sums.
    Summed {
        index: usize,
        sum: usize,
    },
    /// Its place among the free indices.
    Free(usize),
    /// A position.
    Random(NodeId),
    /// A count that is no number, as it is written.
    Count(NodeId),
}

/// A size that an index has chosen from, with the family if it is that of one.
pub(super) type Use = (Size, Option<SymbolId>);

/// The number that the first position is written with.
pub(super) fn first_of(draft: &Draft, (_, family): &Use) -> i64 {
    family.map_or(1, |family| draft.model.symbol(family).first)
}

/// A sum that is being read, whose index stands for a position.
struct OpenSum {
    /// Its count, if its index can have no other size.
    count: Option<Size>,
    uses: Vec<Use>,
}

#[derive(Default)]
pub(super) struct Indices {
    sums: Vec<OpenSum>,
    /// The place among those of a sum whose index was just wanted as a number.
    pub wanted: Option<usize>,
    /// The sums, by text and index, of which that is known.
    pub folded: FxHashSet<(Span, String)>,
    /// The counter and the ends of each `Fold` that is being read, the outermost first.
    pub folds: Vec<(usize, [Linear; 2])>,
    /// Each with its size, once it has one, and its position unless that size is 1.
    free: IndexMap<String, Option<(Size, Option<NodeId>)>>,
    /// What `if i = j` makes of a letter.
    pub identified: IndexMap<String, Subscript>,
    /// The letters that were summed as the `j` of `\sum_{i \ne j}`.
    pub seconds: BTreeSet<String>,
    /// The letters that stand for a whole family in the subscript of a mean, or after its bar.
    pub of_families: IndexMap<String, Span>,
    /// The letters whose values a display lists.
    pub listed: BTreeSet<String>,
    /// The free indices as they are written, before any are identified.
    written: BTreeSet<String>,
}

impl Indices {
    pub fn is_free(&self, letter: &str) -> bool {
        self.written.contains(letter)
    }

    /// The place that the next sum gets among the open ones.
    pub fn depth(&self) -> usize {
        self.sums.len()
    }

    pub fn size_of_free(&self, letter: &str) -> Option<&Size> {
        self.free.get(letter)?.as_ref().map(|known| &known.0)
    }

    pub fn free_positions(&self) -> impl Iterator<Item = NodeId> {
        self.free.values().filter_map(|known| known.as_ref()?.1)
    }

    pub fn wrongly_summed(&self) -> impl Iterator<Item = &String> {
        self.seconds.intersection(&self.written)
    }
}

/// In `E[x_i' x_j | x_i]`, one member is meant.
pub(super) fn check_families(Builder { indices, setting, .. }: &Builder) -> Result<()> {
    let found = indices.of_families.iter().find(|(index, _)| indices.is_free(index) || setting.is_random_index(index));
    found.map_or(Ok(()), |(index, &span)| Err(Problem::new(span, Ambiguous::FamilyOrMember { index: index.clone() })))
}

pub(super) fn selector(builder: &mut Builder, subscript: &Subscript, span: Span) -> Result<Selector> {
    let (key, value) = match subscript {
        Subscript::Number(number) => return Ok(Selector::Number(*number)),
        // The index of a family is not known yet when its law is parsed.
        Subscript::Index(key) | Subscript::Variable(key) if let Some(bound) = bound(builder, key, span)? => {
            return Ok(bound);
        }
        Subscript::Index(name) if builder.bindings.index(name).is_none() => return free(builder, name, span),
        Subscript::Index(key) | Subscript::Variable(key) => (key, names::value(builder, key, span)?),
        Subscript::Count(terms, constant) => return counts::subscript(builder, terms, *constant, span),
        Subscript::Member(key, at) => (key, members::member(builder, key, at, &[], span)?),
    };
    match value {
        Value::Sized(node) if is_position(builder, key, node) => Ok(Selector::Random(node)),
        _ if builder.bindings.argument(key).is_some() && counts::is_count(&builder.draft, value) => {
            counts::subscript(builder, &[(1, key.clone())], 0, span)
        }
        _ => Err(Problem::new(span, BadIndex::NotRandom { name: key.trim_end_matches('_').into() })),
    }
}

/// The index that a letter in a subscript is. One from outside a `let` takes no letter that has a meaning inside it.
pub(super) fn bound(builder: &Builder, name: &str, span: Span) -> Result<Option<Selector>> {
    let (Builder { bindings, setting, symbols, .. }, index) = (builder, builder.bindings.index(name));
    // In its own weights, a random index stands for each position.
    let is_weighted = || setting.is_random_index(name) && symbols.open.contains(name) && !bindings.is_local(name);
    if index.is_none() || bindings.hides_index(name) {
        Ok(None)
    } else if !bindings.is_foreign_to_let(name) || is_weighted() {
        Ok(index)
    } else if bindings.is_local(name) || setting.is_random_index(name) {
        Ok(None)
    } else if setting.is_dim(name) {
        Err(Problem::new(span, Ambiguous::IndexOrName { name: name.into() }))
    } else {
        Ok(index)
    }
}

/// A `let` that leaves `k` random may be meant for each value of an index `k` that stands around its use.
pub(super) fn check_left_random(builder: &Builder, value: Value, arguments: &[Operand], span: Span) -> Result<()> {
    let Builder { draft, bindings, symbols, .. } = builder;
    let random = |value: Value| value.node().into_iter().flat_map(|node| draft.random(node).iter().copied());
    let positions = random(value).filter(|&symbol| draft.model.symbol(symbol).property == Property::Position);
    for symbol in positions.filter(|&symbol| arguments.iter().flat_map(|it| random(it.value)).all(|it| it != symbol)) {
        let name = bindings.variables().find(|bound| bound.1 == symbol).map_or(symbols.key(symbol), |bound| bound.0);
        if bindings.index(name).is_some() && !bindings.is_foreign_to_let(name) {
            return Err(Problem::new(span, Ambiguous::IndexOrName { name: name.into() }));
        }
    }
    Ok(())
}

pub(super) fn is_position(builder: &Builder, key: &str, node: NodeId) -> bool {
    match *builder.draft.op(node) {
        Op::Symbol(symbol) => builder.draft.model.symbol(symbol).property == Property::Position,
        _ => key.ends_with('_') && builder.setting.is_random_index(key),
    }
}

/// Whether an expression with this value is the name of a random index.
pub(super) fn is_random_index(builder: &Builder, expr: &Expr, value: Value) -> bool {
    match (&expr.term, value) {
        (Term::Name(key), Value::Sized(node)) => is_position(builder, key, node),
        (Term::Member(member), _) => builder.setting.is_random_index(&member.0),
        _ => false,
    }
}

fn free(builder: &mut Builder, letter: &str, span: Span) -> Result<Selector> {
    let indices = &mut builder.indices;
    if !(builder.bindings.free == Free::Any || (builder.bindings.free == Free::Known && indices.is_free(letter))) {
        return Err(Problem::new(span, BadIndex::NotFree { index: letter.into() }));
    }
    indices.written.insert(letter.into());
    let letter = match indices.identified.get(letter) {
        Some(Subscript::Number(number)) => return Ok(Selector::Number(*number)),
        Some(Subscript::Index(other)) => other,
        _ => letter,
    };
    let entry = indices.free.entry(letter.into());
    let at = entry.index();
    entry.or_default();
    Ok(Selector::Free(at))
}

/// Builds something with a name bound to an index.
pub(super) fn with_index<'a, T>(
    builder: &mut Builder<'a>,
    name: &str,
    selector: Selector,
    build: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<T> {
    builder.bindings.open(Binding::Index { name: name.into(), selector });
    let built = build(builder);
    builder.bindings.close();
    built
}

/// The number for a new sum, which is at least `least`.
pub(super) fn new_number(builder: &Builder, least: usize, span: Span) -> Result<usize> {
    let index = builder.bindings.free_index().max(least);
    if index.max(builder.bindings.indices(0).count()) >= limits::SUM_DEPTH {
        return Err(Problem::new(span, Limit::SumDepth));
    }
    Ok(index)
}

/// Builds something with a name bound to `Index::Bound(index)`, and tells what that has chosen from.
pub(super) fn summed<'a, T>(
    builder: &mut Builder<'a>,
    name: &str,
    (index, count): (usize, Option<Size>),
    build: impl FnOnce(&mut Builder<'a>, Selector) -> Result<T>,
) -> Result<(T, Vec<Use>)> {
    let selector = Selector::Summed { index, sum: builder.indices.sums.len() };
    builder.indices.sums.push(OpenSum { count, uses: Vec::new() });
    let built = with_index(builder, name, selector, |builder| build(builder, selector));
    let OpenSum { uses, .. } = builder.indices.sums.pop().expect("sums nest");
    Ok((built?, uses))
}

/// The size of the first that has one, or else an open one.
pub(super) fn common_size(builder: &mut Builder, selectors: &[Selector], span: Span) -> Result<Size> {
    let size = |selector: &Selector| match *selector {
        Selector::Number(_) | Selector::Count(_) => None,
        Selector::Summed { sum, .. } => {
            let OpenSum { count, uses } = &builder.indices.sums[sum];
            uses.first().map(|first| first.0.clone()).or_else(|| count.clone())
        }
        Selector::Free(at) => builder.indices.free[at].as_ref().map(|known| known.0.clone()),
        Selector::Random(node) => Some(builder.draft.shape(node).rows.clone()),
    };
    let own = selectors.iter().find_map(size);
    inference::size_of_index(builder, own, span)
}

/// Notes that a selector chooses from this size.
pub(super) fn choose(builder: &mut Builder, selector: Selector, (size, family): Use, span: Span) -> Result<()> {
    let own = match selector {
        Selector::Number(number) if (1..=size.as_literal().unwrap_or(limits::SIZE)).contains(&number) => return Ok(()),
        Selector::Number(number) => {
            return Err(Problem::new(span, BadIndex::NoEntry { number, size: builder.draft.model.size_text(&size) }));
        }
        Selector::Summed { sum, .. } => {
            let (uses, new) = (&mut builder.indices.sums[sum].uses, (size, family));
            let differs = |old: &Use| old.0 != new.0 || first_of(&builder.draft, old) != first_of(&builder.draft, &new);
            uses.extend(uses.iter().all(differs).then_some(new));
            return Ok(());
        }
        // With one position there is no node, and so `extents` would not see the count.
        Selector::Count(_) if size.is_one() && !builder.indices.folds.iter().any(|fold| folds::is_empty(&fold.1)) => {
            let text = builder.draft.excerpt(span);
            return Err(Problem::new(span, BadStep::Outside { text, end: "entry 1".into(), is_before: false }));
        }
        Selector::Count(_) => return Ok(()),
        Selector::Free(at) => match &builder.indices.free[at] {
            Some((own, _)) => own,
            None => return new_free(builder, at, size, span),
        },
        Selector::Random(node) => &builder.draft.shape(node).rows,
    };
    check_same(builder, own, &size, span)
}

/// An index that runs over so many positions, from this number on, must have chosen from no others.
pub(super) fn check_uses(builder: &Builder, uses: &[Use], (count, first): (&Size, i64), span: Span) -> Result<()> {
    uses.iter().try_for_each(|used| {
        check_same(builder, count, &used.0, span)?;
        match used.1 {
            _ if first_of(&builder.draft, used) == first => Ok(()),
            Some(family) => Err(other_first(&builder.draft, family, span)),
            None => {
                Err(Problem::new(span, BadIndex::NoEntry { number: first, size: builder.draft.model.size_text(count) }))
            }
        }
    })
}

pub(super) fn other_first(draft: &Draft, family: SymbolId, span: Span) -> Box<Problem> {
    let Symbol { name, first, .. } = draft.model.symbol(family);
    Problem::new(span, BadStep::OtherFirst { family: name.ascii.clone(), first: *first })
}

fn check_same(builder: &Builder, own: &Size, other: &Size, span: Span) -> Result<()> {
    if builder.draft.same_size(own, other) {
        return Ok(());
    }
    let [first, second] = [own, other].map(|size| builder.draft.model.size_text(size));
    Err(Problem::new(span, BadIndex::TwoSizes { first, second }))
}

fn new_free(builder: &mut Builder, at: usize, size: Size, span: Span) -> Result<()> {
    let mut position = None;
    if !size.is_one() {
        let name = Name::new(builder.indices.free.get_index(at).expect("it was added").0);
        let symbol = Symbol { property: Property::Position, ..Symbol::fixed(name, Shape::new(&size, &Size::one())) };
        let symbol = builder.symbols.add(&mut builder.draft.model, None, symbol, span)?;
        position = Some(builder.draft.leaf(Op::Symbol(symbol), symbol, true));
    }
    builder.indices.free[at] = Some((size, position));
    Ok(())
}

/// The position that a selector has among this many, unless there is only one.
pub(super) fn position(builder: &mut Builder, selector: Selector, size: &Size, span: Span) -> Result<Option<NodeId>> {
    choose(builder, selector, (size.clone(), None), span)?;
    Ok(match selector {
        _ if size.is_one() => None,
        Selector::Number(number) => Some(builder.draft.column(Op::Unit(Index::Named(number)), size)),
        Selector::Summed { index, .. } => Some(builder.draft.column(Op::Unit(Index::Bound(index)), size)),
        Selector::Free(at) => builder.indices.free[at].as_ref().and_then(|known| known.1),
        Selector::Random(node) => Some(node),
        Selector::Count(count) => {
            let unit = builder.draft.column(Op::Unit(Index::At(count)), size);
            Some(builder.draft.placed(unit, span))
        }
    })
}

/// The positions of two that are compared, or else their numbers, which decide.
pub(super) enum Pair {
    Positions(NodeId, NodeId),
    Numbers(i64, i64),
}

pub(super) fn pair(builder: &mut Builder, [left, right]: [&Subscript; 2], span: Span) -> Result<Pair> {
    let both = [selector(builder, left, span)?, selector(builder, right, span)?];
    if let [Selector::Number(left @ 1..), Selector::Number(right @ 1..)] = both {
        return Ok(Pair::Numbers(left, right));
    }
    let size = common_size(builder, &both, span)?;
    let positions = position(builder, both[0], &size, span)?.zip(position(builder, both[1], &size, span)?);
    Ok(positions.map_or(Pair::Numbers(1, 1), |(left, right)| Pair::Positions(left, right)))
}
