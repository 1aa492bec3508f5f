//! Judging apart from where a statement stands, so that a judgement outlives the edits that do not touch it.

use std::sync::Arc;

use super::{Options, Outcome, Statement, implication};
use crate::model::{self, Origin};
use crate::verdict::{self, Judgement, Verdict};

/// A statement to judge. Its graph has every declaration, `let`, `assume` and macro worked in, so tasks with one key
/// have one judgement, and nothing needs to know what depends on what.
#[derive(Clone)]
pub(crate) struct Task {
    /// All of the statement but its place, label and text, written out. So a new field cannot be forgotten here.
    pub key: Arc<str>,
    statement: Statement,
}

impl Task {
    pub fn new(statement: &Statement) -> Self {
        let mut statement = statement.inner().clone();
        // The other readings of an implication are tasks of their own.
        statement.origin.implication = None;
        // Of its origin, a verdict asks only whether it is a manuscript.
        let origin = Origin { source: statement.origin.source.as_ref().map(|_| "".into()), ..Origin::default() };
        let (label, file, line, spans, written) = Default::default();
        let ambiguous = vec![Default::default(); statement.ambiguous.len()];
        let meaning = model::Statement { ambiguous, label, file, line, spans, written, origin, ..statement.clone() };
        Self { key: format!("{meaning:?}").into(), statement: Statement::new(statement) }
    }

    /// Without the correction, which is of one place and spelling. A value names only `let`s that the graph has.
    pub fn judge(&self, options: &Options) -> Judgement {
        Judgement { correction: None, ..self.statement.judge(options).judgement }
    }
}

impl Outcome {
    /// The judgement of a task, with the correction for the text of this statement.
    pub(crate) fn corrected(mut self, options: &Options) -> Self {
        if self.verdict() == Verdict::Refuted {
            let correction = options.run(|| {
                let mut judgement = self.judgement.clone();
                verdict::present(self.statement.inner(), &mut judgement, options.layout(), &options.budget());
                Ok(judgement.correction)
            });
            self.judgement.correction = correction.ok().flatten();
        }
        self
    }
}

/// A statement with what must be judged for it: more than itself, if it follows an arrow.
pub(crate) struct Tasks {
    pub statement: Statement,
    parts: Vec<(Statement, Task)>,
}

impl Tasks {
    pub fn new(statement: Statement) -> Self {
        let parts = implication::with_both_readings(std::slice::from_ref(&statement));
        Self { statement, parts: parts.into_iter().map(|part| (part.clone(), Task::new(&part))).collect() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.parts.iter().map(|part| &part.1)
    }

    /// Its outcomes, once all its tasks are judged.
    pub fn outcomes<'a>(&self, known: impl Fn(&Task) -> Option<&'a Judgement>) -> Option<Vec<Outcome>> {
        let outcome = |(statement, task): &(Statement, Task)| {
            Some(Outcome { statement: statement.clone(), judgement: known(task)?.clone() })
        };
        let outcomes = self.parts.iter().map(outcome).collect::<Option<Vec<_>>>()?;
        implication::chosen(&self.statement, &mut outcomes.into_iter())
    }
}
