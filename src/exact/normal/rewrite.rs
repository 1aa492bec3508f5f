//! Relations among letters, used as rules that replace a word by lower ones.

use std::rc::Rc;

use itertools::Itertools;
use num_traits::Signed;
use rustc_hash::FxHashMap;

use super::Algebra;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Shape;
use crate::form::{Form, Kind, Letter, Meaning, Orientation, Quantity, Word};
use crate::model::Property;
use crate::{Exact, Stop};

pub(crate) struct Rule {
    pub from: Word,
    pub to: Form,
}

type Terms = Rc<[(Word, Fraction)]>;

#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// In order of arrival. A rule that a newer one has replaced leaves a gap.
    pub all: Vec<Option<Rc<Rule>>>,
    by_first: FxHashMap<Letter, Vec<usize>>,
    /// Relations among traces that no rule for words gives.
    pub trace_rules: FxHashMap<Word, Fraction>,
    /// The squares of 1 by 1 letters that have one: roots, signs and projections.
    pub squares: FxHashMap<Atom, Fraction>,
    /// Each scalar of modulus 1, with its conjugate.
    pub phases: Vec<[Atom; 2]>,
    /// Each way in which a size has been parted into blocks, and all letters for blocks.
    pub partitions: Vec<Vec<Letter>>,
    pub injections: Vec<Letter>,
    /// Whether a Kronecker product with a small first factor is written in blocks.
    pub cuts_tensors: bool,
    /// What the rules so far have made of words and of traces.
    words: FxHashMap<Word, Terms>,
    pub traces: FxHashMap<Word, Fraction>,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// A rule that applies at the start of the word.
    pub fn starting(&self, word: &[Letter]) -> Option<&Rc<Rule>> {
        let mut candidates = self.by_first.get(word.first()?)?.iter().filter_map(|&at| self.all[at].as_ref());
        candidates.find(|rule| word.starts_with(&rule.from))
    }

    pub fn push(&mut self, from: Word, to: Form) {
        self.by_first.entry(from[0]).or_default().push(self.all.len());
        self.all.push(Some(Rc::new(Rule { from, to })));
        self.forget();
    }

    pub fn forget(&mut self) {
        self.words.clear();
        self.traces.clear();
    }
}

impl Algebra {
    /// Checks the memory limit. Letters and rules are never freed, and each step of a recursion or block may add some.
    pub(super) fn admit_letters(&self) -> Exact<()> {
        Ok(self.budget.admit(self.alphabet.bytes() + 1024 * self.rules.all.len())?)
    }

    /// A letter with the relations that its property gives it alone.
    pub fn declare(&mut self, meaning: Meaning, shape: Shape, kind: impl Into<Kind>) -> Exact<Letter> {
        if let Some(known) = self.alphabet.find(&meaning) {
            return Ok(known);
        }
        self.admit_letters()?;
        let (scalar, size) = (shape.is_scalar(), shape.cols.clone());
        let letter = self.alphabet.insert(meaning, shape, kind);
        match self.alphabet.property(letter) {
            Property::Skew if scalar => self.rules.push([letter][..].into(), Form::zero(Shape::scalar())),
            Property::Projection => {
                let itself = self.letter(letter)?;
                self.set_gram(letter, itself)?;
            }
            Property::Orthonormal { .. } => {
                self.set_gram(letter, Form::identity(&size))?;
                self.complete_basis(&[letter])?;
            }
            Property::ComplexOrthogonal if scalar => self.set_gram(letter, Form::identity(&size))?,
            Property::ComplexOrthogonal => {
                let transposed = self.alphabet.flipped(letter);
                for word in [[transposed, letter], [letter, transposed]] {
                    let product = self.word(&word)?;
                    self.relate_both_ways(&self.subtract(&product, &Form::identity(&size))?)?;
                }
            }
            _ => {}
        }
        Ok(letter)
    }

    pub fn auxiliary(&mut self, shape: Shape, kind: impl Into<Kind>) -> Exact<Letter> {
        let number = self.alphabet.fresh();
        self.declare(Meaning::Auxiliary(number), shape, kind)
    }

    /// Says that `letter' letter` is `value`, which for a complex scalar is 1.
    pub(super) fn set_gram(&mut self, letter: Letter, value: Form) -> Exact<()> {
        let word = [self.alphabet.oriented(letter, Orientation::ADJOINT), letter];
        if !self.alphabet.shape(&[letter]).is_scalar() {
            return self.set_rule(&word, value);
        }
        match word.map(|letter| self.alphabet.atom(Quantity::Trace([letter][..].into()))) {
            [conjugate, atom] if conjugate == atom => drop(self.rules.squares.insert(atom, value.scalar())),
            pair => self.rules.phases.push(pair),
        }
        Ok(())
    }

    /// A rule, and its conjugate.
    fn set_rule(&mut self, word: &[Letter], value: Form) -> Exact<()> {
        let conjugated = self.alphabet.conjugated(word);
        if *conjugated != *word {
            let value = self.conjugate(&value)?;
            self.rules.push(conjugated, value);
        }
        self.rules.push(word.into(), value);
        Ok(())
    }

    /// Says that several orthonormal letters are orthogonal to each other.
    pub fn join_frame(&mut self, frame: &[Letter]) -> Exact<()> {
        for (&left, &right) in frame.iter().cartesian_product(frame).filter(|pair| pair.0 != pair.1) {
            let word = [self.alphabet.oriented(left, Orientation::ADJOINT), right];
            self.set_rule(&word, Form::zero(self.alphabet.shape(&word)))?;
        }
        if frame.len() > 1 { self.complete_basis(frame) } else { Ok(()) }
    }

    /// A frame with as many columns as rows resolves the identity.
    pub(super) fn complete_basis(&mut self, frame: &[Letter]) -> Exact<()> {
        let rows = self.alphabet.rows(frame[0]).clone();
        let spare = frame.iter().fold(rows.clone(), |spare, &letter| &spare - self.alphabet.cols(letter));
        if spare.as_literal() != Some(0) || rows.is_one() {
            return Ok(());
        }
        let mut terms = vec![(Word::new(), Fraction::integer(-1))];
        let outer = |&letter| [letter, self.alphabet.oriented(letter, Orientation::ADJOINT)][..].into();
        terms.extend(frame.iter().map(outer).map(|word| (word, Fraction::integer(1))));
        let relation = self.combination(Shape::square(&rows), terms)?;
        self.relate_both_ways(&relation)
    }

    /// Records that a form is zero, as a rule for its highest word or trace. A relation that cannot
    /// be solved for that is dropped: fewer things are then proved, but no false one.
    pub fn relate(&mut self, zero: &Form) -> Exact<()> {
        if zero.shape.is_scalar() {
            return self.relate_traces(&zero.scalar());
        }
        let highest = zero.terms.iter().max_by_key(|term| self.alphabet.rank(term.0));
        let Some((from, lead)) = highest.filter(|term| !term.0.is_empty() && self.is_safe_divisor(term.1)) else {
            return Ok(());
        };
        let mut rest = zero.negated();
        rest.terms.remove(from);
        let factor = self.reciprocal(lead)?;
        let to = self.scale(&rest, &factor)?;
        self.rules.push(from.clone(), to);
        Ok(())
    }

    /// Records that a form is zero, and so its transpose and their conjugates.
    pub fn relate_both_ways(&mut self, zero: &Form) -> Exact<()> {
        let is_all_real = self.alphabet.is_all_real();
        let is_new = |orientation: &Orientation| {
            !(orientation.is_transposed() && zero.shape.is_scalar() || orientation.is_conjugated() && is_all_real)
        };
        // All are turned first, since the rule of one would cancel the others on their way.
        let all: Vec<_> =
            Orientation::ALL.into_iter().filter(is_new).map(|turn| self.oriented(zero, turn)).try_collect()?;
        for turned in all {
            let turned = if is_all_real { turned } else { self.refreshed(&turned)? };
            self.relate(&turned)?;
        }
        Ok(())
    }

    fn relate_traces(&mut self, zero: &Fraction) -> Exact<()> {
        let traces = zero
            .numerator()
            .atoms()
            .into_iter()
            .filter(|&atom| !self.is_parameter(atom) && !self.alphabet.is_imaginary_unit(atom));
        let Some(highest) = traces.max_by_key(|&atom| self.alphabet.rank(self.alphabet.word(atom))) else {
            return Ok(());
        };
        let slope = Fraction::from(zero.numerator().derivative(highest));
        let word = Word::from(self.alphabet.word(highest));
        if word.is_empty() || !self.is_safe_divisor(&slope) {
            return Ok(());
        }
        let reciprocal = self.reciprocal(&slope)?;
        let solved = self.product(&zero.numerator().clone().into(), &reciprocal)?;
        let value = Fraction::from(Monomial::power(highest, 1)).minus(&solved, &self.budget)?;
        self.rules.trace_rules.insert(word, value);
        self.rules.forget();
        Ok(())
    }

    /// Whether an equation gives the value of a power, or of anything else that has a number of steps.
    pub fn has_rule_for_sequence(&self) -> bool {
        let is_sequence = |part| self.alphabet.meaning(part).is_sequence();
        self.rules.trace_rules.keys().any(|word| self.alphabet.mentions(word, is_sequence))
    }

    /// Whether products of it are reduced, as those of a root or a phase are.
    pub fn is_algebraic(&self, atom: Atom) -> bool {
        self.rules.squares.contains_key(&atom) || self.rules.phases.as_flattened().contains(&atom)
    }

    /// A dimension, or a fixed scalar symbol that ranges over an interval.
    pub(super) fn is_parameter(&self, atom: Atom) -> bool {
        let free = |letter| {
            matches!(self.alphabet.meaning(letter), Meaning::Symbol(_))
                && self.law_of(letter).is_none()
                && matches!(
                    self.alphabet.property(letter),
                    Property::General | Property::Symmetric | Property::Positive | Property::Semidefinite
                )
        };
        self.alphabet.dim(atom).is_some() || self.alphabet.scalar_letter(atom).is_some_and(free)
    }

    /// Whether it is non-zero on a dense set of parameters at every dimension. What is proved by
    /// dividing by it then extends to its zeros by continuity.
    fn is_safe_divisor(&self, scalar: &Fraction) -> bool {
        let numerator = scalar.numerator();
        let one_sign = |dims: &crate::algebra::Polynomial| dims.terms().iter().map(|term| term.1.signum()).all_equal();
        let is_trace = |(atom, _)| {
            !self.is_parameter(atom) && !self.alphabet.is_pi(atom) && self.alphabet.function(atom).is_none()
        };
        let is_constrained =
            |atom| self.alphabet.scalar_letter(atom).is_some_and(|letter| self.logic().constraint(letter).is_some());
        if self.alphabet.has_functions() && self.logic().is_not_zero(numerator) && !numerator.powers().any(is_trace) {
            return true;
        }
        numerator.powers().all(|power| self.is_parameter(power.0) || self.alphabet.is_imaginary_unit(power.0))
            && match numerator.powers().any(|power| is_constrained(power.0)) {
                true => self.logic().is_not_zero(numerator),
                false => {
                    numerator.grouped(|atom| self.alphabet.dim(atom).is_none()).iter().any(|group| one_sign(&group.1))
                }
            }
    }

    /// Replaces an atom that no compound letter has inside.
    pub fn put(&self, scalar: &Fraction, atom: Atom, value: Fraction) -> Exact<Fraction> {
        self.put_all(scalar, &FxHashMap::from_iter([(atom, value)]))
    }

    pub fn put_all(&self, scalar: &Fraction, values: &FxHashMap<Atom, Fraction>) -> Exact<Fraction> {
        if values.is_empty() {
            return Ok(scalar.clone());
        }
        let result = scalar.substituted(values, &self.budget)?.ok_or(Stop::DivisionByZero)?;
        self.without_squares(result)
    }

    /// The form under the rules that have come since it was made.
    pub fn refreshed(&mut self, form: &Form) -> Exact<Form> {
        if self.rules.is_empty() && self.rules.trace_rules.is_empty() {
            return Ok(form.clone());
        }
        let mut terms = Vec::new();
        for (word, coefficient) in &form.terms {
            let mut values = FxHashMap::default();
            for atom in coefficient.atoms() {
                let word = Word::from(self.alphabet.word(atom));
                let value = if word.is_empty() { continue } else { self.trace_of(&word)? };
                values.extend((value != Fraction::atom(atom)).then_some((atom, value)));
            }
            terms.push((word.clone(), self.put_all(coefficient, &values)?));
        }
        self.combination(form.shape.clone(), terms)
    }

    /// The word as a sum of words to which no rule applies. Nothing if it is such a word.
    pub fn rewritten(&mut self, word: &[Letter]) -> Exact<Option<Terms>> {
        if !self.rules.is_empty() {
            self.budget.spend(word.len() * (1 + self.rules.all.len() / 16))?;
        }
        let first = || (0..word.len()).find_map(|at| Some((at, self.rules.starting(&word[at..])?.clone())));
        let Some((at, rule)) = (!self.rules.is_empty()).then(first).flatten() else { return Ok(None) };
        if let Some(known) = self.rules.words.get(word) {
            return Ok(Some(known.clone()));
        }
        self.budget.admit(self.rules.words.len() * (512 + 4 * word.len()))?;
        let mut terms = Vec::new();
        for (middle, factor) in &rule.to.terms {
            let lower: Word = word[..at].iter().chain(middle).chain(&word[at + rule.from.len()..]).copied().collect();
            match crate::stack::maybe_grow(1 << 17, 1 << 22, || self.rewritten(&lower))? {
                None => terms.push((lower, factor.clone())),
                Some(further) => {
                    for (word, next) in further.iter() {
                        terms.push((word.clone(), self.product(factor, next)?));
                    }
                }
            }
        }
        let terms: Terms = self.collect(self.alphabet.shape(word), terms)?.terms.into_iter().collect();
        self.rules.words.insert(word.into(), terms.clone());
        Ok(Some(terms))
    }
}
