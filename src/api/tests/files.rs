//! `use` and `\input`.

use super::{FilesInMemory, Worded, readings};
use crate::model::Document;
use crate::model::Scope;
use crate::syntax::Format;

pub(super) fn read_first(files: &[(&str, &str)], format: Format) -> Document {
    Scope::new().read(files[0].0, files[0].1, format, &FilesInMemory(files))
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
    assert_eq!(document.errors.iter().map(|error| error.message()).collect::<Vec<_>>(), ["`hidden` is not declared"]);
}

#[test]
fn files_that_use_each_other_give_one_error() {
    let document = read_first(&[("a", "dim n; use \"b\"; derive n + m"), ("b", "dim m\nuse \"a\"")], Format::Wick);
    assert_eq!(readings(&document), ["n + m"]);
    let [error] = &document.errors[..] else { panic!("{:?}", document.errors) };
    assert!((error.file.as_str(), error.line) == ("b", 2) && error.message().contains("already being read"));
}

#[test]
fn a_missing_file_is_named() {
    assert_eq!(read_first(&[("a", "use \"b\"")], Format::Wick).errors[0].message(), "cannot read `b`: no such file");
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
fn other_files_are_found_as_tex_finds_them() {
    let ways = [
        r"\def\dir{parts} \input{\dir/k}",
        r"\input{glyphtounicode} \import{parts/}{k}",
        r"\InputIfFileExists{parts/k}{}{\def\k{1}}",
        r"\InputIfFileExists{missing}{\def\k{1}}{\def\k{2}}",
        r"\newcommand{\part}[1]{\input{parts/#1}} \part{k}",
        r"\usepackage[final]{amsmath,mine}",
        r"\usepackage{mine} \def\k{1} \input{guarded} \def\k{2} \input{guarded} \usepackage{mine}",
    ];
    for way in ways {
        let text = format!("{way}\n% wick: derive\n$\\k$");
        let files = [
            ("paper.tex", text.as_str()),
            ("parts/k.tex", r"\def\k{2}"),
            (
                "mine.sty",
                "\\def\\my@k{2} \\def\\k{\\my@k} $ \\[ \\input{absent}\n% wick: claim 1 = 2\n\\endinput \\def\\k{3}",
            ),
            ("guarded.tex", r"\ifdefined\seen\expandafter\endinput\fi \def\seen{} \def\k{4}"),
        ];
        let document = read_first(&files, Format::Tex);
        assert_eq!((readings(&document), document.errors), (vec!["2".into()], vec![]), "for {way}");
    }
}

#[test]
fn a_page_of_myst_has_the_macros_of_its_project() {
    let files = [("a.md", "<!-- wick: derive -->$\\k$"), ("../myst.yml", "project:\n  math:\n    '\\k': '2'\n")];
    assert_eq!(readings(&read_first(&files, Format::Markdown)), ["2"]);
}

#[test]
fn a_guard_does_not_end_its_file() {
    for guard in [r"\ifdefined\seen\endinput\fi", r"\makeatletter\@ifundefined{seen}{}{\endinput}"] {
        let text = format!("{guard}\n% wick: claim 1 = 2");
        assert_eq!(readings(&read_first(&[("a.tex", &text)], Format::Tex)), ["1 = 2"]);
    }
}

#[test]
fn use_tells_a_manuscript_by_its_extension() {
    for name in ["s.markdown", "s.Rmd", "s.qmd"] {
        let files = [("a", &*format!("use \"{name}\"; derive n")), (name, "<!-- wick: dim n -->")];
        assert_eq!(readings(&read_first(&files, Format::Wick)), ["n"]);
    }
}

#[test]
fn inputs_that_double_are_cut_off() {
    let texts: Vec<_> =
        (0..30).map(|at| (format!("{at}.tex"), format!("\\input{{{0}}}\\input{{{0}}}", at + 1))).collect();
    let files: Vec<_> =
        texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain([("30.tex", "")]).collect();
    assert!(read_first(&files, Format::Tex).errors[0].message().contains("the limit is 1000 files"));
}
