//! `use` and `\input`.

use super::{Shelf, readings};
use crate::model::Scope;
use crate::model::reader::Document;
use crate::syntax::Format;

fn read_first(files: &[(&str, &str)], format: Format) -> Document {
    Scope::new().read(files[0].0, files[0].1, format, &Shelf(files))
}

#[test]
fn use_brings_declarations_once_and_no_claims() {
    let files = [
        ("main", "use \"left\"; use \"right\"; derive a + b; derive hidden"),
        ("left", "use \"base\"; let a = n; claim this is never read; section; dim hidden"),
        ("right", "use \"base\"; let b = 2n"),
        ("base", "dim n; assume n > 3"),
    ];
    let document = read_first(&files, Format::Wick);
    assert_eq!(readings(&document), ["n + 2 n"]);
    assert!(document.statements[0].range_is_stated);
    assert_eq!(document.errors.iter().map(|error| &error.message).collect::<Vec<_>>(), ["`hidden` is not declared"]);
}

#[test]
fn files_that_use_each_other_give_one_error() {
    let document = read_first(&[("a", "dim n; use \"b\"; derive n + m"), ("b", "dim m\nuse \"a\"")], Format::Wick);
    assert_eq!(readings(&document), ["n + m"]);
    let [error] = &document.errors[..] else { panic!("{:?}", document.errors) };
    assert!((error.file.as_str(), error.line) == ("b", 2) && error.message.contains("already being read"));
}

#[test]
fn a_missing_file_is_named() {
    assert_eq!(read_first(&[("a", "use \"b\"")], Format::Wick).errors[0].message, "cannot read `b`: no such file");
}

#[test]
fn input_shares_macros_and_declarations_and_keeps_its_own_lines() {
    let files = [
        ("paper.tex", "\\input{macros}\n% wick: dim n\n\\input body.tex\n% \\input{missing}"),
        ("macros.tex", "\\def\\half{\\frac12}"),
        ("body.tex", "\n% wick: claim\n$\\half n = n/2$"),
    ];
    let document = read_first(&files, Format::Tex);
    assert_eq!(document.errors, []);
    assert_eq!(readings(&document), ["(1/2) n = n/2"]);
    assert_eq!((document.statements[0].file.as_str(), document.statements[0].line), ("body.tex", 3));
}

#[test]
fn inputs_that_double_are_cut_off() {
    let texts: Vec<_> =
        (0..30).map(|at| (format!("{at}.tex"), format!("\\input{{{0}}}\\input{{{0}}}", at + 1))).collect();
    let files: Vec<_> =
        texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain([("30.tex", "")]).collect();
    assert!(read_first(&files, Format::Tex).errors[0].message.contains("the limit is 1000 files"));
}
