//! The known word that an unknown one may be a slip for. A word with a meaning of its own is a slip for none.

use crate::notation::GREEK;

/// The candidate that `word` is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&lower, &candidate.to_lowercase());
    let close = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= 2);
    let (distance, _, best) = close.map(|near| (distance(near), strsim::osa_distance(word, near), near)).min()?;
    // One changed letter makes another word of a short one: `Vaz` is no slip for `Var`.
    let is_other_word = word.len() <= 3 && best.len() == word.len();
    (distance <= if is_other_word { 0 } else { (word.len() / 3).min(2) }).then_some(best)
}

/// `beta` is no slip for `eta`, nor `M` for `m`, nor `sigma2` for `sigma1`.
pub(super) fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let stem = without_number(name);
    if stem.len() == 1 || GREEK.iter().any(|letter| letter.0 == stem) {
        return None;
    }
    nearest(name, candidates.into_iter().filter(|candidate| without_number(candidate) != stem))
}

/// A known command with a letter before or after it, as in `\bSigma` or `\hatw`, is how authors name their macros.
pub(super) fn nearest_command<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(name, known).filter(|near| !name.starts_with(near) && !name.ends_with(near))
}

fn without_number(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
