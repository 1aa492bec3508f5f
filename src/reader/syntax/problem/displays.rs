//! A formula of a manuscript that a statement cannot take.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadDisplay {
    CommentInCode,
    ConditionFirst,
    Case,
    OutsideManuscript,
    NoManuscript,
    RepeatedLabel { first: usize, second: usize },
    UnknownLabel { file: String, displays: usize },
    TakenAlready,
    UnknownLayout,
    Constraints,
    ConstrainedMinimum,
    NothingToContinue,
    Empty,
    ContinuesInline,
    ContinuesSeveral,
    ContinuesConclusion,
    BrokenSide,
    Unrecognised,
    CommentInFormula,
    NextFormula,
    NoFormula,
}
