//! What each requirement of a context means for a claim: whether the place where it fails may be left out.

use itertools::Itertools;

use super::{Evaluation, averages};
use crate::algebra::Fraction;
use crate::domain::{Condition, DimId, Size};
use crate::expectation::holds_almost_surely;
use crate::facts::{Facts, Genericity, Is, Logic, Predicate, Quantifier, Regularity, has_room};
use crate::form::{Alphabet, Form, Letter, Meaning, Slot};
use crate::model::{Function, Op, Property, SymbolId};
use crate::normal::{Smoothness, calculus};
use crate::zero::signed_root;
use crate::{Exact, Requirement, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It speaks of dimensions alone.
    OnDims,
    /// It fails only at special values of a divisor, or with probability zero.
    Negligible,
    /// At each dimension it holds for some values of the symbols whose range is not stated.
    Printed,
    /// It speaks of a stated range, so the claim is made where it fails too. That may be at special values only.
    Claimed { is_thin: bool },
    /// It is not known to hold for any values at some dimensions. If `is_local`, a point where it does settles its own.
    Doubtful { is_local: bool },
    /// It may fail with positive probability.
    Uncertain,
}

/// Special values of the stated symbols count for a requirement of this role, and those of the others if the side may
/// have another value there. Nothing if none do.
pub(super) fn values_that_count(context: &Evaluation, role: Role) -> Option<Quantifier> {
    match role {
        Role::Valid => Some(Quantifier::All),
        Role::Domain | Role::Sufficient if !context.statement.hypotheses.is_empty() => Some(Quantifier::Some),
        _ => None,
    }
}

/// Reasons from the hypotheses alone, since the context has assumed its requirements.
pub struct Audit<'a> {
    context: &'a Evaluation<'a>,
    facts: Facts,
    /// The symbols that an `if` or an `assume` names.
    stated: Vec<SymbolId>,
}

impl<'a> Audit<'a> {
    /// For the dimensions at which the requirements on dimensions hold, and these conditions too.
    pub fn new(context: &'a Evaluation, within: &[Condition]) -> Self {
        let (model, logic) = (context.model(), context.algebra.logic());
        let mut facts = context.hypotheses.facts.within(logic.facts.range.and(within.to_vec()));
        for Requirement { predicate, .. } in &context.requirements {
            if predicate.conditions().is_none() && logic.alphabet.parts_of(&predicate.form(logic.alphabet)).is_empty() {
                facts.assume(predicate, logic.alphabet, logic.laws, logic.budget);
            }
        }
        let compared = context.statement.judged_ranges().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
        let stated = model.needed(&compared.collect_vec()).into_iter().filter_map(|node| match model.node(node).op {
            Op::Symbol(symbol) | Op::Member(symbol, _) => Some(symbol),
            _ => None,
        });
        Self { context, facts, stated: stated.collect() }
    }

    fn logic(&self) -> Logic<'_> {
        Logic { facts: &self.facts, ..self.context.algebra.logic() }
    }

    pub fn entails(&self, predicate: &Predicate) -> bool {
        self.logic().entails(predicate)
    }

    fn is_stated(&self, letter: Letter) -> bool {
        // A statement is made for all values of its free indices.
        let alphabet = self.logic().alphabet;
        alphabet.meaning(letter).owner().is_some_and(|owner| self.stated.contains(&owner) || alphabet.is_point(letter))
    }

    fn symbols(&self, form: &Form) -> Vec<Letter> {
        let alphabet = self.logic().alphabet;
        alphabet.parts_of(form).into_iter().filter(|&part| alphabet.meaning(part).owner().is_some()).collect()
    }

    pub fn is_random(&self, predicate: &Predicate) -> bool {
        self.symbols(&predicate.form(self.logic().alphabet))
            .into_iter()
            .any(|letter| self.context.algebra.law_of(letter).is_some())
    }

    /// Whether each fixed symbol in it has a stated range.
    pub fn is_on_stated(&self, predicate: &Predicate) -> bool {
        let mut symbols = self.symbols(&predicate.form(self.logic().alphabet)).into_iter();
        symbols.all(|letter| self.is_stated(letter) || self.context.algebra.law_of(letter).is_some())
    }

    /// With this quantifier for the stated symbols, and for some values of the others.
    fn with<T>(&self, stated: Quantifier, work: impl FnOnce(&Genericity) -> T) -> T {
        work(&Genericity {
            logic: self.logic(),
            wanted: &|letter| if self.is_stated(letter) { stated } else { Quantifier::Some },
        })
    }

    pub(super) fn regularity(&self, form: &Form) -> Exact<Regularity> {
        let regularity = self.with(Quantifier::AlmostAll, |genericity| genericity.regularity(form))?;
        let is_generic = regularity == Regularity::Generic || self.holds_in_law(form, Is::Regular)?;
        Ok(if is_generic { Regularity::Generic } else { regularity })
    }

    fn holds_in_law(&self, form: &Form, is: Is) -> Exact<bool> {
        let values = |id| if self.stated.contains(&id) { Quantifier::AlmostAll } else { Quantifier::Some };
        holds_almost_surely(&self.context.algebra, &self.facts, form, is, &values)
    }

    /// Whether a random form is regular almost surely at all values of the stated symbols, and at these of the others.
    pub(super) fn is_regular_throughout(&self, form: &Form, others: Quantifier) -> Exact<bool> {
        let wanted = |letter| if self.is_stated(letter) { Quantifier::All } else { others };
        let values = |id| if self.stated.contains(&id) { Quantifier::All } else { others };
        Ok(Genericity { logic: self.logic(), wanted: &wanted }.is_generic(form)?
            || holds_almost_surely(&self.context.algebra, &self.facts, form, Is::Regular, &values)?)
    }

    /// Of a random form that is regular at generic values of the fixed symbols.
    /// At special ones it may be singular almost surely, as `b' x` is at `b = 0`.
    fn at_special_values(&self, form: &Form, others: Quantifier) -> Exact<Standing> {
        Ok(if self.is_regular_throughout(form, others)? || self.has_mean_square(form)? {
            Standing::Negligible
        } else if self.is_regular_throughout(form, Quantifier::Some)? {
            Standing::Printed
        } else {
            Standing::Doubtful { is_local: false }
        })
    }

    /// Whether the form is zero with probability 0 or 1, and the context has required a mean square that is not zero.
    fn has_mean_square(&self, form: &Form) -> Exact<bool> {
        let mut algebra = self.context.algebra.clone();
        let Some(square) = averages::mean_square(&mut algebra, form)? else { return Ok(false) };
        Ok(self.with(Quantifier::All, |genericity| genericity.has_one_law(form))
            && algebra.logic().simplified(&Predicate::of(square, Is::Regular, &algebra.alphabet))?.is_empty())
    }

    /// Whether the predicate's subject is zero at special values only.
    pub fn is_thin(&self, predicate: &Predicate) -> Exact<bool> {
        Genericity { logic: self.logic(), wanted: &|_| Quantifier::AlmostAll }
            .is_generic(&predicate.form(self.logic().alphabet))
    }

    /// One for each requirement.
    pub fn standings(&self) -> Exact<Vec<Standing>> {
        let (requirements, alphabet) = (&self.context.requirements, self.logic().alphabet);
        let bounds = requirements.iter().map(|requirement| &requirement.predicate);
        let is_open = |bound: &&Predicate| !self.is_on_stated(bound) && !self.is_random(bound);
        // The values must lie in the ranges of the laws too.
        let of_laws =
            self.context.hypotheses.predicates.iter().filter(|it| matches!(it.is(), Is::NonNegative | Is::Positive));
        let goals = (bounds.filter(|bound| bound.is() == Is::NonNegative).chain(of_laws))
            .filter(is_open)
            .map(|bound| bound.form(alphabet))
            .filter(|form| form.shape().is_scalar())
            .map(|form| form.scalar().numerator().clone());
        let has_room = self.with(Quantifier::All, |genericity| has_room(genericity, goals.collect()))?;
        requirements.iter().map(|requirement| self.standing(requirement, has_room)).collect()
    }

    fn standing(&self, Requirement { predicate, role, .. }: &Requirement, has_room: bool) -> Exact<Standing> {
        let Predicate::Form(form, is) = predicate else { return Ok(Standing::OnDims) };
        let (symbols, is_random) = (self.symbols(form), self.is_random(predicate));
        let has_stated = symbols.iter().any(|&letter| self.is_stated(letter));
        let alphabet = self.logic().alphabet;
        let has_index = alphabet.parts_of(form).into_iter().any(|part| match alphabet.meaning(part).slot() {
            Some(Slot::Named(_) | Slot::All | Slot::Bound(_)) => false,
            slot => slot.is_some() || alphabet.is_point(part),
        });
        let can_split = form.shape().is_scalar() && !is_random && !has_index;
        if symbols.is_empty() && can_split {
            return Ok(Standing::OnDims);
        } else if is_random && *is != Is::Regular && self.holds_in_law(form, *is)? {
            return Ok(Standing::Negligible);
        } else if *is != Is::Regular {
            return Ok(match () {
                _ if !can_split && (is_random || has_index || *role != Role::Valid || self.is_on_stated(predicate)) => {
                    Standing::Uncertain
                }
                _ if !can_split => Standing::Doubtful { is_local: !has_stated },
                _ if self.is_on_stated(predicate) => Standing::Claimed { is_thin: false },
                _ if has_room => Standing::Printed,
                _ => Standing::Doubtful { is_local: !has_stated },
            });
        }
        // A root or a sign may make a divisor vanish on a whole interval.
        let is_branch = |part: Letter| {
            let has_branches = match alphabet.meaning(part) {
                Meaning::Function(function, _) => {
                    !matches!(calculus(*function).smoothness, Smoothness::Analytic | Smoothness::Meromorphic)
                }
                meaning => matches!(meaning, Meaning::Root(_)),
            };
            has_branches && alphabet.mentions(&[part], |inner| self.is_stated(inner))
        };
        let doubtful = Standing::Doubtful { is_local: !alphabet.parts_of(form).into_iter().any(is_branch) };
        let is_claimed = matches!(role, Role::Valid | Role::Domain) || (*role == Role::Sufficient && can_split);
        if is_claimed && !is_random && has_stated {
            return Ok(match self.with(Quantifier::All, |genericity| genericity.is_generic(form))? {
                true => Standing::Printed,
                false if can_split => Standing::Claimed { is_thin: self.is_thin(predicate)? },
                false => Standing::Doubtful { is_local: false },
            });
        }
        Ok(match self.regularity(form)? {
            Regularity::Generic if is_random && let Some(others) = values_that_count(self.context, *role) => {
                self.at_special_values(form, others)?
            }
            Regularity::Generic if is_random || *role == Role::Divisor => Standing::Negligible,
            Regularity::Generic => Standing::Printed,
            Regularity::Doubtful => doubtful,
            Regularity::Unknown => Standing::Uncertain,
        })
    }

    /// Whether the predicate fails with positive probability, if it does at one point of the support.
    pub fn fails_robustly(&self, predicate: &Predicate) -> bool {
        self.is_on_stated(predicate)
            && (predicate.is() == Is::NonNegative || self.is_discrete(&predicate.form(self.logic().alphabet)))
    }

    /// Whether the form is made of random symbols with laws of their own, and is regular with probability 1.
    pub fn is_almost_surely_regular(&self, form: &Form) -> Exact<bool> {
        let (model, symbols) = (self.context.model(), self.logic().alphabet.symbols_of(form));
        let is_plain = |&id: &SymbolId| model.symbol(id).law.as_ref().is_some_and(|law| law.arguments().is_empty());
        let has_rank = self.context.rank_conditions(form).into_iter().all(|condition| self.entails(&condition.into()));
        Ok(!symbols.is_empty()
            && symbols.iter().all(is_plain)
            && has_rank
            && self.regularity(form)? == Regularity::Generic)
    }

    /// Whether each value that the form takes has a positive probability, under some law that its symbols may have.
    pub fn is_discrete(&self, form: &Form) -> bool {
        let algebra = &self.context.algebra;
        let is_discrete = |letter: Letter| match algebra.law_of(letter) {
            Some(law) => {
                law.may_be_discrete(algebra.alphabet.rows(letter))
                    && algebra.alphabet.is_real(letter)
                    && (!law.may_have_moving_atoms() || law.arguments().iter().all(|it| self.is_discrete(it)))
            }
            None => true,
        };
        self.symbols(form).into_iter().all(is_discrete)
    }

    /// The dimensions that a predicate has, as numbers or in the sizes of its letters.
    pub fn dims(&self, predicate: &Predicate) -> Vec<DimId> {
        let (alphabet, sizes) = (self.logic().alphabet, self.sizes(predicate));
        let is_in = |&dim: &DimId| {
            sizes.iter().any(|size| size.dims().contains(&dim))
                || alphabet.has_atom(&predicate.form(alphabet), Alphabet::dim_atom(dim))
        };
        alphabet.dims().filter(is_in).collect()
    }

    fn sizes(&self, predicate: &Predicate) -> Vec<Size> {
        let alphabet = self.logic().alphabet;
        let letters = alphabet.parts_of(&predicate.form(alphabet)).into_iter();
        let members = |letter| self.context.algebra.laws.members.get(&alphabet.meaning(letter).owner()?);
        letters
            .flat_map(|letter| {
                [alphabet.rows(letter), alphabet.cols(letter)].into_iter().chain(members(letter)).cloned()
            })
            .filter(|size| size.as_literal().is_none())
            .collect()
    }

    /// Whether a point that meets the predicate at one value of its free indices speaks for their other values. It does
    /// unless something sets positions apart other than by a unit vector of a given number.
    pub fn survives_permuting(&self, predicate: &Predicate) -> bool {
        let alphabet = self.logic().alphabet;
        let parts = alphabet.parts_of(&predicate.form(alphabet));
        let is_free = |&part: &Letter| matches!(alphabet.place(part), Some(Slot::At(_)));
        let sets_apart = |&part: &Letter| match alphabet.meaning(part) {
            Meaning::Member(_, slot) => matches!(slot, Slot::Named(_) | Slot::Step(_)),
            Meaning::Selector(_, slot) => matches!(slot, Slot::Step(_)),
            Meaning::Tensor(_) | Meaning::Injection { .. } | Meaning::Precedence(_) => true,
            meaning => matches!(meaning, Meaning::Iterate { .. } | Meaning::Mean { .. }),
        };
        !(parts.iter().any(is_free) && parts.iter().any(sets_apart))
    }

    /// Whether a point of size 1 that meets the predicate still does once its matrices are repeated along the diagonal.
    pub fn survives_repeating(&self, predicate: &Predicate) -> bool {
        let (alphabet, form) = (self.logic().alphabet, predicate.form(self.logic().alphabet));
        let is_plain = |letter: Letter| {
            matches!(alphabet.meaning(letter), Meaning::Symbol(_))
                && alphabet.shape(&[letter]).is_square()
                && self.context.algebra.law_of(letter).is_none()
        };
        let mut atoms = form.terms().values().flat_map(Fraction::atoms);
        // An equation may leave pieces that have no point of size 1.
        predicate.is() != Is::Zero
            && alphabet.parts_of(&form).into_iter().all(is_plain)
            && atoms.all(|atom| alphabet.scalar_letter(atom).is_some())
            && self.dims(predicate).into_iter().all(|dim| self.facts.range.bounds(dim).0 == 1)
            && self.sizes(predicate).iter().all(|size| size.is_one() || size.dims().any(|dim| *size == Size::dim(dim)))
    }

    /// Whether a point that meets the predicate still does at larger dimensions, once its matrices are padded: a
    /// positive definite one with the identity, and the others with zeros.
    pub fn survives_padding(&self, predicate: &Predicate) -> bool {
        let (alphabet, form) = (self.logic().alphabet, predicate.form(self.logic().alphabet));
        let is_literal =
            |letter: &Letter| alphabet.rows(*letter).as_literal().and(alphabet.cols(*letter).as_literal()).is_some();
        let is_index = |letter: &Letter| matches!(alphabet.meaning(*letter), Meaning::Selector(_, Slot::Bound(_)));
        let is_zeroed = |letter: &Letter| {
            !is_literal(letter) && !is_index(letter) && alphabet.property(*letter) != Property::Positive
        };
        let keeps_zero = |part: Letter| match alphabet.meaning(part) {
            Meaning::Root(square) if square.shape().is_scalar() && square.scalar().as_term().is_some() => true,
            Meaning::Sum { .. } => true,
            meaning => meaning.argument().is_none() || !alphabet.parts(part).iter().any(is_index),
        };
        let can_pad = |letter: &Letter| match alphabet.meaning(*letter) {
            // The new terms of a sum are zero, if each of its traces is.
            Meaning::Sum { body, counts, .. } => {
                alphabet.divisors(body).is_empty()
                    && (counts.iter().all(|count| count.as_literal().is_some())
                        || alphabet.parts_of(body).into_iter().all(keeps_zero))
            }
            // The new eigenvalues are the multiple of the identity in it. A determinant needs 1, and a norm 0.
            Meaning::Function(function, matrix) if matrix.shape().rows.as_literal().is_none() => {
                let shift = matrix.terms().iter().find(|term| term.0.is_empty());
                if *function == Function::Determinant { shift.is_some_and(|it| it.1.is_one()) } else { shift.is_none() }
            }
            Meaning::Member(_, Slot::Bound(_) | Slot::Step(_)) => false,
            meaning if meaning.is_sequence() => false,
            _ if is_literal(letter) => true,
            Meaning::Selector(_, slot) => matches!(slot, Slot::Named(_) | Slot::Bound(_)),
            Meaning::Symbol(_) => {
                !matches!(alphabet.property(*letter), Property::Orthonormal { .. } | Property::ComplexOrthogonal)
            }
            _ => false,
        };
        let stays = |word: &[Letter]| word.iter().all(is_literal) || word.iter().any(is_zeroed);
        let parts = alphabet.parts_of(&form);
        let laws = parts.iter().filter_map(|&part| self.context.algebra.law_of(part));
        let mut forms = parts.iter().filter_map(|&part| alphabet.meaning(part).argument()).chain([&form]);
        let has_literal_shape = form.shape().rows.as_literal().and(form.shape().cols.as_literal()).is_some();
        parts.iter().all(can_pad)
            && laws.count() == 0
            && self.has_growing_sizes(predicate)
            && (has_literal_shape || (predicate.is() == Is::Zero && form.terms().keys().all(|word| !word.is_empty())))
            && forms.all(|form| {
                let mut atoms = form.terms().values().flat_map(|scalar| scalar.atoms());
                form.terms().keys().all(|word| stays(word) || word.iter().all(is_index))
                    && atoms.all(|atom| alphabet.dim(atom).is_none() && stays(alphabet.word(atom)))
            })
    }

    /// The same if all matrices are padded with the identity, which keeps their determinants and nothing else.
    pub fn survives_padding_by_ones(&self, predicate: &Predicate) -> bool {
        let (alphabet, form) = (self.logic().alphabet, predicate.form(self.logic().alphabet));
        let is_of_letters = |form: &Form| {
            form.shape().is_scalar() && form.scalar().atoms().into_iter().all(|it| alphabet.scalar_letter(it).is_some())
        };
        let can_pad = |letter: Letter| match alphabet.meaning(letter) {
            Meaning::Symbol(_) => {
                alphabet.shape(&[letter]).is_square()
                    && alphabet.property(letter) != Property::Skew
                    && self.context.algebra.law_of(letter).is_none()
            }
            Meaning::Function(Function::Determinant, matrix) => matrix.only_term().is_some_and(|term| term.1.is_one()),
            Meaning::Function(_, argument) | Meaning::Root(argument) => is_of_letters(argument),
            _ => false,
        };
        is_of_letters(&form) && alphabet.parts_of(&form).into_iter().all(can_pad) && self.has_growing_sizes(predicate)
    }

    fn has_growing_sizes(&self, predicate: &Predicate) -> bool {
        let grows = |size: &Size| !self.logic().alphabet.is_dependent(size) && size.terms().iter().all(|it| it.1 > 0);
        self.sizes(predicate).iter().all(grows)
    }

    /// The predicate by whose sign a range is parted first, on the way to this one. A closed form says nothing at the zeros
    /// of its own divisors, so no sign of it would hold them. Nothing if they cannot be made a case.
    pub fn first_to_part(&self, predicate: &Predicate) -> Option<Predicate> {
        let (algebra, logic) = (&self.context.algebra, self.context.algebra.logic());
        let (alphabet, form) = (logic.alphabet, predicate.form(logic.alphabet));
        let is = |divisor: &Form, is| Predicate::of(divisor.clone(), is, alphabet);
        let mut divisors = alphabet.forms_in(&form).flat_map(|inner| alphabet.divisors(inner));
        let Some(divisor) = divisors.find(|divisor| !logic.entails(&is(divisor, Is::Regular))) else {
            return Some(predicate.clone());
        };
        let has_index =
            alphabet.has_index(&alphabet.parts_of(&divisor), |it| matches!(it, Slot::Bound(_) | Slot::Free(_)));
        let bound = if logic.entails(&is(&divisor, Is::NonNegative)) { Is::Positive } else { Is::NonNegative };
        (divisor.shape().is_scalar() && !has_index && !algebra.is_counted(&divisor)).then(|| is(&divisor, bound))
    }

    /// For each `sign` in the form, the predicate that it is zero.
    pub fn jumps(&self, form: &Form) -> Vec<Predicate> {
        let alphabet = self.logic().alphabet;
        alphabet
            .values_of(Function::Sign, form)
            .into_iter()
            .map(|sign| Predicate::of(sign.1, Is::Zero, alphabet))
            .collect()
    }

    /// For each absolute value and `sign` in the form, the predicate that its argument is not negative.
    pub fn signs(&self, form: &Form) -> Exact<Vec<Predicate>> {
        let (algebra, alphabet) = (&self.context.algebra, self.logic().alphabet);
        let squares = alphabet
            .parts_of(form)
            .into_iter()
            .map(|part| alphabet.meaning(part))
            .filter(|meaning| matches!(meaning, Meaning::Root(_)));
        let bases = squares.filter_map(Meaning::argument).map(|square| signed_root(algebra, square)).flatten_ok();
        let jumps = self.jumps(form).into_iter().map(|jump| Ok(jump.with(false, Is::NonNegative)));
        bases.map_ok(|base| Predicate::of_scalar(base, Is::NonNegative, alphabet)).chain(jumps).collect()
    }
}
