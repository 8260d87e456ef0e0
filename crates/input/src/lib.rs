//! Turns pasted text into paired documents, recognising each form by its content.

mod fault;
mod json;
mod limits;
mod model;

use policy_diff_report::{Error, Input, PolicyKind, Side, Sources};

use fault::{Parsed, fault};
pub use limits::{MAX_ALIAS_EXPANSION, MAX_INPUT_BYTES, MAX_NESTING};
pub use model::*;

/// Reads both sides and pairs them. Without `after`, `before` must hold both sides.
pub fn read(before: Input, after: Option<Input>) -> Result<Paired, Error> {
    let after = after.ok_or_else(|| Error::at(Side::Before, "", 0, "This is one side of a comparison."))?;
    let side = |input, side| match input {
        Input::NoPolicy => Ok(Vec::new()),
        Input::Text(text) => document(text, side).map(|d| vec![d]).map_err(|fault| fault.into_error(side, text)),
    };
    let (before, after) = (side(before, Side::Before)?, side(after, Side::After)?);
    let form = |documents: &[Document]| if documents.is_empty() { "no policy" } else { "policy JSON" }.to_owned();
    let sources = Sources { before: form(&before), after: Some(form(&after)), ..Sources::default() };
    let one_sided = before.is_empty() || after.is_empty();
    let part = Part {
        name: "policy".into(),
        content: Content::Documents { kind: PolicyKind::Unstated, before, after },
        sensitive: false,
        assumptions: Vec::new(),
        ignored: Vec::new(),
        pending: Vec::new(),
    };
    let subject =
        Subject { id: "policy".into(), event: None, drift: false, one_sided, account: None, parts: vec![part] };
    Ok(Paired { sources, subjects: vec![subject], skipped: 0, notes: Vec::new() })
}

/// Reads an input that holds exactly one document, in any form.
pub fn read_policy(text: &str) -> Result<Document, Error> {
    document(text, Side::Before).map_err(|fault| fault.into_error(Side::Before, text))
}

fn document(text: &str, side: Side) -> Parsed<Document> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(limits::too_large());
    }
    let body = text.trim_start_matches('\u{FEFF}').trim_start();
    let start = text.len() - body.len();
    let root = if body.is_empty() {
        return Err(fault(0, "The input is empty."));
    } else if body.starts_with('%') {
        json::parse_embedded(&percent_encoding::percent_decode_str(body).decode_utf8_lossy(), start)?
    } else if body.starts_with("```") {
        let fenced = text.trim_end().trim_end_matches('`');
        json::Parser::new(fenced, (start + body.find('\n').unwrap_or(0)).min(fenced.len())).only_value()?
    } else {
        json::Parser::new(text, start).only_value()?
    };
    Ok(Document { name: None, root, side, text: Some(body.into()) })
}
