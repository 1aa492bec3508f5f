//! The words for `BadStatement`.

use std::fmt;

use super::{Words, say};
use crate::syntax::problem::{BadStatement, Obstacle};

pub(super) fn words(kind: &BadStatement) -> Words {
    match kind {
        BadStatement::SecondRemainder => say("a side can have only one remainder").hint("keep the largest"),
        BadStatement::MisplacedRemainder => {
            say("a remainder can only be a term of a side, as in b + O(1/n) or b (1 + O(1/n))")
        }
        BadStatement::UnfitSide => say("a remainder or `infinity` cannot stand on this side"),
        BadStatement::IncomparableNeighbours => say("the neighbours of the side before this cannot be compared"),
        BadStatement::SecondGrowth => say("only one dimension can grow in a statement"),
        BadStatement::UnusedGrowth => say("nothing in this statement depends on what grows")
            .hint("write a limit with `->`, or add a remainder such as o(1)"),
        BadStatement::UnnamedGrowth => say("it is not clear which dimension grows").hint("add `as n -> infinity`"),
        BadStatement::NoVariable { name } => say(format!("`{name}` cannot tend to this limit"))
            .hint("a dimension tends to infinity, and a fixed real scalar to 0 or infinity"),
        BadStatement::OnlyForRates => say("a limit or a remainder is taken as a dimension grows")
            .hint("as a scalar tends to 0 or infinity, compare with `asymp`, `lesssim` or `~`"),
        BadStatement::Summand => say("the term of an infinite sum must be a scalar, rational in powers of its index"),
        BadStatement::MisplacedInfinity => say(
            "`infinity` can only be the value of a limit, as in `a -> infinity as n -> infinity`, or end a sum in a rate",
        ),
        BadStatement::EmptyRange => say("the conditions contradict each other"),
        BadStatement::FalseCondition => say("this condition never holds"),
        BadStatement::ContradictoryBounds { bounded } => {
            say(format!("the conditions on `{bounded}` contradict each other"))
        }
        BadStatement::ConstantDerivative { body, variable } => say(format!("`{body}` does not depend on `{variable}`"))
            .hint("for the derivative at a point, give the point with `where`"),
        BadStatement::AbsentVariable { body, variable } => say(format!("`{variable}` does not occur in `{body}`"))
            .hint("the last argument is the variable, as in min(a, w) and solve(a = b, u)"),
        BadStatement::ComplexValue { name, value } => {
            say(format!("`{name}` is real, but `{value}` is complex by its form"))
                .hint("declare the symbol `complex`, or write the value with Re(a)")
        }
        BadStatement::EarlyValue => say("this symbol has its value too early"),
        BadStatement::FixedGrowth { name } => say(format!("`{name}` cannot grow, since `where` gives it a value"))
            .hint("let the dimension grow in which that value is written"),
        BadStatement::ValueNamesFixed { name } => {
            say(format!("this value names `{name}`, which `where` also fixes")).hint("write its value in its place")
        }
        BadStatement::ValueInFrame { name } => {
            say(format!("`{name}` cannot be given a value: it is orthonormal together with other symbols"))
        }
        BadStatement::ValueLacksProperty { name, property, value } => {
            say(format!("`{name}` is declared `{property}`, which `{value}` is not"))
        }
        BadStatement::UnreadPremise { keyword, line } => {
            say(format!("this is not judged: the `{keyword}` on {line} has an error"))
        }
        BadStatement::ContradictoryAssumptions => say("the assumptions contradict each other"),
        BadStatement::OnlyNumerical { text } => {
            say(format!("`{text}` has no closed form")).hint("it belongs in an inequality, or in a `test`")
        }
        BadStatement::CannotFix { text, obstacle } => say(format!("`where` cannot give `{text}` a value: {obstacle}")),
        BadStatement::DerivedComparison => {
            say("`derive` takes a formula, not a comparison").hint("judge an equation with `claim`")
        }
        BadStatement::NoRelation => {
            say("this statement has no relation, such as `=`").hint("ask for a closed form with `derive`")
        }
        BadStatement::UnequalSides => say("that two sides differ is not judged").hint("use `refute` on their equation"),
        BadStatement::SumWithoutRange => {
            say("this sum has no range, and no subscript gives it one").hint("write \\sum_{i=1}^N")
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Undeclared => "it is not a declared name",
            Self::Let => "it is a `let`",
            Self::Random => "it is random",
            Self::Fixed => "it has one already",
        })
    }
}
