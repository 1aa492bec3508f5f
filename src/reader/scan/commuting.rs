//! "$A$ and $B$ commute" is the equation `A B = B A`, and plays the same part in its sentence.

use itertools::Itertools;

use super::atoms::{Atom, Name, is_in, split, subjects, text};
use super::text::{Formula, Item};

/// The words that may stand between the matrices and the verb.
const FILLERS: &str = ", and be are two matrices that which all also pairwise mutually do does need not no longer";
/// After any other word, as in "the inverses of" and "for all", the matrices may not be the subject.
const LEADING: &str = "the let assume suppose note recall observe if when whenever unless provided since because as \
    where here now then so thus hence throughout";
/// Words and formulas that are read on each side of the verb.
const LONGEST: usize = 20;
/// Matrices that one sentence is about.
const MOST: usize = 4;

/// Puts the equations in the place of each verb whose matrices are named.
pub(super) fn as_equations(items: Vec<Item>) -> Vec<Item> {
    let mut found = (0..items.len()).map(|at| equations(&items, at)).collect_vec().into_iter();
    items.into_iter().flat_map(|item| found.next().flatten().unwrap_or_else(|| vec![item])).collect()
}

/// The two matrices of `A B = B A`.
pub(super) fn pair(atoms: &[Atom]) -> Option<[Name; 2]> {
    let factors = |side| Name::read(side).and_then(|(first, rest)| Some([first, Name::whole(rest)?]));
    let (left, right) = split(atoms, "=").map(factors).collect_tuple()?;
    let [first, second] = right?;
    left.filter(|left| *left == [second, first] && left.iter().all(Name::is_capital))
}

/// The matrices that an inline formula names, perhaps with their space.
fn matrices(item: &Item) -> Option<Vec<&[Atom]>> {
    let names = split(&item.formula().filter(|formula| formula.display.is_none())?.atoms, r"\in").next()?;
    let is_plain = |name: &Name| name.is_capital() && name.index().is_none();
    subjects(names)?.0.iter().all(is_plain).then(|| split(names, ",").collect())
}

/// The matrices that the items start with, and the first item that is no part of their list.
fn listed<'a>(items: impl Iterator<Item = &'a Item>, fillers: &str) -> (Vec<&'a [Atom]>, Option<&'a Item>) {
    let mut items = items.filter(|item| !is_in(fillers, item.word())).peekable();
    let named = items.peeking_take_while(|item| matrices(item).is_some()).filter_map(matrices).flatten().collect();
    (named, items.next())
}

fn equations(items: &[Item], at: usize) -> Option<Vec<Item>> {
    is_in("commute commutes", items[at].word()).then_some(())?;
    let (mut named, before) = listed(items[at.saturating_sub(LONGEST)..at].iter().rev(), FILLERS);
    (named.len() <= MOST && before.is_none_or(|item| item.word().is_empty() || is_in(LEADING, item.word())))
        .then_some(())?;
    named.reverse();
    let pairs: Vec<_> = match &items[at + 1..] {
        [with, rest @ ..] if with.word() == "with" => {
            let (mut others, after) = listed(rest.iter().take(LONGEST), "and both");
            // In "with $B$ and $C$ is arbitrary", another clause has begun.
            let ends_clause = after.is_none_or(|item| item.word().is_empty() || item.word() == ",");
            others.truncate(if ends_clause { MOST } else { 1 });
            let count = if items[at].word() == "commutes" { 1 } else { MOST };
            named.into_iter().rev().take(count).cartesian_product(others).collect()
        }
        _ => named.into_iter().array_combinations().map(|[first, second]| (first, second)).collect(),
    };
    let line = &items[..at].iter().rev().find_map(Item::formula)?.line;
    let equation = |(first, second): (&[Atom], &[Atom])| {
        let atoms = [first, second, &["=".into()], second, first].concat();
        Item::Formula(Formula { latex: text(&atoms), atoms, display: None, ends_sentence: false, line: line.clone() })
    };
    (!pairs.is_empty()).then(|| pairs.into_iter().map(equation).collect())
}
