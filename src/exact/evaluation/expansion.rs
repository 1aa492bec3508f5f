//! A form in falling powers of a dimension, by long division.
//!
//! A root, an inverse, `exp` or `log` with the dimension inside is first replaced by the start of its series, plus a bounded unknown
//! times the next power. A term counts only if no such unknown is in it; else the series are taken further.

use itertools::Itertools;
use num_rational::BigRational;

use super::asymptotics::grows;
use super::{Evaluation, partial};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Shape;
use crate::facts::{Is, Predicate};
use crate::form::{Form, Letter, Meaning};
use crate::model::{Function, Property};
use crate::normal::{Substitution, applied, root_of, substitute};
use crate::{Exact, Role, Stop, zero};

/// How many more terms of each series are tried than the result has.
const MOST_CANCELLED: u32 = 5;
pub(super) const UNKNOWN_REST: &str =
    "the Marchenko-Pastur law gives the leading term of a mean, and this depends on the terms after that";
const LEAD: &str = "a leading coefficient is zero";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Limit,
    /// That many terms, none of which is zero.
    Terms(u32),
    /// The first coefficient.
    Lead,
}

pub(super) fn expanded(context: &mut Evaluation, form: &Form, large: Atom, wanted: Wanted) -> Exact<Form> {
    let alphabet = &mut context.algebra.alphabet;
    let is_moving_root =
        |part: Letter| matches!(alphabet.meaning(part), Meaning::Root(_)) && alphabet.has_inside(part, large);
    let unit = if alphabet.parts_of(form).into_iter().any(is_moving_root) { alphabet.formal() } else { large };
    let count = if let Wanted::Terms(count) = wanted { count } else { 1 };
    for order in 1..=count + MOST_CANCELLED {
        let unknowns = context.rests.clone();
        let mut expansion = Expansion { context, large, unit, order, unknowns, logarithm: None };
        let Some(approximation) = expansion.approximation(form)? else { continue };
        let Some(terms) = expansion.terms(&approximation, count, (wanted == Wanted::Limit).then_some(0))? else {
            continue;
        };
        return match (wanted, &terms[..]) {
            (Wanted::Terms(_), _) => expansion.series(terms, form.shape()),
            (_, []) => Ok(Form::zero(form.shape().clone())),
            (Wanted::Limit, [(1.., lead), ..]) => Err(Stop::divergent(
                "there is no finite limit: the expression grows with the dimension (try `series`)",
                lead.clone(),
            )),
            (_, [(_, lead), ..]) => Ok(lead.clone()),
        };
    }
    let has_rest = context.algebra.alphabet.parts_of(form).iter().any(|part| context.rests.contains(part));
    Err(Stop::unsupported(if has_rest {
        UNKNOWN_REST
    } else if context.algebra.alphabet.values_of(Function::Log, form).is_empty() {
        "the leading terms of the roots and inverses cancel further than they were expanded"
    } else {
        "`limit` and `series` expand in powers of the dimension, and its logarithm may be left"
    }))
}

/// Each method gives nothing if the order is too low.
struct Expansion<'a, 's> {
    context: &'a mut Evaluation<'s>,
    large: Atom,
    /// The dimension, or where there are roots its square root.
    unit: Atom,
    /// How many terms of each series are kept.
    order: u32,
    unknowns: Vec<Letter>,
    /// The logarithm of the unit. It grows more slowly than any power, so it serves as one of the unknowns.
    logarithm: Option<Letter>,
}

impl Expansion<'_, '_> {
    fn power(&self, exponent: i32) -> Fraction {
        Monomial::power(self.unit, exponent).into()
    }

    /// The form as a rational function of the unit.
    fn approximation(&mut self, form: &Form) -> Exact<Option<Form>> {
        let (alphabet, mut by) = (&self.context.algebra.alphabet, Substitution::default());
        let has_rest =
            |letter: Letter| alphabet.parts(letter)[1..].iter().any(|part| self.context.rests.contains(part));
        for letter in alphabet
            .letters_of(form)
            .into_iter()
            .filter(|&letter| alphabet.has_inside(letter, self.large) || has_rest(letter))
            .collect_vec()
        {
            let Some(value) = self.of_letter(letter)? else { return Ok(None) };
            by.insert(letter, value);
        }
        let (square, algebra) = (self.power(2), &mut self.context.algebra);
        let mut form = if by.is_empty() { form.clone() } else { substitute(algebra, form, &mut by)? };
        for scalar in form.terms.values_mut().filter(|_| self.unit != self.large) {
            *scalar = algebra.put(scalar, self.large, square.clone())?;
        }
        algebra.collect(form.shape, form.terms).map(Some)
    }

    /// With the argument as `C m^d (I + U)`, the series of `(I + U)^-1` or of `(1 + U)^(1/2)`.
    fn of_letter(&mut self, letter: Letter) -> Exact<Option<Form>> {
        let alphabet = &self.context.algebra.alphabet;
        let (argument, is_root) = match alphabet.meaning(letter).clone() {
            Meaning::Inverse(argument) if !grows(alphabet, letter, self.large) => (argument, false),
            Meaning::Root(argument) if !grows(alphabet, letter, self.large) => (argument, true),
            Meaning::Function(function @ (Function::Exp | Function::Log), argument) => {
                return self.of_function(letter, function, &argument);
            }
            meaning if meaning.is_sequence() => {
                return Err(Stop::unsupported(
                    "`limit` and `series` cannot expand this power, factorial, sum or product",
                ));
            }
            _ => return Err(Stop::unsupported("`limit` and `series` cannot expand a function of a matrix that grows")),
        };
        let Some(argument) = self.approximation(&argument)? else { return Ok(None) };
        let Some((degree, lead)) = self.terms(&argument, 1, None)?.and_then(|mut terms| terms.pop()) else {
            return Ok(None);
        };
        let (shape, scaled) = (argument.shape().clone(), self.context.algebra.scale(&argument, &self.power(-degree))?);
        let gap = self.gap(&self.context.algebra.subtract(&scaled, &lead)?)?;
        let (front, series, lost) = match is_root {
            true if degree % 2 != 0 => {
                return Err(Stop::unsupported("`limit` and `series` expand in whole and half powers only"));
            }
            // Of a matrix, the root is only known to move by at most the root of what its argument does.
            true if !shape.is_scalar() => {
                (root_of(&mut self.context.algebra, &lead)?, Form::identity(&shape.rows), gap.map(|gap| gap / 2))
            }
            _ => {
                let inverse = partial::invert(self.context, &lead, Role::Valid, LEAD)?;
                let small = self.context.algebra.multiply(&scaled, &inverse)?;
                let small = self.context.algebra.subtract(&small, &Form::identity(&shape.rows))?;
                let exponent = BigRational::new(if is_root { 1 } else { -2 }.into(), 2.into());
                let front = if is_root { root_of(&mut self.context.algebra, &lead)? } else { inverse };
                (front, self.binomial_series(&small, exponent)?, gap.map(|gap| gap * self.order as i32))
            }
        };
        let value = self.context.algebra.multiply(&front, &series)?;
        let value = self.with_rest(letter, value, lost)?;
        self.context.algebra.scale(&value, &self.power(if is_root { degree / 2 } else { -degree })).map(Some)
    }

    /// Taylor's series about the leading term of the argument.
    fn of_function(&mut self, letter: Letter, function: Function, argument: &Form) -> Exact<Option<Form>> {
        let Some(argument) = self.approximation(argument)? else { return Ok(None) };
        let Some(lead) = self.terms(&argument, 1, (function == Function::Exp).then_some(0))? else { return Ok(None) };
        let (degree, limit) = match (function, &lead[..]) {
            (Function::Log, [lead]) | (_, [lead @ (0, _)]) => lead.clone(),
            (Function::Exp, []) => (0, Form::zero(Shape::scalar())),
            _ => return Err(Stop::unsupported("`limit` and `series` cannot expand `exp` of what grows")),
        };
        let argument = self.context.algebra.scale(&argument, &self.power(-degree))?;
        let mut small = self.context.algebra.subtract(&argument, &limit)?;
        let lost = self.gap(&small)?.map(|gap| gap * self.order as i32);
        if function == Function::Log {
            let inverse = partial::invert(self.context, &limit, Role::Valid, LEAD)?;
            small = self.context.algebra.multiply(&small, &inverse)?;
        }
        let algebra = &mut self.context.algebra;
        let mut terms = vec![applied(algebra, function, &limit)?.scalar()];
        for k in 1..i64::from(self.order) {
            let next = algebra.product(&terms[terms.len() - 1], &small.scalar())?;
            terms.push(match function {
                Function::Exp => algebra.times_ratio(&next, 1, k)?,
                _ if k == 1 => small.scalar(),
                _ => algebra.times_ratio(&next, 1 - k, k)?,
            });
        }
        if degree != 0 {
            let unknown = self.logarithm.map_or_else(|| algebra.auxiliary(Shape::scalar(), Property::General), Ok)?;
            self.unknowns.push(*self.logarithm.insert(unknown));
            terms.push(
                algebra.letter(unknown).and_then(|unknown| algebra.times_ratio(&unknown.scalar(), degree.into(), 1))?,
            );
        }
        let series = algebra.total(terms)?;
        self.with_rest(letter, series.into(), lost).map(Some)
    }

    /// With a bounded unknown, so many powers of the unit down.
    fn with_rest(&mut self, letter: Letter, value: Form, lost: Option<i32>) -> Exact<Form> {
        let Some(power) = lost.map(|lost| self.power(-lost)) else { return Ok(value) };
        let (algebra, shape) = (&mut self.context.algebra, value.shape().clone());
        let unknown = algebra.auxiliary(shape.clone(), algebra.alphabet.kind(letter).with(Property::General))?;
        self.unknowns.push(unknown);
        let rest = algebra.letter(unknown).and_then(|unknown| algebra.scale(&unknown, &power))?;
        algebra.add(&shape, [value, rest])
    }

    fn binomial_series(&mut self, small: &Form, exponent: BigRational) -> Exact<Form> {
        let (algebra, mut terms) = (&mut self.context.algebra, vec![Form::identity(&small.shape().rows)]);
        for k in 1..self.order {
            let factor = (&exponent - BigRational::from_integer((k - 1).into())) / BigRational::from_integer(k.into());
            let next = algebra.multiply(&terms[terms.len() - 1], small)?;
            terms.push(algebra.scale(&next, &(&factor).into())?);
        }
        algebra.add(small.shape(), terms)
    }

    /// How many powers of the unit a form is smaller than a constant, at least. Nothing if it is zero.
    fn gap(&mut self, form: &Form) -> Exact<Option<i32>> {
        let closed = self.context.algebra.close(form)?;
        let below = closed
            .factors()
            .iter()
            .map(|(factor, exponent)| self.trimmed(factor).leading(self.unit).0 * *exponent as i32);
        let above = self.trimmed(closed.numerator());
        Ok((!above.is_zero()).then(|| below.sum::<i32>() - above.leading(self.unit).0))
    }

    /// Without the powers whose coefficients are zero by the hypotheses, or by the relations of a small size.
    fn trimmed(&self, polynomial: &Polynomial) -> Polynomial {
        let (algebra, logic) = (&self.context.algebra, self.context.algebra.logic());
        let is_zero = |coefficient: &Polynomial| {
            let form = Form::from(Fraction::from(coefficient.clone()));
            logic.entails(&Predicate::of(form.clone(), Is::Zero, logic.alphabet))
                || (matches!(logic.is_densely_regular(&form), Ok(false))
                    && matches!(zero::is_singular(algebra, &form), Ok(true)))
        };
        let kept = polynomial.coefficients(self.unit).into_iter().skip_while(|group| is_zero(&group.1));
        kept.flat_map(|(power, coefficient)| {
            coefficient.scaled(&Monomial::power(self.unit, power), &1.into()).into_terms()
        })
        .collect()
    }

    fn is_unknown(&self, atom: Atom) -> bool {
        let alphabet = &self.context.algebra.alphabet;
        alphabet.mentions(alphabet.word(atom), |part| self.unknowns.contains(&part))
    }

    /// The first terms, down to the power `lowest`, each as its power and its coefficient.
    fn terms(&mut self, form: &Form, count: u32, lowest: Option<i32>) -> Exact<Option<Vec<(i32, Form)>>> {
        let (closed, budget) = (self.context.algebra.close(form)?, self.context.algebra.budget.clone());
        if closed.numerator().powers().any(|(atom, exponent)| exponent < 0 && self.is_unknown(atom)) {
            return Ok(None);
        }
        let mut below = Polynomial::constant(closed.scale().clone());
        for (factor, exponent) in closed.factors() {
            let factor = self.trimmed(factor);
            let lead = factor.leading(self.unit).1;
            if lead.powers().any(|power| self.is_unknown(power.0)) {
                return Ok(None);
            }
            self.context.require_form(&Fraction::from(lead).into(), Is::Regular, Role::Valid, LEAD)?;
            below = below.times(&factor.pow(*exponent, &budget)?, &budget)?;
        }
        // A limit is not continuous, so it does not extend to where a divisor of the closed form alone vanishes.
        let divisors = self
            .context
            .algebra
            .alphabet
            .divisors(form)
            .into_iter()
            .filter(|_| below.powers().any(|power| power.0 == self.unit));
        for divisor in
            divisors.filter(|divisor| !self.context.algebra.alphabet.has_atom(divisor, self.unit)).collect_vec()
        {
            self.context.require_form(&divisor, Is::Regular, Role::Valid, LEAD)?;
        }
        let (degree, lead) = below.leading(self.unit);
        let (share, below) = (self.context.algebra.reciprocal(&lead.into())?, Fraction::from(below));
        let (mut rest, mut found) = (Fraction::from(closed.numerator().clone()), Vec::new());
        while found.len() < count as usize {
            rest = rest.with_numerator(self.trimmed(rest.numerator()), &budget)?;
            let (power, top) = rest.numerator().leading(self.unit);
            if rest.is_zero() || lowest.is_some_and(|lowest| power - degree < lowest) {
                break;
            } else if top.powers().any(|power| self.is_unknown(power.0)) {
                return Ok(None);
            }
            let algebra = &self.context.algebra;
            let coefficient = algebra.product(&rest.with_numerator(top, &budget)?, &share)?;
            let taken = algebra.product(&algebra.product(&coefficient, &self.power(power - degree))?, &below)?;
            rest = algebra.without_squares(rest.minus(&taken, &budget)?)?;
            found.push((power - degree, self.context.algebra.open(coefficient, form.shape())?));
        }
        Ok(Some(found))
    }

    /// Where a coefficient vanishes, a series has another term in its place.
    fn series(&mut self, terms: Vec<(i32, Form)>, shape: &Shape) -> Exact<Form> {
        let (mut unit, mut parts) = (Fraction::atom(self.large), Vec::new());
        if self.unit != self.large {
            unit = root_of(&mut self.context.algebra, &unit.into())?.scalar();
        }
        for (power, coefficient) in terms {
            let size = if shape.is_scalar() {
                coefficient.scalar()
            } else {
                self.context.algebra.squared_norm(&coefficient)?
            };
            self.context.require_form(&size.into(), Is::Regular, Role::Valid, LEAD)?;
            let algebra = &self.context.algebra;
            parts.push(algebra.scale(&coefficient, &algebra.put(&self.power(power), self.unit, unit.clone())?)?);
        }
        self.context.algebra.add(shape, parts)
    }
}
