//! What the parser builds. A name is held by its key, which all its spellings share.

use std::ops::Range;

use num_rational::BigRational;

use super::{Function, LawName, PropertyName, Span};
use crate::notation::{Name, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Less,
    AtMost,
    AtLeast,
    Greater,
}

impl Relation {
    /// The same with its sides exchanged.
    pub fn reversed(self) -> Self {
        match self {
            Relation::Equal => Relation::Equal,
            Relation::Less => Relation::Greater,
            Relation::AtMost => Relation::AtLeast,
            Relation::AtLeast => Relation::AtMost,
            Relation::Greater => Relation::Less,
        }
    }
}

/// What becomes of the ratio of two scalars. Where the divisor is zero throughout, the other must be so too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rate {
    /// It stays between positive constants.
    Comparable,
    /// It stays bounded.
    AtMost,
    /// Its reciprocal does.
    AtLeast,
    /// It tends to 1.
    Equivalent,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub term: Term,
    pub span: Span,
    pub print: Print,
}

/// How a part is printed, where that hints at another meaning. Its source cannot tell, since that may be a macro.
#[derive(Clone, Copy, Debug, Default)]
pub struct Print {
    pub joint: Joint,
    /// Of a factor: the round or square bracket that it starts with.
    pub opening: Option<u8>,
    /// Brackets that are printed stand around all of it.
    pub in_brackets: bool,
    /// Braces do, outside any such brackets.
    pub in_braces: bool,
    /// Of a number: more than one digit, or a digit and an exponent, stand after its point.
    pub has_decimals: bool,
}

/// What stands between a factor, a term or an item and the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    Nothing,
    /// A space of the source, which TeX does not print.
    #[default]
    Blank,
    Space,
    /// A sign of multiplication.
    Times,
    /// A raised dot between two digits, with no space.
    Point,
    Comma,
}

impl Joint {
    pub fn is_sign(self) -> bool {
        matches!(self, Self::Times | Self::Point)
    }
}

#[derive(Clone, Debug)]
pub enum Term {
    Integer(u32),
    Number(Box<BigRational>),
    Name(Box<str>),
    /// An index that is bound, as a number.
    Index(Box<str>),
    Member(Box<(String, Subscript)>),
    /// A name or a member that is a function, with its arguments.
    Apply(Box<(Expr, Vec<Expr>)>),
    /// With its size, if that is given.
    Identity(Option<Box<Expr>>),
    /// With its size, if that is given.
    Ones(Option<Box<Expr>>),
    /// A `0` with a subscript, and its rows and columns if that gives both.
    Zero(Option<Box<[Expr; 2]>>),
    Unit(Box<Subscript>),
    Delta(Box<[Subscript; 2]>),
    Entry(Box<Entry>),
    /// By rows, all of one length.
    Blocks(Vec<Vec<Expr>>),
    Add(Vec<Expr>),
    Negate(Box<Expr>),
    Product(Vec<Expr>),
    /// A factor that follows a `/`. It stands only in a `Product`, and never first.
    Divisor(Box<Expr>),
    /// The same for `.*`.
    Hadamard(Box<Expr>),
    /// The same for `⊗`.
    Kronecker(Box<Expr>),
    Fraction(Box<[Expr; 2]>),
    Marked(Box<Expr>, Mark),
    Power(Box<[Expr; 2]>),
    /// With how many marks it has.
    Factorial(Box<Expr>, i64),
    Inner(Box<[Expr; 2]>),
    Norm(Box<(Expr, NormKind)>),
    Call(Box<Call>),
    Sum(Box<Sum>),
    /// `O(g)` or `o(g)`.
    Remainder(Landau, Box<Expr>),
    Infinity,
    Pi,
    /// With whether it is a plain `i`, which an index may be too.
    ImaginaryUnit {
        is_plain: bool,
    },
}

impl Expr {
    pub fn new(term: Term, span: Span) -> Self {
        Self { term, span, print: Print::default() }
    }

    /// It as the one operand of a term that has no text of its own.
    pub fn inside(self, term: fn(Box<Self>) -> Term) -> Self {
        let span = self.span;
        Self::new(term(Box::new(self)), span)
    }

    pub(super) fn joined_by(self, joint: Joint) -> Self {
        Self { print: Print { joint, ..self.print }, ..self }
    }

    /// Whether a product simply multiplies by it. The other factors mean nothing without the one before.
    pub fn is_ordinary_factor(&self) -> bool {
        !matches!(self.term, Term::Divisor(_) | Term::Hadamard(_) | Term::Kronecker(_))
    }
}

/// What transposes a factor, conjugates it, or does both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Transpose,
    /// `^T` with the letter, which may also be a dimension.
    RaisedT,
    Adjoint,
    /// An adjoint, which on a page may also be a derivative.
    Prime,
    /// An adjoint, unless a `let` or a parameter makes `H` a scalar.
    RaisedH,
    Conjugate,
    /// A bar that covers more than the name that it has come to stand on.
    WideBar,
}

impl Mark {
    pub fn transposes(self) -> bool {
        !matches!(self, Self::Conjugate | Self::WideBar)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landau {
    /// `O(g)`: its ratio to `g` stays bounded.
    Big,
    /// `o(g)`: its ratio to `g` tends to 0.
    Little,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subscript {
    Number(i64),
    /// That of a sum, or else a free one.
    Index(String),
    /// A name that should be a random index.
    Variable(String),
    /// A member of a family of random indices.
    Member(String, Box<Subscript>),
    /// Multiples of dimensions and bound indices, and a number: `2t - s + 1`.
    Count(Vec<(i64, String)>, i64),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub of: Expr,
    /// One or two. An absent one is `:`.
    pub subscripts: Vec<Option<Subscript>>,
    /// No brackets stand around it.
    pub is_bare: bool,
    /// It has a power or an inverse which, of a square matrix, may be meant for the whole of that.
    pub has_doubtful_mark: bool,
}

/// A condition on two indices.
#[derive(Clone, Debug)]
pub struct Restriction {
    pub left: Subscript,
    /// Absent for `!=`.
    pub relation: Option<Relation>,
    pub right: Subscript,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NormKind {
    Frobenius,
    /// `‖a‖`, which of a matrix may mean either norm.
    Unmarked,
    /// `||a||`: the Frobenius norm, which a page may not mean.
    DoubleBars,
    Spectral,
    Weighted(Expr),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: Function,
    /// The subscript of `E` and its kin.
    pub over: Option<Vec<Expr>>,
    /// The variables that the subscript binds, with their laws.
    pub bound: Vec<Declaration>,
    /// What follows the bar.
    pub given: Vec<Expr>,
    pub arguments: Vec<Expr>,
    /// The variable of a minimum is said to range over all real values of its shape.
    pub is_unconstrained: bool,
    /// Between the two arguments of `Pr`.
    pub relation: Option<Relation>,
    pub reach: Reach,
    /// The `i` of each `x_i` in the subscript or after the bar that stands for its whole family.
    pub family_indices: Vec<(String, Span)>,
}

impl Call {
    pub fn new(function: Function, arguments: Vec<Expr>) -> Self {
        Self {
            function,
            over: None,
            bound: Vec::new(),
            given: Vec::new(),
            arguments,
            is_unconstrained: false,
            relation: None,
            reach: Reach::Closed,
            family_indices: Vec::new(),
        }
    }
}

/// How surely a call ends where the parser ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Closed,
    /// The brackets after an `E`, where in a paper they may be those of its first factor.
    FirstFactor,
    /// It has no brackets, and took the one factor that follows it.
    OneFactor,
    /// By a convention, it took the rest of its product.
    Product,
    /// It took the rest of its side.
    Side,
}

#[derive(Clone, Debug)]
pub struct Sum {
    pub index: String,
    /// Absent in `\sum_i`, which runs over all that its index chooses from.
    pub range: Option<std::sync::Arc<[Expr; 2]>>,
    pub restrictions: Vec<Restriction>,
    /// The `j` of `\sum_{i \ne j}`, which is not summed if it has a meaning outside.
    pub is_second: bool,
    /// Whether it is the `i` of that.
    pub has_second: bool,
    pub is_product: bool,
    /// It has taken several factors that no brackets enclose.
    pub is_open: bool,
    pub body: Expr,
}

/// `sides[0] relations[0] sides[1] ...`
#[derive(Clone, Debug)]
pub struct Chain {
    pub sides: Vec<Expr>,
    pub relations: Vec<(Relation, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Exact(Relation),
    Approximate,
    Unequal,
    Arrow,
    Rate(Rate),
}

/// One name of a `let`. Its formula is parsed where it is used.
pub struct Definition {
    pub name: NewName,
    /// The keys of those of a function.
    pub parameters: Vec<String>,
    /// Positions among the tokens of the statement.
    pub formula: Range<usize>,
    /// If a chain goes on after the formula: that chain from the formula on, with its clauses.
    pub chain: Option<Range<usize>>,
}

/// What a `claim`, `refute`, `derive` or `test` says.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// Only a chain of three or more may have sides that cannot be read.
    pub sides: Vec<super::Result<Expr>>,
    /// `signs[i]` stands between `sides[i]` and `sides[i + 1]`.
    pub signs: Vec<(Sign, Span)>,
    /// The number of its first link.
    pub first_step: usize,
    /// Each `n` of an `n -> infinity`, on an arrow or after `as`.
    pub growing: Vec<Expr>,
    /// Each `x` of an `as x -> 0`.
    pub vanishing: Vec<Expr>,
    /// The `where` clause: each name with its value.
    pub fixed: Vec<(Expr, Expr)>,
    /// The `if` clause.
    pub conditions: Vec<Chain>,
    /// Those of its parts that are about free indices.
    pub restrictions: Vec<Restriction>,
    /// The lists of an index's values that stand beside it in a display.
    pub lists: Vec<Listed>,
}

/// `i = 1, \dots, p`
#[derive(Clone, Debug)]
pub struct Listed {
    pub index: String,
    /// The first and the last value, where they can be read.
    pub ends: [Option<Expr>; 2],
    pub span: Span,
}

/// A name where it is declared.
#[derive(Clone, Debug)]
pub struct NewName {
    pub key: String,
    pub name: Name,
    /// In ASCII, with the `_` before a number that its key lacks.
    pub spelling: String,
    pub style: Style,
    pub span: Span,
}

/// One `dim`, `scalar`, `vector`, `matrix` or `random` statement.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Each name with its sizes: none, one or two.
    pub items: Vec<(NewName, Vec<Expr>)>,
    pub property: Option<(PropertyName, Span)>,
    /// `orthogonal` or `unitary`, where it is not the only property.
    pub isometry: Option<(PropertyName, Span)>,
    /// It has a property then, if only `symmetric`.
    pub is_diagonal: bool,
    pub is_bounded: bool,
    /// By a property, or by its law.
    pub is_complex: bool,
    pub law: Option<LawCall>,
    pub members: Option<Members>,
}

/// The `i in 0..t - 1` of a family.
#[derive(Clone, Debug)]
pub struct Members {
    pub index: String,
    pub first: i64,
    pub last: Expr,
}

#[derive(Clone, Debug)]
pub struct LawCall {
    pub name: LawName,
    pub is_complex: bool,
    /// That of a random index has only the end of its range.
    pub arguments: Vec<Expr>,
    /// Of `Weighted`: the name that the formula has for the index, and the formula.
    pub weight: Option<(String, Expr)>,
    pub span: Span,
}
