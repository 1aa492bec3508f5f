//! Bytes of a text, as the protocol's lines and UTF-16 columns.

use std::ops::Range;

use lsp_types::Position;

/// Bytes are counted as the reader counts them: after any byte-order mark.
pub struct Text {
    whole: String,
    mark: usize,
    /// In `whole`. A line ends in LF, CR LF or CR.
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(whole: String) -> Self {
        let bytes = whole.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let line_starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        Self { mark: whole.len() - whole.trim_start_matches('\u{feff}').len(), whole, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.whole[self.mark..]
    }

    /// The bytes of a line in `whole`, without its end. Past the last line there are none.
    fn line(&self, line: usize) -> Range<usize> {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.whole.len());
        let (start, end) = (start(line), start(line.saturating_add(1)));
        start..start + self.whole[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// The bytes of a line, which is counted from 0.
    pub fn bytes_of_line(&self, line: usize) -> Range<usize> {
        let line = self.line(line);
        line.start.saturating_sub(self.mark)..line.end.saturating_sub(self.mark)
    }

    /// A column past the end of its line stands for that end.
    pub fn byte(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line as usize), 0);
        let is_at = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > position.character as usize
        };
        let found = self.whole[line.clone()].char_indices().find(is_at);
        found.map_or(line.end, |(at, _)| line.start + at).saturating_sub(self.mark)
    }

    fn position(&self, byte: usize) -> Position {
        let byte = self.whole.floor_char_boundary(byte + self.mark);
        let line = self.line_starts.partition_point(|&start| start <= byte) - 1;
        let bytes = self.line(line);
        Position::new(line as u32, self.whole[bytes.start..byte.min(bytes.end)].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end.max(bytes.start)))
    }

    pub fn with_replaced(&self, range: lsp_types::Range, new: &str) -> Self {
        let (start, end) = (self.byte(range.start) + self.mark, self.byte(range.end) + self.mark);
        Self::new([&self.whole[..start], new, &self.whole[end.max(start)..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_after_any_line_end() {
        let text = Text::new("\u{feff}a𝔼b\r\nΣc\rd\n".into());
        for (letter, line, column) in [('a', 0, 1), ('𝔼', 0, 2), ('b', 0, 4), ('c', 1, 1), ('d', 2, 0)] {
            let (byte, position) = (text.as_str().find(letter).unwrap(), Position::new(line, column));
            assert_eq!((text.position(byte), text.byte(position)), (position, byte), "{letter}");
        }
    }

    #[test]
    fn a_position_that_does_not_exist_moves_to_one_that_does() {
        let text = Text::new("a𝔼\r\nb".into());
        let bytes =
            [(0, 2), (0, 99), (u32::MAX, u32::MAX)].map(|(line, column)| text.byte(Position::new(line, column)));
        assert_eq!(bytes, [1, 5, 8]);
        assert_eq!([6, 99].map(|byte| text.position(byte)), [Position::new(0, 3), Position::new(1, 1)]);
    }
}
