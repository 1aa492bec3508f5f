//! Draws a few features, and writes an expression in which they stand beside and under each other.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::feature::Feature::{self, *};
use super::feature::{OF_EXPRESSIONS, features};
use super::formula::mentions;
use super::generate::{Problem, Writer};
use super::sequence::Sequence;
use super::symbol::{Kind, Size};

/// With more, the letters that name symbols would reach those of indices.
const MOST_SYMBOLS: usize = 20;

/// True inequalities, the lesser side first. `$` and `%` have one shape, and `#` is the number of their columns.
const BOUNDS: &[[&str; 2]] = &[
    ["0", "E[norm($)^2]"],
    ["norm(E[$])^2", "E[norm($)^2]"],
    ["2 Re(tr(E[$' %]))", "E[norm($)^2 + norm(%)^2]"],
    ["abs(tr(E[$' %]))^2", "E[norm($)^2] E[norm(%)^2]"],
    ["E[$] E[$]'", "E[$ $']"],
    ["E[$ %' + % $']", "E[$ $' + % %']"],
    ["E[$ $']", "E[norm($)^2] I"],
    ["inv(I + E[$ $'])", "I"],
    ["0", "inv([[I + E[$] E[$]', E[$]], [E[$]', I]])"],
    ["tr(inv(I + E[$] E[$]')) + (#)/2", "tr(inv([[I + E[$] E[$]', E[$]], [E[$]', 2 I]]))"],
];

/// What is asked of the expression.
pub enum Question {
    Value,
    /// That it is at most this.
    Bound(String),
    /// How it grows with `T`.
    Order,
}

pub fn problem(seed: u64) -> (Problem, Question) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut drawn = OF_EXPRESSIONS.to_vec();
    drawn.shuffle(&mut rng);
    drawn.truncate([2, 2, 2, 3, 3, 4][rng.random_range(0..6)]);
    if rng.random_bool(0.3) {
        drawn[0] = if rng.random() { Inequality } else { Rate };
    }
    let has_all = |(problem, _): &(Problem, Question)| {
        let found = features(problem, &problem.expression);
        problem.symbols.len() <= MOST_SYMBOLS
            && drawn.iter().all(|feature| found.contains(feature) || !OF_EXPRESSIONS.contains(feature))
    };
    std::iter::repeat_with(|| draft(&drawn, rng.random())).find(has_all).expect("there is no end")
}

fn draft(drawn: &[Feature], seed: u64) -> (Problem, Question) {
    let has = |feature| drawn.contains(&feature);
    let sizes: &[&[Size]] = match (has(Blocks), has(Kronecker)) {
        (true, true) => &[&["n", "2", "2 n"]],
        (true, false) => &[&["n", "n + 1"], &["n", "n + 1"], &["2"], &["n", "2 n"], &["n", "N", "n + N"]],
        (false, true) => &[&["n", "n^2"], &["n", "2", "2 n"], &["n", "N", "n N"]],
        (false, false) => &[&["n"], &["n"], &["n", "N"], &["n", "2"]],
    };
    let sizes = sizes.iter().copied().filter(|sizes| !has(Steps) || !sizes.contains(&"N")).collect_vec();
    let is_structured = [Entries, Blocks, Kronecker, Laws].into_iter().any(has);
    let mut writer = Writer::new(seed, &sizes, is_structured, has(Complex));
    writer.pending = drawn.iter().copied().filter(|feature| (Steps..=Conditional).contains(feature)).collect();
    (writer.has_steps, writer.has_rate) = (has(Steps), has(Rate));
    let (rows, cols) = if writer.chance(0.5) { ("1", "1") } else { (writer.size(), writer.size()) };
    let leaves = writer.rng.random_range(2..=4);
    let (expression, question) = if has(Inequality) {
        let (bound, first) = (writer.pick(BOUNDS), writer.expression(rows, cols, leaves / 2));
        let second = if bound[0].contains('%') { writer.expression(rows, cols, 1) } else { String::new() };
        let [lesser, greater] = bound.map(|side| side.replace('$', &first).replace('%', &second).replace('#', cols));
        (lesser, Question::Bound(greater))
    } else if has(Rate) {
        let measure =
            writer.pick(&["Re(E[$])", "norm(E[$])^2", "E[norm($)^2]"][usize::from(rows != "1" || cols != "1")..]);
        (measure.replace('$', &writer.expression(rows, cols, leaves.min(3))), Question::Order)
    } else {
        let body = writer.expression(rows, cols, leaves);
        (if writer.chance(0.6) { format!("E[{body}]") } else { body }, Question::Value)
    };
    (writer.into_problem(expression, rows, cols), question)
}

impl Writer {
    /// Nothing if an ordinary form should stand here. What stands under a form may take up the next pending feature.
    pub fn mixed_form(&mut self, rows: Size, cols: Size, leaves: usize) -> Option<String> {
        let text = if self.has_rate && self.chance(0.25) {
            let factor = self.pick(&["T", "T", "(1/T)", "(1 - 1/T)", "(T/(T + n))", "(T + n - 2)"]);
            format!("{factor} {}", self.expression(rows, cols, leaves))
        } else if self.pending.is_empty() || self.chance(if leaves > 1 { 0.5 } else { 0.25 }) {
            return None;
        } else {
            match self.pending.pop()? {
                Steps => self.stepped(rows, cols, leaves),
                Derivative => self.derivative(rows, cols, leaves),
                Optimum => self.optimum(rows, cols),
                Determinant => self.determinant(rows, cols, leaves),
                _ => self.conditional(rows, cols, leaves),
            }
        };
        Some(format!("({text})"))
    }

    /// A scalar, and a factor of the shape that is wanted.
    fn shaped(&mut self, scalar: String, rows: Size, cols: Size) -> String {
        if (rows, cols) == ("1", "1") { scalar } else { format!("{scalar} {}", self.expression(rows, cols, 1)) }
    }

    /// With the index `s` over the steps, and no other.
    fn at_step(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let outer = std::mem::replace(&mut self.indices, vec![("s", "N")]);
        let text = self.expression(rows, cols, leaves);
        self.indices = outer;
        text
    }

    fn stepped(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let fixed_square = |writer: &mut Self| writer.without_randomness(|writer| writer.expression(rows, rows, 1));
        match self.rng.random_range(0..10) {
            0 => return format!("{}^N {}", fixed_square(self), self.expression(rows, cols, leaves - leaves.min(1))),
            1 if self.indices.is_empty() => {
                let (base, term) = (fixed_square(self), self.at_step(rows, cols, 1));
                return format!("sum(s in 1..N, {base}^s {term})");
            }
            2 if self.indices.is_empty() && rows == cols => {
                return format!("prod(s in 1..N, I + {})", self.at_step(rows, cols, 1));
            }
            _ => {}
        }
        let outer = std::mem::take(&mut self.indices);
        self.is_in_recursion = true;
        let start = self.expression(rows, cols, 1);
        self.indices = outer;
        let step = match self.rng.random_range(0..6) {
            0 => format!("L_{{s-1}} {}", self.at_step(cols, cols, 1)),
            1 | 2 => format!("{} L_{{s-1}}", self.at_step("1", "1", 1)),
            3 => format!("L_{{s-1}} - {0} {0}' L_{{s-1}}", self.at_step(rows, "1", 1)),
            4 => "(1/2) L_{s-1}".into(),
            _ => format!("{} L_{{s-1}}", self.at_step(rows, rows, 1)),
        };
        let update = if self.chance(0.6) { format!("{step} + {}", self.at_step(rows, cols, 1)) } else { step };
        self.is_in_recursion = false;
        self.sequences.push(Sequence::new("L", vec![start], 0, update));
        self.pick(&["L_N", "L_N", "L_N", "L_{N-1}", "L_2", "sum(t in 1..N, L_t)"]).into()
    }

    /// A new real symbol, which later leaves may take up.
    fn variable(&mut self, rows: Size, cols: Size) -> String {
        let kind = match rows == cols && rows != "1" {
            true => self.pick(&[Kind::General, Kind::General, Kind::Symmetric, Kind::Diagonal(Kind::General.into())]),
            false => Kind::General,
        };
        let at = self.declare(rows, cols, kind.clone(), None);
        let symbol = &mut self.symbols[at];
        (symbol.kind, symbol.is_complex) = (kind, false);
        symbol.name.clone()
    }

    fn derivative(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        if rows == "1" && cols != "1" {
            return format!("{}'", self.derivative(cols, rows, leaves));
        } else if self.chance(0.25) {
            let (name, body) = (self.variable("1", "1"), self.expression(rows, cols, leaves));
            let body = if mentions(&body, &name) { body } else { format!("{name}^2 {body}") };
            return format!("diff({body}, {name})");
        }
        let (name, inner) = (self.variable(rows, cols), self.size());
        let body = match self.rng.random_range(0..5) {
            0 => format!("tr({} {name})", self.expression(cols, rows, leaves)),
            1 => format!("tr({name}' {} {name})", self.expression(rows, rows, leaves)),
            2 => format!("norm({} {name} - {})^2", self.expression(inner, rows, 1), self.expression(inner, cols, 1)),
            3 => format!("E[norm({name} {})^2]", self.expression(cols, inner, 1)),
            _ => self.expression("1", "1", leaves.max(2)),
        };
        format!("diff({body}, {name})")
    }

    /// The variable is declared last, so that the loss is quadratic in it and the equation linear.
    fn optimum(&mut self, rows: Size, cols: Size) -> String {
        let is_equation = self.chance(0.3);
        let inner = if is_equation { rows } else { self.size() };
        let is_least_value = !is_equation && (rows, cols) == ("1", "1") && self.chance(0.5);
        let rows = if is_least_value { self.size() } else { rows };
        let (factor, target) = (self.expression(inner, rows, 1), self.expression(inner, cols, 1));
        let name = self.variable(rows, cols);
        if is_equation {
            let unknown = self.symbols.last_mut().expect("just declared");
            (unknown.kind, unknown.is_complex) = (Kind::General, self.is_complex);
            return format!("solve({name} + E[{factor} {name}] = E[{target}], {name})");
        }
        let penalty = if self.chance(0.7) { format!(" + norm({name})^2") } else { String::new() };
        let function = if is_least_value { "min" } else { "argmin" };
        format!("{function}(E[norm({factor} {name} - {target})^2]{penalty}, {name})")
    }

    fn determinant(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let (size, inner) = (self.side(), self.size());
        let matrix = match self.rng.random_range(0..4) {
            0 => format!("I + {} {}", self.expression(size, "1", 1), self.expression("1", size, 1)),
            1 => format!("I + E[{0} {0}']", self.expression(size, inner, 1)),
            2 => format!("I + E[{}]", self.expression(size, size, leaves)),
            _ => self.without_randomness(|writer| writer.expression(size, size, leaves)),
        };
        self.shaped(format!("det({matrix})"), rows, cols)
    }

    fn conditional(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let is_variance = rows == cols && self.chance(0.25);
        let (function, cols, leaves) = if is_variance { ("Var", "1", leaves / 2) } else { ("E", cols, leaves) };
        if self.chance(0.5) {
            let body = self.expression(rows, cols, leaves.max(2));
            let is_random = |law: &str| self.symbols.iter().any(|own| own.is_random() && mentions(law, &own.name));
            let roots = self.symbols.iter().positions(|own| {
                own.law().is_some_and(|law| !is_random(&law)) && own.kind != Kind::Frame && mentions(&body, &own.name)
            });
            let roots = roots.collect_vec();
            if roots.is_empty() {
                return format!("{function}[{body}]");
            }
            let at = self.pick(&roots);
            let given = if self.chance(0.7) { self.symbols[at].name.clone() } else { self.plain_mention(at) };
            return format!("{function}[{body} | {given}]");
        }
        let (size, seen) = (self.size(), self.size());
        let [signal, noise] = [size, seen].map(|size| {
            let mean = if self.chance(0.3) { self.fixed(size, "1", Kind::General) } else { "0".into() };
            let kind = Kind::Normal([mean, self.regular_covariance(size), "I".into()]);
            let at = self.declare(size, "1", kind, None);
            self.symbols[at].name.clone()
        });
        let given = match seen == size && self.chance(0.5) {
            true => signal.clone(),
            false => format!("({}) {signal}", self.without_randomness(|writer| writer.expression(seen, size, 1))),
        };
        let body = match self.chance(0.7) {
            true => format!("{} {signal} {}", self.expression(rows, size, 1), self.leaf("1", cols)),
            false => format!("norm({signal})^2 {}", self.expression(rows, cols, leaves.min(2))),
        };
        format!("{function}[{body} | {given} + {noise}]")
    }
}
