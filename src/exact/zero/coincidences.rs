//! A form with free indices is zero if it is so for each way in which they coincide.

use itertools::Itertools;

use super::{holds, is_zero_now, termwise};
use crate::Exact;
use crate::algebra::Fraction;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::normal::{Algebra, rebuilt, replace};

pub(super) fn vanishes(algebra: &Algebra, form: &Form) -> Exact<bool> {
    Ok(open_delta(algebra, form).is_some() && holds(algebra, form, by_cases)?)
}

/// A position, and another that the form asks whether it equals.
fn open_delta(algebra: &Algebra, form: &Form) -> Option<[Letter; 2]> {
    let alphabet = &algebra.alphabet;
    let is_settled = |letter: Letter| {
        alphabet.place(letter).is_some() && !alphabet.has_index(&[letter], |slot| !matches!(slot, Slot::Named(_)))
    };
    let atoms = alphabet.forms_in(form).flat_map(|form| form.terms().values()).flat_map(Fraction::atoms);
    let mut pairs = atoms.filter_map(|atom| alphabet.word(atom).iter().map(|letter| letter.upright()).collect_array());
    let mut pair: [Letter; 2] = pairs.find(|pair: &[Letter; 2]| pair.iter().all(|&letter| is_settled(letter)))?;
    pair.sort_by_key(|&letter| matches!(alphabet.meaning(letter), Meaning::Selector(..)));
    Some(pair)
}

fn by_cases(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let Some([position, other]) = open_delta(algebra, form) else {
        return Ok(is_zero_now(algebra, form)? || termwise::vanishes(algebra, form)?);
    };
    let (first, second, mut apart) = (algebra.letter(position)?, algebra.letter(other)?, algebra.clone());
    set_apart(&mut apart, &first, &second)?;
    let without = rebuilt(&mut apart, form)?;
    if !by_cases(&mut apart, &without)? {
        return Ok(false);
    }
    identify(algebra, &first, &second)?;
    let merged = replace(algebra, form, position, second).and_then(|merged| rebuilt(algebra, &merged))?;
    by_cases(algebra, &merged)
}

fn set_apart(algebra: &mut Algebra, left: &Form, right: &Form) -> Exact<()> {
    let delta = algebra.inner(left, right)?;
    algebra.relate(&delta.into())
}

/// Before the first position is replaced by the second: what differs from the one differs from the other.
pub(super) fn identify(algebra: &mut Algebra, first: &Form, second: &Form) -> Exact<()> {
    let is_alike = |&letter: &Letter| {
        algebra.alphabet.place(letter).is_some() && *algebra.alphabet.rows(letter) == first.shape().rows
    };
    for third in algebra.alphabet.letters().filter(is_alike).collect_vec() {
        let third = algebra.letter(third)?;
        if algebra.inner(first, &third)?.is_zero() {
            set_apart(algebra, second, &third)?;
        }
    }
    Ok(())
}
