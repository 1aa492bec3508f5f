//! Shows by induction that a form is zero for each value of a dimension.
//!
//! The form at the next value is reduced by the assumption that it is zero at this one. What is left is assumed too, and
//! so on. If that ends in zero, the forms together carry over to the next value, and it is enough that they start at zero.

use itertools::Itertools;

use super::{Alignment, aligned, as_progressions};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::{Condition, DimId, Shape, Size};
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::normal::{Algebra, advanced, reindexed, replace};
use crate::{Exact, zero};

const MOST_STATEMENTS: usize = 14;
const STEPS: i64 = 60_000_000;

/// Forms that are zero where the dimension is least, and that are zero at the next value if they are at one.
pub struct Induction {
    pub dim: DimId,
    pub least: Size,
    pub statements: Vec<Form>,
    /// Each at the next value.
    pub steps: Vec<Form>,
    /// The letters that these are written in.
    pub algebra: Algebra,
}

/// No hypothesis may name one of these dimensions, but for the linear ones.
pub fn by_induction(algebra: &Algebra, form: &Form, dims: &[DimId]) -> Exact<Option<Induction>> {
    for &dim in dims.iter().filter(|_| algebra.alphabet.has_counters()) {
        let others = dims.iter().copied().filter(|&other| other != dim).collect_vec();
        if let Some(proof) = algebra.clone().attempt(STEPS, |copy| in_dim(copy, form, dim, &others))?.flatten() {
            return Ok(Some(proof));
        }
    }
    Ok(None)
}

/// The value from which the range holds all others up to any of its points.
fn least(algebra: &Algebra, dim: DimId) -> Option<Size> {
    let range = &algebra.facts.range;
    let slacks = range.conditions().iter().map(Condition::slack).filter(|slack| slack.dims().contains(&dim));
    slacks.clone().all(Size::is_linear).then_some(())?;
    let bounds = slacks.clone().map(|slack| &Size::dim(dim) - slack).filter(|bound| !bound.dims().contains(&dim));
    [Size::literal(range.bounds(dim).0)].into_iter().chain(bounds).find(|least| {
        let at_least = slacks.clone().map(|slack| slack.with(dim, least)).chain([least + -1]);
        at_least.into_iter().all(|slack| range.implies(&Condition::non_negative(&slack)))
    })
}

fn in_dim(algebra: &mut Algebra, form: &Form, dim: DimId, others: &[DimId]) -> Exact<Option<Induction>> {
    let members = algebra.laws.members.clone();
    let form = as_progressions(algebra, form, |family| members[&family].dims().contains(&dim))?;
    let alphabet = &algebra.alphabet;
    let varying =
        alphabet.parts_of(&form).into_iter().filter(|&part| alphabet.dims_in(part).contains(&dim)).collect_vec();
    let is_partial = |&letter: &Letter| {
        matches!(
            alphabet.meaning(letter),
            Meaning::Inverse(_) | Meaning::Root(_) | Meaning::PseudoInverse { .. } | Meaning::Function(..)
        )
    };
    // A requirement holds at one value of the dimension, and need not at the others.
    let (facts, is_weaker) = algebra.facts.without(alphabet, dim);
    let is_fit =
        !(varying.is_empty() || alphabet.is_shaped_by(&form, dim) || is_weaker && varying.iter().any(is_partial));
    let Some(least) = least(algebra, dim).filter(|_| is_fit) else { return Ok(None) };
    let next = facts
        .range
        .conditions()
        .iter()
        .map(|condition| Condition::non_negative(&condition.slack().with(dim, &(&Size::dim(dim) + 1))));
    algebra.facts = facts.within(facts.range.and(next));
    let mut rest = aligned(algebra, &form)?;
    let mut alignment = Alignment::of(algebra, std::slice::from_ref(&rest));
    let (mut statements, mut steps, mut reductions) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        rest = zero::quickly_reduced(algebra, &rest)?;
        if rest.is_zero() || follows(algebra, &statements, &rest)? {
            break;
        } else if statements.len() == MOST_STATEMENTS {
            return Ok(None);
        }
        let statement = primitive(algebra, &rest, dim)?;
        if !starts_at_zero(algebra, &facts, &statement, dim, &least, others)? {
            return Ok(None);
        }
        reductions.extend(Reduction::of(algebra, &statement, dim)?);
        let step = advanced(algebra, &statement, dim).and_then(|later| alignment.lowered(algebra, &later))?;
        rest = reductions.iter().try_fold(step.clone(), |rest, reduction| reduction.applied(algebra, &rest, dim))?;
        statements.push(statement);
        steps.push(step);
    }
    Ok(Some(Induction { dim, least, statements, steps, algebra: algebra.clone() }))
}

/// Whether the form is zero once the statements about matrices are rules.
fn follows(algebra: &Algebra, statements: &[Form], form: &Form) -> Exact<bool> {
    if statements.iter().all(|statement| statement.shape().is_scalar()) {
        return Ok(false);
    }
    let algebra = &mut algebra.clone();
    for statement in statements.iter().filter(|statement| !statement.shape().is_scalar()) {
        algebra.refreshed(statement).and_then(|statement| algebra.relate_both_ways(&statement))?;
    }
    Ok(algebra.refreshed(form).and_then(|form| zero::quickly_reduced(algebra, &form))?.is_zero())
}

fn starts_at_zero(
    algebra: &Algebra,
    facts: &crate::facts::Facts,
    statement: &Form,
    dim: DimId,
    least: &Size,
    others: &[DimId],
) -> Exact<bool> {
    let algebra = &mut algebra.clone();
    algebra.facts = facts.clone();
    let first = reindexed(algebra, statement, &[(dim, least.clone())]).and_then(|first| aligned(algebra, &first))?;
    let first = zero::quickly_reduced(algebra, &first)?;
    Ok(first.is_zero() || zero::vanishes(algebra, &first)? || by_induction(algebra, &first, others)?.is_some())
}

/// An atom that is no part of a coefficient: it has the hole, or a letter that varies.
fn is_basic(alphabet: &Alphabet, atom: Atom, dim: DimId) -> bool {
    alphabet
        .word(atom)
        .iter()
        .any(|&letter| matches!(alphabet.meaning(letter), Meaning::Hole(_)) || alphabet.dims_in(letter).contains(&dim))
}

/// Without its denominator and the common factor of its coefficients. If that is zero, so is the form.
fn primitive(algebra: &mut Algebra, form: &Form, dim: DimId) -> Exact<Form> {
    let numerator = algebra.close(form)?.numerator().clone();
    let is_scalar = |atom| algebra.alphabet.around_hole(atom).is_none();
    let (content, number) = numerator.content();
    let lowest =
        content.part(|atom| is_scalar(atom) && (content.exponent(atom) < 0 || !is_basic(&algebra.alphabet, atom, dim)));
    let numerator = numerator.unscaled(&lowest, &number);
    let groups = numerator.grouped(|atom| is_basic(&algebra.alphabet, atom, dim)).into_iter().map(|group| group.1);
    let mut groups = groups.sorted_by_key(|group| group.terms().len());
    let mut common = groups.next().expect("the form is not zero").primitive();
    for group in groups {
        common = if common.terms().len() > 1 { common.gcd(&group.primitive(), &algebra.budget)? } else { common };
    }
    let divided =
        (common.terms().len() > 1).then(|| numerator.divided(&common, &algebra.budget)).transpose()?.flatten();
    algebra.open(divided.unwrap_or(numerator).into(), form.shape())
}

/// A use of the assumption that a form is zero. It divides only by what is not zero on a dense set, at every dimension.
enum Reduction {
    /// The form is solved for the term of a recursion, a mean, or the power of a matrix.
    Letter(Letter, Form),
    /// It is solved for one product of letters that vary: that, its coefficient, and the form closed by the hole.
    Product(Monomial, Polynomial, Polynomial, Shape),
}

impl Reduction {
    fn of(algebra: &mut Algebra, statement: &Form, dim: DimId) -> Exact<Option<Self>> {
        let closed = algebra.close(statement)?;
        let groups = closed.numerator().grouped(|atom| is_basic(&algebra.alphabet, atom, dim));
        let mut pivots = Vec::new();
        for (monomial, coefficient) in groups.into_iter().sorted_by_key(|group| group.1.terms().len()) {
            if algebra.logic().is_densely_regular(&Fraction::from(coefficient.clone()).into())? {
                pivots.push((monomial, coefficient));
            }
        }
        for (monomial, coefficient) in &pivots {
            let term = algebra.open(monomial.clone().into(), statement.shape())?;
            let Ok(letter) = algebra.alphabet.letters_of(&term).into_iter().exactly_one() else { continue };
            let meaning = algebra.alphabet.meaning(letter);
            if !(matches!(meaning, Meaning::Iterate { .. } | Meaning::Mean { .. })
                || matches!(meaning, Meaning::Power { base, .. } if !base.shape().is_scalar()))
                || algebra.letter(letter)? != term
            {
                continue;
            }
            let value = algebra
                .subtract(&term, &algebra.scale(statement, &algebra.reciprocal(&coefficient.clone().into())?)?)?;
            if !algebra.alphabet.parts_of(&value).contains(&letter) {
                return Ok(Some(Self::Letter(letter, value)));
            }
        }
        // The highest, so that the constant part stays out of it.
        let pivot = pivots.into_iter().min_by_key(|pivot| (pivot.0.is_one(), pivot.1.terms().len()));
        Ok(pivot.map(|(monomial, coefficient)| {
            Self::Product(monomial, coefficient, closed.numerator().clone(), statement.shape().clone())
        }))
    }

    fn applied(&self, algebra: &mut Algebra, form: &Form, dim: DimId) -> Exact<Form> {
        let (product, pivot, row, shape) = match self {
            Self::Letter(letter, value) => return replace(algebra, form, *letter, value.clone()),
            Self::Product(product, pivot, row, shape) => (product, pivot, row, shape),
        };
        let closed = algebra.close(form)?;
        let groups = closed.numerator().grouped(|atom| is_basic(&algebra.alphabet, atom, dim));
        let Some((_, coefficient)) = groups.into_iter().find(|group| group.0 == *product) else {
            return Ok(form.clone());
        };
        let multiple = algebra.product(
            &closed.with_numerator(coefficient, &algebra.budget)?,
            &algebra.reciprocal(&pivot.clone().into())?,
        )?;
        let rest = closed.minus(&algebra.product(&multiple, &row.clone().into())?, &algebra.budget)?;
        algebra.open(algebra.without_squares(rest)?, shape)
    }
}
