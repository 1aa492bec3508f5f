//! The sign of a polynomial from bounds: it is written as a sum of their multiples and of terms of evident sign.

use itertools::Itertools;
use num_traits::Signed as _;

use super::Sign;
use super::sign::{Signed, Signs};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::model::Property;

const MOST_MULTIPLES: usize = 4;
/// An attempt counts as often as its goal has terms.
const MOST_ATTEMPTS: usize = 600;
const LONGEST_GOAL: usize = 40;

pub(super) fn sign_from_bounds(signs: Signs, goal: &Polynomial) -> Sign {
    let (alphabet, facts) = (signs.0.alphabet, signs.0.facts);
    // Only a bound that shares a symbol with the goal, or with such a bound, can help; or one on dimensions alone.
    let is_dim = |atom| alphabet.dim(atom).is_some();
    let (mut atoms, mut unused, mut bounds) = (goal.atoms(), facts.bounds.iter().collect_vec(), Vec::new());
    atoms.extend(goal.atoms().into_iter().filter_map(|atom| signs.0.base(atom)).flat_map(|base| base.atoms()));
    while let Some(at) = unused.iter().position(|bound| {
        let mut symbols = bound.0.powers().map(|power| power.0).filter(|&atom| !is_dim(atom)).peekable();
        symbols.peek().is_none() || symbols.any(|atom| atoms.contains(&atom))
    }) {
        atoms.extend(unused[at].0.atoms());
        bounds.push(unused.remove(at).clone());
    }
    for atom in atoms.iter().copied().unique().collect_vec() {
        bounds.extend(bound_on_power(signs, atom).map(|bound| (bound, Sign::NonNegative)));
        let word = alphabet.word(atom);
        // Projections and frames stretch nothing, so the trace of their product is at most any size it passes through.
        let is_contraction = word
            .iter()
            .all(|&letter| matches!(alphabet.property(letter), Property::Projection | Property::Orthonormal { .. }));
        let sizes = word
            .iter()
            .map(|&letter| alphabet.cols(letter))
            .filter(|size| is_contraction && signs.0.is_real_atom(atom) && !alphabet.is_dependent(size));
        for size in sizes.unique().map(|size| alphabet.size(size)) {
            let trace = Polynomial::atom(atom);
            bounds.extend([trace.negated(), trace].map(|trace| (size.numerator().plus(&trace), Sign::NonNegative)));
        }
    }
    if bounds.is_empty() || goal.terms().len() > LONGEST_GOAL {
        return Sign::Unknown;
    }
    let dims = atoms.iter().filter_map(|&atom| alphabet.dim(atom)).unique().collect_vec();
    let slacks = facts
        .range
        .conditions()
        .iter()
        .map(|condition| condition.slack().clone())
        .chain(dims.iter().map(|&dim| &Size::dim(dim) + -1));
    let linear = slacks.filter(|slack| !alphabet.is_dependent(slack) && slack.dims().any(|dim| dims.contains(&dim)));
    bounds.extend(linear.map(|slack| (alphabet.size(&slack).numerator().clone(), Sign::NonNegative)));
    let mut search = Search { signs, bounds: &bounds, attempts: MOST_ATTEMPTS };
    let found = (1..=MOST_MULTIPLES).map(|multiples| search.sign(goal, multiples));
    found.take_while_inclusive(|&sign| sign != Sign::Positive).max().unwrap_or(Sign::Unknown)
}

/// A power is at least its base if that is at least 1, and at most that if it lies between 0 and 1.
fn bound_on_power(signs: Signs, atom: Atom) -> Option<Polynomial> {
    let (base, budget) = (signs.0.base(atom)?, signs.0.budget);
    let (excess, gap) =
        (base.minus(&Fraction::integer(1), budget).ok()?, Fraction::atom(atom).minus(&base, budget).ok()?);
    let below = gap.with_numerator(Polynomial::constant(1), budget).ok()?;
    match [below, excess.clone(), excess.negated(), base].map(|scalar| signs.of_scalar(&scalar) != Sign::Unknown) {
        [true, true, ..] => Some(gap.numerator().clone()),
        [true, _, true, true] => Some(gap.numerator().negated()),
        _ => None,
    }
}

struct Search<'a> {
    signs: Signs<'a>,
    bounds: &'a [(Polynomial, Sign)],
    attempts: usize,
}

impl Search<'_> {
    /// Cancels the first term that is not evidently positive against a term of some bound.
    fn sign(&mut self, goal: &Polynomial, multiples: usize) -> Sign {
        let (signs, mut best) = (self.signs, self.signs.termwise(goal));
        if signs.0.budget.spend(10 * goal.terms().len()).is_err() {
            return best;
        }
        let evidence = |term: &&(Monomial, _)| signs.termwise(&Polynomial::from_iter([(*term).clone()]));
        let is_open = multiples > 0 && best != Sign::Positive;
        let Some((monomial, value)) = is_open.then(|| goal.terms().iter().min_by_key(evidence)).flatten() else {
            return best;
        };
        for ((bound, strength), (other, weight)) in
            self.bounds.iter().flat_map(|bound| bound.0.terms().iter().map(move |term| (bound, term)))
        {
            // A bound that is longer than the goal brings in more terms than it can take out.
            if self.attempts == 0 || bound.terms().len() > goal.terms().len() + 2 {
                continue;
            }
            let multiplier = monomial.over(other);
            let divisor = multiplier.part(|atom| multiplier.exponent(atom) < 0);
            let Signed { sign, negative } = signs.of_monomial(&multiplier);
            let fits = sign != Sign::Unknown && negative == (value.is_negative() != weight.is_negative());
            if !fits || signs.of_monomial(&divisor).sign != Sign::Positive {
                continue;
            }
            self.attempts = self.attempts.saturating_sub(goal.terms().len());
            let multiple = bound.scaled(&multiplier, &(value * weight.signum()));
            let rest = goal.scaled(&Monomial::one(), &weight.abs()).plus(&multiple.negated());
            best = match self.sign(&rest, multiples - 1) {
                Sign::Unknown => best,
                of_rest => best.max(of_rest).max(sign.min(*strength)),
            };
            if best == Sign::Positive {
                break;
            }
        }
        best
    }
}
