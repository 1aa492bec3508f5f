//! Names and explains the symbols that a derivation brings in.

use super::{Explainer, Phrase, words};
use crate::Exact;
use crate::algebra::Fraction;
use crate::expectation::White;
use crate::form::{Form, Letter, Meaning};
use crate::notation::Name;

impl Explainer<'_, '_> {
    /// The first candidate that neither the statement nor the derivation has used.
    pub(super) fn fresh_name(&mut self, mut candidates: impl Iterator<Item = String>) -> Name {
        let model = self.evaluation.model();
        let declared = || model.symbols.iter().map(|item| &item.name).chain(model.dims.iter().map(|item| &item.name));
        let found = candidates.find(|name| declared().all(|declared| declared.ascii != *name) && self.is_new(name));
        Name::new(&found.unwrap_or_default())
    }

    /// Names a letter by the stem and the first free number.
    fn name_letter(&mut self, letter: Letter, stem: &str) {
        let name = self.fresh_name((0..).map(|number| format!("{stem}{number}")));
        self.names.letters.insert(letter, name);
    }

    pub(super) fn introduce(&mut self, letter: Letter, law: &White) -> Exact<()> {
        let (stem, kind) = match law {
            White::Gaussian => ("G", "standard normal"),
            White::Goe => ("Z", "GOE"),
            White::Entrywise => ("J", "centred Poisson"),
            White::Haar => ("V", "Haar"),
            White::Wishart { .. } => ("W", "white Wishart"),
        };
        let field = if self.evaluation.algebra.alphabet.kind(letter).is_complex { "complex " } else { "" };
        self.name_letter(letter, stem);
        let shape = self.evaluation.algebra.alphabet.shape(&[letter]);
        let mut phrases = vec![
            words("Let "),
            Phrase::Math(self.letter(letter)?),
            words(format!(" be a new independent {field}{kind} matrix, ")),
        ];
        phrases.extend([self.size(&shape.rows)?, words(" by "), self.size(&shape.cols)?]);
        if let White::Wishart { degrees } = law {
            phrases.extend([words(", with "), self.size(degrees)?, words(" degrees of freedom")]);
        }
        self.say(phrases.into_iter().chain([words(".")]));
        Ok(())
    }

    pub(super) fn introduce_blocks(&mut self, letters: &[Letter]) -> Exact<()> {
        let mut phrases = vec![words("Part the columns of an identity matrix into ")];
        for (at, &letter) in letters.iter().enumerate() {
            self.name_letter(letter, "B");
            let width = self.evaluation.algebra.alphabet.cols(letter).clone();
            phrases.extend((at > 0).then(|| words(" and ")));
            phrases.extend([Phrase::Math(self.letter(letter)?), words(" of width "), self.size(&width)?]);
        }
        self.say(phrases.into_iter().chain([words(".")]));
        Ok(())
    }

    pub(super) fn introduce_basis(&mut self, letter: Letter, projection: &Form) -> Exact<()> {
        self.name_letter(letter, "U");
        let (name, projection) = (self.letter(letter)?, self.printer().form(projection)?);
        self.say([
            words("Let the columns of "),
            Phrase::Math(name),
            words(" be an orthonormal basis for the range of the projection "),
            Phrase::Math(projection),
            words("."),
        ]);
        Ok(())
    }

    pub(super) fn introduce_given(&mut self, letter: Letter, value: &Form) -> Exact<()> {
        self.name_letter(letter, "v");
        let (name, value) = (self.letter(letter)?, self.printer().form(value)?);
        let rest = ". A normal variable is its regression on that, plus an independent rest.";
        self.say([
            words("Let "),
            Phrase::Math(name),
            words(" be the given value of "),
            Phrase::Math(value),
            words(rest),
        ]);
        Ok(())
    }

    /// Pairings are drawn on traces, so a matrix is closed into one.
    pub(super) fn explain_hole(&mut self, integrand: &Fraction) -> Exact<()> {
        let alphabet = &self.evaluation.algebra.alphabet;
        let is_hole = |&letter: &Letter| matches!(alphabet.meaning(letter), Meaning::Hole(_));
        let hole = alphabet.letters_of(&integrand.clone().into()).into_iter().find(is_hole);
        let Some(hole) = hole.filter(|hole| !self.names.letters.contains_key(hole)) else { return Ok(()) };
        self.name_letter(hole, "H");
        let rest = " be any fixed matrix that makes the product square. Pair the copies in the trace of its product \
                    with the integrand, and leave it out of each result: the loop through it is the matrix part.";
        self.say([words("Let "), Phrase::Math(self.letter(hole)?), words(rest)]);
        Ok(())
    }

    pub(super) fn explain_members(&mut self, integrand: &Fraction) -> Exact<()> {
        for letter in self.evaluation.algebra.alphabet.letters_of(&integrand.clone().into()) {
            if !matches!(self.evaluation.algebra.alphabet.meaning(letter), Meaning::Family(_)) {
                continue;
            }
            let name = self.letter(letter)?;
            if self.is_new(&name.text()) {
                self.say([
                    words("Below, "),
                    Phrase::Math(name),
                    words(" is the matrix whose columns are the members of the family."),
                ]);
            }
        }
        Ok(())
    }
}
