//! Deterministic equivalents. Under a limit, a mean that has no closed form at any one size is known up to a bounded
//! rest, which the expansion must then leave out of every term that it keeps.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::asymptotics::grows;
use super::marchenko_pastur::MarchenkoPastur;
use super::spectral::{Action, PartialFractions, WhiteMatrix};
use super::{Binder, Evaluation};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{Shape, Size};
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Letter, Meaning, Word, rotated};
use crate::model::{Averaged, Property, SymbolId};
use crate::normal::Algebra;
use crate::{Exact, Role, Stop};

const NOT_SPECTRAL: &str = "the Marchenko-Pastur law gives the traces of rational functions of one white Wishart \
                            matrix, and of one such function times other matrices; this mean has more";
const NOT_PROPORTIONAL: &str =
    "the Marchenko-Pastur law needs both sizes of the matrix to grow in proportion: write `where N = gamma n`";
const POLE_ON_SPECTRUM: &str = "a function of a Wishart matrix may have a pole among the eigenvalues";
const HARD_EDGE: &str = "where the ratio of the sizes tends to 1, the eigenvalues come close to a pole at zero";
const OPEN_SIDE: &str = "the limit depends on which side of the matrix is longer; say so with `if`";
const LEAD: &str = "a leading coefficient is zero";

/// The means over one large matrix.
pub(super) struct Equivalents {
    pub symbol: SymbolId,
    matrix: WhiteMatrix,
    large: Atom,
}

/// A trace is `value + n^order u`, where all moments of `u` stay bounded.
struct Equivalent {
    value: Fraction,
    order: i32,
}

impl Equivalents {
    /// If the body of a limit is at hand, and just one of the averaged matrices stands under an inverse that grows.
    pub fn of(context: &mut Evaluation, body: &Form, over: &[Averaged]) -> Exact<Option<Self>> {
        let (Some(Binder::Large(_)), Some(large)) = (context.binders.last(), context.algebra.facts.large.last()) else {
            return Ok(None);
        };
        let (large, alphabet) = (large.dim, &context.algebra.alphabet);
        let is_inverse =
            |part: &Letter| matches!(alphabet.meaning(*part), Meaning::Inverse(_)) && grows(alphabet, *part, large);
        let inverted = alphabet.parts_of(body).into_iter().filter(is_inverse).flat_map(|part| alphabet.parts(part));
        let random = inverted.filter(|&&part| context.algebra.law_of(part).is_some()).unique();
        let Ok(&letter) = random.exactly_one() else { return Ok(None) };
        let owner = alphabet.meaning(letter).owner().filter(|&symbol| over.contains(&Averaged::Symbol(symbol)));
        let matrix = WhiteMatrix::new(&mut context.algebra, letter)?;
        Ok(owner.zip(matrix).map(|(symbol, matrix)| Self { symbol, matrix, large }))
    }

    /// Stops unless each inverse has all its moments at large sizes. One that a later step cancels needs them too.
    pub fn require_moments(&self, context: &mut Evaluation, body: &Form) -> Exact<()> {
        for part in context.algebra.alphabet.parts_of(body) {
            if part != self.matrix.letter && self.is_in(&context.algebra, &[part]) {
                let (side, action) = self.action(&context.algebra, &[part])?;
                self.trace(context, side, &action)?;
            }
        }
        Ok(())
    }

    /// The mean over the matrix, and the same without its rests.
    pub fn mean(&self, context: &mut Evaluation, body: &Form) -> Exact<[Form; 2]> {
        let scalar = context.algebra.close(body)?;
        let algebra = &context.algebra;
        let is_random = |atom: Atom| self.is_in(algebra, algebra.alphabet.word(atom));
        if scalar.divisor_atoms().any(is_random) {
            return Err(Stop::unsupported(NOT_SPECTRAL));
        }
        let traces = scalar.atoms().into_iter().filter(|&atom| is_random(atom)).collect_vec();
        let (mut values, mut noises, mut mixed) = (FxHashMap::default(), Vec::new(), Vec::new());
        for atom in traces {
            let (block, others) = self.parted(&context.algebra, atom)?;
            let (side, action) = self.action(&context.algebra, &block)?;
            mixed.extend((!others.is_empty()).then_some(atom));
            if action.end != side {
                // Such a word changes its sign with the matrix. Alone in a trace, it is no function of `X X'`.
                values.insert(atom, Fraction::integer(0));
                others.first().ok_or_else(|| Stop::unsupported(NOT_SPECTRAL))?;
                continue;
            }
            let Equivalent { value, order } = self.trace(context, side, &action)?;
            let algebra = &mut context.algebra;
            let noise = algebra.alphabet.formal();
            let spread = Monomial::power(self.large, order).times(&Monomial::power(noise, 1));
            let mut value = algebra.total([value, spread.into()])?;
            // Given its eigenvalues, the mean of an invariant matrix is a multiple of the identity.
            if !others.is_empty() {
                let (trace, size) = (algebra.trace_of(&others)?, algebra.alphabet.size(&self.matrix.sides[side]));
                value = algebra.product(&algebra.product(&value, &trace)?, &algebra.reciprocal(&size)?)?;
            }
            noises.push(noise);
            values.insert(atom, value);
        }
        let count = |monomial: &Monomial| mixed.iter().map(|&atom| monomial.exponent(atom)).sum::<i32>();
        if scalar.numerator().terms().iter().any(|term| count(&term.0) > 1) {
            return Err(Stop::unsupported(NOT_SPECTRAL));
        }
        let (algebra, mut terms, mut leading) = (&mut context.algebra, Vec::new(), Fraction::integer(0));
        let scalar = algebra.put_all(&scalar, &values)?;
        for (monomial, part) in scalar.numerator().grouped(|atom| noises.contains(&atom)) {
            let part = scalar.with_numerator(part, &algebra.budget)?;
            if monomial.is_one() {
                leading = part;
                continue;
            }
            // The mean of each product of noises is an unknown of its own.
            let rest = algebra.auxiliary(Shape::scalar(), Property::General)?;
            context.rests.push(rest);
            terms.push(algebra.letter(rest).and_then(|rest| algebra.product(&rest.scalar(), &part))?);
        }
        let whole = algebra.total(terms.into_iter().chain([leading.clone()]))?;
        Ok([algebra.open(whole, body.shape())?, algebra.open(leading, body.shape())?])
    }

    fn is_in(&self, algebra: &Algebra, word: &[Letter]) -> bool {
        algebra.alphabet.mentions(word, |part| algebra.alphabet.meaning(part).owner() == Some(self.symbol))
    }

    /// The one stretch of a trace that has the matrix, and the letters around it.
    fn parted(&self, algebra: &Algebra, atom: Atom) -> Exact<(Word, Word)> {
        let (word, has_it) = (algebra.alphabet.word(atom), |letter: Letter| self.is_in(algebra, &[letter]));
        let starts =
            (0..word.len()).filter(|&at| has_it(word[at]) && !has_it(word[(at + word.len() - 1) % word.len()]));
        let word = rotated(word, starts.at_most_one().map_err(|_| Stop::unsupported(NOT_SPECTRAL))?.unwrap_or(0));
        let (block, others) = word.split_at(word.iter().take_while(|&&letter| has_it(letter)).count());
        Ok((block.into(), others.into()))
    }

    fn action(&self, algebra: &Algebra, word: &[Letter]) -> Exact<(usize, Action)> {
        let alphabet = &algebra.alphabet;
        let is_steady = |atom: Atom| {
            let moves = |part: Letter| {
                let is_scalar = alphabet.shape(&[part]).is_scalar() && !alphabet.has_inside(part, self.large);
                let is_plain = matches!(
                    alphabet.meaning(part),
                    Meaning::Symbol(_) | Meaning::Root(_) | Meaning::Function(..) | Meaning::Pi
                );
                !is_scalar || !is_plain || algebra.law_of(part).is_some()
            };
            alphabet.dim(atom).is_none_or(|dim| alphabet.counters().number(dim).is_none())
                && !alphabet.mentions(alphabet.word(atom), moves)
        };
        // A rest is one unknown, so its function may not change with an index, a step or a draw.
        let is_fixed = |(_, action): &(usize, Action)| {
            action.kernel.iter().chain([&action.function]).flat_map(Fraction::atoms).all(is_steady)
        };
        self.matrix.action(algebra, word)?.filter(is_fixed).ok_or_else(|| Stop::unsupported(NOT_SPECTRAL))
    }

    fn trace(&self, context: &mut Evaluation, side: usize, action: &Action) -> Exact<Equivalent> {
        let (x, sides) = (self.matrix.eigenvalue, [side, 1 - side].map(|side| &self.matrix.sides[side]));
        let [size, degrees] = sides.map(|size| context.algebra.alphabet.size(size));
        for count in [&size, &degrees] {
            if self.degree(count) != 1 {
                return Err(Stop::unsupported(NOT_PROPORTIONAL));
            }
            self.require_lead(context, count, Is::Positive, NOT_PROPORTIONAL)?;
        }
        let parts = PartialFractions::of(&context.algebra, &action.function, x)?;
        for (shift, _) in parts.poles.iter().filter(|pole| !pole.0.is_zero()) {
            self.require_lead(context, shift, Is::Positive, POLE_ON_SPECTRUM)?;
        }
        // Eigenvalues are of the order of the sizes.
        let typical = Monomial::power(self.large, 1).times(&Monomial::power(x, 1));
        let order = self.degree(&context.algebra.put(&action.function, x, typical.into())?);
        for (factor, _) in action.function.factors() {
            self.require_lead(context, &factor.leading(x).1.into(), Is::Regular, LEAD)?;
        }
        let is_smooth_at_zero = parts.poles.iter().all(|(shift, _)| !shift.is_zero() && self.degree(shift) >= 1)
            && action.kernel == Some(context.algebra.put(&action.function, x, Fraction::integer(0))?);
        if is_smooth_at_zero || self.is_wide(context, sides)? {
            let value = MarchenkoPastur { size, degrees }.integral(&mut context.algebra, &parts)?;
            return Ok(Equivalent { value, order });
        }
        // The other side has the same eigenvalues, without the zeros.
        let (algebra, kernel) =
            (&mut context.algebra, action.kernel.as_ref().ok_or_else(|| Stop::unsupported(POLE_ON_SPECTRUM))?);
        let zeros = algebra.product(&algebra.total([size.clone(), degrees.negated()])?, kernel)?;
        let others = MarchenkoPastur { size: degrees, degrees: size }.integral(algebra, &parts)?;
        Ok(Equivalent { value: algebra.total([zeros, others])?, order })
    }

    /// Whether the second side is the longer. Either way, their ratio must stay away from 1.
    fn is_wide(&self, context: &mut Evaluation, [size, degrees]: [&Size; 2]) -> Exact<bool> {
        let (excess, logic) = (context.algebra.alphabet.size(&(degrees - size)), context.algebra.logic());
        if excess.is_zero() || self.degree(&excess) != 1 {
            return Err(Stop::unsupported(HARD_EDGE));
        }
        let lead = self.lead(&context.algebra, &excess)?;
        let is_wide = match () {
            () if logic.is_at_least(degrees, size) || logic.sign(&lead) != Sign::Unknown => true,
            () if logic.is_at_least(size, degrees) || logic.sign(&lead.negated()) != Sign::Unknown => false,
            () => {
                let on = Box::new(Predicate::of_scalar(lead, Is::NonNegative, logic.alphabet));
                return Err(Stop::Split { reason: OPEN_SIDE, on, is_usual: true });
            }
        };
        self.require_lead(context, &if is_wide { excess } else { excess.negated() }, Is::Positive, HARD_EDGE)?;
        Ok(is_wide)
    }

    fn degree(&self, scalar: &Fraction) -> i32 {
        let below = scalar.factors().iter().map(|(factor, exponent)| factor.leading(self.large).0 * *exponent as i32);
        scalar.numerator().leading(self.large).0 - below.sum::<i32>()
    }

    fn lead(&self, algebra: &Algebra, scalar: &Fraction) -> Exact<Fraction> {
        let below = scalar.denominator(&algebra.budget)?.leading(self.large).1;
        algebra.product(&scalar.numerator().leading(self.large).1.into(), &algebra.reciprocal(&below.into())?)
    }

    fn require_lead(&self, context: &mut Evaluation, scalar: &Fraction, is: Is, reason: &'static str) -> Exact<()> {
        for divisor in scalar.divisors() {
            let lead = Fraction::from(divisor.leading(self.large).1);
            context.require_form(&lead.into(), Is::Regular, Role::Valid, LEAD)?;
        }
        let lead = self.lead(&context.algebra, scalar)?;
        context.require_form(&lead.into(), is, Role::Valid, reason)
    }
}
