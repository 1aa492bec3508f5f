//! Writes a random expression with `N` steps: a recursion, a sum or a product, or a moment of order `N`.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::formula::mentions;
use super::generate::{NUDGE, Problem};
use super::sequence::Sequence;
use super::symbol::{Kind, Marginal, Size, Symbol};

/// In these templates `$` is the sequence itself, `@` the index of a member and `#` a coefficient.
const SCALAR_STEPS: &[&str] =
    &["# $", "# $", "z_@ $", "(# + z_@) $", "$ - h z_@^2 $", "g $", "(b' x_@) $", "# $ + # z_@ $", "$"];
const VECTOR_STEPS: &[&str] = &[
    "# $",
    "A $",
    "(I - h S) $",
    "$ - h x_@ x_@' $",
    "$ - # x_@ (x_@' $ - z_@)",
    "$ - h y y' $",
    "W_@ $",
    "$ + # W_@ $",
    "z_@ B $",
    "$ - h (b' $) c",
    "$ - h E[y y'] $",
    "$",
];
const MATRIX_STEPS: &[&str] =
    &["# $", "A $", "A $ A'", "$ B", "W_@ $", "W_@ $ W_@'", "$ - h x_@ x_@' $", "# $ + tr($) S", "# $'", "$"];
const SCALAR_INPUTS: &[&str] = &["#", "z_@", "# z_@", "z_@^2", "g", "x_@' x_@", "z_1", "s", "a^s"];
const VECTOR_INPUTS: &[&str] = &["c", "x_@", "# x_@", "z_@ c", "z_@ x_@", "y", "x_1", "A x_@"];
const MATRIX_INPUTS: &[&str] = &["S", "x_@ x_@'", "W_@", "# A", "z_@ B"];
const COEFFICIENTS: &[&str] = &["a", "a", "h", "(1 - h)", "2", "(1/2)", "(-1)", "(2/3)", "n", "(a h)"];
const VARYING: &[&str] = &["(1/(s + 1))", "(s + 1)", "m_@", "((s + 1)/(s + 2))", "h^s"];

/// Here `$` is a term, and `%` another.
const OF_SCALARS: &[&str] =
    &["E[$]", "E[$^2]", "Var[$]", "E[$ %]", "Cov[$, %]", "E[$ z_N]", "E[$^3]", "E[$]^2", "E_{z}[$]", "$"];
const OF_VECTORS: &[&str] =
    &["E[b' $]", "E[$' $]", "E[$' B %]", "Var[c' $]", "E[(b' $)^2]", "tr(A Var[$])", "E[x_N' $]", "E[$]' E[%]", "b' $"];
const OF_MATRICES: &[&str] = &["E[tr($)]", "E[tr($ %')]", "E[b' $ c]", "Var[tr(A $)]", "E[tr($ $)]", "tr(A $)"];

/// Here `@` is the index, and `%` a count.
const TERMS: &[&str] = &[
    "@",
    "@^2",
    "#^@",
    "#^(N - @)",
    "#^(2 @ + 1)",
    "(# + @)",
    "binom(N, @)",
    "binom(@ + 2, 2)",
    "@!",
    "(1/(@ + 1))",
    "(1/((@ + 1) (@ + 2)))",
    "(b' A^@ c)",
    "tr(A^@ B A^(N - @))",
    "E[g^@]",
    "#",
];
const FACTORS: &[&str] = &[
    "#^(%)",
    "#^(%)",
    "(%)!",
    "(1/(%)!)",
    "(2 N - 1)!!",
    "(2 N)!!",
    "binom(%, %)",
    "binom(%, 2)",
    "binom(n, %)",
    "tr(A^(%))",
    "(b' (I - h S)^(%) c)",
    "tr((A B)^(%))",
    "tr(S^(N - 2))",
    "(b' (b c')^(%) b)",
    "(%)",
];
const COUNTS: &[&str] = &["N", "N", "N + 1", "N - 1", "2 N", "2 N + 1", "N + 2", "N + n"];
const MOMENTS: &[&str] = &[
    "E[g^(%)]",
    "E[(# g)^(%)]",
    "E[(y' y)^N]",
    "E[(b' y)^(%)]",
    "E[(b' y)^(2 N)]",
    "E[(y' y)^(N - 1) (b' y)^2]",
    "Var[g^N]",
    "E[g^N (g + #)^2]",
    "E[prod(j in 1..N, # + z_j)^2]",
    "E[tr(A prod(j in 1..N, I + # W_j))]",
    "E[norm(prod(j in 1..N, W_j) b)^2]",
    "(b' prod(j in 1..N, A + j B) c)",
    "Var[sum(j in 1..N, #^j z_j)]",
    "E[sum(j in 1..N, j z_j) sum(j in 1..N - 1, z_{j+1})]",
    "E[sum(j in 1..N, sum(k in 1..j, z_j z_k))]",
];

pub fn problem(seed: u64) -> Problem {
    let mut writer = Writer { rng: Xoshiro256PlusPlus::seed_from_u64(seed), sequences: Vec::new() };
    let (expression, rows, cols) = match writer.rng.random_range(0..10) {
        0..=5 => writer.of_recursion(),
        6..=8 => (writer.closed(), "1", "1"),
        _ => (writer.filled(MOMENTS), "1", "1"),
    };
    let text = format!("{expression} {}", writer.sequences.iter().map(|sequence| &sequence.declaration).join(" "));
    let all = writer.symbols();
    let laws = all.iter().filter(|symbol| mentions(&text, &symbol.name)).filter_map(Symbol::law).join(" ");
    let used = all.into_iter().filter(|symbol| mentions(&text, &symbol.name) || mentions(&laws, &symbol.name));
    let symbols = used.chain([Symbol::single(NUDGE, rows, cols, Kind::General)]).collect();
    Problem {
        symbols,
        sequences: writer.sequences,
        expression,
        fixed: Vec::new(),
        range: None,
        has_steps: true,
        has_calculus: false,
    }
}

struct Writer {
    rng: Xoshiro256PlusPlus,
    sequences: Vec<Sequence>,
}

impl Writer {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).expect("there is a choice").clone()
    }

    fn symbols(&mut self) -> Vec<Symbol> {
        let normal = |mean: &str, covariance: &str| Kind::Normal([mean.into(), covariance.into(), "I".into()]);
        let independent = |marginal, arguments: &[&str]| {
            Kind::Independent(marginal, arguments.iter().map(|&argument| argument.into()).collect())
        };
        let (white, signs) = (normal("0", "I"), independent(Marginal::Rademacher, &[]));
        let scalars = [
            white.clone(),
            white.clone(),
            normal("a", "2"),
            signs.clone(),
            Kind::Noise(vec!["2".into()]),
            independent(Marginal::Bernoulli, &["1/3"]),
            independent(Marginal::Uniform, &["0", "2"]),
            independent(Marginal::Exponential, &["2"]),
            independent(Marginal::Poisson, &["1"]),
            independent(Marginal::ChiSquared, &["3"]),
        ];
        let vectors = [white.clone(), white.clone(), normal("0", "S"), normal("c", "I"), Kind::Sphere, signs.clone()];
        let matrices = [white.clone(), white, Kind::Goe, Kind::Haar, Kind::Wishart("2", "I".into()), signs];
        let family = |symbol| Symbol { members: Some("N"), ..symbol };
        let mut symbols = vec![
            Symbol::single("a", "1", "1", Kind::General),
            Symbol::single("h", "1", "1", Kind::General),
            Symbol::single("b", "n", "1", Kind::General),
            Symbol::single("c", "n", "1", Kind::General),
            Symbol::single("A", "n", "n", Kind::General),
            Symbol::single("B", "n", "n", Kind::Symmetric),
            Symbol::single("S", "n", "n", Kind::Positive),
            family(Symbol::single("m", "1", "1", Kind::General)),
            Symbol::single("g", "1", "1", self.pick(&scalars)),
            Symbol::single("y", "n", "1", self.pick(&vectors)),
            family(Symbol::single("z", "1", "1", self.pick(&scalars))),
            family(Symbol::single("x", "n", "1", self.pick(&vectors))),
            family(Symbol::single("W", "n", "n", self.pick(&matrices))),
        ];
        if self.rng.random_bool(0.1) {
            let may_be_complex = |symbol: &&mut Symbol| {
                mentions("h b A x W", &symbol.name) && matches!(symbol.kind, Kind::General | Kind::Normal(_))
            };
            symbols.iter_mut().filter(may_be_complex).for_each(|symbol| symbol.is_complex = true);
        }
        symbols
    }

    /// Each mark gets a choice of its own.
    fn replaced(&mut self, text: &str, mark: char, choices: &[&str]) -> String {
        text.chars().map(|own| if own == mark { self.pick(choices).into() } else { own.to_string() }).collect()
    }

    fn filled(&mut self, templates: &[&str]) -> String {
        let template = self.pick(templates);
        let text = self.replaced(template, '#', COEFFICIENTS);
        self.replaced(&text, '%', COUNTS)
    }

    /// Powers, factorials, sums and products, with nothing defined step by step.
    fn closed(&mut self) -> String {
        let product = |writer: &mut Self| {
            let factor = |_| if writer.rng.random_bool(0.4) { writer.fold("j", "N") } else { writer.filled(FACTORS) };
            (0..2).map(factor).collect_vec()[..writer.rng.random_range(1..=2)].join(" ")
        };
        (0..self.rng.random_range(1..=2)).map(|_| product(self)).join(" - ")
    }

    fn fold(&mut self, index: &str, end: &str) -> String {
        let (first, beyond) = (self.pick(&[0, 0, 1, 1, 2]), self.pick(&["", "", " - 1"]));
        let mut body = (0..self.rng.random_range(1..=2)).map(|_| self.filled(TERMS).replace('@', index)).join(" ");
        if index == "j" && self.rng.random_bool(0.15) {
            body = format!("{body} {}", self.fold("k", index));
        }
        format!("{}({index} in {first}..{end}{beyond}, {body})", self.pick(&["sum", "sum", "prod"]))
    }

    fn of_recursion(&mut self) -> (String, Size, Size) {
        let (steps, inputs, starts, uses, rows, cols): (_, _, &[&str], _, _, _) = match self.rng.random_range(0..5) {
            0 | 1 => (SCALAR_STEPS, SCALAR_INPUTS, &["1", "a", "0", "g", "2"], OF_SCALARS, "1", "1"),
            2 | 3 => (VECTOR_STEPS, VECTOR_INPUTS, &["b", "b", "c", "y"], OF_VECTORS, "n", "1"),
            _ => (MATRIX_STEPS, MATRIX_INPUTS, &["A", "S", "b b'"], OF_MATRICES, "n", "n"),
        };
        // The step is written as that to term `s + shift`.
        let shift = self.pick(&[1, 1, 0]);
        let at = |back: i128| format!("{{s{:+}}}", shift - back).replace("+0", "");
        let names = self.pick(&[&["w"][..], &["w"], &["w"], &["v", "w"]]);
        for &name in names {
            let depth = if names.len() == 1 && self.rng.random_bool(0.25) { 2 } else { 1 };
            let mut terms = vec![self.pick(steps).replace('$', &format!("{name}_{}", at(1)))];
            match name {
                _ if depth == 2 => terms.push(format!("# w_{}", at(2))),
                "w" if names.len() == 2 => terms.push(format!("# v_{}", at(self.pick(&[0, 1])))),
                "v" if self.rng.random() => terms.push(format!("# w_{}", at(1))),
                _ => {}
            }
            let has_input = self.rng.random_bool(0.7);
            if has_input {
                terms.push(self.pick(inputs).into());
            }
            let coefficients = if self.rng.random_bool(0.15) { VARYING } else { COEFFICIENTS };
            let update = self.replaced(&terms.join(" + "), '#', coefficients);
            // With two starts, the member before the fresh one exists too, and two steps then share it.
            let members = (0..depth).map(at).collect_vec();
            let update = self.replaced(&update, '@', &members.iter().map(String::as_str).collect_vec());
            // Only an input gives a start of 0 its shape.
            let starts = starts.iter().filter(|&&start| has_input || start != "0").collect_vec();
            let starts = (0..depth).map(|_| self.pick(&starts).to_string()).collect();
            self.sequences.push(Sequence::new(name, starts, shift, update));
        }
        let terms =
            ["w_N", "w_N", "w_N", "w_N", "w_N", "w_{N-1}", "w_3", "sum(j in 1..N, w_j)", "sum(j in 0..N - 1, w_j)"];
        let (term, other) = (self.pick(&terms), format!("{}_{}", names[0], self.pick(&["N", "{N-1}", "1"])));
        match self.rng.random_range(0..10) {
            0 => (format!("E[{term}]"), rows, cols),
            1 => (format!("E[{term} {term}']"), rows, rows),
            _ => {
                let text = self.pick(uses).replace('$', term).replace('%', &other);
                // A mean over a family needs that family.
                (if text.contains("E_{z}") { text.replace("[", "[z_1 + ") } else { text }, "1", "1")
            }
        }
    }
}
