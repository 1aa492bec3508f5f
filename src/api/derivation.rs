//! How a closed form comes about.

use super::{Options, Statement};
use crate::exact::Passage;
use crate::verdict;

/// The derivation of an expression, or the proof of an inequality.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub(crate) passages: Vec<Passage>,
    /// Where the result holds, as the text of an `if` clause.
    pub(crate) condition: Option<String>,
}

impl Derivation {
    /// Works it out, or says why there is no closed form.
    pub fn of(statement: &Statement, options: &Options) -> Result<Self, String> {
        let budget = options.budget();
        let explain = || verdict::explain(statement.inner(), &budget).map_err(|stop| stop.to_string());
        options.run(explain).map(|(passages, condition)| Self { passages, condition })
    }
}
