//! The partitions of the copies of letters with independent entries, grouped by the sizes of their blocks.

use itertools::Itertools;

use super::{Explainer, Passage, Phrase, words};
use crate::Exact;
use crate::algebra::{Atom, Monomial};
use crate::expectation::PartitionSum;
use crate::notation::Formula;
use crate::partitions::Weights;

/// A reader follows no more kinds of partition than this.
const MOST_KINDS: usize = 40;

impl Explainer<'_, '_> {
    pub(super) fn partitions(&mut self, sum: &PartitionSum) -> Exact<()> {
        self.explain_members(&sum.integrand)?;
        let names: Vec<_> = sum.letters.iter().map(|known| self.letter(known.0)).try_collect()?;
        let mut atoms = Vec::new();
        for (name, (_, weights)) in names.iter().zip(&sum.letters) {
            atoms.extend(self.explain_weights(name, weights, sum)?);
        }
        let kinds = sum.formal.numerator().grouped(|atom| atoms.iter().any(|known| known.0 == atom));
        for (blocks, rest) in kinds.iter().take(MOST_KINDS) {
            let term = self.scalar(&sum.formal.with_numerator(rest.clone(), &self.evaluation.algebra.budget)?)?;
            self.say([
                words(format!("The partitions with {} leave ", describe(blocks, &atoms))),
                Phrase::Math(term),
                words("."),
            ]);
        }
        if kinds.len() > MOST_KINDS {
            self.say([words(format!("{} more kinds of partition are not shown.", kinds.len() - MOST_KINDS))]);
        }
        self.say([words("With their weights,")]);
        let equation =
            Passage::Equation(Formula::call("E", names, vec![self.scalar(&sum.integrand)?]), self.scalar(&sum.mean)?);
        self.passages.push(equation);
        Ok(())
    }

    /// Says what a block gives, and returns the words for each kind of block.
    fn explain_weights(&mut self, name: &Formula, weights: &Weights, sum: &PartitionSum) -> Exact<Vec<(Atom, String)>> {
        let whose = if sum.letters.len() > 1 { format!(" of {}", name.text()) } else { String::new() };
        let mut phrases = vec![
            words("Sum over all ways to part the copies of "),
            Phrase::Math(name.clone()),
            words(" into blocks. Those of one block share their row and their column"),
        ];
        let kinds = match weights {
            Weights::Distinct(blocks) => {
                phrases.push(words(", and different blocks share neither. The weight of k blocks is 1/(n (n - 1) ... (n - k + 1)), for n rows."));
                vec![(*blocks, whose)]
            }
            Weights::Cumulants(atoms) => {
                phrases.push(words(", and its weight is the cumulant of an entry: "));
                let sized = (1..).zip(atoms).filter_map(|(size, atom)| Some(((*atom)?, size))).collect_vec();
                for &(atom, size) in &sized {
                    phrases.extend([
                        Phrase::Math(self.scalar(&sum.cumulants[&atom])?),
                        words(format!(" for size {size}, ")),
                    ]);
                }
                phrases.push(words(if sized.is_empty() { "0." } else { "and else 0." }));
                sized.into_iter().map(|(atom, size)| (atom, format!(" of size {size}{whose}"))).collect()
            }
        };
        self.say(phrases);
        Ok(kinds)
    }
}

fn describe(blocks: &Monomial, atoms: &[(Atom, String)]) -> String {
    let counts = atoms.iter().map(|(atom, kind)| (blocks.exponent(*atom), kind)).filter(|count| count.0 > 0);
    let listed =
        counts.map(|(count, kind)| format!("{count} block{}{kind}", if count == 1 { "" } else { "s" })).join(" and ");
    if listed.is_empty() { "no block".to_owned() } else { listed }
}
