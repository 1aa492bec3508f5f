//! Parts a product of traces into what varies from step to step, and the fixed matrices around that.

use itertools::Itertools;

use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::form::{Alphabet, Form, Letter, Word, rotated};
use crate::normal::Algebra;

/// `tr(core around)`.
pub(super) struct Context {
    pub core: Form,
    around: Word,
}

impl Context {
    /// For a monomial whose factors all vary. All but one trace, or two that each end in a vector, must be scalar letters.
    /// With `is_bare`, no fixed letter may be left in the core.
    pub fn of(
        algebra: &mut Algebra,
        monomial: &Monomial,
        varies: impl Fn(&Alphabet, Letter) -> bool,
        is_bare: bool,
    ) -> Exact<Option<Self>> {
        let alphabet = &algebra.alphabet;
        let is_weight = |atom: Atom| alphabet.word(atom).is_empty() || alphabet.scalar_letter(atom).is_some();
        let (weight, rest) = monomial.split(is_weight);
        let traces = rest
            .powers()
            .iter()
            .flat_map(|&(atom, exponent)| (0..exponent.abs()).map(move |_| (alphabet.word(atom), exponent)));
        let ending_in_vector = |word: &[Letter]| {
            let readings = [Word::from(word), alphabet.transposed(word)];
            let is_last = |word: &Word| word.iter().positions(|&letter| varies(alphabet, letter)).eq([word.len() - 1]);
            readings.into_iter().find(|word| alphabet.rows(word[0]).is_one() && is_last(word))
        };
        let (word, start) = match traces.collect_vec()[..] {
            [(word, 1)]
                if is_bare
                    && word.len() > 1
                    && alphabet.rows(word[0]).is_one()
                    && varies(alphabet, word[0])
                    && varies(alphabet, word[word.len() - 1]) =>
            {
                (Word::from(word), word.len() - 1)
            }
            [(word, 1)] => match ending_in_vector(word) {
                Some(word) => (word.clone(), word.len() - 1),
                None => (word.into(), word.iter().position(|&letter| varies(alphabet, letter)).unwrap_or(0)),
            },
            [(left, 1..), (right, 1..)]
                if let Some((left, right)) = ending_in_vector(left).zip(ending_in_vector(right)) =>
            {
                (left.iter().chain(&alphabet.transposed(&right)).copied().collect(), left.len() - 1)
            }
            _ => return Ok(None),
        };
        let word = rotated(&word, start);
        let (core, around) =
            word.split_at(word.iter().rposition(|&letter| varies(alphabet, letter)).map_or(0, |last| last + 1));
        let is_outer = |core: &[Letter]| core.len() == 2 && alphabet.cols(core[0]).is_one();
        if core.is_empty() || (is_bare && core.len() > 1 && !is_outer(core)) {
            return Ok(None);
        }
        let core = algebra.word(core).and_then(|core| algebra.scale(&core, &weight.into()))?;
        Ok(Some(Self { core, around: around.into() }))
    }

    /// With a value in place of the core.
    pub fn filled(&self, algebra: &mut Algebra, value: &Form) -> Exact<Fraction> {
        let around =
            if self.around.is_empty() { Form::identity(&value.shape().cols) } else { algebra.word(&self.around)? };
        let product = algebra.multiply(value, &around)?;
        algebra.trace(&product)
    }
}
