//! A closed form as a Python function that needs NumPy, and SciPy only for `digamma`.

mod code;

use std::fmt::Write;

use itertools::Itertools;

use self::code::{Coder, GAMMA_RATIO};
use super::range::clauses;
use crate::api::{Outcome, printable};
use crate::model::{Property, Symbol};
use crate::notation::Formula;

const HALF_POWER: &str = "\
def _half_power(matrix, halves):
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 0) ** (halves / 2)) @ vectors.conj().T


";

const RATIO_OF_GAMMAS: &str = "\
@np.vectorize
def _gamma_ratio(a, b):
    sign = (-1) ** (math.floor(min(a, 0)) + math.floor(min(b, 0)))
    return sign * math.exp(math.lgamma(a) - math.lgamma(b))


";

/// A module that defines `closed_form`. Its arguments are keywords, and sizes follow from the arrays where they can.
///
/// # Errors
///
/// The reason, if the value has a part that no expression computes.
pub fn function(outcome: &Outcome) -> Result<String, String> {
    let (statement, judgement) = (outcome.statement().inner(), &outcome.judgement);
    if !judgement.recursion.is_empty() {
        return Err("the value is given by a recursion, and has no closed form".into());
    }
    let (model, mut body, mut ranges) = (&statement.model, String::new(), Vec::new());
    let mut coder = Coder::new(model);
    let mut is_total = false;
    for (value, condition) in outcome.conditional_values() {
        let clauses = clauses(statement, condition);
        let tests = clauses.comparisons.iter().filter_map(|comparison| coder.test(comparison)).join(" and ");
        ranges.push(clauses.comparisons.iter().map(Formula::text).chain(clauses.remarks).join(", "));
        let extent = coder.extent_of_node(statement.sides[0]);
        let value = coder.whole(value, &extent)?;
        let indent = if tests.is_empty() { "    " } else { "        " };
        is_total = tests.is_empty();
        body.extend((!is_total).then(|| format!("    if {tests}:\n")));
        for line in coder.take_definitions().into_iter().chain([format!("return {value}")]) {
            line.lines().for_each(|line| _ = writeln!(body, "{indent}{line}"));
        }
    }
    let range = ranges.iter().filter(|range| !range.is_empty()).join("; or ");
    if !is_total {
        _ = writeln!(body, "    raise ValueError(\"the closed form holds only for {}\")", quoted(&range));
    }
    let (arguments, preamble) = arguments(&mut coder);
    let range = if range.is_empty() { range } else { format!(", for {range}") };
    let mut text = String::new();
    let helpers = [("_half_power", HALF_POWER), (GAMMA_RATIO, RATIO_OF_GAMMAS)];
    let helpers = helpers.iter().filter(|helper| body.contains(helper.0)).map(|helper| helper.1).join("");
    let is_used = |module: &&str| [&helpers, &body].iter().any(|code| code.contains(&format!("{module}.")));
    for module in ["functools", "math"].into_iter().filter(is_used) {
        _ = writeln!(text, "import {module}");
    }
    text += if text.is_empty() { "import numpy as np\n" } else { "\nimport numpy as np\n" };
    text += if body.contains("scipy.") { "import scipy.special\n\n\n" } else { "\n\n" };
    text += &helpers;
    let star = if arguments.is_empty() { "" } else { "*, " };
    _ = writeln!(text, "def closed_form({star}{}):", arguments.join(", "));
    _ = writeln!(text, "    \"\"\"{}\"\"\"", quoted(&(statement.reading() + &range)));
    Ok(text + &preamble + &body)
}

/// The arguments that the code names, in order of declaration, and the lines that make arrays of them and read off the
/// sizes.
fn arguments(coder: &mut Coder) -> (Vec<String>, String) {
    let (model, mut arguments, mut lines, mut sizes) = (coder.model, Vec::new(), String::new(), String::new());
    let symbols = model.symbols.iter().filter(|symbol| coder.is_used(symbol)).collect_vec();
    let is_array = |symbol: &Symbol| {
        symbol.members.is_some() || (!symbol.shape.is_scalar() && symbol.property != Property::Position)
    };
    for dim in &model.dims {
        let Some(name) = coder.used_dim(&dim.name) else { continue };
        let axis = |symbol: &Symbol| {
            let own = [&symbol.shape.rows, &symbol.shape.cols]
                .into_iter()
                .filter(|size| !size.is_one() && symbol.property != Property::Position);
            symbol.members.iter().chain(own).position(|size| model.size_text(size) == dim.name.ascii)
        };
        match symbols.iter().find_map(|symbol| Some((symbol, axis(symbol)?))) {
            Some((symbol, axis)) => _ = writeln!(sizes, "    {name} = {}.shape[{axis}]", coder.symbol(symbol)),
            None => arguments.push(name),
        }
    }
    for symbol in symbols {
        let (name, entries) = (coder.symbol(symbol), if symbol.is_complex { "complex" } else { "float" });
        if is_array(symbol) {
            let entries = if symbol.property == Property::Position { "int" } else { entries };
            _ = writeln!(lines, "    {name} = np.asarray({name}, dtype={entries})");
        }
        arguments.push(name);
    }
    (arguments, lines + &sizes)
}

fn quoted(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"")
}
