//! A closed form at numbers, none of which may be left to chance.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::api::given::{self, Given, Values};
use crate::api::{Options, Outcome};
use crate::domain::{Condition, DimId, Range, Size};
use crate::model::{Law, Property, Statement, Symbol};
use crate::notation::{ALL, Formula};
use crate::numeric::{self, Array, Parts, Point};
use crate::verdict;

/// The value at each point, or nothing where the point is outside the range or the value does not exist.
pub(super) fn values_at(
    statement: &Statement,
    needed: &[String],
    arrays: &[(String, Given)],
    points: &[Vec<(String, Given)>],
    options: &Options,
) -> Result<Vec<Option<Parts<Array>>>, String> {
    let value = |numbers: &Vec<(String, Given)>| {
        let at: Vec<_> = arrays.iter().chain(numbers).cloned().collect();
        let (values, budget) = (given::values(statement, &at)?, options.budget());
        let is_given = |name: &str| values.iter().any(|value| value.0 == name);
        let mut lean = given::with_only(statement, |symbol| match (&symbol.members, &symbol.law) {
            (None, _) => symbol.shape.is_scalar() || is_given(&symbol.name.ascii),
            (_, None | Some(Law::Noise { .. })) => true,
            // It may have a member for each of a million steps.
            _ => values.iter().any(|value| is_of(symbol, &value.0)),
        });
        let point = numeric::seeded_point(&lean, &lean.range, &values, options.seed, &budget);
        if point.is_err() {
            // What fails even with no range is a wrong value.
            (lean.range, lean.hypotheses) = (Range::default(), Vec::new());
            numeric::seeded_point(&lean, &lean.range, &values, options.seed, &budget)?;
        }
        let implied = implied_names(statement, &values);
        let families = point.as_ref().ok().map(|point| given_families(statement, point, is_given));
        let is_whole =
            |name: &String| families.as_ref().map_or(name.ends_with(ALL), |families| families.contains(name));
        if let Some(name) = needed.iter().find(|name| !is_given(name) && !implied.contains(name) && !is_whole(name)) {
            let name = name.strip_suffix(&format!("_{ALL}")).unwrap_or(name);
            return Err(format!("the closed form needs a value for `{name}`"));
        }
        point.map_or(Ok(None), |point| verdict::value_at(statement, &point, &budget))
    };
    options.run(|| points.par_iter().map(value).collect())
}

/// Those of the formula, of its range and of its shape.
pub(super) fn needed_names(outcome: &Outcome) -> BTreeSet<String> {
    let statement = outcome.statement().inner();
    let (model, mut names) = (&statement.model, BTreeSet::new());
    outcome.plain_value().iter().for_each(|value| collect_names(value, &mut names));
    let equations = outcome.equations();
    if !equations.is_empty() {
        equations.iter().for_each(|equation| collect_names(equation, &mut names));
        names.retain(|name| takes_value(statement, name));
    }
    let shape = &model.node(statement.sides[0]).shape;
    let in_range = |name: &str| {
        let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
        outcome.condition().unwrap_or_default().split(is_apart).any(|word| word == name)
    };
    for (at, dim) in model.dims.iter().enumerate() {
        if in_range(&dim.name.ascii) || shape.rows.dims().chain(shape.cols.dims()).any(|other| other == DimId(at)) {
            names.insert(dim.name.ascii.clone());
        }
    }
    names
}

/// Whether the name is that of the symbol, or of one or all of its members.
fn is_of(symbol: &Symbol, name: &str) -> bool {
    let rest = name.strip_prefix(&symbol.name.ascii);
    rest.is_some_and(|rest| rest.is_empty() || symbol.members.is_some() && rest.starts_with('_'))
}

/// The terms of a recursion do not, nor does what a mean of them averages.
fn takes_value(statement: &Statement, name: &str) -> bool {
    let (model, free) = (&statement.model, statement.model.free_variables(&statement.sides[..1]));
    let mut symbols = model.symbols.iter().filter(|symbol| symbol.law.is_none());
    model.dims.iter().any(|dim| dim.name.ascii == name)
        || symbols.any(|symbol| is_of(symbol, name))
        || free.into_iter().any(|id| is_of(model.symbol(id), name))
}

/// A family that is named by an index is needed whole.
fn collect_names(formula: &Formula, names: &mut BTreeSet<String>) {
    match formula {
        Formula::Name(name) if name.is_constant => {}
        Formula::Name(name) => names.extend([name.ascii.clone()]),
        Formula::Member(name, index) if index.parse::<u64>().is_ok() => {
            names.extend([name.member(index).ascii.clone()])
        }
        Formula::Member(name, index) => {
            let words = index.split([' ', '-']).filter(|word| word.starts_with(char::is_alphabetic));
            names.extend(words.map(String::from).chain([name.member(ALL).ascii.clone()]))
        }
        Formula::Sum { index, .. } | Formula::Fold { index, .. } => {
            let mut inner = BTreeSet::new();
            formula.parts().into_iter().for_each(|part| collect_names(part, &mut inner));
            names.extend(inner.into_iter().filter(|name| *name != **index));
        }
        _ => formula.parts().into_iter().for_each(|part| collect_names(part, names)),
    }
}

/// The names that stand for whole families, of those whose members are all given.
fn given_families(statement: &Statement, point: &Point, is_given: impl Fn(&str) -> bool) -> Vec<String> {
    let families = statement.model.symbols.iter().zip(&point.symbols).filter(|(symbol, members)| {
        symbol.members.is_some() && (1..=members.len()).all(|at| is_given(&symbol.member(at).ascii))
    });
    families.map(|(symbol, _)| symbol.name.member(ALL).ascii.clone()).collect()
}

/// The dimensions that `where`, or the shapes of the given arrays, settle.
fn implied_names<'a>(statement: &'a Statement, values: &Values) -> Vec<&'a String> {
    let model = &statement.model;
    let value = |name: &String| values.iter().find(|value| value.0 == *name).map(|value| &value.1.re);
    let dims = model.dims.iter().enumerate();
    let mut sizes: Vec<_> = dims
        .clone()
        .filter_map(|(at, dim)| Some((Size::dim(DimId(at)), value(&dim.name.ascii)?.entries[0] as i64)))
        .collect();
    let first = |symbol: &Symbol| if symbol.members.is_some() { symbol.member(1) } else { symbol.name.clone() };
    let arrays = model.symbols.iter().filter(|symbol| symbol.property != Property::Position);
    for (shape, array) in arrays.filter_map(|symbol| Some((&symbol.shape, value(&first(symbol).ascii)?))) {
        let (rows, cols) = if shape.rows.is_one() || shape.cols.is_one() {
            (array.entries.len(), array.entries.len())
        } else {
            (array.rows, array.cols)
        };
        let sides = [(shape.rows.clone(), rows as i64), (shape.cols.clone(), cols as i64)];
        sizes.extend(sides.into_iter().filter(|side| !side.0.is_one()));
    }
    let both_ways = |(size, value): (Size, i64)| {
        [Condition::non_negative(&(&size + -value)), Condition::non_negative(&(&-&size + value))]
    };
    let range: Range = sizes.into_iter().flat_map(both_ways).collect();
    let is_settled = |at| matches!(range.bounds(DimId(at)), (least, Some(greatest)) if least == greatest);
    dims.filter(|&(at, dim)| dim.value.is_some() || is_settled(at)).map(|(_, dim)| &dim.name.ascii).collect()
}
