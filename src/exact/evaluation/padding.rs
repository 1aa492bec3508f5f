//! Whether traces can be held fixed while their matrices grow. They can if each matrix may grow by a diagonal block that
//! adds next to nothing to them and keeps the hypotheses true: a small multiple of the identity, a large one for a
//! matrix that they only invert, and a generic one for an orthogonal matrix. Vectors grow by zeros.

use itertools::Itertools;

use super::Evaluation;
use super::asymptotics::grows;
use super::hypotheses::is_plain;
use crate::algebra::{Atom, Fraction};
use crate::domain::Size;
use crate::exact::facts::{Is, Predicate, Sign};
use crate::exact::form::{Alphabet, Form, Letter, Meaning, Slot};
use crate::exact::{Exact, Stop};
use crate::model::{Property, SymbolId};

const AMBIGUOUS: &str = "`limit` and `series` hold traces fixed, and that is ambiguous for an inverse or a root of a sum or \
                         product that grows: tr(S inv(S + I)) and tr(inv(S + I)) add up to the size";
const MAY_GROW: &str = "`limit` and `series` hold traces fixed, but these may have to grow with the size: \
                        tr(S) does if S >= I, and so does tr(S) tr(inv(S))";

/// The blocks that the symbols need. The members of a family go together, since two indices may be equal.
struct Padding<'a, 's> {
    context: &'a Evaluation<'s>,
    alphabet: &'a Alphabet,
    large: Atom,
    small: Vec<SymbolId>,
    inverted: Vec<SymbolId>,
}

/// Stops unless all that the forms hold can stay as it is under the hypotheses.
pub(super) fn require_padding(
    context: &Evaluation,
    forms: &[&Form],
    hypotheses: &[(Form, Is)],
    large: Atom,
) -> Exact<()> {
    let alphabet = &context.algebra.alphabet;
    let mut padding = Padding { context, alphabet, large, small: Vec::new(), inverted: Vec::new() };
    let parts = forms.iter().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec();
    let arguments = parts.iter().filter_map(|&part| alphabet.meaning(part).argument());
    let forms = forms.iter().copied().chain(arguments).collect_vec();
    let traces = forms.iter().flat_map(|form| form.terms().values()).flat_map(Fraction::atoms).unique();
    let traces = traces.map(|atom| alphabet.word(atom)).filter(|word| padding.is_growing(word)).collect_vec();
    for word in &traces {
        match padding.stays_large(word) {
            true => padding.shrink(word)?,
            false => padding.shrink_between_ones(word)?,
        }
    }
    parts.iter().try_for_each(|&part| padding.look_inside(part))?;
    // A vector of ones, or a condition on each entry, cannot be padded with zeros.
    let is_entrywise = |part: Letter| {
        padding.is_ones(part) || (grows(alphabet, part, large) && matches!(alphabet.meaning(part), Meaning::Sum { .. }))
    };
    demand(traces.is_empty() || !hypotheses.iter().flat_map(|it| alphabet.parts_of(&it.0)).any(is_entrywise))?;
    // One that has no closed form here may say anything.
    demand(traces.is_empty() || context.hypotheses.unknown.is_none())?;
    padding.keeps(hypotheses)
}

fn demand(is_met: bool) -> Exact<()> {
    is_met.then_some(()).ok_or_else(|| Stop::unsupported(MAY_GROW))
}

/// The symbols that gain entries or members.
pub(super) fn growing_symbols(alphabet: &Alphabet, parts: &[Letter], large: Atom) -> Vec<SymbolId> {
    let gains = |part: Letter| grows(alphabet, part, large) || matches!(alphabet.meaning(part), Meaning::Member(..));
    let inside = parts.iter().filter(|&&part| grows(alphabet, part, large)).flat_map(|&part| alphabet.parts(part));
    inside.filter(|&&part| gains(part)).filter_map(|&part| alphabet.meaning(part).owner()).collect()
}

impl Padding<'_, '_> {
    fn is_large(&self, size: &Size) -> bool {
        self.alphabet.size(size).atoms().contains(&self.large)
    }

    fn has_block(&self, form: &Form) -> bool {
        self.is_large(&form.shape().rows) && self.is_large(&form.shape().cols)
    }

    fn is_growing(&self, word: &[Letter]) -> bool {
        self.alphabet.mentions(word, |part| grows(self.alphabet, part, self.large))
    }

    /// A product that passes through a fixed size does not see the blocks.
    fn stays_large(&self, word: &[Letter]) -> bool {
        word.iter().all(|&letter| self.is_large(self.alphabet.cols(letter)))
    }

    fn is_ones(&self, letter: Letter) -> bool {
        matches!(self.alphabet.meaning(letter), Meaning::Selector(size, Slot::All) if self.is_large(size))
    }

    /// `ones' A ones` sees the block of `A`, as a trace does.
    fn shrink_between_ones(&mut self, word: &[Letter]) -> Exact<()> {
        match *word {
            [row, ref inner @ .., col] if self.is_ones(row) && self.is_ones(col) && self.stays_large(inner) => {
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
            let growing = parts.iter().copied().filter(|&part| grows(alphabet, part, self.large)).collect_vec();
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
            blocks.extend(growing_symbols(alphabet, &growing, self.large));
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
            // Its term is a polynomial in entries, or in members.
            Meaning::Sum { counts, .. } if counts.iter().any(|count| self.is_large(count)) => {
                self.small.extend(growing_symbols(alphabet, &[letter], self.large));
                Ok(())
            }
            // A determinant or a norm is held by no block that is small or large.
            Meaning::Function(_, matrix) => demand(!self.has_block(matrix)),
            Meaning::Iterate { .. } | Meaning::Mean { .. } => demand(!self.is_growing(&[letter])),
            _ => Ok(()),
        }
    }

    fn keeps(&self, hypotheses: &[(Form, Is)]) -> Exact<()> {
        let Self { context, alphabet, small, inverted, .. } = self;
        let is_among = |letter, symbols: &[_]| alphabet.meaning(letter).owner().is_some_and(|it| symbols.contains(&it));
        // A regular projection is the identity.
        let needed = context.requirements.iter().map(|it| &it.predicate).chain(&context.hypotheses.predicates);
        let regular = needed.filter(|it| it.is() == Is::Regular).map(|predicate| predicate.form(alphabet));
        let mut whole = regular.filter(|form| self.has_block(form)).flat_map(|form| alphabet.parts_of(&form));
        let is_traced = |letter| is_among(letter, small) || is_among(letter, inverted);
        demand(!whole.any(|letter| alphabet.property(letter) == Property::Projection && is_traced(letter)))?;
        demand(!small.iter().any(|symbol| inverted.contains(symbol)))?;
        let logic = context.algebra.logic();
        for (form, is) in hypotheses.iter().filter(|hypothesis| self.has_block(&hypothesis.0)) {
            let terms = form.terms().iter().filter(|term| self.stays_large(term.0));
            // Where no trace sees the blocks, any that meet the hypothesis will do.
            if small.is_empty() && inverted.is_empty() && terms.clone().any(|term| !term.0.is_empty()) {
                continue;
            }
            let can_be_small = |&letter: &Letter| {
                is_plain(alphabet, letter) && alphabet.shape(&[letter]).is_square() && !is_among(letter, inverted)
            };
            let by_degree = terms.clone().map(|(word, scalar)| (word.len(), scalar.clone())).into_group_map();
            let sums =
                by_degree.into_iter().sorted_by_key(|group| group.0).map(|group| Fraction::sum(group.1, logic.budget));
            let holds = match sums.filter_ok(|sum| !sum.is_zero()).next().transpose()? {
                Some(lowest) => *is != Is::Zero && logic.sign(&lowest) == Sign::Positive,
                None => *is != Is::Positive,
            };
            demand(holds && terms.flat_map(|term| term.0.iter()).all(can_be_small))?;
        }
        Ok(())
    }
}
