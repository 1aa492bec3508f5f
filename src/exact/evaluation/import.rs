//! Makes a form of one context again in another, which then requires for itself whatever the form divides by.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::expansion::UNKNOWN_REST;
use super::{Evaluation, partial, symbols};
use crate::algebra::{Atom, Fraction};
use crate::domain::{Shape, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Alphabet, Form, Letter, Meaning, Quantity, Slot};
use crate::model::Property;
use crate::normal::{
    Substitution, applied, factorial, injection, pi, place_of, power_of, pseudo_inverse_letter, root_of, selector,
    sum_over, tensor,
};
use crate::{Exact, Requirement, Role, Stop};

const POLE: &str = "the closed form has a pole at these values";

pub(super) struct Import<'a, 's> {
    pub target: &'a mut Evaluation<'s>,
    source: &'a Alphabet,
    /// Each of the source's dimensions.
    dims: Vec<Size>,
    /// The role in which the form's divisors are required.
    role: Role,
    /// The values for bound scalars.
    given: Substitution,
    /// The index for each enclosing sum's.
    slots: Vec<(Slot, Slot)>,
    letters: Substitution,
    atoms: FxHashMap<Atom, Fraction>,
}

impl<'a, 's> Import<'a, 's> {
    /// From a context of the same statement in a larger region.
    pub fn of_premise(target: &'a mut Evaluation<'s>, source: &'a Alphabet) -> Self {
        let dims = target.region.dims.clone();
        Self::new(target, source, dims, Role::Divisor, Substitution::default())
    }

    /// From the context of a binder. A dimension that only it has bound is read at the value outside.
    pub fn of_child(target: &'a mut Evaluation<'s>, child: &'a Evaluation, role: Role, given: Substitution) -> Self {
        let (source, shared) = (&child.algebra.alphabet, target.algebra.alphabet.dims().count());
        let dims =
            source.dims().map(|dim| if dim.0 < shared { Size::dim(dim) } else { target.dims[dim.0 - shared].clone() });
        let dims = dims.collect();
        Self::new(target, source, dims, role, given)
    }

    fn new(
        target: &'a mut Evaluation<'s>,
        source: &'a Alphabet,
        dims: Vec<Size>,
        role: Role,
        given: Substitution,
    ) -> Self {
        Self {
            target,
            source,
            dims,
            role,
            letters: given.clone(),
            given,
            slots: Vec::new(),
            atoms: FxHashMap::default(),
        }
    }

    pub fn require(&mut self, requirement: &Requirement, role: Role) -> Exact<()> {
        let predicate = self.predicate(&requirement.predicate)?;
        self.target.require(&predicate, role, requirement.reason)
    }

    pub fn predicate(&mut self, predicate: &Predicate) -> Exact<Predicate> {
        Ok(match predicate {
            Predicate::Size(size, is) => Predicate::of_size(&self.size(size), *is),
            Predicate::Form(form, is) => Predicate::of(self.form(form)?, *is, &self.target.algebra.alphabet),
        })
    }

    /// A form, or the reason that there is none.
    pub fn result(&mut self, result: Exact<Form>) -> Exact<Form> {
        Err(match result {
            Ok(form) => return self.form(&form),
            Err(Stop::Undefined { reason, cause, unless_zero: Some(form) }) => {
                Stop::Undefined { reason, cause, unless_zero: Some(Box::new(self.form(&form)?)) }
            }
            Err(Stop::Split { reason, on, is_usual }) => {
                Stop::Split { reason, on: Box::new(self.predicate(&on)?), is_usual }
            }
            Err(Stop::Contradiction) => Stop::unsupported("the conditions leave no values for what a binder varies"),
            Err(stop) => stop,
        })
    }

    pub fn form(&mut self, form: &Form) -> Exact<Form> {
        let (shape, mut terms) =
            (Shape::new(&self.size(&form.shape().rows), &self.size(&form.shape().cols)), Vec::new());
        for (word, coefficient) in form.terms() {
            let (word, coefficient) = (self.word(word, &shape.rows)?, self.scalar(coefficient)?);
            terms.push(self.target.algebra.scale(&word, &coefficient)?);
        }
        self.target.algebra.add(&shape, terms)
    }

    fn size(&self, size: &Size) -> Size {
        size.map(|dim| self.dims[dim.0].clone())
    }

    fn scalar(&mut self, scalar: &Fraction) -> Exact<Fraction> {
        for atom in scalar.atoms().into_iter().filter(|atom| !self.atoms.contains_key(atom)).collect_vec() {
            let value = match self.source.quantity(atom) {
                Quantity::Dim(dim) => self.target.algebra.alphabet.size(&self.dims[dim.0]),
                Quantity::Trace(word) => {
                    let product = self.word(word, &self.size(self.source.rows(word[0])))?;
                    self.target.algebra.trace(&product)?
                }
                Quantity::Formal(_) => unreachable!("a calculation removes its own variables"),
            };
            self.atoms.insert(atom, value);
        }
        for divisor in scalar.divisors() {
            let divisor = self.target.algebra.put_all(&divisor.into(), &self.atoms)?;
            self.target.require_form(&divisor.into(), Is::Regular, self.role, POLE)?;
        }
        self.target.algebra.put_all(scalar, &self.atoms)
    }

    fn word(&mut self, word: &[Letter], rows: &Size) -> Exact<Form> {
        word.iter().try_fold(Form::identity(rows), |product, &letter| {
            if !self.letters.contains_key(&letter.upright()) {
                let value = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.letter(letter.upright()))?;
                self.letters.insert(letter.upright(), value);
            }
            let (algebra, value) = (&mut self.target.algebra, &self.letters[&letter.upright()]);
            let value = algebra.oriented(value, letter.orientation())?;
            algebra.multiply(&product, &value)
        })
    }

    fn letter(&mut self, letter: Letter) -> Exact<Form> {
        let slot = |slot: &Slot| self.slots.iter().rfind(|pair| pair.0 == *slot).map_or(*slot, |pair| pair.1);
        match self.source.meaning(letter) {
            Meaning::Member(_, at @ Slot::Step(_)) | Meaning::Selector(_, at @ Slot::Step(_)) => {
                let position = self.size(&self.source.position(*at).expect("a step has a position"));
                let (at, size) = (self.target.algebra.alphabet.slot_at(position), self.size(self.source.rows(letter)));
                match self.source.meaning(letter).owner() {
                    Some(family) => symbols::member(self.target, family, at),
                    None => selector(&mut self.target.algebra, &size, at),
                }
            }
            Meaning::Power { base, exponent } => {
                let (base, exponent) = (self.form(base)?, self.size(exponent));
                power_of(&mut self.target.algebra, &base, &exponent)
            }
            Meaning::Factorial { argument, stride } => {
                let argument = self.size(argument);
                factorial(&mut self.target.algebra, &argument, *stride).map(Form::from)
            }
            Meaning::Iterate { .. } | Meaning::Mean { .. } | Meaning::Previous { .. } => Err(Stop::unsupported(
                "a sum, product or recursion with no closed form cannot leave `diff`, `argmin` or `limit`",
            )),
            Meaning::Symbol(symbol) => symbols::symbol(self.target, *symbol),
            Meaning::Member(family, Slot::At(position)) => {
                let at = self.letter(*position).and_then(|position| place_of(&self.target.algebra, &position))?;
                symbols::member(self.target, *family, at)
            }
            Meaning::Member(family, at) => symbols::member(self.target, *family, slot(at)),
            Meaning::ImaginaryUnit => Ok(self.target.algebra.imaginary_unit().into()),
            Meaning::Family(family) => symbols::family(self.target, *family),
            Meaning::Selector(size, at) => {
                let (size, at) = (self.size(size), slot(at));
                selector(&mut self.target.algebra, &size, at)
            }
            Meaning::Inverse(matrix) => {
                self.form(matrix).and_then(|matrix| partial::invert(self.target, &matrix, self.role, POLE))
            }
            // That the radicand is not negative is among the conditions that come with the form.
            Meaning::Root(square) => self.form(square).and_then(|square| root_of(&mut self.target.algebra, &square)),
            // So is that an argument is in its function's domain.
            Meaning::Function(function, argument) => {
                self.form(argument).and_then(|argument| applied(&mut self.target.algebra, *function, &argument))
            }
            Meaning::Pi => Ok(pi(&mut self.target.algebra)),
            Meaning::PseudoInverse { matrix, .. } => {
                self.form(matrix).and_then(|matrix| pseudo_inverse_letter(&mut self.target.algebra, &matrix))
            }
            Meaning::Tensor(factors) => {
                let columns: Vec<_> = factors.iter().map(|&factor| self.letter(factor)).try_collect()?;
                tensor(&mut self.target.algebra, &columns)
            }
            Meaning::Injection { total, offset, size } => {
                let [total, offset, size] = [total, offset, size].map(|size| self.size(size));
                injection(&mut self.target.algebra, &total, &offset, &size)
                    .and_then(|letter| self.target.algebra.letter(letter))
            }
            Meaning::Precedence(size) => {
                let (size, algebra) = (self.size(size), &mut self.target.algebra);
                algebra
                    .declare(Meaning::Precedence(size.clone()), Shape::square(&size), Property::Skew)
                    .and_then(|letter| algebra.letter(letter))
            }
            Meaning::Sum { first, counts, body } => {
                let counts = counts.iter().map(|count| self.size(count)).collect_vec();
                let indices = counts
                    .into_iter()
                    .map(|count| (Slot::Free(self.target.algebra.alphabet.fresh()), count))
                    .collect_vec();
                let bound = (*first..).map(Slot::Bound).zip(indices.iter().map(|index| index.0));
                let slots = self.slots.iter().copied().chain(bound).collect();
                let term = Import {
                    slots,
                    ..Import::new(self.target, self.source, self.dims.clone(), self.role, self.given.clone())
                }
                .form(body)?;
                sum_over(&mut self.target.algebra, &term, &indices)
            }
            Meaning::Auxiliary(_) => Err(Stop::unsupported(UNKNOWN_REST)),
            Meaning::Hole(_) => unreachable!("a calculation removes its own letters"),
        }
    }
}
