//! `--format github`

use crate::sandbox::{Sandbox, wick};

#[test]
fn what_does_not_hold_is_annotated_and_the_status_stays() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.wick", "dim n; random W[n, n] ~ GOE\nclaim n = n\nclaim n = 2\nderive E[inv(W^2 + I)]\nclaim k = 1");
    sandbox.write("b.tex", "% wick: claim all\n$$ \\int k = 1 $$");
    let run = sandbox.wick(&["check", ".", "b.tex", "--no-mc", "--format", "github"]);
    let heads: Vec<_> = run.out.lines().filter_map(|line| line.split("::").nth(1)).collect();
    let expected = [
        "error file=a.wick,line=3,title=wick%3A refuted",
        "warning file=a.wick,line=4,title=wick%3A undecided",
        "error file=a.wick,line=5,col=7,title=wick%3A wrong input",
        "notice file=b.tex,line=2,title=wick%3A unchecked",
    ];
    assert_eq!((run.code, &heads[..], &run.err[..], run.out.lines().count()), (2, &expected[..], "", 5), "{run:?}");
}

#[cfg(unix)]
#[test]
fn no_name_or_label_ends_a_command_or_starts_one() {
    let (sandbox, name) = (Sandbox::new(), "a,b::c%0A\n.wick");
    sandbox.write(name, "claim \"100%0A ##[group] \u{1b}\": 1 = 2");
    let out = sandbox.wick(&["check", name, "--format", "github"]).out;
    let start = "::error file=a%2Cb%3A%3Ac%250A%0A.wick,line=1,title=wick%3A refuted::\
        a,b::c%250A .wick:1: refuted \"100%250A ##[group] �\"%0A  read as";
    assert!(out.starts_with(start) && out.lines().count() == 2, "{out}");
}

#[test]
fn text_that_is_no_file_has_no_place_and_other_commands_refuse_the_format() {
    assert!(
        wick(&["check", "-e", "claim n = 2", "--format", "github"]).out.starts_with("::error title=wick%3A refuted::")
    );
    assert_eq!(wick(&["derive", "n", "--format", "github"]).code, 2);
}
