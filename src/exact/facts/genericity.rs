//! Whether a matrix is invertible, or a scalar not zero, for generic values at every dimension.
//!
//! A word has the rank of its narrowest size where each letter is a cut-off identity. A sum is regular if scaling its
//! letters lets one regular term outgrow the rest. What is analytic and not zero at one point is not zero at almost
//! any, on the connected piece of that point.

use itertools::Itertools;

use super::{Constraint, Is, Logic, Predicate, Sign};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Property, SymbolId};
use crate::normal::{Smoothness, calculus};

/// How many terms are tried as the one that outgrows the others.
const MOST_CANDIDATES: usize = 64;

/// For which values of a symbol the form must be regular.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantifier {
    Some,
    AlmostAll,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regularity {
    Generic,
    /// Not shown. But at each dimension and value, it is regular almost surely or almost surely not.
    Doubtful,
    /// It may be singular with some probability between 0 and 1.
    Unknown,
}

/// `coefficient · traces · word`, where the coefficient has all that cannot be chosen.
struct Term<'f> {
    word: &'f [Letter],
    traces: Monomial,
    coefficient: Polynomial,
}

pub struct Genericity<'a> {
    pub logic: Logic<'a>,
    /// Of a fixed symbol. A random one is always meant almost surely.
    pub wanted: &'a dyn Fn(Letter) -> Quantifier,
}

impl Logic<'_> {
    /// What is proved on a dense set extends by continuity to wherever both sides are defined.
    pub fn is_densely_regular(&self, form: &Form) -> Exact<bool> {
        let is_held = |letter: Letter| self.constraint(letter).is_some() || self.facts.is_stray(letter);
        let wanted = |letter| if is_held(letter) { Quantifier::All } else { Quantifier::AlmostAll };
        Genericity { logic: *self, wanted: &wanted }.is_generic(form)
    }
}

impl Genericity<'_> {
    pub fn regularity(&self, form: &Form) -> Exact<Regularity> {
        if self.is_generic(form)? {
            return Ok(Regularity::Generic);
        }
        Ok(if self.has_one_law(form) { Regularity::Doubtful } else { Regularity::Unknown })
    }

    /// Whether all that is random in the form, or in the laws of its letters, has one piece.
    pub fn has_one_law(&self, form: &Form) -> bool {
        let Logic { alphabet, laws, .. } = self.logic;
        let is_random = |letter| laws.of(alphabet, letter).is_some();
        alphabet.parts_of(form).into_iter().filter(|&part| alphabet.mentions(&[part], is_random)).all(|part| {
            self.has_one_piece(part)
                && laws
                    .of(alphabet, part)
                    .into_iter()
                    .flat_map(Distribution::arguments)
                    .all(|argument| self.has_one_law(&argument))
        })
    }

    /// Given that the inverses inside it exist.
    pub fn is_generic(&self, form: &Form) -> Exact<bool> {
        if self.logic.entails(&Predicate::Form(form.clone(), Is::Regular)) {
            return Ok(true);
        }
        if form.shape().is_scalar() && self.is_generic_in_power(form.scalar().numerator())? {
            return Ok(true);
        }
        let (terms, size) = (self.terms(form)?, &form.shape().rows);
        // A skew matrix is no identity, but at an even size it can be a sum of quarter turns.
        if let [Term { word: [letter], traces, coefficient }] = &terms[..]
            && self.logic.alphabet.property(*letter) == Property::Skew
            && self.is_plain(*letter)
        {
            let is_even = size.terms().iter().map(|term| term.1).chain([size.constant()]).all(|number| number % 2 == 0);
            return Ok(is_even
                && traces.is_one()
                && self.logic.is_not_zero(coefficient)
                && self.logic.constraint(*letter).is_none());
        }
        let letters = terms.iter().flat_map(|term| self.letters(term)).unique().collect_vec();
        let scalable = self.scalable(&self.logic.alphabet.letters_of(form))?;
        let degrees = terms
            .iter()
            .map(|term| scalable.iter().map(|&letter| self.degree(term, letter)).collect_vec())
            .collect_vec();
        for at in (0..terms.len()).rev().interleave(0..terms.len()).unique().take(MOST_CANDIDATES) {
            self.logic.budget.spend(terms.len())?;
            let rivals = rivals(&degrees, at).into_iter().map(|rival| &terms[rival]).collect_vec();
            let stands_out =
                rivals.len() == 1 || (size.is_one() && rivals.iter().all(|term| self.is_independent(term, &scalable)));
            if stands_out && self.is_regular(&terms[at], size, &scalable)? {
                return Ok(true);
            }
        }
        for value in if size.is_one() { self.at_identities(form.scalar().numerator())? } else { Vec::new() } {
            if self.logic.is_not_zero(&value) {
                return Ok(true);
            }
        }
        // Terms of one sign cannot cancel where all letters are cut-off identities, or full of ones.
        let has_sign = |negative: bool, term: &Term| {
            let coefficient = if negative { term.coefficient.negated() } else { term.coefficient.clone() };
            self.logic.sign(&coefficient.into()) == Sign::Positive
        };
        if ![false, true].iter().any(|&negative| terms.iter().all(|term| has_sign(negative, term))) {
            return Ok(false);
        }
        let traces = terms.iter().flat_map(|term| term.traces.powers()).map(|power| self.logic.alphabet.word(power.0));
        let mut at_ones = traces.unique().map(|word| self.is_positive_at_ones(word));
        Ok(terms.iter().any(|term| self.is_wide(term.word, size))
            && letters.iter().all(|&letter| self.is_plain(letter))
            && self.can_be_identities(&letters)?
            || !terms.is_empty() && size.is_one() && at_ones.fold_ok(true, |all, one| all && one)?)
    }

    /// For one power of a scalar: where a parameter makes its base zero, if only at a complex value, the rest is left.
    fn is_generic_in_power(&self, polynomial: &Polynomial) -> Exact<bool> {
        let (logic, alphabet) = (self.logic, self.logic.alphabet);
        let Some((power, base)) = polynomial.atoms().into_iter().find_map(|atom| Some((atom, logic.base(atom)?)))
        else {
            return Ok(false);
        };
        let rest = match polynomial.coefficients(power).pop() {
            Some((0, rest)) => rest,
            _ if polynomial.terms().len() == 1 && polynomial.atoms().len() == 1 => {
                return self.is_generic(&base.into());
            }
            _ => return Ok(false),
        };
        let is_symbol =
            |atom| alphabet.word(atom).iter().all(|&letter| matches!(alphabet.meaning(letter), Meaning::Symbol(_)));
        let is_rational =
            polynomial.atoms().into_iter().filter(|&atom| atom != power).chain(base.atoms()).all(is_symbol);
        let free = self.scalable(&alphabet.letters_of(&base.clone().into()))?;
        let can_vanish = |atom: Atom| {
            alphabet.scalar_letter(atom).is_some_and(|letter| free.contains(&letter))
                && !rest.atoms().contains(&atom)
                && !polynomial.powers().any(|other| other.0 == atom && other.1 < 0)
                && !base.divisor_atoms().contains(&atom)
                && matches!(base.numerator().leading(atom), (1.., lead) if logic.is_not_zero(&lead))
        };
        Ok(is_rational && logic.is_not_zero(&rest) && base.atoms().into_iter().any(can_vanish))
    }

    /// Whether one value of the letter speaks for all that count.
    fn is_plain(&self, letter: Letter) -> bool {
        self.logic.alphabet.parts(letter).len() == 1
            && match self.quantifier(letter) {
                Quantifier::Some => true,
                Quantifier::AlmostAll => self.has_one_piece(letter),
                Quantifier::All => false,
            }
    }

    /// The polynomial where the letters that can be chosen are cut-off identities of the highest rank, and of rank one.
    pub(super) fn at_identities(&self, polynomial: &Polynomial) -> Exact<Vec<Polynomial>> {
        let Logic { alphabet, budget, .. } = self.logic;
        let is_given = |&letter: &Letter| self.quantifier(letter) == Quantifier::All;
        let traces =
            polynomial.atoms().into_iter().filter(|&atom| !alphabet.word(atom).iter().all(is_given)).collect_vec();
        let letters =
            traces.iter().flat_map(|&atom| alphabet.word(atom)).map(|letter| letter.upright()).unique().collect_vec();
        let is_free = |&letter: &Letter| {
            self.is_plain(letter)
                && alphabet.meaning(letter).owner().is_some()
                && !alphabet.is_point(letter)
                && self.logic.constraint(letter).is_none()
        };
        // What is left stays as it is, so it must not move with the letters, as `s^t` does with `s`.
        let moves = |atom: &Atom| alphabet.mentions(alphabet.word(*atom), |part| letters.contains(&part.upright()));
        let is_left_alone = polynomial.atoms().iter().all(|atom| traces.contains(atom) || !moves(atom));
        if !is_left_alone || !letters.iter().all(is_free) || !self.can_be_identities(&letters)? {
            return Ok(Vec::new());
        }
        let narrowest = |atom| {
            let sizes = self.logic.inner_sizes(alphabet.word(atom));
            let least = sizes.iter().find(|size| sizes.iter().all(|other| self.logic.is_at_least(other, size)))?;
            Some((atom, alphabet.size(least)))
        };
        // Matrices of full rank come as close to rank one as is wanted. Frames and projections do not.
        let can_shrink = letters.iter().all(|&letter| alphabet.property(letter).is_cone());
        let choices = [
            traces.iter().copied().map(narrowest).collect(),
            can_shrink.then(|| traces.iter().map(|&atom| (atom, Fraction::integer(1))).collect()),
        ];
        let values =
            choices.into_iter().flatten().map(|values| Fraction::from(polynomial.clone()).substituted(&values, budget));
        Ok(values
            .flatten_ok()
            .filter_ok(|value| value.factors().is_empty())
            .map_ok(|value| value.numerator().clone())
            .try_collect()?)
    }

    fn quantifier(&self, letter: Letter) -> Quantifier {
        let Logic { alphabet, laws, .. } = self.logic;
        let of_part = |&part: &Letter| match (alphabet.meaning(part), self.logic.constraint(part)) {
            // As for a selector, the arguments below take one position for all.
            _ if alphabet.is_point(part) => Quantifier::Some,
            (Meaning::Pi | Meaning::Function(..), _) => Quantifier::All,
            (meaning, _) if meaning.is_sequence() => Quantifier::All,
            _ if laws.of(alphabet, part).is_some() => Quantifier::AlmostAll,
            (Meaning::ImaginaryUnit, _) | (_, Some(Constraint::Unknown)) => Quantifier::All,
            (meaning, _) if meaning.owner().is_some() => (self.wanted)(part),
            (Meaning::Auxiliary(_), _) => Quantifier::AlmostAll,
            _ => Quantifier::Some,
        };
        alphabet.parts(letter).iter().map(of_part).max().unwrap_or(Quantifier::Some)
    }

    /// The terms, over one denominator.
    fn terms<'f>(&self, form: &'f Form) -> Exact<Vec<Term<'f>>> {
        let (alphabet, budget) = (self.logic.alphabet, self.logic.budget);
        let marker = |at: usize| Atom(u32::MAX - at as u32);
        let marked =
            form.terms().values().enumerate().map(|(at, scalar)| scalar.times(&Fraction::atom(marker(at)), budget));
        let whole = Fraction::sum(marked.collect::<Result<Vec<_>, _>>()?, budget)?;
        let can_be_chosen = |atom| alphabet.word(atom).iter().any(|&letter| self.quantifier(letter) != Quantifier::All);
        let (words, mut terms) = (form.terms().keys().collect_vec(), Vec::new());
        for (mark, scalar) in whole.numerator().grouped(|atom| atom > marker(words.len())) {
            let word = &words[(u32::MAX - mark.powers()[0].0.0) as usize][..];
            terms.extend(scalar.grouped(can_be_chosen).into_iter().map(|(traces, coefficient)| Term {
                word,
                traces,
                coefficient,
            }));
        }
        Ok(terms)
    }

    fn letters(&self, term: &Term) -> Vec<Letter> {
        let traced = term.traces.powers().iter().flat_map(|power| self.logic.alphabet.word(power.0));
        term.word.iter().chain(traced).map(|letter| letter.upright()).unique().collect()
    }

    fn degree(&self, term: &Term, letter: Letter) -> i64 {
        self.logic.alphabet.degree(&term.traces, letter)
            + term.word.iter().filter(|other| other.upright() == letter).count() as i64
    }

    /// Those of the letters that range over a cone, and that can move while the others stay.
    pub(super) fn scalable(&self, letters: &[Letter]) -> Exact<Vec<Letter>> {
        let (alphabet, mut scalable) = (self.logic.alphabet, Vec::new());
        let hidden = letters.iter().flat_map(|&letter| &alphabet.parts(letter)[1..]).copied().collect_vec();
        let parts = letters.iter().chain(&hidden).copied().unique().collect_vec();
        let followed = self.followed(&parts)?;
        let is_alone = |&&letter: &&Letter| {
            !hidden.contains(&letter)
                && alphabet.meaning(letter).owner().is_some_and(|owner| !followed.contains(&owner))
                && !parts.iter().any(|&other| other != letter && self.may_share_a_member(letter, other))
        };
        for &letter in letters.iter().filter(is_alone) {
            let is_free = self.logic.constraint(letter).is_none_or(|constraint| constraint == Constraint::Special);
            let is_cone = alphabet.property(letter).is_cone();
            let varies = self.quantifier(letter) != Quantifier::All;
            scalable.extend(
                (is_free && is_cone && varies && self.has_one_piece(letter) && self.has_full_support(letter)?)
                    .then_some(letter),
            );
        }
        Ok(scalable)
    }

    /// The symbols that one of these random letters may move with: those behind a law that has no density, and whose
    /// values depend on its arguments.
    fn followed(&self, letters: &[Letter]) -> Exact<Vec<SymbolId>> {
        let Logic { alphabet, laws, .. } = self.logic;
        let named = |law: &Distribution| law.arguments().iter().flat_map(|it| alphabet.symbols_of(it)).collect_vec();
        let (mut pending, mut followed) = (Vec::new(), Vec::new());
        for &letter in letters {
            if let Some(law) = laws.of(alphabet, letter)
                && (law.may_have_moving_atoms() || !self.has_full_support(letter)?)
            {
                pending.extend(named(law));
            }
        }
        while let Some(symbol) = pending.pop() {
            if !followed.contains(&symbol) {
                followed.push(symbol);
                pending.extend(laws.distributions.get(&symbol).into_iter().flat_map(named));
            }
        }
        Ok(followed)
    }

    /// Of two different letters. Only known positions can be kept apart: the index of a sum meets every other one.
    fn may_share_a_member(&self, first: Letter, second: Letter) -> bool {
        let alphabet = self.logic.alphabet;
        let position = |letter| alphabet.position(alphabet.meaning(letter).slot()?);
        let are_apart = |(a, b): (Size, Size)| self.logic.entails(&Predicate::of_size(&(&a - &b), Is::Regular));
        alphabet.meaning(first).owner() == alphabet.meaning(second).owner()
            && !position(first).zip(position(second)).is_some_and(are_apart)
    }

    /// Products of traces with no more factors than the matrices have rows satisfy no linear relation.
    fn is_independent(&self, term: &Term, free: &[Letter]) -> bool {
        let length = Size::literal(free.iter().map(|&letter| self.degree(term, letter)).sum());
        let is_large = |size: &Size| self.logic.is_at_least(size, &length);
        term.traces.powers().iter().all(|&(atom, exponent)| {
            let word = self.logic.alphabet.word(atom);
            exponent > 0
                && word
                    .iter()
                    .all(|&letter| free.contains(&letter.upright()) && !self.logic.alphabet.is_diagonal(letter))
                && word
                    .iter()
                    .map(|&letter| self.logic.alphabet.cols(letter))
                    .all(|size| size.is_one() || is_large(size))
                && self.logic.hidden_sizes(word).all(|size| is_large(&size))
        })
    }

    /// A product through a projection has full rank only for some of the projection's ranks.
    fn is_wide(&self, word: &[Letter], size: &Size) -> bool {
        self.logic.inner_sizes(word).iter().all(|inner| self.logic.is_at_least(inner, size))
            && !word.iter().any(|&letter| self.has_projection(letter))
    }

    /// Whether one term is regular on each piece of the values that count.
    fn is_regular(&self, term: &Term, size: &Size, scalable: &[Letter]) -> Exact<bool> {
        let alphabet = self.logic.alphabet;
        let traces = term.traces.powers().iter().map(|power| alphabet.word(power.0));
        for (word, is_traced) in traces.map(|word| (word, !alphabet.rows(word[0]).is_one())).chain([(term.word, false)])
        {
            // With a reflection for the identity, a word only changes signs. Those may cancel in a trace of frames alone.
            let takes_reflection = !is_traced || word.iter().any(|letter| scalable.contains(&letter.upright()));
            let is_harmless = |&letter: &Letter| match alphabet.property(letter) {
                _ if self.quantifier(letter) != Quantifier::AlmostAll
                    || alphabet.meaning(letter).argument().is_some() =>
                {
                    true
                }
                Property::Orthonormal { .. } if takes_reflection => {
                    !self.has_atoms(letter) && !alphabet.is_diagonal(letter)
                }
                _ => self.has_one_piece(letter) || (takes_reflection && self.is_normalised(letter)),
            };
            let is_scalar = !std::ptr::eq(word, term.word);
            if !(word.iter().all(is_harmless) && self.can_be_identities(word)?
                || is_scalar && self.is_positive_at_ones(word)?)
            {
                return Ok(false);
            }
        }
        Ok(self.logic.is_not_zero(&term.coefficient) && self.is_wide(term.word, size))
    }

    /// Whether the trace is positive where each symbol is full of ones, which is a limit of its values.
    fn is_positive_at_ones(&self, word: &[Letter]) -> Exact<bool> {
        let alphabet = self.logic.alphabet;
        let is_dense = |&letter: &Letter| {
            alphabet.meaning(letter).owner().is_some() && !alphabet.is_diagonal(letter) && !alphabet.is_point(letter)
        };
        let points = word.iter().filter(|&&letter| alphabet.is_point(letter)).map(|letter| letter.upright()).unique();
        if points.count() > 1 && !word.iter().any(is_dense) {
            return Ok(false);
        }
        for &letter in word {
            let is_positive = match alphabet.meaning(letter) {
                Meaning::Selector(..) => true,
                _ if alphabet.is_point(letter) => alphabet.parts(letter).len() == 1,
                Meaning::Sum { body, .. } => self.is_monomial_at_ones(body)?,
                meaning => meaning.owner().is_some() && self.can_be_ones(letter)?,
            };
            if !is_positive {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The same for each trace of a sum's body, whose word only places entries.
    fn is_monomial_at_ones(&self, body: &Form) -> Exact<bool> {
        let alphabet = self.logic.alphabet;
        let Some((word, Some((monomial, _)))) = body.only_term().map(|term| (term.0, term.1.as_term())) else {
            return Ok(false);
        };
        let mut traces = monomial.powers().iter().map(|power| self.is_positive_at_ones(alphabet.word(power.0)));
        Ok(word.iter().all(|&letter| matches!(alphabet.meaning(letter), Meaning::Selector(..)))
            && traces.fold_ok(true, |all, one| all && one)?)
    }

    fn can_be_ones(&self, letter: Letter) -> Exact<bool> {
        let is_cone = matches!(
            self.logic.alphabet.property(letter),
            Property::General | Property::Symmetric | Property::Positive | Property::Semidefinite
        );
        let is_free = self.logic.constraint(letter.upright()).is_none() && self.quantifier(letter) != Quantifier::All;
        Ok(is_cone && is_free && self.has_one_piece(letter) && self.has_full_support(letter)?)
    }

    /// A diagonal matrix of the entries of vectors that stand nowhere else, and so can be full of ones.
    fn can_be_identity(&self, sum: Letter, word: &[Letter]) -> Exact<bool> {
        let alphabet = self.logic.alphabet;
        let is_apart = |&part: &Letter| {
            let is_alike =
                |&other: &Letter| alphabet.is_diagonal(other) && matches!(alphabet.meaning(other), Meaning::Sum { .. });
            alphabet.meaning(part).owner().is_none_or(|owner| {
                word.iter().all(|other| {
                    is_alike(other)
                        || !alphabet.mentions(&[*other], |inner| alphabet.meaning(inner).owner() == Some(owner))
                })
            })
        };
        let body = alphabet.meaning(sum).argument().expect("a sum has a body");
        let is_placed = alphabet.is_diagonal(sum) || body.shape().is_scalar();
        Ok(is_placed
            && (word.len() == 1 || alphabet.parts(sum).iter().all(is_apart))
            && self.is_monomial_at_ones(body)?)
    }

    fn has_atoms(&self, letter: Letter) -> bool {
        self.logic.laws.of(self.logic.alphabet, letter).is_some_and(Distribution::may_have_atoms)
    }

    fn is_normalised(&self, letter: Letter) -> bool {
        self.logic.constraint(letter.upright()) == Some(Constraint::Normalised)
    }

    fn has_projection(&self, letter: Letter) -> bool {
        let alphabet = self.logic.alphabet;
        alphabet.mentions(&[letter], |part| {
            let covariances = self.logic.laws.of(alphabet, part).map(Distribution::covariances).unwrap_or_default();
            let mut inner = covariances.iter().flat_map(|covariance| alphabet.letters_of(covariance));
            alphabet.property(part) == Property::Projection || inner.any(|letter| self.has_projection(letter))
        })
    }

    /// Whether the letter's values are connected, and it is analytic on them. A root has branches, the orthogonal
    /// group two components and the projections one for each rank, and a law may be discrete.
    fn has_one_piece(&self, letter: Letter) -> bool {
        let alphabet = self.logic.alphabet;
        match (alphabet.meaning(letter), alphabet.property(letter)) {
            _ if self.has_atoms(letter) || self.is_normalised(letter) => false,
            // What its steps do is not seen from outside.
            (Meaning::Iterate { .. }, _) => false,
            (Meaning::Function(function, argument), _) => match calculus(*function).smoothness {
                Smoothness::Analytic => true,
                Smoothness::Meromorphic | Smoothness::Branched => self.logic.definiteness(argument) != Sign::Unknown,
                Smoothness::Continuous | Smoothness::Rough => false,
            },
            (Meaning::Root(square), _) => self.logic.definiteness(square) == Sign::Positive || self.is_norm(square),
            (Meaning::Member(_, Slot::Bound(_)), Property::Orthonormal { .. })
            | (_, Property::Projection | Property::Position | Property::ComplexOrthogonal) => false,
            (_, Property::Orthonormal { .. }) if alphabet.is_diagonal(letter) => false,
            (_, Property::Orthonormal { .. }) if !alphabet.is_real(letter) => true,
            (meaning, frame @ Property::Orthonormal { .. }) => {
                let is_beside = |other: &Letter| {
                    *other == letter || (meaning.slot().is_none() && alphabet.property(*other) == frame)
                };
                let columns =
                    alphabet.letters().filter(is_beside).fold(Size::one(), |sum, other| &sum + alphabet.cols(other));
                self.logic.is_at_least(alphabet.rows(letter), &columns)
            }
            _ => true,
        }
    }

    /// The zeros of `v' v` part the space only if `v` has one entry.
    fn is_norm(&self, square: &Form) -> bool {
        let alphabet = self.logic.alphabet;
        let atom =
            Some(square).filter(|square| square.shape().is_scalar()).and_then(|square| square.scalar().atoms().pop());
        atom.filter(|&atom| *square == Fraction::atom(atom).into()).is_some_and(|atom| match *alphabet.word(atom) {
            [row, column] => {
                [row] == *alphabet.adjoint(&[column])
                    && self.logic.is_at_least(alphabet.rows(column), &Size::literal(2))
            }
            _ => false,
        })
    }

    /// Whether all letters in and inside the word can be positive multiples of a cut-off identity together.
    /// One positive definite letter may be beyond choice, since it changes no rank and no sign.
    pub(super) fn can_be_identities(&self, word: &[Letter]) -> Exact<bool> {
        let alphabet = self.logic.alphabet;
        let parts = word.iter().flat_map(|&letter| alphabet.parts(letter)).copied().unique().collect_vec();
        let mut frames = parts
            .iter()
            .map(|&part| alphabet.property(part))
            .filter(|property| matches!(property, Property::Orthonormal { .. }));
        let is_picking = |part: Letter| match alphabet.meaning(part) {
            Meaning::Selector(_, slot) => !matches!(slot, Slot::Bound(_)),
            meaning => alphabet.is_coordinate(part) || matches!(meaning, Meaning::Injection { .. }),
        };
        let selectors = parts.iter().filter(|&&part| is_picking(part));
        let given = word.iter().filter(|&&letter| self.quantifier(letter) == Quantifier::All).unique().at_most_one();
        if !frames.all_unique()
            || !selectors.map(|&part| alphabet.rows(part)).all_unique()
            || !given.is_ok_and(|given| given.is_none_or(|&letter| alphabet.property(letter) == Property::Positive))
        {
            return Ok(false);
        }
        for &letter in word.iter().unique().filter(|&&letter| self.quantifier(letter) != Quantifier::All) {
            let can_be = match alphabet.meaning(letter) {
                Meaning::Sum { .. } => self.can_be_identity(letter, word)?,
                Meaning::PseudoInverse { .. } | Meaning::Tensor(_) => false,
                // Under a root or an inverse, a sum may cancel and a coefficient may vanish.
                Meaning::Root(square) if let Some((word, scalar)) = square.only_term() => {
                    word.iter().all(|&inner| self.quantifier(inner) == Quantifier::Some || self.has_one_piece(inner))
                        && self.can_be_identities(word)?
                        && self.is_generic(&scalar.clone().into())?
                }
                Meaning::Root(argument) | Meaning::Inverse(argument) => self.is_generic(argument)?,
                _ => self.has_full_support(letter)?,
            };
            if !can_be || alphabet.property(letter) == Property::Skew {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn has_full_support(&self, letter: Letter) -> Exact<bool> {
        for covariance in
            self.logic.laws.of(self.logic.alphabet, letter).map(Distribution::covariances).unwrap_or_default()
        {
            // Among the projections, the identity is as good a choice as any.
            let is_chosen = |word: &[Letter]| {
                word.iter().all(|&letter| {
                    self.logic.alphabet.property(letter) == Property::Projection
                        && self.quantifier(letter) == Quantifier::Some
                })
            };
            let part = covariance
                .only_term()
                .filter(|term| is_chosen(term.0))
                .map_or(covariance.clone(), |term| term.1.clone().into());
            if !self.is_generic(&part)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The terms that no sequence of scalings separates from the chosen one, with that one.
fn rivals(degrees: &[Vec<i64>], chosen: usize) -> Vec<usize> {
    let mut left = (0..degrees.len()).collect_vec();
    loop {
        let before = left.len();
        for (letter, &degree) in degrees[chosen].iter().enumerate() {
            let of = |&term: &usize| degrees[term][letter];
            if left.iter().all(|term| of(term) >= degree) || left.iter().all(|term| of(term) <= degree) {
                left.retain(|term| of(term) == degree);
            }
        }
        if left.len() == before {
            return left;
        }
    }
}
