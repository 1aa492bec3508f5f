//! Bounds the time and memory of reading, which `let`s can make far greater than the length of the text.

use std::cell::Cell;

use crate::syntax::problem::Limit;
use crate::syntax::{Problem, Result, Span, limits};

/// What the statements of one file may still use. Each adds a little, so that a costly one does not starve the rest.
pub(in crate::model) struct Allowance {
    statements: Cell<usize>,
    steps: Cell<usize>,
    operations: Cell<usize>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { statements: 0.into(), steps: limits::FILE_STEPS.into(), operations: limits::FILE_OPERATIONS.into() }
    }
}

impl Allowance {
    /// Counts a statement whose graph has this size, and stays in memory.
    pub(super) fn keep(&self, operations: usize) {
        self.operations.update(|left| left.saturating_sub(operations + limits::LEAST_OPERATIONS));
    }
}

/// The work on one statement.
#[derive(Clone)]
pub(super) struct Work<'a> {
    allowance: &'a Allowance,
    parts: usize,
    repeated_steps: usize,
    depth: usize,
}

impl<'a> Work<'a> {
    pub fn new(allowance: &'a Allowance) -> Self {
        allowance.statements.update(|count| count + 1);
        if allowance.statements.get() <= limits::STATEMENTS_WITH_ALLOWANCE {
            allowance.steps.update(|left| left + limits::STEPS_PER_STATEMENT);
            allowance.operations.update(|left| left + limits::OPERATIONS_PER_STATEMENT);
        }
        Self { allowance, parts: 0, repeated_steps: 0, depth: 0 }
    }

    /// Starts on a part of a formula, when the graph has this many operations.
    pub fn enter(&mut self, operations: usize, span: Span) -> Result<()> {
        if operations >= self.allowance.operations.get().min(limits::FILE_OPERATIONS) {
            return Err(Problem::new(span, Limit::FileOperations));
        }
        if self.depth >= 2 * limits::DEPTH {
            return Err(too_deep(span));
        }
        self.parts += 1;
        self.spend(1, span).map(|()| self.depth += 1)
    }

    /// How many parts it has started on.
    pub fn parts(&self) -> usize {
        self.parts
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn spend(&self, steps: usize, span: Span) -> Result<()> {
        let left = self.allowance.steps.get().checked_sub(steps).ok_or_else(|| Problem::new(span, Limit::FileSteps))?;
        self.allowance.steps.set(left);
        Ok(())
    }

    /// Counts the reading of a part that this statement has read before.
    pub fn repeat(&mut self, steps: usize, span: Span) -> Result<()> {
        self.repeated_steps += steps;
        if self.repeated_steps > limits::REPEATED_STEPS {
            return Err(Problem::new(span, Limit::RepeatedSteps));
        }
        Ok(())
    }
}

pub(super) fn too_deep(span: Span) -> Box<Problem> {
    Problem::new(span, Limit::Depth)
}
