//! JSON as Terraform and its providers read it.

use policy_diff_source::{Node, embedded, json};

/// `None` unless the text is surely JSON, whatever its unknown pieces are.
pub fn decode(text: &Node) -> Option<Node> {
    if !is_strict(&text.known_pieces().collect::<String>()) {
        return None;
    }
    text.as_str().map_or_else(|| embedded::decode(text), |known| Some(json::parse_embedded(known, text.span)))?.ok()
}

/// The reader of pastes forgives comments and stray commas, which Terraform does not.
fn is_strict(text: &str) -> bool {
    let (mut in_string, mut escaped, mut last, mut depth) = (false, false, b' ', 0_i32);
    text.bytes().all(|byte| {
        let is_allowed = match byte {
            _ if in_string => byte >= b' ',
            b']' | b'}' => last != b',',
            b',' => depth > 0,
            _ => b"[{\":+-. \t\r\n0123456789Etruefalsn".contains(&byte),
        };
        if !in_string && !byte.is_ascii_whitespace() {
            depth += i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte));
            last = byte;
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        is_allowed
    })
}
