//! Writes each law in white letters: `Normal(M, S, T)` is `M + S^(1/2) G (T^(1/2))^T`, and so on.

use itertools::Itertools;

use super::variables::field_of;
use super::{Event, Integrator, Variable, White, entries};
use crate::diagram::Field;
use crate::domain::{Condition, Shape, Size};
use crate::form::{Form, Kind, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Function, Property};
use crate::normal::{Algebra, Substitution, repeated, root_of, selector, substitute};
use crate::{Exact, Stop};

impl Integrator<'_> {
    /// A new letter, independent of all others.
    pub(super) fn variable(
        &mut self,
        shape: &Shape,
        law: White,
        field: Field,
        variables: &mut Vec<Variable>,
    ) -> Exact<Form> {
        let property = match law {
            White::Gaussian | White::Entrywise => Property::General,
            White::Goe => Property::Symmetric,
            White::Haar => Property::Orthonormal { frame: self.algebra.alphabet.fresh() },
            White::Wishart { .. } => Property::Positive,
        };
        let letter = self.algebra.auxiliary(shape.clone(), Kind { property, is_complex: field == Field::Complex })?;
        self.record(|| Event::Variable { letter, law: law.clone() });
        variables.push(Variable { letter, law });
        self.algebra.letter(letter)
    }
}

pub(super) fn whitened(integrator: &mut Integrator, form: &Form, letters: &[Letter]) -> Exact<(Form, Vec<Variable>)> {
    let (mut by, mut variables) = (Substitution::default(), Vec::new());
    for frame in frames(integrator.algebra, letters) {
        let letter = frame[0];
        let white = match integrator.law(letter)?.expect("an averaged symbol has a law") {
            Distribution::Haar if frame.len() > 1 => {
                columns_of_one_matrix(integrator, &frame, &mut by, &mut variables)?;
                continue;
            }
            Distribution::Haar => White::Haar,
            Distribution::Goe => White::Goe,
            Distribution::Independent(..) | Distribution::Noise { .. } | Distribution::Permutation => White::Entrywise,
            Distribution::Normal { mean: None, rows: None, cols: None } => White::Gaussian,
            law => {
                by.insert(letter, in_white(integrator, form, letter, law, &mut variables)?);
                continue;
            }
        };
        variables.push(Variable { letter, law: white });
    }
    for (&letter, value) in by.iter().sorted_by_key(|change| change.0) {
        integrator.record(|| Event::Change { letter, value: value.clone() });
    }
    let form = if by.is_empty() { form.clone() } else { substitute(integrator.algebra, form, &mut by)? };
    Ok((form, variables))
}

/// A letter of the form, written in a new white one.
fn in_white(
    integrator: &mut Integrator,
    form: &Form,
    letter: Letter,
    law: Distribution,
    variables: &mut Vec<Variable>,
) -> Exact<Form> {
    let shape = integrator.algebra.alphabet.shape(&[letter]);
    let mut parts = Vec::new();
    let (white, mean, rows, cols) = match law {
        Distribution::Normal { mean, rows, cols } => (White::Gaussian, mean, rows, cols),
        Distribution::Wishart { degrees, scale } => {
            // The white letter counts as definite, which a sign would notice.
            let alphabet = &integrator.algebra.alphabet;
            let is_it = |(_, matrix): (Letter, Form)| alphabet.parts_of(&matrix).contains(&letter);
            let mut signs = alphabet.values_of(Function::Sign, form).into_iter();
            if signs.any(|sign| alphabet.values_of(Function::Determinant, &sign.1).into_iter().any(is_it)) {
                integrator.require(Condition::at_least(&degrees, &shape.rows).into());
            }
            // The root of the columns' covariance stands transposed, and here the same root is on both sides.
            let cols = scale.as_ref().map(|scale| integrator.algebra.transpose(scale)).transpose()?;
            (White::Wishart { degrees }, None, scale, cols)
        }
        Distribution::Any { mean, covariance, jumps } => {
            parts.extend(beyond_normal(integrator, form, letter, jumps, variables)?);
            (White::Gaussian, mean, covariance, None)
        }
        _ => unreachable!("the others are integrated as they are"),
    };
    let white = integrator.variable(&shape, white, field_of(integrator.algebra, letter), variables)?;
    parts.push(coloured(integrator.algebra, white, rows.as_ref(), cols.as_ref())?);
    parts.extend(mean.map(|mean| repeated(integrator.algebra, mean, &shape)).transpose()?);
    integrator.algebra.add(&shape, parts)
}

/// The letters in groups that are drawn together.
fn frames(algebra: &Algebra, letters: &[Letter]) -> Vec<Vec<Letter>> {
    let alphabet = &algebra.alphabet;
    let group = |&letter: &Letter| match (alphabet.meaning(letter), alphabet.property(letter)) {
        (Meaning::Symbol(_), Property::Orthonormal { frame }) => Ok(frame),
        _ => Err(letter),
    };
    letters.iter().copied().into_group_map_by(group).into_values().sorted().collect()
}

pub(super) fn coloured(algebra: &mut Algebra, mut form: Form, rows: Option<&Form>, cols: Option<&Form>) -> Exact<Form> {
    if let Some(covariance) = rows {
        form = root_of(algebra, covariance).and_then(|root| algebra.multiply(&root, &form))?;
    }
    if let Some(covariance) = cols {
        let root = root_of(algebra, covariance).and_then(|root| algebra.transpose(&root))?;
        form = algebra.multiply(&form, &root)?;
    }
    Ok(form)
}

fn columns_of_one_matrix(
    integrator: &mut Integrator,
    frame: &[Letter],
    by: &mut Substitution,
    variables: &mut Vec<Variable>,
) -> Exact<()> {
    if !frame.iter().all(|&letter| integrator.algebra.alphabet.cols(letter).is_one()) {
        return Err(Stop::unsupported("`Orthonormal` is integrated for vectors only; declare a matrix as `Haar`"));
    }
    let shape = Shape::new(integrator.algebra.alphabet.rows(frame[0]), &Size::literal(frame.len() as i64));
    let matrix = integrator.variable(&shape, White::Haar, field_of(integrator.algebra, frame[0]), variables)?;
    for (&letter, column) in frame.iter().zip(1..) {
        let selector = selector(integrator.algebra, &shape.cols, Slot::Named(column))?;
        by.insert(letter, integrator.algebra.multiply(&matrix, &selector)?);
    }
    Ok(())
}

/// Cumulants add, so a vector of any law is a normal one plus a part that has only the higher cumulants.
fn beyond_normal(
    integrator: &mut Integrator,
    form: &Form,
    letter: Letter,
    jumps: Option<Form>,
    variables: &mut Vec<Variable>,
) -> Exact<Option<Form>> {
    let (closed, alphabet) = (integrator.algebra.close(form)?, &integrator.algebra.alphabet);
    let has_it = |word: &[Letter]| alphabet.mentions(word, |part| part == letter);
    let is_hidden = alphabet.letters_of(form).into_iter().any(|other| other != letter && has_it(&[other]));
    let beyond = || Stop::unsupported("the mean depends on more than the mean and covariance of an `Any` variable");
    if is_hidden || closed.divisor_atoms().any(|atom| has_it(alphabet.word(atom))) {
        return Err(beyond());
    }
    let order = entries::degrees(integrator.algebra, &closed, letter).0;
    if order <= 2 {
        integrator.record(|| Event::TwoMoments(letter));
        return Ok(None);
    }
    entries::needs_moments(integrator, letter, Some(order));
    let jumps = jumps.ok_or_else(beyond)?;
    let counts = integrator.variable(
        &Shape::new(&jumps.shape().cols, &Size::one()),
        White::Entrywise,
        Field::Real,
        variables,
    )?;
    integrator.algebra.multiply(&jumps, &counts).map(Some)
}
