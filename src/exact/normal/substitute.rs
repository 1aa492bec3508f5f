//! Replacing letters and counters throughout a form, inside compound letters too.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sum::open_sum;
use super::{
    Algebra, applied, at_slot, factorial, finished, inverse_of, iterate, place_of, power_of, previous,
    pseudo_inverse_letter, root_of, sum_over, tensor,
};
use crate::algebra::Fraction;
use crate::domain::{DimId, Shape, Size};
use crate::form::{Form, Label, Letter, Meaning, Recursion, Slot, Word};
use crate::{Exact, Stop};

/// Values for upright letters, put in all at once.
pub type Substitution = FxHashMap<Letter, Form>;

pub fn replace(algebra: &mut Algebra, form: &Form, letter: Letter, value: Form) -> Exact<Form> {
    substitute(algebra, form, &mut Substitution::from_iter([(letter, value)]))
}

/// The substitution is extended by the images of the compound letters that it meets.
pub fn substitute(algebra: &mut Algebra, form: &Form, by: &mut Substitution) -> Exact<Form> {
    rewritten(algebra, form, by, &[])
}

/// With other values for dimensions that are in no shape. The form must be defined at those.
pub fn reindexed(algebra: &mut Algebra, form: &Form, dims: &[(DimId, Size)]) -> Exact<Form> {
    rewritten(algebra, form, &mut Substitution::default(), dims)
}

/// One step further in a dimension.
pub fn advanced(algebra: &mut Algebra, form: &Form, dim: DimId) -> Exact<Form> {
    reindexed(algebra, form, &[(dim, &Size::dim(dim) + 1)])
}

pub(super) fn rewritten(
    algebra: &mut Algebra,
    form: &Form,
    by: &mut Substitution,
    dims: &[(DimId, Size)],
) -> Exact<Form> {
    Images { algebra, by, dims }.of_form(form)
}

struct Images<'a> {
    algebra: &'a mut Algebra,
    by: &'a mut Substitution,
    dims: &'a [(DimId, Size)],
}

impl Images<'_> {
    fn of_form(&mut self, form: &Form) -> Exact<Form> {
        let (mut terms, mut values) = (Vec::new(), FxHashMap::default());
        for atom in form.terms.values().flat_map(Fraction::atoms).unique() {
            let word = Word::from(self.algebra.alphabet.word(atom));
            if let Some((_, value)) = self.dims.iter().find(|pair| Some(pair.0) == self.algebra.alphabet.dim(atom)) {
                values.insert(atom, self.algebra.alphabet.size(value));
            } else if word.iter().any(|&letter| self.is_changed(letter)) {
                let value = match self.letter_for_letter(&word) {
                    Some(image) => self.algebra.trace_of(&image)?,
                    None => {
                        let image = self.of_word(&word, &self.algebra.alphabet.shape(&word))?;
                        self.algebra.trace(&image)?
                    }
                };
                values.insert(atom, value);
            }
        }
        for (word, coefficient) in &form.terms {
            let (image, coefficient) = (self.of_word(word, &form.shape)?, self.algebra.put_all(coefficient, &values)?);
            terms.push(self.algebra.scale(&image, &coefficient)?);
        }
        self.algebra.add(&form.shape, terms)
    }

    /// The image of a word, if that of each letter is a letter.
    fn letter_for_letter(&self, word: &[Letter]) -> Option<Word> {
        let alphabet = &self.algebra.alphabet;
        let image = |&letter: &Letter| match self.by.get(&letter.upright()) {
            Some(value) => match value.only_term().filter(|term| term.1.is_one())?.0[..] {
                [image] if !alphabet.has_complex_sum(&[image]) => Some(alphabet.oriented(image, letter.orientation())),
                _ => None,
            },
            None => (!self.is_changed(letter)).then_some(letter),
        };
        word.iter().map(image).collect()
    }

    fn is_changed(&self, letter: Letter) -> bool {
        self.algebra.alphabet.mentions(&[letter], |part| self.by.contains_key(&part))
            || self.dims.iter().any(|pair| self.algebra.alphabet.dims_in(letter).contains(&pair.0))
    }

    fn of_word(&mut self, word: &[Letter], shape: &Shape) -> Exact<Form> {
        let (mut product, mut rest) = (Form::identity(&shape.rows), word);
        while let Some(&first) = rest.first() {
            let kept = rest.iter().take_while(|&&letter| !self.is_changed(letter)).count();
            let factor = if kept > 0 { self.algebra.word(&rest[..kept])? } else { self.of_letter(first)? };
            (product, rest) = (self.algebra.multiply(&product, &factor)?, &rest[kept.max(1)..]);
        }
        Ok(product)
    }

    fn of_letter(&mut self, letter: Letter) -> Exact<Form> {
        if !self.by.contains_key(&letter.upright()) {
            let image = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.of_compound(letter.upright()))?;
            self.by.insert(letter.upright(), image);
        }
        self.algebra.oriented(&self.by[&letter.upright()], letter.orientation())
    }

    fn of_size(&self, size: &Size) -> Size {
        size.map(|dim| {
            self.dims.iter().find(|pair| pair.0 == dim).map_or_else(|| Size::dim(dim), |pair| pair.1.clone())
        })
    }

    fn of_compound(&mut self, letter: Letter) -> Exact<Form> {
        match self.algebra.alphabet.meaning(letter).clone() {
            Meaning::Inverse(argument) => self.of_form(&argument).and_then(|image| inverse_of(self.algebra, &image)),
            Meaning::Root(argument) => self.of_form(&argument).and_then(|image| root_of(self.algebra, &image)),
            Meaning::Function(function, argument) => {
                self.of_form(&argument).and_then(|image| applied(self.algebra, function, &image))
            }
            Meaning::PseudoInverse { matrix, .. } => {
                self.of_form(&matrix).and_then(|image| pseudo_inverse_letter(self.algebra, &image))
            }
            Meaning::Sum { .. } => {
                let opened = open_sum(self.algebra, letter)?;
                let image = self.of_form(&opened.body)?;
                sum_over(self.algebra, &image, &opened.indices)
            }
            Meaning::Tensor(factors) => {
                let images: Vec<_> = factors.into_iter().map(|factor| self.of_letter(factor)).try_collect()?;
                tensor(self.algebra, &images)
            }
            Meaning::Member(_, Slot::At(position)) => {
                let slot = self.of_letter(position).and_then(|image| place_of(self.algebra, &image))?;
                at_slot(self.algebra, letter, slot).and_then(|member| self.algebra.letter(member))
            }
            Meaning::Member(_, slot @ Slot::Step(_)) | Meaning::Selector(_, slot @ Slot::Step(_)) => {
                let position = self.of_size(&self.algebra.alphabet.position(slot).expect("a step has a position"));
                let slot = self.algebra.alphabet.slot_at(position);
                at_slot(self.algebra, letter, slot).and_then(|member| self.algebra.letter(member))
            }
            Meaning::Power { base, exponent } => {
                let (base, exponent) = (self.of_form(&base)?, self.of_size(&exponent));
                power_of(self.algebra, &base, &exponent)
            }
            Meaning::Factorial { argument, stride } => {
                let argument = self.of_size(&argument);
                factorial(self.algebra, &argument, stride).map(Form::from)
            }
            Meaning::Previous { counter, component, shape, is_complex } => {
                let image = self.of_size(&Size::dim(counter));
                let counter = image.dims().find(|&dim| image == Size::dim(dim));
                let counter =
                    counter.ok_or_else(|| Stop::unsupported("the state of a recursion is wanted at another step"))?;
                previous(self.algebra, counter, component, &shape, is_complex)
            }
            Meaning::Iterate { recursion, component, steps } => {
                let (recursion, steps) = (self.of_recursion(letter, recursion)?, self.of_size(&steps));
                iterate(self.algebra, &recursion, component, &steps)
            }
            Meaning::Mean { moment, time } => {
                let alphabet = &self.algebra.alphabet;
                let is_moved = |form: &Form| {
                    self.dims.iter().any(|pair| pair.0 != alphabet.counters().time() && alphabet.varies(form, pair.0))
                };
                if self.has_changed_part(letter) || moment.arguments.iter().chain([&moment.term]).any(is_moved) {
                    return Err(Stop::unsupported("a mean with no closed form depends on what is varied"));
                }
                let meaning = Meaning::Mean { moment, time: self.of_size(&time) };
                let (shape, kind) = (alphabet.shape(&[letter]), alphabet.kind(letter));
                let letter = self.algebra.alphabet.insert(meaning, shape, kind);
                self.algebra.letter(letter)
            }
            _ => self.algebra.letter(letter),
        }
    }

    fn has_changed_part(&self, letter: Letter) -> bool {
        self.algebra.alphabet.parts(letter)[1..].iter().any(|part| self.by.contains_key(part))
    }

    /// The image of a recursion. Its own counter and state are left alone. The result is renumbered, since an image may
    /// bring in a recursion as deep as this one.
    fn of_recursion(&mut self, letter: Letter, recursion: Rc<Recursion>) -> Exact<Rc<Recursion>> {
        let alphabet = &self.algebra.alphabet;
        let is_inside = |dim: DimId| {
            dim != recursion.counter
                && recursion.starts.iter().chain(&recursion.updates).any(|form| alphabet.varies(form, dim))
        };
        let dims = self.dims.iter().filter(|pair| is_inside(pair.0)).cloned().collect_vec();
        if dims.is_empty() && !self.has_changed_part(letter) {
            return Ok(recursion);
        } else if dims.iter().any(|pair| pair.1.dims().contains(&recursion.counter)) {
            return Err(Stop::unsupported("a recursion depends on the counter of one as deep as itself"));
        }
        let is_part = |part: &Letter| alphabet.parts(letter)[1..].contains(part);
        let mut by =
            self.by.iter().filter(|pair| is_part(pair.0)).map(|(&part, image)| (part, image.clone())).collect();
        let mut image = |form: &Form| rewritten(self.algebra, form, &mut by, &dims);
        let Recursion { counter, starts, updates, label } = &*recursion;
        let (starts, updates) =
            (starts.iter().map(&mut image).try_collect()?, updates.iter().map(&mut image).try_collect()?);
        let label = match label {
            Label::Fold { fold, steps, count, body } => {
                Label::Fold { fold: *fold, steps: *steps, count: count.clone(), body: image(body)?.into() }
            }
            terms => terms.clone(),
        };
        finished(self.algebra, Recursion { counter: *counter, starts, updates, label })
    }
}

/// The form under the rules that have come since it was made, inside its letters too.
pub fn rebuilt(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let is_plain = |part: &Letter| {
        algebra.alphabet.parts(*part).len() == 1
            && !matches!(algebra.alphabet.meaning(*part).slot(), Some(Slot::Bound(_)))
    };
    let plain = algebra.alphabet.parts_of(form).into_iter().filter(is_plain).collect_vec();
    let mut by = plain.into_iter().map(|letter| Ok((letter, algebra.letter(letter)?))).collect::<Exact<_>>()?;
    substitute(algebra, form, &mut by)
}
