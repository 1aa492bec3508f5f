//! A sum that does not contract, as one letter for each connected part. Its indices are put in canonical order, so
//! sums that differ only in their names or order are one letter.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::sum::is_indexed;
use super::{Algebra, Index, renamed};
use crate::Exact;
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::domain::{Shape, Size};
use crate::form::{Alphabet, Form, Kind, Letter, Meaning, Slot, Word, rotated};
use crate::labelling::{Hyperedge, Vertex, canonical};
use crate::model::Property;

/// A sum with one index and at most this many terms is written out, unless it only places entries.
const MOST_UNROLLED: i64 = 6;
/// The indices of a factor that is no plain word are tried in every order, up to so many.
const MOST_PERMUTED: usize = 5;

type Slots = SmallVec<[Slot; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Base {
    Scalar(Polynomial),
    /// The part of the result that is not a scalar.
    Open(Word),
}

#[derive(Clone)]
struct Factor {
    base: Base,
    exponent: i32,
    /// The summed indices in it.
    slots: Slots,
}

/// A factor without the names of its indices.
struct Pattern {
    label: usize,
    /// Each order of its indices in which it is that pattern, up to its sign.
    orders: Vec<Slots>,
    is_signed: bool,
}

/// The patterns of one context.
#[derive(Clone, Default)]
pub(crate) struct Patterns {
    labels: IndexSet<Form, FxBuildHasher>,
    known: FxHashMap<(Base, Slots), Rc<Pattern>>,
}

/// The sum of a monomial over divisors, which may have the hole. Each factor has an index, and each index is in a
/// factor.
pub(super) fn network(algebra: &mut Algebra, term: &Fraction, indices: &[Index]) -> Exact<Fraction> {
    let alphabet = &algebra.alphabet;
    let (holed, scalars) = term.numerator().terms()[0].0.split(|atom| alphabet.around_hole(atom).is_some());
    let open = holed.powers().first().and_then(|power| alphabet.around_hole(power.0)).unwrap_or_default();
    let above = scalars.powers().iter().map(|&(atom, exponent)| (Base::Scalar(Polynomial::atom(atom)), exponent));
    let below = term.factors().iter().map(|(factor, exponent)| (Base::Scalar(factor.clone()), -(*exponent as i32)));
    // An outer product links nothing: its column and its row may lie in different parts.
    let pieces = open.split_inclusive(|&letter| alphabet.cols(letter).is_one()).collect_vec();
    let factors = above.chain(below).chain(pieces.iter().map(|&piece| (Base::Open(piece.into()), 1)));
    let factors = factors
        .map(|(base, exponent)| Factor { slots: slots_in(alphabet, &base, indices), base, exponent })
        .collect_vec();
    let (mut value, mut opened) = (Fraction::integer(1), Vec::new());
    for part in connected(factors) {
        let first =
            part.iter().find_map(|factor| if let Base::Open(piece) = &factor.base { Some(piece[0]) } else { None });
        let sum = of_part(algebra, part, indices)?;
        match first {
            Some(first) => opened.push((algebra.alphabet.rows(first).is_one(), sum)),
            None => value = algebra.product(&value, &sum.scalar())?,
        }
    }
    opened.sort_by_key(|piece| piece.0);
    let whole = opened.iter().try_fold(Form::from(value), |product, piece| algebra.multiply(&product, &piece.1))?;
    algebra.close(&whole)
}

/// The summed indices in a factor, in order of appearance.
fn slots_in(alphabet: &Alphabet, base: &Base, indices: &[Index]) -> Slots {
    let mut slots = Slots::new();
    let mut add = |word: &[Letter]| {
        let letters =
            word.iter().flat_map(|letter| alphabet.meaning(*letter).positions().iter().chain(alphabet.parts(*letter)));
        for slot in letters.filter_map(|&part| alphabet.meaning(part).slot()) {
            if !slots.contains(&slot) && indices.iter().any(|index| index.0 == slot) {
                slots.push(slot);
            }
        }
    };
    match base {
        Base::Scalar(polynomial) => polynomial.powers().for_each(|power| add(alphabet.word(power.0))),
        Base::Open(word) => add(word),
    }
    slots
}

/// Within a part, the factors keep their order.
fn connected(mut factors: Vec<Factor>) -> Vec<Vec<Factor>> {
    let mut parts = Vec::new();
    while let Some(first) = factors.first() {
        let mut reached = first.slots.to_vec();
        let is_linked = |factor: &Factor, reached: &[Slot]| factor.slots.iter().any(|slot| reached.contains(slot));
        while let Some(next) = factors
            .iter()
            .find(|factor| is_linked(factor, &reached) && factor.slots.iter().any(|slot| !reached.contains(slot)))
        {
            reached.extend(&next.slots);
        }
        parts.push(if reached.is_empty() {
            vec![factors.remove(0)]
        } else {
            factors.extract_if(.., |factor| is_linked(factor, &reached)).collect()
        });
    }
    parts
}

/// The ends of the open word that have no index stay outside the letter.
fn of_part(algebra: &mut Algebra, mut factors: Vec<Factor>, indices: &[Index]) -> Exact<Form> {
    let indices = indices
        .iter()
        .filter(|index| factors.iter().any(|factor| factor.slots.contains(&index.0)))
        .cloned()
        .collect_vec();
    let pieces = factors.extract_if(.., |factor| matches!(factor.base, Base::Open(_)));
    let word: Word =
        pieces.flat_map(|factor| if let Base::Open(piece) = factor.base { piece } else { Word::new() }).collect();
    if indices.is_empty() {
        return algebra.word(&word);
    }
    let span = word.iter().positions(|&letter| is_indexed(algebra, &[letter], &indices)).minmax().into_option();
    let Some((first, last)) = span else { return Network { factors, indices }.value(algebra, &[]) };
    let sum = Network { factors, indices }.value(algebra, &word[first..=last])?;
    let around = |inner: &Word| word[..first].iter().chain(inner).chain(&word[last + 1..]).copied().collect();
    let terms = sum.terms.iter().map(|(inner, scalar)| (around(inner), scalar.clone())).collect();
    algebra.combination(algebra.alphabet.shape(&word), terms)
}

/// The scalar factors of a connected sum.
struct Network {
    factors: Vec<Factor>,
    indices: Vec<Index>,
}

impl Network {
    fn value(&self, algebra: &mut Algebra, word: &[Letter]) -> Exact<Form> {
        let places_entries = !word.is_empty() && word.iter().all(|&letter| algebra.alphabet.is_coordinate(letter));
        if let [(index, count)] = &self.indices[..]
            && let Some(count) = count.as_literal().filter(|&count| count <= MOST_UNROLLED && !places_entries)
        {
            let body = self.body(algebra, word)?;
            let terms: Vec<_> =
                (1..=count).map(|at| renamed(algebra, &body, &[(*index, Slot::Named(at))])).try_collect()?;
            return algebra.add(&body.shape, terms);
        } else if word.first().is_some_and(|&first| algebra.alphabet.rows(first).is_one()) {
            let column = self.value(algebra, &algebra.alphabet.transposed(word))?;
            return algebra.transpose(&column);
        }
        let (meaning, is_negated) = self.meaning(algebra, word)?;
        let shape = meaning.argument().expect("a sum has a body").shape.clone();
        if meaning.argument().is_some_and(Form::is_zero) {
            return Ok(Form::zero(shape));
        }
        let is_complex = match (algebra.alphabet.find(&meaning), meaning.argument()) {
            (None, Some(body)) if !algebra.alphabet.is_all_real() => algebra.conjugate(body)? != *body,
            _ => false,
        };
        let kind = |property| Kind { property, is_complex };
        let mirrored =
            (!shape.cols.is_one()).then(|| self.meaning(algebra, &algebra.alphabet.transposed(word))).transpose()?;
        let (letter, is_negated) = match mirrored {
            Some((other, sign)) if other == meaning => {
                let symmetric = if is_complex { Property::ComplexSymmetric } else { Property::Symmetric };
                let property = if sign == is_negated { symmetric } else { Property::Skew };
                (algebra.alphabet.insert(meaning, shape, kind(property)), is_negated)
            }
            Some((other, sign)) if let Some(known) = algebra.alphabet.find(&other) => {
                (algebra.alphabet.flipped(known), sign)
            }
            _ => (algebra.alphabet.insert(meaning, shape, kind(Property::General)), is_negated),
        };
        algebra.letter(letter).map(|form| if is_negated { form.negated() } else { form })
    }

    fn body(&self, algebra: &mut Algebra, word: &[Letter]) -> Exact<Form> {
        let (mut monomial, mut below) = (Monomial::one(), Vec::new());
        for Factor { base, exponent, .. } in &self.factors {
            match base {
                Base::Scalar(atom) if let [(only, _)] = atom.terms() => {
                    monomial = monomial.times(&Monomial::power(only.powers()[0].0, *exponent))
                }
                Base::Scalar(divisor) => below.push((divisor.clone(), exponent.unsigned_abs())),
                Base::Open(_) => unreachable!("the word is kept apart"),
            }
        }
        let scalar = Fraction::new(Polynomial::term(monomial, 1), 1.into(), below, &algebra.budget)?;
        if word.is_empty() {
            Ok(scalar.into())
        } else {
            algebra.combination(algebra.alphabet.shape(word), vec![(word.into(), scalar)])
        }
    }

    /// The canonical sum with its body made positive, and whether that changed the sign. The body is zero if a renaming
    /// of the indices negates it.
    fn meaning(&self, algebra: &mut Algebra, word: &[Letter]) -> Exact<(Meaning, bool)> {
        let base = Base::Open(word.into());
        let open = (!word.is_empty()).then(|| Factor {
            slots: slots_in(&algebra.alphabet, &base, &self.indices),
            base,
            exponent: 1,
        });
        let vertex = |slot: &Slot| {
            self.indices.iter().position(|index| index.0 == *slot).expect("a factor has only these") as Vertex
        };
        let (mut edges, mut is_signed) = (Vec::new(), false);
        for factor in self.factors.iter().chain(&open) {
            let pattern = pattern(algebra, factor, &self.indices)?;
            let label = (pattern.label as u64) << 32 | u64::from(factor.exponent.cast_unsigned());
            edges.extend(
                pattern.orders.iter().map(|order| Hyperedge { label, ends: order.iter().map(vertex).collect() }),
            );
            is_signed |= pattern.is_signed;
        }
        let colours = self
            .indices
            .iter()
            .map(|index| algebra.patterns.labels.insert_full(Form::zero(Shape::square(&index.1))).0 as u64)
            .collect_vec();
        let labelling = canonical(&colours, &edges, &algebra.budget)?;
        let (mut body, slots) = (self.body(algebra, word)?, self.indices.iter().map(|index| index.0));
        for symmetry in labelling.symmetries.iter().filter(|_| is_signed) {
            let pairs = slots.clone().zip(symmetry.iter().map(|&to| self.indices[to as usize].0)).collect_vec();
            if renamed(algebra, &body, &pairs)? == body.negated() {
                body = Form::zero(body.shape);
            }
        }
        let inner = algebra.alphabet.parts_of(&body).into_iter().map(|part| match algebra.alphabet.meaning(part) {
            Meaning::Sum { first, counts, .. } => first + counts.len() as u32,
            _ => 0,
        });
        let (first, mut counts) = (inner.max().unwrap_or(0), vec![Size::one(); self.indices.len()]);
        labelling
            .numbers
            .iter()
            .zip(&self.indices)
            .for_each(|(&number, index)| counts[number as usize] = index.1.clone());
        let pairs =
            slots.zip(labelling.numbers.iter().map(|&number| Slot::Bound(first + u32::from(number)))).collect_vec();
        let (body, is_negated) = renamed(algebra, &body, &pairs)?.unsigned();
        Ok((Meaning::Sum { first, counts, body }, is_negated))
    }
}

/// Renames the factor's indices to numbered places in each of its `orders`, and keeps the result with the least label.
fn pattern(algebra: &mut Algebra, factor: &Factor, indices: &[Index]) -> Exact<Rc<Pattern>> {
    let key = (factor.base.clone(), factor.slots.clone());
    if let Some(known) = algebra.patterns.known.get(&key) {
        return Ok(known.clone());
    }
    let form = match &factor.base {
        Base::Scalar(polynomial) => Fraction::from(polynomial.clone()).into(),
        Base::Open(word) => algebra.word(word)?,
    };
    let (mut found, mut is_signed) = (Vec::new(), false);
    for order in orders(&algebra.alphabet, factor, indices) {
        let pairs = order.iter().copied().zip((0..).map(|place| Slot::Bound(u32::MAX - place))).collect_vec();
        let (placed, is_negated) = renamed(algebra, &form, &pairs)?.unsigned();
        found.push((algebra.patterns.labels.insert_full(placed).0, order));
        is_signed |= is_negated;
    }
    let (labels, orders): (Vec<_>, _) = found.into_iter().min_set_by_key(|found| found.0).into_iter().unzip();
    let pattern = Rc::new(Pattern { label: labels[0], orders, is_signed });
    algebra.patterns.known.insert(key, pattern.clone());
    Ok(pattern)
}

/// Orders of a factor's indices that do not depend on their names: for a plain word, those in which it can be read.
fn orders(alphabet: &Alphabet, factor: &Factor, indices: &[Index]) -> Vec<Slots> {
    let readings = match &factor.base {
        Base::Open(word) => vec![word.clone()],
        Base::Scalar(polynomial) if let [(monomial, _)] = polynomial.terms() => {
            let word = alphabet.word(monomial.powers()[0].0);
            let starts = if alphabet.rows(word[0]).is_one() { 1 } else { word.len() };
            (0..starts).map(|start| rotated(word, start)).flat_map(|word| [alphabet.transposed(&word), word]).collect()
        }
        Base::Scalar(_) => Vec::new(),
    };
    let is_plain = |&letter: &Letter| {
        alphabet.meaning(letter).argument().is_none() && !alphabet.meaning(letter).is_sequence()
            || !alphabet.has_index(&[letter], |slot| factor.slots.contains(&slot))
    };
    match readings.first() {
        Some(word) if word.iter().all(is_plain) => {
            readings.into_iter().map(|word| slots_in(alphabet, &Base::Open(word), indices)).unique().collect()
        }
        _ if factor.slots.len() > MOST_PERMUTED => vec![factor.slots.clone()],
        _ => factor.slots.iter().copied().permutations(factor.slots.len()).map(Slots::from_vec).collect(),
    }
}
