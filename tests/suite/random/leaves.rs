//! The generator's symbols: every property and law, and families.

use itertools::Itertools;
use rand::RngExt;

use super::generate::Writer;
use super::symbol::{Kind, Size, Symbol};

/// Only a symbol that recurs has moments worth checking.
const REUSE: f64 = 0.8;

/// Whether the sizes alone forbid orthonormal columns.
fn is_wide(rows: Size, cols: Size) -> bool {
    (rows, cols) == ("2", "3") || rows != cols && cols.len() > 1
}

impl Writer {
    pub fn leaf(&mut self, rows: Size, cols: Size) -> String {
        if rows == "1" && cols != "1" {
            return format!("{}'", self.leaf(cols, rows));
        } else if rows == cols && self.chance(0.08) {
            return if rows == "1" { self.pick(&["n", "N", "(2)"]).into() } else { self.identity(rows) };
        }
        let random = self.chance(self.randomness);
        let fits = |own: &Symbol| {
            own.is_random() == random
                && !own.kind.is_index()
                && [(rows, cols), (cols, rows)].contains(&(own.rows, own.cols))
        };
        let known = self.symbols.iter().positions(fits).collect_vec();
        let at = match random {
            _ if !known.is_empty() && self.chance(REUSE) => self.pick(&known),
            true => self.new_random(rows, cols),
            false => self.new_fixed(rows, cols),
        };
        let flipped = self.symbols[at].rows != rows || (rows == cols && rows != "1" && self.chance(0.3));
        if flipped { format!("({}')", self.mention(at)) } else { self.mention(at) }
    }

    fn identity(&mut self, size: Size) -> String {
        if size.len() == 1 { format!("I_{size}") } else { self.fixed(size, size, Kind::General) }
    }

    /// A family is named by one of its members.
    fn mention(&mut self, at: usize) -> String {
        let Symbol { name, members, .. } = self.symbols[at].clone();
        match members {
            Some(count) if self.is_structured && self.chance(0.6) => {
                format!("{name}_{{{}}}", self.position(count))
            }
            _ => self.plain_mention(at),
        }
    }

    /// By a number or the index of a sum.
    pub fn plain_mention(&mut self, at: usize) -> String {
        let Symbol { name, members, .. } = self.symbols[at].clone();
        let Some(count) = members else { return name };
        let bound = self.indices.iter().filter(|index| index.1 == count).map(|index| index.0).collect_vec();
        let index =
            if !bound.is_empty() && self.chance(0.85) { self.pick(&bound) } else { self.pick(&["1", "1", "2"]) };
        format!("{name}_{index}")
    }

    pub fn family_size(&mut self) -> Size {
        if self.has_steps {
            return "N";
        }
        let known = self.symbols.iter().find_map(|symbol| symbol.members).or(self.indices.first().map(|index| index.1));
        known.unwrap_or_else(|| self.pick(&["N", "N", "n", "2"]))
    }

    pub fn fixed(&mut self, rows: Size, cols: Size, kind: Kind) -> String {
        let known = self.symbols.iter().position(|own| own.is_single(rows, cols, &kind));
        let at = known.filter(|_| self.chance(REUSE)).unwrap_or_else(|| self.declare(rows, cols, kind, None));
        self.symbols[at].name.clone()
    }

    pub fn fixed_scalar(&mut self, kind: Kind) -> String {
        self.fixed("1", "1", kind)
    }

    fn new_fixed(&mut self, rows: Size, cols: Size) -> usize {
        use Kind::*;
        if self.is_structured && self.chance(0.45) {
            let other = self.pick(&[General, General, Positive, Semidefinite, Projection]);
            let kind = if rows == cols && rows != "1" {
                self.pick(&[Diagonal(other.into()), Semidefinite, General])
            } else {
                General
            };
            let members = (kind == General).then(|| self.family_size());
            return self.declare(rows, cols, kind, members);
        }
        let kind = match (rows, cols) {
            ("1", _) => self.pick(&[General, General, Positive]),
            (_, "1") if self.chance(0.1) => return self.pair(rows, Orthonormal),
            _ if rows == cols => self.pick(&[General, General, Symmetric, Skew, Positive, Projection, Orthogonal]),
            _ if is_wide(rows, cols) => General,
            _ => self.pick(&[General, General, General, Orthonormal]),
        };
        self.declare(rows, cols, kind, None)
    }

    fn pair(&mut self, rows: Size, kind: Kind) -> usize {
        let (first, second) = (self.declare(rows, "1", kind.clone(), None), self.declare(rows, "1", kind, None));
        self.symbols[second].follows = Some(first);
        self.symbols[second].is_complex = self.symbols[first].is_complex;
        second
    }

    fn new_random(&mut self, rows: Size, cols: Size) -> usize {
        if self.is_structured && self.chance(0.7) {
            let members = self.chance(if self.indices.is_empty() { 0.1 } else { 0.5 }).then(|| self.family_size());
            let kind = self.other_law(rows, cols, members);
            return self.declare(rows, cols, kind, members);
        }
        let kind = match self.rng.random_range(0..16) {
            0..=2 if rows == cols => {
                let degrees = if self.chance(0.2) { "1" } else { self.side() };
                Kind::Wishart(degrees, self.covariance(rows))
            }
            3 | 4 if rows == cols => Kind::Goe,
            0 if cols == "1" => return self.pair(rows, Kind::Frame),
            5 | 6 if cols == "1" => Kind::Sphere,
            5..=7 if !is_wide(rows, cols) => Kind::Haar,
            8 => Kind::Noise(vec![self.fixed_scalar(Kind::Positive)]),
            9..=12 => {
                let across = if cols == "1" { "I".into() } else { self.covariance(cols) };
                Kind::Normal([self.mean(rows, cols), self.covariance(rows), across])
            }
            _ => Kind::Normal(["0", "I", "I"].map(String::from)),
        };
        let members = self.chance(if self.indices.is_empty() { 0.1 } else { 0.8 }).then(|| self.family_size());
        self.declare(rows, cols, kind, members)
    }

    pub fn mean(&mut self, rows: Size, cols: Size) -> String {
        match self.rng.random_range(0..5) {
            0 | 1 => self.fixed(rows, cols, Kind::General),
            2 => self.fixed(rows, "1", Kind::General),
            _ => "0".into(),
        }
    }

    pub fn covariance(&mut self, size: Size) -> String {
        match self.rng.random_range(0..10) {
            0..=2 => self.fixed(size, size, Kind::Positive),
            3 => {
                let scale = self.fixed_scalar(Kind::General);
                format!("{}^2 I", self.made_real("abs", scale))
            }
            4 if size != "1" => self.fixed(size, size, Kind::Projection),
            5 => {
                let inner = if self.chance(0.3) { "1" } else { self.side() };
                format!("{0} {0}'", self.fixed(size, inner, Kind::General))
            }
            _ => "I".into(),
        }
    }

    pub fn central_gaussian(&mut self, rows: Size, cols: Size) -> String {
        if rows == "1" {
            return format!("({}')", self.central_gaussian(cols, rows));
        }
        let is_central = |kind: &Kind| matches!(kind, Kind::Normal([mean, _, across]) if mean == "0" && across == "I");
        let known = self.symbols.iter().position(|own| (own.rows, own.cols) == (rows, cols) && is_central(&own.kind));
        let at = known.unwrap_or_else(|| {
            let kind = Kind::Normal(["0".into(), self.regular_covariance(rows), "I".into()]);
            self.declare(rows, cols, kind, None)
        });
        self.mention(at)
    }

    pub fn central_wishart(&mut self, size: Size, degrees: Size) -> String {
        let known = self.symbols.iter().position(|own| own.rows == size && matches!(own.kind, Kind::Wishart(..)));
        let at = known.unwrap_or_else(|| {
            let kind = Kind::Wishart(degrees, self.regular_covariance(size));
            self.declare(size, size, kind, None)
        });
        self.mention(at)
    }

    pub fn regular_covariance(&mut self, size: Size) -> String {
        if self.chance(0.3) { self.fixed(size, size, Kind::Positive) } else { "I".into() }
    }
}
