//! `limit` and `series`, on closed forms.

use itertools::Itertools;

use super::Evaluation;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::{Condition, DimId, Shape, Size};
use crate::exact::expectation::owner;
use crate::exact::form::{Algebra, Form, Meaning, Quantity, Sign};
use crate::exact::need::Need;
use crate::exact::{Exact, Existence, Stop};
use crate::model::{NodeId, Op};

/// The highest power of an atom in a polynomial that is not zero, and its coefficient.
fn leading(polynomial: &Polynomial, atom: Atom) -> (i32, Fraction) {
    let highest = polynomial.grouped(|own| own == atom).into_iter().max_by_key(|group| group.0.exponent(atom));
    highest.map_or((0, Fraction::integer(0)), |(power, coefficient)| (power.exponent(atom), coefficient.into()))
}

/// Whether the atom is in the form, at any depth.
fn has_atom(algebra: &Algebra, form: &Form, atom: Atom) -> bool {
    form.terms().values().any(|coefficient| coefficient.atoms().contains(&atom)) || has_atom_inside(algebra, form, atom)
}

fn has_atom_inside(algebra: &Algebra, form: &Form, atom: Atom) -> bool {
    algebra.alphabet.letters_of(form).into_iter().any(|letter| algebra.has_inside(letter, atom))
}

impl Evaluation<'_> {
    /// The limit, or that many leading terms.
    pub(super) fn asymptotics(&mut self, id: NodeId, body: NodeId, dim: DimId, terms: Option<u32>) -> Exact<Form> {
        let large = self.algebra.alphabet.atom(Quantity::Dim(dim));
        let form = self.form(body)?.clone();
        // A value can make a term vanish, so it goes in first, unless a derivative may still need its symbol.
        let mut later = (id.0..self.model.node_count()).map(|node| &self.model.node(NodeId(node)).op);
        let is_last = !later.any(|op| matches!(op, Op::Diff { .. } | Op::Argmin { .. }));
        let form = self.untied(&form, |algebra, _, value| is_last || has_atom(algebra, value, large))?;
        self.check_traces_can_stay_fixed(&form, large)?;
        self.needs[id.0] = self.needs_when_large(body, large)?;
        let (closed, budget) = (self.algebra.close(&form)?, self.algebra.budget.clone());
        let growing = closed.factors().iter().filter(|factor| factor.0.atoms().contains(&large));
        let leads = growing.map(|factor| self.as_linear(Need::NonZero(leading(&factor.0, large).1))).collect_vec();
        self.needs[id.0].extend(leads);

        // Long division: each step takes off one term that is not zero.
        let below = closed.denominator(&budget)?;
        let (degree, lead) = leading(&below, large);
        let (share, below) = (self.algebra.reciprocal(&lead)?, Fraction::from(below));
        let (mut rest, mut found) = (Fraction::from(closed.numerator().clone()), Vec::new());
        while !rest.is_zero() && found.len() < terms.unwrap_or(1) as usize {
            let (power, top) = leading(rest.numerator(), large);
            if terms.is_none() && power > degree {
                return Err(Stop::unsupported(
                    "there is no finite limit: the expression grows with the dimension (try `series`)",
                ));
            } else if terms.is_none() && power < degree {
                break;
            }
            if terms.is_some() {
                self.needs_term(id, top.clone(), form.shape())?;
            }
            let top = rest
                .with_numerator(top.numerator().scaled(&Monomial::power(large, power - degree), &1.into()), &budget)?;
            let term = self.algebra.product(&top, &share)?;
            rest = rest.minus(&self.algebra.product(&term, &below)?, &budget)?;
            found.push(term);
        }
        self.algebra.open(Fraction::sum(found, &budget)?, form.shape())
    }

    /// Where a coefficient vanishes, a series has another term in its place.
    fn needs_term(&mut self, id: NodeId, closed: Fraction, shape: &Shape) -> Exact<()> {
        let mut coefficient = self.algebra.open(closed, shape)?;
        if !shape.is_scalar() {
            coefficient = self.algebra.gram(&coefficient).and_then(|gram| self.algebra.trace(&gram))?.into();
        }
        self.needs[id.0].push(Need::Invertible(coefficient));
        Ok(())
    }

    fn check_traces_can_stay_fixed(&mut self, form: &Form, large: Atom) -> Exact<()> {
        if has_atom_inside(&self.algebra, form, large) {
            return Err(Stop::unsupported("`limit` and `series` need a rational function of the dimension"));
        }
        let is_random = |letter| {
            owner(self.algebra.alphabet.meaning(letter)).is_some_and(|own| self.model.symbol(own).law.is_some())
        };
        if self.algebra.alphabet.parts_of(form).into_iter().any(is_random) {
            return Err(Stop::unsupported(
                "`limit` and `series` hold traces fixed, so they need an expectation around all that is random",
            ));
        }
        for size in self.sizes_of_traced_resolvents(form) {
            if self.lead_of(&size, large)?.is_some() {
                return Err(Stop::unsupported(
                    "`limit` and `series` hold traces fixed, and that is ambiguous for an inverse or a root of a sum that grows: \
                     tr(S inv(S + I)) and tr(inv(S + I)) add up to the size",
                ));
            }
        }
        Ok(())
    }

    fn sizes_of_traced_resolvents(&self, form: &Form) -> Vec<Size> {
        let alphabet = &self.algebra.alphabet;
        let words = form.terms().values().flat_map(Fraction::atoms).map(|atom| alphabet.word(atom));
        let traced = words.filter(|word| word.first().is_some_and(|&first| !alphabet.rows(first).is_one())).flatten();
        let sums = traced.flat_map(|&letter| alphabet.parts(letter)).filter_map(|&part| match alphabet.meaning(part) {
            Meaning::Inverse(sum) if sum.only_term().is_none() => Some(sum.shape().rows.clone()),
            Meaning::Root(square) if square.only_term().is_none_or(|term| term.0.len() > 1) => {
                Some(square.shape().rows.clone())
            }
            _ => None,
        });
        sums.unique().collect()
    }

    /// What the body needs, for all large values of one dimension.
    fn needs_when_large(&mut self, body: NodeId, large: Atom) -> Exact<Vec<Need>> {
        let inner = self.existence(&[body])?;
        let mut needs = Vec::from_iter(inner.doubtful.then_some(Need::Doubt));
        for condition in self.range().and(inner.conditions()).conditions().to_vec() {
            needs.extend(match self.lead_of(condition.slack(), large)? {
                None => Some(Need::Holds(condition)),
                Some(lead) if self.algebra.sign(&lead) == Sign::Positive => None,
                Some(lead) if self.algebra.sign(&lead.negated()) == Sign::Positive => {
                    let reason = "the dimension cannot grow: the expression exists for small values only";
                    return Err(if self.range().implies(&condition) {
                        Stop::Bounded
                    } else {
                        Stop::unsupported(reason)
                    });
                }
                Some(lead) => Some(Need::Positive(lead)),
            });
        }
        for dim in (0..self.model.dims.len()).filter(|&dim| self.model.dims[dim].tied.is_some()) {
            let lead = self.lead_of(&(&Size::dim(DimId(dim)) + -1), large)?;
            if lead.is_some_and(|lead| self.algebra.sign(&lead.negated()) == Sign::Positive) {
                return Err(Stop::unsupported("the dimension cannot grow: `where` would make another less than 1"));
            }
        }
        for size in &inner.excluded {
            let itself = Need::Invertible(self.algebra.alphabet.size(size).into());
            needs.push(self.lead_of(size, large)?.map_or(itself, Need::NonZero));
        }
        for size in &inner.exceptions {
            needs.push(self.lead_of(size, large)?.map_or(Need::Except(size.clone()), Need::NonZero));
        }
        needs.extend(self.values_when_large(inner, large)?);
        Ok(needs.into_iter().map(|need| self.as_linear(need)).unique().collect())
    }

    /// The part of those needs that is about values, not sizes.
    fn values_when_large(&mut self, inner: Existence, large: Atom) -> Exact<Vec<Need>> {
        let mut needs = Vec::new();
        for proviso in inner.provisos {
            let scalar = self.untied(&proviso.scalar.into(), |_, _, _| true)?.scalar();
            let lead = self.leading_sign(&scalar, large)?;
            needs.push(if proviso.positive { Need::Positive(lead) } else { Need::NonZero(lead) });
        }
        for radicand in inner.radicands {
            let scalar = self.untied(&radicand.clone().into(), |_, _, _| true)?;
            if !has_atom(&self.algebra, &scalar, large) {
                needs.push(Need::Radicand(radicand));
            } else if self.algebra.sign(&radicand) == Sign::Unknown {
                needs.push(Need::Positive(self.leading_sign(&scalar.scalar(), large)?));
            }
        }
        for divisor in inner.inverted {
            needs.extend(self.stays_as_it_grows(&divisor, large)?.then_some(Need::Invertible(divisor)));
        }
        Ok(needs)
    }

    /// Whether a divisor is the same for all values of the dimension.
    fn stays_as_it_grows(&mut self, divisor: &Form, large: Atom) -> Exact<bool> {
        let untied = self.untied(divisor, |_, _, _| true)?;
        let alphabet = &self.algebra.alphabet;
        let letters = if divisor.shape().is_scalar() { Vec::new() } else { alphabet.parts_of(divisor) };
        let sizes = letters.iter().flat_map(|&letter| [alphabet.rows(letter), alphabet.cols(letter)]);
        for size in sizes.chain([&divisor.shape().rows]).cloned().collect_vec() {
            if self.lead_of(&size, large)?.is_some() {
                return Ok(false);
            }
        }
        Ok(!has_atom(&self.algebra, &untied, large))
    }

    /// The coefficient that decides a size's sign as the dimension grows. Nothing if it does not grow.
    fn lead_of(&mut self, size: &Size, large: Atom) -> Exact<Option<Fraction>> {
        let form = self.algebra.alphabet.size(size).into();
        let scalar = self.untied(&form, |algebra, _, value| has_atom(algebra, value, large))?.scalar();
        scalar.atoms().contains(&large).then(|| self.leading_sign(&scalar, large)).transpose()
    }

    /// A coefficient with the sign that the scalar has for large values, unless it is zero.
    fn leading_sign(&self, scalar: &Fraction, large: Atom) -> Exact<Fraction> {
        let budget = &self.algebra.budget;
        Ok(leading(&scalar.numerator().times(&scalar.denominator(budget)?, budget)?, large).1)
    }

    /// A proviso on dimensions alone is a condition on the range.
    fn as_linear(&self, need: Need) -> Need {
        let (Need::Positive(scalar) | Need::NonZero(scalar)) = &need else { return need };
        let is_free = |size: &Size| size.dims().all(|dim| self.model.dims[dim.0].tied.is_none());
        match (self.algebra.alphabet.as_size(scalar.numerator()).filter(|_| scalar.factors().is_empty()), &need) {
            (Some(size), Need::Positive(_)) => Need::Holds(Condition::at_least(&size, &Size::one())),
            (Some(size), _) if is_free(&size) => Need::Except(size),
            _ => need,
        }
    }
}
