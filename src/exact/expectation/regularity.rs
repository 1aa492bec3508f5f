//! A random form whose terms may cancel, as those of a centred sum of squares do, is regular or not negative almost
//! surely if changes of variables make it a product of Wishart matrices and of fixed factors that are.

use itertools::Itertools;

use super::variables::mentions;
use super::{Integrator, Variable, White, changes, degrees, polar, radial, totals, whiten};
use crate::Exact;
use crate::facts::{Facts, Genericity, Is, Predicate, Quantifier, Sign};
use crate::form::{Form, Letter, Slot};
use crate::law::Distribution;
use crate::model::SymbolId;
use crate::normal::{Algebra, inverse_of};

const STEPS: i64 = 4_000_000;

/// For which values of each fixed symbol.
type Values<'a> = &'a dyn Fn(SymbolId) -> Quantifier;

/// Under these facts. True only if it is shown.
pub fn holds_almost_surely(algebra: &Algebra, facts: &Facts, form: &Form, is: Is, values: Values) -> Exact<bool> {
    let is_normal =
        |part| matches!(algebra.law_of(part), Some(Distribution::Normal { .. } | Distribution::Wishart { .. }));
    let is_asked = is == Is::Regular || (is == Is::NonNegative && form.shape().is_scalar());
    if !is_asked || !algebra.alphabet.parts_of(form).into_iter().any(is_normal) {
        return Ok(false);
    }
    let mut copy = algebra.clone();
    (copy.facts, copy.keeps_random_sums) = (facts.clone(), true);
    Ok(copy.attempt(STEPS, |copy| shows(&mut Integrator::new(copy, None), form, is, values))?.unwrap_or(false))
}

fn shows(integrator: &mut Integrator, form: &Form, is: Is, values: Values) -> Exact<bool> {
    let Some((inverse, mut variables)) =
        inverse_of(integrator.algebra, form).and_then(|inverse| in_white_letters(integrator, inverse))?
    else {
        return Ok(false);
    };
    let inverse = changes::made_polynomial(integrator, inverse, &mut variables)?;
    let (logic, alphabet) = (integrator.algebra.logic(), &integrator.algebra.alphabet);
    let wanted = |letter: Letter| match alphabet.meaning(letter).owner() {
        Some(owner) if alphabet.is_point(letter) => values(owner).max(Quantifier::AlmostAll),
        Some(owner) => values(owner),
        None => Quantifier::Some,
    };
    let is_plain = |letter: Letter| {
        !mentions(integrator.algebra, &alphabet.parts(letter)[1..], &variables)
            || polar::wishart_under(integrator.algebra, letter, &variables).is_some()
            || variables.iter().any(|variable| degrees::is_determinant_of(integrator.algebra, letter, variable))
    };
    if !alphabet.letters_of(&inverse).into_iter().all(is_plain) {
        return Ok(false);
    }
    let (genericity, mut fixed) = (Genericity { logic, wanted: &wanted }, Vec::new());
    for requirement in integrator.requirements.iter().filter(|requirement| !logic.entails(&requirement.predicate)) {
        let Predicate::Form(scale, Is::Regular) = &requirement.predicate else { return Ok(false) };
        fixed.push(scale.clone());
    }
    for divisor in alphabet.forms_in(&inverse).flat_map(|inner| alphabet.divisors(inner)).unique() {
        let parts = alphabet.parts_of(&divisor);
        match variables.iter().find(|variable| parts.contains(&variable.letter)) {
            Some(variable) if is_of_full_rank(integrator.algebra, &divisor, variable) => {}
            Some(_) => return Ok(false),
            None => fixed.push(divisor),
        }
    }
    let has_sign = is == Is::Regular || logic.sign(&inverse.scalar()) >= Sign::NonNegative;
    Ok(has_sign && fixed.iter().map(|form| genericity.is_generic(form)).fold_ok(true, |all, one| all && one)?)
}

/// A variable is written in white letters before those that its law names. Nothing if there is another law.
fn in_white_letters(integrator: &mut Integrator, mut form: Form) -> Exact<Option<(Form, Vec<Variable>)>> {
    let mut variables: Vec<Variable> = Vec::new();
    let mut current = None;
    loop {
        let alphabet = &integrator.algebra.alphabet;
        let is_left = |&part: &Letter| {
            integrator.algebra.law_of(part).is_some() && variables.iter().all(|variable| variable.letter != part)
        };
        let left = alphabet.parts_of(&form).into_iter().filter(is_left);
        let Some(letter) = left.max_by_key(|&part| alphabet.meaning(part).owner()) else {
            return Ok(Some((form, variables)));
        };
        let owner = alphabet.meaning(letter).owner();
        if std::mem::replace(&mut current, owner) != owner {
            form = totals::with_totals(integrator, form, |family| Some(family) == owner, &mut variables)?;
            continue;
        }
        // Members at other positions may be one and the same.
        let is_own = matches!(alphabet.meaning(letter).slot(), None | Some(Slot::Named(_)));
        if !is_own
            || !matches!(
                integrator.algebra.law_of(letter),
                Some(Distribution::Normal { .. } | Distribution::Wishart { .. })
            )
        {
            return Ok(None);
        }
        let (white, new) = whiten::whitened(integrator, &form, &[letter])?;
        form = white;
        variables.extend(new);
    }
}

/// Whether the divisor is the variable's squared norm, or is a Wishart matrix with enough degrees or its determinant.
fn is_of_full_rank(algebra: &Algebra, divisor: &Form, variable: &Variable) -> bool {
    let (alphabet, letter) = (&algebra.alphabet, variable.letter);
    let Some((word, scalar)) = divisor.only_term() else { return false };
    let is_itself = match scalar.as_term().map(|term| term.0.powers()) {
        Some(&[(atom, 1)]) if word.is_empty() && radial::is_radius(algebra, atom, variable) => return true,
        Some(&[(atom, 1)]) if word.is_empty() => alphabet
            .scalar_letter(atom)
            .is_some_and(|own| own == letter || degrees::is_determinant_of(algebra, own, variable)),
        Some([]) => word[..] == [letter],
        _ => false,
    };
    matches!(&variable.law, White::Wishart { degrees } if is_itself && algebra.logic().is_at_least(degrees, alphabet.rows(letter)))
}
