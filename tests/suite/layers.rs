//! The modules depend one way, as the table in `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use walkdir::WalkDir;

use crate::sandbox::project;

/// The path of each module under `src`, with the names of those that it may use.
fn table() -> Vec<(String, BTreeSet<String>)> {
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| module")).skip(2);
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<_>>();
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').collect();
        (names(cells[1]).pop_first().unwrap(), names(cells[3]))
    };
    rows.take_while(|line| line.starts_with('|')).map(row).collect()
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

/// For each module's path, the other modules that follow `crate::` in its code, apart from its tests.
fn uses() -> BTreeMap<String, BTreeSet<String>> {
    let (root, mut uses) = (project("src"), BTreeMap::<_, BTreeSet<_>>::new());
    let modules: Vec<_> = table().into_iter().map(|row| row.0).collect();
    for file in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&root).unwrap().with_extension("");
        if file.path().extension().is_none_or(|it| it != "rs") || path.iter().any(|part| part == "tests") {
            continue;
        }
        let Some(module) = modules.iter().find(|module| path.starts_with(module)) else {
            assert!(["lib", "main", "fixture"].iter().any(|name| path.ends_with(name)), "{path:?} is in no module");
            continue;
        };
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.split("mod tests {").next().unwrap().lines().filter(|line| !line.contains("/// "));
        let paths = code.flat_map(|line| line.split("crate::").skip(1));
        let named = paths.map(|path| path.chars().take_while(char::is_ascii_alphabetic).collect::<String>());
        let is_other = |used: &String| modules.iter().any(|other| other != module && name(other) == used);
        uses.entry(module.clone()).or_default().extend(named.filter(is_other));
    }
    uses
}

#[test]
fn each_module_uses_only_earlier_ones_that_the_manual_names() {
    let (uses, mut earlier) = (uses(), BTreeSet::new());
    for (module, allowed) in table() {
        assert_eq!(uses[&module], allowed, "{module}");
        assert!(allowed.is_subset(&earlier), "{module}");
        earlier.insert(name(&module).to_owned());
    }
}

#[test]
fn neither_side_depends_on_the_other() {
    for (side, other) in [("numeric", "exact"), ("exact", "numeric")] {
        let manifest = fs::read_to_string(project(&format!("src/{side}/Cargo.toml"))).unwrap();
        assert!(manifest.contains("wickcheck-reader") && !manifest.contains(&format!("wickcheck-{other}")), "{side}");
    }
}

/// The files under these paths, but for tests, that have one of the words in their code.
fn naming(words: &[&str], under: &[&str]) -> Vec<String> {
    let root = project("src");
    let files = under.iter().flat_map(|path| WalkDir::new(root.join(path))).map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file() && !file.path().to_string_lossy().contains("tests"));
    let has_word = |file: &walkdir::DirEntry| {
        let text = fs::read_to_string(file.path()).unwrap();
        let mut code = text.split("mod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
        code.any(|line| words.iter().any(|word| line.contains(word)))
    };
    let name = |file: walkdir::DirEntry| file.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
    files.filter(has_word).map(name).collect()
}

#[test]
fn what_a_proof_trusts_neither_prints_nor_searches() {
    let users = naming(&["closed_form::", "Printer", "Presenter", "derivation::", "search::"], &["exact"]);
    let is_apart = |file: &&String| {
        let untrusted = ["exact/closed_form/", "exact/derivation/", "exact/bounds/search/"];
        // These two only hand the work on.
        untrusted.iter().any(|folder| file.starts_with(folder))
            || ["exact/lib.rs", "exact/bounds/mod.rs"].contains(&file.as_str())
    };
    assert!(users.iter().any(|file| file == "exact/bounds/mod.rs"));
    assert_eq!(users.iter().filter(|file| !is_apart(file)).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn a_search_adds_no_fact_and_no_rule() {
    let words = [".assume(", ".suppose(", ".relate", ".require", ".facts ="];
    assert!(!naming(&words, &["exact/bounds"]).is_empty());
    assert_eq!(naming(&words, &["exact/bounds/search", "verdict/search"]), Vec::<String>::new());
}
