//! Long division under a sum, whose whole part may then contract: `x/(x + 1)` is `1 - 1/(x + 1)`.

use itertools::Itertools;

use super::{is_evident, termwise};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::form::{Form, Meaning};
use crate::normal::{Algebra, Index, Substitution, flattened, is_indexed, open_sum, substitute, sum_over};

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let (form, mut by) = (flattened(algebra, form)?, Substitution::default());
    for letter in algebra.alphabet.letters_of(&form) {
        let Meaning::Sum { body, .. } = algebra.alphabet.meaning(letter) else { continue };
        if body.terms().values().all(|scalar| scalar.factors().is_empty()) {
            continue;
        }
        let (opened, mut sums) = (open_sum(algebra, letter)?, Vec::new());
        for (word, scalar) in opened.body.terms() {
            for part in divided_out(algebra, scalar, &opened.indices)? {
                let term = Form::term(opened.body.shape().clone(), word.clone(), part);
                sums.push(sum_over(algebra, &term, &opened.indices)?);
            }
        }
        by.insert(letter, algebra.add(opened.body.shape(), sums)?);
    }
    if by.is_empty() {
        return Ok(false);
    }
    let form = substitute(algebra, &form, &mut by).and_then(|form| flattened(algebra, &form))?;
    Ok(is_evident(algebra, &form) || termwise::vanishes(algebra, &form)?)
}

/// Parts of the scalar, each of lower degree than its divisors, in the highest atom of each that varies.
fn divided_out(algebra: &Algebra, scalar: &Fraction, indices: &[Index]) -> Exact<Vec<Fraction>> {
    let varies = |&atom: &Atom| is_indexed(algebra, algebra.alphabet.word(atom), indices);
    // An order that the names of the indices do not enter, so that equal sums are divided alike.
    let inner_letters = |atom: Atom| {
        let word = algebra.alphabet.word(atom).iter().map(|letter| letter.upright());
        word.filter(|&letter| !is_indexed(algebra, &[letter], indices)).sorted().collect_vec()
    };
    let (budget, mut pending, mut parts) = (&algebra.budget, vec![scalar.clone()], Vec::new());
    while let Some(part) = pending.pop() {
        let step = part.factors().iter().find_map(|(divisor, _)| {
            let atom = divisor.atoms().into_iter().filter(varies).max_by_key(|&atom| inner_letters(atom))?;
            let ((degree, lead), (power, top)) = (divisor.leading(atom), part.numerator().leading(atom));
            let quotient = top.scaled(&Monomial::power(atom, power - degree), &1.into());
            (power >= degree && !lead.atoms().iter().any(varies) && algebra.logic().is_not_zero(&lead))
                .then_some((divisor, quotient, lead))
        });
        let Some((divisor, quotient, lead)) = step else {
            parts.push(part);
            continue;
        };
        let whole = part.with_numerator(quotient.times(divisor, budget)?, budget)?;
        let whole = whole.times(&algebra.reciprocal(&lead.into())?, budget)?;
        pending.extend([part.minus(&whole, budget)?, whole]);
    }
    Ok(parts)
}
