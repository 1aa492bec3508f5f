//! Formulas as LaTeX, with the places at which a line may break.

use itertools::Itertools;

use super::formula::{Binding, brackets_of, has_count, joined};
use super::{Formula, Name};
use crate::builtins::Function;

const RELATIONS: [(&str, &str); 13] = [
    ("!=", "\\ne"),
    ("<=", "\\le"),
    (">=", "\\ge"),
    ("approx", "\\approx"),
    ("asymp", "\\asymp"),
    ("lesssim", "\\lesssim"),
    ("gtrsim", "\\gtrsim"),
    ("∼", "\\sim"),
    ("->", "\\to"),
    ("as", "\\text{ as }"),
    ("where", "\\text{ where }"),
    ("|", "\\mid"),
    ("~", "\\sim"),
];

impl Formula {
    /// One line of mathematics, which parses back to the same value.
    pub fn latex(&self) -> String {
        Latex::of(self, None).text
    }
}

/// A place for a line break, before a sign or a factor.
#[derive(Clone, Copy)]
pub(super) struct Break {
    pub byte: usize,
    /// The width of all that stands before it.
    pub width: usize,
    /// How many brackets are open.
    pub depth: usize,
    pub in_product: bool,
}

/// Widths are estimates, in halves of a digit's width.
#[derive(Default)]
pub(super) struct Latex {
    pub text: String,
    pub width: usize,
    pub breaks: Vec<Break>,
    depth: usize,
    /// Present where lines may break: what is wider is not put into braces, where it could not.
    widest: Option<usize>,
}

impl Latex {
    pub fn of(formula: &Formula, widest: Option<usize>) -> Self {
        let mut latex = Self { widest, ..Self::default() };
        latex.formula(formula);
        latex
    }

    fn put(&mut self, text: &str, width: usize) -> &mut Self {
        self.text.push_str(text);
        self.width += width;
        self
    }

    fn may_break(&mut self, in_product: bool) -> &mut Self {
        if self.widest.is_some() {
            self.breaks.push(Break { byte: self.text.len(), width: self.width, depth: self.depth, in_product });
        }
        self
    }

    fn fits(&self, part: &Latex) -> bool {
        self.widest.is_none_or(|widest| part.width <= widest)
    }

    /// Brackets of a fixed size, since `\left` and `\right` cannot span lines.
    fn bracketed(&mut self, (open, close): (&str, &str), parts: &[&Formula]) -> &mut Self {
        let tall = parts.iter().any(|part| is_tall(part));
        self.put(if tall { "\\Bigl" } else { "" }, usize::from(tall)).put(open, 2);
        self.depth += 1;
        for (at, part) in parts.iter().enumerate() {
            self.put(if at > 0 { ", " } else { "" }, 2 * usize::from(at > 0)).formula(part);
        }
        self.depth -= 1;
        self.put(if tall { "\\Bigr" } else { "" }, usize::from(tall)).put(close, 1)
    }

    fn operand(&mut self, formula: &Formula, least: Binding) -> &mut Self {
        // A sum sign reaches to the end of its product.
        let binding = match formula.core() {
            Formula::Unhidden(part) if matches!(**part, Formula::Fold { .. }) => Binding::Quotient,
            Formula::Sum { .. } | Formula::Fold { .. } => Binding::Quotient,
            _ => formula.binding(),
        };
        if binding < least { self.bracketed(("(", ")"), &[formula]) } else { self.formula(formula) }
    }

    fn formula(&mut self, formula: &Formula) -> &mut Self {
        match formula.core() {
            Formula::Integer(value) => {
                let digits = value.to_string();
                self.put(&digits, 2 * digits.len())
            }
            Formula::Name(name) | Formula::Abbreviation(name, _) => self.name(name),
            Formula::Member(family, index) => self.name(&family.member(index)),
            Formula::Identity => self.put("I", 2),
            Formula::SizedIdentity(size) => self.put("I", 2).subscripts(&[Some(size)]),
            Formula::Ones(size) => self.put("\\mathbf{1}", 2).subscripts(&[Some(size)]),
            Formula::Unit { at, .. } => self.put("e", 2).subscripts(&[Some(at)]),
            Formula::Delta(left, right) => self.put("\\delta", 2).subscripts(&[Some(left), Some(right)]),
            Formula::Entry(of, subscripts) => {
                let is_bare = of.takes_subscript() && !has_count(subscripts.iter().map(Option::as_ref));
                let base = if is_bare { self.formula(of) } else { self.bracketed(("(", ")"), &[of]) };
                base.subscripts(&subscripts.iter().map(Option::as_ref).collect::<Vec<_>>())
            }
            Formula::Hadamard(factors) => self.infix(factors, " \\odot "),
            Formula::Blocks(rows) => self.blocks(rows),
            Formula::Call(call) if call.function == "kron" => {
                self.put("(", 2).infix(&call.arguments, " \\otimes ").put(")", 1)
            }
            Formula::Ellipsis => self.put("\\cdots", 5),
            Formula::Count(part) => self.formula(part),
            Formula::Shared(part) => self.formula(part),
            Formula::Add(terms) => self.sum(terms),
            Formula::Negate(operand) => self.put("-", 3).operand(operand, Binding::Quotient),
            Formula::Product(factors) => self.product(factors),
            Formula::Divide(numerator, denominator) => self.fraction(numerator, denominator),
            Formula::Transpose(operand) | Formula::PlainTranspose(operand) => {
                self.base(operand, false).put("^{\\top}", 3)
            }
            Formula::Raised { base, exponent } => {
                let exponent = Latex::of(&exponent.as_exponent(), None);
                self.base(base, false).put("^{", 0).put(&exponent.text, exponent.width * 2 / 3).put("}", 0)
            }
            Formula::Factorial { of, stride } => self.base(of, false).put(&"!".repeat(*stride as usize), 2),
            Formula::Fold { is_product, index, first, last, body } => {
                self.put(if *is_product { "\\prod_{" } else { "\\sum_{" }, 6).index(index).put("=", 0);
                self.put(&first.latex(), 0).put("}^{", 0).put(&last.latex(), 0).put("} ", 1);
                // Without brackets, a later factor might stand after the product.
                let is_whole = *is_product && !matches!(body.core(), Formula::Divide(..));
                self.operand(body, if is_whole { Binding::Marked } else { Binding::Quotient })
            }
            Formula::Call(call) if call.function.eq_ignore_ascii_case("binom") => {
                let [all, chosen] = [0, 1].map(|at| Latex::of(&call.arguments[at], None));
                self.put("\\binom{", 3)
                    .put(&all.text, all.width.max(chosen.width))
                    .put("}{", 0)
                    .put(&chosen.text, 0)
                    .put("}", 3)
            }
            Formula::Adjoint(operand) => self.base(operand, false).put("^{\\mathsf{H}}", 3),
            Formula::ImaginaryUnit => self.put("\\mathrm{i}", 2),
            Formula::Unhidden(part) if **part == Formula::ImaginaryUnit => self.put("\\imath", 2),
            Formula::Unhidden(part) if let Formula::Call(call) = &**part => {
                self.call(call.function, &[], &call.arguments)
            }
            Formula::Unhidden(part) => self.formula(part),
            Formula::Call(call) if call.function.eq_ignore_ascii_case("abs") => {
                self.bracketed(("\\lvert ", "\\rvert"), &[&call.arguments[0]])
            }
            Formula::Call(call) if call.function.eq_ignore_ascii_case("norm") => {
                self.bracketed(("\\lVert ", "\\rVert"), &[&call.arguments[0]])
            }
            Formula::Power { base, halves } => self.power(base, *halves),
            Formula::Sqrt(operand) => self.root(operand),
            Formula::Trace(operand) => self.put("\\operatorname{tr}", 4).bracketed(("(", ")"), &[operand]),
            Formula::Norm(operand) => self.bracketed(("\\lVert ", "\\rVert"), &[operand]).put("_{F}", 2),
            Formula::Sum { index, count, conditions, body } => {
                self.put("\\sum_{", 6).index(index).put("=1", 0);
                for condition in conditions.iter() {
                    self.put(",\\, ", 0).put(&condition.latex(), 6);
                }
                self.put("}^{", 0).put(&count.latex(), 0).put("} ", 1);
                self.operand(body, Binding::Quotient)
            }
            Formula::Call(call) => self.call(call.function, &call.over, &call.arguments),
            Formula::Chain(first, links) => {
                self.formula(first);
                for (relation, side) in links {
                    let relation = RELATIONS.iter().find(|pair| pair.0 == *relation).map_or(*relation, |pair| pair.1);
                    self.may_break(false).put(" ", 0).put(relation, 5).put(" ", 0).formula(side);
                }
                self
            }
        }
    }

    /// What a mark stands on.
    fn base(&mut self, base: &Formula, is_whole_power: bool) -> &mut Self {
        match base.is_part_of_matrix() && !is_whole_power {
            true => self.bracketed(("(", ")"), &[base]),
            false => self.operand(base, Binding::Atom),
        }
    }

    fn subscripts(&mut self, subscripts: &[Option<&Formula>]) -> &mut Self {
        self.put("_{", 0).put(&joined(subscripts, Formula::latex), 2 * subscripts.len()).put("}", 0)
    }

    fn infix(&mut self, operands: &[Formula], sign: &str) -> &mut Self {
        for (at, operand) in operands.iter().enumerate() {
            self.put(if at > 0 { sign } else { "" }, 5 * usize::from(at > 0)).operand(operand, Binding::Marked);
        }
        self
    }

    /// No line breaks inside it.
    fn blocks(&mut self, rows: &[Vec<Formula>]) -> &mut Self {
        let rows: Vec<Vec<_>> =
            rows.iter().map(|row| row.iter().map(|block| Latex::of(block, None)).collect()).collect();
        let width = rows.iter().map(|row| row.iter().map(|block| block.width + 4).sum()).max().unwrap_or(0);
        let text = rows.iter().map(|row| row.iter().map(|block| &block.text).join(" & ")).join(" \\\\ ");
        self.put("\\begin{bmatrix} ", 0).put(&text, width).put(" \\end{bmatrix}", 0)
    }

    fn name(&mut self, name: &Name) -> &mut Self {
        let is_word = name.latex.contains("\\mathrm");
        let letters =
            if is_word { name.ascii.len() } else { 1 + name.ascii.bytes().filter(u8::is_ascii_digit).count() };
        self.put(&name.latex, 2 * letters + 1 + usize::from(name.ascii.starts_with(['N', 'M', 'W', 'X', 'm'])))
    }

    fn index(&mut self, index: &str) -> &mut Self {
        if index.starts_with(char::is_alphabetic) {
            self.put(&Name::new(index).latex, 2)
        } else {
            self.put(index, 2 * index.len())
        }
    }

    fn sum(&mut self, terms: &[Formula]) -> &mut Self {
        let Some((first, rest)) = terms.split_first() else { return self.put("0", 2) };
        self.operand(first, Binding::Signed);
        for term in rest {
            self.may_break(false);
            match term.core() {
                Formula::Negate(subtracted) => self.put(" - ", 5).operand(subtracted, Binding::Quotient),
                added => self.put(" + ", 5).operand(added, Binding::Quotient),
            };
        }
        self
    }

    fn product(&mut self, factors: &[Formula]) -> &mut Self {
        for (at, factor) in factors.iter().enumerate() {
            let is_word = |factor: &Formula| matches!(factor.core(), Formula::Name(name) | Formula::Abbreviation(name, _) if name.latex.starts_with("\\mathrm"));
            let is_fraction = matches!(factor.core(), Formula::Divide(..));
            let after_number = at > 0 && factors[at - 1].starts_with_digit();
            match at {
                0 => &mut *self,
                _ if factor.starts_with_digit() || (is_fraction && after_number) => {
                    self.may_break(false).put(" \\cdot ", 3)
                }
                _ if is_word(factor) || is_word(&factors[at - 1]) => self.may_break(true).put(" \\, ", 1),
                _ => self.may_break(true).put(" ", 0),
            };
            if is_fraction {
                self.formula(factor)
            } else {
                self.operand(factor, Binding::Marked)
            };
        }
        if factors.is_empty() { self.put("1", 2) } else { self }
    }

    fn fraction(&mut self, numerator: &Formula, denominator: &Formula) -> &mut Self {
        let (above, below) = (Latex::of(numerator, None), Latex::of(denominator, None));
        if !self.fits(&below) {
            return self
                .operand(numerator, Binding::Product)
                .may_break(false)
                .put(" / ", 2)
                .operand(denominator, Binding::Atom);
        }
        if !self.fits(&above) {
            // A fraction cannot be broken, so only the first factors stay above the line.
            let factors = if let Formula::Product(factors) = numerator.core() { factors } else { &[][..] };
            let mut width = 0;
            let short = factors.iter().take_while(|factor| {
                width += Latex::of(factor, None).width + 3;
                self.widest.is_some_and(|widest| 2 * width <= widest)
            });
            let (head, tail) = factors.split_at(short.count());
            self.fraction(&Formula::Product(head.to_vec()), denominator);
            let tail = if factors.is_empty() { numerator } else { &Formula::Product(tail.to_vec()) };
            let (is_number, sign) = if tail.starts_with_digit() { (true, " \\cdot ") } else { (false, " ") };
            return self.may_break(!is_number).put(sign, 0).operand(tail, Binding::Product);
        }
        self.put("\\frac{", 1)
            .put(&above.text, above.width.max(below.width))
            .put("}{", 0)
            .put(&below.text, 0)
            .put("}", 1)
    }

    fn power(&mut self, base: &Formula, halves: i64) -> &mut Self {
        let exponent = if halves % 2 == 0 { (halves / 2).to_string() } else { format!("{halves}/2") };
        self.base(base, halves >= 0 && halves % 2 == 0).put("^{", 0).put(&exponent, 2 * exponent.len()).put("}", 0)
    }

    fn root(&mut self, operand: &Formula) -> &mut Self {
        let inner = Latex::of(operand, None);
        if self.fits(&inner) {
            self.put("\\sqrt{", 4).put(&inner.text, inner.width).put("}", 0)
        } else {
            self.put("\\operatorname{sqrt}", 8).bracketed(("(", ")"), &[operand])
        }
    }

    fn call(&mut self, function: &str, over: &[Formula], arguments: &[Formula]) -> &mut Self {
        match function {
            "E" => self.put("\\mathbb{E}", 3),
            _ if Function::all().any(|known| known.row().escaped.strip_prefix('\\') == Some(function)) => {
                self.put("\\", 0).put(function, 2 * function.len())
            }
            "trbar" => self.put("\\overline{\\operatorname{tr}}", 4),
            "Gamma" => self.put("\\Gamma", 3),
            _ if function.starts_with('\\') => self.put(function, 3),
            _ => self.put("\\operatorname{", 0).put(function, 2 * function.len()).put("}", 0),
        };
        if !over.is_empty() {
            let names: Vec<_> = over.iter().map(Formula::latex).collect();
            self.put("_{", 0).put(&names.join(", "), 3 * names.len()).put("}", 0);
        }
        let brackets = brackets_of(function);
        self.bracketed(brackets, &arguments.iter().collect::<Vec<_>>())
    }
}

fn is_tall(formula: &Formula) -> bool {
    match formula {
        Formula::Divide(..) | Formula::Sum { .. } | Formula::Fold { .. } | Formula::Blocks(_) => true,
        Formula::Abbreviation(..) => false,
        Formula::Call(call) => call.function.eq_ignore_ascii_case("binom") || call.arguments.iter().any(is_tall),
        _ => formula.parts().into_iter().any(is_tall),
    }
}
