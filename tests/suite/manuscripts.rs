//! The example manuscripts and the first examples of the manual get the verdicts that they demand.

use std::fs;

use crate::sandbox::{Sandbox, project};

/// Line, label and verdict of each statement.
fn verdicts(name: &str, contents: impl AsRef<[u8]>) -> Vec<String> {
    let run = Sandbox::new().write(name, contents).wick(&["check", "--no-mc", "--format", "json", name]);
    assert_eq!(run.code, 0, "{run:?}");
    let line = |result: &serde_json::Value| format!("{} {} {}", result["line"], result["label"], result["verdict"]);
    run.json()["results"].as_array().unwrap().iter().map(|result| line(result).replace('"', "")).collect()
}

fn page(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

fn first_block(path: &str) -> String {
    page(path).split("```").nth(1).unwrap().split_once('\n').unwrap().1.into()
}

#[test]
fn the_example_paper_is_checked_however_it_was_saved() {
    let paper = page("docs/example/paper.tex");
    let expected = [
        "17 eq:mean proved",
        "18 eq:square proved",
        "24 eq:error proved",
        "31 inverse, naive refuted",
        "33 inverse proved",
    ];
    assert_eq!(verdicts("paper.tex", &paper), expected);
    let windows = format!("\u{feff}{}", paper.replace('\n', " \r\n").replace("  ", "\t"));
    assert_eq!(verdicts("paper.tex", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
}

#[test]
fn the_example_notes_are_checked() {
    assert_eq!(verdicts("notes.md", page("docs/example/notes.md")), ["4 mean proved", "8 variance proved"]);
}

#[test]
fn the_pages_open_with_examples_that_hold() {
    assert_eq!(verdicts("a.tex", first_block("docs/manuscripts.md")), ["4 eq:inverse proved"]);
    let expected = ["7 mean proved", "8 inverse of the mean refuted", "9 variance derived"];
    assert_eq!(verdicts("a.wick", first_block("docs/language.md")), expected);
}
