//! The tree of a printed formula. It holds no brackets: each writer adds those that it needs.

use num_bigint::BigUint;

use super::{GREEK, Name};
use crate::builtins::Function;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(clippy::box_collection, reason = "a long answer has a million nodes, each as wide as the widest kind")]
pub enum Formula {
    Integer(BigUint),
    Name(Name),
    /// The name of a `let`, and what it stands for.
    Abbreviation(Name, Box<Formula>),
    /// A family and its index: `x_1`, `x_i`.
    Member(Name, String),
    Identity,
    /// With its size: `I_n`.
    SizedIdentity(Box<Formula>),
    /// With its size: `ones_n`.
    Ones(Box<Formula>),
    /// `e_i`. The text has no room for its size.
    Unit {
        at: Box<Formula>,
        size: Box<Formula>,
    },
    Delta(Box<Formula>, Box<Formula>),
    /// One subscript for a vector, and two for a matrix. An absent one is `:`.
    Entry(Box<Formula>, Vec<Option<Formula>>),
    /// A subscript that has a dimension in it. It stands only after a bracket, and apart from the other subscript.
    Count(Box<Formula>),
    Hadamard(Vec<Formula>),
    /// By rows.
    Blocks(Vec<Vec<Formula>>),
    /// A `Negate` among the terms is written as a subtraction.
    Add(Vec<Formula>),
    Negate(Box<Formula>),
    /// A product among the factors is an inner scalar, such as `b' B b`, and keeps its brackets.
    Product(Vec<Formula>),
    Divide(Box<Formula>, Box<Formula>),
    /// Of something real.
    Transpose(Box<Formula>),
    /// These two are of something complex. The conjugate is the call `conj`.
    Adjoint(Box<Formula>),
    PlainTranspose(Box<Formula>),
    ImaginaryUnit,
    /// A plain transpose, a `Fold`, a trace, a root, a norm or the imaginary unit, in the spelling that no name or
    /// convention can hide.
    /// Or an `abs` that bars would turn into a norm or a determinant.
    Unhidden(Box<Formula>),
    /// The exponent is `halves / 2`, and may be negative.
    Power {
        base: Box<Formula>,
        halves: i64,
    },
    /// By an exponent that is no number.
    Raised {
        base: Box<Formula>,
        exponent: Box<Formula>,
    },
    /// With `stride` exclamation marks.
    Factorial {
        of: Box<Formula>,
        stride: i64,
    },
    /// A sum or a product with any bounds.
    Fold {
        is_product: bool,
        index: Box<String>,
        first: Box<Formula>,
        last: Box<Formula>,
        body: Box<Formula>,
    },
    Sqrt(Box<Formula>),
    Trace(Box<Formula>),
    Sum {
        index: Box<String>,
        count: Box<Formula>,
        /// Each is a `Chain` on the index, such as `j != i`.
        conditions: Box<Vec<Formula>>,
        body: Box<Formula>,
    },
    Call(Box<Call>),
    /// Frobenius. That of a column is the call `norm`.
    Norm(Box<Formula>),
    /// Each further side with the relation or the word before it, in ASCII.
    Chain(Box<Formula>, Vec<(&'static str, Formula)>),
    /// What was left out to keep a message short.
    Ellipsis,
    /// A part that stands in many places. Writers see through it.
    Shared(std::sync::Arc<Formula>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// Its word in the language.
    pub function: &'static str,
    /// The subscript of `E` and its kin.
    pub over: Vec<Formula>,
    pub arguments: Vec<Formula>,
}

/// Means have square brackets.
pub(super) fn brackets_of(function: &str) -> (&'static str, &'static str) {
    if matches!(function, "E" | "Var" | "Cov" | "Pr") { ("[", "]") } else { ("(", ")") }
}

/// Two subscripts need a comma, unless each is a letter and they spell no other.
pub(super) fn joined(subscripts: &[Option<&Formula>], write: fn(&Formula) -> String) -> String {
    let parts: Vec<_> = subscripts.iter().map(|part| part.map_or(":".into(), write)).collect();
    let (word, is_letter) = (parts.concat(), |part: &String| part.len() == 1 && part.starts_with(char::is_alphabetic));
    if !has_count(subscripts.iter().copied())
        && parts.iter().all(is_letter)
        && GREEK.iter().all(|letter| letter.0 != word)
    {
        word
    } else {
        parts.join(",")
    }
}

pub(super) fn has_count<'a>(mut subscripts: impl Iterator<Item = Option<&'a Formula>>) -> bool {
    subscripts.any(|subscript| matches!(subscript, Some(Formula::Count(_))))
}

/// How tightly a formula holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Sum,
    Signed,
    Quotient,
    Product,
    Marked,
    Atom,
}

impl Formula {
    pub fn call(function: &'static str, over: Vec<Formula>, arguments: Vec<Formula>) -> Self {
        Self::Call(Box::new(Call { function, over, arguments }))
    }

    pub fn integer(value: i64) -> Self {
        let magnitude = Self::Integer(value.unsigned_abs().into());
        if value < 0 { Self::Negate(Box::new(magnitude)) } else { magnitude }
    }

    /// Whether it needs no brackets as a term of a sum.
    pub fn is_term(&self) -> bool {
        self.binding() >= Binding::Quotient
    }

    /// Whether it needs no brackets under a power or a transpose.
    pub fn is_atom(&self) -> bool {
        self.binding() == Binding::Atom
    }

    /// Whether it has at most so many parts, at any depth. It looks at no more than that.
    pub fn is_within(&self, most: usize) -> bool {
        fn rest(formula: &Formula, room: usize) -> Option<usize> {
            match formula {
                Formula::Add(terms) => terms.iter().try_fold(room.checked_sub(1)?, |room, term| rest(term, room)),
                _ => formula.parts().into_iter().try_fold(room.checked_sub(1)?, |room, part| rest(part, room)),
            }
        }
        rest(self, most).is_some()
    }

    /// Changes each of its parts, the inner ones first, and then itself.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Formula)) {
        self.parts_mut().into_iter().for_each(|part| part.rewrite(change));
        change(self);
    }

    /// Without the sums and products of one part around it.
    #[inline]
    pub(super) fn core(&self) -> &Formula {
        let mut formula = self;
        loop {
            formula = match formula {
                Formula::Add(parts) | Formula::Product(parts) if parts.len() == 1 => &parts[0],
                Formula::Power { base: part, halves: 2 } | Formula::Count(part) => part,
                Formula::Shared(part) => part,
                _ => return formula,
            }
        }
    }

    /// What it is the trace of.
    pub fn traced(&self) -> Option<&Formula> {
        if let Formula::Trace(matrix) = self.core() { Some(matrix) } else { None }
    }

    pub(super) fn binding(&self) -> Binding {
        match self.core() {
            Formula::Add(parts) | Formula::Product(parts) if parts.is_empty() => Binding::Atom,
            Formula::Add(_) | Formula::Chain(..) => Binding::Sum,
            Formula::Negate(_) => Binding::Signed,
            Formula::Divide(..) | Formula::Hadamard(_) => Binding::Quotient,
            Formula::Product(_) => Binding::Product,
            Formula::Transpose(_) | Formula::Adjoint(_) | Formula::PlainTranspose(_) => Binding::Marked,
            Formula::Power { .. } | Formula::Raised { .. } | Formula::Factorial { .. } => Binding::Marked,
            Formula::Unhidden(part) => part.binding(),
            Formula::Name(name) | Formula::Abbreviation(name, _) | Formula::Member(name, _) if name.needs_brackets => {
                Binding::Marked
            }
            _ => Binding::Atom,
        }
    }

    /// Whether a subscript after it needs no brackets.
    pub(super) fn takes_subscript(&self) -> bool {
        match self.core() {
            Formula::Name(name) | Formula::Abbreviation(name, _) => name.takes_subscript(),
            other => matches!(other, Formula::Call(_) | Formula::Blocks(_)),
        }
    }

    /// Whether any mark after it but a whole power needs brackets, as `A_{ij}^-1` does.
    pub(super) fn is_part_of_matrix(&self) -> bool {
        matches!(self.core(), Formula::Entry(_, subscripts) if subscripts.len() > 1)
    }

    /// The formulas that it is made of.
    pub fn parts(&self) -> Vec<&Formula> {
        use Formula::*;
        match self {
            Integer(_) | Name(_) | Member(..) | Identity | ImaginaryUnit | Ellipsis => Vec::new(),
            Add(parts) | Product(parts) | Hadamard(parts) => parts.iter().collect(),
            Negate(a)
            | Abbreviation(_, a)
            | Count(a)
            | Transpose(a)
            | Adjoint(a)
            | PlainTranspose(a)
            | Unhidden(a)
            | Power { base: a, .. }
            | Sqrt(a)
            | Trace(a)
            | Norm(a)
            | SizedIdentity(a)
            | Ones(a) => vec![a],
            Factorial { of, .. } => vec![of],
            Fold { first, last, body, .. } => vec![first, last, body],
            Raised { base: a, exponent: b } | Divide(a, b) | Delta(a, b) | Unit { at: a, size: b } => vec![a, b],
            Entry(of, subscripts) => [&**of].into_iter().chain(subscripts.iter().flatten()).collect(),
            Blocks(rows) => rows.iter().flatten().collect(),
            Sum { count, conditions, body, .. } => [&**count, body].into_iter().chain(conditions.iter()).collect(),
            Call(call) => call.over.iter().chain(&call.arguments).collect(),
            Chain(first, links) => [&**first].into_iter().chain(links.iter().map(|link| &link.1)).collect(),
            Shared(part) => vec![part],
        }
    }

    fn parts_mut(&mut self) -> Vec<&mut Formula> {
        use Formula::*;
        match self {
            Integer(_) | Name(_) | Member(..) | Identity | ImaginaryUnit | Ellipsis => Vec::new(),
            Add(parts) | Product(parts) | Hadamard(parts) => parts.iter_mut().collect(),
            Negate(a)
            | Abbreviation(_, a)
            | Count(a)
            | Transpose(a)
            | Adjoint(a)
            | PlainTranspose(a)
            | Unhidden(a)
            | Power { base: a, .. }
            | Sqrt(a)
            | Trace(a)
            | Norm(a)
            | SizedIdentity(a)
            | Ones(a) => vec![a],
            Factorial { of, .. } => vec![of],
            Fold { first, last, body, .. } => vec![first, last, body],
            Raised { base: a, exponent: b } | Divide(a, b) | Delta(a, b) | Unit { at: a, size: b } => vec![a, b],
            Entry(of, subscripts) => [&mut **of].into_iter().chain(subscripts.iter_mut().flatten()).collect(),
            Blocks(rows) => rows.iter_mut().flatten().collect(),
            Sum { count, conditions, body, .. } => {
                [&mut **count, body].into_iter().chain(conditions.iter_mut()).collect()
            }
            Call(call) => call.over.iter_mut().chain(&mut call.arguments).collect(),
            Chain(first, links) => [&mut **first].into_iter().chain(links.iter_mut().map(|link| &mut link.1)).collect(),
            Shared(part) => vec![std::sync::Arc::make_mut(part)],
        }
    }

    /// The word that it is written with, if a name can hide that.
    fn word(&self) -> Option<&'static str> {
        match self {
            Formula::Unit { .. } => Some("e"),
            Formula::Delta(..) => Some("delta"),
            Formula::ImaginaryUnit => Some("i"),
            Formula::Name(name) if name.is_constant => Some("pi"),
            Formula::PlainTranspose(_) => Some("T"),
            Formula::Trace(_) => Some("tr"),
            Formula::Sqrt(_) => Some("sqrt"),
            Formula::Norm(_) => Some("norm"),
            Formula::Fold { is_product: true, .. } => Some("prod"),
            Formula::Raised { exponent, .. } if exponent.is_letter("t") => Some("^t"),
            Formula::Call(call) => Some(call.function),
            _ => None,
        }
    }

    fn has_any(&self, words: &[&str]) -> bool {
        self.word().is_some_and(|word| words.contains(&word)) || self.parts().iter().any(|part| part.has_any(words))
    }

    /// Spells it without these words: `e_i` and `delta_{ij}` as parts of `I`, and a function in capitals or
    /// as a command.
    pub fn avoid(&mut self, words: &[&str]) {
        const OTHERS: &str = r"BINOM DIAG KRON VEC COMMUTATION CONJ NORM PTRACE MIN SOLVE \Re \Im";
        if words.is_empty() || (matches!(self, Formula::Shared(_)) && !self.has_any(words)) {
            return;
        } else if let Formula::Unhidden(part) = self {
            return match &mut **part {
                call @ Formula::Call(_) => call.avoid(words),
                part => part.parts_mut().into_iter().for_each(|part| part.avoid(words)),
            };
        }
        self.parts_mut().into_iter().for_each(|part| part.avoid(words));
        let is_hidden = self.word().is_some_and(|word| words.contains(&word));
        match self {
            _ if !is_hidden => {}
            Formula::Unit { at, size } => {
                *self =
                    Formula::Entry(Box::new(Formula::SizedIdentity(size.clone())), vec![None, Some((**at).clone())]);
            }
            Formula::Delta(left, right) => {
                *self =
                    Formula::Entry(Box::new(Formula::Identity), vec![Some((**left).clone()), Some((**right).clone())]);
            }
            Formula::Name(_) => {
                let minus_one = Formula::Negate(Box::new(Formula::Integer(1u8.into())));
                *self = Formula::call("\\arccos", Vec::new(), vec![minus_one]);
            }
            Formula::Raised { exponent, .. } => **exponent = exponent.times_one(),
            Formula::Call(call) => {
                let is_same = |word: &&str| word.trim_start_matches('\\').eq_ignore_ascii_case(call.function);
                let mut escaped = OTHERS.split(' ').chain(Function::all().map(|function| function.row().escaped));
                call.function = escaped.find(is_same).unwrap_or(call.function);
            }
            _ => *self = Formula::Unhidden(Box::new(std::mem::replace(self, Formula::Ellipsis))),
        }
    }

    /// Whether it is this letter, or its negative.
    fn is_letter(&self, letter: &str) -> bool {
        match self.core() {
            Formula::Negate(opposite) => opposite.is_letter(letter),
            core => matches!(core, Formula::Name(name) if name.ascii == letter),
        }
    }

    fn times_one(&self) -> Formula {
        Formula::Product(vec![Formula::Integer(1u8.into()), self.clone()])
    }

    /// As an exponent, where a lone `T` would be a transpose.
    pub(super) fn as_exponent(&self) -> Formula {
        if self.is_letter("T") { self.times_one() } else { self.clone() }
    }

    pub(super) fn starts_with_digit(&self) -> bool {
        match self.core() {
            Formula::Power { base, .. }
            | Formula::Raised { base, .. }
            | Formula::Factorial { of: base, .. }
            | Formula::Transpose(base) => matches!(base.core(), Formula::Integer(_)),
            Formula::Add(parts) | Formula::Product(parts) => parts.is_empty(),
            other => matches!(other, Formula::Integer(_)),
        }
    }
}
