//! One key of a JSON file whose path is unknown. It depends only on that key in each file that the path could name, so
//! an edit to another key changes nothing.

use std::rc::Rc;

use policy_diff_source::{File, FileId, Node, Parsed, Span, json};

use super::Evaluator;
use crate::configuration::functions;
use crate::configuration::term::{Candidates, HclTerm};
use crate::configuration::types::TermType;

impl Evaluator<'_> {
    /// `jsondecode(text)`, which itself depends on the whole of each file.
    pub(super) fn decoded_candidates(&mut self, text: &HclTerm, span: Span) -> Parsed<HclTerm> {
        let decoded = functions::unknown("jsondecode", std::slice::from_ref(text), span);
        let Some(Candidates { call, values, .. }) = text.candidates().filter(|own| !own.are_decoded) else {
            return Ok(decoded);
        };
        let mut parsed = Vec::new();
        for content in values.iter().map(|value| value.as_ref().and_then(Node::as_str)) {
            self.expansion.spend_search(content.map_or(0, str::len), span)?;
            let file = |text| File { id: FileId::BUILT_IN, text };
            // Our reader may refuse what Terraform reads, and then any edit to that file counts.
            let Ok(value) = content.map(|text| json::parse(file(text), 0)).transpose() else { return Ok(decoded) };
            parsed.push(value);
        }
        let call = self.derive("jsondecode", std::slice::from_ref(call), TermType::Unknown, span)?;
        Ok(decoded.with_candidates(Candidates { call, values: parsed.into(), are_decoded: true }))
    }

    /// `None` unless the value is such a file, or a part of one, and the key is known.
    pub(super) fn key_of_candidates(&mut self, value: &HclTerm, key: &HclTerm, span: Span) -> Parsed<Option<HclTerm>> {
        let (Some(Candidates { call, values, are_decoded: true }), Some(name)) = (value.candidates(), key.as_str())
        else {
            return Ok(None);
        };
        self.expansion.spend(values.len(), span)?;
        // A text can index a list too.
        let part = |own: &Node| if own.is_object() { own.get(name).cloned() } else { Some(own.clone()) };
        let are_objects = values.iter().flatten().all(Node::is_object);
        let values: Rc<[_]> = values.iter().map(|own| own.as_ref().and_then(part)).collect();
        let digest = |own: &Option<Node>| own.as_ref().map(|own| format!("{:x}", own.digest().0)).unwrap_or_default();
        let digests = values.iter().map(|own| Node::text(digest(own), span)).collect();
        let operands = [call.clone(), key.clone()];
        let result = HclTerm::derived_with("[]", &operands, digests, TermType::Unknown, span);
        let result = result.sensitive_if(value.is_sensitive);
        let call = HclTerm::derived("[]", &operands, TermType::Unknown, span);
        Ok(Some(if are_objects {
            result.with_candidates(Candidates { call, values, are_decoded: true })
        } else {
            result
        }))
    }
}
