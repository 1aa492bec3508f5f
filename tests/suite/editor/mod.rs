//! `wick lsp`, through the protocol.

#![cfg(unix)]

mod client;

use serde_json::{Value, json};

use self::client::Client;
use crate::sandbox::{Sandbox, project};

const MODEL: &str = "dim n, N\nrandom X[n, N] ~ Normal\nlet Q = X X'\n";
const PAPER: &str = r"\newcommand{\tr}{\operatorname{tr}}
% wick: dim n, N; matrix \Sigma[n, n] positive; random X[n, N] ~ Normal(0, \Sigma)
Some prose. % wick: claim
\begin{equation}\label{eq:mean}
  \mathbb{E}[\tr(X X^\top)] = N \tr(\Sigma)
\end{equation}
";

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn each_outcome_is_marked_where_it_stands() {
    let mut client = Client::new();
    let statements =
        "claim E[tr(Q)] = n N\nclaim E[tr(Q)] = N n\n  = n + N\nderive E[Q]\nderive E[inv(Q + I)]\nclaim foo = 1";
    client.judge("a.wick", &format!("{MODEL}{statements}"));
    let marks = client.marks("a.wick");
    let shown = |mark: &Value| {
        let headline = mark["message"].as_str().unwrap().lines().next().unwrap();
        format!("{} {}: {headline}", mark["severity"], client.cut("a.wick", &mark["range"]))
    };
    let expected = [
        "1 foo: `foo` is not declared",
        "4 claim E[tr(Q)] = n N: proved",
        "1 = n + N: refuted at step 2",
        "3 derive E[Q]: = N I",
        "2 derive E[inv(Q + I)]: undecided",
    ];
    assert_eq!(marks.iter().map(shown).collect::<Vec<_>>(), expected);
    client.close("a.wick");
    client.wait("a.wick", <[_]>::is_empty);
}

#[test]
fn only_what_an_edit_touches_is_judged_again() {
    let mut client = Client::new();
    let mut text = format!("{MODEL}scalar a\nassume N > n + 1\nclaim E[tr(Q)] = n N\nclaim sqrt(a^2) = a\n");
    assert_eq!(client.judge("a.wick", &text), ["proved", "refuted"]);
    for (old, new, at_once, at_last) in [
        ("dim", "# moved\n\n  dim", ["proved", "refuted"], ["proved", "refuted"]),
        ("claim E[tr(Q)] =", "claim \"mean\": E[tr(Q)]   =", ["proved", "refuted"], ["proved", "refuted"]),
        ("scalar a", "scalar a positive", ["proved", "pending"], ["proved", "proved"]),
        ("scalar a positive", "scalar a", ["proved", "pending"], ["proved", "refuted"]),
        ("= X X'", "= 2 X X'", ["pending", "refuted"], ["refuted", "refuted"]),
        ("~ Normal", "~ Normal(0, I/2)", ["pending", "refuted"], ["proved", "refuted"]),
        ("n + 1", "n + 1, a > 0", ["pending", "pending"], ["proved", "proved"]),
    ] {
        text = text.replace(old, new);
        assert_eq!(client.edit("a.wick", &text), at_once, "{text}");
        assert_eq!(client.wait("a.wick", |codes| !codes.contains(&"pending".into())), at_last, "{text}");
    }
    assert!(client.marks("a.wick")[0]["message"].as_str().unwrap().starts_with("proved \"mean\""));
}

#[test]
fn a_macro_counts_and_prose_does_not() {
    let mut client = Client::new();
    assert_eq!(client.judge("paper.tex", PAPER), ["proved"]);
    assert_eq!(client.edit("paper.tex", &PAPER.replace("Some prose.", "Other\nprose.")), ["proved"]);
    assert_eq!(client.marks("paper.tex")[0]["range"]["start"], json!({"line": 5, "character": 2}));
    assert_eq!(client.judge("paper.tex", &PAPER.replace(r"\operatorname{tr}", r"\det")), ["refuted"]);
}

#[test]
fn an_included_file_counts_as_it_is_now_on_the_disk_or_in_its_buffer() {
    let (mut client, model) = (Client::new(), "my modél.wick");
    let doubled = MODEL.replace("X X'", "2 X X'");
    assert_eq!(client.judge("a.wick", &format!("use \"{model}\"\nclaim E[tr(Q)] = n N"))[0], "error");
    client.sandbox.write(model, MODEL);
    client.wait("a.wick", |codes| codes == ["proved"]);
    client.edit(model, &doubled);
    client.wait("a.wick", |codes| codes == ["refuted"]);
    client.close(model);
    client.wait("a.wick", |codes| codes == ["proved"]);
    client.sandbox.write(model, doubled);
    client.wait("a.wick", |codes| codes == ["refuted"]);
    client.sandbox.write(model, format!("{MODEL}matrix M[k, k]"));
    client.wait(model, |codes| codes == ["error"]);
}

#[test]
fn a_buffer_that_was_never_saved_can_be_included() {
    let mut client = Client::new();
    client.sandbox.write("notes/empty", "").write("empty", "");
    client.edit("model.wick", MODEL);
    assert_eq!(client.judge("notes/a.wick", "use \"../model.wick\"\nclaim E[tr(Q)] = n N"), ["proved"]);
}

#[test]
fn a_chapter_is_judged_as_a_part_of_its_manuscript() {
    let (mut client, chapter) = (Client::new(), "% wick: claim\n$$ E[z^2] = 1 $$\n");
    client.sandbox.write("main.tex", "% wick: random z ~ Normal\n\\input{parts/one}\n").write("parts/one.tex", "");
    assert_eq!(client.judge("parts/one.tex", chapter), ["error"]);
    assert_eq!(client.judge("parts/one.tex", &format!("% !TeX root = ../main.tex\n{chapter}")), ["proved"]);
    assert_eq!(client.judge("parts/one.tex", chapter), ["error"]);
    client.edit("main.tex", "% wick: random z ~ Normal(0, 2)\n\\input{parts/one}\n");
    client.wait("parts/one.tex", |codes| codes == ["refuted"]);
}

#[test]
fn a_referee_sees_a_false_display_in_both_files_and_can_go_to_it() {
    let mut client = Client::new();
    client.sandbox.write("paper.tex", "$$ E[z^4] = 2 \\label{four} $$\n$$ \\int z = 1 $$\n");
    let referee = "use \"paper.tex\"\nrandom z ~ Normal\nclaim \\ref{four}\nclaim all";
    client.edit("referee.wick", referee);
    client.wait("paper.tex", |codes| codes == ["unchecked", "refuted"]);
    client.wait("referee.wick", |codes| codes == ["refuted"]);
    assert!(client.marks("referee.wick")[0]["message"].as_str().unwrap().starts_with("paper.tex:1: refuted"));
    let found = &client.ask("definition", "referee.wick", "{fo§ur}")[0];
    assert_eq!(
        (&found["uri"], client.cut("paper.tex", &found["range"])),
        (&json!(client.uri("paper.tex")), "E[z^4] = 2".into())
    );
    let edit = &client.ask("codeAction", "referee.wick", "{fo§ur}")[0]["edit"]["changes"][client.uri("paper.tex")][0];
    assert!(client.edited("paper.tex", edit).starts_with("$$ E[z^4] = 3 \\label"));
}

#[test]
fn a_manuscript_without_comments_is_left_alone() {
    assert!(Client::new().judge("other.tex", "\\input{missing}\n$$ 1 = 2 $$ $").is_empty());
}

#[test]
fn a_buffer_without_a_file_has_the_language_that_the_editor_names() {
    let mut client = Client::new();
    let text = "<!-- wick: dim n; claim -->\n$n = n + 1$";
    let document = json!({"uri": "untitled:Untitled-1", "languageId": "markdown", "version": 1, "text": text});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let mut published = std::iter::repeat_with(|| client.receive()["params"].clone());
    let last = published.find(|marks| marks["diagnostics"][0]["code"] != "pending").unwrap();
    assert_eq!((&last["uri"], &last["diagnostics"][0]["code"]), (&document["uri"], &json!("refuted")));
}

#[test]
fn work_without_end_holds_up_no_new_statement() {
    let mut client = Client::with(&["--jobs", "1", "--samples", "1e14", "--timeout", "1e6"]);
    let endless = format!("{MODEL}derive E[tr(Q^2)]\n");
    assert_eq!(client.edit("a.wick", &endless), ["pending"]);
    client.edit("a.wick", &format!("{endless}claim n = n"));
    // The first had to give way, and what it said as it stopped is no verdict.
    client.wait("a.wick", |codes| codes == ["pending", "proved"]);
    assert!(client.hover("a.wick", "§derive").contains("being judged"));
    assert_eq!(client.judge("a.wick", &format!("{MODEL}claim n = N")), ["refuted"]);
}

#[test]
fn positions_hold_with_a_byte_order_mark_crlf_and_wide_letters() {
    let mut client = Client::new();
    let text = "\u{feff}random ξ ~ Normal; claim \"𝔸😀\": 𝔼[ξ^4] = 2; claim 𝔼[ξ] = foo\r\nclaim \"😀\": 𝔼[ξ^2] = 2\r\n";
    client.judge("a.wick", text);
    let marked = client.marks("a.wick").iter().map(|mark| client.cut("a.wick", &mark["range"])).collect::<Vec<_>>();
    assert_eq!(marked, ["foo", "claim \"𝔸😀\": 𝔼[ξ^4] = 2", "claim \"😀\": 𝔼[ξ^2] = 2"]);
    assert_eq!(client.ask("definition", "a.wick", "§ξ^2")[0]["range"]["start"], json!({"line": 0, "character": 8}));
    for (place, old, new) in [("§ξ^4", "4] = 2", "4] = 3"), ("§ξ^2", "2] = 2", "2] = 1")] {
        let edit = &client.ask("codeAction", "a.wick", place)[0]["edit"]["changes"][client.uri("a.wick")][0];
        assert_eq!(client.edited("a.wick", edit), text.replace(old, new));
    }
}

#[test]
fn a_hover_has_the_shape_the_reading_and_the_closed_form() {
    let mut client = Client::new();
    client.judge("a.wick", &format!("{MODEL}let m = E[Q]\nclaim \"```\": tr(E[QQ]) = 0 where n = 2"));
    for (place, parts) in [
        ("= §X X'", &["random X[n, N] ~ Normal", "shape n by N"][..]),
        ("let §m", &["shape n by n", "read as E_{X}[X X']", "value N I"]),
        ("Q§Q", &["let Q = X X'", "shape 2 by 2"]),
        ("§E[QQ]", &["shape 2 by 2", "value N (N + 3) I", "````text refuted \"```\"", "true value 2 N (N + 3)"]),
    ] {
        let hover = client.hover("a.wick", place);
        assert!(parts.iter().all(|part| hover.contains(part)), "{place}: {hover}");
    }
    client.judge("paper.tex", PAPER);
    assert!(client.hover("paper.tex", r"§\mathbb{E}").contains("value N tr(Sigma)"));
    assert!(client.hover("paper.tex", "wick: §claim").contains("proved \"eq:mean\""));
    assert_eq!(client.ask("hover", "paper.tex", "Some §prose"), Value::Null);
}

#[test]
fn a_name_leads_to_the_declaration_that_is_in_force() {
    let mut client = Client::new();
    client.sandbox.write("model.wick", MODEL);
    let text = "use \"model.wick\"\nlet f(n) = n + N\nsection \"a\"\nscalar Q\nderive Q + 1\n\
        section \"b\"\nderive Q + I\nderive E_{X[n] ~ Normal}[X' X]";
    client.judge("a.wick", text);
    for (place, file, line) in [
        ("§Q + 1", "a.wick", 3),
        ("§Q + I", "model.wick", 2),
        ("n + §N", "model.wick", 0),
        ("§n + N", "a.wick", 1),
        ("[§X' X]", "a.wick", 7),
    ] {
        let found = &client.ask("definition", "a.wick", place)[0];
        assert_eq!(
            (&found["uri"], &found["range"]["start"]["line"]),
            (&json!(client.uri(file)), &json!(line)),
            "{place}"
        );
    }
}

#[test]
fn completion_offers_the_names_in_force_in_the_spelling_of_the_place() {
    let mut client = Client::new();
    client.edit("a.wick", "scalar eta\nsection \"a\"\nscalar gone\nsection \"b\"\nclaim E[2et\nscalar late");
    let items = client.ask("completion", "a.wick", "2et§");
    assert_eq!(
        ["eta", "Wishart", "gone", "late"].map(|word| labels(&items).contains(&word)),
        [true, true, false, false]
    );
    assert!(client.edited("a.wick", &items[0]["textEdit"]).contains("E[2eta\n"));
    client.edit("paper.tex", &PAPER.replace(r"(\Sigma)", r"(\Si)"));
    let items = client.ask("completion", "paper.tex", r"(\Si§)");
    assert_eq!(labels(&items), ["n", "N", r"\Sigma", "X"]);
    assert_eq!(client.edited("paper.tex", &items[2]["textEdit"]), PAPER);
    assert_eq!(client.ask("completion", "paper.tex", "Some§"), Value::Null);
}

#[test]
fn the_quick_fix_is_of_the_text_as_it_is_now() {
    let mut client = Client::new();
    let wrong = PAPER.replace(r"= N \tr", r"= 2 N \tr");
    assert_eq!(client.judge("paper.tex", &wrong), ["refuted"]);
    assert_eq!(client.edit("paper.tex", &format!("A new line.\n{}", wrong.replace("2 N", "2   N"))), ["refuted"]);
    assert_eq!(client.ask("codeAction", "paper.tex", "A §new"), json!([]));
    let action = &client.ask("codeAction", "paper.tex", "§2   N")[0];
    assert_eq!((&action["kind"], &action["title"]), (&json!("quickfix"), &json!(r"Change to N \tr(\Sigma)")));
    let mended = client.edited("paper.tex", &action["edit"]["changes"][client.uri("paper.tex")][0]);
    assert_eq!(client.judge("paper.tex", &mended), ["proved"]);
}

#[test]
fn what_is_malformed_gets_an_error_and_the_server_goes_on() {
    let mut client = Client::uninitialized(&["--stdio"]);
    let code = |response: Value| (response["id"].clone(), response["error"]["code"].as_i64().unwrap());
    assert_eq!(code(client.request("textDocument/hover", json!({}))).1, -32002);
    client.request("initialize", json!({"capabilities": {}}));
    for (body, id, expected) in [
        (&b"{not json"[..], Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"id": "a"}"#, json!("a"), -32600),
        (br#"{"id": 1.5, "method": "shutdown"}"#, json!(1.5), -32600),
        (br#"{"id": 7, "method": "other"}"#, json!(7), -32601),
        (br#"{"id": 8, "method": "textDocument/hover", "params": {"position": -1}}"#, json!(8), -32602),
    ] {
        client.send(body);
        assert_eq!(code(client.response()), (id, expected));
    }
    for broken in ["Content-Length: 99999999999999\r\n\r\n", "Length: 2\r\n\r\n{}"] {
        client.write(broken);
        assert_eq!(code(client.response()), (Value::Null, -32700));
    }
    client.notify("textDocument/didOpen", json!({"textDocument": 1}));
    assert_eq!(client.receive()["method"], "window/logMessage");
    assert_eq!(client.judge("a.wick", "claim 1 = 1"), ["proved"]);
    for name in ["a.wick", "closed.wick"] {
        let far = json!({"textDocument": {"uri": client.uri(name)}, "position": {"line": u32::MAX, "character": 9}});
        for method in ["hover", "definition", "completion"] {
            assert!(client.request(&format!("textDocument/{method}"), far.clone()).get("result").is_some());
        }
    }
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(code(client.request("textDocument/hover", json!({}))).1, -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.status(), Some(0));
}

#[test]
fn it_ends_with_its_input_and_never_waits_for_a_pipe() {
    assert_eq!(crate::sandbox::wick(&["lsp"]).code, 1);
    let mut client = Client::new();
    client.sandbox.shell("mkfifo pipe.wick");
    assert_eq!(client.judge("a.wick", "use \"pipe.wick\""), ["error"]);
}

#[test]
#[ignore = "it needs Neovim 0.11 or later"]
fn neovim_works_with_the_lines_of_the_manual() {
    let (sandbox, page) = (Sandbox::new(), std::fs::read_to_string(project("docs/editor.md")).unwrap());
    sandbox.write("init.lua", page.split("```lua\n").nth(1).unwrap().split("```").next().unwrap());
    let files = [
        ("a.wick", "random noise ~ Normal\n", "claim \"😀\": E[noise^4] = #"),
        ("a.tex", "% wick: random noise ~ Normal; claim\r\n", "$$ E[noise^4] = # $$"),
        ("a.md", "\u{feff}<!-- wick: random noise ~ Normal; claim -->\n", "😀 $E[noise^4] = #$"),
    ];
    let mut expected = String::new();
    for (name, head, formula) in files {
        let end = if head.ends_with("\r\n") { "\r\n" } else { "\n" };
        sandbox.write(name, format!("{head}{}{end}", formula.replace('#', "2")));
        expected += &format!("{name} refuted\nhover a scalar; 3\n{name} proved\n{}\n", formula.replace('#', "3"));
        expected += &format!("declared at noise in line 1\n{name} refuted\n");
    }
    let script = project("tests/suite/editor/neovim.lua");
    let run = sandbox.shell(&format!("XDG_STATE_HOME=state nvim --headless -u init.lua -l '{}'", script.display()));
    assert_eq!((run.code, &run.out), (0, &(expected + "completed noise\n")), "{}", run.err);
}
