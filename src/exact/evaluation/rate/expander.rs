//! From a form to its series, as one dimension grows.

use rustc_hash::FxHashMap;

use super::order::Order;
use super::series::{Lead, Series};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::domain::Size;
use crate::evaluation::Evaluation;
use crate::evaluation::asymptotics::grows;
use crate::form::{Form, Letter, Meaning};
use crate::{Exact, Stop};

/// The degrees to which power series are taken, one after another.
const DEGREES: [u32; 4] = [1, 2, 4, 7];
const TOO_FEW_TERMS: &str = "the leading terms cancel further than they were expanded";

pub(super) struct Expander<'a, 's> {
    pub context: &'a mut Evaluation<'s>,
    pub large: Atom,
    pub degree: u32,
    /// Whether an open sign parts the range.
    pub may_part: bool,
    /// By upright letter.
    pub known: FxHashMap<Letter, Series>,
}

pub(super) fn too_few_terms() -> Stop {
    Stop::unsupported(TOO_FEW_TERMS)
}

pub(super) fn with_enough_terms<T>(
    context: &mut Evaluation,
    large: Atom,
    work: impl Fn(&mut Expander) -> Exact<T>,
) -> Exact<T> {
    for degree in DEGREES {
        match work(&mut Expander { context, large, degree, may_part: true, known: FxHashMap::default() }) {
            Err(Stop::Unsupported(reason)) if reason == TOO_FEW_TERMS => {}
            result => return result,
        }
    }
    Err(too_few_terms())
}

/// An infinite sum counts as moving, whatever its terms have.
fn letter_moves(context: &Evaluation, letter: Letter, large: Atom) -> bool {
    let alphabet = &context.algebra.alphabet;
    let is_sum = |part: &Letter| context.infinite_sums.iter().flatten().any(|sum| sum.letter == *part);
    let counts = |part: &Letter| {
        alphabet.dims_in(*part).iter().any(|&dim| alphabet.size(&Size::dim(dim)).atoms().contains(&large))
    };
    alphabet.has_inside(letter, large) || alphabet.parts(letter).iter().any(|part| is_sum(part) || counts(part))
}

pub(super) fn moves(context: &Evaluation, form: &Form, large: Atom) -> bool {
    let alphabet = &context.algebra.alphabet;
    alphabet.has_atom(form, large)
        || alphabet.letters_of(form).into_iter().any(|letter| letter_moves(context, letter, large))
}

impl Expander<'_, '_> {
    pub fn moves(&self, form: &Form) -> bool {
        moves(self.context, form, self.large)
    }

    /// Nothing if the work needs a case, or fails.
    pub fn without_cases<T>(&mut self, work: impl FnOnce(&mut Self) -> Exact<T>) -> Exact<Option<T>> {
        let before = std::mem::replace(&mut self.may_part, false);
        let result = work(self);
        self.may_part = before;
        match result {
            Err(stop @ Stop::Exhausted(_)) => Err(stop),
            result => Ok(result.ok()),
        }
    }

    pub fn lead_of(&mut self, scalar: &Fraction) -> Exact<Option<Lead>> {
        self.of_scalar(scalar).and_then(|series| self.lead(series))
    }

    pub fn of_form(&mut self, form: &Form) -> Exact<Series> {
        let mut parts = Vec::new();
        for (word, scalar) in form.terms() {
            let (word, scalar) = (self.of_word(word, &form.shape().rows)?, self.of_scalar(scalar)?);
            parts.push(self.product(&scalar, &word)?);
        }
        self.sum(parts)
    }

    pub fn of_scalar(&mut self, scalar: &Fraction) -> Exact<Series> {
        // A closed form extends to the zeros of its own divisors by continuity, but its rate does not.
        for divisor in scalar.divisors() {
            let is_safe = self.context.algebra.logic().is_not_zero(&divisor);
            let divisor = Fraction::from(divisor);
            if !is_safe && !self.moves(&divisor.clone().into()) && self.sign(&divisor)?.is_eq() {
                return Err(Stop::DivisionByZero);
            }
        }
        let (moving, steady): (Vec<_>, Vec<_>) =
            scalar.factors().iter().cloned().partition(|factor| self.moves(&Fraction::from(factor.0.clone()).into()));
        let share =
            Fraction::new(Polynomial::constant(1), scalar.scale().clone(), steady, &self.context.algebra.budget)?;
        let above = self.of_polynomial(scalar.numerator())?;
        let mut series = self.product(&above, &Series::constant(share))?;
        for (factor, exponent) in moving {
            let factor = self.of_polynomial(&factor)?;
            series = self.times_power(series, factor, -i64::from(exponent))?;
        }
        Ok(series)
    }

    fn of_polynomial(&mut self, polynomial: &Polynomial) -> Exact<Series> {
        let mut parts = Vec::new();
        for (monomial, rest) in polynomial.grouped(|atom| self.moves(&Fraction::atom(atom).into())) {
            let rest = self.context.algebra.without_squares(rest.into())?;
            let mut term = Series::term(Order::power(monomial.exponent(self.large).into()), rest);
            for &(atom, exponent) in monomial.powers() {
                if atom != self.large {
                    let factor = self.of_trace(atom)?;
                    term = self.times_power(term, factor, exponent.into())?;
                }
            }
            parts.push(term);
        }
        self.sum(parts)
    }

    fn times_power(&mut self, series: Series, base: Series, exponent: i64) -> Exact<Series> {
        let base = if exponent < 0 { self.inverse(base)? } else { base };
        (0..exponent.abs()).try_fold(series, |product, _| self.product(&product, &base))
    }

    fn of_trace(&mut self, atom: Atom) -> Exact<Series> {
        let alphabet = &self.context.algebra.alphabet;
        let word = alphabet.word(atom).to_vec();
        if word.iter().any(|&letter| grows(alphabet, letter, self.large)) {
            return Err(Stop::unsupported("a rate cannot expand a function of a matrix that grows"));
        }
        let mut series = self.of_word(&word, &alphabet.rows(word[0]).clone())?;
        for (_, coefficient) in &mut series.terms {
            *coefficient = self.context.algebra.trace(coefficient)?.into();
        }
        Ok(series)
    }

    fn of_word(&mut self, word: &[Letter], rows: &Size) -> Exact<Series> {
        word.iter().try_fold(Series::constant(Form::identity(rows)), |product, &letter| {
            self.of_letter(letter).and_then(|factor| self.product(&product, &factor))
        })
    }

    fn of_letter(&mut self, letter: Letter) -> Exact<Series> {
        let upright = letter.upright();
        if !letter_moves(self.context, upright, self.large) {
            return self.context.algebra.letter(letter).map(Series::constant);
        } else if !self.known.contains_key(&upright) {
            let meaning = self.context.algebra.alphabet.meaning(upright).clone();
            let series = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.of_meaning(&meaning))?;
            self.known.insert(upright, series);
        }
        let Series { terms, rests } = self.known[&upright].clone();
        let oriented = |(order, form)| Ok((order, self.context.algebra.oriented(&form, letter.orientation())?));
        Ok(Series { terms: terms.into_iter().map(oriented).collect::<Exact<_>>()?, rests })
    }

    fn of_meaning(&mut self, meaning: &Meaning) -> Exact<Series> {
        match meaning {
            Meaning::Inverse(matrix) => self.of_form(matrix).and_then(|matrix| self.inverse(matrix)),
            _ if meaning.argument().is_some_and(|argument| !argument.shape().is_scalar()) => {
                Err(Stop::unsupported("a rate cannot expand this function of a matrix"))
            }
            Meaning::Root(square) => self.of_form(square).and_then(|square| self.root(square)),
            Meaning::Function(function, argument) => self.of_form(argument).and_then(|it| self.applied(*function, it)),
            Meaning::Power { base, exponent } => {
                let exponent = self.context.algebra.alphabet.size(exponent);
                let (base, exponent) = (self.of_form(base)?, self.of_scalar(&exponent)?);
                self.power(base, &exponent)
            }
            Meaning::Factorial { argument, stride } => self.factorial(argument, *stride),
            _ => Err(Stop::unsupported("a rate cannot expand a sum, product or recursion that has no closed form")),
        }
    }
}
