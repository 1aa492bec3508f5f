//! Input that is very long is read, and input past a limit is refused.

use itertools::Itertools;

use super::{Worded, read, read_as, readings, statement};
use crate::model::Op;
use crate::syntax::{Format, limits};

#[track_caller]
fn refused(text: &str, words: &str) {
    let errors = read(text).errors;
    assert!(
        errors.first().is_some_and(|e| e.message().contains(words) && e.message().contains("limit")),
        "{:?}",
        errors.first()
    );
    assert!(errors[0].source_line.len() <= 1000);
}

/// `a0` is `first`, and each further name is `step` with `@` for the one before.
fn lets(first: &str, step: &str, count: usize) -> String {
    let steps = (1..=count).map(|at| format!("let a{at} = {}", step.replace('@', &format!("a{}", at - 1))));
    format!("let a0 = {first}\n{}\nderive a{count}", steps.format("\n"))
}

#[test]
fn a_sum_of_200_000_terms_is_read() {
    let statement = statement(&format!("derive {}", (1..=200_000).map(|at| format!("{at} n")).join(" + ")));
    assert!(matches!(&statement.model.node(statement.sides[0]).op, Op::Add(terms) if terms.len() == 200_000));
    assert!(statement.reading().len() < 5000 && statement.reading().ends_with("..."));
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in
        [("(", ")"), ("{", "}"), ("tr ", ""), ("", "'"), ("\\frac1{", "}"), ("\\sqrt{", "}"), ("I_{", "}")]
    {
        refused(&format!("derive {}(A){}", open.repeat(20_000), close.repeat(20_000)), "nested too deeply");
    }
    refused(&format!("derive n{}", "/s".repeat(20_000)), "nested too deeply");
    refused(&lets("n", "@ + 1", 5000), "nested too deeply");
    refused(&lets("n", "@", 5000), "nested too deeply");
    assert_eq!(statement(&format!("derive {}n{}", "(".repeat(190), ")".repeat(190))).reading(), "n");
}

#[test]
fn huge_numbers_are_refused() {
    refused("derive 7^99999999999", "exponent is too large");
    refused("derive 7^(10^100)", "exponent is too large");
    refused("derive 1e99999999999", "exponent is too large");
    refused("derive (7^9999)^9999", "too many factors");
    refused("matrix M[10^10, 2]", "too large");
    refused("derive n if n > 99999999999999999999", "too large");
    refused(&format!("derive {}", "9".repeat(100_001)), "too many digits");
}

#[test]
fn lets_that_double_stay_small() {
    let statement = statement(&lets("n", "@ + @", 200));
    assert_eq!((statement.model.node_count(), statement.reading().as_str()), (201, "a200"));
    refused(&lets("A", "@ @", 200), "too many factors");
    refused(&lets("z", "sum(i in 1..N, @) + sum(j in 1..N, @)", 30), "too many steps");
}

#[test]
fn a_name_with_exponentially_many_splits_is_ambiguous() {
    let errors = read(&format!("scalar a, aa, aaa; derive {}", "a".repeat(200))).errors;
    assert!(errors[0].message().contains("ambiguous"));
    refused(&format!("derive {}", "n".repeat(100_000)), "run of letters");
}

#[test]
fn macros_cannot_expand_without_end() {
    for definition in [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\a#1{\a{#1#1}}"] {
        let document = read_as(&format!("{definition}\n% wick: claim\n$\\a n = n$\n% wick: derive n"), Format::Tex);
        assert!(document.errors[0].message().contains("expands without end"), "{:?}", document.errors);
        assert_eq!((document.errors[0].line, document.statements.len()), (3, 1));
    }
}

#[test]
fn a_statement_that_is_too_long_is_refused_and_the_next_is_read() {
    let document = read(&format!("derive {}\nderive n", "1+".repeat(limits::TOKENS / 2)));
    assert!(document.errors[0].message().contains("too many characters"), "{:?}", document.errors);
    assert_eq!(readings(&document), ["n"]);
}

#[test]
fn a_long_let_cannot_be_copied_without_end_and_spares_small_statements() {
    let long = format!("let long = {}", (0..100).map(|_| "9".repeat(1000)).join(" + "));
    let document = read(&format!("{long}\n{}derive n", "derive long\n".repeat(1000)));
    assert!(document.errors[0].message().contains("take too long to read"), "{:?}", document.errors[0]);
    assert!((200..300).contains(&document.statements.len()));
    assert_eq!(document.statements.last().unwrap().reading(), "n");
}

#[test]
fn a_chain_of_10_000_links_is_read() {
    let statement = statement(&format!("claim {}", (0..=10_000).map(|at| format!("n + {at}")).join(" = ")));
    assert_eq!(statement.sides.iter().unique().count(), 10_001);
}
