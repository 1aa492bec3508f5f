//! The words for `BadLaw`.

use std::fmt;

use super::{Words, say};
use crate::syntax::problem::{BadLaw, Need};

pub(super) fn words(kind: &BadLaw) -> Words {
    match kind {
        BadLaw::AveragedTwice => say("this variable stands twice in the subscript"),
        BadLaw::NoVariable => say("expected a random variable"),
        BadLaw::ArgumentCount => say("this law has the wrong number of arguments"),
        BadLaw::EventIsNoInequality => say("the event of `Pr` must be an inequality"),
        BadLaw::NotRandom { text } => say(format!("`{text}` is not a random variable"))
            .hint("a subscript lists names that are declared with `random`, or `let`s that have such names"),
        BadLaw::GivenFormula { text } => {
            say(format!("`{text}` is a formula, and here only random variables can be given"))
                .hint("a formula can be given in an E, Var or Cov that has no subscript and is given no whole family")
        }
        BadLaw::GivenDependent { text } => {
            say(format!("`{text}` cannot be given: it is not independent of all that is averaged"))
                .hint("name what is averaged instead, as in E_{x_2, z}[a]")
        }
        BadLaw::PartOfFrame { name, other } => {
            say(format!("`{name}` cannot be averaged without `{other}`: they are orthonormal together"))
                .hint("average over all the vectors of that declaration, or over none")
        }
        BadLaw::InSubscript => say("this law cannot stand in a subscript").hint("declare the vectors with `random`"),
        BadLaw::UnclearSize => {
            say("the size of this variable is not clear").hint("write it as in x[n] ~ Normal, or give I its size: I_n")
        }
        BadLaw::FrameLengths { name, first } => {
            say(format!("`{name}` and `{first}` are orthonormal together, but their columns differ in length"))
        }
        BadLaw::Misshapen { word, need, name, shape } => say(format!("`{word}` needs {need}, but `{name}` is {shape}")),
        BadLaw::TooManyColumns { name, shape } => {
            say(format!("`{name}` is {shape}, and has too many columns to be orthonormal"))
        }
        BadLaw::OrthonormalFamily => say("the members of a family are independent, and so cannot be `Orthonormal`")
            .hint("name the vectors one by one, or make them the columns of `U[n, k] ~ Haar`"),
        BadLaw::IndefiniteCovariance { text } => {
            say(format!("the covariance `{text}` is not positive semidefinite by its form"))
                .hint("declare its symbols `positive`, or write it as sigma^2 or as A A'")
        }
        BadLaw::LetIsNoVariable { name } => say(format!("`{name}` is a `let`, and no random variable")),
        BadLaw::Random { text } => say(format!("`{text}` is random, but must be made of fixed symbols here")),
        BadLaw::ComplexArgument { text } => say(format!("this law is real, but `{text}` is complex by its form"))
            .hint("use a complex law, such as ComplexNormal, or write the argument with Re(a) or norm(v)^2"),
        BadLaw::IndexStart => say("a random index is counted from 1"),
        BadLaw::OutOfRange { need } => say(format!("this law needs {need}")),
        BadLaw::RandomOutOfRange { need } => {
            say(format!("this law needs {need}, which the form of its random argument does not show"))
        }
        BadLaw::NoSuchMoments => say("no law has these moments").hint("they obey v m4 >= v^3 + m3^2"),
        BadLaw::HeldDescendant { averaged, held } => say(format!(
            "`{averaged}` cannot be averaged while `{held}` is held fixed: the law of `{held}` rests on it"
        ))
        .hint(format!("average over `{held}` too, or first")),
        BadLaw::ReboundAncestor { name, descendant } => {
            say(format!("`{name}` cannot be bound here: the law of `{descendant}` rests on the declared one"))
                .hint(format!("give `{descendant}` its law in a subscript, after that of `{name}`"))
        }
        BadLaw::VariesWithSum => say("a law in a subscript cannot vary with the index of a sum")
            .hint("declare a family, whose law may name its index"),
        BadLaw::ChosenMember { text } => {
            say(format!("`{text}` has a member at a free or random index, which cannot be averaged alone"))
                .hint("average over the whole family, or number its members")
        }
        BadLaw::VaryingMoments { name } => say(format!(
            "this may need more moments of `{name}` than its law gives, and they could vary as its arguments do"
        ))
        .hint("give more moments, or write it as a multiple of a variable whose law is fixed"),
    }
}

impl fmt::Display for Need {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Square => "a square matrix",
            Self::Vector => "a vector",
            Self::Scalar => "a name without sizes",
        })
    }
}
