//! A text that is put together from pieces of files, and where each piece is written.

use std::ops::Range;

use policy_diff_source::Span;

#[derive(Default)]
pub struct SourceMap {
    pub text: String,
    /// Where each piece starts in the text, and its span in its file.
    pieces: Vec<(usize, Span)>,
}

impl SourceMap {
    pub fn of(text: &str, span: Span) -> Self {
        Self { text: text.to_owned(), pieces: vec![(0, span)] }
    }

    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.pieces.truncate(self.pieces.partition_point(|piece| piece.0 < length));
    }

    pub fn push(&mut self, piece: &str, span: Span) {
        self.pieces.push((self.text.len(), span));
        self.text.push_str(piece);
    }

    /// A range that ends in another file, or before it starts, is cut to its first piece.
    pub fn span(&self, range: Range<usize>) -> Span {
        let place = |offset: usize, at: usize| {
            let (start, span) = *self.pieces.get(self.pieces.partition_point(|piece| piece.0 <= at).checked_sub(1)?)?;
            Some((span, span.range().end.min(span.start() + offset - start)))
        };
        let Some((first, start)) = place(range.start, range.start) else { return Span::BUILT_IN };
        let last = place(range.end, range.end.saturating_sub(1).max(range.start));
        let end = last.filter(|(last, end)| last.file == first.file && *end >= start);
        first.file.span(start..end.map_or(first.range().end, |last| last.1))
    }
}
