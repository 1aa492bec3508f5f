//! What can be wrong with the input, as data. `wording` has the words.

mod ambiguity;
mod displays;
mod files;
mod grammar;
mod hints;
mod indices;
mod laws;
mod limits;
mod names;
mod shapes;
mod statements;
mod steps;
mod tex;

pub use self::ambiguity::Ambiguous;
pub use self::displays::BadDisplay;
pub use self::files::BadFile;
pub use self::grammar::{Malformed, Wanted};
pub use self::hints::{Hint, Lacking};
pub use self::indices::BadIndex;
pub use self::laws::{BadLaw, Need};
pub use self::limits::Limit;
pub use self::names::BadName;
pub use self::shapes::{Action, BadShape, Declared, Extent, Role, Shaped};
pub use self::statements::{BadStatement, Obstacle};
pub use self::steps::BadStep;
pub use self::tex::BadTex;
use super::Span;

pub type Result<T> = std::result::Result<T, Box<Problem>>;

/// An error whose place is still a span.
#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    pub cause: Cause,
    /// It takes the place of any advice that the cause always has.
    pub hint: Option<Hint>,
}

impl Problem {
    pub fn new(span: Span, cause: impl Into<Cause>) -> Box<Self> {
        Box::new(Self { span, cause: cause.into(), hint: None })
    }

    pub fn hint(mut self: Box<Self>, hint: Hint) -> Box<Self> {
        self.hint = Some(hint);
        self
    }

    /// The same, with its cause inside one that tells where it was met.
    pub fn within(mut self: Box<Self>, outer: impl FnOnce(Box<Cause>) -> Cause) -> Box<Self> {
        self.cause = outer(Box::new(self.cause));
        self
    }
}

/// The kind of a problem: one of a topic, or another cause with where it was met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Malformed(Malformed),
    Ambiguous(Ambiguous),
    Tex(BadTex),
    File(BadFile),
    Display(BadDisplay),
    Name(BadName),
    Index(BadIndex),
    Shape(BadShape),
    Law(BadLaw),
    Statement(BadStatement),
    Step(BadStep),
    Limit(Limit),
    /// In the body of a `let`, which is used on this line.
    InLet {
        name: String,
        line: usize,
        cause: Box<Cause>,
    },
    InAssumption {
        line: Line,
        cause: Box<Cause>,
    },
    /// In what follows a function without brackets, whose word may yet be declared as a name.
    AfterBareFunction(Box<Cause>),
    /// Under `\min_w` or `\nabla_w`. A display that poses a problem in names without a meaning defines nothing, so that
    /// a later one can give the solution.
    UnderOperator(Box<Cause>),
    /// The others are names, and commands with their backslash.
    SeveralUnknown {
        first: Box<Cause>,
        others: Vec<String>,
    },
}

macro_rules! topics {
    ($($variant:ident($topic:ty)),*) => {$(
        impl From<$topic> for Cause {
            fn from(kind: $topic) -> Self {
                Self::$variant(kind)
            }
        }
    )*};
}

topics!(
    Malformed(Malformed),
    Ambiguous(Ambiguous),
    Tex(BadTex),
    File(BadFile),
    Display(BadDisplay),
    Name(BadName),
    Index(BadIndex),
    Shape(BadShape),
    Law(BadLaw),
    Statement(BadStatement),
    Step(BadStep),
    Limit(Limit)
);

impl Cause {
    /// Whether other declarations could make the parser accept the same text.
    pub fn depends_on_scope(&self) -> bool {
        match self {
            Self::Malformed(Malformed::BareFunction { may_become_name, .. }) => *may_become_name,
            Self::Malformed(Malformed::Dots { is_term_unread }) => *is_term_unread,
            Self::Malformed(
                Malformed::DerivativeVariable
                | Malformed::ArgumentCount { .. }
                | Malformed::ParameterCount { .. }
                | Malformed::SumWithoutIndex,
            )
            | Self::Ambiguous(Ambiguous::ReachOfLaw | Ambiguous::Run { .. } | Ambiguous::NumberOrProduct { .. })
            | Self::Name(BadName::Undeclared { .. })
            | Self::Law(BadLaw::NoVariable)
            | Self::AfterBareFunction(_) => true,
            Self::SeveralUnknown { first, others } => {
                first.depends_on_scope() && !others.iter().any(|name| name.starts_with('\\'))
            }
            _ => false,
        }
    }

    /// Whether operands do not fit each other, which in a manuscript is likely a misprint.
    pub fn is_misfit(&self) -> bool {
        !self.operands().is_empty()
    }

    /// Whether it is about a name or a command that has no meaning.
    pub fn is_unknown(&self) -> bool {
        match self {
            Self::Name(BadName::Undeclared { .. })
            | Self::Tex(BadTex::UnknownCommand { .. })
            | Self::SeveralUnknown { .. } => true,
            Self::AfterBareFunction(cause) | Self::UnderOperator(cause) => cause.is_unknown(),
            _ => false,
        }
    }

    /// Whether other shapes could mend it.
    pub fn is_of_shapes(&self) -> bool {
        match self {
            Self::InLet { cause, .. } => cause.is_of_shapes(),
            Self::Step(step) => matches!(step, BadStep::ShapeChanges { .. } | BadStep::Unshaped { .. }),
            _ => matches!(self, Self::Shape(_) | Self::Index(_) | Self::Ambiguous(_)),
        }
    }

    pub fn is_in_let(&self) -> bool {
        match self {
            Self::InAssumption { cause, .. } => cause.is_in_let(),
            _ => matches!(self, Self::InLet { .. }),
        }
    }

    /// The operands whose shapes are worth showing at their places.
    pub(super) fn operands(&self) -> Vec<&Shaped> {
        match self {
            Self::Shape(kind) => kind.operands(),
            Self::InLet { cause, .. } => cause.operands(),
            _ => Vec::new(),
        }
    }
}

/// A line that a problem refers to, with its file if that is another one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub number: usize,
    pub file: Option<String>,
}
