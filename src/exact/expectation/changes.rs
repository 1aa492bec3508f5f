//! Changes variables until a random matrix stands under an inverse only as a white Wishart matrix. Each change keeps the
//! joint law, so the mean and its existence stay as they were.

use itertools::Itertools;

use super::quadratic::Quadratic;
use super::variables::{field_of, is_variable, mentions};
use super::{Event, Integrator, Variable, White, cochran, combination, degrees, polar, radial, update};
use crate::Exact;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::Shape;
use crate::facts::{Is, Predicate};
use crate::form::{Form, Letter, Meaning};
use crate::model::{Function, Property};
use crate::normal::{Algebra, Substitution, inverse_of, logarithm, replace, root_of, substitute};

/// Two changes can undo each other, as for the inverses of two different corners of one matrix.
const MOST_CHANGES: usize = 24;

/// A quadratic form and its Gaussian letters, written in new variables.
pub(super) struct Rewriting {
    /// Each letter in some orientation, with its value.
    pub sides: Vec<(Letter, Form)>,
    /// The value of the form. Of a scalar, a matrix with that trace.
    pub subject: Form,
}

impl Integrator<'_> {
    pub(super) fn require_regular(&mut self, scalar: &Fraction) {
        let numerator = Fraction::from(scalar.numerator().clone());
        self.require(Predicate::of_scalar(numerator, Is::Regular, &self.algebra.alphabet));
    }
}

/// Stops early where no change applies.
pub(super) fn made_polynomial(
    integrator: &mut Integrator,
    mut form: Form,
    variables: &mut Vec<Variable>,
) -> Exact<Form> {
    let mut pooled = Vec::new();
    for _ in 0..MOST_CHANGES {
        if is_polynomial(integrator.algebra, &form, variables) {
            return Ok(form);
        }
        form = with_plain_divisors(integrator.algebra, &form)?;
        let Some(changed) = changed(integrator, &form, variables, &mut pooled)? else { break };
        form = changed;
    }
    Ok(form)
}

/// A substitution leaves the squares of roots in a divisor, where they hide its factors.
fn with_plain_divisors(algebra: &Algebra, form: &Form) -> Exact<Form> {
    let mut terms = Vec::new();
    if !form.terms().values().flat_map(Fraction::divisor_atoms).any(|atom| algebra.is_algebraic(atom)) {
        return Ok(form.clone());
    }
    for (word, scalar) in form.terms() {
        let mut plain = Fraction::new(scalar.numerator().clone(), scalar.scale().clone(), Vec::new(), &algebra.budget)?;
        for (factor, power) in scalar.factors() {
            let share = algebra.reciprocal(&algebra.without_squares(factor.clone().into())?)?;
            plain = algebra.product(&plain, &share.pow(*power, &algebra.budget)?)?;
        }
        terms.push((word.clone(), plain));
    }
    algebra.collect(form.shape().clone(), terms)
}

/// The form after one change. A sum goes first, since its terms would each be taken apart on their own.
fn changed(
    integrator: &mut Integrator,
    form: &Form,
    variables: &mut Vec<Variable>,
    pooled: &mut Vec<Letter>,
) -> Exact<Option<Form>> {
    let (sums, words): (Vec<_>, Vec<_>) =
        subjects(integrator.algebra, form)?.into_iter().partition(|subject| subject.length() > 1);
    for sum in &sums {
        if let Some(changed) = degrees::with_other_degrees(integrator, form, sum, variables)? {
            return Ok(Some(changed));
        } else if let Some(changed) = with_one_variable(integrator, form, sum, variables, pooled)? {
            return Ok(Some(changed));
        } else if let Some(changed) = update::with_whole_inverse(integrator.algebra, form, sum, variables)? {
            return Ok(Some(changed));
        }
    }
    if let Some(changed) = polar::without_sandwich(integrator, form, variables)? {
        return Ok(Some(changed));
    }
    words.iter().find_map(|word| with_one_variable(integrator, form, word, variables, pooled).transpose()).transpose()
}

pub(super) fn is_polynomial(algebra: &Algebra, form: &Form, variables: &[Variable]) -> bool {
    let alphabet = &algebra.alphabet;
    let is_fixed = |word: &[Letter]| !mentions(algebra, word, variables);
    let is_wishart = |letter| polar::wishart_under(algebra, letter, variables).is_some();
    let is_chi = |atom| {
        alphabet.scalar_letter(atom).is_some_and(is_wishart)
            || variables.iter().any(|variable| radial::is_radius(algebra, atom, variable))
    };
    alphabet
        .letters_of(form)
        .into_iter()
        .all(|letter| is_variable(letter, variables) || is_fixed(&[letter]) || is_wishart(letter))
        && form.terms().values().all(|coefficient| {
            let mut below = coefficient.factors().iter().flat_map(|factor| factor.0.powers());
            below.all(|power| is_fixed(alphabet.word(power.0)))
                && coefficient.divisor_atoms().all(|atom| is_chi(atom) || is_fixed(alphabet.word(atom)))
        })
}

/// The matrices that the form takes a function of, and the factors of such scalars. A divisor counts.
fn subjects(algebra: &Algebra, form: &Form) -> Exact<Vec<Form>> {
    let alphabet = &algebra.alphabet;
    let (mut matrices, mut factors) = (Vec::new(), form.terms().values().flat_map(Fraction::divisors).collect_vec());
    for meaning in alphabet.parts_of(form).into_iter().map(|part| alphabet.meaning(part)) {
        match meaning.argument().filter(|_| !matches!(meaning, Meaning::Sum { .. } | Meaning::Power { .. })) {
            Some(argument) if argument.shape().is_scalar() && !argument.is_zero() => {
                let above = argument.scalar().numerator().fully_factored(&algebra.budget)?;
                factors.extend(above.factors.into_iter().map(|factor| factor.0).chain(argument.scalar().divisors()));
                factors.extend(above.monomial.powers().iter().map(|power| Polynomial::atom(power.0)));
            }
            argument => matrices.extend(argument.filter(|matrix| !matrix.is_zero()).cloned()),
        }
    }
    Ok(matrices.into_iter().chain(factors.into_iter().unique().map(|factor| Fraction::from(factor).into())).collect())
}

/// The form in variables of which a quadratic subject has just one, in a Gram matrix.
fn with_one_variable(
    integrator: &mut Integrator,
    form: &Form,
    subject: &Form,
    variables: &mut Vec<Variable>,
    pooled: &mut Vec<Letter>,
) -> Exact<Option<Form>> {
    let alphabet = &integrator.algebra.alphabet;
    let letters = alphabet.letters_of(subject);
    let is_open = |variable: &&Variable| {
        matches!(variable.law, White::Gaussian | White::Wishart { .. })
            && letters.contains(&variable.letter)
            && letters.iter().all(|&letter| !alphabet.parts(letter)[1..].contains(&variable.letter))
    };
    let chosen = variables.iter().filter(is_open).cloned().collect_vec();
    // To pool a variable again would undo what it was made for.
    if chosen.is_empty()
        || (chosen.len() > 1 && chosen.iter().any(|variable| pooled.contains(&variable.letter)))
        || !chosen.iter().map(|variable| field_of(integrator.algebra, variable.letter)).all_equal()
    {
        return Ok(None);
    }
    let (gaussians, mut grams) = as_gaussians(integrator.algebra, &chosen)?;
    let in_gaussians = substitute(integrator.algebra, subject, &mut grams)?;
    let known = variables.len();
    let Some(Rewriting { sides, subject: image }) =
        rewriting(integrator, form, subject, &in_gaussians, &gaussians, variables)?
    else {
        return Ok(None);
    };
    pooled.extend(variables.get(known).map(|variable| variable.letter));
    let mut by = Substitution::default();
    for (side, value) in sides {
        let at = gaussians.iter().position(|&gaussian| gaussian == side.upright()).expect("a side is one of them");
        let value = integrator.algebra.oriented(&value, side.orientation())?;
        let value = if chosen[at].law == White::Gaussian { value } else { integrator.algebra.gram(&value)? };
        integrator.record(|| Event::Change { letter: chosen[at].letter, value: value.clone() });
        by.insert(chosen[at].letter, value);
    }
    variables.retain(|variable| !by.contains_key(&variable.letter));
    let form = with_image(integrator.algebra, form, subject, &image)?;
    let form = substitute(integrator.algebra, &form, &mut by)?;
    cochran::check_bases(integrator, &form, variables)?;
    Ok(Some(form))
}

/// A Gaussian letter for each variable, and each Wishart matrix as the Gram matrix of its letter.
fn as_gaussians(algebra: &mut Algebra, variables: &[Variable]) -> Exact<(Vec<Letter>, Substitution)> {
    let (mut gaussians, mut grams) = (Vec::new(), Substitution::default());
    for &Variable { letter, ref law } in variables {
        let White::Wishart { degrees } = law else {
            gaussians.push(letter);
            continue;
        };
        let (shape, kind) = (Shape::new(algebra.alphabet.rows(letter), degrees), algebra.alphabet.kind(letter));
        let gaussian = algebra.auxiliary(shape, kind.with(Property::General))?;
        grams.insert(letter, algebra.letter(gaussian).and_then(|factor| algebra.gram(&factor))?);
        gaussians.push(gaussian);
    }
    Ok((gaussians, grams))
}

fn rewriting(
    integrator: &mut Integrator,
    form: &Form,
    subject: &Form,
    in_gaussians: &Form,
    gaussians: &[Letter],
    variables: &mut Vec<Variable>,
) -> Exact<Option<Rewriting>> {
    let (alphabet, mut ways) = (&integrator.algebra.alphabet, Vec::new());
    let is_inverted = alphabet
        .find(&Meaning::Inverse(subject.clone()))
        .is_some_and(|inverse| alphabet.parts_of(form).contains(&inverse));
    for quadratic in Quadratic::readings(integrator.algebra, in_gaussians, gaussians)? {
        if is_inverted
            && let Some(rewriting) = combination::by_combination(integrator, in_gaussians, &quadratic, variables)?
        {
            return Ok(Some(rewriting));
        }
        ways.extend(cochran::as_projected(integrator.algebra, quadratic, variables)?);
    }
    let cheapest = ways.into_iter().min_by_key(|way| way.cost(integrator));
    cheapest.map(|way| cochran::by_cochran(integrator, way, variables)).transpose()
}

/// With its new value for a subject that is inverted, or under a root or a logarithm. The rules might not find that by themselves.
fn with_image(algebra: &mut Algebra, form: &Form, subject: &Form, image: &Form) -> Exact<Form> {
    if !subject.shape().is_scalar() {
        let Some(letter) = algebra.alphabet.find(&Meaning::Inverse(subject.clone())) else {
            return Ok(form.clone());
        };
        let is_present = algebra.alphabet.parts_of(form).contains(&letter);
        let inverse = is_present.then(|| inverse_of(algebra, image)).transpose()?;
        return inverse.map_or_else(|| Ok(form.clone()), |inverse| replace(algebra, form, letter, inverse));
    }
    let (subject, image, mut by) = (subject.scalar(), algebra.trace(image)?, Substitution::default());
    for letter in algebra.alphabet.letters_of(form) {
        let meaning = algebra.alphabet.meaning(letter).clone();
        let (Meaning::Root(argument) | Meaning::Function(Function::Log, argument)) = &meaning else { continue };
        let Some(argument) = argument.shape().is_scalar().then(|| argument.scalar()) else { continue };
        let moved = exchanged(algebra, &argument, &subject, &image)?;
        match meaning {
            _ if moved == argument => None,
            Meaning::Root(_) => by.insert(letter, root_of(algebra, &moved.into())?),
            _ => by.insert(letter, logarithm(algebra, &moved)?.into()),
        };
    }
    let terms =
        form.terms().iter().map(|(word, scalar)| Ok((word.clone(), exchanged(algebra, scalar, &subject, &image)?)));
    let form = algebra.collect(form.shape().clone(), terms.collect::<Exact<Vec<_>>>()?)?;
    substitute(algebra, &form, &mut by)
}

/// The scalar with `image` wherever it has a polynomial as a factor, above or below.
fn exchanged(algebra: &Algebra, scalar: &Fraction, factor: &Fraction, image: &Fraction) -> Exact<Fraction> {
    let (polynomial, budget) = (factor.numerator(), &algebra.budget);
    let power = match polynomial.terms() {
        [_] => scalar.numerator().content().0.exponent(polynomial.atoms()[0]),
        _ => match scalar.factors().iter().find(|below| below.0 == *polynomial) {
            Some(below) => -(below.1 as i32),
            None => i32::from(scalar.numerator().divided(polynomial, budget)?.is_some()),
        },
    };
    let [above, below] = if power < 0 { [factor, image] } else { [image, factor] };
    let ratio = algebra.product(above, &algebra.reciprocal(below)?)?;
    algebra.product(scalar, &ratio.pow(power.unsigned_abs(), budget)?)
}

/// Whether a change may divide by the scalar: it is not random, and a condition can speak of it.
pub(super) fn is_fixed_scale(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> bool {
    let alphabet = &algebra.alphabet;
    let is_fixed = |part: Letter| {
        !matches!(alphabet.meaning(part), Meaning::Auxiliary(_))
            && variables.iter().all(|variable| variable.letter != part)
    };
    !scalar.is_zero() && alphabet.parts_of(&scalar.clone().into()).into_iter().all(is_fixed)
}
