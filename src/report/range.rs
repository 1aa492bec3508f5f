//! Where a value holds, as formulas for the formats that cannot take text.

use itertools::Itertools;

use crate::model::Statement;
use crate::notation::{Formula, Name};

/// The longer ones come first.
const RELATIONS: [&str; 6] = [">=", "<=", "!=", ">", "<", "="];

#[derive(Default)]
pub(super) struct Clauses {
    /// Each is a chain of two sides.
    pub comparisons: Vec<Formula>,
    /// What is said in words.
    pub remarks: Vec<String>,
}

/// The statement's own hypotheses, and those of the condition that is printed with a value.
pub(super) fn clauses(statement: &Statement, condition: Option<&str>) -> Clauses {
    let stated = statement.hypotheses.iter().map(|hypothesis| statement.model.hypothesis_text(hypothesis));
    let (mut rereader, mut clauses, mut depth) = (statement.rereader(), Clauses::default(), 0);
    let is_union = condition.is_some_and(|condition| condition.contains("; or "));
    let parts = condition.unwrap_or_default().split(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth == 0 && !is_union
    });
    for clause in stated.chain(parts.map(|part| part.trim().to_owned())).filter(|clause| !clause.is_empty()).unique() {
        let mut side = |text: &str| {
            let is_index = text.len() == 1 && text.starts_with(char::is_alphabetic);
            rereader.as_mut()?.formula(text).or_else(|| is_index.then(|| Formula::Name(Name::new(text))))
        };
        let comparison = RELATIONS.into_iter().find_map(|relation| {
            let (left, right) = clause.split_once(&format!(" {relation} "))?;
            Some(Formula::Chain(Box::new(side(left)?), vec![(relation, side(right)?)]))
        });
        match comparison {
            Some(comparison) => clauses.comparisons.push(comparison),
            None => clauses.remarks.push(clause),
        }
    }
    clauses
}
