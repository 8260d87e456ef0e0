//! Cuts long text in its middle, or around what differs. Lengths are in bytes.

use crate::Span;

const LONGEST_SENTENCE: usize = 320;
pub const LONGEST_VALUE: usize = 200;
/// Of what two values share, at each end.
const LONGEST_CONTEXT: usize = 70;

pub fn sentence(text: &str) -> String {
    cut(text, LONGEST_SENTENCE)
}

pub fn cut(text: &str, longest: usize) -> String {
    if text.len() <= longest {
        return text.into();
    }
    let [head, tail] = [longest / 2, text.len() - longest / 2].map(|at| text.floor_char_boundary(at));
    format!("{}…{}", &text[..head], &text[tail..])
}

/// A long value, keeping what tells it from `other`.
pub fn around_difference(value: &str, other: &str) -> Vec<Span> {
    let same = |(a, b): &(u8, u8)| a == b;
    let head = value.floor_char_boundary(value.bytes().zip(other.bytes()).take_while(same).count());
    let tail = value[head..].bytes().rev().zip(other[head..].bytes().rev()).take_while(same).count();
    let tail = value.ceil_char_boundary(value.len() - tail);
    let pieces = [(0..head, false), (head..tail, true), (tail..value.len(), false)];
    let span = |(range, differs): (std::ops::Range<usize>, bool)| Span {
        text: cut(&value[range], if differs { LONGEST_VALUE } else { LONGEST_CONTEXT }),
        marked: differs && !other.is_empty(),
    };
    pieces.into_iter().map(span).collect()
}
