//! The text of a LaTeX file, between its formulas.

use super::cursor::braced_name;
use super::{Passage, Scan, calls, conditionals, definitions, inputs, mathematics, statements_start};
use crate::syntax::lexer::line;
use crate::syntax::macros::{Group, Macro};
use crate::syntax::token::Tok;
use crate::syntax::vocabulary::{self, Command, lists};
use crate::syntax::{Format, Span};

/// Commands and environments that are known to set text, and so do not hide a formula.
const OF_TEXT: &str = "emph textbf textit textsc texttt textrm text underline footnote cite citep citet ref eqref cref \
    Cref autoref label item paragraph noindent par newline vspace hspace smallskip medskip bigskip centering caption todo figure table \
    document abstract proof theorem lemma proposition corollary definition remark example itemize enumerate";
/// What authors commonly call their `\begin{equation}`, in a file that was not found.
const OPENERS: &str = "be beq beqn beqa bea ben bee bal";
/// Commands that strike out their argument.
pub(super) const STRIKING: &str = "sout xout st deleted";

pub(super) fn tex_step(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    match scan.rest().as_bytes()[0] {
        b'%' => return comments(scan),
        b'\\' => return command(scan),
        b'$' if scan.format != Format::Package => return mathematics::dollars(scan),
        b'{' if scan.state.withdrawn.remove(&start) => {
            let end = scan.group().map(|_| scan.at)?;
            scan.rewind(start);
            return struck_out(scan, start, end);
        }
        b'{' => scan.macros.open(Group::Braces),
        b'}' => scan.macros.close(&Group::Braces, scan.sources),
        b'^' | b'=' if scan.state.after_foreign => {
            scan.at += 1;
            return Some(Passage::Unrecognised { span: scan.since(start), displayed: false });
        }
        _ => {}
    }
    scan.skip_to(&['%', '\\', '$', '{', '}', '^', '=']);
    None
}

/// Takes a comment, and gives its statements.
pub(super) fn comment(scan: &mut Scan) -> Option<Span> {
    let (start, comment) = (scan.at, line(scan.rest()));
    scan.at += comment.len();
    Some(scan.since(start + statements_start(comment)?))
}

pub(super) fn comments(scan: &mut Scan) -> Option<Passage> {
    let mut lines = vec![comment(scan)?];
    let mut end = scan.at;
    scan.skip_spaces();
    while scan.rest().starts_with('%') {
        lines.extend(comment(scan));
        end = scan.at;
        scan.skip_spaces();
    }
    scan.at = end;
    Some(Passage::Statements(lines))
}

fn command(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    let name = scan.take_command();
    if definitions::definition(scan, name) {
        return None;
    }
    match name {
        "makeatletter" | "makeatother" => scan.macros.at_is_letter = name == "makeatletter",
        "begingroup" | "bgroup" => scan.macros.open(Group::Environment(String::new())),
        "endgroup" | "egroup" => scan.macros.close(&Group::Environment(String::new()), scan.sources),
        "excludecomment" | "excludeversion" | "includecomment" | "includeversion" => {
            let environment = format!("{{{}}}", braced_name(scan.rest())?.0);
            definitions::define(scan, &environment, Macro::Switch(name.starts_with("include")), false);
        }
        "endinput" => end_file(scan),
        "else" | "or" | "fi" => conditionals::end_branch(scan, name),
        _ if conditionals::is_conditional(scan, name) => return conditionals::conditional(scan, name, start),
        _ if conditionals::set_switch(scan, name) => {}
        _ if Scan::brings_file(name) => return inputs::input(scan, name, start),
        _ if scan.format == Format::Package => {}
        _ => return text_command(scan, name, start),
    }
    None
}

fn text_command(scan: &mut Scan, name: &str, start: usize) -> Option<Passage> {
    match name {
        "(" | "[" | "begin" => return mathematics::opening(scan, name, start),
        "ensuremath" => return mathematics::ensured(scan, start),
        "end" if scan.eat("{document}") && scan.macros.doubt().is_none() => scan.at = scan.text.len(),
        "end" => scan.macros.close(&Group::Environment(braced_name(scan.rest())?.0.into()), scan.sources),
        "chapter" | "section" | "subsection" | "subsubsection" => return heading(scan),
        "url" | "href" => scan.at += scan.on_this_line(|rest| Some(rest.find('}')? + 1)),
        "verb" => skip_verb(scan),
        "lstinline" | "mintinline" => {
            scan.at += scan.on_this_line(|rest| Some(rest.strip_prefix('[')?.find(']')? + 2));
            if name == "mintinline" {
                skip_verb(scan);
            }
            skip_verb(scan);
        }
        _ if scan.macros.meaning(name).is_some() => return calls::call(scan, name, start),
        _ if name == "replaced" || lists(STRIKING, name) => {
            scan.optional();
            let first = scan.at;
            if name == "replaced" {
                scan.group();
            }
            let old = scan.group();
            withdraw(scan, old);
            scan.rewind(first);
        }
        _ if lists(OPENERS, name) || needs_mathematics(name) => {
            return Some(Passage::Unrecognised { span: scan.since(start), displayed: lists(OPENERS, name) });
        }
        _ => note_foreign(scan, name),
    }
    None
}

/// Notes that an argument, if it is a group of this file, is to be passed over when its turn comes.
pub(super) fn withdraw(scan: &mut Scan, argument: Option<Span>) {
    let brace = argument.and_then(|argument| argument.start.checked_sub(scan.file.start + 1));
    scan.state.withdrawn.extend(brace.map(|brace| brace as usize).filter(|&brace| brace < scan.at));
}

/// Passes over text that its author has withdrawn. A statement that waits must not take the formula after it.
pub(super) fn struck_out(scan: &mut Scan, start: usize, end: usize) -> Option<Passage> {
    let text = Some(&scan.text[start..end]).filter(|text| !text.contains("wick:"))?;
    scan.at = end;
    ["$", "\\(", "\\[", "\\begin"]
        .iter()
        .any(|mark| text.contains(mark))
        .then(|| Passage::Unrecognised { span: scan.since(start), displayed: false })
}

/// Its options, and a value that it is given, are no formula.
pub(super) fn note_foreign(scan: &mut Scan, name: &str) {
    if name.starts_with(char::is_alphabetic) && !lists(OF_TEXT, name) {
        scan.state.after_foreign = true;
        scan.at += scan.on_this_line(|rest| match rest.as_bytes().first()? {
            b'[' => rest.find([']', '$', '%']).filter(|&end| rest[end..].starts_with(']')),
            _ => rest.trim_start().starts_with('=').then(|| rest.find('=').map_or(0, |at| at + 1)),
        });
    }
}

/// The title is read again as text, since it may hold a formula.
fn heading(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    scan.eat("*");
    scan.optional();
    let title = scan.group().map(|title| scan.sources.text(title));
    scan.rewind(start);
    Some(Passage::Heading(title?.split("\\label").next()?.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn skip_verb(scan: &mut Scan) {
    scan.eat("*");
    scan.at += scan.on_this_line(|rest| {
        let mut characters = rest.char_indices();
        let closing = characters.next().map(|(_, c)| if c == '{' { '}' } else { c })?;
        characters.find(|&(_, c)| c == closing).map(|(at, c)| at + c.len_utf8())
    });
}

/// In a guard against a second reading, the end is only possible. The rest of the file is then like a branch.
fn end_file(scan: &mut Scan) {
    if scan.macros.is_certain(scan.state.depth) {
        scan.at = scan.text.len();
    } else {
        scan.state.may_have_ended = true;
    }
}

/// Whether TeX refuses the command outside a formula.
fn needs_mathematics(name: &str) -> bool {
    lists("frac dfrac tfrac sqrt sum mathbb mathbf mathrm mathcal operatorname left le leq ge geq", name)
        || matches!(vocabulary::command(name), Some(Command::Token(Tok::Greek(_))))
}
