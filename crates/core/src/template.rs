//! Policy variables inside a value: `${aws:username}`, `${key, 'fallback'}` and the escapes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment<'a> {
    /// Text in which `*` and `?` are wildcards, if the operator has any.
    Text(&'a str),
    /// `${*}`, `${?}` or `${$}`.
    Escaped(char),
    Variable {
        key: &'a str,
        fallback: Option<&'a str>,
    },
}

/// The text around the first `${`. Most have none, and a search for one character is far cheaper to set up.
pub(crate) fn split_at_opening(text: &str) -> Option<(&str, &str)> {
    if text.contains('$') { text.split_once("${") } else { None }
}

pub fn segments(mut text: &str) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(move || {
        let found = split_at_opening(text).and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
        let (piece, rest) = match found {
            None if text.is_empty() => return None,
            None => (Segment::Text(text), ""),
            Some(("", (inner, rest))) => (variable(inner), rest),
            Some((head, _)) => (Segment::Text(head), &text[head.len()..]),
        };
        text = rest;
        Some(piece)
    })
}

pub fn has_variable(text: &str) -> bool {
    segments(text).any(|segment| matches!(segment, Segment::Variable { .. }))
}

fn variable(inner: &str) -> Segment<'_> {
    match inner {
        "*" => return Segment::Escaped('*'),
        "?" => return Segment::Escaped('?'),
        "$" => return Segment::Escaped('$'),
        _ => {}
    }
    let quoted = inner.trim_end().strip_suffix('\'').unwrap_or_default();
    let with_fallback = quoted.match_indices(',').find_map(|(comma, _)| {
        let fallback = quoted[comma + 1..].trim_start().strip_prefix('\'')?;
        Some(Segment::Variable { key: quoted[..comma].trim(), fallback: Some(fallback) })
    });
    with_fallback.unwrap_or(Segment::Variable { key: inner.trim(), fallback: None })
}

/// The colons that separate an ARN's fields, which excludes those in a variable's name.
pub fn colons(text: &str) -> usize {
    segments(text)
        .map(
            |piece| if let Segment::Text(text) = piece { text.bytes().filter(|byte| *byte == b':').count() } else { 0 },
        )
        .sum()
}
