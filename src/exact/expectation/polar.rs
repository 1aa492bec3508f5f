//! Changes of variables for one Gram or Wishart matrix between fixed factors, which leave a white Wishart matrix.

use itertools::Itertools;

use super::variables::field_of;
use super::{Integrator, Variable, White, no_rational_form, wishart};
use crate::Exact;
use crate::diagram::Field;
use crate::domain::{Condition, Shape};
use crate::form::{Form, Letter, Meaning, Orientation, Word};
use crate::model::{Function, Property};
use crate::normal::{Algebra, inverse_of, root_of};

/// A word `outer · core · outer'` that is inverted or under a root.
struct Sandwich {
    /// The position of the core's variable.
    variable: usize,
    outer: Word,
    core: Core,
}

enum Core {
    /// `X X'`, for a Gaussian `X` that is a letter in any orientation.
    Gram(Letter),
    Wishart,
    InverseWishart(Letter),
}

/// The form after one change. Nothing if no obstacle is a sandwich.
pub(super) fn without_sandwich(
    integrator: &mut Integrator,
    form: &Form,
    variables: &mut Vec<Variable>,
) -> Exact<Option<Form>> {
    let sandwiches = obstacles(integrator.algebra, form).into_iter().map(|word| sandwich(integrator, &word, variables));
    let sandwiches = sandwiches.flatten_ok().collect::<Exact<Vec<_>>>()?.into_iter();
    let Some(Sandwich { variable, outer, core }) = sandwiches.min_by_key(|found| found.outer.len()) else {
        return Ok(None);
    };
    let Variable { letter, law } = variables.remove(variable);
    Ok(Some(match (core, law) {
        (Core::Gram(side), _) => {
            let value = if outer.is_empty() {
                polar(integrator, form, side, variables)?
            } else {
                projected(integrator, side, &outer, variables)?
            };
            let value = integrator.algebra.oriented(&value, side.orientation())?;
            integrator.change(form, letter, value)?
        }
        (Core::Wishart, White::Wishart { degrees }) => {
            let shape = Shape::new(integrator.algebra.alphabet.rows(letter), &degrees);
            let gram = integrator
                .variable(&shape, White::Gaussian, field_of(integrator.algebra, letter), variables)
                .and_then(|x| integrator.algebra.gram(&x))?;
            integrator.change(form, letter, gram)?
        }
        (Core::InverseWishart(inverse), White::Wishart { degrees }) => {
            corner_of_inverse(integrator, form, [letter, inverse], &outer, &degrees, variables)?
        }
        _ => return Err(no_rational_form()),
    }))
}

/// The Wishart variable that a letter is, or is the inverse or root of.
pub(super) fn wishart_under(algebra: &Algebra, letter: Letter, variables: &[Variable]) -> Option<usize> {
    let under = |base| letter == base || wishart::is_power_of(algebra, letter, base).is_some();
    variables.iter().position(|variable| matches!(variable.law, White::Wishart { .. }) && under(variable.letter))
}

/// The words that are inverted, divided by or under a root. A matrix root counts only if it is
/// that of a bare Gram matrix, since the other changes need the full rank that an inverse assures.
fn obstacles(algebra: &Algebra, form: &Form) -> Vec<Word> {
    let alphabet = &algebra.alphabet;
    let mut atoms = form.terms().values().flat_map(|coefficient| coefficient.divisor_atoms()).collect_vec();
    let mut words = Vec::new();
    for letter in alphabet.parts_of(form) {
        match alphabet.meaning(letter) {
            Meaning::Root(square) if square.shape().is_scalar() => atoms.extend(square.scalar().atoms()),
            Meaning::Root(square) => words.extend(square.only_term().map(|term| term.0).filter(|word| word.len() == 2)),
            Meaning::Function(Function::Log, argument) => atoms.extend(argument.scalar().atoms()),
            Meaning::Function(Function::Determinant, matrix) => {
                words.extend(matrix.only_term().map(|term| term.0).filter(|word| word.len() <= 2))
            }
            Meaning::Inverse(matrix) => words.extend(matrix.only_term().map(|term| term.0)),
            _ => {}
        }
    }
    let paths = atoms.into_iter().unique().map(|atom| alphabet.word(atom));
    let paths = paths.filter(|word| word.first().is_some_and(|&first| alphabet.rows(first).is_one()));
    words.into_iter().cloned().chain(paths.map(Word::from)).collect()
}

fn sandwich(integrator: &mut Integrator, word: &[Letter], variables: &[Variable]) -> Exact<Option<Sandwich>> {
    let (half, alphabet) = ((word.len() - 1) / 2, &integrator.algebra.alphabet);
    let (outer, core) = (&word[..half], &word[half..word.len() - half]);
    if word.len() > 1 && *alphabet.adjoint(core) != *core {
        return Ok(None);
    }
    // The two sides may have commuting letters in different orders.
    let is_symmetric = outer.is_empty() || {
        let mirrored = integrator.algebra.word(&word[word.len() - half..])?;
        integrator.algebra.adjoint(&mirrored)? == integrator.algebra.word(outer)?
    };
    Ok(is_symmetric.then(|| around_variable(integrator, word, variables)).flatten())
}

fn around_variable(integrator: &Integrator, word: &[Letter], variables: &[Variable]) -> Option<Sandwich> {
    let alphabet = &integrator.algebra.alphabet;
    let (outer, middle) = (&word[..(word.len() - 1) / 2], word[(word.len() - 1) / 2]);
    let gaussian =
        variables.iter().position(|variable| variable.letter == middle.upright() && variable.law == White::Gaussian);
    let (variable, core) = match gaussian {
        // The core is self-adjoint, so a lone normal letter is a scalar, and then the whole word.
        Some(variable) => (variable, Core::Gram(middle)),
        _ if outer.is_empty() || word.len().is_multiple_of(2) => return None,
        _ => match (wishart_under(integrator.algebra, middle, variables)?, alphabet.meaning(middle)) {
            (variable, Meaning::Inverse(_)) => (variable, Core::InverseWishart(middle)),
            (variable, Meaning::Auxiliary(_)) => (variable, Core::Wishart),
            _ => return None,
        },
    };
    let separate = !alphabet.mentions(outer, |part| part == variables[variable].letter);
    // A real law has no symmetry that could turn a complex subspace.
    let can_turn = field_of(integrator.algebra, variables[variable].letter) == Field::Complex
        || outer.iter().all(|&letter| alphabet.is_real(letter));
    (separate && can_turn).then(|| Sandwich { variable, outer: outer.into(), core })
}

/// A wide Gaussian is `Q^(1/2) V'`, with `Q = X X'` Wishart and `V` an independent Haar matrix.
fn polar(integrator: &mut Integrator, form: &Form, gaussian: Letter, variables: &mut Vec<Variable>) -> Exact<Form> {
    let (shape, field) = (integrator.algebra.alphabet.shape(&[gaussian]), field_of(integrator.algebra, gaussian));
    let (alphabet, is_wide) = (&integrator.algebra.alphabet, Condition::at_least(&shape.cols, &shape.rows));
    let gram = [gaussian, alphabet.oriented(gaussian, Orientation::ADJOINT)];
    let inverts_it = |part| match alphabet.meaning(part) {
        Meaning::Inverse(matrix) => matrix.only_term().is_some_and(|term| term.0[..] == gram),
        _ => false,
    };
    // With fewer columns there is no inverse, and so no other closed form to look for.
    if alphabet.parts_of(form).into_iter().any(inverts_it) {
        integrator.require_for_moments(is_wide);
    } else {
        integrator.require(is_wide.into());
    }
    let wishart = integrator.variable(
        &Shape::square(&shape.rows),
        White::Wishart { degrees: shape.cols.clone() },
        field,
        variables,
    )?;
    let haar = integrator.variable(&shape.transposed(), White::Haar, field, variables)?;
    let (root, haar) = (root_of(integrator.algebra, &wishart)?, integrator.algebra.adjoint(&haar)?);
    integrator.algebra.multiply(&root, &haar)
}

/// For `A` of full row rank: `A' (A A')^(-1/2)`, whose columns are a basis of its rows, and the
/// projection on their complement.
fn row_space(algebra: &mut Algebra, outer: &[Letter], orientation: Orientation) -> Exact<(Form, Form)> {
    let matrix = algebra.word(outer).and_then(|matrix| algebra.oriented(&matrix, orientation))?;
    let (gram, adjoint) = (algebra.gram(&matrix)?, algebra.adjoint(&matrix)?);
    let (inverse, root) = (inverse_of(algebra, &gram)?, root_of(algebra, &gram)?);
    // For its relations: the root commutes with the inverse.
    inverse_of(algebra, &root)?;
    let basis = algebra.chain(&[&adjoint, &inverse, &root])?;
    let projection = algebra.chain(&[&adjoint, &inverse, &matrix])?;
    Ok((basis, algebra.subtract(&Form::identity(&matrix.shape().cols), &projection)?))
}

/// A Gaussian is the sum of independent parts within the rows of `A` and outside them.
fn projected(
    integrator: &mut Integrator,
    gaussian: Letter,
    outer: &[Letter],
    variables: &mut Vec<Variable>,
) -> Exact<Form> {
    let (shape, (basis, complement)) =
        (integrator.algebra.alphabet.shape(&[gaussian]), row_space(integrator.algebra, outer, Orientation::UPRIGHT)?);
    let field = field_of(integrator.algebra, gaussian);
    let inside =
        integrator.variable(&Shape::new(&basis.shape().cols, &shape.cols), White::Gaussian, field, variables)?;
    let outside = integrator.variable(&shape, White::Gaussian, field, variables)?;
    let parts = [integrator.algebra.multiply(&basis, &inside)?, integrator.algebra.multiply(&complement, &outside)?];
    integrator.algebra.add(&shape, parts)
}

/// A `k` by `k` corner of the inverse of a Wishart matrix of size `n` is the inverse of one with
/// `n - k` fewer degrees. That is enough if nothing outside the corner is used.
fn corner_of_inverse(
    integrator: &mut Integrator,
    form: &Form,
    [wishart, inverse]: [Letter; 2],
    outer: &[Letter],
    degrees: &crate::domain::Size,
    variables: &mut Vec<Variable>,
) -> Exact<Form> {
    // The transpose of a Hermitian matrix is its conjugate.
    let turn = if inverse.is_transposed() { Orientation::CONJUGATED } else { Orientation::UPRIGHT };
    let ((basis, complement), inverse) = (row_space(integrator.algebra, outer, turn)?, inverse.upright());
    let Shape { rows: size, cols: corner } = basis.shape().clone();
    integrator.require(Condition::at_least(degrees, &size).into());
    let law = White::Wishart { degrees: &(degrees - &size) + &corner };
    let small = integrator
        .variable(&Shape::square(&corner), law, field_of(integrator.algebra, wishart), variables)
        .and_then(|small| inverse_of(integrator.algebra, &small))?;
    let algebra = &mut *integrator.algebra;
    let unknown = algebra.auxiliary(Shape::square(&size), algebra.alphabet.kind(wishart).with(Property::General))?;
    let outside = algebra.letter(unknown).and_then(|unknown| algebra.multiply(&complement, &unknown))?;
    let adjoint = algebra.adjoint(&basis)?;
    let parts = [algebra.chain(&[&basis, &small, &adjoint])?, algebra.adjoint(&outside)?, outside];
    let value = algebra.add(&Shape::square(&size), parts)?;
    let form = integrator.change(form, inverse, value)?;
    let left = integrator.algebra.alphabet.parts_of(&form);
    if left.contains(&wishart) || left.contains(&unknown) { Err(no_rational_form()) } else { Ok(form) }
}
