//! Where a formula starts and ends.

use std::ops::Range;

use super::calls::{Edges, has_relation};
use super::cursor::{braced_name, commands, ends_paragraph};
use super::{Passage, Scan, calls, definitions, find_statements, markdown, statements_start, tex};
use crate::syntax::lexer::{command_at, line};
use crate::syntax::macros::{Group, Macro, Moment};
use crate::syntax::token::{Gap, Tok, Token};
use crate::syntax::vocabulary::{MATH_ENVIRONMENTS, WITH_COLUMNS, lists};
use crate::syntax::{Format, Lexer, Macros, Result, Sources, Span};

const VERBATIM: &str = "verbatim Verbatim lstlisting minted comment alltt filecontents";
/// Displays whose layout is not understood.
const OTHER_DISPLAYS: &str = "numcases subnumcases dgroup dseries darray mathpar subeqnarray xalignat xxalignat";
/// Environments in which a bare `=` is no formula.
const NO_DISPLAYS: &str = "document figure table center tabular tabularx minipage tikzpicture tikzcd scope axis picture \
    pspicture algorithm algorithmic frame thebibliography";
/// Bytes of an unknown environment that are searched for a relation.
const LONGEST_LEFT_SIDE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Mathematics {
    pub body: Span,
    /// With its delimiters.
    pub whole: Span,
    pub displayed: bool,
    /// Its rows are one formula.
    pub multline: bool,
    /// Each row has a number, and so a label, of its own.
    pub numbers_rows: bool,
    /// The label that Markdown gives it from outside.
    pub label: Option<Span>,
    /// The `wick:` comments that stand inside it.
    pub comments: Vec<Span>,
    /// The start of a conditional that may keep it from being printed.
    pub conditional: Option<Span>,
    /// An inline formula stands right before it.
    pub follows_inline: bool,
    /// How many Markdown quotations it stands in.
    pub(super) quoted: usize,
    /// Its delimiters come from macros, which are part of its body.
    pub(super) from_macro: bool,
    /// A blank line ends a row, as in MyST.
    pub(super) has_paragraphs: bool,
    pub moment: Moment,
}

/// What ends a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closing<'t> {
    Text(&'t str),
    Environment(&'t str),
    /// The end of any display.
    Any,
}

pub(super) fn is_display(environment: &str) -> bool {
    environment == "empheq" || (environment != "math" && lists(MATH_ENVIRONMENTS, environment))
}

impl Mathematics {
    pub fn labels(&self, sources: &Sources) -> Vec<String> {
        let lines = sources.text(self.body).split(['\n', '\r']).map(|line| line.split('%').next().unwrap_or_default());
        let written = lines.flat_map(|line| commands(line, false)).filter_map(|(command, after)| match command {
            "label" => Some(braced_name(after)?.0),
            "#" => Some(after.split_once(')')?.0),
            _ => None,
        });
        written.chain(self.label.map(|label| sources.text(label))).map(Into::into).collect()
    }

    /// Its tokens, after the expansion of the macros that were in force where it stands.
    pub(in crate::syntax) fn tokens(&self, sources: &Sources, macros: &Macros) -> Result<Vec<Token>> {
        let (text, mut tokens, mut start) = (sources.text(self.body), Vec::new(), 0);
        let breaks =
            text.match_indices(['\n', '\r']).filter(|(at, _)| self.has_paragraphs && ends_paragraph(&text[*at..]));
        for end in breaks.map(|found| found.0).chain([text.len()]) {
            tokens.extend((start > 0).then(|| Token::new(Tok::Row, self.body.part(start..start), Gap::Space)));
            tokens.extend(Lexer::quotation(sources, self.body.part(start..end), self.quoted));
            start = end;
        }
        let mut tokens = macros.at(self.moment).expand(sources, tokens)?;
        if self.from_macro {
            // What a macro sets before and after its display is text.
            let is_edge =
                |token: &Token, names| matches!(token.kind, Tok::Command(at) if lists(names, command_at(sources, at)));
            let is_display = |at: usize| {
                let letters = tokens[at..].iter().skip(2).map_while(|token| match token.kind {
                    Tok::Letter(letter) => Some(letter as char),
                    _ => None,
                });
                is_display(&letters.collect::<String>())
            };
            let edge =
                |at: usize, short, long| is_edge(&tokens[at], short) || (is_edge(&tokens[at], long) && is_display(at));
            let first = (0..tokens.len()).find(|&at| edge(at, "[", "begin")).unwrap_or(0);
            let end = (first..tokens.len()).rfind(|&at| edge(at, "]", "end")).unwrap_or(tokens.len());
            tokens.truncate(end);
            tokens.drain(..first);
        }
        Ok(tokens)
    }
}

pub(super) fn dollars(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    let delimiter = if scan.rest().starts_with("$$") { "$$" } else { "$" };
    scan.at += delimiter.len();
    mathematics(scan, Closing::Text(delimiter), start, if delimiter == "$" { "math" } else { "displaymath" }, false)
}

/// Reads what the `\(`, `\[` or `\begin` that was just taken opens.
pub(super) fn opening(scan: &mut Scan, command: &str, start: usize) -> Option<Passage> {
    match command {
        "(" => return mathematics(scan, Closing::Text("\\)"), start, "math", false),
        "[" => return mathematics(scan, Closing::Text("\\]"), start, "displaymath", false),
        _ => {}
    }
    let (name, after) = braced_name(scan.rest())?;
    scan.at = scan.text.len() - after.len();
    let (mut plain, macro_name) = (name.trim_end_matches('*'), format!("{{{name}}}"));
    let mut is_understood = !lists(OTHER_DISPLAYS, plain);
    let is_printed = match scan.macros.get(&macro_name) {
        Some(Macro::Switch(is_included)) => *is_included,
        _ => !lists(VERBATIM, plain),
    };
    if !is_printed {
        return scan.skip_past(&format!("\\end{{{name}}}"), start);
    } else if plain == "empheq" {
        // These options print a part of the formula.
        let prints = |option: &str| {
            matches!(option.split_once('='), Some((key, value))
            if lists("left right", key.trim()) && !value.trim().trim_start_matches('{').starts_with("\\empheq"))
        };
        is_understood = !scan.optional().is_some_and(|options| scan.sources.text(options).split(',').any(prints));
        plain = scan.group().map_or("", |inner| scan.sources.text(inner)).split(['*', '=']).next()?.trim();
        is_understood &= is_display(plain);
    } else if lists("dmath IEEEeqnarray", plain) {
        scan.optional();
    }
    if lists(WITH_COLUMNS, plain) && name != "empheq" {
        scan.argument();
    }
    if !is_understood {
        let span = scan.since(start);
        mathematics(scan, Closing::Environment(name), start, "displaymath", false);
        return Some(Passage::Unrecognised { span, displayed: true });
    } else if lists(MATH_ENVIRONMENTS, plain) {
        return mathematics(scan, Closing::Environment(name), start, plain, false);
    }
    let passage = scan.macros.get(&macro_name).is_some().then(|| calls::call(scan, &macro_name, start)).flatten();
    let is_unknown = scan.macros.get(&macro_name).is_none() && !lists(NO_DISPLAYS, plain);
    let unknown = (is_unknown && starts_with_formula(scan.ahead(LONGEST_LEFT_SIDE)))
        .then(|| Passage::Unrecognised { span: scan.since(start), displayed: true });
    if passage.is_none() && scan.format != Format::Markdown && name != "document" {
        scan.macros.open(Group::Environment(name.into()));
        tex::note_foreign(scan, plain);
    }
    passage.or(unknown)
}

/// `\ensuremath` is mostly a symbol in a sentence, and counts only where it states something.
pub(super) fn ensured(scan: &mut Scan, start: usize) -> Option<Passage> {
    let body = scan.group().filter(|body| has_relation(scan.sources.text(*body)))?;
    let first = (body.start - scan.file.start) as usize;
    Some(Passage::Mathematics(formula(scan, start, first..scan.at - 1, "math")))
}

/// The formula that a call of a macro is, whose arguments have just been taken.
pub(super) fn made_by_macro(scan: &mut Scan, start: usize, arguments: usize, environment: &str) -> Passage {
    let comment = find_statements(&scan.text[arguments..scan.at], "%");
    let comments = comment.map(|at| scan.file.part(arguments + at..arguments + at + 1)).into_iter().collect();
    Passage::Mathematics(Mathematics {
        from_macro: true,
        comments,
        ..formula(scan, start, start..scan.at, environment)
    })
}

/// Reads up to the closing delimiter. Inline mathematics does not outlast its paragraph.
pub(super) fn mathematics(
    scan: &mut Scan,
    end: Closing,
    start: usize,
    environment: &str,
    from_macro: bool,
) -> Option<Passage> {
    let opening = scan.since(start);
    if scan.format != Format::Markdown && environment != "math" {
        scan.macros.open(Group::Formula);
    }
    let defines = !from_macro && definitions::leading_definitions(scan);
    let (first, mut depth, mut comments) = (if from_macro { start } else { scan.at }, 0, Vec::new());
    let (last, from_macro) = loop {
        let (last, rest) = (scan.at, scan.rest());
        if matches!(end, Closing::Text(text) if (depth <= 0 || text != "$") && scan.eat(text)) {
            break (last, from_macro);
        }
        let unclosed = Passage::Unclosed { opening, harmless: environment == "math" && comments.is_empty() };
        match rest.as_bytes().first() {
            None => return Some(unclosed),
            Some(b'\n' | b'\r') if environment == "math" && ends_paragraph(rest) => return Some(unclosed),
            Some(b'<') if scan.eat("<!--") => {
                comments.extend(statements_start(scan.rest()).map(|length| scan.file.part(last..scan.at + length)));
            }
            Some(b'%') => {
                comments.extend(tex::comment(scan));
                // Markdown finds the end of a formula before TeX sees the comment.
                if let (Closing::Text(text), Format::Markdown) = (end, scan.format) {
                    scan.at = scan.text[last..scan.at].find(text).map_or(scan.at, |at| last + at);
                }
            }
            Some(b'\\') => match closes(scan, end, environment != "math") {
                Some(true) => break (scan.at, true),
                Some(false) => break (last, from_macro),
                None => {}
            },
            Some(byte) => {
                depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
                scan.at += rest.ceil_char_boundary(1);
            }
        }
    };
    if defines && scan.text[first..last].lines().all(|line| line.trim().is_empty() || line.trim().starts_with('%')) {
        // For MathJax and Pandoc, this is where macros are defined.
        scan.macros.keep(&Group::Formula);
        return None;
    }
    let formula = formula(scan, start, first..last, environment);
    let label = (scan.format == Format::Markdown && formula.displayed).then(|| markdown::label_after(scan)).flatten();
    Some(Passage::Mathematics(Mathematics { comments, from_macro, label, ..formula }))
}

/// Takes a command. If it ends the formula, tells whether it is a macro, which may print something first.
fn closes(scan: &mut Scan, end: Closing, displayed: bool) -> Option<bool> {
    let name = scan.take_command();
    if name == "end" {
        let (name, after) = braced_name(scan.rest())?;
        let is_any = end == Closing::Any && is_display(name.trim_end_matches('*'));
        (is_any || end == Closing::Environment(name)).then_some(())?;
        scan.at = scan.text.len() - after.len();
        return Some(scan.macros.get(&format!("{{/{name}}}")).is_some());
    } else if name == "]" {
        return (end == Closing::Any).then_some(false);
    } else if definitions::definition(scan, name) || !displayed || scan.macros.meaning(name).is_none() {
        return None;
    }
    Edges::of(&calls::unfolded(scan, name)).closes().then(|| calls::arguments(scan, name)).map(|_| true)
}

pub(super) fn formula(scan: &Scan, start: usize, body: Range<usize>, environment: &str) -> Mathematics {
    Mathematics {
        quoted: if scan.format == Format::Markdown { markdown::quotation_depth(scan, body.start) } else { 0 },
        body: scan.file.part(body),
        whole: scan.since(start),
        displayed: environment != "math",
        multline: environment == "multline",
        numbers_rows: lists("align gather eqnarray flalign alignat IEEEeqnarray", environment),
        label: None,
        comments: Vec::new(),
        conditional: scan.macros.doubt(),
        follows_inline: false,
        from_macro: false,
        has_paragraphs: false,
        moment: scan.macros.now(),
    }
}

/// Whether the body of an environment comes to a bare relation before any prose or delimited mathematics.
fn starts_with_formula(mut text: &str) -> bool {
    let mut depth = 0;
    while let Some(first) = text.chars().next() {
        let rest = &text[first.len_utf8()..];
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        text = match first {
            '%' => &rest[line(rest).len()..],
            '\\' => {
                let (name, after) = rest.split_at(rest.ceil_char_boundary(letters.max(1).min(rest.len())));
                let is_inner =
                    braced_name(after).is_some_and(|(inner, _)| inner.ends_with("matrix") || inner == "cases");
                if lists("( [ item verb", name) || (lists("begin end", name) && !is_inner) {
                    return false;
                } else if depth <= 0 && lists("le leq ge geq approx equiv coloneqq triangleq", name) {
                    return true;
                }
                after
            }
            '=' if depth <= 0 => return true,
            '$' if depth <= 0 => return false,
            'a'..='z' if depth <= 0 && letters > 2 && rest.bytes().take(3).all(|c| c.is_ascii_lowercase()) => {
                return false;
            }
            _ => {
                depth += i32::from("{[".contains(first)) - i32::from("}]".contains(first));
                rest
            }
        };
    }
    false
}
