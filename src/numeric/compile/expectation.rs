//! Expectations as draws.
//!
//! In a polynomial, `E[a]` may be replaced by `a` on a fresh draw without changing the mean, provided that the
//! factors of each product draw independently. Copies form a tree for that purpose: factors take different
//! branches, while terms of a sum share theirs, so that their noise cancels. Elsewhere a true average is needed.

use super::lower::Context;
use super::{Compiler, Instruction, NestedMeans, Pair, Register, complex};
use crate::model::{Averaged, Comparison, NodeId, Relation};
use crate::{Fallible, refuse};

/// The binomial weights of a higher cumulant cancel beyond what floating point holds.
const HIGHEST_CUMULANT: usize = 24;

/// A copy below `copy` in the tree. Its number is greater than that of any copy above it.
pub(super) fn branch(compiler: &mut Compiler, copy: usize, number: usize) -> usize {
    let next = compiler.branches.len() + 1;
    *compiler.branches.entry((copy, number)).or_insert(next)
}

pub(super) fn branched(compiler: &mut Compiler, context: &Context, number: usize) -> Context {
    Context { copy: branch(compiler, context.copy, number), ..context.clone() }
}

/// The factors of a product, with independent draws for the expectations in each.
pub(super) fn independent(compiler: &mut Compiler, factors: &[NodeId], context: &Context) -> Fallible<Vec<Pair>> {
    let shared = context.pointwise || factors.iter().filter(|&&factor| compiler.has_expectation(factor)).count() < 2;
    // Two rare events are hardly ever drawn together, so their probabilities are estimated first.
    if !shared && context.drawn.is_empty() && factors.iter().any(|&factor| compiler.has_probability(factor)) {
        return factors.iter().map(|&factor| compiler.pointwise(factor, context)).collect();
    }
    let lower = |(at, &factor)| {
        let context = if shared { context.clone() } else { branched(compiler, context, at) };
        compiler.lower(factor, &context)
    };
    factors.iter().enumerate().map(lower).collect()
}

/// The context of the body of an expectation.
pub(super) fn inside(compiler: &mut Compiler, over: &[Averaged], context: &Context) -> Fallible<Context> {
    let mut inside = Context { pointwise: false, ..branched(compiler, context, 0) };
    for averaged in over {
        inside.drawn.push(match *averaged {
            Averaged::Symbol(symbol) => (symbol, None, context.copy),
            Averaged::Member(symbol, index) => {
                (symbol, Some(compiler.member(symbol, index, context)?.member), context.copy)
            }
        });
    }
    Ok(inside)
}

fn depends_on_outer_draws(compiler: &Compiler, value: Pair, context: &Context) -> bool {
    let mut copies = value.im.into_iter().chain([value.re]).filter_map(|part| compiler.program.facts(part).first_copy);
    copies.any(|copy| copy < context.copy)
}

/// An expectation, given a way to estimate it from one sample without bias.
pub(super) fn averaged<'a>(
    compiler: &mut Compiler<'a>,
    context: &Context,
    estimate: impl Fn(&mut Compiler<'a>, &Context) -> Fallible<Pair>,
) -> Fallible<Pair> {
    let single = estimate(compiler, context)?;
    if !context.pointwise {
        return Ok(single);
    }
    if !depends_on_outer_draws(compiler, single, context) {
        return Ok(complex::mean_of_pair(&mut compiler.program, single));
    }
    let NestedMeans::Average(count) = compiler.inner else {
        return refuse("an inner expectation that is still random enters non-polynomially, so sampling is biased");
    };
    compiler.biased = true;
    let total = compiler.total(count, |this, at| {
        let context = branched(this, context, at);
        estimate(this, &context)
    })?;
    Ok(complex::multiple(&mut compiler.program, 1.0 / count as f64, total))
}

pub(super) fn expect(compiler: &mut Compiler, over: &[Averaged], body: NodeId, context: &Context) -> Fallible<Pair> {
    averaged(compiler, context, |this, context| {
        let inside = inside(this, over, context)?;
        this.lower(body, &inside)
    })
}

pub(super) fn probability(
    compiler: &mut Compiler,
    over: &[Averaged],
    event: &Comparison,
    at: &Context,
) -> Fallible<Pair> {
    averaged(compiler, at, |this, context| {
        let inside = inside(this, over, context)?;
        let first = indicator(this, event, &inside)?;
        if !this.counts_ambiguous {
            return Ok(first.into());
        }
        let again = branched(this, &inside, usize::MAX);
        let second = indicator(this, event, &again)?;
        let change = this.program.subtract(first, second);
        let twice = this.program.times(2.0, change);
        let ambiguous = this.program.scale(change, twice);
        Ok(this.program.add(first, ambiguous).into())
    })
}

fn indicator(compiler: &mut Compiler, event: &Comparison, context: &Context) -> Fallible<Register> {
    let (left, right) = (compiler.real(event.left, context)?, compiler.real(event.right, context)?);
    if !(compiler.program.facts(left).whole && compiler.program.facts(right).whole) {
        return Ok(compiler.program.push(Instruction::Indicator(left, event.relation, right), (1, 1)));
    }
    // Integers tie often, and a tie would count as decided by rounding. So the line is drawn between two of them.
    let is_above = matches!(event.relation, Relation::AtMost | Relation::Greater);
    let (gap, line) =
        (compiler.program.subtract(left, right), compiler.program.number(if is_above { 0.5 } else { -0.5 }));
    Ok(compiler.program.push(Instruction::Indicator(gap, event.relation, line), (1, 1)))
}

/// Half the product of the differences between two draws.
pub(super) fn covariance(
    compiler: &mut Compiler,
    over: &[Averaged],
    operands: [NodeId; 2],
    must_be_real: bool,
    at: &Context,
) -> Fallible<Pair> {
    averaged(compiler, at, |this, context| {
        let first = replica(this, over, &operands, must_be_real, context, 0)?;
        let second = replica(this, over, &operands, must_be_real, context, 1)?;
        let [a, b] = [0, 1].map(|side| complex::difference(&mut this.program, first[side], second[side]));
        let b = complex::adjoint(&mut this.program, b);
        let product = complex::multiplied(&mut this.program, a, b);
        Ok(complex::multiple(&mut this.program, 0.5, product))
    })
}

/// Factors on one draw of `over`, which is independent of the draws with other numbers.
fn replica(
    compiler: &mut Compiler,
    over: &[Averaged],
    factors: &[NodeId],
    must_be_real: bool,
    at: &Context,
    number: usize,
) -> Fallible<Vec<Pair>> {
    let branch = branched(compiler, at, number);
    let inside = inside(compiler, over, &branch)?;
    let values = independent(compiler, factors, &inside)?.into_iter();
    Ok(values.map(|value| if must_be_real { compiler.program.real(value).into() } else { value }).collect())
}

/// From the sample's central moments if it can be, since that is far less noisy than one draw for each moment.
pub(super) fn cumulant(
    compiler: &mut Compiler,
    over: &[Averaged],
    order: usize,
    body: NodeId,
    at: &Context,
) -> Fallible<Pair> {
    match order {
        1 => return expect(compiler, over, body, at),
        2 => return covariance(compiler, over, [body; 2], true, at),
        _ if order > HIGHEST_CUMULANT => {
            return refuse(format!("a cumulant of order above {HIGHEST_CUMULANT} cannot be sampled"));
        }
        _ => {}
    }
    let values = replica(compiler, over, &vec![body; order], true, at, 0)?;
    if !depends_on_outer_draws(compiler, values[0], at) {
        let centre = compiler.program.mean(values[0].re);
        let moments: Vec<_> =
            powers(compiler, &values, centre).into_iter().map(|power| compiler.program.mean(power)).collect();
        return Ok(cumulant_from(compiler, &vec![moments; order]).into());
    }
    averaged(compiler, at, |this, context| {
        let centre = replica(this, over, &[body], true, context, order)?[0].re;
        let moments = (0..order).map(|number| {
            replica(this, over, &vec![body; order], true, context, number).map(|values| powers(this, &values, centre))
        });
        let moments = moments.collect::<Fallible<Vec<_>>>()?;
        Ok(cumulant_from(this, &moments).into())
    })
}

/// The running products of the values' distances from a centre.
fn powers(compiler: &mut Compiler, values: &[Pair], centre: Register) -> Vec<Register> {
    let mut powers = Vec::new();
    for &value in values {
        let distance = compiler.program.subtract(value.re, centre);
        powers.push(powers.last().map_or(distance, |&last| compiler.program.scale(last, distance)));
    }
    powers
}

/// κₙ = mₙ − Σ C(n−1, j−1) κⱼ mₙ₋ⱼ, where κₙ takes its moments from row n, so that no product uses a row twice.
fn cumulant_from(compiler: &mut Compiler, moments: &[Vec<Register>]) -> Register {
    let mut cumulants = Vec::new();
    for (n, row) in moments.iter().enumerate() {
        let lower = cumulants.iter().enumerate();
        cumulants.push(lower.fold(row[n], |sum, (j, &cumulant)| {
            let product = compiler.program.scale(cumulant, row[n - j - 1]);
            let term = compiler.program.times(-(num_integer::binomial(n as u64, j as u64) as f64), product);
            compiler.program.add(sum, term)
        }));
    }
    cumulants[moments.len() - 1]
}
