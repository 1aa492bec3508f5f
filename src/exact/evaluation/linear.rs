//! An equation that is linear in a vector or a matrix, and its one solution.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::partial::invert;
use super::{Evaluation, Remark};
use crate::algebra::Fraction;
use crate::domain::Shape;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Letter, Meaning, Orientation, Word};
use crate::model::Property;
use crate::normal::{Algebra, entrywise, jacobian, replace};
use crate::{Exact, Role, Stop};

const BEYOND: &str = "the equation for a matrix is not `P M R = C` with terms in traces of `M`, and its coefficients \
                      do not commute";

/// `left M right`, or the same with the transpose of `M`.
struct Term {
    left: Form,
    right: Form,
    is_transposed: bool,
}

/// The terms, the multiples of traces and the constant add up to zero.
pub(super) struct Linear {
    unknown: Letter,
    terms: Vec<Term>,
    /// Each trace that has the unknown, and what it multiplies.
    traces: Vec<(Form, Form)>,
    pub constant: Form,
}

impl Linear {
    /// The equation is a polynomial in the unknown and has its shape, which is no row. Nothing if it is not linear.
    pub fn of(context: &mut Evaluation, equation: &Form, unknown: Letter) -> Exact<Option<Self>> {
        let (algebra, shape) = (&mut context.algebra, equation.shape());
        let constant = replace(algebra, equation, unknown, Form::zero(shape.clone()))?;
        let mut linear = Self { unknown, terms: Vec::new(), traces: Vec::new(), constant };
        let varying = algebra.subtract(equation, &linear.constant)?;
        if shape.cols.is_one() {
            let (left, right) = (jacobian(algebra, &varying, unknown)?, Form::identity(&shape.cols));
            linear.terms.push(Term { left, right, is_transposed: false });
        } else {
            linear.collect(algebra, &varying)?;
        }
        let factors = linear.terms.iter().flat_map(|term| [&term.left, &term.right]);
        let coefficients = factors.chain(linear.traces.iter().map(|trace| &trace.1));
        if coefficients.into_iter().any(|form| algebra.alphabet.parts_of(form).contains(&unknown)) {
            return Ok(None);
        }
        // Only a conjugate, or what `collect` has passed over, can be missing.
        let mut parts = vec![algebra.letter(unknown).and_then(|itself| linear.applied(algebra, &itself))?];
        for (trace, factor) in &linear.traces {
            parts.push(algebra.multiply(trace, factor)?);
        }
        let sum = algebra.add(shape, parts)?;
        let missing = context.difference(&varying, &sum)?;
        Ok(context.reduced(&missing)?.is_zero().then_some(linear))
    }

    /// Gathers the terms by what stands right of the unknown, and by the trace that has it.
    fn collect(&mut self, algebra: &mut Algebra, varying: &Form) -> Exact<()> {
        let (shape, unknown, alphabet) = (varying.shape(), self.unknown, &algebra.alphabet);
        let (mut terms, mut traces) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        // A complex unknown is in a trace linearly only if it is not conjugated.
        let is_once = |word: &[Letter]| {
            let places = word.iter().filter(|&&letter| alphabet.parts(letter).contains(&unknown));
            let is_itself = |letter: &Letter| letter.upright() == unknown && !letter.orientation().is_conjugated();
            places.exactly_one().is_ok_and(is_itself)
        };
        for (word, coefficient) in varying.terms() {
            if let Some(at) = word.iter().position(|letter| letter.upright() == unknown) {
                let is_transposed = word[at].orientation() == Orientation::TRANSPOSED;
                if word[at] == unknown || (is_transposed && shape.is_square()) {
                    let left = (Word::from(&word[..at]), coefficient.clone());
                    terms.entry((is_transposed, Word::from(&word[at + 1..]))).or_default().push(left);
                }
                continue;
            }
            for (monomial, rest) in coefficient.numerator().grouped(|atom| is_once(alphabet.word(atom))) {
                if let [(atom, 1)] = *monomial.powers() {
                    traces
                        .entry(atom)
                        .or_default()
                        .push((word.clone(), coefficient.with_numerator(rest, &algebra.budget)?));
                }
            }
        }
        for ((is_transposed, right), left) in terms {
            let left = algebra.combination(Shape::square(&shape.rows), left)?;
            let right = algebra.combination(Shape::square(&shape.cols), vec![(right, Fraction::integer(1))])?;
            self.terms.push(Term { left, right, is_transposed });
        }
        for (atom, factor) in traces {
            self.traces.push((Fraction::atom(atom).into(), algebra.combination(shape.clone(), factor)?));
        }
        if let Some(term) = self.as_one_term(algebra)? {
            self.terms = vec![term];
        }
        Ok(())
    }

    /// If the left factors are multiples of one matrix, by scalars that exist wherever they do.
    fn as_one_term(&self, algebra: &mut Algebra) -> Exact<Option<Term>> {
        if !self.terms.iter().map(|term| term.is_transposed).all_equal() {
            return Ok(None);
        }
        'bases: for Term { left, right, is_transposed } in self.terms.iter().filter(|_| self.terms.len() > 1) {
            let base =
                left.only_term().map_or_else(|| left.clone(), |term| Form::of_word(left.shape().clone(), term.0));
            let mut rights = Vec::new();
            for term in &self.terms {
                let exists = |ratio: &Fraction| ratio.divisors().all(|divisor| algebra.logic().is_not_zero(&divisor));
                let Some(ratio) = algebra.ratio(&term.left, &base)?.filter(exists) else { continue 'bases };
                rights.push(algebra.scale(&term.right, &ratio)?);
            }
            return Ok(Some(Term {
                left: base,
                right: algebra.add(right.shape(), rights)?,
                is_transposed: *is_transposed,
            }));
        }
        Ok(None)
    }

    /// The terms alone, at a value of the unknown.
    pub fn applied(&self, algebra: &mut Algebra, value: &Form) -> Exact<Form> {
        let mut images = Vec::new();
        for Term { left, right, is_transposed } in &self.terms {
            let middle = if *is_transposed { algebra.transpose(value)? } else { value.clone() };
            images.push(algebra.chain(&[left, &middle, right])?);
        }
        algebra.add(value.shape(), images)
    }

    /// The `P` and `R` of an equation `P M R = C`.
    pub fn factors(&self) -> Option<[&Form; 2]> {
        match &self.terms[..] {
            [Term { left, right, is_transposed: false }] if self.traces.is_empty() => Some([left, right]),
            _ => None,
        }
    }

    /// Whether it has no traces, and its terms make a positive definite map.
    pub fn is_positive(&self, algebra: &Algebra) -> bool {
        self.traces.is_empty() && self.has_definite_terms(algebra, false)
    }

    fn has_definite_terms(&self, algebra: &Algebra, is_negative: bool) -> bool {
        let sign = |Term { left, right, is_transposed }: &Term| {
            let left = if is_negative { left.negated() } else { left.clone() };
            let least = algebra.logic().definiteness(&left).min(algebra.logic().definiteness(right));
            if *is_transposed { Sign::Unknown } else { least }
        };
        let signs = self.terms.iter().map(sign).collect_vec();
        signs.contains(&Sign::Positive) && !signs.contains(&Sign::Unknown)
    }

    /// Requires that there is no other solution. `role` says what it means that the equation is singular.
    pub fn solution(&self, context: &mut Evaluation, role: Role, reason: &'static str) -> Exact<Form> {
        let mut solver = Solver { linear: self, context, role, reason };
        // The solution is the last of these, plus each other one times its trace.
        let sides = self.traces.iter().map(|trace| &trace.1).chain([&self.constant]);
        let mut parts: Vec<_> = sides.map(|side| solver.without_traces(&side.negated())).try_collect()?;
        for (trace, _) in &self.traces {
            let (own, algebra) = (parts.remove(0), &mut solver.context.algebra);
            let feedback = replace(algebra, trace, self.unknown, own.clone())?;
            let pivot = algebra.subtract(&Fraction::integer(1).into(), &feedback)?;
            let (factor, algebra) = (solver.inverse(&pivot)?, &mut solver.context.algebra);
            for part in &mut parts {
                let weight = replace(algebra, trace, self.unknown, part.clone())?;
                let share = algebra.chain(&[&weight, &factor, &own])?;
                *part = algebra.add(own.shape(), [part.clone(), share])?;
            }
        }
        Ok(parts.remove(0))
    }
}

struct Solver<'a, 's> {
    linear: &'a Linear,
    context: &'a mut Evaluation<'s>,
    role: Role,
    reason: &'static str,
}

impl Solver<'_, '_> {
    /// Only `P M R = C` is singular just where a factor is. Any other equation may have a solution where a step of the
    /// method fails, which is left out as a pole only at special values.
    fn role_of(&self, divisor: &Form) -> Exact<Role> {
        Ok(match self.role {
            role if self.linear.factors().is_some() => role,
            Role::Divisor if self.context.algebra.logic().is_densely_regular(divisor)? => Role::Divisor,
            Role::Valid => Role::Valid,
            _ => Role::Sufficient,
        })
    }

    fn inverse(&mut self, form: &Form) -> Exact<Form> {
        let role = self.role_of(form)?;
        invert(self.context, form, role, self.reason)
    }

    /// `inv(divisor) form`, or `form inv(divisor)`. A square factor at the near end of all the divisor's words is
    /// inverted on its own, so that it can cancel.
    fn divided(&mut self, form: &Form, divisor: &Form, is_on_left: bool) -> Exact<Form> {
        let (mut quotient, mut divisor) = (form.clone(), divisor.clone());
        while !is_identity(&divisor) {
            let (factor, rest) = common_factor(&mut self.context.algebra, &divisor, is_on_left)?;
            let inverse = self.inverse(&factor)?;
            let pair = if is_on_left { [&inverse, &quotient] } else { [&quotient, &inverse] };
            (quotient, divisor) = (self.context.algebra.chain(&pair)?, rest);
        }
        Ok(quotient)
    }

    /// The one matrix at which the terms add up to `side`.
    fn without_traces(&mut self, side: &Form) -> Exact<Form> {
        match &self.linear.terms[..] {
            [Term { left, right, is_transposed }] => {
                let middle = self.divided(side, left, true).and_then(|half| self.divided(&half, right, false))?;
                if *is_transposed { self.context.algebra.transpose(&middle) } else { Ok(middle) }
            }
            [_, _, ..] if side.shape().is_square() => self.as_if_commuting(side),
            _ => Err(Stop::unsupported(BEYOND)),
        }
    }

    /// Proposes what would solve it if all commuted, for the symmetric and the skew part, and puts that back in.
    fn as_if_commuting(&mut self, side: &Form) -> Exact<Form> {
        let (linear, shape, algebra) = (self.linear, side.shape(), &mut self.context.algebra);
        let (mut on_symmetric, mut on_skew) = (Vec::new(), Vec::new());
        for term in &linear.terms {
            let product = algebra.multiply(&term.left, &term.right)?;
            on_skew.push(if term.is_transposed { product.negated() } else { product.clone() });
            on_symmetric.push(product);
        }
        let (mirrored, half) = (algebra.transpose(side)?, algebra.reciprocal(&Fraction::integer(2))?);
        let symmetric = algebra.scale(&algebra.add(shape, [side.clone(), mirrored])?, &half)?;
        let skew = algebra.subtract(side, &symmetric)?;
        let (on_symmetric, on_skew) = (algebra.add(shape, on_symmetric)?, algebra.add(shape, on_skew)?);
        let parts = [self.divided(&symmetric, &on_symmetric, true)?, self.divided(&skew, &on_skew, true)?];
        let proposal = self.context.algebra.add(shape, parts)?;
        let image = linear.applied(&mut self.context.algebra, &proposal)?;
        let error = self.context.difference(&image, side)?;
        if !self.context.reduced(&error)?.is_zero() {
            return Err(Stop::unsupported(BEYOND));
        }
        self.require_regular_terms(shape)?;
        Ok(proposal)
    }

    /// The terms act on the stacked columns by a sum of Kronecker products, which must be regular. It is known to be so
    /// where all their factors are multiples of the identity.
    fn require_regular_terms(&mut self, shape: &Shape) -> Exact<()> {
        let (linear, algebra) = (self.linear, &mut self.context.algebra);
        let factors = linear.terms.iter().flat_map(|term| [&term.left, &term.right]);
        let letters = factors.clone().flat_map(|form| form.terms().keys().flatten().copied()).unique().collect_vec();
        if letters.is_empty() || [false, true].iter().any(|&sign| linear.has_definite_terms(algebra, sign)) {
            return Ok(());
        }
        let mut products = Vec::new();
        for Term { left, right, is_transposed } in &linear.terms {
            let product = algebra.transpose(right).and_then(|right| entrywise::kronecker(algebra, &right, left))?;
            products.push(match is_transposed {
                true => entrywise::commutation(algebra, shape).and_then(|swap| algebra.multiply(&product, &swap))?,
                false => product,
            });
        }
        let map = algebra.add(&products[0].shape().clone(), products)?;
        // One free matrix can be such a multiple, so the map is then singular at special values only.
        let (context, alphabet) = (&*self.context, &self.context.algebra.alphabet);
        let mut atoms = factors.flat_map(|form| form.terms().values().flat_map(Fraction::atoms));
        let is_generic = matches!(letters[..], [letter]
            if matches!(*alphabet.meaning(letter), Meaning::Symbol(id) if !context.binds(id))
                && matches!(alphabet.property(letter), Property::Symmetric | Property::Positive | Property::Semidefinite)
                && context.algebra.law_of(letter).is_none()
                && context.algebra.logic().constraint(letter).is_none()
                && !atoms.any(|atom| alphabet.mentions(alphabet.word(atom), |part| part == letter)));
        if is_generic && self.role == Role::Divisor {
            self.context.remarks.push(Remark::Holds(Predicate::Form(map, Is::Regular)));
            return Ok(());
        }
        let role = if self.role == Role::Valid { Role::Valid } else { Role::Sufficient };
        self.context.require_form(&map, Is::Regular, role, self.reason)
    }
}

fn is_identity(form: &Form) -> bool {
    *form == Form::identity(&form.shape().rows)
}

/// The shortest square factor at one end of all the words of a sum, and the rest. If there is none, the whole.
fn common_factor(algebra: &mut Algebra, sum: &Form, is_on_left: bool) -> Exact<(Form, Form)> {
    let parted = |word: &Word, length: usize| match is_on_left {
        true => word.split_at_checked(length).map(|(end, rest)| (Word::from(end), Word::from(rest))),
        false => word.split_at_checked(word.len().checked_sub(length)?).map(|(rest, end)| (end.into(), rest.into())),
    };
    let common = sum.terms().keys().next().filter(|_| sum.terms().len() > 1).and_then(|first| {
        let mut ends = (1..=first.len()).filter_map(|length| Some(parted(first, length)?.0));
        let end = ends.find(|end| algebra.alphabet.shape(end) == *sum.shape())?;
        let rests = sum.terms().iter().map(|(word, scalar)| {
            parted(word, end.len()).filter(|parts| parts.0 == end).map(|parts| (parts.1, scalar.clone()))
        });
        Some((rests.collect::<Option<Vec<_>>>()?, end))
    });
    match common {
        Some((rests, end)) => Ok((algebra.word(&end)?, algebra.combination(sum.shape().clone(), rests)?)),
        None => Ok((sum.clone(), Form::identity(&sum.shape().rows))),
    }
}
