//! Whether a text works over the complex numbers, and what its dagger is then.

use super::atoms::{Name, is_in};
use super::facts::{Facts, Field, Kind};
use super::text::{Item, Line};

/// The first formula that has these atoms in a row.
fn first_with<'a>(items: &'a [Item], wanted: &[&str]) -> Option<&'a Line> {
    let mut formulas = items.iter().filter_map(Item::formula);
    formulas.find(|formula| formula.atoms.windows(wanted.len()).any(|atoms| atoms == wanted)).map(|found| &found.line)
}

/// After all that is said of single symbols has been read.
pub(super) fn read(facts: &mut Facts, items: &[Item]) {
    let says = |words: &str| items.iter().any(|item| is_in(words, item.word()));
    let kind_of_h = facts.get(&Name { stem: "H".into(), ..Name::default() }).and_then(|symbol| symbol.kind);
    let adjoint = first_with(items, &["^", "H"]).filter(|_| !matches!(kind_of_h, Some(Kind::Dimension | Kind::Scalar)));
    let dagger = ["\\dagger", "\\dag", "†"].into_iter().find_map(|dagger| first_with(items, &[dagger]));
    let dagger = dagger.filter(|_| adjoint.is_none() && !says("pseudo pseudoinverse pseudoinverses penrose"));
    let has_field = |field| facts.symbols.values().find(|symbol| symbol.field == Some(field));
    let stated = has_field(Field::Complex).and_then(|symbol| symbol.lines.first());
    let sure = stated.or(first_with(items, &["\\mathbb{C}"])).or(adjoint).cloned();
    // Beside real symbols alone, a dagger is a pseudo-inverse.
    let likely = dagger.filter(|_| has_field(Field::Real).is_none() || says("hermitian unitary")).cloned();
    if let Some(line) = dagger.filter(|_| sure.is_some() || says("hermitian unitary adjoint")) {
        facts.conventions.insert("dagger = adjoint", line.clone());
    }
    facts.complex = sure.or(likely);
}
