//! The words for `Hint`.

use std::fmt;

use crate::model::Marginal;
use crate::syntax::problem::{Hint, Lacking};
use crate::syntax::{Function, LawName};

pub(super) const STAR: &str = "say what a star is, with `convention star = adjoint`, `conjugate` or `name`";

pub(super) fn words(hint: &Hint) -> String {
    match hint {
        Hint::AllConditions(conditions) => format!(
            "every dimension is at least 1, and with the sizes of the symbols the conditions are {}",
            conditions.join(", ")
        ),
        Hint::Alphabet => "a name has Latin or Greek letters, and digits".into(),
        Hint::AsProduct { letter } => format!("as a product it would need `{letter}`, which is not declared either"),
        Hint::Bar => "for a conjugate, write conj(a), or state `convention bar = conjugate`".into(),
        Hint::ComplexLaw(law) => usage(*law).replace("Normal", "ComplexNormal").replace("Wishart", "ComplexWishart"),
        Hint::Hermitian => "`symmetric` is meant with the plain transpose; with the adjoint it is `hermitian`".into(),
        Hint::ImaginaryUnit => {
            "where something is declared `complex`, the imaginary unit is i, \\mathrm{j} or \\imath".into()
        }
        Hint::Star => STAR.into(),
        Hint::Bars => "write det(A), norm(x), or abs(x) for the absolute value of each entry".into(),
        Hint::OneFactor(function) => format!("without brackets, `{}` takes only the next factor", function.word()),
        Hint::Call(function) => format!("write {}({})", function.word(), arguments(*function)),
        Hint::ConditionAfterIf => "a condition follows `if`".into(),
        Hint::ContinueRow => {
            "to continue it, start with `&` and an operator; a new equation needs a statement of its own".into()
        }
        Hint::DecimalPoint => "write a number with a decimal point and no separators: 1234.5".into(),
        Hint::Declare => "declare it with dim, scalar, vector, matrix, random or let".into(),
        Hint::DeclaredIsNoIndex { name } => format!("for an entry, choose another index: `{name}` is declared"),
        Hint::EntryOfMatrix { name } => {
            format!("declare it, or write an entry as {name}_{{1,2}} and a column as {name}_{{:,j}}")
        }
        Hint::DeclaredStep { index } => {
            format!(
                "a recursion is written in an undeclared index, as in `let w_{{s+1}} = ...`, and `{index}` is declared"
            )
        }
        Hint::DimensionGrows => "a limit is taken as a dimension grows".into(),
        Hint::Dots => "dots stand between terms, as in x_1 + ... + x_N".into(),
        Hint::FailsAtValues => "an `if`, an `assume` or the size of a symbol fails at the given values".into(),
        Hint::Frobenius => "it belongs in a `test`; if the Frobenius norm is meant, write _F".into(),
        Hint::IndentLess => "indent it less, or put an example in a fence".into(),
        Hint::IndexApart { index } => {
            format!("as a number, the index `{index}` needs a space between it and other letters")
        }
        Hint::Keywords(keywords) => format!("a statement starts with one of: {}", keywords.join(", ")),
        Hint::Known(known) => format!("these are known: {}", known.join(", ")),
        Hint::Lacking(lacking) => lacking.to_string(),
        Hint::Law(law) => usage(*law),
        Hint::Let => "write `let Q = X X'`, or `let f(u, M) = u' M u`".into(),
        Hint::LoneBar => "a bar that has no partner can only stand in a mean, as in E[a | X]".into(),
        Hint::Macro => "if it is a macro, write what it stands for, or check the manuscript that defines it".into(),
        Hint::MissingIdentity => "is an `I` missing after the scalar, or a `tr` around the matrix?".into(),
        Hint::MissingTranspose => "is a transpose missing?".into(),
        Hint::NameMember { family } => {
            format!("`{family}` is a family: name a member, as in `{family}_1`, or the index of an enclosing sum")
        }
        Hint::NearCommand(near) => format!("the nearest known command is \\{near}"),
        Hint::NearWord(near) => format!("did you mean `{near}`?"),
        Hint::NeverOpened => "this bracket was never opened".into(),
        Hint::NewStatement => "a statement starts on a new line, or after a `;`".into(),
        Hint::NoEnvironments => {
            "a matrix is a `pmatrix` or a `bmatrix`, and each case is a claim of its own with an `if`".into()
        }
        Hint::OneDivisor => "only the next factor divides; write an inverse as A^-1".into(),
        Hint::OneFormula => "a statement has one formula; conditions follow `if`".into(),
        Hint::OnlyRandomHasLaw => "only `random` takes a law".into(),
        Hint::Parameters => "the parameters of a function are names, as in `let f(u, M) = u' M u`".into(),
        Hint::Product => "write a product as A B or A * B".into(),
        Hint::PropertiesLast => "properties come last, and apply to each name; start another declaration".into(),
        Hint::PseudoInverse => "the pseudo-inverse is pinv(X)".into(),
        Hint::Quotes => "put a title or a path in quotes".into(),
        Hint::Random => "write `random x[n] ~ Normal`".into(),
        Hint::Range => "write a range as `i in 1..N`".into(),
        Hint::Read => "write read \"\\mathrm{df}\" as N - n".into(),
        Hint::SquaredLength => "the squared length of v is norm(v)^2".into(),
        Hint::StarInName => {
            "a star is part of a name, as in theta^*, unless a `convention` says otherwise; a power needs no +".into()
        }
        Hint::StrayBacktick => "a backtick before it is closed only after it".into(),
        Hint::SumRange => "a sum runs over a range, as in \\sum_{i=1}^N".into(),
        Hint::Transpose => "write a transpose as A' or A^T".into(),
        Hint::Utf8 => "save the file as UTF-8".into(),
        Hint::WhereGivesValues => "`where` gives values; an inequality follows `if`".into(),
        Hint::WithScripts { declared } => format!("a name includes its scripts, and `{declared}` is declared"),
    }
}

fn arguments(function: Function) -> &'static str {
    match function {
        Function::Covariance => "a, b",
        Function::Cumulant => "k, a",
        Function::Diff | Function::Argmin | Function::Argmax | Function::Minimum => "a, w",
        Function::Maximum => "a, 0",
        Function::Solve => "a = b, u",
        Function::Limit => "a, n",
        Function::Series => "a, n, k",
        Function::Probability => "a <= b",
        Function::Kronecker => "A, C",
        Function::Binomial => "n, k",
        Function::Commutation => "m, n",
        Function::PartialTrace => "K, m, n",
        _ => "a",
    }
}

fn usage(law: LawName) -> String {
    match law {
        LawName::Normal => "write Normal, Normal(mu, S) or Normal(M, S, T)",
        LawName::Wishart => "write Wishart(N) or Wishart(N, S)",
        LawName::Noise => "write Noise(v), with the variance v, or Noise(v, m3, m4) with further moments",
        LawName::Any => "write Any(mu, S), with the mean and the covariance",
        LawName::Independent(Marginal::Uniform) | LawName::UniformIndex => {
            "write Uniform(a, b), or Uniform(1..N) for an index"
        }
        LawName::Independent(marginal) if !marginal.row().parameters.is_empty() => {
            return format!("write {}({})", marginal.row().word, marginal.row().parameters.join(", "));
        }
        LawName::Weighted => "write random k ~ Weighted(1..N, a_k' a_k)",
        _ => "it takes none",
    }
    .into()
}

impl fmt::Display for Lacking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Over => "write a fraction as \\frac{a}{b}",
            Self::Integral => "integrals, infima and suprema are not in the language, but E[a] and min(a, w) are",
            Self::Trigonometry => {
                "of the trigonometric and hyperbolic functions, the language has only arcsin and arccos"
            }
            Self::Function => "this function is not in the language; if it is a name of your own, declare it",
            Self::Stacked => "it sets a remark on a relation, a size under a name, or the subscript of E",
            Self::Gradient => "write a gradient as diff(a, w) or \\nabla_w a",
            Self::Minimiser => {
                "write a minimum as min(a, w) or \\min_w a, and its place as argmin(a, w) or \\arg\\min_w a"
            }
            Self::Unequal => "only two indices can be unequal, after `if` or in a sum; write a range with < or >",
            Self::Relation => "the relations are =, <, <=, >=, >, ->, \\approx, \\asymp, \\lesssim, \\gtrsim and \\sim",
            Self::PlusMinus => "state each sign in a claim of its own",
            Self::Probability => "write a probability as Pr[a <= b], or declare P",
            Self::Inverse => "write an inverse as ^{-1}",
            Self::Expectation => "write an expectation as \\mathbb{E}",
            Self::Transpose => "write a transpose as ^\\top",
        })
    }
}
