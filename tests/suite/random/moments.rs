//! The mean of a product of entries of one draw, from the textbook formulas.

use itertools::Itertools;

use super::average::HIGHEST_ORDER;
use super::gap::{Found, Gap};
use super::matrix::{Matrix, Polynomial};
use super::number::Number;
use super::symbol::Marginal;
use super::work::spend;

pub type Position = (usize, usize);

/// A law whose arguments are polynomials in earlier draws.
pub enum Law {
    Normal {
        mean: Matrix,
        rows: Matrix,
        cols: Matrix,
    },
    Wishart {
        degrees: usize,
        scale: Matrix,
    },
    Goe,
    Haar {
        rows: usize,
    },
    Independent(Marginal, Vec<Polynomial>),
    /// The moments of an entry, from order 0 on.
    Noise(Vec<Polynomial>),
    /// Past the second, a cumulant is a sum over the columns of the jumps.
    Any {
        mean: Matrix,
        covariance: Matrix,
        jumps: Matrix,
    },
    /// The probabilities.
    Index(Vec<Number>),
    Permutation {
        rows: usize,
    },
}

pub fn delta(left: usize, right: usize) -> Number {
    usize::from(left == right).into()
}

/// The first entry shares a cumulant with each set of up to `most` others. With one other, this is Isserlis' theorem.
fn from_cumulants(entries: &[Position], most: usize, cumulant: &impl Fn(&[Position]) -> Polynomial) -> Polynomial {
    let Some((&first, rest)) = entries.split_first() else { return Number::ONE.into() };
    let term = |chosen: Vec<usize>| {
        let factor = cumulant(&chosen.iter().map(|&at| rest[at]).chain([first]).collect_vec());
        let others = (0..rest.len()).filter(|at| !chosen.contains(at)).map(|at| rest[at]).collect_vec();
        if factor.0.is_empty() { factor } else { factor * from_cumulants(&others, most, cumulant) }
    };
    (0..=most).flat_map(|count| (0..rest.len()).combinations(count)).map(term).sum()
}

pub fn centred<T: Into<Polynomial>>(entries: &[Position], covariance: impl Fn(Position, Position) -> T) -> Polynomial {
    from_cumulants(entries, 1, &|block| {
        if let [a, b] = *block { covariance(a, b).into() } else { Polynomial::default() }
    })
}

impl Law {
    pub fn moment(&self, entries: &[Position]) -> Found<Polynomial> {
        let orders = || entries.iter().counts().into_iter().sorted().map(|own| own.1);
        Ok(match self {
            _ if entries.is_empty() => Number::ONE.into(),
            _ if entries.len() > HIGHEST_ORDER => return Err(Gap::Beyond),
            Law::Normal { mean, rows, cols } => from_cumulants(entries, 1, &|block| match *block {
                [(i, j), (k, l)] => rows.at(i, k).clone() * cols.at(j, l).clone(),
                _ => mean.at(block[0].0, block[0].1).clone(),
            }),
            Law::Goe => centred(entries, |(i, j), (k, l)| delta(i, k) * delta(j, l) + delta(i, l) * delta(j, k)),
            Law::Wishart { .. } if entries.len() > 4 => return Err(Gap::Beyond),
            // An entry is a sum over the samples.
            Law::Wishart { degrees, scale } => {
                spend(degrees.pow(entries.len() as u32) << entries.len())?;
                let samples = entries.iter().map(|_| 0..*degrees).multi_cartesian_product();
                let terms =
                    samples.map(|own| entries.iter().zip(own).flat_map(|(&(i, j), s)| [(i, s), (j, s)]).collect_vec());
                terms.map(|term| centred(&term, |(i, s), (j, t)| scale.at(i, j).clone() * delta(s, t).into())).sum()
            }
            Law::Haar { rows } => haar(entries, *rows)?.into(),
            Law::Independent(marginal, arguments) => {
                orders().map(|order| marginal.moment(arguments, order)).product::<Found<_>>()?
            }
            Law::Noise(moments) => orders().map(|order| moments[order].clone()).product(),
            Law::Any { .. } if entries.len() > 6 => return Err(Gap::Beyond),
            Law::Any { mean, covariance, jumps } => from_cumulants(entries, entries.len(), &|block| match *block {
                [(i, _)] => mean.at(i, 0).clone(),
                [(i, _), (k, _)] => covariance.at(i, k).clone(),
                _ => (0..jumps.cols).map(|col| block.iter().map(|own| jumps.at(own.0, col).clone()).product()).sum(),
            }),
            Law::Index(probabilities) => (probabilities[entries[0].0].clone() * delta(orders().count(), 1)).into(),
            Law::Permutation { rows } => {
                let ones = entries.iter().unique().collect_vec();
                let fit = ones.iter().map(|own| own.0).all_unique() && ones.iter().map(|own| own.1).all_unique();
                let chance = |taken: usize| Number::fraction(1, (rows - taken) as i128);
                if fit { (0..ones.len()).map(chance).product() } else { Number::ZERO }.into()
            }
        })
    }
}

impl Marginal {
    /// Of an order from 1 on.
    fn moment(self, arguments: &[Polynomial], order: usize) -> Found<Polynomial> {
        let power = |at: usize, exponent: usize| (0..exponent).map(|_| arguments[at].clone()).product::<Polynomial>();
        Ok(match self {
            Self::Rademacher => delta(order % 2, 0).into(),
            Self::Bernoulli => arguments[0].clone(),
            Self::Uniform => {
                let sum: Polynomial = (0..=order).map(|k| power(0, k) * power(1, order - k)).sum();
                sum * Number::fraction(1, order as i128 + 1).into()
            }
            Self::Exponential => {
                let mean = arguments[0].constant()?.reciprocal()?;
                (1..=order).map(|k| Number::from(k) * mean.clone()).product::<Number>().into()
            }
            // Every cumulant is the rate.
            Self::Poisson => (1..=order).map(|k| power(0, k) * Number::from(partitions(order, k)).into()).sum(),
            Self::ChiSquared => {
                let factor = |k: usize| [power(0, 1), Number::from(2 * k).into()].into_iter().sum();
                (0..order).map(factor).product()
            }
        })
    }
}

/// Of a set of this size into so many blocks.
fn partitions(size: usize, blocks: usize) -> usize {
    match (size, blocks) {
        (0, _) | (_, 0) => usize::from(size == blocks),
        _ => blocks * partitions(size - 1, blocks) + partitions(size - 1, blocks - 1),
    }
}

fn haar(entries: &[Position], n: usize) -> Found<Number> {
    let over = |divisor: Number| divisor.reciprocal().expect("a positive integer");
    if entries.len() % 2 == 1 {
        Ok(Number::ZERO)
    } else if entries.iter().map(|entry| entry.1).all_equal() || entries.len() == 2 {
        // One column is a Gaussian over its independent length.
        let length = (0..entries.len() / 2).map(|k| Number::from(n + 2 * k)).product();
        Ok(centred(entries, |(i, j), (k, l)| delta(i, k) * delta(j, l)).constant()? * over(length))
    } else if n == 2 {
        Ok(planar(entries))
    } else if entries.len() == 4 {
        // The orthogonal Weingarten function of order 2.
        let pairings = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]].map(|pairing| pairing.map(|at| entries[at]));
        let rows = pairings.map(|[a, b, c, d]| delta(a.0, b.0) * delta(c.0, d.0));
        let cols = pairings.map(|[a, b, c, d]| delta(a.1, b.1) * delta(c.1, d.1));
        let weight = |p, q| if p == q { Number::from(n + 1) } else { -Number::ONE };
        let sum: Number =
            (0..3).cartesian_product(0..3).map(|(p, q)| rows[p].clone() * cols[q].clone() * weight(p, q)).sum();
        Ok(sum * over((n * (n - 1) * (n + 2)).into()))
    } else {
        Err(Gap::Beyond)
    }
}

/// In the plane the second column is the first one turned by a right angle, either way.
fn planar(entries: &[Position]) -> Number {
    if entries.iter().filter(|entry| entry.1 == 1).count() % 2 == 1 {
        return Number::ZERO;
    }
    let sign = entries.iter().filter(|&&entry| entry == (0, 1)).map(|_| -Number::ONE).product::<Number>();
    sign * haar(&entries.iter().map(|&(i, j)| (i ^ j, 0)).collect_vec(), 2).expect("one column")
}
