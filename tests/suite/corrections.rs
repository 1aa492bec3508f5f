//! The least change that makes a false claim true.

use crate::sandbox::Sandbox;

const PREAMBLE: &str = r"\newcommand{\bA}{\mathbf{A}} \newcommand{\T}{^{\mathsf T}} \DeclareMathOperator{\Tr}{Tr}
\newcommand{\norm}[1]{\left\|#1\right\|}
% Größen
% wick: dim n, N; matrix A[n, n], C[n, n]; vector w[n]; random x[n], X[n, N] ~ Normal
% wick: claim all
";

/// The file `edited` once the correction is in it, which must then pass.
fn corrected(sandbox: &Sandbox, checked: &str, edited: &str) -> String {
    let report = sandbox.wick(&["check", "--no-mc", "--format", "json", checked]).json();
    let (correction, mut text) = (&report["results"][0]["correction"], sandbox.read(edited));
    assert_eq!(correction["file"], edited, "{report}");
    let [start, end] = ["start", "end"].map(|field| correction[field].as_u64().unwrap() as usize);
    text.replace_range(start..end, correction["text"].as_str().unwrap());
    assert_eq!(sandbox.write(edited, &text).wick(&["check", "--no-mc", checked]).code, 0, "{text}");
    text
}

#[test]
fn a_display_keeps_its_macros_and_its_layout() {
    let sandbox = Sandbox::new();
    for (left, wrong, right) in [
        (r"\E[\Tr((XX^\top)^{-1})]", r"\frac{n}{N-n}.", r"\frac{n}{N-n-1}."),
        (r"\E[\Tr((XX^\top)^{-1})]", r"\dfrac{N}{n-N-1}", r"\dfrac{n}{N-n-1}"),
        (r"\E[\Tr((XX^\top)^2)]", r"nN\left(n + N\right)", r"nN\left(n + N + 1\right)"),
        (r"\E[x x\T \bA x x\T]", r"2\bA + \Tr(\bA) \mathbf{I}", r"\bA + \bA\T + \Tr(\bA) \mathbf{I}"),
        (r"\E[(x\T x)^2]", "n^2 \\nonumber \\\\\n&\\quad - 2n", "n^2 \\nonumber \\\\\n&\\quad + 2n"),
        (r"\E[(x\T x)^2]/4", r"\frac12 n (n+2)", r"\frac14 n (n+2)"),
        (r"\E[|w\T x|]", r"\sqrt{\frac{1}{\pi}} \norm{w}", r"\sqrt{\frac{2}{\pi}} \norm{w}"),
        (r"(\bA C)\T", r"\bA\T C\T", r"C\T \bA\T"),
        (r"\E[x\T \bA x]", r"\sum_{i=1}^n A_{ii}^2", r"\sum_{i=1}^n A_{ii}"),
        (r"\E[x\T x]", r"2n - n = n + 1", r"2n - n = n"),
    ] {
        let paper = |side: &str| format!("{PREAMBLE}\\begin{{align}}\n{left} &= {side}\n\\end{{align}}\n");
        assert_eq!(corrected(sandbox.write("paper.tex", paper(wrong)), "paper.tex", "paper.tex"), paper(right));
    }
}

#[test]
fn each_kind_of_file_is_corrected_where_the_formula_stands() {
    let (sandbox, setting) = (Sandbox::new(), "dim n; random x[n] ~ Normal");
    for (file, text, wrong, right) in [
        ("a.wick", "SETTING\nclaim E[(x' x)^3] = SIDE if n > 1 # third", "n (n + 2) (n + 3)", "n (n + 2) (n + 4)"),
        ("b.wick", "SETTING\nclaim SIDE = E[x' x]", "n + 1", "n"),
        ("c.wick", "SETTING\nclaim E[(x' x)^2]/n^2 -> SIDE as n -> infinity", "2", "1"),
        ("a.md", "<!-- wick: SETTING; claim -->\n$$ \\E[(x' x)^2] = SIDE $$", "n(n+1)", "n(n+2)"),
    ] {
        let with = |side| text.replace("SETTING", setting).replace("SIDE", side);
        assert_eq!(corrected(sandbox.write(file, with(wrong)), file, file), with(right));
    }
    sandbox.write("referee.wick", format!("{setting}\nuse \"paper.tex\"\nclaim \\ref{{1}}"));
    sandbox.write("paper.tex", r"\[ \mathrm{Var}[x^T x] = n \]");
    assert!(sandbox.wick(&["check", "referee.wick"]).out.contains("correction   2 n"));
    assert_eq!(corrected(&sandbox, "referee.wick", "paper.tex"), r"\[ \mathrm{Var}[x^T x] = 2 n \]");
}

#[test]
fn an_erratum_and_a_claim_that_is_false_by_its_range_get_none() {
    let statements = "refute E[x' x] = 2 n; claim E[tr(Q^-1)] = n/(N - n - 1) if N > n";
    let report = Sandbox::new().wick(&["check", "--no-mc", "--format", "json", "-e", statements]).json();
    let results = report["results"].as_array().unwrap();
    assert!(
        results.len() == 2
            && results.iter().all(|result| result["verdict"] == "refuted" && result["correction"].is_null())
    );
}

#[test]
fn no_label_or_comment_is_deleted() {
    let sandbox = Sandbox::new();
    for kept in ["\\label{first} \\\\", "\\tag{A} \\\\", "\\\\ % by Isserlis"] {
        let rows = format!("\\E[(x\\T x)^3] &= N \\left( \\Tr(C) \\right. {kept}\n& \\left. + \\Tr(A) \\right)");
        sandbox.write("paper.tex", format!("{PREAMBLE}\\begin{{align}}\n{rows}\n\\end{{align}}\n"));
        let result = &sandbox.wick(&["check", "--no-mc", "--format", "json", "paper.tex"]).json()["results"][0];
        assert_eq!(result["verdict"], "refuted");
        assert!(result["correction"]["text"].as_str().is_none_or(|text| text.contains(kept)), "{result}");
    }
}
