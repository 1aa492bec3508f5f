//! Limits on input. Each is far above what a paper needs, and is stated in `docs/input.md`.

/// Bytes of one file, together with the files that it brings in.
pub const FILE_BYTES: usize = 64 << 20;
/// Files that one file brings in by `use` and `\input`, and how deep these nest.
pub const FILES: usize = 1000;
pub const FILE_DEPTH: usize = 32;
/// Brackets, functions and marks inside one another.
pub const NESTING: usize = 200;
/// Operations inside one another, once `let`s are expanded. A browser gives a worker only a small stack.
pub const DEPTH: usize = if cfg!(target_family = "wasm") { 250 } else { 1000 };
/// Sums inside one another.
pub const SUM_DEPTH: usize = 32;
/// Sequences of one recursion.
pub const SEQUENCES: usize = 32;
/// Letters of a name, and of a run of names without a space.
pub const NAME_LENGTH: usize = 64;
pub const RUN_LENGTH: usize = 256;
pub const DIGITS: usize = 100_000;
/// An exponent, the order of a cumulant, or the length of a series.
pub const EXPONENT: u32 = 10_000;
/// Factors in one term, once `let`s and powers are expanded.
pub const DEGREE: u64 = 1_000_000;
/// A number in a size or in a condition on sizes.
pub const SIZE: i64 = 1_000_000_000;
/// Terms of one size.
pub const SIZE_TERMS: usize = 64;
/// Sizes of one statement that wait for their context at one time.
pub const OPEN_SIZES: usize = 1000;
/// Tokens that macros produce in one formula.
pub const MACRO_TOKENS: usize = 200_000;
/// Tokens that the body of an `\edef` comes to.
pub const EARLY_TOKENS: usize = 2000;
/// How many times its own length a file is read again, for its macros and conditionals. A short one counts as this long.
pub const REREADINGS: usize = 32;
pub const SHORT_FILE_BYTES: usize = 64 << 10;
/// Terms of a sum over part of a family that is written out, and steps that a mean takes after a given term.
pub const UNROLLED_TERMS: i64 = 64;
/// Steps of one statement that are spent on reading a part again, for another index of a sum.
pub const REPEATED_STEPS: usize = 1_000_000;
/// Tokens of one statement, and terms and factors in it.
pub const TOKENS: usize = 10_000_000;
pub const FACTORS: usize = 2_000_000;
/// For all statements of a file, with their `let`s written out: steps of reading, and operations that are kept.
pub const FILE_STEPS: usize = 20_000_000;
pub const FILE_OPERATIONS: usize = 2_000_000;
/// What each of the first statements adds to those.
pub const STEPS_PER_STATEMENT: usize = 2000;
pub const OPERATIONS_PER_STATEMENT: usize = 100;
pub const STATEMENTS_WITH_ALLOWANCE: usize = 100_000;
/// What a statement counts for beside its operations.
pub const LEAST_OPERATIONS: usize = 8;
/// Sides of one chain that may be unreadable, and unknown names that one error lists.
pub const UNREAD_SIDES: usize = 20;
pub const UNKNOWN_NAMES: usize = 20;
/// Parameters of a function, and `read`s in force.
pub const PARAMETERS: usize = 64;
pub const READINGS: usize = 500;
/// Notes on the reading of one statement.
pub const NOTES: usize = 5;
/// Dimensions, symbols and conditions of one statement.
pub const DIMS: usize = 64;
pub const SYMBOLS: usize = 1000;
pub const CONDITIONS: usize = 200;
/// Statements that take the same formula of a manuscript.
pub const WAITING: usize = 100;
/// Earlier displays whose conditions a display that continues them keeps.
pub const CONTINUED: usize = 32;
/// Errors that are reported for one file. The rest of it is still read.
pub const ERRORS: usize = 10_000;
