//! The pairings of a Gaussian letter, grouped by the term that they give.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Diagram, Explainer, Passage, Phrase, words};
use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::form::Letter;
use crate::pairings::{Pairing, Product};

/// Past these sizes the recursion is the shorter account.
const MOST_COPIES: i64 = 10;
const MOST_PRODUCTS: usize = 24;

impl Explainer<'_, '_> {
    /// Lists the pairings, unless there are too many to read.
    pub(super) fn pairings(&mut self, letter: Letter, integrand: &Fraction) -> Exact<bool> {
        let algebra = &self.evaluation.algebra;
        let groups = integrand
            .numerator()
            .grouped(|atom| algebra.alphabet.mentions(algebra.alphabet.word(atom), |part| part == letter));
        let products = groups.into_iter().map(|group| group.0).filter(|product| !product.is_one());
        let (even, odd): (Vec<_>, Vec<_>) =
            products.partition(|product| Product::new(&algebra.alphabet, product, letter).can_be_paired());
        if even.len() > MOST_PRODUCTS
            || even.iter().any(|product| algebra.alphabet.degree(product, letter) > MOST_COPIES)
        {
            return Ok(false);
        }
        self.explain_hole(integrand)?;
        if !odd.is_empty() {
            let name = Phrase::Math(self.letter(letter)?);
            let (before, after) = match self.evaluation.algebra.alphabet.is_real(letter) {
                true => ("A term with an odd number of copies of ", ""),
                false => ("A term with more or fewer copies of ", " than of its conjugate"),
            };
            self.say([words(before), name, words(format!("{after} has no pairing, and mean zero."))]);
        }
        even.iter().try_for_each(|product| self.pairings_of(letter, product))?;
        Ok(true)
    }

    fn pairings_of(&mut self, letter: Letter, monomial: &Monomial) -> Exact<()> {
        let product = Product::new(&self.evaluation.algebra.alphabet, monomial, letter);
        let (all, mut groups) = (product.pairings(), IndexMap::<Fraction, Vec<Pairing>>::new());
        let total = all.len();
        for pairing in all {
            groups.entry(product.term(&pairing, &mut self.evaluation.algebra)?).or_default().push(pairing);
        }
        let (mean, name) = (self.mean(letter, &monomial.clone().into())?, self.letter(letter)?);
        let ways = if total == 1 { "the one way".to_owned() } else { format!("the {total} ways") };
        let (traces, mut order) = (self.factors(&product, letter)?, Vec::new());
        for trace in &product.traces {
            order.extend([
                words(if order.is_empty() { "" } else { ", " }),
                Phrase::Math(self.printer().spelled_out(trace)?),
            ]);
        }
        let opening = [
            Phrase::Math(mean),
            words(format!(" is a sum over {ways} to pair the {} copies of ", product.copies())),
            Phrase::Math(name),
        ];
        let partner =
            if self.evaluation.algebra.alphabet.is_real(letter) { "" } else { " Each pairs with a conjugate." };
        let rule =
            format!(".{partner} Paired copies share both indices, and each closed loop of indices gives one factor.");
        let rule = if self.is_new(&rule) { &rule } else { "." };
        self.say(opening.into_iter().chain([words(", numbered along ")]).chain(order).chain([words(rule)]));
        for (term, pairings) in groups.sorted_by(|a, _, b, _| b.numerator().cmp(a.numerator())) {
            let why = self.why(&product, &pairings[0])?;
            let diagrams = pairings.into_iter().map(|pairs| Diagram { traces: traces.clone(), pairs }).collect_vec();
            let term = self.scalar(&term)?;
            self.passages.push(Passage::Pairings { count: diagrams.len(), term, why, diagrams });
        }
        Ok(())
    }

    fn factors(&self, product: &Product, letter: Letter) -> Exact<Vec<Vec<(String, bool)>>> {
        let factor = |&factor: &Letter| Ok((self.letter(factor)?.text(), factor.upright() == letter));
        product.traces.iter().map(|trace| trace.iter().map(factor).collect()).collect()
    }

    /// One pairing, and where each factor of its term comes from.
    fn why(&mut self, product: &Product, pairing: &Pairing) -> Exact<Vec<Phrase>> {
        let pairs = pairing.iter().map(|(a, b)| format!("({} {})", a + 1, b + 1)).join("");
        let (free, others): (Vec<_>, Vec<_>) = product.loops(pairing).into_iter().partition(|cycle| cycle.0.is_empty());
        let mut parts = Vec::new();
        for (count, size) in
            free.into_iter().map(|cycle| cycle.1).filter(|size| !size.is_one()).sorted().dedup_with_count()
        {
            let loops = if count == 1 { "1 free loop".to_owned() } else { format!("{count} free loops") };
            parts.push(vec![words(format!("{loops} of size ")), self.size(&size)?]);
        }
        for (word, _) in others {
            parts.push(vec![words("a loop through "), Phrase::Math(self.printer().spelled_out(&word)?)]);
        }
        let parts = if parts.is_empty() { vec![vec![words("no index to sum over")]] } else { parts };
        let listed = Itertools::intersperse(parts.into_iter(), vec![words(", ")]).flatten();
        Ok([words(format!("{pairs} leaves "))].into_iter().chain(listed).collect())
    }
}
