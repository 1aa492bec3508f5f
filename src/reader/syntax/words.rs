//! The words of the language. All but `E`, `I` and the Greek letters ignore letter case.

use std::sync::LazyLock;

use crate::builtins::{self, Marginal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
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
pub enum Function {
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
    Builtin(builtins::Function),
    LogDeterminant,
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
    /// `^+`: a pseudo-inverse, which of a scalar may be a positive part.
    RaisedPlus,
    /// `Diff`, where it is written as a fraction.
    Derivative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LawName {
    Normal,
    Wishart,
    Goe,
    Sphere,
    Haar,
    Orthonormal,
    Noise,
    Any,
    Independent(Marginal),
    /// `Uniform` over a range of whole numbers.
    UniformIndex,
    Weighted,
    Permutation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyName {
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
pub(super) enum ContextualWord {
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
/// A table with rows from `builtins`.
type List<T> = LazyLock<Vec<(&'static str, T)>>;

fn builtin_words(are_reserved: bool) -> impl Iterator<Item = (&'static str, Function)> {
    builtins::Function::all().flat_map(move |function| {
        let row = function.row();
        let (reserved, others) = row.words.split_at(row.is_reserved.into());
        (if are_reserved { reserved } else { others }).iter().map(move |&word| (word, Function::Builtin(function)))
    })
}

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

pub(super) static FUNCTIONS: List<Function> = LazyLock::new(|| {
    let others = [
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
    ];
    others.into_iter().chain(builtin_words(true)).collect()
});

/// These are words only where their letters are no name and no product of names.
pub(super) const CONTEXTUAL_FUNCTIONS: Table<Function> = &[
    ("diag", Function::Diagonal),
    ("kron", Function::Kronecker),
    ("vec", Function::Vectorized),
    ("commutation", Function::Commutation),
    ("prod", Function::Product),
    ("binom", Function::Binomial),
];

/// These are words only where their letters have no other reading, and what follows fits them.
pub(super) static FALLBACK_FUNCTIONS: List<Function> = LazyLock::new(|| {
    let others = [
        ("trbar", Function::NormalisedTrace),
        ("logdet", Function::LogDeterminant),
        ("min", Function::Minimum),
        ("max", Function::Maximum),
        ("argmax", Function::Argmax),
        ("solve", Function::Solve),
        ("nabla", Function::Gradient),
    ];
    others.into_iter().chain(builtin_words(false)).collect()
});

/// These yield to a product of names too, unless the scope declares something complex.
pub(super) const COMPLEX_FUNCTIONS: Table<Function> = &[
    ("conj", Function::Conjugate),
    ("Re", Function::RealPart),
    ("Im", Function::ImaginaryPart),
    ("ptrace", Function::PartialTrace),
];

/// Each with whether it is complex.
pub(super) static LAWS: List<(LawName, bool)> = LazyLock::new(|| {
    let of_matrices = [
        ("Normal", LawName::Normal),
        ("Wishart", LawName::Wishart),
        ("GOE", LawName::Goe),
        ("Sphere", LawName::Sphere),
        ("Haar", LawName::Haar),
        ("Orthonormal", LawName::Orthonormal),
        ("Noise", LawName::Noise),
        ("Any", LawName::Any),
    ];
    let of_entries = Marginal::all().map(|marginal| (marginal.row().word, LawName::Independent(marginal)));
    let of_positions = [("Weighted", LawName::Weighted), ("Permutation", LawName::Permutation)];
    let complex = [
        ("ComplexNormal", LawName::Normal),
        ("ComplexWishart", LawName::Wishart),
        ("GUE", LawName::Goe),
        ("ComplexSphere", LawName::Sphere),
        ("ComplexHaar", LawName::Haar),
        ("ComplexOrthonormal", LawName::Orthonormal),
    ];
    let real = of_matrices.into_iter().chain(of_entries).chain(of_positions);
    real.map(|(word, law)| (word, (law, false))).chain(complex.map(|(word, law)| (word, (law, true)))).collect()
});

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
pub static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let statements = spellings(KEYWORDS).chain(spellings(UNRESERVED));
    let declarations = spellings(&LAWS).chain(spellings(PROPERTIES));
    statements.chain(functions().map(|entry| entry.0)).chain(declarations).chain(spellings(CLAUSES)).collect()
});

fn functions() -> impl Iterator<Item = &'static (&'static str, Function)> {
    FUNCTIONS.iter().chain(CONTEXTUAL_FUNCTIONS).chain(FALLBACK_FUNCTIONS.iter()).chain(COMPLEX_FUNCTIONS)
}

pub(super) fn find<T: Copy>(table: Table<T>, word: &str) -> Option<T> {
    table.iter().find(|entry| word != "e" && entry.0.eq_ignore_ascii_case(word)).map(|entry| entry.1)
}

pub(super) fn spellings<'a, T>(table: Table<T>) -> impl Iterator<Item = &'a str> {
    table.iter().map(|entry| entry.0)
}

impl PropertyName {
    pub fn word(self) -> &'static str {
        PROPERTIES.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }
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
    pub const DETERMINANT: Self = Self::Builtin(builtins::Function::Determinant);
    pub(super) const EXP: Self = Self::Builtin(builtins::Function::Exp);
    pub(super) const RELU: Self = Self::Builtin(builtins::Function::Relu);
    pub(super) const SIGN: Self = Self::Builtin(builtins::Function::Sign);

    /// Whether an author may well define something else by its word, or for `Exp` by its `e`.
    pub fn is_common_name(self) -> bool {
        use builtins::Function::{Digamma, Exp, Gamma, Step};
        matches!(self, Self::Builtin(Gamma | Digamma | Step | Exp) | Self::Solve)
    }

    pub fn word(self) -> &'static str {
        functions().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }
}

/// The letters, digits and underscores that a text starts with.
pub(super) fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

pub fn starts_with_keyword(text: &str) -> bool {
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
