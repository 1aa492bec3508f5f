//! The law of one letter, where that of its family depends on the member.

use super::{Algebra, renamed, selector, sum_over};
use crate::Exact;
use crate::form::{Letter, Meaning};
use crate::law::Distribution;

/// The law with the member's index put in. For the matrix of a whole family only the mean may depend on the index, and
/// it gets a column for each member.
pub fn law_at(algebra: &mut Algebra, letter: Letter) -> Exact<Option<Distribution>> {
    let (mut law, meaning) = (algebra.law_of(letter).cloned(), algebra.alphabet.meaning(letter).clone());
    let index = meaning.owner().and_then(|owner| algebra.laws.indices.get(&owner)).copied();
    let Some((law_of_letter, index)) = law.as_mut().zip(index) else { return Ok(law) };
    if let Meaning::Member(_, slot) = meaning {
        for argument in law_of_letter.arguments_mut() {
            *argument = renamed(algebra, argument, &[(index, slot)])?;
        }
    } else if let Some(Some(mean)) = law_of_letter.mean_mut() {
        let count = algebra.alphabet.cols(letter).clone();
        let column = selector(algebra, &count, index).and_then(|unit| algebra.outer(mean, &unit))?;
        *mean = sum_over(algebra, &column, &[(index, count)])?;
    }
    Ok(law)
}
