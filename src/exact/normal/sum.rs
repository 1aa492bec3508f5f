//! Sums over indices. Most contract into matrix products; what does not becomes a letter.

use itertools::Itertools;

use super::contraction::contracted;
use super::network::network;
use super::{Algebra, Index, renamed};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::{Exact, Stop};

/// The body of a sum, with free indices of its own.
pub struct OpenSum {
    pub indices: Vec<Index>,
    pub body: Form,
}

/// The form with its index set to each other position that it names.
pub fn coincidences(algebra: &mut Algebra, form: &Form, index: Slot) -> Exact<Vec<Form>> {
    let alphabet = &algebra.alphabet;
    let slots = alphabet
        .parts_of(form)
        .into_iter()
        .flat_map(|part| [alphabet.meaning(part).slot(), alphabet.place(part)])
        .flatten();
    let (itself, others): (Vec<_>, Vec<_>) = slots.unique().partition(|&slot| slot == index);
    let is_delta = |word: &[Letter]| {
        alphabet.has_index(word, |slot| slot == index) && word.iter().all(|&letter| alphabet.is_point(letter))
    };
    if form.terms.values().flat_map(Fraction::atoms).any(|atom| is_delta(alphabet.word(atom))) {
        return Err(Stop::unsupported("a divisor or a radicand depends on whether two indices are equal"));
    }
    let (count, parts) = (count_of(algebra, form, index), alphabet.parts_of(form));
    // A position that is itself chosen by the index is no other one.
    let is_other = |slot: &Slot| match *slot {
        Slot::At(position) => !alphabet.has_index(&[position], |inner| inner == index),
        slot => matches!(slot, Slot::Named(_) | Slot::Free(_) | Slot::Step(_)),
    };
    let fits = |slot: &Slot| parts.iter().any(|&part| range_of(algebra, part, *slot) == count);
    let others = others.into_iter().filter(|slot| !itself.is_empty() && is_other(slot) && fits(slot)).collect_vec();
    others.into_iter().map(|other| renamed(algebra, form, &[(index, other)])).collect()
}

/// How many values the slot has, if the letter lies at it.
fn range_of(algebra: &Algebra, letter: Letter, slot: Slot) -> Option<&Size> {
    match algebra.alphabet.meaning(letter) {
        Meaning::Member(family, at) if *at == slot => algebra.laws.members.get(family),
        _ => (algebra.alphabet.place(letter) == Some(slot)).then(|| algebra.alphabet.rows(letter)),
    }
}

fn count_of<'a>(algebra: &'a Algebra, form: &Form, slot: Slot) -> Option<&'a Size> {
    algebra.alphabet.parts_of(form).into_iter().find_map(|part| range_of(algebra, part, slot))
}

/// The body of an upright `Meaning::Sum`, with fresh free indices in place of the bound ones.
pub fn open_sum(algebra: &mut Algebra, letter: Letter) -> Exact<OpenSum> {
    let Meaning::Sum { first, counts, body } = algebra.alphabet.meaning(letter).clone() else {
        unreachable!("only a sum is opened")
    };
    let indices = counts.into_iter().map(|count| (Slot::Free(algebra.alphabet.fresh()), count)).collect_vec();
    let pairs = (first..).map(Slot::Bound).zip(indices.iter().map(|index| index.0)).collect_vec();
    Ok(OpenSum { body: renamed(algebra, &body, &pairs)?, indices })
}

/// Writes `form` as a sum and a rest, by opening one copy of a sum letter in each term that has it
/// as a factor. Terms that divide by it stay in the rest.
pub fn pull_out_sum(algebra: &mut Algebra, form: &Form, letter: Letter) -> Exact<(OpenSum, Form)> {
    let (opened, closed) = (open_sum(algebra, letter)?, algebra.close(form)?);
    let position = |algebra: &Algebra, atom| algebra.alphabet.word(atom).iter().position(|l| l.upright() == letter);
    let (mut inside, mut rest) = (Vec::new(), Vec::new());
    for (monomial, part) in closed.numerator().grouped(|atom| position(algebra, atom).is_some()) {
        let part = closed.with_numerator(part.scaled(&monomial, &1.into()), &algebra.budget)?;
        let Some(&(atom, _)) = monomial.powers().iter().find(|power| power.1 > 0) else {
            rest.push(part);
            continue;
        };
        let at = position(algebra, atom).expect("the atom was chosen for the letter");
        inside.push(with_body(algebra, &part, atom, at, &opened.body)?);
    }
    let (inside, rest) = (Fraction::sum(inside, &algebra.budget)?, Fraction::sum(rest, &algebra.budget)?);
    Ok((OpenSum { body: algebra.open(inside, &form.shape)?, ..opened }, algebra.open(rest, &form.shape)?))
}

/// With `body` for one letter in one copy of a trace that is a factor of the scalar.
fn with_body(algebra: &mut Algebra, scalar: &Fraction, atom: Atom, at: usize, body: &Form) -> Exact<Fraction> {
    let filled = algebra.trace_with(atom, at, body)?;
    algebra.product(&scalar.times(&Monomial::power(atom, -1).into(), &algebra.budget)?, &filled)
}

/// The sum as each index goes from 1 to its count. Word by word, so that none takes on the divisors of another.
pub fn sum_over(algebra: &mut Algebra, form: &Form, indices: &[Index]) -> Exact<Form> {
    let mut terms = Vec::new();
    for (word, coefficient) in &form.terms {
        let closed = algebra.close(&Form::term(form.shape.clone(), word.clone(), coefficient.clone()))?;
        let sum = summed(algebra, &closed, indices)?;
        terms.push(algebra.open(sum, &form.shape)?);
    }
    algebra.add(&form.shape, terms)
}

/// The same for a scalar, which may have the hole.
pub fn summed(algebra: &mut Algebra, scalar: &Fraction, indices: &[Index]) -> Exact<Fraction> {
    if indices.is_empty() {
        return Ok(scalar.clone());
    }
    let has_index = |atom| is_indexed(algebra, algebra.alphabet.word(atom), indices);
    let (inside, outside): (Vec<_>, Vec<_>) =
        scalar.factors().iter().cloned().partition(|factor| factor.0.atoms().into_iter().any(has_index));
    let (mut terms, mut held) = (Vec::new(), 0);
    for (monomial, rest) in scalar.numerator().grouped(has_index) {
        let term = Fraction::new(Polynomial::term(monomial, 1), 1.into(), inside.clone(), &algebra.budget)?;
        let rest = Fraction::new(rest, scalar.scale().clone(), outside.clone(), &algebra.budget)?;
        let sum = crate::stack::maybe_grow(1 << 17, 1 << 22, || sum_of_term(algebra, &term, indices))?;
        terms.push(algebra.product(&sum, &rest)?);
        held += 160 * terms[terms.len() - 1].numerator().terms().len();
        algebra.budget.admit(held + algebra.alphabet.bytes())?;
    }
    Ok(Fraction::sum(terms, &algebra.budget)?)
}

pub fn is_indexed(algebra: &Algebra, word: &[Letter], indices: &[Index]) -> bool {
    algebra.alphabet.has_index(word, |slot| indices.iter().any(|index| index.0 == slot))
}

/// The sum of a monomial over divisors, where each factor has an index. A sum among the factors is merged into this
/// one.
fn sum_of_term(algebra: &mut Algebra, term: &Fraction, indices: &[Index]) -> Exact<Fraction> {
    algebra.budget.spend(20 * indices.len())?;
    let is_linked = |letter: &Letter| {
        matches!(algebra.alphabet.meaning(*letter), Meaning::Sum { .. }) && is_indexed(algebra, &[*letter], indices)
    };
    let mut above = term.numerator().powers().filter(|power| power.1 > 0);
    let linked = above.find_map(|(atom, _)| Some((atom, algebra.alphabet.word(atom).iter().position(is_linked)?)));
    drop(above);
    if let Some((atom, at)) = linked {
        let opened = open_sum(algebra, algebra.alphabet.word(atom)[at].upright())?;
        let term = with_body(algebra, term, atom, at, &opened.body)?;
        return summed(algebra, &term, &[indices, &opened.indices].concat());
    }
    match contracted(algebra, term, indices)? {
        Some((simpler, indices)) => summed(algebra, &simpler, &indices),
        None => network(algebra, term, indices),
    }
}
