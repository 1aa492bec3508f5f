//! Turns the needs of a formula into conditions on its dimensions. This is the one place that
//! says where a formula exists and where its closed form holds.

use itertools::Itertools;
use num_traits::Signed;

use super::form::{Form, Meaning, Sign};
use super::need::Need;
use super::{Evaluation, Exact, Stop};
use crate::algebra::{Fraction, Polynomial};
use crate::domain::{Condition, Range, Size};
use crate::model::{Law, NodeId, Op};

/// A condition on values that a result is stated under.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Proviso {
    pub scalar: Fraction,
    /// Positive, or else only not zero.
    pub positive: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Existence {
    /// Ranks and other conditions of the calculation.
    pub required: Vec<Condition>,
    /// Conditions at whose edge an inverse moment may diverge.
    pub moments: Vec<Condition>,
    /// Sizes that are divided by.
    pub excluded: Vec<Size>,
    /// Sizes at whose zeros the closed form is another.
    pub exceptions: Vec<Size>,
    /// Whether the formula may fail to exist at other dimensions than these say.
    pub doubtful: bool,
    pub provisos: Vec<Proviso>,
    /// What must be invertible, and what not negative, at a point where the formula has a value.
    pub inverted: Vec<Form>,
    pub radicands: Vec<Fraction>,
}

impl Existence {
    /// Under these, and away from the excluded sizes, the formula exists.
    pub fn conditions(&self) -> Vec<Condition> {
        self.required.iter().chain(&self.moments).cloned().unique().collect()
    }

    /// Whether the closed form is the formula's at these dimensions.
    pub fn holds_at(&self, dims: &[i64]) -> bool {
        self.required.iter().chain(&self.moments).all(|condition| condition.holds_at(dims))
            && self.excluded.iter().chain(&self.exceptions).all(|size| size.at(dims) != 0)
    }

    /// Drops the zeros that the range avoids. An excluded zero at its edge becomes a condition.
    fn settle_zeros(&mut self, range: &Range) {
        let mut inside = range.and(self.conditions());
        while let Some((at, sign)) = (0..self.excluded.len())
            .cartesian_product([1, -1])
            .find(|&(at, sign)| inside.implies(&Condition::non_negative(&(&self.excluded[at] * sign))))
        {
            let beyond = Condition::at_least(&(&self.excluded.remove(at) * sign), &Size::one());
            self.required.push(beyond.clone());
            inside = inside.and([beyond]);
        }
        let is_reached = |size: &Size| !inside.and([size, &-size].map(Condition::non_negative)).is_empty();
        self.excluded = self.excluded.drain(..).unique().filter(is_reached).collect();
        let divided_by = |size: &Size| self.excluded.contains(size) || self.excluded.contains(&-size);
        self.exceptions =
            self.exceptions.iter().unique().filter(|size| is_reached(size) && !divided_by(size)).cloned().collect();
    }
}

/// What is positive need not also be said to be non-zero.
fn without_repeats(provisos: Vec<Proviso>) -> Vec<Proviso> {
    let up_to_sign = |proviso: &Proviso| proviso.scalar.clone().max(proviso.scalar.negated());
    let (positive, others): (Vec<_>, Vec<_>) = provisos.into_iter().unique().partition(|proviso| proviso.positive);
    let others = others
        .into_iter()
        .filter(|own| positive.iter().all(|strong| up_to_sign(strong) != up_to_sign(own)))
        .collect_vec();
    [positive, others].concat()
}

impl Evaluation<'_> {
    /// Whether a proviso holds wherever `margin` is positive, or if not `strict`, is not negative.
    pub fn follows_from(&self, proviso: &Proviso, margin: &Form, strict: bool) -> bool {
        let needed = if strict { Sign::NonNegative } else { Sign::Positive };
        let exceeds = |own: &Fraction| {
            own.minus(&margin.scalar(), &self.algebra.budget).is_ok_and(|rest| self.algebra.sign(&rest) >= needed)
        };
        exceeds(&proviso.scalar) || (!proviso.positive && exceeds(&proviso.scalar.negated()))
    }

    /// What it takes for a size to be positive once the ties are put in. Nothing if it evidently is.
    pub fn positivity(&mut self, size: &Size) -> Exact<Option<Proviso>> {
        let form = self.algebra.alphabet.size(&self.size(size)).into();
        let scalar = self.untied(&form, |_, _, _| true)?.scalar();
        self.proviso(scalar, true)
    }

    /// Where these nodes exist, from the needs of all that they are made of.
    pub fn existence(&mut self, roots: &[NodeId]) -> Exact<Existence> {
        let mut found = Existence::default();
        for need in self.needs_under(roots) {
            match need {
                Need::Invertible(form) => found.inverted.push(self.fixed(form)?),
                Need::Radicand(scalar) => found.radicands.push(self.fixed(scalar.into())?.scalar()),
                Need::Moment(condition) => found.moments.push(condition),
                Need::Holds(condition) => found.required.push(condition),
                Need::Except(size) => found.exceptions.push(size),
                Need::Positive(scalar) => found.provisos.push(Proviso { scalar, positive: true }),
                Need::NonZero(scalar) => found.provisos.push(Proviso { scalar, positive: false }),
                Need::Doubt => found.doubtful = true,
            }
        }
        let matrices = found.inverted.iter().filter(|form| !form.shape().is_scalar());
        found.required.extend(matrices.flat_map(|form| self.algebra.rank_conditions(form)).collect_vec());
        let range = self.range().clone();
        self.narrow(range.and(found.conditions()));
        let studied = self.study(&mut found);
        found.settle_zeros(&range);
        self.narrow(range.and(found.conditions()));
        let provisos =
            std::mem::take(&mut found.provisos).into_iter().map(|own| self.proviso(own.scalar, own.positive));
        let provisos = provisos.flatten_ok().collect::<Exact<Vec<_>>>();
        self.narrow(range.clone());
        found.required.retain(|condition| !range.implies(condition));
        found.provisos = without_repeats(provisos?);
        studied.map(|()| found)
    }

    /// A limit has already made its body's needs its own.
    pub(super) fn needs_under(&self, roots: &[NodeId]) -> Vec<Need> {
        if self.needs.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let ties = self.model.symbols.iter().filter_map(|symbol| symbol.tied);
        let (mut pending, mut seen) = (ties.chain(roots.iter().copied()).collect_vec(), vec![false; self.needs.len()]);
        while let Some(node) = pending.pop() {
            match &self.model.node(node).op {
                _ if std::mem::replace(&mut seen[node.0], true) => {}
                Op::Limit { .. } | Op::Series { .. } => {}
                Op::Symbol(id) | Op::Member(id, _) => {
                    pending.extend(self.model.symbol(*id).law.iter().flat_map(Law::arguments))
                }
                op => pending.extend(op.operands()),
            }
        }
        // Of a node that stopped, only what its calculation assumed is left.
        let kept = |node: usize| {
            let stopped = self.form(NodeId(node)).is_err();
            self.needs[node].iter().filter(move |need| !stopped || matches!(need, Need::Holds(_) | Need::Except(_)))
        };
        (0..seen.len())
            .filter(|&node| seen[node] && !self.needs[node].is_empty())
            .flat_map(kept)
            .unique()
            .cloned()
            .collect()
    }

    /// With the tied scalars' values put in.
    fn fixed(&mut self, form: Form) -> Exact<Form> {
        match self.untied(&form, |_, owner, _| owner.is_err()) {
            Ok(form) if form.is_zero() => Ok(form),
            Err(Stop::DivisionByZero) => Err(Stop::unsupported("a value given by `where` makes a divisor zero")),
            result => result,
        }
    }

    /// What is left of a proviso once the factors of evident sign are gone.
    fn proviso(&mut self, scalar: Fraction, positive: bool) -> Exact<Option<Proviso>> {
        let scalar = self.fixed(scalar.into())?.scalar();
        if scalar.is_zero() {
            return Err(Stop::unsupported("a leading coefficient is zero"));
        }
        let (algebra, budget) = (&self.algebra, &self.algebra.budget);
        let parts = scalar.numerator().factored(budget)?;
        let atoms =
            parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent.unsigned_abs()));
        let mut rest = Polynomial::constant(if positive { parts.constant.signum() } else { 1.into() });
        for (factor, exponent) in atoms.chain(parts.factors).chain(scalar.factors().iter().cloned()) {
            if algebra.sign(&factor.negated().into()) == Sign::Positive {
                rest = if positive && exponent % 2 == 1 { rest.negated() } else { rest };
            } else if algebra.sign(&factor.clone().into()) != Sign::Positive {
                rest = rest.times(&factor.pow(if positive { 2 - exponent % 2 } else { 1 }, budget)?, budget)?;
            }
        }
        Ok(Some(Proviso { scalar: rest.into(), positive }).filter(|proviso| !proviso.scalar.is_one()))
    }

    /// Looks at each divisor and radicand over the range in which the ranks are right.
    fn study(&mut self, found: &mut Existence) -> Exact<()> {
        for form in found.inverted.clone() {
            let rest = if form.shape().is_scalar() {
                self.without_sizes(&form.scalar(), &mut found.excluded)?.into()
            } else {
                form
            };
            found.doubtful |= !self.algebra.is_generically_invertible(&rest)?;
        }
        for radicand in &found.radicands {
            let linear = self.algebra.alphabet.as_size(radicand.numerator());
            let below = radicand.with_numerator(Polynomial::constant(1), &self.algebra.budget)?;
            match linear.filter(|_| self.algebra.sign(&below) == Sign::Positive) {
                Some(size) => found.required.push(Condition::non_negative(&size)),
                None => {
                    found.doubtful |=
                        self.algebra.sign(radicand) == Sign::Unknown && !self.algebra.can_be_positive(radicand)?
                }
            }
        }
        Ok(())
    }

    /// Moves the factors that are sizes out of a divisor.
    fn without_sizes(&self, divisor: &Fraction, sizes: &mut Vec<Size>) -> Exact<Fraction> {
        if divisor.is_zero() {
            return Ok(divisor.clone());
        }
        let (alphabet, budget) = (&self.algebra.alphabet, &self.algebra.budget);
        let parts = divisor.numerator().factored(budget)?;
        let square = |atom| match alphabet.meaning(alphabet.scalar_letter(atom)?) {
            Meaning::Root(square) => Some(square.scalar()),
            _ => None,
        };
        let mut rest = Polynomial::term(parts.monomial.part(|atom| square(atom).is_none()), 1);
        // A root is zero where its square is.
        for square in parts.monomial.powers().iter().filter_map(|power| square(power.0)) {
            rest = rest.times(self.without_sizes(&square, sizes)?.numerator(), budget)?;
        }
        for (factor, _) in parts.factors {
            match self.algebra.alphabet.as_size(&factor) {
                Some(size) => sizes.push(size),
                None => rest = rest.times(&factor, budget)?,
            }
        }
        Ok(rest.into())
    }
}
