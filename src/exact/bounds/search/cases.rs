//! Chooses a scalar by whose sign to part a goal.

use itertools::Itertools;

use super::squares::linear_in;
use super::{Aim, Proof, Reduction, Search, WEAK};
use crate::algebra::{Fraction, Polynomial};
use crate::model::Function;
use crate::zero::signed_root;

const MOST_TRIED: usize = 4;
/// Variables are ordered only in a goal with no more atoms.
const MOST_ORDERED: usize = 4;

fn is_open(search: &mut Search, scalar: &Fraction) -> bool {
    scalar.as_rational().is_none() && search.signed(scalar, Aim::at_once(WEAK)).is_none()
}

fn by_any(search: &mut Search, goal: &Polynomial, scalars: Vec<Fraction>, most: usize, aim: Aim) -> Option<Proof> {
    let open = scalars.into_iter().unique().filter(|scalar| is_open(search, scalar)).take(most).collect_vec();
    open.into_iter()
        .find_map(|scalar| search.reduced(&Fraction::from(goal.clone()).into(), Reduction::Cases(scalar), aim))
}

/// By the argument of an absolute value or a sign. Any one will do, since all must go.
pub(super) fn by_moduli(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let algebra = &search.checker.algebra;
    let argument = |atom| match algebra.alphabet.function(atom) {
        Some((Function::Sign, argument)) => Some(argument.scalar()),
        _ => signed_root(algebra, &algebra.alphabet.radicand(atom)?.into()).ok()?.map(Fraction::from),
    };
    let scalar = goal.atoms().into_iter().find_map(argument)?;
    let whole = Fraction::from(goal.clone()).into();
    // Each case has one modulus less, so this needs no depth of its own.
    search.reduced(&whole, Reduction::Cases(scalar), Aim { depth: aim.depth + usize::from(aim.depth == 0), ..aim })
}

/// By what a root or a function is weighed against, by the least value of a dimension, or by the order of two variables.
pub(super) fn by_signs(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let (algebra, atoms, mut scalars) = (&search.checker.algebra, goal.atoms(), Vec::new());
    let alphabet = &algebra.alphabet;
    for &atom in &atoms {
        scalars.extend(match alphabet.function(atom) {
            Some((Function::Exp, argument)) => Some(argument.scalar()),
            Some((Function::Log, argument)) => search.minus(&argument.scalar(), &Fraction::integer(1)),
            _ => None,
        });
        let is_function = alphabet.radicand(atom).is_some() || alphabet.function(atom).is_some();
        scalars.extend(linear_in(goal, atom).filter(|_| is_function).into_iter().flatten());
    }
    for (dim, atom) in atoms.iter().filter_map(|&atom| Some((alphabet.dim(atom)?, atom))) {
        let least = algebra.facts.range.bounds(dim).0;
        scalars.extend(
            search.minus(&Fraction::integer(least), &Fraction::atom(atom)).filter(|_| goal.leading(atom).0 > 1),
        );
    }
    let variables = atoms.iter().copied().filter(|&atom| alphabet.dim(atom).is_none()).collect_vec();
    for [a, b] in variables.iter().copied().array_combinations().filter(|_| variables.len() <= MOST_ORDERED) {
        scalars.extend(
            search.minus(&Fraction::atom(a), &Fraction::atom(b)).filter(|_| goal.leading(a).0 == goal.leading(b).0),
        );
    }
    scalars.extend(
        variables.iter().filter(|&&atom| alphabet.scalar_letter(atom).is_some()).map(|&atom| Fraction::atom(atom)),
    );
    // Each case doubles the work, so it is tried only with depth to spare.
    by_any(search, goal, scalars, MOST_TRIED, Aim { depth: aim.depth.checked_sub(1)?, ..aim })
}
