//! A goal as a sum of facts times monomials, of squares of binomials and of evident terms, by linear programming.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;

use super::simplex::{Row, TARGET, solution};
use super::{Aim, Proof, Rule, STRICT, Search, WEAK};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::facts::Sign;

const ROUNDS: usize = 3;
const MOST_COLUMNS: usize = 400;
const LONGEST_GOAL: usize = 150;
/// Up to so many hypotheses are also multiplied in pairs.
const MOST_PAIRED: usize = 4;
const PROGRAM_STEPS: i64 = 500_000;

/// A monomial of evident sign, times a fact or a square or neither.
struct Column {
    multiplier: Polynomial,
    fact: Option<Proof>,
    root: Option<Polynomial>,
    sign: Sign,
}

struct Program<'p, 'a> {
    search: &'p mut Search<'a>,
    /// By their values.
    columns: IndexMap<Polynomial, Column>,
    monomials: IndexSet<Monomial>,
    /// A term that a column must have, and whether with a negative coefficient.
    wanted: IndexSet<(Monomial, bool)>,
}

pub(super) fn of_facts(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    (goal.terms().len() <= LONGEST_GOAL).then_some(())?;
    let mut facts = search.facts(goal);
    let is_hypothesis = |fact: &&Proof| matches!(fact.rule, Rule::Stated(_)) && fact.claim.length() > 1;
    let pairs = facts.iter().filter(is_hypothesis).take(MOST_PAIRED).cloned().array_combinations::<2>().collect_vec();
    facts.extend(pairs.into_iter().filter_map(|pair| search.product(pair)));
    let (columns, monomials, wanted) = Default::default();
    let (mut program, mut done) = (Program { search, columns, monomials, wanted }, 0);
    goal.terms().iter().for_each(|(monomial, value)| program.note(monomial, value.is_negative()));
    if aim.sign == STRICT {
        // Some positive term must be there to spare.
        program.wanted.extend(goal.terms().iter().map(|term| (term.0.clone(), term.1.is_negative())));
    }
    for _ in 0..ROUNDS {
        let (known, wanted) = (program.columns.len(), program.wanted.iter().skip(done).cloned().collect_vec());
        done += wanted.len();
        for (monomial, is_negative) in wanted {
            facts.iter().for_each(|fact| program.add_multiples(fact, &monomial, is_negative));
            program.add_squares(goal, &monomial, is_negative);
        }
        (program.columns.len() > known).then_some(())?;
        if let Some(proof) = program.solved(goal, aim) {
            return Some(proof);
        }
    }
    None
}

/// Where a hypothesis bounds a sum by one term, the goal's own multiples of that term are spent on it.
pub(super) fn by_bound(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let facts = search.facts(goal).into_iter().filter(|fact| matches!(fact.rule, Rule::Stated(_)));
    facts.collect_vec().into_iter().find_map(|fact| {
        let scalar = fact.claim.scalar();
        let (bound, size) = scalar.numerator().terms().iter().filter(|term| term.1.is_positive()).exactly_one().ok()?;
        let shares = goal.terms().iter().map(|(monomial, value)| Polynomial::term(monomial.over(bound), value.clone()));
        let is_apart =
            |share: &Polynomial| share.powers().all(|power| power.1 > 0 && !scalar.atoms().contains(&power.0));
        let share =
            shares.filter(|share| is_apart(share) && search.plain_sign(share) >= WEAK).reduce(|a, b| a.plus(&b))?;
        let factors = [search.evident(search.over(&share.into(), &Fraction::integer(size.clone()))?)?, fact];
        let spent = search.product(factors)?;
        let rest = search.scalar(&search.minus(&goal.clone().into(), &spent.claim.scalar())?, aim)?;
        search.by(Rule::Sum, [spent, rest])
    })
}

impl Program<'_, '_> {
    /// The monomial or its negative, whichever is evidently not negative.
    fn oriented(&self, monomial: &Monomial) -> Option<(Polynomial, Sign)> {
        let terms = [1, -1].into_iter().map(|sign| Polynomial::term(monomial.clone(), sign));
        terms.map(|term| (term.clone(), self.search.plain_sign(&term))).find(|found| found.1 >= WEAK)
    }

    /// That a term is left to be made up.
    fn note(&mut self, monomial: &Monomial, is_negative: bool) {
        let plain = self.oriented(monomial);
        if plain.as_ref().is_none_or(|plain| plain.0.terms()[0].1.is_negative() != is_negative) {
            self.wanted.insert((monomial.clone(), is_negative));
        }
        if let (true, Some((multiplier, sign))) = (self.monomials.insert(monomial.clone()), plain) {
            self.columns.entry(multiplier.clone()).or_insert(Column { multiplier, fact: None, root: None, sign });
        }
    }

    fn add(&mut self, factor: &Fraction, column: Column) -> Option<()> {
        (self.columns.len() < MOST_COLUMNS).then_some(())?;
        let product = self.search.times(factor, &column.multiplier.clone().into())?;
        let value = product.numerator();
        (product == value.clone().into() && !value.is_zero() && !self.columns.contains_key(value)).then_some(())?;
        self.columns.insert(value.clone(), column);
        value.terms().iter().for_each(|(monomial, value)| self.note(monomial, value.is_positive()));
        Some(())
    }

    fn add_multiples(&mut self, fact: &Proof, monomial: &Monomial, is_negative: bool) {
        let scalar = fact.claim.scalar();
        for (own, value) in scalar.numerator().terms() {
            let multiplier = Some(monomial.over(own)).filter(|it| it.powers().iter().all(|power| power.1 > 0));
            let Some((multiplier, sign)) = multiplier.and_then(|it| self.oriented(&it)) else { continue };
            if (value * &multiplier.terms()[0].1).is_negative() == is_negative {
                self.add(
                    &scalar,
                    Column { multiplier, fact: Some(fact.clone()), root: None, sign: sign.min(fact.sign) },
                );
            }
        }
    }

    /// Those whose mixed term is the monomial. The weights are equal, or use up one square of the goal.
    fn add_squares(&mut self, goal: &Polynomial, mixed: &Monomial, is_negative: bool) {
        let weight =
            |monomial: &Monomial| goal.terms().iter().find(|term| term.0 == *monomial).map(|term| term.1.abs());
        for first in self.monomials.iter().filter(|&first| first != mixed).cloned().collect_vec() {
            let second = mixed.times(mixed).over(&first);
            let common = first.meet(&second);
            let plain = self.monomials.contains(&second).then(|| self.oriented(&common)).flatten();
            let Some((multiplier, _)) = plain else { continue };
            let sign = &multiplier.terms()[0].1 * if is_negative { -1 } else { 1 };
            let (left, right) = (first.over(mixed).meet(&Monomial::one()), second.over(mixed).meet(&Monomial::one()));
            let fitted = weight(&first).zip(weight(mixed)).map(|(square, mixed)| (square * 2, mixed));
            for (of_first, of_second) in [(BigInt::from(1), BigInt::from(1))].into_iter().chain(fitted) {
                let root = Polynomial::from_iter([(right.inverse(), of_first), (left.inverse(), of_second * &sign)])
                    .primitive();
                let square = self.search.times(&root.clone().into(), &root.clone().into());
                if let Some(square) = square.filter(|_| self.search.checker.algebra.logic().is_real(&root)) {
                    self.add(
                        &square,
                        Column { multiplier: multiplier.clone(), fact: None, root: Some(root), sign: WEAK },
                    );
                }
            }
        }
    }

    fn solved(&mut self, goal: &Polynomial, aim: Aim) -> Option<Proof> {
        let (count, one) = (self.columns.len(), BigRational::from_integer(1.into()));
        let (mut rows, negated) = (vec![Row::new(); self.monomials.len()], goal.negated());
        // For a strict sign, the strict columns weigh at least 1 in some multiple of the goal.
        let multiple = (aim.sign == STRICT).then_some((count, &negated));
        for (column, value) in self.columns.keys().enumerate().chain([(TARGET, goal)]).chain(multiple) {
            for (monomial, value) in value.terms() {
                rows[self.monomials.get_index_of(monomial)?].insert(column, value.clone().into());
            }
        }
        let strict = self.columns.values().positions(|column| column.sign == STRICT).chain([TARGET]);
        rows.extend(multiple.map(|_| strict.map(|at| (at, one.clone())).chain([(count + 1, -&one)]).collect()));
        let weights = solution(rows, &self.search.checker.algebra.budget.with_fuel(PROGRAM_STEPS))?;
        let whole = weights.get(&count).map_or(one.clone(), |more| more + &one);
        let (search, mut terms) = (&mut *self.search, Vec::new());
        let used = weights.range(..count).map(|(&at, weight)| (&self.columns[at], Fraction::from(&(weight / &whole))));
        // The multiples of one fact make one term.
        let key = |column: &Column| (column.fact.as_ref().map(|fact| fact.claim.clone()), column.root.clone());
        let mut groups = IndexMap::<_, (&Column, Vec<Fraction>)>::new();
        for (column, weight) in used {
            let multiplier = search.times(&weight, &column.multiplier.clone().into())?;
            groups.entry(key(column)).or_insert((column, Vec::new())).1.push(multiplier);
        }
        for (column, multipliers) in groups.into_values().sorted_by_key(|group| key(group.0) == (None, None)) {
            let multiplier = search.algebra().total(multipliers).ok()?;
            let square = if let Some(root) = &column.root { Some(search.square(root.clone())?) } else { None };
            let factors = [search.evident(multiplier)?].into_iter().chain(column.fact.clone()).chain(square);
            terms.push(search.product(factors)?);
        }
        search.by(Rule::Sum, terms)
    }
}
