//! Means over independent entries, permutations and random indices.

use rustc_hash::FxHashMap;

use super::{Event, Integrator, PartitionSum, Variable, cumulants};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{Condition, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Form, Letter, Slot};
use crate::law::Distribution;
use crate::normal::{Algebra, flattened, fresh_selector, replace, selector, sum_over};
use crate::partitions::{Weights, over_partitions};
use crate::{Exact, Requirement, Role};

/// What the blocks of a variable give, with the value of each cumulant. `scalar` is the whole integrand.
pub(super) fn weights(
    integrator: &mut Integrator,
    scalar: &Fraction,
    variable: &Variable,
    values: &mut FxHashMap<Atom, Fraction>,
) -> Exact<Weights> {
    let (order, in_one_entry) = degrees(integrator.algebra, scalar, variable.letter);
    let law = integrator.law(variable.letter)?;
    let cumulants = match law {
        Some(Distribution::Permutation) => return Ok(Weights::Distinct(integrator.algebra.alphabet.formal())),
        Some(Distribution::Independent(marginal, arguments)) => {
            cumulants::of_marginal(integrator.algebra, marginal, &arguments, order)?
        }
        Some(Distribution::Noise { moments, unknown }) => {
            let (cumulants, is_open) = cumulants::of_noise(integrator.algebra, &moments, &unknown, in_one_entry)?;
            needs_moments(integrator, variable.letter, is_open.then_some(in_one_entry));
            cumulants
        }
        // The jumps of `Any`, whose first two cumulants are in its normal part.
        _ => (1..=order).map(|size| Fraction::integer(u8::from(size > 2))).collect(),
    };
    let mut atoms = vec![None; order];
    for (atom, cumulant) in atoms.iter_mut().zip(cumulants).filter(|pair| !pair.1.is_zero()) {
        values.insert(*atom.insert(integrator.algebra.alphabet.formal()), cumulant);
    }
    Ok(Weights::Cumulants(atoms))
}

/// The most copies of a letter in one term, and the most that can be one entry: those in different named columns cannot.
pub(super) fn degrees(algebra: &Algebra, scalar: &Fraction, letter: Letter) -> (usize, usize) {
    let alphabet = &algebra.alphabet;
    let of_term = |monomial: &Monomial| {
        let mut named = FxHashMap::<i64, usize>::default();
        for &(atom, exponent) in monomial.powers() {
            for pair in alphabet.word(atom).windows(2) {
                let beside = if pair[0] == letter {
                    Some(pair[1])
                } else {
                    (pair[1] == alphabet.flipped(letter)).then_some(pair[0])
                };
                if let Some(Slot::Named(column)) = beside.and_then(|beside| alphabet.place(beside)) {
                    *named.entry(column).or_default() += exponent as usize;
                }
            }
        }
        let all = alphabet.degree(monomial, letter) as usize;
        (all, all - named.values().sum::<usize>() + named.values().max().unwrap_or(&0))
    };
    scalar
        .numerator()
        .terms()
        .iter()
        .map(|term| of_term(&term.0))
        .fold((0, 0), |most, next| (most.0.max(next.0), most.1.max(next.1)))
}

pub(super) fn needs_moments(integrator: &mut Integrator, letter: Letter, order: Option<usize>) {
    integrator.finite.extend(integrator.algebra.alphabet.meaning(letter).owner().zip(order));
}

/// All in one pass: afterwards the letters that are left stand inside sums.
pub(super) fn over_entries(
    integrator: &mut Integrator,
    scalar: &Fraction,
    letters: Vec<(Letter, Weights)>,
    values: FxHashMap<Atom, Fraction>,
) -> Exact<Fraction> {
    let formal = over_partitions(integrator.algebra, scalar, &letters)?;
    let mut mean = integrator.algebra.put_all(&formal, &values)?;
    for (letter, weights) in &letters {
        if let Weights::Distinct(blocks) = weights {
            mean = over_distinct(integrator, &mean, *blocks, &integrator.algebra.alphabet.rows(*letter).clone())?;
        }
    }
    integrator.record(|| {
        Event::Partitions(PartitionSum {
            letters,
            cumulants: values,
            integrand: scalar.clone(),
            formal,
            mean: mean.clone(),
        })
    });
    Ok(mean)
}

/// A permutation takes `k` given rows to `k` given columns with probability `1/(n (n - 1) ... (n - k + 1))`.
fn over_distinct(integrator: &mut Integrator, mean: &Fraction, blocks: Atom, size: &Size) -> Exact<Fraction> {
    let mut terms = Vec::new();
    for (count, part) in mean.numerator().coefficients(blocks) {
        let room = Condition::at_least(size, &Size::literal(count.into()));
        if !room.is_false() {
            integrator.require(room.into());
            let mut shares = (0..count).map(|taken| {
                integrator.algebra.reciprocal(&integrator.algebra.alphabet.size(&(size + -i64::from(taken))))
            });
            terms.push(shares.try_fold(mean.with_numerator(part, &integrator.algebra.budget)?, |term, share| {
                integrator.algebra.product(&term, &share?)
            })?);
        }
    }
    Ok(Fraction::sum(terms, &integrator.algebra.budget)?)
}

pub(super) fn over_index(
    integrator: &mut Integrator,
    form: &Form,
    letter: Letter,
    weights: Option<Form>,
) -> Exact<Form> {
    let (algebra, mut indices) = (&mut *integrator.algebra, Vec::new());
    let size = algebra.alphabet.rows(letter).clone();
    let (unit, ones) = (fresh_selector(algebra, &size, &mut indices)?, selector(algebra, &size, Slot::All)?);
    let weights = weights.unwrap_or_else(|| ones.clone());
    let (weight, total) = (algebra.inner(&unit, &weights)?, algebra.inner(&ones, &weights)?);
    let term = replace(algebra, form, letter, unit)?;
    // A weight may cancel a divisor, and would then count a value that is never drawn.
    let has_it = |divisor: Form| algebra.alphabet.parts_of(&divisor).contains(&letter);
    if algebra.alphabet.forms_in(form).flat_map(|inner| algebra.alphabet.divisors(inner)).any(has_it) {
        let predicate = Predicate::of(flattened(algebra, &weight.clone().into())?, Is::Regular, &algebra.alphabet);
        integrator.requirements.push(Requirement {
            predicate,
            role: Role::Rank,
            reason: "a weight of a random index is zero",
        });
    }
    let term = algebra.scale(&term, &weight)?;
    let mean = sum_over(algebra, &term, &indices).and_then(|sum| algebra.scale(&sum, &algebra.reciprocal(&total)?))?;
    integrator.record(|| Event::Index { letter, integrand: form.clone(), mean: mean.clone() });
    Ok(mean)
}
