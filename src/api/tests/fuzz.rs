//! Mutated files never panic, and every error has a place that exists.

use std::path::Path;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use walkdir::WalkDir;

use super::{FilesInMemory, marked, setting};
use crate::api::Error;
use crate::domain::Shape;
use crate::model::{Layout, NodeId, Op, Scope, Statement};
use crate::syntax::Format;

/// What `FORMS` and the tables of steps need beside the usual setting.
const SYMBOLS: &str = "dim t; scalar beta, gamma positive; matrix H[n, n] positive bounded; matrix K[m n, m n]
    random g_i[n] ~ Normal for i in 1..t + 1; vector a_i[n] for i in 1..N; let f(v, M) = v' M v
    let w_0 = b; let w_{l+1} = w_l - eta g_{l+1} g_{l+1}' w_l";

/// Whole statements, to add to the tables of the other tests.
const FORMS: &str = r"
    claim tr(S) tr(S^-1) >= n^2 > 0 if S >= lambda I, opnorm(S) <= 2
    claim \|A\|_{\mathrm{op}}^2 I \succeq A A^\top
    claim 0 ≺ S ⪯ tr(S) I
    claim Pr[abs(x' S x - tr(S)) >= lambda] <= 2 tr(S^2)/lambda^2
    claim \Pr\left[ \|x\|^2 \le \lambda \right] \geq 1 - \frac{n}{\lambda}
    claim ℙ[|z| ≥ λ] ≤ 2 exp(-λ²/2)
    claim sum(j in 1..infinity, j^(-2 beta)/(j^(-beta) + lambda)^2) asymp lambda^(-1/beta) if beta > 1 as lambda -> 0
    claim \sum_{j=1}^\infty \frac{1}{j^2 + n} \lesssim n^{-1/2} as n \to \infty
    claim n! ∼ √(2 π n) n^n exp(-n) as n → ∞
    claim n² ≳ n ≍ n + 1 ≲ 2^n as n → ∞
    claim lambda + lambda^2 ~ lambda where beta = 2 as lambda -> 0^+
    derive min(lambda + sigma^2/n lambda^(-1/beta), lambda)
    derive limit(E[trbar(inv(Q/N + lambda I))], n) where N = gamma n
    claim \lim_{n \to \infty} \E[\overline{\mathrm{tr}}(H Q)]/N = \bar{\tr} H where N = 2n
    claim tr̄(H²) \xrightarrow{n \to \infty} trbar(H H)
    claim E[tr(Q^2)]/n^2 = N (1 + O(1/n)) as n -> infinity
    claim \frac{n}{n + 1} = 1 + o(1) as n \to \infty
    claim E[w_t] = (1 - eta)^t b = (\prod_{k=1}^{t} (1 - \eta)) b
    derive limit(E[w_t' w_t], t) + E[w_{t+1}' b | w_t]
    derive ∏_{k=0}^{t-1} (n + 2k) + (2t - 1)!! + \binom{t}{2} + ∑_{k=0}^{t} tr(A^k)
    claim x_1 x_1' + \dots + x_N x_N' = \sum_{i=1}^N x_i x_i^\top
    derive Var[x | b' x] + \E_{y \sim N(0, S)}[y y^\top] + \mathrm{Cov}[x, z x \mid z]
    derive ptrace(K + kron(I_m, A), m, n, 1) + A ⊙ B + diag(𝟏 ∘ b)
    derive commutation(n, n) (A ⊗ B) vec(S)
    derive \begin{bmatrix} S & b \\ b^\top & \lambda \end{bmatrix}^{-1} + [[I, 0], [c', 1]]
    derive ∇_b f(b, A) + solve(S b = c, b) + \arg\min_b \|A b - c\|^2
    derive E[log(det(Q))] + digamma(N/2) Gamma(n/2) + E[relu(z) sign(z) step(z)] + arcsin(s) + arccos(s)
    random k ~ Weighted(1..N, a_k' a_k); random P[n, n] ~ Permutation; derive E[P a_k]
    random y[n] ~ Any(b, S); random r ~ Noise(1, 0, 3); derive E[r^4 y y']
    convention norm = frobenius; convention reach = product; derive \E \|X\|^2";

/// Beside the words of the reader's own source.
const FRAGMENTS: &str = "( ) [ ] { } \\ \\\\ $ $$ % # #1 & ^ _ ' \" ; , . .. | || \\| \n \r \r\n\r\n ` ``` <!-- --> é ² ₁ \u{302} “ \u{feff} \0 0 I 1000000000 -1 * / = < ~ \\def\\a \\a \\begin{align} \\end{align} \\sum_i x_i E_ n=1 %wick: _i _{ij} _{:,1} _k != .* e_i e_1 \\delta_{ij} \\mathbf{1} [[ ]] ,0 ,I \\begin{pmatrix} \\end{pmatrix} \\sum_{i<j} i ^H ^* ^\\dagger \\overline{ Re( conj( ptrace( ! !! ^n ^{N-1} _{i+1} _N _{k+1} _{k-1} _0 0.. prod( \\prod_{i=0}^N \\nabla_b \\min_b e^ solve( relu( ;let\tw_0=0; \\ref{1} \\ref{2} \\label{2}";

/// The text of the files under these paths of `src`, in a fixed order.
fn sources(paths: &[&str]) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = paths.iter().flat_map(|path| WalkDir::new(root.join(path)).sort_by_file_name()).map(Result::unwrap);
    files.filter(|file| file.file_type().is_file()).map(|file| std::fs::read_to_string(file.path()).unwrap()).join("\n")
}

/// The first column of each table in these tests.
fn rows(paths: &[&str]) -> Vec<String> {
    let text = sources(paths);
    let rows = text.lines().filter(|line| line.contains("==>") || line.contains('$'));
    rows.flat_map(|row| row.split(" ==> ").next()).map(|row| row.trim().replace('¶', "\n")).collect()
}

/// Each word in a string, each command, and each character past ASCII. So a new spelling needs no entry here.
fn spellings(paths: &[&str]) -> Vec<String> {
    let code = sources(paths).replace("\\\n", " ");
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
    let strings = code.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let commands = code.split('\\').skip(1).flat_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    let words = strings.flat_map(|string| string.split(|c: char| !c.is_ascii_alphanumeric())).chain(commands);
    let words = words.filter(|word| !word.is_empty()).flat_map(|word| [format!(" {word} "), format!("\\{word} ")]);
    words.chain(code.chars().filter(|c| !c.is_ascii()).map(String::from)).unique().collect()
}

struct Corpus {
    rows: Vec<String>,
    spellings: Vec<String>,
}

impl Corpus {
    fn of_formulas() -> Self {
        let forms = FORMS.lines().skip(1).map(|form| form.trim().to_owned());
        // They are few beside the tables, and each holds several spellings.
        let rows = rows(&["api/tests"]).into_iter().chain(std::iter::repeat_n(forms, 10).flatten()).collect();
        Self { rows, spellings: spellings(&["reader/syntax", "base/notation/name.rs"]) }
    }

    fn of_prose() -> Self {
        Self { rows: rows(&["reader/scan/tests.rs"]), spellings: spellings(&["reader/scan"]) }
    }

    fn mutated(&self, random: &mut Xoshiro256PlusPlus) -> String {
        let mut text = self.rows.choose(random).unwrap().clone();
        for _ in 0..[0, 1, 1, 1, 2, 3][random.random_range(0..6)] {
            let mut start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let mut end = text.floor_char_boundary(start + random.random_range(0..2) * random.random_range(0..12));
            // A whole word in the place of another leaves more statements well formed.
            if random.random() {
                let is_letter = |c: char| c.is_ascii_alphabetic() || c == '\\';
                end = text.ceil_char_boundary(text.len() - text[start..].trim_start_matches(is_letter).len());
                end = end.max(text.ceil_char_boundary(start + 1));
                start = text[..start].trim_end_matches(is_letter).len();
            }
            let other = self.rows.choose(random).unwrap();
            let from = other.floor_char_boundary(random.random_range(0..=other.len()));
            let piece = match random.random_range(0..6) {
                0 => "",
                1 => &other[from..other.floor_char_boundary(from + random.random_range(0..40))],
                2 | 3 => self.spellings.choose(random).unwrap(),
                _ => FRAGMENTS.split(' ').chain([" "]).collect_vec().choose(random).copied().unwrap(),
            };
            text.replace_range(start..end, piece);
        }
        text
    }
}

/// What the graph promises of the shapes of operands.
fn check_shapes(statement: &Statement) {
    let model = &statement.model;
    assert!(statement.sides.iter().all(|side| model.free_counters()[side.0].is_empty()));
    for node in model.needed(&statement.sides).into_iter().map(|node| model.node(node)) {
        let shapes = node.op.operands().into_iter().map(|operand| &model.node(operand).shape);
        match node.op {
            Op::Add(_) => assert!(shapes.into_iter().all(|shape| *shape == node.shape)),
            Op::Product(_) => {
                let mut matrices = shapes.filter(|shape| !shape.is_scalar());
                let end =
                    matrices.try_fold(&node.shape.rows, |size, shape| (shape.rows == *size).then_some(&shape.cols));
                assert_eq!(end, Some(&node.shape.cols));
            }
            Op::Term { ref recursion, sequence, .. } => {
                let own = &recursion.sequences[sequence];
                assert!(own.starts.iter().chain([&own.update]).all(|&part| model.node(part).shape == node.shape));
            }
            Op::Diff { body, at, layout, .. } => {
                let [body, at] = [body, at].map(|part| &model.node(part).shape);
                let expected = match layout {
                    Layout::Entrywise => at.is_scalar().then(|| body.clone()),
                    Layout::Gradient => body.is_scalar().then(|| at.clone()),
                    Layout::Jacobian => {
                        (body.cols.is_one() && at.cols.is_one()).then(|| Shape::new(&body.rows, &at.rows))
                    }
                };
                assert_eq!(expected.as_ref(), Some(&node.shape));
            }
            Op::Hadamard(..) => assert!(shapes.into_iter().all(|shape| *shape == node.shape)),
            Op::When { left, right, .. } => assert_eq!(model.node(left).shape, model.node(right).shape),
            Op::Entry { of, row, col } => {
                let Shape { rows, cols } = &model.node(of).shape;
                let fits = |at: Option<NodeId>, size| {
                    at.is_none_or(|at| model.is_position(at) && model.node(at).shape.rows == size)
                };
                assert!(fits(row, rows.clone()) && fits(col, cols.clone()));
            }
            Op::Blocks(ref rows) => {
                let shape = |row: usize, col: usize| &model.node(rows[row][col]).shape;
                let mut places = (0..rows.len()).cartesian_product(0..rows[0].len());
                assert!(
                    places.all(|(i, j)| shape(i, j).rows == shape(i, 0).rows && shape(i, j).cols == shape(0, j).cols)
                );
            }
            _ => {}
        }
    }
}

fn with_symbols(mut scope: Scope) -> Scope {
    assert_eq!(scope.read("symbols", SYMBOLS, Format::Wick, &FilesInMemory(&[])).errors, []);
    scope.nested()
}

/// Reads a file as an editor does, and asks about some of its bytes. Tells how many statements are well formed.
fn read(scope: &Scope, text: &str, format: Format, paper: &str, bytes: [usize; 2]) -> usize {
    let (document, outline) =
        scope.clone().read_outlined("test", text, format, &FilesInMemory(&[("paper.tex", paper)]));
    for error in document.errors {
        assert!(error.column >= 1 && !Error::new(error.clone()).to_string().is_empty());
        assert!(error.file != "test" || text.contains(marked(&error)) || paper.contains(marked(&error)));
    }
    for position in bytes.into_iter().filter_map(|byte| outline.sources.position("test", byte)) {
        outline.names_at(position);
        outline.subject_at(position).and_then(|subject| subject.statement).iter().for_each(check_shapes);
    }
    for statement in &document.statements {
        check_shapes(statement);
        assert!(!statement.reading().is_empty() && !statement.as_read().0.latex().is_empty());
    }
    document.statements.len()
}

/// Tells how many statements `wick scan` guesses.
fn scan(paper: &str) -> usize {
    let mut scope = Scope::new();
    let mut document = scope.read("paper.tex", paper, Format::Tex, &FilesInMemory(&[]));
    crate::scan::scan(&scope, document.manuscripts.remove(0)).guesses.len()
}

/// A file of each kind around two rows, each with the text that it takes from.
fn files(first: &str, second: &str) -> [(String, Format, String); 6] {
    let (before, last) = second.rsplit_once("; ").unwrap_or(("", second));
    let own = ["claim", "refute", "derive", "test"].into_iter().find_map(|word| Some((word, last.strip_prefix(word)?)));
    let (keyword, formula) = own.unwrap_or((if last.contains(" = ") { "claim" } else { "derive" }, last));
    let displays = format!("\\[{formula}\\]\n\\begin{{align}}{first}\\end{{align}}");
    let page = format!("{first}\n\n<!-- wick: {before}; {keyword} -->${formula}${first}");
    let notebook = serde_json::json!({"cells": [{"cell_type": "markdown", "source": [page]}]});
    [
        (format!("{before}\n{keyword} {formula}\n{first}"), Format::Wick, String::new()),
        (format!("{first}\n% wick: {before}\n% wick: {keyword}\n\\[{formula}\\]{first}"), Format::Tex, String::new()),
        (format!("% wick: {before}\n% wick: claim all\n{displays}"), Format::Tex, String::new()),
        (format!("use \"paper.tex\"\n{before}\nclaim all\n{keyword} \\ref{{1}}\n{first}"), Format::Wick, displays),
        (notebook.to_string(), Format::Notebook, page.clone()),
        (page, Format::Markdown, String::new()),
    ]
}

#[test]
fn the_corpus_has_each_form_and_the_spellings_of_the_reader() {
    let scope = with_symbols(setting());
    let errors =
        FORMS.lines().flat_map(|form| scope.clone().read("test", form, Format::Wick, &FilesInMemory(&[])).errors);
    assert_eq!(errors.map(|error| Error::new(error).to_string()).join("\n"), "");
    let spellings = Corpus::of_formulas().spellings;
    for spelling in [" trbar ", " hermitian ", "≳", "⊗", "\\gtrsim ", "\\xrightarrow ", "\\braket "] {
        assert!(spellings.iter().any(|other| other == spelling), "{spelling}");
    }
}

/// `WICK_FUZZ_ROUNDS` sets the length of the run.
#[test]
fn mutated_input_never_panics() {
    let rounds = std::env::var("WICK_FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (formulas, prose) = (Corpus::of_formulas(), Corpus::of_prose());
    let scopes =
        [setting(), with_symbols(setting()), with_symbols(super::complex::scope("convention bar = conjugate"))];
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(rounds as u64);
    let (mut statements, mut guesses, mut faults) = (0, 0, Vec::new());
    for (round, scope) in scopes.iter().cycle().take(rounds).enumerate() {
        let [wick, others @ ..] = files(&formulas.mutated(random), &formulas.mutated(random));
        for (text, format, paper) in [&wick, others.choose(random).unwrap()] {
            let bytes = [(); 2].map(|()| text.floor_char_boundary(random.random_range(0..text.len())));
            match std::panic::catch_unwind(|| read(scope, text, *format, paper, bytes)) {
                Ok(count) => statements += count,
                Err(_) => faults.push(format!("{format:?} at {bytes:?}: {text:?} with {paper:?}")),
            }
        }
        // A scan reads its manuscript many times.
        if round % 8 == 0 {
            let paper =
                format!("{} {} \\[{}\\]", prose.mutated(random), prose.mutated(random), formulas.mutated(random));
            match std::panic::catch_unwind(|| scan(&paper)) {
                Ok(count) => guesses += count,
                Err(_) => faults.push(format!("scan: {paper:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.iter().take(20).join("\n"));
    assert!(statements > rounds / 5 && guesses > rounds / 20, "only {statements} statements and {guesses} guesses");
}
