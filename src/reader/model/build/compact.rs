//! Keeps of a finished graph what the statement uses, in order of declaration, and works out its range.

use itertools::Itertools;

use super::chain::Chain;
use super::draft::Draft;
use super::numbering::Numbering;
use crate::domain::{Condition, DimId, Range, Shape, Size};
use crate::model::{Averaged, Comparison, Index, Kind, Law, Model, NodeId, Op, Property, Statement, Symbol, SymbolId};
use crate::syntax::problem::{BadShape, BadStatement, Hint, Limit};
use crate::syntax::{Problem, Result, Span};

pub(super) struct Parts {
    pub kind: Kind,
    pub chain: Chain,
    pub range_is_stated: bool,
    /// The linear conditions of `if`, and those that counts need.
    pub stated: Vec<Condition>,
    /// Those of `assume` and `where`, which may be about other dimensions altogether.
    pub background: Vec<Condition>,
    pub hypotheses: Vec<Comparison>,
    pub of_laws: std::ops::Range<usize>,
}

/// What a statement uses, by the draft's numbers.
pub(super) struct Used {
    pub nodes: Vec<NodeId>,
    pub symbols: Vec<bool>,
    pub dims: Vec<bool>,
    conditions: Vec<Condition>,
}

/// `ranks` orders the dimensions and the symbols.
pub(super) fn statement(draft: Draft, ranks: &[Vec<usize>; 2], parts: Parts, place: Span) -> Result<Statement> {
    let Draft { sources, mut model, notes, open_sizes, caveat, ambiguous, .. } = draft;
    let used = used(&model, &parts);
    if let Some(span) = used.dims.iter().positions(|&used| used).find_map(|dim| open_sizes.borrow().span(DimId(dim))) {
        return Err(Problem::new(span, BadShape::Unsized { text: sources.excerpt(span) }));
    }
    let ones = vec![1; model.dims.len()];
    let holds_always = |c: &Condition| c.slack().terms().iter().all(|t| t.1 > 0) && c.holds_at(&ones);
    let conditions = used.conditions.iter().filter(|condition| !holds_always(condition)).unique().collect_vec();
    check_range(&model, &conditions, place)?;
    let numbering = Numbering::new(&model, ranks, &used);
    let range =
        conditions.iter().map(|condition| Condition::non_negative(&numbering.size(condition.slack()))).collect();
    let (model, numbering) = numbering.model(&mut model, &used);
    Ok(Statement {
        kind: parts.kind,
        label: None,
        spans: Default::default(),
        origin: Default::default(),
        written: None,
        file: sources.file(place).into(),
        line: sources.line(place),
        model,
        sides: parts.chain.sides.iter().map(|&side| numbering.node(side)).collect(),
        links: parts.chain.links.iter().map(|&link| numbering.link(link)).collect(),
        range,
        hypotheses: parts.hypotheses.iter().map(|&hypothesis| numbering.comparison(hypothesis)).collect(),
        of_laws: parts.of_laws,
        range_is_stated: parts.range_is_stated,
        notes,
        caveat,
        ambiguous,
        is_partial: false,
    })
}

fn check_range(model: &Model, conditions: &[&Condition], place: Span) -> Result<()> {
    let numbers = |slack: &Size| slack.terms().iter().map(|term| term.1).chain([slack.constant()]).collect_vec();
    if conditions.iter().flat_map(|condition| numbers(condition.slack())).any(|number| number.abs() >= 1 << 30) {
        return Err(Problem::new(place, Limit::StatementSize));
    }
    if !conditions.iter().copied().cloned().collect::<Range>().is_empty() {
        return Ok(());
    }
    let symbolic = conditions.iter().filter(|condition| condition.slack().as_literal().is_none());
    let listed = symbolic.map(|condition| model.condition_text(condition)).collect();
    let hint = if conditions.iter().any(|condition| condition.slack().as_literal().is_some()) {
        Hint::FailsAtValues
    } else {
        Hint::AllConditions(listed)
    };
    Err(Problem::new(place, BadStatement::EmptyRange).hint(hint))
}

fn used(model: &Model, parts: &Parts) -> Used {
    let mut roots = parts
        .chain
        .sides
        .iter()
        .chain(&parts.chain.roots)
        .copied()
        .chain(parts.hypotheses.iter().flat_map(|h| [h.left, h.right]))
        .collect_vec();
    loop {
        let mut used = reached(model, &roots);
        // A dimension is whole and positive, which confines the symbols in its value even if nothing else names it.
        let symbols = used.symbols.iter().positions(|&is_used| is_used).map(SymbolId);
        for (dim, is_used) in model.dims.iter().zip(&mut used.dims) {
            *is_used |= dim.value.is_some_and(|value| symbols.clone().any(|symbol| model.names(value, symbol)));
        }
        used.conditions.splice(0..0, parts.stated.iter().cloned());
        add_background(model, &mut used, &parts.background);
        let values = model.dims.iter().zip(&used.dims).filter_map(|(dim, &used)| dim.value.filter(|_| used));
        let more = values.filter(|node| used.nodes.binary_search(node).is_err()).collect_vec();
        if more.is_empty() {
            return used;
        }
        roots.extend(more);
    }
}

fn reached(model: &Model, roots: &[NodeId]) -> Used {
    let (mut symbols, mut dims) = (vec![false; model.symbols.len()], vec![false; model.dims.len()]);
    let (nodes, mut last_member) = (model.needed(roots), vec![1; model.symbols.len()]);
    let mut of_entries = Vec::new();
    for node in nodes.iter().map(|&node| model.node(node)) {
        node.shape.rows.dims().chain(node.shape.cols.dims()).for_each(|dim| dims[dim.0] = true);
        match &node.op {
            Op::Dim(dim) | Op::Limit { dim, .. } | Op::Series { dim, .. } => dims[dim.0] = true,
            &Op::Unit(Index::Named(number)) => {
                of_entries.push(Condition::at_least(&node.shape.rows, &Size::literal(number)))
            }
            Op::Sum { count, .. } => count.dims().for_each(|dim| dims[dim.0] = true),
            Op::Symbol(s)
            | Op::Member(s, _)
            | Op::Where { variable: s, .. }
            | Op::Diff { variable: s, .. }
            | Op::Minimum { variable: s, .. }
            | Op::Solve { variable: s, .. }
            | Op::Argmin { variable: s, .. } => symbols[s.0] = true,
            _ => {}
        }
        let named = if let Op::Member(family, index) = node.op { Some(Averaged::Member(family, index)) } else { None };
        for member in node.op.averaged().iter().chain(&named) {
            if let Averaged::Member(family, Index::Named(number)) = *member {
                last_member[family.0] = last_member[family.0].max(number);
            }
        }
    }
    let used = || model.symbols.iter().zip(&last_member).zip(&symbols).filter(|pair| *pair.1).map(|pair| pair.0);
    let mut conditions = used().flat_map(|(symbol, &last)| conditions_of(symbol, last)).chain(of_entries).collect_vec();
    let properties = model.symbols.iter().map(|symbol| symbol.property);
    for frame in properties.filter(|property| matches!(property, Property::Orthonormal { .. })).unique() {
        let shapes = used().filter(|pair| pair.0.property == frame).map(|pair| pair.0.shape.clone());
        let whole = shapes.reduce(|whole, shape| Shape { cols: &whole.cols + &shape.cols, ..whole });
        conditions.extend(whole.map(|whole| Condition::at_least(&whole.rows, &whole.cols)));
    }
    Used { nodes, symbols, dims, conditions }
}

/// A condition is left out only if it shares no dimension with those kept, and all such can be met together.
fn add_background(model: &Model, used: &mut Used, background: &[Condition]) {
    let mut apart = background.iter().cloned().unique().collect_vec();
    loop {
        used.conditions.iter().flat_map(|condition| condition.slack().dims()).for_each(|dim| used.dims[dim.0] = true);
        let matters = |dim: DimId| used.dims[dim.0] || model.dims[dim.0].value.is_some();
        let mut joined = apart.extract_if(.., |condition| condition.slack().dims().any(matters)).collect_vec();
        if joined.is_empty() {
            let rest: Range = apart.iter().cloned().collect();
            if apart.is_empty() || rest.point(model.dims.len(), |_, least| least).is_some() {
                return;
            }
            joined = std::mem::take(&mut apart);
        }
        used.conditions.append(&mut joined);
    }
}

fn conditions_of(symbol: &Symbol, last_member: i64) -> Vec<Condition> {
    let degrees = if let Some(Law::Wishart { degrees, .. }) = &symbol.law { Some(degrees) } else { None };
    let sizes = [&symbol.shape.rows, &symbol.shape.cols].into_iter().chain(degrees);
    let members = symbol.members.iter().map(|count| Condition::at_least(count, &Size::literal(last_member)));
    sizes.map(|size| Condition::at_least(size, &Size::one())).chain(members).collect()
}
