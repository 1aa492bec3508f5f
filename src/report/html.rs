//! One self-contained page, to hand to a referee.

use std::cmp::Reverse;

use askama::Template;
use itertools::Itertools;

use super::hypotheses::hypotheses;
use super::{mathml, wording};
use crate::api::{Options, Outcome, Report, Status};
use crate::notation::Formula;
use crate::verdict::Verdict;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    files: Vec<&'a str>,
    flags: String,
    sections: Vec<Section<'a>>,
}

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

/// The page: a summary, then the statements by verdict, refutations first.
pub fn page(report: &Report, options: &Options) -> String {
    let sections = SECTIONS.into_iter().map(|(verdict, title, meaning)| {
        let outcomes = report.outcomes.iter().filter(|outcome| outcome.verdict() == verdict);
        Section { title, meaning, outcomes: outcomes.sorted_by_key(|outcome| Reverse(outcome.status())).collect() }
    });
    let files = report.outcomes.iter().map(|outcome| outcome.statement().file()).unique().collect();
    let sections = sections.filter(|section| !section.outcomes.is_empty()).collect();
    Page { report, files, flags: flags(options), sections }.to_string()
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

impl Page<'_> {
    fn tone(&self, status: Status) -> &'static str {
        match status {
            Status::Holds => "good",
            Status::Undecided => "open",
            _ => "bad",
        }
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
