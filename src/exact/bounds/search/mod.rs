//! Looks for a certificate, backwards from the goal and one level deeper each time. Nothing here is trusted.

mod averages;
mod cases;
mod combination;
mod elimination;
mod factors;
mod functions;
mod matrices;
mod samples;
mod simplex;
mod squares;

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Certificate, Checker, Measure, Proof, Reduction, Rule, Theorem};
use crate::Valuation;
use crate::algebra::{Atom, Fraction, Polynomial, Surd};
use crate::domain::Size;
use crate::facts::Sign;
use crate::form::Form;
use crate::law::Distribution;
use crate::normal::Algebra;
use samples::Samples;

const DEPTHS: [usize; 5] = [1, 2, 3, 5, 8];
/// What it counts as to apply a rule, and to take up one term of a goal.
const RULE_STEPS: usize = 150;
const TERM_STEPS: usize = 40;
/// The last row of the moment matrix of a `Noise` from which minors are taken.
const HIGHEST_ROW: usize = 4;
const WEAK: Sign = Sign::NonNegative;
const STRICT: Sign = Sign::Positive;

/// What is wanted of a polynomial, and how many reductions may still follow.
#[derive(Clone, Copy)]
struct Aim {
    sign: Sign,
    depth: usize,
}

impl Aim {
    fn at_once(sign: Sign) -> Self {
        Self { sign, depth: 0 }
    }

    fn weak(self) -> Self {
        Self { sign: WEAK, ..self }
    }

    fn strict(self) -> Self {
        Self { sign: STRICT, ..self }
    }
}

type Method = fn(&mut Search, &Polynomial, Aim) -> Option<Proof>;

/// These need no further search.
const DIRECT: [Method; 3] = [elimination::by_sturm, combination::of_facts, |search, goal, _| {
    search.by(Rule::Evident(Fraction::from(goal.clone()).into()), [])
}];
const REDUCTIONS: [Method; 11] = [
    matrices::by_norm,
    squares::by_squaring,
    averages::by_spectrum,
    squares::by_completing,
    elimination::by_discriminant,
    combination::by_bound,
    elimination::by_ends,
    functions::by_logarithms,
    averages::by_terms,
    cases::by_moduli,
    cases::by_signs,
];

/// The search under one set of facts.
struct Search<'a> {
    checker: &'a mut Checker,
    samples: Samples,
    /// A proof, or the depth at which there was none.
    outcomes: FxHashMap<(Form, Sign), Result<Proof, usize>>,
    /// The hypotheses, scalar and not, and the parts of the statement that have a sign by their form.
    stated: Vec<Proof>,
    /// The scalar inequalities that are known of each atom.
    lemmas: FxHashMap<Atom, Vec<Proof>>,
    /// Whether it serves the premise of a lemma. The lemmas that it uses then have no premises to search for.
    is_for_lemma: bool,
}

pub(super) fn certificate(checker: &mut Checker, goal: &Form, sign: Sign, points: &[Valuation<Surd>]) -> Option<Proof> {
    let goal = checker.merged(goal).ok()?;
    let samples = Samples::at(points, &checker.algebra, &goal);
    let mut search = Search::new(checker, samples, false);
    DEPTHS.into_iter().find_map(|depth| search.matrix(&goal, Aim { sign, depth }))
}

impl<'a> Search<'a> {
    fn new(checker: &'a mut Checker, samples: Samples, is_for_lemma: bool) -> Self {
        let Algebra { facts, alphabet, laws, .. } = &checker.algebra;
        let least = alphabet.dims().map(|dim| &Size::dim(dim) + -facts.range.bounds(dim).0);
        let slacks = facts.range.conditions().iter().map(|condition| condition.slack().clone()).chain(least).unique();
        let linear = slacks.map(|slack| Rule::Evident(alphabet.size(&slack).into()));
        let rules = facts.signed().map(|fact| fact.0).unique().map(Rule::Stated).chain(linear);
        let noises =
            laws.distributions.iter().filter(|law| matches!(law.1, Distribution::Noise { .. })).map(|law| *law.0);
        let minors = noises
            .sorted()
            .cartesian_product((0..=HIGHEST_ROW).powerset().filter(|rows| (1..=3).contains(&rows.len())));
        let minors = minors.map(|(symbol, rows)| Rule::Theorem(Theorem::Moments { symbol, rows }));
        let rules = rules.chain((0..checker.given.len()).map(Rule::Given)).chain(minors).collect_vec();
        let (outcomes, stated, lemmas) = Default::default();
        let mut search = Self { checker, samples, outcomes, stated, lemmas, is_for_lemma };
        let stated = rules.into_iter().filter_map(|rule| search.by(rule, [])).collect_vec();
        search.stated = stated.into_iter().filter(|fact| !search.is_plain(&fact.claim)).collect();
        search
    }

    fn algebra(&mut self) -> &mut Algebra {
        &mut self.checker.algebra
    }

    /// Whether it is a sum of terms that have their signs without any bound.
    fn is_plain(&self, form: &Form) -> bool {
        let logic = self.checker.algebra.logic();
        let is_signed = |term: &_| logic.termwise(&Polynomial::from_iter([Clone::clone(term)])) >= WEAK;
        form.terms().iter().all(|(word, scalar)| {
            scalar.factors().is_empty()
                && scalar.numerator().terms().iter().all(is_signed)
                && (word.is_empty() || logic.definiteness(&Form::of_word(form.shape().clone(), word)) >= WEAK)
        })
    }

    fn plain_sign(&self, polynomial: &Polynomial) -> Sign {
        self.checker.algebra.logic().termwise(polynomial)
    }

    fn by(&mut self, rule: Rule, premises: impl IntoIterator<Item = Proof>) -> Option<Proof> {
        let premises = premises.into_iter().collect_vec();
        if let (Rule::Sum | Rule::Product, [only]) = (&rule, &premises[..]) {
            return Some(only.clone());
        }
        self.checker.algebra.budget.spend(RULE_STEPS).ok()?;
        let (claim, sign) = self.checker.conclusion(&rule, &premises).ok()?;
        Some(Rc::new(Certificate { claim, sign, rule, premises }))
    }

    fn cite(&mut self, theorem: Theorem, premises: impl IntoIterator<Item = Proof>) -> Option<Proof> {
        self.by(Rule::Theorem(theorem), premises)
    }

    fn evident(&mut self, form: impl Into<Form>) -> Option<Proof> {
        self.by(Rule::Evident(form.into()), [])
    }

    fn square(&mut self, root: impl Into<Fraction>) -> Option<Proof> {
        self.by(Rule::Congruence(root.into().into()), [])
    }

    fn product(&mut self, factors: impl IntoIterator<Item = Proof>) -> Option<Proof> {
        let is_one = |factor: &Proof| factor.claim.shape().is_scalar() && factor.claim.scalar().is_one();
        let factors = factors.into_iter().filter(|factor| !is_one(factor)).collect_vec();
        if factors.is_empty() { self.evident(Fraction::integer(1)) } else { self.by(Rule::Product, factors) }
    }

    fn quotient(&mut self, above: Proof, below: Proof) -> Option<Proof> {
        if below.claim.scalar().is_one() { Some(above) } else { self.by(Rule::Quotient, [above, below]) }
    }

    fn times(&self, left: &Fraction, right: &Fraction) -> Option<Fraction> {
        self.checker.algebra.product(left, right).ok()
    }

    fn over(&self, above: &Fraction, below: &Fraction) -> Option<Fraction> {
        self.times(above, &self.checker.algebra.reciprocal(below).ok()?)
    }

    fn minus(&self, left: &Fraction, right: &Fraction) -> Option<Fraction> {
        self.checker.algebra.total([left.clone(), right.negated()]).ok()
    }

    fn scalar(&mut self, goal: &Fraction, aim: Aim) -> Option<Proof> {
        self.matrix(&goal.clone().into(), aim)
    }

    /// A proof for the scalar or for its negative, and whether it is that.
    fn signed(&mut self, scalar: &Fraction, aim: Aim) -> Option<(Proof, bool)> {
        let sides = [(scalar.clone(), false), (scalar.negated(), true)];
        let plain =
            sides.iter().find(|side| side.0.factors().is_empty() && self.plain_sign(side.0.numerator()) >= WEAK);
        plain
            .map_or(&sides[..], std::slice::from_ref)
            .iter()
            .find_map(|side| Some((self.scalar(&side.0, aim)?, side.1)))
    }

    fn matrix(&mut self, goal: &Form, aim: Aim) -> Option<Proof> {
        self.checker.algebra.budget.spend(TERM_STEPS * goal.length()).ok()?;
        let key = (goal.clone(), aim.sign);
        let is_new = match self.outcomes.get(&key) {
            Some(Ok(proof)) => return Some(proof.clone()),
            Some(&Err(depth)) if depth >= aim.depth => return None,
            known => known.is_none(),
        };
        // While it is worked on, it cannot serve itself.
        self.outcomes.insert(key.clone(), Err(usize::MAX));
        let found = match goal.shape().is_scalar() {
            true if is_new && self.samples.refute(&self.checker.algebra, &goal.scalar()) => return None,
            true => self.fraction(&goal.scalar(), aim, is_new),
            false => matrices::semidefinite(self, goal, aim),
        };
        let found = found.filter(|proof| proof.sign >= aim.sign).and_then(|proof| match proof.rule {
            Rule::Sum | Rule::Product | Rule::Quotient | Rule::Congruence(_) | Rule::Trace => {
                self.by(Rule::Equal(goal.clone()), [proof])
            }
            _ if proof.claim == *goal => Some(proof),
            _ => self.by(Rule::Equal(goal.clone()), [proof]),
        });
        self.outcomes.insert(key, found.clone().ok_or(aim.depth));
        found
    }

    fn fraction(&mut self, goal: &Fraction, aim: Aim, is_new: bool) -> Option<Proof> {
        let is_enough = |proof: &Proof| proof.sign >= aim.sign;
        if goal.is_zero() || (goal.factors().is_empty() && self.plain_sign(goal.numerator()) >= aim.sign) {
            if let Some(proof) = self.evident(goal.clone()).filter(is_enough) {
                return Some(proof);
            } else if goal.is_zero() {
                return None;
            }
        }
        let stated = self.stated.iter().find(|fact| is_enough(fact) && fact.claim == goal.clone().into());
        if let Some(proof) = stated.cloned().or_else(|| factors::by_factors(self, goal, aim).filter(is_enough)) {
            return Some(proof);
        }
        let polynomial = goal.numerator();
        if *goal != polynomial.clone().into() || polynomial.powers().any(|power| power.1 < 0) {
            return None;
        }
        let deeper = aim.depth.checked_sub(1).map(|depth| Aim { depth, ..aim });
        let direct = DIRECT.iter().filter(|_| is_new).map(|method| (method, aim));
        let mut methods = direct.chain(REDUCTIONS.iter().cartesian_product(deeper));
        methods.find_map(|(method, aim)| {
            self.checker.algebra.budget.check().ok()?;
            method(self, polynomial, aim).filter(is_enough)
        })
    }

    /// Proofs that all are not negative. If the aim is strict, one of them is positive if that can be shown.
    fn each(&mut self, goals: &[Fraction], aim: Aim) -> Option<Vec<Proof>> {
        goals.iter().all(|goal| !self.samples.refute(&self.checker.algebra, goal)).then_some(())?;
        let weak: Vec<_> = goals.iter().map(|goal| self.scalar(goal, aim.weak())).collect::<Option<_>>()?;
        let stronger = |(goal, weak): (&Fraction, Proof)| match aim.sign > weak.sign && !goal.is_zero() {
            true => self.scalar(goal, aim).unwrap_or(weak),
            false => weak,
        };
        Some(goals.iter().zip(weak).map(stronger).collect())
    }

    /// Proves each branch, in a search of its own.
    fn reduced(&mut self, goal: &Form, reduction: Reduction, aim: Aim) -> Option<Proof> {
        let branch = |branch| {
            let work = |checker: &mut Checker, inner: &Form| {
                let (samples, inner) = (self.samples.within(&checker.algebra, inner), checker.merged(inner).ok()?);
                let mut search = Search::new(checker, samples, self.is_for_lemma);
                (0..=aim.depth).find_map(|depth| search.matrix(&inner, Aim { depth, ..aim }))
            };
            self.checker.within(goal, &reduction, branch, work).ok()?
        };
        let proofs: Vec<_> = (0..reduction.branches()).map(branch).collect::<Option<_>>()?;
        let mut proof = self.by(Rule::Reduced(goal.clone(), reduction.clone()), proofs.clone())?;
        // Bounds that it has not used would only lengthen the argument.
        for unused in reduction.bounds() {
            let Rule::Reduced(_, Reduction::Average(mut average)) = proof.rule.clone() else { break };
            if let Measure::Spectrum(_, bounds) = &mut average.measure {
                bounds.retain(|bound| !Rc::ptr_eq(bound, unused));
            }
            let shorter = self.by(Rule::Reduced(goal.clone(), Reduction::Average(average)), proofs.clone());
            proof = shorter.filter(|shorter| self.checker.accepts(shorter, goal).is_ok()).unwrap_or(proof);
        }
        Some(proof)
    }

    /// The scalar facts that bear on a goal, those that name its own atoms first.
    fn facts(&mut self, goal: &Polynomial) -> Vec<Proof> {
        let (mut facts, mut atoms) = (functions::of_logarithms(self, goal), goal.atoms());
        let mut stated = self.stated.iter().filter(|fact| fact.claim.shape().is_scalar()).cloned().collect_vec();
        for round in 0..2 {
            facts.extend(stated.extract_if(.., |fact| fact.claim.scalar().atoms().iter().any(|it| atoms.contains(it))));
            let named = atoms.iter().copied().chain(facts.iter().flat_map(|fact| fact.claim.scalar().atoms()));
            atoms = named.unique().collect();
            if round == 0 {
                facts.extend(atoms.clone().into_iter().flat_map(|atom| self.lemmas(atom)));
            }
        }
        let facts = facts.into_iter().filter_map(|fact| factors::without_divisors(self, fact)).collect_vec();
        facts.into_iter().filter(|fact| !self.is_plain(&fact.claim)).unique_by(|fact| fact.claim.clone()).collect()
    }

    /// Lemmas whose premises take a search.
    fn derived(&mut self, work: impl FnOnce(&mut Self) -> Vec<Proof>) -> Vec<Proof> {
        if std::mem::replace(&mut self.is_for_lemma, true) {
            return Vec::new();
        }
        let found = work(self);
        self.is_for_lemma = false;
        found
    }

    fn lemmas(&mut self, atom: Atom) -> Vec<Proof> {
        if let Some(known) = self.lemmas.get(&atom) {
            return known.clone();
        }
        self.lemmas.insert(atom, Vec::new());
        let found = [functions::lemmas(self, atom), matrices::lemmas(self, atom)].concat();
        if self.is_for_lemma {
            self.lemmas.remove(&atom)
        } else {
            self.lemmas.insert(atom, found.clone())
        };
        found
    }
}
