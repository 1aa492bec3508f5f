//! An equation among the hypotheses, as a rule.

use itertools::Itertools;

use super::Algebra;
use crate::Exact;
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::form::{Form, Letter, Meaning, Word, rotated};
use crate::model::Property;

/// Makes a rule of a form that is zero, if it can be solved for a trace or a word.
/// Returns the symbol, if the rule replaces a whole one and so leaves all others free.
pub fn impose(algebra: &mut Algebra, zero: &Form) -> Exact<Option<Letter>> {
    if zero.shape.is_scalar() {
        return solve_for_trace(algebra, zero.scalar().numerator());
    }
    let is_real = algebra.conjugate(zero)? == *zero;
    algebra.relate_both_ways(zero)?;
    // A square factor with an inverse on one side has it on the other.
    if let Some([(identity, multiple), (word, scalar)]) = zero.terms.iter().collect_array()
        && identity.is_empty()
        && algebra.logic().is_not_zero(multiple.numerator())
    {
        for start in (1..word.len()).filter(|&at| *algebra.alphabet.rows(word[at]) == zero.shape.rows).collect_vec() {
            let terms = vec![(Word::new(), multiple.clone()), (rotated(word, start), scalar.clone())];
            let relation = algebra.combination(zero.shape.clone(), terms)?;
            algebra.relate_both_ways(&relation)?;
        }
    }
    for letter in algebra.alphabet.letters_of(zero) {
        let value = algebra.letter(letter)?;
        let is_free = matches!(algebra.alphabet.meaning(letter), Meaning::Symbol(_))
            && algebra.alphabet.property(letter) == Property::General
            // The equation of a real symbol with a complex value also says that the value is real, and so binds the
            // others.
            && (!algebra.alphabet.is_real(letter) || is_real);
        if is_free && !algebra.alphabet.parts_of(&value).contains(&letter) && algebra.refreshed(zero)?.is_zero() {
            return Ok(Some(letter));
        }
    }
    Ok(None)
}

fn solve_for_trace(algebra: &mut Algebra, zero: &Polynomial) -> Exact<Option<Letter>> {
    let alphabet = &algebra.alphabet;
    let solution = |atom: Atom| {
        let is_inside = |letter: Letter| {
            let others = zero
                .atoms()
                .into_iter()
                .filter(|&other| alphabet.scalar_letter(other).map(Letter::upright) != Some(letter.upright()));
            others.into_iter().any(|other| alphabet.mentions(alphabet.word(other), |part| part == letter.upright()))
        };
        let is_unknown = !alphabet.word(atom).is_empty()
            && alphabet.scalar_letter(atom).is_none_or(|letter| !is_inside(letter) && !algebra.is_algebraic(atom));
        let (slope, offset) = match &zero.coefficients(atom)[..] {
            [(1, slope)] => (slope.clone(), Polynomial::default()),
            [(1, slope), (0, offset)] => (slope.clone(), offset.clone()),
            _ => return None,
        };
        (is_unknown && algebra.logic().is_not_zero(&slope)).then_some((atom, slope, offset))
    };
    let is_value = |atom: Atom| alphabet.is_pi(atom) || alphabet.function(atom).is_some();
    // A trace goes before a scalar, which is then what the results are written in. The value of a function goes last.
    let order = |atom: Atom| (!is_value(atom), !algebra.is_parameter(atom), alphabet.rank(alphabet.word(atom)));
    let Some((atom, slope, offset)) = zero.atoms().into_iter().filter_map(solution).max_by_key(|found| order(found.0))
    else {
        return Ok(None);
    };
    let value = algebra.product(&Fraction::from(offset.negated()), &algebra.reciprocal(&slope.into())?)?;
    algebra.rules.trace_rules.insert(alphabet.word(atom).into(), value);
    algebra.rules.forget();
    let is_real = algebra.logic().is_real(zero);
    Ok(algebra
        .alphabet
        .scalar_letter(atom)
        .filter(|&letter| algebra.is_parameter(atom) && is_real && algebra.alphabet.is_real(letter)))
}
