//! The structure of a Markdown text, as far as it matters: what is code, and where its headings are.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::syntax::lexer::line;
use crate::syntax::vocabulary::lists;

/// The directives of MyST that hold Markdown, beside those that start with `prf:`.
const OF_PROSE: &str = "admonition attention caution danger error hint important note seealso tip warning margin aside \
    sidebar topic dropdown toggle card grid grid-item grid-item-card tab-set tab-item div epigraph figure table \
    exercise solution proof theorem lemma definition";
/// Directives inside directives are read to this depth.
const DEEPEST: usize = 8;

pub(super) struct Mark {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub(super) enum Kind {
    InlineCode,
    IndentedCode,
    FencedCode {
        is_closed: bool,
    },
    /// A fence marked `math` or `{math}`, with its content.
    Display {
        body: Range<usize>,
        is_directive: bool,
    },
    /// A fence that may print mathematics in a way that is not understood.
    Foreign,
    /// The `{include}` of MyST.
    Include(String),
    FrontMatter,
    StruckOut,
    /// Its range is empty, and its text is still to be read.
    Heading(String),
}

/// The last one first.
pub(super) fn marks(text: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    // The parser does not end a line of a fence at a CR alone.
    let lines = text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    add_marks(&lines, 0..text.len(), DEEPEST, &mut marks);
    marks.reverse();
    marks
}

fn add_marks(text: &str, part: Range<usize>, depth: usize, marks: &mut Vec<Mark>) {
    // Its rules for dollars allow no blank line in a display, which authors do write, so those are left to the scanner.
    let options =
        Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let placed = |(event, range): (_, Range<usize>)| (event, part.start + range.start..part.start + range.end);
    let mut events = Parser::new_ext(&text[part.clone()], options).into_offset_iter().map(placed);
    while let Some((event, range)) = events.next() {
        let source = &text[range.clone()];
        let kind = match event {
            Event::Start(Tag::Strikethrough) if source.starts_with("~~") => Kind::StruckOut,
            Event::Code(_) => Kind::InlineCode,
            Event::Start(Tag::MetadataBlock(_)) if range.start == 0 => Kind::FrontMatter,
            Event::Start(Tag::Heading { .. }) if !source.contains("$$") && !source.contains("\\begin") => {
                let title = line(source).split("{#").next().unwrap_or_default().trim().trim_matches('#').trim();
                marks.push(Mark { range: range.start..range.start, kind: Kind::Heading(title.into()) });
                continue;
            }
            // To Markdown the rest of a line that starts with a comment is HTML, but its author means it as before.
            Event::Html(_) if depth > 0 && source.contains('`') && source.contains("-->") => {
                let after = source.split_once("-->").map_or("", |halves| halves.1.trim_start());
                add_marks(text, range.end - after.len()..range.end, depth - 1, marks);
                continue;
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if !follows_admonition(&text[..range.start]) => {
                Kind::IndentedCode
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let lines = events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock));
                let body = lines.map(|(_, line)| line).reduce(|first, last| first.start..last.end);
                let body = body.unwrap_or(range.end..range.end);
                let is_closed = source.lines().count() > 1 && source.trim_end().ends_with(['`', '~']);
                match fence(info.trim(), text, body.clone(), is_closed && (body.is_empty() || body.end < range.end)) {
                    Some(kind) => kind,
                    None if depth == 0 => Kind::Foreign,
                    None => {
                        add_marks(text, body, depth - 1, marks);
                        continue;
                    }
                }
            }
            _ => continue,
        };
        marks.push(Mark { range, kind });
    }
}

/// In MkDocs, what is indented under `!!! note` is prose.
fn follows_admonition(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(400))..];
    let last = near.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim_start();
    ["!!! ", "??? ", "???+ ", "=== \""].iter().any(|mark| last.starts_with(mark))
}

/// Nothing for a fence that holds Markdown.
fn fence(info: &str, text: &str, body: Range<usize>, is_closed: bool) -> Option<Kind> {
    let (directive, argument) = info.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or_default();
    let is_raw = directive.starts_with('=') || lists("raw eval-rst", directive);
    let prints = || ["$", "\\begin{", "\\[", "math::"].iter().any(|mark| text[body.clone()].contains(mark));
    Some(match directive {
        _ if !is_closed => Kind::FencedCode { is_closed },
        "math" if !argument.trim().is_empty() => Kind::Foreign,
        _ if info.split_whitespace().next() == Some("math") || directive == "math" => {
            Kind::Display { body, is_directive: directive == "math" }
        }
        "include" => Kind::Include(argument.trim().into()),
        _ if lists(OF_PROSE, directive) || directive.starts_with("prf:") => return None,
        _ if is_raw && prints() => Kind::Foreign,
        _ if !directive.is_empty() && !directive.starts_with("code") && text[body].contains("$$") => Kind::Foreign,
        _ => Kind::FencedCode { is_closed },
    })
}
