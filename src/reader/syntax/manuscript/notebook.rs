//! The Markdown cells of a Jupyter notebook.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// A string, or a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

#[derive(Default)]
pub struct Notebook {
    /// The cells, one after another.
    pub text: String,
    pub cells: Vec<Range<usize>>,
    /// For each byte of `text` at which a string of the file starts, the line of the file.
    pub lines: Vec<(u32, usize)>,
}

impl Notebook {
    pub fn read(json: &str) -> serde_json::Result<Self> {
        let json = json.trim_start_matches('\u{feff}');
        let (mut notebook, mut line, mut counted) = (Self::default(), 1, 0);
        for cell in serde_json::from_str::<File>(json)?.cells.iter().filter(|cell| cell.cell_type == "markdown") {
            let start = notebook.text.len();
            let is_list = cell.source.get().starts_with('[');
            let strings: Vec<&RawValue> =
                if is_list { serde_json::from_str(cell.source.get())? } else { vec![cell.source] };
            for string in strings {
                let offset = string.get().as_ptr().addr() - json.as_ptr().addr();
                line += json[std::mem::replace(&mut counted, offset)..offset].matches('\n').count();
                notebook.lines.push((notebook.text.len() as u32, line));
                notebook.text += &serde_json::from_str::<String>(string.get())?;
            }
            notebook.text += "\n\n";
            notebook.cells.push(start..notebook.text.len());
        }
        Ok(notebook)
    }
}
