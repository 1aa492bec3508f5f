//! The manual's examples, run as they are printed.
//!
//! A page runs in an empty folder that holds a copy of `identities` and `docs`. In a `console` block, a line that
//! starts with `$ ` is a command, and the lines up to the next one are its standard output and error. `...` there
//! stands for any text. A block whose info string ends in `file=NAME` is appended to that file.

#![cfg(unix)]

use std::fs;

use pulldown_cmark::{Event, Tag};

use crate::sandbox::{Sandbox, project};

/// The info string and the lines of each fenced block.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(project(page)).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.map(|(info, lines)| (info.to_owned(), format!("{lines}\n"))).collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let copy = format!("cp -R '{}' '{}' .", project("identities").display(), project("docs").display());
    assert_eq!(sandbox.shell(&copy).code, 0);
    sandbox
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((before, after)) = pattern.split_once("...") else { return pattern == text };
    let Some(rest) = text.strip_prefix(before) else { return false };
    (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|tail| fits(after, tail))
}

fn replay(page: &str) {
    let (sandbox, mut code, mut count) = (sandbox(), 0, 0);
    for (info, lines) in blocks(page) {
        if let Some((_, name)) = info.split_once("file=") {
            sandbox.write(name, fs::read_to_string(sandbox.path(name)).unwrap_or_default() + &lines);
        }
        for step in format!("\n{lines}").split("\n$ ").skip(1).filter(|_| info == "console") {
            let step = step.replace("\\\n", "");
            let (command, shown) = step.split_once('\n').unwrap_or((&step, ""));
            let run = sandbox.shell(&format!("exec 2>&1; (exit {code}); {command}"));
            let printed = run.out.trim_end();
            assert!(fits(shown.trim_end(), printed), "{page}: $ {command}\nshows\n{shown}\nbut prints\n{printed}");
            (code, count) = (run.code, count + 1);
        }
    }
    assert!(count > 0, "{page} has no console block");
}

#[test]
fn the_readme_shows_what_is_printed() {
    replay("README.md");
}

#[test]
fn the_tutorial_shows_what_is_printed() {
    replay("docs/tutorial.md");
}

#[test]
fn the_other_pages_show_what_is_printed() {
    let names = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let pages = names.filter(|name| name.ends_with(".md") && name != "tutorial.md").map(|name| format!("docs/{name}"));
    let pages: Vec<_> = pages.filter(|page| blocks(page).iter().any(|block| block.0 == "console")).collect();
    assert!(pages.contains(&"docs/command.md".into()));
    pages.iter().for_each(|page| replay(page));
}

/// The heights along the exact curves of a figure, from 0 to 1, since the range of its axis depends on the samples.
fn heights(figure: &std::path::Path) -> Vec<f64> {
    let svg = fs::read_to_string(figure).unwrap();
    let lines = svg.split("points=\"").skip(1).map(|rest| rest.split('"').next().unwrap().split_whitespace());
    let points = lines.filter(|points| points.clone().count() > 8).flatten();
    let heights: Vec<f64> = points.map(|point| point.split_once(',').unwrap().1.parse().unwrap()).collect();
    let [low, high] = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap());
    heights.iter().map(|height| (height - low) / (high - low)).collect()
}

/// The title, the axes and the legend of a figure. Its ticks depend on the samples.
fn words(figure: &std::path::Path) -> Vec<String> {
    let svg = fs::read_to_string(figure).unwrap();
    let texts =
        svg.split("<text").skip(1).filter_map(|tag| Some(tag.split_once('>')?.1.split_once("</text")?.0.trim()));
    texts.filter(|text| text.parse::<f64>().is_err() && !text.contains("samples")).map(str::to_owned).collect()
}

#[test]
fn each_figure_comes_from_its_command() {
    let sandbox = sandbox();
    sandbox.shell("rm docs/figures/*.svg");
    for (_, command) in blocks("docs/figures.md").iter().filter(|block| block.0 == "sh") {
        let run = sandbox.shell(&format!("cd docs/figures && {} --samples 20", command.trim_end()));
        assert_eq!(run.code, 0, "{command}{run:?}");
        // A distribution function is all samples.
        if !command.contains("--cdf") {
            let name = format!("docs/figures/{}", command.split_whitespace().last().unwrap());
            let (drawn, kept) = (heights(&sandbox.path(&name)), heights(&project(&name)));
            assert!(drawn.len() == kept.len() && drawn.iter().zip(kept).all(|(a, b)| (a - b).abs() < 0.002), "{name}");
        }
    }
    let committed = sandbox.shell(&format!("ls '{}'", project("docs/figures").display()));
    assert_eq!(sandbox.shell("ls docs/figures").out, committed.out);
    for name in committed.out.lines().filter(|name| name.ends_with(".svg")) {
        let [drawn, kept] =
            [sandbox.path("docs/figures"), project("docs/figures")].map(|folder| words(&folder.join(name)));
        assert!(!drawn.is_empty() && drawn == kept, "{name}: {drawn:?} for {kept:?}");
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let pages = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([project("README.md")]);
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -".contains(letter));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for event in pulldown_cmark::Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let (file, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            let is_found = file.contains("://") || (target.exists() && (heading.is_empty() || has_heading()));
            assert!(is_found, "{}: {dest_url}", page.display());
        }
    }
}
