//! A closed form and its symbols as plain data, from which Python builds a SymPy expression.

use serde_json::{Map, Value, json};

use crate::domain::{Dims, Shape, Size};
use crate::model::{Index, NodeId, Op, Property, Statement, Symbol};
use crate::notation::Formula;

/// Those that SymPy has a form for.
const FUNCTIONS: &str = "trbar diag kron conj abs binom det exp log gamma digamma arcsin arccos relu sign step";

/// A list: the name of the operation, then its operands.
pub(super) fn node(formula: &Formula) -> Value {
    let list = |name: &str, operands: &[Formula]| [json!(name)].into_iter().chain(operands.iter().map(node)).collect();
    match formula {
        Formula::Integer(number) => json!(["integer", number.to_string()]),
        Formula::Name(name) if name.is_constant => json!(["pi"]),
        Formula::Name(name) => json!(["name", name.ascii]),
        Formula::Member(name, index) => json!(["member", name.ascii, name.member(index).ascii, index]),
        Formula::Identity => json!(["identity"]),
        Formula::SizedIdentity(size) => json!(["identity", node(size)]),
        Formula::Ones(size) => json!(["ones", node(size)]),
        Formula::Unit { at, size } => json!(["unit", node(at), node(size)]),
        Formula::Delta(left, right) => json!(["delta", node(left), node(right)]),
        Formula::Entry(of, subscripts) => [json!("entry"), node(of)]
            .into_iter()
            .chain(subscripts.iter().map(|at| at.as_ref().map_or(Value::Null, node)))
            .collect(),
        Formula::Hadamard(factors) => list("hadamard", factors),
        Formula::Blocks(rows) => [json!("blocks")].into_iter().chain(rows.iter().map(|row| list("row", row))).collect(),
        Formula::Add(terms) => list("add", terms),
        Formula::Negate(operand) => json!(["negate", node(operand)]),
        Formula::Product(factors) => list("product", factors),
        Formula::Divide(above, below) => json!(["divide", node(above), node(below)]),
        Formula::Transpose(operand) | Formula::PlainTranspose(operand) => json!(["transpose", node(operand)]),
        Formula::Adjoint(operand) => json!(["adjoint", node(operand)]),
        Formula::Raised { base, exponent } => json!(["raised", node(base), node(exponent)]),
        Formula::Factorial { of, stride } => json!(["factorial", node(of), stride]),
        Formula::Fold { is_product, index, first, last, body } => {
            json!(["fold", index, is_product, node(first), node(last), node(body)])
        }
        Formula::ImaginaryUnit => json!(["imaginary"]),
        Formula::Power { base, halves } => json!(["power", node(base), halves]),
        Formula::Sqrt(operand) => json!(["power", node(operand), 1]),
        Formula::Shared(part) => node(part),
        Formula::Unhidden(part) | Formula::Count(part) | Formula::Abbreviation(_, part) => node(part),
        Formula::Trace(operand) => json!(["trace", node(operand)]),
        Formula::Sum { index, count, conditions, body } => [json!("sum"), json!(index), node(count), node(body)]
            .into_iter()
            .chain(conditions.iter().map(node))
            .collect(),
        Formula::Chain(left, links) if let [(relation, right)] = &links[..] => {
            json!(["relation", node(left), relation, node(right)])
        }
        Formula::Call(call)
            if let Some(function) = FUNCTIONS
                .split(' ')
                .find(|function| function.eq_ignore_ascii_case(call.function.trim_start_matches('\\'))) =>
        {
            list(function, &call.arguments)
        }
        _ => json!(["other", formula.text()]),
    }
}

/// The shape of the result and of each name, and the count and first number of each family that can be given as
/// one array.
/// A size is its constant, and each term as its coefficient and its dimensions.
pub(super) fn signature(statement: &Statement) -> Value {
    let model = &statement.model;
    let names = |dims: Dims| dims.iter().map(|dim| &model.dims[dim.0].name.ascii).collect::<Vec<_>>();
    let size = |size: &Size| {
        json!([
            size.constant(),
            size.terms().iter().map(|&(dims, times)| json!([times, names(dims)])).collect::<Value>()
        ])
    };
    let shape =
        |shape: &Shape| if shape.is_scalar() { Value::Null } else { json!([size(&shape.rows), size(&shape.cols)]) };
    // An index is given as its number.
    let shape_of =
        |symbol: &Symbol| if symbol.property == Property::Position { Value::Null } else { shape(&symbol.shape) };
    let dims = model.dims.iter().map(|dim| (dim.name.ascii.clone(), Value::Null));
    let symbols = model.symbols.iter().map(|symbol| (symbol.name.ascii.clone(), shape_of(symbol)));
    let members = (0..model.node_count()).filter_map(|at| match model.node(NodeId(at)).op {
        Op::Member(family, Index::Named(at)) => {
            Some((model.symbol(family).member(at as usize).ascii.clone(), shape_of(model.symbol(family))))
        }
        _ => None,
    });
    let names: Map<_, _> = dims.chain(symbols).chain(members).collect();
    let is_plain = |symbol: &&Symbol| symbol.name.member("1").ascii == format!("{}_1", symbol.name.ascii);
    let is_alone =
        |symbol: &&Symbol| model.symbols.iter().filter(|other| other.name.ascii == symbol.name.ascii).count() == 1;
    let families = model.symbols.iter().filter(is_plain).filter(is_alone);
    let families: Map<_, _> = families
        .filter_map(|symbol| Some((symbol.name.ascii.clone(), json!([size(symbol.members.as_ref()?), symbol.first]))))
        .collect();
    json!({ "shape": shape(&model.node(statement.sides[0]).shape), "names": names, "families": families })
}
