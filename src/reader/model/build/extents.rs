//! The conditions under which each count lies among the members, entries or terms that it chooses from.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::linear::Linear;
use super::{counts, folds};
use crate::domain::{Condition, Range, Size};
use crate::model::{Averaged, Index, Law, NodeId, Op, SymbolId};
use crate::syntax::problem::BadStep;
use crate::syntax::{Problem, Result, Span};

/// `slack + products` must not be negative.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Need {
    slack: Linear,
    products: Size,
    /// The first or last member, entry or term, in words.
    end: String,
    is_before: bool,
    span: Span,
}

/// Those that the roots need. It notes each that narrows what the `known` conditions leave of a number of steps.
pub(super) fn conditions(
    draft: &mut Draft,
    roots: &[NodeId],
    known: &[Condition],
    place: Span,
) -> Result<Vec<Condition>> {
    if draft.places.is_empty() {
        return Ok(Vec::new());
    }
    let mut needs = FxHashMap::default();
    for node in draft.model.needed(roots) {
        let found = of_node(draft, node, &needs, draft.places.get(&node).copied().unwrap_or(place));
        let open = found.into_iter().filter(|need| !need.slack.is_never_negative() || need.products != Size::default());
        needs.insert(node, open.unique_by(|need| (need.slack.clone(), need.products.clone())).collect_vec());
    }
    let (known, steps) = (known.iter().cloned().collect::<Range>(), draft.model.step_dims(roots));
    let mut conditions = Vec::new();
    for Need { slack, products, end, is_before, span } in roots.iter().flat_map(|root| &needs[root]).cloned() {
        let condition = Condition::non_negative(&(&slack.size(span)? + &products));
        if Range::from_iter([condition.clone()]).is_empty() {
            return Err(Problem::new(span, BadStep::Outside { text: draft.excerpt(span), end, is_before }));
        } else if conditions.contains(&condition) {
            continue;
        } else if condition.slack().dims().any(|dim| steps.contains(&dim)) && !known.implies(&condition) {
            let (text, range) = (draft.quoted(span), draft.model.condition_text(&condition));
            draft.note(format!("{text} exists only if {range}, and the statement is made for that"));
        }
        conditions.push(condition);
    }
    Ok(conditions)
}

fn of_node(draft: &Draft, node: NodeId, known: &FxHashMap<NodeId, Vec<Need>>, span: Span) -> Vec<Need> {
    let of = |nodes: &[NodeId]| nodes.iter().flat_map(|node| &known[node]).cloned().collect_vec();
    let (op, linear) = (draft.op(node), |count| counts::linear(draft, count));
    match *op {
        Op::Symbol(symbol) | Op::Member(symbol, _) => {
            let mut needs = of(&draft.model.symbol(symbol).law.iter().flat_map(Law::arguments).collect_vec());
            needs.extend(op.counts().into_iter().flat_map(|count| of_member(draft, symbol, count, span)));
            needs
        }
        Op::Unit(Index::At(count)) => {
            let size = &draft.shape(node).rows;
            among(linear(count), size, ["entry 1".into(), format!("entry {}", draft.model.size_text(size))], span)
                .into()
        }
        Op::Fold { counter, first, last, body, .. } => over(of(&[body]), counter, &[linear(first), linear(last)]),
        Op::Term { ref recursion, sequence, at } => {
            let own = &recursion.sequences[sequence];
            let end = format!("`{}`", own.name.member(&own.first.to_string()).ascii);
            let slack = linear(at).plus((-own.first).into());
            let mut needs = vec![Need { slack, products: Size::default(), end, is_before: true, span }];
            for (part, lag) in recursion.sequences.iter().zip(draft.model.lags(recursion, sequence)) {
                let steps = [(part.last_start() + 1).into(), linear(at).plus((-lag.unwrap_or(0)).into())];
                needs.extend(of(&part.starts));
                // What comes too early is the fault of the update, and what comes too late that of the term.
                let blamed = |need: Need| Need { span: if need.is_before { need.span } else { span }, ..need };
                needs.extend(over(of(&[part.update]), recursion.counter, &steps).into_iter().map(blamed));
            }
            needs
        }
        _ => {
            let listed =
                op.averaged().iter().filter_map(|averaged| Some((Averaged::symbol(*averaged), averaged.count()?)));
            let written = |family, count| {
                let mut places = draft.places.iter();
                places
                    .find(|place| *draft.op(*place.0) == Op::Member(family, Index::At(count)))
                    .map_or(span, |place| *place.1)
            };
            let listed = listed.flat_map(|(family, count)| of_member(draft, family, count, written(family, count)));
            of(&op.operands()).into_iter().chain(listed).collect()
        }
    }
}

fn of_member(draft: &Draft, family: SymbolId, count: NodeId, span: Span) -> [Need; 2] {
    let symbol = draft.model.symbol(family);
    let last = symbol.name.member(&draft.model.size_text(&symbol.last().unwrap_or_default()));
    let ends = [symbol.member(1), last].map(|end| format!("`{}`", end.ascii));
    among(counts::linear(draft, count), &symbol.members.clone().unwrap_or_default(), ends, span)
}

fn among(position: Linear, size: &Size, [first, last]: [String; 2], span: Span) -> [Need; 2] {
    let (most, products) = Linear::of_size(size);
    [
        Need { slack: most.minus(&position), products, end: last, is_before: false, span },
        Need { slack: position.plus((-1).into()), products: Size::default(), end: first, is_before: true, span },
    ]
}

/// For all values of a counter. A need that holds whenever the range has a value is none.
fn over(needs: Vec<Need>, counter: usize, ends: &[Linear; 2]) -> Vec<Need> {
    let length = ends[1].clone().minus(&ends[0]);
    let least = needs.into_iter().map(|need| Need { slack: need.slack.least(counter, ends), ..need });
    let is_met =
        |need: &Need| need.products == Size::default() && need.slack.clone().minus(&length).is_never_negative();
    least.filter(|need| !folds::is_empty(ends) && !is_met(need)).collect()
}
