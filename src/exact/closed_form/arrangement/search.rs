//! The shortest way to write a fraction: factored, grouped by one atom or another, or in the pieces of the statement.
//!
//! A word is an atom here too, so a matrix is a fraction that is linear in such atoms.

use indexmap::IndexSet;
use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{One, Signed};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::stand_ins::StandIns;
use super::term::{Sort, Term, total, weight};
use crate::Exact;
use crate::algebra::{Atom, Factors, Fraction, Monomial, Polynomial};
use crate::budget::Budget;
use crate::closed_form::Printer;
use crate::closed_form::coefficient::{power, product};
use crate::facts::Sign;
use crate::form::{Alphabet, Form, Letter, Meaning, Orientation, Word};
use crate::model::Function;
use crate::notation::{Formula, Name};

/// How many terms the search may look at in all. Past this, each fraction is written in the usual way.
const EFFORT: usize = 2000;
const MOST_ATOMS: usize = 8;
/// The sign of a longer sum is not asked for.
const LONGEST_SIGNED: usize = 8;
const MOST_SIGNED_ATOMS: usize = 3;
/// No alphabet has this atom, or any after it.
const FIRST_LOCAL: u32 = 1 << 30;

/// What an atom stands for that exists only in this search, and not in the alphabet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Local {
    Word(Word),
    /// A square word as a commuting variable, in the gap of this number.
    Variable(Word, usize),
    Printed(Formula, Sort),
}

/// A scalar piece of the statement, or a matrix one as a function of a variable.
#[derive(Clone)]
pub(super) struct Known {
    pub value: Fraction,
    pub name: Option<Name>,
    is_being_printed: bool,
    printed: Option<Atom>,
}

/// A power of a sum, as a factor of a product.
struct SumFactor {
    terms: Vec<Term>,
    sort: Sort,
    times: i32,
    /// Whether it is printed negated, and whether that must stay so.
    is_turned: bool,
    is_settled: bool,
    is_in_dims: bool,
}

pub(super) struct Search<'a> {
    pub printer: &'a Printer<'a>,
    pub alphabet: &'a Alphabet,
    pub budget: &'a Budget,
    pub stand_ins: &'a StandIns,
    pub known: Vec<Known>,
    pub generators: Vec<Word>,
    locals: IndexSet<Local, FxBuildHasher>,
    best: FxHashMap<Fraction, Vec<Term>>,
    factors: FxHashMap<Polynomial, Vec<(Polynomial, u32)>>,
    effort: usize,
}

/// How many symbols it takes, roughly.
fn bulk(scalar: &Fraction) -> i64 {
    let of_sum =
        |sum: &Polynomial| sum.terms().len() as i64 + sum.powers().map(|power| i64::from(power.1.abs())).sum::<i64>();
    of_sum(scalar.numerator())
        + scalar.factors().iter().map(|(sum, times)| of_sum(sum) * i64::from(*times)).sum::<i64>()
}

fn length(scalar: &Fraction) -> usize {
    scalar.numerator().terms().len() + scalar.factors().iter().map(|factor| factor.0.terms().len()).sum::<usize>()
}

pub(super) fn cost(terms: &[Term]) -> usize {
    weight(&total(terms))
}

impl<'a> Search<'a> {
    pub fn new(printer: &'a Printer<'a>, stand_ins: &'a StandIns) -> Exact<Self> {
        let (alphabet, budget) = (&printer.algebra.alphabet, &printer.algebra.budget);
        let (known, generators, locals, best, factors) = Default::default();
        let mut search =
            Self { printer, alphabet, budget, stand_ins, known, generators, locals, best, factors, effort: 0 };
        for piece in stand_ins.pieces.iter().filter(|piece| piece.form.shape().is_scalar()) {
            search.learn(piece.form.scalar(), piece.name.clone());
        }
        search.find_generators()?;
        let forms = stand_ins.letters.iter().map(|stand_in| &stand_in.matrix).chain([&stand_ins.form]);
        let letters = forms.flat_map(|form| alphabet.parts_of(form)).sorted().dedup().collect_vec();
        letters.into_iter().try_for_each(|letter| search.spell(letter))?;
        search.learn_powers()?;
        Ok(search)
    }

    pub fn learn(&mut self, value: Fraction, name: Option<Name>) {
        let is_worth = if name.is_some() { !value.atoms().is_empty() } else { value.numerator().terms().len() > 1 };
        match self.known.iter_mut().find(|known| known.value == value) {
            Some(known) => known.name = known.name.take().or(name),
            None => {
                self.known.extend(is_worth.then_some(Known { value, name, is_being_printed: false, printed: None }))
            }
        }
    }

    /// What one coefficient is a power of, another may be a polynomial in.
    fn learn_powers(&mut self) -> Exact<()> {
        for coefficient in self.stand_ins.form.terms().values() {
            for (_, sum) in coefficient.numerator().grouped(|atom| !self.printer.is_parameter(atom)) {
                let powers = self.factors(&sum)?.factors.into_iter();
                powers
                    .filter(|power| power.1 > 1 && !power.0.is_linear())
                    .for_each(|power| self.learn(power.0.into(), None));
            }
        }
        Ok(())
    }

    /// Tells the printer how to write a letter that has a formula inside.
    fn spell(&mut self, letter: Letter) -> Exact<()> {
        let stand_in = self.stand_ins.letters.iter().find(|stand_in| stand_in.letter == letter);
        let (base, halves) = match (stand_in, self.alphabet.meaning(letter)) {
            (Some(stand_in), _) => {
                let (base, halves) = (self.form(&stand_in.matrix)?, if stand_in.is_inverse { -2 } else { 2 });
                match &stand_in.name {
                    Some(name) => (
                        Formula::Abbreviation(name.clone(), Box::new(Formula::Power { base: Box::new(base), halves })),
                        2,
                    ),
                    None => (base, halves),
                }
            }
            (_, Meaning::Inverse(matrix)) => (self.form(matrix)?, -2),
            (_, Meaning::Root(square)) if !square.shape().is_scalar() => (self.form(square)?, 1),
            (_, Meaning::Function(Function::Exp, exponent)) if self.printer.real_power(exponent)?.is_some() => {
                return Ok(());
            }
            (_, Meaning::Function(function, argument)) => {
                (Formula::call(function.name(), Vec::new(), vec![self.form(argument)?]), 2)
            }
            (_, Meaning::Power { base, exponent }) if !base.shape().is_scalar() => (
                Formula::Raised { base: Box::new(self.form(base)?), exponent: Box::new(self.printer.size(exponent)) },
                2,
            ),
            _ => return Ok(()),
        };
        for turned in Orientation::ALL.map(|orientation| self.alphabet.oriented(letter, orientation)) {
            self.printer.letters.borrow_mut().insert(turned, (self.printer.turned(turned, base.clone()), halves));
        }
        Ok(())
    }

    pub fn form(&mut self, form: &Form) -> Exact<Formula> {
        let mut terms = Vec::new();
        for (word, coefficient) in form.terms().iter().sorted_by_key(|term| std::cmp::Reverse(term.0.len())) {
            let word = if form.shape().is_scalar() {
                Fraction::integer(1)
            } else {
                Fraction::atom(self.atom(Local::Word(word.clone())))
            };
            terms.push(coefficient.times(&word, self.budget)?);
        }
        Ok(total(&self.fraction(&Fraction::sum(terms, self.budget)?)?))
    }

    pub fn atom(&mut self, local: Local) -> Atom {
        Atom(FIRST_LOCAL + self.locals.insert_full(local).0 as u32)
    }

    pub fn local(&self, atom: Atom) -> Option<&Local> {
        atom.0.checked_sub(FIRST_LOCAL).map(|at| &self.locals[at as usize])
    }

    pub fn sort(&self, atom: Atom) -> Sort {
        match self.local(atom) {
            Some(Local::Printed(_, sort)) => *sort,
            Some(_) => Sort::Matrix,
            None if self.printer.is_parameter(atom) || self.power_letter(atom).is_some() => Sort::Parameter,
            None => Sort::Trace,
        }
    }

    fn power_letter(&self, atom: Atom) -> Option<&'a Form> {
        let meaning = self.alphabet.meaning(self.local(atom).is_none().then(|| self.alphabet.scalar_letter(atom))??);
        meaning.argument().filter(|_| matches!(meaning, Meaning::Power { .. }))
    }

    fn sort_of(&self, atoms: Vec<Atom>) -> Sort {
        atoms.into_iter().map(|atom| self.sort(atom)).max().unwrap_or(Sort::Parameter)
    }

    /// Looking for factors is most of the work, and grows with the cube of the number of atoms.
    pub fn factors(&mut self, whole: &Polynomial) -> Exact<Factors> {
        let (monomial, constant) = whole.content();
        let sum = whole.unscaled(&monomial, &constant);
        let is_prime_in =
            |atom| matches!(&sum.coefficients(atom)[..], [(1, a), (0, b)] if a.terms().len().min(b.terms().len()) == 1);
        let factors = match self.factors.get(&sum) {
            Some(known) => known.clone(),
            None if sum.terms().len() == 1 => Vec::new(),
            None if sum.atoms().into_iter().any(is_prime_in) => vec![(sum, 1)],
            None => {
                self.effort += sum.atoms().len().min(6).pow(3) / 2;
                let factors = sum.fully_factored(self.budget)?.factors;
                self.factors.entry(sum).or_insert(factors).clone()
            }
        };
        Ok(Factors { constant, monomial, factors })
    }

    /// The terms of the sum that it is best written as.
    pub fn fraction(&mut self, scalar: &Fraction) -> Exact<Vec<Term>> {
        if let Some(known) = self.best.get(scalar) {
            return Ok(known.clone());
        } else if scalar.is_zero() {
            return Ok(Vec::new());
        }
        self.budget.check()?;
        self.effort += length(scalar);
        let mut best = crate::stack::maybe_grow(1 << 17, 1 << 22, || self.usual(scalar))?;
        let usual = cost(&best);
        let mut others = Vec::new();
        if self.effort < EFFORT {
            let folded = self.folded(scalar)?.into_iter().map(|other| (other, true));
            // Beside its own parts, a piece may cancel the whole of a factor.
            for (other, is_named) in folded.chain(self.in_known(scalar)?).filter(|other| !other.0.is_zero()) {
                others.push((self.fraction(&other)?, if is_named { 0 } else { 3 + usual / 16 }));
            }
        }
        let has_factor = scalar.numerator().content().0.powers().iter().any(|power| power.1 > 0);
        let atoms = scalar.numerator().atoms();
        let is_short = atoms.len() <= MOST_ATOMS;
        let mut keys = vec![atoms.iter().copied().filter(|&atom| self.sort(atom) != Sort::Parameter).collect_vec()];
        keys.extend(
            atoms.iter().filter(|&&atom| is_short || self.sort(atom) == Sort::Parameter).map(|&atom| vec![atom]),
        );
        for (at, key) in keys.iter().enumerate() {
            if self.effort < EFFORT || at == 0 {
                // A grouping that no reader expects must save more than a little.
                let is_dim = |atom: &Atom| self.local(*atom).is_none() && self.alphabet.dim(*atom).is_some();
                let handicap = match at {
                    0 => 0,
                    _ if atoms.iter().all(is_dim) => 2 + usual / 4,
                    _ if !keys[0].is_empty() && (is_dim(&key[0]) || self.power_letter(key[0]).is_some()) => usual / 2,
                    _ if !keys[0].is_empty() => usual / 6,
                    _ if has_factor => 3 + usual / 16,
                    _ => usual / 16,
                };
                others.extend(self.grouped(scalar, key)?.map(|terms| (terms, handicap)));
            }
        }
        let others = others.into_iter().map(|(terms, handicap)| (cost(&terms) + handicap, terms));
        best = others.min_by_key(|other| other.0).filter(|other| other.0 < usual).map_or(best, |other| other.1);
        self.best.insert(scalar.clone(), best.clone());
        Ok(best)
    }

    /// A product if it is one. Else it is collected by its words, its traces or its scalars, or written out.
    fn usual(&mut self, scalar: &Fraction) -> Exact<Vec<Term>> {
        let parts = self.factors(scalar.numerator())?;
        let number = BigRational::new(parts.constant, scalar.scale().clone());
        if !(number.abs().is_one()
            && parts.monomial.is_one()
            && scalar.factors().is_empty()
            && matches!(parts.factors[..], [(_, 1)]))
        {
            let mut sums = parts.factors.into_iter().map(|(sum, times)| (sum, times as i32)).collect_vec();
            for (sum, times) in scalar.factors() {
                let below = self.factors(sum)?.factors.into_iter();
                sums.extend(below.map(|(sum, inner)| (sum, -((inner * times) as i32))));
            }
            return Ok(vec![self.product(scalar, number, &parts.monomial, sums)?]);
        }
        let atoms = scalar.atoms();
        let sort = self.sort_of(atoms.clone());
        let is_key = |atom: &Atom| {
            self.sort(*atom) == sort && (self.local(*atom).is_some() || self.alphabet.dim(*atom).is_none())
        };
        let key = atoms.iter().copied().filter(is_key).collect_vec();
        let by_key = if scalar.numerator().is_linear() { None } else { self.grouped(scalar, &key)? };
        by_key.map_or_else(|| self.written_out(scalar), Ok)
    }

    pub fn written_out(&mut self, scalar: &Fraction) -> Exact<Vec<Term>> {
        match self.grouped(scalar, &scalar.numerator().atoms())? {
            Some(terms) => Ok(terms),
            None => self.usual(scalar),
        }
    }

    /// Nothing if there is one group.
    fn grouped(&mut self, scalar: &Fraction, key: &[Atom]) -> Exact<Option<Vec<Term>>> {
        let (mut groups, mut terms) = (scalar.numerator().grouped(|atom| key.contains(&atom)), Vec::new());
        if groups.len() < 2 {
            return Ok(None);
        }
        groups.sort_by_cached_key(|(monomial, rest)| self.rank(monomial, rest));
        for (monomial, rest) in groups {
            let group = scalar.with_numerator(rest.scaled(&monomial, &1.into()), self.budget)?;
            terms.extend(self.fraction(&group)?);
        }
        Ok(Some(terms))
    }

    /// The order of the plain printer. But a matrix polynomial rises with its scalars: `S + lambda I`, `I - eta H`.
    fn rank(&self, monomial: &Monomial, coefficient: &Polynomial) -> impl Ord + use<> {
        let (local, global) = monomial.split(|atom| self.local(atom).is_some());
        let (scalars, traces) = global.split(|atom| self.printer.is_parameter(atom));
        let is_scalar =
            |atom| self.local(atom).is_none() && self.printer.is_parameter(atom) && self.alphabet.dim(atom).is_none();
        let is_polynomial = traces.is_one() && local.powers().iter().all(|power| self.sort(power.0) == Sort::Matrix);
        let least = coefficient.terms().iter().map(|term| term.0.times(&scalars).part(is_scalar).degree()).min();
        let rise = least
            .filter(|_| is_polynomial && scalars.part(is_scalar).is_one())
            .unwrap_or(scalars.part(is_scalar).degree());
        (
            traces.degree(),
            self.printer.ranks(&traces),
            rise,
            self.printer.rank(&scalars),
            local.degree(),
            std::cmp::Reverse(local),
        )
    }

    fn product(
        &mut self,
        whole: &Fraction,
        number: BigRational,
        monomial: &Monomial,
        mut sums: Vec<(Polynomial, i32)>,
    ) -> Exact<Term> {
        if let Some(term) = self.with_roots(whole, monomial)? {
            return Ok(term);
        }
        let mut term = Term::new(number);
        let (local, global) = monomial.split(|atom| self.local(atom).is_some());
        term.monomial = global.clone();
        let (powers, global) = global.split(|atom| self.power_letter(atom).is_some());
        let (below, above) = global.split(|atom| global.exponent(atom) < 0);
        let (scalars, traces) = above.split(|atom| self.printer.is_parameter(atom));
        let alphabet = self.alphabet;
        let is_dim = |atom: Atom| atom.0 < FIRST_LOCAL && alphabet.dim(atom).is_some();
        let (dims, scalars) = scalars.split(is_dim);
        let mut place = dims.powers().len();
        (term.above, term.below, term.traces) = (
            [self.printer.powers(&dims)?, self.printer.powers(&scalars)?].concat(),
            self.printer.powers(&below.inverse())?,
            self.printer.powers(&traces)?,
        );
        let (local_matrices, local_scalars) = local.split(|atom| self.sort(atom) == Sort::Matrix);
        self.multiply(&mut term, &local_scalars)?;
        self.multiply(&mut term, &local_matrices)?;
        let constant = |sum: &Polynomial| sum.terms().last().filter(|term| term.0.is_one()).map(|term| term.1.abs());
        sums.sort_by_cached_key(|(sum, times)| (*times < 0, !sum.is_linear(), sum.atoms(), constant(sum)));
        let mut factors = Vec::new();
        for (sum, times) in sums {
            let terms = self.fraction(&sum.clone().into())?;
            let (is_turned, is_settled) = self.orientation(&sum, &terms);
            if is_turned && times % 2 != 0 {
                term = term.negated();
            }
            let (sort, is_in_dims) = (self.sort_of(sum.atoms()), sum.atoms().into_iter().all(is_dim));
            factors.push(SumFactor { terms, sort, times, is_turned, is_settled, is_in_dims });
        }
        // A minus sign goes into a difference whose sign is not known anyway.
        if let Some(open) =
            factors.iter_mut().find(|factor| term.number.is_negative() && factor.times % 2 != 0 && !factor.is_settled)
        {
            (term, open.is_turned) = (term.negated(), !open.is_turned);
        }
        for SumFactor { terms, sort, times, is_turned, is_in_dims, .. } in factors {
            let mut terms = if is_turned { terms.iter().map(Term::negated).collect() } else { terms };
            match terms.len() {
                1 if times == 1 => term.absorb(terms.remove(0)),
                // A sum of dimensions is a coefficient, and stands before the scalars.
                _ if is_in_dims && times > 0 => {
                    term.above.insert(place, power(total(&terms), 2 * i64::from(times)));
                    place += 1;
                }
                1 => {
                    let powers =
                        terms[0].monomial.powers().iter().map(|power| Monomial::power(power.0, power.1 * times));
                    term.monomial = powers.fold(term.monomial, |product, power| product.times(&power));
                    term.multiply(total(&terms), sort, times);
                }
                _ => term.multiply(total(&terms), sort, times),
            }
        }
        for &(atom, times) in powers.powers() {
            let mut formula = product(self.printer.powers(&Monomial::power(atom, times))?);
            let plain = self.power_letter(atom).expect("it is a power");
            if let Formula::Raised { base, .. } = &mut formula
                && **base == self.printer.form(plain)?
            {
                **base = self.form(plain)?;
            }
            term.above.push(formula);
        }
        // With a trace below the line, it is one fraction.
        if whole.divisor_atoms().any(|atom| self.sort(atom) == Sort::Trace) {
            term.above.append(&mut term.traces);
        }
        Ok(term)
    }

    fn multiply(&self, term: &mut Term, local: &Monomial) -> Exact<()> {
        for &(atom, times) in local.powers() {
            let formula = match self.local(atom).expect("it is no atom of the alphabet") {
                Local::Word(word) if word.is_empty() => Formula::Identity,
                Local::Word(word) | Local::Variable(word, _) => self.printer.product(word)?,
                Local::Printed(formula, _) => formula.clone(),
            };
            term.multiply(formula, self.sort(atom), times);
        }
        Ok(())
    }

    /// Whether a sum reads better negated, and whether that must stay so: it is positive, or is as it was written.
    pub fn orientation(&self, sum: &Polynomial, terms: &[Term]) -> (bool, bool) {
        let first = terms[0].number.is_negative();
        let is_in_alphabet = sum.atoms().iter().all(|&atom| self.local(atom).is_none());
        let is_positive = |sum: Polynomial| self.printer.algebra.logic().sign(&sum.into()) != Sign::Unknown;
        let is_written = |sum: Polynomial| self.known.iter().any(|known| *known.value.numerator() == sum);
        let either = |holds: &dyn Fn(Polynomial) -> bool| {
            holds(sum.clone()).then_some(false).or_else(|| holds(sum.negated()).then_some(true))
        };
        let is_asked = is_in_alphabet
            && (sum.is_linear() || (sum.terms().len() <= LONGEST_SIGNED && sum.atoms().len() <= MOST_SIGNED_ATOMS));
        let is_evident = terms.iter().map(|term| term.number.is_negative()).all_equal();
        let settled = is_evident.then_some(first).or_else(|| is_asked.then(|| either(&is_positive))?);
        let is_polynomial = sum.atoms().iter().any(|&atom| matches!(self.local(atom), Some(Local::Variable(..))));
        settled.or_else(|| either(&is_written)).map_or((first, is_polynomial), |is_turned| (is_turned, true))
    }

    /// The normal form has no root below the line. Here `sqrt(a)/a` is `1/sqrt(a)`, and roots of parameters are one root.
    fn with_roots(&mut self, whole: &Fraction, monomial: &Monomial) -> Exact<Option<Term>> {
        let radicand = |&(atom, times): &(Atom, i32)| {
            (times == 1 && self.local(atom).is_none()).then(|| Some((atom, self.alphabet.radicand(atom)?)))?
        };
        let roots = monomial.powers().iter().filter_map(radicand).collect_vec();
        let (mut rest, mut insides) = (whole.clone(), vec![Fraction::integer(1)]);
        for (atom, square) in &roots {
            rest = rest.times(&Monomial::power(*atom, -1).into(), self.budget)?;
            let cancelled = rest.times(square, self.budget)?;
            let is_below = match square.as_rational() {
                Some(number) => number.is_integer() && *rest.scale() == cancelled.scale() * number.numer(),
                None => bulk(&cancelled) < bulk(&rest),
            };
            let inside = if is_below {
                square.reciprocal(self.budget)?.expect("a radicand is not zero")
            } else {
                square.clone()
            };
            rest = if is_below { cancelled } else { rest };
            match self.sort_of(square.atoms()) {
                Sort::Parameter if square.numerator().terms().len() == 1 => {
                    insides[0] = insides[0].times(&inside, self.budget)?
                }
                _ => insides.push(inside),
            }
        }
        if roots.is_empty() {
            return Ok(None);
        }
        for inside in insides.into_iter().filter(|inside| !inside.is_one()) {
            let reciprocal = inside.reciprocal(self.budget)?.expect("a radicand is not zero");
            let is_whole = reciprocal.scale().is_one() && reciprocal.divisors().next().is_none();
            let root = Formula::Sqrt(Box::new(total(&self.fraction(if is_whole { &reciprocal } else { &inside })?)));
            let atom = self.atom(Local::Printed(root, self.sort_of(inside.atoms())));
            rest = rest.times(&Monomial::power(atom, if is_whole { -1 } else { 1 }).into(), self.budget)?;
        }
        Ok(self.usual(&rest)?.into_iter().exactly_one().ok())
    }

    /// The same fraction in terms of each known piece that makes it shorter, and whether that has a name.
    fn in_known(&mut self, scalar: &Fraction) -> Exact<Vec<(Fraction, bool)>> {
        let (atoms, mut found) = (scalar.atoms(), Vec::new());
        // This atom stands for the piece until that proves worth printing.
        let new = Atom(FIRST_LOCAL - 1);
        for at in 0..self.known.len() {
            let Known { value, name, is_being_printed, .. } = self.known[at].clone();
            let sort = self.sort_of(value.atoms());
            let pivots = value
                .atoms()
                .into_iter()
                .filter(|&atom| atoms.contains(&atom) && self.sort(atom) == sort)
                .collect_vec();
            if is_being_printed || pivots.is_empty() {
                continue;
            }
            let mut shorter = Vec::new();
            if name.is_some() {
                let reciprocal = value.reciprocal(self.budget)?.expect("a piece is not zero");
                for (factor, times) in
                    [(&reciprocal, 1), (&value, -1)].into_iter().take(if value.factors().is_empty() { 2 } else { 1 })
                {
                    let rest = scalar.times(factor, self.budget)?;
                    if bulk(&rest) < bulk(scalar) && self.divides_alike(&rest, scalar) {
                        shorter.push(rest.times(&Monomial::power(new, times).into(), self.budget)?);
                    }
                }
            }
            let is_itself = value.numerator().primitive() == scalar.numerator().primitive();
            for pivot in pivots.into_iter().filter(|_| value.factors().is_empty() && !is_itself) {
                let powers = value.numerator().coefficients(pivot);
                let ([(1, slope)] | [(1, slope), (0, _)]) = &powers[..] else { continue };
                let share = value.with_numerator(slope.clone(), self.budget)?.reciprocal(self.budget)?;
                let Some(share) = share.filter(|share| share.factors().is_empty()) else { continue };
                let step = Fraction::atom(new).minus(&value, self.budget)?.times(&share, self.budget)?;
                let solved = Fraction::sum([Fraction::atom(pivot), step], self.budget)?;
                let other = scalar.substituted(&FxHashMap::from_iter([(pivot, solved)]), self.budget)?;
                let is_shorter =
                    |other: &Fraction| length(other) < length(scalar) || (name.is_some() && bulk(other) < bulk(scalar));
                shorter.extend(other.filter(|other| is_shorter(other) && self.divides_alike(other, scalar)));
            }
            if shorter.is_empty() {
                continue;
            }
            let values = FxHashMap::from_iter([(new, Fraction::atom(self.atom_of_known(at, sort)?))]);
            for other in shorter {
                found.extend(other.substituted(&values, self.budget)?.map(|other| (other, name.is_some())));
            }
        }
        Ok(found)
    }

    fn atom_of_known(&mut self, at: usize, sort: Sort) -> Exact<Atom> {
        let Known { value, name, printed, .. } = self.known[at].clone();
        if let Some(atom) = printed {
            return Ok(atom);
        }
        self.known[at].is_being_printed = true;
        let formula = total(&self.fraction(&value)?);
        // The cached form was found while the piece could not use its own name.
        self.best.remove(&value);
        let formula = name.map_or(formula.clone(), |name| Formula::Abbreviation(name, Box::new(formula)));
        let atom = self.atom(Local::Printed(formula, sort));
        (self.known[at].is_being_printed, self.known[at].printed) = (false, Some(atom));
        Ok(atom)
    }

    /// Whether it divides by no atom that the other does not, other than dimensions, and by no more sums.
    fn divides_alike(&self, scalar: &Fraction, other: &Fraction) -> bool {
        let is_dim = |atom: Atom| atom.0 < FIRST_LOCAL - 1 && self.alphabet.dim(atom).is_some();
        let is_known =
            |atom: Atom| is_dim(atom) || other.numerator().powers().any(|power| power.0 == atom && power.1 < 0);
        scalar.factors().len() <= other.factors().len()
            && scalar.numerator().powers().all(|power| power.1 > 0 || is_known(power.0))
    }
}
