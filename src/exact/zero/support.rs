//! An identity that holds almost surely because a law is degenerate.

use super::{bases, entries, is_zero_now, radicals};
use crate::Exact;
use crate::domain::Shape;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::Property;
use crate::normal::{Algebra, Substitution, law_at, repeated, substitute};

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let mut by = Substitution::default();
    for letter in algebra.alphabet.parts_of(form) {
        by.extend(on_support(algebra, letter)?.map(|value| (letter, value)));
    }
    if by.is_empty() {
        return Ok(false);
    }
    let form = substitute(algebra, form, &mut by)?;
    Ok(is_zero_now(algebra, &form)?
        || bases::vanishes(algebra, &form)?
        || radicals::vanishes(algebra, &form)?
        || entries::vanishes_in_entries(algebra, &form)?)
}

/// The values that a random letter can take, in a free one. A covariance has the range of its root.
fn on_support(algebra: &mut Algebra, letter: Letter) -> Exact<Option<Form>> {
    let shape = algebra.alphabet.shape(&[letter]);
    let (mean, rows, cols, free) = match law_at(algebra, letter)? {
        _ if matches!(algebra.alphabet.meaning(letter), Meaning::Member(_, Slot::Bound(_))) => return Ok(None),
        Some(Distribution::Normal { mean, rows, cols }) if rows.is_some() || cols.is_some() => {
            (mean, rows, cols, shape.clone())
        }
        Some(Distribution::Noise { mut moments, .. }) => (None, Some(moments.swap_remove(0)), None, shape.clone()),
        Some(Distribution::Any { mean, covariance: covariance @ Some(_), .. }) => {
            (mean, covariance, None, shape.clone())
        }
        Some(Distribution::Wishart { degrees, scale }) => (None, scale, None, Shape::new(&shape.rows, &degrees)),
        _ => return Ok(None),
    };
    let cols = cols.map(|cols| algebra.transpose(&cols)).transpose()?;
    let free = algebra
        .auxiliary(free, algebra.alphabet.kind(letter).with(Property::General))
        .and_then(|free| algebra.letter(free))?;
    let factors: Vec<_> = [rows.as_ref(), Some(&free), cols.as_ref()].into_iter().flatten().collect();
    let centred = algebra.chain(&factors)?;
    Ok(Some(match mean {
        None if matches!(algebra.law_of(letter), Some(Distribution::Wishart { .. })) => algebra.gram(&centred)?,
        None => centred,
        Some(mean) => {
            let mean = repeated(algebra, mean, &shape)?;
            algebra.add(&shape, [mean, centred])?
        }
    }))
}
