//! What is particular to Markdown: its comments, its code, and dollars that are money.

use std::ops::Range;

use super::cursor::{braced_name, ends_paragraph};
use super::mathematics::Closing;
use super::outline::{Kind, Mark};
use super::{Input, Mathematics, Passage, Scan, definitions, find_statements, mathematics, statements_start, tex};
use crate::syntax::lexer::line;
use crate::syntax::problem::{BadDisplay, Hint};
use crate::syntax::{Problem, Span};

/// Inline mathematics longer than this is taken for text.
const LONGEST_INLINE: usize = 4000;

/// Whether a line is words, with nothing of a formula in it.
fn starts_sentence(line: &str) -> bool {
    let words = line.split_whitespace().filter(|word| word.len() > 1 && word.starts_with(char::is_lowercase));
    words.count() > 1 && !line.contains(['\\', '=', '^', '_', '+', '$'])
}

/// The length of the struck-out HTML that a text starts with.
fn struck_length(text: &str) -> Option<usize> {
    let tags = [("<del>", "</del>"), ("<s>", "</s>"), ("<strike>", "</strike>")];
    let (_, end) = tags.into_iter().find(|tag| text.starts_with(tag.0))?;
    Some(text.find(end)? + end.len())
}

/// The length of the `%% words %%` that a text starts with, unless it holds statements.
fn obsidian_comment_length(text: &str) -> Option<usize> {
    let (inner, _) = text.strip_prefix("%%")?.split_once("%%")?;
    (!inner.contains("wick:")).then_some(inner.len() + "%%%%".len())
}

/// The length of the `{% name %}` that a text starts with.
fn liquid_tag_length(text: &str, name: &str) -> Option<usize> {
    let is_padding = |c: char| c == '-' || c.is_whitespace();
    let after = text.strip_prefix("{%")?.trim_start_matches(is_padding).strip_prefix(name)?;
    Some(text.len() - after.trim_start_matches(is_padding).strip_prefix("%}")?.len())
}

/// The length of the `[//]: # (words)` that a line starts with. It defines a link that nobody uses, and prints nothing.
pub fn link_comment_length(text: &str) -> Option<usize> {
    let (label, rest) = line(text).strip_prefix('[')?.split_once("]:")?;
    let title = ["#", "<>"].into_iter().find_map(|target| rest.trim_start().strip_prefix(target))?.trim_start();
    let (_, close) = [('(', ')'), ('"', '"'), ('\'', '\'')].into_iter().find(|ends| title.starts_with(ends.0))?;
    let start = line(text).len() - title.len() + 1;
    let mut ends = text[start..].match_indices(close).map(|(at, _)| start + at + 1);
    let end = ends.find(|&end| line(&text[end..]).trim().is_empty())?;
    let has_paragraphs = text[..end].match_indices(['\n', '\r']).any(|(at, _)| ends_paragraph(&text[at..]));
    (!label.contains(['[', ']']) && !label.starts_with('^') && !has_paragraphs).then_some(end)
}

pub(super) fn markdown_step(scan: &mut Scan) -> Option<Passage> {
    // What looked like code inside a formula or a comment was none.
    while scan.state.marks.pop_if(|mark| mark.range.start < scan.at).is_some() {}
    if let Some(mark) = scan.state.marks.pop_if(|mark| mark.range.start == scan.at) {
        return marked(scan, mark);
    }
    let (start, rest) = (scan.at, scan.rest());
    match rest.as_bytes()[0] {
        b'<' if scan.eat("<!--") => return html_comment(scan, start),
        b'<' if scan.eat("<script type=\"math/tex; mode=display\">") => {
            return mathematics::mathematics(scan, Closing::Text("</script>"), start, "displaymath", false);
        }
        b'<' if let Some(length) = struck_length(scan.ahead(LONGEST_INLINE)) => {
            scan.at += 1;
            return tex::struck_out(scan, start, start + length);
        }
        b'<' => skip_html_code(scan),
        b'[' if line_before(scan, start).trim().is_empty()
            && let Some(length) = link_comment_length(scan.ahead(LONGEST_INLINE)) =>
        {
            scan.at += 1;
            return tex::struck_out(scan, start, start + length);
        }
        b'$' if scan.eat("$$") => return two_dollars(scan, start),
        b'$' => return dollar(scan),
        b'%' if line_before(scan, start).trim().is_empty() && statements_start(line(rest)).is_some() => {
            return tex::comments(scan);
        }
        b'%' if let Some(length) = obsidian_comment_length(rest) => {
            scan.at += length;
            return perhaps_hidden(scan, start);
        }
        b'%' if line_before(scan, start).trim().is_empty() && !line(rest).contains("<!--") => {
            return percent_lines(scan);
        }
        b':' if rest.starts_with(":::") => return colon_fence(scan),
        b'{' if liquid_tag_length(rest, "comment").is_some() => {
            scan.at += 1;
            let mut tags = rest.match_indices("{%");
            let end = tags.find_map(|(at, _)| Some(at + liquid_tag_length(&rest[at..], "endcomment")?));
            scan.state.work += end.unwrap_or(rest.len());
            return tex::struck_out(scan, start, start + end?);
        }
        b'{' if scan.eat("{{< include ") => {
            let path = line(scan.ahead(400)).split_once(">}}")?.0.trim().trim_matches('"');
            return Some(included(scan, path.into(), start));
        }
        // Where Markdown takes one backslash from each pair, MathJax gets a display.
        b'\\'
            if rest.starts_with("\\\\[")
                && let Some(length) = distance_to(scan, "\\\\]") =>
        {
            scan.at += length + "\\\\]".len();
            return Some(Passage::Unrecognised { span: scan.since(start), displayed: true });
        }
        b'\\' => match scan.take_command() {
            // Markdown also writes a plain bracket as `\[`.
            "[" if distance_to(scan, "\\]").is_none() => {}
            "(" if distance_to(scan, "\\)").is_none() => {}
            name @ ("(" | "[" | "begin") => return mathematics::opening(scan, name, start),
            name => drop(definitions::definition(scan, name)),
        },
        _ => {
            let next = scan.state.marks.last().map_or(scan.text.len(), |mark| mark.range.start);
            scan.at += rest.ceil_char_boundary(1);
            scan.at += scan.text[scan.at..next].find(['<', '$', '\\', '%', ':', '{', '[']).unwrap_or(next - scan.at);
        }
    }
    None
}

fn marked(scan: &mut Scan, Mark { range, kind }: Mark) -> Option<Passage> {
    let (start, source) = (range.start, &scan.text[range.clone()]);
    let first_line = scan.file.part(start..start + line(source).len());
    scan.at = range.end;
    let comment = find_statements(source, "<!--").map(|at| scan.file.part(start + at..start + at + "<!--".len()));
    let hidden = |hint: Hint| Some(Passage::Fault(Problem::new(comment?, BadDisplay::CommentInCode).hint(hint)));
    match kind {
        Kind::Heading(title) => Some(Passage::Heading(title)),
        Kind::FrontMatter => {
            scan.state.is_jekyll = source.split(['\n', '\r']).any(|line| line.starts_with("layout:"));
            definitions::yaml_macros(scan, range);
            scan.at = start + "---".len();
            None
        }
        Kind::StruckOut => {
            scan.at = start + "~~".len();
            tex::struck_out(scan, start, range.end)
        }
        Kind::Include(path) => Some(included(scan, path, start)),
        Kind::Foreign => Some(Passage::Unrecognised { span: first_line, displayed: true }),
        Kind::Display { body, is_directive } => fenced(scan, start, body, is_directive),
        Kind::FencedCode { is_closed: false } => {
            Some(Passage::Unclosed { opening: first_line, harmless: comment.is_none() })
        }
        Kind::FencedCode { .. } => None,
        Kind::IndentedCode if comment.is_some() => hidden(Hint::IndentLess),
        Kind::IndentedCode => {
            // Without the comment above it, the line would go on with the paragraph.
            let gap = &scan.text[scan.text[..start].trim_end().len()..start];
            let is_cut_off = scan.text[..start - gap.len()].ends_with("-->") && gap.matches('\n').count() == 1;
            (is_cut_off && source.contains(['$', '\\']))
                .then_some(Passage::Unrecognised { span: first_line, displayed: false })
        }
        Kind::InlineCode if scan.text[..start].ends_with("{math}") => {
            let ticks = source.len() - source.trim_start_matches('`').len();
            Some(Passage::Mathematics(mathematics::formula(scan, start, start + ticks..range.end - ticks, "math")))
        }
        Kind::InlineCode if source.trim_matches('`').starts_with("<!--") => None,
        Kind::InlineCode => hidden(Hint::StrayBacktick),
    }
}

/// The comment lines of MyST.
fn percent_lines(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    scan.at += line(scan.rest()).len();
    while let rest = scan.rest().trim_start()
        && rest.starts_with('%')
        && statements_start(line(rest)).is_none()
        && !line(rest).contains("<!--")
    {
        scan.at = scan.text.len() - rest.len() + line(rest).len();
    }
    perhaps_hidden(scan, start)
}

/// One dialect hides the text that was just taken and others print it, so a display in it is listed but not judged.
fn perhaps_hidden(scan: &Scan, start: usize) -> Option<Passage> {
    let text = &scan.text[start..scan.at];
    let displayed = ["$$", "\\[", "\\begin"].iter().any(|mark| text.contains(mark));
    (displayed || text.contains('$')).then(|| Passage::Unrecognised { span: scan.since(start), displayed })
}

fn included(scan: &Scan, path: String, start: usize) -> Passage {
    Passage::Input(Input { is_optional: false, is_relative: true, ..Input::optional(path, scan.since(start)) })
}

fn line_before<'a>(scan: &Scan<'a>, position: usize) -> &'a str {
    let before = &scan.text[scan.text.ceil_char_boundary(position.saturating_sub(200))..position];
    before.rsplit(['\n', '\r']).next().unwrap_or_default()
}

/// How many `>` start the line of this position.
pub(super) fn quotation_depth(scan: &Scan, position: usize) -> usize {
    line_before(scan, position).chars().take_while(|&c| c == '>' || c.is_whitespace()).filter(|&c| c == '>').count()
}

/// How far off `end` stands, if it is in this paragraph.
fn distance_to(scan: &Scan, end: &str) -> Option<usize> {
    let rest = scan.ahead(LONGEST_INLINE);
    let distance = rest.find(end)?;
    let mut breaks = rest[..distance].match_indices(['\n', '\r']);
    (!breaks.any(|(at, _)| ends_paragraph(&rest[at..]))).then_some(distance)
}

fn html_comment(scan: &mut Scan, start: usize) -> Option<Passage> {
    let first = scan.at;
    scan.skip_past("-->", start).or_else(|| {
        let last = scan.at - "-->".len();
        let offset = statements_start(&scan.text[first..last])?;
        Some(Passage::Statements(vec![scan.file.part(first + offset..last)]))
    })
}

fn skip_html_code(scan: &mut Scan) {
    scan.at += 1;
    let opens = |tag: &&str| scan.rest().strip_prefix(tag).is_some_and(|after| after.starts_with(['>', ' ']));
    let tag = ["code", "pre", "script", "style"].into_iter().find(opens);
    let inner = tag.and_then(|tag| scan.ahead(LONGEST_INLINE).split_once(&format!("</{tag}>")));
    // A page configures MathJax, and defines its macros, in a script.
    scan.at += inner
        .filter(|(inner, _)| !inner.contains("<!--") && !inner.contains("\\newcommand"))
        .map_or(0, |(inner, _)| inner.len());
}

/// The `:::{math}` of MyST. Its other fences, and those of Quarto, hold Markdown.
fn colon_fence(scan: &mut Scan) -> Option<Passage> {
    let (start, rest) = (scan.at, scan.rest());
    let fence = &rest[..rest.len() - rest.trim_start_matches(':').len()];
    scan.at += fence.len();
    braced_name(line(scan.ahead(100))).filter(|(name, _)| *name == "math")?;
    scan.at += line(scan.rest()).len();
    let first = scan.at;
    scan.skip_past(fence, start).or_else(|| fenced(scan, start, first..scan.at - fence.len(), true))
}

/// The display of a fence. A directive of MyST may start with options, such as `:label: name`.
fn fenced(scan: &mut Scan, start: usize, mut body: Range<usize>, is_directive: bool) -> Option<Passage> {
    let (end, mut label) = (scan.at, None);
    while let rest = scan.text[body.clone()].trim_start_matches([' ', '\t', '\r', '\n', '>'])
        && is_directive
        && rest.starts_with(':')
    {
        let option = line(rest);
        body.start = body.end - rest.len() + option.len();
        let name = option.strip_prefix(":label:").or_else(|| option.strip_prefix(":name:")).map(str::trim_start);
        label = name
            .map(|name| scan.file.part(body.start - name.len()..body.start - name.len() + name.trim_end().len()))
            .or(label);
    }
    scan.at = body.start;
    let defines = definitions::leading_definitions(scan);
    body.start = scan.at.min(body.end);
    scan.at = end;
    let is_blank = defines && scan.text[body.clone()].trim().is_empty();
    let formula = mathematics::formula(scan, start, body, "displaymath");
    (!is_blank).then_some(Passage::Mathematics(Mathematics { label, has_paragraphs: is_directive, ..formula }))
}

/// The `{#eq-name}` of Quarto or the `(name)` of MyST, after a display and alone on the rest of its line.
pub(super) fn label_after(scan: &Scan) -> Option<Span> {
    let rest = line(scan.ahead(200));
    let text = rest.trim();
    let name = text.strip_prefix("{#").and_then(|text| text.strip_suffix('}'));
    let name = name.or_else(|| text.strip_prefix('(')?.strip_suffix(')')).filter(|name| !name.contains([' ', '$']))?;
    let first = scan.at + rest.find(name)?;
    Some(scan.file.part(first..first + name.len()))
}

/// A display, unless the dollars stand alone in a sentence.
fn two_dollars(scan: &mut Scan, start: usize) -> Option<Passage> {
    let starts_line = line_before(scan, start).chars().all(|c| c == '>' || c.is_whitespace());
    let inner = scan.ahead(LONGEST_INLINE).split_once("$$").map(|halves| halves.0);
    let is_display = match inner {
        _ if starts_line && !starts_sentence(line(scan.ahead(200))) => true,
        Some(inner) if !inner.contains("<!--") && distance_to(scan, "$$").is_some() => true,
        _ => {
            let ends_line = line(scan.ahead(200)).trim().is_empty();
            let is_formula = |inner: &str| inner.contains(['\\', '=', '^']) && !inner.contains("<!--");
            ends_line && inner.is_none_or(is_formula) && scan.rest().contains("$$")
        }
    };
    // To Jekyll's Markdown, `$$` in a line of text is inline.
    let goes_on =
        line(scan.ahead(LONGEST_INLINE)).split_once("$$").is_some_and(|halves| halves.1.contains(char::is_alphabetic));
    let environment = if scan.state.is_jekyll && (goes_on || !starts_line) { "math" } else { "displaymath" };
    is_display.then(|| mathematics::mathematics(scan, Closing::Text("$$"), start, environment, false))?
}

/// Inline mathematics, unless the dollars look like those of "$5 and $10".
fn dollar(scan: &mut Scan) -> Option<Passage> {
    let start = scan.at;
    scan.at += 1;
    let (inner, after) = scan.rest().split_at(distance_to(scan, "$")?);
    let end = scan.at + inner.len();
    let spaced_unevenly = inner.ends_with(char::is_whitespace) && !inner.starts_with(char::is_whitespace);
    let mut marks = scan.state.marks.iter().rev().take_while(|mark| mark.range.start < end);
    let ends_in_code = marks.any(|mark| mark.range.end > end);
    if spaced_unevenly || ends_in_code || after[1..].starts_with(|c: char| c.is_ascii_digit()) || inner.contains("<!--")
    {
        return None;
    }
    let quoted = usize::from(inner.len() > 1 && inner.starts_with('`') && inner.ends_with('`'));
    definitions::leading_definitions(scan);
    let body = scan.at + quoted..end - quoted;
    scan.at = scan.at.max(end + 1);
    let has_formula = scan.text.get(body.clone()).is_some_and(|text| !text.trim().is_empty());
    has_formula.then(|| Passage::Mathematics(mathematics::formula(scan, start, body, "math")))
}
