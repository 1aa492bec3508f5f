//! Notation that has one meaning in the language, and often another on a page.

use itertools::Itertools;
use num_traits::Zero;
use rustc_hash::FxHashSet;

use super::Builder;
use super::draft::Draft;
use super::value::{Operand, Value};
use crate::model::{self, Layout, NodeId, Op, Property, SymbolId};
use crate::syntax::{Assertion, Caveat, Expr, Mark, Span, Term};

/// The random variables of the function that is being read, apart from those that its arguments bring.
#[derive(Default)]
pub(super) struct OwnVariables {
    /// In its formula, outside subscripts.
    pub named: FxHashSet<SymbolId>,
    /// In the subscripts of its means.
    pub listed: FxHashSet<SymbolId>,
}

/// Looks at one part of a formula, which has been built.
pub(super) fn check(builder: &mut Builder, expr: &Expr, value: Value) {
    let draft = &mut builder.draft;
    let is_own = match &expr.term {
        Term::Name(key) => builder.bindings.argument(key).is_none(),
        term => matches!(term, Term::Member(_)),
    };
    if let Some(node) = value.node().filter(|_| is_own && !builder.symbols.open.is_empty()) {
        let random = draft.random(node).to_vec();
        draft.own.named.extend(random);
    }
    if draft.caveat.is_some() {
        return;
    }
    let excerpt = |span| draft.sources.excerpt(span);
    let name = if let Term::Apply(call) = &expr.term { &call.0 } else { expr };
    draft.caveat = match (&name.term, value) {
        (Term::Name(key), _) if builder.setting.doubtful.contains(&**key) => {
            Some(Caveat::Definition { text: excerpt(name.span) })
        }
        (Term::Product(factors), _) if let Some(pair) = factors.windows(2).find(|pair| is_mixed_number(pair)) => {
            Some(Caveat::MixedNumber { text: excerpt(pair[0].span.to(pair[1].span)) })
        }
        // A definition is made for any shape, and its numbers are exact.
        _ if !builder.symbols.open.is_empty() => None,
        // A derivative, an independent copy or a power.
        (Term::Marked(_, mark), Value::Sized(node)) if !draft.has_matrix(node) && is_idle(draft, *mark, node) => {
            Some(Caveat::MarkOnScalar { text: excerpt(expr.span) })
        }
        (Term::Integer(1..) | Term::Identity(None), _) if expr.print.in_brackets => {
            Some(Caveat::Label { text: excerpt(expr.span) })
        }
        (Term::Number(_), _) if expr.print.has_decimals => Some(Caveat::Rounded { text: excerpt(expr.span) }),
        _ => None,
    };
}

/// Whether an author would hardly put this mark on this scalar, to transpose it.
fn is_idle(draft: &Draft, mark: Mark, scalar: NodeId) -> bool {
    match mark {
        Mark::Transpose | Mark::RaisedT | Mark::Prime => true,
        Mark::Adjoint => !draft.is_complex(scalar),
        Mark::RaisedH | Mark::Conjugate | Mark::WideBar => false,
    }
}

/// A whole number right before a proper fraction, with no sign or bracket between them.
fn is_mixed_number(pair: &[Expr]) -> bool {
    let (Term::Integer(_), Term::Fraction(parts)) = (&pair[0].term, &pair[1].term) else { return false };
    matches!((&parts[0].term, &parts[1].term), (Term::Integer(above), Term::Integer(below)) if above < below)
        && !pair[1].print.joint.is_sign()
        && !pair.iter().any(|factor| factor.print.in_brackets)
}

/// With `L(w) = E[(x' w)^2]`, an author's `L(z)` is mostly still random in `z`, though `E` covers all.
pub(super) fn note_call(draft: &mut Draft, value: Value, arguments: &[Operand], own: &OwnVariables, span: Span) {
    let nodes: Vec<_> = arguments.iter().filter_map(|argument| argument.value.node()).collect();
    let given: FxHashSet<_> = nodes.iter().flat_map(|&node| draft.random(node)).copied().collect();
    if given.iter().any(|symbol| own.named.contains(symbol) && own.listed.contains(symbol)) {
        // This one also stops a proof, so it comes before all others.
        draft.caveat = Some(Caveat::CapturedArgument { text: draft.excerpt(span) });
        return;
    }
    let Some(node) = value.node().filter(|&node| draft.random(node).is_empty()) else { return };
    let (mut seen, mut pending): (FxHashSet<_>, _) = (nodes.into_iter().collect(), vec![node]);
    let (mut averages_argument, mut has_other, mut has_same) = (false, false, !given.is_disjoint(&own.named));
    while let Some(part) = pending.pop() {
        if !seen.insert(part) {
            continue;
        }
        let op = draft.op(part);
        averages_argument |= op.averaged().iter().any(|item| given.contains(&item.symbol()));
        if let (Op::Symbol(_) | Op::Member(..), [symbol]) = (op, draft.random(part)) {
            *if given.contains(symbol) { &mut has_same } else { &mut has_other } = true;
        }
        pending.extend(op.operands());
    }
    if averages_argument && has_same {
        // The function's own variable may be a new draw, whatever mean stands around the call.
        let text = draft.excerpt(span);
        draft.caveat.get_or_insert(Caveat::AveragedArgument { text });
    } else if averages_argument && has_other {
        draft.averaged_calls.push((node, span));
    }
}

/// A page may call a scalar `I`, assume that `n/N` tends to `gamma`, and sum over an index without a sign.
pub(super) fn check_sides(builder: &mut Builder, assertion: &Assertion, sides: &[NodeId]) {
    let (draft, first) = (&mut builder.draft, assertion.sides[0].as_ref().ok());
    let is_one_sided =
        |position: NodeId| !sides.iter().map(|&side| draft.model.needed(&[side]).contains(&position)).all_equal();
    let is_scalar = sides.iter().all(|&side| draft.shape(side).is_scalar());
    let caveat = match first.filter(|first| is_scalar && matches!(first.term, Term::Identity(_))) {
        Some(first) => Some(Caveat::Label { text: draft.excerpt(first.span) }),
        None if draft.model.symbols.iter().any(|symbol| symbol.law.is_some()) => None,
        None if matches!(sides, &[left, right] if matches!((draft.op(left), draft.op(right)), (Op::Limit { .. }, Op::Symbol(_)))) => {
            Some(Caveat::Assumption)
        }
        None => builder.indices.free_positions().any(is_one_sided).then_some(Caveat::OneSidedIndex),
    };
    draft.caveat = draft.caveat.take().or(caveat);
}

/// The number comes with a function or a root. Alone, the letter is rather a probability.
pub(super) fn check_pi(draft: &mut Draft) {
    let ops = || (0..draft.model.node_count()).map(|node| draft.op(NodeId(node)));
    if ops().any(|op| *op == Op::Pi) && !ops().any(|op| matches!(op, Op::Apply(..) | Op::Sqrt(_))) {
        draft.note("`pi` is read as the number".into());
        draft.caveat.get_or_insert(Caveat::LonePi);
    }
}

/// A page sets a gradient or a determinant to zero to pose an equation, and a side that was not read may be one.
/// Some authors transpose the Jacobian, or count each entry of a symmetric matrix once.
pub(super) fn check_calculus(draft: &mut Draft, sides: &[NodeId], has_unread_side: bool) {
    let ops = || (0..draft.model.node_count()).map(|node| draft.op(NodeId(node)));
    let is_zero =
        |&side: &NodeId| *draft.op(side) == Op::Zero || draft.constant(side).is_some_and(|value| value.is_zero());
    let may_be_solved = |op: &Op| match *op {
        Op::Diff { layout, .. } => layout != Layout::Entrywise,
        _ => matches!(op, Op::Apply(model::Function::Determinant, _)),
    };
    let has_other_layout = |op: &Op| match *op {
        Op::Diff { layout: Layout::Jacobian, body, .. } => !matches!(draft.op(body), Op::Diff { .. }),
        Op::Diff { layout: Layout::Gradient, variable, at, .. } => {
            let symbol = draft.model.symbol(variable);
            !draft.shape(at).cols.is_one() && symbol.property != Property::General && !symbol.is_diagonal
        }
        _ => false,
    };
    let is_free_in = |side: NodeId, variable: SymbolId| {
        draft.model.names(side, variable)
            && draft.model.needed(&[side]).into_iter().all(|node| draft.op(node).minimised() != Some(variable))
    };
    let caveat = if (has_unread_side || ops().any(may_be_solved)) && sides.iter().any(is_zero) {
        Some(Caveat::EquationToSolve)
    } else if ops()
        .filter_map(Op::minimised)
        .unique()
        .any(|variable| sides.iter().any(|&side| is_free_in(side, variable)))
    {
        Some(Caveat::PosedMinimum)
    } else {
        ops().any(has_other_layout).then_some(Caveat::Layout)
    };
    draft.caveat = draft.caveat.take().or(caveat);
}

/// Both readings of such a call agree where a further mean covers it, and is linear in it.
pub(super) fn check_calls(draft: &mut Draft, sides: &[NodeId]) {
    let Some(&(_, span)) = draft.averaged_calls.first() else { return };
    let mut open: FxHashSet<_> = draft.averaged_calls.iter().map(|call| call.0).collect();
    let mut is_linear = true;
    for node in draft.model.needed(sides) {
        let operands = draft.op(node).operands();
        let count = operands.iter().filter(|operand| open.contains(operand)).count();
        match draft.op(node) {
            _ if count == 0 => continue,
            Op::Expect { .. } => continue,
            Op::Add(_) | Op::Negate(_) | Op::Transpose(_) | Op::Trace(_) => {}
            Op::Conjugate(_) | Op::RealPart(_) | Op::ImaginaryPart(_) | Op::PartialTrace { .. } => {}
            Op::Divide(_, divisor) => is_linear &= !open.contains(divisor) && draft.random(*divisor).is_empty(),
            Op::Product(_) => is_linear &= count == 1 && draft.random(node).is_empty(),
            _ => is_linear = false,
        }
        open.insert(node);
    }
    if !is_linear || sides.iter().any(|side| open.contains(side)) {
        let text = draft.excerpt(span);
        draft.caveat.get_or_insert(Caveat::AveragedArgument { text });
    }
}
