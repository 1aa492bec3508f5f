//! What is wrong with the sides, sums and clauses of a statement.

use super::Line;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadStatement {
    SecondRemainder,
    MisplacedRemainder,
    UnfitSide,
    IncomparableNeighbours,
    SecondGrowth,
    UnusedGrowth,
    UnnamedGrowth,
    MisplacedInfinity,
    NoVariable { name: String },
    OnlyForRates,
    Summand,
    EmptyRange,
    FalseCondition,
    ContradictoryBounds { bounded: String },
    ConstantDerivative { body: String, variable: String },
    AbsentVariable { body: String, variable: String },
    EarlyValue,
    ComplexValue { name: String, value: String },
    FixedGrowth { name: String },
    ValueNamesFixed { name: String },
    ValueInFrame { name: String },
    ValueLacksProperty { name: String, property: String, value: String },
    UnreadPremise { keyword: &'static str, line: Line },
    ContradictoryAssumptions,
    OnlyNumerical { text: String },
    CannotFix { text: String, obstacle: Obstacle },
    DerivedComparison,
    NoRelation,
    UnequalSides,
    SumWithoutRange,
}

/// What a name is, that `where` cannot give a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Undeclared,
    Let,
    Random,
    Fixed,
}
