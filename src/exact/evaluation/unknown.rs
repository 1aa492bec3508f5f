//! The variable of `argmin`, `min` and `solve`: the context of their body, and the values that the variable may take.

use itertools::Itertools;
use num_traits::Signed;

use super::derivatives::{has_law_with, is_of_kind, require_fixed_laws, require_movable, varies};
use super::hypotheses::inner_unknowns;
use super::import::Import;
use super::{Binder, Evaluation, symbols};
use crate::algebra::Fraction;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Kind, Letter, Meaning, Slot, Word};
use crate::model::{Comparison, NodeId, Op, Property, Relation, Symbol, SymbolId};
use crate::normal::entrywise::{diagonal, diagonal_matrix};
use crate::normal::{Algebra, Substitution, inverse_of};
use crate::{Exact, Requirement, Role, Stop};

const OUTSIDE: &str = "the value that was found for a variable is not among those that it takes";
const UNMET: &str = "the conditions put an equation on the variable of `argmin`, `min` or `solve`, which the free \
                     result may not meet; `where` gives the variable a value afterwards";

pub(super) struct Unknown<'s> {
    pub inner: Evaluation<'s>,
    pub symbol: &'s Symbol,
    /// In the inner context, as the body is.
    pub letter: Letter,
    pub body: Form,
    /// What the body requires of the variable, and its stated bounds.
    pub conditions: Vec<Requirement>,
    /// What the stated equations on the variable set to zero. They may constrain it, or only speak of its value outside,
    /// and the two readings agree if the free result meets them.
    equations: Vec<Form>,
    /// What `admit` must still require of a value: the symbol's property, unless the value has been confined to it.
    pub property: Property,
}

impl<'s> Unknown<'s> {
    /// The body must have its closed form wherever it exists. What that needs of other symbols is required outside.
    pub fn new(outer: &mut Evaluation<'s>, body: NodeId, id: SymbolId, word: &str) -> Exact<Self> {
        let (model, refuse) = (outer.model(), |cause: &str| Stop::Unsupported(format!("`{word}` {cause}")));
        let symbol = model.symbol(id);
        require_movable(symbol)?;
        if model.dims.iter().filter_map(|dim| dim.value).any(|value| model.names(value, id)) {
            return Err(refuse("varies a dimension, which has whole values only"));
        }
        let mut inner = outer.child(Binder::Free(id, body))?;
        let is_tied = |&other: &SymbolId| {
            let names = |it: &Comparison, symbol| model.names(it.left, symbol) || model.names(it.right, symbol);
            outer.statement.hypotheses.iter().any(|hypothesis| names(hypothesis, id) && names(hypothesis, other))
        };
        let tied: Vec<_> = inner_unknowns(model, body, id).filter(is_tied).collect();
        let mut equations = equations_on(&mut inner, body, id)?;
        let has_gaps = model.needed(&[body]).into_iter().any(|node| matches!(model.node(node).op, Op::When { .. }));
        let (letter, body) = (symbols::letter(&inner, id), inner.form(body));
        let algebra = &inner.algebra;
        if body.as_ref().is_ok_and(|body| algebra.alphabet.symbols_of(body).into_iter().any(|it| tied.contains(&it))) {
            return Err(refuse("has a bound with a symbol that is both fixed and varied in its body"));
        }
        let is_moving = |requirement: &Requirement| varies(algebra, &requirement.predicate, letter);
        let (mut conditions, fixed): (Vec<_>, Vec<_>) = inner.requirements.iter().cloned().partition(is_moving);
        let in_law =
            |requirement: &Requirement| has_law_with(algebra, &requirement.predicate.form(&algebra.alphabet), letter);
        // Such a condition stands for one at each draw or index, or for none if the sum is empty.
        let is_many = |requirement: &Requirement| {
            let parts = algebra.alphabet.parts_of(&requirement.predicate.form(&algebra.alphabet));
            let is_summed = |part| matches!(algebra.alphabet.meaning(part).slot(), Some(Slot::Free(_)));
            has_gaps || parts.into_iter().any(|part| algebra.law_of(part).is_some() || is_summed(part))
        };
        if inner.requirements.iter().any(in_law) {
            return Err(refuse("varies the law of a divisor, which may be zero at the value that it finds"));
        } else if conditions.iter().any(|requirement| !requirement.role.is_necessary()) {
            return Err(refuse("has a body with another closed form at some values of its variable"));
        } else if conditions.iter().any(is_many)
            || inner.step_divisors.iter().any(|divisor| varies(algebra, &divisor.predicate, letter))
        {
            return Err(refuse("has a body whose domain depends on a random variable or on the terms of a sum"));
        }
        let stated = inner.hypotheses().map_err(Stop::clone)?.iter().cloned();
        for bound in
            stated.map(|predicate| Requirement { predicate, role: Role::Valid, reason: OUTSIDE }).filter(is_moving)
        {
            match bound.predicate {
                // Bounds on a matrix may amount to an equation: `A > 0` also says that `A` is symmetric.
                Predicate::Form(gap, Is::Zero) if !symbol.shape.is_scalar() => equations.push(gap),
                _ => conditions.push(bound),
            }
        }
        let zero = Substitution::from_iter([(letter, Form::zero(outer.shape(&symbol.shape)))]);
        let mut import = Import::of_child(outer, &inner, Role::Sufficient, zero);
        fixed.iter().try_for_each(|requirement| import.require(requirement, requirement.role))?;
        let body = match body {
            Err(stop @ Stop::Undefined { unless_zero: Some(_), .. }) => Err(stop.of_one_term()),
            body => body.or_else(|stop| import.result(Err(stop))),
        }?;
        require_fixed_laws(algebra, &body, letter)?;
        Ok(Self { inner, symbol, letter, body, conditions, equations, property: symbol.property })
    }

    /// Whether a bound holds the variable back, and not only the poles of the body.
    pub fn is_bounded(&self) -> bool {
        // A divisor with a `sign` in it may vanish on an open interval.
        let is_pole = |Requirement { predicate, role, .. }: &Requirement| {
            *role == Role::Divisor && self.is_polynomial(&predicate.form(&self.inner.algebra.alphabet))
        };
        !(self.equations.is_empty() && self.conditions.iter().all(is_pole))
    }

    /// Whether it ranges over a whole vector space, but for those poles.
    pub fn is_free(&self) -> bool {
        !self.is_bounded() && matches!(self.symbol.property, Property::General | Property::Symmetric)
    }

    pub fn is_in(&self, form: &Form) -> bool {
        self.inner.algebra.alphabet.parts_of(form).contains(&self.letter)
    }

    /// Whether a form of the inner context is a polynomial in the variable's entries.
    pub fn is_polynomial(&self, form: &Form) -> bool {
        let alphabet = &self.inner.algebra.alphabet;
        let is_plain = |part: Letter| {
            !alphabet.parts(part)[1..].contains(&self.letter) || matches!(alphabet.meaning(part), Meaning::Sum { .. })
        };
        alphabet.parts_of(form).into_iter().all(is_plain)
            && !alphabet.forms_in(form).flat_map(|part| alphabet.divisors(part)).any(|divisor| self.is_in(&divisor))
    }

    /// A form of the inner context, where the variable has a value of the outer one.
    pub fn at(&self, outer: &mut Evaluation<'s>, form: &Form, value: &Form, role: Role) -> Exact<Form> {
        Import::of_child(outer, &self.inner, role, Substitution::from_iter([(self.letter, value.clone())])).form(form)
    }

    /// A new letter of the outer context for the entries that can be chosen: a column for a row or a diagonal matrix.
    pub fn coordinates(&self, outer: &mut Evaluation) -> Exact<Letter> {
        let whole = Form::zero(outer.shape(&self.symbol.shape));
        let shape = self.entries(outer, &whole)?.shape().clone();
        let is_symmetric = self.symbol.property.is_self_adjoint() && !self.symbol.is_diagonal;
        let property = if is_symmetric { Property::Symmetric } else { Property::General };
        outer.algebra.auxiliary(shape, Kind::from(self.symbol).with(property))
    }

    /// The entries that `coordinates` stands for, of a form in the variable's shape.
    pub fn entries(&self, outer: &mut Evaluation, form: &Form) -> Exact<Form> {
        match () {
            _ if self.symbol.is_diagonal => diagonal(&mut outer.algebra, form),
            _ if form.shape().rows.is_one() => outer.algebra.transpose(form),
            _ => Ok(form.clone()),
        }
    }

    /// Undoes `entries`.
    pub fn value(&self, outer: &mut Evaluation, entries: &Form) -> Exact<Form> {
        match () {
            _ if self.symbol.is_diagonal => diagonal_matrix(&mut outer.algebra, entries),
            _ if outer.shape(&self.symbol.shape).rows.is_one() => outer.algebra.transpose(entries),
            _ => Ok(entries.clone()),
        }
    }

    /// Requires that the variable may take the value. With a necessary role, the binder has no value where it may not.
    pub fn admit(self, outer: &mut Evaluation<'s>, value: &Form, role: Role) -> Exact<()> {
        let conjugate = outer.algebra.conjugate(value)?;
        let imaginary = outer.difference(value, &conjugate)?;
        let fits = self.symbol.is_complex || outer.reduced(&imaginary)?.is_zero();
        if !fits || !is_of_kind(outer, value, self.symbol)? {
            return Err(Stop::unsupported(OUTSIDE));
        }
        for equation in &self.equations {
            if !self.at(outer, equation, value, Role::Valid).and_then(|gap| outer.reduced(&gap))?.is_zero() {
                return Err(Stop::unsupported(UNMET));
            }
        }
        match self.property {
            Property::Positive => require_positive(outer, value, role, OUTSIDE)?,
            // A condition that is printed must leave room, which the edge of the cone alone does not.
            Property::Semidefinite => {
                let inside = Predicate::of(value.clone(), Is::NonNegative, &outer.algebra.alphabet);
                if !outer.algebra.logic().entails(&inside) {
                    require_positive(outer, value, Role::Valid, OUTSIDE)?;
                }
            }
            _ => {}
        }
        let role = if role.is_necessary() { Role::Divisor } else { Role::Valid };
        let point = Substitution::from_iter([(self.letter, value.clone())]);
        let mut import = Import::of_child(outer, &self.inner, Role::Valid, point);
        for requirement in self.conditions {
            import.require(&Requirement { reason: OUTSIDE, ..requirement }, role)?;
        }
        outer.keep(self.inner);
        Ok(())
    }
}

/// For each stated equation on the variable, the difference of its sides. A condition on this very minimiser or solution
/// is no constraint on it.
fn equations_on(inner: &mut Evaluation, body: NodeId, id: SymbolId) -> Exact<Vec<Form>> {
    let (model, mut gaps) = (inner.model(), Vec::new());
    for &Comparison { left, relation, right } in &inner.statement.hypotheses {
        let ops = model.needed(&[left, right]).into_iter().map(|node| &model.node(node).op);
        let binders = ops.filter(|op| op.unknown().is_some()).collect_vec();
        let is_own = |op: &&Op| op.unknown() == Some(id) && op.operands() == [body];
        if binders.iter().any(is_own) || !(model.names_freely(left, id) || model.names_freely(right, id)) {
            continue;
        } else if !binders.is_empty() {
            return Err(Stop::unsupported(
                "a condition ties the variable of one `argmin`, `min` or `solve` to another",
            ));
        } else if relation == Relation::Equal {
            let gap =
                inner.form(left).and_then(|left| inner.form(right).and_then(|right| inner.difference(&left, &right)));
            gaps.push(
                gap.map_err(|stop| if matches!(stop, Stop::Exhausted(_)) { stop } else { Stop::unsupported(UNMET) })?,
            );
        }
    }
    Ok(gaps)
}

/// A zero is judged on its own: the side does not exist there, but the other may divide by the same. No range is parted
/// by the sign of a matrix, so nothing is said of where that fails.
pub(super) fn require_positive(context: &mut Evaluation, form: &Form, role: Role, reason: &'static str) -> Exact<()> {
    let form = &of_same_sign(&mut context.algebra, form)?;
    for weight in open_weights(&context.algebra, form) {
        context.require_form(&weight, Is::Positive, Role::Valid, reason)?;
    }
    let (logic, alphabet) = (context.algebra.logic(), &context.algebra.alphabet);
    if logic.refutes(&Predicate::of(form.clone(), Is::Positive, alphabet)) {
        return Err(role.stop(reason));
    } else if !form.shape().is_scalar() && !logic.entails(&Predicate::Form(form.clone(), Is::NonNegative)) {
        return context.require_form(form, Is::Positive, Role::Valid, reason);
    }
    context.require_form(form, Is::NonNegative, role, reason)?;
    context.require_form(form, Is::Regular, role, reason)
}

/// Of one term, the scalar if the matrix is positive. A product of inverses is turned into one without them.
fn of_same_sign(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let Some((word, scalar)) = form.only_term() else { return Ok(form.clone()) };
    let matrix = Form::of_word(form.shape().clone(), word);
    if algebra.logic().definiteness(&matrix) == Sign::Positive {
        Ok(scalar.clone().into())
    } else if word.iter().all(|&letter| matches!(algebra.alphabet.meaning(letter), Meaning::Inverse(_))) {
        let inverse = inverse_of(algebra, &matrix)?;
        algebra.scale(&inverse, scalar)
    } else {
        Ok(form.clone())
    }
}

/// Of a sum of semidefinite words such as `X' X + s I`, the coefficients of unknown sign, if none is written with a
/// minus. That they are positive is more than is needed, but unlike the sign of the sum it can be met at every size.
fn open_weights(algebra: &Algebra, form: &Form) -> Vec<Form> {
    let (logic, alphabet) = (algebra.logic(), &algebra.alphabet);
    let is_added = |(word, weight): (&Word, &Fraction)| {
        logic.definiteness(&Form::of_word(form.shape().clone(), word)) != Sign::Unknown
            && weight.numerator().terms().iter().all(|term| term.1.is_positive())
    };
    let has_two_sizes = form.terms().keys().flatten().any(|&letter| !alphabet.shape(&[letter]).is_square());
    let applies = has_two_sizes && logic.definiteness(form) == Sign::Unknown && form.terms().iter().all(is_added);
    let open = form.terms().values().filter(|weight| applies && logic.sign(weight) == Sign::Unknown);
    open.cloned().map(Form::from).collect()
}
