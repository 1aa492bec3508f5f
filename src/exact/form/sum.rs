//! Sums over an index. Most contract into matrix products; one that does not becomes a letter.

use itertools::Itertools;

use super::{Algebra, Form, Letter, Meaning, Slot, Substitution, Word};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{Shape, Size};
use crate::exact::{Exact, Stop};
use crate::model::Property;

/// A sum with at most this many terms is written out rather than kept as a letter.
const MOST_UNROLLED: i64 = 6;

/// The body of a sum, with a free index of its own.
pub(crate) struct OpenSum {
    pub index: Slot,
    pub count: Size,
    pub body: Form,
}

impl Algebra {
    /// A coordinate vector.
    pub fn selector(&mut self, size: &Size, slot: Slot) -> Exact<Form> {
        if size.is_one() {
            return Ok(Form::identity(size));
        }
        let shape = Shape::new(size, &Size::one());
        let letter = self.declare(Meaning::Selector(size.clone(), slot), shape, Property::General)?;
        self.letter(letter)
    }

    /// 1 if two positions coincide, and else 0.
    pub fn delta(&mut self, size: &Size, left: Slot, right: Slot) -> Exact<Fraction> {
        let (left, right) = (self.selector(size, left)?, self.selector(size, right)?);
        let left = self.transpose(&left)?;
        Ok(self.multiply(&left, &right)?.scalar())
    }

    /// The member or coordinate vector like `letter` at another position.
    pub fn at_slot(&mut self, letter: Letter, slot: Slot) -> Exact<Letter> {
        let meaning = match self.alphabet.meaning(letter) {
            Meaning::Member(family, _) => Meaning::Member(*family, slot),
            Meaning::Selector(size, _) => Meaning::Selector(size.clone(), slot),
            _ => return Ok(letter),
        };
        self.declare(meaning, self.alphabet.shape(&[letter]), self.alphabet.property(letter))
    }

    fn renamed(&mut self, form: &Form, from: Slot, to: Slot) -> Exact<Form> {
        let mut by = Substitution::default();
        for letter in self.alphabet.parts_of(form) {
            if self.alphabet.meaning(letter).slot() == Some(from) {
                let renamed = self.at_slot(letter, to)?;
                by.letters.insert(letter, self.letter(renamed)?);
            }
        }
        self.substitute(form, &mut by)
    }

    /// The form with its index set to each other position that it names.
    pub fn coincidences(&mut self, form: &Form, index: Slot) -> Exact<Vec<Form>> {
        let slots = self.alphabet.parts_of(form).into_iter().filter_map(|part| self.alphabet.meaning(part).slot());
        let (own, others): (Vec<_>, Vec<_>) = slots.unique().partition(|&slot| slot == index);
        let is_delta = |atom| self.has_index(atom, index) && self.tied_to(&Monomial::power(atom, 1), index).is_some();
        if form.terms.values().flat_map(Fraction::atoms).any(is_delta) {
            return Err(Stop::unsupported("a divisor or a radicand depends on whether two indices are equal"));
        }
        let others =
            others.into_iter().filter(|slot| !own.is_empty() && matches!(slot, Slot::Named(_) | Slot::Free(_)));
        others.map(|other| self.renamed(form, index, other)).collect()
    }

    /// Of an upright `Meaning::Sum`.
    pub fn open_sum(&mut self, letter: Letter) -> Exact<OpenSum> {
        let Meaning::Sum { depth, count, body } = self.alphabet.meaning(letter).clone() else {
            unreachable!("only a sum is opened")
        };
        let index = Slot::Free(self.alphabet.fresh());
        Ok(OpenSum { index, count, body: self.renamed(&body, Slot::Bound(depth), index)? })
    }

    /// Writes `form` as a sum and a rest, by opening one copy of a sum letter in each term that has it
    /// as a factor. Terms that divide by it stay in the rest.
    pub fn pull_out_sum(&mut self, form: &Form, letter: Letter) -> Exact<(OpenSum, Form)> {
        let (opened, closed) = (self.open_sum(letter)?, self.close(form)?);
        let position = |algebra: &Self, atom| algebra.alphabet.word(atom).iter().position(|l| l.upright() == letter);
        let (mut inside, mut rest) = (Vec::new(), Vec::new());
        for (monomial, own) in closed.numerator().grouped(|atom| position(self, atom).is_some()) {
            let own = closed.with_numerator(own.scaled(&monomial, &1.into()), &self.budget)?;
            let Some(&(atom, _)) = monomial.powers().iter().find(|power| power.1 > 0) else {
                rest.push(own);
                continue;
            };
            let at = position(self, atom).expect("the atom was chosen for the letter");
            let filled = self.trace_with(atom, at, &opened.body)?;
            let others = self.product(&own, &Monomial::power(atom, -1).into())?;
            inside.push(self.product(&others, &filled)?);
        }
        let (inside, rest) = (Fraction::sum(inside, &self.budget)?, Fraction::sum(rest, &self.budget)?);
        Ok((OpenSum { body: self.open(inside, &form.shape)?, ..opened }, self.open(rest, &form.shape)?))
    }

    /// Whether the form is zero once all its sums of one length are written as one, to that depth.
    pub fn vanishes_termwise(&mut self, form: &Form, depth: usize) -> Exact<bool> {
        let sums =
            self.alphabet.letters_of(form).into_iter().filter_map(|letter| match self.alphabet.meaning(letter) {
                Meaning::Sum { count, .. } => Some((letter, count.clone())),
                _ => None,
            });
        let sums = sums.collect_vec();
        let Some((_, count)) = sums.first().filter(|_| depth > 0) else { return Ok(form.is_zero()) };
        let (index, mut rest, mut terms) = (Slot::Free(self.alphabet.fresh()), form.clone(), Vec::new());
        for (letter, _) in sums.iter().filter(|sum| sum.1 == *count) {
            let opened;
            (opened, rest) = self.pull_out_sum(&rest, *letter)?;
            terms.push(self.renamed(&opened.body, opened.index, index)?);
        }
        let count = self.alphabet.size(count);
        terms.push(self.reciprocal(&count).and_then(|share| self.scale(&rest, &share))?);
        self.vanishes_termwise(&self.add(&form.shape, terms)?, depth - 1)
    }

    /// The trace with `value` for the upright letter at one position.
    pub(super) fn trace_with(&mut self, atom: Atom, at: usize, value: &Form) -> Exact<Fraction> {
        let word = super::trace::rotated(self.alphabet.word(atom), at);
        let value = if word[0].is_transposed() { self.transpose(value)? } else { value.clone() };
        let terms = value.terms.iter().map(|(own, c)| (own.iter().chain(&word[1..]).copied().collect(), c.clone()));
        self.trace_of_sum(&terms.collect_vec(), &value.shape.rows)
    }

    /// The sum as `index` goes from 1 to `count`.
    pub fn sum(&mut self, form: &Form, index: Slot, count: &Size) -> Exact<Form> {
        let closed = self.close(form)?;
        if closed.factors().iter().flat_map(|factor| factor.0.atoms()).any(|atom| self.has_index(atom, index)) {
            return self.sum_letter(form, index, count);
        }
        let mut terms = Vec::new();
        for (monomial, rest) in closed.numerator().grouped(|atom| self.has_index(atom, index)) {
            let rest = closed.with_numerator(rest, &self.budget)?;
            terms.push(match self.contracted(&monomial, index, count)? {
                Some(sum) => self.product(&sum, &rest).and_then(|term| self.open(term, &form.shape))?,
                None => self.sum_of_term(&monomial, rest, &form.shape, index, count)?,
            });
        }
        self.add(&form.shape, terms)
    }

    fn has_index(&self, atom: Atom, index: Slot) -> bool {
        self.alphabet.mentions(self.alphabet.word(atom), |part| self.alphabet.meaning(part).slot() == Some(index))
    }

    /// The sum of a product of traces that all have the index, if it needs no new letter.
    fn contracted(&mut self, monomial: &Monomial, index: Slot, count: &Size) -> Exact<Option<Fraction>> {
        let product = Form::from(Fraction::from(monomial.clone()));
        if monomial.is_one() {
            return Ok(Some(self.alphabet.size(count)));
        } else if let Some(other) = self.tied_to(monomial, index) {
            return Ok(Some(self.renamed(&product, index, other)?.scalar()));
        }
        let Some(selector) = self.alphabet.find(&Meaning::Selector(count.clone(), index)) else { return Ok(None) };
        let indexed = |part| self.alphabet.meaning(part).slot() == Some(index);
        let letters = self.alphabet.letters_of(&product).into_iter().filter(|&l| self.alphabet.mentions(&[l], indexed));
        if letters.collect_vec() != [selector] || monomial.powers().iter().any(|power| power.1 < 0) {
            return Ok(None);
        }
        match self.degree(monomial, selector) {
            1 => Ok(Some(self.renamed(&product, index, Slot::All)?.scalar())),
            2 => self.joined(monomial, selector).map(Some),
            _ => Ok(None),
        }
    }

    /// The position that a delta among the factors sets the index to.
    fn tied_to(&self, monomial: &Monomial, index: Slot) -> Option<Slot> {
        monomial.powers().iter().filter(|power| power.1 > 0).find_map(|&(atom, _)| {
            let meanings = self.alphabet.word(atom).iter().map(|&letter| self.alphabet.meaning(letter));
            let (Meaning::Selector(_, a), Meaning::Selector(_, b)) = meanings.collect_tuple()? else { return None };
            Some(if *a == index { *b } else { *a })
        })
    }

    /// Σ e e' = I, for a product with two copies of the coordinate vector `e`.
    /// A path has `e` only at its ends, because `e` passes through size 1.
    fn joined(&mut self, monomial: &Monomial, selector: Letter) -> Exact<Fraction> {
        let paths = monomial.powers().iter().flat_map(|&(atom, exponent)| (0..exponent).map(move |_| atom));
        let ending_with_it = |atom| match self.alphabet.word(atom) {
            word if word.ends_with(&[selector]) => word.into(),
            word => self.alphabet.transposed(word),
        };
        let word: Word = match &paths.map(ending_with_it).collect::<Vec<Word>>()[..] {
            [both] => both[1..both.len() - 1].into(),
            [left, right] => {
                let right = self.alphabet.transposed(&right[..right.len() - 1]);
                left[..left.len() - 1].iter().chain(&right).copied().collect()
            }
            _ => unreachable!("two copies lie in one path or two"),
        };
        self.trace_of(&word)
    }

    /// Keeps outside the new letter all that does not have the index.
    fn sum_of_term(
        &mut self,
        indexed: &Monomial,
        rest: Fraction,
        shape: &Shape,
        index: Slot,
        count: &Size,
    ) -> Exact<Form> {
        let (holed, scalars) = indexed.split(|atom| self.around_hole(atom).is_some());
        let scalars = Form::from(Fraction::from(scalars));
        let Some(word) = holed.powers().first().and_then(|power| self.around_hole(power.0)) else {
            let (sum, rest) = (self.sum_letter(&scalars, index, count)?, self.open(rest, shape)?);
            return self.multiply(&sum, &rest);
        };
        let has_index = |l: &Letter| self.alphabet.mentions(&[*l], |p| self.alphabet.meaning(p).slot() == Some(index));
        let (first, last) = word.iter().positions(has_index).minmax().into_option().expect("the word has the index");
        // A member is its family's matrix times a coordinate vector, and the two stay together.
        let is_family =
            |at: &usize| word.get(*at).is_some_and(|&own| matches!(self.alphabet.meaning(own), Meaning::Family(_)));
        let is_selector = |at: usize| matches!(self.alphabet.meaning(word[at]), Meaning::Selector(..));
        let first = first.checked_sub(1).filter(|before| is_family(before) && is_selector(first)).unwrap_or(first);
        let last = Some(last + 1).filter(|after| is_family(after) && is_selector(last)).unwrap_or(last);
        let middle = self.word(&word[first..=last])?;
        let sum = self.multiply(&scalars, &middle).and_then(|body| self.sum_letter(&body, index, count))?;
        let around = |own: &Word| word[..first].iter().chain(own).chain(&word[last + 1..]).copied().collect();
        let whole =
            self.combination(shape.clone(), sum.terms.iter().map(|(own, c)| (around(own), c.clone())).collect())?;
        self.scale(&whole, &rest)
    }

    fn sum_letter(&mut self, body: &Form, index: Slot, count: &Size) -> Exact<Form> {
        if let Some(count) = count.as_literal().filter(|&count| count <= MOST_UNROLLED) {
            let terms = (1..=count).map(|at| self.renamed(body, index, Slot::Named(at))).collect::<Exact<Vec<_>>>()?;
            return self.add(&body.shape, terms);
        }
        let inner = self.alphabet.parts_of(body).into_iter().map(|part| match self.alphabet.meaning(part) {
            Meaning::Sum { depth, .. } => depth + 1,
            _ => 0,
        });
        let depth = inner.max().unwrap_or(0);
        let body = self.renamed(body, index, Slot::Bound(depth))?;
        let transposed = self.transpose(&body)?;
        let property = if transposed == body { Property::Symmetric } else { Property::General };
        let meaning = |body| Meaning::Sum { depth, count: count.clone(), body };
        let known = self.alphabet.find(&meaning(transposed)).map(|letter| self.alphabet.flipped(letter));
        let letter = known.unwrap_or_else(|| self.alphabet.insert(meaning(body.clone()), body.shape.clone(), property));
        self.letter(letter)
    }
}
