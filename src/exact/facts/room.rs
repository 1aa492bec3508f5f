//! Whether some values make several scalars positive together, at every dimension.

use itertools::Itertools;

use super::sign::{Signed, Signs};
use super::{Genericity, Quantifier, Sign};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::form::{Form, Letter};
use crate::model::Property;

/// Elimination multiplies the goals.
const MOST_GOALS: usize = 64;

/// True only if that is so for all values of the symbols that cannot be chosen.
pub fn has_room(genericity: &Genericity, mut goals: Vec<Polynomial>) -> Exact<bool> {
    let logic = genericity.logic;
    let forms = goals.iter().map(|goal| Form::from(Fraction::from(goal.clone())));
    let letters = forms.flat_map(|form| logic.alphabet.letters_of(&form)).unique().collect_vec();
    let is_chosen = |&letter: &Letter| {
        logic.laws.of(logic.alphabet, letter).is_none() && (genericity.wanted)(letter) == Quantifier::Some
    };
    let mut scalable = genericity.scalable(&letters)?.into_iter().filter(is_chosen).collect_vec();
    let atoms = goals.iter().flat_map(Polynomial::atoms).unique().collect_vec();
    for &atom in &atoms {
        if let Some(letter) = logic.alphabet.scalar_letter(atom).filter(|letter| scalable.contains(letter))
            && logic.is_real_atom(atom)
            && let Some(rest) = eliminated(genericity, &goals, atom)?
        {
            goals = rest;
            scalable.retain(|&other| other != letter);
        }
    }
    // Each letter that is left becomes a large or a small multiple of a cut-off identity, where its traces are positive.
    let mut positive = Vec::new();
    for atom in atoms.into_iter().filter(|&atom| !logic.alphabet.word(atom).is_empty()) {
        let word = logic.alphabet.word(atom);
        let can_be =
            word.iter().all(|letter| scalable.contains(&letter.upright())) && genericity.can_be_identities(word)?;
        positive.extend(can_be.then_some(atom));
    }
    let is_positive = |goal: &Polynomial| {
        goal.grouped(|atom| positive.contains(&atom))
            .into_iter()
            .map(|group| logic.sign(&group.1.into()) == Sign::Positive)
            .collect_vec()
    };
    let is_alone = goals.len() == 1;
    for letter in scalable {
        let signs: &[i64] = if matches!(logic.alphabet.property(letter), Property::Positive | Property::Semidefinite) {
            &[1]
        } else {
            &[1, -1]
        };
        let mut choices = signs.iter().cartesian_product([1, -1]).map(|(&sign, direction)| {
            let degree = |monomial: &Monomial| logic.alphabet.degree(monomial, letter);
            let extreme = |goal: &Polynomial| {
                let terms = goal.terms().iter().max_set_by_key(|term| direction * degree(&term.0)).into_iter();
                terms
                    .map(|(monomial, value)| {
                        (monomial.clone(), value * sign.pow(degree(monomial).unsigned_abs() as u32 % 2))
                    })
                    .collect()
            };
            goals.iter().map(extreme).collect::<Vec<Polynomial>>()
        });
        if let Some(parts) = choices.find(|parts| parts.iter().all(|part| is_positive(part).contains(&true))) {
            goals = parts;
        }
    }
    goals.retain(|goal| goal.is_zero() || is_positive(goal).contains(&false));
    // Terms of both signs may be left in one goal. Its traces are then worked out.
    match &goals[..] {
        [goal] if is_alone => {
            Ok(genericity.at_identities(goal)?.into_iter().any(|value| logic.sign(&value.into()) == Sign::Positive))
        }
        goals => Ok(goals.is_empty()),
    }
}

/// Fourier–Motzkin, for a scalar in which each goal is linear: each of its lower bounds must be below each upper one.
fn eliminated(genericity: &Genericity, goals: &[Polynomial], atom: Atom) -> Exact<Option<Vec<Polynomial>>> {
    let (signs, budget) = (Signs(genericity.logic), genericity.logic.budget);
    let itself = Some(Polynomial::atom(atom)).filter(|itself| signs.termwise(itself) >= Sign::NonNegative);
    let (mut rest, mut sides) = (Vec::new(), [Vec::new(), Vec::new()]);
    for goal in goals.iter().chain(&itself) {
        let (slope, offset) = match &goal.coefficients(atom)[..] {
            [] | [(0, _)] => {
                rest.push(goal.clone());
                continue;
            }
            [(1, slope)] => (slope.clone(), Polynomial::default()),
            [(1, slope), (0, offset)] => (slope.clone(), offset.clone()),
            _ => return Ok(None),
        };
        let Signed { sign: Sign::Positive, negative } = signs.of_sum(&slope) else { return Ok(None) };
        sides[usize::from(negative)].push((if negative { slope.negated() } else { slope }, offset));
    }
    for (lower, upper) in sides[0].iter().cartesian_product(&sides[1]) {
        rest.push(lower.1.times(&upper.0, budget)?.plus(&upper.1.times(&lower.0, budget)?));
    }
    Ok(Some(rest).filter(|rest| rest.len() <= MOST_GOALS))
}
