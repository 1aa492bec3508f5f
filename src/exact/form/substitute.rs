//! Replacing letters and atoms throughout a form, inside compound letters too.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Algebra, Form, Letter, Meaning, Word};
use crate::algebra::{Atom, Fraction};
use crate::domain::Shape;
use crate::exact::{Exact, Stop};

/// Values for upright letters and for atoms, put in all at once.
#[derive(Clone, Default)]
pub(crate) struct Substitution {
    pub letters: FxHashMap<Letter, Form>,
    pub atoms: FxHashMap<Atom, Fraction>,
}

impl Algebra {
    pub fn replace(&mut self, form: &Form, letter: Letter, value: Form) -> Exact<Form> {
        let letters = FxHashMap::from_iter([(letter, value)]);
        self.substitute(form, &mut Substitution { letters, ..Default::default() })
    }

    /// Replaces an atom that no compound letter has inside.
    pub fn put(&mut self, scalar: &Fraction, atom: Atom, value: Fraction) -> Exact<Fraction> {
        self.put_all(scalar, &FxHashMap::from_iter([(atom, value)]))
    }

    pub fn put_all(&mut self, scalar: &Fraction, values: &FxHashMap<Atom, Fraction>) -> Exact<Fraction> {
        if values.is_empty() {
            return Ok(scalar.clone());
        }
        let result = scalar.substituted(values, &self.budget)?.ok_or(Stop::DivisionByZero)?;
        self.without_squares(result)
    }

    /// The form under the rules that have come since it was made.
    pub fn refreshed(&mut self, form: &Form) -> Exact<Form> {
        if self.rules.is_empty() {
            return Ok(form.clone());
        }
        let mut terms = Vec::new();
        for (word, coefficient) in &form.terms {
            let mut values = FxHashMap::default();
            for atom in coefficient.atoms() {
                let word = Word::from(self.alphabet.word(atom));
                let value = if word.is_empty() { continue } else { self.trace_of(&word)? };
                values.extend((value != Fraction::atom(atom)).then_some((atom, value)));
            }
            terms.push((word.clone(), self.put_all(coefficient, &values)?));
        }
        self.combination(form.shape.clone(), terms)
    }

    /// The substitution is extended by the images of the compound letters that it meets.
    pub fn substitute(&mut self, form: &Form, by: &mut Substitution) -> Exact<Form> {
        let (mut terms, mut values) = (Vec::new(), by.atoms.clone());
        for atom in form.terms.values().flat_map(Fraction::atoms).unique() {
            let word = Word::from(self.alphabet.word(atom));
            if word.iter().any(|&letter| self.is_changed(letter, by)) {
                let image = self.image_of_word(&word, &self.alphabet.shape(&word), by)?;
                values.insert(atom, self.trace(&image)?);
            }
        }
        for (word, coefficient) in &form.terms {
            let (image, coefficient) =
                (self.image_of_word(word, &form.shape, by)?, self.put_all(coefficient, &values)?);
            terms.push(self.scale(&image, &coefficient)?);
        }
        self.add(&form.shape, terms)
    }

    fn is_changed(&self, letter: Letter, by: &Substitution) -> bool {
        self.alphabet.mentions(&[letter], |part| by.letters.contains_key(&part))
            || by.atoms.keys().any(|&atom| self.has_inside(letter, atom))
    }

    /// Whether a compound letter's argument has the atom, at any depth.
    pub fn has_inside(&self, letter: Letter, atom: Atom) -> bool {
        let arguments = self.alphabet.parts(letter).iter().filter_map(|&part| self.alphabet.meaning(part).argument());
        arguments.flat_map(|form| form.terms.values()).any(|coefficient| coefficient.atoms().contains(&atom))
    }

    fn image_of_word(&mut self, word: &[Letter], shape: &Shape, by: &mut Substitution) -> Exact<Form> {
        let (mut product, mut rest) = (Form::identity(&shape.rows), word);
        while let Some(&first) = rest.first() {
            let kept = rest.iter().take_while(|&&letter| !self.is_changed(letter, by)).count();
            let factor = if kept > 0 { self.word(&rest[..kept])? } else { self.image_of_letter(first, by)? };
            (product, rest) = (self.multiply(&product, &factor)?, &rest[kept.max(1)..]);
        }
        Ok(product)
    }

    fn image_of_letter(&mut self, letter: Letter, by: &mut Substitution) -> Exact<Form> {
        if !by.letters.contains_key(&letter.upright()) {
            let image = stacker::maybe_grow(1 << 17, 1 << 22, || self.image_of_compound(letter.upright(), by))?;
            by.letters.insert(letter.upright(), image);
        }
        let image = &by.letters[&letter.upright()];
        if letter.is_transposed() { self.transpose(image) } else { Ok(image.clone()) }
    }

    fn image_of_compound(&mut self, letter: Letter, by: &mut Substitution) -> Exact<Form> {
        match self.alphabet.meaning(letter).clone() {
            Meaning::Inverse(argument) => self.substitute(&argument, by).and_then(|image| self.inverse(&image)),
            Meaning::Root(argument) => self.substitute(&argument, by).and_then(|image| self.root(&image)),
            Meaning::Sum { .. } => {
                let opened = self.open_sum(letter)?;
                let image = self.substitute(&opened.body, by)?;
                self.sum(&image, opened.index, &opened.count)
            }
            _ => self.letter(letter),
        }
    }
}
