//! The generator's entries, indices, entrywise and Kronecker products, and blocks.

use itertools::Itertools;
use rand::RngExt;

use super::generate::Writer;
use super::symbol::{Kind, Size, Symbol};

/// Each set holds the parts of its sums and products.
pub const SIZES: [&[Size]; 12] = [
    &["n"],
    &["n"],
    &["n"],
    &["n", "N"],
    &["n", "N"],
    &["n", "N"],
    &["2", "3"],
    &["n", "n + 1"],
    &["n", "N", "n + N"],
    &["n", "2", "2 n"],
    &["n", "n^2"],
    &["n", "N", "n N"],
];
pub const FREE_INDICES: [&str; 2] = ["k", "l"];

fn factors(size: Size) -> Option<[Size; 2]> {
    match size {
        "2 n" => Some(["2", "n"]),
        "n^2" => Some(["n", "n"]),
        "n N" => Some(["n", "N"]),
        _ => None,
    }
}

fn parts(size: Size) -> Option<[Size; 2]> {
    match size {
        "2" => Some(["1", "1"]),
        "3" => Some(["2", "1"]),
        "2 n" => Some(["n", "n"]),
        "n + 1" => Some(["n", "1"]),
        "n + N" => Some(["n", "N"]),
        _ => None,
    }
}

fn is_compound(size: Size) -> bool {
    size.len() > 1
}

impl Writer {
    /// Nothing if an ordinary form should stand here. A size that is a sum or a product is mostly taken apart.
    pub fn structure(&mut self, rows: Size, cols: Size, leaves: usize) -> Option<String> {
        let is_compound = is_compound(rows) || is_compound(cols);
        let text = if self.chance(if is_compound { 0.85 } else { 0.05 }) {
            let is_product = factors(rows).or(factors(cols)).is_some() && self.chance(0.8);
            if is_product { self.kronecker(rows, cols, leaves) } else { self.blocks(rows, cols, leaves)? }
        } else if !is_compound && self.chance(if leaves > 1 { 0.35 } else { 0.25 }) {
            self.entrywise(rows, cols, leaves)?
        } else {
            return None;
        };
        Some(format!("({text})"))
    }

    fn plain_side(&mut self) -> Size {
        std::iter::repeat_with(|| self.side()).find(|&size| !is_compound(size)).expect("there is no end")
    }

    fn entrywise(&mut self, rows: Size, cols: Size, leaves: usize) -> Option<String> {
        let (size, other, half) = (self.plain_side(), self.plain_side(), leaves / 2);
        Some(match (self.rng.random_range(0..12), rows, cols) {
            (0..=2, ..) if leaves > 1 && (rows, cols) != ("1", "1") => {
                format!("{} .* {}", self.expression(rows, cols, half), self.expression(rows, cols, leaves - half))
            }
            (3 | 4, ..) if self.indices.len() < 2 => self.restricted_sum(rows, cols, leaves),
            (5, "1", "1") if self.indices.is_empty() => {
                let (matrix, power) = (self.expression(size, size, 1), self.pick(&["", "^2"]));
                // The matrix may hold the imaginary unit.
                let i = if self.is_complex { "m" } else { "i" };
                let term = format!("(({matrix} + {matrix}')_{{{i},j}}){power}");
                format!("sum({i} in 1..{size}, sum(j in 1..{size} if j < {i}, {term}))")
            }
            (6, "1", "1") => {
                // A delta alone does not say what its indices run over.
                let [left, right] = [(); 2].map(|()| self.named_position(size));
                format!("delta_{{{left},{right}}} (I_{size})_{{{left},{right}}}")
            }
            (7 | 8, "1", "1") => format!("({})_{{{}}}", self.expression(size, "1", leaves), self.position(size)),
            (_, "1", "1") => {
                format!(
                    "({})_{{{},{}}}",
                    self.expression(size, other, leaves),
                    self.position(size),
                    self.position(other)
                )
            }
            (5..=7, "1", _) => format!("({})_{{{},:}}", self.expression(size, cols, leaves), self.position(size)),
            (_, "1", _) => format!("{}'", self.expression(cols, rows, leaves)),
            (5 | 6, _, "1") => format!("({})_{{:,{}}}", self.expression(rows, size, leaves), self.position(size)),
            (7, _, "1") => format!("{} ones_{size}", self.expression(rows, size, leaves)),
            (8, _, "1") => format!("{} e_{{{}}}", self.expression(rows, size, leaves), self.position(size)),
            (9, _, "1") if leaves <= 1 => format!("ones_{rows}"),
            (_, _, "1") => format!("diag({})", self.expression(rows, rows, leaves)),
            (5..=9, ..) if rows == cols => format!("diag({})", self.expression(rows, "1", leaves)),
            (10, ..) if leaves <= 1 => format!("ones_{rows} ones_{cols}'"),
            _ => return None,
        })
    }

    fn restricted_sum(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let index = ["i", "j"][self.indices.len()];
        let count = self.indices.first().map(|outer| outer.1).unwrap_or_else(|| self.plain_side());
        let condition =
            if self.chance(0.5) { format!(" if {index} != {}", self.position(count)) } else { String::new() };
        self.indices.push((index, count));
        let (factor, body) = (self.leaf(count, "1"), self.expression(rows, cols, leaves.saturating_sub(1)));
        self.indices.pop();
        format!("sum({index} in 1..{count}{condition}, ({factor})_{index} {body})")
    }

    /// A number, or the name of an index.
    pub fn position(&mut self, size: Size) -> String {
        if self.chance(0.15) { self.pick(&["1", "1", "2"]).into() } else { self.named_position(size) }
    }

    /// The index of an enclosing sum, a random index or a free one. It is 1 if the free ones are taken by other sizes.
    fn named_position(&mut self, size: Size) -> String {
        let bound = self.indices.iter().filter(|index| index.1 == size).map(|index| index.0).collect_vec();
        if !bound.is_empty() && self.chance(0.8) {
            return self.pick(&bound).into();
        } else if self.randomness > 0.0 && self.chance(0.3) {
            return self.random_index(size);
        } else if self.is_in_recursion {
            return "1".into();
        }
        let name = self.pick(&FREE_INDICES);
        match self.symbols.iter().find(|symbol| symbol.name == name) {
            Some(known) if known.kind != Kind::Free(size) => return "1".into(),
            Some(_) => {}
            None => {
                let at = self.declare("1", "1", Kind::Free(size), None);
                self.symbols[at].name = name.into();
            }
        }
        name.into()
    }

    fn random_index(&mut self, size: Size) -> String {
        let known = self.symbols.iter().position(|own| matches!(own.kind, Kind::Index(count, _) if count == size));
        let at = known.filter(|_| self.chance(0.8)).unwrap_or_else(|| {
            let weight = self.chance(0.3).then(|| self.declare("1", "1", Kind::Positive, Some(size)));
            let members = (weight.is_none() && self.chance(0.25)).then(|| self.family_size());
            self.declare("1", "1", Kind::Index(size, weight.map(|at| self.symbols[at].name.clone())), members)
        });
        self.plain_mention(at)
    }

    /// Whether both free indices are in use, and run over one size.
    pub fn has_like_indices(&self) -> bool {
        let free = self.symbols.iter().filter(|Symbol { kind, .. }| matches!(kind, Kind::Free(_)));
        free.collect_tuple().is_some_and(|(first, second)| first.kind == second.kind)
    }

    fn in_any_order(&mut self, [first, second]: [Size; 2]) -> [Size; 2] {
        if self.chance(0.5) { [first, second] } else { [second, first] }
    }

    fn kronecker(&mut self, rows: Size, cols: Size, leaves: usize) -> String {
        let [[a, b], [c, d]] = [rows, cols].map(|size| self.in_any_order(factors(size).unwrap_or([size, "1"])));
        let half = leaves / 2;
        match self.rng.random_range(0..10) {
            0..=6 if cols == "1" => format!("vec({})", self.expression(a, b, leaves)),
            0..=6 if rows == "1" => format!("vec({})'", self.expression(c, d, leaves)),
            7 if rows == cols && leaves <= 1 => format!("commutation({a}, {b})"),
            8 | 9 if factors(rows).is_some() && leaves > 1 => {
                let (first, second) = (self.expression(b, c, half), self.expression(a, d, leaves - half));
                format!("commutation({a}, {b}) kron({first}, {second})")
            }
            _ => format!("kron({}, {})", self.expression(a, c, half), self.expression(b, d, leaves - half)),
        }
    }

    fn blocks(&mut self, rows: Size, cols: Size, leaves: usize) -> Option<String> {
        let heights = parts(rows).map_or(vec![rows], |parts| self.in_any_order(parts).into());
        let widths = match parts(cols) {
            _ if rows == cols && self.chance(0.8) => heights.clone(),
            parts => parts.map_or(vec![cols], |parts| self.in_any_order(parts).into()),
        };
        let count = heights.len() * widths.len();
        if count == 1 {
            return None;
        } else if heights == widths && self.chance(0.15) {
            return Some(format!("{}^-1", self.without_randomness(|writer| writer.grid(&heights, &widths, 1))));
        } else if widths.len() == 1 && self.chance(0.5) {
            let mut stacked = heights.iter().map(|&height| self.expression(height, cols, leaves / 2));
            return Some(format!("[{}]", stacked.join(", ")));
        }
        Some(self.grid(&heights, &widths, leaves.div_ceil(count)))
    }

    /// A block off the diagonal may be a bare `0` or `I`, which its neighbours size.
    fn grid(&mut self, heights: &[Size], widths: &[Size], leaves: usize) -> String {
        let mut block = |row: usize, col: usize| match row != col && heights.len() == widths.len() && self.chance(0.3) {
            true if heights[row] == widths[col] => self.pick(&["0", "I"]).into(),
            true => "0".into(),
            false => self.expression(heights[row], widths[col], leaves),
        };
        let mut rows = (0..heights.len()).map(|row| (0..widths.len()).map(|col| block(row, col)).join(", "));
        format!("[[{}]]", rows.join("], ["))
    }
}
