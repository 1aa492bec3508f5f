//! The sequences with no closed form that a form has, together with all that their steps need.

use itertools::Itertools;

use super::{Alignment, aligned};
use crate::domain::Size;
use crate::form::{Alphabet, Form, Label, Letter, Meaning, Recursion};
use crate::normal::{Algebra, Substitution, finished, iterate, previous, reindexed, substitute};
use crate::{Exact, Stop};

const MOST_SEQUENCES: usize = 16;
const LONGEST_STEP: usize = 1000;

fn sequences(algebra: &Algebra, form: &Form) -> Vec<Letter> {
    let is_open = |&part: &Letter| match algebra.alphabet.meaning(part) {
        Meaning::Iterate { recursion, .. } => matches!(recursion.label, Label::Terms(_)),
        meaning => matches!(meaning, Meaning::Mean { .. }),
    };
    algebra.alphabet.parts_of(form).into_iter().filter(is_open).collect()
}

/// The term of the same sequence after another number of steps.
pub fn moved(algebra: &mut Algebra, letter: Letter, steps: impl Fn(&Size) -> Size) -> Exact<Form> {
    let meaning = match algebra.alphabet.meaning(letter).clone() {
        Meaning::Mean { moment, time } => Meaning::Mean { moment, time: &steps(&(&time + -1)) + 1 },
        Meaning::Iterate { recursion, component, steps: own } => {
            Meaning::Iterate { recursion, component, steps: steps(&own) }
        }
        _ => unreachable!("only these are the terms of a sequence"),
    };
    let moved = algebra.alphabet.insert(meaning, algebra.alphabet.shape(&[letter]), algebra.alphabet.kind(letter));
    algebra.letter(moved)
}

/// With a counter as the index of each sequence, if their steps or starts depend on a dimension of such an index.
pub fn with_own_index(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let (letters, mut by, mut clashes) = (sequences(algebra, form), Substitution::default(), false);
    for letter in letters {
        let counter = Size::dim(algebra.alphabet.counters().open(0));
        let (first, alphabet) = (moved(algebra, letter, |_| Size::default())?, &algebra.alphabet);
        let has_it = |dim| alphabet.varies(&first, dim) || alphabet.is_shaped_by(&first, dim);
        clashes |= place(alphabet, letter).dims().any(has_it);
        by.insert(letter, moved(algebra, letter, |steps| &counter + steps.constant().clamp(-1, 0))?);
    }
    if clashes { substitute(algebra, form, &mut by) } else { Ok(form.clone()) }
}

fn place(alphabet: &Alphabet, letter: Letter) -> &Size {
    match alphabet.meaning(letter) {
        Meaning::Mean { time: place, .. } | Meaning::Iterate { steps: place, .. } => place,
        _ => unreachable!("only these are the terms of a sequence"),
    }
}

/// Each term with the next one, which is written in these terms. An error if that needs more and more of them.
pub fn closure(algebra: &mut Algebra, form: &Form) -> Exact<Vec<(Letter, Form)>> {
    let (mut letters, mut steps) = (sequences(algebra, form), Vec::new());
    let mut alignment = Alignment::of(algebra, std::slice::from_ref(form));
    while let Some(&letter) = letters.get(steps.len()) {
        let step = moved(algebra, letter, |steps| steps + 1).and_then(|later| alignment.lowered(algebra, &later))?;
        let new = sequences(algebra, &step).into_iter().filter(|other| !letters.contains(other)).collect_vec();
        letters.extend(new);
        if letters.len() > MOST_SEQUENCES || step.length() > LONGEST_STEP {
            return Err(Stop::unsupported("the moments of the recursion do not close: each needs a higher one"));
        }
        steps.push(step);
    }
    Ok(letters.into_iter().zip(steps).collect())
}

/// With each mean that has no closed form as the term of a fixed recursion, which can be run at a point.
pub fn with_means_iterated(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in sequences(algebra, form) {
        let Meaning::Mean { time, .. } = algebra.alphabet.meaning(letter).clone() else { continue };
        let counter = algebra.alphabet.counters().open(0);
        let terms = moved(algebra, letter, |_| &Size::dim(counter) + -1).and_then(|term| closure(algebra, &term))?;
        let (mut state, mut starts) = (Substitution::default(), Vec::new());
        for (component, (term, step)) in terms.iter().enumerate() {
            let is_complex = algebra.alphabet.kind(*term).is_complex;
            state.insert(*term, previous(algebra, counter, component, step.shape(), is_complex)?);
            let first = algebra.letter(*term).and_then(|term| reindexed(algebra, &term, &[(counter, Size::one())]))?;
            starts.push(aligned(algebra, &first)?);
        }
        let updates = terms.iter().map(|term| substitute(algebra, &term.1, &mut state)).try_collect()?;
        let recursion = finished(algebra, Recursion { counter, starts, updates, label: Label::Terms(Vec::new()) })?;
        by.insert(letter, iterate(algebra, &recursion, 0, &(&time + -1))?);
    }
    if by.is_empty() { Ok(form.clone()) } else { substitute(algebra, form, &mut by) }
}
