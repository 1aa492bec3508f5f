//! Text that the grammar does not allow.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Malformed {
    ArrowScript,
    MisplacedClause,
    DerivativeVariable,
    DerivativeOrders,
    NoVariable,
    ExtremumOfList,
    ConstrainedExtremum,
    PowerOfFunction,
    BareFunction { name: String, may_become_name: bool },
    ArgumentCount { function: &'static str },
    ParameterCount { name: String, parameters: usize },
    SumWithoutIndex,
    UnknownConvention,
    Dots { is_term_unread: bool },
    StraySubscript,
    UnevenRows,
    UnknownNorm,
    EarlyEnd { wanted: Wanted },
    UnclosedQuote,
    NotText { character: char },
    StrayCharacter { found: String, character: char },
    Unexpected { wanted: Wanted, found: String },
    RelationInBrackets,
    Unclosed { opening: String },
    ReadPattern,
    SecondStatement,
}

/// What the parser looked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wanted {
    /// These very characters.
    Text(&'static str),
    OneOf(Vec<&'static str>),
    Closing {
        bracket: String,
        line: usize,
    },
    EndOfStatement,
    Comparison,
    TildeAndLaw,
    RandomVariable,
    Bar,
    EndOfNumerator,
    TermsOfSum,
    UpperEnd,
    Restriction,
    Formula,
    Script,
    InnerComma,
    Exponent,
    Name,
    Bracket,
    QuotedFormula,
    Keyword,
    Property,
    Law,
}
