//! Values that the user gives: checked, and turned into conditions on the dimensions.

use itertools::Itertools;

use super::Setting;
use super::complex::fits;
use super::values::{diagonalized, has_property};
use crate::compile::{Source, frame_of};
use crate::domain::{Condition, DimId, Size};
use crate::model::{Property, Symbol, SymbolId};
use crate::point::{Array, Parts};
use crate::{Fallible, refuse};

const LARGEST_DIMENSION: f64 = 1e9;

impl Setting<'_> {
    /// Names that the statement lacks are ignored.
    pub(super) fn give(&mut self, given: &[(String, Parts<Array>)]) -> Fallible<()> {
        let dims = &self.statement.model.dims;
        let mut fixed = Vec::new();
        for (at, dim) in dims.iter().enumerate() {
            if let Some((name, value)) = given.iter().rfind(|(name, _)| *name == dim.name.ascii) {
                let value = laid_out(name, value.clone(), false)?;
                self.equate(&Size::dim(DimId(at)), dimension(name, &value)?);
                fixed.push(format!("{name} = {}", value.entries[0]));
            }
        }
        if self.range.is_empty() {
            return refuse(format!("{} is outside the range of the expression", fixed.join(", ")));
        }
        for (name, value) in given {
            if let Some(source) = self.source(name) {
                self.give_symbol(name, source, value)?;
            }
        }
        self.check_frames()
    }

    /// A member of a family is named `x_2` or `x2`.
    fn source(&self, name: &str) -> Option<Source> {
        let member = |symbol: &Symbol| match (name.strip_prefix(&symbol.name.ascii)?, &symbol.members) {
            ("", None) => Some(0),
            (number, Some(_)) => {
                let number: i32 = number.trim_matches(['_', '{', '}']).parse().ok()?;
                usize::try_from(i64::from(number) - symbol.first).ok()
            }
            _ => None,
        };
        self.symbols().find_map(|(id, symbol)| Some(Source { symbol: id, member: member(symbol)? }))
    }

    fn equate(&mut self, size: &Size, value: usize) {
        let value = Size::literal(value as i64);
        self.range = self.range.and([Condition::at_least(size, &value), Condition::at_least(&value, size)]);
    }

    fn give_symbol(&mut self, name: &str, source: Source, value: &Parts<Array>) -> Fallible<()> {
        let symbol = self.statement.model.symbol(source.symbol);
        if self.statement.model.value_of(source.symbol).is_some() {
            return refuse(format!("`{name}` already has its value from `where`"));
        }
        let Array { rows, cols, ref entries } = value.re;
        if entries.is_empty()
            || entries.len() != rows * cols
            || !value.im.iter().chain([&value.re]).all(Array::all_finite)
        {
            return refuse(format!("the value of `{name}` must be made of finite numbers"));
        }
        let member = Size::literal(source.member as i64);
        self.range = self.range.and(symbol.members.iter().map(|members| Condition::greater(members, &member)));
        if symbol.property == Property::Position {
            return self.give_position(name, source, &laid_out(name, value.clone(), false)?);
        }
        let turned = symbol.shape.cols.is_one() && rows == 1 || symbol.shape.rows.is_one() && cols == 1;
        let value = value.clone().map(|part| if turned { part.flipped() } else { part });
        let Array { rows, cols, .. } = value.re;
        self.equate(&symbol.shape.rows, rows);
        self.equate(&symbol.shape.cols, cols);
        if self.range.is_empty() {
            return refuse(format!(
                "the value of `{name}` is {rows} by {cols}, which does not fit its declared sizes here"
            ));
        }
        let is_diagonal = value
            .im
            .iter()
            .chain([&value.re])
            .all(|part| !symbol.is_diagonal || *part == diagonalized(part, Property::General));
        let value = laid_out(name, value, symbol.is_complex)?;
        if !fits(&value, symbol) {
            return refuse(format!("the value of `{name}` is not {}", adjective(symbol)));
        }
        if !is_diagonal {
            return refuse(format!("the value of `{name}` is not diagonal"));
        }
        self.given.insert(source, value);
        Ok(())
    }

    /// An index is held as its number, since its size may still be open.
    fn give_position(&mut self, name: &str, source: Source, value: &Array) -> Fallible<()> {
        let size = &self.statement.model.symbol(source.symbol).shape.rows;
        let number = dimension(name, value).ok().map(|number| Size::literal(number as i64));
        self.range = self.range.and(number.iter().map(|number| Condition::at_least(size, number)));
        if number.is_none() || self.range.is_empty() {
            return refuse(format!("the index `{name}` must be a whole number from 1 to the size that it runs over"));
        }
        self.given.insert(source, value.clone());
        Ok(())
    }

    pub(super) fn given_value(&self, source: Source, rows: usize) -> Option<Array> {
        let given = self.given.get(&source)?;
        let is_index = self.statement.model.symbol(source.symbol).property == Property::Position;
        Some(if is_index { Array::position(rows, given.entries[0] as usize - 1) } else { given.clone() })
    }

    fn check_frames(&self) -> Fallible<()> {
        let model = &self.statement.model;
        for source in self.given.keys().sorted_by_key(|source| (source.symbol, source.member)) {
            let given = |&symbol: &SymbolId| Some((symbol, self.given.get(&Source { symbol, ..*source })?));
            let frame = frame_of(model, source.symbol).iter().filter_map(given).collect_vec();
            let is_complex = self.symbol(*source).is_complex;
            let entries =
                frame.iter().flat_map(|(_, value)| value.embedded(is_complex).flipped().entries).collect_vec();
            let length = self.given[source].rows;
            let columns = Array { rows: entries.len() / length, cols: length, entries }.flipped();
            if frame.len() > 1 && !has_property(&columns, model.symbol(source.symbol).property) {
                let names = frame.iter().map(|&(id, _)| &model.symbol(id).name.ascii).join("`, `");
                return refuse(format!("the values of `{names}` are not orthonormal together"));
            }
        }
        Ok(())
    }
}

fn laid_out(name: &str, value: Parts<Array>, is_complex: bool) -> Fallible<Array> {
    value.into_array(is_complex).map_or_else(|| refuse(format!("the value of `{name}` must be real")), Ok)
}

fn dimension(name: &str, value: &Array) -> Fallible<usize> {
    match value.entries[..] {
        [number] if number.fract() == 0.0 && (1.0..=LARGEST_DIMENSION).contains(&number) => Ok(number as usize),
        _ => refuse(format!("the dimension `{name}` must be a whole number from 1 to {LARGEST_DIMENSION}")),
    }
}

fn adjective(symbol: &Symbol) -> &'static str {
    match symbol.property {
        Property::General => "finite",
        Property::Symmetric if symbol.is_complex => "Hermitian",
        Property::Symmetric | Property::ComplexSymmetric => "symmetric",
        Property::ComplexOrthogonal => "orthogonal",
        Property::Skew => "skew",
        Property::Positive if symbol.shape.is_scalar() => "positive",
        Property::Positive if symbol.is_complex => "Hermitian positive definite",
        Property::Positive => "symmetric positive definite",
        Property::Projection => "a projection",
        Property::Orthonormal { .. } => "orthonormal",
        Property::Semidefinite if symbol.shape.is_scalar() => "at least zero",
        Property::Semidefinite if symbol.is_complex => "Hermitian positive semidefinite",
        Property::Semidefinite => "symmetric positive semidefinite",
        Property::Position => "an index",
    }
}
