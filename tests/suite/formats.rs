//! Text, JSON, LaTeX and the HTML report.

use serde_json::json;

use crate::sandbox::{Sandbox, wick};

#[test]
fn derive_prints_the_closed_form_alone_and_it_is_proved() {
    let run = wick(&["derive", "E[tr(B Q Q)^2]"]);
    assert_eq!((run.code, run.out.lines().count()), (0, 1));
    assert!(run.err.contains("agrees"), "{}", run.err);
    assert_eq!(wick(&["check", "--no-mc", "-e", &format!("claim E[tr(B Q Q)^2] = {}", run.out)]).code, 0);
    assert_eq!(wick(&["derive", "-E[x' x]", "--no-mc"]).out, "-n\n");
}

#[test]
fn derive_without_a_closed_form_prints_none() {
    let run = wick(&["derive", "E[tr(inv(Q + I))]"]);
    assert!(run.code == 3 && run.out.is_empty() && run.err.contains('±'), "{run:?}");
    assert_eq!(wick(&["derive", "n = n"]).code, 2);
}

#[test]
fn json_has_the_fields_of_version_1() {
    let statements = "claim \"a \\ <b>\": E[x' x] = n = 2 n\nclaim m = 1\nderive E[tr(Q^-1)]";
    let run = wick(&["check", "--format", "json", "-e", statements]);
    let report = run.json();
    let [refuted, derived] = &report["results"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(report["version"], 1);
    let expected = json!({
        "file": "<eval>", "line": 1, "label": "a \\ <b>", "kind": "claim", "verdict": "refuted", "ok": false,
        "value": "n", "latex": "n", "difference": "-n", "step": 2,
        "witness": {"at": {"n": "1"}, "lhs": "1", "rhs": "2"},
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&refuted[field], value, "{field}");
    }
    assert_eq!((&derived["label"], &derived["condition"]), (&json!(null), &json!("N > n + 1")));
    let check = &derived["monte_carlo"];
    assert!(["samples", "estimate", "std_error", "exact", "z"].iter().all(|field| check[field].is_number()));
    assert!(check["status"] == "agrees" && check["at"]["n"].is_u64(), "{check}");
    let error = &report["errors"][0];
    assert_eq!((&error["file"], &error["line"], &error["column"]), (&json!("<eval>"), &json!(2), &json!(7)));
    assert!(run.err.contains(error["message"].as_str().unwrap()));
}

#[test]
fn a_refutation_marks_only_the_coefficient_that_differs() {
    let out = wick(&["check", "-e", "claim E[tr(B Q B Q)] = N^2 tr(B^2) + N tr(B)^2"]).out;
    let marked: Vec<_> = out.lines().filter(|line| line.contains("differs")).collect();
    assert!(matches!(marked[..], [line] if line.trim_start().starts_with("tr(B^2)")), "{out}");
    assert!(out.contains("read as") && !out.contains('\x1b'));
}

#[test]
fn verbose_shows_the_reading_of_a_true_claim() {
    let claim = "claim \\E[x^\\top x] = n";
    assert!(!wick(&["check", "-e", claim]).out.contains("read as"));
    assert!(wick(&["check", "--verbose", "-e", claim]).out.contains("[x' x] = n"));
}

#[test]
fn latex_keeps_labels_in_comments_and_reads_back() {
    let out = wick(&["check", "--format", "latex", "-e", "derive \"50% \\bad{\": E[tr(B Q Q)^3]"]).out;
    let display: Vec<_> = out.lines().filter(|line| !line.starts_with('%')).collect();
    assert!(out.contains("\\bad{") && !display.concat().contains("bad"));
    assert_eq!(display.join("\n") + "\n", wick(&["derive", "--format", "latex", "E[tr(B Q Q)^3]"]).out);
    let run = wick(&["check", "--no-mc", "-e", &format!("claim {}", display.join("\n"))]);
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn the_report_stands_alone_and_puts_refutations_first() {
    let sandbox = Sandbox::new();
    let statements = "claim \"fine\": E[x' x] = n\nclaim \"<script>\": E[x x'] = 2 I\nclaim <img> = 1";
    assert_eq!(sandbox.wick(&["check", "-e", statements, "--seed", "41", "--report", "r.html"]).code, 2);
    let page = sandbox.read("r.html");
    assert!(page.find("&#60;script&#62;").unwrap() < page.find("fine").unwrap());
    assert!(["<script", "<img", "http", "src=", "<pre>"].iter().all(|text| !page.contains(text)), "{page}");
    assert!(["<math", "Witness", "--seed 41", env!("CARGO_PKG_VERSION")].iter().all(|text| page.contains(text)));
}

#[cfg(unix)]
#[test]
fn a_report_that_does_not_fit_leaves_the_old_one_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("r.html", "old");
    let run = sandbox.shell("trap '' XFSZ; ulimit -f 1; wick check -e 'claim n = n' --report r.html");
    assert!(run.code == 2 && run.out.contains("proved") && run.err.contains("cannot write r.html"), "{run:?}");
    assert_eq!((sandbox.read("r.html").as_str(), sandbox.shell("ls -A").out.as_str()), ("old", "r.html\n"));
}

#[test]
fn completions_know_the_flags() {
    assert!(["bash", "zsh", "fish"].iter().all(|shell| wick(&["completions", shell]).out.contains("no-mc")));
}

#[cfg(unix)]
#[test]
fn nothing_that_a_user_wrote_acts_on_the_terminal() {
    const ACTING: [char; 6] = ['\x1b', '\x07', '\x7f', '\u{9b}', '\u{202e}', '\u{2066}'];
    let odd = format!("a{}[31mz", String::from_iter(ACTING));
    let (file, new, curve) = (format!("{odd}.wick"), format!("new{odd}.wick"), format!("\"{odd}\": 1/(n - n)"));
    let sandbox = Sandbox::new();
    sandbox.write(&file, format!("claim \"{odd}\": 1 = 1\nclaim \"{odd}\": 1 = {odd}\nuse \"{odd}\""));
    let calls: [&[&str]; 7] = [
        &["check", &file, &odd, "--report", &format!("{odd}/r.html")],
        &["check", &file, "--format", "latex"],
        &["check", &file, "--format", "json"],
        &["check", "-e", "claim 1 = 1", "--seed", &odd],
        &["plot", &curve, "n", "--over", "n=1..2"],
        &["init", &new],
        &["init", &odd],
    ];
    for call in calls {
        let run = sandbox.wick(call);
        let printed = run.out + &run.err;
        assert!(printed.contains('z') && !printed.contains(ACTING), "{call:?}: {printed:?}");
    }
    assert_eq!(sandbox.wick(calls[2]).json()["results"][0]["label"], odd);
}
