//! `y = X \beta + \epsilon` introduces its symbols, even where the text gives them no sizes.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atoms::{Atom, NOISE, Name, is_in, split};
use super::facts::{Facts, Kind};

/// The letters for the numbers of observations and of features. The first is taken if the text has none.
const ROWS: &str = "n N";
const COLUMNS: &str = "p d k K";

/// Gives sizes to the symbols in the definition of the symbol at this place, if that is a linear model.
pub(super) fn complete(facts: &mut Facts, at: usize, used: &FxHashSet<String>) -> Option<()> {
    let (response, (value, line)) = (facts.symbols[at].name.clone(), facts.symbols[at].value.clone()?);
    let mut terms = split(&value, "+").collect_vec();
    let noise = Name::whole(terms.pop()?).filter(|noise| is_in(NOISE, &noise.stem) && noise.script.is_none())?;
    let product = |term: &&[Atom]| {
        let (design, rest) = Name::read(term)?;
        let weights = Name::whole(rest)?;
        // Weights with an accent are estimated, and then the last term is a residual.
        (design.is_capital() && !weights.is_capital() && !weights.stem.contains('{') && design.index().is_none())
            .then_some((design, weights))
    };
    let products: Vec<_> = terms.iter().map(product).collect::<Option<_>>()?;
    let size = |facts: &Facts, name: &Name, at: usize| facts.get(name)?.sizes.as_ref()?.get(at).cloned();
    let has_rank = |name: &Name, rank| {
        facts.get(name).and_then(|symbol| symbol.sizes.as_ref()).is_none_or(|sizes| sizes.len() == rank)
    };
    let fits = products.iter().all(|(design, weights)| has_rank(design, 2) && has_rank(weights, 1));
    (fits && has_rank(&response, 1) && has_rank(&noise, 1)).then_some(())?;
    let stated = [&products.first()?.0, &noise, &response].into_iter().find_map(|name| size(facts, name, 0));
    let rows = stated.or_else(|| usual_size(facts, used, ROWS, None))?;
    for (design, weights) in &products {
        let stated = size(facts, design, 1).or_else(|| size(facts, weights, 0));
        let columns = stated.or_else(|| usual_size(facts, used, COLUMNS, design.script.as_deref()))?;
        for (name, sizes) in
            [(design, vec![rows.clone(), columns.clone()]), (weights, vec![columns]), (&noise, vec![rows.clone()])]
        {
            if facts.of(name).sizes.is_none() {
                facts.set_sizes(name, sizes, &line);
            }
        }
    }
    facts.of(&noise).set_random(&line);
    Some(())
}

/// The one of these letters that the text has as a number.
fn usual_size(facts: &Facts, used: &FxHashSet<String>, letters: &str, script: Option<&str>) -> Option<Vec<Atom>> {
    let names = letters
        .split(' ')
        .map(|letter| Name { stem: letter.into(), script: script.map(Into::into), is_raised: false })
        .collect_vec();
    let kind = |name: &Name| facts.get(name).and_then(|symbol| symbol.kind);
    let present = names.iter().filter(|name| used.contains(&name.key()) || kind(name).is_some()).collect_vec();
    let name = match present[..] {
        [] => &names[0],
        [only]
            if matches!(kind(only), None | Some(Kind::Scalar))
                && facts.get(only).is_none_or(|only| only.value.is_none()) =>
        {
            only
        }
        _ => present.iter().filter(|name| kind(name) == Some(Kind::Dimension)).exactly_one().ok()?,
    };
    Some(
        [name.stem.clone()]
            .into_iter()
            .chain(script.into_iter().flat_map(|script| ["_".into(), script.into()]))
            .collect(),
    )
}
