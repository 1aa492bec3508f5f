//! Squaring both sides, and completing a square of matrices.

use itertools::Itertools;

use super::matrices::{readings, word_form};
use super::{Aim, Proof, Rule, STRICT, Search, Theorem, WEAK};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Shape;
use crate::form::{Form, Letter, Meaning};
use crate::model::Function;

/// The coefficient of an atom of degree 1, and the rest.
pub(super) fn linear_in(goal: &Polynomial, atom: Atom) -> Option<[Fraction; 2]> {
    match &goal.coefficients(atom)[..] {
        [(1, slope)] => Some([slope.clone().into(), Fraction::integer(0)]),
        [(1, slope), (0, rest)] => Some([slope.clone().into(), rest.clone().into()]),
        _ => None,
    }
}

/// Of a goal with a root, or with an atom of which only the square has a bound.
pub(super) fn by_squaring(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let (facts, whole) = (search.facts(goal), Fraction::from(goal.clone()));
    let alphabet = &search.checker.algebra.alphabet;
    let has_square = |atom: Atom| facts.iter().any(|fact| fact.claim.scalar().numerator().leading(atom).0 == 2);
    let is_root =
        |atom| alphabet.radicand(atom).is_some() || matches!(alphabet.function(atom), Some((Function::OpNorm, _)));
    let is_open = |atom| search.plain_sign(&Polynomial::atom(atom)) < WEAK;
    let atoms = goal.atoms().into_iter().rev().filter(|&atom| is_root(atom) || (is_open(atom) && has_square(atom)));
    let rests = atoms.filter_map(|atom| linear_in(goal, atom)).map(|[_, rest]| rest).collect_vec();
    let positive =
        goal.terms().iter().filter(|&term| search.plain_sign(&Polynomial::from_iter([term.clone()])) >= WEAK);
    let positive = Fraction::from(positive.cloned().collect::<Polynomial>());
    let has_root = !rests.is_empty() || goal.atoms().into_iter().any(is_root);
    let sides = rests.into_iter().flat_map(|rest| [search.minus(&whole, &rest), Some(rest)]).flatten();
    sides.chain(has_root.then_some(positive)).unique().collect_vec().into_iter().find_map(|larger| {
        let smaller = search.minus(&larger, &whole).filter(|smaller| !smaller.is_zero() && !larger.is_zero())?;
        let squares = search.minus(&search.times(&larger, &larger)?, &search.times(&smaller, &smaller)?)?;
        (!search.samples.refute(&search.checker.algebra, &squares)).then_some(())?;
        let premises = [search.scalar(&larger, aim.weak())?, search.scalar(&squares, aim)?];
        search.cite(Theorem::Roots(smaller.into()), premises)
    })
}

/// Takes `tr(K' P K)` out of the goal, for a `K = U + ...` that uses up one atom `tr(U' P U)` and its mixed terms.
pub(super) fn by_completing(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let squares = goal.atoms().into_iter().flat_map(|atom| {
        let words =
            readings(alphabet, atom).into_iter().filter(|word| word.len() > 1 && alphabet.adjoint(word) == *word);
        words.map(move |word| (atom, word))
    });
    // The weight is the middle letter, or the middle two of a longer word.
    let halves = squares.flat_map(|(atom, word)| {
        let lengths = [word.len() / 2, word.len() / 2 - 1].into_iter().filter(|&half| half > 0);
        lengths.map(move |half| (atom, word.clone(), half))
    });
    let halves = halves.collect_vec();
    halves.into_iter().find_map(|(atom, word, half)| {
        completed(search, goal, atom, word.split_at(word.len() - half), aim).filter(|proof| proof.sign >= aim.sign)
    })
}

/// `start` is `U' P`, and `root` is `U`.
fn completed(
    search: &mut Search,
    goal: &Polynomial,
    atom: Atom,
    (start, root): (&[Letter], &[Letter]),
    aim: Aim,
) -> Option<Proof> {
    let ([lead, rest], algebra) = (linear_in(goal, atom)?, search.algebra());
    let (shape, middle) = (algebra.alphabet.shape(root), &start[root.len()..]);
    // Under the weight `S^-1`, a mixed term without it is one with `V = S W`.
    let undone = match (middle, middle.first().map(|&letter| algebra.alphabet.meaning(letter))) {
        ([_], Some(Meaning::Inverse(matrix))) => Some(matrix.clone()),
        _ => None,
    };
    let (weight, mut mixed) = (word_form(algebra, &Shape::square(&shape.rows), middle)?, Vec::new());
    for other in rest.atoms() {
        let words = readings(&algebra.alphabet, other);
        let starts =
            [(start, None)].into_iter().chain(undone.iter().map(|matrix| (&start[..root.len()], Some(matrix))));
        let partner = starts.cartesian_product(&words).find_map(|((start, factor), word)| {
            let end = word_form(algebra, &shape, word.strip_prefix(start)?)?;
            let end = factor.map_or(Some(end.clone()), |factor| algebra.multiply(factor, &end).ok())?;
            let square = algebra.multiply(&weight, &end).and_then(|image| algebra.outer(&image, &end)).ok()?;
            let atoms = algebra.trace(&square).ok()?.atoms();
            atoms
                .into_iter()
                .all(|atom| {
                    goal.atoms().contains(&atom)
                        || algebra.alphabet.dim(atom).is_some()
                        || algebra.alphabet.scalar_letter(atom).is_some()
                })
                .then_some(end)
        });
        let Some(partner) = partner else { continue };
        let Some((_, slope)) = rest.numerator().coefficients(other).into_iter().find(|it| it.0 == 1) else { continue };
        // A complex mixed term comes with its conjugate.
        let share = if algebra.logic().is_real_atom(other) { 2 } else { 1 };
        mixed.push((partner, algebra.times_ratio(&slope.into(), 1, share).ok()?));
    }
    mixed.first()?;
    // A square in the leading coefficient may be zero, so it stays inside.
    let content = lead.numerator().content().0;
    let powers = content.powers().iter().map(|&(atom, exponent)| Monomial::power(atom, exponent / 2));
    let scale = Fraction::from(powers.fold(Monomial::one(), |scale, power| scale.times(&power)));
    let (weight, divisor) =
        (search.matrix(&weight, Aim::at_once(WEAK))?, search.over(&lead, &search.times(&scale, &scale)?)?);
    let mut terms = vec![(word_form(search.algebra(), &shape, root)?, search.times(&divisor, &scale)?)];
    for (form, slope) in mixed {
        terms.push((form, search.over(&slope, &scale)?));
    }
    let algebra = search.algebra();
    let terms: Vec<Form> =
        terms.iter().map(|(form, factor)| algebra.scale(form, factor).ok()).collect::<Option<_>>()?;
    let factor = algebra.add(&shape, terms).and_then(|sum| algebra.adjoint(&sum)).ok()?;
    let (square, identity) =
        (search.by(Rule::Congruence(factor), [weight])?, search.evident(Form::identity(&shape.cols))?);
    let square = if shape.cols.is_one() { square } else { search.by(Rule::Trace, [square, identity])? };
    let divisor = search.scalar(&divisor, Aim::at_once(STRICT))?;
    let square = search.quotient(square, divisor)?;
    let rest = search.minus(&goal.clone().into(), &square.claim.scalar())?;
    let rest = (!rest.is_zero()).then(|| search.scalar(&rest, aim)).map_or(Some(None), |proof| proof.map(Some))?;
    search.by(Rule::Sum, [square].into_iter().chain(rest))
}
