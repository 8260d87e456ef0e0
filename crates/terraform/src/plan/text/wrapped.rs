//! Terraform wraps an error to the terminal's width, through the middle of the values that it quotes.

use std::borrow::Cow;

use super::header;
use crate::plan::line::PlanLine;
use crate::plan::log::starts_error;

/// The lines, with each error about an inconsistent value joined into one line.
pub fn joined(mut lines: Vec<PlanLine<'_>>) -> Vec<PlanLine<'_>> {
    let mut next = 0;
    while next < lines.len() {
        let first = next;
        next += 1;
        // An attribute's value or a list's item may have an error's words.
        let body = plainly_spaced(lines[first].body());
        let opens = !body.starts_with('"') && body.split(" = \"").next().is_some_and(starts_error);
        if let Some((text, count)) = opens.then(|| sentence(&lines[first..])).flatten() {
            next = first + count;
            lines[first].span = lines[first].span.to(lines[next - 1].span);
            lines[first..next].iter_mut().for_each(|line| line.rewrite(String::new()));
            lines[first].rewrite(text.replace(" │ ", " "));
        }
    }
    lines
}

/// Terraform escapes a no-break space in a value, so one that stands here came with the paste.
fn plainly_spaced(text: &str) -> Cow<'_, str> {
    if text.contains('\u{A0}') { text.replace('\u{A0}', " ").into() } else { text.into() }
}

/// The sentence that starts on the first line, and how many lines it takes. `None` if its end is missing.
fn sentence(lines: &[PlanLine]) -> Option<(String, usize)> {
    let (mut text, mut in_string, mut escaped) = (String::new(), false, false);
    let (is_boxed, mut has_both) = (lines.first()?.whole().contains('│'), false);
    for (index, line) in lines.iter().enumerate() {
        let (piece, body) = (&*plainly_spaced(line.whole()), line.body());
        let is_other = starts_error(body) || body.contains("Error: ") || body.contains(" = ") && !in_string;
        if index > 0 && (is_other || header::header(line).is_some() || header::opening(line).is_some()) {
            return None;
        }
        // What is left of a colour code passes for text on a line that starts inside a string.
        let words = piece.trim().trim_start_matches(['>', '│', '|', ' ']).trim_end_matches("[0m");
        // A terminal breaks a line anywhere, and puts no bar before the rest.
        let is_mid_word = is_boxed && !piece.contains('│');
        if !is_mid_word && !words.is_empty() && index > 0 {
            text.push(' ');
        }
        text.push_str(if is_mid_word { piece } else { words });
        for byte in words.bytes() {
            in_string ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
        }
        has_both |= words.split(' ').any(|word| word == "now");
        if !in_string && (words.ends_with(['.', '╵']) || (has_both && words.ends_with("\")"))) {
            return Some((text, index + 1));
        }
    }
    None
}
