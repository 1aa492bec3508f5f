//! What letters and atoms stand for.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Counters, Form, Kind, Letter, Moment, Orientation, Recursion, Word, least_rotation, rotated};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial, distinct, distinct_numbers};
use crate::budget::Budget;
use crate::domain::{DimId, Dims, Shape, Size};
use crate::model::{Function, Property, SymbolId};

/// A position among the members of a family, or among the coordinates of a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// Counted from 1.
    Named(i64),
    /// Any one position, which may coincide with others.
    Free(usize),
    /// An index of an enclosing `Meaning::Sum`.
    Bound(u32),
    /// The position that a letter with `Property::Position` picks.
    At(Letter),
    /// A position that depends on dimensions or counters, by its place in `Alphabet::positions`.
    Step(u32),
    /// For a selector, the sum over all positions: the vector of ones. For a member, any that a recursion takes.
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Symbol(SymbolId),
    Member(SymbolId, Slot),
    /// The matrix whose columns are the members of a family.
    Family(SymbolId),
    /// A coordinate vector of that size.
    Selector(Size, Slot),
    /// The Kronecker product of two or more selectors or positions.
    Tensor(Vec<Letter>),
    /// The columns of the identity of size `total` that follow the first `offset`.
    Injection {
        total: Size,
        offset: Size,
        size: Size,
    },
    /// The skew matrix of this size with ones above its diagonal.
    Precedence(Size),
    ImaginaryUnit,
    Pi,
    /// A scalar: the determinant of a matrix, or a function of a scalar in its domain. `normal::applied` says which occur.
    Function(Function, Form),
    Inverse(Form),
    /// The semidefinite square root.
    Root(Form),
    /// The Moore–Penrose inverse of a matrix that has no plainer one, with upper bounds on that matrix's rank.
    PseudoInverse {
        matrix: Form,
        ranks: Vec<Size>,
    },
    /// One term, summed over indices that do not contract and that its factors link together: a tensor network.
    /// They are `Slot::Bound` from `first` on, in canonical order. Those of the sums inside it are lower.
    Sum {
        first: u32,
        counts: Vec<Size>,
        body: Form,
    },
    /// A symbolic power. A scalar base has one dimension as its exponent; a matrix has any size that is not negative.
    Power {
        base: Form,
        exponent: Size,
    },
    /// The product of the argument and of every `stride`th positive number below it.
    Factorial {
        argument: Size,
        stride: i64,
    },
    /// A component of a recursion's state after so many steps.
    Iterate {
        recursion: Rc<Recursion>,
        component: usize,
        steps: Size,
    },
    /// In an update, a component of the state before the step.
    Previous {
        counter: DimId,
        component: usize,
        shape: Shape,
        is_complex: bool,
    },
    /// A moment that has no closed form, at a time that is at least 1.
    Mean {
        moment: Rc<Moment>,
        time: Size,
    },
    /// Closes an open word into a trace.
    Hole(Shape),
    /// A letter that a calculation brings in and removes again.
    Auxiliary(usize),
}

impl Meaning {
    /// The form that a compound letter is made from.
    pub fn argument(&self) -> Option<&Form> {
        match self {
            Meaning::Inverse(form) | Meaning::Root(form) | Meaning::Function(_, form) => Some(form),
            Meaning::PseudoInverse { matrix: form, .. } | Meaning::Sum { body: form, .. } => Some(form),
            Meaning::Power { base, .. } => Some(base),
            _ => None,
        }
    }

    /// Whether it is a function of a number of steps.
    pub fn is_sequence(&self) -> bool {
        use Meaning::*;
        matches!(self, Power { .. } | Factorial { .. } | Iterate { .. } | Previous { .. } | Mean { .. })
    }

    /// The symbol that a letter is, or is a member of.
    pub fn owner(&self) -> Option<SymbolId> {
        match self {
            Meaning::Symbol(symbol) | Meaning::Member(symbol, _) | Meaning::Family(symbol) => Some(*symbol),
            _ => None,
        }
    }

    /// The letters that say where a member or a tensor lies.
    pub fn positions(&self) -> &[Letter] {
        match self {
            Meaning::Member(_, Slot::At(position)) => std::slice::from_ref(position),
            Meaning::Tensor(factors) => factors,
            _ => &[],
        }
    }

    pub fn slot(&self) -> Option<Slot> {
        match self {
            Meaning::Member(_, slot) | Meaning::Selector(_, slot) => Some(*slot),
            _ => None,
        }
    }
}

/// What an atom stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Dim(DimId),
    /// Least under rotation and transposition. If it passes through size 1, it starts there.
    Trace(Word),
    /// A variable that a calculation brings in and removes again.
    Formal(usize),
}

/// A closed word's two readings, the lesser first, and how their traces relate to the given word's.
pub struct Readings {
    pub words: [Word; 2],
    pub negative: [bool; 2],
}

#[derive(Clone)]
struct Entry {
    shape: Shape,
    kind: Kind,
    /// How transposing turns it, and how conjugating does.
    turns: [Orientation; 2],
    is_diagonal: bool,
    /// The letter itself and all letters inside it, upright.
    parts: Vec<Letter>,
    /// The dimensions and counters that its value depends on, other than through shapes.
    dims: Vec<DimId>,
    weight: usize,
}

#[derive(Clone)]
pub struct Alphabet {
    /// The value of each dimension that depends on others. The first atoms are the dimensions, in this order.
    dims: Vec<Option<Fraction>>,
    /// The counters are the last entries of `dims`.
    counters: Counters,
    positions: IndexSet<Size, FxBuildHasher>,
    letters: IndexMap<Meaning, Entry, FxBuildHasher>,
    atoms: IndexSet<Quantity, FxBuildHasher>,
    fresh: usize,
    is_all_real: bool,
    has_functions: bool,
}

impl Alphabet {
    pub fn new(dims: usize, counters: usize) -> Self {
        Self {
            dims: vec![None; dims + counters],
            counters: Counters { first: dims },
            positions: IndexSet::default(),
            letters: IndexMap::default(),
            atoms: (0..dims + counters).map(|dim| Quantity::Dim(DimId(dim))).collect(),
            fresh: 0,
            is_all_real: true,
            has_functions: false,
        }
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Without counters, no letter is a sequence.
    pub fn has_counters(&self) -> bool {
        self.dims.len() > self.counters.first
    }

    /// Whether some letter is `pi` or the value of a function.
    pub fn has_functions(&self) -> bool {
        self.has_functions
    }

    /// The dimensions, and then the counters.
    pub fn variables(&self) -> impl Iterator<Item = DimId> + use<> {
        (0..self.dims.len()).map(DimId)
    }

    pub fn slot_at(&mut self, position: Size) -> Slot {
        position.as_literal().map_or_else(|| Slot::Step(self.positions.insert_full(position).0 as u32), Slot::Named)
    }

    pub fn position(&self, slot: Slot) -> Option<Size> {
        match slot {
            Slot::Named(number) => Some(Size::literal(number)),
            Slot::Step(at) => Some(self.positions[at as usize].clone()),
            _ => None,
        }
    }

    /// From here on, a size that is used as a number has `value` in place of the dimension.
    pub fn define(&mut self, dim: DimId, value: Fraction) {
        self.dims[dim.0] = Some(value);
    }

    pub fn is_dependent(&self, size: &Size) -> bool {
        size.dims().any(|dim| self.dims[dim.0].is_some())
    }

    pub fn dims(&self) -> impl Iterator<Item = DimId> + use<> {
        (0..self.counters.first).map(DimId)
    }

    pub fn dim_atom(dim: DimId) -> Atom {
        Atom(dim.0 as u32)
    }

    /// Every letter, upright.
    pub fn letters(&self) -> impl Iterator<Item = Letter> {
        self.letters.values().map(|entry| entry.parts[0])
    }

    pub fn find(&self, meaning: &Meaning) -> Option<Letter> {
        self.letters.get(meaning).map(|entry| entry.parts[0])
    }

    pub fn insert(&mut self, meaning: Meaning, shape: Shape, kind: impl Into<Kind>) -> Letter {
        if let Some(known) = self.find(&meaning) {
            return known;
        }
        let (letter, mut weight) = (Letter::new(self.letters.len(), matches!(meaning, Meaning::Root(_))), 1);
        if let Meaning::Root(square) = &meaning {
            // Heavy enough that replacing two of it by its square makes a word lighter.
            weight = square.terms.keys().map(|word| self.weight(word)).fold(1, usize::max);
        }
        let (inner, dims) = self.contents(&meaning);
        let parts = [letter].into_iter().chain(inner).collect();
        let kind = kind.into();
        let turns = kind.turns(shape.is_scalar());
        let is_diagonal = !shape.is_scalar()
            && match &meaning {
                Meaning::Inverse(form) | Meaning::Root(form) => {
                    form.terms.keys().flatten().all(|&inner| self.is_diagonal(inner))
                }
                Meaning::Sum { body, .. } => body.terms.keys().all(
                    |word| matches!(word[..], [column, row] if self.is_point(column) && row == self.flipped(column)),
                ),
                _ => false,
            };
        self.has_functions |= matches!(meaning, Meaning::Function(..) | Meaning::Pi);
        self.letters.insert(meaning, Entry { shape, kind, turns, is_diagonal, parts, dims, weight });
        self.is_all_real &= self.is_real(letter);
        letter
    }

    /// The letters inside a new one and the variables that it depends on, without what it binds.
    fn contents(&self, meaning: &Meaning) -> (Vec<Letter>, Vec<DimId>) {
        let (forms, place, bound): (Vec<&Form>, _, _) = match meaning {
            Meaning::Iterate { recursion, steps, .. } => (
                recursion.starts.iter().chain(&recursion.updates).collect(),
                Some(steps.clone()),
                Some(recursion.counter),
            ),
            Meaning::Mean { moment, time } => (
                moment.arguments.iter().chain([&moment.term]).collect(),
                Some(time.clone()),
                Some(self.counters.time()),
            ),
            Meaning::Power { base, exponent } => (vec![base], Some(exponent.clone()), None),
            Meaning::Factorial { argument, .. } => (Vec::new(), Some(argument.clone()), None),
            Meaning::Previous { counter, .. } => (Vec::new(), Some(Size::dim(*counter)), None),
            _ => (Vec::from_iter(meaning.argument()), meaning.slot().and_then(|slot| self.position(slot)), None),
        };
        let placed = meaning.positions().iter().flat_map(|&position| self.parts(position)).copied();
        let parts = forms.iter().flat_map(|form| self.parts_of(form)).chain(placed).collect_vec();
        let numbers = forms
            .iter()
            .flat_map(|form| form.terms.values())
            .flat_map(Fraction::atoms)
            .filter_map(|atom| self.dim(atom));
        let inner =
            parts.iter().flat_map(|&part| self.dims_in(part)).copied().chain(numbers).filter(|&dim| Some(dim) != bound);
        let dims = distinct(inner.chain(place.iter().flat_map(Size::dims)));
        let shown = parts.into_iter().filter_map(|part| {
            let (owner, is_bound) =
                (self.meaning(part).owner(), bound.is_some_and(|bound| self.dims_in(part).contains(&bound)));
            match meaning {
                Meaning::Mean { moment, .. } if owner.is_none_or(|owner| moment.over.contains(&owner)) => None,
                _ if is_bound => self.find(&Meaning::Member(owner?, Slot::All)),
                _ => Some(part),
            }
        });
        (distinct(shown), dims)
    }

    pub fn dims_in(&self, letter: Letter) -> &[DimId] {
        &self.letters[letter.position()].dims
    }

    /// Whether the value of a form depends on a dimension or a counter, other than through shapes.
    pub fn varies(&self, form: &Form, dim: DimId) -> bool {
        form.terms.values().any(|coefficient| coefficient.atoms().contains(&Self::dim_atom(dim)))
            || self.letters_of(form).into_iter().any(|letter| self.dims_in(letter).contains(&dim))
    }

    /// Whether the form, or anything in it, has a size that depends on the dimension.
    pub fn is_shaped_by(&self, form: &Form, dim: DimId) -> bool {
        let has_it = |size: &Size| size.dims().contains(&dim) || self.size(size).atoms().contains(&Self::dim_atom(dim));
        let is_shaped = |part| {
            let inner = match self.meaning(part) {
                Meaning::Sum { counts, .. } => counts.iter().any(has_it),
                Meaning::Iterate { recursion, .. } => {
                    recursion.updates.iter().any(|update| self.is_shaped_by(update, dim))
                }
                Meaning::Mean { moment, .. } => self.is_shaped_by(&moment.term, dim),
                _ => false,
            };
            inner || has_it(self.rows(part)) || has_it(self.cols(part))
        };
        has_it(&form.shape.rows) || has_it(&form.shape.cols) || self.parts_of(form).into_iter().any(is_shaped)
    }

    pub fn is_real_form(&self, form: &Form) -> bool {
        self.is_all_real || self.letters_of(form).into_iter().all(|letter| self.is_real(letter))
    }

    pub fn set_diagonal(&mut self, letter: Letter) {
        let entry = &mut self.letters[letter.position()];
        entry.is_diagonal = !entry.shape.is_scalar();
    }

    /// Never true of a scalar.
    pub fn is_diagonal(&self, letter: Letter) -> bool {
        self.letters[letter.position()].is_diagonal
    }

    /// The one coordinate that a selector or a position picks.
    pub fn place(&self, letter: Letter) -> Option<Slot> {
        match *self.meaning(letter) {
            Meaning::Selector(_, slot) => (slot != Slot::All).then_some(slot),
            _ => (self.property(letter) == Property::Position).then_some(Slot::At(letter.upright())),
        }
    }

    /// Whether it is a column of the identity, or a row.
    pub fn is_point(&self, letter: Letter) -> bool {
        match self.meaning(letter) {
            Meaning::Tensor(factors) => factors.iter().all(|&factor| self.is_point(factor)),
            _ => self.place(letter).is_some(),
        }
    }

    /// Whether it is a selector, a position, or a Kronecker product of those.
    pub fn is_coordinate(&self, letter: Letter) -> bool {
        matches!(self.meaning(letter), Meaning::Selector(..) | Meaning::Tensor(_)) || self.is_point(letter)
    }

    /// Whether one of the indices is in the word, at any depth.
    pub fn has_index(&self, word: &[Letter], chosen: impl Fn(Slot) -> bool) -> bool {
        self.mentions(word, |part| self.meaning(part).slot().is_some_and(&chosen))
    }

    /// The form, and those inside its letters.
    pub fn forms_in<'a>(&'a self, form: &'a Form) -> impl Iterator<Item = &'a Form> {
        self.parts_of(form).into_iter().filter_map(|part| self.meaning(part).argument()).chain([form])
    }

    /// A number that no model and no earlier call has used.
    pub fn fresh(&mut self) -> usize {
        self.fresh += 1;
        usize::MAX - self.fresh
    }

    pub fn meaning(&self, letter: Letter) -> &Meaning {
        self.letters.get_index(letter.position()).expect("a letter comes from this alphabet").0
    }

    pub fn property(&self, letter: Letter) -> Property {
        self.kind(letter).property
    }

    pub fn kind(&self, letter: Letter) -> Kind {
        self.letters[letter.position()].kind
    }

    pub fn is_real(&self, letter: Letter) -> bool {
        self.letters[letter.position()].turns[1] == Orientation::UPRIGHT
            && *self.meaning(letter) != Meaning::ImaginaryUnit
    }

    pub fn is_all_real(&self) -> bool {
        self.is_all_real
    }

    /// Whether the word has a complex `Meaning::Sum`. Its conjugate must be summed anew, and cannot just be marked.
    pub fn has_complex_sum(&self, word: &[Letter]) -> bool {
        word.iter().any(|&letter| matches!(self.meaning(letter), Meaning::Sum { .. }) && !self.is_real(letter))
    }

    pub fn rows(&self, letter: Letter) -> &Size {
        let shape = &self.letters[letter.position()].shape;
        if letter.is_transposed() { &shape.cols } else { &shape.rows }
    }

    pub fn cols(&self, letter: Letter) -> &Size {
        self.rows(letter.turned(Orientation::TRANSPOSED))
    }

    /// Of a word that is not empty.
    pub fn shape(&self, word: &[Letter]) -> Shape {
        Shape::new(self.rows(word[0]), self.cols(word[word.len() - 1]))
    }

    pub fn flipped(&self, letter: Letter) -> Letter {
        letter.turned(self.letters[letter.position()].turns[0])
    }

    /// The letter must not be the imaginary unit, whose conjugate is its negative and no letter.
    pub fn oriented(&self, letter: Letter, orientation: Orientation) -> Letter {
        let letter = if orientation.is_transposed() { self.flipped(letter) } else { letter };
        if orientation.is_conjugated() { letter.turned(self.letters[letter.position()].turns[1]) } else { letter }
    }

    pub fn conjugated(&self, word: &[Letter]) -> Word {
        word.iter().map(|&letter| self.oriented(letter, Orientation::CONJUGATED)).collect()
    }

    pub fn adjoint(&self, word: &[Letter]) -> Word {
        word.iter().rev().map(|&letter| self.oriented(letter, Orientation::ADJOINT)).collect()
    }

    pub fn transposed(&self, word: &[Letter]) -> Word {
        let mut transposed = Word::from_slice(word);
        transposed.reverse();
        transposed.iter_mut().for_each(|letter| *letter = self.flipped(*letter));
        transposed
    }

    /// Writes each transposed skew letter as minus itself: the word, and whether its sign changed.
    pub fn unskewed(&self, word: &[Letter]) -> (Word, bool) {
        let mut word = Word::from_slice(word);
        let negative = self.unskew(&mut word);
        (word, negative)
    }

    fn unskew(&self, word: &mut [Letter]) -> bool {
        let mut negative = false;
        for letter in word.iter_mut().filter(|l| self.property(**l) == Property::Skew && l.is_transposed()) {
            (*letter, negative) = (self.flipped(*letter), !negative);
        }
        negative
    }

    pub fn readings(&self, word: &[Letter]) -> Readings {
        let cyclic = !self.rows(word[0]).is_one();
        let mut words = [Word::from_slice(word), self.transposed(word)];
        let mut negative = words.each_mut().map(|word| self.unskew(word));
        for word in words.iter_mut().filter(|_| cyclic) {
            let start = least_rotation(word);
            // Unlike `rotate_left`, this makes no calls, which would cost more than a short word does.
            word[..start].reverse();
            word[start..].reverse();
            word.reverse();
        }
        if (&words[1][..], negative[1]) < (&words[0][..], negative[0]) {
            words.swap(0, 1);
            negative.swap(0, 1);
        }
        Readings { words, negative }
    }

    fn weight(&self, word: &[Letter]) -> usize {
        word.iter().fold(0, |sum, letter| self.letters[letter.position()].weight.saturating_add(sum))
    }

    /// The order in which rewriting descends. It has no infinite descent, and survives concatenation.
    pub fn rank<'a>(&self, word: &'a [Letter]) -> (usize, &'a [Letter]) {
        (self.weight(word), word)
    }

    pub fn parts(&self, letter: Letter) -> &[Letter] {
        &self.letters[letter.position()].parts
    }

    /// The upright letters of a form's words and traces, each once, without those inside them.
    pub fn letters_of(&self, form: &Form) -> Vec<Letter> {
        let traces = form.terms.values().flat_map(Fraction::atoms).flat_map(|atom| self.word(atom));
        let positions =
            distinct_numbers(form.terms.keys().flatten().chain(traces).map(|letter| letter.position() as u32));
        distinct(positions.into_iter().map(|position| self.letters[position as usize].parts[0]))
    }

    /// The same, with those inside them.
    pub fn parts_of(&self, form: &Form) -> Vec<Letter> {
        distinct(self.letters_of(form).into_iter().flat_map(|letter| self.parts(letter)).copied())
    }

    /// Whether a chosen letter is in the word, at any depth.
    pub fn mentions(&self, word: &[Letter], chosen: impl Fn(Letter) -> bool) -> bool {
        word.iter().flat_map(|&letter| self.parts(letter)).any(|&part| chosen(part))
    }

    pub fn atom(&mut self, quantity: Quantity) -> Atom {
        Atom(self.atoms.insert_full(quantity).0 as u32)
    }

    pub fn atoms(&self) -> impl ExactSizeIterator<Item = Atom> + use<> {
        (0..self.atoms.len() as u32).map(Atom)
    }

    /// A rough estimate of the memory that the letters take.
    pub fn bytes(&self) -> usize {
        1024 * self.letters.len()
    }

    pub fn formal(&mut self) -> Atom {
        let number = self.fresh();
        self.atom(Quantity::Formal(number))
    }

    pub fn quantity(&self, atom: Atom) -> &Quantity {
        &self.atoms[atom.0 as usize]
    }

    pub fn dim(&self, atom: Atom) -> Option<DimId> {
        if let Quantity::Dim(dim) = self.quantity(atom) { Some(*dim) } else { None }
    }

    /// The word under a trace; empty for any other atom.
    pub fn word(&self, atom: Atom) -> &[Letter] {
        if let Quantity::Trace(word) = self.quantity(atom) { word } else { &[] }
    }

    /// The letter, if the atom is one 1 by 1 letter.
    pub fn scalar_letter(&self, atom: Atom) -> Option<Letter> {
        self.word(atom).iter().copied().exactly_one().ok().filter(|&letter| self.rows(letter).is_one())
    }

    /// The atom for a 1 by 1 letter.
    pub fn atom_of(&mut self, letter: Letter) -> Atom {
        self.atom(Quantity::Trace([letter][..].into()))
    }

    /// The function that an atom is a value of, and the argument of its upright letter.
    pub fn function(&self, atom: Atom) -> Option<(Function, &Form)> {
        match self.meaning(self.has_functions.then(|| self.scalar_letter(atom))??) {
            Meaning::Function(function, argument) => Some((*function, argument)),
            _ => None,
        }
    }

    /// The upright letters in a form that are values of a function, with their arguments. The inner ones come first.
    pub fn values_of(&self, function: Function, form: &Form) -> Vec<(Letter, Form)> {
        let parts = if self.has_functions { self.parts_of(form) } else { Vec::new() };
        let with_argument = |part| match self.meaning(part) {
            Meaning::Function(own, argument) if *own == function => Some((part, argument.clone())),
            _ => None,
        };
        parts.into_iter().filter_map(with_argument).collect()
    }

    pub fn is_pi(&self, atom: Atom) -> bool {
        matches!(*self.word(atom), [letter] if *self.meaning(letter) == Meaning::Pi)
    }

    pub fn imaginary_unit(&self) -> Option<Atom> {
        let letter = (!self.is_all_real).then(|| self.find(&Meaning::ImaginaryUnit))??;
        self.find_trace([letter][..].into())
    }

    pub fn is_imaginary_unit(&self, atom: Atom) -> bool {
        matches!(*self.word(atom), [letter] if *self.meaning(letter) == Meaning::ImaginaryUnit)
    }

    /// The atom that is its conjugate, if there is one.
    pub fn conjugate_atom(&self, atom: Atom) -> Option<Atom> {
        let word = self.word(atom);
        if word.iter().all(|&letter| self.is_real(letter)) {
            return Some(atom);
        }
        let Readings { words: [least, _], negative } = self.readings(&self.conjugated(word));
        self.find_trace(least).filter(|_| !negative[0] && !self.is_imaginary_unit(atom))
    }

    /// The atom that is the trace of a word with no skew letter to change its sign.
    pub fn find_plain_trace(&self, word: &[Letter]) -> Option<Atom> {
        let Readings { words: [least, _], negative } = self.readings(word);
        self.find_trace(least).filter(|_| !negative[0])
    }

    fn find_trace(&self, word: Word) -> Option<Atom> {
        self.atoms.get_index_of(&Quantity::Trace(word)).map(|at| Atom(at as u32))
    }

    /// The square of an atom that is the root of a scalar.
    pub fn radicand(&self, atom: Atom) -> Option<Fraction> {
        if let Meaning::Root(square) = self.meaning(self.scalar_letter(atom)?) { Some(square.scalar()) } else { None }
    }

    /// The open word of a trace that has the hole.
    pub fn around_hole(&self, atom: Atom) -> Option<Word> {
        let word = self.word(atom);
        let at = word.iter().position(|&letter| matches!(self.meaning(letter), Meaning::Hole(_)))?;
        let rest = &rotated(word, at)[1..];
        Some(if word[at].is_transposed() { self.transposed(rest) } else { rest.into() })
    }

    /// How often a letter occurs in a product of traces.
    pub fn degree(&self, monomial: &Monomial, letter: Letter) -> i64 {
        let count = |atom| self.word(atom).iter().filter(|other| other.upright() == letter).count() as i64;
        monomial.powers().iter().map(|&(atom, exponent)| count(atom) * i64::from(exponent)).sum()
    }

    /// Whether a compound letter's argument has the atom, at any depth, or its exponent or position does.
    pub fn has_inside(&self, letter: Letter, atom: Atom) -> bool {
        let mut arguments = self.parts(letter).iter().filter_map(|&part| self.meaning(part).argument());
        self.dim(atom).is_some_and(|dim| self.dims_in(letter).contains(&dim))
            || arguments.any(|form| form.terms.values().any(|coefficient| coefficient.atoms().contains(&atom)))
    }

    /// Whether the atom is in the form, at any depth.
    pub fn has_atom(&self, form: &Form, atom: Atom) -> bool {
        form.terms.values().any(|coefficient| coefficient.atoms().contains(&atom))
            || self.letters_of(form).into_iter().any(|letter| self.has_inside(letter, atom))
    }

    /// The matrices that a form inverts, at any depth, and the scalars that it divides by.
    pub fn divisors(&self, form: &Form) -> Vec<Form> {
        let parts = self.parts_of(form).into_iter().map(|part| self.meaning(part));
        let inverted =
            parts.filter(|meaning| matches!(meaning, Meaning::Inverse(_))).filter_map(Meaning::argument).cloned();
        inverted
            .chain(
                form.terms.values().flat_map(Fraction::divisors).unique().map(|divisor| Fraction::from(divisor).into()),
            )
            .collect()
    }

    /// The symbols that a form has, at any depth.
    pub fn symbols_of(&self, form: &Form) -> Vec<SymbolId> {
        distinct(self.parts_of(form).into_iter().filter_map(|letter| self.meaning(letter).owner()))
    }

    pub fn size(&self, size: &Size) -> Fraction {
        let monomial = |dims: Dims| {
            dims.iter().fold(Monomial::one(), |product, dim| product.times(&Monomial::power(Self::dim_atom(dim), 1)))
        };
        let terms = size.terms().iter().map(|&(dims, c)| (monomial(dims), c.into()));
        let whole = Fraction::from(terms.chain([(Monomial::one(), size.constant().into())]).collect::<Polynomial>());
        if !self.is_dependent(size) {
            return whole;
        }
        let values = size.dims().filter_map(|dim| Some((Self::dim_atom(dim), self.dims[dim.0].clone()?))).collect();
        whole
            .substituted(&values, &Budget::ample())
            .ok()
            .flatten()
            .expect("a value that was worked out can be put in a size")
    }

    /// The polynomial as a size, if it is linear in dimensions with moderate coefficients.
    pub fn as_size(&self, polynomial: &Polynomial) -> Option<Size> {
        polynomial.terms().iter().try_fold(Size::default(), |size, (monomial, value)| {
            let unit = match monomial.powers() {
                [] => Size::one(),
                [(atom, 1)] => Size::dim(self.dim(*atom)?),
                _ => return None,
            };
            Some(&size + &(&unit * i32::try_from(value).ok()?.into()))
        })
    }
}
