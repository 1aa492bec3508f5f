//! Expectations. Each averaged symbol is written in independent white matrices, those under an
//! inverse are taken apart until the integrand is a polynomial, and they are integrated one by one.

mod changes;
mod chi_square;
mod cochran;
mod combination;
mod cumulants;
mod degrees;
mod entries;
mod family;
mod functions;
mod haar;
mod hierarchy;
mod journal;
mod kinks;
mod open_moments;
mod order;
mod polar;
mod poles;
mod quadratic;
mod radial;
mod regularity;
mod scales;
mod sums;
mod tails;
mod tilt;
mod totals;
mod update;
mod variables;
mod whiten;
mod wishart;

use itertools::Itertools;

pub(super) use cumulants::from_moments;
pub(super) use hierarchy::{has_heavy_tails, last_children, parents};
pub use journal::{Event, PartitionSum};
pub(super) use open_moments::{EVERY_ORDER, note_open_moments};
pub(super) use regularity::holds_almost_surely;
pub(super) use tails::{majorant, steep_letters, unknown_existence};

use journal::Mark;
use variables::is_averaged;

use super::diagram::{Ensemble, integrate};
use super::facts::Predicate;
use super::form::{Form, Letter, Meaning, Slot};
use super::law::Distribution;
use super::normal::{Algebra, replace};
use super::stop::MAY_DIVERGE;
use super::{Exact, Requirement, Role, Stop};
use crate::algebra::{Fraction, Monomial};
use crate::domain::{Condition, Size};
use crate::model::SymbolId;

/// A random symbol or family, or with a slot one member.
pub type Target = (SymbolId, Option<Slot>);

/// A law with no mean and identity covariance. They are integrated in this order: a Haar matrix
/// must go before the Wishart matrix whose roots it joins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum White {
    Gaussian,
    Goe,
    Haar,
    Wishart {
        degrees: Size,
    },
    /// Independent entries of any law, or a permutation.
    Entrywise,
}

/// One of several independent letters to integrate.
#[derive(Clone, Debug)]
pub struct Variable {
    pub letter: Letter,
    pub law: White,
}

struct Planned {
    variable: Variable,
    /// Its inverse moments are of too high an order for its size.
    may_diverge: bool,
}

pub struct Integrator<'a> {
    pub algebra: &'a mut Algebra,
    /// What the results rest on.
    pub requirements: Vec<Requirement>,
    /// The orders up to which moments that a law leaves open are taken to be finite.
    pub finite: Vec<(SymbolId, usize)>,
    /// Whether only a part of the integrand is at hand. If its mean is infinite, that of the whole need not be.
    pub is_part: bool,
    /// Whether the whole integrand is not negative, so that it may be averaged in stages with no check.
    is_dominating: bool,
    journal: Option<&'a mut Vec<Event>>,
    /// The symbols whose letters stand for their deviation from the mean.
    centred: Vec<SymbolId>,
    bases: Vec<cochran::Basis>,
    /// The bytes of the integrands that wait for the mean of a part.
    held: usize,
}

impl<'a> Integrator<'a> {
    pub fn new(algebra: &'a mut Algebra, journal: Option<&'a mut Vec<Event>>) -> Self {
        Self {
            algebra,
            requirements: Vec::new(),
            finite: Vec::new(),
            is_part: false,
            is_dominating: false,
            journal,
            centred: Vec::new(),
            bases: Vec::new(),
            held: 0,
        }
    }

    pub fn expect(&mut self, form: &Form, over: &[Target]) -> Exact<Form> {
        // Opening a sum makes a few copies of the integrand.
        let bytes = 4 * form.terms.values().map(|coefficient| coefficient.numerator().bytes()).sum::<usize>();
        self.algebra.budget.admit(self.held + bytes)?;
        self.held += bytes;
        let before = std::mem::replace(&mut self.algebra.keeps_random_sums, true);
        let mean = self.term_by_term(form, over);
        self.algebra.keeps_random_sums = before;
        self.held -= bytes;
        mean
    }

    /// A sum over an index is opened, and its term is averaged.
    fn term_by_term(&mut self, form: &Form, over: &[Target]) -> Exact<Form> {
        let flat = functions::with_entries_joined(self.algebra, form)?;
        let (form, alphabet) = (flat.as_ref().unwrap_or(form), &self.algebra.alphabet);
        let averaged = |letter| is_averaged(alphabet, letter, over);
        let is_hidden = |part| {
            matches!(alphabet.meaning(part), Meaning::Iterate { .. } | Meaning::Mean { .. })
                && alphabet.mentions(&[part], averaged)
        };
        if alphabet.has_counters() && alphabet.parts_of(form).into_iter().any(is_hidden) {
            return Err(Stop::unsupported("the mean of this recursion has no closed form"));
        }
        if let Some(parts) = sums::parted(self.algebra, form, |alphabet, letter| is_averaged(alphabet, letter, over))? {
            let mut mean = |part| self.as_part(true, |integrator| integrator.expect(part, over));
            let term = crate::stack::maybe_grow(1 << 17, 1 << 22, || mean(&parts.sum.body));
            let term = if parts.rest.is_zero() { term? } else { term.map_err(Stop::of_one_term)? };
            let rest = mean(&parts.rest).map_err(Stop::of_one_term)?;
            return parts.joined(self.algebra, &term, rest);
        }
        let start = self.mark();
        match hierarchy::by_stages(self, form, over) {
            Err(stop @ Stop::Unsupported(_)) => self.part_by_part(form, over, start)?.ok_or(stop),
            mean => mean,
        }
    }

    /// Terms that have different inverses or functions may each need a change of variables of their own.
    fn part_by_part(&mut self, form: &Form, over: &[Target], start: Mark) -> Exact<Option<Form>> {
        let (scalar, alphabet) = (self.algebra.close(form)?, &self.algebra.alphabet);
        let is_compound =
            |letter: &Letter| alphabet.parts(*letter)[1..].iter().any(|&part| is_averaged(alphabet, part, over));
        let compounds = |monomial: &Monomial| {
            let letters = monomial.powers().iter().flat_map(|power| alphabet.word(power.0));
            letters.map(|letter| letter.upright()).filter(is_compound).sorted().dedup().collect_vec()
        };
        let parts = scalar.numerator().terms().iter().cloned().into_group_map_by(|term| compounds(&term.0));
        if parts.len() < 2 {
            return Ok(None);
        }
        self.go_back(start);
        let mut means = Vec::new();
        for (_, terms) in parts.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let part = scalar.with_numerator(terms.into_iter().collect(), &self.algebra.budget)?;
            let part = self.algebra.open(part, form.shape())?;
            means.push(
                self.as_part(true, |integrator| hierarchy::by_stages(integrator, &part, over))
                    .map_err(Stop::of_one_term)?,
            );
        }
        self.algebra.add(form.shape(), means).map(Some)
    }

    /// Under this condition an inverse moment exists.
    fn require_for_moments(&mut self, room: Condition) {
        self.requirements.push(Requirement { predicate: room.into(), role: Role::Sufficient, reason: MAY_DIVERGE });
    }

    /// Where this fails, the calculation would be another.
    fn require(&mut self, predicate: Predicate) {
        let reason = "the mean has no closed form at these dimensions";
        self.requirements.push(Requirement { predicate, role: Role::Valid, reason });
    }

    /// With `is_part`, the work averages something that the rest of the integrand may cancel.
    fn as_part<T>(&mut self, is_part: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.is_part;
        self.is_part |= is_part;
        let result = work(self);
        self.is_part = before;
        result
    }

    /// The mean over letters that are independent, but for those of one frame, and over the variables for sums of families.
    fn over_letters(&mut self, form: &Form, letters: &[Letter], totals: &[Variable]) -> Exact<Form> {
        if letters.is_empty() && totals.is_empty() {
            return Ok(form.clone());
        }
        // Indices are averaged apart from all else.
        if let Some((&first, rest)) = letters.split_first()
            && let Some(Distribution::Index { weights }) = self.law(first)?
        {
            return entries::over_index(self, form, first, weights)
                .and_then(|mean| self.over_letters(&mean, rest, totals));
        }
        let (form, variables) = whiten::whitened(self, form, letters)?;
        let mean = self.over_white(form, [&variables, totals].concat())?;
        if self.bases.is_empty() {
            return Ok(mean);
        }
        let scalar = self.algebra.close(&mean).and_then(|scalar| cochran::without_bases(self, scalar))?;
        self.algebra.open(scalar, mean.shape())
    }

    fn over_white(&mut self, form: Form, mut variables: Vec<Variable>) -> Exact<Form> {
        if let Some(mean) = functions::by_rules(self, &form, &variables, &[tilt::tilted, kinks::kinked])? {
            return Ok(mean);
        }
        let form = order::without_orders(self, form, &mut variables)?;
        let form = changes::made_polynomial(self, form, &mut variables)?;
        if !changes::is_polynomial(self.algebra, &form, &variables) {
            return functions::by_rules(self, &form, &variables, &[scales::scaled])?
                .ok_or_else(|| functions::no_rule(self.algebra, &form, &variables));
        }
        let scalar = self.algebra.close(&form)?;
        let (mut entrywise, mut cumulants) = (Vec::new(), Default::default());
        for variable in variables.iter().filter(|variable| variable.law == White::Entrywise) {
            entrywise.push((variable.letter, entries::weights(self, &scalar, variable, &mut cumulants)?));
        }
        let mut plan = self.plan(&scalar, variables)?;
        let mut scalar = self.without_radii(scalar, &plan)?;
        let is_matrix =
            |letter| !self.algebra.alphabet.cols(letter).is_one() && !self.algebra.alphabet.rows(letter).is_one();
        plan.sort_by_key(|step| (step.may_diverge, step.variable.law.clone(), is_matrix(step.variable.letter)));
        for Planned { variable: Variable { letter, law }, may_diverge } in plan {
            scalar = match law {
                White::Gaussian => self.integrate(&scalar, letter, Ensemble::Gaussian)?,
                White::Goe => self.integrate(&scalar, letter, Ensemble::Goe)?,
                White::Haar => haar::over_haar(self, &scalar, letter)?,
                White::Wishart { degrees } if may_diverge => {
                    let scalar = cochran::without_bases(self, scalar)?;
                    let stop = wishart::divergence(self, &scalar, letter, &degrees, form.shape())?;
                    // What is left to average may be zero almost surely.
                    return Err(if entrywise.is_empty() { stop } else { stop.of_one_term() });
                }
                White::Wishart { degrees } => wishart::over_wishart(self, &scalar, letter, &degrees)?,
                White::Entrywise => continue,
            };
        }
        if !entrywise.is_empty() {
            scalar = entries::over_entries(self, &scalar, entrywise, cumulants)?;
        }
        self.algebra.open(scalar, form.shape())
    }

    /// Existence is settled for the whole integrand before any part of it is averaged away.
    fn plan(&mut self, scalar: &Fraction, variables: Vec<Variable>) -> Exact<Vec<Planned>> {
        let mut plan = Vec::new();
        for variable in variables {
            let room = wishart::integrability(self, scalar, &variable)?;
            let length = radial::integrability(self.algebra, scalar, &variable)?;
            if length.as_ref().is_some_and(Condition::is_false) {
                return Err(Stop::MayNotExist(MAY_DIVERGE));
            }
            plan.push(Planned { variable, may_diverge: room.as_ref().is_some_and(Condition::is_false) });
            room.into_iter().chain(length).for_each(|room| self.require_for_moments(room));
        }
        Ok(plan)
    }

    /// Averages over each norm that is divided by. A divergence can be shown only if it is the one trouble.
    fn without_radii(&mut self, mut scalar: Fraction, plan: &[Planned]) -> Exact<Fraction> {
        let troubles = plan.iter().filter(|step| step.may_diverge).count();
        for step in plan {
            match radial::without_radius(self, &scalar, &step.variable) {
                Err(Stop::DivisionByZero) => return Err(Stop::MayNotExist(MAY_DIVERGE)),
                Ok(Some(_)) if troubles > 0 => return Err(Stop::MayNotExist(MAY_DIVERGE)),
                without => scalar = without?.unwrap_or(scalar),
            }
        }
        if troubles > 1 { Err(Stop::MayNotExist(MAY_DIVERGE)) } else { Ok(scalar) }
    }

    fn integrate(&mut self, scalar: &Fraction, letter: Letter, ensemble: Ensemble) -> Exact<Fraction> {
        let mean = integrate(self.algebra, scalar, letter, &ensemble)?;
        self.record(|| Event::Integral { letter, ensemble, integrand: scalar.clone(), mean: mean.clone() });
        Ok(mean)
    }

    fn change(&mut self, form: &Form, letter: Letter, value: Form) -> Exact<Form> {
        self.record(|| Event::Change { letter, value: value.clone() });
        replace(self.algebra, form, letter, value)
    }
}

fn no_rational_form() -> Stop {
    Stop::unsupported(
        "the mean has no rational closed form in the class that is decided: a random matrix stands under an \
         inverse, a root or a division other than as a central Gram or Wishart matrix",
    )
}
