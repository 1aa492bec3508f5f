//! Members of families, and `let`s with an index, which with a start are recursions.

use super::draft::Draft;
use super::indices::{self, Selector};
use super::value::{Operand, Value};
use super::{Builder, counts, lets, names, recursions};
use crate::model::scope::{Body, Entry, Meaning};
use crate::model::{Index, Law, NodeId, Op, Order, Property, SymbolId};
use crate::syntax::problem::{BadName, BadStep};
use crate::syntax::{Problem, Result, Span, Subscript, limits};

pub(super) fn member(
    builder: &mut Builder,
    key: &str,
    subscript: &Subscript,
    arguments: &[Operand],
    span: Span,
) -> Result<Value> {
    let (selector, entry) = (indices::selector(builder, subscript, span)?, names::entry(builder, key, span)?);
    check_is_not_hidden(builder, entry, selector, span)?;
    builder.symbols.mentions.extend(builder.inferred.rebound.get(key).copied());
    match (&entry.meaning, selector) {
        (Meaning::Let(body @ Body { index: Some(name), .. }), _) => {
            let index = match subscript {
                Subscript::Index(index) | Subscript::Variable(index) | Subscript::Member(index, _) => index,
                _ => name,
            };
            let starts = builder.setting.starts(entry);
            // A start at 0 has no bearing on the positions of a plain formula.
            let is_plain = match (starts.last(), selector) {
                (None, _) => true,
                (Some(_), Selector::Count(_)) => false,
                (Some(last), Selector::Number(number)) => !body.is_update && number > last.0,
                (Some(last), _) => !body.is_update && last.0 < 1,
            };
            if !is_plain {
                let at = counts::of_selector(builder, selector, index, span)?;
                return recursions::term(builder, entry, at, span).map(Value::Sized);
            } else if body.is_update && builder.symbols.open.contains(key) {
                return Err(Problem::new(span, BadStep::NoStart { name: entry.name.name.ascii.clone() }));
            }
            let expand = |builder: &mut _| {
                names::without_cycle(builder, entry, span, |builder| {
                    lets::expand(builder, entry, body, arguments, span)
                })
            };
            match selector {
                _ if body.shift != 0 => {
                    let at = counts::of_selector(builder, selector, index, span)?;
                    let index = counts::selector(&mut builder.draft, &at.plus((-body.shift).into()), span)?;
                    indices::with_index(builder, name, index, expand)
                }
                // A mean inside the `let` must not average over the index.
                Selector::Random(position) => {
                    let sums = arguments.iter().filter_map(|argument| argument.value.node());
                    let sums = sums.map(|node| builder.draft.sums(node)).max().unwrap_or(0);
                    selected(builder, (name, sums), position, span, |builder, _| expand(builder))
                }
                _ => indices::with_index(builder, name, selector, expand),
            }
        }
        _ if !arguments.is_empty() => Err(lets::misapplied(entry, span)),
        (meaning, _) => {
            let has_sizes = matches!(meaning, Meaning::Symbol(declaration, at) if !declaration.items[*at].1.is_empty());
            let family = names::family(builder, key, span)?;
            of_family(builder, family, selector, has_sizes, span)
        }
    }
}

/// Where a section has its own `a_1`, an `a_i` of the family outside may or may not be meant to take that value.
fn check_is_not_hidden(builder: &Builder, family: &Entry, selector: Selector, span: Span) -> Result<()> {
    let may_be_chosen = |number| !matches!(selector, Selector::Number(chosen) if chosen != number);
    builder.setting.hiding_members(family).find(|found| may_be_chosen(found.0)).map_or(Ok(()), |(_, hiding)| {
        let [name, earlier] = [hiding, family].map(|entry| entry.name.name.ascii.clone());
        let line = builder.draft.sources.line_from(family.name.span, span);
        Err(Problem::new(span, BadName::ClashWithFamily { name, earlier, line }))
    })
}

fn of_family(
    builder: &mut Builder,
    family: SymbolId,
    selector: Selector,
    has_sizes: bool,
    span: Span,
) -> Result<Value> {
    let symbol = builder.draft.model.symbol(family);
    let (count, first) = (symbol.members.clone().unwrap_or_default(), symbol.first);
    let is_zero = symbol.property == Property::Skew && symbol.shape.is_scalar();
    let index = match selector {
        Selector::Number(number) if (first..first + count.as_literal().unwrap_or(limits::SIZE)).contains(&number) => {
            Index::Named(number - first + 1)
        }
        Selector::Number(number) => {
            let last = builder.draft.model.size_text(&(&count + (first - 1)));
            return Err(Problem::new(span, BadName::NoMember { number, first, last }));
        }
        Selector::Count(written) => {
            let position = counts::linear(&builder.draft, written).plus((1 - first).into());
            Index::At(counts::node(&mut builder.draft, &position, span)?)
        }
        Selector::Free(_) | Selector::Random(_) if first != 1 => {
            return Err(indices::other_first(&builder.draft, family, span));
        }
        Selector::Summed { index, .. } => {
            indices::choose(builder, selector, (count, Some(family)), span)?;
            Index::Bound(index)
        }
        Selector::Free(_) | Selector::Random(_) => match indices::position(builder, selector, &count, span)? {
            Some(position) => {
                return selected(builder, ("", 0), position, span, |builder, at| {
                    of_family(builder, family, at, has_sizes, span)
                });
            }
            None => Index::Named(1),
        },
    };
    let draft = &mut builder.draft;
    let node = if is_zero { draft.integer(0) } else { draft.leaf(Op::Member(family, index), family, has_sizes) };
    Ok(Value::Sized(draft.placed(node, span)))
}

/// The term at a position, as the sum over all terms, each times its delta. The index has this name and least number.
fn selected<'a>(
    builder: &mut Builder<'a>,
    (name, least): (&str, usize),
    position: NodeId,
    span: Span,
    term: impl FnOnce(&mut Builder<'a>, Selector) -> Result<Value>,
) -> Result<Value> {
    let count = builder.draft.shape(position).rows.clone();
    let index = indices::new_number(builder, least.max(builder.draft.sums(position)), span)?;
    let (value, uses) = indices::summed(builder, name, (index, Some(count.clone())), term)?;
    indices::check_uses(builder, &uses, (&count, 1), span)?;
    value.map(&mut builder.draft, |draft, mut body| {
        if !count.is_one() {
            let unit = draft.column(Op::Unit(Index::Bound(index)), &count);
            let op = match may_avoid_a_gap(draft, position, body) {
                true => Op::When { left: unit, order: Order::Equal, right: position, body },
                false => Op::Product(vec![draft.delta(unit, position), body]),
            };
            body = draft.like(op, body);
        }
        Ok(draft.like(Op::Sum { index, count, body }, body))
    })
}

/// Whether a random formula may lack a value only where the position is another: that has weights, or is tied to it.
fn may_avoid_a_gap(draft: &Draft, position: NodeId, term: NodeId) -> bool {
    let is_tied = |symbol: &SymbolId| {
        draft.random(term).contains(symbol)
            || matches!(draft.model.symbol(*symbol).law, Some(Law::Index { weights: Some(_) }))
    };
    !draft.is_leaf(term) && !draft.random(term).is_empty() && draft.random(position).iter().any(is_tied)
}
