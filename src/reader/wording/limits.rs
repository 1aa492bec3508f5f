//! The words for `Limit`.

use super::{Words, say};
use crate::domain::Dims;
use crate::syntax::limits;
use crate::syntax::problem::Limit;

pub(super) fn words(kind: &Limit) -> Words {
    match kind {
        Limit::Factors => say(format!("this formula has too many terms and factors: the limit is {}", limits::FACTORS)),
        Limit::Nesting => say(format!("the formula is nested too deeply: the limit is {}", limits::NESTING)),
        Limit::Stacked => say(format!("too much stands over or under this sign: the limit is {}", limits::NAME_LENGTH)),
        Limit::Expansion { tokens } => {
            say(format!("this macro expands without end, or too far: the limit is {tokens} tokens in one formula"))
        }
        Limit::Rereadings => say(format!(
            "the macros, arguments and conditionals of the text take too much reading: the limit is {} readings of the file",
            limits::REREADINGS
        )),
        Limit::RunLength => say(format!("this run of letters is too long: the limit is {}", limits::RUN_LENGTH)),
        Limit::NameLength => say(format!("this name is too long: the limit is {}", limits::NAME_LENGTH)),
        Limit::Tokens => say(format!("this statement has too many characters: the limit is {}", limits::TOKENS)),
        Limit::Digits => say(format!("this number has too many digits: the limit is {}", limits::DIGITS)),
        Limit::Exponent => say(format!("this exponent is too large: the limit is {}", limits::EXPONENT)),
        Limit::Readings => say(format!(
            "there is too much to `read`: the limit is {} of {} characters each",
            limits::READINGS,
            limits::RUN_LENGTH
        )),
        Limit::ReadTokens => {
            say(format!("the `read`s make this formula too long: the limit is {}", limits::MACRO_TOKENS))
        }
        Limit::Conditions => say(format!("there are too many conditions: the limit is {}", limits::CONDITIONS)),
        Limit::Parameters => say(format!("this function has too many parameters: the limit is {}", limits::PARAMETERS)),
        Limit::FileOperations => say(format!(
            "with their `let`s, the statements of this file are too large: the limit is {} operations, and {} more for each",
            limits::FILE_OPERATIONS,
            limits::OPERATIONS_PER_STATEMENT
        )),
        Limit::FileSteps => say(format!(
            "with their `let`s, the statements of this file take too long to read: the limit is {} steps, and {} more for each",
            limits::FILE_STEPS,
            limits::STEPS_PER_STATEMENT
        )),
        Limit::RepeatedSteps => say(format!(
            "writing out the sums and `let`s takes too many steps: the limit is {}",
            limits::REPEATED_STEPS
        )),
        Limit::Depth => {
            say(format!("with its `let`s, the formula is nested too deeply: the limit is {}", limits::DEPTH))
        }
        Limit::Averaged => say(format!("this mean would list too many variables: the limit is {}", limits::SYMBOLS)),
        Limit::StatementSize => say(format!("a size of this statement is too large: the limit is {}", limits::SIZE)),
        Limit::Degree => {
            say(format!("written out, this has too many factors in one term: the limit is {}", limits::DEGREE))
        }
        Limit::Order { role } => {
            say(format!("{role} must be a whole number from 1 to the limit of {}", limits::EXPONENT))
        }
        Limit::Coefficient => {
            say(format!("a number in this size or condition is too large: the limit is {}", limits::SIZE))
        }
        Limit::SizeProduct => say(format!(
            "this size is too large: the limit is {} terms, each of {} dimensions and a number up to {}",
            limits::SIZE_TERMS,
            Dims::MOST,
            limits::SIZE
        )),
        Limit::OpenSizes => say(format!("too many sizes are left to the context: the limit is {}", limits::OPEN_SIZES)),
        Limit::Values => say(format!("this `where` is too long: the limit is {}", limits::CONDITIONS)),
        Limit::Sequences => say(format!("a recursion has too many sequences: the limit is {}", limits::SEQUENCES)),
        Limit::SumDepth => say(format!("sums are nested too deeply: the limit is {}", limits::SUM_DEPTH)),
        Limit::Dimensions => say(format!("one statement uses too many dimensions: the limit is {}", limits::DIMS)),
        Limit::Symbols => say(format!("one statement uses too many symbols: the limit is {}", limits::SYMBOLS)),
        Limit::Errors => say(format!("the errors from here on are not shown: the limit is {}", limits::ERRORS)),
        Limit::Files => say(format!(
            "too much is brought in: the limit is {} files, of {} MiB in all",
            limits::FILES,
            limits::FILE_BYTES >> 20
        )),
        Limit::FileDepth => say(format!("files are nested too deeply: the limit is {}", limits::FILE_DEPTH)),
        Limit::BytesOfFiles => {
            say(format!("the files are too long: the limit is {} MiB in all", limits::FILE_BYTES >> 20))
        }
        Limit::Waiting => say(format!("too many statements wait for one formula: the limit is {}", limits::WAITING)),
        Limit::FileBytes => say(format!("the file is too long: the limit is {} MiB", limits::FILE_BYTES >> 20)),
    }
}
