//! Changes of variables for one Gram or Wishart matrix between fixed factors, which leave a white Wishart matrix.

use itertools::Itertools;

use super::variables::field_of;
use super::{Integrator, Variable, White, no_rational_form};
use crate::domain::{Condition, Shape};
use crate::exact::Exact;
use crate::exact::diagram::Field;
use crate::exact::form::{Form, Letter, Meaning, Orientation, Word};
use crate::exact::normal::{inverse_of, root_of};
use crate::model::{Function, Property};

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

impl Integrator<'_> {
    /// The form after one change. Nothing if no obstacle is a sandwich.
    pub(super) fn without_sandwich(&mut self, form: &Form, variables: &mut Vec<Variable>) -> Exact<Option<Form>> {
        let sandwiches = self.obstacles(form).into_iter().map(|word| self.sandwich(&word, variables));
        let sandwiches = sandwiches.flatten_ok().collect::<Exact<Vec<_>>>()?.into_iter();
        let Some(Sandwich { variable, outer, core }) = sandwiches.min_by_key(|found| found.outer.len()) else {
            return Ok(None);
        };
        let Variable { letter, law } = variables.remove(variable);
        Ok(Some(match (core, law) {
            (Core::Gram(side), _) => {
                let value = if outer.is_empty() {
                    self.polar(form, side, variables)?
                } else {
                    self.projected(side, &outer, variables)?
                };
                let value = self.algebra.oriented(&value, side.orientation())?;
                self.change(form, letter, value)?
            }
            (Core::Wishart, White::Wishart { degrees }) => {
                let shape = Shape::new(self.algebra.alphabet.rows(letter), &degrees);
                let gram = self
                    .variable(&shape, White::Gaussian, field_of(self.algebra, letter), variables)
                    .and_then(|x| self.algebra.gram(&x))?;
                self.change(form, letter, gram)?
            }
            (Core::InverseWishart(inverse), White::Wishart { degrees }) => {
                self.corner_of_inverse(form, [letter, inverse], &outer, &degrees, variables)?
            }
            _ => return Err(no_rational_form()),
        }))
    }

    /// The Wishart variable that a letter is, or is the inverse or root of.
    pub(super) fn wishart_under(&self, letter: Letter, variables: &[Variable]) -> Option<usize> {
        let under = |base| letter == base || self.is_power_of(letter, base).is_some();
        variables.iter().position(|variable| matches!(variable.law, White::Wishart { .. }) && under(variable.letter))
    }

    /// The words that are inverted, divided by or under a root. A matrix root counts only if it is
    /// that of a bare Gram matrix, since the other changes need the full rank that an inverse assures.
    fn obstacles(&self, form: &Form) -> Vec<Word> {
        let alphabet = &self.algebra.alphabet;
        let mut atoms = form.terms().values().flat_map(|coefficient| coefficient.divisor_atoms()).collect_vec();
        let mut words = Vec::new();
        for letter in alphabet.parts_of(form) {
            match alphabet.meaning(letter) {
                Meaning::Root(square) if square.shape().is_scalar() => atoms.extend(square.scalar().atoms()),
                Meaning::Root(square) => {
                    words.extend(square.only_term().map(|term| term.0).filter(|word| word.len() == 2))
                }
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

    fn sandwich(&mut self, word: &[Letter], variables: &[Variable]) -> Exact<Option<Sandwich>> {
        let (half, alphabet) = ((word.len() - 1) / 2, &self.algebra.alphabet);
        let (outer, core) = (&word[..half], &word[half..word.len() - half]);
        if word.len() > 1 && *alphabet.adjoint(core) != *core {
            return Ok(None);
        }
        // The two sides may have commuting letters in different orders.
        let is_symmetric = outer.is_empty() || {
            let mirrored = self.algebra.word(&word[word.len() - half..])?;
            self.algebra.adjoint(&mirrored)? == self.algebra.word(outer)?
        };
        Ok(is_symmetric.then(|| self.around_variable(word, variables)).flatten())
    }

    fn around_variable(&self, word: &[Letter], variables: &[Variable]) -> Option<Sandwich> {
        let alphabet = &self.algebra.alphabet;
        let (outer, middle) = (&word[..(word.len() - 1) / 2], word[(word.len() - 1) / 2]);
        let gaussian = variables
            .iter()
            .position(|variable| variable.letter == middle.upright() && variable.law == White::Gaussian);
        let (variable, core) = match gaussian {
            // The core is self-adjoint, so a lone normal letter is a scalar, and then the whole word.
            Some(variable) => (variable, Core::Gram(middle)),
            _ if outer.is_empty() || word.len().is_multiple_of(2) => return None,
            _ => match (self.wishart_under(middle, variables)?, alphabet.meaning(middle)) {
                (variable, Meaning::Inverse(_)) => (variable, Core::InverseWishart(middle)),
                (variable, Meaning::Auxiliary(_)) => (variable, Core::Wishart),
                _ => return None,
            },
        };
        let separate = !alphabet.mentions(outer, |part| part == variables[variable].letter);
        // A real law has no symmetry that could turn a complex subspace.
        let can_turn = field_of(self.algebra, variables[variable].letter) == Field::Complex
            || outer.iter().all(|&letter| alphabet.is_real(letter));
        (separate && can_turn).then(|| Sandwich { variable, outer: outer.into(), core })
    }

    /// A wide Gaussian is `Q^(1/2) V'`, with `Q = X X'` Wishart and `V` an independent Haar matrix.
    fn polar(&mut self, form: &Form, gaussian: Letter, variables: &mut Vec<Variable>) -> Exact<Form> {
        let (shape, field) = (self.algebra.alphabet.shape(&[gaussian]), field_of(self.algebra, gaussian));
        let (alphabet, is_wide) = (&self.algebra.alphabet, Condition::at_least(&shape.cols, &shape.rows));
        let gram = [gaussian, alphabet.oriented(gaussian, Orientation::ADJOINT)];
        let inverts_it = |part| match alphabet.meaning(part) {
            Meaning::Inverse(matrix) => matrix.only_term().is_some_and(|term| term.0[..] == gram),
            _ => false,
        };
        // With fewer columns there is no inverse, and so no other closed form to look for.
        if alphabet.parts_of(form).into_iter().any(inverts_it) {
            self.require_for_moments(is_wide);
        } else {
            self.require(is_wide.into());
        }
        let wishart = self.variable(
            &Shape::square(&shape.rows),
            White::Wishart { degrees: shape.cols.clone() },
            field,
            variables,
        )?;
        let haar = self.variable(&shape.transposed(), White::Haar, field, variables)?;
        let (root, haar) = (root_of(self.algebra, &wishart)?, self.algebra.adjoint(&haar)?);
        self.algebra.multiply(&root, &haar)
    }

    /// For `A` of full row rank: `A' (A A')^(-1/2)`, whose columns are a basis of its rows, and the
    /// projection on their complement.
    fn row_space(&mut self, outer: &[Letter], orientation: Orientation) -> Exact<(Form, Form)> {
        let matrix = self.algebra.word(outer).and_then(|matrix| self.algebra.oriented(&matrix, orientation))?;
        let (gram, adjoint) = (self.algebra.gram(&matrix)?, self.algebra.adjoint(&matrix)?);
        let (inverse, root) = (inverse_of(self.algebra, &gram)?, root_of(self.algebra, &gram)?);
        // For its relations: the root commutes with the inverse.
        inverse_of(self.algebra, &root)?;
        let basis = self.algebra.chain(&[&adjoint, &inverse, &root])?;
        let projection = self.algebra.chain(&[&adjoint, &inverse, &matrix])?;
        Ok((basis, self.algebra.subtract(&Form::identity(&matrix.shape().cols), &projection)?))
    }

    /// A Gaussian is the sum of independent parts within the rows of `A` and outside them.
    fn projected(&mut self, gaussian: Letter, outer: &[Letter], variables: &mut Vec<Variable>) -> Exact<Form> {
        let (shape, (basis, complement)) =
            (self.algebra.alphabet.shape(&[gaussian]), self.row_space(outer, Orientation::UPRIGHT)?);
        let field = field_of(self.algebra, gaussian);
        let inside = self.variable(&Shape::new(&basis.shape().cols, &shape.cols), White::Gaussian, field, variables)?;
        let outside = self.variable(&shape, White::Gaussian, field, variables)?;
        let parts = [self.algebra.multiply(&basis, &inside)?, self.algebra.multiply(&complement, &outside)?];
        self.algebra.add(&shape, parts)
    }

    /// A `k` by `k` corner of the inverse of a Wishart matrix of size `n` is the inverse of one with
    /// `n - k` fewer degrees. That is enough if nothing outside the corner is used.
    fn corner_of_inverse(
        &mut self,
        form: &Form,
        [wishart, inverse]: [Letter; 2],
        outer: &[Letter],
        degrees: &crate::domain::Size,
        variables: &mut Vec<Variable>,
    ) -> Exact<Form> {
        // The transpose of a Hermitian matrix is its conjugate.
        let turn = if inverse.is_transposed() { Orientation::CONJUGATED } else { Orientation::UPRIGHT };
        let ((basis, complement), inverse) = (self.row_space(outer, turn)?, inverse.upright());
        let Shape { rows: size, cols: corner } = basis.shape().clone();
        self.require(Condition::at_least(degrees, &size).into());
        let law = White::Wishart { degrees: &(degrees - &size) + &corner };
        let small = self
            .variable(&Shape::square(&corner), law, field_of(self.algebra, wishart), variables)
            .and_then(|small| inverse_of(self.algebra, &small))?;
        let unknown = self
            .algebra
            .auxiliary(Shape::square(&size), self.algebra.alphabet.kind(wishart).with(Property::General))?;
        let outside = self.algebra.letter(unknown).and_then(|unknown| self.algebra.multiply(&complement, &unknown))?;
        let adjoint = self.algebra.adjoint(&basis)?;
        let parts = [self.algebra.chain(&[&basis, &small, &adjoint])?, self.algebra.adjoint(&outside)?, outside];
        let value = self.algebra.add(&Shape::square(&size), parts)?;
        let form = self.change(form, inverse, value)?;
        let left = self.algebra.alphabet.parts_of(&form);
        if left.contains(&wishart) || left.contains(&unknown) { Err(no_rational_form()) } else { Ok(form) }
    }
}
