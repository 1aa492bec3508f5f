//! Writes a random well-shaped expression, and declares its symbols as it needs them.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::feature::Feature;
use super::sequence::Sequence;
use super::structure::SIZES;
use super::symbol::{Kind, Size, Symbol};

const NAMES: &str = "ABCDFGHJKMOPQRSUVWXYabcdfghopqrstuvwxyz";
/// The symbol that a closed form is nudged by.
pub const NUDGE: &str = "Z";

pub struct Problem {
    pub symbols: Vec<Symbol>,
    pub sequences: Vec<Sequence>,
    pub expression: String,
    /// The names and values of its `where`.
    pub fixed: Vec<(String, String)>,
    /// Its `if`.
    pub range: Option<&'static str>,
    /// Whether `N` counts steps.
    pub has_steps: bool,
    /// Whether it may have functions that need values with a sign, and of which not every claim is decided.
    pub has_calculus: bool,
}

pub fn problem(seed: u64, is_structured: bool, is_complex: bool) -> Problem {
    let sizes: [&[Size]; 8] =
        [&["n"], &["n", "N"], &["n", "N"], &["n", "N"], &["n", "2"], &["2"], &["2", "3"], &["n", "n + 1"]];
    let mut writer = Writer::new(seed, if is_structured { &SIZES } else { &sizes }, is_structured, is_complex);
    let (rows, cols) = if writer.chance(0.5) { ("1", "1") } else { (writer.size(), writer.size()) };
    writer.inverts = writer.chance(0.12);
    let expression = writer.whole(rows, cols);
    writer.into_problem(expression, rows, cols)
}

pub(super) struct Writer {
    pub rng: Xoshiro256PlusPlus,
    sizes: &'static [Size],
    pub symbols: Vec<Symbol>,
    /// Of the enclosing sums, each with its count.
    pub indices: Vec<(&'static str, Size)>,
    /// The chance that a leaf is random.
    pub randomness: f64,
    /// Whether random matrices are inverted, which leaves the check to sampling.
    inverts: bool,
    /// Whether it writes entries, blocks and laws that are not built on the normal one.
    pub is_structured: bool,
    /// Whether most symbols are complex.
    pub is_complex: bool,
    /// The features whose forms are still to be written.
    pub pending: Vec<Feature>,
    pub sequences: Vec<Sequence>,
    /// Whether `N` counts steps.
    pub has_steps: bool,
    /// There no index may be free.
    pub is_in_recursion: bool,
    /// Whether factors in `T` are strewn in.
    pub has_rate: bool,
}

impl Writer {
    /// With one of these sets of sizes.
    pub fn new(seed: u64, sizes: &[&'static [Size]], is_structured: bool, is_complex: bool) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            sizes: sizes.choose(&mut rng).expect("not empty"),
            rng,
            symbols: Vec::new(),
            indices: Vec::new(),
            randomness: 0.6,
            inverts: false,
            is_structured,
            is_complex,
            pending: Vec::new(),
            sequences: Vec::new(),
            has_steps: false,
            is_in_recursion: false,
            has_rate: false,
        }
    }

    pub fn into_problem(mut self, expression: String, rows: Size, cols: Size) -> Problem {
        let (fixed, range) = self.clauses();
        let Self { mut symbols, sequences, is_complex, has_steps, .. } = self;
        symbols.push(Symbol { is_complex, ..Symbol::single(NUDGE, rows, cols, Kind::General) });
        Problem { symbols, sequences, expression, fixed, range, has_steps, has_calculus: false }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).expect("there is a choice").clone()
    }

    pub fn side(&mut self) -> Size {
        self.pick(self.sizes)
    }

    pub fn size(&mut self) -> Size {
        if self.chance(0.25) { "1" } else { self.side() }
    }

    pub fn declare(&mut self, rows: Size, cols: Size, kind: Kind, members: Option<Size>) -> usize {
        let round = "a".repeat(self.symbols.len() / NAMES.len());
        let name = format!("{}{round}", &NAMES[self.symbols.len() % NAMES.len()..][..1]);
        let (kind, is_complex) = self.in_any_field(kind, (rows, cols) == ("1", "1"));
        self.symbols.push(Symbol { name, rows, cols, kind, is_complex, members, follows: None });
        self.symbols.len() - 1
    }

    /// Most expressions are one mean. The others may leave something random outside.
    fn whole(&mut self, rows: Size, cols: Size) -> String {
        let leaves = self.rng.random_range(2..=7);
        let (scalar, square) = ((rows, cols) == ("1", "1"), rows == cols);
        match self.rng.random_range(0..20) {
            0..=8 => format!("E[{}]", self.expression(rows, cols, leaves)),
            9 | 10 => self.average(rows, cols, leaves),
            11 => {
                let variable = self.real_scalar();
                let (first, second) = (self.expression(rows, cols, 2), self.expression(rows, cols, 2));
                format!("diff(E[{variable}^2 {first} + {variable} {second}], {variable})")
            }
            12 if scalar => {
                let (size, variable) = (self.size(), self.real_scalar());
                let (first, second) = (self.expression(size, "1", 2), self.expression(size, "1", 2));
                format!("argmin(E[norm({first} - {variable} {second})^2], {variable})")
            }
            12 | 13 => {
                let body = format!("T E[{}] + E[{}]", self.expression(rows, cols, 3), self.expression(rows, cols, 2));
                if self.chance(0.5) { format!("limit(({body})/(2 T + n), T)") } else { format!("series({body}, T, 1)") }
            }
            14 if square => format!("E[{}^2]", self.expression(rows, cols, 3)),
            14 | 15 => self.without_randomness(|writer| writer.expression(rows, cols, leaves)),
            _ => self.expression(rows, cols, leaves),
        }
    }

    pub fn without_randomness(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let before = std::mem::replace(&mut self.randomness, 0.0);
        let text = write(self);
        self.randomness = before;
        text
    }

    /// One factor, with about this many leaves.
    pub fn expression(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        if let Some(text) = self.mixed_form(rows, cols, leaves) {
            return text;
        } else if self.is_complex
            && let Some(text) = self.complex_form(rows, cols, leaves)
        {
            return text;
        } else if self.is_structured
            && let Some(text) = self.structure(rows, cols, leaves)
        {
            return text;
        } else if leaves <= 1 {
            let inverted = self.inverts && self.randomness > 0.0 && self.chance(0.4);
            return if inverted { self.random_inverse(rows, cols) } else { self.leaf(rows, cols) };
        }
        let (scalar, square) = ((rows, cols) == ("1", "1"), rows == cols);
        let (share, inner) = (self.rng.random_range(1..leaves), self.size());
        let text = match self.rng.random_range(0..26) {
            0..=2 => {
                let sign = self.pick(&["+", "-", "+ 2", "- (1/3)"]);
                format!("{} {sign} {}", self.expression(rows, cols, share), self.expression(rows, cols, leaves - share))
            }
            3 => format!("{}'", self.expression(cols, rows, leaves)),
            4 => format!("{} {}", self.expression("1", "1", share), self.expression(rows, cols, leaves - share)),
            5 | 6 if self.randomness > 0.0 => self.average(rows, cols, leaves),
            7 | 8 if self.randomness > 0.0 && self.indices.len() < 2 => self.sum(rows, cols, leaves),
            9 => format!("{}/{}", self.expression(rows, cols, leaves - 1), self.divisor()),
            10 if square => self.without_randomness(|writer| writer.fixed_inverse(rows, leaves.min(3) - 1)),
            10 => format!("pinv({})", self.without_randomness(|writer| writer.leaf(cols, rows))),
            11 if square => format!("{}^{}", self.expression(rows, cols, leaves / 2), 2 + usize::from(leaves == 3)),
            12 | 13 if square => format!("{0} {0}'", self.expression(rows, inner, leaves / 2)),
            14 if square && leaves > 2 => {
                let outer = self.expression(rows, inner, (leaves - 1) / 2);
                format!("{outer} {} {outer}'", self.expression(inner, inner, 1))
            }
            15..=19 if scalar => format!("tr({})", self.expression(inner, inner, leaves)),
            20 if scalar => {
                let other = self.size();
                format!("norm({})^2", self.expression(inner, other, leaves / 2))
            }
            _ => format!("{} {}", self.expression(rows, inner, share), self.expression(inner, cols, leaves - share)),
        };
        format!("({text})")
    }

    fn divisor(&mut self) -> String {
        match self.rng.random_range(0..3) {
            0 => self.pick(&["n", "(n - 1)", "(N + 2)", "(N - n)", "(n N - 2)", "3"]).into(),
            _ => self.without_randomness(|writer| writer.expression("1", "1", 2)),
        }
    }

    fn fixed_inverse(&mut self, size: Size, leaves: usize) -> String {
        let inner = self.size();
        match self.rng.random_range(0..4) {
            0 => format!("{}^-1", self.expression(size, size, leaves)),
            1 => format!("inv({0} {0}' + {1} I)", self.leaf(size, inner), self.fixed_scalar(Kind::Positive)),
            2 => format!("inv({} + {} {})", self.leaf(size, size), self.leaf(size, "1"), self.leaf("1", size)),
            _ => format!("{}^({}1/2)", self.fixed(size, size, Kind::Positive), self.pick(&["", "-"])),
        }
    }

    /// The inverses whose means can be rational: those of a Gaussian's Gram matrix, and of a Wishart matrix.
    fn random_inverse(&mut self, rows: Size, cols: Size) -> String {
        let other = if rows != cols {
            cols
        } else if rows == "N" {
            "n"
        } else {
            "N"
        };
        if rows == cols && self.chance(0.3) {
            return format!("inv({})", self.central_wishart(rows, other));
        }
        let gaussian = self.central_gaussian(rows, other);
        match self.rng.random_range(0..3) {
            _ if rows != cols => format!("pinv({gaussian}')"),
            0 => format!("({gaussian} pinv({gaussian}))"),
            _ => format!("inv({gaussian} {gaussian}')"),
        }
    }

    fn sum(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let (index, count) = (["i", "j"][self.indices.len()], self.family_size());
        self.indices.push((index, count));
        let body = self.expression(rows, cols, leaves);
        self.indices.pop();
        format!("sum({index} in 1..{count}, {body})")
    }

    fn average(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let (inner, half) = (if self.chance(0.7) { "1" } else { self.side() }, leaves / 2);
        let (function, arguments) = match self.rng.random_range(0..8) {
            0 if rows == cols => ("Var", self.expression(rows, inner, half)),
            1 => ("Cov", format!("{}, {}", self.expression(rows, inner, half), self.expression(cols, inner, half))),
            2 if (rows, cols) == ("1", "1") => {
                let (order, body) = (self.rng.random_range(2..=4), self.expression(rows, cols, half.min(2)));
                ("cumulant", format!("{order}, {}", self.made_real("Re", body)))
            }
            _ => ("E", self.expression(rows, cols, leaves)),
        };
        let over = self.subscript();
        if function == "cumulant" {
            format!("cumulant{over}({arguments})")
        } else {
            format!("{function}{over}[{arguments}]")
        }
    }

    /// Some of the random symbols so far, or single members of them.
    fn subscript(&mut self) -> String {
        let mut names = Vec::new();
        for at in 0..self.symbols.len() {
            let symbol = &self.symbols[at];
            if symbol.is_random() && symbol.kind != Kind::Frame && self.chance(0.4) {
                names.push(if self.chance(0.5) { self.plain_mention(at) } else { self.symbols[at].name.clone() });
            }
        }
        let names = self.without_lone_ancestors(names);
        if names.is_empty() { String::new() } else { format!("_{{{}}}", names.iter().join(", ")) }
    }

    fn clauses(&mut self) -> (Vec<(String, String)>, Option<&'static str>) {
        let mut fixed = Vec::new();
        if self.chance(0.3) {
            let ties = [
                ("n", "1"),
                ("n", "2"),
                ("n", "3"),
                ("N", "1"),
                ("N", "2"),
                ("N", "n"),
                ("N", "n + 2"),
                ("N", "2 n"),
                ("N", "n^2"),
            ];
            let (name, value) = self.pick(&ties);
            fixed.push((name.into(), value.into()));
        }
        let scalar = self.symbols.iter().find(|own| own.is_single("1", "1", &Kind::General));
        if let Some(name) = scalar.map(|symbol| symbol.name.clone()).filter(|_| self.chance(0.2)) {
            fixed.push((name, self.pick(&["0", "1", "-2", "1/2", "n - 1"]).into()));
        }
        let ranges = ["n >= 2", "n <= 2", "n = 2", "N > n", "N >= n", "N > n + 3", "N < n", "N = n + 1"];
        if self.has_like_indices() && self.chance(0.4) {
            return (fixed, Some("k != l"));
        }
        (fixed, self.chance(0.15).then(|| self.pick(&ranges)))
    }
}
