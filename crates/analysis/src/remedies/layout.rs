//! Diffs over whitespace and order, from a provider that compares policies as text.

use policy_diff_report::{Edit, Reason, Remedy};

use super::{Scene, Tool};

pub const LAYOUT: &[Reason] = &[Reason::Layout, Reason::KeyOrder, Reason::ListOrder, Reason::StatementOrder];

/// Expressions that give policy text with whitespace in it.
const TEXT_MAKERS: [&str; 3] = ["data.aws_iam_policy_document.", "file(", "templatefile("];

/// `is_explained`: another remedy already names a difference that the aws provider does not ignore.
pub fn compared_as_text(scene: Scene, is_explained: bool) -> Option<Remedy> {
    let is_laid_out = scene.hides(Reason::Layout) || scene.hides(Reason::KeyOrder);
    match scene.tool() {
        _ if !scene.judgement.changes.is_empty() => None,
        Tool::Awscc if is_laid_out => {
            let advice = "The awscc provider compares policies as text, and AWS returns them without whitespace. Wrap \
                          each policy in jsonencode(jsondecode(…)), which takes it out and sorts the keys.";
            Some(Remedy { edits: wrapped(scene).unwrap_or_default(), ..Remedy::new("compared-as-text", advice) })
        }
        Tool::Aws
            if scene.is_plan() && scene.judgement.is_equivalent() && !is_explained && scene.differs_only_by(LAYOUT) =>
        {
            let advice = match (scene.subject.drift, is_laid_out) {
                (true, _) => {
                    "AWS returned the same policy in another layout. terraform apply -refresh-only records it."
                }
                (_, true) => {
                    "Terraform's aws provider ignores a policy's layout from 3.70.0 on, and stores fewer such \
                     differences from 4.50.0 on: upgrade an older one. Or wrap the policy in jsonencode(jsondecode(…))."
                }
                _ => "Terraform's aws provider ignores this order from 3.70.0 on: upgrade an older one, or apply once.",
            };
            Some(Remedy::new("layout", advice))
        }
        _ => None,
    }
}

/// Edits that wrap each one-line policy argument of the resource in `jsonencode(jsondecode(…))`.
fn wrapped(scene: Scene) -> Option<Vec<Edit>> {
    let writer = scene.part.writer.as_ref()?;
    let source = scene.source(scene.configured()?, writer.written_at.unwrap_or(writer.span))?;
    let (mut start, text) = source.spanned();
    let mut edits = Vec::new();
    for line in text.split_inclusive('\n') {
        if let Some((name, rest)) = line.split_once('=').filter(|(name, _)| name.contains("policy")) {
            let value = rest.trim().trim_end_matches(',');
            let is_whole = value.ends_with(".json") || value.ends_with(')');
            if TEXT_MAKERS.iter().any(|maker| value.starts_with(maker))
                && is_whole
                && value.matches('(').count() == value.matches(')').count()
                && !line.contains('#')
                && !line.contains("//")
            {
                let at = start + name.len() + 1 + rest.len() - rest.trim_start().len();
                edits.extend(source.edit(at..at + value.len(), format!("jsonencode(jsondecode({value}))")));
            }
        }
        start += line.len();
    }
    Some(edits)
}
