//! The mean of a product of entries of one complex draw and of their conjugates, from the textbook formulas.

use itertools::Itertools;

use super::average::HIGHEST_ORDER;
use super::gap::{Found, Gap};
use super::matrix::{Matrix, Polynomial};
use super::moments::{Law, Position, centred, delta};
use super::number::Number;
use super::work::spend;

impl Law {
    /// Of the complex counterpart of this law.
    pub fn complex_moment(&self, plain: &[Position], conjugated: &[Position]) -> Found<Polynomial> {
        let of_hermitian = || plain.iter().copied().chain(conjugated.iter().map(|&(i, j)| (j, i))).collect_vec();
        Ok(match self {
            _ if plain.len() + conjugated.len() > HIGHEST_ORDER => return Err(Gap::Beyond),
            Law::Normal { mean, rows, cols } => normal([mean, rows, cols], plain, conjugated),
            Law::Goe => centred(&of_hermitian(), |(i, j), (k, l)| delta(i, l) * delta(j, k)),
            Law::Wishart { .. } if of_hermitian().len() > 6 => return Err(Gap::Beyond),
            Law::Wishart { degrees, scale } => {
                let entries = of_hermitian();
                let term = |images: Vec<usize>| {
                    let samples: Number = cycles(&images).iter().map(|_| Number::from(*degrees)).product();
                    let factors =
                        entries.iter().zip(&images).map(|(own, &image)| scale.at(own.0, entries[image].1).clone());
                    factors.product::<Polynomial>() * samples.into()
                };
                (0..entries.len()).permutations(entries.len()).map(term).sum()
            }
            Law::Haar { .. } if plain.len() != conjugated.len() => Polynomial::default(),
            Law::Haar { rows } => {
                spend((1..=plain.len()).product::<usize>().pow(2))?;
                unitary(*rows, plain, conjugated).into()
            }
            _ => panic!("no other law is complex"),
        })
    }
}

/// The first entry stands for its mean, or pairs with a conjugate.
fn normal(law @ [mean, rows, cols]: [&Matrix; 3], plain: &[Position], conjugated: &[Position]) -> Polynomial {
    let Some((&(i, j), rest)) = plain.split_first() else {
        return conjugated.iter().map(|&(k, l)| mean.at(k, l).conjugate()).product();
    };
    let pairs = conjugated.iter().enumerate().map(|(at, &(k, l))| {
        (rows.at(i, k).clone() * cols.at(j, l).clone(), [&conjugated[..at], &conjugated[at + 1..]].concat())
    });
    let terms = pairs.chain([(mean.at(i, j).clone(), conjugated.into())]).filter(|term| !term.0.0.is_empty());
    terms.map(|(factor, others)| factor * normal(law, rest, &others)).sum()
}

/// Weingarten's formula: a sum over the ways to match the rows, and those to match the columns.
fn unitary(n: usize, plain: &[Position], conjugated: &[Position]) -> Number {
    let matchings = |index: fn(&Position) -> usize| {
        let fits =
            |images: &Vec<usize>| plain.iter().zip(images).all(|(own, &at)| index(own) == index(&conjugated[at]));
        (0..plain.len()).permutations(plain.len()).filter(fits).collect_vec()
    };
    let between = |(rows, cols): (Vec<usize>, Vec<usize>)| {
        cycles(&rows.iter().map(|image| cols.iter().take_while(|own| *own != image).count()).collect_vec())
    };
    let types = matchings(|own| own.0).into_iter().cartesian_product(matchings(|own| own.1)).map(between).counts();
    types.into_iter().sorted().map(|(lengths, count)| weingarten(n, &lengths) * count.into()).sum()
}

/// The lengths of the cycles of a permutation, in order.
fn cycles(images: &[usize]) -> Vec<usize> {
    let orbit =
        |start: usize| std::iter::successors(Some(start), move |&at| Some(images[at]).filter(|&to| to != start));
    (0..images.len())
        .filter(|&start| orbit(start).all(|at| at >= start))
        .map(|start| orbit(start).count())
        .sorted()
        .collect()
}

/// As a sum over the characters of the symmetric group whose shapes have at most n rows.
fn weingarten(n: usize, lengths: &[usize]) -> Number {
    let order: usize = lengths.iter().sum();
    let shapes =
        (0..=order).combinations_with_replacement(n.min(order)).filter(|rows| rows.iter().sum::<usize>() == order);
    let term = |rising: Vec<usize>| {
        let beads = rising.iter().enumerate().map(|(at, row)| row + at).collect_vec();
        let cells = rising.iter().rev().enumerate().flat_map(|(row, &width)| (0..width).map(move |col| n + col - row));
        let divisor = cells.chain(1..=order).product::<usize>();
        Number::fraction(character(&beads, &vec![1; order]) * character(&beads, lengths), divisor as i128)
    };
    shapes.map(term).sum()
}

/// By the rule of Murnaghan and Nakayama: for each cycle a bead moves down by its length, to a free place.
fn character(beads: &[usize], lengths: &[usize]) -> i128 {
    let Some((&length, rest)) = lengths.split_first() else { return 1 };
    let moved = |&from: &usize| {
        let to = from.checked_sub(length).filter(|to| !beads.contains(to))?;
        let passed = beads.iter().filter(|bead| (to..from).contains(bead)).count();
        let beads = beads.iter().map(|&bead| if bead == from { to } else { bead }).collect_vec();
        Some((-1i128).pow(passed as u32) * character(&beads, rest))
    };
    beads.iter().filter_map(moved).sum()
}
