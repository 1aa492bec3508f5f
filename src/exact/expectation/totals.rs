//! The sum of a family of Wishart or Gram matrices of one scale is a Wishart matrix, whose degrees are the sum of theirs.

use itertools::Itertools;

use super::variables::field_of;
use super::{Event, Integrator, Variable, White, whiten};
use crate::Exact;
use crate::domain::{Condition, Size};
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::SymbolId;
use crate::normal::{open_sum, renamed, replace};

/// The form with a new variable for each such sum over a chosen family. Members that it names stay as they are.
pub(super) fn with_totals(
    integrator: &mut Integrator,
    mut form: Form,
    is_chosen: impl Fn(SymbolId) -> bool,
    variables: &mut Vec<Variable>,
) -> Exact<Form> {
    let alphabet = &integrator.algebra.alphabet;
    let sums =
        alphabet.parts_of(&form).into_iter().filter(|&part| matches!(alphabet.meaning(part), Meaning::Sum { .. }));
    for sum in sums.collect_vec() {
        let alphabet = &integrator.algebra.alphabet;
        let &[_, member] = alphabet.parts(sum) else { continue };
        let Meaning::Member(family, Slot::Bound(_)) = *alphabet.meaning(member) else { continue };
        let others = alphabet.parts_of(&form).into_iter().filter(|&part| part != member).collect_vec();
        let slots = others.iter().filter(|&&part| alphabet.meaning(part).owner() == Some(family));
        let named = slots.filter_map(|&part| alphabet.meaning(part).slot()).collect_vec();
        let is_shared = |&other: &Letter| {
            other != sum
                && matches!(alphabet.meaning(other), Meaning::Sum { body, .. } if alphabet.parts_of(body).contains(&member))
        };
        if is_chosen(family)
            && others.contains(&sum)
            && !others.iter().any(is_shared)
            && named.iter().all(|slot| matches!(slot, Slot::Named(_)))
            && !integrator.algebra.laws.indices.contains_key(&family)
            && let Some(value) = total_of(integrator, sum, &named, variables)?
        {
            integrator.record(|| Event::Change { letter: sum, value: value.clone() });
            form = replace(integrator.algebra, &form, sum, value)?;
        }
    }
    Ok(form)
}

fn total_of(
    integrator: &mut Integrator,
    sum: Letter,
    named: &[Slot],
    variables: &mut Vec<Variable>,
) -> Exact<Option<Form>> {
    let opened = open_sum(integrator.algebra, sum)?;
    let ([(index, count)], &[member]) =
        (&opened.indices[..], &integrator.algebra.alphabet.letters_of(&opened.body)[..])
    else {
        return Ok(None);
    };
    let Some((degrees, scale)) = as_wishart(integrator, &opened.body, member)? else { return Ok(None) };
    let left = count + -(named.len() as i64);
    let (Some(all), Some(degrees)) = (degrees.times(count), degrees.times(&left)) else { return Ok(None) };
    integrator.require(Condition::at_least(&all, &opened.body.shape().rows).into());
    let parts = named.iter().map(|&slot| renamed(integrator.algebra, &opened.body, &[(*index, slot)]));
    let mut parts = parts.collect::<Exact<Vec<_>>>()?;
    if left.as_literal() != Some(0) {
        integrator.require(Condition::at_least(&left, &Size::one()).into());
        let white = integrator.variable(
            opened.body.shape(),
            White::Wishart { degrees },
            field_of(integrator.algebra, member),
            variables,
        )?;
        let cols = scale.as_ref().map(|scale| integrator.algebra.transpose(scale)).transpose()?;
        parts.push(whiten::coloured(integrator.algebra, white, scale.as_ref(), cols.as_ref())?);
    }
    integrator.algebra.add(opened.body.shape(), parts).map(Some)
}

/// The degrees and the scale of a term that is a member or its Gram matrix.
fn as_wishart(integrator: &mut Integrator, term: &Form, member: Letter) -> Exact<Option<(Size, Option<Form>)>> {
    let value = integrator.algebra.letter(member)?;
    let (adjoint, shape) = (integrator.algebra.adjoint(&value)?, value.shape());
    Ok(match integrator.law(member)? {
        Some(Distribution::Wishart { degrees, scale }) if *term == value => Some((degrees, scale)),
        Some(Distribution::Normal { mean: None, rows, cols: None }) if *term == integrator.algebra.gram(&value)? => {
            Some((shape.cols.clone(), rows))
        }
        Some(Distribution::Normal { mean: None, rows: None, cols })
            if *term == integrator.algebra.gram(&adjoint)? =>
        {
            Some((shape.rows.clone(), cols.map(|cols| integrator.algebra.transpose(&cols)).transpose()?))
        }
        _ => None,
    })
}
