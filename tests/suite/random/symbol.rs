//! Declarations. Sizes and the arguments of laws are `.wick` text.

use itertools::Itertools;

pub type Size = &'static str;

pub const DIMS: [&str; 3] = ["n", "N", "T"];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    General,
    Symmetric,
    Hermitian,
    Skew,
    Positive,
    Semidefinite,
    Projection,
    Orthogonal,
    Unitary,
    Orthonormal,
    /// With one more property, or `General`.
    Diagonal(Box<Kind>),
    /// A scalar whose range comes from the law that it stands in.
    Parameter,
    /// A free index up to this size. It is not declared.
    Free(Size),
    /// The mean, and the covariances of the rows and of the columns.
    Normal([String; 3]),
    Wishart(Size, String),
    Goe,
    Sphere,
    Haar,
    /// Two vectors that are drawn together, as the columns of one Haar matrix.
    Frame,
    /// The moments from the second on.
    Noise(Vec<String>),
    Independent(Marginal, Vec<String>),
    /// The mean and the covariance.
    Any([String; 2]),
    /// A random index up to this size, and the family of its weights.
    Index(Size, Option<String>),
    Permutation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marginal {
    Rademacher,
    Bernoulli,
    Uniform,
    Exponential,
    Poisson,
    ChiSquared,
}

impl Kind {
    /// Whether its entries are -1 and 1.
    pub fn is_two_valued(&self) -> bool {
        match self {
            Self::Noise(moments) => *moments == ["1", "0", "1"],
            kind => matches!(kind, Self::Independent(Marginal::Rademacher, _)),
        }
    }

    pub fn is_index(&self) -> bool {
        matches!(self, Self::Free(_) | Self::Index(..))
    }

    /// What the arguments of a real law must meet.
    pub fn range(&self) -> Option<String> {
        Some(match self {
            Self::Independent(Marginal::Bernoulli, p) => format!("{0} >= 0, {0} <= 1", p[0]),
            Self::Independent(Marginal::Exponential, rate) => format!("{} > 0", rate[0]),
            Self::Independent(Marginal::Poisson, rate) => format!("{} >= 0", rate[0]),
            Self::Noise(m) if m.len() > 2 => format!("({0}) ({2}) >= ({1})^2 + ({0})^3", m[0], m[1], m[2]),
            _ => return None,
        })
    }

    fn properties(&self) -> String {
        match self {
            Self::General | Self::Parameter => String::new(),
            Self::Diagonal(other) => format!(" diagonal{}", other.properties()),
            kind => format!(" {kind:?}").to_lowercase(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub rows: Size,
    pub cols: Size,
    pub kind: Kind,
    pub is_complex: bool,
    /// The size of its family.
    pub members: Option<Size>,
    /// Of two vectors that are orthonormal together, the second names the first, and is declared with it.
    pub follows: Option<usize>,
}

impl Symbol {
    /// A real one that is no family.
    pub fn single(name: &str, rows: Size, cols: Size, kind: Kind) -> Self {
        Self { name: name.into(), rows, cols, kind, is_complex: false, members: None, follows: None }
    }

    pub fn is_random(&self) -> bool {
        self.law().is_some()
    }

    pub fn is_single(&self, rows: Size, cols: Size, kind: &Kind) -> bool {
        (self.rows, self.cols, &self.kind, self.members) == (rows, cols, kind, None)
    }

    /// For generic values that belong to it alone. A few hundred numbers may follow it.
    pub fn key(&self) -> usize {
        self.name.bytes().fold(0, |key, byte| (key + usize::from(byte)) << 10)
    }

    pub fn law(&self) -> Option<String> {
        let law = match &self.kind {
            Kind::Goe if self.is_complex => return Some("GUE".into()),
            Kind::Normal([mean, rows, cols]) if cols != "I" => format!("Normal({mean}, {rows}, {cols})"),
            Kind::Normal([mean, rows, _]) if mean != "0" || rows != "I" => format!("Normal({mean}, {rows})"),
            Kind::Normal(_) => "Normal".into(),
            Kind::Wishart(degrees, scale) => format!("Wishart({degrees}, {scale})"),
            Kind::Noise(moments) => format!("Noise({})", moments.join(", ")),
            Kind::Independent(Marginal::Rademacher, _) => "Rademacher".into(),
            Kind::Independent(marginal, arguments) => format!("{marginal:?}({})", arguments.join(", ")),
            Kind::Any([mean, covariance]) => format!("Any({mean}, {covariance})"),
            Kind::Index(count, None) => format!("Uniform(1..{count})"),
            Kind::Index(count, Some(weights)) => format!("Weighted(1..{count}, {weights}_{})", self.name),
            Kind::Frame => "Orthonormal".into(),
            Kind::Goe | Kind::Sphere | Kind::Haar | Kind::Permutation => format!("{:?}", self.kind),
            _ => return None,
        };
        Some(if self.is_complex { format!("Complex{law}") } else { law })
    }

    fn item(&self) -> String {
        let name = format!("{}{}", self.name, if self.members.is_some() { "_i" } else { "" });
        match (self.rows, self.cols) {
            ("1", "1") => name,
            (rows, "1") => format!("{name}[{rows}]"),
            (rows, cols) => format!("{name}[{rows}, {cols}]"),
        }
    }

    fn declaration(&self, items: &str) -> String {
        let family = self.members.map(|count| format!(" for i in 1..{count}")).unwrap_or_default();
        if let Some(law) = self.law() {
            return format!("random {items} ~ {law}{family}");
        }
        let keyword = match (self.rows, self.cols) {
            ("1", "1") => "scalar",
            (_, "1") => "vector",
            _ => "matrix",
        };
        let field = if self.is_complex { " complex" } else { "" };
        format!("{keyword} {items}{field}{}{family}", self.kind.properties())
    }
}

pub fn declarations(symbols: &[Symbol]) -> String {
    let leaders = symbols
        .iter()
        .enumerate()
        .filter(|(_, symbol)| symbol.follows.is_none() && !matches!(symbol.kind, Kind::Free(_)));
    let lines = leaders.map(|(at, symbol)| {
        let followers = symbols.iter().filter(|other| other.follows == Some(at));
        symbol.declaration(&[symbol].into_iter().chain(followers).map(Symbol::item).join(", "))
    });
    [format!("dim {}", DIMS.join(", "))].into_iter().chain(lines).join("; ")
}
