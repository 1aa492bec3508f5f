//! What a statement assumes, for a reader who does not have its file.

use itertools::Itertools;

use crate::model::{Law, Model, Property, Statement, Symbol, SymbolId};

/// `B[n, n] symmetric; X[n, N] ~ Normal; N > n + 1`
pub(super) fn hypotheses(statement: &Statement) -> String {
    let model = &statement.model;
    let range = statement.range.simplified();
    let conditions = range.conditions().iter().map(|condition| model.condition_text(condition));
    let declared = (0..model.symbols.len()).map(SymbolId).filter(|&id| model.owner_of_unknown(id).is_none());
    let hypotheses = statement.hypotheses.iter().map(|hypothesis| model.hypothesis_text(hypothesis));
    declared.map(|id| declaration(model, id)).chain(conditions).chain(hypotheses).join("; ")
}

fn declaration(model: &Model, id: SymbolId) -> String {
    let symbol = model.symbol(id);
    let (rows, cols) = (model.size_text(&symbol.shape.rows), model.size_text(&symbol.shape.cols));
    let shape = match (symbol.shape.rows.is_one(), symbol.shape.cols.is_one()) {
        _ if symbol.property == Property::Position && symbol.law.is_none() => {
            return format!("{} in 1..{rows}", symbol.name.ascii);
        }
        _ if symbol.property == Property::Position => String::new(),
        (true, true) => String::new(),
        (false, true) => format!("[{rows}]"),
        (_, false) => format!("[{rows}, {cols}]"),
    };
    let nature = match symbol.law {
        Some(_) => law(model, id),
        None if symbol.is_diagonal && symbol.property == Property::Symmetric => " diagonal".to_owned(),
        None if symbol.is_complex => complex_property(symbol),
        None => format!("{}{}", if symbol.is_diagonal { " diagonal" } else { "" }, property(symbol)),
    };
    let nature = nature + if symbol.is_bounded { " bounded" } else { "" };
    let mut text = match symbol.last() {
        Some(last) => {
            let (index, first, last) = (model.index_name(0), symbol.first, model.size_text(&last));
            format!("{}{shape}{nature} for {index} in {first}..{last}", symbol.name.member(&index).ascii)
        }
        None => format!("{}{shape}{nature}", symbol.name.ascii),
    };
    if let Property::Orthonormal { .. } = symbol.property {
        let frame = model.symbols.iter().filter(|other| other.property == symbol.property && other.name != symbol.name);
        text.extend(frame.map(|other| format!(", orthogonal to {}", other.name.ascii)));
    }
    text
}

fn property(symbol: &Symbol) -> &'static str {
    match symbol.property {
        Property::General if symbol.shape.is_scalar() => " real",
        Property::General | Property::Position => "",
        Property::Symmetric | Property::ComplexSymmetric => " symmetric",
        Property::ComplexOrthogonal => " orthogonal",
        Property::Skew => " skew",
        Property::Positive => " positive",
        Property::Projection => " projection",
        Property::Orthonormal { .. } => " orthonormal",
        Property::Semidefinite => " semidefinite",
    }
}

fn complex_property(symbol: &Symbol) -> String {
    match symbol.property {
        _ if symbol.is_diagonal => " complex diagonal".into(),
        Property::General => " complex".into(),
        Property::Symmetric => " hermitian".into(),
        Property::Orthonormal { .. } if symbol.shape.is_square() => " unitary".into(),
        _ => format!(" complex{}", property(symbol)),
    }
}

fn law(model: &Model, id: SymbolId) -> String {
    match model.symbol(id).law {
        Some(Law::Normal { mean: None, rows: None, cols: None }) => {
            if model.symbol(id).is_complex { " ~ ComplexNormal" } else { " ~ Normal" }.to_owned()
        }
        _ => format!(" ~ {}", model.law_formula(id).text()),
    }
}
