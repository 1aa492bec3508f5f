//! A derivation that a reader can follow: each change of variables, and for each random letter its
//! pairings or the steps of its recursion.

mod gaussian;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::closed_form::Printer;
use super::diagram::{Ensemble, steps};
use super::expectation::{Event, White};
use super::form::{Form, Letter, Meaning};
use super::{Evaluation, Exact};
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::model::{NodeId, Op};
use crate::notation::{Formula, Name};

/// A reader follows no more steps than this for one letter.
const MOST_STEPS: usize = 40;

/// Part of a sentence.
#[derive(Clone, Debug)]
pub(crate) enum Phrase {
    Words(String),
    Math(Formula),
}

#[derive(Clone, Debug)]
pub(crate) enum Passage {
    Sentence(Vec<Phrase>),
    Equation(Formula, Formula),
    /// The pairings that give one term, and why they do.
    Pairings {
        count: usize,
        term: Formula,
        why: Vec<Phrase>,
        diagrams: Vec<Diagram>,
    },
}

/// One pairing of a product of traces.
#[derive(Clone, Debug)]
pub(crate) struct Diagram {
    /// Each trace's factors, and whether each is a copy of the random letter.
    pub traces: Vec<Vec<(String, bool)>>,
    /// The copies are numbered from 0 in reading order.
    pub pairs: Vec<(usize, usize)>,
}

fn words(text: impl Into<String>) -> Phrase {
    Phrase::Words(text.into())
}

struct Author<'a, 'm> {
    evaluation: &'a mut Evaluation<'m>,
    /// For the letters that the calculation brought in.
    names: FxHashMap<Letter, Name>,
    passages: Vec<Passage>,
}

impl Evaluation<'_> {
    /// Of an evaluation that has kept a journal.
    pub fn derivation(&mut self, root: NodeId) -> Exact<Vec<Passage>> {
        let mut author = Author { evaluation: self, names: FxHashMap::default(), passages: Vec::new() };
        for node in author.evaluation.model.needed(&[root]) {
            if let Some(events) =
                author.evaluation.journals.get_mut(node.0).and_then(Option::take).filter(|own| !own.is_empty())
            {
                author.expectation(node, events)?;
            }
        }
        if !matches!(author.evaluation.model.node(root).op, Op::Expect { .. }) || author.passages.is_empty() {
            let result = author.evaluation.side(root)?;
            author.say([words("Multiplying out and collecting terms gives")]);
            author
                .passages
                .push(Passage::Equation(author.evaluation.model.written(root), author.printer().form(&result)?));
        }
        Ok(author.passages)
    }
}

impl Author<'_, '_> {
    fn printer(&self) -> Printer<'_> {
        self.evaluation.printer().with_names(&self.names)
    }

    fn say(&mut self, phrases: impl IntoIterator<Item = Phrase>) {
        self.passages.push(Passage::Sentence(phrases.into_iter().collect()));
    }

    fn letter(&self, letter: Letter) -> Exact<Formula> {
        self.printer().product(&[letter])
    }

    fn size(&mut self, size: &Size) -> Exact<Phrase> {
        let size = self.evaluation.algebra.alphabet.size(size);
        self.scalar(&size).map(Phrase::Math)
    }

    /// A scalar that stands for a matrix is shown as that matrix.
    fn scalar(&mut self, scalar: &Fraction) -> Exact<Formula> {
        let (form, algebra) = (Form::from(scalar.clone()), &mut self.evaluation.algebra);
        let hole =
            algebra.alphabet.letters_of(&form).into_iter().find_map(|letter| match algebra.alphabet.meaning(letter) {
                Meaning::Hole(shape) => Some(shape.clone()),
                _ => None,
            });
        let form = hole.map_or(Ok(form), |shape| algebra.open(scalar.clone(), &shape))?;
        self.printer().form(&form)
    }

    fn mean(&mut self, letter: Letter, scalar: &Fraction) -> Exact<Formula> {
        let body = self.scalar(scalar)?;
        if !self
            .evaluation
            .algebra
            .alphabet
            .parts_of(&scalar.clone().into())
            .iter()
            .any(|&part| self.is_base_of(part, letter))
        {
            return Ok(body);
        }
        let base = self.evaluation.algebra.alphabet.parts(letter).last().copied().unwrap_or(letter);
        Ok(Formula::call("E", vec![self.letter(base)?], vec![body]))
    }

    fn is_base_of(&self, part: Letter, letter: Letter) -> bool {
        self.evaluation.algebra.alphabet.parts(letter).contains(&part)
    }

    fn expectation(&mut self, node: NodeId, events: Vec<Event>) -> Exact<()> {
        let written = self.evaluation.model.written(node);
        self.say([
            words("To find "),
            Phrase::Math(written.clone()),
            words(", take one independent variable at a time."),
        ]);
        for event in events {
            match event {
                Event::Variable { letter, law } => self.introduce(letter, &law)?,
                Event::Change { letter, value } => {
                    self.say([words("In law,")]);
                    self.passages.push(Passage::Equation(self.letter(letter)?, self.printer().form(&value)?));
                }
                Event::Integral { integrand, mean, .. } if integrand == mean => {}
                Event::Integral { letter, ensemble, integrand, mean } => {
                    let listed = matches!(ensemble, Ensemble::Gaussian) && self.pairings(letter, &integrand)?;
                    if !listed {
                        self.recursion(letter, &ensemble, &integrand)?;
                    }
                    let equation = Passage::Equation(self.mean(letter, &integrand)?, self.scalar(&mean)?);
                    self.say([words("Together,")]);
                    self.passages.push(equation);
                }
            }
        }
        let result = self.evaluation.side(node)?;
        self.say([words("So")]);
        self.passages.push(Passage::Equation(written, self.printer().form(&result)?));
        Ok(())
    }

    fn introduce(&mut self, letter: Letter, law: &White) -> Exact<()> {
        let (stem, kind) = match law {
            White::Gaussian => ("G", "standard normal"),
            White::Goe => ("Z", "GOE"),
            White::Haar => ("V", "Haar"),
            White::Wishart { .. } => ("W", "white Wishart"),
        };
        let model = self.evaluation.model;
        let taken = model
            .symbols
            .iter()
            .map(|own| &own.name)
            .chain(model.dims.iter().map(|own| &own.name))
            .chain(self.names.values());
        let taken = taken.map(|name| name.ascii.clone()).collect_vec();
        let name = (0..).map(|number| format!("{stem}{number}")).find(|name| !taken.contains(name)).unwrap_or_default();
        self.names.insert(letter, Name::new(&name));
        let shape = self.evaluation.algebra.alphabet.shape(&[letter]);
        let mut phrases = vec![
            words("Let "),
            Phrase::Math(self.letter(letter)?),
            words(format!(" be a new independent {kind} matrix, ")),
        ];
        phrases.extend([self.size(&shape.rows)?, words(" by "), self.size(&shape.cols)?]);
        if let White::Wishart { degrees } = law {
            phrases.extend([words(", with "), self.size(degrees)?, words(" degrees of freedom")]);
        }
        self.say(phrases.into_iter().chain([words(".")]));
        Ok(())
    }

    fn recursion(&mut self, letter: Letter, ensemble: &Ensemble, integrand: &Fraction) -> Exact<()> {
        let (listed, total) = steps(&mut self.evaluation.algebra, integrand, letter, ensemble, MOST_STEPS)?;
        let (name, nu) = (Phrase::Math(self.letter(letter)?), Phrase::Math(Formula::Name(Name::new("nu"))));
        let rows = self.evaluation.algebra.alphabet.rows(letter).clone();
        let mut phrases = vec![
            words("Integrate by parts: take out one "),
            name,
            words(" and join its ends to those of each other copy."),
        ];
        match ensemble {
            Ensemble::Wishart { inverse: Some(_), .. } | Ensemble::InverseWishart { .. } => {
                phrases.extend([
                    words(" Here "),
                    nu,
                    words(" is the degrees of freedom, less "),
                    self.size(&rows)?,
                    words(", less 1."),
                ]);
            }
            Ensemble::Haar { .. } | Ensemble::Sphere { .. } => {
                phrases.extend([words(" Here "), nu, words(" is the number of rows, "), self.size(&rows)?, words(".")]);
            }
            _ => {}
        }
        if matches!(ensemble, Ensemble::Haar { .. } | Ensemble::InverseWishart { .. }) {
            phrases.push(words(" The means of one order form a linear system."));
        }
        self.say(phrases);
        let hidden = total - listed.len();
        for step in listed {
            let mut left = self.mean(letter, &step.state)?;
            if !step.weight.is_one() {
                left = Formula::Product(vec![self.scalar(&step.weight)?, left]);
            }
            let right = self.mean(letter, &step.sum)?;
            self.passages.push(Passage::Equation(left, right));
        }
        if hidden > 0 {
            self.say([words(format!("{hidden} more steps of the same kind are not shown."))]);
        }
        Ok(())
    }
}
