//! Whether traces can be held fixed while their matrices grow. They can if each matrix may grow by a diagonal block that
//! adds next to nothing to them and keeps the hypotheses true: a small multiple of the identity, a large one for a
//! matrix that they only invert, and a generic one for an orthogonal matrix. Vectors grow by zeros.
//! A hypothesis is accepted only in a form that is known to survive this, or to survive repeating its matrices.

use itertools::Itertools;

use super::Evaluation;
use super::asymptotics::grows;
use super::hypotheses::is_plain;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Size;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Alphabet, Form, Letter, Meaning, Slot};
use crate::model::{Property, SymbolId};
use crate::{Exact, Stop};

const AMBIGUOUS: &str = "`limit` and `series` hold traces fixed, and that is ambiguous for an inverse or a root of a sum or \
                         product that grows: tr(S inv(S + I)) and tr(inv(S + I)) add up to the size";
const MAY_GROW: &str = "`limit` and `series` hold traces fixed, but these may have to grow with the size: \
                        tr(S) does if S >= I, and so does tr(S) tr(inv(S))";
const MADE_TO_GROW: &str =
    "`limit` and `series` hold traces fixed, but a condition makes a trace of the same matrix grow";
const TIED_TO_SIZE: &str = "a limit holds the other symbols fixed, but an equation may tie them to the size";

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
    large: Atom,
    small: Vec<SymbolId>,
    inverted: Vec<SymbolId>,
}

/// Stops unless all that the forms hold can stay as it is under the hypotheses. The `scaled` ones are about
/// symbols that must grow with the dimension.
pub(super) fn require_padding(
    context: &Evaluation,
    forms: &[&Form],
    steady: &[(Form, Is)],
    scaled: &[(Form, Is)],
    large: Atom,
) -> Exact<()> {
    let alphabet = &context.algebra.alphabet;
    let mut padding = Padding { context, alphabet, large, small: Vec::new(), inverted: Vec::new() };
    let parts = forms.iter().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec();
    padding.keeps_scaled(scaled, &growing_symbols(alphabet, &parts, large))?;
    for word in forms.iter().flat_map(|form| padding.traces(form)).unique().collect_vec() {
        match padding.stays_large(word) {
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

/// The symbols that gain entries or members.
pub(super) fn growing_symbols(alphabet: &Alphabet, parts: &[Letter], large: Atom) -> Vec<SymbolId> {
    let gains = |part: Letter| grows(alphabet, part, large) || matches!(alphabet.meaning(part), Meaning::Member(..));
    let inside = parts.iter().filter(|&&part| grows(alphabet, part, large)).flat_map(|&part| alphabet.parts(part));
    inside.filter(|&&part| gains(part)).filter_map(|&part| alphabet.meaning(part).owner()).collect()
}

impl<'a> Padding<'a, '_> {
    fn is_large(&self, size: &Size) -> bool {
        self.alphabet.size(size).atoms().contains(&self.large)
    }

    fn has_block(&self, form: &Form) -> bool {
        self.is_large(&form.shape().rows) && self.is_large(&form.shape().cols)
    }

    fn is_growing(&self, word: &[Letter]) -> bool {
        self.alphabet.mentions(word, |part| grows(self.alphabet, part, self.large))
    }

    /// The words of the traces that have something that grows, at any depth.
    fn traces(&self, form: &Form) -> Vec<&'a [Letter]> {
        let alphabet = self.alphabet;
        let atoms = alphabet.forms_in(form).flat_map(|form| form.terms().values()).flat_map(Fraction::atoms);
        atoms.map(|atom| alphabet.word(atom)).filter(|word| self.is_growing(word)).collect()
    }

    fn is_among(&self, letter: Letter, symbols: &[SymbolId]) -> bool {
        self.alphabet.meaning(letter).owner().is_some_and(|owner| symbols.contains(&owner))
    }

    /// Whether a trace sees the block of this symbol.
    fn is_traced(&self, letter: Letter) -> bool {
        self.is_among(letter, &self.small) || self.is_among(letter, &self.inverted)
    }

    /// A product that passes through a fixed size does not see the blocks.
    fn stays_large(&self, word: &[Letter]) -> bool {
        word.iter().all(|&letter| self.is_large(self.alphabet.cols(letter)))
    }

    fn is_ones(&self, letter: Letter) -> bool {
        matches!(self.alphabet.meaning(letter), Meaning::Selector(size, Slot::All) if self.is_large(size))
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
            !stretch.iter().any(|&letter| self.is_ones(letter))
                || (gains_zeros(first) && !self.is_large(alphabet.rows(first)))
                || (gains_zeros(last) && !self.is_large(alphabet.cols(last)))
        };
        let words = alphabet.forms_in(form).flat_map(|form| form.terms().keys()).map(|word| &word[..]);
        let mut stretches = words
            .chain(self.traces(form))
            .flat_map(|word| word.split_inclusive(|&it| !self.is_large(alphabet.cols(it))));
        stretches.all(is_unchanged)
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
            Meaning::Symbol(_) | Meaning::Member(..) | Meaning::Family(_) | Meaning::Selector(..) => Ok(()),
            // Its term is a polynomial in entries, or in members.
            Meaning::Sum { counts, .. } => {
                if counts.iter().any(|count| self.is_large(count)) {
                    self.small.extend(growing_symbols(alphabet, &[letter], self.large));
                }
                Ok(())
            }
            // A determinant or a norm is held by no block that is small or large.
            Meaning::Function(_, matrix) => demand(!self.has_block(matrix)),
            // A function of a matrix with ones in it mixes the block with the rest.
            meaning if meaning.argument().is_some() => {
                demand(!grows(alphabet, letter, self.large) || !alphabet.mentions(&[letter], |part| self.is_ones(part)))
            }
            _ => demand(!self.is_growing(&[letter])),
        }
    }

    /// The letters of the growing matrices that must be regular.
    fn inverted_parts(&self) -> Vec<Letter> {
        let needed =
            self.context.requirements.iter().map(|it| &it.predicate).chain(&self.context.hypotheses.predicates);
        let regular = needed.filter(|it| it.is() == Is::Regular).map(|predicate| predicate.form(self.alphabet));
        regular.filter(|form| self.has_block(form)).flat_map(|form| self.alphabet.parts_of(&form)).collect()
    }

    /// The hypotheses between growing matrices must hold of the blocks too.
    fn keeps_blocks(&self, hypotheses: &[(Form, Is)]) -> Exact<()> {
        let Self { alphabet, small, inverted, .. } = self;
        // A regular projection is the identity.
        let is_projection = |letter| alphabet.property(letter) == Property::Projection && self.is_traced(letter);
        demand(!self.inverted_parts().into_iter().any(is_projection))?;
        demand(!small.iter().any(|symbol| inverted.contains(symbol)))?;
        let hypotheses = hypotheses.iter().filter(|hypothesis| self.has_block(&hypothesis.0));
        // Matrices that no trace sees can be their own blocks, if all their sides grow in proportion.
        let is_multiple =
            |size| self.is_large(size) && alphabet.size(size).numerator().coefficients(self.large).len() == 1;
        let is_repeated = |part: Letter| {
            !grows(alphabet, part, self.large)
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
        let regular = growing_symbols(alphabet, &regular, self.large);
        let can_have = |&letter: &Letter| {
            let is_square = alphabet.meaning(letter).owner().is_some() && alphabet.shape(&[letter]).is_square();
            match block {
                Block::Small => is_square && is_plain(alphabet, letter) && !self.is_among(letter, &self.inverted),
                Block::Zero => self.can_be_zero(letter, &regular),
                Block::Identity => is_square && !self.is_traced(letter) && alphabet.property(letter) != Property::Skew,
            }
        };
        for (form, is) in hypotheses {
            let terms = form.terms().iter().filter(|term| self.stays_large(term.0));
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
        let blocks = hypotheses.iter().filter(|it| self.has_block(&it.0)).flat_map(|it| alphabet.parts_of(&it.0));
        let filled = growing_symbols(alphabet, &blocks.chain(self.inverted_parts()).collect_vec(), self.large);
        let is_zeroed = |&letter: &Letter| self.can_be_zero(letter, &filled);
        let tight = hypotheses.iter().filter(|it| it.1 != Is::Positive);
        let all = tight.clone().flat_map(|it| self.traces(&it.0)).collect_vec();
        let tight = tight.filter(|hypothesis| !self.gains_room(hypothesis, &all)).map(|it| &it.0);
        let traces = tight.clone().flat_map(|form| self.traces(form));
        let traces = traces.filter(|word| word.iter().any(|&letter| grows(alphabet, letter, self.large)));
        let traces = traces.unique().collect_vec();
        let symbols = |word: &[Letter]| growing_symbols(alphabet, word, self.large);
        let in_words = |form: &Form| form.terms().keys().flat_map(|word| symbols(word)).collect_vec();
        let is_apart = |symbol: SymbolId| {
            self.context.model().symbol(symbol).property.is_cone()
                && traces.iter().filter(|word| symbols(word).contains(&symbol)).count() == 1
                && tight.clone().map(in_words).all(|all| !all.contains(&symbol) || all.iter().all_equal())
        };
        let mut moved = traces.iter().filter(|word| self.stays_large(word) && !word.iter().any(is_zeroed));
        demand(moved.all(|word| symbols(word).into_iter().any(is_apart)))
    }

    /// Whether it is an upper bound on `tr(S^k)` for a positive `S`, and a lower power is among the `tight` traces. A small
    /// block adds far more to that one, so the scaling that brings it back leaves `tr(S^k)` smaller than it was.
    fn gains_room(&self, (form, is): &(Form, Is), tight: &[&[Letter]]) -> bool {
        let ([word], Is::NonNegative) = (&self.traces(form)[..], is) else { return false };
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

    /// The symbol that an equation such as `S = c I/n` makes a multiple of the identity. The factor is a
    /// power of the dimension, so its sign stays, and with it the property of the symbol.
    fn defined_by(&self, (form, is): &(Form, Is)) -> Option<SymbolId> {
        let alphabet = self.alphabet;
        let moves = |part: Letter| grows(alphabet, part, self.large) || alphabet.has_inside(part, self.large);
        let is_power = |scalar: &Fraction| {
            scalar.factors().is_empty()
                && scalar.numerator().coefficients(self.large).len() == 1
                && scalar.atoms().into_iter().all(|atom| !alphabet.mentions(alphabet.word(atom), moves))
        };
        let [letter] = form.terms().keys().filter(|word| !word.is_empty()).exactly_one().ok()?[..] else { return None };
        let &Meaning::Symbol(symbol) = alphabet.meaning(letter) else { return None };
        let is_free = alphabet.property(letter).is_cone() && grows(alphabet, letter, self.large);
        (*is == Is::Zero && is_free && form.terms().values().all(is_power)).then_some(symbol)
    }

    /// The `scaled` equations must all survive repeating their symbols, as `b' b = c n` does, or all
    /// survive blocks that are the identity, as `tr(P) = n - k` does. A single one such as `tr(S) = c n^2` is met
    /// by scaling, and one that defines a symbol which no other has is met anyway. No symbol of theirs can be `held`.
    fn keeps_scaled(&self, equations: &[(Form, Is)], held: &[SymbolId]) -> Exact<()> {
        let (model, alphabet) = (self.context.model(), self.alphabet);
        let (mut repeats, mut extends) = (true, true);
        let uses = equations.iter().flat_map(|it| alphabet.symbols_of(&it.0)).counts();
        for equation @ (form, _) in equations {
            let symbols = growing_symbols(alphabet, &alphabet.parts_of(form), self.large);
            if symbols.iter().any(|symbol| held.contains(symbol)) {
                return Err(Stop::unsupported(MADE_TO_GROW));
            } else if self.defined_by(equation).is_some_and(|symbol| uses[&symbol] == 1) {
                continue;
            }
            // Bounded matrices have a rule of their own.
            if symbols.is_empty() || !symbols.iter().all(|&symbol| model.symbol(symbol).is_bounded) {
                let degrees = self.degrees(form);
                let is_cone = |&symbol: &SymbolId| model.symbol(symbol).property.is_cone();
                let has_one_trace = form.shape().is_scalar() && self.traces(form).len() == 1;
                let is_alone = equations.len() == 1 && has_one_trace && symbols.iter().all(is_cone);
                if is_alone && degrees.as_ref().is_some_and(|degrees| degrees.len() == 2) {
                    return Ok(());
                }
                repeats &= degrees.as_ref().is_some_and(|degrees| degrees.iter().all_equal());
                extends &=
                    degrees.is_some_and(|all| all.iter().all(|it| matches!(it, 0 | 1))) && self.is_balanced(form)?;
            }
        }
        (repeats || extends).then_some(()).ok_or_else(|| Stop::unsupported(TIED_TO_SIZE))
    }

    /// Whether a scalar that is linear in the dimension and in traces stays as it is when each of them gains 1.
    fn is_balanced(&self, form: &Form) -> Exact<bool> {
        if !form.shape().is_scalar() || !self.traces(form).into_iter().all(|word| self.stays_large(word)) {
            return Ok(false);
        }
        let is_moving = |atom| atom == self.large || self.is_growing(self.alphabet.word(atom));
        let slopes = form.scalar().numerator().grouped(is_moving).into_iter().filter(|group| !group.0.is_one());
        Ok(Fraction::sum(slopes.map(|group| group.1.into()), &self.context.algebra.budget)?.is_zero())
    }

    /// Each term's degree in the number of repeats, if the form has a fixed shape and is a polynomial in what is repeated.
    fn degrees(&self, form: &Form) -> Option<Vec<i32>> {
        let alphabet = self.alphabet;
        let can_repeat = |part: Letter| {
            let is_symbol = alphabet.meaning(part).owner().is_some() && !alphabet.is_point(part);
            let is_free = alphabet.property(part).is_cone() || alphabet.shape(&[part]).is_square();
            !alphabet.has_inside(part, self.large)
                && (!self.is_growing(&[part]) || self.is_ones(part) || (is_symbol && is_free))
        };
        let is_polynomial = alphabet.parts_of(form).into_iter().all(can_repeat)
            && form.terms().values().all(|scalar| scalar.factors().is_empty());
        let degrees = form.terms().iter().flat_map(|(word, scalar)| {
            scalar.numerator().terms().iter().map(|term| self.order(word) + self.degree(&term.0))
        });
        (is_polynomial && !self.is_large(&form.shape().rows) && !self.is_large(&form.shape().cols))
            .then(|| degrees.collect())
    }

    /// Repeating each symbol `m` times multiplies a product by this power of `m`.
    fn order(&self, word: &[Letter]) -> i32 {
        let enters = |&&it: &&Letter| !self.is_large(self.alphabet.rows(it)) && self.is_large(self.alphabet.cols(it));
        (word.iter().filter(enters).count() as i32).max(self.is_growing(word).into())
    }

    fn degree(&self, monomial: &Monomial) -> i32 {
        let order = |atom| if atom == self.large { 1 } else { self.order(self.alphabet.word(atom)) };
        monomial.powers().iter().map(|&(atom, exponent)| order(atom) * exponent).sum()
    }
}
