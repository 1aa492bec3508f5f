//! Takes one variable out of a goal: by Sturm's theorem, by its discriminant, or by expanding at the ends of its range.

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::super::theorems::in_bernstein_basis;
use super::{Aim, Proof, Rule, STRICT, Search, Theorem, WEAK};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};

const HIGHEST_DEGREE: usize = 64;
/// How many bounds on each side of a variable are tried.
const MOST_ENDS: usize = 4;

/// The polynomial as a monomial times one in `step`: that monomial, and the coefficients by rising powers.
fn on_line(polynomial: &Polynomial, step: &Monomial) -> Option<(Monomial, Vec<BigInt>)> {
    let &(atom, stride) = step.powers().first()?;
    let base = polynomial.terms().iter().map(|term| &term.0).min_by_key(|it| it.exponent(atom) * stride.signum())?;
    let mut coefficients = Vec::new();
    for (monomial, value) in polynomial.terms() {
        let power = (monomial.exponent(atom) - base.exponent(atom)) / stride;
        (power as usize <= HIGHEST_DEGREE && (0..power).fold(base.clone(), |it, _| it.times(step)) == *monomial)
            .then_some(())?;
        coefficients.resize(coefficients.len().max(power as usize + 1), BigInt::ZERO);
        coefficients[power as usize] = value.clone();
    }
    Some((base.clone(), coefficients))
}

pub(super) fn by_sturm(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let [first, second, _, ..] = goal.terms() else { return None };
    let gap = first.0.over(&second.0);
    let common = gap.powers().iter().fold(0, |common, power| power.1.gcd(&common));
    let steps = [1, -1, 2, -2].into_iter().filter(|times| common % times == 0).map(|times| {
        let powers = gap.powers().iter().map(|&(atom, exponent)| Monomial::power(atom, exponent / common * times));
        powers.fold(Monomial::one(), |step, power| step.times(&power))
    });
    let lines = steps.filter_map(|step| Some((on_line(goal, &step)?, step))).collect_vec();
    let facts = if lines.is_empty() { Vec::new() } else { search.facts(goal) };
    lines.into_iter().find_map(|((base, coefficients), step)| {
        let (factor, variable) = (search.scalar(&base.into(), Aim::at_once(aim.sign))?, Fraction::from(step.clone()));
        let mut ends =
            [Vec::from_iter(search.evident(variable.clone())), Vec::from_iter(search.evident(variable.negated()))];
        for fact in &facts {
            let Some((base, line)) = on_line(fact.claim.scalar().numerator(), &step) else { continue };
            let [_, slope] = &line[..] else { continue };
            let size = search.evident(Fraction::from(Polynomial::term(base, slope.abs())));
            ends[usize::from(slope.is_negative())].extend(size.and_then(|size| search.quotient(fact.clone(), size)));
        }
        // The tightest is the one that is least where the variable is 0.
        let offset = |end: &Proof| {
            let rest =
                [variable.clone(), variable.negated()].map(|it| search.minus(&end.claim.scalar(), &it)?.as_rational());
            rest.into_iter().flatten().next()
        };
        let ends = ends.map(|ends| ends.into_iter().min_by_key(offset));
        let sturm = Theorem::Sturm { variable, coefficients, has_end: ends.each_ref().map(Option::is_some) };
        let proof = search.cite(sturm, ends.into_iter().flatten())?;
        search.product([factor, proof])
    })
}

/// The coefficients of a polynomial in a power of the atom, by rising powers.
fn coefficients(polynomial: &Polynomial, atom: Atom, stride: i32) -> Option<Vec<Fraction>> {
    let found = polynomial.coefficients(atom);
    (found[0].0 as usize <= HIGHEST_DEGREE && found.iter().all(|it| it.0 >= 0 && it.0 % stride == 0)).then_some(())?;
    let of =
        |power| found.iter().find(|it| it.0 == power * stride).map_or(Fraction::integer(0), |it| it.1.clone().into());
    Some((0..=found[0].0 / stride).map(of).collect())
}

/// Each real atom that has a free power, the latest first, alone and squared.
fn variables(search: &Search, goal: &Polynomial) -> Vec<(Atom, i32, Vec<Fraction>)> {
    let logic = search.checker.algebra.logic();
    let atoms = goal.atoms().into_iter().rev().filter(|&atom| logic.is_real_atom(atom)).cartesian_product([1, 2]);
    atoms.filter_map(|(atom, stride)| Some((atom, stride, coefficients(goal, atom, stride)?))).collect()
}

fn quadratic(search: &mut Search, variable: &Fraction, terms: &[Fraction], aim: Aim) -> Option<Proof> {
    let [offset, slope, lead] = terms else { return None };
    let outer = search.times(&search.times(lead, offset)?, &Fraction::integer(4))?;
    let discriminant = search.minus(&outer, &search.times(slope, slope)?)?;
    (!search.samples.refute(&search.checker.algebra, &discriminant)).then_some(())?;
    let mut premises = search.each(&[lead.clone(), offset.clone()], aim.weak())?;
    premises.push(search.each(&[discriminant], aim)?.remove(0));
    search.cite(Theorem::Discriminant { variable: variable.clone(), slope: slope.clone() }, premises)
}

pub(super) fn by_discriminant(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    variables(search, goal).into_iter().find_map(|(atom, stride, terms)| {
        terms.get(1).filter(|slope| !slope.is_zero())?;
        quadratic(search, &Monomial::power(atom, stride).into(), &terms, aim).filter(|proof| proof.sign >= aim.sign)
    })
}

pub(super) fn by_ends(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let facts = search.facts(goal);
    variables(search, goal).into_iter().find_map(|(atom, stride, terms)| {
        let variable = Fraction::from(Monomial::power(atom, stride));
        let [lower, upper] = ends(search, &facts, atom, stride);
        let is_enough = |proof: &Proof| proof.sign >= aim.sign;
        let mut single = lower.iter().map(|end| (end, 1)).chain(upper.iter().map(|end| (end, -1)));
        let found =
            single.find_map(|(end, sign)| from_one_end(search, &variable, &terms, end, sign, aim).filter(is_enough));
        found.or_else(|| {
            let mut pairs = lower.iter().cartesian_product(&upper);
            pairs.find_map(|(low, high)| between(search, &variable, &terms, [low, high], aim).filter(is_enough))
        })
    })
}

/// Proofs of `x - low`, and of `high - x`, for a power `x` of the atom. Those that bring in the fewest terms come first.
fn ends(search: &mut Search, facts: &[Proof], atom: Atom, stride: i32) -> [Vec<Proof>; 2] {
    let (mut ends, variable) = ([Vec::new(), Vec::new()], Fraction::from(Monomial::power(atom, stride)));
    for fact in facts.iter().sorted_by_key(|fact| fact.claim.length()) {
        let Some([_, slope]) =
            coefficients(fact.claim.scalar().numerator(), atom, stride).and_then(|it| it.into_iter().collect_array())
        else {
            continue;
        };
        if let Some((size, is_negative)) = search.signed(&slope, Aim::at_once(STRICT)) {
            ends[usize::from(is_negative)].extend(search.quotient(fact.clone(), size));
        }
    }
    for (side, signed) in ends.iter_mut().zip([variable.clone(), variable.negated()]) {
        side.truncate(MOST_ENDS);
        let is_least = search.checker.algebra.alphabet.dim(atom).is_some() && !side.is_empty();
        side.splice(0..0, (!is_least).then(|| search.evident(signed)).flatten());
    }
    ends.map(|side| side.into_iter().unique_by(|end| end.claim.clone()).collect())
}

/// In powers of the distance from one end. A term of the wrong sign may be outweighed by its two neighbours.
fn from_one_end(
    search: &mut Search,
    variable: &Fraction,
    terms: &[Fraction],
    end: &Proof,
    sign: i64,
    aim: Aim,
) -> Option<Proof> {
    let (algebra, distance) = (&search.checker.algebra, end.claim.scalar());
    let start = search.minus(variable, &algebra.times_ratio(&distance, sign, 1).ok()?)?;
    let mut shifted = terms.to_vec();
    for at in (0..terms.len() - 1).flat_map(|done| (done..terms.len() - 1).rev()) {
        shifted[at] = algebra.total([shifted[at].clone(), search.times(&start, &shifted[at + 1])?]).ok()?;
    }
    shifted.iter_mut().skip(1).step_by(2).filter(|_| sign < 0).for_each(|term| *term = term.negated());
    let wrong = shifted.iter().positions(|term| search.samples.refute(&search.checker.algebra, term)).collect_vec();
    let is_inner = |&at: &usize| at > 0 && at + 1 < shifted.len();
    (wrong.iter().all(is_inner) && wrong.windows(2).all(|pair| pair[1] > pair[0] + 2)).then_some(())?;
    let plain = (0..shifted.len())
        .filter(|&at| !shifted[at].is_zero() && wrong.iter().all(|it| it.abs_diff(at) > 1))
        .collect_vec();
    let proofs = search.each(&plain.iter().map(|&at| shifted[at].clone()).collect_vec(), aim)?;
    let mut found = plain.into_iter().zip(proofs).collect_vec();
    for at in wrong {
        found.push((at - 1, quadratic(search, &distance, &shifted[at - 1..at + 2], aim)?));
    }
    let terms =
        found.into_iter().map(|(power, proof)| search.product([proof].into_iter().chain(vec![end.clone(); power])));
    let terms: Vec<_> = terms.collect::<Option<_>>()?;
    search.by(Rule::Sum, terms).filter(|proof| proof.sign >= WEAK)
}

fn between(
    search: &mut Search,
    variable: &Fraction,
    terms: &[Fraction],
    [low, high]: [&Proof; 2],
    aim: Aim,
) -> Option<Proof> {
    let ends = [search.minus(variable, &low.claim.scalar())?, search.minus(variable, &high.claim.scalar().negated())?];
    // In a basis of higher degree the coefficients are closer to the values.
    [0, 3].into_iter().filter(|&more| more == 0 || terms.len() > 2).find_map(|more| {
        let coefficients = [terms, &vec![Fraction::integer(0); more]].concat();
        let goals = in_bernstein_basis(&search.checker.algebra, &coefficients, &ends).ok()?;
        let premises = [low.clone(), high.clone()].into_iter().chain(search.each(&goals, aim)?);
        search.cite(Theorem::Bernstein { variable: variable.clone(), coefficients }, premises)
    })
}
