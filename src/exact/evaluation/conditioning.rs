//! The mean given formulas that are affine in normal variables.
//!
//! Such a variable is its regression on what is given, plus an independent rest. So given that `y` is `v`, it has the law
//! of `x + Cov[x, y] inv(Var[y]) (v - y)`, and the mean is one over the laws as they were declared.

use itertools::Itertools;

use super::partial::invert;
use super::{Evaluation, averages};
use crate::expectation::{Event, Integrator};
use crate::form::{Form, Kind, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Averaged, NodeId, Property, SymbolId};
use crate::normal::{Algebra, Substitution, replace, substitute, unrolled};
use crate::{Exact, Role, Stop};

const SINGULAR: &str = "the covariance of what is given may be singular";

fn beyond() -> Stop {
    Stop::unsupported("a conditional mean is known only given formulas that are affine in jointly normal variables")
}

pub(super) fn expect(
    context: &mut Evaluation,
    id: NodeId,
    body: &Form,
    given: &[Form],
    over: &[Averaged],
) -> Exact<Form> {
    let body = unrolled(&mut context.algebra, body)?;
    let given = given.iter().map(|form| unrolled(&mut context.algebra, form)).collect::<Exact<Vec<_>>>()?;
    let population = Population::new(&context.algebra, &given, over)?;
    let letters = population.informed(&context.algebra, &body, &given)?;
    let (mut observations, mut values) = (Vec::<Observation>::new(), Substitution::default());
    for form in &given {
        // What the earlier ones leave of it is independent of them.
        let mut innovation = population.centred(&mut context.algebra, form)?;
        for earlier in &observations {
            let known = earlier.regression(&mut context.algebra, &population, &innovation, &earlier.innovation)?;
            innovation = context.algebra.subtract(&innovation, &known)?;
        }
        observations.extend(Observation::new(context, &population, innovation)?);
    }
    let (algebra, mut by, mut events) = (&mut context.algebra, Substitution::default(), Vec::new());
    for observation in &observations {
        events.push(Event::Given { letter: observation.value, value: observation.innovation.clone() });
        values.insert(observation.value, observation.innovation.clone());
    }
    for letter in letters {
        let mut parts = vec![algebra.letter(letter)?];
        for observation in &observations {
            let gap = algebra
                .letter(observation.value)
                .and_then(|value| algebra.subtract(&value, &observation.innovation))?;
            parts.push(observation.regression(algebra, &population, &parts[0], &gap)?);
        }
        let value = algebra.add(&algebra.alphabet.shape(&[letter]), parts)?;
        events.push(Event::Change { letter, value: value.clone() });
        by.insert(letter, value);
    }
    let body = substitute(algebra, &body, &mut by)?;
    averages::journal(&mut context.journal, id).into_iter().for_each(|journal| journal.append(&mut events));
    let over = population.symbols.iter().map(|&symbol| Averaged::Symbol(symbol)).collect_vec();
    let mean = averages::expect_given(context, id, &body, &over, &mut values).map_err(Stop::of_one_term)?;
    substitute(&mut context.algebra, &mean, &mut values)
}

/// The symbols that are averaged. All else is fixed.
struct Population {
    symbols: Vec<SymbolId>,
}

impl Population {
    /// A variable that is given as it is, and whose law names nothing that is averaged, is just held fixed.
    fn new(algebra: &Algebra, given: &[Form], over: &[Averaged]) -> Exact<Self> {
        let whole =
            |averaged: &Averaged| if let Averaged::Symbol(symbol) = *averaged { Ok(symbol) } else { Err(beyond()) };
        let mut population = Self { symbols: over.iter().map(whole).try_collect()? };
        let alone = given.iter().filter_map(|form| {
            let (word, scalar) = form.only_term()?;
            let letter = match (&word[..], scalar.as_term()?.0.powers()) {
                (&[letter], []) => letter,
                ([], &[(atom, 1)]) if form.shape().is_scalar() => algebra.alphabet.scalar_letter(atom)?,
                _ => return None,
            };
            match (algebra.alphabet.meaning(letter), algebra.alphabet.property(letter)) {
                // The members of a frame depend on each other.
                (_, Property::Orthonormal { .. }) => None,
                (&Meaning::Symbol(symbol), _) => Some(symbol),
                _ => None,
            }
        });
        for symbol in alone.sorted() {
            if population.parents(algebra, symbol).is_empty() {
                population.symbols.retain(|&other| other != symbol);
            }
        }
        Ok(population)
    }

    fn named_in(&self, algebra: &Algebra, form: &Form) -> Vec<SymbolId> {
        algebra.alphabet.symbols_of(form).into_iter().filter(|symbol| self.symbols.contains(symbol)).collect()
    }

    fn parents(&self, algebra: &Algebra, symbol: SymbolId) -> Vec<SymbolId> {
        let arguments = algebra.laws.distributions.get(&symbol).map(Distribution::arguments).unwrap_or_default();
        arguments.iter().flat_map(|argument| self.named_in(algebra, argument)).collect()
    }

    /// These symbols, and all that their laws name at any remove.
    fn lineage(&self, algebra: &Algebra, mut symbols: Vec<SymbolId>) -> Vec<SymbolId> {
        let mut next = 0;
        while let Some(&symbol) = symbols.get(next) {
            symbols = symbols.into_iter().chain(self.parents(algebra, symbol)).unique().collect();
            next += 1;
        }
        symbols
    }

    /// The letters of the body that are not independent of what is given. They must be jointly normal with that.
    fn informed(&self, algebra: &Algebra, body: &Form, given: &[Form]) -> Exact<Vec<Letter>> {
        let alphabet = &algebra.alphabet;
        let sources = self.lineage(algebra, given.iter().flat_map(|form| self.named_in(algebra, form)).collect());
        let lineage_of = |letter: Letter| {
            let owner = alphabet.meaning(letter).owner().filter(|owner| self.symbols.contains(owner));
            self.lineage(algebra, Vec::from_iter(owner))
        };
        let is_informed = |&part: &Letter| lineage_of(part).iter().any(|symbol| sources.contains(symbol));
        let letters = alphabet.parts_of(body).into_iter().filter(is_informed).collect_vec();
        let is_normal = |symbol: SymbolId| match algebra.laws.distributions.get(&symbol) {
            Some(law @ Distribution::Normal { mean, .. }) => {
                law.covariances().iter().all(|covariance| self.named_in(algebra, covariance).is_empty())
                    && mean.as_ref().is_none_or(|mean| self.is_affine(algebra, mean))
            }
            _ => false,
        };
        // A member that a sum or a recursion runs through is no one letter to replace.
        let is_single = |&letter: &Letter| {
            !matches!(alphabet.meaning(letter).slot(), Some(Slot::Bound(_) | Slot::All | Slot::At(_)))
        };
        let mut all = letters.iter().flat_map(|&letter| lineage_of(letter)).chain(sources.iter().copied());
        let is_known = all.all(is_normal)
            && letters.iter().all(is_single)
            && given.iter().all(|form| self.is_affine(algebra, form));
        if is_known { Ok(letters.clone()) } else { Err(beyond()) }
    }

    fn is_affine(&self, algebra: &Algebra, form: &Form) -> bool {
        let alphabet = &algebra.alphabet;
        let is_random =
            |letter: Letter| alphabet.meaning(letter).owner().is_some_and(|owner| self.symbols.contains(&owner));
        let degree = |word: &[Letter]| word.iter().filter(|&&letter| is_random(letter)).count() as i64;
        let is_hidden = |letter: Letter| alphabet.parts(letter)[1..].iter().copied().any(is_random);
        !alphabet.letters_of(form).into_iter().any(is_hidden)
            && form.terms().iter().all(|(word, scalar)| {
                scalar.divisor_atoms().all(|atom| degree(alphabet.word(atom)) == 0)
                    && scalar.numerator().terms().iter().all(|(monomial, _)| {
                        let traces = monomial
                            .powers()
                            .iter()
                            .map(|&(atom, power)| degree(alphabet.word(atom)) * i64::from(power));
                        degree(word) + traces.sum::<i64>() <= 1
                    })
            })
    }

    /// Of a polynomial in normal variables, which needs no condition.
    fn mean(&self, algebra: &mut Algebra, form: &Form) -> Exact<Form> {
        let mut integrator = Integrator::new(algebra, None);
        let mean = integrator.expect(form, &self.symbols.iter().map(|&symbol| (symbol, None)).collect_vec())?;
        if integrator.requirements.is_empty() { Ok(mean) } else { Err(beyond()) }
    }

    fn centred(&self, algebra: &mut Algebra, form: &Form) -> Exact<Form> {
        self.mean(algebra, form).and_then(|mean| algebra.subtract(form, &mean))
    }

    /// `E[form tr(centred' weight)]`, for a fixed weight.
    fn covariance(&self, algebra: &mut Algebra, form: &Form, centred: &Form, weight: &Form) -> Exact<Form> {
        let product = algebra.outer(weight, centred).and_then(|product| algebra.trace(&product))?;
        self.mean(algebra, &algebra.scale(form, &product)?)
    }
}

/// A centred normal matrix that is given. It is real or circular, and has a covariance for its rows and one for its columns.
struct Observation {
    innovation: Form,
    /// A fixed letter that stands for it.
    value: Letter,
    /// What the inverse of its covariance makes of that letter.
    weight: Form,
}

impl Observation {
    /// Nothing if it is zero.
    fn new(context: &mut Evaluation, population: &Population, innovation: Form) -> Exact<Option<Self>> {
        if context.reduced(&innovation)?.is_zero() {
            return Ok(None);
        }
        let (algebra, shape) = (&mut context.algebra, innovation.shape().clone());
        let (conjugate, adjoint) = (algebra.conjugate(&innovation)?, algebra.adjoint(&innovation)?);
        let kind = Kind { property: Property::General, is_complex: conjugate != innovation };
        let value = algebra.auxiliary(shape.clone(), kind)?;
        let probe = algebra.letter(value)?;
        if kind.is_complex && !population.covariance(algebra, &innovation, &conjugate, &probe)?.is_zero() {
            return Err(Stop::unsupported("what is given is complex, but not circular"));
        }
        let rows = algebra.gram(&innovation).and_then(|gram| population.mean(algebra, &gram))?;
        let cols = algebra.gram(&adjoint).and_then(|gram| population.mean(algebra, &gram))?;
        let factors = match (shape.rows.is_one(), shape.cols.is_one()) {
            (_, true) => [precision(context, &rows)?, probe].to_vec(),
            (true, _) => [probe, precision(context, &cols)?].to_vec(),
            _ => {
                let (total, image) =
                    (algebra.trace(&rows)?, population.covariance(algebra, &innovation, &innovation, &probe)?);
                if algebra.scale(&image, &total)? != algebra.chain(&[&rows, &probe, &cols])? {
                    return Err(Stop::unsupported("the covariance of a matrix that is given is no Kronecker product"));
                }
                [precision(context, &rows)?, probe, precision(context, &cols)?, total.into()].to_vec()
            }
        };
        let weight = context.algebra.chain(&factors.iter().collect_vec())?;
        Ok(Some(Self { innovation, value, weight }))
    }

    /// How much the mean of an affine form moves where the innovation is `shift`.
    fn regression(&self, algebra: &mut Algebra, population: &Population, form: &Form, shift: &Form) -> Exact<Form> {
        let mut slope = population.covariance(algebra, form, &self.innovation, &self.weight)?;
        if !algebra.alphabet.is_real(self.value) {
            let (innovation, weight) = (algebra.conjugate(&self.innovation)?, algebra.conjugate(&self.weight)?);
            let mirrored = population.covariance(algebra, form, &innovation, &weight)?;
            slope = algebra.add(form.shape(), [slope, mirrored])?;
        }
        replace(algebra, &slope, self.value, shift.clone())
    }
}

fn precision(context: &mut Evaluation, covariance: &Form) -> Exact<Form> {
    // What is given through a projection varies only in its range, where this inverts the covariance.
    let (square, algebra) = (context.algebra.multiply(covariance, covariance)?, &context.algebra);
    let is_full = covariance.shape().is_scalar() || covariance.terms().keys().all(|word| word.is_empty());
    match algebra.ratio(&square, covariance)?.filter(|_| !is_full) {
        Some(level) => {
            let share = invert(context, &level.into(), Role::Valid, SINGULAR)?;
            context.algebra.chain(&[&share, &share, covariance])
        }
        None => invert(context, covariance, Role::Valid, SINGULAR),
    }
}
