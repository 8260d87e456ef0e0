//! Makes a document of a value that is meant as a policy, whatever it looks like.

use policy_diff_source::embedded::decode;
use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Unknown, Value, json};

use super::Reading;
use crate::attachment::Document;

impl Reading<'_> {
    /// `None` for an empty document: providers take `{}` for "no policy".
    pub(super) fn document(&mut self, value: &Node, name: Option<&Node>) -> Parsed<Option<Document>> {
        let (root, text) = match &value.value {
            _ if value.is_unset() => return Ok(None),
            Value::Text(text) => (self.decoded(value)?, Some(text.clone())),
            Value::Interpolated(_) => (self.decoded(value)?, None),
            _ => (value.clone(), None),
        };
        let name = name.filter(|name| name.as_unknown().is_none_or(Unknown::is_expression)).cloned();
        let is_written = self.declaration.is_authored && root.has("Statement") && !value.is_object();
        let written = is_written.then(|| value.known_pieces().collect::<Vec<_>>().join("1"));
        let leniency = written.filter(|text| text.trim_start().starts_with('{')).and_then(|text| json::leniency(&text));
        Ok((!root.is_unset()).then_some(Document { name, text, leniency, ..Document::new(root) }))
    }

    fn decoded(&mut self, text: &Node) -> Parsed<Node> {
        let is_known = text.is_known();
        let refusal = match decode(text) {
            Some(Ok(root)) => return Ok(root),
            None if !is_known => return Ok(as_text(text)),
            None => Diagnostic::at(text.span, "This policy is not JSON."),
            Some(Err(refusal)) => refusal,
        };
        if self.declaration.is_authored && (refusal.is_certain || is_known) {
            self.resource.refusal.get_or_insert(refusal.certain());
        }
        self.resource.assumptions.push("A document is not valid JSON, so only its text is compared.".to_owned());
        Ok(as_text(text))
    }
}

/// Wraps a value that holds a policy somewhere as an unknown, so that it is only compared whole.
pub(super) fn as_text(value: &Node) -> Node {
    match value.as_unknown() {
        Some(_) => value.clone(),
        None => Unknown::call("text", [value.clone()], Shape::Any).labelled(&value.label()).at(value.span),
    }
}
