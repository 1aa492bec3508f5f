//! `wick repl`, on a pipe.

use crate::sandbox::{Run, Sandbox};

fn repl(input: &str) -> Run {
    Sandbox::new().piped(input, &["repl", "--no-mc"])
}

#[test]
fn expressions_are_derived_and_equations_judged() {
    let run = repl("E[x' x]\nrandom x[n] ~ Sphere; E[x' x]\nclaim E[x x']\n= I/n\n\nE[x] = 0\n:quit\nN\n");
    assert_eq!((run.code, run.out.as_str(), run.err.as_str()), (0, "n\n1\nproved\nproved\n", ""));
}

#[test]
fn a_failed_entry_changes_nothing_and_the_prompt_goes_on() {
    let run = repl("let k = 1\nlet k = 2; vector v[nowhere]\nE[k\n\nk");
    assert_eq!((run.code, run.out.as_str(), run.err.matches("error").count()), (2, "1\n", 2), "{run:?}");
}
