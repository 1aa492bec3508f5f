//! What the reader and both sides of wickcheck share.

pub mod budget;
pub mod builtins;
pub mod domain;
pub mod notation;
pub mod parallel;
pub mod stack;
