//! The ways in which a summed index disappears from a term.

use itertools::Itertools;

use super::coordinates::{factors_of, tensor_of};
use super::{Algebra, Index, Substitution, renamed, replace, selector_letter, substitute};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::form::{Alphabet, Form, Letter, Meaning, Slot, Word};

/// How a term uses an index.
#[derive(Default)]
struct Uses {
    /// Its coordinate vector.
    selector: Option<Letter>,
    /// How often that vector is an end of a trace that is a factor, and how often a factor of such an end.
    ends: i32,
    in_tensors: i32,
    /// Whether it is also in a divisor, or inside another letter.
    is_hidden: bool,
    has_member: bool,
    /// A coordinate letter that a factor multiplies the vector with.
    partner: Option<Letter>,
}

impl Uses {
    fn of(alphabet: &Alphabet, term: &Fraction, index: Slot) -> Self {
        let mut uses = Self::default();
        let below = term.factors().iter().flat_map(|factor| factor.0.powers()).map(|(atom, _)| (atom, -1));
        for (atom, exponent) in term.numerator().powers().chain(below) {
            let word = alphabet.word(atom);
            for (at, &letter) in word.iter().enumerate() {
                let has_it = |part: &&Letter| alphabet.meaning(**part).slot() == Some(index);
                for &part in alphabet.parts(letter).iter().filter(has_it) {
                    let is_selector = matches!(alphabet.meaning(part), Meaning::Selector(..));
                    uses.selector = uses.selector.or(is_selector.then_some(part));
                    uses.has_member |= !is_selector;
                    match alphabet.meaning(letter) {
                        Meaning::Selector(..) if exponent > 0 => uses.ends += exponent,
                        Meaning::Tensor(factors) if exponent > 0 && is_selector => {
                            uses.in_tensors +=
                                exponent * factors.iter().filter(|&&factor| factor == part).count() as i32;
                        }
                        _ => uses.is_hidden = true,
                    }
                    if is_selector && part == letter.upright() && exponent > 0 && word.len() == 2 {
                        let other = word[1 - at].upright();
                        let is_partner =
                            alphabet.is_coordinate(other) && !alphabet.has_index(&[other], |slot| slot == index);
                        uses.partner = uses.partner.or(is_partner.then_some(other));
                    }
                }
            }
        }
        uses
    }
}

/// An equal sum that is simpler, if there is one.
pub(super) fn contracted(
    algebra: &mut Algebra,
    term: &Fraction,
    indices: &[Index],
) -> Exact<Option<(Fraction, Vec<Index>)>> {
    let all = indices.iter().map(|index| Uses::of(&algebra.alphabet, term, index.0)).collect_vec();
    for (at, ((index, count), uses)) in indices.iter().zip(&all).enumerate() {
        let others = || [&indices[..at], &indices[at + 1..]].concat();
        let set_to = |algebra: &mut Algebra, slot| {
            Ok(Some((renamed(algebra, &term.clone().into(), &[(*index, slot)])?.scalar(), others())))
        };
        match *uses {
            Uses { selector: None, has_member: false, .. } => {
                return Ok(Some((algebra.product(term, &algebra.alphabet.size(count))?, others())));
            }
            _ if count.is_one() => return set_to(algebra, Slot::Named(1)),
            Uses { partner: Some(partner), .. } if let Some(slot) = algebra.alphabet.place(partner) => {
                return set_to(algebra, slot);
            }
            Uses { partner: Some(partner), selector: Some(selector), has_member: false, .. } => {
                let mut others = others();
                let point = as_point(algebra, partner, &mut others)?;
                return Ok(Some((replace(algebra, &term.clone().into(), selector, point)?.scalar(), others)));
            }
            Uses { is_hidden: false, ends, in_tensors, .. } if ends + in_tensors == 1 => {
                return set_to(algebra, Slot::All);
            }
            Uses { is_hidden: false, ends: 2, in_tensors: 0, selector: Some(selector), .. } => {
                return Ok(Some((joined(algebra, term, selector)?, others())));
            }
            _ => {}
        }
    }
    let in_tensors_only = all.iter().filter(|uses| uses.ends == 0 && !uses.is_hidden).filter_map(|uses| uses.selector);
    for pair in in_tensors_only.collect_vec().into_iter().permutations(2) {
        if let Some(found) = fused(algebra, term, indices, [pair[0], pair[1]])? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// A Kronecker product in which each vector of ones has become a sum over a new index.
fn as_point(algebra: &mut Algebra, tensor: Letter, indices: &mut Vec<Index>) -> Exact<Form> {
    let mut factors = factors_of(algebra, tensor);
    for factor in &mut factors {
        if !algebra.alphabet.is_point(*factor) {
            let (slot, size) = (Slot::Free(algebra.alphabet.fresh()), algebra.alphabet.rows(*factor).clone());
            *factor = selector_letter(algebra, &size, slot)?;
            indices.push((slot, size));
        }
    }
    tensor_of(algebra, &factors)
}

/// Σ e e' = I, for a term with two copies of the coordinate vector `e`.
/// A path has `e` only at its ends, because `e` passes through size 1.
fn joined(algebra: &mut Algebra, term: &Fraction, selector: Letter) -> Exact<Fraction> {
    let has_it = |atom: Atom| algebra.alphabet.word(atom).iter().any(|letter| letter.upright() == selector);
    let used: Monomial = term.numerator().terms()[0].0.part(has_it);
    let paths = used.powers().iter().flat_map(|&(atom, exponent)| (0..exponent).map(move |_| atom));
    let ending_with_it = |atom| match algebra.alphabet.word(atom) {
        word if word.ends_with(&[selector]) => word.into(),
        word => algebra.alphabet.transposed(word),
    };
    let word: Word = match &paths.map(ending_with_it).collect::<Vec<Word>>()[..] {
        [both] => both[1..both.len() - 1].into(),
        [left, right] => {
            let right = algebra.alphabet.transposed(&right[..right.len() - 1]);
            left[..left.len() - 1].iter().chain(&right).copied().collect()
        }
        _ => unreachable!("two copies lie in one path or two"),
    };
    let trace = algebra.trace_of(&word)?;
    algebra.product(&term.times(&used.inverse().into(), &algebra.budget)?, &trace)
}

/// Two indices that always stand side by side in Kronecker products are one index.
fn fused(
    algebra: &mut Algebra,
    term: &Fraction,
    indices: &[Index],
    pair: [Letter; 2],
) -> Exact<Option<(Fraction, Vec<Index>)>> {
    let (form, alphabet) = (Form::from(term.clone()), &algebra.alphabet);
    let has_one = |letter: &Letter| alphabet.meaning(*letter).positions().iter().any(|factor| pair.contains(factor));
    let tensors = alphabet
        .letters_of(&form)
        .into_iter()
        .filter(has_one)
        .map(|letter| (letter, factors_of(algebra, letter)))
        .collect_vec();
    let is_paired = |factors: &[Letter]| {
        2 * factors.windows(2).filter(|two| *two == pair).count()
            == factors.iter().filter(|factor| pair.contains(factor)).count()
    };
    let size = alphabet.rows(pair[0]).times(alphabet.rows(pair[1]));
    let Some(size) = size.filter(|_| tensors.iter().all(|tensor| is_paired(&tensor.1))) else { return Ok(None) };
    let mut indices = indices
        .iter()
        .filter(|index| pair.iter().all(|&letter| alphabet.place(letter) != Some(index.0)))
        .cloned()
        .collect_vec();
    let (slot, mut by) = (Slot::Free(algebra.alphabet.fresh()), Substitution::default());
    let joint = selector_letter(algebra, &size, slot)?;
    for (letter, factors) in tensors {
        let factors = factors
            .into_iter()
            .filter(|&factor| factor != pair[1])
            .map(|factor| if factor == pair[0] { joint } else { factor });
        by.insert(letter, tensor_of(algebra, &factors.collect_vec())?);
    }
    indices.push((slot, size));
    Ok(Some((substitute(algebra, &form, &mut by)?.scalar(), indices)))
}
