//! What a page may mean by a formula that is false as it is read.

/// With one of these, a printed formula can be proved but is not refuted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    Words { text: String },
    Neighbour,
    Premise,
    Assignment,
    OtherSubject,
    NarrowSpace,
    Label { text: String },
    OneSidedIndex,
    SharedBounds,
    LooseRow,
    OtherCase,
    Kink,
    Definition { text: String },
    MarkOnScalar { text: String },
    Rounded { text: String },
    Call { text: String },
    AveragedArgument { text: String },
    CapturedArgument { text: String },
    LaterCondition,
    BrokenSide,
    MixedNumber { text: String },
    PositivePart { text: String },
    EndOfMinimum { text: String },
    LonePi,
    EquationToSolve,
    PosedMinimum,
    Layout,
    Assumption,
    HighProbability,
    TwoShapes { letter: &'static str },
}

impl std::fmt::Display for Caveat {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Words { text } => write!(out, "`{text}` may restrict it"),
            Self::Neighbour => write!(out, "an equation of its display may be a condition"),
            Self::Premise => write!(out, "it stands before an arrow, and may be a condition"),
            Self::Assignment => write!(out, "it may give its left side a new value"),
            Self::OtherSubject => write!(out, "the text before it may name another left side"),
            Self::NarrowSpace => write!(out, "a condition or another equation may start at a space inside a side"),
            Self::Label { text } => write!(out, "`{text}` may be the label of an equation or a term"),
            Self::OneSidedIndex => write!(out, "an index that one side lacks may be summed or restricted"),
            Self::SharedBounds => write!(out, "the bounds around a comma may hold for both names"),
            Self::LooseRow => write!(out, "a row beside it may hold a part of it, or a condition"),
            Self::OtherCase => write!(out, "it may leave out another case"),
            Self::Kink => write!(out, "it may follow another convention at a jump or a kink"),
            Self::Definition { text } => write!(out, "`{text}` may have another definition than the one that was read"),
            Self::MarkOnScalar { text } => write!(out, "`{text}` may be no transpose, since it is of a scalar"),
            Self::Rounded { text } => write!(out, "`{text}` may be rounded"),
            Self::Call { text } => write!(out, "`{text}` may be the value of a function"),
            Self::AveragedArgument { text } | Self::CapturedArgument { text } => {
                write!(out, "the mean in `{text}` may hold its argument fixed")
            }
            Self::EndOfMinimum { text } => write!(out, "`{text}` may stand after the minimum"),
            Self::EquationToSolve => write!(out, "it may be an equation to solve"),
            Self::PosedMinimum => write!(out, "it may pose a problem, since a side has the variable of its minimum"),
            Self::Layout => write!(out, "its derivative may follow another convention"),
            Self::Assumption => write!(out, "it may be an assumption, or rest on one that the text makes"),
            Self::HighProbability => write!(out, "it may be meant to hold with high probability"),
            Self::TwoShapes { letter } => write!(out, "`\\{letter}` and `\\var{letter}` may be two symbols"),
            Self::LonePi => write!(out, "`pi` may be a name that was not declared"),
            Self::LaterCondition => write!(out, "the condition of the last row may be meant for it too"),
            Self::BrokenSide => write!(out, "a side may go on from one display to the next"),
            Self::MixedNumber { text } => write!(out, "`{text}` may be a mixed number"),
            Self::PositivePart { text } => write!(out, "`{text}` may be a positive part"),
        }
    }
}
