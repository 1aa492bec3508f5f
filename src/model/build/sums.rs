//! Families, and sums over them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Value};
use crate::domain::{Condition, Size};
use crate::model::scope::Meaning;
use crate::model::{Index, NodeId, Op, SymbolId};
use crate::syntax::{Problem, Result, Span, Subscript, Sum, limits};

#[derive(Default)]
pub(super) struct Sums<'a> {
    /// The enclosing sums, the outermost first.
    pub open: Vec<OpenSum<'a>>,
    /// How many of them stand outside the `let` that is being read.
    pub outer: usize,
    /// The index of the family whose law is being read.
    pub declared_index: Option<String>,
    /// How many of them, or of the `let`s under them, are being read a second time.
    pub repeating: usize,
    repeated_steps: usize,
    /// The `let`s that were read under some sum.
    pub seen: FxHashSet<&'a str>,
}

pub(super) struct OpenSum<'a> {
    pub name: String,
    index: Index,
    /// The families that the index has been used with.
    families: BTreeSet<SymbolId>,
    /// A `let` may name the index, so its value holds for this sum only.
    pub lets: FxHashMap<&'a str, Value>,
}

impl Builder<'_> {
    /// Counts work that the length of the text does not bound.
    pub(super) fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.sums.repeated_steps += if self.sums.repeating > 0 { steps } else { 0 };
        if self.sums.repeated_steps > limits::REPEATED_STEPS {
            return Err(Problem::limit(
                span,
                "writing out the sums and `let`s takes too many steps",
                limits::REPEATED_STEPS,
            ));
        }
        Ok(())
    }

    /// A declared name has one value, even where it looks as if it varied with an index.
    pub(super) fn check_not_indexed(&self, key: &str, span: Span) -> Result<()> {
        let indices =
            |skipped| self.sums.open.iter().skip(skipped).map(|sum| &sum.name).chain(&self.sums.declared_index);
        if indices(self.sums.outer).any(|index| index == key) {
            return Err(Problem::new(
                span,
                format!("it is ambiguous whether `{key}` is the index or the declared name"),
            )
            .hint("an index only chooses members of a family; give it another name"));
        }
        match key.split_once('_').filter(|(_, subscript)| indices(0).any(|index| index == subscript)) {
            Some((_, index)) => {
                Err(Problem::new(span, format!("`{key}` is one symbol, and does not vary with `{index}`"))
                    .hint(format!("only `random ... for {index} in 1..N` declares a family; rename a single symbol")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn member(&mut self, key: &str, subscript: &Subscript, span: Span) -> Result<Value> {
        let (index, sum) = match subscript {
            Subscript::Number(number) => (Index::Named(*number), None),
            Subscript::Index(name) => {
                let sum = self.sums.open.iter().rposition(|sum| sum.name == *name);
                let sum = sum.ok_or_else(|| Problem::new(span, format!("no sum has the index `{name}` here")))?;
                (self.sums.open[sum].index, Some(sum))
            }
        };
        let entry = self.entry(key, span)?;
        let (value, families) = match &entry.meaning {
            Meaning::IndexedLet(name, tokens) => self.under(name, index, |builder| {
                builder.opened(entry, span, |builder| builder.abbreviation(entry, tokens, span))
            })?,
            _ => {
                let family = self.family(key, span)?;
                (Value::Sized(self.random_member(family, index, span)?), BTreeSet::from([family]))
            }
        };
        if let Some(sum) = sum {
            self.sums.open[sum].families.extend(families);
        }
        Ok(value)
    }

    fn random_member(&mut self, family: SymbolId, index: Index, span: Span) -> Result<NodeId> {
        let most = self.members(family).as_literal().unwrap_or(limits::SIZE);
        if let Index::Named(number) = index
            && !(1..=most).contains(&number)
        {
            let count = self.model.size_text(&self.members(family));
            return Err(Problem::new(
                span,
                format!("there is no member {number}: this family has the members 1 to {count}"),
            ));
        }
        Ok(self.add(Op::Member(family, index), self.model.symbol(family).shape.clone()))
    }

    fn members(&self, family: SymbolId) -> Size {
        self.model.symbol(family).members.clone().unwrap_or_default()
    }

    pub(super) fn sum(&mut self, sum: &Sum, span: Span) -> Result<Value> {
        let index = self.sums.open.len();
        if index >= limits::SUM_DEPTH {
            return Err(Problem::limit(span, "sums are nested too deeply", limits::SUM_DEPTH));
        }
        let range = match sum.range.as_deref() {
            Some([first, last]) => Some((self.whole(first)?, self.whole(last)?)),
            None => None,
        };
        let (body, families) = self.summand(sum, Index::Bound(index))?;
        let (first, count) =
            range.or_else(|| Some((Size::one(), self.members(*families.first()?)))).ok_or_else(|| {
                Problem::new(span, "this sum has no range, and no family gives it one").hint("write \\sum_{i=1}^N")
            })?;
        let other = families.iter().find(|&&family| self.members(family) != count);
        if first.is_one() && other.is_none() && count.as_literal().is_none_or(|count| count >= 1) {
            self.positive.push(Condition::at_least(&count, &Size::one()));
            return self.map(body, |builder, body| Ok(builder.like(Op::Sum { index, count, body }, body)));
        }
        match (first.as_literal(), count.as_literal(), &sum.range) {
            (Some(first), Some(last), Some(_)) if (0..limits::UNROLLED_TERMS).contains(&(last - first)) => {
                self.unrolled(sum, first, last)
            }
            _ => Err(self.partial(other.or(families.first()).copied(), span)),
        }
    }

    fn partial(&self, family: Option<SymbolId>, span: Span) -> Box<Problem> {
        let message = family.map_or("this sum must run from 1, and have a term".into(), |family| {
            let (name, count) = (&self.model.symbol(family).name.ascii, self.model.size_text(&self.members(family)));
            format!("this sum must run over the whole family `{name}`, from 1 to {count}")
        });
        let most = limits::UNROLLED_TERMS;
        Problem::new(span, message)
            .hint(format!("subtract the terms to leave out; a range of numbers may have up to {most} terms"))
    }

    /// Builds a value with a name bound to an index, and tells which families that was used with.
    fn under(
        &mut self,
        name: &str,
        index: Index,
        build: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<(Value, BTreeSet<SymbolId>)> {
        self.sums.open.push(OpenSum {
            name: name.into(),
            index,
            families: BTreeSet::new(),
            lets: FxHashMap::default(),
        });
        let body = build(self);
        let families = self.sums.open.pop().map(|sum| sum.families).unwrap_or_default();
        Ok((body?, families))
    }

    fn summand(&mut self, sum: &Sum, index: Index) -> Result<(Value, BTreeSet<SymbolId>)> {
        self.under(&sum.index, index, |builder| builder.value(&sum.body))
    }

    fn unrolled(&mut self, sum: &Sum, first: i64, last: i64) -> Result<Value> {
        self.sums.repeating += 1;
        let terms: Result<Vec<_>> =
            (first..=last).map(|number| Ok(self.summand(sum, Index::Named(number))?.0)).collect();
        self.sums.repeating -= 1;
        let terms = terms?;
        self.map(terms[0], |builder, first| {
            let nodes: Vec<_> = terms.iter().map(|&term| builder.coefficient(term)).collect();
            Ok(if nodes.len() == 1 { first } else { builder.like(Op::Add(nodes), first) })
        })
    }
}
