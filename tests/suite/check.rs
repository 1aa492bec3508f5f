//! `wick check`: inputs, exit status, limits and interruptions.

use std::io::{BufRead, BufReader, Lines, Read};
use std::process::{Child, ChildStdout, Stdio};

use crate::sandbox::{Sandbox, WICK, project, wick};

const TRUE: &str = "claim E[x' x] = n";
const FALSE: &str = "claim E[x' x] = n + 1";
const OPEN: &str = "derive E[inv(Q + I)]";
const WRONG: &str = "claim E[x] = n +";
const WHOLE: &str = "random z ~ Normal\nclaim \"café\": E[z^4] = 3\n";

#[test]
fn the_library_of_identities_holds() {
    let run = wick(&["check", project("identities").to_str().unwrap()]);
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
}

#[test]
fn the_exit_status_is_that_of_the_worst_statement() {
    let cases: [(&[&str], i32); 7] = [
        (&[TRUE, "refute E[x' x] = 1"], 0),
        (&[TRUE, FALSE], 1),
        (&["refute E[x' x] = n"], 1),
        (&[TRUE, OPEN], 3),
        (&[OPEN, FALSE], 1),
        (&[WRONG, OPEN, FALSE], 2),
        (&["dim m"], 2),
    ];
    for (statements, code) in cases {
        assert_eq!(wick(&["check", "--no-mc", "-e", &statements.join("\n")]).code, code, "{statements:?}");
    }
}

#[test]
fn bad_files_are_named_and_the_others_are_judged() {
    let sandbox = Sandbox::new();
    sandbox
        .write("binary.wick", b"\x7fELF\0\0\xff")
        .write("wrong.wick", "dim n\nclaim n = m")
        .write("good.wick", WHOLE);
    std::fs::create_dir(sandbox.path("bare")).unwrap();
    let run = sandbox.wick(&["check", "missing.wick", "binary.wick", "wrong.wick", "bare", "good.wick"]);
    assert_eq!(run.code, 2);
    for said in ["cannot read missing.wick", "binary data", "wrong.wick:2:11", "no .wick file under bare"] {
        assert!(run.err.contains(said), "{said} is not in {}", run.err);
    }
    assert!(run.out.starts_with("good.wick:2: proved"), "{}", run.out);
    assert!(sandbox.write("empty.wick", "").wick(&["check", "empty.wick"]).err.contains("nothing to judge"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = sandbox.write("a.wick", WHOLE).wick(&["check", "a.wick"]);
    let windows = format!("\u{feff}{}", WHOLE.replace('\n', " \r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(clean.code, 0);
    for saved in [windows.as_bytes(), &wide] {
        assert_eq!(sandbox.write("a.wick", saved).wick(&["check", "a.wick"]), clean);
    }
}

#[test]
fn folders_standard_input_and_settings_are_read() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/b.wick", "use \"a/law.wick\"\nclaim E[z] = 0")
        .write("d/a/law.wick", WHOLE)
        .write("d/notes.txt", "?");
    let results = sandbox.piped(WHOLE, &["check", "d", "-", "--format", "json"]).json()["results"].take();
    let files: Vec<_> =
        results.as_array().unwrap().iter().map(|r| r["file"].as_str().unwrap().replace('\\', "/")).collect();
    assert_eq!(files, ["d/a/law.wick", "d/b.wick", "<stdin>"]);
    assert_eq!(sandbox.wick(&["derive", "E[z^6]", "--in", "d/a/law.wick"]).out, "15\n");
    assert_eq!(sandbox.wick(&["derive", "n", "--in", "d/a/law.wick"]).code, 2);
}

#[test]
fn files_that_use_each_other_are_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.wick", "use \"../d/b.wick\"\nclaim 1 = 1").write("d/b.wick", "use \"./a.wick\"");
    let run = sandbox.wick(&["check", "d/a.wick"]);
    assert!(run.code == 2 && run.out.contains("proved"), "{run:?}");
}

#[test]
fn the_output_depends_on_the_seed_but_not_on_the_jobs() {
    let statements = format!("derive E[tr(B Q Q)^2]; {TRUE}; {FALSE}; derive E[Q B Q]; test E[abs(x' b)] <= ||b||");
    let run = |jobs, seed| wick(&["check", "-v", "-e", &statements, "--jobs", jobs, "--seed", seed]);
    assert_eq!(run("1", "7"), run("5", "7"));
    assert_ne!(run("1", "7"), run("1", "8"));
}

#[test]
fn a_limit_ends_one_statement_and_names_its_flag() {
    let statements = format!("derive E[tr((A Q C Q)^40)]; {TRUE}");
    for (flag, value) in [("--timeout", "1"), ("--memory", "1")] {
        let run = wick(&["check", "--no-mc", "--jobs", "1", flag, value, "-e", &statements]);
        assert!(run.code == 3 && run.out.contains(flag) && run.out.contains("proved"), "{run:?}");
    }
}

#[test]
fn wrong_flag_values_are_wrong_input() {
    for flags in [["--samples", "0"], ["--jobs", "0"], ["--timeout", "nan"], ["--report", "a.wick"]] {
        let run = wick(&["check", "-e", TRUE, flags[0], flags[1]]);
        assert!(run.code == 2 && run.err.contains(flags[0]), "{run:?}");
    }
}

fn start(sandbox: &Sandbox, arguments: &[&str]) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut child = sandbox.command(WICK, arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines)
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("long.wick", "claim 1 = 1\n".repeat(20_000));
    let (mut child, mut lines) = start(&sandbox, &["check", "long.wick"]);
    lines.next().unwrap().unwrap();
    drop(lines);
    let mut err = String::new();
    child.stderr.take().unwrap().read_to_string(&mut err).unwrap();
    assert_eq!((child.wait().unwrap().code(), err.as_str()), (Some(141), ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_file_needs_no_more_memory_than_a_short_one() {
    // More than a pipe and its buffers hold, so the process is still there to be asked.
    let tail = format!("claim \"{}\": n = n\n", "a".repeat(2000)).repeat(200);
    let peak_kib = |claims: usize, format: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("long.wick", format!("dim n\n{}{tail}", "claim n = n\n".repeat(claims)));
        let mut command = sandbox.command(WICK, &["check", "--no-mc", "-j1", "--format", format, "long.wick"]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        assert!(out.by_ref().split(b'"').any(|part| part.unwrap().starts_with(b"aaa")));
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        std::io::copy(&mut out, &mut std::io::sink()).unwrap();
        assert!(child.wait().unwrap().success());
        status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap().parse::<usize>().unwrap()
    };
    for format in ["text", "json"] {
        let (short, long) = (peak_kib(2000, format), peak_kib(12_000, format));
        assert!(long < short + 10_000, "{format}: {short} KiB, then {long} KiB");
    }
}

#[test]
fn a_late_error_follows_all_results_of_a_long_file() {
    let sandbox = Sandbox::new();
    sandbox.write("long.wick", format!("dim n\nclaim n = 2\n{}claim m = 1\nclaim n = n", "claim 1 = 1\n".repeat(2000)));
    let run = sandbox.wick(&["check", "--no-mc", "long.wick"]);
    let places = run.out.lines().filter_map(|line| line.strip_prefix("long.wick:")?.split(':').next()?.parse().ok());
    assert_eq!(places.collect::<Vec<usize>>(), (2..=2002).chain([2004]).collect::<Vec<_>>());
    assert!(run.out.ends_with("FAILED. 2002 statements: 2001 proved, 1 refuted; 1 error\n"));
    assert!(run.code == 2 && run.err.contains("long.wick:2003"), "{}", run.err);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_is_done() {
    let sandbox = Sandbox::new();
    let (child, mut lines) = start(&sandbox, &["check", "--samples", "1e14", "-e", "claim n = n; derive E[tr(Q^2)]"]);
    assert!(lines.next().unwrap().unwrap().contains("proved"));
    sandbox.shell(&format!("kill -INT {}", child.id()));
    let end = child.wait_with_output().unwrap();
    assert_eq!((end.status.code(), &end.stderr[..]), (Some(130), &b"interrupted after 1 of 2 statements\n"[..]));
}

#[test]
fn watch_judges_again_when_an_included_file_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wick", "use \"b.wick\"\nclaim k = 1").write("b.wick", "let k = 1");
    let (mut child, lines) = start(&sandbox, &["check", "--watch", "a.wick"]);
    let mut verdicts = lines.map(Result::unwrap).filter(|line| line.starts_with("a.wick"));
    let first = verdicts.next();
    sandbox.write("b.wick", "let k = 22");
    let second = verdicts.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([first.unwrap(), second.unwrap()], ["a.wick:2: proved (Monte Carlo agrees)", "a.wick:2: refuted"]);
}

#[test]
fn watch_drops_a_slow_statement_when_the_file_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wick", "claim 1 = 1\nrandom z ~ Normal\nderive E[z^2]");
    let (mut child, lines) = start(&sandbox, &["check", "--watch", "a.wick", "--samples", "1e14"]);
    let mut verdicts = lines.map(Result::unwrap).filter(|line| line.starts_with("a.wick"));
    let first = verdicts.next();
    sandbox.write("a.wick", "claim 1 = 2");
    let second = verdicts.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([first.unwrap(), second.unwrap()], ["a.wick:1: proved (Monte Carlo agrees)", "a.wick:1: refuted"]);
}

#[cfg(target_os = "linux")]
#[test]
fn any_number_of_jobs_fits_a_limited_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("lines", "E[x' x]\n".repeat(100));
    let run = sandbox.shell("ulimit -v 4000000; wick repl --no-mc -j 32 < lines && wick derive 'E[tr(Q)]' -j 1000");
    assert_eq!((run.code, run.out), (0, "n\n".repeat(100) + "n N\n"), "{}", run.err);
}

#[test]
fn init_writes_files_that_hold_and_overwrites_none() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.wick(&["init"]).code, 0);
    assert_eq!(sandbox.wick(&["check", "starter.wick"]).code, 0);
    assert_eq!(sandbox.write("starter.wick", "mine").wick(&["init"]).code, 2);
    assert_eq!(sandbox.read("starter.wick"), "mine");

    let topics = sandbox.wick(&["init", "--list"]).out;
    assert!(topics.contains("appendix"));
    for topic in topics.lines().filter_map(|line| line.split_whitespace().next()) {
        let sandbox = Sandbox::new();
        sandbox.wick(&["init", topic]);
        let run = sandbox.wick(&["check", "-e", "claim 1 = 1", "--in", &format!("{topic}.wick")]);
        assert_eq!(run.code, 0, "{run:?}");
    }
}
