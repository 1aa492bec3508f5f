//! A power of a Wishart determinant, or of a chi-square variable, is the density of that law with other degrees. So it
//! leaves the integrand as a constant, and a sum that has the variable can still be pooled.

use super::variables::{field_of, has_variable};
use super::{Event, Integrator, Variable, White, polar, wishart};
use crate::algebra::{Atom, Monomial};
use crate::domain::Condition;
use crate::form::{Form, Letter, Meaning, Orientation};
use crate::model::Function;
use crate::normal::Algebra;
use crate::{Exact, Stop};

/// A form with the same mean, if the whole has such a factor for a variable of the sum.
pub(super) fn with_other_degrees(
    integrator: &mut Integrator,
    form: &Form,
    sum: &Form,
    variables: &mut Vec<Variable>,
) -> Exact<Option<Form>> {
    let scalar = integrator.algebra.close(form)?;
    let (common, summands) = (scalar.numerator().content().0, integrator.algebra.alphabet.letters_of(sum));
    for at in (0..variables.len()).filter(|&at| summands.contains(&variables[at].letter)).collect::<Vec<_>>() {
        let variable = variables[at].clone();
        let White::Wishart { degrees } = &variable.law else {
            if has_length_apart(integrator.algebra, &common, sum, &variable) {
                return polar::without_sandwich(integrator, form, variables);
            }
            continue;
        };
        let weight = common.part(|atom| halves(integrator.algebra, atom, &variable).is_some());
        let halves: i64 = weight
            .powers()
            .iter()
            .filter_map(|&(atom, power)| Some(self::halves(integrator.algebra, atom, &variable)? * i64::from(power)))
            .sum();
        let (size, reals) = (
            integrator.algebra.alphabet.rows(variable.letter).clone(),
            2 / field_of(integrator.algebra, variable.letter).alpha(),
        );
        let is_polynomial = size.is_one() && halves >= 0 && halves % 2 == 0;
        if weight.is_one() || is_polynomial || halves % reals != 0 {
            continue;
        }
        let moment =
            integrator.of_scalar(weight.clone().into(), std::slice::from_ref(&variable)).map_err(Stop::of_one_term)?;
        let degrees = degrees + halves / reals;
        integrator.require(Condition::at_least(&degrees, &size).into());
        let rest = scalar.times(&weight.inverse().into(), &integrator.algebra.budget)?;
        let rest = integrator.algebra.product(&rest, &moment)?;
        variables[at].law = White::Wishart { degrees };
        integrator.record(|| Event::Function { integrand: scalar.clone(), mean: rest.clone() });
        integrator.record(|| Event::Variable { letter: variable.letter, law: variables[at].law.clone() });
        return integrator.algebra.open(rest, form.shape()).map(Some);
    }
    Ok(None)
}

/// The power of the variable's determinant that an atom is, in halves.
fn halves(algebra: &Algebra, atom: Atom, variable: &Variable) -> Option<i64> {
    let letter = algebra.alphabet.scalar_letter(atom)?;
    match letter == variable.letter || is_determinant_of(algebra, letter, variable) {
        true => Some(2),
        false => wishart::is_power_of(algebra, letter, variable.letter),
    }
}

pub(super) fn is_determinant_of(algebra: &Algebra, letter: Letter, variable: &Variable) -> bool {
    matches!(algebra.alphabet.meaning(letter), Meaning::Function(Function::Determinant, matrix)
        if matrix.only_term().is_some_and(|(word, scalar)| word[..] == [variable.letter] && scalar.is_one()))
}

/// Whether a Gaussian vector is in the sum only by its squared length, which the whole divides by or has the root of.
fn has_length_apart(algebra: &Algebra, common: &Monomial, sum: &Form, variable: &Variable) -> bool {
    let (alphabet, letter) = (&algebra.alphabet, variable.letter);
    let is_length = |atom: Atom| {
        matches!(*alphabet.word(atom), [row, column] if row.upright() == letter
            && alphabet.rows(row).is_one()
            && column == alphabet.oriented(row, Orientation::ADJOINT))
    };
    let is_its_root = |root: Letter| matches!(alphabet.meaning(root), Meaning::Root(square) if matches!(square.scalar().atoms()[..], [atom] if is_length(atom)));
    let is_apart = |&(atom, power): &(Atom, i32)| {
        (power < 0 && is_length(atom)) || alphabet.scalar_letter(atom).is_some_and(is_its_root)
    };
    let has_it = |&atom: &Atom| has_variable(algebra, atom, std::slice::from_ref(variable));
    variable.law == White::Gaussian
        && sum.shape().is_scalar()
        && sum.scalar().atoms().into_iter().filter(has_it).all(is_length)
        && common.powers().iter().any(is_apart)
}
