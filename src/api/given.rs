//! Numbers that a user puts in for dimensions and symbols.

use itertools::Itertools;

use crate::domain::Shape;
use crate::model::{Law, Op, Statement, Symbol};
use crate::numeric::{Array, Parts};
use crate::syntax::canonical_name;

/// The value of a dimension or a symbol.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Given {
    /// For a dimension or an index, a whole number.
    Scalar(f64),
    /// The entries of a row or a column.
    Vector(Vec<f64>),
    /// A list of rows.
    Matrix(Vec<Vec<f64>>),
    /// A list of rows, each entry as its real and its imaginary part. A scalar or a vector is one row.
    Complex(Vec<Vec<(f64, f64)>>),
}

pub(crate) type Values = Vec<(String, Parts<Array>)>;

pub(super) fn scalar(number: f64) -> Parts<Array> {
    Array { rows: 1, cols: 1, entries: vec![number] }.into()
}

/// The name as the statement spells it, if the statement has it.
pub(super) fn spelling<'a>(statement: &'a Statement, name: &str) -> Option<&'a str> {
    let model = &statement.model;
    let names = model.dims.iter().map(|dim| &dim.name).chain(model.symbols.iter().map(|symbol| &symbol.name));
    let wanted = canonical_name(name)?;
    let alike = names.map(|name| name.ascii.as_str()).filter(|name| canonical_name(name).as_ref() == Some(&wanted));
    // Names that differ only in their font must be given as they are printed.
    match alike.collect::<Vec<_>>()[..] {
        [only] => Some(only),
        ref several => several.iter().copied().find(|&spelled| spelled == name),
    }
}

pub(crate) fn values(statement: &Statement, at: &[(impl AsRef<str>, Given)]) -> Result<Values, String> {
    let value = |name: &str, given: &Given| {
        let matrix = |rows: &[Vec<f64>]| {
            let cols = rows.iter().map(Vec::len).all_equal_value();
            let cols = cols.map_err(|_| format!("the value of `{name}` must have rows of one length"))?;
            Ok::<_, String>(Array { rows: rows.len(), cols, entries: rows.concat() })
        };
        let array = match given {
            Given::Scalar(number) => scalar(*number),
            Given::Vector(entries) => Array { rows: entries.len(), cols: 1, entries: entries.clone() }.into(),
            Given::Matrix(rows) => matrix(rows)?.into(),
            Given::Complex(rows) => {
                let (re, im): (Vec<_>, Vec<_>) = rows.iter().map(|row| row.iter().copied().unzip()).unzip();
                Parts { re: matrix(&re)?, im: Some(matrix(&im)?) }
            }
        };
        Ok((spelling(statement, name).unwrap_or(name).to_owned(), array))
    };
    let values = at.iter().map(|(name, given)| value(name.as_ref(), given)).collect::<Result<Values, String>>()?;
    let twice = values.iter().map(|value| &value.0).duplicates().next().cloned();
    twice.map_or(Ok(values), |name| Err(format!("`{name}` is given twice")))
}

/// As `values`, but a value for a random symbol is refused, since sampling would ignore it.
pub(super) fn fixed_values(statement: &Statement, at: &[(&str, Given)]) -> Result<Values, String> {
    let values = values(statement, at)?;
    let mut random = statement.model.symbols.iter().filter(|symbol| symbol.law.is_some());
    match random.find(|symbol| values.iter().any(|value| value.0 == symbol.name.ascii)) {
        Some(symbol) => Err(format!("`{}` is random, and cannot be given a value", symbol.name.ascii)),
        None => Ok(values),
    }
}

/// A copy to find points for, in which next to nothing is drawn and unwanted symbols take no room.
/// A closed form can then be evaluated at sizes far too large to sample.
pub(crate) fn with_only(statement: &Statement, wanted: impl Fn(&Symbol) -> bool) -> Statement {
    let model = &statement.model;
    let is_kept = |node| match model.node(node).op {
        Op::Symbol(id) | Op::Member(id, _) => model.symbol(id).law.is_none() && wanted(model.symbol(id)),
        _ => true,
    };
    let mut statement = statement.clone();
    for symbol in &mut statement.model.symbols {
        if !wanted(symbol) {
            *symbol = Symbol { is_complex: symbol.is_complex, ..Symbol::fixed(symbol.name.clone(), Shape::scalar()) };
        }
        // The law says what values its moments can have, and a single entry is cheap to draw.
        symbol.law.take_if(|law| match law {
            Law::Noise { moments, .. } => !model.needed(moments).into_iter().all(is_kept) || symbol.index.is_some(),
            _ => true,
        });
    }
    statement
}
