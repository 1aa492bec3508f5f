//! Takes the argument of a `sign` or an absolute value by cases.

use super::{functions, holds, is_under_sum, is_zero_now, signed_root};
use crate::Exact;
use crate::algebra::Fraction;
use crate::facts::{Constraint, Genericity, Is, Predicate, Quantifier};
use crate::form::{Form, Letter, Meaning};
use crate::model::Function;
use crate::normal::{Algebra, impose, rebuilt, replace};

/// Each argument that is taken by cases triples the work.
const MOST_ARGUMENTS: usize = 5;

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    Ok(innermost(algebra, form)?.is_some() && by_cases(algebra, form, MOST_ARGUMENTS)?)
}

fn innermost(algebra: &Algebra, form: &Form) -> Exact<Option<(Letter, Fraction)>> {
    let mut parts = algebra.alphabet.parts_of(form);
    parts.sort_by_key(|&part| algebra.alphabet.parts(part).len());
    for part in parts.into_iter().filter(|&part| !is_under_sum(algebra, part)) {
        match algebra.alphabet.meaning(part) {
            Meaning::Function(Function::Sign, argument) => return Ok(Some((part, argument.scalar()))),
            Meaning::Root(square) if let Some(base) = signed_root(algebra, square)? => {
                return Ok(Some((part, base.into())));
            }
            _ => {}
        }
    }
    Ok(None)
}

fn by_cases(algebra: &mut Algebra, form: &Form, most: usize) -> Exact<bool> {
    if is_zero_now(algebra, form)? {
        return Ok(true);
    }
    let Some((letter, argument)) = innermost(algebra, form)?.filter(|_| most > 0) else {
        return holds(algebra, form, functions::vanishes);
    };
    let is_sign = matches!(algebra.alphabet.meaning(letter), Meaning::Function(..));
    // The closed form of an argument says nothing where it divides by zero and the argument does not.
    let (subject, logic) = (Form::from(argument.clone()), algebra.logic());
    let is_regular = |divisor| logic.entails(&Predicate::of(divisor, Is::Regular, logic.alphabet));
    if is_sign && !logic.alphabet.divisors(&subject).into_iter().all(is_regular) {
        return Ok(false);
    }
    let may_vanish = !Genericity { logic, wanted: &|_| Quantifier::All }.is_generic(&subject)?;
    for sign in [1, -1, 0].into_iter().filter(|&sign| sign != 0 || may_vanish) {
        let (case, signed) = (&mut algebra.clone(), algebra.times_ratio(&argument, if sign < 0 { -1 } else { 1 }, 1)?);
        let predicate =
            Predicate::of_scalar(signed.clone(), if sign == 0 { Is::Zero } else { Is::Positive }, &case.alphabet);
        if !can_be_assumed(case, &predicate)? {
            continue;
        }
        let value = if is_sign || sign == 0 { Fraction::integer(sign) } else { signed };
        let form = replace(case, form, letter, value.into()).and_then(|form| rebuilt(case, &form))?;
        if !by_cases(case, &form, most - 1)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Assumes it, unless it is known to be false.
fn can_be_assumed(algebra: &mut Algebra, predicate: &Predicate) -> Exact<bool> {
    for part in algebra.logic().simplified(predicate)? {
        if algebra.logic().refutes(&part) {
            return Ok(false);
        }
        algebra.assume(&part);
        if let Predicate::Form(zero, Is::Zero) = part {
            // No argument from a dense set holds among the zeros.
            let bound = algebra.alphabet.parts_of(&zero).into_iter().map(|letter| (letter, Constraint::Unknown));
            algebra.facts.constraints.extend(bound);
            impose(algebra, &zero)?;
        }
    }
    Ok(true)
}
