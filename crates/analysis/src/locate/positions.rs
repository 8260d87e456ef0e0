//! The line and column of any offset in a text, in bounded time however long its lines are.

use policy_diff_source::scan::count_of;

/// In bytes.
const STRIDE: usize = 256;

/// A line and a column, both from 1.
type Position = (usize, usize);

pub struct Positions {
    /// The position at each multiple of [`STRIDE`].
    marks: Vec<Position>,
}

impl Positions {
    pub fn of(text: &str) -> Self {
        // A byte order mark takes no column.
        let mut position = (1, usize::from(!text.starts_with('\u{FEFF}')));
        let mut marks = vec![position];
        for stretch in text.as_bytes().chunks(STRIDE) {
            position = advanced(position, stretch);
            marks.push(position);
        }
        Self { marks }
    }

    /// `text` must be the text that was given to [`Self::of`].
    pub fn at(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        let (line, column) = advanced(self.marks[offset / STRIDE], &text.as_bytes()[offset - offset % STRIDE..offset]);
        (line, column.max(1))
    }
}

fn advanced((line, column): Position, bytes: &[u8]) -> Position {
    let (mut start, mut characters) = (bytes.len(), 0);
    while start > 0 && bytes[start - 1] != b'\n' {
        start -= 1;
        // UTF-8 continuation bytes do not count.
        characters += usize::from(!matches!(bytes[start], 0x80..0xC0));
    }
    if start == 0 { (line, column + characters) } else { (line + count_of(b'\n', &bytes[..start]), 1 + characters) }
}

#[cfg(test)]
mod tests {
    use policy_diff_report::line_and_column;

    use super::*;

    #[test]
    fn agrees_with_counting_from_the_start() {
        for start in ["", "\u{FEFF}"] {
            let text = format!("{start}{}\r\n\n{}", "aé€".repeat(150), "😀 x\n".repeat(90));
            let positions = Positions::of(&text);
            for offset in text.char_indices().map(|(at, _)| at).chain([text.len(), text.len() + 9]) {
                assert_eq!(positions.at(&text, offset), line_and_column(&text, offset), "at {offset}");
            }
        }
    }
}
