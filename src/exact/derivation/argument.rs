//! A certificate as lines of an argument, each resting on those before it.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Explainer, Passage, Phrase, words};
use crate::bounds::{Certificate, Checker, Measure, Reduction, Rule, Series, Theorem};
use crate::facts::Sign;
use crate::form::{Form, Meaning};
use crate::model::NodeId;
use crate::notation::Formula;
use crate::{Evaluation, Exact};

/// The lines of the proof. There are none if the sign is plain term by term.
pub(crate) fn argument(evaluation: &mut Evaluation, checker: Checker, proof: &Certificate) -> Exact<Vec<Passage>> {
    // The certificate is written in the checker's letters.
    let own = std::mem::replace(&mut evaluation.algebra, checker.algebra);
    let explainer =
        Explainer { evaluation, names: Default::default(), used: FxHashSet::default(), passages: Vec::new() };
    let mut writer = Writer { explainer, given: checker.given.iter().map(|given| given.node).collect() };
    let written = writer.state(proof);
    let passages = writer.explainer.passages;
    evaluation.algebra = own;
    written.map(|_| passages)
}

fn related(formula: Formula, sign: Sign) -> Formula {
    let zero = (if sign == Sign::Positive { ">" } else { ">=" }, Formula::Integer(0u8.into()));
    match formula {
        Formula::Chain(first, links) => Formula::Chain(first, links.into_iter().chain([zero]).collect()),
        formula => Formula::Chain(Box::new(formula), vec![zero]),
    }
}

fn name_of(theorem: &Theorem) -> &'static str {
    match theorem {
        Theorem::CauchySchwarz(_) => "By Cauchy-Schwarz, ",
        Theorem::TraceBound => "No eigenvalue of a semidefinite matrix exceeds its trace, so ",
        Theorem::InverseOrder(_) => "Inverting reverses the order, so ",
        Theorem::Roots(_) => "Taking roots keeps the order, so ",
        Theorem::Norm(_) | Theorem::NormBound { .. } => "By the definition of the operator norm, ",
        Theorem::Triangle(_) => "By the triangle inequality, ",
        Theorem::Submultiplicative(_) => "The operator norm is submultiplicative, so ",
        Theorem::Remainder { series: Series::Exp, .. } => "By Taylor's theorem for the exponential, ",
        Theorem::Remainder { series: Series::Log, .. } => "By Taylor's theorem for the logarithm, ",
        Theorem::Remainder { series: Series::Artanh, .. } => "By the series of the logarithm in odd powers, ",
        Theorem::Logarithms => "The logarithm is increasing, so ",
        Theorem::Powers(_) => "Powers keep the order, so ",
        Theorem::Bernoulli(_) => "By Bernoulli's inequality, ",
        Theorem::Wendel { .. } => "By Wendel's inequality, ",
        Theorem::Digamma { .. } => "By Binet's formula for the digamma function, ",
        Theorem::Moments { .. } => "The moments of a law form a semidefinite matrix, so ",
        Theorem::Support { .. } => "A uniform variable lies between its ends, so ",
        Theorem::Discriminant { .. } => "By its discriminant as a quadratic in ",
        Theorem::Bernstein { .. } => "By its coefficients in Bernstein's basis, between those ends of ",
        Theorem::Sturm { .. } => "By Sturm's theorem it has no root on the range of ",
    }
}

struct Writer<'a, 'm> {
    explainer: Explainer<'a, 'm>,
    given: Vec<NodeId>,
}

impl Writer<'_, '_> {
    fn form(&self, form: &Form) -> Exact<Formula> {
        self.explainer.printer().form(form)
    }

    /// Nothing is said twice.
    fn line(&mut self, before: &str, formula: Formula, after: &str) -> Exact<()> {
        if self.explainer.is_new(&formula.text()) {
            self.explainer.say([words(before), Phrase::Math(formula), words(after)]);
        }
        Ok(())
    }

    /// The claim, after a line that shows its sign unless that is plain.
    fn state(&mut self, proof: &Certificate) -> Exact<Formula> {
        let (claim, shown) = (self.form(&proof.claim)?, self.shown(proof)?);
        if shown.text() != claim.text() && !is_multiple(proof) {
            let equation = Formula::Chain(Box::new(claim.clone()), vec![("=", shown)]);
            self.line(
                if self.explainer.passages.is_empty() { "" } else { "Then " },
                related(equation, proof.sign),
                ".",
            )?;
        }
        Ok(claim)
    }

    /// The claim, written so that it has its sign by its form and by the lines so far.
    fn shown(&mut self, proof: &Certificate) -> Exact<Formula> {
        let mut parts = || proof.premises.iter().map(|premise| self.shown(premise)).collect::<Exact<Vec<_>>>();
        Ok(match &proof.rule {
            Rule::Equal(_) => parts()?.remove(0),
            Rule::Sum => Formula::Add(parts()?),
            Rule::Product => product(parts()?),
            Rule::Quotient => {
                let [above, below] = parts()?.into_iter().collect_array().expect("it was checked");
                Formula::Divide(Box::new(above), Box::new(below))
            }
            Rule::Trace => Formula::Trace(Box::new(product(parts()?))),
            Rule::Congruence(factor) => {
                let (inner, written) = (parts()?, self.form(factor)?);
                let is_real = self.explainer.evaluation.algebra.alphabet.is_real_form(factor);
                let adjoint = if is_real { Formula::Transpose } else { Formula::Adjoint }(Box::new(written.clone()));
                let is_own = is_real && factor.shape().is_scalar();
                product(
                    [written.clone()]
                        .into_iter()
                        .chain(inner)
                        .chain([if is_own { written } else { adjoint }])
                        .collect(),
                )
            }
            _ => {
                self.justify(proof)?;
                self.form(&proof.claim)?
            }
        })
    }

    fn justify(&mut self, proof: &Certificate) -> Exact<()> {
        let (claim, algebra) = (self.form(&proof.claim)?, &self.explainer.evaluation.algebra);
        let inequality = related(claim.clone(), proof.sign);
        match &proof.rule {
            Rule::Evident(form) => {
                let is_plain =
                    |scalar: &crate::algebra::Fraction| {
                        scalar.numerator().terms().iter().all(|term| {
                            algebra.logic().termwise(&[term.clone()].into_iter().collect()) != Sign::Unknown
                        })
                    };
                if form.terms().values().all(is_plain) { Ok(()) } else { self.line("On the range, ", inequality, ".") }
            }
            Rule::Stated(_) => self.line("By hypothesis, ", inequality, "."),
            Rule::Given(at) => {
                let written = self.explainer.evaluation.model().written(self.given[*at]);
                self.line(
                    "By its form, ",
                    related(Formula::Chain(Box::new(written), vec![("=", claim)]), proof.sign),
                    ".",
                )
            }
            Rule::Theorem(theorem) if !self.explainer.used.contains(&inequality.text()) => {
                // The premise of a remainder is the sign of a power.
                proof.premises.iter().try_for_each(|premise| self.state(premise).map(drop))?;
                let mut phrases = vec![words(name_of(theorem))];
                if let Theorem::Discriminant { variable, .. }
                | Theorem::Bernstein { variable, .. }
                | Theorem::Sturm { variable, .. } = theorem
                {
                    phrases.extend([Phrase::Math(self.form(&variable.clone().into())?), words(", ")]);
                }
                self.explainer.is_new(&inequality.text());
                self.explainer.say(phrases.into_iter().chain([Phrase::Math(inequality), words(".")]));
                Ok(())
            }
            Rule::Reduced(_, reduction) if !self.explainer.used.contains(&inequality.text()) => {
                reduction.bounds().iter().try_for_each(|bound| self.state(bound).map(drop))?;
                for (branch, premise) in proof.premises.iter().enumerate() {
                    // What is said under one assumption is not known under another.
                    self.introduce(reduction, branch, claim.clone(), premise)?;
                    let outer = self.explainer.used.clone();
                    let (before, shown) = (self.explainer.passages.len(), self.state(premise)?);
                    if self.explainer.passages.len() == before {
                        self.line("Here ", related(shown, premise.sign), " term by term.")?;
                    }
                    self.explainer.used = outer;
                }
                self.line("So ", inequality, ".")
            }
            _ => Ok(()),
        }
    }

    /// Names the variable of this number, if the branch has it.
    fn named(&mut self, number: usize, stems: &[&str]) -> Option<Formula> {
        let letter = self.explainer.evaluation.algebra.alphabet.find(&Meaning::Auxiliary(number))?;
        let numbered = (1..).map(|number| format!("{}{number}", stems[0]));
        let name = self.explainer.fresh_name(stems.iter().map(|&stem| stem.to_owned()).chain(numbered));
        self.explainer.names.letters.insert(letter, name.clone());
        Some(Formula::Name(name))
    }

    fn introduce(&mut self, reduction: &Reduction, branch: usize, whole: Formula, inner: &Certificate) -> Exact<()> {
        let phrases = match reduction {
            Reduction::Cases(scalar) => {
                let relation = (if branch == 0 { ">=" } else { "<" }, Formula::Integer(0u8.into()));
                let case = Formula::Chain(Box::new(self.form(&scalar.clone().into())?), vec![relation]);
                vec![words(if branch == 0 { "First let " } else { "Now let " }), Phrase::Math(case), words(".")]
            }
            Reduction::Vector(number) => {
                let vector = self.named(*number, &["u", "v", "w"]).map(Phrase::Math);
                let start = [words("The quadratic form of "), Phrase::Math(whole), words(" in any vector ")];
                let end = [words(" other than zero is "), Phrase::Math(self.form(&inner.claim)?), words(".")];
                start.into_iter().chain(vector).chain(end).collect()
            }
            Reduction::Average(average) => {
                let names = average.variables.iter().filter_map(|&it| self.named(it, &["x", "y", "z"])).collect_vec();
                let mut phrases = vec![words("Now "), Phrase::Math(whole), words(" is a weighted mean of ")];
                phrases.push(Phrase::Math(self.form(&inner.claim)?));
                match &average.measure {
                    Measure::Spectrum(spectrum, _) => {
                        phrases.push(words(" over eigenvalues "));
                        phrases.extend(Itertools::intersperse(names.into_iter().map(Phrase::Math), words(", ")));
                        phrases.extend([words(" of "), Phrase::Math(self.form(&spectrum.0)?)]);
                    }
                    Measure::Terms(count) => {
                        phrases.extend([words(" over indices up to "), self.explainer.size(count)?])
                    }
                }
                phrases.into_iter().chain([words(".")]).collect()
            }
        };
        self.explainer.say(phrases);
        Ok(())
    }
}

/// Equal neighbours make a power, and an identity among other matrices is left out.
fn product(factors: Vec<Formula>) -> Formula {
    let factors = factors.into_iter().filter(|factor| *factor != Formula::Identity).dedup_with_count();
    let mut factors = factors
        .map(
            |(count, base)| {
                if count == 1 { base } else { Formula::Power { base: Box::new(base), halves: 2 * count as i64 } }
            },
        )
        .collect_vec();
    if factors.len() > 1 { Formula::Product(factors) } else { factors.pop().unwrap_or(Formula::Identity) }
}

/// Whether it is only a number times what has a line of its own, or needs none.
fn is_multiple(proof: &Certificate) -> bool {
    let is_number = |it: &Certificate| it.claim.shape().is_scalar() && it.claim.scalar().as_rational().is_some();
    match &proof.rule {
        Rule::Equal(_) | Rule::Product => {
            let mut others = proof.premises.iter().filter(|premise| !is_number(premise));
            others.next().is_none_or(|other| is_multiple(other)) && others.next().is_none()
        }
        Rule::Sum | Rule::Quotient | Rule::Congruence(_) | Rule::Trace => false,
        _ => true,
    }
}
