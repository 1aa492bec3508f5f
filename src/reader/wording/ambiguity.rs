//! The words for `Ambiguous`.

use super::{Words, say};
use crate::syntax::problem::Ambiguous;

pub(super) fn words(kind: &Ambiguous) -> Words {
    match kind {
        Ambiguous::ReachOfLaw => say("it is ambiguous whether the law that follows is for this name too")
            .hint("give it a law of its own, or list it after those that have one"),
        Ambiguous::EndOfVariance => say("it is ambiguous where this variance ends").hint("use brackets"),
        Ambiguous::EndOfLimit => {
            say("it is ambiguous where this limit ends").hint("put brackets around the limit with all that it covers")
        }
        Ambiguous::EndOfDerivative => say("it is ambiguous where this derivative ends")
            .hint("put brackets around all that it covers, and other factors before it"),
        Ambiguous::InverseOfTrace => say("this is ambiguous: the trace of an inverse, or one over a trace")
            .hint("write tr[(A B)^{-1}], or 1/tr(A B)"),
        Ambiguous::Dash => say("`--` is ambiguous: a dash, or two signs").hint("write `-`, or `- -`"),
        Ambiguous::TwoNumbers => say("two numbers stand in a row")
            .hint("write `*` between them for a product, or no space inside one number"),
        Ambiguous::RaisedPoint => say("this is ambiguous: a decimal point, or a product")
            .hint("write a full stop for a decimal point, or spaces around the dot of a product"),
        Ambiguous::StartOfEquation => say("it is ambiguous whether another equation starts here")
            .hint("give each equation a statement or a row of its own, and put `if` before a condition"),
        Ambiguous::EndOfDivisor => say("it is ambiguous where this divisor ends")
            .hint("write a/(b c) to divide by both, or a/b c, with a space, to divide by the first only"),
        Ambiguous::DerivativeOrFraction => say("this is ambiguous: a derivative, or a fraction in `d`")
            .hint("write a derivative with an upright \\mathrm{d} or as diff(a, eta), or cancel `d`"),
        Ambiguous::EndOfRoot => say("it is ambiguous where this root ends").hint("use brackets"),
        Ambiguous::EscapedBrace => say("this is ambiguous: the end of a row, or a brace escaped for Markdown")
            .hint("write \\lbrace and \\rbrace"),
        Ambiguous::BracedTerm => say("this is ambiguous: a factor, or as it is printed, a further term")
            .hint("write round brackets for a factor, and no braces for a term"),
        Ambiguous::LeftScript => {
            say("it is ambiguous whether this superscript belongs to the factor before it or after it")
                .hint("write it right after its factor, as in A^T")
        }
        Ambiguous::MarkOnEntry => say("it is ambiguous whether this mark belongs to the entry or to the matrix")
            .hint("write (A^-1)_{ij} for an entry of the inverse, or (A_{ij})^-1, and likewise for other marks"),
        Ambiguous::EntryOrColumn => say("this is ambiguous: an entry, or a product with a column")
            .hint("write an entry as A_{1,2}, or put a space before the column"),
        Ambiguous::SizeOrShape => say("this is ambiguous: one size, or the rows and the columns")
            .hint("write a product of sizes as m n or n^2, and a matrix of ones as ones_m ones_n'"),
        Ambiguous::Kronecker => say("it is ambiguous which factors belong to this Kronecker product")
            .hint("use brackets, or write kron(A B, C D)"),
        Ambiguous::SummedTwice { index } => {
            say(format!("this sums over `{index}`, which a sum around it already does"))
                .hint("the first letter is the one that is summed, as in `\\sum_{j \\ne i}`")
        }
        Ambiguous::SecondIndex { index } => say(format!(
            "it is ambiguous whether this sum runs over `{index}`, which has a meaning where the `let` is used"
        ))
        .hint(format!("write a sum for each index, or give the `let` the index `{index}`")),
        Ambiguous::FamilyOrMember { index } => {
            say(format!("it is ambiguous whether this is the whole family, or its member at the index `{index}`"))
                .hint("number the members, as in x_1 and x_2, or name the family without an index")
        }
        Ambiguous::Remark => say("this is ambiguous: a remark, or a part of the formula")
            .hint("a remark in \\tag*{...} is passed over, and a condition follows \\text{if }"),
        Ambiguous::MeanOrInnerProduct => {
            say("this is ambiguous: a mean, or an inner product").hint("write a mean as \\mathbb{E}[a]")
        }
        Ambiguous::PowerOfPower => say("a power of a power is ambiguous").hint("write (a^b)^c or a^(b^c)"),
        Ambiguous::IndexOrPower => say("this is ambiguous: an index, or a power")
            .hint("declare the name with its superscript, or write a power without the brackets"),
        Ambiguous::TransposedExponent => {
            say("this is ambiguous: the transpose of the exponent, or of the power").hint("write (A^2)^T")
        }
        Ambiguous::FractionalExponent { sign } => say("it is ambiguous whether this exponent is a fraction")
            .hint(format!("write S^({sign}1/2) for the root, or (S^{sign}1)/2 for the quotient")),
        Ambiguous::Run { run, first, second } => {
            say(format!("`{run}` is ambiguous: `{first}` or `{second}`")).hint("put spaces between the names")
        }
        Ambiguous::RepeatedMinus => say("this is ambiguous: the minus of the row above, or a second one"),
        Ambiguous::ContinuedRow => say("it is ambiguous whether this row continues the one above"),
        Ambiguous::NumberOrProduct { text, letter } => {
            say(format!("`{text}` is ambiguous: a number, or a product with a declared name"))
                .hint(format!("write a power of 10, or a space before `{letter}`"))
        }
        Ambiguous::StartOfRow => say("it is ambiguous whether this row starts another equation")
            .hint("give it a statement of its own, or start it with `&` and an operator"),
        Ambiguous::EscapedBracket => say("this is ambiguous: an escaped bracket, or the edge of a formula")
            .hint("write the bracket without a backslash"),
        Ambiguous::EquationNumber => say("this is ambiguous: the number of an equation, or a factor")
            .hint("leave it out, or write it with \\tag"),
        Ambiguous::Reach { function, factor } => {
            say(format!("it is ambiguous whether `{function}` also covers `{factor}`")).hint(match *function {
                "E" | "tr" => "put square brackets around all that it covers, or state `convention reach = product`",
                "det" | "diff" => "put brackets around all that it covers, or `\\cdot` after it",
                _ => "put brackets around all that it covers",
            })
        }
        Ambiguous::CallOrProduct => say("this is ambiguous: a function of the name in brackets, or a product")
            .hint("give the `let` a parameter, leave the brackets out, or put a space before them to multiply"),
        Ambiguous::RaisedT => say("this is ambiguous: a transpose, or a power of the dimension `T`")
            .hint("a scalar needs no transpose; for a power, write `convention T = power` before it"),
        Ambiguous::Dagger => say("on what is complex, a dagger is ambiguous: the adjoint, or the pseudo-inverse")
            .hint("state `convention dagger = adjoint`, or `convention dagger = pinv`"),
        Ambiguous::Star => {
            say("this star is ambiguous: the adjoint, the conjugate, or a part of a name").hint(super::hints::STAR)
        }
        Ambiguous::WideBar => {
            say("it is ambiguous what this bar covers").hint("write conj(a b), or round brackets under the bar")
        }
        Ambiguous::PartOrNames => say("this is ambiguous: a real or imaginary part, or declared names")
            .hint("write \\Re(a) or \\Im(a), or put a space between two names"),
        Ambiguous::UnitOrIndex => say("it is ambiguous whether `i` is the index or the imaginary unit")
            .hint("write the unit as \\mathrm{i}, or give the index another name"),
        Ambiguous::FamilyOrVariable { name } => {
            say(format!("it is ambiguous whether `{name}` is the family or the single variable of that name"))
                .hint("write the family with its index")
        }
        Ambiguous::PartOrBound { part, whole } => {
            say(format!("it is ambiguous whether `{part}` is a new variable, or a part of the `{whole}` in this mean"))
                .hint(format!("average over `{whole}` or a member with the declared law, or choose another name"))
        }
        Ambiguous::IndexOrName { name } => {
            say(format!("it is ambiguous whether `{name}` is the index or the declared name"))
                .hint("an index only chooses entries and members; give it another name")
        }
        Ambiguous::PositivePart => {
            say("this is ambiguous: a pseudo-inverse, or the positive part").hint("write 1/a, or relu(a)")
        }
        Ambiguous::HiddenParameter { name, function } => say(format!(
            "it is ambiguous whether this also replaces the `{name}` on which the other names in `{function}` rest"
        ))
        .hint("give the parameter another name, or make those functions of it too"),
        Ambiguous::MarkedDimension => say("this is ambiguous: the reciprocal of a dimension, or another name")
            .hint("write 1/n, or give it a meaning with `read`"),
        Ambiguous::UnusedParameter { name, function } => {
            say(format!("it is ambiguous whether the formula of `{function}` holds for anything but `{name}`"))
                .hint("it has no parameter in it; write it in terms of one, or give each use a `read`")
        }
        Ambiguous::ConditionOrEquation => say("this is ambiguous: a condition, or another equation")
            .hint("put \\text{if } before a condition, and give an equation a row of its own"),
        Ambiguous::DoubleStar => {
            say("this is ambiguous: TeX prints two stars, and no power").hint("write a power with ^")
        }
        Ambiguous::UnbracedArgument => say("this is ambiguous: TeX prints only the first character as the argument")
            .hint("put braces around the argument"),
        Ambiguous::UnprintedBraces => say("this is ambiguous: TeX prints no bracket for these braces")
            .hint("write round brackets, or leave the braces out"),
        Ambiguous::PartOfSum => say("this is ambiguous: the sum that a `read` names, or parts of other terms")
            .hint("put brackets around the sum in the quotes of the `read`"),
        Ambiguous::PartOfProduct => {
            say("this is ambiguous: the product that a `read` names, or its factors one by one")
                .hint("put brackets around the product, or add a `read` for it with its mark")
        }
        Ambiguous::CapturedArgument { text } => {
            say(format!("this is ambiguous: the mean in `{text}` may be over a new draw, or over its argument too"))
                .hint("give the variable its law in the subscript, as in `E_{x \\sim N(0, I)}`, for a new draw")
        }
        Ambiguous::SizeOfType => {
            say("this is ambiguous: TeX prints another formula at another size of type").hint("write the formula out")
        }
    }
}
