//! Printing letters, words and traces.

use itertools::Itertools;

use super::Printer;
use super::coefficient::{power, product};
use crate::algebra::Atom;
use crate::domain::{DimId, Size};
use crate::form::{Letter, Meaning, Orientation, Quantity, Slot, Word, least_rotation};
use crate::model::{Law, Symbol, SymbolId};
use crate::notation::{Formula, Name};
use crate::{Exact, Stop};

pub(super) fn unwritable() -> Stop {
    Stop::unsupported("the closed form has a part that the language has no name for")
}

/// Makes a formula cheap to clone. A product or a name stays as it is, since it is compared with its neighbours.
fn shared(formula: Formula) -> Formula {
    match formula {
        Formula::Product(_) | Formula::Shared(_) | Formula::Name(_) => formula,
        _ => Formula::Shared(formula.into()),
    }
}

pub(super) fn transposed_if(transposed: bool, formula: Formula) -> Formula {
    match formula {
        Formula::Shared(part) if transposed && matches!(*part, Formula::Transpose(_)) => {
            transposed_if(true, Formula::clone(&part))
        }
        Formula::Transpose(upright) if transposed => *upright,
        _ if transposed => Formula::Transpose(Box::new(formula)),
        _ => formula,
    }
}

/// The same for what may be complex. Its own marks merge with the new ones.
pub(super) fn oriented(orientation: Orientation, formula: Formula) -> Formula {
    let (own, bare) = match formula {
        _ if orientation == Orientation::UPRIGHT => return formula,
        Formula::PlainTranspose(bare) => (Orientation::TRANSPOSED, *bare),
        Formula::Adjoint(bare) => (Orientation::ADJOINT, *bare),
        Formula::Call(mut call) if call.function == "conj" => (Orientation::CONJUGATED, call.arguments.remove(0)),
        bare => (Orientation::UPRIGHT, bare),
    };
    match Orientation(own.0 ^ orientation.0) {
        Orientation::UPRIGHT => bare,
        Orientation::TRANSPOSED => Formula::PlainTranspose(Box::new(bare)),
        Orientation::CONJUGATED => Formula::call("conj", Vec::new(), vec![bare]),
        _ => Formula::Adjoint(Box::new(bare)),
    }
}

impl Printer<'_> {
    /// The formula of an upright letter, in the orientation that this one has.
    pub(super) fn turned(&self, letter: Letter, formula: Formula) -> Formula {
        match self.algebra.alphabet.is_real(letter) {
            true => transposed_if(letter.is_transposed(), formula),
            false => oriented(letter.orientation(), formula),
        }
    }

    /// How many of its letters are neither upright nor adjoints, which is how people write them.
    pub(super) fn awkward(&self, word: &[Letter]) -> usize {
        let is_awkward = |letter: &&Letter| {
            !self.algebra.alphabet.is_real(**letter)
                && matches!(letter.orientation(), Orientation::TRANSPOSED | Orientation::CONJUGATED)
        };
        word.iter().filter(is_awkward).count()
    }

    /// A bound dimension has the name of the one that it stands for.
    pub(super) fn dim(&self, dim: DimId) -> Formula {
        match self.algebra.alphabet.counters().number(dim) {
            Some(number) => self.counter(dim, number),
            None => Formula::Name(self.model.dims[dim.0 % self.model.dims.len()].name.clone()),
        }
    }

    pub(super) fn atom(&self, atom: Atom) -> Exact<Formula> {
        let alphabet = &self.algebra.alphabet;
        if let Some(&(_, trace)) = self.normalised.iter().find(|pair| pair.0 == atom)
            && let Some(word) = self.atom(trace)?.traced()
        {
            return Ok(Formula::call("trbar", Vec::new(), vec![word.clone()]));
        }
        match alphabet.quantity(atom) {
            Quantity::Dim(dim) => Ok(self.dim(*dim)),
            Quantity::Trace(word) => {
                let mut word = Word::from_slice(word);
                if !alphabet.is_all_real() && self.awkward(&alphabet.transposed(&word)) < self.awkward(&word) {
                    word = alphabet.transposed(&word);
                    let start = if alphabet.rows(word[0]).is_one() { 0 } else { least_rotation(&word) };
                    word.rotate_left(start);
                }
                if alphabet.rows(word[0]).is_one() {
                    return self.entry(&word);
                }
                // The two halves of a sum over a family must stay side by side.
                if matches!(alphabet.meaning(word[0]), Meaning::Family(_)) && word[0].is_transposed() {
                    word.rotate_left(1);
                }
                Ok(Formula::Trace(Box::new(self.repeating(&word)?)))
            }
            Quantity::Formal(_) => {
                self.names.and_then(|names| names.parameter.clone()).map(Formula::Name).ok_or_else(unwritable)
            }
        }
    }

    /// A word that repeats a longer stretch is that stretch's power.
    fn repeating(&self, word: &[Letter]) -> Exact<Formula> {
        let repeats = |&shift: &usize| {
            word[shift] == word[0] && word.len().is_multiple_of(shift) && word[shift..] == word[..word.len() - shift]
        };
        match (1..word.len()).find(repeats).filter(|&period| period > 1) {
            Some(period) => Ok(power(product(self.word(&word[..period])?), 2 * (word.len() / period) as i64)),
            None => Ok(product(self.word(word)?)),
        }
    }

    pub(super) fn word(&self, mut word: &[Letter]) -> Exact<Vec<Formula>> {
        let (mut powers, mut exponent) = (Vec::with_capacity(word.len().min(8)), 0);
        // The last factor is a bare base until its exponent is known.
        let raise = |powers: &mut Vec<Formula>, halves| {
            if halves != 2
                && let Some(base) = powers.pop()
            {
                powers.push(power(base, halves));
            }
        };
        let has_families = !self.algebra.laws.members.is_empty();
        while !word.is_empty() {
            let ((base, halves), used) = match if has_families { self.members(word)? } else { None } {
                Some((members, used)) => ((members, 2), used),
                None => (self.letter(word[0])?, 1),
            };
            if exponent + halves != 0 && powers.last() == Some(&base) {
                exponent += halves;
            } else {
                raise(&mut powers, exponent);
                powers.push(base);
                exponent = halves;
            }
            word = &word[used..];
        }
        raise(&mut powers, exponent);
        Ok(powers)
    }

    /// A base, and its exponent in halves.
    fn letter(&self, letter: Letter) -> Exact<(Formula, i64)> {
        if let Some(known) = self.letters.borrow().get(&letter) {
            return Ok(known.clone());
        }
        let (base, halves) = self.new_letter(letter)?;
        Ok(self.letters.borrow_mut().entry(letter).or_insert((shared(base), halves)).clone())
    }

    fn new_letter(&self, letter: Letter) -> Exact<(Formula, i64)> {
        let turned = |formula| self.turned(letter, formula);
        let subtracted = self.differences.iter().find(|pair| pair[0] == letter.upright()).map(|pair| pair[1]);
        Ok(match self.algebra.alphabet.meaning(letter) {
            Meaning::Symbol(symbol) if let Some(second) = subtracted => {
                let first = Formula::Name(self.model.symbol(*symbol).name.clone());
                (turned(Formula::Add(vec![first, Formula::Negate(Box::new(self.letter(second)?.0))])), 2)
            }
            Meaning::Symbol(_) | Meaning::Member(..) if self.algebra.alphabet.is_point(letter) => {
                (turned(self.coordinate(letter.upright())?), 2)
            }
            Meaning::Symbol(symbol)
                if self.names.is_none()
                    && self
                        .model
                        .owner_of_unknown(*symbol)
                        .is_some_and(|owner| matches!(self.model.symbol(owner).law, Some(Law::Any { .. }))) =>
            {
                return Err(Stop::unsupported(
                    "the mean depends on more than the mean and covariance of an `Any` variable",
                ));
            }
            Meaning::Symbol(symbol) => (turned(Formula::Name(self.model.symbol(*symbol).name.clone())), 2),
            Meaning::Member(family, slot) => (turned(self.member(*family, *slot)?), 2),
            // With one member, the family's matrix is that member.
            Meaning::Family(family) if self.algebra.laws.members[family].is_one() => {
                (turned(self.member(*family, Slot::Named(1))?), 2)
            }
            _ if let Some(power) = self.raised(letter, 1)? => (power, 2),
            Meaning::Factorial { .. } | Meaning::Iterate { .. } | Meaning::Mean { .. } => {
                (turned(self.sequence(letter.upright())?), 2)
            }
            Meaning::ImaginaryUnit => (Formula::ImaginaryUnit, 2),
            Meaning::Pi => (Formula::Name(Name::new("pi")), 2),
            Meaning::Function(crate::model::Function::Exp, exponent)
                if let Some(power) = self.real_power(exponent)? =>
            {
                (power, 2)
            }
            Meaning::Function(function, argument) => {
                (turned(Formula::call(function.name(), Vec::new(), vec![self.form(argument)?])), 2)
            }
            Meaning::Inverse(matrix) => (turned(self.form(matrix)?), -2),
            Meaning::Root(square) if square.shape().is_scalar() => (Formula::Sqrt(Box::new(self.form(square)?)), 2),
            Meaning::Root(square) => (turned(self.form(square)?), 1),
            Meaning::PseudoInverse { matrix, .. } => {
                (turned(Formula::call("pinv", Vec::new(), vec![self.form(matrix)?])), 2)
            }
            Meaning::Sum { .. } => (self.network(letter, [None; 2])?, 2),
            Meaning::Family(family) if self.names.is_some() => {
                (turned(Formula::Member(self.model.symbol(*family).name.clone(), "all".into())), 2)
            }
            Meaning::Family(family) => {
                let (count, at) = (&self.algebra.laws.members[family], Formula::Name(Name::new(&self.index_name(0))));
                // A member with an offset makes the index a count, which gives `e_i` no size.
                let at = if self.model.symbol(*family).first == 1 { at } else { Formula::Count(Box::new(at)) };
                let row = transposed_if(true, self.unit(at, count));
                (turned(self.sum(self.index_name(0), count, product(vec![self.member(*family, Slot::All)?, row]))), 2)
            }
            Meaning::Selector(..) | Meaning::Tensor(_) | Meaning::Injection { .. } => {
                (turned(self.coordinate(letter.upright())?), 2)
            }
            Meaning::Precedence(_) if self.names.is_none() => {
                return Err(Stop::unsupported(
                    "a sum over `i < j` has a closed form only if its term is symmetric in the two",
                ));
            }
            _ => (turned(self.informal(letter.upright()).ok_or_else(unwritable)?), 2),
        })
    }

    /// A name for a derivation, which need not parse back.
    fn informal(&self, letter: Letter) -> Option<Formula> {
        Some(Formula::Name(self.names?.letters.get(&letter).cloned().unwrap_or_else(|| Name::new("rest"))))
    }

    pub fn product(&self, word: &[Letter]) -> Exact<Formula> {
        self.word(word).map(product)
    }

    /// Letter by letter, with no powers.
    pub fn spelled_out(&self, word: &[Letter]) -> Exact<Formula> {
        word.iter().map(|&letter| self.product(&[letter])).try_collect().map(product)
    }

    /// What no index may be called: any name, or its subscript.
    pub(super) fn taken(&self) -> &[String] {
        self.taken.get_or_init(|| {
            let names =
                self.model.dims.iter().map(|dim| &dim.name).chain(self.model.symbols.iter().map(|symbol| &symbol.name));
            let names = names.flat_map(|name| [name.ascii.replace('_', ""), name.ascii.rsplit('_').take(1).collect()]);
            names.chain(self.algebra.alphabet.imaginary_unit().map(|_| "i".into())).collect()
        })
    }

    fn index_name(&self, number: u32) -> String {
        let taken = self.taken();
        let all = ["i", "j", "l"].into_iter().map(String::from).chain((3..).map(|number| format!("i{number}")));
        all.filter(|name| !taken.contains(name)).nth(number as usize).expect("there is no last name")
    }

    /// Where there are families, the first name is kept for the product of two.
    pub(super) fn index(&self, slot: Slot) -> Exact<String> {
        match slot {
            Slot::Named(number) => Ok(number.to_string()),
            Slot::Bound(number) => Ok(self.index_name(number + u32::from(!self.algebra.laws.members.is_empty()))),
            Slot::Step(_) => {
                Ok(self.size(&self.algebra.alphabet.position(slot).expect("a step has a position")).text())
            }
            Slot::At(position) => Ok(self.position(position)?.text()),
            // The alphabet counts fresh indices down from the top, and a model counts its own up.
            Slot::Free(index) if self.names.is_some() => Ok(format!("k{}", index.min(usize::MAX - index))),
            // Only a condition has a free one, and is meant for all its values.
            Slot::All | Slot::Free(_) => Ok(self.index_name(0)),
        }
    }

    /// The name of an index that is a symbol or a member.
    pub fn position(&self, letter: Letter) -> Exact<Formula> {
        match *self.algebra.alphabet.meaning(letter) {
            Meaning::Symbol(symbol) => Ok(Formula::Name(self.model.symbol(symbol).name.clone())),
            Meaning::Member(family, slot) => self.member(family, slot),
            _ => Err(unwritable()),
        }
    }

    fn member(&self, family: SymbolId, slot: Slot) -> Exact<Formula> {
        let Symbol { name, first, .. } = self.model.symbol(family);
        let index = match self.algebra.alphabet.position(slot) {
            Some(position) => self.size(&(&position + (first - 1))).text(),
            None if *first == 1 => self.index(slot)?,
            None => format!("{} {} {}", self.index(slot)?, if *first < 1 { '-' } else { '+' }, (first - 1).abs()),
        };
        Ok(Formula::Member(name.clone(), index))
    }

    /// A family's matrix and the letter on its side of members, as one member or a sum over them.
    fn members(&self, word: &[Letter]) -> Exact<Option<(Formula, usize)>> {
        let [left, right, ..] = *word else { return Ok(None) };
        let alphabet = &self.algebra.alphabet;
        if let Some(found) = self.network_of_members(word)? {
            return Ok(Some(found));
        }
        let slot = |letter| {
            alphabet.place(letter).or(matches!(alphabet.meaning(letter), Meaning::Selector(..)).then_some(Slot::All))
        };
        let (count, row) = (alphabet.cols(left), |family: SymbolId| !self.model.symbol(family).shape.is_scalar());
        // A member in the orientation of its family's matrix. A scalar needs no transpose.
        let member = |letter: Letter, family: SymbolId, slot| {
            let letter = if row(family) || !letter.is_transposed() { letter } else { alphabet.flipped(letter) };
            self.member(family, slot).map(|member| self.turned(letter, member))
        };
        let (body, slot) = match (alphabet.meaning(left), alphabet.meaning(right)) {
            _ if count.is_one() => return Ok(None),
            (Meaning::Family(family), _) if let Some(slot) = slot(right).filter(|_| !left.is_transposed()) => {
                (member(left, *family, slot)?, slot)
            }
            (_, Meaning::Family(family)) if let Some(slot) = slot(left).filter(|_| right.is_transposed()) => {
                (member(right, *family, slot)?, slot)
            }
            (Meaning::Family(family), _)
                if right == alphabet.flipped(left) && right.is_transposed() && !row(*family) =>
            {
                (power(member(left, *family, Slot::All)?, 4), Slot::All)
            }
            (Meaning::Family(a), Meaning::Family(b)) if !left.is_transposed() && right.is_transposed() => {
                (product(vec![member(left, *a, Slot::All)?, member(right, *b, Slot::All)?]), Slot::All)
            }
            _ => return Ok(None),
        };
        Ok(Some((if slot == Slot::All { self.sum(self.index_name(0), count, body) } else { body }, 2)))
    }

    pub(super) fn size(&self, count: &Size) -> Formula {
        let count = &self.resolved(count);
        if *count == Size::default() {
            return Formula::Integer(0u8.into());
        }
        let dims = count.terms().iter().map(|&(dim, c)| {
            (
                Some(product(
                    dim.iter().dedup_with_count().map(|(times, dim)| power(self.dim(dim), 2 * times as i64)).collect(),
                )),
                c,
            )
        });
        let terms = dims.chain([(None, count.constant())]).filter(|term| term.1 != 0).map(|(name, c)| {
            let number = (c.abs() != 1).then(|| Formula::Integer(c.unsigned_abs().into()));
            let term = product(number.into_iter().chain(name).collect());
            if c < 0 { Formula::Negate(Box::new(term)) } else { term }
        });
        terms.exactly_one().unwrap_or_else(|terms| Formula::Add(terms.collect()))
    }

    pub(super) fn sum(&self, index: String, count: &Size, body: Formula) -> Formula {
        Formula::Sum {
            index: index.into(),
            count: Box::new(self.size(count)),
            conditions: Box::default(),
            body: Box::new(body),
        }
    }
}
