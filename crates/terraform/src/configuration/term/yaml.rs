//! `yamldecode`. Terraform reads more unquoted words as numbers, dates and Booleans than the YAML reader does.

use policy_diff_source::{File, FileId, Node, Span, Value, yaml};

use super::{HclTerm, TermField};
use crate::configuration::number::ExactNumber;
use crate::configuration::types::{Computed, NoValue, TermType};

const TRUTHS: &str = "y n yes no on off true false";

impl HclTerm {
    pub fn decoded_from_yaml(&self) -> Computed<Self> {
        let text = self.to_text()?;
        let root = yaml::parse(File { id: FileId::BUILT_IN, text: &text }).ok().filter(|_| !text.contains("!!"));
        from_yaml(&root.ok_or(NoValue::Unknown)?, &text, self.span)
    }
}

/// `whole` is the span of `text`.
fn from_yaml(node: &Node, text: &str, whole: Span) -> Computed<HclTerm> {
    let (range, start) = (node.span.range(), whole.start());
    let span =
        if whole.range().len() == text.len() { whole.file.span(start + range.start..start + range.end) } else { whole };
    let inner = |node| from_yaml(node, text, whole);
    Ok(match &node.value {
        Value::Null => HclTerm::null(span),
        Value::Bool(truth) => HclTerm::bool(*truth, span),
        Value::Text(word) if text.get(range) == Some(word) => unquoted(word, span),
        Value::Text(quoted) => HclTerm::text(quoted, span),
        Value::List(items) => HclTerm::tuple(items.iter().map(inner).collect::<Computed<Vec<_>>>()?, span),
        // The reader turns a tag into an object whose key has its value's span.
        Value::Object(members) if members.iter().all(|member| member.key.span != member.node.span) => {
            let fields = members.iter().map(|member| TermField::keyed(&inner(&member.key)?, inner(&member.node)?));
            HclTerm::object(fields.collect::<Computed<Vec<_>>>().map_err(|_| NoValue::Unknown)?, span)
        }
        _ => return Err(NoValue::Unknown),
    })
}

fn unquoted(word: &str, span: Span) -> HclTerm {
    if let Some(number) = ExactNumber::parse(word).filter(|number| number.to_string() == word) {
        return HclTerm::number(number, span);
    }
    let (text, lower) = (HclTerm::text(word, span), word.to_ascii_lowercase());
    let may_be_number = word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && word.matches('.').count() < 2
        && lower.chars().all(|c| "0123456789abcdefinotxz_+-.: ".contains(c));
    if may_be_number || TRUTHS.split(' ').any(|truth| truth == lower) {
        return HclTerm::derived("yamldecode", &[text], TermType::Unknown, span);
    }
    text
}
