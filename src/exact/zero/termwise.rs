//! Compares sums that do not contract, term by term.

use itertools::Itertools;

use super::{functions, holds, is_evident, signs};
use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Slot, rotated};
use crate::normal::{Algebra, flattened, pull_out_sum, renamed, selector, sum_over};

const MOST_INDICES: usize = 6;

/// Writes the form as one multiple sum. Its indices are bound, so it is zero if its term is, on average over their order.
/// Only a sum with divisors, roots, functions or inverses needs that: the others are in canonical form.
pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let (mut term, mut indices) = (form.clone(), Vec::new());
    let alphabet = &algebra.alphabet;
    if alphabet.forms_in(form).all(|inner| inner == form || alphabet.divisors(inner).is_empty())
        && alphabet
            .parts_of(form)
            .into_iter()
            .all(|part| !matches!(alphabet.meaning(part), Meaning::Root(_) | Meaning::Function(..)))
    {
        return Ok(false);
    }
    while let Some((_, count)) = sums(algebra, &term).first().filter(|_| indices.len() < MOST_INDICES) {
        let index = Slot::Free(algebra.alphabet.fresh());
        let next = under_one_sum(algebra, &term, index, count)?;
        // A sum that is only divided by cannot be opened.
        if algebra.alphabet.parts_of(&next).into_iter().all(|part| algebra.alphabet.meaning(part).slot() != Some(index))
            && !next.is_zero()
        {
            break;
        }
        term = next;
        indices.push((count.clone(), index));
    }
    let is_opened = !indices.is_empty();
    for alike in indices.into_iter().into_group_map().into_values().sorted() {
        let orders = alike.iter().copied().permutations(alike.len());
        let terms = orders.map(|order| renamed(algebra, &term, &alike.iter().copied().zip(order).collect_vec()));
        let terms: Vec<_> = terms.try_collect()?;
        term = algebra.add(form.shape(), terms)?;
    }
    Ok(is_evident(algebra, &term)
        || is_opened && (holds(algebra, &term, functions::vanishes)? || signs::vanishes(algebra, &term)?))
}

fn sums(algebra: &Algebra, form: &Form) -> Vec<(Letter, Size)> {
    let with_count = |letter| match algebra.alphabet.meaning(letter) {
        Meaning::Sum { counts, .. } => Some((letter, counts[0].clone())),
        _ => None,
    };
    algebra.alphabet.letters_of(form).into_iter().filter_map(with_count).collect()
}

/// The term of the form as a sum of this length.
fn under_one_sum(algebra: &mut Algebra, form: &Form, index: Slot, count: &Size) -> Exact<Form> {
    let (mut rest, mut terms) = (form.clone(), Vec::new());
    for (letter, _) in sums(algebra, form).into_iter().filter(|sum| sum.1 == *count) {
        let opened;
        (opened, rest) = pull_out_sum(algebra, &rest, letter)?;
        let inner = sum_over(algebra, &opened.body, &opened.indices[1..])?;
        terms.push(renamed(algebra, &inner, &[(opened.indices[0].0, index)])?);
    }
    terms.push(shared_out(algebra, &rest, index, count)?);
    algebra.add(form.shape(), terms)
}

/// Terms whose sum is the form. A product that passes through the size is cut there, and any other shared out evenly.
fn shared_out(algebra: &mut Algebra, form: &Form, index: Slot, count: &Size) -> Exact<Form> {
    let (closed, mut terms) = (algebra.close(form)?, Vec::new());
    let unit = selector(algebra, count, index).and_then(|unit| algebra.gram(&unit))?;
    let share = algebra.reciprocal(&algebra.alphabet.size(count))?;
    for term in closed.numerator().terms() {
        let passes = |atom| {
            algebra.alphabet.word(atom).iter().position(|&letter| {
                algebra.alphabet.rows(letter) == count && algebra.alphabet.meaning(letter).slot().is_none()
            })
        };
        let cut =
            term.0.powers().iter().filter(|power| power.1 > 0).find_map(|power| Some((power.0, passes(power.0)?)));
        let factor = match cut {
            Some((atom, at)) => {
                let word = algebra.word(&rotated(algebra.alphabet.word(atom), at))?;
                let trace = algebra.multiply(&unit, &word).and_then(|cut| algebra.trace(&cut))?;
                algebra.product(&trace, &Monomial::power(atom, -1).into())?
            }
            None => share.clone(),
        };
        terms.push(
            algebra.product(&closed.with_numerator([term.clone()].into_iter().collect(), &algebra.budget)?, &factor)?,
        );
    }
    let whole = algebra.open(Fraction::sum(terms, &algebra.budget)?, form.shape())?;
    flattened(algebra, &whole)
}
