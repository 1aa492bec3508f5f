//! A result that depends on two symbols only through their difference is printed in that difference.

use itertools::Itertools;

use crate::Exact;
use crate::form::{Form, Letter, Meaning};
use crate::model::Property;
use crate::normal::{Algebra, replace};

/// Each candidate pair costs two substitutions.
const LONGEST_FORM: usize = 20_000;
const STEPS: i64 = 50_000_000;
const MOST_SYMBOLS: usize = 4;
const HIGHEST_DEGREE: i64 = 8;

/// The forms without the second letter of each pair, in which the first stands for the difference.
pub(super) fn in_differences(algebra: &mut Algebra, mut forms: Vec<Form>) -> Exact<(Vec<Form>, Vec<[Letter; 2]>)> {
    let mut pairs: Vec<[Letter; 2]> = Vec::new();
    if forms.iter().map(Form::length).sum::<usize>() > LONGEST_FORM {
        return Ok((forms, pairs));
    }
    for pair in candidates(algebra, &forms) {
        if pairs.iter().flatten().any(|used| pair.contains(used)) {
            continue;
        }
        let shorter =
            forms.iter().map(|form| through_difference(algebra, form, pair)).collect::<Exact<Option<Vec<_>>>>()?;
        if let Some(shorter) = shorter {
            forms = shorter;
            pairs.push(pair);
        }
    }
    Ok((forms, pairs))
}

/// Vectors and matrices of one shape that stand in no compound letter, the later first.
pub(super) fn candidates(algebra: &Algebra, forms: &[Form]) -> Vec<[Letter; 2]> {
    let alphabet = &algebra.alphabet;
    let letters = forms.iter().flat_map(|form| alphabet.letters_of(form)).unique().sorted().collect_vec();
    let is_free = |&letter: &Letter| {
        matches!(alphabet.meaning(letter), Meaning::Symbol(_))
            && alphabet.property(letter) == Property::General
            && !alphabet.shape(&[letter]).is_scalar()
            && letters.iter().all(|&other| !alphabet.parts(other)[1..].contains(&letter))
    };
    let free = letters.iter().copied().filter(is_free).collect_vec();
    let pairs = free.iter().array_combinations().map(|[&earlier, &later]| [later, earlier]);
    pairs
        .filter(|pair| free.len() <= MOST_SYMBOLS && alphabet.shape(&pair[..1]) == alphabet.shape(&pair[1..]))
        .filter(|pair| alphabet.kind(pair[0]) == alphabet.kind(pair[1]))
        .collect()
}

fn through_difference(algebra: &mut Algebra, form: &Form, [first, second]: [Letter; 2]) -> Exact<Option<Form>> {
    let shape = algebra.alphabet.shape(&[first]);
    let letters = algebra.alphabet.letters_of(form);
    let degree = |letter| {
        form.terms()
            .values()
            .flat_map(|scalar| scalar.numerator().terms())
            .map(|term| algebra.alphabet.degree(&term.0, letter))
            .max()
    };
    if !letters.contains(&first) && !letters.contains(&second) {
        return Ok(Some(form.clone()));
    } else if degree(first) != degree(second) || degree(first) > Some(HIGHEST_DEGREE) {
        return Ok(None);
    }
    let (left, right) = (algebra.letter(first)?, algebra.letter(second)?);
    let found = algebra.attempt(STEPS, |algebra| {
        let shorter = replace(algebra, form, second, Form::zero(shape))?;
        let again =
            algebra.subtract(&left, &right).and_then(|difference| replace(algebra, &shorter, first, difference))?;
        Ok(algebra.subtract(&again, form)?.is_zero().then_some(shorter))
    });
    Ok(found?.flatten())
}
