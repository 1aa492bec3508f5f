//! Matrices whose spectrum stays bounded. A limit holds their traces fixed only after dividing by the size, as if each
//! matrix were repeated along the diagonal.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::asymptotics::grows;
use super::import::Import;
use super::{Evaluation, Remark};
use crate::algebra::{Atom, Fraction};
use crate::domain::{DimId, Shape, Size};
use crate::facts::{Is, Large, Sign};
use crate::form::{Alphabet, Form, Kind, Letter, Meaning, Slot};
use crate::model::Property;
use crate::normal::{Algebra, Substitution, applied, root_of, substitute};
use crate::{Exact, Role, Stop};

const UNBOUNDED: &str = "a limit holds `trbar` of words in bounded matrices fixed, and this function of one is not \
                         known to be bounded: an inverse is, under a condition such as `if S >= I`";
const UNREPEATED: &str = "a limit holds `trbar` of words in bounded matrices fixed, but a condition ties one of them \
                          to its size or to another kind of matrix; write the condition with `trbar`";
/// Under a second limit no one size stands for the sequence, whose eigenvalues may come close to zero.
const SECOND_LIMIT: &str =
    "a limit holds `trbar` of words in bounded matrices fixed, but one has the variable of another limit or rate in it";

/// A scalar letter for each trace over its size.
#[derive(Default)]
pub(crate) struct NormalisedTraces(Vec<(Atom, Size, Letter)>);

impl NormalisedTraces {
    /// For printing: with what is shown as the trace of a word in bounded matrices as its size times a letter.
    pub fn shown(
        &mut self,
        context: &mut Evaluation,
        form: &Form,
        is_trace: fn(&Evaluation, Atom) -> bool,
    ) -> Exact<Form> {
        let alphabet = &context.algebra.alphabet;
        let is_other = |part: Letter| {
            alphabet.meaning(part).owner().is_some()
                && !is_declared(context, part)
                && !alphabet.shape(&[part]).is_scalar()
        };
        // A trace with a diagonal matrix is a sum over positions, so the size is read from the matrices.
        let size = |atom: Atom| {
            let parts = alphabet.word(atom).iter().flat_map(|&letter| alphabet.parts(letter));
            let sizes = parts.flat_map(|&part| [alphabet.rows(part), alphabet.cols(part)]);
            let size = sizes.filter(|size| !size.is_one()).all_equal_value().ok().cloned();
            size.filter(|_| alphabet.mentions(alphabet.word(atom), |part| is_declared(context, part)))
        };
        let atoms = atoms_in(alphabet, form).into_iter();
        let chosen = atoms.filter(|&atom| !alphabet.mentions(alphabet.word(atom), is_other) && is_trace(context, atom));
        let chosen = chosen.filter_map(|atom| Some((atom, size(atom)?))).collect_vec();
        self.replaced(&mut context.algebra, form, &chosen)
    }

    /// Each letter's atom, with the trace that it is made from.
    pub fn traces(&self, alphabet: &Alphabet) -> Vec<(Atom, Atom)> {
        self.0.iter().filter_map(|(trace, _, letter)| Some((alphabet.find_plain_trace(&[*letter])?, *trace))).collect()
    }

    /// Under a limit: with each trace that grows as its size times a letter. Stops if one has no known order.
    pub(super) fn scaled(&mut self, context: &mut Evaluation, form: &Form, large: Atom) -> Exact<Form> {
        if !context.model().has_bounded() {
            return Ok(form.clone());
        }
        let (growth, mut chosen) = (Growth { context, large }, Vec::new());
        if !form.terms().keys().flatten().all(|&letter| growth.is_tame(letter)) {
            return Err(Stop::unsupported(UNBOUNDED));
        }
        for atom in atoms_in(&context.algebra.alphabet, form) {
            chosen.extend(growth.size_of(atom)?.map(|size| (atom, size)));
        }
        self.replaced(&mut context.algebra, form, &chosen)
    }

    /// Each condition on a bounded matrix must still hold once the matrix is repeated.
    pub(super) fn check_hypotheses(context: &mut Evaluation, large: Atom) -> Exact<()> {
        for predicate in context.hypotheses.predicates.clone().iter().filter(|stated| stated.is() != Is::Regular) {
            let (growth, alphabet) = (Growth { context, large }, &context.algebra.alphabet);
            let form = predicate.form(alphabet);
            let survives = if !growth.is_in(&alphabet.parts_of(&form)) {
                true
            } else if form.shape().is_scalar() {
                let mut traces = Self::default();
                let scaled = traces.scaled(context, &form, large)?;
                let (alphabet, parts) = (&context.algebra.alphabet, context.algebra.alphabet.parts_of(&scaled));
                traces.0.is_empty()
                    || (scaled.scalar().numerator().coefficients(large).len() == 1
                        && !parts.iter().any(|&part| grows(alphabet, part, large) || alphabet.has_inside(part, large)))
            } else {
                let is_repeated = |part: Letter| match alphabet.meaning(part) {
                    Meaning::Inverse(inner) | Meaning::Root(inner) => growth.has_steady_coefficients(inner),
                    _ => is_declared(context, part) || !grows(alphabet, part, large),
                };
                growth.has_steady_coefficients(&form) && alphabet.parts_of(&form).into_iter().all(is_repeated)
            };
            if !survives {
                return Err(Stop::unsupported(UNREPEATED));
            }
        }
        Ok(())
    }

    /// Notes that the letters are held fixed, and gives their values outside the limit.
    pub(super) fn exported(&self, outer: &mut Evaluation, inner: &mut Evaluation, dim: DimId) -> Exact<Substitution> {
        let mut values = Substitution::default();
        for (trace, size, letter) in &self.0 {
            let (trace, size) = (Fraction::atom(*trace), inner.algebra.alphabet.size(size));
            let moves = |large: &Large| inner.algebra.alphabet.has_atom(&trace.clone().into(), large.dim);
            if inner.algebra.facts.large.iter().any(moves) {
                return Err(Stop::unsupported(SECOND_LIMIT));
            }
            let mean = Form::from(inner.algebra.product(&trace, &inner.algebra.reciprocal(&size)?)?);
            values.insert(*letter, Import::of_child(outer, inner, Role::Valid, Substitution::default()).form(&mean)?);
            inner.remarks.push(Remark::HeldFixed(mean, dim));
        }
        Ok(values)
    }

    fn replaced(&mut self, algebra: &mut Algebra, form: &Form, chosen: &[(Atom, Size)]) -> Exact<Form> {
        let mut values = FxHashMap::default();
        for (atom, size) in chosen {
            let letter = self.letter(algebra, *atom, size).and_then(|letter| algebra.letter(letter))?;
            values.insert(*atom, algebra.product(&letter.scalar(), &algebra.alphabet.size(size))?);
        }
        if values.is_empty() { Ok(form.clone()) } else { with_values(algebra, form, &values) }
    }

    fn letter(&mut self, algebra: &mut Algebra, atom: Atom, size: &Size) -> Exact<Letter> {
        if let Some(known) = self.0.iter().find(|known| known.0 == atom) {
            return Ok(known.2);
        }
        let property = match algebra.logic().sign(&Fraction::atom(atom)) {
            Sign::Positive => Property::Positive,
            Sign::NonNegative => Property::Semidefinite,
            Sign::Unknown => Property::General,
        };
        let is_complex = algebra.alphabet.conjugate_atom(atom) != Some(atom) && property == Property::General;
        let letter = algebra.auxiliary(Shape::scalar(), Kind { property, is_complex })?;
        self.0.push((atom, size.clone(), letter));
        Ok(letter)
    }
}

pub(super) fn is_declared(context: &Evaluation, letter: Letter) -> bool {
    context.algebra.alphabet.meaning(letter).owner().is_some_and(|owner| context.model().symbol(owner).is_bounded)
}

pub(super) fn is_bounded_and_grows(context: &Evaluation, letter: Letter, large: Atom) -> bool {
    is_declared(context, letter) && grows(&context.algebra.alphabet, letter, large)
}

/// What a root or a function of a scalar is taken of.
fn scalar_argument(alphabet: &Alphabet, letter: Letter) -> Option<&Form> {
    match alphabet.meaning(letter) {
        Meaning::Root(argument) | Meaning::Function(_, argument) if argument.shape().is_scalar() => Some(argument),
        _ => None,
    }
}

/// The atoms of the coefficients, with the roots and functions of scalars opened.
fn atoms_in(alphabet: &Alphabet, form: &Form) -> Vec<Atom> {
    let opened = |atom| match alphabet.scalar_letter(atom).and_then(|letter| scalar_argument(alphabet, letter)) {
        Some(argument) => atoms_in(alphabet, argument),
        None => vec![atom],
    };
    form.terms().values().flat_map(Fraction::atoms).unique().flat_map(opened).unique().collect()
}

/// The form with other values for atoms that `atoms_in` finds.
fn with_values(algebra: &mut Algebra, form: &Form, values: &FxHashMap<Atom, Fraction>) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in algebra.alphabet.letters_of(form) {
        let has_one = |argument: &&Form| atoms_in(&algebra.alphabet, argument).iter().any(|it| values.contains_key(it));
        let Some(argument) = scalar_argument(&algebra.alphabet, letter).filter(has_one).cloned() else { continue };
        let argument = with_values(algebra, &argument, values)?;
        let image = match *algebra.alphabet.meaning(letter) {
            Meaning::Function(function, _) => applied(algebra, function, &argument)?,
            _ => root_of(algebra, &argument)?,
        };
        by.insert(letter, image);
    }
    let mut form = if by.is_empty() { form.clone() } else { substitute(algebra, form, &mut by)? };
    for scalar in form.terms.values_mut() {
        *scalar = algebra.put_all(scalar, values)?;
    }
    algebra.collect(form.shape, form.terms)
}

/// How the letters of a limit's context behave as its dimension grows.
struct Growth<'a, 's> {
    context: &'a Evaluation<'s>,
    large: Atom,
}

impl Growth<'_, '_> {
    fn alphabet(&self) -> &Alphabet {
        &self.context.algebra.alphabet
    }

    /// Whether the word has a bounded matrix that grows.
    fn is_in(&self, word: &[Letter]) -> bool {
        self.alphabet().mentions(word, |part| is_bounded_and_grows(self.context, part, self.large))
    }

    /// The size in proportion to which a trace grows. Nothing if it is held fixed as it is.
    fn size_of(&self, atom: Atom) -> Exact<Option<Size>> {
        let (alphabet, word) = (self.alphabet(), self.alphabet().word(atom));
        if !self.is_in(word) {
            return Ok(None);
        } else if word.iter().all(|&letter| self.is_bounded(letter)) {
            return Ok(Some(alphabet.rows(word[0]).clone()));
        } else if let [letter] = *word
            && let Meaning::Sum { counts, body, .. } = alphabet.meaning(letter)
            && let [count] = &counts[..]
            && self.is_on_diagonal(body)
        {
            return Ok(Some(count.clone()));
        }
        let is_held = word.iter().all(|&letter| self.is_tame(letter)) && word.iter().any(|&it| self.can_be_small(it));
        if is_held { Ok(None) } else { Err(Stop::unsupported(UNBOUNDED)) }
    }

    /// Whether the term of a sum is a polynomial in diagonal entries of bounded words.
    fn is_on_diagonal(&self, term: &Form) -> bool {
        let alphabet = self.alphabet();
        let is_index = |letter: Letter| matches!(alphabet.meaning(letter), Meaning::Selector(_, Slot::Bound(_)));
        let is_entry = |atom| {
            matches!(*alphabet.word(atom), [row, ref inner @ .., col]
                if is_index(row) && is_index(col) && inner.iter().all(|&letter| self.is_bounded(letter)))
        };
        term.shape().is_scalar()
            && alphabet.divisors(term).is_empty()
            && term.scalar().atoms().into_iter().all(is_entry)
    }

    fn is_tame(&self, letter: Letter) -> bool {
        !self.is_in(&[letter]) || self.is_bounded(letter)
    }

    /// Whether a letter can grow by next to nothing, so that the traces with it stay as they are.
    fn can_be_small(&self, letter: Letter) -> bool {
        let alphabet = self.alphabet();
        let is_large = |size: &Size| alphabet.size(size).atoms().contains(&self.large);
        let is_spread = |part: Letter| match alphabet.meaning(part) {
            Meaning::Sum { .. } | Meaning::Selector(_, Slot::All) => true,
            _ => {
                matches!(alphabet.property(part), Property::Orthonormal { .. } | Property::ComplexOrthogonal)
                    && is_large(alphabet.cols(part))
            }
        };
        grows(alphabet, letter, self.large) && !self.is_in(&[letter]) && !alphabet.mentions(&[letter], is_spread)
    }

    fn has_steady_coefficients(&self, form: &Form) -> bool {
        let alphabet = self.alphabet();
        let moves = |part: Letter| grows(alphabet, part, self.large) || alphabet.has_inside(part, self.large);
        let mut atoms = form.terms().values().flat_map(Fraction::atoms);
        atoms.all(|atom| atom != self.large && !alphabet.mentions(alphabet.word(atom), moves))
    }

    fn is_bounded(&self, letter: Letter) -> bool {
        let alphabet = self.alphabet();
        let is_bounded = |form: &Form| {
            self.has_steady_coefficients(form) && form.terms().keys().flatten().all(|&inner| self.is_bounded(inner))
        };
        grows(alphabet, letter, self.large)
            && !alphabet.has_inside(letter, self.large)
            && match alphabet.meaning(letter) {
                Meaning::Root(base) | Meaning::Power { base, .. } => is_bounded(base),
                Meaning::Inverse(matrix) => is_bounded(matrix) && self.has_gap(matrix),
                _ => is_declared(self.context, letter),
            }
    }

    /// Whether a matrix is at least a positive multiple of the identity, by its form or by one stated bound.
    fn has_gap(&self, matrix: &Form) -> bool {
        let (algebra, logic) = (&self.context.algebra, self.context.algebra.logic());
        let has_gap = |form: &Form| {
            let mut rest = form.clone();
            rest.terms.remove(&[][..]).is_some_and(|gap| logic.sign(&gap) == Sign::Positive)
                && (rest.is_zero() || logic.definiteness(&rest) != Sign::Unknown)
        };
        let bounds =
            self.context.hypotheses.predicates.iter().filter(|it| matches!(it.is(), Is::NonNegative | Is::Positive));
        let bounds = bounds.map(|bound| bound.form(self.alphabet())).filter(|bound| bound.shape() == matrix.shape());
        has_gap(matrix) || bounds.filter_map(|bound| algebra.subtract(matrix, &bound).ok()).any(|rest| has_gap(&rest))
    }
}
