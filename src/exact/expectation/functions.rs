//! Means of functions of white variables. The terms are averaged apart, by the functions that they have.

use super::variables::{is_variable, mentions};
use super::{Integrator, Variable, no_rational_form, sums};
use crate::algebra::{Fraction, Monomial};
use crate::diagram::{Ensemble, integrate};
use crate::form::{Form, Letter, Meaning};
use crate::normal::{Algebra, flattened};
use crate::{Exact, Stop};

/// A product of roots, powers and functions of the variables, times what has none of those.
pub(super) struct Term {
    pub functions: Monomial,
    pub rest: Fraction,
}

/// The mean of a term over all the variables, if the rule applies.
pub(super) type Rule = fn(&mut Integrator, &Term, &[Variable]) -> Exact<Option<Fraction>>;

impl<'a> Integrator<'a> {
    /// The scalar may have the hole, which is then one more fixed letter.
    pub(super) fn of_scalar(&mut self, scalar: Fraction, variables: &[Variable]) -> Exact<Fraction> {
        self.algebra.budget.check()?;
        let form = self.algebra.opened(scalar)?;
        let mean = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.over_white(form, variables.to_vec()))?;
        self.algebra.close(&mean)
    }
}

/// Nothing if no rule applies to any term.
pub(super) fn by_rules(
    integrator: &mut Integrator,
    form: &Form,
    variables: &[Variable],
    rules: &[Rule],
) -> Exact<Option<Form>> {
    let alphabet = &integrator.algebra.alphabet;
    if !alphabet.letters().any(|letter| is_function(integrator.algebra, letter, variables)) {
        return Ok(None);
    }
    // The mean of an outer layer leaves the sums of an inner one.
    let flat = with_entries_joined(integrator.algebra, form)?;
    let form = flat.as_ref().unwrap_or(form);
    if let Some(parts) = sums::parted(integrator.algebra, form, |_, letter| is_variable(letter, variables))? {
        let mut mean = |part: &Form| {
            integrator
                .as_part(true, |integrator| integrator.over_white(part.clone(), variables.to_vec()))
                .map_err(Stop::of_one_term)
        };
        let (term, rest) = (mean(&parts.sum.body)?, mean(&parts.rest)?);
        return parts.joined(integrator.algebra, &term, rest).map(Some);
    }
    let scalar = integrator.algebra.close(form)?;
    let terms = terms(integrator.algebra, &scalar, variables)?;
    let is_part = terms.len() > 1;
    let of_part = |stop: Stop| if is_part { stop.of_one_term() } else { stop };
    let mut means = Vec::new();
    for term in &terms {
        let rules = rules.iter().filter(|_| !term.functions.is_one());
        let mut found = rules.map(|rule| integrator.as_part(is_part, |integrator| rule(integrator, term, variables)));
        means.push(found.find_map(Result::transpose).transpose().map_err(of_part)?);
    }
    if means.iter().all(Option::is_none) {
        return Ok(None);
    }
    for (term, mean) in terms.iter().zip(&mut means).filter(|pair| pair.1.is_none()) {
        let whole = integrator.algebra.product(&term.functions.clone().into(), &term.rest)?;
        *mean =
            Some(integrator.as_part(is_part, |integrator| integrator.of_scalar(whole, variables)).map_err(of_part)?);
    }
    let mean = integrator.algebra.total(means.into_iter().flatten())?;
    integrator.algebra.open(mean, form.shape()).map(Some)
}

/// Where functions act entry by entry, with those of one entry brought together. Else nothing.
pub(super) fn with_entries_joined(algebra: &mut Algebra, form: &Form) -> Exact<Option<Form>> {
    let alphabet = &algebra.alphabet;
    let is_function = |part| matches!(alphabet.meaning(part), Meaning::Function(..) | Meaning::Root(_));
    let is_mapped = |letter: Letter| {
        matches!(alphabet.meaning(letter), Meaning::Sum { .. })
            && alphabet.mentions(&[letter], |part| is_function(part) && alphabet.rows(part).is_one())
    };
    let is_needed = alphabet.letters().any(is_mapped) && alphabet.letters_of(form).into_iter().any(is_mapped);
    is_needed.then(|| flattened(algebra, form)).transpose()
}

/// Why a form that is no polynomial has no mean here.
pub(super) fn no_rule(algebra: &Algebra, form: &Form, variables: &[Variable]) -> Stop {
    let alphabet = &algebra.alphabet;
    let random = alphabet.parts_of(form).into_iter().filter(|&part| mentions(algebra, &[part], variables));
    let reason = |part| match alphabet.meaning(part) {
        Meaning::Function(..) => Some("the mean of this function of a random variable has no closed form"),
        meaning => meaning
            .is_sequence()
            .then_some("the mean has no closed form: one random matrix is used at each of the steps"),
    };
    random.filter_map(reason).next().map_or_else(no_rational_form, Stop::unsupported)
}

pub(super) fn terms(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> Exact<Vec<Term>> {
    let alphabet = &algebra.alphabet;
    let groups = scalar
        .numerator()
        .grouped(|atom| alphabet.scalar_letter(atom).is_some_and(|letter| is_function(algebra, letter, variables)));
    let term = |(functions, rest)| Ok(Term { functions, rest: scalar.with_numerator(rest, &algebra.budget)? });
    groups.into_iter().map(term).collect()
}

fn is_function(algebra: &Algebra, letter: Letter, variables: &[Variable]) -> bool {
    let alphabet = &algebra.alphabet;
    matches!(alphabet.meaning(letter), Meaning::Function(..) | Meaning::Root(_) | Meaning::Power { .. })
        && alphabet.rows(letter).is_one()
        && mentions(algebra, &[letter], variables)
}

/// The mean of a polynomial in normal variables.
pub(super) fn gaussian_mean(algebra: &mut Algebra, form: &Form, variables: &[Variable]) -> Exact<Form> {
    let closed = algebra.close(form)?;
    let mean = variables
        .iter()
        .try_fold(closed, |scalar, variable| integrate(algebra, &scalar, variable.letter, &Ensemble::Gaussian))?;
    algebra.open(mean, form.shape())
}
