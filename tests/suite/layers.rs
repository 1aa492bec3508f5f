//! The modules depend one way, as the table in `docs/architecture.md` says.

use std::collections::BTreeSet;
use std::fs;

use walkdir::WalkDir;

use crate::sandbox::project;

/// Each module, with those that it may use.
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

/// What follows `crate::` in a module's code, apart from its tests.
fn used_by(module: &str) -> BTreeSet<String> {
    let (root, mut used) = (project("src"), BTreeSet::new());
    for file in WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap().with_extension("");
        if path.starts_with(module) && path.iter().all(|part| part != "tests") {
            let text = fs::read_to_string(file.path()).unwrap();
            let code = text.split("mod tests {").next().unwrap().lines().filter(|line| !line.contains("/// "));
            let paths = code.flat_map(|line| line.split("crate::").skip(1));
            used.extend(paths.map(|path| path.chars().take_while(char::is_ascii_alphabetic).collect::<String>()));
        }
    }
    used.remove(module);
    used
}

#[test]
fn each_module_uses_only_earlier_ones_that_the_manual_names() {
    let mut earlier = BTreeSet::new();
    for (module, allowed) in table() {
        assert_eq!(used_by(&module), allowed, "{module}");
        assert!(allowed.is_subset(&earlier), "{module}");
        earlier.insert(module);
    }
    for entry in fs::read_dir(project("src")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(earlier.contains(&name) || ["lib", "main", "fixture"].contains(&name.as_str()), "{name}");
    }
}

#[test]
fn the_numeric_side_shares_no_algebra_with_the_exact_side() {
    assert_eq!(used_by("numeric"), ["budget", "parallel", "domain", "model"].map(String::from).into());
    assert!(!used_by("exact").contains("numeric"));
    assert_eq!(naming(&["super::super"], &["numeric"]), Vec::<String>::new(), "this could climb out of the module");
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
    let users = naming(&["closed_form::", "Printer", "Presenter", "derivation::", "search::"], &["algebra", "exact"]);
    let is_apart = |file: &&String| {
        let untrusted = ["exact/closed_form/", "exact/derivation/", "exact/bounds/search/"];
        // These two only hand the work on.
        untrusted.iter().any(|folder| file.starts_with(folder))
            || ["exact/mod.rs", "exact/bounds/mod.rs"].contains(&file.as_str())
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
