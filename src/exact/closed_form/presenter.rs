//! The forms and conditions of a context, as they are shown.

use itertools::Itertools;

use super::Printer;
use super::coefficient::{product, signed};
use super::differences::in_differences;
use crate::algebra::{Atom, Fraction};
use crate::domain::Size;
use crate::evaluation::{NormalisedTraces, Remark};
use crate::expectation::EVERY_ORDER;
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::model::{NodeId, Op};
use crate::normal::{Grid, as_exponential, blocks_of, exponential, flattened};
use crate::notation::Formula;
use crate::steps::{aligned, closure, moved, with_own_index};
use crate::{Evaluation, Exact, zero};

/// How many relations are derived from the inverses in the hope of a shorter form, and for how long a form.
const RULES: usize = 30;
const LONGEST_SHORTENED: usize = 1000;

pub struct Presenter<'a, 's>(pub &'a mut Evaluation<'s>);

impl Presenter<'_, '_> {
    /// The closed form of a node as it is shown. A series keeps its terms apart, the highest first.
    pub fn formula(&mut self, form: &Form, node: Option<NodeId>) -> Exact<Formula> {
        let flat = flattened(&mut self.0.algebra, form)?;
        if flat == *form || form.length() >= LONGEST_SHORTENED {
            return self.as_it_stands(&flat, node);
        }
        // As it was built it may be the plainer, such as `inv(D + I)`, or have terms that cancel.
        match [self.as_it_stands(&flat, node), self.as_it_stands(form, node)] {
            [Ok(flat), Ok(built)] => Ok(std::cmp::min_by_key(flat, built, |formula| formula.text().len())),
            [flat, built] => flat.or(built),
        }
    }

    fn as_it_stands(&mut self, form: &Form, node: Option<NodeId>) -> Exact<Formula> {
        if let Some(grid) = blocks_of(&mut self.0.algebra, form)? {
            return self.blocks(&grid);
        }
        let growing = node.and_then(|node| match self.0.model().node(node).op {
            Op::Series { dim, .. } => Some(Alphabet::dim_atom(dim)),
            _ => None,
        });
        let form = &self.with_plain_exponents(form)?;
        let (mut forms, differences) = in_differences(&mut self.0.algebra, vec![form.clone()])?;
        let normalised = self.normalised(&mut forms)?;
        let printer = Printer { differences, normalised, ..Printer::new(self.0) };
        match growing.filter(|_| form.shape().is_scalar() && !form.is_zero()) {
            Some(large) => printer.series(&forms[0].scalar(), large),
            None => printer.form(&forms[0]),
        }
    }

    /// A statement with a limit shows the traces of bounded matrices with `trbar`.
    fn normalised(&mut self, forms: &mut [Form]) -> Exact<Vec<(Atom, Atom)>> {
        let (model, mut traces) = (self.0.model(), NormalisedTraces::default());
        let is_limit = |node| matches!(model.node(NodeId(node)).op, Op::Limit { .. } | Op::Series { .. });
        let is_trace =
            |context: &Evaluation, atom| Printer::new(context).atom(atom).is_ok_and(|it| it.traced().is_some());
        if model.has_bounded() && !model.hides("trbar") && (0..model.node_count()).any(is_limit) {
            for form in forms {
                *form = traces.shown(self.0, form, is_trace)?;
            }
        }
        Ok(traces.traces(&self.0.algebra.alphabet))
    }

    /// `x^t/x` is shown as `x^(t - 1)`, and `x^t x` as `x^(t + 1)`, where that is shorter.
    pub(super) fn with_plain_exponents(&mut self, form: &Form) -> Exact<Form> {
        let (algebra, mut form) = (&mut self.0.algebra, form.clone());
        if !algebra.alphabet.has_counters() {
            return Ok(form);
        }
        let length = |form: &Form| {
            form.terms()
                .values()
                .map(|scalar| {
                    scalar.numerator().powers().count()
                        + scalar.divisors().map(|divisor| 2 * divisor.terms().len()).sum::<usize>()
                })
                .sum::<usize>()
        };
        let atoms = form.terms().values().flat_map(Fraction::atoms).unique().collect_vec();
        for (atom, (base, dim)) in
            atoms.into_iter().filter_map(|atom| Some((atom, as_exponential(algebra, atom)?))).collect_vec()
        {
            let (letter, mut best) = (algebra.alphabet.word(atom)[0].upright(), form.clone());
            for shift in [-1, 1, -2].into_iter().filter(|_| form.length() < LONGEST_SHORTENED) {
                let factor = if shift > 0 {
                    algebra.reciprocal(&base.scalar())?.into()
                } else {
                    algebra.power(&base, -shift as u32)?
                };
                let value = exponential(algebra, &base.scalar(), &(&Size::dim(dim) + shift))
                    .and_then(|power| algebra.scale(&factor, &power))?;
                let mut shifted = form.clone();
                for scalar in shifted.terms.values_mut().filter(|_| algebra.alphabet.word(atom) == [letter]) {
                    *scalar = algebra.put(scalar, atom, value.scalar())?;
                }
                best = std::cmp::min_by_key(best, shifted, length);
            }
            form = best;
        }
        Ok(form)
    }

    /// For the sequences in the form that have no closed form: each one's next term, and its first.
    pub fn recursion(&mut self, form: &Form) -> Exact<Vec<[Formula; 2]>> {
        if !self.0.algebra.alphabet.has_counters() {
            return Ok(Vec::new());
        }
        let (mut steps, mut starts) = (Vec::new(), Vec::new());
        let form = with_own_index(&mut self.0.algebra, form)?;
        for (letter, step) in closure(&mut self.0.algebra, &form)? {
            let algebra = &mut self.0.algebra;
            let (later, first) =
                (moved(algebra, letter, |steps| steps + 1)?, moved(algebra, letter, |_| Size::default())?);
            let (start, printer) = (aligned(algebra, &first)?, Printer::new(self.0));
            let (later, first) =
                (printer.form(&later)?, printer.sequence(printer.algebra.alphabet.letters_of(&first)[0])?);
            steps.push([later, self.formula(&step, None)?]);
            starts.push([first, self.formula(&start, None)?]);
        }
        // A term that only remembers another one has nothing to say.
        steps.retain(|[later, step]| later != step);
        Ok([steps, starts].concat())
    }

    /// A zero or an identity takes its size from a neighbour, if it has one that shows it.
    fn blocks(&mut self, grid: &Grid) -> Exact<Formula> {
        let mut rows = vec![Vec::new(); grid.len()];
        for (i, j) in (0..grid.len()).cartesian_product(0..grid[0].len()) {
            let (block, shape) = (&grid[i][j], grid[i][j].shape());
            let has_word = |other: &Form| other.terms().keys().any(|word| !word.is_empty());
            let shows_size = |other: &Form| has_word(other) || (block.is_zero() && !other.is_zero());
            let is_sized = (shape.rows.is_one() || grid[i].iter().any(shows_size))
                && (shape.cols.is_one() || grid.iter().any(|row| shows_size(&row[j])));
            let formula = match block.only_term() {
                _ if is_sized => self.formula(block, None)?,
                None => Printer::new(self.0).zero(shape),
                Some((_, scalar)) => {
                    let (factor, is_negative) = Form::from(scalar.clone()).unsigned();
                    let factor = (!factor.scalar().is_one()).then(|| self.formula(&factor, None)).transpose()?;
                    signed(
                        is_negative,
                        product(factor.into_iter().chain([Printer::new(self.0).identity(&shape.rows)]).collect()),
                    )
                }
            };
            rows[i].push(formula);
        }
        Ok(Formula::Blocks(rows))
    }

    /// An equal form that is no longer.
    pub fn shortened(&mut self, form: Form) -> Exact<Form> {
        let algebra = &mut self.0.algebra;

        let is_compound =
            |letter| algebra.alphabet.meaning(letter).argument().is_some() && !algebra.alphabet.rows(letter).is_one();
        if form.length() >= LONGEST_SHORTENED || !algebra.alphabet.parts_of(&form).into_iter().any(is_compound) {
            return Ok(form);
        }
        Ok(std::cmp::min_by_key(zero::completed(algebra, &form, RULES)?, form, Form::length))
    }

    /// The coefficients of both forms at each trace monomial, and whether they differ.
    pub fn side_by_side(&mut self, left: &Form, right: &Form) -> Exact<Vec<([Formula; 3], bool)>> {
        let flat = vec![flattened(&mut self.0.algebra, left)?, flattened(&mut self.0.algebra, right)?];
        // Kronecker products that cut a size in different places are unreadable once they are multiplied out.
        let alphabet = &self.0.algebra.alphabet;
        let is_opaque = |word: &[Letter]| {
            word.iter().all(|&letter| alphabet.is_coordinate(letter))
                && word.iter().any(|&letter| matches!(alphabet.meaning(letter), Meaning::Tensor(_)))
        };
        let mut atoms = flat
            .iter()
            .flat_map(|form| alphabet.forms_in(form))
            .flat_map(|form| form.terms().values())
            .flat_map(Fraction::atoms);
        let is_readable = !atoms.any(|atom| is_opaque(alphabet.word(atom)));
        drop(atoms);
        let forms = if is_readable { flat } else { vec![left.clone(), right.clone()] };
        let (mut forms, differences) = in_differences(&mut self.0.algebra, forms)?;
        let normalised = self.normalised(&mut forms)?;
        Printer { differences, normalised, ..Printer::new(self.0) }.side_by_side(&forms[0], &forms[1])
    }

    /// The value of a scalar at which a form is `target`, given the form at three whole values from `first` on. It is
    /// right if the scalar stands once among sums, products and quotients, for these keep cross-ratios.
    pub fn interpolated(&mut self, first: i64, forms: &[Form], target: &Form) -> Exact<Option<Form>> {
        let (algebra, number) = (&self.0.algebra, Fraction::integer);
        let unit = algebra.subtract(&forms[1], &forms[0])?;
        let [u, v] = [target, &forms[2]].map(|form| algebra.ratio(&algebra.subtract(form, &forms[0])?, &unit));
        let (Some(u), Some(v)) = (u?, v?) else { return Ok(None) };
        // It lies 2 u (v - 1) / (v + u (v - 2)) past the first.
        let [one_less, two_less] = [-1, -2].map(|by| algebra.total([v.clone(), number(by)]));
        let above = algebra.product(&algebra.times_ratio(&u, 2, 1)?, &one_less?)?;
        let below = algebra.total([v, algebra.product(&u, &two_less?)?])?;
        Ok(Some(algebra.total([number(first), algebra.product(&above, &algebra.reciprocal(&below)?)?])?.into()))
    }

    pub fn ratio(context: &Evaluation, left: &Form, right: &Form) -> Option<Formula> {
        Printer::new(context).ratio(left, right)
    }

    /// What is neither negative nor zero is printed once, as positive, and so are the factors of such a product.
    pub fn clause_among(&mut self, predicate: &Predicate, all: &[Predicate]) -> Exact<Option<String>> {
        let (algebra, logic) = (&self.0.algebra, self.0.algebra.logic());
        let is_listed =
            |sign: &Predicate| [false, true].iter().any(|&negated| all.contains(&sign.with(negated, Is::Regular)));
        let scalar = |predicate: &Predicate| match predicate {
            Predicate::Form(form, _) if form.shape().is_scalar() => Some(form.scalar()),
            _ => None,
        };
        let has_factor = |sign: &Predicate, factor: &Predicate| {
            let is_product = sign.is() == Is::NonNegative && factor.is() == Is::Regular && !is_listed(sign);
            scalar(sign).zip(scalar(factor)).filter(|_| is_product).is_some_and(|(product, factor)| {
                let rest = algebra.reciprocal(&factor).and_then(|share| algebra.product(&product, &share));
                rest.is_ok_and(|rest| rest.divisors().all(|divisor| product.divisors().contains(&divisor)))
                    && logic.entails(&sign.with(false, Is::Regular))
            })
        };
        // A factor whose own sign is listed is still printed, since this clause stands for that one too.
        let has_own_sign = [false, true].iter().any(|&negated| all.contains(&predicate.with(negated, Is::NonNegative)));
        if (predicate.is() == Is::NonNegative && is_listed(predicate))
            || (!has_own_sign && all.iter().any(|sign| has_factor(sign, predicate)))
        {
            return Ok(None);
        }
        let is_strict = all.iter().any(|factor| has_factor(predicate, factor));
        self.clause(&if is_strict { predicate.with(false, Is::Positive) } else { predicate.clone() }).map(Some)
    }

    pub fn clause(&mut self, predicate: &Predicate) -> Exact<String> {
        let (form, logic) = (predicate.form(&self.0.algebra.alphabet), self.0.algebra.logic());
        let is_positive = |form: &Form| form.shape().is_scalar() && logic.definiteness(form) == Sign::Positive;
        let (form, demand) = match predicate.is() {
            Is::Regular if is_positive(&form.negated()) => (form.negated(), "> 0"),
            Is::Regular if is_positive(&form) => (form, "> 0"),
            Is::Regular if form.shape().is_scalar() => (form, "!= 0"),
            Is::Regular => (form, "has full rank"),
            Is::Zero => (form, "= 0"),
            Is::NonNegative => (form, ">= 0"),
            Is::Positive => (form, "> 0"),
        };
        Ok(format!("{} {demand}", self.formula(&form, None)?.text()))
    }

    /// A clause for each thing that a binder has assumed.
    pub fn remarks(&mut self) -> Exact<Vec<String>> {
        let mut clauses = Vec::new();
        for remark in self.0.remarks.clone() {
            clauses.push(match remark {
                Remark::Holds(predicate) => self.clause(&predicate)?,
                Remark::Finite(symbol, order) => {
                    let is_highest = self.0.remarks.iter().all(
                        |other| !matches!(*other, Remark::Finite(same, higher) if same == symbol && higher > order),
                    );
                    if !is_highest {
                        continue;
                    }
                    let name = &self.0.model().symbol(symbol).name.ascii;
                    match order {
                        EVERY_ORDER => format!("finite moments of {name} of every order"),
                        _ => format!("finite moments of {name} up to order {order}"),
                    }
                }
                Remark::HeldFixed(trace, dim) => {
                    format!(
                        "{} held fixed as {} grows",
                        self.formula(&trace, None)?.text(),
                        Printer::new(self.0).dim(dim).text()
                    )
                }
            });
        }
        for inner in &mut self.0.inner {
            clauses.extend(Presenter(inner).remarks()?);
        }
        Ok(clauses.into_iter().unique().collect())
    }
}
