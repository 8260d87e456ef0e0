//! `jsonencode` and `jsondecode`.

use std::rc::Rc;

use policy_diff_source::{Node, Piece, Shape, Span, Unknown, Value};

use super::{HclTerm, TermField, TextBuilder};
use crate::configuration::number::ExactNumber;
use crate::configuration::types::{Computed, NoValue, TermType};
use crate::strict_json::decode;

impl HclTerm {
    pub fn encoded(&self, span: Span) -> Self {
        let mut builder = TextBuilder::default();
        write(&self.node_with(false), &mut builder);
        let mut text = builder.finish(span);
        if !self.is_known() {
            let outline = text.node();
            text = Self::derived("jsonencode", std::slice::from_ref(self), TermType::String, span);
            text = text.never_null().outlined(outline);
        }
        Self {
            encodes: Some(Rc::new(self.clone())),
            size: text.size.saturating_add(self.size),
            depth: self.depth + 1,
            ..text.sensitive_if(self.is_sensitive)
        }
    }

    /// `placed` says where the values in a text are written.
    pub fn decoded(&self, placed: &dyn Fn(&Node) -> Node, span: Span) -> Computed<Self> {
        let unknown = || Self::derived("jsondecode", std::slice::from_ref(self), TermType::Unknown, span);
        let decoded = match (&self.encodes, self.as_str()) {
            (Some(source), _) if source.is_known() => from_node(&source.node_with(false))?,
            (Some(source), _) => unknown().outlined(source.node_with(false)),
            (None, Some(_)) => from_node(&placed(&decode(&self.node()).ok_or(NoValue::Unknown)?))?,
            (None, None) => unknown().outlined(placed(&decode(&self.node()).ok_or(NoValue::Unknown)?)),
        };
        Ok(if self.is_sensitive { decoded.wholly_sensitive() } else { decoded })
    }
}

pub fn from_node(node: &Node) -> Computed<HclTerm> {
    let span = node.span;
    Ok(match &node.value {
        Value::Null => HclTerm::null(span),
        Value::Bool(truth) => HclTerm::bool(*truth, span),
        // JSON has no leading zeros, which the reader of pastes forgives.
        Value::Number(digits) if matches!(digits.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]) => {
            return Err(NoValue::Unknown);
        }
        Value::Number(digits) => HclTerm::number(ExactNumber::parse(digits).ok_or(NoValue::Unknown)?, span),
        Value::Text(text) => HclTerm::text(text, span),
        Value::List(items) => HclTerm::tuple(items.iter().map(from_node).collect::<Computed<Vec<_>>>()?, span),
        Value::Object(members) => {
            let fields =
                members.iter().map(|member| TermField::keyed(&from_node(&member.key)?, from_node(&member.node)?));
            HclTerm::object(fields.collect::<Computed<Vec<_>>>()?, span)
        }
        Value::Interpolated(_) | Value::Unknown(_) => return Err(NoValue::Unknown),
    })
}

fn write(node: &Node, out: &mut TextBuilder) {
    let comma = |place: usize| if place > 0 { "," } else { "" };
    match &node.value {
        Value::Null => out.push_str("null"),
        Value::Bool(_) | Value::Number(_) => out.push_str(node.as_scalar().unwrap_or_default()),
        Value::Text(text) => out.push_str(&format!("\"{}\"", escaped(text))),
        Value::Interpolated(pieces) => {
            out.push_str("\"");
            pieces.iter().for_each(|piece| match piece {
                Piece::Text(text) => out.push_str(&escaped(text)),
                Piece::Unknown(unknown) => out.push_unknown(unknown.clone()),
            });
            out.push_str("\"");
        }
        Value::List(items) => {
            out.push_str("[");
            for (place, item) in items.iter().enumerate() {
                out.push_str(comma(place));
                write(item, out);
            }
            out.push_str("]");
        }
        Value::Object(members) if node.rest().is_none() => {
            let mut sorted: Vec<_> = members.iter().collect();
            tiny_sort::stable::sort_by_key(&mut sorted, |member| member.name());
            out.push_str("{");
            for (place, member) in sorted.into_iter().enumerate() {
                out.push_str(comma(place));
                write(&member.key, out);
                out.push_str(":");
                write(&member.node, out);
            }
            out.push_str("}");
        }
        // Once the text is read as JSON again, the piece stands for the value.
        Value::Object(_) | Value::Unknown(_) => {
            let shape = node.as_unknown().map_or(Shape::Any, Unknown::shape);
            out.push_unknown(Unknown::call("jsonencode", [node.clone()], shape));
        }
    }
}

fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{C}' => out.push_str("\\f"),
            '\0'..' ' | '<' | '>' | '&' => out.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => out.push(character),
        }
    }
    out
}
