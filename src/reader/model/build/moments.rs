//! The symbols that stand for what `Noise` and `Any` leave open, as far as a statement can reach.

use itertools::Itertools;

use crate::domain::{Shape, Size};
use crate::model::Function;
use crate::model::{Averaged, Fold, Law, Model, NodeId, Op, Symbol, SymbolId};
use crate::notation::Name;
use crate::syntax::problem::BadLaw;
use crate::syntax::{Problem, Result, Span};

/// No moment past this one gets a symbol.
const HIGHEST: u32 = 24;
/// What is no polynomial counts as one of at least this degree, since its mean rests on more than two moments.
const BEYOND_POLYNOMIALS: u32 = 4;

pub(super) fn add_unknowns(model: &mut Model, place: Span) -> Result<()> {
    for id in (0..model.symbols.len()).map(SymbolId) {
        let (symbol, first) = (model.symbol(id), SymbolId(model.symbols.len()));
        let added: Vec<_> = match &symbol.law {
            Some(Law::Noise { moments, .. }) => {
                let orders = moments.len() as u32 + 2..=reach(model, id);
                orders.map(|order| Symbol::fixed(model.moment_name(id, order), Shape::scalar())).collect()
            }
            Some(Law::Any { .. }) if reach(model, id) > 2 => {
                let (ascii, latex) = (&symbol.name.ascii, &symbol.name.latex);
                let name = Name::spelled(&format!("jumps({ascii})"), &format!("\\mathrm{{jumps}}({latex})"));
                vec![Symbol::fixed(name, Shape::new(&symbol.shape.rows, &Size::literal(Law::JUMPS)))]
            }
            _ => continue,
        };
        let arguments = symbol.law.iter().flat_map(Law::arguments).collect::<Vec<_>>();
        if !added.is_empty() && (symbol.index.is_some() || !model.free_variables(&arguments).is_empty()) {
            return Err(Problem::new(place, BadLaw::VaryingMoments { name: symbol.name.ascii.clone() }));
        }
        match &mut model.symbols[id.0].law {
            Some(Law::Noise { unknown, .. }) => unknown.extend((first.0..first.0 + added.len()).map(SymbolId)),
            Some(Law::Any { jumps, .. }) => *jumps = Some(first),
            _ => {}
        }
        model.symbols.extend(added);
    }
    Ok(())
}

/// A bound on the degree that one draw of the symbol has under any mean over it.
fn reach(model: &Model, symbol: SymbolId) -> u32 {
    let in_terms = if model.has_counts() { degrees(model, None, &[]).0 } else { Vec::new() };
    degrees(model, Some(symbol), &in_terms).1
}

/// Those of each node, and the highest under a mean. Without a symbol, they are in the earlier terms of a recursion.
fn degrees(model: &Model, symbol: Option<SymbolId>, in_terms: &[u32]) -> (Vec<u32>, u32) {
    let (mut degrees, mut reach) = (Vec::<u32>::with_capacity(model.node_count()), 0);
    let counters = if in_terms.is_empty() { Vec::new() } else { model.free_counters() };
    for op in (0..model.node_count()).map(|node| &model.node(NodeId(node)).op) {
        // A draw enters as many steps as a step has members of its family, if each of those moves on with the counter.
        // One that is only added to the terms does not pile up.
        let repeated = |step: NodeId, counter: usize, is_update: bool| {
            let is_draw =
                |node: &NodeId| matches!(model.node(*node).op, Op::Symbol(_) | Op::Member(..)) && degrees[node.0] > 0;
            let moves = |node: &NodeId| counters.get(node.0).is_some_and(|own| own.iter().eq([&counter]));
            let scales_a_term = |node: NodeId| {
                let op = &model.node(node).op;
                let mut pairs = op.operands().into_iter().permutations(2);
                !matches!(op, Op::Add(_)) && pairs.any(|pair| in_terms[pair[0].0] > 0 && degrees[pair[1].0] > 0)
            };
            let draws = model.needed(&[step]).into_iter().filter(is_draw).collect_vec();
            match degrees[step.0] {
                0 => 0,
                degree if !draws.is_empty() && draws.iter().all(moves) => degree.saturating_mul(draws.len() as u32),
                degree if is_update && !model.needed(&[step]).into_iter().any(scales_a_term) => degree,
                _ => HIGHEST,
            }
        };
        let degree = match *op {
            Op::Earlier { .. } => symbol.is_none().into(),
            Op::Term { .. } if symbol.is_none() => 0,
            Op::Term { ref recursion, .. } => {
                let sequences = recursion.sequences.iter();
                let starts =
                    sequences.clone().flat_map(|sequence| &sequence.starts).map(|start| degrees[start.0]).max();
                let steps = sequences.clone().map(|sequence| repeated(sequence.update, recursion.counter, true));
                let total = steps.fold(starts.unwrap_or(0), u32::saturating_add);
                let is_affine = sequences.clone().all(|sequence| in_terms[sequence.update.0] <= 1);
                if is_affine || total == 0 { total } else { HIGHEST }
            }
            Op::Fold { fold: Fold::Product, counter, body, .. } => repeated(body, counter, false),
            _ => degree(model, op, symbol, &degrees),
        }
        .min(HIGHEST);
        if matches!(op, Op::Conditional { .. })
            || op.averaged().iter().any(|averaged| Some(averaged.symbol()) == symbol)
        {
            reach = reach.max(degree);
        }
        degrees.push(if symbol.is_some_and(|symbol| op.averaged().contains(&Averaged::Symbol(symbol))) {
            0
        } else {
            degree
        });
    }
    (degrees, reach)
}

/// Before the node averages, if it does. A symbol whose law names this one counts as its arguments do.
fn degree(model: &Model, op: &Op, symbol: Option<SymbolId>, degrees: &[u32]) -> u32 {
    let of = |nodes: Vec<NodeId>| nodes.into_iter().map(|node| degrees[node.0]);
    let (most, total) = (of(op.operands()).max().unwrap_or(0), of(op.operands()).fold(0, u32::saturating_add));
    let beyond = |degree: u32| if degree == 0 { 0 } else { degree.max(BEYOND_POLYNOMIALS) };
    match *op {
        Op::Symbol(named) | Op::Member(named, _) if Some(named) == symbol => 1,
        Op::Symbol(named) | Op::Member(named, _) => match &model.symbol(named).law {
            Some(law) if matches!(law, Law::Index { .. }) || law.divides() => beyond(of(law.arguments()).sum()),
            Some(law) => of(law.arguments()).fold(0, u32::saturating_add),
            None => 0,
        },
        Op::Product(_)
        | Op::Hadamard(..)
        | Op::Kronecker(..)
        | Op::Entry { .. }
        | Op::When { .. }
        | Op::Covariance { .. } => total,
        Op::Power(base, times) if let (Op::Apply(Function::Abs, inner), 0) = (&model.node(base).op, times % 2) => {
            degrees[inner.0] * times
        }
        Op::Power(_, times) | Op::Cumulant { order: times, .. } => most * times,
        Op::Raised { .. } => most * HIGHEST,
        Op::SquaredNorm(_) => 2 * most,
        Op::Divide(_, divisor) | Op::Ratio(_, divisor) if degrees[divisor.0] > 0 => beyond(total),
        Op::Inverse(_) | Op::PseudoInverse(_) | Op::Sqrt(_) | Op::Probability { .. } => beyond(total),
        Op::Apply(Function::Determinant, a) => match model.node(a).shape.rows.as_literal() {
            Some(rows) => most * rows.clamp(1, HIGHEST.into()) as u32,
            None => most * HIGHEST,
        },
        Op::Apply(..) | Op::Argmin { .. } | Op::Minimum { .. } | Op::Solve { .. } | Op::Conditional { .. } => {
            beyond(total)
        }
        _ => most,
    }
}
