//! The part that a formula plays in its sentence: a condition, an assumption, or an equation to solve.

use itertools::Itertools;

use super::atoms::{self, Name, is_in, split};
use super::formulas::statements;
use super::text::{Formula, Item};

/// Words and formulas that are read on each side of a display.
const LONGEST: usize = 50;
/// A display after so few words only rewrites the one before.
const BRIEF: usize = 8;

/// A formula after one of these is a condition.
const CONDITIONAL: &str = "if when whenever provided assuming suppose case for setting taking";
/// With one of these, a sentence only considers a case.
const SUPPOSING: &str = "if iff when whenever unless provided whether case taking";
/// With one of these, a sentence does not simply state or assume its formulas.
const DENYING: &str = "not never except unless even false";
/// With one of these, a display need not hold as it stands.
const WEAKENING: &str = "approximately roughly leading ignoring neglecting dropping omitting false think commute \
    commuting asymptotically contradiction";
/// With one of these, an equation is not simply supposed, whatever else is said of it.
const DOUBTING: &str = "no nor neither cannot don doesn isn fail fails failed violate violates violated wrong \
    regardless whether contradiction example instance exist exists";
/// The words that suppose an equation, those that may stand around them, and those that may lead on to it.
const SUPPOSING_VERBS: &str =
    "let assume suppose consider take set fix choose here throughout wlog generality simplicity";
const ADVERBIAL: &str = ", and we us now also further furthermore moreover next first finally again always henceforth \
    additionally in addition for without loss of this section paper from on will shall may can";
const LINKING: &str = "that the a an all any two both be is are satisfy satisfies satisfying such which case special \
    where matrix matrices vector vectors scalar real complex square fixed symmetric hermitian positive definite \
    semidefinite orthogonal invertible pairwise mutually";
/// A supposed equation may be followed by the first of these, up to one of the second.
const HOLDING: &str = "hold holds throughout here now from on in this section what follows the sequel";
const ENDING: &str = ", and then so which where with be for";
/// After one of these, what was supposed may no longer hold.
const LIFTING: &str = "arbitrary general drop dropping relax relaxing remove removing longer";
const CONCLUDING: &str = "then we where since gives yields";
const ASSUMING: &str = "let assume suppose consider take set fix throughout satisfy satisfies satisfying choose \
    here wlog generality simplicity";
const POSING: &str = "solve solves solving subject constraint constraints";
/// Right before a display, one of these makes a condition of it.
const DEMANDING: &str = "assume suppose require need want if iff unless whenever provided";
/// The words that pose an equation together.
const POSING_PAIRS: [(&str, &str); 4] = [
    ("set setting equate equating equation", "zero gradient derivative"),
    ("normal", "equation equations"),
    ("order optimality stationarity", "condition conditions"),
    ("must", "satisfy hold"),
];

/// The sentence that leads up to the display at this place. In Markdown a blank line ends it.
fn lead(items: &[Item], at: usize) -> &[Item] {
    let before = &items[at.saturating_sub(LONGEST)..at];
    let end = before.iter().rposition(|item| !item.is_stop()).map_or(0, |last| last + 1);
    if end < before.len() && before[..end].last().is_some_and(is_display) {
        return &[];
    }
    before[..end].rsplit(Item::is_stop).next().unwrap_or_default()
}

/// The same, from the last display in it.
fn own_lead(items: &[Item], at: usize) -> &[Item] {
    lead(items, at).rsplit(is_display).next().unwrap_or_default()
}

/// The rest of its sentence, if that starts with a word such as "for".
fn trail(items: &[Item], at: usize) -> &[Item] {
    let after = &items[at + 1..items.len().min(at + LONGEST)];
    let start = after.iter().position(|item| !item.is_stop() && item.word() != ",").unwrap_or(after.len());
    let is_joined = !items[at].formula().is_some_and(|display| display.ends_sentence)
        && after.get(start).is_some_and(|first| is_in(CONDITIONAL, first.word()));
    let sentence = after[start..].split(|item| item.is_stop() || is_display(item)).next().unwrap_or_default();
    let leads_on = after[start + sentence.len()..].iter().find(|item| !item.is_stop()).is_some_and(is_display);
    if is_joined && (start == 0 || !leads_on) { sentence } else { &[] }
}

fn is_display(item: &Item) -> bool {
    item.formula().is_some_and(|formula| formula.display.is_some())
}

/// An inline formula that is a condition on a display.
pub(super) struct Condition<'a> {
    pub formula: &'a Formula,
    /// The words next to it.
    pub words: Vec<&'a str>,
    /// Whether the text plainly makes it one, and does not only mention it in a condition.
    pub is_plain: bool,
}

/// Those of the display at this place.
pub(super) fn conditions(items: &[Item], at: usize) -> Vec<Condition<'_>> {
    let mut found = Vec::new();
    for sentence in [lead(items, at), trail(items, at)] {
        let mut is_open = false;
        for (at, item) in sentence.iter().enumerate() {
            match item {
                Item::Formula(formula) if is_open && formula.display.is_none() => {
                    let is_near = |word: &&str| {
                        !word.is_empty() && *word != "," && !is_in(CONDITIONAL, word) && !is_in(CONCLUDING, word)
                    };
                    let before = sentence[..at].iter().rev().map(Item::word).take_while(is_near);
                    // In "$A$ and $B$ are symmetric", the words are about both.
                    let mut after = &sentence[at + 1..];
                    while let [and, Item::Formula(_), rest @ ..] = after
                        && is_in(", and", and.word())
                        && rest.first().is_some_and(|next| is_in(", and are", next.word()))
                    {
                        after = rest;
                    }
                    let lead = words(&sentence[..at]);
                    let link = lead.rsplit(|word| is_in(CONDITIONAL, word)).next().unwrap_or_default();
                    let is_without =
                        lead.iter().tuple_windows().any(|(word, next)| *word == "without" && *next != "loss");
                    found.push(Condition {
                        formula,
                        words: before.chain(after.iter().map(Item::word).take_while(is_near)).collect(),
                        is_plain: (is_link(link) || ends_in_with(link)) && !is_without && !has_doubt(&words(sentence)),
                    });
                }
                Item::Word(word) if is_in(CONDITIONAL, word) => is_open = true,
                Item::Word(word) if word == "," => {
                    is_open &= sentence.get(at + 1).is_some_and(|next| next.formula().is_some() || next.word() == "and")
                }
                item => is_open &= !is_in(CONCLUDING, item.word()) && !is_display(item),
            }
        }
    }
    found
}

/// Whether the inline formula at this place may be assumed from there on, as after "now let".
pub(super) fn is_assumed(items: &[Item], at: usize) -> bool {
    let clause = items[..at]
        .iter()
        .rev()
        .take(BRIEF)
        .take_while(|item| !item.is_stop() && !is_in(CONCLUDING, item.word()) && !is_in("if when", item.word()));
    clause.map(Item::word).any(|word| is_in(ASSUMING, word))
}

fn words(items: &[Item]) -> Vec<&str> {
    items.iter().map(Item::word).filter(|word| !word.is_empty()).collect()
}

fn has_doubt(words: &[&str]) -> bool {
    words.iter().any(|word| is_in(DENYING, word) || is_in(DOUBTING, word))
}

fn is_link(words: &[&str]) -> bool {
    words.iter().all(|word| is_in(LINKING, word) || is_in(ADVERBIAL, word))
}

/// Whether an equation after these words describes what they name.
fn ends_in_with(words: &[&str]) -> bool {
    let end = words.iter().rposition(|word| !is_in(", and", word)).map_or(0, |last| last + 1);
    matches!(words[..end], [] | [.., "with" | "satisfying" | "where"] | [.., "such", "that"])
}

/// Whether the text plainly supposes the equation at this place. That takes words which are known to do so:
/// those that deny, ask, conclude or illustrate cannot be listed.
pub(super) fn is_supposed(items: &[Item], at: usize) -> bool {
    let [before, after] = sentence(items, at);
    let before = if is_display(&items[at]) { own_lead(items, at) } else { before };
    let (lead, trail) = (words(before), words(after));
    let opening = lead.iter().take_while(|word| is_in(ADVERBIAL, word) || is_in(SUPPOSING_VERBS, word)).count();
    let link = lead[..opening].iter().rposition(|word| is_in(SUPPOSING_VERBS, word)).map(|verb| &lead[verb + 1..]);
    let is_supposition = match link {
        _ if lead.first().is_some_and(|first| is_in("will shall may can", first)) => false,
        Some(["us", ..]) => false,
        Some(link) => is_link(link) || ends_in_with(link),
        // As in "a basis $U \in \R^{n \times k}$ with".
        None => {
            ends_in_with(&lead) && before.iter().filter_map(Item::formula).any(|it| it.atoms.contains(&"\\in".into()))
        }
    };
    let mut clause = trail.iter().take_while(|word| !is_in(ENDING, word));
    let own = trail.split(|word| is_in("then so which where", word)).next().unwrap_or_default();
    is_supposition && clause.all(|word| is_in(HOLDING, word)) && !has_doubt(&lead) && !has_doubt(own)
}

/// Whether the inline formula at this place is given as a reason.
pub(super) fn is_recalled(items: &[Item], at: usize) -> bool {
    let [lead, trail] = sentence(items, at).map(words);
    matches!(lead[..], [.., "since" | "because" | "as" | "using" | "by"] | [.., "recall" | "using", "that"])
        && !has_doubt(&trail)
}

/// The names that the sentence of this word is about, if the word may end a supposition.
pub(super) fn lifted(items: &[Item], at: usize) -> Option<Vec<Name>> {
    is_in(LIFTING, items[at].word()).then(|| {
        let formulas = sentence(items, at).into_iter().flatten().filter_map(Item::formula);
        formulas.flat_map(|formula| Name::all(&formula.atoms)).collect()
    })
}

/// Whether the display at this place may be assumed from there on.
pub(super) fn is_hypothesis(items: &[Item], at: usize) -> bool {
    let last = lead(items, at).iter().map(Item::word).rfind(|word| *word != "that");
    is_in("assume suppose such satisfy satisfying with", last.unwrap_or_default())
}

/// Whether the inline formula at this place is the range of one statement, as after "for all".
pub(super) fn follows_for(items: &[Item], at: usize) -> bool {
    items[..at].iter().rev().take(4).take_while(|item| matches!(item, Item::Word(_))).any(|item| item.word() == "for")
}

/// The inline formulas of a "since" or "because" right after the display at this place.
pub(super) fn reasons(items: &[Item], at: usize) -> impl Iterator<Item = &Formula> {
    let after = sentence(items, at)[1];
    let is_reason = after.iter().take(2).any(|item| is_in("since because as where", item.word()));
    after.iter().filter_map(Item::formula).filter(move |_| is_reason)
}

/// Whether the display at this place is an equation to solve. `follows_one` if the display before it is.
pub(super) fn is_posed(items: &[Item], at: usize, follows_one: bool) -> bool {
    let is_equation = |display: &Formula| {
        let sides = split(&display.atoms, atoms::RELATIONS).collect_vec();
        sides.len() == 2 || (sides.len() > 2 && sides.iter().any(|side| *side == ["0"]))
    };
    let Some(display) = items[at].formula().filter(|display| is_equation(display)) else { return false };
    let lead = own_lead(items, at);
    let words = lead.iter().map(Item::word).collect_vec();
    let says = |any: &str| words.iter().any(|word| is_in(any, word));
    let sets_to_zero = says("set setting")
        && lead
            .iter()
            .filter_map(Item::formula)
            .any(|formula| formula.atoms.ends_with(&["=".into(), "0".into()]) && formula.atoms.len() > 5);
    let is_to_solve = says(POSING)
        || POSING_PAIRS.iter().any(|(first, second)| says(first) && says(second))
        || sets_to_zero
        || (follows_one && items[..at].iter().rev().take(BRIEF + 1).any(is_display));
    let is_solution = split(&display.atoms, atoms::RELATIONS).next().and_then(Name::whole).is_some();
    let is_denied = says("not false") && says("true hold holds general false");
    let is_demanded = match words[..] {
        [.., "so", "that"] => says("choose chosen pick"),
        [.., "long", "as"] => true,
        [.., last, "that"] => last == "such" || is_in(DEMANDING, last),
        [.., last] => is_in(DEMANDING, last),
        [] => false,
    };
    (is_to_solve && !is_solution && !display.has_mean()) || is_denied || is_demanded
}

/// Whether the display at this place is stated "under $H_0$".
pub(super) fn is_under_null(items: &[Item], at: usize) -> bool {
    let is_null =
        |item: &Item| item.word() == "null" || item.formula().is_some_and(|formula| formula.atoms == ["H", "_", "0"]);
    lead(items, at).iter().skip_while(|item| item.word() != "under").take(3).any(is_null)
}

/// What stands before and after the formula at this place, as far as its sentence goes without another display.
fn sentence(items: &[Item], at: usize) -> [&[Item]; 2] {
    let ends = |item: &Item| item.is_stop() || is_display(item);
    let is_last = items[at].formula().is_some_and(|formula| formula.display.is_some() && formula.ends_sentence);
    let after = &items[at + 1..if is_last { at + 1 } else { items.len().min(at + LONGEST) }];
    [items[at.saturating_sub(LONGEST)..at].rsplit(ends).next(), after.split(ends).next()].map(Option::unwrap_or_default)
}

/// Whether the formula at this place is no general fact, since its sentence considers a case or denies it.
pub(super) fn is_hypothetical(items: &[Item], at: usize) -> bool {
    let [before, after] = sentence(items, at);
    // The "for $a = 1$" of a case, and not the "for $i = 1, \dots, n$" of a list.
    let is_value = |formula: &Formula| match statements(&formula.atoms)[..] {
        [(_, "=", value)] => {
            !value.iter().any(|atom| atoms::is_dots(atom)) && Name::all(value).iter().all(|name| name.stem == "I")
        }
        _ => false,
    };
    let mut clause = after.iter().map(Item::word).take_while(|word| !is_in(", and then", word));
    let mut pairs = before.iter().tuple_windows();
    // In "if ..., then the mean $m = ...$ is normal", the formula only defines a name.
    let is_apposition = matches!(before, [.., noun] if !is_in(", and then", noun.word()))
        && before.iter().map(Item::word).skip_while(|word| *word != "then").any(|word| word == "the")
        && items[at].formula().is_some_and(
            |formula| matches!(statements(&formula.atoms)[..], [(left, "=", _)] if Name::whole(left).is_some()),
        );
    (!is_apposition && before.iter().any(|item| is_in(SUPPOSING, item.word())))
        || clause.any(|word| is_in("if iff when whenever unless provided", word))
        || pairs.any(|(first, second)| match (first.word(), second.word()) {
            ("for", _) => second.formula().is_some_and(is_value),
            ("setting", next) => next != ",",
            ("long", "as") | ("it", "true") => true,
            (first, second) => is_in(DENYING, first) && is_in("assume assuming require requiring true need", second),
        })
}

/// The inline formulas of the sentence of the display at this place.
pub(super) fn formulas_beside(items: &[Item], at: usize) -> impl Iterator<Item = &Formula> {
    let lead = own_lead(items, at);
    lead.iter().chain(sentence(items, at)[1]).filter_map(Item::formula)
}

/// A word by which the display at this place is no plain identity, or its conditions are not all assumed.
pub(super) fn qualifier(items: &[Item], at: usize, has_conditions: bool) -> Option<&str> {
    let lead = own_lead(items, at);
    let (display, after) = (items[at].formula()?, sentence(items, at)[1]);
    let verdict = after.iter().take(5).filter(|item| is_in("false wrong", item.word())).map(|_| "false");
    let goes_on = after.iter().take(2).any(|item| is_in("in on up to asymptotically", item.word()));
    let tail = after.iter().take(if goes_on { 5 } else { 0 });
    let words = lead.iter().chain(tail).map(Item::word).chain(verdict).chain([""]);
    let says_up = words.clone().any(|word| word == "up");
    let is_limit =
        |formula: &Formula| formula.atoms.iter().any(|atom| is_in(r"\to \rightarrow \lim O o \sim \approx", atom));
    let grows = |formula: &Formula| {
        formula.atoms.windows(2).any(|pair| is_in(r"\to \rightarrow", &pair[0]) && is_in(r"\infty 0", &pair[1]))
    };
    let is_exact = !is_limit(display) && !display.atoms.iter().any(|atom| atom == "\\infty");
    if is_exact && formulas_beside(items, at).any(grows) {
        return Some("a limit");
    }
    words.tuple_windows().find_map(|(word, next)| {
        let is_property =
            |word| is_in("symmetric orthogonal orthonormal diagonal isotropic noiseless scalar univariate", word);
        match (word, next) {
            ("to", _) if is_in("a an constant constants terms lower higher", next) && says_up => Some("up to"),
            ("for" | "sufficiently", "large" | "small") => Some(next),
            ("the", "limit") if is_exact => Some(next),
            ("first" | "second", "order") if is_exact => Some("to some order"),
            ("in", "expectation") | ("on", "average") if !display.has_mean() => Some(next),
            ("in", "distribution" | "law") if is_exact => Some(next),
            ("asymptotically", _) if !is_exact => None,
            ("for", _) if is_property(next) && next != "scalar" && !has_conditions => Some(next),
            (_, "case") if is_property(word) => Some(word),
            _ => (is_in(WEAKENING, word) || (has_conditions && (word == "or" || is_in(DENYING, word)))).then_some(word),
        }
    })
}
