//! A certificate that a form is semidefinite, and the checker. A scalar is a matrix of size 1.

use std::rc::Rc;

use itertools::Itertools;

use super::average::Average;
use super::given::Given;
use super::theorems::Theorem;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::{Shape, Size};
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Kind, Meaning, Slot};
use crate::model::{Function, Property};
use crate::normal::{Algebra, applied, root_of, with_merged_exponentials, with_merged_powers};
use crate::{Exact, Stop, zero};

pub(crate) type Proof = Rc<Certificate>;

/// That `claim` is self-adjoint and has the sign. Nothing of it is believed before `Checker::accepts` has seen it.
pub(crate) struct Certificate {
    pub claim: Form,
    pub sign: Sign,
    pub rule: Rule,
    pub premises: Vec<Proof>,
}

#[derive(Clone)]
pub(crate) enum Rule {
    /// The facts show its sign at once.
    Evident(Form),
    /// It is one of the facts.
    Stated(Form),
    /// By its place in the checker's list.
    Given(usize),
    /// The premise, written another way.
    Equal(Form),
    Sum,
    /// Of scalars, and of matrices that commute.
    Product,
    /// By a positive scalar.
    Quotient,
    /// `K P K'` for this `K`. With no premise, it is the square `K K'`.
    Congruence(Form),
    /// The trace of the product of two semidefinite matrices.
    Trace,
    Theorem(Theorem),
    /// The form has a sign if that of each branch has. There is a premise for each.
    Reduced(Form, Reduction),
}

#[derive(Clone)]
pub(crate) enum Reduction {
    /// Where this scalar is not negative, and where it is.
    Cases(Fraction),
    /// To the quadratic form in the new vector of this number.
    Vector(usize),
    Average(Average),
}

pub(crate) struct Checker {
    pub algebra: Algebra,
    pub given: Vec<Given>,
}

pub(super) fn rejection() -> Stop {
    Stop::unsupported("the certificate does not hold")
}

pub(super) fn demand(is_met: bool) -> Exact<()> {
    is_met.then_some(()).ok_or_else(rejection)
}

impl Reduction {
    pub fn branches(&self) -> usize {
        if matches!(self, Self::Cases(_)) { 2 } else { 1 }
    }

    /// Premises that hold outside the branches.
    pub fn bounds(&self) -> &[Proof] {
        if let Self::Average(average) = self { average.measure.bounds() } else { &[] }
    }
}

impl Checker {
    /// The sign that the certificate shows the goal to have.
    pub fn accepts(&mut self, proof: &Certificate, goal: &Form) -> Exact<Sign> {
        self.algebra.budget.check()?;
        if let Rule::Reduced(whole, reduction) = &proof.rule {
            demand(proof.premises.len() == reduction.branches())?;
            reduction.bounds().iter().try_for_each(|bound| self.accepts(bound, &bound.claim).map(drop))?;
            for (branch, premise) in proof.premises.iter().enumerate() {
                self.within(whole, reduction, branch, |checker, goal| checker.accepts(premise, goal))??;
            }
        } else {
            proof.premises.iter().try_for_each(|premise| self.accepts(premise, &premise.claim).map(drop))?;
        }
        let (claim, sign) = self.conclusion(&proof.rule, &proof.premises)?;
        demand(sign >= proof.sign)?;
        self.demand_equal(&claim, &proof.claim)?;
        self.demand_equal(&claim, goal)?;
        Ok(proof.sign)
    }

    /// What one rule makes of premises that are taken for true.
    pub fn conclusion(&mut self, rule: &Rule, premises: &[Proof]) -> Exact<(Form, Sign)> {
        let (claims, signs) = (premises.iter().map(|it| &it.claim), premises.iter().map(|it| it.sign));
        let (weakest, strongest) = (signs.clone().min().unwrap_or(Sign::Positive), signs.max());
        let (claim, sign) = match (rule, premises) {
            (Rule::Evident(form), []) => (self.defined(form)?.clone(), self.algebra.logic().definiteness(form)),
            (Rule::Stated(form), []) => {
                let stated = self.algebra.facts.signed().filter(|fact| fact.0 == *form).map(|fact| fact.1);
                (form.clone(), stated.max().unwrap_or(Sign::Unknown))
            }
            (Rule::Given(at), []) => (self.given.get(*at).ok_or_else(rejection)?.form.clone(), Sign::NonNegative),
            (Rule::Equal(form), [premise]) => {
                self.demand_equal(form, &premise.claim)?;
                return Ok((form.clone(), premise.sign));
            }
            (Rule::Sum, [first, ..]) => {
                demand(claims.clone().all(|claim| claim.shape() == first.claim.shape()))?;
                (self.algebra.add(first.claim.shape(), claims.cloned())?, strongest.unwrap_or(Sign::Unknown))
            }
            (Rule::Product, [_, ..]) => {
                let matrices = claims.clone().filter(|claim| !claim.shape().is_scalar()).collect_vec();
                demand(matrices.len() <= 2 && matrices.iter().map(|matrix| matrix.shape()).all_equal())?;
                let product = self.algebra.chain(&claims.collect_vec())?;
                // Two self-adjoint matrices commute if their product is one too.
                if matrices.len() == 2 {
                    self.self_adjoint(&product)?;
                }
                (product, weakest)
            }
            (Rule::Quotient, [above, below]) => {
                demand(below.sign == Sign::Positive && below.claim.shape().is_scalar())?;
                (self.algebra.scale(&above.claim, &self.algebra.reciprocal(&below.claim.scalar())?)?, above.sign)
            }
            (Rule::Congruence(factor), [] | [_]) => {
                let inner =
                    premises.first().map(|it| it.claim.clone()).unwrap_or_else(|| Form::identity(&factor.shape().cols));
                demand(self.defined(factor)?.shape().cols == inner.shape().rows)?;
                let (left, gram) = (self.algebra.multiply(factor, &inner)?, self.algebra.gram(factor)?);
                let is_regular = |form: &Form| self.entails(form, Is::Regular);
                let is_onto = weakest == Sign::Positive && (is_regular(factor) || is_regular(&gram));
                (self.algebra.outer(&left, factor)?, if is_onto { Sign::Positive } else { Sign::NonNegative })
            }
            (Rule::Trace, [left, right]) => {
                demand(left.claim.shape() == right.claim.shape())?;
                let (product, mut sign) = (self.algebra.multiply(&left.claim, &right.claim)?, weakest);
                if let Ok(weak) = [left, right].into_iter().filter(|it| it.sign < Sign::Positive).exactly_one() {
                    let mass = self.algebra.trace(&weak.claim)?;
                    sign = if self.entails(&mass.into(), Is::Regular) { Sign::Positive } else { sign };
                }
                (self.algebra.trace(&product)?.into(), sign)
            }
            (Rule::Theorem(theorem), _) => theorem.conclusion(self, premises)?,
            (Rule::Reduced(whole, _), [_, ..]) => return Ok((whole.clone(), weakest)),
            _ => return Err(rejection()),
        };
        demand(sign != Sign::Unknown)?;
        let claim = self.merged(&claim)?;
        let is_strict = sign == Sign::NonNegative && claim.shape().is_scalar() && self.is_stated_not_zero(&claim);
        Ok((claim, if is_strict { Sign::Positive } else { sign }))
    }

    /// Does the work on the goal of one branch, with the facts of that branch.
    pub fn within<T>(
        &mut self,
        goal: &Form,
        reduction: &Reduction,
        branch: usize,
        work: impl FnOnce(&mut Self, &Form) -> T,
    ) -> Exact<T> {
        let outer = self.algebra.facts.clone();
        let result = self.entered(goal, reduction, branch).map(|goal| work(self, &goal));
        self.algebra.facts = outer;
        result
    }

    fn entered(&mut self, goal: &Form, reduction: &Reduction, branch: usize) -> Exact<Form> {
        self.self_adjoint(goal)?;
        match reduction {
            Reduction::Cases(scalar) => {
                let case = Predicate::of_scalar(self.real(scalar)?, Is::NonNegative, &self.algebra.alphabet);
                self.suppose(&if branch == 0 { case } else { case.with(true, Is::Positive) })?;
                self.without_moduli(goal)
            }
            Reduction::Vector(number) => {
                self.demand_new(&[*number], [goal])?;
                let kind = Kind { property: Property::General, is_complex: !self.algebra.alphabet.is_all_real() };
                let vector = self.variable(*number, Shape::new(&goal.shape().rows, &Size::one()), kind)?;
                let (length, image) = (self.algebra.inner(&vector, &vector)?, self.algebra.multiply(goal, &vector)?);
                // The plain predicate, since the simplified one would be said of the vector.
                self.algebra.assume(&Predicate::Form(length.into(), Is::Positive));
                Ok(self.algebra.inner(&vector, &image)?.into())
            }
            Reduction::Average(average) => {
                demand(goal.shape().is_scalar())?;
                self.demand_new(&average.variables, reduction.bounds().iter().map(|it| &it.claim).chain([goal]))?;
                average.term(self, &goal.scalar()).map(Form::from)
            }
        }
    }

    /// Roots and signs are made again, now that more signs are known.
    fn without_moduli(&mut self, goal: &Form) -> Exact<Form> {
        demand(goal.shape().is_scalar())?;
        let mut values = rustc_hash::FxHashMap::default();
        for atom in goal.scalar().atoms() {
            let alphabet = &self.algebra.alphabet;
            let value = match alphabet.scalar_letter(atom).map(|letter| alphabet.meaning(letter).clone()) {
                Some(Meaning::Root(square)) => root_of(&mut self.algebra, &square)?,
                Some(Meaning::Function(Function::Sign, of)) => applied(&mut self.algebra, Function::Sign, &of)?,
                _ => continue,
            };
            values.insert(atom, value.scalar());
        }
        Ok(self.algebra.put_all(&goal.scalar(), &values)?.into())
    }

    pub fn suppose(&mut self, predicate: &Predicate) -> Exact<()> {
        self.algebra.logic().simplified(predicate)?.iter().for_each(|part| self.algebra.assume(part));
        Ok(())
    }

    pub(super) fn variable(&mut self, number: usize, shape: Shape, kind: impl Into<Kind>) -> Exact<Form> {
        let kind = kind.into();
        let letter = self.algebra.declare(Meaning::Auxiliary(number), shape.clone(), kind)?;
        demand(self.algebra.alphabet.shape(&[letter]) == shape && self.algebra.alphabet.kind(letter) == kind)?;
        self.algebra.letter(letter)
    }

    /// Nothing may have been said of the variables that a reduction brings in.
    fn demand_new<'f>(&self, numbers: &[usize], forms: impl IntoIterator<Item = &'f Form>) -> Exact<()> {
        let alphabet = &self.algebra.alphabet;
        let is_new = |part| match alphabet.meaning(part) {
            Meaning::Auxiliary(number) => numbers.contains(number),
            meaning => matches!(meaning.slot(), Some(Slot::Free(number)) if numbers.contains(&number)),
        };
        let mut forms = forms.into_iter().cloned().chain(self.algebra.facts.signed().map(|fact| fact.0));
        demand(numbers.iter().all_unique() && !forms.any(|form| alphabet.parts_of(&form).into_iter().any(is_new)))
    }

    fn entails(&self, form: &Form, is: Is) -> bool {
        self.algebra.logic().entails(&Predicate::of(form.clone(), is, &self.algebra.alphabet))
    }

    fn is_stated_not_zero(&self, scalar: &Form) -> bool {
        !scalar.is_zero() && self.algebra.logic().is_stated_not_zero(scalar.scalar().numerator())
    }

    /// What a certificate brings in must not divide by what may be zero.
    pub(super) fn defined<'f>(&self, form: &'f Form) -> Exact<&'f Form> {
        let mut divisors = form.terms().values().flat_map(Fraction::divisors);
        demand(divisors.all(|divisor| self.algebra.logic().is_not_zero(&divisor))).map(|()| form)
    }

    pub(super) fn self_adjoint(&mut self, form: &Form) -> Exact<()> {
        demand(form.shape().is_square())?;
        let adjoint = self.algebra.adjoint(form)?;
        self.demand_equal(form, &adjoint)
    }

    pub(super) fn real(&mut self, scalar: &Fraction) -> Exact<Fraction> {
        let form = Form::from(scalar.clone());
        self.self_adjoint(self.defined(&form)?).map(|()| scalar.clone())
    }

    /// With one exponential and one power of each exponent in each term.
    pub(super) fn merged(&mut self, form: &Form) -> Exact<Form> {
        let algebra = &mut self.algebra;
        if !form.shape().is_scalar() || !(algebra.alphabet.has_functions() || algebra.alphabet.has_counters()) {
            return Ok(form.clone());
        }
        let scalar = with_merged_exponentials(algebra, &form.scalar())?;
        let below = scalar.with_numerator(Polynomial::constant(1), &algebra.budget)?;
        let above = with_merged_powers(algebra, scalar.numerator())?;
        Ok(algebra.product(&above, &below)?.into())
    }

    pub(super) fn demand_equal(&mut self, left: &Form, right: &Form) -> Exact<()> {
        if left == right {
            return Ok(());
        }
        demand(left.shape() == right.shape())?;
        let difference = self.algebra.subtract(left, right).and_then(|gap| self.algebra.refreshed(&gap))?;
        let difference = self.merged(&difference)?;
        demand(difference.is_zero() || zero::quickly_reduced(&mut self.algebra, &difference)?.is_zero())
    }
}
