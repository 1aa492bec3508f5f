//! The ranges that a text gives to fixed symbols, such as `\eta \in (0, 1)`, and the displays that may rest on them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atoms::{Atom, Name, is_in, split, subjects, text};
use super::draft::Draft;
use super::sentences;
use super::text::{Formula, Item};

const ORDERS: &str = r"< > \le \leq \ge \geq \leqslant \geqslant \prec \preceq \succ \succeq";
/// A display with none of these, and no order, is a rational identity: true in a range only if it is true outside.
const PIECEWISE: &str =
    r"| \lvert \vert / \sqrt \infty \lim \to \min \max \log \ln \mathrm{sign} \mathrm{sgn} \mathrm{ReLU}";
/// Ranges that are kept in mind at a time.
const MOST: usize = 16;

/// Those that the text has stated, and not yet left behind.
#[derive(Default)]
pub(super) struct Ranges<'a>(Vec<&'a Formula>);

impl<'a> Ranges<'a> {
    /// Takes the formula at this place. A new assumption replaces what earlier displays had of the same names.
    pub fn add(&mut self, draft: &Draft, items: &'a [Item], at: usize) {
        let Some(formula) = items[at].formula().filter(|formula| clause(draft, formula).is_some()) else { return };
        let is_stated = formula.display.is_none() || sentences::is_hypothesis(items, at);
        if !is_stated || sentences::is_hypothetical(items, at) || sentences::follows_for(items, at) {
            return;
        } else if is_about_sizes(draft, formula) {
            self.0.retain(|old| names(old) != names(formula));
        } else if sentences::is_assumed(items, at) {
            self.0.retain(|old| old.line.displays == formula.line.displays || names(old) != names(formula));
        }
        self.0.drain(..self.0.len().saturating_sub(MOST - 1));
        self.0.push(formula);
    }

    /// Only a range that comes with the introduction of a symbol outlasts its section.
    pub fn end_section(&mut self, draft: &Draft) {
        self.0.retain(|range| {
            let mut symbols = Name::all(&range.atoms).into_iter().filter_map(|name| draft.facts.get(&name));
            symbols.any(|symbol| symbol.lines.first() == Some(&range.line))
        });
    }

    /// The clauses for a display that has the `needed` symbols. The ranges of its `own` sentence replace the others.
    pub fn of(
        &self,
        draft: &Draft,
        display: &Formula,
        own: &[&'a Formula],
        needed: &FxHashSet<String>,
    ) -> Vec<(String, &'a Formula)> {
        if !draft.facts.values(needed).chain([&display.atoms]).any(|atoms| may_need_range(atoms)) {
            return Vec::new();
        }
        let sizes = needed.iter().filter_map(|key| draft.facts.symbols.get(key)?.sizes.as_ref()).flatten();
        let sizes = sizes.flat_map(|size| Name::all(size)).map(|name| name.key());
        let needed = &sizes.chain(needed.iter().cloned()).collect();
        let own = own.iter().copied().filter(|it| clause(draft, it).is_some() && !names(it).is_disjoint(needed));
        let is_replaced =
            |range: &Formula| own.clone().any(|it| names(it) == names(range) && is_about_sizes(draft, it));
        let standing = self.0.iter().copied().filter(|range| names(range).is_subset(needed) && !is_replaced(range));
        own.clone().chain(standing).filter_map(|range| Some((clause(draft, range)?, range))).collect()
    }
}

fn names(formula: &Formula) -> FxHashSet<String> {
    Name::all(&formula.atoms).iter().map(Name::key).collect()
}

fn is_about_sizes(draft: &Draft, formula: &Formula) -> bool {
    Name::all(&formula.atoms).iter().all(|name| draft.is_dimension(name))
}

/// A `/` counts only in an exponent, where it makes a root.
fn may_need_range(atoms: &[Atom]) -> bool {
    let is_raised = |at: usize| atoms[at.saturating_sub(4)..at].iter().any(|atom| atom == "^");
    atoms
        .iter()
        .enumerate()
        .any(|(at, atom)| is_in(ORDERS, atom) || (is_in(PIECEWISE, atom) && (atom != "/" || is_raised(at))))
}

/// The `if` that says as much as an inequality or an interval in declared fixed symbols, unless a declaration does.
fn clause(draft: &Draft, formula: &Formula) -> Option<String> {
    let atoms = formula.atoms.strip_suffix(&[",".into()]).unwrap_or(&formula.atoms);
    let all = Name::all(atoms);
    let is_fixed = |name: &Name| draft.declared(name).is_some_and(|it| it.random.is_none()) && name.index().is_none();
    (!all.is_empty() && all.iter().all(is_fixed) && !formula.has_mean()).then_some(())?;
    if let Some((left, [open, inner @ .., close])) = split(atoms, r"\in").collect_tuple() {
        let (lower, upper) = split(inner, ",").collect_tuple().filter(|_| is_in("( [", open) && is_in(") ]", close))?;
        let is_finite = |end: &[Atom]| end.iter().all(|atom| atom != "\\infty");
        let sign = |bracket: &str| if is_in("( )", bracket) { "<" } else { "<=" };
        let lower = is_finite(lower).then(|| format!("{} {} ", text(lower), sign(open)));
        let upper = is_finite(upper).then(|| format!(" {} {}", sign(close), text(upper)));
        lower.as_ref().or(upper.as_ref())?;
        let (lower, upper) = (lower.unwrap_or_default(), upper.unwrap_or_default());
        return Some(format!("if {}", subjects(left)?.0.iter().map(|name| format!("{lower}{name}{upper}")).join(", ")));
    }
    let is_declared = match Name::read(atoms) {
        Some((name, [sign, end])) if is_in(r"> \ge \geq \succ \succeq", sign) => {
            let symbol = draft.declared(&name)?;
            let is_signed = symbol.has_sign() && !symbol.has_either_sign;
            if draft.is_dimension(&name) { end == "0" || (end == "1" && sign != ">") } else { end == "0" && is_signed }
        }
        _ => false,
    };
    let is_chain = split(atoms, ORDERS).count() > 1
        && split(atoms, ORDERS).all(|side| !side.is_empty())
        && split(atoms, r", = \in \to \infty").count() == 1;
    (is_chain && !is_declared).then(|| format!("if {}", text(atoms)))
}
