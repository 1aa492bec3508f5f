//! A rule for `x x'`, as a basis of vectors has, applied across traces: `(a' x)(x' b)` is `a' (x x') b`.

use itertools::Itertools;

use super::is_zero_now;
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::form::{Form, Letter, Word};
use crate::normal::Algebra;

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let is_outer_product = |word: &Word| matches!(word[..], [column, row] if algebra.alphabet.cols(column).is_one() && row == algebra.alphabet.flipped(column));
    let rules = algebra.rules.all.iter().flatten().filter(|rule| is_outer_product(&rule.from)).cloned().collect_vec();
    if rules.is_empty() {
        return Ok(false);
    }
    // The denominator is not zero, so the numerator decides.
    let closed = algebra.close(form)?;
    let mut scalar =
        Fraction::from(closed.numerator().unscaled(&closed.numerator().content().0.meet(&Monomial::one()), &1.into()));
    for rule in rules {
        scalar = joined(algebra, &scalar, rule.from[0], &rule.to)?;
    }
    is_zero_now(algebra, &scalar.into())
}

/// With `outer` for `vector vector'`, until no term has the vector twice.
fn joined(algebra: &mut Algebra, scalar: &Fraction, vector: Letter, outer: &Form) -> Exact<Fraction> {
    // A trace passes through size 1 at its ends only, so that is where the vector stands.
    let ending_with_it = |algebra: &Algebra, atom: Atom| {
        let word = algebra.alphabet.word(atom);
        [word.into(), algebra.alphabet.transposed(word)].into_iter().find(|word: &Word| word.last() == Some(&vector))
    };
    let mut terms = Vec::new();
    for (monomial, rest) in scalar.numerator().grouped(|atom| ending_with_it(algebra, atom).is_some()) {
        let paths = monomial.powers().iter().flat_map(|&(atom, exponent)| (0..exponent).map(move |_| atom));
        let paths = paths.filter_map(|atom| Some((atom, ending_with_it(algebra, atom)?))).take(2).collect_vec();
        let (used, before, after): (&[_], _, Word) = match &paths[..] {
            [(_, both), ..] if both[0] == algebra.alphabet.flipped(vector) => {
                (&paths[..1], &both[1..both.len() - 1], Word::new())
            }
            [(_, left), (_, right)] => {
                (&paths, &left[..left.len() - 1], algebra.alphabet.transposed(&right[..right.len() - 1]))
            }
            [_, _, ..] | [_] | [] => {
                terms.push(scalar.with_numerator(rest.scaled(&monomial, &1.into()), &algebra.budget)?);
                continue;
            }
        };
        let words = outer
            .terms()
            .iter()
            .map(|(word, scalar)| (before.iter().chain(word).chain(&after).copied().collect(), scalar.clone()));
        let trace = algebra.trace_of_sum(&words.collect_vec(), &outer.shape().rows)?;
        let others = used.iter().fold(monomial, |others, path| others.over(&Monomial::power(path.0, 1)));
        let term =
            algebra.product(&scalar.with_numerator(rest.scaled(&others, &1.into()), &algebra.budget)?, &trace)?;
        terms.push(crate::stack::maybe_grow(1 << 17, 1 << 22, || joined(algebra, &term, vector, outer))?);
    }
    Ok(Fraction::sum(terms, &algebra.budget)?)
}
