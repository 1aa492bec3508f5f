//! Writes out a recursion where one of its terms is used.
//!
//! A first reading finds the sequences that are needed, and their shapes. A second one builds them, in their order.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Binding, Free};
use super::draft::Draft;
use super::linear::{Linear, Variable};
use super::symbols::Mentions;
use super::value::{Operand, Value};
use super::{Builder, counts, indices, lets, names, starts};
use crate::domain::Shape;
use crate::model::scope::{Entry, Meaning};
use crate::model::{NodeId, Op, Recursion, Sequence, SymbolId};
use crate::syntax::problem::{BadStep, Limit};
use crate::syntax::{Call, Problem, Result, Span, limits};

/// A sequence, with what it sees of the binders around it: the number for a new sum, and the bound variables.
type Site<'a> = (&'a str, usize, Vec<SymbolId>);

#[derive(Default)]
pub(super) struct Recursions<'a> {
    /// The innermost last.
    open: Vec<Frame<'a>>,
    /// The keys of the sequences whose start or update is being read, the innermost last.
    reading: Vec<&'a str>,
    known: FxHashMap<Site<'a>, (Recursion, usize, Mentions<'a>)>,
}

impl Recursions<'_> {
    /// That of a sequence which is being read.
    fn shape(&self, key: &str) -> Option<&Shape> {
        self.open.iter().flat_map(|frame| &frame.sequences).find(|open| open.0.name.key == key).map(|open| &open.1)
    }
}

/// A recursion that is being read.
struct Frame<'a> {
    counter: usize,
    sequences: Vec<(&'a Entry, Shape)>,
    /// These two are known only in the second reading.
    is_complex: bool,
    random: Vec<SymbolId>,
    /// The nodes of the first reading.
    found: Vec<NodeId>,
    /// How many means are open inside it.
    means: usize,
    /// How many variables are bound outside it.
    outer: usize,
    /// The names that its own means bind around an earlier term.
    bound: FxHashSet<String>,
}

fn frame<'b, 'a>(builder: &'b mut Builder<'a>) -> &'b mut Frame<'a> {
    builder.recursions.open.last_mut().expect("a recursion is being read")
}

pub(super) fn in_call<'a, T>(builder: &mut Builder<'a>, call: &Call, build: impl FnOnce(&mut Builder<'a>) -> T) -> T {
    let means = usize::from(call.function.averages());
    builder.recursions.open.last_mut().into_iter().for_each(|frame| frame.means += means);
    let built = build(builder);
    builder.recursions.open.last_mut().into_iter().for_each(|frame| frame.means -= means);
    built
}

/// Of a `let` with an index and a start.
pub(super) fn term<'a>(builder: &mut Builder<'a>, entry: &'a Entry, at: Linear, span: Span) -> Result<NodeId> {
    let (Recursions { open, reading, .. }, key) = (&builder.recursions, entry.name.key.as_str());
    // Under a mean, another sequence is averaged with all its past, and so is a recursion of its own.
    let now = open.last().filter(|frame| frame.means == 0 || reading.last() == Some(&key));
    if let Some(back) = now.and_then(|frame| Linear::from(Variable::Counter(frame.counter)).minus(&at).number()) {
        return earlier(builder, entry, back, span);
    }
    let start = builder.setting.starts(entry).into_iter().find(|start| Some(start.0) == at.number());
    if let Some((_, start)) = start.filter(|_| reading.contains(&key)) {
        let value = names::value_outside_function(builder, &start.name.key, span)?;
        let fitted = builder.recursions.shape(key).and_then(|shape| value.fit(&mut builder.draft, shape));
        return fitted.map_or_else(|| value.at(span).sized(&mut builder.draft), Ok);
    }
    let (recursion, sequence) = recursion(builder, entry, span)?;
    let (Sequence { first, starts, .. }, draft) = (&recursion.sequences[sequence], &mut builder.draft);
    if let Some((number, _)) = start {
        return Ok(starts[(number - first) as usize]);
    }
    let (like, at) = (starts[0], counts::node(draft, &at, span)?);
    let node = draft.like(Op::Term { recursion, sequence, at }, like);
    Ok(draft.placed(node, span))
}

/// The value of a name, which if it is a start of `0` or `I` gets the shape of its sequence.
pub(super) fn with_shape(builder: &mut Builder, key: &str, value: Value, span: Span) -> Value {
    if matches!(value, Value::Sized(_)) || builder.bindings.argument(key).is_some() {
        return value;
    }
    let Some((entry, number)) = builder.setting.get(key).and_then(|start| builder.setting.started_by(start)) else {
        return value;
    };
    let shaped = match builder.recursions.shape(&entry.name.key) {
        Some(shape) => value.fit(&mut builder.draft, shape),
        None if builder.recursions.reading.contains(&entry.name.key.as_str()) => None,
        None => term(builder, entry, number.into(), span).ok(),
    };
    shaped.map_or(value, Value::Sized)
}

fn earlier<'a>(builder: &mut Builder<'a>, entry: &'a Entry, back: i64, span: Span) -> Result<NodeId> {
    if back < 0 {
        return Err(Problem::new(span, BadStep::Forwards { text: builder.draft.excerpt(span) }));
    }
    let place = |frame: &Frame| frame.sequences.iter().position(|open| open.0.name.key == entry.name.key);
    if place(frame(builder)).is_none() {
        survey(builder, entry, span)?;
    }
    let frame = builder.recursions.open.last_mut().expect("a recursion is being read");
    let inner = builder.bindings.variables().count().saturating_sub(frame.outer);
    frame.bound.extend(builder.bindings.variables().take(inner).map(|variable| variable.0.clone()));
    let sequence = place(frame).expect("it was added");
    let op = Op::Earlier { counter: frame.counter, sequence, back, is_complex: frame.is_complex };
    let node = builder.draft.earlier(op, frame.sequences[sequence].1.clone(), &frame.random);
    builder.draft.places.entry(node).or_insert(span);
    Ok(node)
}

/// The one that defines this sequence, and its place in that.
fn recursion<'a>(builder: &mut Builder<'a>, entry: &'a Entry, span: Span) -> Result<(Recursion, usize)> {
    let variables = builder.bindings.variables().map(|variable| variable.1).collect();
    let site = (entry.name.key.as_str(), builder.bindings.free_index(), variables);
    if !builder.recursions.known.contains_key(&site) {
        let counter = builder.draft.new_counter();
        let (sequences, is_complex, random, found, means, bound) = Default::default();
        let outer = builder.bindings.variables().count();
        builder.recursions.open.push(Frame { counter, sequences, is_complex, random, found, means, outer, bound });
        let built = names::with_mentions(builder, |builder| build(builder, entry, span));
        let Frame { bound, .. } = builder.recursions.open.pop().expect("it was opened");
        let ((recursion, sequence), mentions) = built?;
        // An earlier term is a plain value, and would not follow the new law of a name that it rests on.
        let parts =
            recursion.sequences.iter().flat_map(|it| it.starts.iter().chain([&it.update])).copied().collect_vec();
        let is_named = |symbol| parts.iter().any(|&part| builder.draft.model.names_freely(part, symbol));
        if bound.iter().any(|key| mentions.contains(key.as_str()))
            || builder.bindings.variables().any(|outer| bound.contains(outer.0) && is_named(outer.1))
        {
            return Err(Problem::new(span, BadStep::BinderOfTerms { name: entry.name.name.ascii.clone() }));
        }
        builder.recursions.known.insert(site.clone(), (recursion, sequence, mentions));
    }
    let (recursion, sequence, mentions) = builder.recursions.known[&site].clone();
    builder.symbols.mentions.extend(mentions);
    Ok((recursion, sequence))
}

fn build<'a>(builder: &mut Builder<'a>, wanted: &'a Entry, span: Span) -> Result<(Recursion, usize)> {
    survey(builder, wanted, span)?;
    let (counter, found) = (builder.draft.new_counter(), std::mem::take(&mut frame(builder).found));
    let is_complex = found.iter().any(|&node| builder.draft.is_complex(node));
    let random = found.iter().flat_map(|&node| builder.draft.random(node)).copied().sorted().dedup().collect();
    let open = frame(builder);
    open.sequences.sort_by_key(|(entry, _)| (entry.rank, &entry.name.key));
    (open.counter, open.is_complex, open.random) = (counter, is_complex, random);
    let listed = open.sequences.clone();
    let read = |(entry, shape): &(&'a Entry, Shape)| {
        within(builder, entry, span, |builder| {
            starts::read(builder, entry).and_then(|starts| sequence(builder, entry, &starts, shape, span))
        })
    };
    let recursion = Recursion { counter, sequences: listed.iter().map(read).try_collect()? };
    let is_random = !frame(builder).random.is_empty();
    check(&builder.draft, &recursion, is_random, span)?;
    Ok((recursion, listed.iter().position(|open| open.0.name.key == wanted.name.key).expect("it was added")))
}

/// Reads a part of a sequence, apart from the indices and the `let`s around its use.
fn within<'a, T>(
    builder: &mut Builder<'a>,
    entry: &'a Entry,
    span: Span,
    read: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<T> {
    if builder.recursions.reading.contains(&entry.name.key.as_str()) {
        return Err(Problem::new(span, BadStep::Tangled { text: builder.draft.excerpt(span) }));
    } else if builder.recursions.reading.len().max(frame(builder).sequences.len()) > limits::SEQUENCES {
        return Err(Problem::new(span, Limit::Sequences));
    }
    let (open, free) =
        (std::mem::take(&mut builder.symbols.open), std::mem::replace(&mut builder.bindings.free, Free::None));
    let folds = std::mem::take(&mut builder.indices.folds);
    builder.recursions.reading.push(&entry.name.key);
    builder.bindings.open(Binding::Recursion);
    let result = read(builder);
    builder.bindings.close();
    builder.recursions.reading.pop();
    (builder.symbols.open, builder.bindings.free, builder.indices.folds) = (open, free, folds);
    result
}

/// Adds a sequence to the recursion that is being read, with those that it needs.
fn survey<'a>(builder: &mut Builder<'a>, entry: &'a Entry, span: Span) -> Result<()> {
    within(builder, entry, span, |builder| {
        let starts = starts::read(builder, entry)?;
        let (sequences, found) = (frame(builder).sequences.len(), frame(builder).found.len());
        let attempt = |builder: &mut Builder<'a>, shape: &Shape| {
            let open = frame(builder);
            open.sequences.truncate(sequences);
            open.found.truncate(found);
            open.sequences.push((entry, shape.clone()));
            // An `Op::Earlier` of another attempt has another shape, and so is another node.
            let Sequence { starts, update, .. } = sequence(builder, entry, &starts, shape, span)?;
            frame(builder).found.extend(starts.into_iter().chain([update]));
            Ok(())
        };
        let shape = match starts::shape(&builder.draft, &starts.1) {
            Some(shape) => shape,
            None => only_shape(builder, entry, &starts.1, attempt)?,
        };
        attempt(builder, &shape)
    })
}

/// The shape in which a sequence can be read, if its starts have none. Else the error of the attempt that came furthest.
fn only_shape<'a>(
    builder: &mut Builder<'a>,
    entry: &Entry,
    starts: &[Operand],
    attempt: impl Fn(&mut Builder<'a>, &Shape) -> Result<()>,
) -> Result<Shape> {
    let (mut tried, mut errors) = (FxHashSet::default(), Vec::new());
    while let Some(shape) = starts::candidates(&builder.draft, starts).into_iter().find(|shape| !tried.contains(shape))
    {
        builder.work.spend(builder.draft.size(), entry.name.span)?;
        let before = builder.work.parts();
        match attempt(builder, &shape) {
            Ok(()) if starts::rivals(starts, &shape).iter().any(|rival| attempt(builder, rival).is_ok()) => {
                return Err(Problem::new(starts[0].span, BadStep::Unshaped { name: entry.name.name.ascii.clone() }));
            }
            Ok(()) => return Ok(shape),
            Err(problem) if problem.cause.is_of_shapes() => errors.push((builder.work.parts() - before, problem)),
            Err(problem) => return Err(problem),
        }
        tried.insert(shape);
    }
    Err(errors.into_iter().rev().max_by_key(|error| error.0).expect("a scalar was tried").1)
}

fn sequence<'a>(
    builder: &mut Builder<'a>,
    entry: &'a Entry,
    (first, starts): &(i64, Vec<Operand>),
    shape: &Shape,
    span: Span,
) -> Result<Sequence> {
    let Meaning::Let(body) = &entry.meaning else { unreachable!("only a `let` has starts") };
    let index = Linear::from(Variable::Counter(frame(builder).counter)).plus((-body.shift).into());
    let (name, index) =
        (body.index.as_deref().unwrap_or_default(), counts::selector(&mut builder.draft, &index, span)?);
    let update = indices::with_index(builder, name, index, |builder| {
        names::without_cycle(builder, entry, span, |builder| lets::expand(builder, entry, body, &[], span))
    })?;
    let draft = &mut builder.draft;
    let mut fitted = |part: &Operand| {
        part.value.fit(draft, shape).ok_or_else(|| {
            let (name, start) = (entry.name.name.ascii.clone(), draft.model.extent(shape));
            Problem::new(part.span, BadStep::ShapeChanges { name, start, found: part.shaped(draft).shape })
        })
    };
    let (starts, update) = (starts.iter().map(&mut fitted).try_collect()?, fitted(&update.at(entry.name.span))?);
    Ok(Sequence { name: entry.name.name.clone(), first: *first, starts, update })
}

/// Each step must find the terms that it names, and take them as plain values.
fn check(draft: &Draft, recursion: &Recursion, is_random: bool, span: Span) -> Result<()> {
    let (sequences, mut at_once) = (&recursion.sequences, Vec::new());
    for (user, Sequence { name, update, .. }) in sequences.iter().enumerate() {
        // The nodes that have a term in them, each with the place of one.
        let mut with_term = FxHashMap::default();
        for node in draft.model.needed(&[*update]) {
            let op = draft.op(node);
            let inner = op.operands().iter().find_map(|operand| with_term.get(operand)).copied();
            match (op, inner) {
                (&Op::Earlier { counter, sequence, back, .. }, _) if counter == recursion.counter => {
                    let (place, needed) =
                        (draft.places.get(&node).copied().unwrap_or(span), sequences[user].last_start() + 1 - back);
                    if needed < sequences[sequence].first {
                        let missing = sequences[sequence].name.member(&needed.to_string()).ascii.clone();
                        return Err(Problem::new(place, BadStep::FewStarts { name: name.ascii.clone(), missing }));
                    }
                    at_once.extend((back == 0).then_some((user, sequence, place)));
                    with_term.insert(node, place);
                }
                (_, None) => {}
                (op, Some(place)) => {
                    let varies = matches!(
                        op,
                        Op::Diff { .. }
                            | Op::Argmin { .. }
                            | Op::Minimum { .. }
                            | Op::Solve { .. }
                            | Op::Limit { .. }
                            | Op::Series { .. }
                    );
                    let averages = !op.averaged().is_empty() || matches!(op, Op::Conditional { .. });
                    if varies || (is_random && averages) {
                        return Err(Problem::new(place, BadStep::BinderOfTerms { name: name.ascii.clone() }));
                    }
                    with_term.insert(node, place);
                }
            }
        }
    }
    // What is left once no use can be taken away lies on a circle.
    for _ in sequences {
        let (users, used): (FxHashSet<_>, FxHashSet<_>) = at_once.iter().map(|found| (found.0, found.1)).unzip();
        at_once.retain(|found| used.contains(&found.0) && users.contains(&found.1));
    }
    at_once.first().map_or(Ok(()), |&(_, used, place)| {
        Err(Problem::new(place, BadStep::Circle { name: sequences[used].name.ascii.clone() }))
    })
}
