//! A derivation that a reader can follow: each change of variables, and for each random letter its
//! pairings or the steps of its recursion.

mod argument;
mod gaussian;
mod names;
mod partitions;
mod recursion;
mod steps;

use std::mem::take;

use rustc_hash::FxHashSet;

pub(super) use argument::argument;

use super::closed_form::{Names, Presenter, Printer};
use super::diagram::Ensemble;
use super::expectation::Event;
use super::form::{Form, Letter};
use super::{Evaluation, Exact, Stop};
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::model::{NodeId, Op};
use crate::notation::Formula;

/// Part of a sentence.
#[derive(Clone, Debug)]
pub enum Phrase {
    Words(String),
    Math(Formula),
    /// A condition, as the text of an `if` clause.
    Verbatim(String),
}

#[derive(Clone, Debug)]
pub enum Passage {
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
pub struct Diagram {
    /// Each trace's factors, and whether each is a copy of the random letter.
    pub traces: Vec<Vec<(String, bool)>>,
    /// The copies are numbered from 0 in reading order.
    pub pairs: Vec<(usize, usize)>,
}

fn words(text: impl Into<String>) -> Phrase {
    Phrase::Words(text.into())
}

struct Explainer<'a, 'm> {
    evaluation: &'a mut Evaluation<'m>,
    names: Names,
    /// Each name that the derivation has brought in, and each explanation that it has given.
    used: FxHashSet<String>,
    passages: Vec<Passage>,
}

/// The evaluation must keep a journal. If it takes an induction to show that the root equals `other`, that is appended.
pub fn derivation(evaluation: &mut Evaluation, root: NodeId, other: Option<NodeId>) -> Exact<Vec<Passage>> {
    let (result, model) = (evaluation.form(root)?, evaluation.model());
    let mut explainer =
        Explainer { evaluation, names: Names::default(), used: FxHashSet::default(), passages: Vec::new() };
    explainer.expectations()?;
    if !matches!(model.node(root).op, Op::Expect { .. }) || explainer.passages.is_empty() {
        explainer.say([words(match model.node(root).op {
            Op::Diff { .. } => "Differentiating gives",
            Op::Argmin { .. } | Op::Minimum { .. } => "Setting the derivative to zero gives",
            Op::Solve { .. } => "Solving the equation gives",
            Op::Limit { .. } | Op::Series { .. } => "Dividing out, from the highest power down, gives",
            _ => "Multiplying out and collecting terms gives",
        })]);
        let value = match model.has_bounded() {
            true => Presenter(explainer.evaluation).formula(&result, None)?,
            false => explainer.printer().form(&result)?,
        };
        explainer.passages.push(Passage::Equation(model.written(root), value));
    }
    if let Some(Ok(other)) = other.map(|other| explainer.evaluation.form(other)) {
        let difference =
            explainer.evaluation.difference(&result, &other).and_then(|gap| explainer.evaluation.reduced(&gap))?;
        let induction = (!difference.is_zero()).then(|| explainer.evaluation.induction(&difference)).transpose()?;
        induction.into_iter().flatten().try_for_each(|induction| explainer.induction(induction))?;
    }
    Ok(explainer.passages)
}

impl Explainer<'_, '_> {
    fn printer(&self) -> Printer<'_> {
        Printer::new(self.evaluation).with_names(&self.names)
    }

    fn say(&mut self, phrases: impl IntoIterator<Item = Phrase>) {
        self.passages.push(Passage::Sentence(phrases.into_iter().collect()));
    }

    /// Whether this is the first time that the topic comes up.
    fn is_new(&mut self, topic: &str) -> bool {
        self.used.insert(topic.to_owned())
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
        self.opened(scalar).and_then(|form| self.printer().form(&form))
    }

    fn opened(&mut self, scalar: &Fraction) -> Exact<Form> {
        self.evaluation.algebra.opened(scalar.clone())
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

    /// Explains each expectation. Those under a binder come first, in the letters of the binder's context.
    fn expectations(&mut self) -> Exact<()> {
        for evaluation in &mut self.evaluation.inner {
            let mut inner = Explainer {
                evaluation,
                names: Names::default(),
                used: take(&mut self.used),
                passages: take(&mut self.passages),
            };
            inner.expectations()?;
            (self.used, self.passages) = (inner.used, inner.passages);
        }
        let journal = self.evaluation.journal.take().into_iter().flatten();
        journal.filter(|entry| !entry.1.is_empty()).try_for_each(|(node, events)| self.expectation(node, events))
    }

    fn expectation(&mut self, node: NodeId, events: Vec<Event>) -> Exact<()> {
        let written = self.evaluation.model().written(node);
        self.say([
            words("To find "),
            Phrase::Math(written.clone()),
            words(", take one independent variable at a time."),
        ]);
        for event in events {
            match event {
                Event::Variable { letter, law } => self.introduce(letter, &law)?,
                Event::Blocks(letters) => self.introduce_blocks(&letters)?,
                Event::Basis { letter, projection } => self.introduce_basis(letter, &projection)?,
                Event::Given { letter, value } => self.introduce_given(letter, &value)?,
                Event::Centred { letter, value } => {
                    let (name, value) = (self.letter(letter)?, self.printer().form(&value)?);
                    self.say([
                        words("From here on, "),
                        Phrase::Math(name),
                        words(" stands for its deviation from its mean, and the variable is "),
                        Phrase::Math(value),
                        words("."),
                    ]);
                }
                Event::Recurrence { moments, steps, starts } => self.recurrence(&moments, &steps, &starts)?,
                Event::Partitions(sum) => self.partitions(&sum)?,
                Event::Index { letter, integrand, mean } => {
                    let (name, integrand) = (self.printer().position(letter)?, self.printer().form(&integrand)?);
                    self.say([
                        words("Each value of the index "),
                        Phrase::Math(name.clone()),
                        words(" counts with its probability:"),
                    ]);
                    self.passages.push(Passage::Equation(
                        Formula::call("E", vec![name], vec![integrand]),
                        self.printer().form(&mean)?,
                    ));
                }
                Event::TwoMoments(letter) => {
                    let reason = " enter, so a Gaussian with the same ones may take its place. Take it to be that.";
                    let name = Phrase::Math(self.letter(letter)?);
                    self.say([words("Only the means and covariances of "), name, words(reason)]);
                }
                Event::Change { letter, value } => {
                    self.say([words("In law,")]);
                    self.passages.push(Passage::Equation(self.letter(letter)?, self.printer().form(&value)?));
                }
                Event::Tilt { letter, value, share } => {
                    let share = Phrase::Math(self.printer().form(&share.into())?);
                    self.say([
                        words("Completing the square in the exponent gives the factor "),
                        share,
                        words(", and replaces"),
                    ]);
                    self.passages.push(Passage::Equation(self.letter(letter)?, self.printer().form(&value)?));
                }
                Event::Function { integrand, mean } => {
                    let [integrand, mean] = [integrand, mean].map(|scalar| self.opened(&scalar));
                    let mean_of =
                        |form| Ok::<_, Stop>(Formula::call("E", Vec::new(), vec![self.printer().form(&form)?]));
                    let equation = Passage::Equation(mean_of(integrand?)?, mean_of(mean?)?);
                    self.say([words("By the known means of these functions,")]);
                    self.passages.push(equation);
                }
                Event::Equivalent { integrand, leading } => {
                    let mean = Formula::call("E", Vec::new(), vec![self.printer().form(&integrand)?]);
                    self.say([
                        words(
                            "By the Marchenko-Pastur law, with a relative error of one over the size in each trace, ",
                        ),
                        Phrase::Math(mean),
                        words(" is "),
                        Phrase::Math(self.printer().form(&leading)?),
                        words("."),
                    ]);
                }
                Event::Integral { integrand, mean, .. } if integrand == mean => {}
                Event::Integral { letter, ensemble, integrand, mean } => {
                    self.explain_members(&integrand)?;
                    let listed = matches!(ensemble, Ensemble::Gaussian) && self.pairings(letter, &integrand)?;
                    if !listed {
                        self.recursion(letter, &ensemble, &integrand)?;
                    }
                    let equation = Passage::Equation(self.mean(letter, &integrand)?, self.mean(letter, &mean)?);
                    self.say([words("Together,")]);
                    self.passages.push(equation);
                }
            }
        }
        let result = self.evaluation.form(node)?;
        if self.evaluation.algebra.alphabet.parts_of(&result).iter().any(|part| self.evaluation.rests.contains(part)) {
            return Ok(());
        }
        self.say([words("So")]);
        self.passages.push(Passage::Equation(written, self.printer().form(&result)?));
        Ok(())
    }
}
