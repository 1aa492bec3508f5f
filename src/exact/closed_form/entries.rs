//! Printing entries, coordinate vectors and injections.

use itertools::Itertools;

use super::Printer;
use super::coefficient::product;
use super::words::{transposed_if, unwritable};
use crate::Exact;
use crate::domain::{Shape, Size};
use crate::form::{Letter, Meaning, Slot};
use crate::notation::{Formula, Name};

const LONGEST_LITERAL: i64 = 6;

pub(super) fn kronecker(factors: Vec<Formula>) -> Formula {
    factors
        .into_iter()
        .reduce(|left, right| Formula::call("kron", Vec::new(), vec![left, right]))
        .expect("there is a factor")
}

impl Printer<'_> {
    fn subscript(&self, slot: Slot) -> Exact<Formula> {
        match slot {
            Slot::Named(number) => Ok(Formula::Integer(number.unsigned_abs().into())),
            Slot::At(position) => self.position(position),
            Slot::Step(_) => Ok(Formula::Count(Box::new(
                self.size(&self.algebra.alphabet.position(slot).expect("a step has a position")),
            ))),
            _ => Ok(Formula::Name(Name::new(&self.index(slot)?))),
        }
    }

    pub(super) fn identity(&self, size: &Size) -> Formula {
        Formula::SizedIdentity(Box::new(self.size(size)))
    }

    pub(super) fn ones(&self, size: &Size) -> Formula {
        Formula::Ones(Box::new(self.size(size)))
    }

    /// A zero that shows its shape, such as `0 ones_n ones_m'`.
    pub(super) fn zero(&self, shape: &Shape) -> Formula {
        let sides = [(&shape.rows, false), (&shape.cols, true)].into_iter().filter(|side| !side.0.is_one());
        let ones = sides.map(|(size, is_row)| transposed_if(is_row, self.ones(size)));
        product([Formula::Integer(0u8.into())].into_iter().chain(ones).collect())
    }

    pub(super) fn unit(&self, at: Formula, size: &Size) -> Formula {
        match at {
            Formula::Count(_) => Formula::Entry(Box::new(self.identity(size)), vec![None, Some(at)]),
            _ => Formula::Unit { at: Box::new(at), size: Box::new(self.size(size)) },
        }
    }

    /// A factor of a Kronecker product, where no neighbour shows the size of a unit vector.
    pub(super) fn factor(&self, letter: Letter) -> Exact<Formula> {
        let size = self.algebra.alphabet.rows(letter);
        Ok(match (self.algebra.alphabet.place(letter), size.as_literal()) {
            (Some(Slot::Named(at)), Some(count @ ..=LONGEST_LITERAL)) => {
                Formula::Blocks((1..=count).map(|row| vec![Formula::Integer(u8::from(row == at).into())]).collect())
            }
            (Some(slot), _) => Formula::Entry(Box::new(self.identity(size)), vec![None, Some(self.subscript(slot)?)]),
            _ => self.coordinate(letter)?,
        })
    }

    /// Of an upright letter that picks coordinates.
    pub(super) fn coordinate(&self, letter: Letter) -> Exact<Formula> {
        let alphabet = &self.algebra.alphabet;
        Ok(match alphabet.meaning(letter) {
            _ if let Some(slot) = alphabet.place(letter) => self.unit(self.subscript(slot)?, alphabet.rows(letter)),
            Meaning::Selector(size, _) => self.ones(size),
            Meaning::Tensor(factors) => kronecker(factors.iter().map(|&factor| self.factor(factor)).try_collect()?),
            Meaning::Injection { total, offset, size } => {
                // A bare zero has no neighbour here to take its height from.
                let zero =
                    |height: &Size| (height.as_literal() != Some(0)).then(|| self.zero(&Shape::new(height, size)));
                let one = if size.is_one() { product(Vec::new()) } else { self.identity(size) };
                Formula::Blocks(
                    [zero(offset), Some(one), zero(&(&(total - offset) - size))]
                        .into_iter()
                        .flatten()
                        .map(|block| vec![block])
                        .collect(),
                )
            }
            _ => return Err(unwritable()),
        })
    }

    /// The position that an end of a word picks, unless it picks a member of the family beside it.
    pub(super) fn picked(&self, end: Letter, beside: Letter) -> Option<Slot> {
        let alphabet = &self.algebra.alphabet;
        let is_member =
            matches!(alphabet.meaning(beside), Meaning::Family(_)) && beside.is_transposed() == end.is_transposed();
        alphabet.place(end).filter(|_| !is_member)
    }

    /// Of a word that starts and ends at size 1.
    pub(super) fn entry(&self, word: &[Letter]) -> Exact<Formula> {
        let (alphabet, length) = (&self.algebra.alphabet, word.len());
        let ends =
            (length > 1).then(|| (self.picked(word[0], word[1]), self.picked(word[length - 1], word[length - 2])));
        let (inner, slots) = match ends.unwrap_or_default() {
            (None, None) => return self.product(word),
            (Some(row), Some(col)) if length == 2 && [row, col].iter().any(|slot| matches!(slot, Slot::Step(_))) => {
                let subscripts = vec![Some(self.subscript(row)?), Some(self.subscript(col)?)];
                return Ok(Formula::Entry(Box::new(self.identity(alphabet.rows(word[1]))), subscripts));
            }
            (Some(row), Some(col)) if length == 2 => {
                return Ok(Formula::Delta(Box::new(self.subscript(row)?), Box::new(self.subscript(col)?)));
            }
            (Some(row), Some(col)) if !word[1..length - 1].iter().all(|letter| letter.is_transposed()) => {
                (&word[1..length - 1], vec![row, col])
            }
            (Some(row), None) => (&word[1..], vec![row]),
            (_, Some(_)) => return self.entry(&alphabet.transposed(word)),
        };
        let subscripts = slots.into_iter().map(|slot| self.subscript(slot).map(Some)).try_collect()?;
        Ok(Formula::Entry(Box::new(self.product(inner)?), subscripts))
    }
}
