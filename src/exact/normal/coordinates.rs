//! Coordinate vectors, the vector of ones, their Kronecker products, and the renaming of indices.

use itertools::Itertools;

use super::blocks::{partition, relate_to_blocks};
use super::{Algebra, Substitution, substitute};
use crate::algebra::Fraction;
use crate::domain::{Shape, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::model::Property;
use crate::{Exact, Stop};

const MOST_BLOCKS: i64 = 6;

/// An index, and how many values it has.
pub type Index = (Slot, Size);

/// A coordinate vector.
pub fn selector(algebra: &mut Algebra, size: &Size, slot: Slot) -> Exact<Form> {
    if size.is_one() {
        return Ok(Form::identity(size));
    }
    selector_letter(algebra, size, slot).and_then(|letter| algebra.letter(letter))
}

/// The letter of a coordinate vector. The size must not be 1.
pub fn selector_letter(algebra: &mut Algebra, size: &Size, slot: Slot) -> Exact<Letter> {
    let meaning = Meaning::Selector(size.clone(), slot);
    if let Slot::At(position) = slot {
        return Ok(position);
    } else if let Some(known) = algebra.alphabet.find(&meaning) {
        return Ok(known);
    }
    let letter = algebra.alphabet.insert(meaning, Shape::new(size, &Size::one()), Property::General);
    relate_to_blocks(algebra, letter)?;
    Ok(letter)
}

/// A coordinate vector at a new index, which is added to the list.
pub fn fresh_selector(algebra: &mut Algebra, size: &Size, indices: &mut Vec<Index>) -> Exact<Form> {
    let slot = Slot::Free(algebra.alphabet.fresh());
    indices.push((slot, size.clone()));
    selector(algebra, size, slot)
}

/// A mean that is one column stands for that column in each place.
pub fn repeated(algebra: &mut Algebra, mean: Form, shape: &Shape) -> Exact<Form> {
    if mean.shape() == shape {
        return Ok(mean);
    }
    let ones = selector(algebra, &shape.cols, Slot::All)?;
    algebra.outer(&mean, &ones)
}

/// 1 if two positions coincide, and else 0.
pub fn delta(algebra: &mut Algebra, size: &Size, left: Slot, right: Slot) -> Exact<Fraction> {
    if let Some(known) = known_delta(algebra, left, right)? {
        return Ok(known);
    }
    let (left, right) = (selector(algebra, size, left)?, selector(algebra, size, right)?);
    algebra.inner(&left, &right)
}

/// The delta of two positions that are given as sizes. It stays open only if it depends on a counter.
fn known_delta(algebra: &Algebra, left: Slot, right: Slot) -> Exact<Option<Fraction>> {
    let Some((left, right)) = algebra.alphabet.position(left).zip(algebra.alphabet.position(right)) else {
        return Ok(None);
    };
    let gap = if left < right { &right - &left } else { &left - &right };
    if let Some(gap) = gap.as_literal() {
        return Ok(Some(Fraction::integer(u8::from(gap == 0))));
    } else if algebra.logic().entails(&Predicate::of_size(&gap, Is::Zero)) {
        return Ok(Some(Fraction::integer(1)));
    }
    match algebra.ensure(&Predicate::of_size(&gap, Is::Regular)) {
        Err(Stop::Unsupported(_)) => Ok(None),
        differ => differ.map(|()| Some(Fraction::integer(0))),
    }
}

/// 1 if the first position comes before the second, and else 0. What is not symmetric in the two is in one skew letter.
pub fn precedes(algebra: &mut Algebra, left: &Form, right: &Form) -> Exact<Fraction> {
    let size = &left.shape.rows;
    let signs = algebra.declare(Meaning::Precedence(size.clone()), Shape::square(size), Property::Skew)?;
    let moved = algebra.letter(signs).and_then(|signs| algebra.multiply(&signs, right))?;
    let twice = [Fraction::integer(1), algebra.inner(left, right)?.negated(), algebra.inner(left, &moved)?];
    algebra.product(&Fraction::sum(twice, &algebra.budget)?, &algebra.reciprocal(&Fraction::integer(2))?)
}

/// The member or coordinate vector like `letter` at another position.
pub fn at_slot(algebra: &mut Algebra, letter: Letter, slot: Slot) -> Exact<Letter> {
    match algebra.alphabet.meaning(letter).clone() {
        Meaning::Member(family, _) => {
            let (shape, kind) = (algebra.alphabet.shape(&[letter]), algebra.alphabet.kind(letter));
            let member = algebra.declare(Meaning::Member(family, slot), shape, kind)?;
            if algebra.alphabet.is_diagonal(letter) {
                algebra.alphabet.set_diagonal(member);
            }
            Ok(member)
        }
        Meaning::Selector(size, _) => selector_letter(algebra, &size, slot),
        _ => Ok(letter),
    }
}

/// The coordinate that a form picks.
pub fn place_of(algebra: &Algebra, position: &Form) -> Exact<Slot> {
    let place = match position.only_term().filter(|term| term.1.is_one()).map(|term| &term.0[..]) {
        Some([]) => Some(Slot::Named(1)),
        Some(&[letter]) => algebra.alphabet.place(letter),
        _ => None,
    };
    place.ok_or_else(|| Stop::unsupported("an index of a family is not a single position"))
}

/// With each index replaced by its partner, all at once.
pub fn renamed(algebra: &mut Algebra, form: &Form, pairs: &[(Slot, Slot)]) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in algebra.alphabet.parts_of(form) {
        if let Some(&(_, to)) = pairs.iter().find(|pair| algebra.alphabet.meaning(letter).slot() == Some(pair.0)) {
            let renamed = at_slot(algebra, letter, to)?;
            by.insert(letter, algebra.letter(renamed)?);
        }
    }
    substitute(algebra, form, &mut by)
}

fn too_large() -> Stop {
    Stop::unsupported("a Kronecker product has too many factors")
}

fn size_of_all(algebra: &Algebra, factors: &[Letter]) -> Exact<Size> {
    factors
        .iter()
        .try_fold(Size::one(), |size, &factor| size.times(algebra.alphabet.rows(factor)))
        .ok_or_else(too_large)
}

/// The upright factors of a coordinate letter.
pub(super) fn factors_of(algebra: &Algebra, letter: Letter) -> Vec<Letter> {
    match algebra.alphabet.meaning(letter) {
        Meaning::Tensor(factors) => factors.clone(),
        _ => vec![letter.upright()],
    }
}

/// The Kronecker product of columns that are combinations of coordinate letters.
pub fn tensor(algebra: &mut Algebra, columns: &[Form]) -> Exact<Form> {
    let size =
        columns.iter().try_fold(Size::one(), |size, column| size.times(&column.shape.rows)).ok_or_else(too_large)?;
    let mut terms = Vec::new();
    for chosen in columns.iter().map(|column| column.terms.iter()).multi_cartesian_product() {
        if chosen
            .iter()
            .any(|term| term.0.len() > 1 || !term.0.iter().all(|&letter| algebra.alphabet.is_coordinate(letter)))
        {
            return Err(Stop::unsupported("a factor of a Kronecker product is parted into blocks"));
        }
        let factors =
            chosen.iter().flat_map(|term| term.0).flat_map(|&letter| factors_of(algebra, letter)).collect_vec();
        let product = tensor_of(algebra, &factors)?;
        terms.push(chosen.iter().try_fold(product, |product, term| algebra.scale(&product, term.1))?);
    }
    algebra.add(&Shape::new(&size, &Size::one()), terms)
}

/// Neighbours become one where their product is a selector.
pub(super) fn tensor_of(algebra: &mut Algebra, factors: &[Letter]) -> Exact<Form> {
    let mut kept: Vec<Letter> = Vec::new();
    for &factor in factors {
        let slot = |letter| match algebra.alphabet.meaning(letter) {
            Meaning::Selector(_, slot) => Some(*slot),
            _ => None,
        };
        let joint = match (
            kept.last().and_then(|&last| slot(last)),
            slot(factor),
            algebra.alphabet.rows(factor).as_literal(),
        ) {
            (Some(Slot::All), Some(Slot::All), _) => Some(Slot::All),
            (Some(Slot::Named(1)), Some(second @ Slot::Named(_)), _) => Some(second),
            (Some(Slot::Named(first)), Some(Slot::Named(second)), Some(stride)) => {
                Some(Slot::Named((first - 1) * stride + second))
            }
            _ => None,
        };
        let next = match joint.and_then(|slot| Some((kept.pop()?, slot))) {
            Some((last, slot)) => selector_letter(algebra, &size_of_all(algebra, &[last, factor])?, slot)?,
            None => factor,
        };
        kept.push(next);
    }
    let letter = match kept[..] {
        [] => return Ok(Fraction::integer(1).into()),
        [only] => only,
        [first, ..]
            if algebra.rules.cuts_tensors
                && let Some((Slot::Named(at), count)) = algebra
                    .alphabet
                    .place(first)
                    .zip(algebra.alphabet.rows(first).as_literal().filter(|&count| count <= MOST_BLOCKS)) =>
        {
            let inner = tensor_of(algebra, &kept[1..])?;
            let blocks = partition(algebra, &vec![inner.shape.rows.clone(); count as usize])?;
            return algebra.multiply(&blocks[at as usize - 1], &inner);
        }
        _ => {
            let shape = Shape::new(&size_of_all(algebra, &kept)?, &Size::one());
            algebra.alphabet.insert(Meaning::Tensor(kept), shape, Property::General)
        }
    };
    algebra.letter(letter)
}

/// The value of a closed word in coordinate letters alone, where it is known.
pub(super) fn overlap(algebra: &mut Algebra, word: &[Letter]) -> Exact<Option<Fraction>> {
    let alphabet = &algebra.alphabet;
    let (left, right) = match *word {
        [left, right] if alphabet.is_coordinate(left) && alphabet.is_coordinate(right) => (left.upright(), right),
        [left, signs, right] if matches!(alphabet.meaning(signs), Meaning::Precedence(_)) => {
            let (Some(Slot::Named(a)), Some(Slot::Named(b))) = (alphabet.place(left), alphabet.place(right)) else {
                return Ok(None);
            };
            return Ok(Some(Fraction::integer((b - a).signum())));
        }
        _ => return Ok(None),
    };
    let is_ones = |letter| matches!(alphabet.meaning(letter), Meaning::Selector(_, Slot::All));
    let other = if is_ones(left) { Some(right) } else { (is_ones(right) || left == right).then_some(left) };
    if let Some(other) = other {
        let ones = factors_of(algebra, other).into_iter().filter(|&factor| is_ones(factor)).collect_vec();
        return Ok(Some(alphabet.size(&size_of_all(algebra, &ones)?)));
    } else if let Some((first, second)) = alphabet.place(left).zip(alphabet.place(right))
        && let Some(known) = known_delta(algebra, first, second)?
    {
        return Ok(Some(known));
    }
    overlap_by_factors(algebra, left, right)
}

/// Two Kronecker products are multiplied factor by factor, as far as their sizes are cut in the same places.
fn overlap_by_factors(algebra: &mut Algebra, left: Letter, right: Letter) -> Exact<Option<Fraction>> {
    let mut sides = [left, right].map(|letter| factors_of(algebra, letter));
    for (at, other) in [(0, 1), (1, 0)] {
        if let ([only], [_, .., last]) = (&sides[at][..], &sides[other][..])
            && let Some(Slot::Named(number)) = algebra.alphabet.place(*only)
        {
            let (outer, inner) =
                (size_of_all(algebra, &sides[other][..sides[other].len() - 1])?, algebra.alphabet.rows(*last).clone());
            let (high, low) = match inner.as_literal() {
                Some(stride) => ((number - 1) / stride + 1, (number - 1) % stride + 1),
                None if algebra.logic().is_at_least(&inner, &Size::literal(number)) => (1, number),
                None => return Ok(None),
            };
            sides[at] = vec![
                selector_letter(algebra, &outer, Slot::Named(high))?,
                selector_letter(algebra, &inner, Slot::Named(low))?,
            ];
        }
    }
    for (first, second) in (1..sides[0].len()).cartesian_product(1..sides[1].len()) {
        let (left, right) = (sides[0].split_at(first), sides[1].split_at(second));
        if size_of_all(algebra, left.0)? == size_of_all(algebra, right.0)? {
            let mut inner = |left, right| {
                let (left, right) = (tensor_of(algebra, left)?, tensor_of(algebra, right)?);
                algebra.inner(&left, &right)
            };
            let (high, low) = (inner(left.0, right.0)?, inner(left.1, right.1)?);
            return algebra.product(&high, &low).map(Some);
        }
    }
    Ok(None)
}
