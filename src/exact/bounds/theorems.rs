//! The classical inequalities that a certificate may cite, each with the premises that it needs.

use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;

use super::certificate::{Checker, Proof, demand, rejection};
use crate::Exact;
use crate::algebra::{Atom, Fraction, characteristic, is_positive_between};
use crate::domain::Size;
use crate::facts::Sign;
use crate::form::Form;
use crate::law::Distribution;
use crate::model::{Function, Marginal, SymbolId};
use crate::normal::{Algebra, applied, digamma, exp, gamma, logarithm, root_of, scalar_power};

#[derive(Clone)]
pub(crate) enum Theorem {
    /// `|tr(U' P V)|^2 <= tr(U' P U) tr(V' P V)`, from `P >= 0`.
    CauchySchwarz([Form; 2]),
    /// `P <= tr(P) I`, from `P >= 0`.
    TraceBound,
    /// `B^-1 <= A^-1` for these two inverses, from `A > 0` and `B - A >= 0`.
    InverseOrder([Form; 2]),
    /// `A <= B` for this `A`, from `B >= 0` and `B^2 - A^2 >= 0`.
    Roots(Form),
    /// `M M' <= opnorm(M)^2 I`.
    Norm(Form),
    /// `a opnorm(M)^2 <= b`, from `b I - a M M' >= 0`. Or `a opnorm(M) <= b`, from `b I - a M >= 0` and `b I + a M >= 0`.
    NormBound {
        matrix: Form,
        slope: Fraction,
        offset: Fraction,
    },
    Triangle([Form; 2]),
    Submultiplicative([Form; 2]),
    /// The remainder after so many terms has the sign of the first that is left out, which is the last premise.
    Remainder {
        series: Series,
        argument: Fraction,
        terms: u32,
    },
    /// From `a > 0` and `b > 0`: `a - b >= 0` gives `log(a) - log(b) >= 0`, and that gives it back.
    Logarithms,
    /// `a^t <= b^t`, from `a >= 0` and `b - a >= 0`.
    Powers(Size),
    /// `1 + t (a - 1) <= a^t`, from `a >= 0`.
    Bernoulli(Size),
    /// `x Gamma(x)/sqrt(x + 1/2) < Gamma(x + 1/2) < sqrt(x) Gamma(x)`, from `x > 0`.
    Wendel {
        is_upper: bool,
    },
    /// `log(x) - 1/x < digamma(x) < log(x) - 1/(2 x)`, from `x > 0`.
    Digamma {
        is_upper: bool,
    },
    /// The matrix of the moments of orders `i + j` of a `Noise` is semidefinite. This is its minor in these rows.
    Moments {
        symbol: SymbolId,
        rows: Vec<usize>,
    },
    /// An entry of a uniform variable lies between its ends.
    Support {
        entry: Atom,
        is_upper: bool,
    },
    /// `a x^2 + b x + c >= 0`, from `a >= 0`, `c >= 0` and `4 a c - b^2 >= 0`.
    Discriminant {
        variable: Fraction,
        slope: Fraction,
    },
    /// A polynomial, by rising powers. The premises are `x - low` and `high - x`, and then its coefficients in
    /// Bernstein's basis for that interval.
    Bernstein {
        variable: Fraction,
        coefficients: Vec<Fraction>,
    },
    /// A polynomial that has no root between rational ends. The premises are `x - low` and `high - x`, where it has them.
    Sturm {
        variable: Fraction,
        coefficients: Vec<BigInt>,
        has_end: [bool; 2],
    },
}

/// A logarithm's argument is positive, by the first premise.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Series {
    Exp,
    /// In powers of `y - 1`.
    Log,
    /// The logarithm in odd powers of `(y - 1)/(y + 1)`.
    Artanh,
}

fn scalar(proof: &Proof, least: Sign) -> Exact<Fraction> {
    demand(proof.claim.shape().is_scalar() && proof.sign >= least).map(|()| proof.claim.scalar())
}

fn ratio(above: i64, below: impl Into<BigInt>) -> Fraction {
    Fraction::from(&BigRational::new(above.into(), below.into()))
}

fn norm(algebra: &mut Algebra, matrix: &Form) -> Exact<Fraction> {
    Ok(applied(algebra, Function::OpNorm, matrix)?.scalar())
}

/// `b I - a M`.
fn shifted(algebra: &Algebra, offset: &Fraction, slope: &Fraction, matrix: &Form) -> Exact<Form> {
    algebra.subtract(&algebra.scale(&Form::identity(&matrix.shape().rows), offset)?, &algebra.scale(matrix, slope)?)
}

/// The value of the polynomial with these coefficients, by rising powers.
fn value_at(algebra: &Algebra, coefficients: &[Fraction], variable: &Fraction) -> Exact<Fraction> {
    let step = |sum: Fraction, next: &Fraction| algebra.total([algebra.product(&sum, variable)?, next.clone()]);
    coefficients.iter().rev().try_fold(Fraction::integer(0), step)
}

/// The coefficients of `u^k (1 - u)^(d - k)`, where the variable is `low (1 - u) + high u`.
pub(super) fn in_bernstein_basis(
    algebra: &Algebra,
    coefficients: &[Fraction],
    ends: &[Fraction; 2],
) -> Exact<Vec<Fraction>> {
    let zero = [Fraction::integer(0)];
    let times = |sum: &[Fraction], [low, high]: &[Fraction; 2]| -> Exact<Vec<Fraction>> {
        let pairs = sum.iter().chain(&zero).zip(zero.iter().chain(sum));
        pairs.map(|(own, before)| algebra.total([algebra.product(own, low)?, algebra.product(before, high)?])).collect()
    };
    let (mut sum, mut binomials) = (Vec::new(), vec![Fraction::integer(1)]);
    for coefficient in coefficients.iter().rev() {
        let terms = times(&sum, ends)?.into_iter().zip(&binomials);
        sum = terms.map(|(term, count)| algebra.total([term, algebra.product(coefficient, count)?])).try_collect()?;
        binomials = times(&binomials, &[1, 1].map(Fraction::integer))?;
    }
    Ok(sum)
}

impl Series {
    /// A multiple of the first term that is left out, with its sign.
    pub(super) fn next(self, algebra: &Algebra, argument: &Fraction, terms: u32) -> Exact<Fraction> {
        let below = algebra.total([Fraction::integer(1), argument.negated()])?;
        let power = match self {
            Self::Exp => argument.pow(terms, &algebra.budget)?,
            Self::Log => below.pow(terms + 1, &algebra.budget)?.negated(),
            Self::Artanh => below.negated(),
        };
        algebra.without_squares(power)
    }

    fn remainder(self, algebra: &mut Algebra, argument: &Fraction, terms: u32) -> Exact<Fraction> {
        let [below, above] = [-1, 1].map(|shift| algebra.total([argument.clone(), Fraction::integer(shift)]));
        let (value, variable, coefficients): (_, _, Vec<_>) = match self {
            Self::Exp => {
                let coefficient = |power| ratio(1, (1..=power).map(BigInt::from).product::<BigInt>());
                (exp(algebra, argument)?, argument.clone(), (0..terms).map(coefficient).collect())
            }
            Self::Log => {
                let later = (1..=terms).map(|power| ratio(if power % 2 == 1 { 1 } else { -1 }, power));
                (logarithm(algebra, argument)?, below?, [ratio(0, 1)].into_iter().chain(later).collect())
            }
            Self::Artanh => {
                let coefficients = (0..terms).flat_map(|term| [ratio(0, 1), ratio(2, 2 * term + 1)]).collect();
                (logarithm(algebra, argument)?, algebra.product(&below?, &algebra.reciprocal(&above?)?)?, coefficients)
            }
        };
        algebra.total([value, value_at(algebra, &coefficients, &variable)?.negated()])
    }
}

impl Theorem {
    pub(super) fn conclusion(&self, checker: &mut Checker, premises: &[Proof]) -> Exact<(Form, Sign)> {
        match self {
            Self::Discriminant { .. } | Self::Bernstein { .. } | Self::Sturm { .. } => {
                self.of_polynomial(checker, premises).map(|(claim, sign)| (claim.into(), sign))
            }
            Self::Remainder { .. } | Self::Logarithms | Self::Powers(_) | Self::Bernoulli(_) => {
                self.of_function(checker, premises).map(|(claim, sign)| (claim.into(), sign))
            }
            Self::Wendel { .. } | Self::Digamma { .. } | Self::Support { .. } | Self::Moments { .. } => {
                self.of_law(&mut checker.algebra, premises).map(|(claim, sign)| (claim.into(), sign))
            }
            _ => self.of_matrices(checker, premises),
        }
    }

    fn of_matrices(&self, checker: &mut Checker, premises: &[Proof]) -> Exact<(Form, Sign)> {
        let (one, weak) = (Fraction::integer(1), Sign::NonNegative);
        match (self, premises) {
            (Self::CauchySchwarz([left, right]), [weight]) => {
                let shape = checker.defined(left)?.shape();
                demand(checker.defined(right)?.shape() == shape && shape.rows == weight.claim.shape().rows)?;
                let algebra = &mut checker.algebra;
                let mut inner = |left: &Form, right: &Form| {
                    let image = algebra.multiply(&weight.claim, right).and_then(|image| algebra.outer(&image, left))?;
                    algebra.trace(&image)
                };
                let [a, b, c, d] = [inner(left, left)?, inner(right, right)?, inner(left, right)?, inner(right, left)?];
                Ok((algebra.total([algebra.product(&a, &b)?, algebra.product(&c, &d)?.negated()])?.into(), weak))
            }
            (Self::TraceBound, [matrix]) => {
                let trace = checker.algebra.trace(&matrix.claim)?;
                Ok((shifted(&checker.algebra, &trace, &one, &matrix.claim)?, weak))
            }
            (Self::InverseOrder(inverses), [smaller, gap]) => {
                let shape = smaller.claim.shape();
                demand(smaller.sign == Sign::Positive && gap.claim.shape() == shape)?;
                let larger = checker.algebra.add(shape, [smaller.claim.clone(), gap.claim.clone()])?;
                for (inverse, matrix) in inverses.iter().zip([&smaller.claim, &larger]) {
                    demand(checker.defined(inverse)?.shape() == shape)?;
                    let product = checker.algebra.multiply(inverse, matrix)?;
                    checker.demand_equal(&product, &Form::identity(&shape.rows))?;
                }
                Ok((checker.algebra.subtract(&inverses[0], &inverses[1])?, gap.sign))
            }
            (Self::Roots(smaller), [larger, squares]) => {
                checker.self_adjoint(checker.defined(smaller)?)?;
                demand(smaller.shape() == larger.claim.shape())?;
                let [high, low] = [checker.algebra.power(&larger.claim, 2)?, checker.algebra.power(smaller, 2)?];
                checker.demand_equal(&checker.algebra.subtract(&high, &low)?, &squares.claim)?;
                Ok((checker.algebra.subtract(&larger.claim, smaller)?, squares.sign))
            }
            (Self::Norm(matrix), []) => {
                checker.defined(matrix)?;
                let (size, gram) = (norm(&mut checker.algebra, matrix)?, checker.algebra.gram(matrix)?);
                Ok((shifted(&checker.algebra, &checker.algebra.product(&size, &size)?, &one, &gram)?, weak))
            }
            // The squared norm is an eigenvalue of `M M'`. The norm of a self-adjoint `M` is one of `M` or of `-M`.
            (Self::NormBound { matrix, slope, offset }, [_] | [_, _]) => {
                let (slope, offset) = (checker.real(slope)?, checker.real(offset)?);
                checker.defined(matrix)?;
                let size = norm(&mut checker.algebra, matrix)?;
                let (eigenvalue, matrices) = match premises {
                    [_] => (checker.algebra.product(&size, &size)?, vec![checker.algebra.gram(matrix)?]),
                    _ => (checker.self_adjoint(matrix).map(|()| size)?, vec![matrix.clone(), matrix.negated()]),
                };
                for (matrix, premise) in matrices.iter().zip(premises) {
                    checker.demand_equal(&shifted(&checker.algebra, &offset, &slope, matrix)?, &premise.claim)?;
                }
                let sign = premises.iter().map(|premise| premise.sign).fold(Sign::Positive, Sign::min);
                Ok((shifted(&checker.algebra, &offset, &slope, &eigenvalue.into())?, sign))
            }
            (Self::Triangle([left, right]), []) => {
                demand(checker.defined(left)?.shape() == checker.defined(right)?.shape())?;
                let algebra = &mut checker.algebra;
                let sum = algebra.add(left.shape(), [left.clone(), right.clone()])?;
                let terms = [norm(algebra, left)?, norm(algebra, right)?, norm(algebra, &sum)?.negated()];
                Ok((algebra.total(terms)?.into(), weak))
            }
            (Self::Submultiplicative([left, right]), []) => {
                demand(checker.defined(left)?.shape().cols == checker.defined(right)?.shape().rows)?;
                let algebra = &mut checker.algebra;
                let product = algebra.multiply(left, right)?;
                let [left, right, whole] = [norm(algebra, left)?, norm(algebra, right)?, norm(algebra, &product)?];
                Ok((algebra.total([algebra.product(&left, &right)?, whole.negated()])?.into(), weak))
            }
            _ => Err(rejection()),
        }
    }

    fn of_function(&self, checker: &mut Checker, premises: &[Proof]) -> Exact<(Fraction, Sign)> {
        let power = |algebra: &mut Algebra, base: &Fraction, exponent: &Size| {
            demand(exponent.constant() >= 0 && algebra.logic().is_at_least(exponent, &Size::default()))?;
            scalar_power(algebra, base, exponent)
        };
        match (self, premises) {
            (Self::Remainder { series, argument, terms }, [domain @ .., side]) => {
                let argument = match (series, domain) {
                    (Series::Exp, []) => checker.real(argument)?,
                    (_, [positive]) if scalar(positive, Sign::Positive)? == *argument => argument.clone(),
                    _ => return Err(rejection()),
                };
                let next = series.next(&checker.algebra, &argument, *terms)?;
                let is_negated = side.claim == next.negated().into();
                if !is_negated {
                    checker.demand_equal(&next.into(), &side.claim)?;
                }
                let remainder = series.remainder(&mut checker.algebra, &argument, *terms)?;
                Ok((if is_negated { remainder.negated() } else { remainder }, side.sign))
            }
            (Self::Logarithms, [larger, smaller, gap]) => {
                let [larger, smaller] = [scalar(larger, Sign::Positive)?, scalar(smaller, Sign::Positive)?];
                let algebra = &mut checker.algebra;
                let logarithms = [logarithm(algebra, &larger)?, logarithm(algebra, &smaller)?.negated()];
                let [plain, logarithms] = [algebra.total([larger, smaller.negated()])?, algebra.total(logarithms)?];
                match checker.demand_equal(&logarithms.clone().into(), &gap.claim) {
                    Ok(()) => Ok((plain, gap.sign)),
                    Err(_) => checker.demand_equal(&plain.into(), &gap.claim).map(|()| (logarithms, gap.sign)),
                }
            }
            (Self::Powers(exponent), [smaller, gap]) => {
                let (algebra, smaller) = (&mut checker.algebra, scalar(smaller, Sign::NonNegative)?);
                let larger = algebra.total([smaller.clone(), scalar(gap, Sign::NonNegative)?])?;
                let terms = [power(algebra, &larger, exponent)?, power(algebra, &smaller, exponent)?.negated()];
                let grows = algebra.logic().is_at_least(exponent, &Size::one());
                Ok((algebra.total(terms)?, if grows { gap.sign } else { Sign::NonNegative }))
            }
            (Self::Bernoulli(exponent), [base]) => {
                let (algebra, base) = (&mut checker.algebra, scalar(base, Sign::NonNegative)?);
                let loss = algebra.total([Fraction::integer(1), base.negated()])?;
                let slope = algebra.product(&algebra.alphabet.size(exponent), &loss)?;
                let terms = [power(algebra, &base, exponent)?, Fraction::integer(-1), slope];
                Ok((algebra.total(terms)?, Sign::NonNegative))
            }
            _ => Err(rejection()),
        }
    }

    fn of_law(&self, algebra: &mut Algebra, premises: &[Proof]) -> Exact<(Fraction, Sign)> {
        let (value, bound, is_upper, sign) = match (self, premises) {
            (&Self::Wendel { is_upper }, [place]) => {
                let place = scalar(place, Sign::Positive)?;
                let later = algebra.total([place.clone(), ratio(1, 2)])?;
                let share = algebra.product(&place, &algebra.reciprocal(&later)?)?;
                let square = if is_upper { place.clone() } else { algebra.product(&place, &share)? };
                let [here, factor] = [gamma(algebra, &place)?, root_of(algebra, &square.into())?.scalar()];
                (gamma(algebra, &later)?, algebra.product(&here, &factor)?, is_upper, Sign::Positive)
            }
            (&Self::Digamma { is_upper }, [place]) => {
                let place = scalar(place, Sign::Positive)?;
                let lag = algebra.times_ratio(&algebra.reciprocal(&place)?, -1, if is_upper { 2 } else { 1 })?;
                let terms = [logarithm(algebra, &place)?, lag];
                (digamma(algebra, &place)?, algebra.total(terms)?, is_upper, Sign::Positive)
            }
            (Self::Moments { symbol, rows }, []) => {
                let Some(Distribution::Noise { moments, unknown }) = algebra.laws.distributions.get(symbol) else {
                    return Err(rejection());
                };
                let later = moments.iter().chain(unknown).map(Form::scalar);
                let moments = [1, 0].map(Fraction::integer).into_iter().chain(later).collect_vec();
                demand(rows.iter().all(|row| 2 * row < moments.len()) && !algebra.laws.indices.contains_key(symbol))?;
                let entries =
                    rows.iter().map(|i| rows.iter().map(|j| moments[i + j].negated()).collect()).collect_vec();
                let minor = characteristic(&entries, &algebra.budget)?.pop().ok_or_else(rejection)?;
                return Ok((algebra.without_squares(minor)?, Sign::NonNegative));
            }
            (&Self::Support { entry, is_upper }, []) => {
                let (alphabet, word) = (&algebra.alphabet, algebra.alphabet.word(entry));
                let letter =
                    word.iter().filter(|&&it| !alphabet.is_point(it)).exactly_one().map_err(|_| rejection())?;
                let Some(Distribution::Independent(Marginal::Uniform, ends)) = algebra.law_of(*letter) else {
                    return Err(rejection());
                };
                let varies = alphabet.meaning(*letter).owner().is_none_or(|it| algebra.laws.indices.contains_key(&it));
                demand(alphabet.rows(word[0]).is_one() && !varies && !matches!(word, [_, _, _, _, ..]))?;
                (Fraction::atom(entry), ends[usize::from(is_upper)].scalar(), is_upper, Sign::NonNegative)
            }
            _ => return Err(rejection()),
        };
        let room = algebra.total([bound, value.negated()])?;
        Ok((if is_upper { room } else { room.negated() }, sign))
    }

    fn of_polynomial(&self, checker: &mut Checker, premises: &[Proof]) -> Exact<(Fraction, Sign)> {
        let values: Vec<_> = premises.iter().map(|premise| scalar(premise, Sign::NonNegative)).try_collect()?;
        let is_strict = |at: usize| premises[at].sign == Sign::Positive;
        let (variable, coefficients, is_positive) = match (self, &values[..]) {
            (Self::Discriminant { variable, slope }, [lead, offset, discriminant]) => {
                let (slope, algebra) = (checker.real(slope)?, &checker.algebra);
                let terms =
                    [algebra.times_ratio(&algebra.product(lead, offset)?, 4, 1)?, algebra.product(&slope, &slope)?];
                let expected = algebra.total([terms[0].clone(), terms[1].negated()])?;
                checker.demand_equal(&expected.into(), &discriminant.clone().into())?;
                (variable, vec![offset.clone(), slope, lead.clone()], is_strict(2))
            }
            (Self::Bernstein { variable, coefficients }, [above, below, found @ ..]) => {
                let coefficients: Vec<_> = coefficients.iter().map(|it| checker.real(it)).try_collect()?;
                let ends = [above.negated(), below.clone()].map(|step| checker.algebra.total([variable.clone(), step]));
                let [low, high] = ends;
                let expected = in_bernstein_basis(&checker.algebra, &coefficients, &[low?, high?])?;
                demand(expected.len() == found.len() && !found.is_empty())?;
                for (expected, found) in expected.into_iter().zip(found) {
                    checker.demand_equal(&expected.into(), &found.clone().into())?;
                }
                let last = found.len() - 1;
                let counts = |at| is_strict(2 + at) && (at == 0 || is_strict(0)) && (at == last || is_strict(1));
                (variable, coefficients, (0..=last).any(counts) || (is_strict(2) && is_strict(2 + last)))
            }
            (Self::Sturm { variable, coefficients, has_end }, _) => {
                let mut steps = values.iter();
                let mut end = |has_end: bool, sign: i64| {
                    let Some(step) = has_end.then(|| steps.next().ok_or_else(rejection)).transpose()? else {
                        return Ok(None);
                    };
                    let end = checker.algebra.total([variable.clone(), checker.algebra.times_ratio(step, sign, 1)?])?;
                    end.as_rational().map(Some).ok_or_else(rejection)
                };
                let (low, high) = (end(has_end[0], -1)?, end(has_end[1], 1)?);
                demand(is_positive_between(coefficients, low, high, &checker.algebra.budget)?)?;
                (variable, coefficients.iter().cloned().map(Fraction::integer).collect(), true)
            }
            _ => return Err(rejection()),
        };
        let variable = checker.real(variable)?;
        let sign = if is_positive { Sign::Positive } else { Sign::NonNegative };
        Ok((value_at(&checker.algebra, &coefficients, &variable)?, sign))
    }
}
