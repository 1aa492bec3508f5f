//! Recursions, and sums and products with any ends, written out step by step.

use rustc_hash::FxHashMap;

use super::lower::{Context, Counter};
use super::{Compiler, Instruction, Pair, chain, counts, expectation};
use crate::model::{Fold, Model, NodeId, Op, Recursion};
use crate::{Fallible, refuse};

const MOST_STEPS: i64 = 100_000;
/// Each average of a term that rests on an earlier average is a pass of its own over the program.
const MOST_ROUNDS: usize = 250;

/// For each sequence of a recursion, its terms from the first, as far as they were needed.
pub(super) type Terms = Vec<Vec<Pair>>;

/// How many values lie from one end to the other.
fn steps_between(compiler: &Compiler, first: i64, last: i64) -> Fallible<usize> {
    match last.saturating_sub(first).saturating_add(1) {
        ..=0 => Ok(0),
        steps @ ..=MOST_STEPS => compiler.reserve(steps as usize).map(|()| steps as usize),
        _ => refuse(format!("no more than {MOST_STEPS} steps, terms or factors are written out")),
    }
}

pub(super) fn fold(
    compiler: &mut Compiler,
    fold: Fold,
    counter: usize,
    [first, last]: [NodeId; 2],
    body: NodeId,
    context: &Context,
) -> Fallible<Pair> {
    let (first, last) = (counts::count(compiler, first, context)?, counts::count(compiler, last, context)?);
    let (count, shape) = (steps_between(compiler, first, last)?, compiler.shape(&compiler.model.node(body).shape)?);
    let inside = |at: usize| context.counting(Counter { number: counter, value: first + at as i64, run: None });
    match (fold, count) {
        (Fold::Sum, 0) => Ok(compiler.program.push(Instruction::Constant(0), shape).into()),
        (Fold::Sum, _) => compiler.total(count, |this, at| this.lower(body, &inside(at))),
        (Fold::Product, 0) => Ok(compiler.program.push(Instruction::Identity, shape).into()),
        (Fold::Product, _) => {
            let mut product = factor(compiler, body, inside(0), 0)?;
            for at in 1..count {
                let factor = factor(compiler, body, inside(at), at)?;
                product = chain::product(&mut compiler.program, &[product, factor], false);
            }
            Ok(compounded(compiler, product, count))
        }
    }
}

/// One of many factors. Its expectations draw independently of those in the others.
fn factor(compiler: &mut Compiler, node: NodeId, context: Context, number: usize) -> Fallible<Pair> {
    if context.pointwise || !compiler.has_expectation(node) {
        compiler.lower(node, &context)
    } else if context.drawn.is_empty() && compiler.has_probability(node) {
        compiler.pointwise(node, &context)
    } else {
        let context = expectation::branched(compiler, &context, number);
        compiler.lower(node, &context)
    }
}

/// All terms of a recursion in one context belong to one run, so a sum over them takes linear time.
pub(super) fn term<'a>(
    compiler: &mut Compiler<'a>,
    recursion: &'a Recursion,
    sequence: usize,
    at: NodeId,
    context: &Context,
) -> Fallible<Pair> {
    let (at, own) = (counts::count(compiler, at, context)?, &recursion.sequences[sequence]);
    let steps = steps_between(compiler, own.last_start() + 1, at)?;
    let parts = recursion.sequences.iter().flat_map(|part| part.starts.iter().chain([&part.update]));
    let mut context = compiler.seen_by(&parts.copied().collect::<Vec<_>>(), context);
    // An estimate with the right mean can stand for a term only if no later term has its square.
    let has_mean = recursion.sequences.iter().any(|part| {
        compiler.has_expectation(part.update) || part.starts.iter().any(|&start| compiler.has_expectation(start))
    });
    context.pointwise |= has_mean && !is_affine(compiler.model, recursion);
    let run = compiler.runs.entry((recursion, context));
    let number = run.index();
    run.or_insert_with(|| vec![Vec::new(); recursion.sequences.len()]);
    term_of_run(compiler, number, sequence, at).map(|term| compounded(compiler, term, steps))
}

pub(super) fn earlier(
    compiler: &mut Compiler,
    counter: usize,
    sequence: usize,
    back: i64,
    context: &Context,
) -> Fallible<Pair> {
    match context.counter(counter) {
        Some(Counter { value, run: Some(run), .. }) => term_of_run(compiler, run, sequence, value - back),
        _ => refuse("an earlier term stands outside its recursion"),
    }
}

/// A sequence grows only when it is asked, since the members for a further step may not exist. It grows in order,
/// so the calls nest no deeper than there are sequences.
fn term_of_run(compiler: &mut Compiler, run: usize, sequence: usize, at: i64) -> Fallible<Pair> {
    let (recursion, context) = compiler.runs.get_index(run).expect("a run is never removed").0.clone();
    let own = &recursion.sequences[sequence];
    let Ok(wanted) = usize::try_from(at.saturating_sub(own.first)) else {
        return refuse(format!("`{}` has no such term at these dimensions", own.name.ascii));
    };
    for next in compiler.runs[run][sequence].len()..=wanted {
        let counter = Counter { number: recursion.counter, value: own.first + next as i64, run: Some(run) };
        let node = own.starts.get(next).copied().unwrap_or(own.update);
        let term = factor(compiler, node, context.counting(counter), next * recursion.sequences.len() + sequence)?;
        if compiler.program.facts(term.re).round > MOST_ROUNDS {
            return refuse(format!("no more than {MOST_ROUNDS} steps can each average an earlier average"));
        }
        compiler.runs[run][sequence].push(term);
    }
    Ok(compiler.runs[run][sequence][wanted])
}

/// Many random factors, even bounded ones, have tails like those of a high power.
fn compounded(compiler: &mut Compiler, value: Pair, steps: usize) -> Pair {
    compiler.note_power(value, compiler.program.facts(value.re).degree.max(steps as u32))
}

/// Whether no update multiplies two earlier terms, or takes any other function of one that is not linear.
fn is_affine(model: &Model, recursion: &Recursion) -> bool {
    let updates: Vec<_> = recursion.sequences.iter().map(|sequence| sequence.update).collect();
    let mut has_term = FxHashMap::default();
    model.needed(&updates).into_iter().all(|node| {
        use Op::*;
        let op = &model.node(node).op;
        let terms = op.operands().iter().filter(|operand| has_term[*operand]).count();
        has_term.insert(node, terms > 0 || matches!(*op, Earlier { counter, .. } if counter == recursion.counter));
        match op {
            Add(_) | Negate(_) | Transpose(_) | Conjugate(_) | Trace(_) | Blocks(_) | Expect { .. } => true,
            Sum { .. } | Fold { fold: self::Fold::Sum, .. } => true,
            Product(_) | Hadamard(..) | Kronecker(..) => terms <= 1,
            Divide(_, of) => !has_term[of],
            Entry { of, .. } => terms == usize::from(has_term[of]),
            _ => terms == 0,
        }
    })
}
