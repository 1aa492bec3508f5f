//! Formulas as ASCII `.wick` text.

use std::fmt::Write;

use super::Formula;
use super::formula::{Binding, brackets_of, has_count, joined};

impl Formula {
    /// Text that parses back to the same value.
    pub fn text(&self) -> String {
        let mut text = Text(String::new());
        text.formula(self);
        text.0
    }
}

struct Text(String);

impl Text {
    #[inline]
    fn put(&mut self, text: &str) -> &mut Self {
        self.0.push_str(text);
        self
    }

    fn show(&mut self, value: impl std::fmt::Display) -> &mut Self {
        write!(self.0, "{value}").expect("a string takes any text");
        self
    }

    fn operand(&mut self, formula: &Formula, least: Binding) -> &mut Self {
        self.enclosed(formula, formula.binding() < least)
    }

    fn enclosed(&mut self, formula: &Formula, in_brackets: bool) -> &mut Self {
        if in_brackets { self.put("(").formula(formula).put(")") } else { self.formula(formula) }
    }

    /// What a mark stands on.
    fn base(&mut self, base: &Formula, is_whole_power: bool) -> &mut Self {
        self.enclosed(base, base.binding() < Binding::Atom || (base.is_part_of_matrix() && !is_whole_power))
    }

    fn subscripts(&mut self, subscripts: &[Option<&Formula>]) -> &mut Self {
        match joined(subscripts, Formula::text) {
            script if script.len() == 1 => self.put("_").put(&script),
            script => self.put("_{").put(&script).put("}"),
        }
    }

    fn blocks(&mut self, rows: &[Vec<Formula>]) -> &mut Self {
        self.put("[");
        for (at, row) in rows.iter().enumerate() {
            let (open, close) = if row.len() > 1 { ("[", "]") } else { ("", "") };
            self.put(if at > 0 { ", " } else { "" }).put(open);
            for (at, block) in row.iter().enumerate() {
                // A list that is a whole item would be a row.
                self.put(if at > 0 { ", " } else { "" }).enclosed(block, matches!(block.core(), Formula::Blocks(_)));
            }
            self.put(close);
        }
        self.put("]")
    }

    fn formula(&mut self, formula: &Formula) -> &mut Self {
        match formula.core() {
            Formula::Integer(value) => match u64::try_from(value) {
                Ok(small) => self.show(small),
                Err(_) => self.show(value),
            },
            Formula::Name(name) | Formula::Abbreviation(name, _) => self.put(&name.ascii),
            Formula::Member(family, index) => self.put(&family.member(index).ascii),
            Formula::Identity => self.put("I"),
            Formula::SizedIdentity(size) => self.put("I").subscripts(&[Some(size)]),
            Formula::Ones(size) => self.put("ones").subscripts(&[Some(size)]),
            Formula::Unit { at, .. } => self.put("e").subscripts(&[Some(at)]),
            Formula::Delta(left, right) => self.put("delta").subscripts(&[Some(left), Some(right)]),
            Formula::Entry(of, subscripts) => self
                .enclosed(of, !of.takes_subscript() || has_count(subscripts.iter().map(Option::as_ref)))
                .subscripts(&subscripts.iter().map(Option::as_ref).collect::<Vec<_>>()),
            Formula::Hadamard(factors) => {
                for (at, factor) in factors.iter().enumerate() {
                    self.put(if at > 0 { " .* " } else { "" }).operand(factor, Binding::Marked);
                }
                self
            }
            Formula::Blocks(rows) => self.blocks(rows),
            Formula::Ellipsis => self.put("..."),
            Formula::Count(part) => self.formula(part),
            Formula::Shared(part) => self.formula(part),
            Formula::Add(terms) => self.sum(terms),
            Formula::Negate(operand) => self.put("-").operand(operand, Binding::Quotient),
            Formula::Product(factors) => self.product(factors),
            Formula::Divide(numerator, denominator) => self.quotient(numerator, denominator),
            Formula::Transpose(operand) | Formula::Adjoint(operand) => self.base(operand, false).put("'"),
            Formula::PlainTranspose(operand) => self.base(operand, false).put("^T"),
            Formula::Raised { base, exponent } => {
                let exponent = exponent.as_exponent();
                let is_word =
                    matches!(exponent.core(), Formula::Name(name) if name.ascii.chars().all(char::is_alphabetic));
                self.base(base, false).put("^").enclosed(&exponent, !is_word)
            }
            Formula::Factorial { of, stride } => self.base(of, false).put(&"!".repeat(*stride as usize)),
            Formula::Fold { is_product, index, first, last, body } => {
                self.put(if *is_product { "prod(" } else { "sum(" }).put(index).put(" in ");
                self.formula(first).put("..").formula(last).put(", ").formula(body).put(")")
            }
            Formula::ImaginaryUnit => self.put("i"),
            Formula::Unhidden(part) => match &**part {
                Formula::PlainTranspose(operand) => self.base(operand, false).put("^\\top"),
                fold @ Formula::Fold { .. } => self.put("\\").formula(fold),
                call @ Formula::Call(_) => self.formula(call),
                Formula::Trace(operand) => self.put("TR(").formula(operand).put(")"),
                Formula::Sqrt(operand) => self.put("SQRT(").formula(operand).put(")"),
                Formula::Norm(operand) => self.put("NORM(").formula(operand).put(")"),
                _ => self.put("\\imath"),
            },
            Formula::Power { base, halves } if halves % 2 == 0 => {
                self.base(base, *halves >= 0).put("^").show(halves / 2)
            }
            Formula::Power { base, halves } => self.base(base, false).put("^(").show(halves).put("/2)"),
            Formula::Sqrt(operand) => self.put("sqrt(").formula(operand).put(")"),
            Formula::Trace(operand) => self.put("tr(").formula(operand).put(")"),
            Formula::Norm(operand) => self.put("norm(").formula(operand).put(")"),
            Formula::Sum { index, count, conditions, body } => {
                self.put("sum(").put(index).put(" in 1..").formula(count);
                for (at, condition) in conditions.iter().enumerate() {
                    self.put(if at > 0 { " and " } else { " if " }).formula(condition);
                }
                self.put(", ").formula(body).put(")")
            }
            Formula::Call(call) => self.call(call.function, &call.over, &call.arguments),
            Formula::Chain(first, links) => {
                let link = |text: &mut Self, (relation, side): &(&str, Formula)| {
                    text.put(if *relation == "," { "" } else { " " }).put(relation).put(" ").formula(side);
                };
                self.formula(first);
                links.iter().for_each(|next| link(self, next));
                self
            }
        }
    }

    fn sum(&mut self, terms: &[Formula]) -> &mut Self {
        let Some((first, rest)) = terms.split_first() else { return self.put("0") };
        self.operand(first, Binding::Signed);
        for term in rest {
            match term.core() {
                Formula::Negate(subtracted) => self.put(" - ").operand(subtracted, Binding::Quotient),
                added => self.put(" + ").operand(added, Binding::Quotient),
            };
        }
        self
    }

    fn product(&mut self, factors: &[Formula]) -> &mut Self {
        let Some((first, rest)) = factors.split_first() else { return self.put("1") };
        self.operand(first, Binding::Marked);
        for factor in rest {
            // Names and their transposes are most of a long answer, so they take a short cut.
            match factor.core() {
                Formula::Name(name) => self.put(" ").put(&name.ascii),
                Formula::Transpose(base)
                    if let Formula::Name(name) = &**base
                        && !name.needs_brackets =>
                {
                    self.put(" ").put(&name.ascii).put("'")
                }
                factor if factor.starts_with_digit() => self.put(" * ").operand(factor, Binding::Marked),
                factor => self.put(" ").operand(factor, Binding::Marked),
            };
        }
        self
    }

    fn quotient(&mut self, numerator: &Formula, denominator: &Formula) -> &mut Self {
        self.operand(numerator, Binding::Product);
        // `S^-1/2` is refused as ambiguous.
        let slash = if self.0.ends_with("^-1") && denominator.starts_with_digit() { " / " } else { "/" };
        self.put(slash).operand(denominator, Binding::Marked)
    }

    fn call(&mut self, function: &str, over: &[Formula], arguments: &[Formula]) -> &mut Self {
        self.put(function);
        if !over.is_empty() {
            self.put("_{").list(over).put("}");
        }
        let (open, close) = brackets_of(function);
        self.put(open).list(arguments).put(close)
    }

    fn list(&mut self, items: &[Formula]) -> &mut Self {
        for (at, item) in items.iter().enumerate() {
            self.put(if at > 0 { ", " } else { "" }).formula(item);
        }
        self
    }
}
