//! The cheapest order in which to multiply a chain of matrices.

use super::{Pair, Program, complex};

/// Longer chains are ordered piece by piece, since the search takes cubic time.
pub(super) const LONGEST_CHAIN: usize = 32;

/// For each stretch `first..=last` of a chain: its cost, and the last factor of its left part.
type Splits = Vec<Vec<(f64, usize)>>;

/// The product of scalars and matrices, or its trace.
pub(super) fn product(program: &mut Program, factors: &[Pair], traced: bool) -> Pair {
    let (mut scalars, mut matrices): (Vec<Pair>, Vec<Pair>) =
        factors.iter().partition(|&&f| program.shape(f.re) == (1, 1));
    while matrices.len() > LONGEST_CHAIN {
        matrices = matrices.chunks(LONGEST_CHAIN).map(|piece| chain(program, piece, false)).collect();
    }
    scalars.sort_by_key(|&scalar| complex::is_random_pair(program, scalar));
    let scalar = scalars.into_iter().reduce(|a, b| complex::scaled(program, a, b));
    let matrix = (!matrices.is_empty()).then(|| chain(program, &matrices, traced));
    scalar
        .into_iter()
        .chain(matrix)
        .reduce(|a, b| complex::scaled(program, a, b))
        .unwrap_or_else(|| program.number(1.0).into())
}

fn chain(program: &mut Program, factors: &[Pair], traced: bool) -> Pair {
    let (splits, last) = (splits(program, factors, traced), factors.len() - 1);
    if !traced {
        return stretch(program, factors, &splits, 0, last);
    }
    if last == 0 {
        return complex::trace(program, factors[0]);
    }
    let split = splits[0][last].1;
    let (left, right) =
        (stretch(program, factors, &splits, 0, split), stretch(program, factors, &splits, split + 1, last));
    complex::trace_of_product(program, left, right)
}

fn stretch(program: &mut Program, factors: &[Pair], splits: &Splits, first: usize, last: usize) -> Pair {
    if first == last {
        return factors[first];
    }
    let split = splits[first][last].1;
    let (left, right) =
        (stretch(program, factors, splits, first, split), stretch(program, factors, splits, split + 1, last));
    complex::multiplied(program, left, right)
}

/// The textbook recursion, but a repeated half is paid once, and what is not random costs next to nothing.
fn splits(program: &Program, factors: &[Pair], traced: bool) -> Splits {
    let count = factors.len();
    let mut splits = vec![vec![(0.0, 0); count]; count];
    for (first, last) in (1..count).flat_map(|span| (0..count - span).map(move |first| (first, first + span))) {
        let weight =
            if factors[first..=last].iter().any(|&f| complex::is_random_pair(program, f)) { 1.0 } else { 1e-4 };
        let cols = if traced && last - first + 1 == count { 1 } else { program.shape(factors[last].re).1 };
        let outer = weight * program.shape(factors[first].re).0 as f64 * cols as f64;
        let cost = |split: usize| {
            let repeated = factors[first..=split] == factors[split + 1..=last];
            let right = if repeated { 0.0 } else { splits[split + 1][last].0 };
            splits[first][split].0 + right + outer * (program.shape(factors[split].re).1 + 1) as f64
        };
        let best = (first..last).map(|split| (cost(split), split)).min_by(|a, b| a.0.total_cmp(&b.0));
        splits[first][last] = best.unwrap_or_default();
    }
    splits
}
