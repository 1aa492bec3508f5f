//! Words in one white matrix `X`, as rational functions of an eigenvalue of `X X'`.

use itertools::Itertools;

use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Orientation};
use crate::law::Distribution;
use crate::normal::Algebra;
use crate::{Exact, Stop};

/// A centred normal matrix, or a Wishart matrix, whose covariance is a multiple of the identity.
pub(super) struct WhiteMatrix {
    pub letter: Letter,
    /// The rows and the columns of the normal matrix, which a Wishart matrix hides.
    pub sides: [Size; 2],
    is_gram: bool,
    /// Of one entry.
    variance: Fraction,
    /// It stands for an eigenvalue at variance 1.
    pub eigenvalue: Atom,
}

/// What a word does to the singular vectors of one side.
pub(super) struct Action {
    /// The side to which it takes them.
    pub end: usize,
    /// Its factor where the singular value is not zero.
    pub function: Fraction,
    /// Its factor where that is zero. Nothing if it inverts a zero there.
    pub kernel: Option<Fraction>,
}

impl WhiteMatrix {
    pub fn new(algebra: &mut Algebra, letter: Letter) -> Exact<Option<Self>> {
        let (alphabet, Some(law)) = (&algebra.alphabet, algebra.law_of(letter)) else { return Ok(None) };
        let (cols, is_gram) = match (alphabet.meaning(letter), law) {
            (Meaning::Symbol(_) | Meaning::Family(_), Distribution::Normal { mean: None, .. }) => {
                (alphabet.cols(letter), false)
            }
            (Meaning::Symbol(_), Distribution::Wishart { degrees, .. }) => (degrees, true),
            _ => return Ok(None),
        };
        let (sides, mut variance) = ([alphabet.rows(letter).clone(), cols.clone()], Fraction::integer(1));
        for covariance in law.covariances() {
            let Some((_, multiple)) = covariance.only_term().filter(|term| term.0.is_empty()) else { return Ok(None) };
            variance = algebra.product(&variance, multiple)?;
        }
        Ok(Some(Self { letter, sides, is_gram, variance, eigenvalue: algebra.alphabet.formal() }))
    }

    /// With the side that it starts from. Nothing unless the matrix and its adjoint take turns in the word.
    pub fn action(&self, algebra: &Algebra, word: &[Letter]) -> Exact<Option<(usize, Action)>> {
        let alphabet = &algebra.alphabet;
        // The conjugate of a circular matrix has the same singular values.
        for (word, side) in [word.into(), alphabet.conjugated(word)].iter().cartesian_product(0..2) {
            if *alphabet.rows(word[0]) == self.sides[side]
                && let Some(action) = self.of_word(algebra, word, side)?
            {
                return Ok(Some((side, action)));
            }
        }
        Ok(None)
    }

    fn of_word(&self, algebra: &Algebra, word: &[Letter], start: usize) -> Exact<Option<Action>> {
        let mut whole = Action { end: start, function: Fraction::integer(1), kernel: Some(Fraction::integer(1)) };
        for &letter in word {
            let Some(next) = self.of_letter(algebra, letter, whole.end)? else { return Ok(None) };
            let kernel = match (whole.kernel, next.kernel) {
                (Some(zero), _) if zero.is_zero() && whole.end != start => Some(zero),
                (Some(left), Some(right)) => Some(algebra.product(&left, &right)?),
                _ => None,
            };
            whole = Action { end: next.end, function: algebra.product(&whole.function, &next.function)?, kernel };
        }
        Ok(Some(whole))
    }

    /// The matrix carries the whole eigenvalue and its adjoint none, so that no root is needed.
    fn of_letter(&self, algebra: &Algebra, letter: Letter, side: usize) -> Exact<Option<Action>> {
        let (alphabet, kernel) = (&algebra.alphabet, Some(Fraction::integer(0)));
        if side == 0 && letter == self.letter {
            let function = algebra.product(&self.variance, &Fraction::atom(self.eigenvalue))?;
            return Ok(Some(Action { end: usize::from(!self.is_gram), function, kernel }));
        } else if side == 1 && !self.is_gram && letter == alphabet.oriented(self.letter, Orientation::ADJOINT) {
            return Ok(Some(Action { end: 0, function: Fraction::integer(1), kernel }));
        }
        let Meaning::Inverse(argument) = alphabet.meaning(letter) else { return Ok(None) };
        let Some(Action { function, kernel, .. }) = self.of_sum(algebra, argument, letter.orientation(), side)? else {
            return Ok(None);
        };
        let kernel = kernel.filter(|kernel| !kernel.is_zero()).map(|kernel| algebra.reciprocal(&kernel)).transpose()?;
        Ok(Some(Action { end: side, function: algebra.reciprocal(&function)?, kernel }))
    }

    /// Of a form with real coefficients, whose words all come back to their side.
    fn of_sum(&self, algebra: &Algebra, form: &Form, turn: Orientation, side: usize) -> Exact<Option<Action>> {
        let (alphabet, mut functions, mut kernels) = (&algebra.alphabet, Vec::new(), Vec::new());
        for (word, coefficient) in form.terms() {
            let word = if turn.is_transposed() { alphabet.transposed(word) } else { word.clone() };
            let word = if turn.is_conjugated() { alphabet.conjugated(&word) } else { word };
            let is_real = alphabet.is_real_form(&coefficient.clone().into());
            let Some(action) = self.of_word(algebra, &word, side)?.filter(|action| is_real && action.end == side)
            else {
                return Ok(None);
            };
            functions.push(algebra.product(coefficient, &action.function)?);
            kernels.push(action.kernel.map(|kernel| algebra.product(coefficient, &kernel)).transpose()?);
        }
        let kernel = kernels.into_iter().collect::<Option<Vec<_>>>().map(|all| algebra.total(all)).transpose()?;
        Ok(Some(Action { end: side, function: algebra.total(functions)?, kernel }))
    }
}

/// A rational function of `x`.
pub(super) struct PartialFractions {
    /// The coefficients of 1, `x`, `x^2`, and so on.
    pub polynomial: Vec<Fraction>,
    /// Each `c`, with the coefficients of `1/(x + c)`, `1/(x + c)^2`, and so on.
    pub poles: Vec<(Fraction, Vec<Fraction>)>,
}

impl PartialFractions {
    pub fn of(algebra: &Algebra, function: &Fraction, x: Atom) -> Exact<Self> {
        let (mut below, mut shifts) = (Polynomial::constant(function.scale().clone()), Vec::new());
        for (factor, exponent) in function.factors() {
            below = below.times(&factor.leading(x).1.pow(*exponent, &algebra.budget)?, &algebra.budget)?;
            for (part, times) in factor.fully_factored(&algebra.budget)?.factors {
                let shift = match &part.coefficients(x)[..] {
                    [(0, _)] => continue,
                    [(1, slope), (0, offset)] => {
                        algebra.product(&offset.clone().into(), &algebra.reciprocal(&slope.clone().into())?)?
                    }
                    _ => {
                        return Err(Stop::unsupported("the poles of this function of a Wishart matrix were not found"));
                    }
                };
                shifts.extend(std::iter::repeat_n(shift, (times * exponent) as usize));
            }
        }
        let lowest = function.numerator().terms().iter().map(|term| term.0.exponent(x)).fold(0, i32::min);
        shifts.extend(std::iter::repeat_n(Fraction::integer(0), lowest.unsigned_abs() as usize));
        let above = function.numerator().scaled(&Monomial::power(x, -lowest), &1.into());
        let (share, mut polynomial) = (algebra.reciprocal(&below.into())?, Vec::new());
        for (power, coefficient) in above.coefficients(x) {
            polynomial.resize(polynomial.len().max(power as usize + 1), Fraction::integer(0));
            polynomial[power as usize] = algebra.product(&coefficient.into(), &share)?;
        }
        let mut parts = Self { polynomial, poles: Vec::new() };
        shifts.into_iter().try_for_each(|shift| parts.divide(algebra, shift)).map(|()| parts)
    }

    /// By `x + shift`. Each part leaves a remainder, and together they are the new simple pole.
    fn divide(&mut self, algebra: &Algebra, shift: Fraction) -> Exact<()> {
        let (mut rest, mut own) = (Fraction::integer(0), None);
        for coefficient in self.polynomial.iter_mut().rev() {
            let next = algebra.total([coefficient.clone(), algebra.product(&rest, &shift)?.negated()])?;
            *coefficient = std::mem::replace(&mut rest, next);
        }
        self.polynomial.pop();
        let mut rests = vec![rest];
        for (at, (other, weights)) in self.poles.iter_mut().enumerate() {
            let gap = algebra.total([shift.clone(), other.negated()])?;
            if gap.is_zero() {
                own = Some(at);
                continue;
            }
            let (share, mut higher) = (algebra.reciprocal(&gap)?, Fraction::integer(0));
            for weight in weights.iter_mut().rev() {
                *weight = algebra.product(&algebra.total([weight.clone(), higher.negated()])?, &share)?;
                higher = weight.clone();
            }
            rests.push(higher.negated());
        }
        let simple = algebra.total(rests)?;
        match own {
            Some(at) => self.poles[at].1.insert(0, simple),
            None => self.poles.push((shift, vec![simple])),
        }
        Ok(())
    }
}
