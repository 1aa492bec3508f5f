//! An answer in the shape that a paper prints: the shortest of several equal formulas, or the layout that was asked for.

mod fold;
mod search;
mod stand_ins;
mod term;

use itertools::Itertools;

use self::search::Search;
use self::stand_ins::StandIns;
use self::term::weight;
use super::coefficient::{product, sum};
use super::differences::in_differences;
use super::{Presenter, Printer};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::DimId;
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::model::SymbolId;
use crate::normal::{blocks_of, flattened};
use crate::notation::{Formula, Name};

/// In monomials. A longer form is printed as it is.
const LONGEST_FORM: usize = 100;
const STEPS: i64 = 1_000_000;

#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    /// The names by whose powers the terms are grouped, the outermost first.
    pub collect: &'a [String],
    /// Whether each group is multiplied out.
    pub expand: bool,
}

impl Layout<'_> {
    pub fn is_asked_for(self) -> bool {
        self.expand || !self.collect.is_empty()
    }
}

/// A part of the statement as it was written, which the answer may keep whole.
#[derive(Clone)]
pub struct Piece {
    pub form: Form,
    /// The name of its `let`, if it has one.
    pub name: Option<Name>,
}

impl Presenter<'_, '_> {
    /// It may add letters to the context. The formula divides by nothing new.
    pub fn arranged(&mut self, form: &Form, pieces: &[Piece], layout: Layout) -> Exact<Formula> {
        if let Some(grid) = blocks_of(&mut self.0.algebra, form)? {
            let Formula::Blocks(mut rows) = self.formula(form, None)? else { return self.formula(form, None) };
            // A multiple of the identity may have to show its size.
            let is_plain =
                |block: &Form| block.shape().is_scalar() || block.terms().keys().any(|word| !word.is_empty());
            for (formula, block) in rows.iter_mut().flatten().zip(grid.iter().flatten()).filter(|pair| is_plain(pair.1))
            {
                *formula = self.arranged(block, pieces, layout)?;
            }
            return Ok(Formula::Blocks(rows));
        }
        let flat = flattened(&mut self.0.algebra, form)?;
        let flat = self.with_plain_exponents(&flat)?;
        match layout.collect {
            _ if flat.is_zero() => self.formula(form, None),
            [name, collect @ ..] => self.collected(&flat, name, pieces, Layout { collect, ..layout }),
            [] if layout.expand => self.expanded(&flat),
            [] if flat.length() > LONGEST_FORM => self.formula(form, None),
            [] => {
                let plain = self.formula(form, None)?;
                let limited = self.0.algebra.budget.with_fuel(STEPS);
                let whole = std::mem::replace(&mut self.0.algebra.budget, limited);
                let attempts = [&flat, form].into_iter().dedup().cartesian_product([None, Some(0), Some(1)]);
                let found =
                    attempts.filter_map(|(form, change)| self.shortest(form, pieces, change).ok()?).collect_vec();
                self.0.algebra.budget = whole;
                Ok(found.into_iter().min_by_key(weight).filter(|found| self.is_plainer(found, &plain)).unwrap_or(plain))
            }
        }
    }

    /// A long formula is easier to search in its usual order, so another must save more there: up to a quarter.
    /// Under hypotheses it wins a tie, since it has its signs from them. So does `I - A` over `A - I`.
    pub fn is_plainer(&self, formula: &Formula, usual: &Formula) -> bool {
        fn subtracted_identities(formula: &Formula) -> usize {
            let is_one = matches!(formula, Formula::Negate(inner) if inner.is_within(2) && inner.text() == "I");
            usize::from(is_one) + formula.parts().into_iter().map(subtracted_identities).sum::<usize>()
        }
        let wins_tie =
            !self.0.statement.hypotheses.is_empty() || subtracted_identities(formula) < subtracted_identities(usual);
        let usual = weight(usual);
        let most = (100 - (usual.saturating_sub(60) / 6).min(25)) * usual;
        100 * weight(formula) < most + usize::from(wins_tie)
    }

    /// The shortest formula that the search finds. With a `change`, written sums become variables first, and it is the
    /// `choice` of `StandIns::for_sums`.
    fn shortest(&mut self, form: &Form, pieces: &[Piece], change: Option<usize>) -> Exact<Option<Formula>> {
        let algebra = &mut self.0.algebra;
        let (mut forms, differences) = match change {
            Some(_) => (vec![form.clone()], Vec::new()),
            None => in_differences(algebra, vec![form.clone()])?,
        };
        let is_unchanged = |piece: &&Piece| {
            algebra.alphabet.parts_of(&piece.form).iter().all(|part| !differences.as_flattened().contains(part))
        };
        let pieces = pieces.iter().filter(is_unchanged).cloned().collect();
        let mut stand_ins = StandIns::new(algebra, forms.remove(0), pieces)?;
        stand_ins.for_inverses(algebra)?;
        if let Some(choice) = change
            && !stand_ins.for_sums(algebra, choice)?
        {
            return Ok(None);
        }
        let printer = Printer { differences, ..Printer::new(self.0) };
        let formula = Search::new(&printer, &stand_ins)?.form(&stand_ins.form)?;
        Ok(Some(printer.model.readable(formula)))
    }

    fn expanded(&mut self, form: &Form) -> Exact<Formula> {
        let (printer, budget, mut terms) = (Printer::new(self.0), &self.0.algebra.budget, Vec::new());
        let collected = printer.terms(form)?;
        for (basis, at) in &collected.terms {
            let (coefficient, factors) =
                (&collected.coefficients[*at], printer.basis(basis, !form.shape().is_scalar())?);
            for (monomial, value) in
                coefficient.numerator().terms().iter().sorted_by_cached_key(|term| printer.rank(&term.0))
            {
                let single = coefficient.with_numerator(Polynomial::term(monomial.clone(), value.clone()), budget)?;
                terms.push(printer.term(&printer.factored(&single)?, factors.clone())?);
            }
        }
        Ok(printer.model.readable(added(terms)))
    }

    /// By the powers of a scalar or a dimension, or by the degree in a vector or a matrix. What stands inside an inverse,
    /// a function or a divisor that is a sum does not count.
    fn collected(&mut self, form: &Form, name: &str, pieces: &[Piece], inner: Layout) -> Exact<Formula> {
        let (model, algebra) = (self.0.model(), &self.0.algebra);
        let (alphabet, budget) = (&algebra.alphabet, algebra.budget.clone());
        let symbol = model.symbols.iter().position(|symbol| symbol.name.ascii == name).map(SymbolId);
        let is_it = |letter: &Letter| symbol.is_some() && alphabet.meaning(*letter).owner() == symbol;
        let dim = model.dims.iter().position(|dim| dim.name.ascii == name).map(|dim| Alphabet::dim_atom(DimId(dim)));
        let scalar = symbol
            .and_then(|symbol| alphabet.find(&Meaning::Symbol(symbol)))
            .filter(|&letter| alphabet.shape(&[letter]).is_scalar());
        let atom = dim.or_else(|| alphabet.find_plain_trace(&[scalar?]));
        let count = |word: &[Letter]| word.iter().filter(|letter| is_it(letter)).count() as i32;
        let degree_of = |other: Atom| if Some(other) == atom { 1 } else { count(alphabet.word(other)) };
        let mut groups = std::collections::BTreeMap::<i32, Form>::new();
        for (word, coefficient) in form.terms() {
            let degree = |monomial: &Monomial| {
                count(word) + monomial.powers().iter().map(|power| power.1 * degree_of(power.0)).sum::<i32>()
            };
            for (degree, terms) in
                coefficient.numerator().terms().iter().cloned().into_group_map_by(|term| degree(&term.0))
            {
                let group = groups.entry(degree).or_insert_with(|| Form::zero(form.shape().clone()));
                group.terms.insert(word.clone(), coefficient.with_numerator(terms.into_iter().collect(), &budget)?);
            }
        }
        let mut terms = Vec::new();
        for (degree, group) in groups {
            match (self.arranged(&group, pieces, inner)?, atom) {
                (Formula::Add(parts), _) if degree == 0 => terms.extend(parts),
                (Formula::Add(_), Some(atom)) => {
                    let rest = self.0.algebra.scale(&group, &Fraction::from(Monomial::power(atom, -degree)))?;
                    let rest = self.arranged(&rest, pieces, inner)?;
                    let power = product(Printer::new(self.0).powers(&Monomial::power(atom, degree.abs()))?);
                    terms.push(if degree > 0 {
                        product(vec![power, rest])
                    } else {
                        Formula::Divide(Box::new(rest), Box::new(power))
                    });
                }
                (whole, _) => terms.push(whole),
            }
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { Formula::Add(terms) })
    }
}

fn added(mut terms: Vec<Formula>) -> Formula {
    match terms.len() {
        0 => Formula::integer(0),
        1 => terms.remove(0),
        _ => sum(terms),
    }
}
