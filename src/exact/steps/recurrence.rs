//! A linear recurrence with scalar coefficients, and where those are constant its closed form and its limit.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::agree_where_zero;
use crate::Exact;
use crate::algebra::{Fraction, characteristic, rational_roots};
use crate::domain::{Condition, Size};
use crate::facts::{Is, Predicate};
use crate::normal::{Algebra, factorial, falling, scalar_power};

/// The characteristic polynomial of a larger block is not worked out.
const LARGEST_BLOCK: usize = 10;

/// It couples several sequences, of which the first is wanted.
#[derive(Clone)]
pub(super) struct Recurrence {
    /// For each, its next value as a combination of all present ones.
    pub rows: Vec<Vec<(usize, Fraction)>>,
    pub starts: Vec<Fraction>,
}

/// A combination of the sequences.
type Weights = Vec<Fraction>;

/// The limit, if each root of these monic polynomials is less than 1 in modulus.
pub struct Stationary {
    pub value: Fraction,
    pub stable: Vec<Vec<Fraction>>,
}

impl Recurrence {
    /// The groups of sequences that depend on each other, each before those that it needs.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let reached = |start: usize| {
            let (mut reached, mut at) = (vec![start], 0);
            while let Some(&next) = reached.get(at) {
                let new =
                    self.rows[next].iter().map(|term| term.0).filter(|other| !reached.contains(other)).collect_vec();
                reached.extend(new);
                at += 1;
            }
            reached.into_iter().sorted().collect_vec()
        };
        let groups = (0..self.rows.len()).into_group_map_by(|&at| reached(at)).into_iter();
        groups
            .sorted_by_key(|(reached, block)| (std::cmp::Reverse(reached.len()), block[0]))
            .map(|group| group.1)
            .collect()
    }

    fn polynomial(&self, algebra: &Algebra, block: &[usize]) -> Exact<Vec<Fraction>> {
        let entry = |row: usize, col| {
            self.rows[row].iter().find(|term| term.0 == col).map_or(Fraction::integer(0), |term| term.1.clone())
        };
        let matrix = block.iter().map(|&row| block.iter().map(|&col| entry(row, col)).collect()).collect_vec();
        characteristic(&matrix, &algebra.budget)?
            .into_iter()
            .map(|coefficient| algebra.without_squares(coefficient))
            .collect()
    }

    fn first(&self) -> Weights {
        (0..self.rows.len()).map(|at| Fraction::integer(u8::from(at == 0))).collect()
    }

    /// The combination a step later, plus `multiple` times `other`.
    fn stepped(&self, algebra: &Algebra, weights: &Weights, multiple: &Fraction, other: &Weights) -> Exact<Weights> {
        let mut terms: Vec<Vec<_>> =
            other.iter().map(|weight| algebra.product(weight, multiple).map(|term| vec![term])).try_collect()?;
        for (weight, row) in weights.iter().zip(&self.rows).filter(|pair| !pair.0.is_zero()) {
            for (at, coefficient) in row {
                terms[*at].push(algebra.product(weight, coefficient)?);
            }
        }
        terms.into_iter().map(|terms| algebra.without_squares(Fraction::sum(terms, &algebra.budget)?)).collect()
    }

    fn at_start(&self, algebra: &Algebra, weights: &Weights) -> Exact<Fraction> {
        let terms: Vec<_> =
            weights.iter().zip(&self.starts).map(|(weight, start)| algebra.product(weight, start)).try_collect()?;
        Ok(Fraction::sum(terms, &algebra.budget)?)
    }

    /// By Newton's interpolation of `x^steps` at the eigenvalues, which ends once they have left nothing of the weights.
    pub fn solution(&self, algebra: &mut Algebra, steps: &Size) -> Exact<Option<Fraction>> {
        let (mut weights, mut nodes, mut coefficients) = (self.first(), Vec::new(), Vec::new());
        for block in self.blocks() {
            let is_left = |weights: &Weights| block.iter().any(|&at| !weights[at].is_zero());
            if !is_left(&weights) {
                continue;
            }
            let polynomial = (block.len() <= LARGEST_BLOCK).then(|| self.polynomial(algebra, &block)).transpose()?;
            let roots = polynomial.map(|polynomial| rational_roots(&polynomial, &algebra.budget)).transpose()?;
            for root in roots.flatten().unwrap_or_default() {
                if is_left(&weights) {
                    coefficients.push(self.at_start(algebra, &weights)?);
                    weights = self.stepped(algebra, &weights, &root.negated(), &weights)?;
                    nodes.push(algebra.without_squares(root)?);
                }
            }
            if is_left(&weights) {
                return Ok(None);
            }
        }
        let mut differences =
            Differences { nodes: nodes.iter().unique().cloned().collect(), steps, known: FxHashMap::default() };
        let (mut counts, mut terms) = (vec![0; differences.nodes.len()], Vec::new());
        for (node, coefficient) in nodes.iter().zip(&coefficients) {
            counts[differences.nodes.iter().position(|other| other == node).expect("it is among them")] += 1;
            if !coefficient.is_zero() {
                let difference = differences.of(algebra, &counts)?;
                terms.push(algebra.product(coefficient, &difference)?);
            }
        }
        let value = algebra.without_squares(Fraction::sum(terms, &algebra.budget)?)?;
        algebra.ensure_divisors(&value)?;
        // The eigenvalue 0 leaves its mark on the first values only.
        let mut weights = self.first();
        for early in 0..nodes.iter().filter(|node| node.is_zero()).count() as i64 {
            let sides = [&value.clone().into(), &self.at_start(algebra, &weights)?.into()];
            if !algebra.logic().is_at_least(steps, &Size::literal(early + 1))
                && !agree_where_zero(algebra, &(steps + -early), sides)?
            {
                algebra.ensure(&Condition::greater(steps, &Size::literal(early)).into())?;
            }
            weights = self.stepped(algebra, &weights, &Fraction::integer(0), &weights)?;
        }
        Ok(Some(value))
    }

    /// Nothing if the eigenvalue 1 makes it drift. For a polynomial `p` of the others, `p(step)` leaves a constant sequence.
    pub fn stationary(&self, algebra: &Algebra) -> Exact<Option<Stationary>> {
        let (mut weights, mut stable) = (self.first(), Vec::new());
        let total = |polynomial: &[Fraction]| Fraction::sum(polynomial.to_vec(), &algebra.budget);
        for block in self.blocks() {
            if block.len() > LARGEST_BLOCK {
                return Ok(None);
            }
            let mut polynomial = self.polynomial(algebra, &block)?;
            while total(&polynomial)?.is_zero() {
                polynomial = (1..polynomial.len()).map(|count| total(&polynomial[..count])).try_collect()?;
            }
            if polynomial.len() > 1 && block.iter().any(|&at| !weights[at].is_zero()) {
                let image = polynomial[1..]
                    .iter()
                    .try_fold(weights.clone(), |sum, next| self.stepped(algebra, &sum, next, &weights))?;
                let share = algebra.reciprocal(&total(&polynomial)?)?;
                weights = image.iter().map(|weight| algebra.product(weight, &share)).try_collect()?;
                stable.push(polynomial);
            }
        }
        let is_constant =
            self.stepped(algebra, &weights, &Fraction::integer(-1), &weights)?.iter().all(Fraction::is_zero);
        is_constant.then(|| Ok(Stationary { value: self.at_start(algebra, &weights)?, stable })).transpose()
    }
}

/// The divided differences of `x^steps`, by how often each node is taken.
struct Differences<'a> {
    nodes: Vec<Fraction>,
    steps: &'a Size,
    known: FxHashMap<Vec<i64>, Fraction>,
}

impl Differences<'_> {
    fn of(&mut self, algebra: &mut Algebra, counts: &[i64]) -> Exact<Fraction> {
        if let Some(known) = self.known.get(counts) {
            return Ok(known.clone());
        }
        let value = match counts.iter().positions(|&count| count > 0).collect_vec()[..] {
            // Zero once the steps are at least as many as the times that the node is taken.
            [only] if self.nodes[only].is_zero() => Fraction::integer(0),
            [only] => {
                let order = counts[only] - 1;
                let (above, below) =
                    (falling(algebra, self.steps, 1, order)?, factorial(algebra, &Size::literal(order), 1)?);
                let power = scalar_power(algebra, &self.nodes[only], &(self.steps + -order))?;
                algebra.product(&algebra.product(&above, &algebra.reciprocal(&below)?)?, &power)?
            }
            [first, second, ..] => {
                let gap = self.nodes[second].minus(&self.nodes[first], &algebra.budget)?;
                // Among free atoms it is an identity of fractions, so only the divisors that are left count.
                if algebra.has_rule_for_sequence() || gap.atoms().into_iter().any(|atom| algebra.is_algebraic(atom)) {
                    algebra.ensure(&Predicate::of_scalar(gap.clone(), Is::Regular, &algebra.alphabet))?;
                }
                let mut without = |node: usize| {
                    let mut fewer = counts.to_vec();
                    fewer[node] -= 1;
                    self.of(algebra, &fewer)
                };
                let (later, earlier) = (without(first)?, without(second)?);
                algebra.product(&later.minus(&earlier, &algebra.budget)?, &algebra.reciprocal(&gap)?)?
            }
            [] => unreachable!("a node is taken"),
        };
        self.known.insert(counts.to_vec(), value.clone());
        Ok(value)
    }
}
