//! One self-contained page, to hand to a referee.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use itertools::Itertools;

use super::hypotheses::hypotheses;
use super::tally::Tally;
use super::{mathml, wording};
use crate::api::{Manuscript, Options, Outcome, Report, Status};
use crate::model::{Display, Fate, Place};
use crate::notation::Formula;
use crate::verdict::Verdict;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    tally: &'a Tally,
    files: Vec<String>,
    flags: String,
    manuscripts: Vec<Listing<'a>>,
    sections: Vec<Section<'a>>,
}

/// The displays of a manuscript, in order.
struct Listing<'a> {
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    /// The heading before it, if a section or the manuscript starts there.
    title: Option<String>,
    anchor: String,
    place: &'a Place,
    printed: Math,
    outcomes: Vec<&'a Outcome>,
    status: Status,
    /// What became of it, if the outcomes do not tell all.
    remark: Option<String>,
}

/// One outcome.
#[derive(Template)]
#[template(path = "outcome.html")]
pub(crate) struct Card<'a> {
    pub outcome: &'a Outcome,
    /// The statement's file, as it is to be shown.
    pub file: String,
}

impl askama::filters::HtmlSafe for Card<'_> {}

struct Section<'a> {
    title: &'static str,
    meaning: &'static str,
    outcomes: Vec<&'a Outcome>,
}

/// A formula, typeset if it can be. The text is escaped by the template, and the MathML by its converter.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(mathml) = mathml %}<div class="math">{{ mathml|safe }}</div>
                {%- else %}<pre>{{ text }}</pre>{% endif %}"#
)]
struct Math {
    mathml: Option<String>,
    text: String,
}

impl askama::filters::HtmlSafe for Math {}

const SECTIONS: [(Verdict, &str, &str); 5] = [
    (Verdict::Refuted, "Refuted", "False. The witness gives dimensions and values at which the statement fails."),
    (Verdict::Undecided, "Undecided", "Neither proved nor refuted."),
    (Verdict::Proved, "Proved", "Equal by exact arithmetic, at every dimension of the range."),
    (Verdict::Derived, "Derived", "Closed forms, found by exact arithmetic."),
    (Verdict::Tested, "Tested", "A numerical search found no counterexample. This is not a proof."),
];

/// The page: a summary, the displays of each manuscript, and then the other statements by verdict, refutations first.
pub fn page(tally: &Tally, report: &Report, options: &Options) -> String {
    let display = |outcome: &Outcome| outcome.statement().inner().origin.display.as_ref().map(Arc::as_ptr);
    let mut by_display = report.outcomes.iter().into_group_map_by(|outcome| display(outcome));
    let listing = |(manuscript, number)| listing(report, manuscript, number, &mut by_display);
    let manuscripts = report.manuscripts.iter().zip(1..).map(listing).collect();
    let others = report.outcomes.iter().filter(|outcome| by_display.contains_key(&display(outcome))).collect_vec();
    let sections = SECTIONS.into_iter().map(|(verdict, title, meaning)| {
        let outcomes = others.iter().copied().filter(|outcome| outcome.verdict() == verdict);
        Section { title, meaning, outcomes: outcomes.sorted_by_key(|outcome| Reverse(outcome.status())).collect() }
    });
    let files = report
        .manuscripts
        .iter()
        .map(Manuscript::name)
        .chain(report.outcomes.iter().map(|outcome| outcome.statement().file()));
    let files = files.unique().map(|file| path(report, file)).unique().collect();
    let sections = sections.filter(|section| !section.outcomes.is_empty()).collect();
    Page { report, tally, files, flags: flags(options), manuscripts, sections }.to_string()
}

/// A page that is handed on does not tell where on its writer's disk the manuscript was.
fn path(report: &Report, file: &str) -> String {
    report.manuscripts.first().map_or_else(|| file.into(), |manuscript| manuscript.path_to(file))
}

/// Takes the outcomes that belong to its displays.
fn listing<'a>(
    report: &Report,
    manuscript: &'a Manuscript,
    number: usize,
    by_display: &mut HashMap<Option<*const Place>, Vec<&'a Outcome>>,
) -> Listing<'a> {
    let mut section = None;
    let entry = |display: &'a Display| {
        let Display { place, fate, .. } = display;
        let outcomes = by_display.remove(&Some(Arc::as_ptr(place))).unwrap_or_default();
        let remark = match (wording::unchecked(fate), fate) {
            (Some(cause), _) if outcomes.is_empty() => Some(format!("Unchecked: {cause}.")),
            (Some(cause), _) => Some(format!("Partly unchecked: {cause}.")),
            (None, Fate::Defines) => Some("A definition.".into()),
            (None, _) => outcomes.is_empty().then(|| "Unchecked: see the errors.".into()),
        };
        let starts_section = section.replace(&place.section) != Some(&place.section);
        let title = || place.section.as_deref().map_or_else(|| path(report, manuscript.name()), Into::into);
        let mathml = manuscript.latex(display).and_then(|latex| mathml::display(&latex));
        Entry {
            title: starts_section.then(title),
            anchor: format!("display-{number}-{}", place.number),
            place,
            printed: Math { mathml, text: place.source.to_string() },
            status: outcomes.iter().map(|outcome| outcome.status()).max().unwrap_or_default(),
            outcomes,
            remark,
        }
    };
    Listing { entries: manuscript.displays().iter().map(entry).collect() }
}

/// The flags on which the results depend.
fn flags(options: &Options) -> String {
    let usual = Options::default();
    let flags = [
        Some(format!("--seed {}", options.seed)),
        options.samples.map(|samples| format!("--samples {samples}")),
        (!options.cross_check).then(|| "--no-mc".to_owned()),
        (options.timeout != usual.timeout).then(|| format!("--timeout {}", options.timeout.as_secs_f64())),
        (options.memory_mib != usual.memory_mib).then(|| format!("--memory {}", options.memory_mib)),
    ];
    flags.into_iter().flatten().join(" ")
}

/// The class that gives a status its colour.
pub(crate) fn tone(status: Status) -> &'static str {
    match status {
        Status::Holds => "good",
        Status::Undecided => "open",
        _ => "bad",
    }
}

impl Page<'_> {
    fn path(&self, file: &str) -> String {
        path(self.report, file)
    }

    fn card<'a>(&self, outcome: &'a Outcome) -> Card<'a> {
        Card { outcome, file: self.path(outcome.statement().file()) }
    }

    fn conclusion(&self) -> &'static str {
        match self.report.status() {
            Status::Holds => "Every statement came out as it demands.",
            Status::Undecided => "Some statements are undecided.",
            Status::Fails => "Some statements did not come out as they demand.",
            Status::WrongInput => "Some of the input could not be read.",
            Status::Contradicted => "Monte Carlo contradicts an exact result.",
        }
    }
}

impl Card<'_> {
    fn reading(&self, outcome: &Outcome) -> Math {
        let statement = outcome.statement();
        let (chain, ties) = statement.inner().as_read();
        let parts = [chain].iter().chain(&ties).map(mathml::typeset).collect::<Option<Vec<_>>>();
        let joined = |parts: Vec<String>| match &parts[..] {
            [chain, ties @ ..] if !ties.is_empty() => format!("{chain} where {}", ties.join(", ")),
            _ => parts.concat(),
        };
        Math { mathml: parts.map(joined), text: statement.reading() }
    }

    fn formula(&self, formula: &Formula) -> Math {
        Math { mathml: mathml::typeset(formula), text: formula.text() }
    }
}
