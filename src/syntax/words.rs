//! The words of the language. All but `E`, `I` and the Greek letters ignore letter case.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Dim,
    Scalar,
    Vector,
    Matrix,
    Random,
    Let,
    Assume,
    Section,
    Use,
    Claim,
    Refute,
    Derive,
    Test,
    Read,
    Convention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Expect,
    Trace,
    NormalisedTrace,
    Inverse,
    PseudoInverse,
    Sqrt,
    Norm,
    Variance,
    Covariance,
    Cumulant,
    Sum,
    Product,
    Binomial,
    Diff,
    Argmin,
    Limit,
    Series,
    Probability,
    OpNorm,
    Log,
    Exp,
    Abs,
    Determinant,
    LogDeterminant,
    Gamma,
    Digamma,
    Arcsin,
    Arccos,
    Relu,
    Sign,
    Step,
    Minimum,
    /// The parser writes these two with `Minimum` and `Argmin`.
    Maximum,
    Argmax,
    Solve,
    /// `\nabla`
    Gradient,
    /// `|a|`, which around a vector or a matrix may be a norm or a determinant.
    Bars,
    Diagonal,
    Kronecker,
    Vectorized,
    Commutation,
    Conjugate,
    RealPart,
    ImaginaryPart,
    PartialTrace,
    /// A bar over a formula, which only a convention makes a conjugate.
    Overline,
    /// `^\dagger` where no convention says what it is: the pseudo-inverse of what is real.
    Dagger,
    /// `Diff`, where it is written as a fraction.
    Derivative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LawName {
    Normal,
    Wishart,
    Goe,
    Sphere,
    Haar,
    Orthonormal,
    Noise,
    Any,
    Rademacher,
    Bernoulli,
    Uniform,
    Exponential,
    Poisson,
    ChiSquared,
    /// `Uniform` over a range of whole numbers.
    UniformIndex,
    Weighted,
    Permutation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PropertyName {
    Symmetric,
    Skew,
    Positive,
    Semidefinite,
    Diagonal,
    Orthogonal,
    Projection,
    Orthonormal,
    Complex,
    Hermitian,
    Unitary,
    Bounded,
}

/// A word that is one only where its letters are no name and no product of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NewWord {
    Remainder(super::Landau),
    Limit,
    Infinity,
    Pi,
    /// The `e` of `e^x`.
    Exponential,
    /// The `arg` of `arg min`.
    Arg,
}

type Table<T> = &'static [(&'static str, T)];

pub(super) const KEYWORDS: Table<Keyword> = &[
    ("dim", Keyword::Dim),
    ("scalar", Keyword::Scalar),
    ("vector", Keyword::Vector),
    ("matrix", Keyword::Matrix),
    ("random", Keyword::Random),
    ("let", Keyword::Let),
    ("assume", Keyword::Assume),
    ("section", Keyword::Section),
    ("use", Keyword::Use),
    ("claim", Keyword::Claim),
    ("refute", Keyword::Refute),
    ("derive", Keyword::Derive),
    ("test", Keyword::Test),
];

/// These may also be names, so a statement is known by what follows them.
pub(super) const UNRESERVED: Table<Keyword> = &[("read", Keyword::Read), ("convention", Keyword::Convention)];

pub(super) const FUNCTIONS: Table<Function> = &[
    ("E", Function::Expect),
    ("tr", Function::Trace),
    ("trace", Function::Trace),
    ("inv", Function::Inverse),
    ("pinv", Function::PseudoInverse),
    ("sqrt", Function::Sqrt),
    ("norm", Function::Norm),
    ("Var", Function::Variance),
    ("Cov", Function::Covariance),
    ("cumulant", Function::Cumulant),
    ("sum", Function::Sum),
    ("diff", Function::Diff),
    ("argmin", Function::Argmin),
    ("limit", Function::Limit),
    ("series", Function::Series),
    ("Pr", Function::Probability),
    ("opnorm", Function::OpNorm),
    ("log", Function::Log),
    ("exp", Function::Exp),
    ("abs", Function::Abs),
];

/// These are words only where their letters are no name and no product of names.
pub(super) const YIELDING_FUNCTIONS: Table<Function> = &[
    ("diag", Function::Diagonal),
    ("kron", Function::Kronecker),
    ("vec", Function::Vectorized),
    ("commutation", Function::Commutation),
    ("prod", Function::Product),
    ("binom", Function::Binomial),
];

/// These are words only where their letters have no other reading, and what follows fits them.
pub(super) const LAST_FUNCTIONS: Table<Function> = &[
    ("trbar", Function::NormalisedTrace),
    ("det", Function::Determinant),
    ("logdet", Function::LogDeterminant),
    ("ln", Function::Log),
    ("Gamma", Function::Gamma),
    ("digamma", Function::Digamma),
    ("arcsin", Function::Arcsin),
    ("asin", Function::Arcsin),
    ("arccos", Function::Arccos),
    ("acos", Function::Arccos),
    ("relu", Function::Relu),
    ("sign", Function::Sign),
    ("sgn", Function::Sign),
    ("step", Function::Step),
    ("min", Function::Minimum),
    ("max", Function::Maximum),
    ("argmax", Function::Argmax),
    ("solve", Function::Solve),
    ("nabla", Function::Gradient),
];

/// These yield to a product of names too, unless the scope declares something complex.
pub(super) const COMPLEX_FUNCTIONS: Table<Function> = &[
    ("conj", Function::Conjugate),
    ("Re", Function::RealPart),
    ("Im", Function::ImaginaryPart),
    ("ptrace", Function::PartialTrace),
];

/// Each with whether it is complex.
pub(super) const LAWS: Table<(LawName, bool)> = &[
    ("Normal", (LawName::Normal, false)),
    ("Wishart", (LawName::Wishart, false)),
    ("GOE", (LawName::Goe, false)),
    ("Sphere", (LawName::Sphere, false)),
    ("Haar", (LawName::Haar, false)),
    ("Orthonormal", (LawName::Orthonormal, false)),
    ("Noise", (LawName::Noise, false)),
    ("Any", (LawName::Any, false)),
    ("Rademacher", (LawName::Rademacher, false)),
    ("Bernoulli", (LawName::Bernoulli, false)),
    ("Uniform", (LawName::Uniform, false)),
    ("Exponential", (LawName::Exponential, false)),
    ("Poisson", (LawName::Poisson, false)),
    ("ChiSquared", (LawName::ChiSquared, false)),
    ("Weighted", (LawName::Weighted, false)),
    ("Permutation", (LawName::Permutation, false)),
    ("ComplexNormal", (LawName::Normal, true)),
    ("ComplexWishart", (LawName::Wishart, true)),
    ("GUE", (LawName::Goe, true)),
    ("ComplexSphere", (LawName::Sphere, true)),
    ("ComplexHaar", (LawName::Haar, true)),
    ("ComplexOrthonormal", (LawName::Orthonormal, true)),
];

pub(super) const PROPERTIES: Table<PropertyName> = &[
    ("symmetric", PropertyName::Symmetric),
    ("skew", PropertyName::Skew),
    ("positive", PropertyName::Positive),
    ("semidefinite", PropertyName::Semidefinite),
    ("diagonal", PropertyName::Diagonal),
    ("orthogonal", PropertyName::Orthogonal),
    ("projection", PropertyName::Projection),
    ("orthonormal", PropertyName::Orthonormal),
    ("complex", PropertyName::Complex),
    ("hermitian", PropertyName::Hermitian),
    ("unitary", PropertyName::Unitary),
    ("bounded", PropertyName::Bounded),
];

/// Words that end a formula.
pub(super) const CLAUSES: Table<()> = &[("where", ()), ("if", ()), ("for", ()), ("in", ()), ("and", ())];

/// Every word of the language, for completion.
pub(crate) const WORDS: &[&str] = &{
    let mut words = [""; KEYWORDS.len()
        + UNRESERVED.len()
        + FUNCTIONS.len()
        + YIELDING_FUNCTIONS.len()
        + LAST_FUNCTIONS.len()
        + COMPLEX_FUNCTIONS.len()
        + LAWS.len()
        + PROPERTIES.len()
        + CLAUSES.len()];
    let mut at = append(&mut words, 0, KEYWORDS);
    at = append(&mut words, at, UNRESERVED);
    at = append(&mut words, at, FUNCTIONS);
    at = append(&mut words, at, YIELDING_FUNCTIONS);
    at = append(&mut words, at, LAST_FUNCTIONS);
    at = append(&mut words, at, COMPLEX_FUNCTIONS);
    at = append(&mut words, at, LAWS);
    at = append(&mut words, at, PROPERTIES);
    append(&mut words, at, CLAUSES);
    words
};

const fn append<T>(words: &mut [&'static str], start: usize, table: Table<T>) -> usize {
    let mut at = 0;
    while at < table.len() {
        words[start + at] = table[at].0;
        at += 1;
    }
    start + at
}

pub(super) fn find<T: Copy>(table: Table<T>, word: &str) -> Option<T> {
    table.iter().find(|entry| word != "e" && entry.0.eq_ignore_ascii_case(word)).map(|entry| entry.1)
}

pub(super) fn spellings<'a, T>(table: Table<T>) -> impl Iterator<Item = &'a str> {
    table.iter().map(|entry| entry.0)
}

impl Keyword {
    pub fn declares(self) -> bool {
        matches!(self, Self::Dim | Self::Scalar | Self::Vector | Self::Matrix | Self::Random | Self::Let)
    }
}

impl LawName {
    pub fn is_of_index(self) -> bool {
        matches!(self, Self::UniformIndex | Self::Weighted)
    }
}

impl Function {
    /// Whether an author may well define something else by its word, or for `Exp` by its `e`.
    pub fn is_common_name(self) -> bool {
        matches!(self, Self::Gamma | Self::Digamma | Self::Step | Self::Solve | Self::Exp)
    }

    pub fn word(self) -> &'static str {
        FUNCTIONS
            .iter()
            .chain(YIELDING_FUNCTIONS)
            .chain(LAST_FUNCTIONS)
            .chain(COMPLEX_FUNCTIONS)
            .find(|entry| entry.1 == self)
            .map_or("", |entry| entry.0)
    }
}

/// The letters, digits and underscores that a text starts with.
pub(super) fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

pub(crate) fn starts_with_keyword(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let word = first_word(text);
    let rest = text[word.len()..].trim_start();
    let after_topic = rest.strip_prefix(first_word(rest)).filter(|after| after.len() < rest.len());
    match find(UNRESERVED, word) {
        Some(Keyword::Read) => rest.starts_with(super::unicode::is_quote),
        Some(_) => after_topic.is_some_and(|after| after.trim_start().starts_with('=')),
        None => find(KEYWORDS, word).is_some(),
    }
}
