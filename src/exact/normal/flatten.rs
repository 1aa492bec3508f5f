//! The complete normal form of what has entries. While a calculation goes on, `diag(b)` is a letter like any other;
//! here each trace and each word becomes one network, in which such letters have met.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::blocks::injections;
use super::sum::{OpenSum, open_sum, summed};
use super::{
    Algebra, Index, applied, fresh_selector, inverse_of, pseudo_inverse_letter, replace, root_of,
    with_merged_exponentials, with_merged_powers,
};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::form::{Alphabet, Form, Letter, Meaning, Word};

fn can_open(alphabet: &Alphabet, letter: Letter) -> bool {
    alphabet.is_diagonal(letter) || matches!(alphabet.meaning(letter), Meaning::Sum { .. })
}

pub fn flattened(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let form = &if algebra.alphabet.has_counters() || algebra.alphabet.has_functions() {
        merged(algebra, form)?
    } else {
        form.clone()
    };
    if !algebra.alphabet.parts_of(form).into_iter().any(|part| can_open(&algebra.alphabet, part)) {
        return Ok(form.clone());
    }
    let mut terms = Vec::new();
    for (word, coefficient) in &form.terms {
        let closed = algebra.close(&Form::term(form.shape.clone(), word.clone(), coefficient.clone()))?;
        let flat = of_scalar(algebra, &closed)?;
        terms.push(algebra.open(flat, &form.shape)?);
    }
    algebra.add(&form.shape, terms)
}

/// Exponentials become one, and so do powers with one exponent.
fn merged(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let mut terms = Vec::new();
    for (word, coefficient) in &form.terms {
        let coefficient = &with_merged_exponentials(algebra, coefficient)?;
        let (above, below) = (
            with_merged_powers(algebra, coefficient.numerator())?,
            coefficient.with_numerator(Polynomial::constant(1), &algebra.budget)?,
        );
        terms.push((word.clone(), algebra.product(&above, &below)?));
    }
    algebra.collect(form.shape.clone(), terms)
}

fn of_scalar(algebra: &mut Algebra, scalar: &Fraction) -> Exact<Fraction> {
    let mut values = FxHashMap::default();
    for atom in scalar.atoms().into_iter().filter(|&atom| !is_flat(algebra, atom)).collect_vec() {
        values.insert(atom, crate::stack::maybe_grow(1 << 17, 1 << 22, || of_trace(algebra, atom))?);
    }
    algebra.put_all(scalar, &values)
}

fn is_flat(algebra: &Algebra, atom: Atom) -> bool {
    let alphabet = &algebra.alphabet;
    let has_none = |letters: &[Letter]| letters.iter().all(|&letter| !can_open(alphabet, letter));
    match *alphabet.word(atom) {
        [sum] if alphabet.rows(sum).is_one() && can_open(alphabet, sum) => {
            algebra.rules.partitions.is_empty() && has_none(&alphabet.parts(sum)[1..])
        }
        // The entries on its diagonal are what a diagonal symbol is written in.
        [row, symbol, col]
            if row.upright() == col && alphabet.is_point(col) && alphabet.meaning(symbol).owner().is_some() =>
        {
            true
        }
        ref word => word.iter().all(|&letter| has_none(alphabet.parts(letter))),
    }
}

fn of_trace(algebra: &mut Algebra, atom: Atom) -> Exact<Fraction> {
    let word = Word::from(algebra.alphabet.word(atom));
    let (mut product, mut indices) = (Form::identity(algebra.alphabet.rows(word[0])), Vec::new());
    for letter in word {
        let value = match opened(algebra, letter.upright())? {
            Some(sum) => {
                indices.extend(sum.indices);
                sum.body
            }
            None => with_flat_argument(algebra, letter.upright())?,
        };
        let value = algebra.oriented(&value, letter.orientation())?;
        product = algebra.multiply(&product, &value)?;
    }
    let trace = algebra.trace(&product)?;
    if indices.is_empty() {
        return Ok(trace);
    }
    let term = of_scalar(algebra, &trace)?;
    by_blocks(algebra, &term, &indices)
}

/// A function of diagonal matrices acts entry by entry.
fn opened(algebra: &mut Algebra, letter: Letter) -> Exact<Option<OpenSum>> {
    let meaning = algebra.alphabet.meaning(letter).clone();
    if matches!(meaning, Meaning::Sum { .. }) {
        return open_sum(algebra, letter).map(Some);
    } else if !algebra.alphabet.is_diagonal(letter) {
        return Ok(None);
    }
    let mut indices = Vec::new();
    let unit = fresh_selector(algebra, &algebra.alphabet.rows(letter).clone(), &mut indices)?;
    let matrix = meaning.argument().map_or_else(|| algebra.letter(letter), |argument| Ok(argument.clone()))?;
    let entry = algebra.multiply(&matrix, &unit).and_then(|column| algebra.inner(&unit, &column))?;
    let entry = of_scalar(algebra, &entry)?;
    let entry = match meaning {
        Meaning::Inverse(_) => algebra.reciprocal(&entry)?,
        Meaning::Root(_) => root_of(algebra, &entry.into())?.scalar(),
        _ => entry,
    };
    let body = algebra.gram(&unit).and_then(|place| algebra.scale(&place, &entry))?;
    Ok(Some(OpenSum { indices, body }))
}

fn with_flat_argument(algebra: &mut Algebra, letter: Letter) -> Exact<Form> {
    let meaning = algebra.alphabet.meaning(letter).clone();
    let flat = meaning.argument().map(|argument| flattened(algebra, argument)).transpose()?;
    match flat.filter(|flat| Some(flat) != meaning.argument()) {
        Some(flat) if matches!(meaning, Meaning::Inverse(_)) => inverse_of(algebra, &flat),
        Some(flat) if matches!(meaning, Meaning::Root(_)) => root_of(algebra, &flat),
        Some(flat) if matches!(meaning, Meaning::PseudoInverse { .. }) => pseudo_inverse_letter(algebra, &flat),
        Some(flat) if let Meaning::Function(function, _) = meaning => applied(algebra, function, &flat),
        _ => algebra.letter(letter),
    }
}

/// An index over a size that has been parted goes through one block after another.
fn by_blocks(algebra: &mut Algebra, term: &Fraction, indices: &[Index]) -> Exact<Fraction> {
    let (alphabet, form) = (&algebra.alphabet, Form::from(term.clone()));
    let parts = if algebra.rules.partitions.is_empty() { Vec::new() } else { alphabet.parts_of(&form) };
    let parted = indices.iter().enumerate().find_map(|(at, (slot, size))| {
        let partition = algebra.rules.partitions.iter().find(|partition| alphabet.rows(partition[0]) == size)?;
        let selector = alphabet.find(&Meaning::Selector(size.clone(), *slot))?;
        let is_tied = |&part: &Letter| {
            (part != selector && alphabet.meaning(part).slot() == Some(*slot))
                || alphabet.meaning(part).positions().contains(&selector)
        };
        (!parts.iter().any(is_tied)).then(|| (at, selector, partition.clone()))
    });
    let Some((at, selector, partition)) = parted else { return summed(algebra, term, indices) };
    let mut sums = Vec::new();
    for block in injections(algebra, &partition)? {
        let mut indices = [&indices[..at], &indices[at + 1..]].concat();
        let unit = fresh_selector(algebra, &block.shape.cols, &mut indices)
            .and_then(|unit| algebra.multiply(&block, &unit))?;
        let term = replace(algebra, &form, selector, unit)?.scalar();
        sums.push(by_blocks(algebra, &term, &indices)?);
    }
    Ok(Fraction::sum(sums, &algebra.budget)?)
}
