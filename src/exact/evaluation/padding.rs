//! Whether traces can be held fixed while their matrices grow. They can if each matrix may grow by a diagonal block that
//! adds next to nothing to them and keeps the hypotheses true: a small multiple of the identity, a large one for a
//! matrix that they only invert, and a generic one for an orthogonal matrix. Vectors grow by zeros.
//! A hypothesis is accepted only in a form that is known to survive this, or to survive repeating its matrices.

use itertools::Itertools;

use super::Evaluation;
use super::asymptotics::grows;
use super::growth::{Growth, growing_symbols};
use super::hypotheses::is_plain;
use crate::algebra::{Atom, Fraction};
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::model::{Property, SymbolId};
use crate::{Exact, Stop};

const AMBIGUOUS: &str = "`limit` and `series` hold traces fixed, and that is ambiguous for an inverse or a root of a sum or \
                         product that grows: tr(S inv(S + I)) and tr(inv(S + I)) add up to the size";
const MAY_GROW: &str = "`limit` and `series` hold traces fixed, but these may have to grow with the size: \
                        tr(S) does if S >= I, and so does tr(S) tr(inv(S))";

/// Which multiple of the identity a matrix grows by.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    Small,
    Zero,
    Identity,
}

/// The blocks that the symbols need. The members of a family go together, since two indices may be equal.
struct Padding<'a, 's> {
    context: &'a Evaluation<'s>,
    alphabet: &'a Alphabet,
    growth: Growth<'a>,
    small: Vec<SymbolId>,
    inverted: Vec<SymbolId>,
}

/// Stops unless all that the forms hold can stay as it is under the hypotheses.
pub(super) fn require_padding(context: &Evaluation, forms: &[&Form], steady: &[(Form, Is)], large: Atom) -> Exact<()> {
    let alphabet = &context.algebra.alphabet;
    let mut padding =
        Padding { context, alphabet, growth: Growth { alphabet, large }, small: Vec::new(), inverted: Vec::new() };
    let parts = forms.iter().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec();
    for word in forms.iter().flat_map(|form| padding.growth.traces(form)).unique().collect_vec() {
        match padding.growth.stays_large(word) {
            true => padding.shrink(word)?,
            false => padding.shrink_between_ones(word)?,
        }
    }
    parts.iter().try_for_each(|&part| padding.look_inside(part))?;
    // A condition on each entry does not survive padding with zeros.
    let is_entrywise = |part| grows(alphabet, part, large) && matches!(alphabet.meaning(part), Meaning::Sum { .. });
    demand(!steady.iter().flat_map(|it| alphabet.parts_of(&it.0)).any(is_entrywise))?;
    demand(steady.iter().all(|hypothesis| padding.ones_meet_zeros(&hypothesis.0)))?;
    padding.keeps_blocks(steady)?;
    padding.keeps_exactly(steady)
}

fn demand(is_met: bool) -> Exact<()> {
    is_met.then_some(()).ok_or_else(|| Stop::unsupported(MAY_GROW))
}

impl Padding<'_, '_> {
    fn is_among(&self, letter: Letter, symbols: &[SymbolId]) -> bool {
        self.alphabet.meaning(letter).owner().is_some_and(|owner| symbols.contains(&owner))
    }

    /// Whether a trace sees the block of this symbol.
    fn is_traced(&self, letter: Letter) -> bool {
        self.is_among(letter, &self.small) || self.is_among(letter, &self.inverted)
    }

    /// Whether the new entries of each vector of ones are multiplied by the zeros of a padded symbol, as in `F' ones`.
    fn ones_meet_zeros(&self, form: &Form) -> bool {
        let alphabet = self.alphabet;
        let gains_zeros = |letter: Letter| match *alphabet.meaning(letter) {
            Meaning::Symbol(_) | Meaning::Member(..) => true,
            Meaning::Family(family) => self.context.model().symbol(family).property == Property::General,
            _ => false,
        };
        let is_unchanged = |stretch: &[Letter]| {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            !stretch.iter().any(|&letter| self.growth.is_ones(letter))
                || (gains_zeros(first) && !self.growth.is_large(alphabet.rows(first)))
                || (gains_zeros(last) && !self.growth.is_large(alphabet.cols(last)))
        };
        let words = alphabet.forms_in(form).flat_map(|form| form.terms().keys()).map(|word| &word[..]);
        let mut stretches = words
            .chain(self.growth.traces(form))
            .flat_map(|word| word.split_inclusive(|&it| !self.growth.is_large(alphabet.cols(it))));
        stretches.all(is_unchanged)
    }

    /// `ones' A ones` sees the block of `A`, as a trace does.
    fn shrink_between_ones(&mut self, word: &[Letter]) -> Exact<()> {
        match *word {
            [row, ref inner @ .., col]
                if self.growth.is_ones(row) && self.growth.is_ones(col) && self.growth.stays_large(inner) =>
            {
                self.shrink(inner)
            }
            _ => Ok(()),
        }
    }

    /// Makes the block of a product vanish.
    fn shrink(&mut self, word: &[Letter]) -> Exact<()> {
        let (algebra, alphabet) = (&self.context.algebra, self.alphabet);
        let mut can_vanish = false;
        for parts in word.iter().map(|&letter| alphabet.parts(letter)) {
            let growing = parts.iter().copied().filter(|&part| grows(alphabet, part, self.growth.large)).collect_vec();
            let (mut is_inverted, mut is_isometry) = (false, false);
            for &part in &growing {
                let meaning = alphabet.meaning(part);
                if meaning.argument().is_some_and(|form| form.only_term().is_none_or(|term| term.0.len() > 1)) {
                    return Err(Stop::unsupported(AMBIGUOUS));
                } else if let Meaning::Power { exponent, .. } = meaning {
                    // The power 0 is the identity.
                    algebra.ensure(&Predicate::of_size(exponent, Is::Positive))?;
                }
                // A complex orthogonal matrix has no small block, and `tr(O O')` is at least its size.
                demand(alphabet.property(part) != Property::ComplexOrthogonal)?;
                is_inverted |= matches!(meaning, Meaning::Inverse(_) | Meaning::PseudoInverse { .. });
                is_isometry |= matches!(alphabet.property(part), Property::Orthonormal { .. });
            }
            can_vanish |= !is_isometry;
            let blocks = if is_inverted { &mut self.inverted } else { &mut self.small };
            blocks.extend(growing_symbols(alphabet, &growing, self.growth.large));
        }
        // Generic orthogonal blocks make the trace of a word vanish, unless the word may cancel to the identity.
        let is_free = |&letter: &Letter| {
            matches!(alphabet.meaning(letter), Meaning::Symbol(_)) && alphabet.shape(&[letter]).is_square()
        };
        demand(can_vanish || word.len() == 1 || word.iter().all(is_free))
    }

    /// What a letter needs that is no product of matrices.
    fn look_inside(&mut self, letter: Letter) -> Exact<()> {
        let alphabet = self.alphabet;
        match alphabet.meaning(letter) {
            Meaning::Symbol(_) | Meaning::Member(..) | Meaning::Family(_) | Meaning::Selector(..) => Ok(()),
            // Its term is a polynomial in entries, or in members.
            Meaning::Sum { counts, .. } => {
                if counts.iter().any(|count| self.growth.is_large(count)) {
                    self.small.extend(growing_symbols(alphabet, &[letter], self.growth.large));
                }
                Ok(())
            }
            // A determinant or a norm is held by no block that is small or large.
            Meaning::Function(_, matrix) => demand(!self.growth.has_block(matrix)),
            // A function of a matrix with ones in it mixes the block with the rest.
            meaning if meaning.argument().is_some() => demand(
                !grows(alphabet, letter, self.growth.large)
                    || !alphabet.mentions(&[letter], |part| self.growth.is_ones(part)),
            ),
            _ => demand(!self.growth.is_growing(&[letter])),
        }
    }

    /// The letters of the growing matrices that must be regular.
    fn inverted_parts(&self) -> Vec<Letter> {
        let needed =
            self.context.requirements.iter().map(|it| &it.predicate).chain(&self.context.hypotheses.predicates);
        let regular = needed.filter(|it| it.is() == Is::Regular).map(|predicate| predicate.form(self.alphabet));
        regular.filter(|form| self.growth.has_block(form)).flat_map(|form| self.alphabet.parts_of(&form)).collect()
    }

    /// The hypotheses between growing matrices must hold of the blocks too.
    fn keeps_blocks(&self, hypotheses: &[(Form, Is)]) -> Exact<()> {
        let Self { alphabet, small, inverted, .. } = self;
        // A regular projection is the identity.
        let is_projection = |letter| alphabet.property(letter) == Property::Projection && self.is_traced(letter);
        demand(!self.inverted_parts().into_iter().any(is_projection))?;
        demand(!small.iter().any(|symbol| inverted.contains(symbol)))?;
        let hypotheses = hypotheses.iter().filter(|hypothesis| self.growth.has_block(&hypothesis.0));
        // Matrices that no trace sees can be their own blocks, if all their sides grow in proportion.
        let is_multiple = |size| {
            self.growth.is_large(size) && alphabet.size(size).numerator().coefficients(self.growth.large).len() == 1
        };
        let is_repeated = |part: Letter| {
            !grows(alphabet, part, self.growth.large)
                || (!self.is_traced(part) && is_multiple(alphabet.rows(part)) && is_multiple(alphabet.cols(part)))
        };
        let mut letters = hypotheses.clone().flat_map(|hypothesis| hypothesis.0.terms().keys().flatten());
        if letters.all(|&letter| alphabet.parts(letter).iter().copied().all(is_repeated)) {
            return Ok(());
        }
        let hypotheses = hypotheses.collect_vec();
        let found = [Block::Small, Block::Zero, Block::Identity].into_iter().map(|it| self.hold_of(it, &hypotheses));
        demand(found.process_results(|mut found| found.any(|holds| holds))?)
    }

    /// Whether all matrices in the hypotheses can have that block, and these then hold of it.
    fn hold_of(&self, block: Block, hypotheses: &[&(Form, Is)]) -> Exact<bool> {
        let (alphabet, logic, regular) = (self.alphabet, self.context.algebra.logic(), self.inverted_parts());
        let regular = growing_symbols(alphabet, &regular, self.growth.large);
        let can_have = |&letter: &Letter| {
            let is_square = alphabet.meaning(letter).owner().is_some() && alphabet.shape(&[letter]).is_square();
            match block {
                Block::Small => is_square && is_plain(alphabet, letter) && !self.is_among(letter, &self.inverted),
                Block::Zero => self.can_be_zero(letter, &regular),
                Block::Identity => is_square && !self.is_traced(letter) && alphabet.property(letter) != Property::Skew,
            }
        };
        for (form, is) in hypotheses {
            let terms = form.terms().iter().filter(|term| self.growth.stays_large(term.0));
            let left = terms.clone().filter(|term| block != Block::Zero || term.0.is_empty());
            let degree = |word: &[Letter]| if block == Block::Small { word.len() } else { 0 };
            let by_degree = left.map(|(word, scalar)| (degree(word), scalar.clone())).into_group_map();
            let sums =
                by_degree.into_iter().sorted_by_key(|group| group.0).map(|group| Fraction::sum(group.1, logic.budget));
            let holds = match sums.filter_ok(|sum| !sum.is_zero()).next().transpose()? {
                Some(lowest) => *is != Is::Zero && logic.sign(&lowest) == Sign::Positive,
                None => *is != Is::Positive,
            };
            if !holds || !terms.flat_map(|term| term.0.iter()).all(can_have) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether it is a symbol that can have a block of zeros, and is none of those that are `filled`.
    fn can_be_zero(&self, letter: Letter, filled: &[SymbolId]) -> bool {
        let property = self.alphabet.property(letter);
        self.alphabet.meaning(letter).owner().is_some_and(|owner| !filled.contains(&owner))
            && !self.is_among(letter, &self.inverted)
            && (property == Property::Projection || (property.is_cone() && property != Property::Positive))
    }

    /// A block that cannot be zero moves a trace a little, and a hypothesis that is not strict may have no room for
    /// that. So scaling one symbol must bring the trace back, and disturb nothing else.
    fn keeps_exactly(&self, hypotheses: &[(Form, Is)]) -> Exact<()> {
        let alphabet = self.alphabet;
        let blocks =
            hypotheses.iter().filter(|it| self.growth.has_block(&it.0)).flat_map(|it| alphabet.parts_of(&it.0));
        let filled = growing_symbols(alphabet, &blocks.chain(self.inverted_parts()).collect_vec(), self.growth.large);
        let is_zeroed = |&letter: &Letter| self.can_be_zero(letter, &filled);
        let tight = hypotheses.iter().filter(|it| it.1 != Is::Positive);
        let all = tight.clone().flat_map(|it| self.growth.traces(&it.0)).collect_vec();
        let tight = tight.filter(|hypothesis| !self.gains_room(hypothesis, &all)).map(|it| &it.0);
        let traces = tight.clone().flat_map(|form| self.growth.traces(form));
        let traces = traces.filter(|word| word.iter().any(|&letter| grows(alphabet, letter, self.growth.large)));
        let traces = traces.unique().collect_vec();
        let symbols = |word: &[Letter]| growing_symbols(alphabet, word, self.growth.large);
        let in_words = |form: &Form| form.terms().keys().flat_map(|word| symbols(word)).collect_vec();
        let is_apart = |symbol: SymbolId| {
            self.context.model().symbol(symbol).property.is_cone()
                && traces.iter().filter(|word| symbols(word).contains(&symbol)).count() == 1
                && tight.clone().map(in_words).all(|all| !all.contains(&symbol) || all.iter().all_equal())
        };
        let mut moved = traces.iter().filter(|word| self.growth.stays_large(word) && !word.iter().any(is_zeroed));
        demand(moved.all(|word| symbols(word).into_iter().any(is_apart)))
    }

    /// Whether it is an upper bound on `tr(S^k)` for a positive `S`, and a lower power is among the `tight` traces. A small
    /// block adds far more to that one, so the scaling that brings it back leaves `tr(S^k)` smaller than it was.
    fn gains_room(&self, (form, is): &(Form, Is), tight: &[&[Letter]]) -> bool {
        let ([word], Is::NonNegative) = (&self.growth.traces(form)[..], is) else { return false };
        let falls_with = |trace| {
            matches!(&form.scalar().numerator().coefficients(trace)[..], [(1, slope), (0, _)]
                if self.context.algebra.logic().sign(&slope.negated().into()) == Sign::Positive)
        };
        word.iter().all_equal()
            && is_plain(self.alphabet, word[0])
            && self.alphabet.property(word[0]) == Property::Positive
            && tight.iter().any(|lower| lower.len() < word.len() && word.starts_with(lower))
            && form.shape().is_scalar()
            && form.scalar().factors().is_empty()
            && self.alphabet.find_plain_trace(word).is_some_and(falls_with)
    }
}
