//! The means of a recursion's terms. Averaging over the last step writes a moment in earlier ones. If that closes over
//! finitely many, they obey a linear recurrence; else the moment stays a letter.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::context::Context;
use super::recurrence::{Recurrence, Stationary};
use super::schedule::{Schedule, irregular};
use super::summation::{as_progressions, two_sided};
use super::transition::{Reach, given_past, held, latest, lowered, members, over_fresh, reaches};
use super::{integrability, varying};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{Condition, DimId, Size};
use crate::expectation::{Event, Integrator, Target, last_children, note_open_moments, unknown_existence};
use crate::form::{Alphabet, Form, Letter, Meaning, Moment};
use crate::law::Distribution;
use crate::model::SymbolId;
use crate::normal::{
    Algebra, Substitution, advanced, as_exponential, at_slot, iterate, reindexed, signed, substitute, unrolled,
};
use crate::{Exact, Stop};

/// Past these, the moments are taken not to close: their number, and how much longer than twice the first one may be.
const MOST_MOMENTS: usize = 64;
const MOST_GROWTH: usize = 8;
/// A closed form that takes more is of less use than its recursion.
const SOLVING_STEPS: i64 = 4_000_000;

/// The closed form of a recursion's term in which no step draws, if it has one.
pub fn closed_form(algebra: &mut Algebra, term: &Form) -> Exact<Form> {
    let is_term = |&letter: &Letter| matches!(algebra.alphabet.meaning(letter), Meaning::Iterate { .. });
    let Some(letter) = algebra.alphabet.letters_of(term).into_iter().find(is_term) else { return Ok(term.clone()) };
    let Ok(Some(reach)) = reaches(algebra, term, |part| part == letter).map(|mut reaches| reaches.pop()) else {
        return Ok(term.clone());
    };
    if !reach.schedule.stepped.is_empty() {
        return Ok(term.clone());
    } else if reach.last.as_literal().is_some() {
        return unrolled(algebra, term);
    }
    let mut integrator = Integrator::new(algebra, None);
    let mut moments = Moments::new(&mut integrator, Vec::new());
    let sequence = moments.sequence(term, &[reach], None)?;
    Ok(moments.solved(&sequence)?.unwrap_or_else(|| term.clone()))
}

/// A term as a function of `Counters::time`, and the time at which it is wanted.
struct Sequence {
    term: Form,
    /// In terms of the time.
    horizon: Size,
    time: Size,
    /// A time up to which nothing is averaged, since other terms depend on it.
    origin: Option<Size>,
}

#[derive(Clone, Copy, PartialEq)]
enum Coefficients {
    /// The time and its exponentials are among the sequences.
    Constant,
    Varying,
}

pub struct Moments<'a, 'b> {
    integrator: &'a mut Integrator<'b>,
    over: Vec<SymbolId>,
    stepped: Vec<SymbolId>,
    /// Whether a moment is tried with the fixed matrices around it, and not only without.
    is_thorough: bool,
    means: FxHashMap<Monomial, Fraction>,
    cores: FxHashMap<Form, Form>,
    transitions: FxHashMap<(Monomial, Size), Fraction>,
}

fn is_averaged(alphabet: &Alphabet, over: &[SymbolId], letter: Letter) -> bool {
    alphabet.mentions(&[letter], |part| alphabet.meaning(part).owner().is_some_and(|owner| over.contains(&owner)))
}

/// Whether it is a recursion's term at a fixed distance from the time.
fn is_current(alphabet: &Alphabet, letter: Letter) -> bool {
    let time = Size::dim(alphabet.counters().time());
    matches!(alphabet.meaning(letter), Meaning::Iterate { steps, .. } if (steps - &time).as_literal().is_some())
}

impl<'a, 'b> Moments<'a, 'b> {
    pub fn new(integrator: &'a mut Integrator<'b>, over: Vec<SymbolId>) -> Self {
        // Each step and each moment is averaged by itself.
        integrator.is_part = true;
        let (stepped, means, cores, transitions) = Default::default();
        Self { integrator, over, stepped, is_thorough: true, means, cores, transitions }
    }

    fn alphabet(&self) -> &Alphabet {
        &self.integrator.algebra.alphabet
    }

    fn time(&self) -> DimId {
        self.alphabet().counters().time()
    }

    fn random_terms(&self, form: &Form) -> Exact<Vec<Reach>> {
        reaches(self.integrator.algebra, form, |letter| is_averaged(self.alphabet(), &self.over, letter))
    }

    /// The mean of any form.
    pub fn expect(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<Form> {
        let (alphabet, symbols) =
            (&integrator.algebra.alphabet, over.iter().map(|target| target.0).unique().collect_vec());
        let is_random_term =
            |part| matches!(alphabet.meaning(part), Meaning::Iterate { .. }) && is_averaged(alphabet, &symbols, part);
        if !alphabet.has_counters() || !alphabet.parts_of(form).into_iter().any(is_random_term) {
            return integrator.expect(form, over);
        }
        let mut moments = Moments::new(integrator, symbols);
        let mean = if over.iter().all(|target| target.1.is_none()) {
            moments.over_all(form)
        } else {
            moments.over_last(form, over)
        };
        match mean {
            Err(Stop::Unsupported(_))
                if let written = unrolled(integrator.algebra, form)?
                    && written != *form =>
            {
                Self::expect(integrator, &written, over)
            }
            mean => mean,
        }
    }

    /// Over single members of stepped families, given all before them.
    fn over_last(&mut self, form: &Form, over: &[Target]) -> Exact<Form> {
        let positions: Option<Vec<_>> = over.iter().map(|target| self.alphabet().position(target.1?)).collect();
        let horizon = &positions.ok_or_else(irregular)?.into_iter().min().ok_or_else(irregular)? + -1;
        let symbols = self.over.clone();
        let form = lowered(self.integrator.algebra, form, &horizon, |algebra, letter| {
            is_averaged(&algebra.alphabet, &symbols, letter)
        })?;
        let algebra = &*self.integrator.algebra;
        let mut limits = over
            .iter()
            .filter_map(|target| self.alphabet().position(target.1?))
            .map(|at| Condition::greater(&at, &horizon))
            .collect_vec();
        for Reach { last, mut schedule, .. } in self.random_terms(&form)? {
            schedule.stepped.extend(&symbols);
            limits.extend(
                schedule
                    .last_named(algebra, &form)?
                    .map(Size::literal)
                    .into_iter()
                    .chain([last])
                    .map(|met| Condition::at_least(&horizon, &met)),
            );
        }
        limits.into_iter().try_for_each(|limit| algebra.ensure(&limit.into()))?;
        over_fresh(self.integrator, &form, over)
    }

    fn over_all(&mut self, form: &Form) -> Exact<Form> {
        let stepped = self.random_terms(form)?.into_iter().flat_map(|reach| reach.schedule.stepped).collect_vec();
        let summed = as_progressions(self.integrator.algebra, form, |family| stepped.contains(&family))?;
        let (terms, over) = (self.random_terms(&summed)?, self.targets());
        note_open_moments(self.integrator, &summed, &over)?;
        if let Some(bound) = integrability::required(self.integrator, &summed, &terms, &over)? {
            self.require_finite(&bound)?;
        }
        let outside = self.drawn_afterwards(form)?;
        if !outside.is_empty() && self.last_named(&summed).is_err() {
            return over_fresh(self.integrator, form, &outside).and_then(|mean| self.over_all(&mean));
        }
        let scalar = self.integrator.algebra.close(&summed)?;
        let mean = self.of_scalar(&scalar)?;
        self.integrator.algebra.open(mean, form.shape())
    }

    fn targets(&self) -> Vec<Target> {
        self.over.iter().map(|&symbol| (symbol, None)).collect()
    }

    /// The variables whose laws name others and on which no recursion depends. They can be averaged before any step.
    fn drawn_afterwards(&self, form: &Form) -> Exact<Vec<Target>> {
        let (terms, alphabet) = (self.random_terms(form)?, self.alphabet());
        let is_outside = |&symbol: &SymbolId| {
            terms
                .iter()
                .all(|term| !alphabet.mentions(&[term.letter], |it| alphabet.meaning(it).owner() == Some(symbol)))
        };
        let children = last_children(self.integrator, form, &self.targets());
        Ok(children.into_iter().filter(is_outside).map(|symbol| (symbol, None)).collect())
    }

    /// Requires a closed form for the mean of a bound: only on the way to one is each moment seen to be finite.
    fn require_finite(&mut self, bound: &Fraction) -> Exact<()> {
        let over = self.over.clone();
        let mean = self.integrator.dominating(|integrator| Moments::new(integrator, over).of_scalar(bound))?;
        let parts = self.alphabet().parts_of(&mean.into());
        if parts.into_iter().any(|part| matches!(self.alphabet().meaning(part), Meaning::Mean { .. })) {
            return Err(unknown_existence());
        }
        Ok(())
    }

    fn of_scalar(&mut self, scalar: &Fraction) -> Exact<Fraction> {
        let alphabet = self.alphabet();
        let is_random = |atom| alphabet.word(atom).iter().any(|&letter| is_averaged(alphabet, &self.over, letter));
        if scalar.factors().iter().flat_map(|factor| factor.0.atoms()).any(is_random) {
            return Err(Stop::unsupported("the mean divides by a sum of random terms"));
        }
        let mut terms = Vec::new();
        for (monomial, rest) in scalar.numerator().grouped(is_random) {
            if !self.means.contains_key(&monomial) {
                let mean = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.of_monomial(&monomial))?;
                self.means.insert(monomial.clone(), mean);
                let held: usize = self.means.values().map(|mean| size_of_val(mean.numerator().terms())).sum();
                self.integrator.algebra.budget.admit(2 * held)?;
            }
            let algebra = &self.integrator.algebra;
            terms.push(algebra.product(&scalar.with_numerator(rest, &algebra.budget)?, &self.means[&monomial])?);
        }
        Ok(Fraction::sum(terms, &self.integrator.algebra.budget)?)
    }

    fn directly(&mut self, form: &Form) -> Exact<Form> {
        let (form, over) = (unrolled(self.integrator.algebra, form)?, self.targets());
        self.integrator.unrecorded(|integrator| integrator.expect(&form, &over)).map_err(Stop::of_one_term)
    }

    /// The last member that the terms name by number. It also learns which families they step through.
    fn last_named(&mut self, form: &Form) -> Exact<Option<i64>> {
        let mut schedule = Schedule::default();
        self.random_terms(form)?.into_iter().for_each(|reach| schedule.absorb(reach.schedule));
        let named = schedule.last_named(self.integrator.algebra, form)?;
        self.stepped = schedule.stepped.into_iter().unique().collect();
        self.stepped.iter().all(|family| self.over.contains(family)).then_some(named).ok_or_else(irregular)
    }

    /// All its terms are first brought to one horizon. A literal one is then stepped back to the start.
    fn of_monomial(&mut self, monomial: &Monomial) -> Exact<Fraction> {
        let (scalar, form) = (Fraction::from(monomial.clone()), Form::from(Fraction::from(monomial.clone())));
        let (terms, earlier) = self.latest_terms(&form)?;
        let Some(low) = terms.iter().map(|reach| &reach.last).min_by_key(|last| last.constant()).cloned() else {
            return Ok(self.directly(&form)?.scalar());
        };
        for reach in &earlier {
            self.integrator.algebra.ensure(&Condition::at_least(&low, &reach.last).into())?;
        }
        let (named, is_literal) = (self.last_named(&form)?, low.as_literal().is_some());
        let is_ahead = |member: &(Letter, Size)| (&member.1 - &low).as_literal() > Some(0);
        let is_level = terms.iter().all(|reach| reach.last == low)
            && !members(self.integrator.algebra, &form, &self.stepped).iter().any(is_ahead);
        if is_level && !earlier.is_empty() {
            return self.given_earlier(&form, &terms, &earlier, named).and_then(|mean| self.of_scalar(&mean));
        }
        let horizon = if is_level && is_literal { &low + -1 } else { low };
        let deepest = terms.iter().map(|reach| reach.schedule.deepest).chain(named).max().unwrap_or(0);
        if earlier.is_empty() && horizon.as_literal().is_some_and(|horizon| horizon < deepest) {
            return Ok(self.directly(&form)?.scalar());
        } else if is_literal || !is_level {
            self.integrator.algebra.ensure(&Condition::at_least(&horizon, &Size::literal(deepest)).into())?;
            let over = self.over.clone();
            let earlier = given_past(self.integrator, &scalar, &horizon, &self.stepped, |algebra, letter| {
                is_averaged(&algebra.alphabet, &over, letter)
            })?;
            return self.of_scalar(&earlier);
        }
        let over = self.over.clone();
        let context = Context::of(
            self.integrator.algebra,
            monomial,
            |alphabet, letter| is_averaged(alphabet, &over, letter),
            true,
        )?;
        let whole = self.integrator.algebra.opened(form.scalar())?;
        let mean = match context {
            Some(context) => match self
                .is_thorough
                .then(|| self.sequence(&whole, &terms, named).and_then(|sequence| self.solved(&sequence)))
                .transpose()?
                .flatten()
            {
                Some(mean) => mean,
                None => {
                    return self.of_core(&context.core).and_then(|core| context.filled(self.integrator.algebra, &core));
                }
            },
            None => self.of_core(&whole)?,
        };
        self.integrator.algebra.close(&mean)
    }

    /// The random terms that are a number of steps from the latest, and the others.
    fn latest_terms(&self, form: &Form) -> Exact<(Vec<Reach>, Vec<Reach>)> {
        let terms = self.random_terms(form)?;
        let last = latest(self.integrator.algebra, &terms)?.unwrap_or_default();
        Ok(terms.into_iter().partition(|reach| (&reach.last - &last).as_literal().is_some()))
    }

    /// The mean of a scalar given all that its earlier terms have met: the recursion starts again from there.
    fn given_earlier(
        &mut self,
        form: &Form,
        terms: &[Reach],
        earlier: &[Reach],
        named: Option<i64>,
    ) -> Exact<Fraction> {
        let known = latest(self.integrator.algebra, earlier)?.expect("there is an earlier term");
        let (form, mut back) = held(self.integrator.algebra, form, earlier.iter().map(|reach| reach.letter))?;
        let from_there = |moments: &mut Self, form: &Form| {
            let sequence = moments.sequence(form, terms, named)?;
            let origin = &sequence.time - &(&terms[0].last - &known);
            moments.integrator.algebra.ensure(&Condition::at_least(&origin, &Size::one()).into())?;
            moments.solved(&Sequence { origin: Some(origin), ..sequence })
        };
        let (whole, over) = (self.integrator.algebra.opened(form.scalar())?, self.over.clone());
        let mean = match from_there(self, &whole)? {
            Some(mean) => self.integrator.algebra.close(&mean)?,
            None => {
                let apart = || Stop::unsupported("the mean of terms at two distant steps has no closed form");
                let scalar = form.scalar();
                let is_random = |alphabet: &Alphabet, letter| is_averaged(alphabet, &over, letter);
                let (varying, fixed) = scalar
                    .as_term()
                    .filter(|term| term.1 == 1.into())
                    .ok_or_else(apart)?
                    .0
                    .split(|atom| self.is_state(atom));
                let context = Context::of(self.integrator.algebra, &varying, is_random, true)?.ok_or_else(apart)?;
                let core = from_there(self, &context.core)?.ok_or_else(apart)?;
                let algebra = &mut *self.integrator.algebra;
                context.filled(algebra, &core).and_then(|mean| algebra.product(&mean, &fixed.into()))?
            }
        };
        Ok(substitute(self.integrator.algebra, &mean.into(), &mut back)?.scalar())
    }

    /// The mean of a core in closed form, or else a letter for it.
    fn of_core(&mut self, core: &Form) -> Exact<Form> {
        if let Some(known) = self.cores.get(core) {
            return Ok(known.clone());
        }
        let (terms, named) = (self.random_terms(core)?, self.last_named(core)?);
        let sequence = self.sequence(core, &terms, named)?;
        let mean = self.solved(&sequence)?.map_or_else(|| self.letter(&sequence), Ok)?;
        self.cores.insert(core.clone(), mean.clone());
        Ok(mean)
    }

    fn letter(&mut self, Sequence { term, time, .. }: &Sequence) -> Exact<Form> {
        let algebra = &mut *self.integrator.algebra;
        let (mut pending, mut over, mut arguments) = (algebra.alphabet.symbols_of(term), Vec::new(), Vec::new());
        while let Some(symbol) = pending.pop() {
            if let Some(law) = algebra
                .laws
                .distributions
                .get(&symbol)
                .filter(|_| self.over.contains(&symbol) && !over.contains(&symbol))
            {
                let degrees = if let Distribution::Wishart { degrees, .. } = law {
                    Some(algebra.alphabet.size(degrees).into())
                } else {
                    None
                };
                pending.extend(law.arguments().iter().flat_map(|argument| algebra.alphabet.symbols_of(argument)));
                arguments.push((symbol, law.arguments().into_iter().chain(degrees).collect_vec()));
                over.push(symbol);
            }
        }
        over.sort();
        let arguments = arguments.into_iter().sorted_by_key(|law| law.0).flat_map(|law| law.1).collect_vec();
        let meaning = |_: &Algebra, term: Form| Meaning::Mean {
            moment: Rc::new(Moment { term, over: over.clone(), arguments: arguments.clone() }),
            time: time.clone(),
        };
        let letter = match algebra.function_of(term, meaning)? {
            Ok(known) => known,
            Err(kind) => algebra.alphabet.insert(
                meaning(algebra, term.clone()),
                term.shape().clone(),
                signed(algebra, kind, term),
            ),
        };
        algebra.letter(letter)
    }

    /// For terms at one horizon. Time 1 is the first at which they all exist, and from which each step is like the next.
    fn sequence(&mut self, form: &Form, terms: &[Reach], named: Option<i64>) -> Exact<Sequence> {
        let (algebra, last) = (&mut *self.integrator.algebra, &terms[0].last);
        let (numbered, moving): (Vec<_>, Vec<_>) =
            members(algebra, form, &self.stepped).into_iter().partition(|member| member.1.as_literal().is_some());
        let lags: Option<Vec<_>> = moving.iter().map(|member| (last - &member.1).as_literal()).collect();
        let lags = lags.ok_or_else(irregular)?;
        let earliest = terms
            .iter()
            .map(|reach| reach.schedule.deepest)
            .chain(named)
            .chain(numbered.iter().map(|member| member.1.constant()));
        let first = earliest.chain(lags.iter().map(|lag| lag + 1)).max().expect("there is a term");
        let (horizon, time) = (&Size::dim(algebra.alphabet.counters().time()) + (first - 1), last + (1 - first));
        algebra.ensure(&Condition::at_least(&time, &Size::one()).into())?;
        let mut by = Substitution::default();
        for reach in terms {
            let Meaning::Iterate { recursion, component, .. } = algebra.alphabet.meaning(reach.letter).clone() else {
                continue;
            };
            by.insert(reach.letter, iterate(algebra, &recursion, component, &(&horizon + -reach.schedule.lead))?);
        }
        for ((member, _), lag) in moving.into_iter().zip(lags) {
            let slot = algebra.alphabet.slot_at(&horizon + -lag);
            by.insert(member, at_slot(algebra, member, slot).and_then(|moved| algebra.letter(moved))?);
        }
        Ok(Sequence { term: substitute(algebra, form, &mut by)?, horizon, time, origin: None })
    }

    /// The sequence of a `Meaning::Mean`.
    fn of_letter(integrator: &'a mut Integrator<'b>, letter: Letter) -> Exact<(Self, Sequence)> {
        let algebra = &mut *integrator.algebra;
        let (term, over, time) = match algebra.alphabet.meaning(letter).clone() {
            Meaning::Mean { moment, time } => (moment.term.clone(), moment.over.clone(), time),
            _ => {
                let term = algebra.letter(letter)?;
                let (terms, mut moments) =
                    (reaches(algebra, &term, |part| part == letter)?, Self::new(integrator, Vec::new()));
                return moments.sequence(&term, &terms, None).map(|sequence| (moments, sequence));
            }
        };
        let mut moments = Self { is_thorough: false, ..Self::new(integrator, over) };
        moments.last_named(&term)?;
        let horizon = moments.random_terms(&term)?.swap_remove(0).last;
        Ok((moments, Sequence { term, horizon, time, origin: None }))
    }

    /// An upright `Meaning::Mean` in the means a step before it, or at a literal time its value.
    pub fn stepped_back(integrator: &'a mut Integrator<'b>, letter: Letter) -> Exact<Form> {
        let (mut moments, Sequence { term, horizon, time, .. }) = Self::of_letter(integrator, letter)?;
        let (mut scalar, mut at) = (moments.integrator.algebra.close(&term)?, time);
        if at.as_literal().is_none() {
            at = &at + -1;
            moments.integrator.algebra.ensure(&Condition::at_least(&at, &Size::one()).into())?;
            scalar = moments.next(&scalar, &horizon)?;
        }
        let time = moments.time();
        let earlier = reindexed(moments.integrator.algebra, &scalar.into(), &[(time, at)])?;
        let mean = moments.of_scalar(&earlier.scalar())?;
        moments.integrator.algebra.open(mean, term.shape())
    }

    /// The limit of an upright `Meaning::Mean`, or of a term in which no step draws, closed by the hole.
    pub fn stationary(integrator: &'a mut Integrator<'b>, letter: Letter) -> Exact<Option<Stationary>> {
        let (mut moments, sequence) = Self::of_letter(integrator, letter)?;
        moments
            .recurrence(&sequence, Coefficients::Constant)?
            .map_or(Ok(None), |recurrence| recurrence.stationary(moments.integrator.algebra))
    }

    fn is_state(&self, atom: Atom) -> bool {
        let alphabet = self.alphabet();
        alphabet
            .mentions(alphabet.word(atom), |part| is_current(alphabet, part) || is_averaged(alphabet, &self.over, part))
    }

    /// Whether it changes from step to step, other than as an exponential.
    fn is_stepped(&self, atom: Atom) -> bool {
        self.alphabet().varies(&Fraction::atom(atom).into(), self.time())
            && as_exponential(self.integrator.algebra, atom).is_none()
    }

    /// The time and its exponentials are sequences like any other.
    fn is_clock(&self, atom: Atom) -> bool {
        let is_exponential = |(base, dim): (Form, DimId)| dim == self.time() && !self.alphabet().varies(&base, dim);
        self.alphabet().dim(atom) == Some(self.time())
            || as_exponential(self.integrator.algebra, atom).is_some_and(is_exponential)
    }

    /// The mean of a scalar at the next time, given all up to this one.
    fn next(&mut self, scalar: &Fraction, horizon: &Size) -> Exact<Fraction> {
        let time = self.time();
        let later = advanced(self.integrator.algebra, &scalar.clone().into(), time)?.scalar();
        given_past(self.integrator, &later, horizon, &self.stepped, |algebra, letter| {
            is_current(&algebra.alphabet, letter)
        })
    }

    fn transition(&mut self, monomial: &Monomial, horizon: &Size) -> Exact<Fraction> {
        let ((state, clock), time) = (monomial.split(|atom| self.is_state(atom)), self.time());
        let key = (state, horizon.clone());
        if !self.transitions.contains_key(&key) {
            let next = self.next(&key.0.clone().into(), horizon)?;
            self.transitions.insert(key.clone(), next);
        }
        let clock = advanced(self.integrator.algebra, &Fraction::from(clock).into(), time)?;
        self.integrator.algebra.product(&self.transitions[&key], &clock.scalar())
    }

    fn at_start(&mut self, form: &Form, origin: &Option<Size>) -> Exact<Form> {
        let time = self.time();
        let first = reindexed(self.integrator.algebra, form, &[(time, origin.clone().unwrap_or_else(Size::one))])?;
        if origin.is_some() { Ok(first) } else { self.directly(&first) }
    }

    /// Nothing unless the moments close.
    fn recurrence(&mut self, sequence: &Sequence, coefficients: Coefficients) -> Exact<Option<Recurrence>> {
        let (Sequence { term, horizon, origin, .. }, is_constant) = (sequence, coefficients == Coefficients::Constant);
        let closed = self.integrator.algebra.close(term)?;
        let Some((first, _)) = closed.as_term().filter(|term| term.1 == 1.into()) else { return Ok(None) };
        let length = |alphabet: &Alphabet, monomial: &Monomial| {
            monomial
                .powers()
                .iter()
                .map(|&(atom, exponent)| alphabet.word(atom).len().max(1) * exponent.unsigned_abs() as usize)
                .sum::<usize>()
        };
        let longest = 2 * length(self.alphabet(), first) + MOST_GROWTH;
        let (mut monomials, mut rows, mut steps) =
            (IndexSet::<_, FxBuildHasher>::from_iter([first.clone()]), Vec::new(), Vec::new());
        while let Some(monomial) = monomials.get_index(rows.len()).cloned() {
            let (next, mut row) = (self.transition(&monomial, horizon)?, Vec::new());
            let is_moving = |atom| self.is_state(atom) || (is_constant && self.is_clock(atom));
            for (monomial, rest) in next.numerator().grouped(is_moving) {
                let coefficient = next.with_numerator(rest, &self.integrator.algebra.budget)?;
                let is_quotient =
                    monomial.powers().iter().any(|&(atom, exponent)| exponent < 0 && self.is_stepped(atom));
                if is_quotient
                    || coefficient.atoms().into_iter().any(is_moving)
                    || (is_constant && self.alphabet().varies(&coefficient.clone().into(), self.time()))
                    || length(self.alphabet(), &monomial) > longest
                    || monomials.len() > MOST_MOMENTS
                {
                    return Ok(None);
                }
                row.push((monomials.insert_full(monomial).0, coefficient));
            }
            rows.push(row);
            steps.push(next);
        }
        let monomials = monomials.into_iter().map(Fraction::from).collect_vec();
        let starts: Vec<_> = monomials
            .iter()
            .map(|monomial| self.at_start(&monomial.clone().into(), origin).map(|start| start.scalar()))
            .try_collect()?;
        if origin.is_none() {
            self.integrator.record(|| Event::Recurrence { moments: monomials, steps, starts: starts.clone() });
        }
        Ok(Some(Recurrence { rows, starts }))
    }

    fn solved(&mut self, sequence: &Sequence) -> Exact<Option<Form>> {
        let shape = sequence.term.shape();
        let steps = &sequence.time - &sequence.origin.clone().unwrap_or_else(Size::one);
        let value = if let Some(recurrence) = self.recurrence(sequence, Coefficients::Constant)? {
            let solution = self.integrator.algebra.attempt(SOLVING_STEPS, |algebra| {
                match recurrence.solution(algebra, &steps) {
                    Err(stop @ Stop::Exhausted(_)) => Err(stop),
                    solution => Ok(solution),
                }
            })?;
            solution.transpose()?.flatten()
        } else if !shape.is_scalar()
            && let Some(power) = self.as_power(sequence, &steps)?
        {
            return Ok(Some(power));
        } else if sequence.origin.is_none()
            && let Some(recurrence) = self.recurrence(sequence, Coefficients::Varying)?
        {
            varying::solution(self.integrator.algebra, &recurrence, &sequence.time)?
        } else {
            None
        };
        value.map(|value| self.integrator.algebra.open(value, shape)).transpose()
    }

    /// The closed form, if a step multiplies the moment by fixed matrices and adds one.
    fn as_power(&mut self, Sequence { term, horizon, origin, .. }: &Sequence, steps: &Size) -> Exact<Option<Form>> {
        let algebra = &mut *self.integrator.algebra;
        let Err(kind) = algebra.function_of(term, |_, _| Meaning::Auxiliary(0))? else { return Ok(None) };
        let (unknown, closed) = (algebra.auxiliary(term.shape().clone(), kind)?, algebra.close(term)?);
        let (next, mut terms, over) = (self.next(&closed, horizon)?, Vec::new(), self.over.clone());
        for (monomial, rest) in next.numerator().grouped(|atom| self.is_state(atom)) {
            let algebra = &mut *self.integrator.algebra;
            let mut part = next.with_numerator(rest, &algebra.budget)?;
            if !monomial.is_one() {
                let is_state = |alphabet: &Alphabet, letter| {
                    is_averaged(alphabet, &over, letter)
                        || alphabet.mentions(&[letter], |part| is_current(alphabet, part))
                };
                let Some(context) = Context::of(algebra, &monomial, is_state, true)? else { return Ok(None) };
                let Some(orientation) = algebra.orientation_of(&context.core, term)? else { return Ok(None) };
                let value = algebra
                    .letter(algebra.alphabet.oriented(unknown, orientation))
                    .and_then(|value| context.filled(algebra, &value))?;
                part = algebra.product(&part, &value)?;
            }
            terms.push(part);
        }
        let update = Fraction::sum(terms, &self.integrator.algebra.budget)?;
        if update.atoms().into_iter().any(|atom| self.is_state(atom))
            || self.alphabet().varies(&update.clone().into(), self.time())
        {
            return Ok(None);
        }
        let (start, update) = (self.at_start(term, origin)?, self.integrator.algebra.open(update, term.shape())?);
        let solution = two_sided(self.integrator.algebra, &update, unknown, &start, steps)?;
        if solution.is_some() && origin.is_none() {
            let starts = vec![self.integrator.algebra.close(&start)?];
            self.integrator.record(|| Event::Recurrence { moments: vec![closed], steps: vec![next], starts });
        }
        Ok(solution)
    }
}
