//! `E[a | w_t]`, where that is the mean over the members that come after step `t`.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counts;
use super::draft::Draft;
use super::linear::{Linear, Variable};
use crate::model::{Averaged, Index, NodeId, Op, Property, Recursion, SymbolId};
use crate::syntax::{Span, limits};

/// Nothing unless each step takes the last term and fresh members alone, and the bodies see the past only in `given`.
pub(super) fn future(draft: &mut Draft, given: NodeId, bodies: &[NodeId], span: Span) -> Option<Vec<Averaged>> {
    let Op::Term { ref recursion, at, .. } = *draft.op(given) else { return None };
    let (offsets, now) = (fresh_members(draft, recursion)?, counts::linear(draft, at));
    let past: FxHashSet<_> = draft.random(given).iter().copied().collect();
    let (mut whole, mut later) = (BTreeSet::new(), BTreeSet::new());
    let (mut pending, mut seen) = (bodies.iter().map(|&body| (body, false)).collect_vec(), FxHashSet::default());
    while let Some((node, is_moved)) = pending.pop() {
        match *draft.op(node) {
            _ if draft.random(node).is_empty() || !seen.insert((node, is_moved)) => {}
            Op::Term { recursion: ref other, at, .. } if other == recursion => {
                let steps = counts::linear(draft, at).minus(&now).number()?;
                (!is_moved && (0..=limits::UNROLLED_TERMS).contains(&steps)).then_some(())?;
                later.extend(offsets.keys().flat_map(|&family| (1..=steps).map(move |step| (family, step))));
            }
            Op::Member(family, index) if let Some(&offset) = offsets.get(&family) => {
                let step = position(draft, index)?.minus(&now).number()? - offset;
                later.insert(Some((family, step)).filter(|_| step > 0)?);
            }
            Op::Symbol(symbol) | Op::Member(symbol, _) => {
                whole.insert(Some(symbol).filter(|symbol| !past.contains(symbol) && is_alone(draft, *symbol))?);
            }
            ref op => {
                let (operands, is_moved) =
                    (op.averaged().is_empty().then(|| op.operands())?, is_moved || moves(draft, op, given));
                pending.extend(operands.into_iter().map(|operand| (operand, is_moved)));
            }
        }
    }
    let member = |(family, step): (SymbolId, i64)| {
        let position = now.clone().plus((offsets[&family] + step).into());
        let index =
            position.number().map(Index::Named).or_else(|| counts::node(draft, &position, span).ok().map(Index::At))?;
        Some(Averaged::Member(family, index))
    };
    let members: Vec<_> = later.into_iter().map(member).collect::<Option<_>>()?;
    Some(whole.into_iter().map(Averaged::Symbol).chain(members).collect())
}

/// Whether it takes the term at other values of a symbol or a dimension. Those are not given, and tell more of the past.
fn moves(draft: &Draft, op: &Op, term: NodeId) -> bool {
    match *op {
        Op::Diff { variable, .. } => draft.model.names_freely(term, variable),
        Op::Limit { .. } | Op::Series { .. } => true,
        _ => op.unknown().is_some_and(|variable| draft.model.names_freely(term, variable)),
    }
}

/// For each random family of a first-order recursion, the position of the one member of a step, less its index.
fn fresh_members(draft: &Draft, recursion: &Recursion) -> Option<FxHashMap<SymbolId, i64>> {
    let ([sequence], mut offsets) = (&recursion.sequences[..], FxHashMap::default()) else { return None };
    let [start] = sequence.starts[..] else { return None };
    for node in draft.model.needed(&[sequence.update]).into_iter().filter(|&node| !draft.random(node).is_empty()) {
        match *draft.op(node) {
            Op::Member(family, index) if is_alone(draft, family) && !draft.random(start).contains(&family) => {
                let offset = position(draft, index)?.minus(&Variable::Counter(recursion.counter).into()).number()?;
                (*offsets.entry(family).or_insert(offset) == offset).then_some(())?;
            }
            Op::Member(..) | Op::Symbol(_) | Op::Term { .. } => return None,
            _ => {}
        }
    }
    draft.random(start).iter().all(|&symbol| is_alone(draft, symbol)).then_some(offsets)
}

/// Whether its law ties it to no other symbol.
fn is_alone(draft: &Draft, symbol: SymbolId) -> bool {
    let property = draft.model.symbol(symbol).property;
    let is_in_frame = matches!(property, Property::Orthonormal { .. })
        && draft.model.symbols.iter().filter(|other| other.property == property).count() > 1;
    draft.parents(symbol).next().is_none() && !is_in_frame
}

/// Nothing for the index of a sum.
pub(super) fn position(draft: &Draft, index: Index) -> Option<Linear> {
    match index {
        Index::Named(number) => Some(number.into()),
        Index::At(count) => Some(counts::linear(draft, count)),
        Index::Bound(_) => None,
    }
}
